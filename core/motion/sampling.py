"""Chooses the frames at which Blender is asked for its pose.

The fitter sees the motion only at the samples, so between two neighbours the motion must be nearly a straight line.
Sampling starts with every whole frame and every key, and two more frames between each pair of those. From the
acceleration at the samples, it then estimates how far the motion deviates from a straight line in each interval. It
splits the intervals that deviate too far, and repeats this until none is left.

A jump never becomes straight. Its interval is halved until it is too short to split, and can then become a step.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Flags, Floats, Ints, floats
from ..model.clip import Clip
from .pose_error import PoseErrorMeter, Tolerance
from .samples import Samples, batch_slices
from .skeleton import Skeleton

Evaluate = Callable[[Floats], Samples]
"""A function that returns the poses at an array of Blender's frames."""

ERROR_BETWEEN_SAMPLES = 0.1
"""How far the motion may deviate from a straight line within an interval, in tolerances."""

_RESOLUTION_SECONDS = 2e-5
_RESOLUTION_FRAMES = 5e-4
"""Blender takes a frame within 0.0001 of a key for the key itself, so a sample must keep further away than that."""
_PROBE_FRACTIONS = floats([0.309017, 0.654508])
"""Where the two extra samples lie between frames. No whole number of turns brings both back to the first pose."""
_MOST_SAMPLES_PER_FRAME = 200
_SPARE_FRAMES = 10
"""The limit on samples counts this many more frames, so that a very short clip can still be resolved."""
_INTERVALS_AT_ONCE = 256
_MOST_ARC_PIECES = 6
_SMOOTH_CHANGE = 0.3
"""On a smooth arc, the acceleration changes by less than this share of itself from one sample to the next."""
_KINK_WEIGHT = 3
"""How much a change of acceleration adds to the estimated deviation, compared with the acceleration itself."""


@dataclass(frozen=True, eq=False)
class Motion:
    """The sampled poses of one clip, or of one of its windows."""

    frames: Floats
    """Blender's frame of each sample, rising."""
    times: Floats
    """The time of each sample, in seconds from the start of the clip."""
    samples: Samples
    unsplittable: Flags
    """For each interval, whether it is too short to split. Only such an interval can hold a step."""
    unresolved_frame: float | None = None
    """If sampling stopped at its limit on samples, the frame near which the motion still deviated the most."""
    is_whole: bool = True
    """Whether this is all of the clip, and not one of its windows."""


class TooManySamplesError(Exception):
    """The motion needs more samples than the caller has room for."""


def whole_and_key_frames(clip: Clip[object]) -> Floats:
    """Return the rising frames of both ends of the clip, its whole frames, its keys and the moment before each step."""
    whole_frames = np.arange(math.ceil(clip.first_frame), clip.last_frame)
    return _distinct_frames(clip, whole_frames, _corner_frames(clip))


