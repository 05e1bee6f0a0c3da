"""The limit of 180° between keys."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from .. import codes, rotations
from ..arrays import Floats, floats
from ..clip import Clip
from ..findings import Finding, Place, frame_text
from .sampling import Motion
from .skeleton import ARMATURE_OBJECT, Skeleton
from .timeline import Timeline, nearest_rows, tick_times

HALF_TURN = math.radians(179.98)
"""A keyed 180° arrives a little short after 32-bit rounding."""
_STEP = math.radians(20)


def distance_turned(quaternions: Floats) -> Floats:
    """Radians travelled since the first sample, by sample and joint."""
    return _summed(rotations.angle_between(quaternions[:-1], quaternions[1:]))


def _summed(angles: Floats) -> Floats:
    return np.cumsum(np.pad(angles, ((1, 0), (0, 0))), axis=0)


def wide_rotations(clip: Clip, rig: Skeleton, motion: Motion, refuse: bool) -> Iterator[Finding]:
    """Turns of 180° or more between two of Blender's keys. `rig` has Blender's own hierarchy."""
    own = motion.samples.turns
    quaternions = own.rotation.take(rig.bones, axis=1).T if own else rig.local_poses(motion.samples).rotation
    angles = rotations.angle_between(quaternions[:-1], quaternions[1:])
    # A step arrives without travelling.
    turned = _summed(np.where(motion.instants[:, None] & (angles > _STEP), 0.0, angles))
    rows_of = cache(lambda frames: nearest_rows(motion.frames, floats(frames)))
    for index in np.flatnonzero(turned[-1] >= HALF_TURN):
        joint = rig.joints[index]
        is_object = joint.bones[0] == ARMATURE_OBJECT
        frames = clip.rotation_keys.get(None if is_object else joint.name, ())
        between_keys = np.diff(turned[rows_of(frames), index])
        wide = np.flatnonzero(between_keys >= HALF_TURN)
        if not len(wide):
            continue
        spans = ", and ".join(
            f"{math.degrees(between_keys[key]):.0f}° between the keys at frames "
            f"{frame_text(frames[key])} and {frame_text(frames[key + 1])}"
            for key in wide
        )
        place: Place = {"object": joint.name} if is_object else {"bone": joint.name}
        place["clip"], place["frame"] = clip.source, float(frames[wide[0]])
        message = f'In "{clip.source}", {"the armature" if is_object else "bone"} "{joint.name}" turns {spans}'
        if refuse:
            yield codes.WIDE_ROTATION(f"{message}.", **place)
        else:
            yield codes.WIDE_ROTATION_SPLIT(f"{message}; added keys keep the whole turn.", **place)


def turns_within_a_tick(clip: Clip, skeleton: Skeleton, timeline: Timeline, tick: float) -> Iterator[Finding]:
    ticks = tick_times(float(timeline.times[-1]), tick)
    per_tick = np.diff(distance_turned(timeline.local.rotation)[nearest_rows(timeline.times, ticks)], axis=0)
    for joint in np.flatnonzero((per_tick >= HALF_TURN).any(axis=0)):
        worst = int(per_tick[:, joint].argmax())
        start, end = (min(clip.frame_at(float(time)), clip.last_frame) for time in ticks[worst : worst + 2])
        yield codes.WIDE_ROTATION_IN_TICK(
            f'In "{clip.source}", bone "{skeleton.names[joint]}" turns {math.degrees(per_tick[worst, joint]):.0f}° '
            f"within one tick, from frame {frame_text(start)} to {frame_text(end)}, where no key can be added.",
            bone=skeleton.names[joint],
            clip=clip.source,
            frame=start,
        )
