"""The keys of one clip while they are being fitted."""

import itertools

import numpy as np

from ..linalg.arrays import Flags, Floats, Ints, floats
from ..linalg.transform_stack import NO_PARENT
from . import budget
from .channel_error import Straight, of_rotations
from .encoding import Encoding, JointTracks, Track
from .sampling import UNSEEN_ERROR
from .simplify import Curves, choose_keys, keys_around
from .timeline import Timeline, time_stamps
from .wide_rotations import HALF_TURN, distance_turned

FIT_LIMIT = 1 - UNSEEN_ERROR
"""The share of the tolerance that the keys may use up at the samples."""
_STILL = 2e-3
_SHORTEST_HOLD = 0.1
_POSITION, _ROTATION, _SCALE = range(3)


class Keying:
    def __init__(
        self, timeline: Timeline, turned: Floats, parents: list[int], leverage: budget.Leverage, encoding: Encoding
    ) -> None:
        """`turned` has the timeline's rotations as the format interpolates them."""
        self._times, self._parents, self._leverage = timeline.times, parents, leverage
        local, self._rotations = timeline.local, timeline.local.rotation
        channels = local.position, turned, local.scale
        metrics: list[type[Straight]] = [Straight, of_rotations(turned), Straight]
        self._channels = [
            Curves(values, self._times, metric, largest, _STILL)
            for values, metric, largest in zip(channels, metrics, leverage.largest, strict=True)
        ]
        self._steps = np.stack([self._steps_of(index, timeline.instants) for index in range(3)])
        self._share_budget()
        self._stamps = self._times if encoding.tick else self._time_stamps()

        self._groups = [[_POSITION, _ROTATION, _SCALE]] if encoding.shares_times else [[0], [1], [2]]
        self._keyed = np.zeros((3, len(parents), len(self._times)), dtype=bool)
        for index in (_POSITION, _ROTATION):
            self._channels[index].overshoot_arcs()
        for group in self._groups:
            required = np.any([self._required_keys(index) for index in group], axis=0)
            self._keyed[group] = choose_keys([self._channels[index] for index in group], self._times, required)
        self._split_wide_turns()

    def tracks(self) -> list[JointTracks]:
        def track(index: int, joint: int) -> Track:
            keys = np.flatnonzero(self._keyed[index, joint])
            return Track(
                self._stamps[keys], self._channels[index].key_values(joint, keys), arrivals[index, joint, keys]
            )

        arrivals = np.pad(self._steps, ((0, 0), (0, 0), (1, 0)))

        return [JointTracks(*(track(index, joint) for index in range(3))) for joint in range(len(self._parents))]

    def tighten(self, angle_excess: Floats, distance_excess: Floats) -> bool:
        """Add a key to the channel that is most to blame for each excess. False if none can help."""
        misses = np.stack([each.misses(keyed) for each, keyed in zip(self._channels, self._keyed, strict=True)])
        on_distance = misses * self._leverage.on_distance
        # Uneven scale turns the children, so an angle can be the fault of a scale.
        on_angle = misses * self._leverage.on_angle
        on_angle[_SCALE] = on_distance[_SCALE]
        urgency = np.maximum(self._blamed(on_angle, angle_excess.T), self._blamed(on_distance, distance_excess.T))
        for group in self._groups:
            self._add_keys(group, *self._worst_of_each_line(group, urgency[group].max(axis=0)))
        return bool(urgency.any())

    def _steps_of(self, index: int, instants: Flags) -> Flags:
        """The instants in which a channel changes far faster than just before and just after."""
        changes = self._channels[index].steps
        if not instants.any():
            return np.zeros(changes.shape, dtype=bool)
        speeds = np.pad(changes / np.diff(self._times), ((0, 0), (1, 1)))
        sudden = speeds[:, 1:-1] > 4 * np.maximum(speeds[:, :-2], speeds[:, 2:])
        return np.asarray(instants & sudden & (changes * self._leverage.largest[index, :, 1:] > 0.1))

    def _share_budget(self) -> None:
        moving = floats([np.isin(np.arange(len(self._parents)), curves.rows) for curves in self._channels])
        bulges = np.stack([curves.bulges for curves in self._channels])
        bulges[self._steps[..., :-1] | self._steps[..., 1:]] = 0
        weights = budget.weights(self._parents, self._leverage, bulges, moving) / (0.98 * FIT_LIMIT)
        for curves, weight in zip(self._channels, weights, strict=True):
            curves.weights = weight

    def _time_stamps(self) -> Floats:
        changes = np.stack([curves.steps * curves.weights[:, 1:] for curves in self._channels])
        return time_stamps(self._times, changes.max(axis=(0, 1)) / np.diff(self._times), self._steps.any(axis=(0, 1)))

    def _required_keys(self, index: int) -> Flags:
        """Both ends of the clip, of each step and of each hold, so that a hidden or held bone stays so."""
        curves = self._channels[index]
        held = np.pad(curves.steps < 1e-9, ((0, 0), (1, 1)))
        changes = held[:, :-1] != held[:, 1:]
        joints, samples = np.nonzero(changes)
        starts, ends = samples[::2], samples[1::2]
        hidden = (index == _SCALE) & (curves.smallest(joints[::2], starts) < 1e-6)
        kept = np.repeat(hidden | (self._times[ends] - self._times[starts] >= _SHORTEST_HOLD), 2)

        required = np.zeros_like(changes)
        required[joints[kept], samples[kept]] = True
        required[:, [0, -1]] = True
        required[:, :-1] |= self._steps[index]
        required[:, 1:] |= self._steps[index]
        return np.asarray(required)

    def _split_wide_turns(self) -> None:
        curves = self._channels[_ROTATION]
        group = next(group for group in self._groups if _ROTATION in group)
        joints, samples = np.nonzero(self._keyed[_ROTATION])
        roughly = np.diff(np.cumsum(np.pad(curves.steps, ((0, 0), (1, 0))), axis=1, dtype=np.float64)[joints, samples])
        for joint in np.unique(joints[1:][roughly > 0.75 * HALF_TURN]):
            turned = distance_turned(self._rotations[:, [joint]])[:, 0]
            keys = np.flatnonzero(self._keyed[_ROTATION, joint]).tolist()
            while wide := [
                (start, end)
                for start, end in itertools.pairwise(keys)
                if end > start + 1 and turned[end] - turned[start] >= HALF_TURN
            ]:
                for start, end in wide:
                    first, last = turned[[start, end]]
                    marks = np.linspace(first, last, int((last - first) / (0.95 * HALF_TURN)) + 2)[1:-1]
                    samples = np.clip(np.searchsorted(turned, marks - 1e-6), start + 1, end - 1)
                    self._add_keys(group, np.full_like(samples, joint), samples)
                keys = np.flatnonzero(self._keyed[_ROTATION, joint]).tolist()

    def _add_keys(self, group: list[int], joints: Ints, samples: Ints) -> None:
        for index in group:
            self._keyed[index, joints, samples] = True
            self._channels[index].pin(joints, samples)

    def _blamed(self, costs: Floats, excess: Floats) -> Floats:
        """Each excess, moved to the channel at or above its joint that costs the most at that sample."""
        worst, channel = costs.max(axis=0), costs.argmax(axis=0)
        culprit = np.indices(worst.shape)[0]
        for joint, parent in enumerate(self._parents):
            if parent != NO_PARENT:
                inherits = worst[parent] > worst[joint]
                for array in (worst, channel, culprit):
                    array[joint, inherits] = array[parent, inherits]
        urgency = np.zeros_like(costs)
        over = (excess > 0) & (worst > 1e-4)
        np.maximum.at(urgency, (channel[over], culprit[over], np.nonzero(over)[1]), excess[over])
        return urgency

    def _worst_of_each_line(self, group: list[int], urgency: Floats) -> tuple[Ints, Ints]:
        joints, samples = np.nonzero(urgency)
        order = np.argsort(-urgency[joints, samples], kind="stable")
        joints, samples = joints[order], samples[order]
        lines = joints * len(self._times) + keys_around(self._keyed[group[0]])[0][joints, samples]
        first = np.unique(lines, return_index=True)[1]
        return joints[first], samples[first]
