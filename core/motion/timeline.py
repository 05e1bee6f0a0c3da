"""The samples that may become keys, with the true pose at each, and the time stamps that they get in a file."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..linalg import rotations
from ..linalg.arrays import Flags, Floats, Ints, lengths, normalized
from .encoding import Encoding
from .skeleton import LocalPoses

ON_GRID_SECONDS = 1e-4
_EULER_DETOUR = 0.04
"""How far interpolated Euler angles may leave the shortest rotation within an interval, in tolerances."""
_MOST_HALVINGS = 10
_SHORTEST_HALVED_SECONDS = 2e-5
_TICK_SLACK = 1e-3
"""A clip that ends within this share of a tick after one counts as ending on it."""
_STAMP_ERROR = 0.03
"""The share of a channel's budget that rounding a time to four decimals may cost."""
_CROWDED_SECONDS = 3e-4
"""Samples that are closer than this get six decimals, so that their time stamps stay apart."""


@dataclass(frozen=True, eq=False)
class Timeline:
    """The samples of a clip, or of one of its windows, from which the keys are chosen."""

    times: Floats
    """The rising time of each sample, in seconds."""
    poses: Floats
    """A stack of the true poses in model space, against which the error is measured."""
    local: LocalPoses
    """The values that a key on each sample would have."""
    unsplittable: Flags
    """For each interval, whether it is too short to split. Only such an interval can hold a step."""

    def ending_as(self, start: "Timeline") -> "Timeline":
        """Return a timeline whose last local pose is exactly the first of `start`. The true poses stay as they are."""
        pairs = zip(self._channels, start._channels, strict=True)
        position, rotation, scale = (np.concatenate([values[:-1], first[:1]]) for values, first in pairs)
        return replace(self, local=LocalPoses(position, rotations.continuous(rotation), scale))

    def ticks(self, tick: float) -> Floats:
        """Return the multiples of `tick` from the first sample up to the first one that is not before the last."""
        return tick_times(float(self.times[-1]), tick)[round(self.times[0] / tick) :]

    def on_ticks(self, tick: float) -> "Timeline":
        """Return a timeline with one sample every `tick` seconds, each with the pose of the nearest sample here."""
        times = self.ticks(tick)
        nearest = nearest_indices(self.times, times)
        local = LocalPoses(*(values[nearest] for values in self._channels))
        return Timeline(times, self.poses.take(nearest, axis=-1), local, np.zeros(len(times) - 1, dtype=bool))

    def with_grid(self, rate: int) -> tuple["Timeline", Ints]:
        """Return a timeline that has samples at `rate` even times in a second, and the indices of those.

        The sample just before a step counts as being at the time of that step.
        """
        grid = np.arange(round(self.times[0] * rate), math.floor((self.times[-1] + ON_GRID_SECONDS) * rate) + 1) / rate
        missing = grid[np.abs(self.times[nearest_indices(self.times, grid)] - grid) > ON_GRID_SECONDS]
        intervals = np.searchsorted(self.times, missing) - 1
        shares = (missing - self.times[intervals]) / np.diff(self.times)[intervals]
        timeline = self._split(intervals, shares) if len(missing) else self
        return timeline, np.flatnonzero(is_on_grid(timeline.times, rate))

    def only(self, samples: Ints) -> "Timeline":
        """Return a timeline that has only these samples."""
        local = LocalPoses(*(values[samples] for values in self._channels))
        unsplittable = self.unsplittable[samples[:-1]] & (np.diff(samples) == 1)
        return Timeline(self.times[samples], self.poses.take(samples, axis=-1), local, unsplittable)

    def refined_for(self, encoding: Encoding, sensitivity: Floats) -> tuple["Timeline", Floats]:
        """Return a timeline that is dense enough for the encoding's rotation values, and those values.

        Near gimbal lock, Euler angles change fast although the joint turns slowly, and interpolating them takes a
        detour. Such intervals are halved until the detour is small. If there is none, this timeline itself comes back.

        `sensitivity` is the error in tolerances that one radian causes, with shape (joints,).
        """
        timeline = self
        values = encoding.rotation_values(self.local.rotation)
        are_quaternions = values.shape[-1] == 4
        if are_quaternions:
            return timeline, values
        for _ in range(_MOST_HALVINGS):
            intervals = timeline._intervals_with_detours(values, encoding, sensitivity)
            if not len(intervals):
                break
            timeline = timeline._split(intervals, np.full(len(intervals), 0.5))
            values = encoding.rotation_values(timeline.local.rotation)
        return timeline, values

    @property
    def _channels(self) -> tuple[Floats, Floats, Floats]:
        return self.local.position, self.local.rotation, self.local.scale

    def _intervals_with_detours(self, angles: Floats, encoding: Encoding, sensitivity: Floats) -> Ints:
        """Return the intervals in whose middle the Euler `angles` (samples, joints, 3) are too far off."""
        # A detour needs two angles to change at once, and is at most about an eighth of the sum of such products.
        # Dividing by six leaves a margin, and still rules out most intervals cheaply.
        a, b, c = np.abs(np.diff(angles.T).astype(np.float32)) * (np.pi / 180)
        may_detour = (a * b + (a + b) * c) * sensitivity[:, None] > 6 * _EULER_DETOUR
        can_be_halved = ~self.unsplittable & (np.diff(self.times) > _SHORTEST_HALVED_SECONDS)
        joints, intervals = np.nonzero(may_detour & can_be_halved)

        start = angles[intervals, joints]
        end = angles[intervals + 1, joints]
        true_middle = normalized(encoding.as_quaternions(start) + encoding.as_quaternions(end))
        played_middle = encoding.as_quaternions((start + end) / 2)
        # A small angle is twice the distance between its quaternions.
        detours = 2 * lengths(played_middle - true_middle) * sensitivity[joints]
        return np.unique(intervals[detours > _EULER_DETOUR])

    def _split(self, intervals: Ints, shares: Floats) -> "Timeline":
        """Return a timeline with an interpolated sample at each of these shares of these intervals."""

        def with_middles(values: Floats) -> Floats:
            weights = shares.reshape(-1, *[1] * (values.ndim - 1)).astype(values.dtype)
            middles = values[intervals] * (1 - weights) + values[intervals + 1] * weights
            return np.insert(values, intervals + 1, middles, axis=0)

        position, rotation, scale = map(with_middles, self._channels)
        return Timeline(
            times=with_middles(self.times),
            poses=np.ascontiguousarray(with_middles(self.poses.T).T),
            local=LocalPoses(position, normalized(rotation), scale),
            unsplittable=np.insert(self.unsplittable, intervals + 1, False),
        )


