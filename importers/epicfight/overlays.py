"""Preview with Overlays: plays exported tracks on a copy of a rig, which stands beside the rig itself."""

from typing import Any

from bpy.types import Object

from ...core.files.json_read import Json
from ...core.linalg.arrays import floats
from ...scene import compat, settings
from ...scene.build.keyframes import write_keys
from ...scene.build.objects import select_only
from ...scene.read import clips, fcurves
from ...scene.read.actions import RigAction
from ...scene.read.members import members
from ...scene.tools import previews
from .clips import as_keys

_DISTANCE_BESIDE = 1.5
"""How far along X the copy stands from the rig, in Blender units."""


def show(armature: Object, tracks: list[tuple[Json, bool]]) -> None:
    """Replace the rig's preview with a copy that plays `tracks`.

    Each is a track of a clip file in the attributes format, paired with whether it loops.
    """
    previews.remove(armature)
    copy = _copy_armature(armature)
    _copy_parts(armature, copy)
    action = _build_action(copy, tracks, clips.frame_rate(armature))
    compat.assign_action(copy.animation_data_create(), action.action, action.slot)
    select_only(armature)


def _copy_armature(armature: Object) -> Any:
    """Return a copy in its rest pose. It has no constraints, because the game has none."""
    copy: Any = previews.preview_copy(armature, armature, "Overlay Preview")
    copy.location.x += _DISTANCE_BESIDE
    for bone in copy.pose.bones:
        bone.rotation_mode = "QUATERNION"
        bone.matrix_basis.identity()
        for constraint in list(bone.constraints):
            bone.constraints.remove(constraint)
    return copy


def _copy_parts(armature: Object, armature_copy: Object) -> None:
    """Copy the objects of the model, and have them follow the copy of its armature."""
    copies = {}
    for member in members(armature):
        copies[member.obj] = previews.preview_copy(member.obj, armature, f"{member.obj.name} in Preview")
    previews.hang_copies(copies, armature_copy)


def _build_action(armature_copy: Object, tracks: list[tuple[Json, bool]], fps: float) -> RigAction:
    action = RigAction(*compat.new_action(armature_copy.name, armature_copy))
    action.action.use_fake_user = False
    settings.of_action(action.action).export = False
    keys_by_bone = {}
    for track, _ in tracks:
        transforms = floats([key["loc"] + key["rot"] + key["sca"] for key in track["transform"]])
        keys_by_bone[track["name"]] = as_keys(floats(track["time"]) * fps, transforms, keep_last=True)
    write_keys(action, keys_by_bone)

    looping_bones = {track["name"] for track, loops in tracks if loops}
    for curve in action.curves:
        bone = fcurves.target_of(curve)[0]
        if bone in looping_bones:
            curve.modifiers.new("CYCLES")
    return action
