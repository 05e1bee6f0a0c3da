"""Starts clips on a rig, and tells whether this Blender has action slots."""

import bpy
import pytest

from .scenes import name_action, turn

HAS_SLOTS = bpy.app.version >= (4, 4)
needs_slots = pytest.mark.skipif(not HAS_SLOTS, reason="action slots came with Blender 4.4")
THERE_AND_BACK = {0: (0, 0, 0), 10: (40, 0, 0), 20: (0, 0, 0)}


def clip(armature, name, bone="body", keys=THERE_AND_BACK):
    """Starts a new action, which stays active."""
    armature.animation_data_create().action = None
    turn(armature, bone, keys)
    return name_action(armature, name)


def stash(obj, name):
    animation = obj.animation_data
    track = animation.nla_tracks.new()
    track.name, track.mute = name, True
    track.strips.new("strip", 1, animation.action)
    action, animation.action = animation.action, None
    return action
