"""Finds large curved surfaces in one go. The search for cuboids would take a millisecond over each of their faces."""

import numpy as np

from ..linalg.arrays import Flags, Ints, dots, normalized
from ..model.model import Mesh
from .rectangles import MeshTables

_FEWEST_ODD_POLYGONS = 100
"""A surface counts as curved if it bends at so many polygons that have no right angle."""
_RIGHT_ANGLE = 1e-3
"""The largest cosine between two edges that meet at a right angle."""
_SQUARE_FACES = 0.02
_IN_ONE_PLANE = 1 - 1e-6
"""The largest cosine between the normals of two sides of a box, and the smallest between those of one side."""


def curved_polygons(mesh: Mesh, tables: MeshTables) -> Flags:
    """Return whether each polygon is on a curved surface, and cannot be a part of a closed box that touches it."""
    count = len(mesh.starts) - 1
    if count < _FEWEST_ODD_POLYGONS:
        return np.zeros(count, dtype=bool)
    first, second = _neighbours(mesh, tables)
    cosines = np.abs(dots(tables.normals[first], tables.normals[second]))
    is_square, is_flat = cosines < _SQUARE_FACES, cosines > _IN_ONE_PLANE
    planes = _group_numbers(first[is_flat], second[is_flat], count)
    may_be_side = np.isin(planes, planes[np.concatenate([first[is_square], second[is_square]])])

    is_bent = ~(is_square | is_flat)
    at_bends = np.isin(np.arange(count), np.concatenate([first[is_bent], second[is_bent]]))
    edges = normalized(tables.points[tables.next_corners] - tables.points)
    has_right_angle = np.logical_or.reduceat(
        np.abs(dots(edges, edges[tables.next_corners])) < _RIGHT_ANGLE, mesh.starts[:-1]
    )
    surfaces = _group_numbers(first, second, count)
    odd_counts = np.bincount(surfaces[at_bends & ~has_right_angle & ~may_be_side], minlength=count)
    return np.asarray((odd_counts[surfaces] >= _FEWEST_ODD_POLYGONS) & ~may_be_side)


def _neighbours(mesh: Mesh, tables: MeshTables) -> tuple[Ints, Ints]:
    """Return the two polygons of each pair that has an edge at one position. Those without an area are left out."""
    starts = np.array(tables.weld_ids)
    ends = starts[tables.next_corners]
    polygons = np.repeat(np.arange(len(mesh.starts) - 1), np.diff(mesh.starts))
    edges = np.minimum(starts, ends) * len(starts) + np.maximum(starts, ends)
    corners = np.flatnonzero(np.isin(polygons, tables.drawn_polygons))
    corners = corners[np.argsort(edges[corners], kind="stable")]
    is_shared = np.diff(edges[corners]) == 0
    return polygons[corners[:-1][is_shared]], polygons[corners[1:][is_shared]]


def _group_numbers(first: Ints, second: Ints, count: int) -> Ints:
    """Return a number for each of `count` items, which those that a chain of these pairs links have in common."""
    numbers = np.arange(count)
    while (numbers[first] != numbers[second]).any():
        ends = numbers[first], numbers[second]
        np.minimum.at(numbers, np.maximum(*ends), np.minimum(*ends))
        while (numbers[numbers] != numbers).any():
            numbers = numbers[numbers]
    return numbers
