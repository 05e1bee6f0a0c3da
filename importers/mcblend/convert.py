"""Converts what Mcblend stored in the open file. Only values that were set are stored, with enums as numbers."""

from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.linalg.arrays import Floats, floats, rounded
from ...core.model.clip import LONGEST_CLIP, Clip
from ...core.motion.blender_keys import Keyframes, fit_keyframes
from ...core.motion.skeleton import skeleton_of
from ...core.report import codes
from ...core.report.findings import Report
from ...core.report.templates import counted, listed
from ...scene import compat, settings, temporary
from ...scene.armatures import data_of, pose_bones, scene_of
from ...scene.build.keyframes import new_clip_action, set_range, write_keys
from ...scene.read import clips, evaluation_scene, fcurves
from ...scene.read.actions import RigAction, own_actions
from ..target_rig import TargetRig

_LOOPS = {0: "LOOP", 1: "ONCE", 2: "HOLD"}
_FIRST_FRAME = 1
"""Mcblend's clips start here, as frame 0 is their rest pose."""


def _stored(owner: Any, *keys: str) -> Any:
    found: Any = next((value for key in keys if (value := compat.stored_by_other_add_on(owner, key)) is not None), {})
    if isinstance(found, list):
        return [item.to_dict() for item in found]
    return found.to_dict() if hasattr(found, "to_dict") else found


def _object_data(obj: Object) -> Any:
    return _stored(obj, "nusiq_mcblend_object_properties") | _stored(obj, "mcblend")


def _models() -> list[Object]:
    rigs = [obj for obj in bpy.data.objects if obj.type == "ARMATURE" and not obj.library and obj.users_scene]
    used = [
        rig
        for rig in rigs
        if any(map(_object_data, (rig, *rig.children_recursive)))
        or any(_stored(bone, "mcblend") for bone in pose_bones(rig))
        or _stored(scene_of(rig), "nusiq_mcblend", "nusiq_mcblend_animations")
    ]
    return [rig for rig in used if not settings.of_model(rig).is_from_mcblend]


def has_project() -> bool:
    with settings.registered():
        return bool(_models())


def convert(report: Report, undo: ExitStack) -> None:
    if not (armatures := _models()):
        report.add(codes.NOTHING_TO_IMPORT("This file has no Mcblend model that is still to be converted."))
    for armature in armatures:
        scene = scene_of(armature)
        data = _stored(scene, "nusiq_mcblend") | _object_data(armature)
        entries = data.get("animations") or list(_stored(scene, "nusiq_mcblend_animations"))
        if (
            0
            <= (active := data.get("active_animation", _stored(scene, "nusiq_mcblend_active_animation") or 0))
            < len(entries)
        ):
            entries[active] |= _live_state(armature)
        _convert_parts(armature)
        receiver, before = TargetRig(armature, report), own_actions(armature)
        for each in before:
            _remember(undo, each.action)
        rest_pose = _rest_pose(armature)
        actions: list[RigAction] = []
        for entry in entries:
            actions.append(_convert_clip(entry, receiver, before, actions))
        for each in before if entries else ():
            settings.of_action(each.action).export &= each.action in [made.action for made in actions]
        _convert_model(armature, data, rest_pose)
        report.add(codes.CONVERTED(f'"{armature.name}" now has {counted(len(actions), "clip")}.', object=armature.name))
        if data.get("render_controllers") or _stored(scene, "mcblend_uv_groups"):
            report.add(codes.KEPT_UNSEEN("Mcblend's UV groups and render controllers have no counterpart here."))


def _remember(undo: ExitStack, action: Action) -> None:
    """What a conversion changes in an action, apart from its settings."""
    for name in ("use_fake_user", "use_frame_range"):
        temporary.remember(undo, action, name)
    undo.callback(set_range, action, action.frame_start, action.frame_end)
    undo.callback(_remove_markers_after, action, len(action.pose_markers))


def _remove_markers_after(action: Action, count: int) -> None:
    for marker in list(action.pose_markers)[count:]:
        action.pose_markers.remove(marker)


