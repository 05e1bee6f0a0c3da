"""Measures how far two poses of a skeleton are apart."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import PIXELS_PER_BLOCK, Floats, dots, floats, lengths, transformed, transposed
from ..cuboids import CORNER_SIGNS
from .skeleton import Skeleton

DEFAULT_TOLERANCE = 0.5
TOLERANCE_RANGE = (0.001, 90.0)
_PIXELS_PER_DEGREE = 0.5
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
    """Poses are (sample, joint, 4, 4) in model space. Errors are (sample, joint), with 1 at the tolerance."""

    def __init__(self, skeleton: Skeleton, tolerance: Tolerance) -> None:
        self.tolerance = tolerance
        self.points = [transformed(np.linalg.inv(joint.frame), joint.points) for joint in skeleton.joints]
        low = floats([points.min(axis=0) for points in self.points])
        high = floats([points.max(axis=0) for points in self.points])
        self._centers, self._halves = (low + high) / 2, (high - low) / 2
        self.radii = floats([lengths(points).max() for points in self.points])

    def angles(self, first: Floats, second: Floats) -> Floats:
        """The angle between the joints' axes, which also grows with a difference in shear."""
        (ours, our_sizes), (theirs, their_sizes) = _axes(first), _axes(second)
        apart = dots(ours - theirs, ours - theirs) * (np.minimum(our_sizes, their_sizes) > VISIBLE_SCALE)
        half_chord = np.minimum(np.sqrt(apart.sum(axis=-1) / 8), 1.0)
        return np.asarray(2 * np.arcsin(half_chord) / self.tolerance.radians)

    def distances(self, first: Floats, second: Floats) -> Floats:
        """How far the farthest of each joint's points is from where it should be."""
        difference = (first - second)[..., :3, :]
        worst = np.empty(difference.shape[:2])
        for joint, points in enumerate(self.points):
            if len(points) > 100:
                # No point moves farther than the corners of a box around them all.
                points = self._centers[joint] + CORNER_SIGNS * self._halves[joint]
            moved = difference[:, joint, :, :3] @ points.T + difference[:, joint, :, 3:]
            worst[:, joint] = np.einsum("tip,tip->tp", moved, moved).max(axis=1)
        return np.asarray(np.sqrt(worst) / self.tolerance.blocks)

    def errors(self, first: Floats, second: Floats) -> Floats:
        return np.maximum(self.angles(first, second), self.distances(first, second))

    def features(self, poses: Floats) -> Floats:
        """Two vectors a joint, whose differences are about as long as the two errors are large."""
        linear = poses[..., :3, :3]
        features = np.zeros((*poses.shape[:2], 2, 4, 3))
        features[..., 0, :3, :] = _axes(poses)[0] / (math.sqrt(2) * self.tolerance.radians)
        features[..., 1, :3, :] = transposed(linear) * self._halves[..., None]
        features[..., 1, 3, :] = np.einsum("tjik,jk->tji", linear, self._centers) + poses[..., :3, 3]
        features[..., 1, :, :] *= math.sqrt(2) / self.tolerance.blocks
        return features.reshape(len(poses), -1, 12)


def _axes(poses: Floats) -> tuple[Floats, Floats]:
    axes = transposed(poses[..., :3, :3])
    sizes = lengths(axes)
    return axes / np.maximum(sizes, VISIBLE_SCALE)[..., None], sizes
