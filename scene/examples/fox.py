"""The Bedrock example: a fox to tame, which idles, walks, runs, bites, sits and chases its tail."""

import bpy

from ...core.cubes.painted_boxes import VERTICAL_SIDES, Box, Patch
from ...core.linalg.arrays import PIXELS_PER_BLOCK, floats
from .. import settings
from ..build.objects import new_locator, translation_matrix
from ..build.starters import add_boxes
from .fox_clips import LEGS, add_clips
from .rigs import Pivots, upright_rig

_FUR = 0xE07A2E
_CREAM = 0xF7ECDC
_DARK = 0x38281F
_PINK = 0xD99A8A
_PIVOTS: Pivots = {
    "root": (None, (0, 0, 0)),
    "body": ("root", (0, 4, 8)),
    "head": ("body", (0, -6, 11)),
    "tail": ("body", (0, 6, 11)),
    "tailTip": ("tail", (0, 11, 11)),
    **{name: ("body", (x, y, 7)) for name, (x, y) in LEGS.items()},
}


def add_fox() -> None:
    """Add the fox to the scene, with its texture, a locator for a lead, its clips and its behaviour."""
    armature = upright_rig("fox", _PIVOTS)
    stored = settings.of_model(armature)
    # The game has a geometry.fox of its own, which a model called "fox" would replace.
    stored.name = "red_fox"
    stored.namespace = "mypack"
    add_boxes(armature, _boxes(), texture_size=(64, 32))
    new_locator("lead", armature, "body", translation_matrix(*floats([0, -5, 12]) / PIXELS_PER_BLOCK))
    stored.preset = "PET"
    stored.tamed_with = "minecraft:sweet_berries"
    stored.health = 10
    stored.damage = 2
    add_clips(armature)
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
        *(Box(name, name, (x, y, 3.5), (2, 2, 7), (44, 18), _DARK, socks) for name, (x, y) in LEGS.items()),
    ]
