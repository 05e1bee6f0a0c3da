"""Gives a model the clips of another that was merged into it. Two clips of the same name become one."""

from collections.abc import Mapping, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.linalg.arrays import floats
from ...core.model import clip_roles
from ...core.report import codes
from ...core.report.findings import Finding
from .. import compat, settings
from ..build.keyframes import set_frame_range, stash
from ..clip_tools.curves import path_of, transform_keys
from ..playback import ownership
from ..read import clips, fcurves
from ..read.actions import RigAction
from ..settings import snapshots

_KEY_NUMBERS = {"co": 2, "handle_left": 2, "handle_right": 2, "back": 1, "amplitude": 1, "period": 1}
_KEY_CHOICES = ("interpolation", "easing", "handle_left_type", "handle_right_type")


def merge_clips(
    main: Object, own: Sequence[RigAction], others: Sequence[RigAction], new_names: Mapping[str, str], scale: float
) -> list[Finding]:
    """Return the findings. `new_names` has the other model's renamed bones, and `scale` is its size against `main`."""
    by_name = {_name_of(clip): clip for clip in own}
    findings = []
    for clip in others:
        if any(fcurves.target_of(curve)[0] is None for curve in clip.curves):
            template = 'The clip "{clip}" moved its whole armature object, and that motion was not taken along.'
            remedy = "Undo this, and key the motion on the root bone."
            findings.append(codes.LEFT_AS_IT_WAS(template, args={"clip": clip.action.name}, remedy=remedy))
        target = by_name.get(_name_of(clip)) or _empty_copy(main, clip)
        (first, last), (new_first, new_last) = clip.frame_range, target.frame_range
        stretch = (new_last - new_first) / (last - first) if last > first and new_last > new_first else 1
        if abs(stretch - 1) > 1e-3:
            template = 'The two clips "{clip}" differed in length, so the one that was merged in has been stretched.'
            findings.append(codes.CONVERTED(template, args={"clip": target.action.name}, clip=target.action.name))
        timing = stretch, new_first - first * stretch
        _copy_curves(clip, target, new_names, timing, scale)
        if target.action != clip.action:
            _copy_events(clip, target, new_names, timing)
        ownership.mark_as_own(main, target.action)
        is_unused = clip.action.users <= clip.action.use_fake_user and len(compat.object_slots(clip.action)) == 1
        if is_unused and all(each.action != clip.action for each in own):
            name = clip.action.name
            bpy.data.actions.remove(clip.action)
            if target not in own:
                target.action.name = name
    return findings


def _name_of(clip: RigAction) -> str:
    """Return a clip's name without its model's, and without the number that Blender gives a second action."""
    name = clips.name_and_identifier(clips.action_entry(clip))[0]
    stem, _, number = name.rpartition(".")
    return clip_roles.own_name(stem if number.isdecimal() else name).lower()


def _empty_copy(main: Object, clip: RigAction) -> RigAction:
    copy = RigAction(*compat.new_action(clip.action.name, main))
    set_frame_range(copy.action, *clip.frame_range)
    copy.action.use_cyclic = clip.action.use_cyclic
    values = snapshots.values_of(settings.of_action(clip.action))
    copied_later = ("events", "expressions", "relative_to_entity")
    snapshots.restore(
        settings.of_action(copy.action), {name: values[name] for name in values if name not in copied_later}
    )
    stash(main, copy)
    return copy


def _copy_curves(
    clip: RigAction, target: RigAction, new_names: Mapping[str, str], timing: tuple[float, float], scale: float
) -> None:
    holder = compat.fcurve_container(target.action, target.slot)
    for curve in clip.curves:
        bone, name = fcurves.target_of(curve)
        if bone is None:
            continue
        bone = new_names.get(bone, bone)
        # Two models can play one action, which then has the curve already.
        if holder.fcurves.find(path_of(bone, name), index=curve.array_index):
            continue
        new = holder.fcurves.new(path_of(bone, name), index=curve.array_index)
        new.group = holder.groups.get(bone) or holder.groups.new(bone)
        _copy_keys(curve, new)
        transform_keys(new, np.diag([timing[0], scale if name == "location" else 1]), floats([timing[1], 0]))


def _copy_keys(curve: Any, new: Any) -> None:
    new.extrapolation, new.auto_smoothing = curve.extrapolation, curve.auto_smoothing
    if curve.sampled_points:
        curve.convert_to_keyframes(*(round(frame) for frame in curve.range()))
    new.keyframe_points.add(len(curve.keyframe_points))
    for name, width in (dict.fromkeys(_KEY_CHOICES, 1) | _KEY_NUMBERS).items():
        values = [0] * width * len(curve.keyframe_points)
        curve.keyframe_points.foreach_get(name, values)
        new.keyframe_points.foreach_set(name, values)
    for modifier in curve.modifiers:
        copy = new.modifiers.new(modifier.type)
        for setting in modifier.bl_rna.properties:
            if not setting.is_readonly:
                setattr(copy, setting.identifier, getattr(modifier, setting.identifier))


def _copy_events(clip: RigAction, target: RigAction, new_names: Mapping[str, str], timing: tuple[float, float]) -> None:
    """Copy the markers, and the settings that name a marker or a bone."""
    markers = {}
    for marker in clip.action.pose_markers:
        name = marker.name
        while name in target.action.pose_markers:
            name += "_"
        markers[marker.name] = name
        target.action.pose_markers.new(name).frame = round(marker.frame * timing[0] + timing[1])
    source, stored = settings.of_action(clip.action), settings.of_action(target.action)
    for list_name, field, renamed in (
        ("events", "marker", markers),
        ("expressions", "bone", new_names),
        ("relative_to_entity", "name", new_names),
    ):
        for item in getattr(source, list_name):
            name = getattr(item, field)
            snapshots.restore(
                getattr(stored, list_name).add(), snapshots.values_of(item) | {field: renamed.get(name, name)}
            )
