"""Reads and writes the pixels of cube faces. Pictures are rows from the top, columns, RGBA."""

import numpy as np

from ..linalg.arrays import Floats, Ints, floats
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
_PALETTES = np.rint([np.outer(_SHADES, _SIDE_COLOURS[side]) for side in SIDE_NUMBERS])
_TEMPLATE = np.dstack([_PALETTES / 255, np.ones((6, 3))]).astype(np.float32)
_ALL_TEMPLATE_COLOURS = np.sort(_PALETTES.reshape(-1, 3) @ floats([65536, 256, 1]))
_TEXELS_AT_ONCE = 2**16


def lay_templates(picture: Floats, sides: Ints, rectangles: Floats, resolution: int = 1) -> None:
    """Each side in its own colour, chequered by texel, with a darker rim. Rectangles may be flipped."""
    starts, sizes = rectangles[:, :2].astype(np.int32), rectangles[:, 2:].astype(np.int32)
    corners, areas = np.minimum(starts, starts + sizes), np.abs(sizes).prod(axis=1)
    texels = picture.reshape(len(picture) // resolution, resolution, -1, resolution, 4)
    # In batches, since many faces may cover the same texels.
    for batch in np.split(np.arange(len(areas)), np.flatnonzero(np.diff(areas.cumsum() // _TEXELS_AT_ONCE)) + 1):
        face = np.repeat(batch, areas[batch])
        width, height = np.abs(sizes[face]).T
        rows, columns = np.divmod(
            np.arange(len(face)) - np.repeat(areas[batch].cumsum() - areas[batch], areas[batch]), width
        )
        on_rim = (rows == 0) | (columns == 0) | (rows == height - 1) | (columns == width - 1)
        shades = np.where(on_rim & (np.minimum(width, height) > 2), 2, (rows + columns) % 2)
        texels[corners[face, 1] + rows, :, corners[face, 0] + columns] = _TEMPLATE[sides[face], shades, None, None]


def is_template(paint: Floats) -> bool:
    colours = np.rint(paint[..., :3] * 255) @ floats([65536, 256, 1])
    nearest = _ALL_TEMPLATE_COLOURS.take(_ALL_TEMPLATE_COLOURS.searchsorted(colours), mode="clip")
    return bool((nearest == colours).all() and (paint[..., 3] == 1).all())


def lifted(picture: Floats, corners: Floats, width: int, height: int) -> Floats:
    """What a face shows, as a picture of that size. `corners` are its place in `picture`, as shares of the size."""
    down, across = (np.indices((height, width)) + 0.5)[..., None] / floats([height, width]).reshape(2, 1, 1, 1)
    top, bottom = corners[0] + (corners[1] - corners[0]) * across, corners[3] + (corners[2] - corners[3]) * across
    size = np.array(picture.shape[1::-1])
    # Blender repeats a texture beyond its edges.
    columns, rows = np.moveaxis(np.floor((top + (bottom - top) * down) * size).astype(np.int64) % size, -1, 0)
    return np.asarray(picture[rows, columns])


def lay(picture: Floats, face: FaceUV, paint: Floats, resolution: int) -> None:
    """Put a face's paint where its rectangle, which may be flipped, will find it."""
    (left, top), (right, bottom) = np.sort([face.start, face.start + face.size], axis=0).astype(int) * resolution
    picture[top:bottom, left:right] = paint[:: -1 if face.size[1] < 0 else 1, :: -1 if face.size[0] < 0 else 1]
