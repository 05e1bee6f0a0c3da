"""Fits a clip, replays the written numbers against Blender, tightens, and says what is left."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..files import json_write
from ..files.json_read import Json
from ..linalg import rotations, transform_stack
from ..linalg.arrays import Floats
from ..linalg.transform_stack import NO_PARENT
from ..model.clip import Clip, Loop
from ..report import codes
from ..report.findings import ClipResult, Finding, Report, Worst
from ..report.templates import frame_text
from . import budget
from .encoding import Encoding
from .key_selection import FIT_LIMIT, Keying
from .pose_error import Gauge, Tolerance
from .samples import stretches
from .sampling import Motion
from .skeleton import Skeleton
from .timeline import Timeline
from .wide_rotations import turns_within_a_tick

_MOST_REPLAYS = 40


@dataclass(frozen=True, eq=False)
class _Errors:
    """By sample and joint, with 1 at the tolerance."""

    times: Floats
    angles: Floats
    distances: Floats

    @property
    def largest(self) -> Floats:
        return np.maximum(self.angles, self.distances)


class ClipFitter:
    def __init__(self, clip: Clip[object], skeleton: Skeleton, encoding: Encoding, report: Report) -> None:
        self._clip, self._skeleton, self._encoding, self._report = clip, skeleton, encoding, report
        self._gauge = Gauge(skeleton, Tolerance(clip.tolerance))

    def fit(self, motion: Motion, identifier: str) -> tuple[Json, ClipResult]:
        """Return the clip as the format writes it, and its measured error. Its findings go to the report."""
        skeleton, encoding = self._skeleton, self._encoding
        poses = skeleton.short_poses(motion.samples)
        sampled = self._looped(Timeline(motion.times, poses, skeleton.local_poses(motion.samples), motion.instants))
        if encoding.tick:
            self._report.add(*turns_within_a_tick(self._clip, skeleton, sampled, encoding.tick))
            timeline = sampled.on_ticks(encoding.tick)
            leverage = budget.leverage(skeleton.parents, timeline.local, self._gauge)
            turned = encoding.rotation_values(timeline.local.rotation)
        else:
            leverage = budget.leverage(skeleton.parents, sampled.local, self._gauge)
            timeline, turned = sampled.smooth_enough(encoding, leverage.largest[1].max(axis=1))
            leverage = (
                leverage if timeline is sampled else budget.leverage(skeleton.parents, timeline.local, self._gauge)
            )

        floor = self._floor(timeline, skeleton.is_exact_for(motion.samples))
        keying = Keying(timeline, turned, skeleton.parents, leverage, encoding)
        for _ in range(_MOST_REPLAYS):
            written = encoding.write(keying.tracks())
            errors = self._errors(timeline, written)
            excess = errors.angles - _limit(floor.angles), errors.distances - _limit(floor.distances)
            if max(excess[0].max(), excess[1].max()) <= 0 or not keying.tighten(*excess):
                break

        self._report.add(*self._shortfalls(errors, floor, motion))
        between_ticks = self._between_ticks(sampled, timeline, written) if encoding.tick else ()
        result = ClipResult(
            self._clip.source,
            identifier,
            round(float(timeline.times[-1]), 6),
            encoding.count_keys(written),
            len(json_write.encode(written)),
            *self._worst(errors),
            *between_ticks,
        )
        return written, result

    def _errors(self, timeline: Timeline, written: Json) -> _Errors:
        player = self._encoding.player(written)
        return self._measured(timeline, lambda rows: player(timeline.times[rows]))

    def _measured(self, timeline: Timeline, played: Callable[[slice], Floats], first_row: int = 0) -> _Errors:
        angles, distances = np.zeros((2, len(self._skeleton.joints), len(timeline.times))).swapaxes(1, 2)
        for rows in stretches(len(angles), angles.shape[1], first_row):
            both = timeline.planes[..., rows], played(rows).astype(np.float32, copy=False)
            angles[rows], distances[rows] = self._gauge.angles(*both), self._gauge.distances(*both)
        return _Errors(timeline.times, angles, distances)

    def _floor(self, timeline: Timeline, is_exact: bool) -> _Errors:
        """What a key on every sample would miss by. If the poses are exact, only a loop's closing can."""
        local = timeline.local

        def played(rows: slice) -> Floats:
            linear = rotations.matrix_planes(local.rotation[rows].T) * local.scale[rows].T
            return transform_stack.chain(
                transform_stack.composed(local.position[rows].T, linear), self._skeleton.parents
            )

        return self._measured(timeline, played, len(timeline.times) - 1 if is_exact else 0)

    def _worst(self, errors: _Errors) -> tuple[Worst, Worst]:
        def worst(shares: Floats, unit: float) -> Worst:
            sample, joint = np.unravel_index(shares.argmax(), shares.shape)
            time = float(errors.times[sample])
            error = round(float(shares[sample, joint]) * unit, 5)
            return Worst(error, self._skeleton.names[joint], round(time, 6), self._clip.frame_at(time))

        tolerance = self._gauge.tolerance
        return worst(errors.angles, tolerance.degrees), worst(errors.distances, tolerance.pixels)

    def _looped(self, timeline: Timeline) -> Timeline:
        clip = self._clip
        seam = self._gauge.errors(timeline.planes[..., :1], timeline.planes[..., -1:])[0]
        ends_match = seam.max() <= FIT_LIMIT
        if clip.loop is Loop.LOOP:
            if ends_match:
                return timeline.closed()
            bone = self._skeleton.names[int((seam > FIT_LIMIT).argmax())]
            message = f'"{clip.source}" loops, but bone "{bone}" does not end as it starts, so it will jump.'
            self._report.add(codes.LOOP_SEAM(message, bone=bone, clip=clip.source, frame=clip.last_frame))
        elif ends_match and clip.loop_is_guessed:
            message = f'"{clip.source}" ends as it starts, and is exported to play once.'
            self._report.add(codes.COULD_LOOP(message, clip=clip.source))
        return timeline

    def _shortfalls(self, errors: _Errors, floor: _Errors, motion: Motion) -> Iterator[Finding]:
        clip, tolerance = self._clip, self._gauge.tolerance
        largest = errors.largest
        over = largest.max(axis=0) > 1
        for joint, parent in enumerate(self._skeleton.parents):
            # A child merely inherits the fault, so only the first joint down each chain is named.
            if not over[joint] or (parent != NO_PARENT and over[parent]):
                continue
            sample, bone = int(largest[:, joint].argmax()), self._skeleton.names[joint]
            frame = clip.frame_at(float(errors.times[sample]))
            message = (
                f'In "{clip.source}" at frame {frame_text(frame)}, bone "{bone}" is '
                f"{errors.angles[sample, joint] * tolerance.degrees:.2f}° and "
                f"{errors.distances[sample, joint] * tolerance.pixels:.2f} px from Blender's pose, because "
            )
            if floor.largest[sample, joint] > FIT_LIMIT / 2:
                code, why = (codes.POSE_NOT_HELD, "it is sheared or undoes its parent's scale, which no key can hold.")
            else:
                code, why = (codes.OVER_TOLERANCE, "it moves faster than the file's times and digits can follow.")
            yield code(message + why, bone=bone, clip=clip.source, frame=frame)
        if (frame_missed := motion.unresolved_frame) is not None:
            yield codes.OVER_TOLERANCE(
                f'"{clip.source}" jitters faster than it can be sampled, most of all near frame '
                f"{frame_text(frame_missed)}, so its error between samples is unknown.",
                clip=clip.source,
                frame=frame_missed,
            )

    def _between_ticks(self, sampled: Timeline, ticks: Timeline, written: Json) -> tuple[Worst, Worst]:
        clip = self._clip
        if ticks.times[-1] - sampled.times[-1] > 1e-4:
            message = f'"{clip.source}" is {clip.length:.3f} s long, and ends on the tick at {ticks.times[-1]:.2f} s.'
            self._report.add(codes.LENGTH_ON_TICK(message, clip=clip.source))
        errors = self._errors(sampled, written)
        angle, distance = self._worst(errors)
        if errors.largest.max() > 1:
            self._report.add(
                codes.BETWEEN_TICKS(
                    f'Between ticks, "{clip.source}" is up to {angle.error:.2f}° (bone "{angle.bone}") and '
                    f'{distance.error:.2f} px (bone "{distance.bone}") from Blender\'s pose.',
                    bone=angle.bone,
                    clip=clip.source,
                    frame=angle.frame,
                )
            )
        return angle, distance


def _limit(floor: Floats) -> Floats:
    """Where even a key on every sample would miss, more keys are not spent on the miss."""
    return np.where(floor < 1, np.maximum(FIT_LIMIT, floor + 0.03), floor + FIT_LIMIT)
