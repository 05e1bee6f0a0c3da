"""Builds the example models that the command `example` saves."""

from collections.abc import Callable
from dataclasses import dataclass

import bpy
from mathutils import Euler

from .. import blend_files, settings, temporary
from ..bedrock import starters
from ..epicfight import biped as epic_fight
from . import biped, fox, gear

_VIEW_TILT = 1.25
"""The angle in radians between the direction of the view and straight down."""


@dataclass(frozen=True)
class _Example:
    """An example, and how the 3D viewport looks at it."""

    add_to_scene: Callable[[], None]
    view_height: float
    """The height in blocks of the point that the viewport looks at."""
    view_heading: float
    """The angle in radians by which the view is turned about Z."""


_EXAMPLES = {
    "bedrock": _Example(fox.add_fox, view_height=0.5, view_heading=0.7),
    "epicfight": _Example(biped.add_epic_fight_biped, view_height=1.0, view_heading=3.6),
    "tiedup": _Example(biped.add_tiedup_biped, view_height=1.0, view_heading=3.6),
    "moveset": _Example(biped.add_move_set, view_height=1.0, view_heading=2.4),
    "item": _Example(gear.add_mallet, view_height=0.0, view_heading=0.9),
    "helmet": _Example(gear.add_helmet, view_height=1.8, view_heading=0.7),
}


def build(kind: str) -> None:
    """Replace the open file with one that holds only the example of this kind."""
    blend_files.start_empty()
    add(kind)


def add_starter(kind: str) -> None:
    """Add the "biped" or the "player" of the Add menu to the current scene."""
    with settings.registered():
        if kind == "biped":
            epic_fight.add_starter()
        else:
            starters.player(slim=False)


def add(kind: str) -> None:
    """Add the example of this kind to the current scene, and point every 3D viewport at it."""
    example = _EXAMPLES[kind]
    with settings.registered():
        example.add_to_scene()
    temporary.update_view_layer()
    for screen in bpy.data.screens:
        for area in screen.areas:
            for space in area.spaces:
                if isinstance(space, bpy.types.SpaceView3D) and space.region_3d:
                    space.shading.color_type = "TEXTURE"
                    space.region_3d.view_location = (0, 0, example.view_height)
                    space.region_3d.view_distance = 3 + 2 * example.view_height
                    space.region_3d.view_rotation = Euler((_VIEW_TILT, 0, example.view_heading)).to_quaternion()
