"""The 20 joints of the built-in biped, in Blender's axes and in blocks. It faces +Y, with its right side at +X."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from ....linalg.arrays import Floats, affine, floats, normalized

COORD = "Coord"
"""The name of the track that moves the entity. It is not a joint in the game. In Blender, it is the root's parent."""
GAME_AXES = affine(floats([[1, 0, 0], [0, 0, -1], [0, 1, 0]]), np.zeros(3))
"""The matrix whose columns are the game's axes. It is also the rest matrix of a bone that points up with no roll."""

_Vector = tuple[float, float, float]
_RIGHT = (1, 0, 0)
_LEFT = (-1, 0, 0)
_FORWARD = (0, 1, 0)
_BACK = (0, -1, 0)
_UP = (0, 0, 1)
_DOWN = (0, 0, -1)

# The game's biped is slightly off centre, and these numbers match it.
_CENTER_X = -0.000005
_LEG_SHIFT_X = -0.000006
_BODY_Y = 0.000946
_LEG_Y = 0.000958


@dataclass(frozen=True, eq=False)
class BipedJoint:
    """A joint of the built-in biped."""

    name: str
    parent: str | None
    rest_matrix: Floats
    """The joint's rest matrix in armature space, of shape (4, 4)."""


def _joint(name: str, parent: str | None, head: _Vector, y_axis: _Vector, x_axis: _Vector = _RIGHT) -> BipedJoint:
    """Return a joint that points along `y_axis`, as a bone does."""
    x = floats(x_axis)
    y = normalized(floats(y_axis))
    axes = np.stack([x, y, np.cross(x, y)], axis=1)
    return BipedJoint(name, parent, affine(axes, floats(head) + [_CENTER_X, 0, 0]))


def _leg(side: str, sign: int) -> Iterator[BipedJoint]:
    """Yield the joints of the leg on the side "R" with the sign 1, or "L" with -1. "Leg" is the shin."""
    x = sign * 0.125 + _LEG_SHIFT_X
    knee = (x, _LEG_Y, 0.386421)
    yield _joint(f"Thigh_{side}", "Root", (x, _LEG_Y, 0.761141), _DOWN)
    yield _joint(f"Leg_{side}", f"Thigh_{side}", knee, _DOWN)
    yield _joint(f"Knee_{side}", f"Thigh_{side}", knee, _FORWARD)


def _arm(side: str, sign: int) -> Iterator[BipedJoint]:
    """Yield the joints of the arm on one side. "Hand" is the forearm, and "Tool" holds an item."""
    x = sign * 0.375
    elbow = (x, _BODY_Y, 1.093552)
    yield _joint(f"Shoulder_{side}", "Chest", (0, _BODY_Y, 1.513972), (sign * 0.952114, 0, -0.305743), (0, -sign, 0))
    yield _joint(f"Arm_{side}", f"Shoulder_{side}", (x, _BODY_Y, 1.393552), _DOWN)
    yield _joint(f"Hand_{side}", f"Arm_{side}", elbow, (0, -0.109947, -0.993937))
    yield _joint(f"Tool_{side}", f"Hand_{side}", (x, -0.029054, 0.822348), (0, 0.091917, 0.995767))
    yield _joint(f"Elbow_{side}", f"Arm_{side}", elbow, _BACK, _LEFT)


BIPED = {
    joint.name: joint
    for joint in (
        _joint("Root", None, (0, _BODY_Y, 0.763972), _UP),
        *_leg("R", 1),
        *_leg("L", -1),
        _joint("Torso", "Root", (0, _BODY_Y, 0.813972), _UP),
        _joint("Chest", "Torso", (0, _BODY_Y, 1.113972), _UP),
        _joint("Head", "Chest", (0, _BODY_Y, 1.513972), _UP),
        *_arm("R", 1),
        *_arm("L", -1),
    )
}
"""The joints by name, in the order of the game's joint indices."""


def is_for_the_biped(tracks: Collection[str]) -> bool:
    """Return whether a clip with these tracks is made for the biped. It may have any number of control bones too."""
    own = BIPED.keys() & set(tracks)
    return len(own) >= len(BIPED) / 2 or (bool(own) and own == set(tracks) - {COORD})
