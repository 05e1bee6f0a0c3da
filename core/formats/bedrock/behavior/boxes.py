"""The boxes with which a mob or a block takes up room. Points are in Blender's axes and in blocks."""

import numpy as np

from ....cubes import minecraft_space
from ....linalg.arrays import Floats, floats

_SMALLEST_MOB = 0.25
_SQUEEZE = 0.1
_CLEARANCE = 0.05
_BLOCK = floats([[-0.5, -0.5, 0], [0.5, 0.5, 1]])
_THINNEST = 1 / 16


def mob_size(points: Floats, stated: tuple[float, float]) -> tuple[float, float]:
    """Return the width and the height of a mob's box, which is square and stands on its origin.

    A `stated` length other than 0 is kept. The width is the smaller of the model's two, so arms and tails stick out.
    """
    across, along, height = np.ptp(np.concatenate([points, np.zeros((1, 3))]), axis=0).tolist()
    return stated[0] or _fitting(min(across, along)), stated[1] or _fitting(height)


def block_box(points: Floats) -> Floats:
    """Return the lowest and the highest corner of a block's box, which the game keeps within the block's own cube."""
    if not len(points):
        return _BLOCK
    low, high = np.clip([points.min(axis=0), points.max(axis=0)], *_BLOCK)
    # A flat model, such as a carpet, still needs something to click on.
    high = np.minimum(np.maximum(high, low + _THINNEST), _BLOCK[1])
    return floats([np.minimum(low, high - _THINNEST), high])


def block_box_fields(points: Floats) -> dict[str, list[float]]:
    """Return `block_box` as a component, which has the axes and the pixels of a geometry file."""
    low, high = minecraft_space.to_file(block_box(points)).round(2) + 0.0
    return {"origin": low.tolist(), "size": (high - low).round(2).tolist()}


def _fitting(blocks: float) -> float:
    """Return a length for the box. One of two blocks becomes a little less, so that the mob gets through a door."""
    whole = int(blocks + _CLEARANCE)
    if whole and blocks - whole <= _SQUEEZE:
        return whole - _CLEARANCE
    return round(max(blocks, _SMALLEST_MOB), 2)
