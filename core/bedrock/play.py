"""Plays a written clip on a written geometry, by the game's rules."""

from typing import Any

import numpy as np

from .. import rotations
from ..arrays import Floats, affine, floats, spans
from ..jsontext import Json
from . import space


def channel_values(channel: Any, times: Floats) -> Floats:
    """A constant, or linear keys: from one key's `post` to the next one's `pre`."""
    if not isinstance(channel, dict):
        return np.broadcast_to(floats(channel), (len(times), 3))
    stamps = sorted(channel, key=float)
    keys = [channel[stamp] for stamp in stamps]
    pre, post = (floats([key[side] if isinstance(key, dict) else key for key in keys]) for side in ("pre", "post"))
    key_times = floats([float(stamp) for stamp in stamps])
    before, after, fraction = spans(times, key_times)
    values = post[before] + (pre[after] - post[before]) * fraction[:, None]
    return np.where((times < key_times[0])[:, None], pre[0], values)


def bone_poses(bones: list[Json], clip: Json, times: Floats) -> Floats:
    """Each bone's pivot and axes in Blender's model space, by time and bone. Parents are listed first."""
    tracks = {name.lower(): track for name, track in clip.get("bones", {}).items()}
    index_of = {bone["name"].lower(): index for index, bone in enumerate(bones)}

    def channel(key: str, default: float) -> Floats:
        of_bones = (tracks.get(name, {}).get(key, default) for name in index_of)
        return np.stack([channel_values(each, times) for each in of_bones], axis=1)

    pivots = space.to_blender(floats([bone["pivot"] for bone in bones]))
    offsets = pivots + space.to_blender(channel("position", 0))
    turns = space.to_quaternions(floats([bone.get("rotation", (0, 0, 0)) for bone in bones]) + channel("rotation", 0))
    orientations = rotations.to_matrix(turns)
    scales = space.swapped(channel("scale", 1))

    poses = affine(orientations * scales[..., None, :], offsets)
    for index, (name, bone) in enumerate(zip(index_of, bones, strict=True)):
        if "parent" not in bone:
            continue
        parent = index_of[bone["parent"].lower()]
        local = poses[:, index].copy()
        local[:, :3, 3] -= pivots[parent]
        if "relative_to" in tracks.get(name, {}):
            local[:, :3, :3] = np.swapaxes(orientations[:, parent], 1, 2) @ local[:, :3, :3]
        else:
            orientations[:, index] = orientations[:, parent] @ orientations[:, index]
        poses[:, index] = poses[:, parent] @ local
    return poses
