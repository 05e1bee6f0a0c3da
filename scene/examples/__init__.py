"""Example files, built by code."""

import bpy
from mathutils import Euler

from .. import blend_files, settings, temporary
from . import biped, fox, gear

_BUILDERS = {
    "bedrock": (fox.build, 0.5, 0.7),
    "epicfight": (biped.build, 1.0, 3.6),
    "tiedup": (biped.build_for_tiedup, 1.0, 3.6),
    "item": (gear.mallet, 0.0, 0.9),
    "helmet": (gear.helmet, 1.8, 0.7),
}
"""With the height to look at and the direction to look from."""


def build(kind: str) -> None:
    """Replaces the open file."""
    blend_files.start_empty()
    add(kind)


def add(kind: str) -> None:
    builder, height, heading = _BUILDERS[kind]
    with settings.registered():
        builder()
    temporary.refresh()
    spaces = (space for screen in bpy.data.screens for area in screen.areas for space in area.spaces)
    for space in spaces:
        if isinstance(space, bpy.types.SpaceView3D) and space.region_3d:
            space.shading.color_type = "TEXTURE"
            space.region_3d.view_location, space.region_3d.view_distance = (0, 0, height), 3 + 2 * height
            space.region_3d.view_rotation = Euler((1.25, 0, heading)).to_quaternion()
