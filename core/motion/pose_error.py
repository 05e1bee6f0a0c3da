"""Measures how far two poses of a skeleton are apart."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..constants import DEFAULT_TOLERANCE
from ..cubes.cuboids import CORNER_SIGNS
from ..linalg.arrays import PIXELS_PER_BLOCK, Floats, floats, lengths, rigid_inverse
from .skeleton import Skeleton

_PIXELS_PER_DEGREE = 0.5
_PAIRS = np.triu_indices(4)
_MOST_POINTS = 100
VISIBLE_SCALE = 1e-3
"""An axis that is scaled below this has no direction worth comparing."""


@dataclass(frozen=True)
class Tolerance:
    degrees: float = DEFAULT_TOLERANCE

    @property
    def pixels(self) -> float:
        return self.degrees * _PIXELS_PER_DEGREE

    @property
    def radians(self) -> float:
        return math.radians(self.degrees)

    @property
    def blocks(self) -> float:
        return self.pixels / PIXELS_PER_BLOCK


class Gauge:
    """Poses are planes in model space. Errors are (sample, joint), with 1 at the tolerance."""

    def __init__(self, skeleton: Skeleton, tolerance: Tolerance) -> None:
        self.tolerance = tolerance
        counts = [len(joint.points) for joint in skeleton.joints]
        firsts, frames = np.cumsum(counts) - counts, np.repeat(rigid_inverse(skeleton.frames), counts, axis=0)
        points = np.einsum("nij,nj->ni", frames[:, :3, :3], np.concatenate([each.points for each in skeleton.joints]))
        points += frames[:, :3, 3]
        low, high = np.minimum.reduceat(points, firsts), np.maximum.reduceat(points, firsts)
        self._centers, self._halves = (low + high) / 2, (high - low) / 2
        self.radii = np.maximum.reduceat(lengths(points), firsts)
        self._points = np.split(points, firsts[1:])

    def angles(self, first: Floats, second: Floats) -> Floats:
        """The angle between the joints' axes, which also grows with a difference in shear."""
        (ours, our_sizes), (theirs, their_sizes) = _axes(first), _axes(second)
        ours -= theirs
        apart = np.einsum("ik...,ik...->k...", ours, ours) * (np.minimum(our_sizes, their_sizes) > VISIBLE_SCALE)
        half_chord = np.minimum(np.sqrt(apart.sum(axis=0) / 8), 1.0)
        return floats(np.arcsin(half_chord).T) * (2 / self.tolerance.radians)

    def distances(self, first: Floats, second: Floats) -> Floats:
        """How far the farthest of each joint's points is from where it should be."""
        apart = first - second
        # A point's squared distance is a sum over pairs of its coordinates, so one product gives it for all.
        pairs = np.stack(
            [np.einsum("i...,i...->...", apart[:, a], apart[:, b]) for a, b in zip(*_PAIRS, strict=True)], axis=1
        )
        worst = floats([(products @ own).max(axis=0) for products, own in zip(self._products, pairs, strict=True)])
        return np.asarray(np.sqrt(np.abs(worst.T)) / self.tolerance.blocks)

    def errors(self, first: Floats, second: Floats) -> Floats:
        return np.maximum(self.angles(first, second), self.distances(first, second))

    def features(self, poses: Floats) -> Floats:
        """By component, vector and sample: two vectors a joint, whose differences are about as large as the errors."""
        features = np.zeros((3, 4, 2, *poses.shape[2:]), dtype=np.float32)
        halves, centers = (each.T[..., None].astype(np.float32) for each in (self._halves, self._centers))
        features[:, :3, 0] = _axes(poses)[0] / (math.sqrt(2) * self.tolerance.radians)
        features[:, :3, 1] = poses[:, :3] * halves
        features[:, 3, 1] = sum((poses[:, axis] * centers[axis] for axis in range(3)), poses[:, 3])
        features[:, :, 1] *= math.sqrt(2) / self.tolerance.blocks
        return features.reshape(12, -1, poses.shape[-1])

    @cached_property
    def _products(self) -> list[Floats]:
        # No point moves farther than the corners of a box around them all.
        clouds = [
            center + CORNER_SIGNS * half if len(points) > _MOST_POINTS else points
            for points, center, half in zip(self._points, self._centers, self._halves, strict=True)
        ]
        points = np.concatenate(clouds)
        points = np.column_stack([points, np.ones(len(points))])
        products = (points[:, _PAIRS[0]] * points[:, _PAIRS[1]] * (2 - (_PAIRS[0] == _PAIRS[1]))).astype(np.float32)
        return list(np.split(products, np.cumsum([len(cloud) for cloud in clouds])[:-1]))


def _axes(poses: Floats) -> tuple[Floats, Floats]:
    axes = poses[:, :3]
    sizes = np.sqrt(np.einsum("ik...,ik...->k...", axes, axes))
    return axes / np.maximum(sizes, VISIBLE_SCALE), sizes
