"""Moves the outer sides of boxes in, so that they cut through a curved surface and do not enclose it."""

import itertools
from collections.abc import Sequence

import numpy as np

from ..linalg.arrays import Floats, floats
from .boxes import Box, Kind
from .outlines import Outline
from .solid import MIRROR, Solid

_MARGIN = 0.12
"""In cells. It closes the gaps between the points of neighbouring boxes."""
_THINNEST = 0.3
_DEPTHS = np.linspace(0, 0.36, 10)
"""How far a side may move in, as shares of the box's size."""
_FINE_DEPTHS = np.linspace(-0.4, 0.4, 7)
"""In cells, for a second round."""
_MOST_BEYOND = 0.35
"""A side counts as outer if the model goes on beyond less than this share of it."""
_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))
_SPREAD = floats(list(itertools.product(np.linspace(0.04, 0.96, 12), repeat=2)))


def trimmed_ends(boxes: Sequence[Box], solid: Solid, triangles: Floats) -> list[Floats]:
    """Return the low and the high corner of each box, along its own axes and in cells."""
    outlines = [Outline((triangles - (solid.middle, 0, 0)) / solid.cell, axis) for axis in range(3)]
    ends = [_padded(box) for box in boxes]
    sides = [_outer_sides(box, solid) for box in boxes]
    for outline in outlines:
        outline.add(np.concatenate([_corners(box, own[None]) for box, own in zip(boxes, ends, strict=True)]))
    for is_fine, (box, own, own_sides) in itertools.product((False, True), list(zip(boxes, ends, sides, strict=True))):
        for outline in outlines:
            outline.take_out(_corners(box, own[None]))
        for axis, end in own_sides:
            size = own[1, axis] - own[0, axis]
            depths = _FINE_DEPTHS if is_fine else _DEPTHS * size
            is_central = box.kind is Kind.CENTRAL and axis == 0
            depths = np.minimum(depths, (size - _THINNEST) / (2 if is_central else 1))
            choices = np.tile(own, (len(depths), 1, 1))
            choices[:, end, axis] += depths * (1 - 2 * end)
            if is_central:
                choices[:, 0, 0] = -choices[:, 1, 0]
            worth = np.sum([outline.worth_of(_corners(box, choices)) for outline in outlines], axis=0)
            own[:] = choices[(worth.reshape(box.count, -1).sum(axis=0) - 1e-7 * np.abs(depths)).argmax()]
        for outline in outlines:
            outline.add(_corners(box, own[None]))
    return ends


def _padded(box: Box) -> Floats:
    half = np.maximum(box.high - box.low + 2 * _MARGIN, _THINNEST) / 2
    return floats([(box.low + box.high) / 2 - half, (box.low + box.high) / 2 + half])


def _corners(box: Box, ends: Floats) -> Floats:
    """Return the corners of a box for each of several pairs of ends, and then those of its mirror images."""
    corners = ends[:, _CORNERS, np.arange(3)] @ box.axes.T
    return np.concatenate([corners, corners * MIRROR]) if box.kind is Kind.PAIR else corners


def _outer_sides(box: Box, solid: Solid) -> list[tuple[int, int]]:
    """Return the axis and the end of each side beyond which the model stops. To move another would open a gap."""
    found = []
    for axis, end in itertools.product(range(3), (1, 0)):
        side = box.low + np.insert(_SPREAD, axis, end, axis=1) * (box.high - box.low)
        beyond = (side + 1.5 * np.eye(3)[axis] * (2 * end - 1)) @ box.axes.T * solid.cell
        is_mirrored = box.kind is Kind.CENTRAL and (axis, end) == (0, 0)
        if (solid.bones_at(beyond) >= 0).mean() < _MOST_BEYOND and not is_mirrored:
            found.append((axis, end))
    return found
