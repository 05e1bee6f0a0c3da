"""Shows one of a model's clips to the user: in the list, on the armature and in the Timeline."""

import math

import bpy
from bpy.types import Object

from .. import settings
from ..armatures import scene_of
from ..read import clips
from . import sharing


def show_clip(armature: Object, name: str, moves_to_it: bool = False) -> bool:
    """Play and highlight the action of this name, with its frames as the preview range. Return False if it cannot.

    With `moves_to_it`, a scene whose frame is outside the clip goes to the clip's first frame.
    """
    action = sharing.play_without_taking(armature, name)
    if action is None:
        return False
    settings.of_model(armature).active_action = list(bpy.data.actions).index(action.action)
    clip = clips.read_clip(armature, clips.action_entry(action), [armature], None)
    first, last = action.frame_range if clip.first_frame == clip.last_frame else (clip.first_frame, clip.last_frame)
    scene = scene_of(armature)
    scene.use_preview_range = True
    scene.frame_preview_start = math.floor(first)
    scene.frame_preview_end = math.floor(last)
    if moves_to_it and not scene.frame_preview_start <= scene.frame_current <= scene.frame_preview_end:
        scene.frame_set(scene.frame_preview_start)
    return True
