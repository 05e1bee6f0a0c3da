"""Fits linear keys to a sampled clip, and measures how well the game will play them.

The fitter makes a first choice of keys, has the format write them, and replays the written numbers by the game's rules.
It compares that with Blender's pose at every sample, adds keys where the error is too large, and replays again. What is
still over the tolerance at the end becomes a finding.

Some error is unavoidable: position, rotation and scale cannot express a sheared pose, however many keys there are. The
fitter measures that error first, and spends no keys on it.

A long clip comes in windows, which wait on a `Shelf`. Every step then goes through them one at a time.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..files import json_write
from ..files.json_read import Json
from ..linalg import rotations, transform_stack
from ..linalg.arrays import Floats, Ints, dots, floats, normalized, surrounding_keys
from ..model.clip import Clip, Loop
from ..report import codes
from ..report.findings import ClipResult, Finding, Place, Report
from ..report.templates import frame_text
from ..steps import Steps, as_part, finish
from .attempts import Attempt, Window
from .clip_errors import Errors, WorstErrors
from .encoding import Encoding, Player
from .keys.first_choice import ERROR_AT_SAMPLES
from .keys.selection import KeySelection, first_selection
from .pose_error import PoseErrorMeter, Tolerance
from .samples import batch_slices
from .sampling import Motion
from .shelf import Shelf
from .skeleton import LocalPoses, Skeleton
from .timeline import Timeline, tick_times
from .wide_rotations import wide_rotations_within_ticks

_MOST_REPLAYS = 40
_ROOM_ABOVE_UNAVOIDABLE = 0.03
"""The keys may always add so many tolerances to the unavoidable error."""
_SAME_LENGTH_SECONDS = 1e-4
_MOST_ERROR_OF_A_GRID = 0.8
"""A grid is tried if keys on all its times would be off by no more than so many tolerances."""


class ClipFitter:
    """Fits one clip of one skeleton for one encoding."""

    def __init__(self, clip: Clip[object], skeleton: Skeleton, encoding: Encoding, report: Report) -> None:
        self._clip = clip
        self._skeleton = skeleton
        self._encoding = encoding
        self._report = report
        self._meter = PoseErrorMeter(skeleton, Tolerance(clip.tolerance))
        self._shelf = Shelf()
        self._sampled: list[Callable[[], Timeline]] = []
        """For each window, the function that returns its samples."""
        self._last_rotation: Floats | None = None
        self._has_exact_local_poses = True
        self._unresolved_frame: float | None = None

    def fit(self, motion: Motion, identifier: str) -> tuple[Json, ClipResult]:
        """Fit a motion that was sampled whole, and return what `fitting` does."""
        self.add(motion)
        return finish(self.fitting(identifier))

    def add(self, motion: Motion) -> None:
        """Take the motion of the whole clip, or of its next window."""
        skeleton = self._skeleton
        local = skeleton.local_poses(motion.samples)
        if self._last_rotation is not None:
            signs = np.where(dots(local.rotation[0], self._last_rotation) < 0, -1, 1)
            local = replace(local, rotation=local.rotation * signs[:, None])
        self._last_rotation = local.rotation[-1].copy()
        timeline = Timeline(motion.times, skeleton.poses_float32(motion.samples), local, motion.unsplittable)
        self._sampled.append((lambda: timeline) if motion.is_whole else self._shelf.put(timeline))
        self._has_exact_local_poses &= skeleton.has_exact_local_poses(motion.samples)
        if self._unresolved_frame is None:
            self._unresolved_frame = motion.unresolved_frame

    def fitting(self, identifier: str, grids: Sequence[int] = ()) -> Steps[tuple[Json, ClipResult]]:
        """Return the clip as the format writes it, and its measured error. Its findings go to the report.

        `grids` has rising numbers of even times in a second, among which the clip's end is. The keys lie on the times
        of one of these, as coarse as will do, unless none meets the tolerance.
        """
        skeleton, encoding = self._skeleton, self._encoding
        self._check_and_close_loop()
        length = float(self._sampled[-1]().times[-1])
        if encoding.tick:
            windows = (timeline() for timeline in self._sampled)
            self._report.add(*wide_rotations_within_ticks(self._clip, skeleton, windows, encoding.tick))

        for rate in [*self._rates_to_try(grids if length else ()), None]:
            attempt = Attempt(self._sampled, skeleton.parents, self._meter, encoding, rate)
            groups = yield from as_part(attempt.by_joints(), 0, 3)
            keys = yield from as_part(first_selection(groups, skeleton.parents, encoding), 1, 3)
            written, errors, is_within_limits = yield from as_part(self._write_within_limits(attempt, keys), 2, 3)
            if is_within_limits:
                break
        # A long clip needs the room for its text.
        del keys, groups
        self._report.add(*errors.over_tolerance_findings())
        if self._unresolved_frame is not None:
            self._report.add(self._jitter_finding(self._unresolved_frame))

        between_ticks = None
        if encoding.tick:
            between_ticks = self._errors_between_ticks(encoding.player(written))
            sampled_length, length = length, float(tick_times(length, encoding.tick)[-1])
            self._report.add(*self._length_findings(sampled_length, length), *between_ticks.between_ticks_findings())
        result = ClipResult(
            self._clip.source,
            identifier,
            round(length, 6),
            encoding.count_keys(written),
            json_write.size_of(written),
            *errors.worst(),
            *(between_ticks.worst() if between_ticks else ()),
        )
        return written, result

    def _check_and_close_loop(self) -> None:
        """Close a loop exactly if its ends match. Report ends that do not suit the clip's Loop."""
        clip, start, end = self._clip, self._sampled[0](), self._sampled[-1]()
        gaps = self._meter.errors(start.poses[..., :1], end.poses[..., -1:])[0]
        ends_match = gaps.max() <= ERROR_AT_SAMPLES
        if clip.loop is Loop.LOOP and ends_match:
            closed = end.ending_as(start)
            self._sampled[-1] = self._shelf.put(closed) if len(self._sampled) > 1 else lambda: closed
        elif clip.loop is Loop.LOOP:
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

    def _rates_to_try(self, grids: Sequence[int]) -> list[int]:
        """Return the coarsest grid that looks fine enough, and then the finest."""
        if not grids:
            return []
        error = max(self._error_between(*timeline().with_grid(grids[0])) for timeline in self._sampled)
        # Twice the keys leave a quarter of the error on a curve.
        needed = grids[0] if error <= _MOST_ERROR_OF_A_GRID else grids[0] * math.sqrt(2 * error / _MOST_ERROR_OF_A_GRID)
        return list(dict.fromkeys([next((each for each in grids if each >= needed), grids[-1]), grids[-1]]))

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

    def _write_within_limits(self, attempt: Attempt, keys: KeySelection) -> Steps[tuple[Json, WorstErrors, bool]]:
        """Add keys for as long as they are needed and can help. Return the clip, its errors, and if they are small."""
        for replay in range(_MOST_REPLAYS):
            written = self._encoding.write(keys.tracks())
            player, worst = self._encoding.player(written), WorstErrors(self._clip, self._skeleton)
            is_within_limits = True
            for number, window in enumerate(attempt.windows()):
                if len(self._sampled) > 1:
                    # Most clips need only one replay.
                    yield 1 if replay else number / len(self._sampled)
                is_within_limits &= self._check_window(window, player, keys, worst)
            if is_within_limits or not keys.add_wanted_keys():
                break
        return written, worst, is_within_limits

    def _check_window(self, window: Window, player: Player, keys: KeySelection, worst: WorstErrors) -> bool:
        """Replay one window, and return whether its errors are small. If they are not, tell the `keys`."""
        timeline = window.timeline
        unavoidable = self._unavoidable_errors(timeline, self._has_exact_local_poses)
        errors = self._replay(timeline, player)
        worst.add(timeline.times, errors, unavoidable)
        angle_excess: Floats = errors.angles - _error_limits(unavoidable.angles)
        distance_excess: Floats = errors.distances - _error_limits(unavoidable.distances)
        if max(angle_excess.max(), distance_excess.max()) <= 0:
            return True
        if window.candidates is not None:
            angle_excess = _largest_around(window.candidates, angle_excess)
            distance_excess = _largest_around(window.candidates, distance_excess)
        keys.note_excess(window.curves, angle_excess, distance_excess)
        return False

    def _replay(self, timeline: Timeline, player: Player) -> Errors:
        """Return the errors of the written clip, as the game plays it at each sample of the timeline."""
        return self._measure(timeline, lambda batch: player(timeline.times[batch]))

    def _unavoidable_errors(self, timeline: Timeline, has_exact_local_poses: bool) -> Errors:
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

    def _measure(self, timeline: Timeline, poses_of: Callable[[slice], Floats], first_sample: int = 0) -> Errors:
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
        return Errors(angles, distances)

    def _jitter_finding(self, frame: float) -> Finding:
        return codes.OVER_TOLERANCE(
            'The clip "{clip}" jitters faster than it can be sampled, most of all near frame {frame}. '
            "Between the samples, it may be further off than the tolerance allows.",
            args={"clip": self._clip.source, "frame": frame_text(frame)},
            clip=self._clip.source,
            frame=frame,
        )

    def _errors_between_ticks(self, player: Player) -> WorstErrors:
        """Return the errors at all samples, of a clip whose keys are on ticks."""
        worst = WorstErrors(self._clip, self._skeleton)
        for timeline in (window() for window in self._sampled):
            worst.add(timeline.times, self._replay(timeline, player))
        return worst

    def _length_findings(self, sampled: float, played: float) -> Iterator[Finding]:
        clip = self._clip
        if played - sampled > _SAME_LENGTH_SECONDS:
            yield codes.LENGTH_ON_TICK(
                'The clip "{clip}" is {length} s long. It must end on a tick, so it will last {played} s in the game.',
                args={"clip": clip.source, "length": f"{clip.length:.3f}", "played": f"{played:.2f}"},
                clip=clip.source,
            )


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
