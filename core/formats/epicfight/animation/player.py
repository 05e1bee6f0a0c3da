"""Plays a written ATTRIBUTES clip by the game's rules."""

import numpy as np

from ....files.json_read import Json
from ....linalg import rotations, transform_stack
from ....linalg.arrays import Floats, flat_floats, floats
from ....motion.encoding import Player
from ....motion.skeleton import Skeleton

_AT_REST = np.array([0, 0, 0, 1, 0, 0, 0, 1, 1, 1], dtype=np.float32)


def key_planes(key_times: Floats, rows: Floats, times: Floats) -> Floats:
    """Of one joint. `rows` are location, quaternion and scale."""
    return _planes(_track_player(key_times, rows)(times)[:, None])


def clip_player(skeleton: Skeleton, clip: Json) -> Player:
    """Gives planes in model space. A joint without a track stays at rest."""
    tracks, players = {track["name"]: track for track in clip["animation"]}, {}
    for joint, name in enumerate(skeleton.names):
        if track := tracks.get(name):
            rows = flat_floats(key["loc"] + key["rot"] + key["sca"] for key in track["transform"]).reshape(-1, 10)
            players[joint] = _track_player(floats(track["time"]), rows)

    def poses(times: Floats) -> Floats:
        values = np.tile(_AT_REST[:, None, None], (1, len(skeleton.names), len(times)))
        for joint, player in players.items():
            values[:, joint] = player(times)
        return skeleton.posed(_planes(values))

    return poses


def _track_player(key_times: Floats, rows: Floats) -> Player:
    """Everything is linear, and a rotation takes the shorter arc."""
    components = np.hstack([rows[:, :3], rotations.continuous(rows[:, 3:7]), rows[:, 7:]]).T.copy()
    changing = np.flatnonzero((components != components[:, :1]).any(axis=1))

    def values_at(times: Floats) -> Floats:
        values = np.repeat(components[:, :1], len(times), axis=1)
        for index in changing:
            values[index] = np.interp(times, key_times, components[index])
        return values

    return values_at


def _planes(values: Floats) -> Floats:
    """From values by component, joint and time."""
    turns = values[3:7]
    linear = rotations.matrix_planes(turns / np.sqrt((turns * turns).sum(axis=0)))
    return transform_stack.composed(values[:3], linear * values[7:], values.dtype)
