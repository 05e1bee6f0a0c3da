"""The Bedrock example: a fox that walks, sits, and chases its tail."""

from collections.abc import Sequence
from math import radians

import bpy
import numpy as np
from bpy.types import Object

from ...core.cubes.painted_boxes import AROUND, Box, Patch
from ...core.linalg.arrays import PIXELS_PER_BLOCK, affine, floats
from .. import settings
from ..build.objects import new_locator
from ..build.starters import add_boxes
from .rigs import Pivots, new_action, upright_rig

_FUR, _CREAM, _DARK, _PINK = 0xE07A2E, 0xF7ECDC, 0x38281F, 0xD99A8A
_LEGS = {"frontLeftLeg": (2, -4), "frontRightLeg": (-2, -4), "backLeftLeg": (2, 4), "backRightLeg": (-2, 4)}
_PIVOTS: Pivots = {
    "root": (None, (0, 0, 0)),
    "body": ("root", (0, 4, 8)),
    "head": ("body", (0, -6, 11)),
    "tail": ("body", (0, 6, 11)),
    "tailTip": ("tail", (0, 11, 11)),
    **{name: ("body", (x, y, 7)) for name, (x, y) in _LEGS.items()},
}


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
    socks: list[Patch] = [(side, 0, 0, 2, 3, _FUR) for side in AROUND]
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


def build() -> None:
    armature = upright_rig("fox", _PIVOTS)
    # The game has a geometry.fox of its own, which that name would replace.
    settings.of_model(armature).name, settings.of_model(armature).namespace = "red_fox", "mypack"
    add_boxes(armature, _boxes(), (64, 32))
    new_locator("lead", armature, "body", affine(np.eye(3), floats([0, -5, 12]) / PIXELS_PER_BLOCK))
    _add_clips(armature)
    scene = bpy.context.scene
    assert scene
    scene.render.fps, scene.frame_start, scene.frame_end = 24, 0, 23
    scene.frame_set(0)


def _turns(axis: int, degrees_by_frame: dict[int, float]) -> dict[int, Sequence[float]]:
    return {
        frame: [radians(degrees) * (axis == each) for each in range(3)] for frame, degrees in degrees_by_frame.items()
    }


def _add_clips(armature: Object) -> None:
    turn = "rotation_euler"
    sit = {
        "body": -35,
        "head": 30,
        "tail": 20,
        "frontLeftLeg": 35,
        "frontRightLeg": 35,
        "backLeftLeg": -50,
        "backRightLeg": -50,
    }
    sitting = {(bone, turn): _turns(0, {0: 0, 12: degrees}) for bone, degrees in sit.items()}
    sitting["body", "location"] = {0: (0, 0, 0), 12: (0, -0.3, 0)}
    settings.of_action(new_action("sit", armature, sitting)).loop = "HOLD"

    chase = new_action(
        "chase_tail",
        armature,
        {
            ("root", turn): _turns(1, {0: 0, 36: 720}),
            ("head", turn): _turns(1, {0: 0, 8: 55, 28: 55, 36: 0}),
            ("tail", turn): _turns(1, {0: 0, 8: -50, 28: -50, 36: 0}),
        },
    )
    chase.pose_markers.new("yip").frame = 8
    event = settings.of_action(chase).events.add()
    event.marker, event.effect, event.effect_id = "yip", "yip", "mob.fox.ambient"
    settings.of_action(chase).condition = "query.is_leashed"

    strides = {name: 30 if x * y > 0 else -30 for name, (x, y) in _LEGS.items()}
    walking = {(name, turn): _turns(0, {0: swing, 12: -swing, 24: swing}) for name, swing in strides.items()}
    walking["tail", turn] = _turns(1, {0: 12, 12: -12, 24: 12})
    walking["tailTip", turn] = _turns(1, {0: 10, 12: -10, 24: 10})
    walking["body", "location"] = {frame: (0, -0.04 * (frame % 12 == 0), 0) for frame in range(0, 25, 6)}
    walk = new_action("walk", armature, walking)
    walk.use_frame_range, walk.frame_start, walk.frame_end, walk.use_cyclic = True, 0, 24, True