def sample(
    clip: Clip[object], skeleton: Skeleton, evaluate: Evaluate, also: Floats | None = None, room: float = math.inf
) -> Motion:
    """Return the clip's motion, sampled so densely that every joint moves nearly straight within each interval.

    `also` has further frames that must be among the samples. Raise `TooManySamplesError` for more than `room`.
    """

    def evaluate_in_batches(wanted: Floats) -> list[Samples]:
        return [evaluate(wanted[batch]) for batch in batch_slices(len(wanted), len(skeleton.joints))]

    meter = PoseErrorMeter(skeleton, Tolerance(clip.tolerance))
    resolution = _resolution(clip)
    corner_frames = _corner_frames(clip)
    frames = _initial_frames(clip, also)
    most_samples = len(frames) + _MOST_SAMPLES_PER_FRAME * (clip.last_frame - clip.first_frame + _SPARE_FRAMES)
    if len(frames) > room:
        raise TooManySamplesError

    # The poses stay in the order in which they were evaluated. `order[i]` is the place of `frames[i]` among them.
    batches = evaluate_in_batches(frames)
    order: Ints = np.arange(len(frames))
    coordinates: list[Floats] = []
    unchecked: Ints = np.arange(len(frames) - 1)
    unresolved_frame = None
    while True:
        widths = np.diff(frames)
        unsplittable = widths <= 2 * resolution
        unchecked = unchecked[~unsplittable[unchecked]]
        if not len(unchecked):
            break

        for batch in batches[len(coordinates) :]:
            coordinates.append(meter.error_coordinates(skeleton.poses_float32(batch)))
        is_corner = np.isin(frames, corner_frames)
        is_corner[:-1] |= unsplittable
        is_corner[1:] |= unsplittable
        deviations, is_smooth = _estimate_deviations(frames, coordinates, order, is_corner, unchecked)
        counts, is_arc = _samples_to_add(deviations, is_smooth, widths[unchecked], resolution)
        if len(frames) + counts.sum() > most_samples:
            unresolved_frame = float(frames[unchecked[deviations.argmax()]])
            break
        if not counts.any():
            break
        if len(frames) + counts.sum() > room:
            raise TooManySamplesError

        intervals = np.repeat(unchecked, counts)
        new_frames = _as_blender_frames(frames[intervals] + widths[intervals] * _even_fractions(counts))
        batches += evaluate_in_batches(new_frames)
        numbers = np.arange(len(new_frames))
        order = np.insert(order, intervals + 1, len(frames) + numbers)
        frames = np.insert(frames, intervals + 1, new_frames)

        # An arc is finished. Any other new sample changes the estimates of the three intervals on each side of it.
        new_samples = intervals + 1 + numbers
        midpoints = new_samples[np.repeat(~is_arc, counts)]
        unchecked = np.unique(np.clip(midpoints[:, None] + np.arange(-3, 3), 0, len(frames) - 2))

    times = np.round((frames - frames[0]) / clip.fps, 9)
    return Motion(frames, times, Samples.joined(batches, order), unsplittable, unresolved_frame)


def _initial_frames(clip: Clip[object], also: Floats | None) -> Floats:
    frames = whole_and_key_frames(clip)
    widths = np.diff(frames)
    probes = frames[:-1, None] + widths[:, None] * _PROBE_FRACTIONS
    has_room = widths > 4 * _resolution(clip)
    if also is None:
        also = floats([])
    return _distinct_frames(clip, frames, probes[has_room].ravel(), also)


def _samples_to_add(deviations: Floats, is_smooth: Flags, widths: Floats, resolution: float) -> tuple[Ints, Flags]:
    """Return how many samples to add to each interval, and whether it is an arc that needs no further check.

    Cutting an arc into n pieces divides its deviation by n squared, so it gets all the samples that it needs at once.
    Any other interval that deviates too far gets one sample, in its middle.
    """
    needs_few_pieces = deviations < _MOST_ARC_PIECES**2 * ERROR_BETWEEN_SAMPLES
    is_arc = is_smooth & needs_few_pieces & (widths > _MOST_ARC_PIECES * resolution)
    pieces = np.ceil(np.sqrt(np.where(is_arc, deviations, 0) / ERROR_BETWEEN_SAMPLES)).astype(np.int64)
    counts = np.where(deviations > ERROR_BETWEEN_SAMPLES, np.maximum(pieces - 1, 1), 0)
    return counts, is_arc


def _even_fractions(counts: Ints) -> Floats:
    """Return `count` evenly spaced fractions for each count in turn. The counts [1, 0, 2] give [1/2, 1/3, 2/3]."""
    starts = np.cumsum(counts) - counts
    numerators = np.arange(counts.sum()) + 1 - np.repeat(starts, counts)
    return np.asarray(numerators / np.repeat(counts + 1, counts))


