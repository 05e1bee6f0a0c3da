"""Rotations that take one direction to another. Directions are unit vectors, and may come in arrays."""

import numpy as np

from ..linalg import rotations
from ..linalg.arrays import Floats, cross, dots, floats, normalized


def swing(start: Floats, end: Floats) -> Floats:
    """Return the matrices of the smallest rotations from `start` to `end`."""
    start, end = np.broadcast_arrays(start, end)
    cosines = dots(start, end)[..., None]
    # Any axis at right angles will do for half a turn.
    axes = np.where(cosines < 1e-9 - 1, cross(start, floats([0.1, 0.9, 0.3])), cross(start, end))
    quaternions = np.concatenate([1 + cosines, axes], axis=-1)
    quaternions[..., 0] += ~quaternions.any(axis=-1)
    return rotations.to_matrix(quaternions)


def aimed(turns: Floats, direction: Floats, wanted: Floats) -> Floats:
    """Return the `turns`, changed as little as makes them take `direction` to `wanted`."""
    return np.asarray(swing(turns @ direction, wanted) @ turns)


def twisted(turn: Floats, about: Floats, direction: Floats, wanted: Floats) -> Floats:
    """Return one `turn`, followed by the twist `about` an axis that brings `direction` nearest to `wanted`."""
    start, end = (normalized(each - about * (each @ about)) for each in (turn @ direction, wanted))
    half = np.arctan2(cross(start, end) @ about, start @ end) / 2
    return np.asarray(rotations.to_matrix(floats([np.cos(half), *about * np.sin(half)])) @ turn)
