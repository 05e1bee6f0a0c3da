"""Copies a model without its constraints and drivers, for a motion that has their effects in it already.

An action could switch a constraint off, but Blender would leave it off when the next action plays, and no action can
switch off a driver. So the user's own rig is left alone.
"""

from typing import Any

import numpy as np
from bpy.types import Object

from ....core.linalg.arrays import Floats, floats
from ... import compat, settings, temporary
from ...armatures import scene_of
from ...build.objects import as_matrix, translation_matrix
from ...read import clips, fcurves
from ...read.members import members
from ...read.model import RestPose
from ...tools import previews

_PLAIN_BONE = {"use_inherit_rotation": True, "inherit_scale": "FULL", "use_local_location": True}
_SMALLEST_MOVE = 1e-4
_GAP = 0.5
"""The room between the model and its copy, in blocks."""


def why_needed(armature: Any, bases: dict[str, Floats]) -> str:
    """Return a sentence on why an action cannot give the bones these bases, or an empty string if it can.

    `bases` has matrices of shape (frames, 4, 4) by the name of each bone.
    """
    posed = [armature.pose.bones[name] for name in bases]
    if any(constraint.enabled for owner in (armature, *posed) for constraint in owner.constraints):
        return "Its constraints would apply a second time."
    if any(fcurves.target_of(curve)[1] in fcurves.REST_VALUES for curve in fcurves.drivers_of(armature)):
        return "Its drivers would apply a second time."
    for bone in (each.bone for each in posed):
        is_stuck = bone.use_connect and np.abs(bases[bone.name][:, :3, 3]).max() > _SMALLEST_MOVE
        if is_stuck or any(getattr(bone, name) != value for name, value in _PLAIN_BONE.items()):
            return "Some of its bones do not follow their parents as the game's do."
    if any(entry.is_switched_on for entry in clips.scene_entries(armature)):
        return "Its Scene and NLA Clips would export the run in place of their own motion."
    if _is_mixed_with_nla(armature):
        return "Its NLA would be mixed in."
    return "It is linked from another file." if armature.library else ""


def _is_mixed_with_nla(armature: Object) -> bool:
    """Return whether the NLA would change what an active action does that keys every channel of the bones."""
    animation = armature.animation_data
    if animation is None:
        return False
    if animation.use_tweak_mode or animation.action_blend_type != "REPLACE" or animation.action_influence < 1:
        return True
    strips = fcurves.strips_of(animation, unmuted=True)
    paths = {curve.data_path for strip in strips for curve in compat.curves_of(strip.action, compat.slot_of(strip))}
    return any(track.is_solo for track in animation.nla_tracks) or not paths.isdisjoint(fcurves.REST_VALUES)


def add_copy(armature: Object, rest: RestPose, name: str) -> Object:
    """Add a copy of the model beside it, which renders but is never exported. Return the copy of the armature."""
    copy: Any = _rendered_copy(armature, armature, name)
    copy.data = copy.data.copy()
    copy.data.animation_data_clear()
    copy.data.pose_position = "POSE"
    copy.parent = None
    copy.matrix_world = as_matrix(translation_matrix(_distance_to_free_place(armature, rest), 0, 0) @ rest.world)
    for bone in copy.pose.bones:
        bone.rotation_mode = "QUATERNION"
        bone.matrix_basis.identity()
        for constraint in list(bone.constraints):
            bone.constraints.remove(constraint)
        for setting, value in _PLAIN_BONE.items():
            setattr(bone.bone, setting, value)
    if any(bone.use_connect for bone in copy.data.bones):
        temporary.update_view_layer()
        with temporary.editing_bones(copy):
            for bone in copy.data.edit_bones:
                bone.use_connect = False

    parts = {member.obj: _rendered_copy(member.obj, armature, f"{member.name} copy") for member in members(armature)}
    previews.hang_copies(parts | _copied_layers(armature, copy), copy)
    return copy  # type: ignore[no-any-return]


def _copied_layers(armature: Object, armature_copy: Object) -> dict[Object, Object]:
    """Return copies of an imported entity's layers, by their originals. They follow the bones of `armature_copy`."""
    layers = settings.of_model(armature).layers
    if not layers or layers.hide_render:
        return {}
    copies = {}
    for original in layers.all_objects[:]:
        copy: Any = _rendered_copy(original, armature, f"{original.name} copy")
        # The layer's own transform belongs to the standing pose, which an action takes the place of.
        copy.matrix_basis.identity()
        for constraint in original.constraints:
            copy.constraints.copy(constraint).target = armature_copy
        copies[original] = copy
    return copies


def _rendered_copy(original: Object, armature: Object, name: str) -> Object:
    copy = previews.preview_copy(original, armature, name)
    copy.hide_render = copy.hide_select = False
    return copy


def _distance_to_free_place(armature: Object, rest: RestPose) -> float:
    """Return how far along the world's X axis the newest copy clears the model and its earlier copies."""
    across = floats([x for part in rest.model.parts for x in part.mesh.positions[:, 0]] or [0])
    rigs = [obj for obj in scene_of(armature).objects if obj.type == "ARMATURE"]
    copies = sum(settings.of_object(obj).previewed == armature for obj in rigs)
    return float(np.ptp(across) + _GAP) * copies