def _estimate_deviations(
    frames: Floats, coordinates: list[Floats], order: Ints, is_corner: Flags, intervals: Ints
) -> tuple[Floats, Flags]:
    """Return each interval's deviation from a straight line, in tolerances, and whether the motion is smooth there.

    `coordinates` has the error coordinates of each batch, and `order` has each frame's place among them.

    A smooth arc deviates by an eighth of its acceleration times the square of its duration. A kink or a jump can
    deviate further, but it shows as a change of the acceleration from one sample to the next.
    """
    all_coordinates = coordinates[0] if len(coordinates) == 1 else np.concatenate(coordinates, axis=-1)
    deviations = []
    is_smooth = []
    for chunk in np.array_split(intervals, math.ceil(len(intervals) / _INTERVALS_AT_ONCE)):
        accelerations, changes = _accelerations_near(chunk, frames, all_coordinates, order, is_corner)
        acceleration = np.maximum(accelerations[chunk], accelerations[chunk + 1])
        change = np.maximum(changes[chunk], changes[chunk + 1])
        estimate = (acceleration + _KINK_WEIGHT * change) / 8 * np.diff(frames)[chunk] ** 2
        # Nothing is known between two corners, so such an interval is always split.
        deviations.append(np.where(is_corner[chunk] & is_corner[chunk + 1], np.inf, estimate))
        is_smooth.append((change > 0) & (change < _SMOOTH_CHANGE * acceleration))
    return np.concatenate(deviations), np.concatenate(is_smooth)


def _accelerations_near(
    intervals: Ints, frames: Floats, coordinates: Floats, order: Ints, is_corner: Flags
) -> tuple[Floats, Floats]:
    """Return the largest acceleration of any joint at each sample, and its largest change to a neighbouring sample.

    Both have shape (samples,), and are in tolerances per frame squared. They are computed only near `intervals`, and
    are zero elsewhere. They are zero at corners too, where the motion may change its speed abruptly.
    """
    near = np.unique(np.clip(intervals[:, None] + np.arange(-2, 4), 0, len(frames) - 1))
    inner = near[1:-1]
    widths = np.diff(frames[near])
    velocities = np.diff(coordinates.take(order[near], axis=-1)) / widths.astype(np.float32)
    vectors = np.diff(velocities) * (2 / (widths[:-1] + widths[1:])).astype(np.float32)

    # `near` has gaps, and an acceleration across a gap means nothing.
    is_adjacent = np.diff(near) == 1
    is_valid = is_adjacent[:-1] & is_adjacent[1:] & ~is_corner[inner]
    accelerations = np.zeros(len(frames))
    accelerations[inner] = _largest_lengths(vectors) * is_valid

    between_samples = np.pad(_largest_lengths(np.diff(vectors)) * (is_valid[:-1] & is_valid[1:]), 1)
    changes = np.zeros(len(frames))
    changes[inner] = np.maximum(between_samples[:-1], between_samples[1:])[: len(inner)]
    return accelerations, changes


def _largest_lengths(vectors: Floats) -> Floats:
    """Return the length of the longest vector at each sample, given an array (components, vectors, samples)."""
    return np.asarray(np.sqrt(np.einsum("i...,i...->...", vectors, vectors).max(axis=0)))


def _as_blender_frames(frames: Floats) -> Floats:
    """Return the frames rounded to float32, in which Blender keeps time."""
    return frames.astype(np.float32).astype(np.float64)


def _resolution(clip: Clip[object]) -> float:
    """Return the width, in frames, of the shortest interval that splitting may make."""
    farthest_frame = max(abs(clip.first_frame), abs(clip.last_frame))
    float32_spacing = float(np.spacing(np.float32(farthest_frame)))
    return max(_RESOLUTION_SECONDS * clip.fps, _RESOLUTION_FRAMES, 4 * float32_spacing)


def _corner_frames(clip: Clip[object]) -> Floats:
    """Return the frames at which the motion may have a corner: both ends, the keys, and the moment before each step."""
    resolution = _resolution(clip)
    before_steps = [frame - resolution for frame in clip.step_frames]
    return _as_blender_frames(floats([clip.first_frame, clip.last_frame, *clip.key_frames, *before_steps]))


def _distinct_frames(clip: Clip[object], *frame_arrays: Floats) -> Floats:
    """Return the clip's ends and the given frames between them, rising.

    Of two frames that are too close to get different time stamps, the later one is kept.
    """
    first, last = _as_blender_frames(floats([clip.first_frame, clip.last_frame]))
    smallest_gap = _resolution(clip) / 4
    frames = np.unique(_as_blender_frames(np.concatenate([*frame_arrays, [last]])))
    frames = frames[(frames > first + smallest_gap) & (frames <= last)]
    gaps_to_next = np.diff(frames, append=np.inf)
    return np.concatenate([[first], frames[gaps_to_next > smallest_gap]])
