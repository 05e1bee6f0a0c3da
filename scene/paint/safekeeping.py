"""Keeps paint safe where Blender does not: when the file is saved, and when a tool's change to an image is undone.

Blender's Undo restores an image's properties but not its pixels. So each state of the pixels gets a name, which is
stored as a property. After an Undo or a Redo, the pixels are made to match that name again.

Enabling the add-on loads this module, so it must not import numpy or any module that does.
"""

import os
from array import array
from contextlib import suppress
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Image

from ..armatures import armature_of

_STATE = "blockrig_paint"
_MOST_FLOATS = 64 * 2**20
"""The oldest states are forgotten when all together have more numbers than this."""

_earlier: dict[tuple[int, str], tuple[tuple[int, int], Any]] = {}
"""The size and the pixels of each state, by the image's `session_uid` and the state's name."""
_shown: dict[int, str] = {}
"""The state that each changed image's pixels are in."""


def replace_pixels(image: Image, size: tuple[int, int], pixels: Any) -> None:
    """Give an image a new size and new pixels, in a way that Undo can take back. `pixels` is in Blender's order."""
    _remember(image, image.get(_STATE, ""))
    image[_STATE] = os.urandom(8).hex()
    _show(image, size, pixels)


@persistent  # type: ignore[untyped-decorator]
def follow_undo(*_arguments: object) -> None:
    """Give each image the pixels of the state that an Undo or a Redo has returned to."""
    for image in bpy.data.images:
        state = image.get(_STATE, "")
        if _shown.get(image.session_uid, state) != state and (wanted := _earlier.get((image.session_uid, state))):
            _remember(image, _shown[image.session_uid])
            _show(image, *wanted)


@persistent  # type: ignore[untyped-decorator]
def forget(*_arguments: object) -> None:
    """Drop all states. Blender calls this after it has loaded a file."""
    _earlier.clear()
    _shown.clear()


@persistent  # type: ignore[untyped-decorator]
def pack_unsaved_paint(*_arguments: object) -> None:
    """Before saving, store each painted image of a model in the .blend. The image's own file is not written."""
    painted = {image for image in bpy.data.images if image.is_dirty and not image.library}
    if not painted:
        return
    from ..read.textures import all_images_of

    materials = {slot.material for obj in bpy.data.objects if armature_of(obj) for slot in obj.material_slots}
    for image in painted.intersection(image for material in materials if material for image in all_images_of(material)):
        # Blender cannot pack a movie or a sequence. It then asks about the image before it quits, as it always does.
        with suppress(RuntimeError):
            image.pack()


def _remember(image: Any, state: str) -> None:
    pixels = array("f", bytes(4 * len(image.pixels)))
    image.pixels.foreach_get(pixels)
    _earlier[image.session_uid, state] = tuple(image.size), pixels
    while len(_earlier) > 1 and sum(len(kept) for _, kept in _earlier.values()) > _MOST_FLOATS:
        del _earlier[next(iter(_earlier))]


def _show(image: Any, size: tuple[int, int], pixels: Any) -> None:
    if tuple(image.size) != size:
        image.scale(*size)
    image.pixels.foreach_set(pixels)
    image.update()
    # An image that has a file of its own stays linked to it until the .blend is saved.
    if image.packed_file or image.source == "GENERATED":
        image.pack()
    _shown[image.session_uid] = image.get(_STATE, "")
