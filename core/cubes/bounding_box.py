"""The box that best stands in for any shape."""

import numpy as np

from ..linalg import rotations
from ..linalg.arrays import Floats, floats, normalized
from ..model.model import Mesh
from .cuboids import CORNER_SIGNS

_MOST_FACES_TRIED = 24
_WORTH_TURNING = 0.95


def best_box(mesh: Mesh, polygons: list[int], own_axes: Floats) -> tuple[Floats, Floats, Floats]:
    """Centre, axes and size. A dented box is averaged out; anything else is enclosed, as tightly as it can be."""
    points = mesh.positions[mesh.vertices_of(polygons)]
    rings = [mesh.positions[mesh.corners[mesh.corners_of(polygon)]] for polygon in polygons]
    normals = [np.cross(ring - ring[0], np.roll(ring, -1, axis=0) - ring[0]).sum(axis=0) for ring in rings]
    largest = sorted(range(len(rings)), key=lambda index: -float(normals[index] @ normals[index]))[:_MOST_FACES_TRIED]
    candidates = [np.linalg.svd(points - points.mean(axis=0), full_matrices=len(points) < 3)[2].T]
    for index in largest:
        for edge in normalized(np.diff(rings[index][:3], axis=0)):
            normal = normalized(normals[index])
            candidates.append(np.stack([edge, np.cross(normal, edge), normal], axis=1))

    def surface(axes: Floats) -> float:
        size = np.ptp(points @ axes, axis=0)
        return float(size @ np.roll(size, 1))

    tightest = min(rotations.nearest_rotation(floats(candidates)), key=surface)
    # A round shape fits every turned box almost equally well, and then the straight one is the least surprising.
    axes = own_axes if surface(tightest) > _WORTH_TURNING * surface(own_axes) else tightest
    axes = own_axes @ rotations.by_smallest_turn(own_axes.T @ axes)[0]
    local = points @ axes
    low, high = local.min(axis=0), local.max(axis=0)
    if (signs := corner_signs(local - (low + high) / 2)) is not None:
        return points.mean(axis=0), axes, 2 * (signs * local).mean(axis=0)
    return axes @ (low + high) / 2, axes, high - low


def corner_signs(local: Floats) -> Floats | None:
    """Which corner of a box each point is, if there is exactly one point for each."""
    signs = np.where(local < 0, -1.0, 1.0)
    return signs if len(signs) == len(np.unique(signs, axis=0)) == len(CORNER_SIGNS) else None
