"""Chooses the frames at which Blender is asked for its pose: densely where the motion bends."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Ints, floats, lengths
from ..clip import Clip
from .gauge import Gauge, Tolerance
from .skeleton import Samples, Skeleton

Evaluate = Callable[[Floats], Samples]

UNSEEN_ERROR = 0.1
"""The share of the tolerance by which the motion may stray from a straight line between two samples."""
_INSTANT = 2e-5
"""Seconds. An interval under twice this is not split, and a change within it is a step."""
# No whole number of turns in a frame brings both of these back to the first pose.
_PROBES = floats([0.309017, 0.654508])
_MOST_SAMPLES_A_FRAME = 200
_BATCH = 1024


@dataclass(frozen=True, eq=False)
class Motion:
    frames: Floats
    times: Floats
    samples: Samples
    instants: Flags
    """For each interval between samples, whether it is too short to split."""
    unresolved_frame: float | None = None
    """Where the motion still strayed when the limit on samples was reached."""


def landmark_frames(clip: Clip) -> Floats:
    """Both ends, every whole frame and key, and the moment before each step."""
    whole = np.arange(math.ceil(clip.first_frame), clip.last_frame)
    return _distinct(clip, whole, _corner_frames(clip))


def sample(clip: Clip, skeleton: Skeleton, evaluate: Evaluate, also: Floats | None = None) -> Motion:
    """The clip's motion, at its landmarks, the frames in `also`, and wherever a straight line would miss."""
    gauge = Gauge(skeleton, Tolerance(clip.tolerance))
    instant = _instant(clip)
    landmarks = landmark_frames(clip)
    widths = np.diff(landmarks)
    probes = (landmarks[:-1, None] + widths[:, None] * _PROBES)[widths > 4 * instant]
    frames = _distinct(clip, landmarks, probes.ravel(), floats([]) if also is None else also)

    batches = [evaluate(frames)]
    features = gauge.features(skeleton.poses(batches[0]))
    rows: Ints = np.arange(len(frames))
    suspects: Ints = rows[:-1]
    limit = len(frames) + _MOST_SAMPLES_A_FRAME * (clip.last_frame - clip.first_frame + 10)
    unresolved = None
    while True:
        instants = np.diff(frames) <= 2 * instant
        suspects = suspects[~instants[suspects]]
        if not len(suspects):
            break
        corners = np.isin(frames, _corner_frames(clip))
        corners[:-1] |= instants
        corners[1:] |= instants
        chunks = np.array_split(suspects, math.ceil(len(suspects) / _BATCH))
        straying = np.concatenate([_straying(frames, features, rows, corners, chunk) for chunk in chunks])
        split = suspects[straying > UNSEEN_ERROR]
        if len(frames) + len(split) > limit:
            unresolved = float(frames[suspects[straying.argmax()]])
        if not len(split) or unresolved is not None:
            break
        middles = _as_blender_frames((frames[split] + frames[split + 1]) / 2)
        batches.append(evaluate(middles))
        features = np.concatenate([features, gauge.features(skeleton.poses(batches[-1]))])
        rows = np.insert(rows, split + 1, np.arange(len(frames), len(features)))
        frames = np.insert(frames, split + 1, middles)
        inserted = split + 1 + np.arange(len(split))
        suspects = np.unique(np.clip(inserted[:, None] + np.arange(-3, 3), 0, len(frames) - 2))

    times = np.round((frames - frames[0]) / clip.fps, 9)
    return Motion(frames, times, Samples.joined(batches).take(rows), instants, unresolved)


def _straying(frames: Floats, features: Floats, rows: Ints, corners: Flags, intervals: Ints) -> Floats:
    """An estimate, in tolerances, of how far the motion leaves the chord of each interval.

    A smooth arc sags by an eighth of its acceleration. A kink or a step hides from that, but shows as a
    change in acceleration from one sample to the next. At a key the curve may break, so nothing counts there.
    """
    near = np.unique(np.clip(intervals[:, None] + np.arange(-1, 3), 0, len(frames) - 1))
    near = near[~corners[near]]
    before, after = ((frames[near] - frames[near - 1])[:, None, None], (frames[near + 1] - frames[near])[:, None, None])
    here = features[rows[near]]
    slopes = (features[rows[near + 1]] - here) / after - (here - features[rows[near - 1]]) / before
    accelerations = 2 * slopes / (before + after)

    changes = lengths(np.diff(accelerations, axis=0)).max(axis=1) * (np.diff(near) == 1)
    bends = np.zeros(len(frames))
    roughness = np.maximum(np.append(changes, 0), np.insert(changes, 0, 0))[: len(near)]
    bends[near] = (lengths(accelerations).max(axis=1) + 3 * roughness) / 8
    straying = np.maximum(bends[intervals], bends[intervals + 1]) * np.diff(frames)[intervals] ** 2
    return np.where(corners[intervals] & corners[intervals + 1], np.inf, straying)


def _as_blender_frames(frames: Floats) -> Floats:
    return frames.astype(np.float32).astype(np.float64)


def _instant(clip: Clip) -> float:
    """In frames. Blender keeps time in 32 bits, and takes a frame within 0.0001 of a key for the key."""
    precision = float(np.spacing(np.float32(max(abs(clip.first_frame), abs(clip.last_frame)))))
    return max(_INSTANT * clip.fps, 5e-4, 4 * precision)


def _corner_frames(clip: Clip) -> Floats:
    before_steps = [frame - _instant(clip) for frame in clip.step_frames]
    return _as_blender_frames(floats([clip.first_frame, clip.last_frame, *clip.key_frames, *before_steps]))


def _distinct(clip: Clip, *frame_sets: Floats) -> Floats:
    """Sorted, within the clip, and far enough apart to get different time stamps."""
    first, last = _as_blender_frames(floats([clip.first_frame, clip.last_frame]))
    closest = _instant(clip) / 4
    frames = np.unique(_as_blender_frames(np.concatenate([*frame_sets, [last]])))
    frames = frames[(frames > first + closest) & (frames <= last)]
    return np.concatenate([[first], frames[np.diff(frames, append=np.inf) > closest]])