def _live_state(armature: Object) -> dict[str, Any]:
    """Mcblend writes these into the active clip's entry only on switching to another."""
    scene, animation = scene_of(armature), armature.animation_data
    return {
        "frame_end": scene.frame_end,
        "frame_current": scene.frame_current,
        "timeline_markers": [{"name": marker.name, "frame": marker.frame} for marker in scene.timeline_markers],
        "nla_tracks": [{"name": track.name} for track in (animation.nla_tracks if animation else ()) if not track.mute],
        "action": animation.action.name if animation and animation.action else "",
    }


def _convert_model(armature: Object, data: dict[str, Any], rest_pose: RigAction | None) -> None:
    stored = settings.of_model(armature)
    stored.is_from_mcblend, stored.name = True, data.get("model_name", "model")
    if stored.name != stored.name.lower():
        stored.identifier = f"geometry.{stored.name}"
    stored.texture_size = data.get("texture_width", 64), data.get("texture_height", 64)
    stored.ignore_transform = bool(data.get("model_origin", 1))
    stored.world_origin = not stored.ignore_transform
    stored.rest_action = rest_pose.action if rest_pose else None
    defaults = {"visible_bounds_width": 1, "visible_bounds_height": 1, "visible_bounds_offset": [0, 0, 0]}
    if data.keys() & defaults.keys():
        bounds = {key: rounded(data.get(key, default), 4) for key, default in defaults.items()}
        stored.foreign = settings.as_stored({"description": bounds})


def _convert_parts(armature: Object) -> None:
    for bone in pose_bones(armature):
        stored = settings.of_bone(data_of(armature).bones[bone.name])
        # Mcblend wrote each bone's direction, and the pack's other animations rely on that.
        stored.binding, stored.keep_rotation = _stored(bone, "mcblend").get("binding", ""), True
    for obj in armature.children_recursive:
        if obj.type == "MESH" and (data := _object_data(obj)):
            own = settings.of_object(obj)
            own.inflate, own.poly_mesh = data.get("inflate", 0.0), data.get("mesh_type", 0) == 1


def _own_poses(
    armature: Object, where: evaluation_scene.Stage, names: list[str], frames: Floats
) -> tuple[Floats, Floats]:
    """The bones' own transforms, before constraints, and the signs of their scales."""
    matrices, signs = [], []
    for frame in frames.tolist():
        evaluated: Any = armature.evaluated_get(where.go_to(frame))
        matrices.append(floats([evaluated.pose.bones[name].matrix_basis for name in names]))
        signs.append(np.sign([evaluated.pose.bones[name].scale for name in names]))
    return floats(matrices), floats(signs)


def _rest_pose(armature: Object) -> RigAction | None:
    """The pose at frame 0, which Mcblend exported as the model, if that is not the armature's rest pose."""
    names = [bone.name for bone in pose_bones(armature)]
    with temporary.scene_preserved(armature), evaluation_scene.private_stage(scene_of(armature), [armature]) as where:
        if np.allclose(_own_poses(armature, where, names, np.zeros(1))[0], np.eye(4), atol=1e-5):
            return None
        values = {
            bone.name: {
                name: floats([getattr(bone, name)])
                for name in ("location", fcurves.rotation_property(bone.rotation_mode), "scale")
            }
            for bone in pose_bones(armature.evaluated_get(where.go_to(0)))
        }
    action = new_clip_action(f"{armature.name} rest pose", armature, 0, 0)
    write_keys(
        action,
        {
            bone: {name: Keyframes(np.zeros(1), value, ["LINEAR"]) for name, value in keys.items()}
            for bone, keys in values.items()
        },
    )
    settings.of_action(action.action).export = False
    return action


