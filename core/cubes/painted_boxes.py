"""Boxes with a texture that is painted by code."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..linalg.arrays import PIXELS_PER_BLOCK, Floats, floats
from . import minecraft_space, uv

AROUND = ("north", "east", "south", "west")
Patch = tuple[str, int, int, int, int, int]
"""A side, then left, top, width and height in texels of that side, then a colour."""


@dataclass(frozen=True)
class Box:
    name: str
    bone: str
    center: tuple[float, float, float]
    """In pixels along Blender's axes, like `size`."""
    size: tuple[int, int, int]
    uv: tuple[int, int]
    colour: int
    patches: Sequence[Patch] = field(default=())


def triangles_of(boxes: Sequence[Box], texture_size: tuple[int, int]) -> tuple[Floats, Floats]:
    """Twelve for each box, and their UVs from the top left."""
    triangles, uvs = [], []
    for box in boxes:
        for side, face in uv.box_layout(minecraft_space.swapped(floats(box.size))).items():
            corners = floats(box.center) + (minecraft_space.swapped(floats(uv.FACE_CORNERS[side])) - 0.5) * box.size
            triangles.append(corners[uv.FACE_TRIANGLES] / PIXELS_PER_BLOCK)
            uvs.append((face.corners[uv.FACE_TRIANGLES] + box.uv) / texture_size)
    return np.concatenate(triangles), np.concatenate(uvs)


def painted(boxes: Sequence[Box], texture_size: tuple[int, int]) -> Floats:
    pixels = np.zeros((texture_size[1], texture_size[0], 4))
    for box in boxes:
        sides = {}
        for side, face in uv.box_layout(minecraft_space.swapped(floats(box.size))).items():
            (left, top), (right, bottom) = np.sort([face.start, face.start + face.size], axis=0).astype(int) + box.uv
            sides[side] = pixels[top:bottom, left:right]
            sides[side][:] = _rgba(box.colour)
        for side, left, top, width, height, colour in box.patches:
            sides[side][top : top + height, left : left + width] = _rgba(colour)
    pixels[..., :3] *= np.random.default_rng(0).uniform(0.92, 1.0, (*pixels.shape[:2], 1))
    return pixels


def _rgba(colour: int) -> Floats:
    return floats([*colour.to_bytes(3, "big"), 255]) / 255
