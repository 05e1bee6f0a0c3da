"""Sampled channels, and the search for few linear keys that follow them within a budget."""

from collections.abc import Sequence
from functools import cached_property, reduce

import numpy as np

from ..linalg.arrays import Flags, Floats, Ints
from .channel_error import Quaternions, Straight

_OVERSHOOT = 0.9
_NOISE = 1e-3
_KEYS_A_SEARCH = 24
"""A channel with many more keys is cut into stretches of about this many, which are searched side by side."""


class Curves:
    """One channel (position, rotation or scale) of every joint. Only the joints that move are worked on.

    Inside, arrays are by component, moving joint and sample. What is handed in and out is by joint and sample.
    """

    def __init__(self, values: Floats, times: Floats, metric: type[Straight], leverage: Floats, still: float) -> None:
        """`values` are by sample, joint and component. A joint is still if it strays by under `still` tolerances."""
        self._times, self._metric, self._firsts = times, metric, values[0]
        self._shape, self.is_normalised = leverage.shape, metric is Quaternions
        planes = np.ascontiguousarray(values.T)
        rows = np.flatnonzero((planes != planes[..., :1]).any(axis=(0, 2)))
        planes = planes.take(rows, axis=1)
        spread = metric.distance(planes - planes[..., :1], metric.context(planes[..., :1])) * leverage[rows]
        self.rows: Ints = rows[is_moving := spread.max(axis=1, initial=0) >= still]
        self._values = planes if is_moving.all() else planes.compress(is_moving, axis=1)
        self._context = metric.context(self._values)
        self._keys = self._values.copy()
        """What is written if a sample becomes a key."""
        self._row_of = np.full(len(leverage), -1)
        self._row_of[self.rows] = np.arange(len(self.rows))
        self.weights: Floats = np.zeros(self._shape)
        """One over the difference that is allowed."""

    def key_values(self, joint: int, samples: Ints) -> Floats:
        row = self._row_of[joint]
        return self._firsts[[joint] * len(samples)] if row < 0 else self._keys[:, row, samples].T

    def smallest(self, joints: Ints, samples: Ints) -> Floats:
        """The size of the smallest component at each of these."""
        rows = self._row_of[joints]
        values = self._firsts[joints].copy()
        values[rows >= 0] = self._values[:, rows[rows >= 0], samples[rows >= 0]].T
        return np.asarray(np.abs(values).min(axis=-1))

    @cached_property
    def steps(self) -> Floats:
        return self._of_all(self._metric.distance(np.diff(self._values), self._context[..., :-1]))

    @cached_property
    def bulges(self) -> Floats:
        """How far each inner sample stands out from the line between its neighbours."""
        return self._of_all(self._metric.distance(self._sags, self._context[..., 1:-1]))

    def overshoot_arcs(self) -> None:
        """Move the keys of smooth arcs outwards, so that the lines between them err to both sides.

        Chords only ever cut inside an arc. Using both sides of the budget saves almost a third of the keys.
        """
        if len(self._times) < 5 or not len(self.rows):
            return
        vectors, weights = -self._sags, self.weights[self.rows]
        if self.is_normalised:
            here = self._values[..., 1:-1]
            vectors -= here * (vectors * here).sum(axis=0)
        shares = self.bulges[self.rows] * weights[:, 1:-1]
        sizes = np.where(shares > _NOISE, np.sqrt((vectors * vectors).sum(axis=0)), np.inf)
        alike = (vectors[..., :-1] * vectors[..., 1:]).sum(axis=0) > 0.7 * sizes[:, :-1] * sizes[:, 1:]
        moves = vectors[..., 1:-1] * (alike[:, :-1] & alike[:, 1:]) * (_OVERSHOOT / np.maximum(shares[:, 1:-1], _NOISE))
        self._keys[..., 2:-2] += moves * (self._metric.distance(moves, self._context[..., 2:-2]) * weights[:, 2:-2] < 1)

    def pin(self, joints: Ints, samples: Ints) -> None:
        rows = self._row_of[joints]
        rows, samples = rows[rows >= 0], samples[rows >= 0]
        self._keys[:, rows, samples] = self._values[:, rows, samples]

    def misses(self, keyed: Flags, joints: Ints | None = None, exact: bool = False) -> Floats:
        """How far the lines between the `keyed` samples are from every sample. Zero for all but these `joints`."""
        joints = self.rows if joints is None else joints[self._row_of[joints] >= 0]
        count, result = len(self._times), np.zeros(self._shape)
        left, right = keys_around(keyed[joints])
        fraction = (self._times - self._times[left]) / np.maximum(self._times[right] - self._times[left], 1e-12)
        firsts = self._row_of[joints, None] * count
        start, end = (
            _flat(self._values if exact else self._keys).take(firsts + each, axis=1) for each in (left, right)
        )
        result[joints] = self._miss(start, end - start, fraction, firsts + np.arange(count))
        return result

    def too_far(self, joints: Ints, start: Ints, end: Ints, counts: Ints, samples: Ints, fraction: Floats) -> Flags:
        """For lines from `start` to `end`, each with `counts` of the `samples`: which of those it misses."""
        rows, count = self._row_of[joints], len(self._times)
        firsts = np.maximum(rows, 0) * count
        first, last = (_flat(self._keys).take(firsts + each, axis=1) for each in (start, end))
        first, rise = (each.repeat(counts, axis=1) for each in (first, last - first))
        places = firsts.repeat(counts) + samples
        too_far = self._miss(first, rise, fraction, places) * self._own_weights.take(places) > 1
        return np.asarray(too_far if rows.min() >= 0 else too_far & (rows >= 0).repeat(counts))

    @cached_property
    def _own_weights(self) -> Floats:
        return self.weights[self.rows].ravel()

    @cached_property
    def _sags(self) -> Floats:
        times, values = self._times, self._values
        fraction = (times[1:-1] - times[:-2]) / (times[2:] - times[:-2])
        return np.asarray(values[..., :-2] - values[..., 1:-1] + (values[..., 2:] - values[..., :-2]) * fraction)

    def _miss(self, start: Floats, rise: Floats, fraction: Floats, places: Ints) -> Floats:
        """Overwrites `rise`."""
        apart = np.multiply(rise, fraction, out=rise)
        apart += start
        apart -= _flat(self._values).take(places, axis=1)
        return self._metric.distance(apart, _flat(self._context).take(places, axis=1))

    def _of_all(self, of_moving: Floats) -> Floats:
        result = np.zeros((self._shape[0], of_moving.shape[1]), dtype=np.float32)
        result[self.rows] = of_moving
        return result


