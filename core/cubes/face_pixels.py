"""Reads and writes the pixels that the sides of cubes show.

A picture has shape (height, width, 4), with the top row first and RGBA from 0 to 1. Its resolution is the number of its
pixels along one texel. A template is the placeholder that a side gets until somebody paints it.
"""

import numpy as np

from ..linalg.arrays import Flags, Floats, Ints, floats
from .uv import SIDE_NUMBERS, FaceUV

_SIDE_COLOURS = {
    "north": (96, 160, 232),
    "south": (232, 176, 72),
    "east": (112, 200, 128),
    "west": (224, 112, 112),
    "up": (224, 224, 232),
    "down": (152, 120, 192),
}
_SHADES = floats([1.0, 0.92, 0.75])
"""The brightness of a template's light squares, its dark squares and its rim."""
_RIM_SHADE = 2
_TEMPLATE_RGB = np.rint([np.outer(_SHADES, _SIDE_COLOURS[side]) for side in SIDE_NUMBERS])
"""The colours from 0 to 255, with shape (sides, shades, 3)."""
_TEMPLATE_RGBA = np.dstack([_TEMPLATE_RGB / 255, np.ones((6, 3))]).astype(np.float32)
_RGB_TO_CODE = floats([0x10000, 0x100, 1])
_SORTED_TEMPLATE_CODES = np.sort(_TEMPLATE_RGB.reshape(-1, 3) @ _RGB_TO_CODE)
_TEXELS_AT_ONCE = 2**16


def paint_templates(picture: Floats, sides: Ints, rectangles: Floats, resolution: int = 1) -> None:
    """Paint a template into `picture` for each face: a chequerboard of texels in its side's colour, with a darker rim.

    `sides` has each face's number in `SIDE_NUMBERS`. `rectangles` has its left, top, width and height in texels, and
    a width or height may be negative.
    """
    starts = rectangles[:, :2].astype(np.int32)
    signed_sizes = rectangles[:, 2:].astype(np.int32)
    lefts, tops = np.minimum(starts, starts + signed_sizes).T
    sizes = np.abs(signed_sizes)
    areas = sizes.prod(axis=1)
    # This view is indexed by the row of a texel, the row within it, the column of a texel, and the column within it.
    texels = picture.reshape(len(picture) // resolution, resolution, -1, resolution, 4)
    # Many faces may cover the same texels, so all of them at once could fill the memory.
    batch_starts = np.flatnonzero(np.diff(areas.cumsum() // _TEXELS_AT_ONCE)) + 1
    for batch in np.split(np.arange(len(areas)), batch_starts):
        # These arrays have an entry for each texel of each face in the batch.
        faces = np.repeat(batch, areas[batch])
        width, height = sizes[faces].T
        first_texels = np.repeat(areas[batch].cumsum() - areas[batch], areas[batch])
        rows, columns = np.divmod(np.arange(len(faces)) - first_texels, width)
        is_on_rim = (rows == 0) | (columns == 0) | (rows == height - 1) | (columns == width - 1)
        has_inside = np.minimum(width, height) > 2
        shades = np.where(is_on_rim & has_inside, _RIM_SHADE, (rows + columns) % 2)
        texels[tops[faces] + rows, :, lefts[faces] + columns] = _TEMPLATE_RGBA[sides[faces], shades, None, None]


def is_template(paint: Floats) -> bool:
    """Return whether every pixel of a picture is opaque and has one of the colours of the templates."""
    return bool(template_pixels(paint).all())


def template_pixels(paint: Floats) -> Flags:
    """Return the same for each pixel."""
    colour_codes = np.rint(paint[..., :3] * 255) @ _RGB_TO_CODE
    # This is `np.isin`, without its overhead.
    nearest = _SORTED_TEMPLATE_CODES.take(_SORTED_TEMPLATE_CODES.searchsorted(colour_codes), mode="clip")
    return np.asarray((nearest == colour_codes) & (paint[..., 3] == 1))


def read_face(picture: Floats, corners: Floats, width: int, height: int) -> Floats:
    """Return what a face shows of `picture`, as a new picture of `width` by `height` pixels.

    `corners` has shape (4, 2), and goes clockwise from the face's top left. It gives positions in `picture` as
    fractions of its size, from its top left.
    """
    pixel_centers = (np.indices((height, width)) + 0.5)[..., None]
    down, across = pixel_centers / floats([height, width]).reshape(2, 1, 1, 1)
    top = corners[0] + (corners[1] - corners[0]) * across
    bottom = corners[3] + (corners[2] - corners[3]) * across
    size = np.array([picture.shape[1], picture.shape[0]])
    # Blender repeats a texture beyond its edges.
    pixels = np.floor((top + (bottom - top) * down) * size).astype(np.int64) % size
    return np.asarray(picture[pixels[..., 1], pixels[..., 0]])


def write_face(picture: Floats, face: FaceUV, paint: Floats, resolution: int) -> None:
    """Copy `paint` into `picture` so that the unrotated rectangle `face` shows it, even if `face` is flipped."""
    (left, top), (right, bottom) = np.sort([face.start, face.start + face.size], axis=0).astype(int) * resolution
    if face.size[0] < 0:
        paint = paint[:, ::-1]
    if face.size[1] < 0:
        paint = paint[::-1]
    picture[top:bottom, left:right] = paint
