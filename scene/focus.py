"""Shows the user an action, or the object, bone and frame that a finding is about. These changes are not undone."""

import math
from typing import Any

import bpy
from bpy.types import ID, Action, FCurve, Object

from ..core.report.findings import Finding
from . import compat, opening, temporary
from .armatures import data_of, pose_bones, scene_of
from .build.objects import select_only
from .playback import ownership, partners, resting
from .read import fcurves
from .read.actions import RigAction, own_actions


def play_action(armature: Object, name: str) -> RigAction | None:
    """Play the armature's own action of this name as `play` does, and return it, or None if that did not work."""
    for action in own_actions(armature):
        if action.action.name == name:
            return action if play(armature, action) else None
    return None


def play(armature: Object, wanted: RigAction) -> bool:
    """Make `wanted` the active action, and show it as it is exported.

    An opening pose and whatever the previous action keyed go back to rest, and the action's partners play what they
    have for it. Return False if the action cannot be changed, as while an NLA strip is being tweaked.
    """
    animation = armature.animation_data_create()
    if not animation or animation.use_tweak_mode:
        return False
    opening.clear_pose(armature)
    previous = animation.action
    actions = own_actions(armature)
    at_rest = resting.choose_rest_values(armature, actions)
    of_clips = partners.actions_of_clips([partner for action in actions for partner in action.partners])
    for partner in wanted.partners:
        playing = fcurves.animation_of(partner.block)
        # An action that is for no clip plays along only while it is active, so replacing it would change the export.
        if playing is None or playing.action is None or playing.action in of_clips:
            _switch_action(partner.block, partner.action, partner.slot, at_rest.of_partners.get(partner.block, {}))
    _switch_action(armature, wanted.action, wanted.slot, at_rest.of_armature)
    for path, mode in resting.rotation_modes(wanted, at_rest).items():
        temporary.set_path(armature, path, mode)
    _keep_as_clip(armature, previous)
    return True


def rest(armature: Object) -> None:
    """Show the model at rest. Unlike `stop`, this keeps the action that was playing among its clips."""
    previous = armature.animation_data.action if armature.animation_data else None
    opening.clear_pose(armature)
    if previous:
        stop(armature)
        _keep_as_clip(armature, previous)


def _keep_as_clip(armature: Object, previous: Action | None) -> None:
    if previous and all(action.action != previous for action in own_actions(armature)):
        # It was a clip of this model only by being active, and looking at another clip must not remove it.
        ownership.share(armature, previous, "")


def stop(armature: Object) -> None:
    """Leave the armature without an active action, and put what that action keyed at rest."""
    _switch_action(armature, None, None, resting.choose_rest_values(armature, own_actions(armature)).of_armature)


def _switch_action(block: ID, action: Action | None, slot: compat.Slot, rest_values: dict[str, Any]) -> None:
    """Make `action` the active one of a data-block, and put what the previous one keyed at rest."""
    animation = block.animation_data_create()
    if not animation or animation.use_tweak_mode or animation.action == action:
        return
    previous = animation.action
    previous_curves = compat.curves_of(previous, compat.slot_of(animation))
    # Blender does not save an action that nothing uses.
    if previous and previous.users == 1:
        previous.use_fake_user = True
    compat.assign_action(animation, action, slot)
    for curve in previous_curves:
        if curve.data_path in rest_values:
            temporary.set_path(block, curve.data_path, rest_values[curve.data_path])
    if isinstance(block, Object):
        _reset_channels(block, previous_curves)


def _reset_channels(armature: Object, curves: list[FCurve]) -> None:
    """Give every bone location, rotation and scale that these curves key its rest value."""
    bones = {bone.name: bone for bone in pose_bones(armature)}
    for curve in curves:
        bone, channel = fcurves.target_of(curve)
        rest_value = fcurves.REST_VALUES.get(channel, ())
        # Blender ignores a curve for an axis that the property does not have.
        if bone and bone in bones and curve.array_index < len(rest_value):
            getattr(bones[bone], channel)[curve.array_index] = rest_value[curve.array_index]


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