def _flat(planes: Floats) -> Floats:
    return planes.reshape(len(planes), planes.shape[1] * planes.shape[2])


def keys_around(keyed: Flags) -> tuple[Ints, Ints]:
    """For every sample, the nearest key at or before it, and at or after it."""
    samples = np.arange(keyed.shape[1])
    left = np.maximum.accumulate(np.where(keyed, samples, 0), axis=1)
    right = np.minimum.accumulate(np.where(keyed, samples, samples[-1])[:, ::-1], axis=1)[:, ::-1]
    return left, right


def choose_keys(channels: Sequence[Curves], times: Floats, required: Flags) -> Flags:
    """Keys for channels that share their times. `required` holds at least both ends."""
    channels = [curves for curves in channels if len(curves.rows)]
    if not channels or len(times) < 3:
        return required
    for curves in channels:
        curves.pin(*np.nonzero(required))
    shares = reduce(np.maximum, (curves.bulges * curves.weights[:, 1:-1] for curves in channels))
    keyed = _longest_lines(channels, times, required, shares)

    # Motion that is made of straight pieces keeps its own corners, unless that takes more keys.
    corners = required.copy()
    corners[:, 1:-1] |= shares > 10 * _NOISE
    straight = corners.sum(axis=1) <= keyed.sum(axis=1)
    for curves in channels:
        straight &= (curves.misses(corners, np.flatnonzero(straight), exact=True) * curves.weights).max(axis=1) <= 1
    for curves in channels:
        curves.pin(*np.nonzero(corners & straight[:, None]))
    return np.where(straight[:, None], corners, keyed)


