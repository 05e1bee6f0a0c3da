"""The samples that may become keys, with the true pose at each."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..linalg import rotations
from ..linalg.arrays import Flags, Floats, Ints, lengths, normalized
from .encoding import Encoding
from .skeleton import LocalPoses

_SWERVE = 0.04
"""The share of the tolerance by which the game's path may leave the true one between two samples."""
_MOST_HALVINGS = 10


@dataclass(frozen=True, eq=False)
class Timeline:
    times: Floats
    planes: Floats
    """The poses in model space."""
    local: LocalPoses
    instants: Flags

    def closed(self) -> "Timeline":
        """Ending on exactly the pose that it starts with."""
        position, rotation, scale = (np.concatenate([values[:-1], values[:1]]) for values in self._channels)
        return replace(self, local=LocalPoses(position, rotations.continuous(rotation), scale))

    def on_ticks(self, tick: float) -> "Timeline":
        times = tick_times(float(self.times[-1]), tick)
        rows = nearest_rows(self.times, times)
        local = LocalPoses(*(values[rows] for values in self._channels))
        return Timeline(times, self.planes.take(rows, axis=-1), local, np.zeros(len(times) - 1, dtype=bool))

    def smooth_enough(self, encoding: Encoding, leverage: Floats) -> tuple["Timeline", Floats]:
        """With samples added where Euler angles swerve, as they do near gimbal lock; and the format's rotations."""
        timeline, values = self, encoding.rotation_values(self.local.rotation)
        for _ in range(_MOST_HALVINGS if values.shape[-1] == 3 else 0):
            a, b, c = np.abs(np.diff(values.T).astype(np.float32)) * (np.pi / 180)
            splittable = ~timeline.instants & (np.diff(timeline.times) > 2e-5)
            # Turning about two axes at once is what bends the path, so this is more than any swerve.
            joints, steps = np.nonzero(((a * b + (a + b) * c) * leverage[:, None] > 6 * _SWERVE) & splittable)
            start, end = values[steps, joints], values[steps + 1, joints]
            true = normalized(encoding.as_quaternions(start) + encoding.as_quaternions(end))
            swerve = 2 * lengths(encoding.as_quaternions((start + end) / 2) - true) * leverage[joints]
            if not len(coarse := np.unique(steps[swerve > _SWERVE])):
                break
            timeline = timeline._halved(coarse)
            values = encoding.rotation_values(timeline.local.rotation)
        return timeline, values

    @property
    def _channels(self) -> tuple[Floats, Floats, Floats]:
        return self.local.position, self.local.rotation, self.local.scale

    def _halved(self, intervals: Ints) -> "Timeline":
        def with_middles(values: Floats) -> Floats:
            return np.insert(values, intervals + 1, (values[intervals] + values[intervals + 1]) / 2, axis=0)

        position, rotation, scale = map(with_middles, self._channels)
        local = LocalPoses(position, normalized(rotation), scale)
        instants = np.insert(self.instants, intervals + 1, False)
        return Timeline(with_middles(self.times), np.ascontiguousarray(with_middles(self.planes.T).T), local, instants)


def tick_times(length: float, tick: float) -> Floats:
    """From 0 to the first tick that is not before the end."""
    return np.round(np.arange(math.ceil(length / tick - 1e-3) + 1) * tick, 9)


def nearest_rows(values: Floats, wanted: Floats) -> Ints:
    return np.searchsorted((values[:-1] + values[1:]) / 2, wanted)


def time_stamps(times: Floats, speeds: Floats, steps: Flags) -> Floats:
    """The times as written: four decimals, or six where four would show.

    `speeds` (tolerances a second) and `steps` are per interval. A step lands no later than in Blender.
    """
    short = np.round(times, 4)
    room = np.diff(times, prepend=-np.inf, append=np.inf)
    speeds = np.pad(speeds, 1)
    shows = np.abs(short - times) * np.maximum(speeds[:-1], speeds[1:]) > 0.03
    stamps = np.where(shows | (np.minimum(room[:-1], room[1:]) < 3e-4), np.round(times, 6), short)
    before = np.flatnonzero(steps)
    stamps[before] = np.ceil(times[before] * 1e6 - 1e-4) / 1e6
    stamps[before + 1] = np.floor(times[before + 1] * 1e6 + 1e-4) / 1e6
    return stamps
