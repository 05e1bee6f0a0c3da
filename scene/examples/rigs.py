"""Plain rigs and keyed actions for the examples."""

from collections.abc import Mapping, Sequence
from typing import Any

from bpy.types import Action, Object

from ...core.linalg.arrays import PIXELS_PER_BLOCK, floats
from ..armatures import pose_bones
from ..build.objects import BonePlan, new_armature, upright

Pivots = dict[str, tuple[str | None, tuple[int, int, int]]]
"""Each bone's parent, and its head in pixels along Blender's axes."""


def upright_rig(name: str, pivots: Pivots) -> Object:
    plans = [
        BonePlan(bone, parent, upright(floats(pivot) / PIXELS_PER_BLOCK), 0.2)
        for bone, (parent, pivot) in pivots.items()
    ]
    armature = new_armature(name, plans)
    for bone in pose_bones(armature):
        bone.rotation_mode = "XYZ"
    return armature


def new_action(name: str, armature: Object, keys: Mapping[tuple[str, str], Mapping[int, Sequence[float]]]) -> Action:
    """`keys` has values by frame for each bone and property. The armature is left playing the action."""
    animation = armature.animation_data_create()
    assert animation and armature.pose
    animation.action = None
    for (bone_name, channel), values in keys.items():
        bone = armature.pose.bones[bone_name]
        rest = tuple(getattr(bone, channel))
        for frame, value in values.items():
            setattr(bone, channel, value)
            bone.keyframe_insert(channel, frame=frame, group=bone_name)
        setattr(bone, channel, rest)
    action: Any = animation.action
    action.name, action.use_fake_user = name, True
    return action  # type: ignore[no-any-return]
