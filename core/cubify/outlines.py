"""The outlines of a model along the three axes, and how well boxes fill them."""

import itertools

import numpy as np

from ..linalg.arrays import Floats, Ints

_PIXELS = 288
"""Along the longest side of the model."""
_BORDER = 24
_TRIANGLE_EDGES = np.array([(0, 1), (1, 2), (2, 0)])
_BOX_EDGES = np.array([(a, b) for a, b in itertools.combinations(range(8), 2) if (a ^ b).bit_count() == 1])
_TRIANGLES_AT_ONCE = 5000
# What a pixel of a box is worth, by whether it is inside the outline, and by whether another box covers it too.
# Boxes that stick out together each pay for it, or else none would gain by being the first to move in.
_WORTH = np.array([[-1.0, -1.0], [1.0, 0.05]])


class Outline:
    """What shows of some triangles along one axis, and of the boxes that have been added."""

    def __init__(self, triangles: Floats, axis: int) -> None:
        points = triangles.reshape(-1, 3)
        self._axes = [each for each in range(3) if each != axis]
        self._scale = _PIXELS / np.ptp(points, axis=0).max()
        self._low = points.min(axis=0)[self._axes] - _BORDER / self._scale
        width, height = (np.ptp(points, axis=0)[self._axes] * self._scale).astype(int) + 2 * _BORDER
        self._boxes = np.zeros((height, width), dtype=int)
        starts = range(0, len(triangles), _TRIANGLES_AT_ONCE)
        covered = sum(self._drawn(triangles[at : at + _TRIANGLES_AT_ONCE], _TRIANGLE_EDGES) for at in starts)
        self._is_inside = np.minimum(covered, 1)
        self._sums = np.zeros((height, width + 1))

    def add(self, boxes: Floats) -> None:
        """Add boxes of shape (boxes, 8, 3)."""
        self._boxes += self._drawn(boxes, _BOX_EDGES)

    def take_out(self, boxes: Floats) -> None:
        """Remove boxes again, so that `worth_of` can judge what is to take their place."""
        self._boxes -= self._drawn(boxes, _BOX_EDGES)
        worth = _WORTH[self._is_inside, np.minimum(self._boxes, 1)] / max(self._is_inside.sum(), 1)
        np.cumsum(worth, axis=1, out=self._sums[:, 1:])

    def worth_of(self, boxes: Floats) -> Floats:
        """Return, for each box, the share of the outline that it would fill, less the share that it would stick out."""
        owners, rows, starts, ends = self._spans(boxes, _BOX_EDGES)
        return np.bincount(owners, self._sums[rows, ends] - self._sums[rows, starts], len(boxes))

    def _drawn(self, shapes: Floats, edges: Ints) -> Ints:
        """Return how many of the shapes cover each pixel."""
        _, rows, starts, ends = self._spans(shapes, edges)
        steps = np.zeros(np.add(self._boxes.shape, (0, 1)), dtype=int)
        np.add.at(steps, (rows, starts), 1)
        np.add.at(steps, (rows, ends), -1)
        return np.asarray(steps.cumsum(axis=1)[:, :-1])

    def _spans(self, shapes: Floats, edges: Ints) -> tuple[Ints, Ints, Ints, Ints]:
        """Return the shape, the row, the first column and the end of each run of pixels that convex shapes cover."""
        height, width = self._boxes.shape
        points = (shapes[..., self._axes] - self._low) * self._scale
        first, end = np.clip(np.ceil([points[..., 1].min(axis=1), points[..., 1].max(axis=1)]), 0, height).astype(int)
        owners = np.repeat(np.arange(len(shapes)), end - first)
        rows = np.arange(len(owners)) - np.cumsum(end - first)[owners] + end[owners]
        (x0, x1), (y0, y1) = (points[..., axis][:, edges.T][owners].swapaxes(0, 1) for axis in (0, 1))
        crosses = (y0 < rows[:, None]) != (y1 < rows[:, None])
        x = x0 + (x1 - x0) * (rows[:, None] - y0) / np.where(crosses, y1 - y0, 1)
        sides = [np.where(crosses, x, np.inf).min(axis=1), np.where(crosses, x, -np.inf).max(axis=1)]
        starts, ends = np.clip(np.ceil(sides), 0, width).astype(int)
        return owners, rows, np.minimum(starts, ends), ends
