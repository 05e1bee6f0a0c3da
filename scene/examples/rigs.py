"""Makes the armatures and the keyed actions of the examples."""

from collections.abc import Mapping, Sequence
from math import radians
from typing import Any, cast

from bpy.types import Action, Object

from ...core.linalg.arrays import PIXELS_PER_BLOCK, floats
from ..armatures import pose_bones
from ..build.objects import BonePlan, new_armature, upright_rest_matrix

Pivots = dict[str, tuple[str | None, tuple[int, int, int]]]
"""For each bone, the name of its parent and the position of its head in pixels along Blender's axes."""
Keys = dict[int, Sequence[float]]
"""The values of one property of a pose bone, by frame."""

_BONE_LENGTH = 0.2


def upright_rig(name: str, pivots: Pivots) -> Object:
    """Return a new armature whose bones all point up and have XYZ Euler rotations."""
    plans = [
        BonePlan(bone, parent, upright_rest_matrix(floats(pivot) / PIXELS_PER_BLOCK), _BONE_LENGTH)
        for bone, (parent, pivot) in pivots.items()
    ]
    armature = new_armature(name, plans)
    for bone in pose_bones(armature):
        bone.rotation_mode = "XYZ"
    return armature


def euler_keys(axis: str, degrees_by_frame: Mapping[int, float]) -> Keys:
    """Return the Euler angles in radians that rotate a bone about its own axis "X", "Y" or "Z"."""
    keys: Keys = {}
    for frame, degrees in degrees_by_frame.items():
        angles = [0.0, 0.0, 0.0]
        angles["XYZ".index(axis)] = radians(degrees)
        keys[frame] = angles
    return keys


def new_action(name: str, armature: Object, keys: Mapping[tuple[str, str], Keys]) -> Action:
    """Return a new action, which is left as the armature's active one. `keys` is indexed by bone and property."""
    animation = armature.animation_data_create()
    assert animation and armature.pose
    # With no active action, the first key makes a new one.
    animation.action = None
    for (bone_name, property_name), values in keys.items():
        bone = armature.pose.bones[bone_name]
        old_value = tuple(getattr(bone, property_name))
        for frame, value in values.items():
            setattr(bone, property_name, value)
            bone.keyframe_insert(property_name, frame=frame, group=bone_name)
        setattr(bone, property_name, old_value)
    action: Any = animation.action
    action.name = name
    action.use_fake_user = True
    return cast(Action, action)


def make_cyclic(action: Action, last_frame: int) -> None:
    """Give an action a manual frame range from frame 0, and tick its Cyclic Animation so that the clip loops."""
    action.use_frame_range = True
    action.frame_start = 0
    action.frame_end = last_frame
    action.use_cyclic = True
