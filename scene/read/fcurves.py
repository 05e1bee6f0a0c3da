"""Reads what animates a data-block: its F-curves, NLA strips and drivers, and the other data-blocks that move it."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, AnimData, FCurve, NlaStrip, NlaTrack, Object, PoseBone

from ...core.linalg.arrays import Floats, floats
from .. import compat

CONSTANT = 0
LINEAR = 1
BEZIER = 2
"""These three are the numbers that `foreach_get` gives for a key's `interpolation`. The easings come after them."""

ROTATION_PROPERTIES = ("rotation_quaternion", "rotation_euler", "rotation_axis_angle")
IMPORTED_TRACK = "[Imported Clip]"
"""The start of the name of a track that holds a clip only so that Blender renames bones in it."""
REST_VALUES = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}
"""The transform properties of an object or a pose bone, each with the value that it has when it is cleared."""

_BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]\.?(.*)', re.DOTALL)
"""Splits a data path such as `pose.bones["arm"].location` into the bone's escaped name and the rest."""
_FRAME_ROUNDING = 1e-4
"""How many frames a key may lie beyond the end of its NLA strip through rounding alone."""
_MODIFIER_TARGETS = ("object", "mirror_object", "offset_object", "target", "origin")
_CONSTRAINT_TARGETS = ("target", "pole_target", "space_object")
_FINGERPRINT_DIGITS = 16


def target_of(curve: FCurve) -> tuple[str | None, str]:
    """Return the name of the bone that a curve animates, and the data path within that bone, such as "location".

    For a curve that animates no bone, return None and the whole data path.
    """
    return target_at(curve.data_path)


@lru_cache(maxsize=1 << 15)
def target_at(path: str) -> tuple[str | None, str]:
    """Return what `target_of` does for a curve with this data path."""
    match = _BONE_PATH.fullmatch(path)
    if match is None:
        return None, path
    return bpy.utils.unescape_identifier(match[1]), match[2]


def owner_of(block: ID, path: str) -> tuple[Any, str, bool]:
    """Return the owner of the property at a data path, the property's name, and whether it is a custom property."""
    is_custom = path.endswith('"]')
    if is_custom:
        owner_path, _, name = path.removesuffix('"]').rpartition('["')
    else:
        owner_path, _, name = path.rpartition(".")
    owner = block.path_resolve(owner_path) if owner_path else block
    return owner, bpy.utils.unescape_identifier(name), is_custom


def default_of(block: ID, path: str) -> Any:
    """Return the default value of the property at a data path. That of an array is a tuple."""
    owner, name, is_custom = owner_of(block, path)
    if is_custom:
        default = owner.id_properties_ui(name).as_dict()["default"]
        return tuple(default) if isinstance(default, list) else default
    definition = owner.bl_rna.properties[name]
    if name == "influence":
        # A new constraint has full influence, whatever default the property declares.
        return 1.0
    if getattr(definition, "is_array", False):
        return tuple(definition.default_array)
    return definition.default


def rotation_property(rotation_mode: str) -> str:
    """Return the name of the property that holds the rotation of an object or a bone in this rotation mode."""
    if rotation_mode == "QUATERNION":
        return "rotation_quaternion"
    if rotation_mode == "AXIS_ANGLE":
        return "rotation_axis_angle"
    return "rotation_euler"


def transform_properties(bone: PoseBone) -> tuple[str, ...]:
    """Return the names of the transform properties that affect the bone. A connected bone ignores its location."""
    rotation = rotation_property(bone.rotation_mode)
    if bone.bone.use_connect:
        return rotation, "scale"
    return "location", rotation, "scale"


def evaluated_curves(curves: Iterable[FCurve]) -> list[FCurve]:
    """Return the curves that Blender evaluates, which are those that are neither muted nor empty."""
    unmuted = [curve for curve in curves if not (curve.mute or curve.is_empty)]
    if compat.PLAYS_MUTED_GROUPS:
        return unmuted
    return [curve for curve in unmuted if not (curve.group and curve.group.mute)]


def key_frames(curve: FCurve) -> Floats:
    """Return the frames of the curve's keys, or of its samples if it is baked, with the shape (keys,)."""
    points: Any = curve.keyframe_points if len(curve.keyframe_points) else curve.sampled_points
    coordinates = np.empty(2 * len(points), dtype=np.float32)
    points.foreach_get("co", coordinates)
    return floats(coordinates[::2])


def step_frames(curve: FCurve) -> Floats:
    """Return the frames at which the curve jumps: where a key follows a Constant key that has another value."""
    points: Any = curve.keyframe_points
    interpolations = np.empty(len(points), dtype=np.int32)
    points.foreach_get("interpolation", interpolations)
    # Most curves have no Constant key. Its number is 0, so this is the quickest way to tell.
    if interpolations.all():
        return np.empty(0)
    coordinates = np.empty(2 * len(points), dtype=np.float32)
    points.foreach_get("co", coordinates)
    frames, values = coordinates[::2], coordinates[1::2]
    jumps = (interpolations[:-1] == CONSTANT) & (np.diff(values) != 0)
    return floats(frames[1:][jumps])


def animation_of(block: ID) -> AnimData | None:
    """Return the data-block's animation data, or None if it has none or cannot be animated."""
    return getattr(block, "animation_data", None)


def tracks_of(animation: AnimData) -> list[NlaTrack]:
    """Return the NLA tracks, without the muted ones on which an import has put its clips."""
    return [track for track in animation.nla_tracks if not (track.mute and track.name.startswith(IMPORTED_TRACK))]


