"""Measures how far apart two poses of a skeleton are, in model space.

Each joint has two errors. Its angle is the rotation between its axes in the two poses. Its distance is how far the
worst of its points lies from where it should be. Both come from the matrices directly, without splitting them, so that
shear and the errors of the parents count too.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..constants import DEFAULT_TOLERANCE
from ..cubes.cuboids import CORNER_SIGNS
from ..linalg.arrays import PIXELS_PER_BLOCK, Floats, floats, lengths, rigid_inverse
from .skeleton import Skeleton

VISIBLE_SCALE = 1e-3
"""An axis that is scaled below this has no direction worth comparing."""

_PIXELS_PER_DEGREE = 0.5
_MOST_POINTS = 100
"""A joint with more points is measured at the corners of their bounding box. No point can be further off than those."""
_PAIR_FIRST, _PAIR_SECOND = np.triu_indices(4)
"""The ten unordered pairs of the indices 0 to 3."""


@dataclass(frozen=True)
class Tolerance:
    """The largest error that a joint may have. One setting gives both the angle and the distance."""

    degrees: float = DEFAULT_TOLERANCE

    @property
    def radians(self) -> float:
        """The allowed angle in radians."""
        return math.radians(self.degrees)

    @property
    def pixels(self) -> float:
        """The allowed distance in pixels."""
        return self.degrees * _PIXELS_PER_DEGREE

    @property
    def blocks(self) -> float:
        """The allowed distance in blocks."""
        return self.pixels / PIXELS_PER_BLOCK


class PoseErrorMeter:
    """Compares stacks of a skeleton's poses in model space. Errors are in tolerances, with shape (samples, joints)."""

    def __init__(self, skeleton: Skeleton, tolerance: Tolerance) -> None:
        self.tolerance = tolerance

        # The points of all joints lie in one array, each in the space of its own joint.
        counts = [len(joint.points) for joint in skeleton.joints]
        starts = np.cumsum(counts) - counts
        to_joint = np.repeat(rigid_inverse(skeleton.rest_matrices), counts, axis=0)
        in_model = np.concatenate([joint.points for joint in skeleton.joints])
        points = np.einsum("nij,nj->ni", to_joint[:, :3, :3], in_model)
        points += to_joint[:, :3, 3]

        self.radii = np.maximum.reduceat(lengths(points), starts)
        """The distance from each joint's pivot to its farthest point, with shape (joints,)."""
        self._points = np.split(points, starts[1:])
        low = np.minimum.reduceat(points, starts)
        high = np.maximum.reduceat(points, starts)
        self._box_centers = (low + high) / 2
        self._box_half_sizes = (high - low) / 2

    def angles(self, first: Floats, second: Floats) -> Floats:
        """Return the angle between each joint's axes in the two poses. A difference in shear adds to it."""
        difference, first_scales = _unit_axes(first)
        second_axes, second_scales = _unit_axes(second)
        difference -= second_axes
        is_visible = np.minimum(first_scales, second_scales) > VISIBLE_SCALE
        squares = np.einsum("ik...,ik...->k...", difference, difference) * is_visible
        # For two rotation matrices, the squared differences of all entries add up to 8 * sin(angle / 2) ** 2.
        half_angle_sines = np.minimum(np.sqrt(squares.sum(axis=0) / 8), 1.0)
        return floats(np.arcsin(half_angle_sines).T) * (2 / self.tolerance.radians)

    def distances(self, first: Floats, second: Floats) -> Floats:
        """Return, for each joint, the largest distance between one of its points in the two poses."""
        # With the difference D of two matrices, the point p = (x, y, z, 1) is off by D @ p. The square of that length
        # is the sum of `dot(D[:, a], D[:, b]) * p[a] * p[b]` over all pairs (a, b). The first factor depends only on
        # the sample and the rest only on the point, so one matrix product gives it for all points at all samples.
        difference = first - second
        dots_by_pair = [
            np.einsum("i...,i...->...", difference[:, a], difference[:, b])
            for a, b in zip(_PAIR_FIRST, _PAIR_SECOND, strict=True)
        ]
        dots_by_joint = np.stack(dots_by_pair, axis=1)
        largest_squares = [
            (products @ column_dots).max(axis=0)
            for products, column_dots in zip(self._coordinate_products, dots_by_joint, strict=True)
        ]
        return np.asarray(np.sqrt(np.abs(floats(largest_squares).T)) / self.tolerance.blocks)

    def errors(self, first: Floats, second: Floats) -> Floats:
        """Return the larger of each joint's angle and distance."""
        return np.maximum(self.angles(first, second), self.distances(first, second))

    def error_coordinates(self, poses: Floats) -> Floats:
        """Return the poses as vectors whose Euclidean distances are roughly the errors, in tolerances.

        The result has shape (12, 2 * joints, samples): first a vector for each joint's angle, and then one for each
        joint's distance. Unlike the errors themselves, these vectors can be differentiated over time.
        """
        coordinates = np.zeros((3, 4, 2, *poses.shape[2:]), dtype=np.float32)
        for_angle = coordinates[:, :, 0]
        for_distance = coordinates[:, :, 1]

        # A small rotation changes the unit axes by sqrt(2) times its angle.
        unit_axes, _ = _unit_axes(poses)
        for_angle[:, :3] = unit_axes / (math.sqrt(2) * self.tolerance.radians)

        # The three half edges and the centre of the posed bounding box stand for the joint's points.
        half_sizes = self._box_half_sizes.T[..., None].astype(np.float32)
        centers = self._box_centers.T[..., None].astype(np.float32)
        for_distance[:, :3] = poses[:, :3] * half_sizes
        for_distance[:, 3] = sum((poses[:, axis] * centers[axis] for axis in range(3)), start=poses[:, 3])
        for_distance *= math.sqrt(2) / self.tolerance.blocks
        return coordinates.reshape(12, -1, poses.shape[-1])

    @cached_property
    def _coordinate_products(self) -> list[Floats]:
        """For each joint, `p[a] * p[b]` with shape (points, 10). It is doubled where it also stands for (b, a)."""
        measured = []
        for own_points, center, half_size in zip(self._points, self._box_centers, self._box_half_sizes, strict=True):
            if len(own_points) > _MOST_POINTS:
                measured.append(center + CORNER_SIGNS * half_size)
            else:
                measured.append(own_points)
        points = np.concatenate(measured)
        points = np.column_stack([points, np.ones(len(points))])
        occurrences = np.where(_PAIR_FIRST == _PAIR_SECOND, 1, 2)
        products = (points[:, _PAIR_FIRST] * points[:, _PAIR_SECOND] * occurrences).astype(np.float32)
        ends = np.cumsum([len(own_points) for own_points in measured])
        return list(np.split(products, ends[:-1]))


def _unit_axes(poses: Floats) -> tuple[Floats, Floats]:
    """Return a stack's axes without their scale (3, 3, joints, samples), and that scale (3, joints, samples)."""
    axes = poses[:, :3]
    scales = np.sqrt(np.einsum("ik...,ik...->k...", axes, axes))
    return axes / np.maximum(scales, VISIBLE_SCALE), scales
