"""Fits a box to some points, and finds the cut that saves the most room."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from ..linalg import rotations
from ..linalg.arrays import Flags, Floats, floats

_SLICES = 24
_COST_OF_TURNING = 1.12
"""A turned box must be this much smaller than an upright one, which looks more like Minecraft."""
_COST_OF_NEW_AXES = 1.04
_SHARE_OF_HOPE = 0.15
"""A cut that saves nothing may allow one that does. So a box is worth at least this share of its empty room."""
_FULL = 0.04
_MOST_POINTS_FOR_AXES = 2000


class Kind(Enum):
    """How a box stands to the plane of symmetry."""

    SINGLE = auto()
    PAIR = auto()
    """It has a mirror image, so it counts twice."""
    CENTRAL = auto()
    """It is its own mirror image. Its points are those of one half."""


@dataclass(frozen=True, eq=False)
class Cloud:
    """Points in cells. An inner point stands for its whole cell."""

    points: Floats
    is_inner: Flags

    def where(self, chosen: Flags) -> "Cloud":
        """Return some of the points."""
        return Cloud(self.points[chosen], self.is_inner[chosen])


class Box:
    """The smallest box along some axes around a cloud. `bones` has its bone and that of its mirror image."""

    def __init__(self, cloud: Cloud, kind: Kind, bones: tuple[int, int], inherited: Floats | None = None) -> None:
        self.cloud, self.kind, self.bones = cloud, kind, bones
        choices = [(np.eye(3), 1.0), (self._own_axes(), _COST_OF_TURNING * _COST_OF_NEW_AXES)]
        if inherited is not None and not np.allclose(inherited, np.eye(3)):
            choices.append((inherited, _COST_OF_TURNING))
        self.axes, factor = min(choices, key=lambda each: _room(*self._ends(each[0])) * each[1])
        self.low, self.high = self._ends(self.axes)
        self.cost = float(_room(self.low, self.high)) * factor * (2 if kind is Kind.PAIR else 1)

    @property
    def count(self) -> int:
        """How many cubes it becomes."""
        return 2 if self.kind is Kind.PAIR else 1

    @cached_property
    def cuts(self) -> list[tuple[float, list["Box"]]]:
        """For each axis, the room that its best cut saves for each further cube, and the boxes that it gives."""
        own = self.cloud.points @ self.axes
        cells = len(np.unique(np.floor(self.cloud.points).astype(np.int64) % 1024 @ (1, 1024, 1024**2)))
        cells *= 1 if self.kind is Kind.SINGLE else 2
        empty = float(np.prod(self.high - self.low)) * self.count - cells
        if empty < _FULL * cells:
            return []
        found = []
        for axis in range(3):
            for is_beyond in self._best_cut(own, axis):
                sides = [self.cloud.where(each) for each in (~is_beyond, is_beyond)]
                kinds = [self.kind, Kind.PAIR if self.kind is Kind.CENTRAL and axis == 0 else self.kind]
                boxes = [
                    Box(side, kind, self.bones, self.axes)
                    for side, kind in zip(sides, kinds, strict=True)
                    if len(side.points)
                ]
                saved = self.cost - sum(box.cost for box in boxes)
                hope = _SHARE_OF_HOPE * empty * (self.high - self.low)[axis] / (self.high - self.low).max()
                found.append(((max(saved, 0) + 0.2 * hope) / (sum(box.count for box in boxes) - self.count), boxes))
        return found

    def _ends(self, axes: Floats) -> tuple[Floats, Floats]:
        own, margins = self.cloud.points @ axes, 0.5 * self.cloud.is_inner[:, None]
        low, high = (own - margins).min(axis=0), (own + margins).max(axis=0)
        if self.kind is Kind.CENTRAL:
            low[0] = -high[0]
        return low, high

    def _own_axes(self) -> Floats:
        """Return the axes along which the points spread. A central box can only tip forwards or backwards."""
        points = self.cloud.points[:: 1 + len(self.cloud.points) // _MOST_POINTS_FOR_AXES]
        points = points - points.mean(axis=0)
        axes = np.eye(3)
        if self.kind is Kind.CENTRAL:
            axes[1:, 1:] = np.linalg.eigh(points[:, 1:].T @ points[:, 1:])[1]
        else:
            axes = np.linalg.eigh(points.T @ points)[1]
        axes[:, 2] *= np.sign(np.linalg.det(axes))
        # A rod or a plate has only one axis that means something, so the others stay as upright as they can.
        choices = [floats(rotations.box_orientations(axes)[0])]
        if self.kind is not Kind.CENTRAL:
            choices += [_upright_around(axes[:, index]) for index in (0, 2)]
        return min(choices[::-1], key=lambda each: float(np.prod(np.ptp(points @ each, axis=0) + 1)))

    def _best_cut(self, own: Floats, axis: int) -> Iterator[Flags]:
        """Yield which points lie beyond the best plane across an axis, unless the box is too thin to cut."""
        along = own[:, axis]
        if np.ptp(along) < 2:
            return
        slices = np.minimum(((along - along.min()) / np.ptp(along) * _SLICES).astype(np.int16), _SLICES - 1)
        order = np.argsort(slices, kind="stable")
        used, starts = np.unique(slices[order], return_index=True)
        lows, highs = np.minimum.reduceat(own[order], starts), np.maximum.reduceat(own[order], starts)
        near = np.minimum.accumulate(lows)[:-1], np.maximum.accumulate(highs)[:-1]
        far = np.minimum.accumulate(lows[::-1])[-2::-1], np.maximum.accumulate(highs[::-1])[-2::-1]
        if self.kind is Kind.CENTRAL:
            near[0][:, 0] = 0
            if axis:
                far[0][:, 0] = 0
            elif along.min() > 1:
                # Nothing is in the middle, as between two legs.
                yield np.ones(len(own), dtype=bool)
                return
        # Of cuts that save the same, the one nearest to the middle wins.
        off_centre = np.abs(used[:-1] + 1 - _SLICES / 2) / _SLICES
        yield slices > used[((_room(*near) + _room(*far)) * (1 + 0.02 * off_centre)).argmin()]


def _room(low: Floats, high: Floats) -> Floats:
    """Return the volume of boxes. A thin one counts as a cell thicker, since it shows as much as a thick one."""
    return np.asarray(np.prod(high - low + 1, axis=-1))


def _upright_around(direction: Floats) -> Floats:
    """Return the axes that have `direction` among them, and are otherwise turned as little as they can be."""
    nearest = int(np.abs(direction).argmax())
    start, end = np.eye(3)[nearest], direction * np.sign(direction[nearest])
    return rotations.to_matrix(floats([1 + start @ end, *np.cross(start, end)]))
