"""Finds what moves or is posed in Blender and will not reach the game."""

from collections.abc import Iterable, Iterator

import numpy as np
from bpy.types import Object, PoseBone

from ..core import codes
from ..core.arrays import floats, is_finite
from ..core.findings import Finding, listed
from . import curves
from .actions import RigAction
from .armatures import pose_bones

_OFF_REST = 1e-4


def moving_objects(objects: Iterable[Object]) -> Iterator[Finding]:
    for obj in objects:
        if curves.playing(curves.keyed_curves(obj)) or curves.drivers_of(obj):
            message = f'"{obj.name}" has keys or drivers of its own, and the games move only bones.'
            yield codes.OBJECT_ANIMATED(message, object=obj.name)
        elif any(constraint.enabled and curves.targets_of(constraint) for constraint in obj.constraints):
            message = f'"{obj.name}" follows a constraint of its own, and the games move only bones.'
            yield codes.OBJECT_ANIMATED(message, object=obj.name)
        shape_keys = getattr(obj.data, "shape_keys", None)
        if shape_keys and len(shape_keys.key_blocks) > 1:
            message = f'"{obj.name}" has shape keys, which the games cannot play; it keeps its first shape.'
            yield codes.SHAPE_KEYS(message, object=obj.name)


def unkeyed_poses(armature: Object, actions: list[RigAction]) -> Iterator[Finding]:
    """A pose that some action keys is merely left over from it, so only the others count."""
    animated = [*curves.drivers_of(armature), *(curve for action in actions for curve in action.curves)]
    keyed = {(*curves.target_of(curve), curve.array_index) for curve in animated}
    for bone in pose_bones(armature):
        for name in _channels_in_use(bone):
            offsets = floats(getattr(bone, name)) - curves.REST_VALUES[name]
            unkeyed = offsets[[(bone.name, name, axis) not in keyed for axis in range(len(offsets))]]
            label = name.partition("_")[0]
            if not is_finite(unkeyed):
                yield codes.NOT_FINITE(
                    f'The {label} of bone "{bone.name}" is infinite or not a number.', bone=bone.name
                )
            elif (np.abs(unkeyed) > _OFF_REST).any():
                message = f'Bone "{bone.name}" is posed, but no action keys that {label}, so it is exported at rest.'
                yield codes.UNKEYED_POSE(message, bone=bone.name)


def _channels_in_use(bone: PoseBone) -> tuple[str, ...]:
    turning = (curves.rotation_property(bone.rotation_mode), "scale")
    return turning if bone.bone.use_connect else ("location", *turning)


def dead_keys(armature: Object, action: RigAction) -> Iterator[Finding]:
    name = action.action.name
    bones = {bone.name: bone for bone in pose_bones(armature)}
    keyed = {target for curve in action.curves if (target := curves.target_of(curve))[0]}
    if missing := sorted({bone for bone, _ in keyed if bone and bone not in bones}):
        yield codes.DEAD_KEYS(f'"{name}" keys {listed(missing)}, which the armature lacks.', clip=name)
    for bone in bones.values():
        in_use = curves.rotation_property(bone.rotation_mode)
        if (bone.name, in_use) not in keyed and any((bone.name, each) in keyed for each in curves.ROTATION_PROPERTIES):
            message = f'"{name}" keys a rotation mode that bone "{bone.name}" is not in, so Blender ignores the keys.'
            yield codes.DEAD_KEYS(message, bone=bone.name, clip=name)
