"""The first choice of a clip's keys, which looks at each channel alone.

It keys both ends of the clip, of every step and of every hold, lets `simplify` fill in the rest within the channel's
budget, and splits any rotation of 180° between two keys.
"""

import itertools
from typing import NamedTuple

import numpy as np

from ...linalg.arrays import Flags, Floats, Ints, floats
from ..encoding import Encoding
from ..sampling import ERROR_BETWEEN_SAMPLES
from ..wide_rotations import HALF_TURN, angle_travelled
from . import budget
from .budget import POSITION, ROTATION, SCALE
from .channel import SampledChannel
from .curves import CHANNELS, Curves
from .simplify import choose_keys

ERROR_AT_SAMPLES = 1 - ERROR_BETWEEN_SAMPLES
"""The error that the keys may have at the samples, in tolerances. The rest is kept for what lies between samples."""

_BUDGET_MARGIN = 0.98
"""The budgets leave a little room for the rounding of the written numbers."""
_STEP_SPEEDUP = 4
"""In a step, a channel moves over this many times as fast as in the intervals on both sides."""
_SMALLEST_STEP = 0.1
"""A smaller jump than so many tolerances is not kept as a step."""
_HELD_CHANGE = 1e-9
_SHORTEST_HOLD_SECONDS = 0.1
_HIDING_SCALE = 1e-6
_MAYBE_WIDE = 0.75 * HALF_TURN
"""A joint is measured precisely if a rough measure of its rotation between two keys is above this."""
_WIDEST_PIECE = 0.95 * HALF_TURN


class ChannelKeys(NamedTuple):
    """The keys of one channel of one joint."""

    samples: Ints
    """The rising index of each key among the samples of the whole clip."""
    values: Floats
    """The values to write, with shape (keys, components). On an arc, they lie a little off the true ones."""
    steps: Flags
    """For each key, whether the channel jumps to it from the key just before it."""
    is_moving: bool
    """If the channel is still, all its keys have its first value."""


def channel_groups(encoding: Encoding) -> list[list[int]]:
    """Return the indices of the channels, grouped so that those of a group have their keys at the same times."""
    return [list(CHANNELS)] if encoding.shares_times else [[POSITION], [ROTATION], [SCALE]]


