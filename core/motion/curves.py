"""Sampled channels, and the search for few linear keys that follow them within a budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Flags, Floats, Ints, dots, lengths, normalized

_OVERSHOOT = 0.9
_NOISE = 1e-3


def _as_they_are(values: Floats) -> Floats:
    return values


@dataclass(eq=False)
class Curves:
    """One channel (position, rotation or scale) of every joint. The arrays are by joint and sample."""

    values: Floats
    measure: Callable[[Floats], Floats] = _as_they_are
    """Maps values to vectors whose distance is their difference in blocks, radians or scale."""
    weights: Floats = field(init=False)
    """One over the difference that is allowed."""
    key_values: Floats = field(init=False)
    """What is written if a sample becomes a key."""

    def __post_init__(self) -> None:
        self.measured = self.measure(self.values)
        self.key_values = self.values.copy()

    def flatten(self, joints: Flags) -> None:
        for array in (self.values, self.measured, self.key_values):
            array[joints] = array[joints, :1]

    def steps(self) -> Floats:
        return lengths(np.diff(self.measured, axis=1))

    def bulges(self, times: Floats) -> tuple[Floats, Floats]:
        """How each inner sample stands out from the line between its neighbours: the vector and its size."""
        fraction = ((times[1:-1] - times[:-2]) / (times[2:] - times[:-2]))[:, None]
        chord: Floats = self.values[:, :-2] + (self.values[:, 2:] - self.values[:, :-2]) * fraction
        sizes = lengths(self.measure(chord) - self.measured[:, 1:-1])
        if self.values.shape[-1] == 4:
            chord = normalized(chord)
        return self.values[:, 1:-1] - chord, sizes

    def overshoot_arcs(self, times: Floats) -> None:
        """Move the keys of smooth arcs outwards, so that the lines between them err to both sides.

        Chords only ever cut inside an arc. Using both sides of the budget saves almost a third of the keys.
        """
        if len(times) < 5:
            return
        vectors, sizes = self.bulges(times)
        shares = sizes * self.weights[:, 1:-1]
        directions = normalized(vectors) * (shares > _NOISE)[..., None]
        alike = dots(directions[:, :-1], directions[:, 1:]) > 0.7
        on_arc = alike[:, :-1] & alike[:, 1:]
        inner = slice(2, -2)
        factors = on_arc * _OVERSHOOT / np.maximum(shares[:, 1:-1], _NOISE)
        moved = self.values[:, inner] + vectors[:, 1:-1] * factors[..., None]
        fits = lengths(self.measure(moved) - self.measured[:, inner]) * self.weights[:, inner] < 1
        self.key_values[:, inner] = np.where(fits[..., None], moved, self.values[:, inner])

    def pin(self, samples: Flags | tuple[Ints, Ints]) -> None:
        self.key_values[samples] = self.values[samples]

    def misses(self, times: Floats, keyed: Flags, exact: bool = False) -> Floats:
        """How far the lines between the `keyed` samples are from every sample."""
        left, right = keys_around(keyed)
        joints, samples = np.arange(len(keyed))[:, None], np.arange(keyed.shape[1])[None]
        return self.miss_at(times, joints, samples, left, right, exact)

    def miss_at(
        self, times: Floats, joints: Ints, samples: Ints, left: Ints, right: Ints, exact: bool = False
    ) -> Floats:
        keys = self.values if exact else self.key_values
        fraction = (times[samples] - times[left]) / np.maximum(times[right] - times[left], 1e-12)
        start = keys[joints, left]
        played = start + (keys[joints, right] - start) * fraction[..., None]
        return lengths(self.measure(played) - self.measured[joints, samples])


def keys_around(keyed: Flags) -> tuple[Ints, Ints]:
    """For every sample, the nearest key at or before it, and at or after it."""
    samples = np.arange(keyed.shape[1])
    left = np.maximum.accumulate(np.where(keyed, samples, 0), axis=1)
    right = np.minimum.accumulate(np.where(keyed, samples, samples[-1])[:, ::-1], axis=1)[:, ::-1]
    return left, right


def choose_keys(channels: Sequence[Curves], times: Floats, required: Flags) -> Flags:
    """Keys for channels that share their times. `required` holds at least both ends."""
    for curves in channels:
        curves.pin(required)
    keyed = _longest_lines(channels, times, required)

    # Motion that is made of straight pieces keeps its own corners, unless that takes more keys.
    corners = required.copy()
    for curves in channels:
        corners[:, 1:-1] |= curves.bulges(times)[1] * curves.weights[:, 1:-1] > 10 * _NOISE
    straight = corners.sum(axis=1) <= keyed.sum(axis=1)
    for curves in channels:
        straight &= (curves.misses(times, corners, exact=True) * curves.weights).max(axis=1) <= 1
    for curves in channels:
        curves.pin(corners & straight[:, None])
    return np.where(straight[:, None], corners, keyed)


def _longest_lines(channels: Sequence[Curves], times: Floats, required: Flags) -> Flags:
    """From each key, the farthest sample that one line reaches. All joints search at once."""
    keyed = required.copy()
    last = len(times) - 1
    stops = keys_around(required)[1]
    joints = np.arange(len(required) if last else 0)
    start = np.zeros_like(joints)
    reached, missed, guess = start + 1, start + last + 1, start + last
    while len(joints):
        stop = stops[joints, start + 1]
        end = np.minimum(guess, stop)
        fits = _lines_fit(channels, times, joints, start, end)
        reached, missed = np.where(fits, end, reached), np.where(fits, missed, end)

        found = (reached == stop) | (missed == reached + 1)
        keyed[joints[found], reached[found]] = True
        guess = np.where(missed > last, reached + (reached - start) // 2 + 1, (reached + missed) // 2)
        guess = np.where(found, 2 * reached - start, guess)
        start = np.where(found, reached, start)
        reached, missed = np.where(found, start + 1, reached), np.where(found, last + 1, missed)
        searching = start < last
        joints, start, reached, missed, guess = (array[searching] for array in (joints, start, reached, missed, guess))
    return keyed


def _lines_fit(channels: Sequence[Curves], times: Floats, joints: Ints, start: Ints, end: Ints) -> Flags:
    counts = end - start
    firsts = np.cumsum(counts) - counts
    joints, left, right = (np.repeat(array, counts) for array in (joints, start, end))
    samples = left + np.arange(counts.sum()) - np.repeat(firsts, counts)
    too_far = np.zeros(len(samples), dtype=bool)
    for curves in channels:
        too_far |= curves.miss_at(times, joints, samples, left, right) * curves.weights[joints, samples] > 1
    return np.asarray(~np.logical_or.reduceat(too_far, firsts) | (counts == 1))
