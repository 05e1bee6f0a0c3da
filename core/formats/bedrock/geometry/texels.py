"""Which texels a geometry shows, and a template texture that paints them."""

import numpy as np

from ....cubes.face_pixels import lay_templates
from ....cubes.uv import SIDE_NUMBERS
from ....linalg.arrays import Flags, Floats, Ints, floats
from .read import FileGeometry


def template_for(geometry: FileGeometry) -> Floats:
    """Each side of each cube in its colour, wherever its UVs put it."""
    width, height = geometry.texture_size
    picture = np.zeros((height, width, 4), dtype=np.float32)
    if any(bone.poly_mesh for bone in geometry.bones):
        lay_templates(picture, np.array([SIDE_NUMBERS["up"]]), floats([[0, 0, width, height]]))
    lay_templates(picture, *_patches(geometry, width, height))
    return picture


def covered(geometry: FileGeometry, width: int, height: int) -> Flags:
    """The pixels of a texture of that size that some cube shows."""
    shown = np.zeros((height, width), dtype=bool)
    for left, top, across, down in _patches(geometry, width, height)[1].astype(int).tolist():
        shown[top : top + down, left : left + across] = True
    return shown


def _patches(geometry: FileGeometry, width: int, height: int) -> tuple[Ints, Floats]:
    """Each face's side, and the whole pixels that it touches."""
    faces = [each for bone in geometry.bones for cube in bone.cubes for each in cube.faces.items()]
    starts, sizes = floats([(face.start, face.size) for _, face in faces]).reshape(-1, 2, 2).swapaxes(0, 1)
    low, high = np.sort([starts, starts + sizes], axis=0) * (width, height) / geometry.texture_size
    low, high = np.clip([np.floor(low + 0.01), np.ceil(high - 0.01)], 0, (width, height))
    sides = np.array([SIDE_NUMBERS[side] for side, _ in faces], dtype=np.int64)
    return sides, np.hstack([low, np.maximum(high - low, 0)])
