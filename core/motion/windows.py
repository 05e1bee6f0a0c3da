"""Samples a long clip in windows, so that the memory that it takes does not grow with its length.

A window starts with the sample that the one before it ends with. That is on a whole second of the clip, and so on every
tick and every grid.
"""

import bisect
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..model.clip import Clip
from .samples import Samples
from .sampling import Evaluate, Motion, TooManySamplesError, sample
from .skeleton import Skeleton
from .timeline import tick_times

_MOST_POSES = 220_000
"""The number of bones times samples in a window. Each takes about a kilobyte while it is worked on."""
_POSES_IN_A_WHOLE_CLIP = 22_000
"""A clip with more bones times frames than this is not tried in one piece. A frame takes three samples or more."""
_POSES_IN_A_WINDOW = _POSES_IN_A_WHOLE_CLIP // 2
_POSES_IN_AN_OVERVIEW = 30_000


def sample_windows(
    clip: Clip[object], skeleton: Skeleton, evaluate: Evaluate, bone_count: int, tick: float | None = None
) -> Iterator[Motion]:
    """Yield the clip's motion whole, or else window by window. With `tick`, there is a sample every so many seconds."""
    seconds = math.ceil(clip.length)
    if clip.length * clip.fps * bone_count > _POSES_IN_A_WHOLE_CLIP:
        seconds = max(int(_POSES_IN_A_WINDOW / bone_count / clip.fps), 1)
    start = 0
    while True:
        # A last window of a moment would have too few samples to tell how the motion bends.
        is_last = start + seconds >= clip.length - 1 / clip.fps
        window = _part_of(clip, start, None if is_last else start + seconds)
        ticks = window.first_frame + tick_times(window.length, tick) * clip.fps if tick else None
        try:
            motion = sample(window, skeleton, evaluate, ticks, _MOST_POSES / bone_count if seconds > 1 else math.inf)
        except TooManySamplesError:
            seconds //= 2
            continue
        if is_last and not start:
            yield motion
            return
        times = np.round((motion.frames - clip.first_frame) / clip.fps, 9)
        # Blender's frames have 32 bits, so they can miss a whole second by a little.
        times[0] = start
        if not is_last:
            times[-1] = start = start + seconds
        yield replace(motion, times=times, is_whole=False)
        if is_last:
            return


def _part_of(clip: Clip[object], start: int, end: int | None) -> Clip[object]:
    """Return the clip from the second `start` to the second `end`, or with None to its own end."""
    if not start and end is None:
        return clip
    first = clip.first_frame + start * clip.fps
    last = clip.last_frame if end is None else clip.first_frame + end * clip.fps

    def nearby(frames: tuple[float, ...]) -> tuple[float, ...]:
        return frames[bisect.bisect(frames, first - 1) : bisect.bisect(frames, last + 1)]

    keys, steps = nearby(clip.key_frames), nearby(clip.step_frames)
    return replace(clip, first_frame=first, last_frame=last, key_frames=keys, step_frames=steps)


class Overview:
    """Collects a motion of the whole clip, for what need not see every sample. A short clip's has all of them."""

    def __init__(self, clip: Clip[object]) -> None:
        self._length = clip.length
        self._windows: list[Motion] = []

    def add(self, motion: Motion) -> None:
        """Take the motion of the whole clip, or of its next window."""
        if not motion.is_whole:
            share = (motion.times[-1] - motion.times[0]) / self._length
            count = math.ceil(share * _POSES_IN_AN_OVERVIEW / motion.samples.scale_signs.shape[1]) + 1
            kept = np.unique(np.linspace(0, len(motion.times) - 1, count).round().astype(np.int64))
            if self._windows:
                kept = kept[1:]
            motion = Motion(motion.frames[kept], motion.times[kept], motion.samples.only(kept), np.empty(0, dtype=bool))
        self._windows.append(motion)

    def motion(self) -> Motion:
        """Return what has been collected."""
        if len(self._windows) == 1:
            return self._windows[0]
        frames = np.concatenate([window.frames for window in self._windows])
        times = np.concatenate([window.times for window in self._windows])
        samples = Samples.joined([window.samples for window in self._windows], np.arange(len(frames)))
        return Motion(frames, times, samples, np.zeros(len(frames) - 1, dtype=bool))
