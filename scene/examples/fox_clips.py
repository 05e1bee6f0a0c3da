"""The clips of the example fox. Its bones point up, so a bone's own Y axis is the vertical, and its Z the front."""

from collections.abc import Mapping

from bpy.types import Action, Object

from ...core.linalg.arrays import PIXELS_PER_BLOCK
from .. import settings
from .rigs import Keys, euler_keys, make_cyclic, new_action

LEGS = {"frontLeftLeg": (2, -4), "frontRightLeg": (-2, -4), "backLeftLeg": (2, 4), "backRightLeg": (-2, 4)}
"""The X and Y of each leg, in pixels."""
_ROTATION = "rotation_euler"

_Channels = dict[tuple[str, str], Keys]


def add_clips(armature: Object) -> None:
    """Add the clips. The walk is left playing."""
    make_cyclic(new_action("idle", armature, _idle()), last_frame=72)
    make_cyclic(new_action("run", armature, _run()), last_frame=12)
    new_action("attack", armature, _bite())
    new_action("hurt", armature, _flinch())
    new_action("death", armature, _collapse())
    settings.of_action(new_action("sit", armature, _sit())).loop = "HOLD"
    _set_up_tail_chase(new_action("chase_tail", armature, _tail_chase()))
    make_cyclic(new_action("walk", armature, _walk()), last_frame=24)


def _turn(bone: str, axis: str, degrees_by_frame: Mapping[int, float]) -> _Channels:
    return {(bone, _ROTATION): euler_keys(axis, degrees_by_frame)}


def _move(bone: str, pixels_by_frame: Mapping[int, tuple[float, float]]) -> _Channels:
    """Return keys that move a bone up and forwards by these pixels."""
    keys: Keys = {
        frame: (0, up / PIXELS_PER_BLOCK, on / PIXELS_PER_BLOCK) for frame, (up, on) in pixels_by_frame.items()
    }
    return {(bone, "location"): keys}


def _idle() -> _Channels:
    return (
        _turn("head", "Z", {0: 0, 20: 0, 28: 14, 46: 14, 54: 0, 72: 0})
        | _turn("tail", "Y", {0: 14, 36: -14, 72: 14})
        | _turn("tailTip", "Y", {0: 0, 18: 14, 54: -14, 72: 0})
    )


def _walk() -> _Channels:
    keys = _turn("tail", "Y", {0: 12, 12: -12, 24: 12}) | _turn("tailTip", "Y", {0: 10, 12: -10, 24: 10})
    for leg, (x, y) in LEGS.items():
        # Legs that are diagonally opposite swing together.
        swing = 35 if x * y > 0 else -35
        keys |= _turn(leg, "X", {0: swing, 12: -swing, 24: swing})
    return keys | _move("body", {0: (-0.7, 0), 6: (0, 0), 12: (-0.7, 0), 18: (0, 0), 24: (-0.7, 0)})


def _run() -> _Channels:
    keys = _turn("body", "X", {0: -6, 6: 8, 12: -6}) | _turn("head", "X", {0: 10, 6: -2, 12: 10})
    for leg, (_, y) in LEGS.items():
        reach = 60 if y > 0 else -60
        keys |= _turn(leg, "X", {0: reach, 6: -0.8 * reach, 12: reach})
    keys |= _turn("tail", "X", {0: 22, 6: 2, 12: 22}) | _turn("tailTip", "X", {0: -10, 6: 12, 12: -10})
    return keys | _move("body", {0: (0.8, 0), 3: (-0.4, 0), 6: (-0.6, 0), 9: (-0.2, 0), 12: (0.8, 0)})


def _bite() -> _Channels:
    """Return a lunge that leaves the legs alone, so that they go on running."""
    return (
        _turn("head", "X", {0: 0, 4: -35, 8: 28, 11: 20, 16: 0})
        | _turn("body", "X", {0: 0, 4: -16, 8: 6, 16: 0})
        | _turn("tail", "X", {0: 0, 5: 15, 9: 50, 16: 0})
        | _move("root", {0: (0, 0), 4: (0, -2), 6: (2, 1.5), 8: (0.5, 5), 16: (0, 0)})
    )


def _flinch() -> _Channels:
    return (
        _turn("head", "X", {0: 0, 3: -25, 10: 0})
        | _turn("tail", "X", {0: 0, 3: -45, 10: 0})
        | _move("root", {0: (0, 0), 3: (1, -2.5), 10: (0, 0)})
    )


def _collapse() -> _Channels:
    keys = _move("body", {0: (0, 0), 4: (0.5, 0), 14: (-6, 0)})
    for leg, (_, y) in LEGS.items():
        keys |= _turn(leg, "X", {0: 0, 4: 0, 14: 88 if y > 0 else -88})
    return keys | _turn("head", "X", {0: 0, 6: -25, 18: 28}) | _turn("tail", "X", {0: 0, 8: 30, 20: -22})


def _sit() -> _Channels:
    keys = _move("body", {0: (0, 0), 12: (-4.8, 0)})
    degrees = {"body": -35, "head": 30, "tail": 20} | {leg: -50 if y > 0 else 35 for leg, (_, y) in LEGS.items()}
    for bone, angle in degrees.items():
        keys |= _turn(bone, "X", {0: 0, 12: angle})
    return keys


def _tail_chase() -> _Channels:
    return (
        _turn("root", "Y", {0: 0, 36: 720})
        | _turn("head", "Y", {0: 0, 8: 55, 28: 55, 36: 0})
        | _turn("tail", "Y", {0: 0, 8: -50, 28: -50, 36: 0})
    )


def _set_up_tail_chase(action: Action) -> None:
    """Give the one clip whose name says nothing its role, and a sound."""
    stored = settings.of_action(action)
    stored.role = "OCCASIONAL"
    action.pose_markers.new("yip").frame = 8
    event = stored.events.add()
    event.marker = "yip"
    event.effect = "yip"
    event.effect_id = "mob.fox.ambient"
