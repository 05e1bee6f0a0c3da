"""Shows the user an action, or the culprit of a finding."""

import math

import bpy
from bpy.types import Object

from ..core.report.findings import Finding
from . import compat
from .armatures import data_of, pose_bones, scene_of
from .build.objects import select_only
from .read import fcurves
from .read.actions import RigAction, actions_of


def play_action(armature: Object, name: str) -> bool:
    wanted = next((each for each in actions_of(armature) if each.action.name == name), None)
    return bool(wanted and play(armature, wanted))


def play(armature: Object, wanted: RigAction) -> bool:
    """Make it the active action, with whatever the previous one keyed back at rest."""
    animation = armature.animation_data_create()
    if not animation or animation.use_tweak_mode:
        return False
    if (previous := animation.action) == wanted.action:
        return True
    if previous:
        # Blender deletes an action that nothing uses.
        previous.use_fake_user |= previous.users == 1
        bones = {bone.name: bone for bone in pose_bones(armature)}
        for curve in compat.curves_of(previous, compat.slot_of(animation)):
            bone, channel = fcurves.target_of(curve)
            if bone and bone in bones and channel in fcurves.REST_VALUES:
                getattr(bones[bone], channel)[curve.array_index] = fcurves.REST_VALUES[channel][curve.array_index]
    compat.assign_action(animation, wanted.action, wanted.slot)
    return True


def show(armature: Object, finding: Finding) -> None:
    if finding.clip:
        play_action(armature, finding.clip)
    if finding.frame is not None:
        whole = math.floor(finding.frame)
        scene_of(armature).frame_set(whole, subframe=finding.frame - whole)
    view_layer = bpy.context.view_layer
    culprit = view_layer.objects.get(finding.object or armature.name) if view_layer else None
    if culprit is None or not (finding.object or finding.bone):
        return
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    culprit.hide_set(False)
    select_only(culprit)
    bones = data_of(armature).bones
    if culprit == armature and finding.bone and finding.bone in bones and armature.visible_get():
        bpy.ops.object.mode_set(mode="POSE")
        for bone in bones:
            compat.select_bone(armature, bone.name, bone.name == finding.bone)
        bones.active = bones[finding.bone]
