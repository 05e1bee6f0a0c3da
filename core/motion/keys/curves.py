"""The values from which keys are chosen. A long clip's are handled by window or by joints, and never all at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...linalg.arrays import Flags, Floats
from .budget import POSITION, ROTATION, SCALE, Sensitivity
from .channel_error import EUCLIDEAN, Metric, rotation_metric

CHANNELS = (POSITION, ROTATION, SCALE)


@dataclass(frozen=True, eq=False)
class Curves:
    """The three channels of some joints, at the samples that may become keys."""

    times: Floats
    unsplittable: Flags
    """For each interval, whether it is too short to split."""
    values: tuple[Floats, ...]
    """Each channel as the encoding interpolates it, with shape (samples, joints, components)."""
    sensitivity: Sensitivity

    @property
    def metrics(self) -> tuple[Metric, ...]:
        """The way to measure errors in each channel."""
        return EUCLIDEAN, rotation_metric(self.values[ROTATION]), EUCLIDEAN

    def of_joints(self, joints: slice) -> "Curves":
        """Return the curves of only these joints."""
        sensitivity = Sensitivity(self.sensitivity.distance[:, joints], self.sensitivity.angle[:, joints])
        return Curves(self.times, self.unsplittable, tuple(values[:, joints] for values in self.values), sensitivity)

    @staticmethod
    def joined(windows: "Sequence[Curves]") -> "Curves":
        """Return the curves of consecutive windows as one. Each starts with the last sample of the one before."""

        def end_to_end(arrays: Sequence[Floats]) -> Floats:
            return np.concatenate([arrays[0], *(array[1:] for array in arrays[1:])])

        distance = end_to_end([window.sensitivity.distance.T for window in windows]).T
        return Curves(
            end_to_end([window.times for window in windows]),
            np.concatenate([window.unsplittable for window in windows]),
            tuple(end_to_end([window.values[channel] for window in windows]) for channel in CHANNELS),
            Sensitivity(np.ascontiguousarray(distance), windows[0].sensitivity.angle),
        )
