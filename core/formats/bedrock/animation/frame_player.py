"""The fast path of `player.evaluate` for a simulation, which asks for one time after another."""

import bisect
from collections.abc import Mapping

import numpy as np

from ....linalg.arrays import Floats, floats
from ....molang.channels import Channel
from ....molang.evaluator import Scope
from .curves import ClipCurves, LinearKeys

CHANNEL_ORDER = ("position", "rotation", "scale")
"""The channels along the second axis of a pose, which has the shape (bones, 3, 3)."""
AT_REST = floats([(0, 0, 0), (0, 0, 0), (1, 1, 1)])
"""The channels of a bone that nothing moves."""
_MOST_TABLE_ENTRIES = 4_000_000


class FramePlayer:
    """Gives the channels of one clip at any time. `rows` has the index of each bone by its name in lower case.

    All linear channels share one table, with a row for each time at which any of them has a key.
    """

    def __init__(self, clip: ClipCurves, rows: Mapping[str, int]) -> None:
        self._at_rest = np.tile(AT_REST, (len(rows), 1, 1))
        self.moved = np.zeros((len(rows), len(CHANNEL_ORDER)), dtype=bool)
        """Whether the clip has each channel of each bone."""
        self.bones = [rows[name.lower()] for name in clip.bones if name.lower() in rows]
        """The indices of the bones that the clip names."""
        self.relative_to_entity = [rows[name.lower()] for name in clip.relative_to_entity if name.lower() in rows]
        self._linear: list[tuple[int, int, LinearKeys]] = []
        self._others: list[tuple[int, int, Channel]] = []
        for name, curves in clip.bones.items():
            row = rows.get(name.lower())
            if row is None:
                continue
            for channel, curve in curves.items():
                column = CHANNEL_ORDER.index(channel)
                self.moved[row, column] = True
                if isinstance(curve, LinearKeys):
                    self._linear.append((row, column, curve))
                else:
                    self._others.append((row, column, curve))

        times = np.unique(np.concatenate([np.zeros(1), *(curve.times for _, _, curve in self._linear)]))
        self._times: list[float] = times.tolist()
        self._leaving = self._arriving = None
        if len(times) * self._at_rest.size <= _MOST_TABLE_ENTRIES:
            self._leaving = self._linear_values(times)
            self._arriving = self._linear_values(np.nextafter(times, -np.inf))

    def values_at(self, time: float, scope: Scope, rest: Floats, so_far: Floats) -> Floats:
        """Return the clip's channels as a new pose. Molang's `this` is `rest` plus the pose `so_far`."""
        values = self._from_table(time)
        if self._others:
            this = rest + so_far
            for row, column, channel in self._others:
                values[row, column] = channel.value_at(time, scope, this[row, column])
        return values

    def _from_table(self, time: float) -> Floats:
        if self._leaving is None or self._arriving is None:
            return np.asarray(self._linear_values(floats([time]))[0])
        before = bisect.bisect_right(self._times, time) - 1
        if before < 0:
            return np.array(self._arriving[0])
        start = self._leaving[before]
        if before == len(self._times) - 1:
            return np.array(start)
        fraction = (time - self._times[before]) / (self._times[before + 1] - self._times[before])
        return np.asarray(start + (self._arriving[before + 1] - start) * fraction)

    def _linear_values(self, times: Floats) -> Floats:
        values = np.tile(self._at_rest, (len(times), 1, 1, 1))
        for row, column, curve in self._linear:
            values[:, row, column] = curve.values_at(times).T
        return values
