"""Shows written tracks on a copy of a rig."""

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
from .build import as_keys


def show(armature: Object, tracks: list[tuple[Json, bool]]) -> None:
    """Each track comes with whether it loops. The copy has no constraints, as the game has none."""
    previews.remove(armature)
    copy: Any = previews.copy_of(armature, armature, "Overlay Preview")
    copy.location.x += 1.5
    for bone in copy.pose.bones:
        bone.rotation_mode = "QUATERNION"
        bone.matrix_basis.identity()
        for constraint in list(bone.constraints):
            bone.constraints.remove(constraint)
    parts = {
        member.obj: previews.copy_of(member.obj, armature, f"{member.obj.name} in Preview")
        for member in members(armature)
    }
    for part in parts.values():
        inverse = part.matrix_parent_inverse.copy()
        kind, bone_name = part.parent_type, part.parent_bone
        part.parent = parts.get(part.parent, copy)  # type: ignore[arg-type]
        part.parent_type, part.parent_bone, part.matrix_parent_inverse = kind, bone_name, inverse
        for modifier in (each for each in part.modifiers if each.type == "ARMATURE"):
            modifier.object = copy  # type: ignore[attr-defined]

    action = RigAction(*compat.new_action(copy.name, copy))
    action.action.use_fake_user = settings.of_action(action.action).export = False
    frames = {track["name"]: floats(track["time"]) * clips.frame_rate(armature) for track, _ in tracks}
    rows = {
        track["name"]: floats([key["loc"] + key["rot"] + key["sca"] for key in track["transform"]])
        for track, _ in tracks
    }
    write_keys(action, {name: as_keys(frames[name], rows[name], keeps_length=True) for name in rows})
    looping = {track["name"] for track, loops in tracks if loops}
    for curve in action.curves:
        if fcurves.target_of(curve)[0] in looping:
            curve.modifiers.new("CYCLES")
    compat.assign_action(copy.animation_data_create(), action.action, action.slot)
    select_only(armature)
