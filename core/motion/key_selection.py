"""The keys of one clip while it is being fitted.

The first choice looks at each channel alone. It keys both ends of the clip, of every step and of every hold, lets
`simplify` fill in the rest within the channel's budget, and splits any rotation of 180° between two keys. The budgets
are only an estimate, so the fitter then measures the real error, and `KeySelection.add_keys_for` mends what is over.
"""

import itertools

import numpy as np

from ..linalg.arrays import Flags, Floats, Ints, floats
from ..linalg.transform_stack import NO_PARENT
from . import budget
from .budget import POSITION, ROTATION, SCALE, Sensitivity
from .channel import SampledChannel, keys_around
from .channel_error import EUCLIDEAN, rotation_metric
from .encoding import Encoding, JointTracks, Track
from .sampling import ERROR_BETWEEN_SAMPLES
from .simplify import choose_keys
from .timeline import Timeline, time_stamps
from .wide_rotations import HALF_TURN, angle_travelled

ERROR_AT_SAMPLES = 1 - ERROR_BETWEEN_SAMPLES
"""The error that the keys may have at the samples, in tolerances. The rest is kept for what lies between samples."""

_CHANNELS = (POSITION, ROTATION, SCALE)
_BUDGET_MARGIN = 0.98
"""The budgets leave a little room for the rounding of the written numbers."""
_STEP_SPEEDUP = 4
"""In a step, a channel moves over this many times as fast as in the intervals on both sides."""
_SMALLEST_STEP = 0.1
"""A smaller jump than so many tolerances is not kept as a step."""
_HELD_CHANGE = 1e-9
_SHORTEST_HOLD_SECONDS = 0.1
_HIDING_SCALE = 1e-6
_SMALLEST_CAUSE = 1e-4
"""A channel that causes less error than so many tolerances gains nothing from another key."""
_MAYBE_WIDE = 0.75 * HALF_TURN
"""A joint is measured precisely if a rough measure of its rotation between two keys is above this."""
_WIDEST_PIECE = 0.95 * HALF_TURN