def is_on_grid(times: Floats, rate: int) -> Flags:
    """Return whether each time is one of `rate` even times in a second, as far as a time stamp can tell."""
    return np.asarray(np.abs(times - np.rint(times * rate) / rate) <= ON_GRID_SECONDS)


def tick_times(length: float, tick: float) -> Floats:
    """Return the multiples of `tick` from 0 up to the first one that is not before `length`. All are in seconds."""
    last_tick = math.ceil(length / tick - _TICK_SLACK)
    return np.round(np.arange(last_tick + 1) * tick, 9)


def nearest_indices(values: Floats, wanted: Floats) -> Ints:
    """Return, for each of `wanted`, the index of the nearest of the rising `values`."""
    midpoints = (values[:-1] + values[1:]) / 2
    return np.searchsorted(midpoints, wanted)


def time_stamps(times: Floats, speeds: Floats, is_step: Flags) -> Floats:
    """Return the times as they are written: with four decimals, or with six where four would cause a visible error.

    `speeds` and `is_step` have one entry for each interval. A speed is that of the fastest channel, in multiples of
    the channel's budget per second.
    """
    four_decimals = np.round(times, 4)
    speeds = np.pad(speeds, 1)
    rounding_errors = np.abs(four_decimals - times) * np.maximum(speeds[:-1], speeds[1:])
    gaps = np.diff(times, prepend=-np.inf, append=np.inf)
    is_crowded = np.minimum(gaps[:-1], gaps[1:]) < _CROWDED_SECONDS
    stamps = np.where((rounding_errors > _STAMP_ERROR) | is_crowded, np.round(times, 6), four_decimals)

    # Both ends of a step are rounded into it, so that neither sample is played halfway through the jump. The 1e-4
    # keeps noise from moving a time that has six decimals already.
    before = np.flatnonzero(is_step)
    stamps[before] = np.ceil(times[before] * 1e6 - 1e-4) / 1e6
    stamps[before + 1] = np.floor(times[before + 1] * 1e6 + 1e-4) / 1e6
    return stamps
