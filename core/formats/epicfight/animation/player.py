"""Plays a clip in the ATTRIBUTES format by the game's rules.

A key is a row of ten numbers relative to the joint's rest pose: the location, the quaternion (w, x, y, z) and the
scale. The game interpolates all ten linearly, and then normalises the quaternion. Times are in seconds.
"""

import numpy as np

from ....files.json_read import Json
from ....linalg import rotations, transform_stack
from ....linalg.arrays import Floats, floats
from ....motion.encoding import Player
from ....motion.skeleton import Skeleton

_REST_ROW = np.array([0, 0, 0, 1, 0, 0, 0, 1, 1, 1], dtype=np.float32)


def track_transforms(key_times: Floats, rows: Floats, times: Floats) -> Floats:
    """Return one joint's transforms relative to its rest pose, as a stack of shape (3, 4, 1, times).

    `rows` has the joint's keys, of shape (keys, 10).
    """
    values = _track_player(key_times, rows)(times)
    return _as_transforms(values[:, None])


def clip_player(skeleton: Skeleton, clip: Json) -> Player:
    """Return a function from times to the joints' poses in model space, as a stack of shape (3, 4, joints, times).

    The clip must be one that Blockrig has fitted. A joint that has no track stays at rest.
    """
    tracks = {track["name"]: track for track in clip["animation"]}
    players = {}
    for joint, name in enumerate(skeleton.names):
        if name in tracks:
            players[joint] = _track_player(floats(tracks[name]["time"]), tracks[name]["transform"].numbers)

    def poses_at(times: Floats) -> Floats:
        values = np.tile(_REST_ROW[:, None, None], (1, len(skeleton.names), len(times)))
        for joint, player in players.items():
            values[:, joint] = player(times)
        return skeleton.poses_from_bases(_as_transforms(values))

    return poses_at


def _track_player(key_times: Floats, rows: Floats) -> Player:
    """Return a function from times to one joint's interpolated values, of shape (10, times)."""
    # With continuous signs, a linear blend takes the shorter way round, as the game does.
    components = np.hstack([rows[:, :3], rotations.continuous(rows[:, 3:7]), rows[:, 7:]]).T.copy()
    changing = np.flatnonzero((components != components[:, :1]).any(axis=1))

    def values_at(times: Floats) -> Floats:
        values = np.repeat(components[:, :1], len(times), axis=1)
        for index in changing:
            values[index] = np.interp(times, key_times, components[index])
        return values

    return values_at


def _as_transforms(values: Floats) -> Floats:
    """Return a stack of shape (3, 4, joints, times) for values of shape (10, joints, times)."""
    quaternions = values[3:7]
    rotation = rotations.to_matrix_components_first(quaternions / np.sqrt((quaternions * quaternions).sum(axis=0)))
    return transform_stack.from_parts(values[:3], rotation * values[7:], values.dtype)
