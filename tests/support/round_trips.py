"""Judges an import, and its export, against the file that it came from."""

import random

import bpy
import numpy as np

from . import bedrock_game, epic_game
from .exports import Truth


def face_mismatch(expected, actual):
    """The largest difference, in pixels or texels, between matching corners. Infinite if a face has no match."""
    ours, theirs = (
        [(bone.lower().rstrip("#"), corners) for bone, corners in bedrock_game.faces(each)]
        for each in (actual, expected)
    )
    worst = 0.0
    for bone, corners in theirs:
        turns = np.array([np.roll(corners, turn, axis=0) for turn in range(4)])
        misses = [np.abs(turns - other).max(axis=(1, 2)).min() if name == bone else np.inf for name, other in ours]
        if not misses:
            return np.inf
        worst = max(worst, min(misses))
        del ours[int(np.argmin(misses))]
    return np.inf if ours else worst


def playback_error(armature, deformations_at, count=40, avoid=()):
    """Blender playing its active action, against a second player. A step in `avoid` takes under 1 ms."""
    first, last = armature.animation_data.action.frame_range
    fps, chance = bpy.context.scene.render.fps, random.Random(3)
    times = [0.0, *(chance.uniform(0, (last - first) / fps) for _ in range(count))]
    times = [time for time in times if not any(-1e-4 < step - time < 1e-3 for step in avoid if step)]
    truth = Truth(armature, [first + time * fps for time in times])
    errors = [truth.errors(first + time * fps, deformations_at(time)) for time in times]
    return max(angle for angle, _ in errors), max(distance for _, distance in errors)


def bedrock_error(armature, geometry, clip):
    names = {bone["name"].lower(): bone["name"] for bone in geometry["bones"]}
    clip = {"bones": {names.get(name.lower(), name): track for name, track in clip.get("bones", {}).items()}}
    return playback_error(armature, lambda time: bedrock_game.deformations(geometry, clip, time), avoid=steps_of(clip))


def steps_of(clip):
    channels = [each for track in clip.get("bones", {}).values() for each in track.values() if isinstance(each, dict)]
    return [float(stamp) for each in channels for stamp, key in each.items() if isinstance(key, dict) and "pre" in key]


def epic_error(armature, clip):
    joints = epic_game.joints_in_blender(armature)
    clip = epic_game.as_attributes(joints, clip)
    return playback_error(armature, lambda time: epic_game.deformations(joints, clip, time))
