"""The Bedrock example: a fox that walks, sits, and chases its tail."""

import bpy
from bpy.types import Object

from ...core.cubes.painted_boxes import VERTICAL_SIDES, Box, Patch
from ...core.linalg.arrays import PIXELS_PER_BLOCK, floats
from .. import settings
from ..build.objects import new_locator, translation_matrix
from ..build.starters import add_boxes
from .rigs import Pivots, euler_keys, make_cyclic, new_action, upright_rig

_FUR = 0xE07A2E
_CREAM = 0xF7ECDC
_DARK = 0x38281F
_PINK = 0xD99A8A
_ROTATION = "rotation_euler"
_LEGS = {"frontLeftLeg": (2, -4), "frontRightLeg": (-2, -4), "backLeftLeg": (2, 4), "backRightLeg": (-2, 4)}
"""The X and Y of each leg, in pixels."""
_PIVOTS: Pivots = {
    "root": (None, (0, 0, 0)),
    "body": ("root", (0, 4, 8)),
    "head": ("body", (0, -6, 11)),
    "tail": ("body", (0, 6, 11)),
    "tailTip": ("tail", (0, 11, 11)),
    **{name: ("body", (x, y, 7)) for name, (x, y) in _LEGS.items()},
}


def add_fox() -> None:
    """Add the fox to the scene, with its texture, a locator for a lead, and three clips."""
    armature = upright_rig("fox", _PIVOTS)
    stored = settings.of_model(armature)
    # The game has a geometry.fox of its own, which a model called "fox" would replace.
    stored.name = "red_fox"
    stored.namespace = "mypack"
    add_boxes(armature, _boxes(), texture_size=(64, 32))
    new_locator("lead", armature, "body", translation_matrix(*floats([0, -5, 12]) / PIXELS_PER_BLOCK))
    _add_sit(armature)
    _add_tail_chase(armature)
    _add_walk(armature)
    scene = bpy.context.scene
    assert scene
    scene.render.fps = 24
    scene.frame_start = 0
    scene.frame_end = 23
    scene.frame_set(0)


def _boxes() -> list[Box]:
    belly: list[Patch] = [("down", 0, 0, 7, 12, _CREAM), ("north", 1, 1, 5, 5, _CREAM)]
    face: list[Patch] = [
        *((side, 0, 4, 8, 2, _CREAM) for side in ("north", "east", "west")),
        ("down", 0, 0, 8, 6, _CREAM),
        *(("north", left, 2, 2, 1, _CREAM) for left in (1, 5)),
        *(("north", left, 2, 1, 2, _DARK) for left in (2, 5)),
    ]
    nose: list[Patch] = [("up", 0, 0, 4, 3, _FUR), ("north", 1, 0, 2, 1, _DARK), ("up", 1, 2, 2, 1, _DARK)]
    ear: list[Patch] = [("north", 0, 1, 2, 2, _PINK), ("south", 0, 1, 2, 2, _FUR)]
    socks: list[Patch] = [(side, 0, 0, 2, 3, _FUR) for side in VERTICAL_SIDES]
    return [
        Box("body", "body", (0, 0, 9), (7, 12, 6), (0, 0), _FUR, belly),
        Box("head", "head", (0, -8, 13), (8, 6, 6), (0, 18), _FUR, face),
        Box("snout", "head", (0, -12.5, 11), (4, 3, 2), (28, 18), _CREAM, nose),
        Box("leftEar", "head", (3, -7.5, 17.5), (2, 1, 3), (28, 24), _DARK, ear),
        Box("rightEar", "head", (-3, -7.5, 17.5), (2, 1, 3), (28, 24), _DARK, ear),
        Box("tail", "tail", (0, 8.5, 11), (4, 6, 4), (38, 0), _FUR),
        Box("tailTip", "tailTip", (0, 13, 11), (3, 4, 3), (38, 10), _CREAM),
        *(Box(name, name, (x, y, 3.5), (2, 2, 7), (44, 18), _DARK, socks) for name, (x, y) in _LEGS.items()),
    ]


def _add_sit(armature: Object) -> None:
    sitting_degrees = {
        "body": -35,
        "head": 30,
        "tail": 20,
        "frontLeftLeg": 35,
        "frontRightLeg": 35,
        "backLeftLeg": -50,
        "backRightLeg": -50,
    }
    keys = {(bone, _ROTATION): euler_keys("X", {0: 0, 12: degrees}) for bone, degrees in sitting_degrees.items()}
    # The bones point up, so a bone's own Y axis is the vertical.
    keys["body", "location"] = {0: (0, 0, 0), 12: (0, -0.3, 0)}
    action = new_action("sit", armature, keys)
    settings.of_action(action).loop = "HOLD"


def _add_tail_chase(armature: Object) -> None:
    """Add a clip with two full turns, a sound event, and a condition for when it plays."""
    keys = {
        ("root", _ROTATION): euler_keys("Y", {0: 0, 36: 720}),
        ("head", _ROTATION): euler_keys("Y", {0: 0, 8: 55, 28: 55, 36: 0}),
        ("tail", _ROTATION): euler_keys("Y", {0: 0, 8: -50, 28: -50, 36: 0}),
    }
    action = new_action("chase_tail", armature, keys)
    action.pose_markers.new("yip").frame = 8
    stored = settings.of_action(action)
    event = stored.events.add()
    event.marker = "yip"
    event.effect = "yip"
    event.effect_id = "mob.fox.ambient"
    stored.condition = "query.is_leashed"


def _add_walk(armature: Object) -> None:
    keys = {}
    for leg, (x, y) in _LEGS.items():
        # Legs that are diagonally opposite swing together.
        swing = 30 if x * y > 0 else -30
        keys[leg, _ROTATION] = euler_keys("X", {0: swing, 12: -swing, 24: swing})
    keys["tail", _ROTATION] = euler_keys("Y", {0: 12, 12: -12, 24: 12})
    keys["tailTip", _ROTATION] = euler_keys("Y", {0: 10, 12: -10, 24: 10})
    low = (0, -0.04, 0)
    high = (0, 0, 0)
    keys["body", "location"] = {0: low, 6: high, 12: low, 18: high, 24: low}
    make_cyclic(new_action("walk", armature, keys), last_frame=24)
