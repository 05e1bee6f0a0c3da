"""The steps with clips that all exporters share: choosing them, and what is reported about them."""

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
from ..core.motion.skeleton import Skeleton, skeleton_of, with_ancestors
from ..core.report import codes
from ..core.report.findings import BlockrigError, Finding, Report
from ..core.report.templates import listed
from ..core.targets import Feature, Target
from ..scene import settings
from ..scene.read.clips import ClipEntry, length_findings
from ..scene.rig import Rig
from .settings import ExportSettings

_Settings = TypeVar("_Settings")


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


def require_short_clips(target: Target, rig: Rig, wanted: ExportSettings) -> None:
    """Raise if a chosen clip is too long, so that the user need not wait for the baking and the other clips first."""
    is_still = target.has(Feature.STILL) or (wanted.pack == "block" and target.has(Feature.ENTITY_PACK))
    if is_still or not wanted.animation:
        return
    variants = rig.variants() if target.has(Feature.VARIANTS) and not wanted.single_file else []
    report = Report()
    for each in (rig, *variants):
        for entry in select_clips(each, wanted.clips, each.clip_entries()).chosen:
            report.add(*length_findings(each.armature, entry))
    if not report.ok:
        raise BlockrigError(report)


def sampling_skeleton(model: Model, kept: Collection[int]) -> Skeleton:
    """Return the skeleton that decides how densely to sample: the bones `kept`, and every bone above them."""
    return skeleton_of(model, with_ancestors(model, tuple(kept)))


def name_clash_findings(planned: Sequence[PlannedClip[_Settings]]) -> Iterator[Finding]:
    """Yield an error for each identifier that several clips would get."""
    for clash in names.clashes(planned, lambda plan: plan.identifier):
        template = 'The clips {clips} would all be written as "{identifier}", and the game would keep only one.'
        args = {"clips": listed(plan.clip.source for plan in clash), "identifier": clash[0].identifier}
        yield codes.CLIP_NAME_CLASH(template, args=args, clip=clash[1].clip.source)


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