def _longest_lines(channels: Sequence[Curves], times: Floats, required: Flags, shares: Floats) -> Flags:
    """From each key, the farthest sample that one line reaches. All stretches of all joints search at once."""
    # An arc's sag grows with the square of its length, so this counts the keys that it should take.
    expected = np.cumsum(np.pad(np.minimum(np.sqrt(shares) / 2.7, 1), ((0, 0), (1, 1))), axis=1, dtype=np.float64)
    stretches = np.floor(expected / _KEYS_A_SEARCH) * (expected[:, -1:] > 2 * _KEYS_A_SEARCH)
    keyed = required | (np.diff(stretches, prepend=0) > 0)
    joints, samples = np.nonzero(keyed)
    is_open = (joints[1:] == joints[:-1]) & (np.diff(samples) > 1)
    joints, start, stop = joints[1:][is_open], samples[:-1][is_open], samples[1:][is_open]
    if len(joints) and any(curves.is_normalised for curves in channels):
        # Such a line can fit as a whole although no part of it would.
        is_open = ~_lines_fit(channels, times, joints, start, stop)
        joints, start, stop = joints[is_open], start[is_open], stop[is_open]
    ascending = (expected + (expected[:, -1].max() + 2) * np.arange(len(expected))[:, None]).ravel()

    def first_guess(joints: Ints, start: Ints) -> Ints:
        firsts = joints * len(times)
        beyond = np.searchsorted(ascending, ascending[firsts + start] + 1, side="right")
        return np.asarray(np.maximum(beyond - 1 - firsts, start + 2))

    reached, missed, guess, stride = start + 1, stop + 1, first_guess(joints, start), np.ones_like(start)
    while len(joints):
        end = np.minimum(np.maximum(guess, reached + 1), missed - 1)
        fits = _lines_fit(channels, times, joints, start, end)
        reached, missed = np.where(fits, end, reached), np.where(fits, missed, end)
        is_bracketed = (missed <= stop) & (reached > start + 1)
        guess = np.where(is_bracketed, (reached + missed) // 2, np.where(fits, end + stride, end - stride))
        stride = 2 * stride

        found = np.flatnonzero(missed == reached + 1)
        keyed[joints[found], reached[found]] = True
        start[found] = reached[found]
        guess[found] = first_guess(joints[found], start[found])
        reached[found], missed[found], stride[found] = start[found] + 1, stop[found] + 1, 1
        if not (searching := reached < stop).all():
            arrays = (joints, start, stop, reached, missed, guess, stride)
            joints, start, stop, reached, missed, guess, stride = (array[searching] for array in arrays)
    return np.asarray(keyed)


def _lines_fit(channels: Sequence[Curves], times: Floats, joints: Ints, start: Ints, end: Ints) -> Flags:
    """Each line has a sample between its ends."""
    counts = end - start - 1
    firsts = np.cumsum(counts) - counts
    samples = (start + 1 - firsts).repeat(counts) + np.arange(firsts[-1] + counts[-1])
    begins = times.take(start)
    fraction = (times.take(samples) - begins.repeat(counts)) / np.maximum(times.take(end) - begins, 1e-12).repeat(
        counts
    )
    too_far = channels[0].too_far(joints, start, end, counts, samples, fraction)
    for curves in channels[1:]:
        too_far |= curves.too_far(joints, start, end, counts, samples, fraction)
    return np.asarray(~np.logical_or.reduceat(too_far, firsts))
