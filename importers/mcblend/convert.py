"""Turns the settings that Mcblend stored on each model into Blockrig's own. Mcblend's data stays in the file."""

from contextlib import ExitStack

import bpy
from bpy.types import Action, Object

from ...core.linalg.arrays import rounded
from ...core.report import codes
from ...core.report.findings import Report
from ...core.report.templates import by_count
from ...scene import settings, temporary
from ...scene.armatures import data_of, pose_bones
from ...scene.build.keyframes import set_frame_range
from ...scene.read.actions import RigAction, own_actions
from ..target_rig import TargetRig
from . import stored_data
from .animations import convert_animations, rest_pose_action
from .stored_data import Properties
from .uv_groups import convert_uv_groups

# The numbers that Mcblend's enums are stored as.
_ORIGIN_ARMATURE = 1
_MESH_TYPE_CUBE = 0
_MESH_TYPE_POLY_MESH = 1

_DEFAULT_TEXTURE_SIDE = 64
_DEFAULT_BOUNDS = {"visible_bounds_width": 1, "visible_bounds_height": 1, "visible_bounds_offset": [0, 0, 0]}
_BOUNDS_DECIMALS = 4


def has_project() -> bool:
    """Return whether the open file has a Mcblend model that has not been converted yet."""
    with settings.registered():
        return bool(_unconverted_models())


def convert(report: Report, undo: ExitStack) -> None:
    """Convert every Mcblend model in the open file that has not been converted yet.

    Closing `undo` restores the frame ranges, markers and fake users of the existing actions.
    """
    armatures = _unconverted_models()
    if not armatures:
        template = "This file has no Mcblend model, or its models have been converted already."
        report.add(codes.NOTHING_TO_IMPORT(template, remedy="Open a .blend file that was made with Mcblend."))
    for armature in armatures:
        _convert_model(armature, report, undo)


def _unconverted_models() -> list[Object]:
    armatures = [obj for obj in bpy.data.objects if obj.type == "ARMATURE" and not obj.library and obj.users_scene]
    return [
        armature
        for armature in armatures
        if stored_data.is_mcblend_model(armature) and not settings.of_model(armature).is_from_mcblend
    ]


def _convert_model(armature: Object, report: Report, undo: ExitStack) -> None:
    properties = stored_data.of_model(armature)
    animations = stored_data.animations(armature)
    _convert_bones_and_meshes(armature)
    rig = TargetRig(armature, report)
    old_actions = own_actions(armature)
    for old_action in old_actions:
        _restore_on_undo(undo, old_action.action)
    rest_pose = rest_pose_action(armature)
    clips = convert_animations(animations, rig, old_actions)
    _convert_model_settings(armature, properties, rest_pose)

    template = by_count(
        len(clips),
        '"{armature}" was converted from Mcblend, with one clip.',
        '"{armature}" was converted from Mcblend, with {count} clips.',
    )
    report.add(codes.CONVERTED(template, args={"armature": armature.name, "count": len(clips)}, object=armature.name))
    convert_uv_groups(armature, report)
    if properties.get("render_controllers"):
        template = "Mcblend's render controllers stay in the file, but Blockrig does not use them."
        report.add(codes.KEPT_UNSEEN(template))


def _restore_on_undo(undo: ExitStack, action: Action) -> None:
    """Make `undo` restore what a conversion changes in an action, apart from Blockrig's own settings."""
    temporary.remember(undo, action, "use_fake_user")
    temporary.remember(undo, action, "use_frame_range")
    undo.callback(set_frame_range, action, action.frame_start, action.frame_end)
    undo.callback(_remove_added_markers, action, len(action.pose_markers))


def _remove_added_markers(action: Action, old_count: int) -> None:
    for marker in list(action.pose_markers)[old_count:]:
        action.pose_markers.remove(marker)


def _convert_bones_and_meshes(armature: Object) -> None:
    for bone in pose_bones(armature):
        stored_bone = settings.of_bone(data_of(armature).bones[bone.name])
        stored_bone.binding = stored_data.of_bone(bone).get("binding", "")
        # Mcblend exported each bone's rest rotation, and the other animations in the user's pack rely on that.
        stored_bone.keep_rotation = True
    for obj in armature.children_recursive:
        if obj.type != "MESH":
            continue
        if properties := stored_data.of_object(obj):
            stored_object = settings.of_object(obj)
            stored_object.inflate = properties.get("inflate", 0.0)
            stored_object.poly_mesh = properties.get("mesh_type", _MESH_TYPE_CUBE) == _MESH_TYPE_POLY_MESH


def _convert_model_settings(armature: Object, properties: Properties, rest_pose: RigAction | None) -> None:
    stored = settings.of_model(armature)
    stored.is_from_mcblend = True
    stored.name = properties.get("model_name", "model")
    if stored.name != stored.name.lower():
        # Blockrig would put the identifier in lower case, but the user's pack refers to it with its capitals.
        stored.identifier = f"geometry.{stored.name}"
    stored.texture_size = (
        properties.get("texture_width", _DEFAULT_TEXTURE_SIDE),
        properties.get("texture_height", _DEFAULT_TEXTURE_SIDE),
    )
    # Mcblend's origin is either the armature's or, stored as 0, the world's.
    stored.ignore_transform = bool(properties.get("model_origin", _ORIGIN_ARMATURE))
    stored.world_origin = not stored.ignore_transform
    stored.rest_action = rest_pose.action if rest_pose else None
    if any(key in properties for key in _DEFAULT_BOUNDS):
        bounds = {
            key: rounded(properties.get(key, default), _BOUNDS_DECIMALS) for key, default in _DEFAULT_BOUNDS.items()
        }
        stored.foreign = settings.json_to_store({"description": bounds})
