"""Samples a clip from Blender and has an exporter fit it, unless the cache has the result already.

An exporter hands over a job: a `functools.partial` of a module's function, with plain data as its arguments. The job
sees nothing else, so those arguments and the state of the rig are all that the cache's key has to cover.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np

from ..core.cache import entries
from ..core.files.json_read import Json
from ..core.model.clip import Clip
from ..core.motion.samples import Samples
from ..core.motion.sampling import Motion
from ..core.motion.skeleton import Skeleton
from ..core.motion.wide_rotations import Travel
from ..core.motion.windows import Overview
from ..core.report import codes
from ..core.report.findings import BlockrigError, Finding, Report
from ..core.report.templates import listed
from ..core.steps import Steps
from ..scene.compare.frames import extreme_pose_frames
from ..scene.read.clips import ClipEntry
from ..scene.rig import Rig
from .settings import ExportSettings

_LEAST_MOVEMENT = 1e-4
"""A bone stands still if no number of its transform changes by more than this."""
_MOST_LISTED = 3


class Sample(Protocol):
    """What a job calls, once, to get the motion of its clip."""

    def __call__(self, take_window: Callable[[Motion], object]) -> Steps[Motion]:
        """Hand each window to `take_window`, and return an overview of the clip. A short clip is one window."""


Job = Callable[[Sample, Report], Steps[Json]]
"""Returns all that the exporter needs of a clip's motion. Its findings and its measured errors go to the report."""


@dataclass(frozen=True)
class Outcome:
    """The result of a job, and its report."""

    content: Json
    report: Report


class ClipRunner:
    """Runs the jobs for one rig's clips. `skeleton` decides how densely they are sampled.

    `tick` is the time in seconds between the only times at which the format can have keys.
    """

    def __init__(
        self, rig: Rig, skeleton: Skeleton, settings: ExportSettings, report: Report, tick: float | None = None
    ) -> None:
        self._rig = rig
        self._skeleton = skeleton
        self._report = report
        self._tick = tick
        self._refuses_wide_turns = (settings.wide_rotations or rig.stored.wide_rotations) == "error"

    def run(self, entry: ClipEntry, clip: Clip[object], job: Job) -> Steps[Outcome | None]:
        """Return the outcome of a job. If that raises an error, report it with the job's findings and return None.

        The findings about the keys in Blender, such as a turn of 180°, go straight to the runner's report.
        """
        yield 0
        rig = self._rig
        if entry.action:
            self._report.add(*rig.action_findings(entry.action))
        is_compared = rig.changes.has_anything_to_compare
        key = rig.cache_key(entry, clip, job, self._skeleton, self._tick, self._refuses_wide_turns, is_compared)
        record = key and entries.load(key)
        if not record:
            about_keys, about_fit, pose_frames = Report(), Report(), list[float]()
            try:
                content = yield from job(partial(self._sample, entry, clip, about_keys, pose_frames), about_fit)
            except BlockrigError as error:
                for report in (about_keys, about_fit, error.report):
                    self._report.merge(report)
                return None
            record = [content, about_keys.to_json(), about_fit.to_json(), pose_frames]
            if key:
                entries.save(key, record)

        content, keys_json, fit_json, pose_frames = record
        self._report.merge(Report.from_json(keys_json))
        if is_compared:
            rig.changes.add_clip(entry, clip, pose_frames)
        return Outcome(content, Report.from_json(fit_json))

    def _sample(
        self,
        entry: ClipEntry,
        clip: Clip[object],
        report: Report,
        pose_frames: list[float],
        take_window: Callable[[Motion], object],
    ) -> Steps[Motion]:
        travel, overview = Travel(clip, self._skeleton), Overview(clip)
        with closing(self._rig.windows(entry, clip, self._skeleton, self._tick)) as windows:
            for window in windows:
                travel.add(window)
                overview.add(window)
                take_window(window)
                if not window.is_whole:
                    yield float(window.times[-1]) / clip.length
        motion = overview.motion()
        report.add(*travel.findings(self._refuses_wide_turns), *_only_controls_move(clip, self._skeleton, motion))
        if self._rig.changes.has_anything_to_compare:
            pose_frames += extreme_pose_frames(motion)
        return motion


def of_key_poses(rig: Rig, entry: ClipEntry, summary: Callable[[Iterable[Samples]], Any]) -> Any:
    """Return the JSON that `summary` makes of a clip's poses on its frames and keys. It is cached as a job is."""
    try:
        key = rig.digester and rig.cache_key(entry, rig.read_clip(entry, None), summary)
    except BlockrigError:
        # The error is reported if and when the clip is exported.
        key = None
    result = entries.load(key) if key else None
    if result is None:
        result = summary(rig.key_poses(entry))
        if key:
            entries.save(key, result)
    return result


def _only_controls_move(clip: Clip[object], skeleton: Skeleton, motion: Motion) -> Iterator[Finding]:
    """Yield a warning if the clip moves bones in Blender, but none of those that are exported."""
    left_out = sorted(clip.keyed_bones.difference(skeleton.names))
    if not left_out:
        return
    moves = np.ptp(motion.samples.deformations, axis=-1).max(axis=(0, 1)) > _LEAST_MOVEMENT
    if moves.any() and not moves[[joint.bones[0] for joint in skeleton.joints]].any():
        template = (
            'The clip "{clip}" moves only bones that are not exported, so nothing will move in the game: {bones}.'
        )
        remedy = "Parent an object to those bones, or let them move other bones through a constraint."
        args = {"clip": clip.source, "bones": listed(left_out, _MOST_LISTED)}
        yield codes.MOSTLY_LOST(template, args=args, remedy=remedy, bone=left_out[0], clip=clip.source)
