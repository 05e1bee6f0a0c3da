"""The keys of one clip while it is being fitted.

The budgets of the first choice are only an estimate. So the fitter measures the real error, and `KeySelection` adds
keys where that is too large.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...linalg.arrays import Flags, Floats, Ints, floats
from ...linalg.transform_stack import NO_PARENT
from ...steps import Steps
from ..encoding import Encoding, JointTracks, Track
from ..timeline import time_stamps
from . import budget
from .budget import SCALE
from .curves import CHANNELS, Curves
from .first_choice import ChannelKeys, FirstChoice, channel_groups

_SMALLEST_CAUSE = 1e-4
"""A channel that causes less error than so many tolerances gains nothing from another key."""


class _Wanted(NamedTuple):
    """A key that would mend a line."""

    excess: float
    sample: int
    values: list[Floats]
    """The true value of each channel there."""


def first_selection(
    groups: Sequence[Callable[[], Curves]], parents: list[int], encoding: Encoding
) -> Steps["KeySelection"]:
    """Return the first choice of keys. Each of the `groups` returns the whole curves of the next few joints."""
    # Only one group of a long clip fits into memory, so each is read twice.
    only = FirstChoice(groups[0](), encoding) if len(groups) == 1 else None
    estimates = []
    for number, curves in enumerate(groups):
        if not only:
            yield number / len(groups) / 4
        estimates.append((only or FirstChoice(curves(), encoding)).key_estimates())
    shares = budget.shares_of(parents, np.concatenate(estimates, axis=-1))

    keys: list[list[ChannelKeys]] = []
    speeds: Floats = np.zeros(1)
    has_step: Flags = np.zeros(1, dtype=bool)
    for curves, own_estimates in zip(groups, estimates, strict=True):
        if not only:
            yield (1 + 3 * len(keys) / len(parents)) / 4
        choice = only or FirstChoice(curves(), encoding)
        keys += choice.choose(shares[..., len(keys) : len(keys) + own_estimates.shape[-1]])
        times, speeds, has_step = choice.times, np.maximum(speeds, choice.speeds()), has_step | choice.has_step()
        del choice
    stamps = times if encoding.tick else time_stamps(times, speeds, has_step)
    return KeySelection(keys, times, stamps, parents, channel_groups(encoding))


class KeySelection:
    """The `keys` of each joint and channel. `stamps` has the `times` of all samples as they are written."""

    def __init__(
        self, keys: list[list[ChannelKeys]], times: Floats, stamps: Floats, parents: list[int], groups: list[list[int]]
    ) -> None:
        self._keys = keys
        self._times = times
        self._stamps = stamps
        self._parents = parents
        self._groups = groups
        self._wanted: dict[tuple[int, int, int], _Wanted] = {}
        """The best new key for a line, by the number of its group, its joint, and the sample at which it starts."""

    def tracks(self) -> list[JointTracks]:
        """Return the keys that are chosen so far, for each joint."""
        return [
            JointTracks(*(Track(self._stamps[keys.samples], keys.values, keys.steps) for keys in channels))
            for channels in self._keys
        ]

    def note_excess(self, curves: Curves, angle_excess: Floats, distance_excess: Floats) -> None:
        """Find the keys that the channels need which cause too large an error in one window.

        Both arrays say by how many tolerances the measured error is over its limit, with shape (samples, joints). Each
        line between two keys gets at most one new key, on its worst sample.
        """
        errors = np.stack([self._errors(curves, index) for index in CHANNELS])
        caused_distance = errors * curves.sensitivity.distance
        caused_angle = errors * curves.sensitivity.angle
        # A scale that is not uniform turns the children, so it can be the cause of a wrong angle too.
        caused_angle[SCALE] = caused_distance[SCALE]
        excess = np.maximum(
            self._excess_by_cause(caused_angle, angle_excess.T),
            self._excess_by_cause(caused_distance, distance_excess.T),
        )
        first_sample = int(np.searchsorted(self._times, curves.times[0]))
        for number, group in enumerate(self._groups):
            of_group = excess[group].max(axis=0)
            for joint in np.flatnonzero(of_group.any(axis=1)).tolist():
                keys = self._keys[joint][group[0]].samples - first_sample
                for start, sample in zip(*_worst_of_each_line(keys, of_group[joint]), strict=True):
                    line = (number, joint, first_sample + int(start))
                    if line not in self._wanted or of_group[joint, sample] > self._wanted[line].excess:
                        values = [each[sample, joint].copy() for each in curves.values]
                        self._wanted[line] = _Wanted(of_group[joint, sample], first_sample + int(sample), values)

    def add_wanted_keys(self) -> bool:
        """Add the keys that `note_excess` has found, and return whether there were any."""
        by_track: dict[tuple[int, int], list[_Wanted]] = {}
        for (number, joint, _), wanted in self._wanted.items():
            by_track.setdefault((number, joint), []).append(wanted)
        self._wanted = {}
        for (number, joint), new_keys in by_track.items():
            samples = np.array([key.sample for key in new_keys])
            for index in self._groups[number]:
                values = floats([key.values[index] for key in new_keys])
                self._keys[joint][index] = _with_keys(self._keys[joint][index], samples, values)
        return bool(by_track)

    def _errors(self, curves: Curves, index: int) -> Floats:
        """Return how far the lines of one channel are from its true values, with shape (joints, samples)."""
        metric, errors = curves.metrics[index], np.zeros((len(self._keys), len(curves.times)))
        for joint, channels in enumerate(self._keys):
            keys = channels[index]
            if keys.is_moving:
                true, key_times = curves.values[index][:, joint].T, self._times[keys.samples]
                lines = floats([np.interp(curves.times, key_times, component) for component in keys.values.T])
                errors[joint] = metric.distance(lines - true, metric.context(true))
        return errors

    def _excess_by_cause(self, caused: Floats, excess: Floats) -> Floats:
        """Return the `excess` (joints, samples), moved to the channel of its joint or an ancestor that causes the most.

        `caused` is the error that each channel causes. It and the result have shape (3, joints, samples).
        """
        largest = caused.max(axis=0)
        cause_channel = caused.argmax(axis=0)
        cause_joint = np.indices(largest.shape)[0]
        for joint, parent in enumerate(self._parents):
            if parent != NO_PARENT:
                is_inherited = largest[parent] > largest[joint]
                for array in (largest, cause_channel, cause_joint):
                    array[joint, is_inherited] = array[parent, is_inherited]

        can_be_mended = (excess > 0) & (largest > _SMALLEST_CAUSE)
        _, samples = np.nonzero(can_be_mended)
        causes = (cause_channel[can_be_mended], cause_joint[can_be_mended], samples)
        result = np.zeros_like(caused)
        np.maximum.at(result, causes, excess[can_be_mended])
        return result


def _worst_of_each_line(keys: Ints, excess: Floats) -> tuple[Ints, Ints]:
    """Return the first key of each line that has any `excess`, and the sample at which it has the most."""
    samples = np.flatnonzero(excess)
    samples = samples[np.argsort(-excess[samples], kind="stable")]
    starts, worst = np.unique(keys[np.searchsorted(keys, samples, side="right") - 1], return_index=True)
    return starts, samples[worst]


def _with_keys(keys: ChannelKeys, samples: Ints, values: Floats) -> ChannelKeys:
    """Return a channel with further keys that have their true `values`. Each replaces any key on its sample."""
    if not keys.is_moving:
        values = keys.values[:1].repeat(len(samples), axis=0)
    all_samples, first_places = np.unique(np.concatenate([samples, keys.samples]), return_index=True)
    all_values = np.concatenate([values, keys.values])[first_places]
    return ChannelKeys(all_samples, all_values, np.isin(all_samples, keys.samples[keys.steps]), keys.is_moving)
