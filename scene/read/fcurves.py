"""Reads F-curves: what they drive, and where their keys are."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, AnimData, FCurve, NlaStrip, Object

from ...core.linalg.arrays import Floats, floats
from .. import compat

_BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]\.?(.*)', re.DOTALL)
_CONSTANT = 0

ROTATION_PROPERTIES = ("rotation_quaternion", "rotation_euler", "rotation_axis_angle")
REST_VALUES = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}


def target_of(curve: FCurve) -> tuple[str | None, str]:
    """The bone that a curve drives, or None for the object itself, and the property."""
    return target_at(curve.data_path)


@lru_cache(maxsize=1 << 15)
def target_at(path: str) -> tuple[str | None, str]:
    match = _BONE_PATH.fullmatch(path)
    return (bpy.utils.unescape_identifier(match[1]), match[2]) if match else (None, path)


def owner_of(block: ID, path: str) -> tuple[Any, str, bool]:
    """What holds the property at `path`, its name, and whether it is a custom one."""
    is_custom = path.endswith('"]')
    owner_path, _, name = path[:-2].rpartition('["') if is_custom else path.rpartition(".")
    return block.path_resolve(owner_path) if owner_path else block, bpy.utils.unescape_identifier(name), is_custom


def default_of(block: ID, path: str) -> Any:
    owner, name, is_custom = owner_of(block, path)
    if is_custom:
        default = owner.id_properties_ui(name).as_dict()["default"]
        return tuple(default) if isinstance(default, list) else default
    described = owner.bl_rna.properties[name]
    # A new constraint has full influence, whatever its description says.
    return (
        1.0
        if name == "influence"
        else tuple(described.default_array)
        if getattr(described, "is_array", False)
        else described.default
    )


def rotation_property(rotation_mode: str) -> str:
    return {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(
        rotation_mode, "rotation_euler"
    )


def playing(curves: Iterable[FCurve]) -> list[FCurve]:
    heard = [curve for curve in curves if not (curve.mute or curve.is_empty)]
    return heard if compat.PLAYS_MUTED_GROUPS else [each for each in heard if not (each.group and each.group.mute)]


def key_frames(curve: FCurve) -> Floats:
    points: Any = curve.keyframe_points if len(curve.keyframe_points) else curve.sampled_points
    coordinates = np.empty(2 * len(points), dtype=np.float32)
    points.foreach_get("co", coordinates)
    return floats(coordinates[::2])


def step_frames(curve: FCurve) -> Floats:
    """The keys at which a constant stretch ends with another value."""
    points: Any = curve.keyframe_points
    interpolations = np.empty(len(points), dtype=np.int32)
    points.foreach_get("interpolation", interpolations)
    if interpolations.all():
        return np.empty(0)
    coordinates = np.empty(2 * len(points), dtype=np.float32)
    points.foreach_get("co", coordinates)
    return floats(coordinates[2::2][(interpolations[:-1] == _CONSTANT) & (np.diff(coordinates[1::2]) != 0)])


def animation_of(block: ID) -> AnimData | None:
    return getattr(block, "animation_data", None)


def strips_of(animation: AnimData | None, unmuted: bool = False) -> list[NlaStrip]:
    """The NLA strips that have an action, inside meta strips too."""

    def flattened(strips: Iterable[NlaStrip]) -> Iterator[NlaStrip]:
        for strip in strips:
            if not (unmuted and strip.mute):
                yield from [strip] if strip.action else flattened(strip.strips)

    tracks = list(animation.nla_tracks) if animation else []
    if unmuted:
        tracks = [track for track in tracks if track.is_solo] or [track for track in tracks if not track.mute]
    return [strip for track in tracks for strip in flattened(track.strips)]


def used_actions(block: ID) -> list[tuple[bpy.types.Action, compat.Slot]]:
    animation = animation_of(block)
    users: list[AnimData | NlaStrip] = [animation, *strips_of(animation)] if animation else []
    return [(user.action, compat.slot_of(user)) for user in users if user.action]


def keyed_curves(block: ID) -> list[FCurve]:
    return [curve for action, slot in used_actions(block) for curve in compat.curves_of(action, slot)]


def drivers_of(block: ID) -> list[FCurve]:
    animation = animation_of(block)
    return [curve for curve in animation.drivers if not curve.mute] if animation else []


def scene_frames(strip: NlaStrip, frames: Floats) -> Floats:
    """Where a strip plays these frames of its action."""
    start, end = strip.action_frame_start, strip.action_frame_end
    offsets = frames[(frames >= start) & (frames <= end)] - start
    repeats = np.arange(np.ceil(strip.repeat))[:, None] * (end - start)
    offsets = (offsets + repeats).ravel() * strip.scale
    offsets = offsets[offsets <= strip.frame_end - strip.frame_start + 1e-4]
    return np.asarray(strip.frame_end - offsets if strip.use_reverse else strip.frame_start + offsets)


def dependencies(armature: Object) -> list[ID]:
    """The armature and whatever can move its bones: parents, constraint targets, driver inputs, and theirs."""
    found: dict[ID, None] = {}
    pending: list[Any] = [armature]
    while pending:
        block = pending.pop()
        if block is None or block in found:
            continue
        found[block] = None
        drivers = [curve.driver for curve in drivers_of(block) if curve.driver]
        pending += [target.id for driver in drivers for each in driver.variables for target in each.targets]
        if isinstance(block, Object):
            pending += [block.parent, block.data, getattr(block.data, "shape_keys", None)]
            pending += [getattr(modifier, "object", None) for modifier in block.modifiers]
            owners: list[Any] = [block, *(block.pose.bones if block.pose else ())]
            pending += [target for owner in owners for each in owner.constraints for target in targets_of(each)]
    return list(found)


def modifier_targets(obj: Object) -> list[Object]:
    """The objects that shape `obj` through its modifiers, apart from skinning."""
    names = ("object", "mirror_object", "offset_object", "target", "origin")
    targets = (getattr(each, name, None) for each in obj.modifiers if each.type != "ARMATURE" for name in names)
    return [target for target in targets if isinstance(target, Object)]


def targets_of(constraint: Any) -> list[Object]:
    targets = [getattr(constraint, name, None) for name in ("target", "pole_target", "space_object")]
    return [target for target in (*targets, *(each.target for each in getattr(constraint, "targets", ()))) if target]
