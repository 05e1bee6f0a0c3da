"""The steps with clips that all exporters share: choosing them, and sampling them from Blender."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from ..core import names
from ..core.model import clip_selection
from ..core.model.clip import Clip
from ..core.model.clip_selection import ClipChoice, ClipSelection
from ..core.model.model import Model
from ..core.model.proportions import size_findings
from ..core.motion.sampling import Motion
from ..core.motion.skeleton import Skeleton, skeleton_of, with_ancestors
from ..core.motion.wide_rotations import wide_rotations
from ..core.report import codes
from ..core.report.findings import Finding, Report
from ..core.report.templates import listed
from ..scene import settings
from ..scene.read.clips import ClipEntry
from ..scene.rig import Rig
from .settings import ExportSettings

_Settings = TypeVar("_Settings")
_LEAST_MOVEMENT = 1e-4
"""A bone stands still if no number of its transform changes by more than this."""
_MOST_LISTED = 3


@dataclass(frozen=True)
class PlannedClip(Generic[_Settings]):
    """A clip that is going to be exported, with the identifier that it gets in the game."""

    entry: ClipEntry
    clip: Clip[_Settings]
    identifier: str


def select_clips(rig: Rig, choice: ClipChoice, entries: Sequence[ClipEntry]) -> ClipSelection[ClipEntry]:
    """Return which of the rig's clip `entries` are exported, along with the frame ranges that `choice` adds."""
    ranges = []
    if choice.scene_clip:
        ranges.append(ClipEntry(choice.scene_clip, None))
    if choice.nla_clip:
        ranges.append(ClipEntry(choice.nla_clip, None, spans_nla=True))
    selection = clip_selection.select(entries, ranges, choice.names, rig.name)
    if not choice.nla_clip or rig.has_nla_strips():
        return selection

    no_strips = codes.NO_CLIPS(
        '"{armature}" has no unmuted NLA strip to export as "{clip}".',
        args={"armature": rig.name, "clip": choice.nla_clip},
        remedy="Add or unmute a strip in the Nonlinear Animation editor, or leave out --nla-clip.",
        object=rig.name,
    )
    return replace(selection, findings=[no_strips, *selection.findings])


def sampling_skeleton(model: Model, kept: Collection[int]) -> Skeleton:
    """Return the skeleton that decides how densely to sample: the bones `kept`, and every bone above them."""
    return skeleton_of(model, with_ancestors(model, tuple(kept)))


def sample_clips(
    rig: Rig,
    planned: Sequence[PlannedClip[_Settings]],
    skeleton: Skeleton,
    settings: ExportSettings,
    report: Report,
    *,
    tick: float | None = None,
    writes_molang: bool = False,
) -> Iterator[tuple[PlannedClip[_Settings], Motion]]:
    """Yield each clip with its motion, one at a time to save memory. A clip with an error is reported and left out.

    `tick` is the time in seconds between the only times at which the format can have keys. Unless the exporter
    `writes_molang`, the user is told of each Molang channel that it is exported as keys.
    """
    for clash in names.clashes(planned, lambda plan: plan.identifier):
        template = 'The clips {clips} would all be written as "{identifier}", and the game would keep only one.'
        args = {"clips": listed(plan.clip.source for plan in clash), "identifier": clash[0].identifier}
        report.add(codes.CLIP_NAME_CLASH(template, args=args, clip=clash[1].clip.source))

    for done, plan in enumerate(planned):
        if settings.progress:
            settings.progress(done / len(planned))
        if not writes_molang:
            rig.read_molang(plan.entry, None, report)
        motion = sample_clip(rig, plan, skeleton, settings, report, tick=tick)
        if motion:
            yield plan, motion


def sample_clip(
    rig: Rig,
    plan: PlannedClip[_Settings],
    skeleton: Skeleton,
    settings: ExportSettings,
    report: Report,
    *,
    tick: float | None = None,
) -> Motion | None:
    """Return one clip's motion, after checking it against the limit of 180° between keys. None stands for an error."""
    motion = rig.sample(plan.entry, plan.clip, skeleton, report, tick=tick)
    if motion:
        refuses_wide_turns = (settings.wide_rotations or rig.stored.wide_rotations) == "error"
        report.add(*wide_rotations(plan.clip, skeleton, motion, refuses_wide_turns))
        report.add(*_only_controls_move(plan.clip, skeleton, motion))
        rig.changes.add_clip(plan.entry, plan.clip, motion)
    return motion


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


def report_odd_size(rig: Rig, model: Model, kept: Collection[int], report: Report) -> None:
    """Warn of a model that is huge, tiny or far from its origin, unless it came that way from the game's files."""
    # A model that was made by hand has imported parts too, once a clip is imported onto it.
    imported_geometry = settings.parse_stored_json(rig.stored.imported_parts, rig.name).get("geometry")
    was_imported = bool(imported_geometry or rig.stored.imported_entity)
    if not (was_imported and np.allclose(rig.armature.scale[:], 1)):
        report.add(*size_findings(model, kept))


def report_no_clips(armature: str, has_other_files: bool, report: Report) -> None:
    """Report that no clip is exported. That is an error if the export would write nothing else either."""
    if not report.ok:
        # The errors already say why there is no clip.
        return
    args = {"armature": armature}
    if has_other_files:
        template = '"{armature}" has no clip to export, so the model will stand still.'
        report.add(codes.NOT_ANIMATED(template, args=args, object=armature))
    else:
        report.add(codes.NO_CLIPS('"{armature}" has no clip to export.', args=args, object=armature))
