"""The two examples of Bedrock attachables: a mallet to hold, and a helmet with a plume."""

import bpy
from bpy.types import Object

from ...core.cubes.painted_boxes import VERTICAL_SIDES, Box, Patch
from .. import settings
from ..build.starters import add_boxes
from .rigs import Pivots, euler_keys, new_action, upright_rig

_WOOD = 0x8A5A34
_STEEL = 0xB9C2CC
_GOLD = 0xE0B84C
_DARK = 0x2B2B33
_RED = 0xC8372D
_TEXTURE_SIZE = (64, 32)
_ROTATION = "rotation_euler"


def add_mallet() -> None:
    """Add a mallet with a pose for each view. Its origin is the grip, and it points the way that the holder faces."""
    armature = _new_rig("mallet", {"handle": (None, (0, 0, 0))})
    bands: list[Patch] = [(side, 0, row, 4, 1, _GOLD) for side in VERTICAL_SIDES for row in (1, 6)]
    boxes = [
        Box("handle", "handle", (0, -4, 0), (2, 16, 2), (0, 0), _WOOD),
        Box("weight", "handle", (0, -11, 0), (4, 4, 8), (0, 18), _STEEL, bands),
    ]
    add_boxes(armature, boxes, _TEXTURE_SIZE)
    new_action("first_person", armature, {("handle", _ROTATION): euler_keys("X", {0: -20})})
    new_action("third_person", armature, {("handle", _ROTATION): euler_keys("X", {0: -10})})


def add_helmet() -> None:
    """Add a helmet whose plume sways. It is modelled where it is worn, around the pivot of a humanoid's head."""
    armature = _new_rig("plumed_helmet", {"head": (None, (0, 0, 24)), "plume": ("head", (0, 0, 33))})
    visor: Patch = ("north", 1, 4, 8, 2, _DARK)
    band: list[Patch] = [(side, 0, 2, 10, 1, _GOLD) for side in VERTICAL_SIDES]
    boxes = [
        Box("shell", "head", (0, 0, 28.5), (10, 10, 9), (0, 0), _STEEL, [visor, *band]),
        Box("plume", "plume", (0, 1, 35), (2, 10, 4), (40, 0), _RED),
    ]
    add_boxes(armature, boxes, _TEXTURE_SIZE)
    action = new_action("idle", armature, {("plume", _ROTATION): euler_keys("Z", {0: -8, 20: 8, 40: -8})})
    settings.of_action(action).loop = "LOOP"


def _new_rig(name: str, pivots: Pivots) -> Object:
    armature = upright_rig(name, pivots)
    settings.of_model(armature).namespace = "mypack"
    scene = bpy.context.scene
    assert scene
    scene.frame_start = 0
    scene.frame_end = 39
    return armature