def strips_of(animation: AnimData | None, unmuted: bool = False) -> list[NlaStrip]:
    """Return the NLA strips that have an action, including those inside meta strips.

    With `unmuted`, leave out muted strips and tracks. If a track is soloed, leave out all the other tracks.
    """
    if not animation:
        return []
    tracks = tracks_of(animation)
    if unmuted:
        soloed = [track for track in tracks if track.is_solo]
        tracks = soloed or [track for track in tracks if not track.mute]
    return [strip for track in tracks for strip in action_strips(track.strips, unmuted)]


def action_strips(strips: Iterable[NlaStrip], unmuted: bool) -> Iterator[NlaStrip]:
    """Yield those of these strips that have an action, and those inside meta strips. See `strips_of` for `unmuted`."""
    for strip in strips:
        if unmuted and strip.mute:
            continue
        if strip.action:
            yield strip
        else:
            yield from action_strips(strip.strips, unmuted)


def scene_frames(strip: NlaStrip, frames: Floats) -> Floats:
    """Return the scene frames at which a strip plays these frames of its action.

    A frame appears once for each repeat of the strip, and not at all if the strip leaves it out.
    """
    start, end = strip.action_frame_start, strip.action_frame_end
    within_action = frames[(frames >= start) & (frames <= end)] - start
    repeat_starts = np.arange(np.ceil(strip.repeat))[:, None] * (end - start)
    within_strip = (within_action + repeat_starts).ravel() * strip.scale
    within_strip = within_strip[within_strip <= strip.frame_end - strip.frame_start + _FRAME_ROUNDING]
    if strip.use_reverse:
        return np.asarray(strip.frame_end - within_strip)
    return np.asarray(strip.frame_start + within_strip)


def used_actions(block: ID) -> list[tuple[bpy.types.Action, compat.Slot]]:
    """Return the data-block's active action and then the action of each of its NLA strips, each with its slot."""
    animation = animation_of(block)
    if not animation:
        return []
    users: list[AnimData | NlaStrip] = [animation, *strips_of(animation)]
    return [(user.action, compat.slot_of(user)) for user in users if user.action]


def keyed_curves(block: ID) -> list[FCurve]:
    """Return the F-curves of all the data-block's `used_actions`, including those that are muted."""
    return [curve for action, slot in used_actions(block) for curve in compat.curves_of(action, slot)]


def drivers_of(block: ID) -> list[FCurve]:
    """Return the F-curves of the data-block's drivers, without those that are muted."""
    animation = animation_of(block)
    if not animation:
        return []
    return [curve for curve in animation.drivers if not curve.mute]


def dependencies(obj: Object) -> list[ID]:
    """Return `obj`, and then every data-block that can move it or its bones, directly or through another one.

    These are its own data, its parents, and the targets of its constraints, modifiers and drivers.
    """
    found: dict[ID, None] = {}
    pending: list[ID | None] = [obj]
    while pending:
        block = pending.pop()
        if block is not None and block not in found:
            found[block] = None
            pending += _direct_dependencies(block)
    return list(found)


def depends_on_other_data(armature_dependencies: Sequence[ID]) -> bool:
    """Return whether an armature's `dependencies` are more than the two that it always has: itself and its data."""
    return len(armature_dependencies) > 2


def _direct_dependencies(block: ID) -> list[ID | None]:
    found: list[ID | None] = []
    for curve in drivers_of(block):
        if curve.driver:
            found += [target.id for variable in curve.driver.variables for target in variable.targets]
    if not isinstance(block, Object):
        return found

    found += [block.parent, block.data, getattr(block.data, "shape_keys", None)]
    found += [getattr(modifier, "object", None) for modifier in block.modifiers]
    constraint_owners: list[Any] = [block]
    if block.pose:
        constraint_owners += block.pose.bones
    for owner in constraint_owners:
        for constraint in owner.constraints:
            found += constraint_targets(constraint)
    return found


def modifier_targets(obj: Object) -> list[Object]:
    """Return the objects that shape `obj` through its modifiers, apart from its Armature modifiers."""
    targets = []
    for modifier in obj.modifiers:
        if modifier.type != "ARMATURE":
            targets += [getattr(modifier, name, None) for name in _MODIFIER_TARGETS]
    return [target for target in targets if isinstance(target, Object)]


def constraint_targets(constraint: Any) -> list[Object]:
    """Return the objects that a constraint reads, such as its target and its pole target."""
    targets = [getattr(constraint, name, None) for name in _CONSTRAINT_TARGETS]
    # The Armature constraint has a list of targets.
    targets += [item.target for item in getattr(constraint, "targets", ())]
    return [target for target in targets if target]


def fingerprint_of(curves: Iterable[FCurve]) -> str:
    """Return a text that changes when any key of the curves does."""
    digest = hashlib.sha256()
    for curve in sorted(curves, key=lambda curve: (curve.data_path, curve.array_index)):
        keys = curve.keyframe_points
        points, interpolations = np.empty(2 * len(keys), np.float32), np.empty(len(keys), np.int32)
        keys.foreach_get("co", points)
        keys.foreach_get("interpolation", interpolations)
        digest.update(f"{curve.data_path} {curve.array_index} {len(curve.modifiers)}".encode())
        digest.update(points.tobytes() + interpolations.tobytes())
    return digest.hexdigest()[:_FINGERPRINT_DIGITS]
