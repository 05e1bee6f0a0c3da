"""Reads and writes the pixels of cube faces. Pictures are rows from the top, columns, RGBA."""

import numpy as np

from ..arrays import Floats, floats
from .uv import FaceUV

_SIDE_COLOURS = {
    "north": (96, 160, 232),
    "south": (232, 176, 72),
    "east": (112, 200, 128),
    "west": (224, 112, 112),
    "up": (224, 224, 232),
    "down": (152, 120, 192),
}
_SHADES = floats([1.0, 0.92, 0.75])
_PALETTES = {side: np.rint(np.outer(_SHADES, colour)) for side, colour in _SIDE_COLOURS.items()}
_ALL_TEMPLATE_COLOURS = np.concatenate(list(_PALETTES.values())) @ floats([65536, 256, 1])


def template(side: str, width: int, height: int, resolution: int = 1) -> Floats:
    """The side's own colour, chequered by texel, with a darker rim."""
    rows, columns = np.indices((height * resolution, width * resolution)) // resolution
    on_rim = (rows == 0) | (columns == 0) | (rows == height - 1) | (columns == width - 1)
    shades = np.where(on_rim & (min(width, height) > 2), 2, (rows + columns) % 2)
    return np.dstack([_PALETTES[side][shades] / 255, np.ones(shades.shape)])


def is_template(paint: Floats) -> bool:
    colours = np.rint(paint[..., :3] * 255) @ floats([65536, 256, 1])
    return bool(np.isin(colours, _ALL_TEMPLATE_COLOURS).all() and (paint[..., 3] == 1).all())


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
