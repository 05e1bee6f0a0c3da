"""Adds, copies, renames and removes a model's clips."""

import itertools
from typing import Any

import bpy
from bpy.types import Object

from .. import compat, focus, settings
from ..armatures import models_in, pose_bones, scene_of
from ..build.keyframes import new_clip_action, stash
from ..playback import ownership, sharing
from ..read import fcurves
from ..read.actions import RigAction, own_actions


def new_clip(armature: Object, name: str, frames: int, loops: bool) -> RigAction:
    """Add and play a clip that starts and ends at rest, so that one pose in between makes a motion."""
    name = _free_name(armature, name)
    clip = new_clip_action(name, armature, 0, frames)
    _export_as(clip, name)
    # Without a Manual Frame Range, a pose after the end makes the clip longer. A cyclic action needs that range.
    clip.action.use_frame_range = clip.action.use_cyclic = loops
    stored = settings.of_action(clip.action)
    stored.loop = "LOOP" if loops else "ONCE"
    ownership.mark_as_own(armature, clip.action)
    focus.play(armature, clip)
    for bone in pose_bones(armature):
        for channel in ("location", fcurves.rotation_property(bone.rotation_mode), "scale"):
            setattr(bone, channel, fcurves.REST_VALUES[channel])
            for frame in (0, frames):
                bone.keyframe_insert(channel, frame=frame, group=bone.name)
    if loops:
        # With these, Cycle-Aware Keying makes a pose on the first frame the pose on the last one too.
        for curve in compat.curves_of(clip.action, clip.slot):
            curve.modifiers.new("CYCLES")
    stash(armature, clip)
    return RigAction(clip.action, clip.slot)


def duplicate(armature: Object, clip: RigAction) -> RigAction:
    """Return a copy of a clip with all its settings, apart from those that only one clip can have."""
    name = _free_name(armature, _name_of(clip))
    new: Any = clip.action.copy()
    new.name, new.use_fake_user = name, True
    stored = settings.of_action(new)
    stored.identifier = stored.project_clip = stored.retargeted_keys = ""
    stored.bindings.clear()
    copy = RigAction(new, compat.object_slots(new)[compat.object_slots(clip.action).index(clip.slot)])
    _export_as(copy, name)
    ownership.mark_as_own(armature, new)
    stash(armature, copy)
    return copy


def rename(armature: Object, clip: RigAction, name: str) -> None:
    """Give a clip this name in Blender and in the game. If another clip has it, it gets a number."""
    if name != _name_of(clip):
        name = _free_name(armature, name)
    clip.action.name = name
    settings.of_action(clip.action).identifier = ""
    _export_as(clip, name)


def _name_of(clip: RigAction) -> str:
    return clip.shared_name or str(settings.of_action(clip.action).name.strip() or clip.action.name)


def _free_name(armature: Object, name: str) -> str:
    """Return the name, or if the model has such a clip one like "attack2", which takes turns with "attack"."""
    taken = {_name_of(clip).lower() for clip in own_actions(armature)}
    numbered = (f"{name.rstrip('0123456789')}{number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if each.lower() not in taken)


def _export_as(clip: RigAction, name: str) -> None:
    """Make the clip export under `name`, even if Blender has numbered it because another model's clip has that name."""
    settings.of_action(clip.action).name = "" if clip.action.name == name else name


def remove(armature: Object, clip: RigAction) -> None:
    """Delete a clip's action, with the NLA tracks that held nothing else. Another model's is only no longer shared."""
    if sharing.stop_sharing_clips(armature, clip.action.name) and len(models_in(scene_of(armature))) > 1:
        return
    animation = armature.animation_data
    if animation and animation.action == clip.action:
        focus.stop(armature)
    for track in list(animation.nla_tracks) if animation else ():
        for strip in [strip for strip in track.strips if strip.action == clip.action]:
            track.strips.remove(strip)
            if animation and not track.strips:
                animation.nla_tracks.remove(track)
    bpy.data.actions.remove(clip.action)
