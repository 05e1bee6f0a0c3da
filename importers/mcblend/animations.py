"""Turns Mcblend's animations into clips, and its pose at frame 0 into the model's Rest Pose.

An animation in Mcblend is a frame range in which an action and some NLA tracks play. A clip in Blockrig is one action.
"""

from contextlib import ExitStack
from typing import Any

import numpy as np
from bpy.types import Action, FCurve, NlaTrack, Object

from ...core.linalg.arrays import Floats, floats
from ...core.model.clip import LONGEST_CLIP, Clip
from ...core.motion.blender_keys import BoneKeys, Keyframes, fit_keyframes
from ...core.motion.skeleton import skeleton_of
from ...core.report import codes
from ...core.report.findings import Report
from ...core.report.templates import listed
from ...scene import compat, settings, temporary
from ...scene.armatures import pose_bones, scene_of
from ...scene.build.keyframes import new_clip_action, set_frame_range, write_keys
from ...scene.read import clips, evaluation_scene, fcurves
from ...scene.read.actions import RigAction
from ..target_rig import TargetRig
from . import stored_data
from .stored_data import Properties

_LOOP_MODES = {0: "LOOP", 1: "ONCE", 2: "HOLD"}
"""The value of a clip's Loop for each number that Mcblend stores."""
_FIRST_FRAME = 1
"""Mcblend's animations start on this frame, because frame 0 is their rest pose."""
_DEFAULT_LAST_FRAME = 100
_REST_TOLERANCE = 1e-5
"""A bone is at rest if its own transform is this close to the identity matrix."""


def rest_pose_action(armature: Object) -> RigAction | None:
    """Return a new action with the pose at frame 0, which Mcblend exported as the model's shape.

    Return None if that pose is the armature's own rest pose.
    """
    bone_names = [bone.name for bone in pose_bones(armature)]
    keys_by_bone: dict[str, BoneKeys] = {}
    with (
        temporary.scene_preserved(armature),
        evaluation_scene.temporary_scene(scene_of(armature), [armature]) as private_scene,
    ):
        matrices, _ = _basis_matrices(armature, private_scene, bone_names, np.zeros(1))
        if np.allclose(matrices, np.eye(4), atol=_REST_TOLERANCE):
            return None
        for bone in pose_bones(armature.evaluated_get(private_scene.go_to(0))):
            property_names = ("location", fcurves.rotation_property(bone.rotation_mode), "scale")
            keys_by_bone[bone.name] = {
                name: Keyframes(np.zeros(1), floats([getattr(bone, name)]), ["LINEAR"]) for name in property_names
            }
    action = new_clip_action(f"{armature.name} rest pose", armature, 0, 0)
    write_keys(action, keys_by_bone)
    settings.of_action(action.action).export = False
    return action


def convert_animations(animations: list[Properties], rig: TargetRig, old_actions: list[RigAction]) -> list[Action]:
    """Make a clip of each animation, and return the clips' actions.

    If there is any animation, those of the rig's `old_actions` that did not become a clip are switched off.
    """
    clip_actions: list[Action] = []
    for animation in animations:
        clip_actions.append(_convert_animation(animation, rig, old_actions, clip_actions))
    if animations:
        for old_action in old_actions:
            settings.of_action(old_action.action).export &= old_action.action in clip_actions
    return clip_actions


def _convert_animation(
    animation: Properties, rig: TargetRig, old_actions: list[RigAction], taken: list[Action]
) -> Action:
    """Return the action of the new clip: the animation's own, unless it is `taken` or NLA tracks play with it."""
    name = animation.get("name", "animation")
    is_single_pose = bool(animation.get("single_frame"))
    if is_single_pose:
        first_frame = last_frame = min(animation.get("frame_current", _DEFAULT_LAST_FRAME), LONGEST_CLIP)
    else:
        first_frame = _FIRST_FRAME
        last_frame = min(animation.get("frame_end", _DEFAULT_LAST_FRAME), LONGEST_CLIP)

    action_name = animation.get("action")
    source = next((old_action for old_action in old_actions if old_action.action.name == action_name), None)
    if action_name and not source:
        template = (
            'The Mcblend animation "{clip}" uses the action "{action}", which this armature does not have. '
            "The clip lacks the motion of that action."
        )
        remedy = "If the action was renamed, switch it on in the Clips panel. Otherwise, key the clip again."
        rig.report.add(
            codes.NOT_IMPORTED(template, args={"clip": name, "action": action_name}, remedy=remedy, clip=name)
        )
    tracks = _nla_tracks(animation, rig.armature)
    if source and not tracks and source.action not in taken:
        action = source.action
    else:
        action = _bake(name, rig, source, tracks, first_frame, last_frame)
    set_frame_range(action, first_frame, last_frame)
    action.use_fake_user = True

    stored = settings.of_action(action)
    stored.name = name
    stored.identifier = f"animation.{name}"
    stored.loop = _LOOP_MODES.get(animation.get("loop", 0), "LOOP")
    stored.single_pose = is_single_pose
    stored.override_previous_animation = bool(animation.get("override_previous_animation"))
    stored.anim_time_update = animation.get("anim_time_update", "")
    stored.export = not animation.get("exclude_from_batch_exports")
    _convert_events(animation, rig.armature, action)
    return action


