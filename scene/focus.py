"""Shows the user an action, or the object, bone and frame that a finding is about. These changes are not undone."""

import math

import bpy
from bpy.types import FCurve, Object

from ..core.report.findings import Finding
from . import compat
from .armatures import data_of, pose_bones, scene_of
from .build.objects import select_only
from .read import fcurves
from .read.actions import RigAction, actions_of


def play_action(armature: Object, name: str) -> bool:
    """Make the action of this name the armature's active action, as `play` does, and return whether that worked."""
    for rig_action in actions_of(armature):
        if rig_action.action.name == name:
            return play(armature, rig_action)
    return False


def play(armature: Object, wanted: RigAction) -> bool:
    """Make `wanted` the active action, and put the bone channels that the previous action keyed back at rest.

    Return False if the action cannot be changed, as while an NLA strip is being tweaked.
    """
    animation = armature.animation_data_create()
    if not animation or animation.use_tweak_mode:
        return False
    previous = animation.action
    if previous == wanted.action:
        return True
    if previous:
        # Blender does not save an action that nothing uses.
        if previous.users == 1:
            previous.use_fake_user = True
        _reset_channels(armature, compat.curves_of(previous, compat.slot_of(animation)))
    compat.assign_action(animation, wanted.action, wanted.slot)
    return True


def _reset_channels(armature: Object, curves: list[FCurve]) -> None:
    """Give every bone location, rotation and scale that these curves key its rest value."""
    bones = {bone.name: bone for bone in pose_bones(armature)}
    for curve in curves:
        bone, channel = fcurves.target_of(curve)
        if bone and bone in bones and channel in fcurves.REST_VALUES:
            getattr(bones[bone], channel)[curve.array_index] = fcurves.REST_VALUES[channel][curve.array_index]


def show_finding(armature: Object, finding: Finding) -> None:
    """Play the finding's clip, go to its frame, and select its object or bone, as far as the finding names them."""
    if finding.clip:
        play_action(armature, finding.clip)
    if finding.frame is not None:
        whole_frame = math.floor(finding.frame)
        scene_of(armature).frame_set(whole_frame, subframe=finding.frame - whole_frame)

    view_layer = bpy.context.view_layer
    if not view_layer or not (finding.object or finding.bone):
        return
    obj = view_layer.objects.get(finding.object or armature.name)
    if obj is None:
        return
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    obj.hide_set(False)
    select_only(obj)
    if obj == armature and finding.bone:
        _select_only_bone(armature, finding.bone)


def _select_only_bone(armature: Object, name: str) -> None:
    bones = data_of(armature).bones
    if name not in bones or not armature.visible_get():
        return
    bpy.ops.object.mode_set(mode="POSE")
    for bone in bones:
        compat.select_bone(armature, bone.name, bone.name == name)
    bones.active = bones[name]
