"""Plays a written clip on a written geometry, by the game's rules."""

from typing import Any

import numpy as np

from ....cubes import minecraft_space
from ....files.json_read import Json
from ....files.json_write import NumericKeys
from ....linalg import transform_stack
from ....linalg.arrays import PIXELS_PER_BLOCK, Floats, flat_floats, floats, spans
from ....linalg.transform_stack import NO_PARENT
from ....motion.encoding import Player


def channel_player(channel: Any) -> Player:
    """By component: a constant, or linear keys that run from one's `post` to the next one's `pre`."""
    if not isinstance(channel, dict):
        return lambda _times: floats(channel).reshape(-1, 1)
    key_times, keys = np.fromiter(map(float, channel), dtype=np.float64), list(channel.values())
    key_times = key_times[order := np.argsort(key_times, kind="stable")]
    if isinstance(channel, NumericKeys):
        components = flat_floats(keys).reshape(-1, 3)[order].T.copy()
        return lambda times: floats([np.interp(times, key_times, each) for each in components])
    pre, post = (
        floats([key[side] if isinstance(key, dict) else key for key in keys])[order] for side in ("pre", "post")
    )

    def values_at(times: Floats) -> Floats:
        before, after, fraction = spans(times, key_times)
        values = post[before] + (pre[after] - post[before]) * fraction[:, None]
        return np.where((times < key_times[0])[:, None], pre[0], values).T

    return values_at


class ClipPlayer:
    def __init__(self, bones: list[Json], clip: Json) -> None:
        """Parents are listed first."""
        index_of = {bone["name"].lower(): index for index, bone in enumerate(bones)}
        tracks = {
            index_of[key]: each for name, each in clip.get("bones", {}).items() if (key := name.lower()) in index_of
        }
        self._parents = [index_of[bone["parent"].lower()] if "parent" in bone else NO_PARENT for bone in bones]
        self._upright = {index for index, track in tracks.items() if "relative_to" in track}
        pivots = floats([*(bone["pivot"] for bone in bones), (0, 0, 0)])
        self._at_rest = {
            "rotation": floats([bone.get("rotation", (0, 0, 0)) for bone in bones]),
            "position": pivots[:-1] - pivots[self._parents],
            "scale": np.ones((len(bones), 3)),
        }
        self._players = {
            key: {index: channel_player(track[key]) for index, track in tracks.items() if key in track}
            for key in self._at_rest
        }

    def poses(self, times: Floats) -> Floats:
        """Each bone's pivot and axes in Blender's model space, as planes."""
        angles = self._channel("rotation", times)
        # Without its whole turns, an angle needs only 32 bits.
        turns = minecraft_space.matrix_planes((angles - 360 * np.rint(angles / 360)).astype(np.float32))
        if self._upright:
            in_model = turns.copy()
            for index, parent in enumerate(self._parents):
                if parent != NO_PARENT and index in self._upright:
                    turns[:, :, index] = np.einsum("kit,kjt->ijt", in_model[:, :, parent], turns[:, :, index])
                elif parent != NO_PARENT:
                    in_model[:, :, index] = np.einsum("ikt,kjt->ijt", in_model[:, :, parent], turns[:, :, index])

        if self._players["scale"]:
            turns *= self._channel("scale", times)[[0, 2, 1]]
        position = self._channel("position", times)[[0, 2, 1]] / PIXELS_PER_BLOCK
        return transform_stack.chain(transform_stack.composed(position, turns), self._parents)

    def _channel(self, key: str, times: Floats) -> Floats:
        """By component, bone and time."""
        values = np.repeat(self._at_rest[key].T[..., None], len(times), axis=-1)
        for index, player in self._players[key].items():
            values[:, index] = player(times) if key == "scale" else values[:, index] + player(times)
        return values
