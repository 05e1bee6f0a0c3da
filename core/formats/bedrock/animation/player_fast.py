"""The fast path of `player.evaluate` for a simulation, which asks for one time after another."""

import bisect
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from ....linalg.arrays import Floats, floats, surrounding_keys
from ....molang.channels import Channel, bad_molang_error, catmull_rom
from ....molang.evaluator import Scope
from ....molang.parser import MolangError, Tree
from .curves import ClipCurves, Curve, LinearKeys

CHANNEL_ORDER = ("position", "rotation", "scale")
"""The channels along the second axis of a pose, which has the shape (bones, 3, 3)."""
AT_REST = floats([(0, 0, 0), (0, 0, 0), (1, 1, 1)])
"""The channels of a bone that nothing moves."""
_MOST_TABLE_ENTRIES = 4_000_000
_FRACTIONS = floats([0, 1 / 3, 2 / 3, 1])
"""The values at these four fractions of the way from one key to the next decide a cubic curve."""
_TO_POWERS = np.linalg.inv(np.vander(_FRACTIONS, increasing=True))

_Numbers = Callable[[Floats], Floats]
"""Gives the values of a channel that has no Molang at some times, with shape (3, times) or (3, 1)."""


class FramePlayer:
    """Gives the channels of one clip at any time. `rows` has the index of each bone by its name in lower case.

    All channels of plain numbers share one table, which has a cubic curve from each time of any key to the next.
    """

    def __init__(self, clip: ClipCurves, rows: Mapping[str, int]) -> None:
        self._at_rest = np.tile(AT_REST, (len(rows), 1, 1))
        self.moved = np.zeros((len(rows), len(CHANNEL_ORDER)), dtype=bool)
        """Whether the clip has each channel of each bone."""
        self.bones = [rows[name.lower()] for name in clip.bones if name.lower() in rows]
        """The indices of the bones that the clip names."""
        self.relative_to_entity = [rows[name.lower()] for name in clip.relative_to_entity if name.lower() in rows]
        self._numbers: list[tuple[int, int, _Numbers]] = []
        self._with_molang: list[tuple[int, Channel, list[tuple[int, Tree]]]] = []
        """Where each other channel starts in a flat pose, and if it has only one value, the Molang of each axis."""
        key_times: list[Floats] = [np.zeros(1)]
        for name, curves in clip.bones.items():
            for channel, curve in curves.items() if name.lower() in rows else ():
                self._add(rows[name.lower()], CHANNEL_ORDER.index(channel), curve)
                key_times.append(floats(curve.times))

        times = np.unique(np.concatenate(key_times))
        self._times: list[float] = times.tolist()
        self._ends = self._values_of_numbers(floats([times[0] - 1, times[-1]]))
        self._table = None
        if len(_FRACTIONS) * len(times) * self._at_rest.size <= _MOST_TABLE_ENTRIES:
            samples = times[:-1, None] + np.diff(times)[:, None] * _FRACTIONS
            # A key can jump, so each stretch ends just before the next one.
            samples[:, -1] = np.nextafter(times[1:], -np.inf)
            self._table = _TO_POWERS @ self._values_of_numbers(samples.ravel()).reshape(
                *samples.shape, self._at_rest.size
            )

    def _add(self, row: int, column: int, curve: Curve) -> None:
        self.moved[row, column] = True
        if isinstance(curve, LinearKeys):
            self._numbers.append((row, column, curve.values_at))
        elif not curve.expressions and curve.is_in_order and not any(key.easing for key in curve.keys):
            self._numbers.append((row, column, partial(_spline_values, curve)))
        else:
            formulas = []
            if len(curve.keys) == 1 and curve.keys[0].pre == curve.keys[0].post:
                vector = curve.keys[0].post
                formulas = [(axis, each) for axis, each in enumerate(vector) if isinstance(each, Tree)]
                self._at_rest[row, column] = [0.0 if isinstance(each, Tree) else each for each in vector]
            self._with_molang.append((3 * (row * len(CHANNEL_ORDER) + column), curve, formulas))

    def values_at(self, time: float, scope: Scope, rest: Floats, so_far: Floats) -> Floats:
        """Return the clip's channels as a new pose. Molang's `this` is `rest` plus the pose `so_far`."""
        values = self._from_table(time)
        if not self._with_molang:
            return values
        flat, this = values.reshape(-1), (rest + so_far).ravel()
        this_numbers = this.tolist()
        for start, channel, formulas in self._with_molang:
            if not formulas:
                flat[start : start + 3] = channel.value_at(time, scope, this[start : start + 3])
            try:
                for axis, tree in formulas:
                    flat[start + axis] = scope.number(tree, this_numbers[start + axis])
            except MolangError as error:
                raise bad_molang_error(channel.node, error) from error
        return values

    def _from_table(self, time: float) -> Floats:
        before = bisect.bisect_right(self._times, time) - 1
        if not 0 <= before < len(self._times) - 1:
            return np.array(self._ends[0 if before < 0 else 1])
        if self._table is None:
            return np.asarray(self._values_of_numbers(floats([time]))[0])
        t = (time - self._times[before]) / (self._times[before + 1] - self._times[before])
        return np.asarray(np.dot((1.0, t, t * t, t * t * t), self._table[before]).reshape(self._at_rest.shape))

    def _values_of_numbers(self, times: Floats) -> Floats:
        values = np.tile(self._at_rest, (len(times), 1, 1, 1))
        for row, column, values_at in self._numbers:
            values[:, row, column] = values_at(times).T
        return values


def _spline_values(channel: Channel, times: Floats) -> Floats:
    """Return the values of a channel of plain numbers, some of whose keys are smooth, with shape (3, times)."""
    keys, key_times = channel.keys, floats(channel.times)
    post = floats([key.post for key in keys]).T
    straight = LinearKeys(key_times, post, floats([key.pre for key in keys]).T)
    before, _, fraction = surrounding_keys(times, key_times)
    neighbours = np.array([channel.spline_keys(index) for index in range(len(keys))])[before]
    is_smooth = np.array([key.smooth for key in keys])[before] & (times >= key_times[0]) & (times < key_times[-1])
    return np.where(
        is_smooth, catmull_rom([post[:, each] for each in neighbours.T], fraction), straight.values_at(times)
    )
