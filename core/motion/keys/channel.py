"""One sampled channel of all joints, and the error of drawing straight lines between some of its samples."""

from functools import cached_property

import numpy as np

from ...linalg.arrays import Flags, Floats, Ints
from .channel_error import QUATERNIONS, Metric

NEGLIGIBLE_SAG = 1e-3
"""A sag below this share of the budget is rounding noise."""

_STILL = 2e-3
"""A channel is still if it never leaves its first value by so many tolerances."""
_OVERSHOOT = 0.9
"""The share of the budget by which a key on an arc is moved outwards."""
_SAME_DIRECTION = 0.7
"""Two neighbouring samples lie on one arc if the cosine between their sags is above this."""


class SampledChannel:
    """The position, the rotation or the scale of every joint, at every sample.

    Errors are in the unit of the channel's metric, and the arrays that are passed in and out have shape
    (joints, samples). Most joints are still in most channels, so the private arrays have a row only for each joint that
    moves. Their shape is (components, rows, samples).
    """

    def __init__(self, values: Floats, times: Floats, metric: Metric, sensitivity: Floats) -> None:
        """Take `values` of shape (samples, joints, components), and the error in tolerances that one unit causes."""
        self._times = times
        self._metric = metric
        self._first_values = values[0]
        self._shape = sensitivity.shape
        self.has_quaternions = metric is QUATERNIONS

        # The exact comparison is cheap, and spares most still joints the measuring.
        by_component = np.ascontiguousarray(values.T)
        changing = np.flatnonzero((by_component != by_component[..., :1]).any(axis=(0, 2)))
        by_component = by_component.take(changing, axis=1)
        first = by_component[..., :1]
        from_first = metric.distance(by_component - first, metric.context(first)) * sensitivity[changing]
        is_moving = from_first.max(axis=1, initial=0) >= _STILL

        self.moving_joints: Ints = changing[is_moving]
        """The indices of the joints that are not still."""
        self.weights: Floats = np.zeros(self._shape)
        """One over the budget at each sample. The owner sets this once, before any key is chosen."""
        self._row_of_joint = np.full(len(sensitivity), -1)
        """The row of each joint, or -1 for a joint that is still."""
        self._row_of_joint[self.moving_joints] = np.arange(len(self.moving_joints))
        self._values = by_component if is_moving.all() else by_component.compress(is_moving, axis=1)
        self._context = metric.context(self._values)
        self._key_values = self._values.copy()
        """The value that is written if a sample becomes a key. On an arc, it lies a little off the true value."""

    def is_moving(self, joint: int) -> bool:
        """Return whether a joint is not still."""
        return bool(self._row_of_joint[joint] >= 0)

    def key_values(self, joint: int, samples: Ints) -> Floats:
        """Return the values to write for one joint's keys on these samples, with shape (keys, components)."""
        row = int(self._row_of_joint[joint])
        if row < 0:
            return np.asarray(self._first_values[joint : joint + 1].repeat(len(samples), axis=0))
        return self._key_values[:, row, samples].T

    def smallest_components(self, joints: Ints, samples: Ints) -> Floats:
        """Return the smallest absolute component of the true value, for each pair of a joint and a sample."""
        rows = self._row_of_joint[joints]
        is_moving = rows >= 0
        values = self._first_values[joints].copy()
        values[is_moving] = self._values[:, rows[is_moving], samples[is_moving]].T
        return np.asarray(np.abs(values).min(axis=-1))

    @cached_property
    def changes(self) -> Floats:
        """How far the value moves in each interval, with shape (joints, samples - 1)."""
        return self._for_all_joints(self._metric.distance(np.diff(self._values), self._context[..., :-1]))

    @cached_property
    def sags(self) -> Floats:
        """How far each inner sample lies from the line between its neighbours, with shape (joints, samples - 2)."""
        return self._for_all_joints(self._metric.distance(self._sag_vectors, self._context[..., 1:-1]))

    def overshoot_arcs(self) -> None:
        """Move the key values on smooth arcs outwards, so that the lines between the keys err to both sides.

        A line between two points of an arc runs only inside it. Using the budget on both sides of the arc saves almost
        a third of the keys. Samples whose sag is too small to tell from noise are not moved.
        """
        if len(self._times) < 5 or not len(self.moving_joints):
            return
        weights = self.weights[self.moving_joints]
        outwards = -self._sag_vectors
        if self.has_quaternions:
            # The game normalises a quaternion, so the part of a move that only changes its length does nothing.
            inner_values = self._values[..., 1:-1]
            outwards -= inner_values * (outwards * inner_values).sum(axis=0)
        relative_sags = self.sags[self.moving_joints] * weights[:, 1:-1]

        # A sample is on an arc if it sags the same way as both its neighbours. An infinite length rules out noise.
        lengths = np.where(relative_sags > NEGLIGIBLE_SAG, np.sqrt((outwards * outwards).sum(axis=0)), np.inf)
        dots_with_next = (outwards[..., :-1] * outwards[..., 1:]).sum(axis=0)
        is_like_next = dots_with_next > _SAME_DIRECTION * lengths[:, :-1] * lengths[:, 1:]
        is_on_arc = is_like_next[:, :-1] & is_like_next[:, 1:]

        # From here on, the arrays leave out two samples at each end.
        moves = outwards[..., 1:-1] * is_on_arc * (_OVERSHOOT / np.maximum(relative_sags[:, 1:-1], NEGLIGIBLE_SAG))
        is_within_budget = self._metric.distance(moves, self._context[..., 2:-2]) * weights[:, 2:-2] < 1
        self._key_values[..., 2:-2] += moves * is_within_budget

    def make_exact(self, joints: Ints, samples: Ints) -> None:
        """Take back any overshoot for each pair of a joint and a sample, so that a key there has the true value."""
        rows = self._row_of_joint[joints]
        is_moving = rows >= 0
        rows, samples = rows[is_moving], samples[is_moving]
        self._key_values[:, rows, samples] = self._values[:, rows, samples]

    def errors(self, is_key: Flags, joints: Ints | None = None, exact: bool = False) -> Floats:
        """Return the error at every sample if straight lines join the keys.

        With `joints`, only those are measured, and the others get zero. With `exact`, the keys have no overshoot.
        """
        joints = self.moving_joints if joints is None else joints[self._row_of_joint[joints] >= 0]
        times = self._times
        before, after = keys_around(is_key[joints])
        fractions = (times - times[before]) / np.maximum(times[after] - times[before], 1e-12)

        key_values = _flatten_rows(self._values if exact else self._key_values)
        row_offsets = self._row_of_joint[joints, None] * len(times)
        start_values = key_values.take(row_offsets + before, axis=1)
        end_values = key_values.take(row_offsets + after, axis=1)
        flat_samples = row_offsets + np.arange(len(times))
        result = np.zeros(self._shape)
        result[joints] = self._line_errors(start_values, end_values - start_values, fractions, flat_samples)
        return result

    def over_budget(
        self, joints: Ints, starts: Ints, ends: Ints, counts: Ints, samples: Ints, fractions: Floats
    ) -> Flags:
        """Return, for each of `samples`, whether the line that passes it is further from it than the budget allows.

        Line `i` belongs to `joints[i]`, runs from the sample `starts[i]` to `ends[i]`, and passes `counts[i]` samples.
        `samples` lists those for all lines in turn, and `fractions` says how far along its line each one lies.
        """
        rows = self._row_of_joint[joints]
        # The line of a still joint is measured on row 0, and its result is dropped at the end.
        row_offsets = np.maximum(rows, 0) * len(self._times)
        key_values = _flatten_rows(self._key_values)
        start_values = key_values.take(row_offsets + starts, axis=1)
        rises = key_values.take(row_offsets + ends, axis=1) - start_values
        flat_samples = row_offsets.repeat(counts) + samples
        errors = self._line_errors(
            start_values.repeat(counts, axis=1), rises.repeat(counts, axis=1), fractions, flat_samples
        )
        is_over = errors * self._flat_weights.take(flat_samples) > 1
        if rows.min() < 0:
            is_over &= (rows >= 0).repeat(counts)
        return np.asarray(is_over)

    @cached_property
    def _flat_weights(self) -> Floats:
        return self.weights[self.moving_joints].ravel()

    @cached_property
    def _sag_vectors(self) -> Floats:
        """The vector from each inner sample to the line between its neighbours."""
        times, values = self._times, self._values
        fractions = (times[1:-1] - times[:-2]) / (times[2:] - times[:-2])
        return np.asarray(values[..., :-2] - values[..., 1:-1] + (values[..., 2:] - values[..., :-2]) * fractions)

    def _line_errors(self, start_values: Floats, rises: Floats, fractions: Floats, flat_samples: Ints) -> Floats:
        """Return how far `start_values + rises * fractions` is from the true values. This overwrites `rises`."""
        difference = np.multiply(rises, fractions, out=rises)
        difference += start_values
        difference -= _flatten_rows(self._values).take(flat_samples, axis=1)
        return self._metric.distance(difference, _flatten_rows(self._context).take(flat_samples, axis=1))

    def _for_all_joints(self, by_row: Floats) -> Floats:
        """Return an array with a row for every joint, in which the still joints have zeros."""
        result = np.zeros((self._shape[0], by_row.shape[1]), dtype=np.float32)
        result[self.moving_joints] = by_row
        return result


def keys_around(is_key: Flags) -> tuple[Ints, Ints]:
    """Return the nearest key at or before each sample, and the nearest at or after it. All are (joints, samples)."""
    samples = np.arange(is_key.shape[1])
    before = np.maximum.accumulate(np.where(is_key, samples, 0), axis=1)
    after = np.minimum.accumulate(np.where(is_key, samples, samples[-1])[:, ::-1], axis=1)[:, ::-1]
    return before, after


def _flatten_rows(array: Floats) -> Floats:
    """Return a view of shape (components, rows * samples), because numpy gathers faster by one index than by two."""
    components, rows, samples = array.shape
    return array.reshape(components, rows * samples)
