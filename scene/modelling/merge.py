"""Merge Models: moves the bones, objects, clips and texture of one model into another, where they stand."""

from typing import Any

import bpy
import numpy as np
from bpy.types import ArmatureModifier, Object
from mathutils import Vector

from ...core import names
from ...core.linalg.arrays import Floats, floats
from ...core.report import codes
from ...core.report.findings import BlockrigError, Finding
from ...core.report.templates import listed
from .. import focus, settings, temporary
from ..armatures import ancestors, data_of
from ..build.objects import as_matrix, bone_parent_matrix, select_only
from ..read import fcurves
from ..read.actions import own_actions
from .merge_clips import merge_clips
from .merge_textures import merge_textures

_SETTINGS_LEFT_BEHIND = ("scene_clips", "state_graphs", "move_sets", "drops", "rest_action", "imported_entity")


def require_mergeable(main: Object, others: list[Object]) -> None:
    """Raise `BlockrigError` if one of the models cannot be changed."""
    for armature in (main, *others):
        data = data_of(armature)
        is_tweaked = armature.animation_data and armature.animation_data.use_tweak_mode
        if armature.library or data.library or data.users - data.use_fake_user > 1 or is_tweaked:
            template = '"{armature}" cannot be merged, because it is linked, shares its bones or is in NLA Tweak Mode.'
            remedy = "Make it local and single-user with Object > Relations, and leave Tweak Mode."
            raise BlockrigError(codes.OUT_OF_REACH(template, args={"armature": armature.name}, remedy=remedy))
        if not armature.visible_get() or armature.hide_select:
            template = '"{armature}" cannot be merged while its armature is hidden or cannot be selected.'
            raise BlockrigError(codes.TOOL_REFUSED(template, args={"armature": armature.name}, remedy="Show it first."))
        if armature in ancestors(main):
            template = '"{armature}" cannot be merged into "{main}", which hangs from it.'
            remedy = "Select it last, so that it takes the other in."
            args = {"armature": armature.name, "main": main.name}
            raise BlockrigError(codes.TOOL_REFUSED(template, args=args, remedy=remedy))


def merge(main: Object, other: Object) -> list[Finding]:
    """Move all of `other` into `main`, and delete its armature. Return the findings. This needs Object mode."""
    findings = _left_behind(other)
    for armature in (main, other):
        focus.rest(armature)
    own_clips, other_clips = own_actions(main), own_actions(other)
    merge_textures(main, other)

    # Blender would rename the bones in these actions too, although the main model may play them as well.
    if animation := other.animation_data:
        for track in list(animation.nla_tracks):
            animation.nla_tracks.remove(track)
    new_names = _rename_clashing_bones(main, other)
    if new_names:
        template = 'Both models had the bones {bones}, so those of "{armature}" now start with its name.'
        findings.append(codes.CONVERTED(template, args={"bones": listed(new_names), "armature": other.name}))

    temporary.update_view_layer()
    to_main = np.linalg.inv(floats(main.matrix_world)) @ floats(other.matrix_world)
    scale = abs(np.linalg.det(to_main)) ** (1 / 3)
    _join(main, other, to_main)
    return findings + merge_clips(main, own_clips, other_clips, new_names, scale)


def _left_behind(other: Object) -> list[Finding]:
    stored = settings.of_model(other)
    plays_strips = fcurves.strips_of(other.animation_data, unmuted=True)
    if not (plays_strips or any(getattr(stored, name) for name in _SETTINGS_LEFT_BEHIND)):
        return []
    template = 'The NLA strips of "{armature}" and its settings as a model, such as its graphs, were not taken along.'
    remedy = "To keep them, undo this, and select that model last."
    return [codes.LEFT_AS_IT_WAS(template, args={"armature": other.name}, remedy=remedy)]


def _rename_clashing_bones(main: Object, other: Object) -> dict[str, str]:
    # The games take names in any case for the same.
    taken = {bone.name.lower() for bone in data_of(main).bones}
    prefix = names.legal(other.name, "model", dots=False)
    new_names = {}
    for bone in [bone for bone in data_of(other).bones if bone.name.lower() in taken]:
        old_name, name = bone.name, f"{prefix}_{bone.name}"
        while name.lower() in taken:
            name += "_"
        bone.name = name
        new_names[old_name] = bone.name
    return new_names


def _join(main: Object, other: Object, to_main: Floats) -> None:
    def parent_matrix(obj: Any) -> Floats:
        return bone_parent_matrix(obj.parent, obj.parent_bone, posed=False) if obj.parent_type == "BONE" else np.eye(4)

    spaces = {obj: to_main @ parent_matrix(obj) @ floats(obj.matrix_parent_inverse) for obj in other.children}
    z_axes = {bone.name: (to_main @ floats(bone.matrix_local))[:3, 2] for bone in data_of(other).bones}
    holder = other.parent_bone if other.parent == main and other.parent_type == "BONE" else ""
    for modifier in (modifier for obj in bpy.data.objects for modifier in obj.modifiers):
        if isinstance(modifier, ArmatureModifier) and modifier.object == other:
            modifier.object = main
    select_only(main)
    other.select_set(True)
    with bpy.context.temp_override(active_object=main, selected_editable_objects=[main, other]):
        bpy.ops.object.join()
    with temporary.editing_bones(main):
        edit_bones = data_of(main).edit_bones
        for name, z_axis in z_axes.items():
            # Blender's Join gives some bones of a turned armature another roll, which would change what their keys do.
            edit_bones[name].align_roll(Vector(z_axis.tolist()))
            edit_bones[name].parent = edit_bones[name].parent or edit_bones.get(holder)
    temporary.update_view_layer()
    for obj, space in spaces.items():
        obj.matrix_parent_inverse = as_matrix(np.linalg.inv(parent_matrix(obj)) @ space)