class KeySelection:
    """Chooses which samples of a timeline are keys, for each channel of each joint."""

    def __init__(
        self,
        timeline: Timeline,
        rotation_values: Floats,
        parents: list[int],
        sensitivity: Sensitivity,
        encoding: Encoding,
    ) -> None:
        """Make the first choice. `rotation_values` has the timeline's rotations as the encoding interpolates them."""
        times, local = timeline.times, timeline.local
        self._times = times
        self._quaternions = local.rotation
        self._parents = parents
        self._sensitivity = sensitivity
        self._channels = [
            SampledChannel(local.position, times, EUCLIDEAN, sensitivity.largest[POSITION]),
            SampledChannel(rotation_values, times, rotation_metric(rotation_values), sensitivity.largest[ROTATION]),
            SampledChannel(local.scale, times, EUCLIDEAN, sensitivity.largest[SCALE]),
        ]
        self._groups = [list(_CHANNELS)] if encoding.shares_times else [[POSITION], [ROTATION], [SCALE]]
        """The indices of the channels, grouped so that those of a group have their keys at the same times."""
        self._is_step = np.stack([self._find_steps(index, timeline.unsplittable) for index in _CHANNELS])
        """Whether a channel jumps in an interval, with shape (3, joints, samples - 1)."""
        self._set_budgets()
        self._time_stamps = times if encoding.tick else self._rounded_times()

        self._channels[POSITION].overshoot_arcs()
        self._channels[ROTATION].overshoot_arcs()
        self._is_key = np.zeros((3, len(parents), len(times)), dtype=bool)
        for group in self._groups:
            required = np.any([self._required_keys(index) for index in group], axis=0)
            self._is_key[group] = choose_keys([self._channels[index] for index in group], times, required)
        self._split_wide_rotations()

    def tracks(self) -> list[JointTracks]:
        """Return the keys that are chosen so far, for each joint."""
        ends_step = np.pad(self._is_step, ((0, 0), (0, 0), (1, 0)))

        def track(index: int, joint: int) -> Track:
            keys = np.flatnonzero(self._is_key[index, joint])
            values = self._channels[index].key_values(joint, keys)
            return Track(self._time_stamps[keys], values, ends_step[index, joint, keys])

        return [
            JointTracks(track(POSITION, joint), track(ROTATION, joint), track(SCALE, joint))
            for joint in range(len(self._parents))
        ]

    def add_keys_for(self, angle_excess: Floats, distance_excess: Floats) -> bool:
        """Add keys to the channels that cause too large an error, and return whether any key could help.

        Both arrays say by how many tolerances the measured error is over its limit, with shape (samples, joints). Each
        line between two keys gets at most one new key, on its worst sample.
        """
        errors = np.stack([self._channels[index].errors(self._is_key[index]) for index in _CHANNELS])
        caused_distance = errors * self._sensitivity.distance
        caused_angle = errors * self._sensitivity.angle
        # A scale that is not uniform turns the children, so it can be the cause of a wrong angle too.
        caused_angle[SCALE] = caused_distance[SCALE]
        excess = np.maximum(
            self._excess_by_cause(caused_angle, angle_excess.T),
            self._excess_by_cause(caused_distance, distance_excess.T),
        )
        for group in self._groups:
            joints, samples = self._worst_sample_of_each_line(group, excess[group].max(axis=0))
            self._add_keys(group, joints, samples)
        return bool(excess.any())

    def _find_steps(self, index: int, unsplittable: Flags) -> Flags:
        """Return the intervals in which the channel with this index jumps, with shape (joints, samples - 1)."""
        changes = self._channels[index].changes
        if not unsplittable.any():
            return np.zeros(changes.shape, dtype=bool)
        speeds = np.pad(changes / np.diff(self._times), ((0, 0), (1, 1)))
        is_sudden = speeds[:, 1:-1] > _STEP_SPEEDUP * np.maximum(speeds[:, :-2], speeds[:, 2:])
        is_visible = changes * self._sensitivity.largest[index, :, 1:] > _SMALLEST_STEP
        return np.asarray(unsplittable & is_sudden & is_visible)

    def _set_budgets(self) -> None:
        joints = np.arange(len(self._parents))
        is_moving = floats([np.isin(joints, channel.moving_joints) for channel in self._channels])
        sags = np.stack([channel.sags for channel in self._channels])
        # A step takes two keys whatever the budget is, so it must not earn its channel a larger share.
        sags[self._is_step[..., :-1] | self._is_step[..., 1:]] = 0
        weights = budget.weights(self._parents, self._sensitivity, sags, is_moving)
        weights = weights / (_BUDGET_MARGIN * ERROR_AT_SAMPLES)
        for channel, channel_weights in zip(self._channels, weights, strict=True):
            channel.weights = channel_weights

    def _rounded_times(self) -> Floats:
        relative_changes = np.stack([channel.changes * channel.weights[:, 1:] for channel in self._channels])
        speeds = relative_changes.max(axis=(0, 1)) / np.diff(self._times)
        return time_stamps(self._times, speeds, self._is_step.any(axis=(0, 1)))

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
        hold_matters = self._times[ends] - self._times[starts] >= _SHORTEST_HOLD_SECONDS
        if index == SCALE:
            hold_matters |= channel.smallest_components(joints[::2], starts) < _HIDING_SCALE
        is_kept = np.repeat(hold_matters, 2)

        required = np.zeros_like(is_end_of_hold)
        required[joints[is_kept], samples[is_kept]] = True
        required[:, [0, -1]] = True
        required[:, :-1] |= self._is_step[index]
        required[:, 1:] |= self._is_step[index]
        return np.asarray(required)

    def _split_wide_rotations(self) -> None:
        """Add keys until no joint turns by 180° between two keys, except within a single interval."""
        group = next(group for group in self._groups if ROTATION in group)
        changes = np.pad(self._channels[ROTATION].changes, ((0, 0), (1, 0)))
        roughly_travelled = np.cumsum(changes, axis=1, dtype=np.float64)
        key_joints, key_samples = np.nonzero(self._is_key[ROTATION])
        # From the last key of one joint to the first key of the next, the difference is never positive.
        may_be_wide = np.diff(roughly_travelled[key_joints, key_samples]) > _MAYBE_WIDE
        for joint in np.unique(key_joints[1:][may_be_wide]):
            travelled = angle_travelled(self._quaternions[:, [joint]])[:, 0]
            while samples := _samples_that_split(travelled, self._is_key[ROTATION, joint]):
                self._add_keys(group, np.full(len(samples), joint), np.array(samples))

    def _add_keys(self, group: list[int], joints: Ints, samples: Ints) -> None:
        for index in group:
            self._is_key[index, joints, samples] = True
            self._channels[index].make_exact(joints, samples)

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

    def _worst_sample_of_each_line(self, group: list[int], excess: Floats) -> tuple[Ints, Ints]:
        """Return the joint and the sample of the largest `excess` (joints, samples) on each line that has any."""
        joints, samples = np.nonzero(excess)
        worst_first = np.argsort(-excess[joints, samples], kind="stable")
        joints, samples = joints[worst_first], samples[worst_first]
        key_before, _ = keys_around(self._is_key[group[0]])
        line_numbers = joints * len(self._times) + key_before[joints, samples]
        _, first_of_each_line = np.unique(line_numbers, return_index=True)
        return joints[first_of_each_line], samples[first_of_each_line]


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
