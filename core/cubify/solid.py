"""Turns triangles into points on and inside them, each with the bone that carries it."""

from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Flags, Floats, Ints, cross, floats, lengths

_CELLS = 96
"""Along the longest side of the model."""
_SAMPLES_IN_A_CELL = 6
_MOST_SAMPLES = 400_000
_EMPTY = -1
MIRROR = floats([-1, 1, 1])


@dataclass(frozen=True, eq=False)
class Solid:
    """A model as points. Their X is measured from `middle`, which is the likeliest plane of symmetry."""

    points: Floats
    bones: Ints
    """The bone of each point."""
    is_inner: Flags
    """Whether a point is the centre of a cell inside the model, and not a point on its surface."""
    grid: Ints
    """The bone of each cell, or -1 outside the model."""
    low: Floats
    cell: float
    middle: float

    def bones_at(self, points: Floats) -> Ints:
        """Return the bone at each of some points, or -1 outside the model."""
        cells = np.floor((points - self.low) / self.cell).astype(int)
        return np.asarray(self.grid[tuple(np.clip(cells, 0, np.array(self.grid.shape) - 1).T)])


def solid_of(corners: Floats, corner_bones: Ints) -> Solid:
    """Return the solid for triangles of shape (triangles, 3, 3), which need not be closed or apart."""
    cell = float(np.ptp(corners.reshape(-1, 3), axis=0).max()) / _CELLS
    points, bones = _on_surface(corners, corner_bones, cell)
    middle = max(
        (0.0, float(points[:, 0].min() + points[:, 0].max()) / 2), key=lambda x: _symmetry(points, x, 2 * cell)
    )
    points[:, 0] -= middle
    low = (np.floor(points.min(axis=0) / cell) - 1) * cell
    cells = np.floor((points - low) / cell).astype(int)
    grid = np.full(cells.max(axis=0) + 2, _EMPTY)
    grid[tuple(cells.T)] = bones

    is_surface = grid != _EMPTY
    is_inside = ~is_surface
    for axis in range(3):
        # A flood fill would leak through every hole.
        is_inside &= np.maximum.accumulate(is_surface, axis)
        is_inside &= np.flip(np.maximum.accumulate(np.flip(is_surface, axis), axis), axis)
    inner = np.argwhere(is_inside)
    _spread_bones(grid, inner)
    return Solid(
        np.concatenate([points, low + (inner + 0.5) * cell]),
        np.concatenate([bones, grid[tuple(inner.T)]]),
        np.arange(len(points) + len(inner)) >= len(points),
        grid,
        low,
        cell,
        middle,
    )


def _on_surface(corners: Floats, corner_bones: Ints, cell: float) -> tuple[Floats, Ints]:
    """Return the vertices and evenly spread points of the triangles, with at most one to half a cell."""
    areas = lengths(cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])) / 2
    count = min(round(areas.sum() / cell**2 * _SAMPLES_IN_A_CELL), _MOST_SAMPLES)
    chosen = np.searchsorted(np.cumsum(areas), (np.arange(count) + 0.5) / max(count, 1) * areas.sum())
    # This sequence covers a square evenly, and its far half is folded onto the triangle.
    shares = np.arange(count)[:, None] * (0.7548776662, 0.5698402910) % 1
    shares = np.where(shares.sum(axis=1, keepdims=True) > 1, 1 - shares, shares)
    weights = np.column_stack([shares, 1 - shares.sum(axis=1)])
    points = np.concatenate([corners.reshape(-1, 3), np.einsum("nk,nkj->nj", weights, corners[chosen])])
    bones = np.concatenate([corner_bones.ravel(), corner_bones[chosen, weights.argmax(axis=1)]])
    _, first = np.unique(cell_numbers(points, cell / 2) * (bones.max() + 1) + bones, return_index=True)
    return points[first], bones[first]


def cell_numbers(points: Floats, cell: float) -> Ints:
    """Return a number for the cell of each point. It is the same for points that are near each other."""
    return np.asarray(np.floor(points / cell).astype(np.int64) % 4096 @ (1, 4096, 4096**2))


def _symmetry(points: Floats, middle: float, cell: float) -> float:
    shifted = points - (middle, 0, 0)
    return round(float(np.isin(cell_numbers(shifted * MIRROR, cell), cell_numbers(shifted, cell)).mean()), 2)


def _spread_bones(grid: Ints, cells: Ints) -> None:
    """Give each of these cells the bone of the nearest cell that has one."""
    while len(cells):
        neighbours = [grid[tuple((cells + step).T)] for step in (*np.eye(3, dtype=int), *-np.eye(3, dtype=int))]
        found = np.max(neighbours, axis=0)
        grid[tuple(cells.T)] = found
        cells = cells[found == _EMPTY]
