"""Describes simple models in code, as boxes with patches of colour, and makes their triangles and their texture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import PIXELS_PER_BLOCK, Floats, floats
from . import minecraft_space, uv

VERTICAL_SIDES = ("north", "east", "south", "west")
"""The four vertical sides of a box."""
Patch = tuple[str, int, int, int, int, int]
"""A rectangle of colour on a box: the side's name, the left, top, width and height in texels, and 0xRRGGBB."""

_DARKEST_GRAIN = 0.92


@dataclass(frozen=True)
class Box:
    """An unrotated box with a box UV."""

    name: str
    bone: str
    center: tuple[float, float, float]
    """The centre in pixels, along Blender's axes."""
    size: tuple[int, int, int]
    """The size in pixels, along Blender's axes."""
    uv: tuple[int, int]
    """The start of the box UV, in texels."""
    colour: int
    """The colour under the patches, as 0xRRGGBB."""
    patches: Sequence[Patch] = ()


def triangles_of(boxes: Sequence[Box], texture_size: tuple[int, int]) -> tuple[Floats, Floats]:
    """Return twelve triangles for each box, and their UVs.

    The triangles have shape (triangles, 3, 3), in Blender's axes and blocks. The UVs have shape (triangles, 3, 2), and
    run from 0 to 1, starting at the top left.
    """
    triangles = []
    uvs = []
    for box in boxes:
        for side, face in _layout_at_origin(box).items():
            unit_corners = minecraft_space.swap_yz(floats(uv.FACE_CORNERS[side])) - 0.5
            corners = floats(box.center) + unit_corners * box.size
            triangles.append(corners[uv.FACE_TRIANGLES] / PIXELS_PER_BLOCK)
            uvs.append((face.corners[uv.FACE_TRIANGLES] + box.uv) / texture_size)
    return np.concatenate(triangles), np.concatenate(uvs)


def paint_texture(boxes: Sequence[Box], texture_size: tuple[int, int]) -> Floats:
    """Return the texture of the boxes, with shape (height, width, 4). It has a slight grain, the same every time."""
    texture_width, texture_height = texture_size
    picture = np.zeros((texture_height, texture_width, 4))
    for box in boxes:
        pixels_by_side = {}
        for side, face in _layout_at_origin(box).items():
            (left, top), (right, bottom) = np.sort([face.start, face.start + face.size], axis=0).astype(int) + box.uv
            pixels_by_side[side] = picture[top:bottom, left:right]
            pixels_by_side[side][:] = _rgba(box.colour)
        for side, left, top, width, height, colour in box.patches:
            pixels_by_side[side][top : top + height, left : left + width] = _rgba(colour)
    picture[..., :3] *= np.random.default_rng(0).uniform(_DARKEST_GRAIN, 1.0, (texture_height, texture_width, 1))
    return picture


def _layout_at_origin(box: Box) -> dict[str, uv.FaceUV]:
    return uv.box_layout(minecraft_space.swap_yz(floats(box.size)))


def _rgba(colour: int) -> Floats:
    return floats([*colour.to_bytes(3, "big"), 255]) / 255
