"""Mirror: a copy of a clip in which each side does what the other did."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Euler, Quaternion

from ...core.linalg.arrays import Floats, floats, lengths
from ...core.model.model import Model
from ...core.motion.blender_keys import BoneKeys
from ...core.report import codes
from ...core.report.findings import Finding
from ...core.report.templates import listed
from .. import compat, settings
from ..armatures import pose_bones
from ..build import sampled_keys
from ..build.keyframes import stash, write_keys
from ..playback import ownership
from ..read import fcurves
from ..read.actions import RigAction
from . import own_keys
from .curves import UNSWAYED, opened, path_of, property_of, transform_keys, values_at

_SAME_PLACE = 0.01
_EXACT = 2e-3
_DEGREES = 0.1
_OTHER_HAND = {"MAIN_HAND": "OFF_HAND", "OFF_HAND": "MAIN_HAND"}


def mirrored_copy(armature: Object, action: RigAction) -> tuple[RigAction, list[Finding]]:
    """Return a new clip that is the mirror image of `action`, with warnings about what could not be mirrored."""
    with opened(armature) as (_, model):
        partners, reflection = _partners(model)
    new: Any = action.action.copy()
    name = settings.of_action(action.action).name.strip() or action.action.name
    flipped = bpy.utils.flip_name(name)
    new.name, new.use_fake_user = flipped if flipped != name else f"{flipped}_mirrored", True
    slots = compat.object_slots(new)
    copy = RigAction(new, slots[compat.object_slots(action.action).index(action.slot)])
    holder = compat.fcurve_container(new, copy.slot)

    by_bone: dict[str | None, list[Any]] = {}
    for curve in holder.fcurves:
        by_bone.setdefault(fcurves.target_of(curve)[0], []).append(curve)
    modes = {bone.name: bone.rotation_mode for bone in pose_bones(armature)}
    axes = {bone.name: bone.rest_matrix[:3, :3] for bone in model.bones}
    sampled, unswayed = {}, {}
    for bone, curves in by_bone.items():
        if bone is None:
            _mirror_curves(curves, reflection)
        elif bone in partners:
            other = partners[bone]
            change = axes[other].T @ reflection @ axes[bone]
            if _is_exact(curves, change, modes[bone], modes[other]):
                _mirror_curves(curves, change)
                _give_to(other, curves, holder)
            else:
                keys_of = partial(_sampled_keys, action.loop_range, bone, change, modes[bone], modes[other])
                sampled[other] = keys_of(action.curves)
                if aside := [curve for curve in curves if UNSWAYED in curve.data_path]:
                    unswayed[other] = keys_of([curve for curve in aside if curve.keyframe_points])
                for curve in curves:
                    holder.fcurves.remove(curve)
    write_keys(copy, unswayed)
    for bone in unswayed:
        own_keys.put_aside(copy, bone, fcurves.rotation_property(modes[bone]))
    write_keys(copy, sampled)
    if not own_keys.is_sway_edited(action):
        own_keys.mark_sway_unedited(copy)
    findings = _mirror_settings(settings.of_action(new), partners, new.name)
    if moved := [partner.block.name for partner in action.partners if partner.is_for_this_clip]:
        template = "Only the armature's own keys are mirrored, and not those of these objects: {objects}."
        remedy = "Bake their effect into the clip first, with Pose > Animation > Bake Action."
        findings.append(codes.LEFT_AS_IT_WAS(template, args={"objects": listed(moved)}, remedy=remedy, clip=new.name))
    ownership.mark_as_own(armature, new)
    stash(armature, copy)
    return RigAction(new, copy.slot), findings


def _give_to(bone: str, curves: list[Any], holder: Any) -> None:
    for curve in curves:
        old_bone, name = fcurves.target_of(curve)
        if old_bone != bone:
            curve.data_path = path_of(bone, name)
            curve.group = holder.groups.get(bone) or holder.groups.new(bone)


def _partners(model: Model) -> tuple[dict[str, str], Floats]:
    """Return the bone that mirrors each, by its name or else by its place, and the matrix of the mirror."""
    heads = {bone.name: bone.head for bone in model.bones}
    named = {name: other for name in heads if (other := bpy.utils.flip_name(name)) in heads and other != name}
    across = sum((np.abs(heads[name] - heads[other]) for name, other in named.items()), floats([1e-6, 0, 0]))
    reflection = np.diag([-1.0, 1, 1] if across[0] >= across[1] else [1.0, -1, 1])
    ends = floats([[*bone.head, *bone.tail] for bone in model.bones])
    near = _SAME_PLACE * float(lengths(np.ptp(ends[:, :3], axis=0)))
    partners = {}
    for index, bone in enumerate(model.bones):
        image = reflection @ bone.head
        gaps = lengths(ends - [*image, *reflection @ bone.tail])
        nearest = int(gaps.argmin())
        is_found = gaps[nearest] < gaps[index] - near and lengths(ends[nearest, :3] - image) <= near
        partners[bone.name] = named.get(bone.name, model.bones[nearest].name if is_found else bone.name)
    return {name: other if partners[other] == name else name for name, other in partners.items()}, reflection


def _is_exact(curves: list[Any], change: Floats, mode: str, other_mode: str) -> bool:
    """Return whether changing signs and swapping axes mirrors these curves, so that their keys can stay as they are."""
    if mode != other_mode or any(each.type != "CYCLES" for curve in curves for each in curve.modifiers):
        return False
    is_euler = mode not in ("QUATERNION", "AXIS_ANGLE")
    return bool(np.abs(np.abs(change) - (np.eye(3) if is_euler else np.abs(change).round())).max() < _EXACT)


def _mirror_curves(curves: list[Any], change: Floats) -> None:
    for curve in curves:
        name = property_of(curve)[1]
        first = 1 if name in ("rotation_quaternion", "rotation_axis_angle") else 0
        if name not in fcurves.REST_VALUES or not first <= curve.array_index < first + 3:
            continue
        column = change[:, curve.array_index - first].round()
        curve.array_index = first + int(np.abs(column).argmax())
        # A mirror reverses the way that things turn.
        sign = 1 if name.endswith("scale") else -column.sum() if "rotation" in name else column.sum()
        transform_keys(curve, np.diag([1, sign]), np.zeros(2))


def _sampled_keys(
    frame_range: tuple[float, float], bone: str, change: Floats, mode: Any, other_mode: str, curves: Sequence[Any]
) -> BoneKeys:
    first, last = frame_range
    frames = np.union1d(np.arange(math.ceil(first), last, 0.5), [first, last])
    keyed = set(map(property_of, curves))
    turn = fcurves.rotation_property(mode)
    keys: BoneKeys = {}
    if (bone, turn) in keyed:
        turns = floats(
            [_as_quaternion(row, mode).to_matrix() for row in values_at(curves, bone, turn, frames).tolist()]
        )
        keys |= sampled_keys.rotation_keys(frames, change @ turns @ change.T, other_mode, _DEGREES)
    if (bone, "location") in keyed:
        keys["location"] = sampled_keys.thinned(frames, values_at(curves, bone, "location", frames) @ change.T, 1e-3)
    if (bone, "scale") in keyed:
        keys["scale"] = sampled_keys.thinned(frames, values_at(curves, bone, "scale", frames) @ (change**2).T, 1e-3)
    return keys


def _as_quaternion(values: list[float], mode: Any) -> Quaternion:
    if mode == "QUATERNION":
        return Quaternion(values).normalized()
    return Quaternion(values[1:], values[0]) if mode == "AXIS_ANGLE" else Euler(values, mode).to_quaternion()


def _mirror_settings(stored: Any, partners: dict[str, str], clip: str) -> list[Finding]:
    """Give the copy's phases, trails and events to the other side, and take away what only the original can have."""
    stored.name = stored.identifier = stored.retargeted_keys = stored.foreign = ""
    if stored.phases and not stored.is_property_set("clip_class"):
        # The original is an attack by its place in a move set, which the copy does not have.
        stored.clip_class = "ATTACK"
    for entry in (*stored.phases, *stored.layer.trails):
        other = partners.get(entry.joint, entry.joint)
        if other != entry.joint or not entry.joint:
            entry.joint, entry.hand = other, _OTHER_HAND[entry.hand]
    for entry in stored.triggers:
        entry.at = partners.get(entry.at, entry.at)
    for event in stored.events:
        other = bpy.utils.flip_name(event.locator)
        event.locator = other if other in bpy.data.objects else event.locator
    # An item can play only one clip for a motion.
    stored.bindings.clear()
    if not stored.expressions:
        return []
    stored.expressions.clear()
    template = 'Molang cannot be mirrored, so "{clip}" has keys in its place.'
    return [codes.LEFT_AS_IT_WAS(template, args={"clip": clip}, remedy="Write its Molang anew.", clip=clip)]
