"""Paints a template texture on the pixels that a geometry's cubes show."""

import numpy as np

from ....cubes.face_pixels import paint_templates
from ....cubes.uv import SIDE_NUMBERS
from ....linalg.arrays import Floats, Ints, floats
from .read import FileGeometry

_SLACK = 0.01
"""How many pixels a face may reach into its neighbour through rounding, without counting as showing it."""


def template_texture(geometry: FileGeometry) -> Floats:
    """Return a texture with a colour for each side of each cube, as RGBA of shape (height, width, 4) from the top."""
    width, height = geometry.texture_size
    picture = np.zeros((height, width, 4), dtype=np.float32)
    if any(bone.poly_mesh for bone in geometry.bones):
        # A poly mesh can show any pixel, so none may stay transparent.
        paint_templates(picture, np.array([SIDE_NUMBERS["up"]]), floats([[0, 0, width, height]]))
    sides, rectangles = _face_rectangles(geometry, width, height)
    paint_templates(picture, sides, rectangles)
    return picture


def _face_rectangles(geometry: FileGeometry, width: int, height: int) -> tuple[Ints, Floats]:
    """Return the number of each face's side, and the left, top, width and height of the pixels that it touches."""
    cubes = [cube for bone in geometry.bones for cube in bone.cubes]
    sides = np.array([SIDE_NUMBERS[side] for cube in cubes for side in cube.faces], dtype=np.int64)
    faces = [face for cube in cubes for face in cube.faces.values()]
    starts = floats([face.start for face in faces]).reshape(-1, 2)
    sizes = floats([face.size for face in faces]).reshape(-1, 2)
    # A flipped face has a negative size, and the image may have another resolution than the UVs assume.
    low, high = np.sort([starts, starts + sizes], axis=0) * (width, height) / geometry.texture_size
    low = np.clip(np.floor(low + _SLACK), 0, (width, height))
    high = np.clip(np.ceil(high - _SLACK), 0, (width, height))
    return sides, np.hstack([low, np.maximum(high - low, 0)])