class FirstChoice:
    """Chooses the keys of some joints over the whole clip."""

    def __init__(self, curves: Curves, encoding: Encoding) -> None:
        self.times = curves.times
        self._rotation_values = curves.values[ROTATION]
        self._sensitivity = curves.sensitivity
        self._encoding = encoding
        self._joint_count = self._rotation_values.shape[1]
        self._channels = [
            SampledChannel(values, curves.times, metric, sensitivity)
            for values, metric, sensitivity in zip(
                curves.values, curves.metrics, curves.sensitivity.largest, strict=True
            )
        ]
        self._is_step = np.stack([self._find_steps(index, curves.unsplittable) for index in CHANNELS])
        """Whether a channel jumps in an interval, with shape (3, joints, samples - 1)."""
        self._is_key = np.zeros((3, self._joint_count, len(curves.times)), dtype=bool)

    def key_estimates(self) -> Floats:
        """Return the `budget.key_estimates` of these joints."""
        is_moving = np.zeros((3, self._joint_count))
        for index, channel in enumerate(self._channels):
            is_moving[index, channel.moving_joints] = 1
        sags = np.stack([channel.sags for channel in self._channels])
        # A step takes two keys whatever the budget is, so it must not earn its channel a larger share.
        sags[self._is_step[..., :-1] | self._is_step[..., 1:]] = 0
        return budget.key_estimates(self._sensitivity, sags, is_moving)

    def choose(self, shares: Floats) -> list[list[ChannelKeys]]:
        """Return the keys by joint and channel, given these joints' shares of the tolerance. Call this only once."""
        weights = budget.weights(self._sensitivity, shares) / (_BUDGET_MARGIN * ERROR_AT_SAMPLES)
        for channel, channel_weights in zip(self._channels, weights, strict=True):
            channel.weights = channel_weights
        self._channels[POSITION].overshoot_arcs()
        self._channels[ROTATION].overshoot_arcs()
        for group in channel_groups(self._encoding):
            required = np.any([self._required_keys(index) for index in group], axis=0)
            self._is_key[group] = choose_keys([self._channels[index] for index in group], self.times, required)
            if ROTATION in group:
                self._split_wide_rotations(group)

        ends_step = np.pad(self._is_step, ((0, 0), (0, 0), (1, 0)))

        def keys_of(index: int, joint: int) -> ChannelKeys:
            samples, channel = self._is_key[index, joint].nonzero()[0], self._channels[index]
            values = channel.key_values(joint, samples)
            return ChannelKeys(samples, values, ends_step[index, joint, samples], channel.is_moving(joint))

        return [[keys_of(index, joint) for index in CHANNELS] for joint in range(self._joint_count)]

    def speeds(self) -> Floats:
        """Return the speed of the fastest channel in each interval, in budgets a second. `choose` must come first."""
        relative_changes = [(channel.changes * channel.weights[:, 1:]).max(axis=0) for channel in self._channels]
        return floats(np.max(relative_changes, axis=0) / np.diff(self.times))

    def has_step(self) -> Flags:
        """Return for each interval whether any channel jumps in it."""
        return np.asarray(self._is_step.any(axis=(0, 1)))

    def _find_steps(self, index: int, unsplittable: Flags) -> Flags:
        """Return the intervals in which the channel with this index jumps, with shape (joints, samples - 1)."""
        changes = self._channels[index].changes
        if not unsplittable.any():
            return np.zeros(changes.shape, dtype=bool)
        speeds = np.pad(changes / np.diff(self.times), ((0, 0), (1, 1)))
        is_sudden = speeds[:, 1:-1] > _STEP_SPEEDUP * np.maximum(speeds[:, :-2], speeds[:, 2:])
        is_visible = changes * self._sensitivity.largest[index, :, 1:] > _SMALLEST_STEP
        return np.asarray(unsplittable & is_sudden & is_visible)

    def _required_keys(self, index: int) -> Flags:
        """Return both ends of the clip, of each step and of each hold of a channel, with shape (joints, samples).

        A hold is a run of samples with the same value. Its keys keep a resting bone from drifting within the budget. A
        short hold gets none, unless it hides the bone with a scale of zero.
        """
        channel = self._channels[index]
        is_held = np.pad(channel.changes < _HELD_CHANGE, ((0, 0), (1, 1)))
        is_end_of_hold = is_held[:, :-1] != is_held[:, 1:]
        # The padding makes the first and the last sample of each hold come in pairs.
        joints, samples = np.nonzero(is_end_of_hold)
        starts, ends = samples[::2], samples[1::2]
        hold_matters = self.times[ends] - self.times[starts] >= _SHORTEST_HOLD_SECONDS
        if index == SCALE:
            hold_matters |= channel.smallest_components(joints[::2], starts) < _HIDING_SCALE
        is_kept = np.repeat(hold_matters, 2)

        required = np.zeros_like(is_end_of_hold)
        required[joints[is_kept], samples[is_kept]] = True
        required[:, [0, -1]] = True
        required[:, :-1] |= self._is_step[index]
        required[:, 1:] |= self._is_step[index]
        return np.asarray(required)

    def _split_wide_rotations(self, group: list[int]) -> None:
        """Add keys until no joint turns by 180° between two keys, except within a single interval."""
        changes = np.pad(self._channels[ROTATION].changes, ((0, 0), (1, 0)))
        roughly_travelled = np.cumsum(changes, axis=1, dtype=np.float64)
        key_joints, key_samples = np.nonzero(self._is_key[ROTATION])
        # From the last key of one joint to the first key of the next, the difference is never positive.
        may_be_wide = np.diff(roughly_travelled[key_joints, key_samples]) > _MAYBE_WIDE
        for joint in np.unique(key_joints[1:][may_be_wide]):
            travelled = angle_travelled(self._encoding.as_quaternions(self._rotation_values[:, [joint]]))[:, 0]
            while samples := _samples_that_split(travelled, self._is_key[ROTATION, joint]):
                self._add_keys(group, np.full(len(samples), joint), np.array(samples))

    def _add_keys(self, group: list[int], joints: Ints, samples: Ints) -> None:
        for index in group:
            self._is_key[index, joints, samples] = True
            self._channels[index].make_exact(joints, samples)


def _samples_that_split(travelled: Floats, is_key: Flags) -> list[int]:
    """Return samples that cut each rotation of 180° or more between one joint's keys into about equal pieces.

    `travelled` has the radians that the joint has turned up to each sample.
    """
    samples: list[int] = []
    for start, end in itertools.pairwise(np.flatnonzero(is_key).tolist()):
        angle = travelled[end] - travelled[start]
        if end > start + 1 and angle >= HALF_TURN:
            pieces = int(angle / _WIDEST_PIECE) + 1
            cuts = np.linspace(travelled[start], travelled[end], pieces + 1)[1:-1]
            # A sample that lies on a cut is taken even if noise leaves it a little short.
            samples += np.clip(np.searchsorted(travelled, cuts - 1e-6), start + 1, end - 1).tolist()
    return samples
