"""Fits linear keys to a sampled clip, and measures how well the game will play them.

The fitter makes a first choice of keys, has the format write them, and replays the written numbers by the game's rules.
It compares that with Blender's pose at every sample, adds keys where the error is too large, and replays again. What is
still over the tolerance at the end becomes a finding.

Some error is unavoidable: position, rotation and scale cannot express a sheared pose, however many keys there are. The
fitter measures that error first, and spends no keys on it.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from ..files import json_write
from ..files.json_read import Json
from ..linalg import rotations, transform_stack
from ..linalg.arrays import Floats, Ints, floats, normalized, surrounding_keys
from ..linalg.transform_stack import NO_PARENT
from ..model.clip import Clip, Loop
from ..report import codes
from ..report.findings import ClipResult, Finding, Place, Report, Worst
from ..report.templates import frame_text
from . import budget
from .encoding import Encoding
from .key_selection import ERROR_AT_SAMPLES, KeySelection
from .pose_error import PoseErrorMeter, Tolerance
from .samples import batch_slices
from .sampling import Motion
from .skeleton import LocalPoses, Skeleton
from .timeline import Timeline
from .wide_rotations import wide_rotations_within_ticks

_MOST_REPLAYS = 40
_ROOM_ABOVE_UNAVOIDABLE = 0.03
"""The keys may always add so many tolerances to the unavoidable error."""
_SAME_LENGTH_SECONDS = 1e-4
_MOST_ERROR_OF_A_GRID = 0.8
"""A grid is tried if keys on all its times would be off by no more than so many tolerances."""

_Attempt = tuple[Timeline, KeySelection, Ints | None]
"""The samples to measure at, a first choice of keys, and the samples that can be keys unless all can."""


@dataclass(frozen=True, eq=False)
class _Errors:
    """The errors of a clip in tolerances, with shape (samples, joints), and the time of each sample."""

    times: Floats
    angles: Floats
    distances: Floats

    @property
    def largest(self) -> Floats:
        return np.maximum(self.angles, self.distances)


class ClipFitter:
    """Fits one clip of one skeleton for one encoding."""

    def __init__(self, clip: Clip[object], skeleton: Skeleton, encoding: Encoding, report: Report) -> None:
        self._clip = clip
        self._skeleton = skeleton
        self._encoding = encoding
        self._report = report
        self._tolerance = Tolerance(clip.tolerance)
        self._meter = PoseErrorMeter(skeleton, self._tolerance)

    def fit(self, motion: Motion, identifier: str, grids: Sequence[int] = ()) -> tuple[Json, ClipResult]:
        """Return the clip as the format writes it, and its measured error. Its findings go to the report.

        `grids` has rising numbers of even times in a second, among which the clip's end is. The keys lie on the times
        of one of these, as coarse as will do, unless none meets the tolerance.
        """
        skeleton, tick = self._skeleton, self._encoding.tick
        poses = skeleton.poses_float32(motion.samples)
        sampled = Timeline(motion.times, poses, skeleton.local_poses(motion.samples), motion.unsplittable)
        sampled = self._check_and_close_loop(sampled)
        if tick:
            self._report.add(*wide_rotations_within_ticks(self._clip, skeleton, sampled, tick))

        is_exact = skeleton.has_exact_local_poses(motion.samples)
        for timeline, keys, candidates in chain(self._keys_on_grids(sampled, grids), self._free_keys(sampled)):
            unavoidable = self._unavoidable_errors(timeline, is_exact)
            written, errors, is_within_limits = self._write_within_limits(timeline, keys, candidates, unavoidable)
            if is_within_limits:
                break
        self._report.add(*self._over_tolerance_findings(errors, unavoidable))
        if motion.unresolved_frame is not None:
            self._report.add(self._jitter_finding(motion.unresolved_frame))

        angle, distance = self._worst(errors)
        angle_between_ticks = distance_between_ticks = None
        if tick:
            angle_between_ticks, distance_between_ticks = self._check_between_ticks(sampled, timeline, written)
        result = ClipResult(
            name=self._clip.source,
            identifier=identifier,
            length=round(float(timeline.times[-1]), 6),
            keys=self._encoding.count_keys(written),
            bytes=len(json_write.encode(written)),
            angle=angle,
            distance=distance,
            angle_between_ticks=angle_between_ticks,
            distance_between_ticks=distance_between_ticks,
        )
        return written, result

    def _check_and_close_loop(self, timeline: Timeline) -> Timeline:
        """Return the timeline, closed exactly if it is a loop whose ends match. Report ends that do not suit Loop."""
        clip = self._clip
        gaps = self._meter.errors(timeline.poses[..., :1], timeline.poses[..., -1:])[0]
        ends_match = gaps.max() <= ERROR_AT_SAMPLES
        if clip.loop is Loop.LOOP:
            if ends_match:
                return timeline.with_closed_loop()
            bone = self._skeleton.names[int((gaps > ERROR_AT_SAMPLES).argmax())]
            template = (
                'The clip "{clip}" loops, but the bone "{bone}" does not end in the pose that it starts in. '
                "It will jump each time the clip starts again."
            )
            args = {"clip": clip.source, "bone": bone}
            place: Place = {"bone": bone, "clip": clip.source, "frame": clip.last_frame}
            self._report.add(codes.LOOP_SEAM(template, args=args, magnitude=gaps.max() * clip.tolerance, **place))
        elif ends_match and clip.loop_is_guessed and not clip.happens_once:
            template = 'The clip "{clip}" ends in the pose that it starts in, but it is exported to play only once.'
            self._report.add(codes.COULD_LOOP(template, args={"clip": clip.source}, clip=clip.source))
        return timeline

    def _keys_on_grids(self, sampled: Timeline, grids: Sequence[int]) -> Iterator[_Attempt]:
        """Yield a first choice of keys on the coarsest grid that looks fine enough, and then on the finest."""
        if not grids or len(sampled.times) < 2:
            return
        encoding, parents = self._encoding, self._skeleton.parents
        error = self._error_between(*sampled.with_grid(grids[0]))
        # Twice the keys leave a quarter of the error on a curve.
        needed = grids[0] if error <= _MOST_ERROR_OF_A_GRID else grids[0] * math.sqrt(2 * error / _MOST_ERROR_OF_A_GRID)
        for rate in dict.fromkeys([next((each for each in grids if each >= needed), grids[-1]), grids[-1]]):
            timeline, candidates = sampled.with_grid(rate)
            coarse = timeline.only(candidates)
            values = encoding.rotation_values(timeline.local.rotation)[candidates]
            sensitivity = budget.sensitivity_of(parents, coarse.local, self._meter)
            yield timeline, KeySelection(coarse, values, parents, sensitivity, encoding), candidates

    def _error_between(self, timeline: Timeline, keys: Ints) -> float:
        """Return the largest error, in tolerances, that keys on all these samples would add to the unavoidable one."""
        before, after, shares = surrounding_keys(timeline.times, timeline.times[keys])
        local, weights = timeline.local, shares[:, None, None]
        position, rotation, scale = (
            floats(values[keys[before]] * (1 - weights) + values[keys[after]] * weights)
            for values in (local.position, local.rotation, local.scale)
        )
        straight = replace(timeline, local=LocalPoses(position, normalized(rotation), scale))
        errors = self._unavoidable_errors(straight, has_exact_local_poses=False).largest
        return float((errors - errors[keys].max(axis=0)).max())

    def _free_keys(self, sampled: Timeline) -> Iterator[_Attempt]:
        """Yield the timeline on which the encoding can have its keys, and the first choice of keys on it."""
        encoding, parents = self._encoding, self._skeleton.parents
        if encoding.tick:
            timeline = sampled.on_ticks(encoding.tick)
            sensitivity = budget.sensitivity_of(parents, timeline.local, self._meter)
            rotation_values = encoding.rotation_values(timeline.local.rotation)
        else:
            sensitivity = budget.sensitivity_of(parents, sampled.local, self._meter)
            timeline, rotation_values = sampled.refined_for(encoding, sensitivity.largest[budget.ROTATION].max(axis=1))
            if timeline is not sampled:
                sensitivity = budget.sensitivity_of(parents, timeline.local, self._meter)
        yield timeline, KeySelection(timeline, rotation_values, parents, sensitivity, encoding), None

    def _write_within_limits(
        self, timeline: Timeline, keys: KeySelection, candidates: Ints | None, unavoidable: _Errors
    ) -> tuple[Json, _Errors, bool]:
        """Add keys for as long as they are needed and can help. Return the clip, its errors, and if they are small."""
        angle_limits = _error_limits(unavoidable.angles)
        distance_limits = _error_limits(unavoidable.distances)
        for _ in range(_MOST_REPLAYS):
            written = self._encoding.write(keys.tracks())
            errors = self._replay(timeline, written)
            angle_excess: Floats = errors.angles - angle_limits
            distance_excess: Floats = errors.distances - distance_limits
            if max(angle_excess.max(), distance_excess.max()) <= 0:
                return written, errors, True
            if candidates is not None:
                angle_excess = _largest_around(candidates, angle_excess)
                distance_excess = _largest_around(candidates, distance_excess)
            if not keys.add_keys_for(angle_excess, distance_excess):
                break
        return written, errors, False

    def _replay(self, timeline: Timeline, written: Json) -> _Errors:
        """Return the errors of the written clip, as the game plays it at each sample of the timeline."""
        player = self._encoding.player(written)
        return self._measure(timeline, lambda batch: player(timeline.times[batch]))

    def _unavoidable_errors(self, timeline: Timeline, has_exact_local_poses: bool) -> _Errors:
        """Return the errors that would remain with a key on every sample."""
        local = timeline.local

        def poses_from_local(batch: slice) -> Floats:
            linear = rotations.to_matrix_components_first(local.rotation[batch].T) * local.scale[batch].T
            stack = transform_stack.from_parts(local.position[batch].T, linear)
            return transform_stack.to_model_space(stack, self._skeleton.parents)

        if has_exact_local_poses:
            # Only the last sample can be off, because closing a loop replaces it.
            return self._measure(timeline, poses_from_local, first_sample=len(timeline.times) - 1)
        return self._measure(timeline, poses_from_local)

    def _measure(self, timeline: Timeline, poses_of: Callable[[slice], Floats], first_sample: int = 0) -> _Errors:
        """Return the errors of the stacks that `poses_of` gives for batches of samples. Earlier samples get zero."""
        joint_count, sample_count = len(self._skeleton.joints), len(timeline.times)
        # The meter's results lie in memory joint by joint, and copying them is faster into the same layout.
        angles = np.zeros((sample_count, joint_count), order="F")
        distances = np.zeros((sample_count, joint_count), order="F")
        for batch in batch_slices(sample_count, joint_count, first_sample):
            true = timeline.poses[..., batch]
            played = poses_of(batch).astype(np.float32, copy=False)
            angles[batch] = self._meter.angles(true, played)
            distances[batch] = self._meter.distances(true, played)
        return _Errors(timeline.times, angles, distances)

    def _worst(self, errors: _Errors) -> tuple[Worst, Worst]:
        """Return the largest angle in degrees and the largest distance in pixels, each with its bone and time."""

        def worst(in_tolerances: Floats, tolerance: float) -> Worst:
            sample, joint = np.unravel_index(in_tolerances.argmax(), in_tolerances.shape)
            time = float(errors.times[sample])
            error = round(float(in_tolerances[sample, joint]) * tolerance, 5)
            return Worst(error, self._skeleton.names[joint], round(time, 6), self._clip.frame_at(time))

        return worst(errors.angles, self._tolerance.degrees), worst(errors.distances, self._tolerance.pixels)

    def _over_tolerance_findings(self, errors: _Errors, unavoidable: _Errors) -> Iterator[Finding]:
        """Yield a warning for each joint that is over the tolerance, unless it only inherits that from its parent."""
        clip = self._clip
        largest = errors.largest
        is_over = largest.max(axis=0) > 1
        for joint, parent in enumerate(self._skeleton.parents):
            if not is_over[joint] or (parent != NO_PARENT and is_over[parent]):
                continue
            sample = int(largest[:, joint].argmax())
            bone = self._skeleton.names[joint]
            frame = clip.frame_at(float(errors.times[sample]))
            args = {
                "clip": clip.source,
                "bone": bone,
                "frame": frame_text(frame),
                "degrees": f"{errors.angles[sample, joint] * self._tolerance.degrees:.2f}",
                "pixels": f"{errors.distances[sample, joint] * self._tolerance.pixels:.2f}",
            }
            magnitude = largest[sample, joint] * clip.tolerance
            if unavoidable.largest[sample, joint] > ERROR_AT_SAMPLES / 2:
                template = (
                    'In the clip "{clip}", the bone "{bone}" will be off by {degrees}° and {pixels} px at frame '
                    "{frame}. It is sheared there or undoes its parent's scale, and keys cannot hold such a pose."
                )
                yield codes.POSE_NOT_HELD(
                    template, args=args, magnitude=magnitude, bone=bone, clip=clip.source, frame=frame
                )
            else:
                template = (
                    'In the clip "{clip}", the bone "{bone}" will be off by {degrees}° and {pixels} px at frame '
                    "{frame}. It moves too fast there for keys with rounded times and values to follow it."
                )
                yield codes.OVER_TOLERANCE(
                    template, args=args, magnitude=magnitude, bone=bone, clip=clip.source, frame=frame
                )

    def _jitter_finding(self, frame: float) -> Finding:
        return codes.OVER_TOLERANCE(
            'The clip "{clip}" jitters faster than it can be sampled, most of all near frame {frame}. '
            "Between the samples, it may be further off than the tolerance allows.",
            args={"clip": self._clip.source, "frame": frame_text(frame)},
            clip=self._clip.source,
            frame=frame,
        )

    def _check_between_ticks(self, sampled: Timeline, on_ticks: Timeline, written: Json) -> tuple[Worst, Worst]:
        """Return the worst angle and distance at all samples, and report what keys on ticks change about the clip."""
        clip = self._clip
        if on_ticks.times[-1] - sampled.times[-1] > _SAME_LENGTH_SECONDS:
            finding = codes.LENGTH_ON_TICK(
                'The clip "{clip}" is {length} s long. It must end on a tick, so it will last {played} s in the game.',
                args={"clip": clip.source, "length": f"{clip.length:.3f}", "played": f"{on_ticks.times[-1]:.2f}"},
                clip=clip.source,
            )
            self._report.add(finding)

        errors = self._replay(sampled, written)
        angle, distance = self._worst(errors)
        if errors.largest.max() > 1:
            finding = codes.BETWEEN_TICKS(
                "For the chosen Target, keys sit only on ticks, of which there are 20 a second. Between "
                'them, the clip "{clip}" will be off by up to {degrees}° at the bone "{angle_bone}", and by '
                'up to {pixels} px at the bone "{distance_bone}".',
                args={
                    "clip": clip.source,
                    "degrees": f"{angle.error:.2f}",
                    "angle_bone": angle.bone,
                    "pixels": f"{distance.error:.2f}",
                    "distance_bone": distance.bone,
                },
                magnitude=errors.largest.max() * clip.tolerance,
                bone=angle.bone,
                clip=clip.source,
                frame=angle.frame,
            )
            self._report.add(finding)
        return angle, distance


def _largest_around(samples: Ints, excess: Floats) -> Floats:
    """Return, for each of some samples, the largest `excess` from the one before it to the one after it."""
    after = np.maximum.reduceat(excess, samples, axis=0)
    return np.asarray(np.maximum(after, np.concatenate([after[:1], after[:-1]])))


def _error_limits(unavoidable: Floats) -> Floats:
    """Return the error above which keys are added, given the unavoidable error. Both are in tolerances.

    Where the tolerance can still be met, the keys get only the room that is left. Where it cannot, they get their
    usual room on top of the unavoidable error.
    """
    where_reachable = np.maximum(ERROR_AT_SAMPLES, unavoidable + _ROOM_ABOVE_UNAVOIDABLE)
    return np.where(unavoidable < 1, where_reachable, unavoidable + ERROR_AT_SAMPLES)
