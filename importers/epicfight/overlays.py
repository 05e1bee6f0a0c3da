"""Preview with Overlays: plays exported tracks on a copy of a rig, which stands beside the rig itself."""

from typing import Any

from bpy.types import Object

from ...core.files.json_read import Json
from ...core.linalg.arrays import floats
from ...core.motion.blender_keys import BoneKeys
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
    fps, keys_by_bone = clips.frame_rate(armature), {}
    for track, _ in tracks:
        transforms = floats([key["loc"] + key["rot"] + key["sca"] for key in track["transform"]])
        keys_by_bone[track["name"]] = as_keys(floats(track["time"]) * fps, transforms, keep_last=True)
    _, action = playing_copy(armature, "Overlay Preview", keys_by_bone)
    looping_bones = {track["name"] for track, loops in tracks if loops}
    for curve in action.curves:
        if fcurves.target_of(curve)[0] in looping_bones:
            curve.modifiers.new("CYCLES")


def playing_copy(armature: Object, name: str, keys_by_bone: dict[str, BoneKeys]) -> tuple[Any, RigAction]:
    """Replace the rig's preview with a copy that plays these keys, and return that with its action."""
    previews.remove(armature)
    copy = _copy_armature(armature, name)
    _copy_parts(armature, copy)
    action = preview_action(copy)
    write_keys(action, keys_by_bone)
    compat.assign_action(copy.animation_data_create(), action.action, action.slot)
    select_only(armature)
    return copy, action


def preview_action(obj: Object) -> RigAction:
    """Return a new action for an object of a preview. It is no clip, and goes when the preview does."""
    action = RigAction(*compat.new_action(obj.name, obj))
    action.action.use_fake_user = False
    settings.of_action(action.action).export = False
    return action


def _copy_armature(armature: Object, name: str) -> Any:
    """Return a copy in its rest pose. It has no constraints, because the game has none."""
    copy: Any = previews.preview_copy(armature, armature, name)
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