def _nla_tracks(animation: Properties, armature: Object) -> list[NlaTrack]:
    """Return the armature's NLA tracks that play in this animation and have a strip."""
    if not armature.animation_data:
        return []
    names = {track.get("name") for track in animation.get("nla_tracks", ())}
    return [track for track in armature.animation_data.nla_tracks if track.name in names and track.strips]


def _bake(
    name: str, rig: TargetRig, source: RigAction | None, tracks: list[NlaTrack], first_frame: int, last_frame: int
) -> Action:
    """Return a new action that moves the bones as the NLA `tracks` do with the `source` action on top of them."""
    armature = rig.armature
    model = rig.rest.model
    skeleton = skeleton_of(model, range(len(model.bones)))
    with temporary.scene_preserved(armature), ExitStack() as undo:
        _play_only(undo, armature, source, tracks)
        played = clips.read_clip(armature, clips.ClipEntry(name, None), [armature], None)
        clip = Clip(
            name,
            name,
            first_frame,
            max(first_frame, last_frame),
            rig.fps,
            key_frames=played.key_frames,
            step_frames=played.step_frames,
            format_settings=None,
        )
        private_scene = undo.enter_context(evaluation_scene.temporary_scene(scene_of(armature), [armature]))
        fitted = fit_keyframes(
            clip,
            skeleton,
            rig.rotation_modes(skeleton),
            lambda frames: _basis_matrices(armature, private_scene, skeleton.names, frames),
            rig.report,
        )
        played_curves: list[FCurve] = []
        for strip in fcurves.strips_of(armature.animation_data, unmuted=True):
            played_curves += compat.curves_of(strip.action, compat.slot_of(strip))
    if source:
        played_curves += source.curves

    action = new_clip_action(name, armature, first_frame, last_frame)
    keys_by_bone = {bone: keys for bone, keys in zip(skeleton.names, fitted, strict=True) if bone in played.keyed_bones}
    write_keys(action, keys_by_bone)
    _report_unbaked_curves(name, played_curves, rig.report)
    return action.action


def _play_only(undo: ExitStack, armature: Object, source: RigAction | None, tracks: list[NlaTrack]) -> None:
    """Let only the `source` action and these NLA tracks pose the armature, until `undo` closes."""
    temporary.clear_pose(undo, armature)
    if source:
        temporary.play_action_alone(undo, armature, source.action, source.slot)
    else:
        temporary.play_action_alone(undo, armature, None, None)
    animation_data: Any = armature.animation_data
    animation_data.use_nla = True
    for track in animation_data.nla_tracks:
        temporary.override(undo, track, "mute", track not in tracks)


def _basis_matrices(
    armature: Object, private_scene: evaluation_scene.EvaluationScene, bone_names: list[str], frames: Floats
) -> tuple[Floats, Floats]:
    """Return each bone's own transform before constraints, and the signs of its scale.

    Their shapes are (frames, bones, 4, 4) and (frames, bones, 3).
    """
    matrices = []
    signs = []
    for frame in frames.tolist():
        evaluated: Any = armature.evaluated_get(private_scene.go_to(frame))
        bones = [evaluated.pose.bones[name] for name in bone_names]
        matrices.append(floats([bone.matrix_basis for bone in bones]))
        signs.append(np.sign([bone.scale for bone in bones]))
    return floats(matrices), floats(signs)


def _report_unbaked_curves(clip_name: str, curves: list[FCurve], report: Report) -> None:
    """Report the curves that animate anything but the location, rotation or scale of a bone."""
    paths = set()
    for curve in curves:
        bone, property_name = fcurves.target_of(curve)
        if not bone or property_name not in fcurves.REST_VALUES:
            paths.add(curve.data_path)
    if paths:
        template = (
            'The clip "{clip}" was baked into a new action, which holds only the transforms of bones. '
            "It lacks the keys of {properties}."
        )
        remedy = "If the clip needs those keys, copy them into the new action."
        args = {"clip": clip_name, "properties": listed(sorted(paths))}
        report.add(codes.ODD_FILE(template, args=args, remedy=remedy, clip=clip_name))


def _convert_events(animation: Properties, armature: Object, action: Action) -> None:
    """Give the action a pose marker for each timeline marker that names an event, and give the clip its effects."""
    effects_by_event = stored_data.effects_by_event(armature)
    markers = [marker for marker in animation.get("timeline_markers", ()) if marker.get("name") in effects_by_event]
    for marker in markers:
        action.pose_markers.new(marker["name"]).frame = marker.get("frame", 0)
    for name in dict.fromkeys(marker["name"] for marker in markers):
        for effect in effects_by_event[name]:
            event = settings.of_action(action).events.add()
            event.marker = name
            # Mcblend stores 0 for a sound, which is also its default.
            event.kind = "PARTICLE" if effect.get("effect_type") else "SOUND"
            event.effect = effect.get("effect", "")
            event.locator = effect.get("locator", "")
            event.script = effect.get("pre_effect_script", "")
            event.bind_to_actor = bool(effect.get("bind_to_actor", True))
