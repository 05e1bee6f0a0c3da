"""Chooses few samples as keys, so that the straight lines between them stay within each channel's budget.

The method is greedy: from each key, the next key is the farthest sample that one line can reach. That sample is found
by guessing from the curvature, moving the guess in doubling strides until one line fits and a longer one does not, and
bisecting between the two.

Each key depends on the one before it, which numpy cannot vectorise. So the clip is cut into segments at the keys that
are fixed beforehand, and all segments of all joints take their next guess together.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from ...linalg.arrays import Flags, Floats, Ints
from .channel import NEGLIGIBLE_SAG, SampledChannel

_CORNER_SAG = 10 * NEGLIGIBLE_SAG
"""A sample counts as a corner if it sags by more than this share of the budget."""
_KEYS_PER_SEGMENT = 24
"""A joint that needs over twice as many keys is cut into segments of about this many, to search them side by side."""
_LINE_LENGTH = 2.7
"""On an arc whose samples each sag by the share s of the budget, a line spans about `_LINE_LENGTH / sqrt(s)` intervals.

A line over n intervals sags by `s * (n / 2) ** 2`, and with overshooting keys it may sag by nearly two budgets.
"""


def choose_keys(channels: Sequence[SampledChannel], times: Floats, required: Flags) -> Flags:
    """Return which samples become keys, with shape (joints, samples), for channels that share their key times.

    `required` has the same shape, and marks the samples that must be keys with their true values. It must include the
    first and the last sample.
    """
    channels = [channel for channel in channels if len(channel.moving_joints)]
    if not channels or len(times) < 3:
        return required
    for channel in channels:
        channel.make_exact(*np.nonzero(required))
    relative_sags = reduce(np.maximum, (channel.sags * channel.weights[:, 1:-1] for channel in channels))
    is_key = _longest_lines(channels, times, required, relative_sags)

    # Motion that is made of straight pieces keeps its own corners, unless that takes more keys or misses the budget.
    is_corner = required.copy()
    is_corner[:, 1:-1] |= relative_sags > _CORNER_SAG
    keeps_corners = is_corner.sum(axis=1) <= is_key.sum(axis=1)
    for channel in channels:
        errors = channel.errors(is_corner, np.flatnonzero(keeps_corners), exact=True)
        keeps_corners &= (errors * channel.weights).max(axis=1) <= 1
    for channel in channels:
        channel.make_exact(*np.nonzero(is_corner & keeps_corners[:, None]))
    return np.where(keeps_corners[:, None], is_corner, is_key)


class _KeyEstimate:
    """Estimates from the curvature where the keys will fall."""

    def __init__(self, relative_sags: Floats) -> None:
        """Take the sags as shares of the budget, with shape (joints, samples - 2)."""
        keys_per_sample = np.minimum(np.sqrt(relative_sags) / _LINE_LENGTH, 1)
        self._counts = np.cumsum(np.pad(keys_per_sample, ((0, 0), (1, 1))), axis=1, dtype=np.float64)
        """The number of keys that each joint needs up to each sample."""
        # Each joint's counts are raised above those of the joint before it, so one sorted search serves all joints.
        offsets = (self._counts[:, -1].max() + 2) * np.arange(len(self._counts))
        self._rising_counts = (self._counts + offsets[:, None]).ravel()

    def segment_starts(self) -> Flags:
        """Return the samples at which joints with many keys are cut into segments, with shape (joints, samples)."""
        has_many_keys = self._counts[:, -1:] > 2 * _KEYS_PER_SEGMENT
        segment_numbers = np.floor(self._counts / _KEYS_PER_SEGMENT) * has_many_keys
        return np.asarray(np.diff(segment_numbers, prepend=0) > 0)

    def next_keys(self, joints: Ints, keys: Ints) -> Ints:
        """Return the likely sample of the key after each of these. It is at least two samples later."""
        offsets = joints * self._counts.shape[1]
        beyond = np.searchsorted(self._rising_counts, self._rising_counts[offsets + keys] + 1, side="right")
        return np.asarray(np.maximum(beyond - 1 - offsets, keys + 2))


def _longest_lines(channels: Sequence[SampledChannel], times: Floats, required: Flags, relative_sags: Floats) -> Flags:
    """Return the keys that result if each line runs as far as it can, with shape (joints, samples)."""
    estimate = _KeyEstimate(relative_sags)
    is_key = required | estimate.segment_starts()

    # Each of these arrays has one entry for each unfinished segment. `start` is its latest key, and `stop` is its end.
    joints, start, stop = _segments_to_search(channels, times, is_key)
    # A line from `start` is known to fit as far as `reached`, and not to fit as far as `missed`.
    reached = start + 1
    missed = stop + 1
    guess = estimate.next_keys(joints, start)
    stride = np.ones_like(start)
    while len(joints):
        end = np.minimum(np.maximum(guess, reached + 1), missed - 1)
        fits = _lines_fit(channels, times, joints, start, end)
        reached = np.where(fits, end, reached)
        missed = np.where(fits, missed, end)

        can_bisect = (missed <= stop) & (reached > start + 1)
        one_stride_on = np.where(fits, end + stride, end - stride)
        guess = np.where(can_bisect, (reached + missed) // 2, one_stride_on)
        stride = 2 * stride

        # Where the two bounds have met, the key is found, and the search for the next key starts from it.
        found = np.flatnonzero(missed == reached + 1)
        new_keys = reached[found]
        is_key[joints[found], new_keys] = True
        start[found] = new_keys
        reached[found] = new_keys + 1
        missed[found] = stop[found] + 1
        guess[found] = estimate.next_keys(joints[found], new_keys)
        stride[found] = 1

        is_unfinished = reached < stop
        if not is_unfinished.all():
            state = (joints, start, stop, reached, missed, guess, stride)
            joints, start, stop, reached, missed, guess, stride = (array[is_unfinished] for array in state)
    return np.asarray(is_key)


def _segments_to_search(channels: Sequence[SampledChannel], times: Floats, is_key: Flags) -> tuple[Ints, Ints, Ints]:
    """Return the joint, the first sample and the last sample of each gap between two keys that may need more keys."""
    key_joints, key_samples = np.nonzero(is_key)
    is_gap = (key_joints[1:] == key_joints[:-1]) & (np.diff(key_samples) > 1)
    joints = key_joints[1:][is_gap]
    starts = key_samples[:-1][is_gap]
    stops = key_samples[1:][is_gap]
    if len(joints) and any(channel.has_quaternions for channel in channels):
        # Normalising makes a line of quaternions speed up in its middle. So a motion that was made that way fits the
        # line over the whole gap, but not the shorter lines that the search would try first.
        needs_keys = ~_lines_fit(channels, times, joints, starts, stops)
        return joints[needs_keys], starts[needs_keys], stops[needs_keys]
    return joints, starts, stops


def _lines_fit(channels: Sequence[SampledChannel], times: Floats, joints: Ints, starts: Ints, ends: Ints) -> Flags:
    """Return whether each line keeps to the budget of every channel. A line must have a sample between its ends."""
    # The inner samples of all lines are laid end to end, and those of line `i` begin at `offsets[i]`.
    counts = ends - starts - 1
    offsets = np.cumsum(counts) - counts
    samples = (starts + 1 - offsets).repeat(counts) + np.arange(offsets[-1] + counts[-1])
    start_times = times.take(starts)
    durations = np.maximum(times.take(ends) - start_times, 1e-12)
    fractions = (times.take(samples) - start_times.repeat(counts)) / durations.repeat(counts)

    is_over = channels[0].over_budget(joints, starts, ends, counts, samples, fractions)
    for channel in channels[1:]:
        is_over |= channel.over_budget(joints, starts, ends, counts, samples, fractions)
    return np.asarray(~np.logical_or.reduceat(is_over, offsets))
