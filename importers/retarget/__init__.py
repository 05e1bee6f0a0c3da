"""Retargeting: gives a model the clips of another rig, from the scene or from a file, as actions of its own."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.report.templates import by_count, listed
from ...core.retarget import bone_map
from ...core.steps import Steps
from ...core.targets import TARGETS, Feature
from ...scene import armatures, compat, focus, settings
from ...scene.build.keyframes import new_clip_action, set_frame_range, stash
from ...scene.build.objects import select_only
from ...scene.playback import ownership
from ...scene.read.actions import RigAction
from ...scene.read.fcurves import fingerprint_of
from ...scene.rig import open_rig
from ..rollback import all_or_nothing
from ..target_rig import TargetRig
from . import source_files
from .reading import NewClip, Reading

_LEAST_TRAVEL = 0.5
"""In blocks. Less than this is a shift of weight."""
_MOST_LISTED = 5


def found_map(source: Object, target: Object, mapping: Mapping[str, Any]) -> list[bone_map.Row]:
    """Return the map that a retargeting would use with these corrections. A part that was not found has no bone."""
    with _reading(source, TargetRig(target, Report()), Report()) as reading:
        return bone_map.corrected(reading.found_rows(), mapping, reading.source, reading.target)


def retarget(
    source: Object | str | Path,
    target: Object | str | None,
    actions: Sequence[str] | None,
    mapping: Mapping[str, Any] | None,
    in_place: bool,
) -> Steps[Report]:
    """Add the source's clips to the target, and leave the last one playing. On errors, change nothing and raise."""
    with all_or_nothing() as (report, _):
        rig = TargetRig(armatures.choose(target), report)
        with _reading(source, rig, report, actions) as reading:
            entries = reading.chosen(actions)
            rows = bone_map.corrected(reading.found_rows(), mapping or {}, reading.source, reading.target)
            transfer = bone_map.transfer_for(
                rows, reading.source, reading.source_poses, reading.target, reading.target_poses, bool(mapping)
            )
            clips = []
            for done, entry in enumerate(entries):
                yield done / len(entries)
                clips.append(reading.new_clip(entry, transfer, in_place))
        made = [_add_action(clip, rig) for clip in clips]
        _set_classes(clips, made, rig)
        select_only(rig.armature)
        focus.play(rig.armature, made[-1])
        settings.of_model(rig.armature).active_action = list(bpy.data.actions).index(made[-1].action)
        pairs = listed((f"{row.source} > {row.target}" for row in rows if row.source and row.target), _MOST_LISTED)
        template = by_count(
            len(made),
            '"{armature}" got one clip, by these bones: {pairs}.',
            '"{armature}" got {count} clips, by these bones: {pairs}.',
        )
        args = {"armature": rig.armature.name, "count": len(made), "pairs": pairs}
        report.add(codes.RETARGETED(template, args=args, object=rig.armature.name))
    return report


@contextmanager
def _reading(
    wanted: Object | str | Path, target: TargetRig, report: Report, clips: Sequence[str] | None = None
) -> Iterator[Reading]:
    with ExitStack() as undo:
        if isinstance(wanted, Path):
            source = undo.enter_context(source_files.loaded(wanted, clips or (), report))
        else:
            source = source_files.of_armature(armatures.choose(wanted))
        if source.armature == target.armature:
            template = '"{armature}" is both the source and the target.'
            remedy = "Select the model that is to get the clips, and choose the other rig as its source."
            raise BlockrigError(
                codes.UNKNOWN_ARMATURE(template, args={"armature": source.armature.name}, remedy=remedy)
            )
        yield Reading(undo.enter_context(open_rig(source.armature)), source, target)


def _add_action(clip: NewClip, rig: TargetRig) -> RigAction:
    """Write a clip into a new action, or into the one from an earlier retargeting that nobody has edited since."""
    namesakes = [each for each in rig.actions if _is_named_after(each, clip.name)]
    is_unedited = [settings.of_action(each.action).retargeted_keys == fingerprint_of(each.curves) for each in namesakes]
    if any(is_unedited):
        old = namesakes[is_unedited.index(True)]
        action = RigAction(old.action, old.slot)
        compat.fcurve_container(action.action, action.slot).fcurves.clear()
        set_frame_range(action.action, *clip.frames)
    else:
        action = new_clip_action(clip.name, rig.armature, *clip.frames)
        stored = settings.of_action(action.action)
        for name, value in clip.settings.items():
            setattr(stored, name, value)
        if action.action.name != clip.name and not namesakes:
            # The source's own action has the name.
            stored.name, action.action.name = clip.name, f"{clip.name} ({rig.armature.name})"
        action.action.use_cyclic = clip.loops
        ownership.mark_as_own(rig.armature, action.action)
        stash(rig.armature, action)
        if namesakes:
            template = 'The model has a clip "{name}" with keys of your own, so the new one is called "{clip}".'
            args = {"name": clip.name, "clip": action.action.name}
            rig.report.add(codes.RETARGETED(template, args=args, clip=action.action.name))
    markers = action.action.pose_markers
    for marker in [each for each in markers if each.name in dict(clip.markers)]:
        markers.remove(marker)
    for name, frame in clip.markers:
        markers.new(name).frame = frame
    rig.write_keys(action, clip.keys, moves_controls=True)
    settings.of_action(action.action).retargeted_keys = fingerprint_of(compat.curves_of(action.action, action.slot))
    return action


def _is_named_after(action: RigAction, name: str) -> bool:
    """Return whether a clip has this name, or is a copy that an earlier retargeting had to give a number."""
    stored = settings.of_action(action.action)
    own = stored.name or action.action.name
    return own == name or (bool(stored.retargeted_keys) and re.sub(r"\.\d{3}$", "", own) == name)


def _set_classes(clips: Sequence[NewClip], made: Sequence[RigAction], rig: TargetRig) -> None:
    """Let a clip that travels move the entity, where the game can. Tell of those that will slide off it."""
    target = TARGETS.get(settings.of_model(rig.armature).target)
    sliding = []
    for clip, action in zip(clips, made, strict=True):
        stored = settings.of_action(action.action)
        if clip.travel < _LEAST_TRAVEL:
            continue
        if clip.loops or not (target and target.has(Feature.ROOT_MOTION)):
            sliding.append(action.action.name)
        elif not stored.is_property_set("clip_class"):
            stored.clip_class = "ACTION"
    if sliding:
        template = "These clips travel, so in the game the model will leave its entity behind: {clips}."
        rig.report.add(codes.CLIP_TRAVELS(template, args={"clips": listed(sliding, _MOST_LISTED)}))
