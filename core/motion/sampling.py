"""Chooses the frames at which Blender is asked for its pose: densely where the motion bends."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Flags, Floats, Ints, floats
from ..model.clip import Clip
from .pose_error import Gauge, Tolerance
from .samples import Samples, stretches
from .skeleton import Skeleton

Evaluate = Callable[[Floats], Samples]

UNSEEN_ERROR = 0.1
"""The share of the tolerance by which the motion may stray from a straight line between two samples."""
_INSTANT = 2e-5
"""Seconds. An interval under twice this is not split, and a change within it is a step."""
# No whole number of turns in a frame brings both of these back to the first pose.
_PROBES = floats([0.309017, 0.654508])
_MOST_SAMPLES_A_FRAME = 200
_BATCH = 256
_MOST_PIECES = 6
_SMOOTH = 0.3
"""An arc's acceleration changes by under this share from one sample to the next."""


@dataclass(frozen=True, eq=False)
class Motion:
    frames: Floats
    times: Floats
    samples: Samples
    instants: Flags
    """For each interval between samples, whether it is too short to split."""
    unresolved_frame: float | None = None
    """Where the motion still strayed when the limit on samples was reached."""


def landmark_frames(clip: Clip[object]) -> Floats:
    """Both ends, every whole frame and key, and the moment before each step."""
    whole = np.arange(math.ceil(clip.first_frame), clip.last_frame)
    return _distinct(clip, whole, _corner_frames(clip))


def sample(clip: Clip[object], skeleton: Skeleton, evaluate: Evaluate, also: Floats | None = None) -> Motion:
    """The clip's motion, at its landmarks, the frames in `also`, and wherever a straight line would miss."""
    gauge = Gauge(skeleton, Tolerance(clip.tolerance))
    instant = _instant(clip)
    landmarks = landmark_frames(clip)
    widths = np.diff(landmarks)
    probes = (landmarks[:-1, None] + widths[:, None] * _PROBES)[widths > 4 * instant]
    frames = _distinct(clip, landmarks, probes.ravel(), floats([]) if also is None else also)

    def in_batches(wanted: Floats) -> list[Samples]:
        return [evaluate(wanted[rows]) for rows in stretches(len(wanted), len(skeleton.joints))]

    batches, measured = in_batches(frames), list[Floats]()
    rows: Ints = np.arange(len(frames))
    suspects: Ints = rows[:-1]
    limit = len(frames) + _MOST_SAMPLES_A_FRAME * (clip.last_frame - clip.first_frame + 10)
    unresolved, corner_frames = None, _corner_frames(clip)
    while True:
        widths = np.diff(frames)
        instants = widths <= 2 * instant
        suspects = suspects[~instants[suspects]]
        if not len(suspects):
            break
        measured += [gauge.features(skeleton.short_poses(batch)) for batch in batches[len(measured) :]]
        features = np.concatenate(measured, axis=-1) if len(measured) > 1 else measured[0]
        corners = np.isin(frames, corner_frames)
        corners[:-1] |= instants
        corners[1:] |= instants
        chunks = np.array_split(suspects, math.ceil(len(suspects) / _BATCH))
        straying, is_smooth = np.concatenate(
            [_straying(frames, features, rows, corners, each) for each in chunks], axis=1
        )
        # An arc is cut at once into pieces that are fine enough. Anything else is halved, and looked at again.
        is_arc = (
            (is_smooth > 0) & (straying < _MOST_PIECES**2 * UNSEEN_ERROR) & (widths[suspects] > _MOST_PIECES * instant)
        )
        added = np.ceil(np.sqrt(np.where(is_arc, straying, 0) / UNSEEN_ERROR)).astype(np.int64)
        added = np.where(straying > UNSEEN_ERROR, np.maximum(added - 1, 1), 0)
        if len(frames) + added.sum() > limit:
            unresolved = float(frames[suspects[straying.argmax()]])
        if not added.any() or unresolved is not None:
            break
        split, numbers = np.repeat(suspects, added), np.arange(added.sum())
        shares = (numbers + 1 - np.repeat(np.cumsum(added) - added, added)) / np.repeat(added + 1, added)
        batches += in_batches(middles := _as_blender_frames(frames[split] + widths[split] * shares))
        rows, frames = np.insert(rows, split + 1, len(frames) + numbers), np.insert(frames, split + 1, middles)
        unsure = (split + 1 + numbers)[np.repeat(~is_arc, added)]
        suspects = np.unique(np.clip(unsure[:, None] + np.arange(-3, 3), 0, len(frames) - 2))

    times = np.round((frames - frames[0]) / clip.fps, 9)
    return Motion(frames, times, Samples.joined(batches, rows), instants, unresolved)


