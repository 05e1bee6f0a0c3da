"""The 20 joints of the built-in biped, which faces +Y with its right side at +X."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....linalg.arrays import Floats, affine, floats, normalized

COORD = "Coord"
"""A track that moves the entity. It is no joint, and in Blender it is the root's parent."""
GAME_AXES = affine(floats([[1, 0, 0], [0, 0, -1], [0, 1, 0]]), np.zeros(3))
"""The frame of a bone that points up with no roll, whose axes are the game's."""

_Vector = tuple[float, float, float]
_CENTER_X = -0.000005
_UP, _DOWN, _RIGHT = (0, 0, 1), (0, 0, -1), (1, 0, 0)


@dataclass(frozen=True, eq=False)
class BipedJoint:
    name: str
    parent: str | None
    frame: Floats


def _joint(name: str, parent: str | None, head: _Vector, along: _Vector, across: _Vector = _RIGHT) -> BipedJoint:
    x, y = floats(across), normalized(floats(along))
    return BipedJoint(name, parent, affine(np.stack([x, y, np.cross(x, y)], axis=1), floats(head) + [_CENTER_X, 0, 0]))


def _leg(side: str, sign: int) -> Iterator[BipedJoint]:
    knee = (sign * 0.125 - 0.000006, 0.000958, 0.386421)
    yield _joint(f"Thigh_{side}", "Root", (*knee[:2], 0.761141), _DOWN)
    yield _joint(f"Leg_{side}", f"Thigh_{side}", knee, _DOWN)
    yield _joint(f"Knee_{side}", f"Thigh_{side}", knee, (0, 1, 0))


def _arm(side: str, sign: int) -> Iterator[BipedJoint]:
    x = sign * 0.375
    elbow = (x, 0.000946, 1.093552)
    yield _joint(f"Shoulder_{side}", "Chest", (0, 0.000946, 1.513972), (sign * 0.952114, 0, -0.305743), (0, -sign, 0))
    yield _joint(f"Arm_{side}", f"Shoulder_{side}", (x, 0.000946, 1.393552), _DOWN)
    yield _joint(f"Hand_{side}", f"Arm_{side}", elbow, (0, -0.109947, -0.993937))
    yield _joint(f"Tool_{side}", f"Hand_{side}", (x, -0.029054, 0.822348), (0, 0.091917, 0.995767))
    yield _joint(f"Elbow_{side}", f"Arm_{side}", elbow, (0, -1, 0), (-1, 0, 0))


BIPED = {
    joint.name: joint
    for joint in (
        _joint("Root", None, (0, 0.000946, 0.763972), _UP),
        *_leg("R", 1),
        *_leg("L", -1),
        _joint("Torso", "Root", (0, 0.000946, 0.813972), _UP),
        _joint("Chest", "Torso", (0, 0.000946, 1.113972), _UP),
        _joint("Head", "Chest", (0, 0.000946, 1.513972), _UP),
        *_arm("R", 1),
        *_arm("L", -1),
    )
}
"""In the order of the game's joint indices."""
