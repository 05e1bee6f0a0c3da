"""The limit of 180° between keys."""

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from ..linalg import rotations
from ..linalg.arrays import Floats, floats
from ..linalg.transform_stack import NO_PARENT
from ..model.clip import Clip
from ..report import codes
from ..report.findings import Finding, Place
from ..report.templates import frame_text
from .samples import Samples
from .sampling import Motion
from .skeleton import ARMATURE_OBJECT, Joint, Skeleton
from .timeline import Timeline, nearest_rows, tick_times

HALF_TURN = math.radians(179.98)
"""A keyed 180° arrives a little short after 32-bit rounding."""
_STEP = math.radians(20)


def distance_turned(quaternions: Floats) -> Floats:
    """Radians travelled since the first sample, by sample and joint."""
    return _summed(rotations.angle_between(quaternions[:-1], quaternions[1:]))


def _summed(angles: Floats) -> Floats:
    return np.cumsum(np.pad(angles, ((1, 0), (0, 0))), axis=0)


def wide_rotations(clip: Clip[object], rig: Skeleton, motion: Motion, refuse: bool) -> Iterator[Finding]:
    """Turns of 180° or more between two of Blender's keys. `rig` has Blender's own hierarchy."""
    own = motion.samples.turns
    rough = None if own else _rough_angles(rig, motion.samples)
    if rough is not None and not any(_turns_over(0.9 * HALF_TURN, rough, clip, rig, motion)):
        return
    quaternions = own.rotation.take(rig.bones, axis=1).T if own else rig.local_poses(motion.samples).rotation
    angles = rotations.angle_between(quaternions[:-1], quaternions[1:])
    for joint, frames, between_keys in _turns_over(HALF_TURN, angles, clip, rig, motion):
        is_object = joint.bones[0] == ARMATURE_OBJECT
        wide = np.flatnonzero(between_keys >= HALF_TURN).tolist()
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


def _turns_over(
    limit: float, angles: Floats, clip: Clip[object], rig: Skeleton, motion: Motion
) -> Iterator[tuple[Joint, Sequence[float], Floats]]:
    """The joints that turn so far between two keys: each with its keys' frames, and its turns between them."""
    # A step arrives without travelling.
    turned = _summed(np.where(motion.instants[:, None] & (angles > _STEP), 0.0, angles))
    rows_of = cache(lambda frames: nearest_rows(motion.frames, floats(frames)))
    for index in np.flatnonzero(turned[-1] >= limit):
        joint = rig.joints[index]
        frames = clip.rotation_keys.get(None if joint.bones[0] == ARMATURE_OBJECT else joint.name, ())
        if ((between_keys := np.diff(turned[rows_of(frames), index])) >= limit).any():
            yield joint, frames, between_keys


def _rough_angles(rig: Skeleton, samples: Samples) -> Floats | None:
    """From one sample to the next, at a tenth of the cost of local poses. None if a bone is scaled."""
    linear = samples.deformations[:, :3].take(rig.bones, axis=2).astype(np.float32)
    if np.abs(np.einsum("ia...,ib...->ab...", linear, linear) - np.eye(3)[..., None, None]).max() > 1e-3:
        return None
    above = linear.take(rig.parents, axis=2)
    above[:, :, np.equal(rig.parents, NO_PARENT)] = np.eye(3)[..., None, None]
    changes = np.diff(np.einsum("ia...,ib...->ab...", above, linear))
    return floats(2 * np.arcsin(np.minimum(np.sqrt(np.einsum("ab...,ab...->...", changes, changes) / 8), 1)).T)


def turns_within_a_tick(clip: Clip[object], skeleton: Skeleton, timeline: Timeline, tick: float) -> Iterator[Finding]:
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
