"""Chooses the frames on which the scene is compared with the model."""

import math
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
from bpy.types import ID

from ...core.linalg.arrays import Floats, floats
from ...core.motion.sampling import Motion
from ..read import clips, fcurves

_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2
"""Steps of this share of a range spread evenly over it, and fall into step with no cycle."""
_LEAST_MOVEMENT = 1e-4


def key_frames_of(blocks: Sequence[ID]) -> list[float]:
    """Return the scene frames of the keys of these data-blocks. Each curve's highest and lowest keys come first."""
    extremes: list[float] = []
    others: list[float] = []
    for block in sorted(blocks, key=lambda block: block.name):
        for curve, to_scene in clips.playing_curves(block):
            frames = fcurves.key_frames(curve)
            values = floats([curve.evaluate(frame) for frame in frames.tolist()])
            if len(frames) and np.ptp(values) > 0:
                extremes += to_scene(frames[[values.argmax(), values.argmin()]]).tolist()
                others += to_scene(frames).tolist()
    return list(dict.fromkeys([*extremes, *others]))


def extreme_pose_frames(motion: Motion) -> list[float]:
    """Return the frames on which each bone's own pose is furthest from rest, the most posed bone first.

    A bone that swings both ways gives a frame for each, since a driver may answer to only one.
    """
    offsets: Floats = motion.samples.own_deformations - np.eye(4)[:3, :, None, None]
    candidates = []
    for bone_offsets in offsets.reshape(12, *offsets.shape[2:]).swapaxes(0, 1):
        furthest = int(np.square(bone_offsets).sum(axis=0).argmax())
        agreement = bone_offsets[:, furthest] @ bone_offsets
        if agreement[furthest] > _LEAST_MOVEMENT**2:
            candidates += [(-abs(agreement[sample]), sample) for sample in (furthest, int(agreement.argmin()))]
    return list(dict.fromkeys(float(motion.frames[sample]) for _, sample in sorted(candidates)))


def choose(first: float, last: float, count: int, *wanted: Sequence[float]) -> list[float]:
    """Return up to `count` rising frames from `first` to `last`.

    After the two ends, they are taken in turn from each list of `wanted` frames, and from whole frames that are spread
    over the range.
    """
    whole_frames = range(math.ceil(first), math.floor(last) + 1)
    spread: list[float] = []
    if whole_frames:
        spread += [whole_frames[int(step * _GOLDEN_RATIO % 1 * len(whole_frames))] for step in range(1, count + 1)]
        spread += whole_frames[:count]
    within = [[frame for frame in frames if first <= frame <= last] for frames in wanted]
    in_turn = [frame for turn in zip_longest(*within, spread) for frame in turn if frame is not None]
    return sorted(list(dict.fromkeys(map(float, [first, last, *in_turn])))[:count])
