"""Finds the two colours that a painted model shows most."""

from collections.abc import Sequence

import numpy as np

from ..linalg.arrays import Floats, floats, lengths
from .model import Part

_MOST_PARTS = 100
"""Of a model with more parts, only every so many is looked at."""
_SAMPLES_ALONG_A_SIDE = 6
_SIMILAR = 0.25
"""Two colours count as shades of one if their distance in RGB is below this."""
_BINS = 8
_SHADE = 0.4


def main_colours(parts: Sequence[Part], pixels: Floats) -> Floats | None:
    """Return the commonest colour on the faces, and the commonest that differs from it, as RGB with shape (2, 3).

    `pixels` is RGBA with shape (height, width, 4), from the top. The result is None if the faces show nothing.
    """
    colours, weights = _samples(parts[:: len(parts) // _MOST_PARTS + 1], pixels)
    if not weights.any():
        return None
    first = _commonest(colours, weights)
    weights = weights * (lengths(colours - first) >= _SIMILAR)
    if weights.any():
        return floats([first, _commonest(colours, weights)])
    towards = 0.0 if first.mean() > _SHADE else 1.0
    return floats([first, first + (towards - first) * _SHADE])


def _samples(parts: Sequence[Part], pixels: Floats) -> tuple[Floats, Floats]:
    """Return the colours at evenly spread points of the faces, and how much area each stands for."""
    corners = [np.empty((0, 3, 5))]
    for mesh in (part.mesh for part in parts):
        if mesh.uvs is not None:
            # These three corners span a quad, and twice the area of a triangle.
            spanning = np.stack([mesh.starts[:-1], mesh.starts[:-1] + 1, mesh.starts[1:] - 1], axis=1)
            corners.append(np.concatenate([mesh.uvs[spanning], mesh.positions[mesh.corners[spanning]]], axis=-1))
    start, *ends = np.concatenate(corners).swapaxes(0, 1)
    across, down = ends[0] - start, ends[1] - start
    steps = (np.arange(_SAMPLES_ALONG_A_SIDE) + 0.5) / _SAMPLES_ALONG_A_SIDE
    uvs = start[:, :2] + steps[:, None, None, None] * across[:, :2] + steps[:, None, None] * down[:, :2]
    height, width = pixels.shape[:2]
    columns, rows = np.moveaxis(np.floor(np.nan_to_num(uvs) % 1 * (width, height)).astype(int), -1, 0)
    texels = pixels[(height - 1 - rows).clip(0), columns.clip(0, width - 1)]
    areas = lengths(np.cross(across[:, 2:], down[:, 2:]))
    return floats(texels[..., :3].reshape(-1, 3).clip(0, 1)), (areas * texels[..., 3]).ravel()


def _commonest(colours: Floats, weights: Floats) -> Floats:
    bins = (colours * (_BINS - 1)).round().astype(int) @ [_BINS**2, _BINS, 1]
    is_chosen = bins == np.bincount(bins, weights).argmax()
    return floats(np.average(colours[is_chosen], axis=0, weights=weights[is_chosen]))
