"""Finds wide rotations, in which a joint turns by 180° or more between two keys.

A game that interpolates quaternions takes the shorter way between two keys, so it cannot play such a rotation without
more keys. What counts is the angle that the joint travels, summed over the samples, and not the angle between its two
poses. So a full turn is wide, although it ends where it began.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..linalg import rotations
from ..linalg.arrays import Floats, Ints, floats
from ..linalg.transform_stack import NO_PARENT
from ..model.clip import Clip
from ..report import codes
from ..report.findings import Finding, Place
from ..report.templates import by_count, frame_text, joined
from .samples import Samples
from .sampling import Motion
from .skeleton import ARMATURE_OBJECT, Joint, Skeleton
from .timeline import Timeline, nearest_indices

HALF_TURN = math.radians(179.98)
"""The angle from which a rotation is wide. A keyed 180° comes out a little short after Blender's float32 rounding."""

_SMALLEST_JUMP = math.radians(20)
"""A larger rotation within an unsplittable interval is a step, which does not count as travel."""
_MAYBE_WIDE = 0.9 * HALF_TURN
"""If the rough angles stay below this between all keys, the precise ones are not computed."""
_UNSCALED = 1e-3
"""How far a matrix may be from orthonormal for the rough angles to hold."""


class _KeySpan(NamedTuple):
    """Two consecutive rotation keys of a joint, and the radians that it travels between them."""

    first_frame: float
    last_frame: float
    angle: float


def angle_travelled(quaternions: Floats) -> Floats:
    """Return the radians travelled since the first sample, for quaternions of shape (samples, joints, 4)."""
    return _running_total(rotations.angle_between(quaternions[:-1], quaternions[1:]))


class Travel:
    """Follows how far each bone turns between its rotation keys in Blender, through the windows of a clip.

    `rig` must have Blender's own hierarchy, so that each bone is measured against its real parent.
    """

    def __init__(self, clip: Clip[object], rig: Skeleton) -> None:
        self._clip = clip
        self._rig = rig
        self._key_frames = floats(sorted(set().union(*set(clip.rotation_keys.values()))))
        self._frames: list[Floats] = []
        self._travelled: list[Floats] = []
        """For each window, the radians that the joints have turned up to its `_frames`, with shape (frames, joints)."""

    def add(self, motion: Motion) -> None:
        """Take the motion of the whole clip, or of its next window."""
        rig, channels = self._rig, motion.samples.own_channels
        if channels:
            quaternions = channels.rotation.take(rig.bones, axis=1).T
        elif motion.is_whole and self._is_surely_narrow(motion):
            return
        else:
            quaternions = rig.local_poses(motion.samples).rotation
        travelled = _without_steps(rotations.angle_between(quaternions[:-1], quaternions[1:]), motion)
        if self._travelled:
            travelled += self._travelled[-1][-1]
        kept = np.union1d(nearest_indices(motion.frames, self._key_frames), [0, len(motion.frames) - 1])
        self._frames.append(motion.frames[kept])
        self._travelled.append(travelled[kept])

    def findings(self, refuse: bool) -> Iterator[Finding]:
        """Yield a finding for each bone that turns by 180° or more between two keys.

        With `refuse`, the findings are errors. Without it, they say that keys are added.
        """
        if self._frames:
            frames, travelled = np.concatenate(self._frames), np.concatenate(self._travelled)
            for joint, spans in _spans_over(HALF_TURN, frames, travelled, self._clip, self._rig).items():
                yield _wide_rotation_finding(self._clip, joint, spans, refuse)

    def _is_surely_narrow(self, motion: Motion) -> bool:
        angles = _rough_angles(self._rig, motion.samples)
        if angles is None:
            return False
        return not _spans_over(_MAYBE_WIDE, motion.frames, _without_steps(angles, motion), self._clip, self._rig)


def wide_rotations_within_ticks(
    clip: Clip[object], skeleton: Skeleton, windows: Iterable[Timeline], tick: float
) -> Iterator[Finding]:
    """Yield an error for each joint that turns by 180° or more from one tick to the next, where no key can be added."""
    by_window = []
    for window in windows:
        travelled_at_ticks = angle_travelled(window.local.rotation)[nearest_indices(window.times, window.ticks(tick))]
        by_window.append(np.diff(travelled_at_ticks, axis=0).astype(np.float32))
    angles = np.concatenate(by_window)
    for joint in np.flatnonzero((angles >= HALF_TURN).any(axis=0)):
        worst = int(angles[:, joint].argmax())
        start, end = (min(clip.frame_at(number * tick), clip.last_frame) for number in (worst, worst + 1))
        yield codes.WIDE_ROTATION_IN_TICK(
            'In the clip "{clip}", the bone "{bone}" turns {degrees}° within one tick, from frame {start} to {end}. '
            "For the chosen Target, keys sit only on ticks, so the game cannot play the whole turn.",
            args={
                "clip": clip.source,
                "bone": skeleton.names[joint],
                "degrees": _degrees_text(angles[worst, joint]),
                "start": frame_text(start),
                "end": frame_text(end),
            },
            bone=skeleton.names[joint],
            clip=clip.source,
            frame=start,
        )