def _convert_clip(
    entry: dict[str, Any], receiver: TargetRig, known: list[RigAction], taken: list[RigAction]
) -> RigAction:
    name, is_single = entry.get("name", "animation"), bool(entry.get("single_frame"))
    last = min(entry.get("frame_current" if is_single else "frame_end", 100), LONGEST_CLIP)
    first = last if is_single else _FIRST_FRAME
    source = next((each for each in known if each.action.name == entry.get("action")), None)
    animation, wanted = receiver.armature.animation_data, {track.get("name") for track in entry.get("nla_tracks", ())}
    tracks = [track for track in (animation.nla_tracks if animation else ()) if track.name in wanted and track.strips]
    if entry.get("action") and not source:
        receiver.report.add(
            codes.NOT_IMPORTED(f'The action "{entry["action"]}" of the clip "{name}" is gone.', clip=name)
        )
    if source and not tracks and source.action not in [each.action for each in taken]:
        action = source
    else:
        action = _baked(name, receiver, source, tracks, first, last)
    set_range(action.action, first, last)
    action.action.use_fake_user = True

    stored = settings.of_action(action.action)
    stored.name, stored.identifier = name, f"animation.{name}"
    stored.loop, stored.single_pose = _LOOPS.get(entry.get("loop", 0), "LOOP"), is_single
    stored.override_previous_animation = bool(entry.get("override_previous_animation"))
    stored.anim_time_update, stored.export = (
        entry.get("anim_time_update", ""),
        not entry.get("exclude_from_batch_exports"),
    )
    _convert_events(entry, receiver.armature, action)
    return action


def _baked(
    name: str, receiver: TargetRig, source: RigAction | None, tracks: list[Any], first: int, last: int
) -> RigAction:
    """One action that plays as these NLA tracks do under the `source` action."""
    armature, model = receiver.armature, receiver.rest.model
    skeleton = skeleton_of(model, range(len(model.bones)))
    with temporary.scene_preserved(armature), ExitStack() as undo:
        temporary.clear_pose(undo, armature)
        temporary.play(undo, armature, source.action if source else None, source.slot if source else None)
        animation: Any = armature.animation_data
        animation.use_nla = True
        for track in animation.nla_tracks:
            temporary.override(undo, track, "mute", track not in tracks)
        played = clips.read_clip(armature, clips.ClipEntry(name, None), [armature], None)
        clip = Clip(
            name,
            name,
            first,
            max(first, last),
            receiver.fps,
            key_frames=played.key_frames,
            step_frames=played.step_frames,
            format_settings=None,
        )
        where = undo.enter_context(evaluation_scene.private_stage(scene_of(armature), [armature]))
        fitted = fit_keyframes(
            clip,
            skeleton,
            receiver.modes(skeleton),
            lambda at: _own_poses(armature, where, skeleton.names, at),
            receiver.report,
        )
        lost = [
            each
            for strip in fcurves.strips_of(animation, unmuted=True)
            for each in compat.curves_of(strip.action, compat.slot_of(strip))
        ]
    action = new_clip_action(name, armature, first, last)
    write_keys(
        action, {bone: keys for bone, keys in zip(skeleton.names, fitted, strict=True) if bone in played.keyed_bones}
    )
    if others := sorted(
        {each.data_path for each in lost + (source.curves if source else []) if not _is_bone_transform(each)}
    ):
        receiver.report.add(codes.ODD_FILE(f'Only bones are baked into "{name}", and not {listed(others)}.', clip=name))
    return action


def _is_bone_transform(curve: bpy.types.FCurve) -> bool:
    bone, name = fcurves.target_of(curve)
    return bool(bone) and name in fcurves.REST_VALUES


def _convert_events(entry: dict[str, Any], armature: Object, action: RigAction) -> None:
    events = {event.get("name"): event.get("effects", ()) for event in _stored(scene_of(armature), "mcblend_events")}
    markers = [marker for marker in entry.get("timeline_markers", ()) if marker.get("name") in events]
    for marker in markers:
        action.action.pose_markers.new(marker["name"]).frame = marker.get("frame", 0)
    for name in dict.fromkeys(marker["name"] for marker in markers):
        for effect in events[name]:
            stored = settings.of_action(action.action).events.add()
            stored.marker, stored.kind = name, "PARTICLE" if effect.get("effect_type") else "SOUND"
            stored.effect, stored.locator = effect.get("effect", ""), effect.get("locator", "")
            stored.script, stored.bind_to_actor = (
                effect.get("pre_effect_script", ""),
                bool(effect.get("bind_to_actor", 1)),
            )
