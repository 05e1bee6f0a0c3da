"""Two Bedrock attachables: a mallet that is held, and a helmet with a plume."""

from math import radians

import bpy
from bpy.types import Object

from ...core.cubes.painted_boxes import AROUND, Box, Patch
from .. import settings
from ..build.starters import add_boxes
from .rigs import Pivots, new_action, upright_rig

_WOOD, _STEEL, _GOLD, _DARK, _RED = 0x8A5A34, 0xB9C2CC, 0xE0B84C, 0x2B2B33, 0xC8372D
_TURN = "rotation_euler"


def mallet() -> None:
    """The origin is the grip, and the handle points where the holder faces."""
    armature = _rig("mallet", {"handle": (None, (0, 0, 0))})
    bands: list[Patch] = [(side, 0, row, 4, 1, _GOLD) for side in AROUND for row in (1, 6)]
    boxes = [
        Box("handle", "handle", (0, -4, 0), (2, 16, 2), (0, 0), _WOOD),
        Box("weight", "handle", (0, -11, 0), (4, 4, 8), (0, 18), _STEEL, bands),
    ]
    add_boxes(armature, boxes, (64, 32))
    new_action("first_person", armature, {("handle", _TURN): {0: (radians(-20), 0, 0)}})
    new_action("third_person", armature, {("handle", _TURN): {0: (radians(-10), 0, 0)}})


def helmet() -> None:
    """Modelled where it is worn, with the pivot of a humanoid's head."""
    armature = _rig("plumed_helmet", {"head": (None, (0, 0, 24)), "plume": ("head", (0, 0, 33))})
    visor: list[Patch] = [("north", 1, 4, 8, 2, _DARK), *((side, 0, 2, 10, 1, _GOLD) for side in AROUND)]
    boxes = [
        Box("shell", "head", (0, 0, 28.5), (10, 10, 9), (0, 0), _STEEL, visor),
        Box("plume", "plume", (0, 1, 35), (2, 10, 4), (40, 0), _RED),
    ]
    add_boxes(armature, boxes, (64, 32))
    sway = {frame: (0, 0, radians(degrees)) for frame, degrees in {0: -8, 20: 8, 40: -8}.items()}
    settings.of_action(new_action("idle", armature, {("plume", _TURN): sway})).loop = "LOOP"


def _rig(name: str, pivots: Pivots) -> Object:
    armature = upright_rig(name, pivots)
    settings.of_model(armature).namespace = "mypack"
    assert bpy.context.scene
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, 39
    return armature