def _without_steps(angles: Floats, motion: Motion) -> Floats:
    """Return the radians travelled up to each sample, given those of each interval with shape (samples - 1, joints)."""
    is_step = motion.unsplittable[:, None] & (angles > _SMALLEST_JUMP)
    return _running_total(np.where(is_step, 0.0, angles))


def _spans_over(
    limit: float, frames: Floats, travelled: Floats, clip: Clip[object], rig: Skeleton
) -> dict[Joint, list[_KeySpan]]:
    """Return, by joint, the pairs of consecutive rotation keys between which it travels `limit` radians or more.

    `travelled` has the radians that each joint has turned up to the `frames`, with shape (frames, joints).
    """

    # Most bones are keyed on the same frames.
    @cache
    def samples_at(key_frames: tuple[float, ...]) -> Ints:
        return nearest_indices(frames, floats(key_frames))

    spans: dict[Joint, list[_KeySpan]] = {}
    for index in np.flatnonzero(travelled[-1] >= limit):
        joint = rig.joints[index]
        keys = clip.rotation_keys.get(None if _is_armature_object(joint) else joint.name, ())
        between_keys = np.diff(travelled[samples_at(keys), index])
        for key in np.flatnonzero(between_keys >= limit).tolist():
            spans.setdefault(joint, []).append(_KeySpan(keys[key], keys[key + 1], between_keys[key]))
    return spans


def _rough_angles(rig: Skeleton, samples: Samples) -> Floats | None:
    """Return the radians that each joint turns against its parent in each interval, or None if any joint is scaled.

    The result has shape (samples - 1, joints). It is less precise than local poses, but costs only a tenth as much.
    """
    identity = np.eye(3)[..., None, None]
    linear = samples.deformations[:, :3].take(rig.bones, axis=2).astype(np.float32)
    if np.abs(_transposed_product(linear, linear) - identity).max() > _UNSCALED:
        return None
    of_parents = linear.take(rig.parents, axis=2)
    of_parents[:, :, np.equal(rig.parents, NO_PARENT)] = identity
    changes = np.diff(_transposed_product(of_parents, linear))
    # For two rotation matrices, the squared differences of all entries add up to 8 * sin(angle / 2) ** 2.
    half_angle_sines = np.sqrt(np.einsum("ab...,ab...->...", changes, changes) / 8)
    return floats(2 * np.arcsin(np.minimum(half_angle_sines, 1)).T)


def _transposed_product(first: Floats, second: Floats) -> Floats:
    """Return `first.T @ second` for matrices of shape (3, 3, ...)."""
    return np.asarray(np.einsum("ia...,ib...->ab...", first, second))


def _running_total(angles: Floats) -> Floats:
    """Return the sum of the `angles` (samples - 1, joints) up to each sample, starting with zero."""
    return np.cumsum(np.pad(angles, ((1, 0), (0, 0))), axis=0)


def _is_armature_object(joint: Joint) -> bool:
    return joint.bones[0] == ARMATURE_OBJECT


def _wide_rotation_finding(clip: Clip[object], joint: Joint, spans: Sequence[_KeySpan], refuse: bool) -> Finding:
    first = spans[0]
    place: Place = {"clip": clip.source, "frame": float(first.first_frame)}
    if _is_armature_object(joint):
        place["object"] = joint.name
    else:
        place["bone"] = joint.name
    args = {
        "clip": clip.source,
        "name": joint.name,
        "degrees": _degrees_text(first.angle),
        "start": frame_text(first.first_frame),
        "end": frame_text(first.last_frame),
        "spans": joined(map(_span_text, spans)),
    }
    if refuse:
        template = by_count(
            len(spans),
            'In the clip "{clip}", "{name}" turns {degrees}° between the keys at frames {start} and {end}. '
            "The export is set to refuse a turn of 180° or more between two keys.",
            'In the clip "{clip}", "{name}" turns 180° or more between the keys at these frames: {spans}. '
            "The export is set to refuse such turns.",
        )
        return codes.WIDE_ROTATION(template, args=args, magnitude=max(span.angle for span in spans), **place)
    template = by_count(
        len(spans),
        'In the clip "{clip}", "{name}" turns {degrees}° between the keys at frames {start} and {end}. '
        "The export adds keys, so that the game plays the whole turn.",
        'In the clip "{clip}", "{name}" turns 180° or more between the keys at these frames: {spans}. '
        "The export adds keys, so that the game plays each whole turn.",
    )
    return codes.WIDE_ROTATION_SPLIT(template, args=args, magnitude=max(span.angle for span in spans), **place)


def _span_text(span: _KeySpan) -> str:
    return f"{frame_text(span.first_frame)}..{frame_text(span.last_frame)} ({_degrees_text(span.angle)}°)"


def _degrees_text(radians: float) -> str:
    return f"{math.degrees(radians):.0f}"
