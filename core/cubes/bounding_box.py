"""Fits a box to any shape, for Make Cuboid."""

import numpy as np

from ..linalg import rotations
from ..linalg.arrays import Floats, floats, normalized
from ..model.model import Mesh
from .cuboids import CORNER_SIGNS

_MOST_POLYGONS_TRIED = 24
_WORTH_ROTATING = 0.95
"""A rotated box is chosen only if its surface is at most this fraction of the unrotated box's."""


def fit_box(mesh: Mesh, polygons: list[int], own_axes: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the centre, the axes and the size of the box that best replaces some polygons, in model space.

    `own_axes` is the object's rotation. Like the axes of the result, it is a 3 by 3 matrix with an axis in each column.
    A distorted box, with one vertex near each corner, is averaged. Any other shape is enclosed tightly.
    """
    points = mesh.positions[mesh.vertices_of(polygons)]
    candidates = _candidate_axes(mesh, polygons, points)
    axes = min(candidates, key=lambda candidate: _half_surface(points, candidate))
    # A round shape fits every rotated box almost equally well, and then the unrotated one is the least surprising.
    if _half_surface(points, axes) > _WORTH_ROTATING * _half_surface(points, own_axes):
        axes = own_axes
    # Of the 24 ways to name the box's axes, take the one nearest to the object's.
    axes = own_axes @ rotations.box_orientations(own_axes.T @ axes)[0]

    local = points @ axes
    low = local.min(axis=0)
    high = local.max(axis=0)
    signs = corner_signs(local - (low + high) / 2)
    if signs is not None:
        return points.mean(axis=0), axes, 2 * (signs * local).mean(axis=0)
    return axes @ (low + high) / 2, axes, high - low


def _candidate_axes(mesh: Mesh, polygons: list[int], points: Floats) -> Floats:
    """Return rotations to try: the principal axes of the points, and axes along edges of the largest polygons."""
    outlines = [mesh.positions[mesh.corners[mesh.corners_of(polygon)]] for polygon in polygons]
    area_vectors = [_area_vector(outline) for outline in outlines]
    by_area = sorted(range(len(outlines)), key=lambda index: -float(area_vectors[index] @ area_vectors[index]))
    _, _, principal_axes = np.linalg.svd(points - points.mean(axis=0), full_matrices=len(points) < 3)
    candidates = [principal_axes.T]
    for index in by_area[:_MOST_POLYGONS_TRIED]:
        normal = normalized(area_vectors[index])
        first_two_edges = np.diff(outlines[index][:3], axis=0)
        for edge in normalized(first_two_edges):
            candidates.append(np.stack([edge, np.cross(normal, edge), normal], axis=1))
    return rotations.nearest_rotation(floats(candidates))


def _area_vector(outline: Floats) -> Floats:
    """Return the normal of a polygon, with twice the polygon's area as its length."""
    return np.asarray(np.cross(outline - outline[0], np.roll(outline, -1, axis=0) - outline[0]).sum(axis=0))


def _half_surface(points: Floats, axes: Floats) -> float:
    """Return half the surface of the box with these axes that encloses the points. A flat box has one too."""
    size = np.ptp(points @ axes, axis=0)
    return float(size @ np.roll(size, 1))


def corner_signs(local: Floats) -> Floats | None:
    """Return the corner of a box that each point is nearest to, as -1 or 1 on each axis.

    `local` has shape (points, 3), and is in the box's axes, from its centre. The result is None unless there is exactly
    one point for each of the eight corners.
    """
    signs = np.where(local < 0, -1.0, 1.0)
    if len(signs) == len(np.unique(signs, axis=0)) == len(CORNER_SIGNS):
        return signs
    return None
