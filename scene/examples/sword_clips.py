"""The clips of the example move set. A pose says where the arm and the blade point, which gives the joints."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import acos, atan2, hypot, radians
from typing import Any

from bpy.types import Object
from mathutils import Euler, Matrix, Quaternion, Vector

from ...core.formats.epicfight.model.biped import BIPED
from .rigs import make_cyclic, new_action

_Direction = tuple[float, float, float]
_LEG_HALF = 0.38
"""The length of the thigh, and that of the shin."""


@dataclass(frozen=True)
class _Pose:
    """Directions are to the right, ahead and up. Angles are in degrees, and lengths in blocks."""

    arm: _Direction = (0.25, 0.25, -1)
    elbow: float = 55
    blade: _Direction = (-0.15, 1, 0.75)
    flat: _Direction = (1, 0, 0)
    """The way in which the flat of the blade faces."""
    twist: float = -12
    """How far the chest turns to the left."""
    lean: float = 4
    ahead: float = 0
    crouch: float = 0.04
    stride: float = 0.17
    """How far the left foot is ahead of the hips, and the right one behind."""
    free_arm: float = 12


_READY = _Pose()
_UP = (0, 0, 1)
_CLIPS: dict[str, dict[int, _Pose]] = {
    "idle": {0: _READY, 20: replace(_READY, crouch=0.06, lean=7, elbow=60, blade=(-0.15, 1, 0.85)), 40: _READY},
    "combo1": {
        0: _READY,
        4: _Pose((1, -0.3, 0.25), 50, (0.7, -0.6, 0.4), _UP, -45, 0, 0, 0.05, 0.2, 40),
        6: _Pose((0.6, 0.8, 0), 25, (0.8, 0.7, 0.1), _UP, -10, 8, 0.15, 0.08, 0.28, 10),
        7: _Pose((0, 1, -0.1), 10, (-0.1, 1, 0), _UP, 20, 10, 0.25, 0.1, 0.32, -10),
        9: _Pose((-0.7, 0.6, -0.3), 25, (-1, 0, -0.15), _UP, 50, 10, 0.3, 0.1, 0.32, -35),
        13: _Pose((-0.7, 0.6, -0.3), 35, (-1, -0.2, -0.1), _UP, 52, 8, 0.3, 0.09, 0.3, -30),
        20: replace(_READY, ahead=0.3),
    },
    "combo2": {
        0: _Pose((-0.7, 0.6, -0.3), 35, (-1, -0.2, -0.1), _UP, 52, 8, 0, 0.09, 0.3, -30),
        3: _Pose((-0.8, 0.5, -0.3), 50, (-0.9, -0.4, -0.2), _UP, 58, 8, 0, 0.1, 0.2, -35),
        5: _Pose((-0.3, 1, -0.1), 25, (-0.7, 0.8, 0), _UP, 30, 8, 0.15, 0.06, 0, -10),
        6: _Pose((0.3, 1, 0.1), 10, (0.2, 1, 0.15), _UP, 0, 6, 0.25, 0.07, -0.2, 10),
        8: _Pose((1, 0.1, 0.35), 15, (1, -0.1, 0.45), _UP, -40, 2, 0.35, 0.09, -0.3, 40),
        12: _Pose((1, 0, 0.45), 35, (0.7, -0.3, 0.7), (-0.5, 0, 1), -42, 0, 0.35, 0.08, -0.28, 40),
        20: replace(_READY, ahead=0.35),
    },
    "combo3": {
        0: _Pose((1, 0, 0.45), 35, (0.7, -0.3, 0.7), (-1, 0, 0.7), -42, 0, 0, 0.08, -0.28, 40),
        6: _Pose((0.25, 0.3, 1), 55, (0, -1, 0.35), (-1, 0, 0), -20, -12, 0.05, 0.01, -0.05, 70),
        8: _Pose((0.1, 0.7, 0.8), 25, (0, 0.25, 1), (-1, 0, 0), -5, 2, 0.3, 0.04, 0.2, 40),
        9: _Pose((0, 1, 0.15), 10, (-0.1, 1, 0.25), (-1, 0, 0), 10, 16, 0.45, 0.14, 0.36, 0),
        11: _Pose((-0.1, 0.8, -0.7), 10, (-0.1, 1, -0.35), (-1, 0, 0), 22, 30, 0.55, 0.24, 0.44, -50),
        17: _Pose((-0.1, 0.8, -0.7), 12, (-0.1, 1, -0.33), (-1, 0, 0), 22, 28, 0.55, 0.23, 0.44, -45),
        26: replace(_READY, ahead=0.55),
    },
    "dash": {
        0: _READY,
        4: _Pose((0.5, -0.7, -0.6), 95, (0, 1, 0.05), (1, 0, 0), -50, 14, 0.15, 0.14, 0.25, 55),
        8: _Pose((0, 1, 0), 5, (-0.1, 1, 0), (1, 0, 0), 45, 24, 1.5, 0.26, -0.48, -65),
        13: _Pose((0, 1, -0.05), 8, (-0.1, 1, -0.03), (1, 0, 0), 42, 22, 1.6, 0.25, -0.46, -60),
        22: replace(_READY, ahead=1.6),
    },
    "air_slash": {
        0: _READY,
        5: _Pose((0.25, 0.2, 1), 60, (0, -1, 0.2), (1, 0, 0), -25, -16, 0.1, -0.5, 0.2, 110),
        7: _Pose((0.1, 0.7, 0.8), 25, (0, 0.2, 1), (1, 0, 0), -5, 4, 0.3, -0.45, 0.25, 60),
        8: _Pose((0, 1, 0.1), 10, (-0.1, 1, 0.1), (1, 0, 0), 10, 22, 0.45, -0.2, 0.3, 0),
        10: _Pose((-0.1, 0.7, -0.8), 10, (-0.1, 1, -0.25), (1, 0, 0), 22, 38, 0.6, 0.32, 0.4, -70),
        15: _Pose((-0.1, 0.7, -0.8), 14, (-0.1, 1, -0.22), (1, 0, 0), 22, 34, 0.6, 0.3, 0.4, -60),
        24: replace(_READY, ahead=0.6),
    },
}


def add_clips(armature: Object) -> None:
    """Add the clips. The first attack of the combo is left playing."""
    for name in sorted(_CLIPS, key=lambda name: name == "combo1"):
        action = new_action(name, armature, _keys_of(_CLIPS[name]))
        if name == "idle":
            make_cyclic(action, max(_CLIPS[name]))


def _keys_of(poses: Mapping[int, _Pose]) -> dict[tuple[str, str], Any]:
    keys: dict[tuple[str, str], Any] = {("Root", "location"): {}}
    before: dict[str, Quaternion] = {}
    for frame, pose in poses.items():
        keys["Root", "location"][frame] = (0, -pose.crouch, -pose.ahead)
        for joint, turn in _turns_of(pose, before.get("Tool_R", Quaternion())).items():
            turn.make_compatible(before.get(joint, turn))
            before[joint] = turn
            keys.setdefault((joint, "rotation_quaternion"), {})[frame] = turn[:]
    return keys


def _turns_of(pose: _Pose, last_grip: Quaternion) -> dict[str, Quaternion]:
    """Return the rotation of each joint that the pose moves."""
    spine = _turn(-pose.lean / 2, pose.twist / 2)
    turns = {"Torso": spine, "Chest": spine.copy(), "Head": _turn(pose.lean * 0.6, -pose.twist * 0.8)}
    turns |= {"Arm_L": _turn(pose.free_arm, 0, 14), "Hand_L": _turn(30), "Hand_R": _turn(pose.elbow)}
    # In the air, the legs are drawn up.
    height = 2 * _LEG_HALF - (pose.crouch if pose.crouch > 0 else 0.2)
    for side, ahead in (("L", pose.stride), ("R", -pose.stride)):
        half_bend = acos(min(hypot(ahead, height) / (2 * _LEG_HALF), 1))
        turns[f"Thigh_{side}"] = Quaternion((1, 0, 0), atan2(ahead, height) + half_bend)
        turns[f"Leg_{side}"] = Quaternion((1, 0, 0), -2 * half_bend)

    turns["Arm_R"] = Vector((0, 1, 0)).rotation_difference(_axes_of("Arm_R", turns).inverted() @ Vector(pose.arm))
    back: Any = -Vector(pose.blade).normalized()
    edge = back.cross(Vector(pose.flat)).normalized()
    hand = _axes_of("Tool_R", turns).inverted()
    # The blade has two edges, so the grip is the one that takes less turning.
    grips = [hand @ Matrix((each.cross(back), each, back)).transposed().to_quaternion() for each in (edge, -edge)]
    turns["Tool_R"] = max(grips, key=lambda grip: abs(grip.dot(last_grip)))
    return turns


def _axes_of(name: str, turns: Mapping[str, Quaternion]) -> Quaternion:
    """Return a joint's orientation in the armature's space, with those `turns` that are known so far."""
    joint = BIPED[name]
    rest = Matrix(joint.rest_matrix[:3, :3].tolist()).to_quaternion()
    if joint.parent:
        parent_rest = Matrix(BIPED[joint.parent].rest_matrix[:3, :3].tolist()).to_quaternion()
        rest = _axes_of(joint.parent, turns) @ parent_rest.inverted() @ rest
    return rest @ turns.get(name, Quaternion())


def _turn(x: float, y: float = 0, z: float = 0) -> Quaternion:
    return Euler((radians(x), radians(y), radians(z))).to_quaternion()
