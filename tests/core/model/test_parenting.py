"""Which bone a piece of a mesh is given to."""

from dataclasses import replace

import numpy as np
import pytest

from blockrig.core.model import parenting
from blockrig.core.model.model import Mesh, Part
from support.array_rigs import limb

# Two vertices beside the middle of the third bone.
MESH = Mesh(np.array([[1, 2.4, 0], [1, 2.6, 0]]), np.zeros(0, dtype=int), np.zeros(1, dtype=int), None)


@pytest.mark.parametrize(
    ("parent", "weights", "expected"),
    [
        (0, [[0, 1, 0], [0, 1, 0]], (0, False)),
        (None, [[0, 1, 0], [0.005, 1, 0]], (1, False)),
        (None, [[0, 1, 0], [0.5, 0.5, 0]], (1, True)),
        (None, [[0, 1, 0], [0, 0, 0]], (1, True)),
        (None, [[0, 0, 0], [0, 0, 0]], (2, True)),
        (None, None, (2, False)),
    ],
)
def test_the_parent_comes_first_then_the_weights_then_the_distance(parent, weights, expected):
    part = Part("cube", MESH, np.eye(4), parent, None if weights is None else np.array(weights))
    assert parenting.choose_bone(limb(3), part, np.arange(2)) == expected


def test_a_deform_bone_is_preferred_to_a_nearer_control_bone():
    model = limb(3)
    model = replace(model, bones=(*model.bones[:2], replace(model.bones[2], deform=False)))
    assert parenting.choose_bone(model, Part("cube", MESH, np.eye(4), None), np.arange(2)) == (1, False)
