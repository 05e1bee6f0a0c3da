"""Finds what moves or is posed in Blender and will not reach the game."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
from bpy.types import ID, FCurve, Object, PoseBone

from ...core.linalg.arrays import floats, is_in_range
from ...core.report import codes
from ...core.report.findings import Finding
from ...core.report.templates import frame_text, listed
from .. import compat
from ..armatures import ancestors, pose_bones
from . import fcurves
from .actions import RigAction
from .members import member_of

_OFF_REST = 1e-4


def moving_objects(armature: Object, objects: Iterable[Object]) -> Iterator[Finding]:
    """Also of the parents between these objects and the armature, exported or not."""
    chains = ([obj, *takewhile(lambda parent: parent != armature, ancestors(obj))] for obj in objects)
    for obj in dict.fromkeys(link for chain in chains for link in chain):
        if how := _own_motion(obj, armature):
            yield codes.OBJECT_ANIMATED(f'"{obj.name}" {how}, and the games move only bones.', object=obj.name)
        shape_keys = getattr(obj.data, "shape_keys", None)
        if shape_keys and len(shape_keys.key_blocks) > 1:
            message = f'"{obj.name}" has shape keys, which the games cannot play; it stays as on the start frame.'
            yield codes.SHAPE_KEYS(message, object=obj.name)
        for modifier in obj.modifiers:
            if modifier.show_viewport != modifier.show_render and modifier.type != "ARMATURE":
                message = f'"{obj.name}" is exported as in the viewport, where "{modifier.name}" differs from render.'
                yield codes.MODIFIER_DIFFERS(message, object=obj.name)


def _own_motion(obj: Object, armature: Object) -> str | None:
    def bone_of(each: Object) -> str | None:
        return member.bone if each != armature and (member := member_of(each, armature)) else None

    if fcurves.playing(fcurves.keyed_curves(obj)) or fcurves.drivers_of(obj):
        return "has keys or drivers of its own"
    if any(constraint.enabled and fcurves.targets_of(constraint) for constraint in obj.constraints):
        return "follows a constraint of its own"
    if bone_of(obj) and any(bone_of(target) != bone_of(obj) for target in fcurves.modifier_targets(obj)):
        return "has a modifier that depends on an object which is not on its bone"
    return None


def unkeyed_settings(action: RigAction, actions: list[RigAction], at_rest: dict[str, Any]) -> Iterator[Finding]:
    """In Blender, an influence or a switch stays as the last action left it. Here it has its default."""
    if not at_rest:
        return
    own, name = {curve.data_path for curve in action.curves}, action.action.name
    for curve in (curve for other in actions for curve in other.curves if curve.data_path not in own):
        default = at_rest.get(curve.data_path)
        if default is None or isinstance(default, str) or fcurves.target_of(curve)[1] in fcurves.REST_VALUES:
            continue
        default = default[curve.array_index] if isinstance(default, tuple) else default
        if any(abs(curve.evaluate(frame) - default) > _OFF_REST for frame in fcurves.key_frames(curve)):
            own.add(curve.data_path)
            message = f'Other actions key {curve.data_path}; "{name}" does not, and is exported with {default:g}.'
            yield codes.UNKEYED_SETTING(message, bone=fcurves.target_of(curve)[0], clip=name)


def motion_outside(action: RigAction, inputs: Sequence[ID]) -> Iterator[Finding]:
    """A target that has actions of its own can move long after the rig's last key."""
    (first, last), name = action.frame_range, action.action.name
    shown = fcurves.animation_of(inputs[0])
    # The target plays along with every clip, but was keyed for the one that the user sees with it.
    if action.action.use_frame_range or not (first == last or (shown and shown.action == action.action)):
        return
    for block in inputs[1:]:
        animation = fcurves.animation_of(block)
        if not animation or animation.action in (None, action.action):
            continue
        keyed = fcurves.playing(compat.curves_of(animation.action, compat.slot_of(animation)))
        if any(_moves_outside(curve, first, last) for curve in keyed):
            span = "is one frame long" if first == last else f"has the frames {frame_text(first)} to {frame_text(last)}"
            message = f'"{name}" {span}, while "{block.name}", which moves its bones, goes on moving.'
            yield codes.MOTION_OUTSIDE_CLIP(message, object=block.name, clip=name)


def _moves_outside(curve: FCurve, first: float, last: float) -> bool:
    return any(
        abs(curve.evaluate(frame) - curve.evaluate(min(max(frame, first), last))) > _OFF_REST
        for frame in fcurves.key_frames(curve).tolist()
        if not first <= frame <= last
    )


def unkeyed_poses(armature: Object, actions: list[RigAction]) -> Iterator[Finding]:
    """A pose that some action keys is merely left over from it, so only the others count."""
    animated = [*fcurves.drivers_of(armature), *(curve for action in actions for curve in action.curves)]
    keyed = {(*fcurves.target_of(curve), curve.array_index) for curve in animated}
    for bone in pose_bones(armature):
        for name in _channels_in_use(bone):
            if (value := getattr(bone, name)[:]) == fcurves.REST_VALUES[name] or all(
                (bone.name, name, axis) in keyed for axis in range(len(value))
            ):
                continue
            offsets = floats(value) - fcurves.REST_VALUES[name]
            unkeyed = offsets[[(bone.name, name, axis) not in keyed for axis in range(len(offsets))]]
            label = name.partition("_")[0]
            if not is_in_range(unkeyed):
                yield codes.NOT_FINITE(
                    f'The {label} of bone "{bone.name}" is infinite or not a number.', bone=bone.name
                )
            elif (np.abs(unkeyed) > _OFF_REST).any():
                message = f'Bone "{bone.name}" is posed, but no action keys that {label}, so it is exported at rest.'
                yield codes.UNKEYED_POSE(message, bone=bone.name)


def _channels_in_use(bone: PoseBone) -> tuple[str, ...]:
    turning = (fcurves.rotation_property(bone.rotation_mode), "scale")
    return turning if bone.bone.use_connect else ("location", *turning)


def dead_keys(armature: Object, action: RigAction) -> Iterator[Finding]:
    name = action.action.name
    bones = {bone.name: bone for bone in pose_bones(armature)}
    keyed = {target for curve in action.curves if (target := fcurves.target_of(curve))[0]}
    if missing := sorted({bone for bone, _ in keyed if bone and bone not in bones}):
        yield codes.DEAD_KEYS(f'"{name}" keys {listed(missing)}, which the armature lacks.', clip=name)
    for bone in bones.values():
        in_use = fcurves.rotation_property(bone.rotation_mode)
        if (bone.name, in_use) not in keyed and any((bone.name, each) in keyed for each in fcurves.ROTATION_PROPERTIES):
            message = f'"{name}" keys a rotation mode that bone "{bone.name}" is not in, so Blender ignores the keys.'
            yield codes.DEAD_KEYS(message, bone=bone.name, clip=name)