def _straying(frames: Floats, features: Floats, rows: Ints, corners: Flags, intervals: Ints) -> Floats:
    """An estimate, in tolerances, of how far the motion leaves the chord of each interval; and 1 if it is an arc.

    A smooth arc sags by an eighth of its acceleration. A kink or a step hides from that, but shows as a
    change in acceleration from one sample to the next. At a key the curve may break, so nothing counts there.
    """
    near = np.unique(np.clip(intervals[:, None] + np.arange(-2, 4), 0, len(frames) - 1))
    widths, is_run = np.diff(frames[near]), np.diff(near) == 1
    slopes = np.diff(features.take(rows[near], axis=-1)) / widths.astype(np.float32)
    accelerations = np.diff(slopes) * (2 / (widths[:-1] + widths[1:])).astype(np.float32)
    counts = is_run[:-1] & is_run[1:] & ~corners[near[1:-1]]

    def largest(vectors: Floats) -> Floats:
        return np.asarray(np.sqrt(np.einsum("i...,i...->...", vectors, vectors).max(axis=0)))

    changes = np.pad(largest(np.diff(accelerations)) * (counts[:-1] & counts[1:]), 1)
    bends, roughness = np.zeros((2, len(frames)))
    bends[near[1:-1]] = largest(accelerations) * counts
    roughness[near[1:-1]] = np.maximum(changes[:-1], changes[1:])[: len(counts)]
    bend, rough = (np.maximum(each[intervals], each[intervals + 1]) for each in (bends, roughness))
    is_unknown = corners[intervals] & corners[intervals + 1]
    straying = np.where(is_unknown, np.inf, (bend + 3 * rough) / 8 * np.diff(frames)[intervals] ** 2)
    return floats([straying, (rough > 0) & (rough < _SMOOTH * bend)])


def _as_blender_frames(frames: Floats) -> Floats:
    return frames.astype(np.float32).astype(np.float64)


def _instant(clip: Clip[object]) -> float:
    """In frames. Blender keeps time in 32 bits, and takes a frame within 0.0001 of a key for the key."""
    precision = float(np.spacing(np.float32(max(abs(clip.first_frame), abs(clip.last_frame)))))
    return max(_INSTANT * clip.fps, 5e-4, 4 * precision)


def _corner_frames(clip: Clip[object]) -> Floats:
    before_steps = [frame - _instant(clip) for frame in clip.step_frames]
    return _as_blender_frames(floats([clip.first_frame, clip.last_frame, *clip.key_frames, *before_steps]))


def _distinct(clip: Clip[object], *frame_sets: Floats) -> Floats:
    """Sorted, within the clip, and far enough apart to get different time stamps."""
    first, last = _as_blender_frames(floats([clip.first_frame, clip.last_frame]))
    closest = _instant(clip) / 4
    frames = np.unique(_as_blender_frames(np.concatenate([*frame_sets, [last]])))
    frames = frames[(frames > first + closest) & (frames <= last)]
    return np.concatenate([[first], frames[np.diff(frames, append=np.inf) > closest]])
