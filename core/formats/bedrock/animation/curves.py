"""The part of a clip that poses bones, in the form that the player evaluates."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ....files.json_node import Node
from ....files.json_read import NOWHERE, Json
from ....files.key_tables import TimedVectors
from ....linalg.arrays import Floats, floats, surrounding_keys
from ....molang.channels import Channel
from ....molang.parser import Tree


@dataclass(frozen=True, eq=False)
class LinearKeys:
    """A channel of plain numbers with straight lines between its keys, which numpy evaluates at many times at once."""

    times: Floats
    """The times of the keys in seconds, rising."""
    post: Floats
    """The value of each key from its time on, with shape (3, keys)."""
    pre: Floats | None = None
    """The value on arrival at each key, with the same shape. None means that it equals `post`, and is faster."""

    def values_at(self, times: Floats) -> Floats:
        """Return the values with shape (3, times), or (3, 1) for a constant. The first and last values hold outside."""
        if self.pre is None:
            if len(self.times) == 1:
                return self.post
            return floats([np.interp(times, self.times, component) for component in self.post])
        before, after, fraction = surrounding_keys(times, self.times)
        start = self.post[:, before]
        values = start + (self.pre[:, after] - start) * fraction
        return np.where(times < self.times[0], self.pre[:, :1], values)


Curve = LinearKeys | Channel
"""A channel with Molang, splines or easings stays a `Channel`, and is evaluated for one time after another."""


@dataclass(frozen=True, eq=False)
class ClipCurves:
    """All that the player needs of a clip."""

    node: Node
    """The clip's place in its file, for errors."""
    bones: dict[str, dict[str, Curve]]
    """The curves by bone name and then by channel name. Molang is run in this order."""
    relative_to_entity: list[str]
    """The names of the bones that ignore the rotations of their ancestors."""
    clock: Tree | None = None
    """The Molang that gives `query.anim_time`, or None if that is simply the time."""
    matches_case: bool = False
    """Whether a track moves only the bone whose name has the same capital letters, as in GeckoLib."""


def curve_of(channel: Channel) -> Curve:
    """Return the channel as `LinearKeys` if it has only numbers and straight lines, and otherwise as it is."""
    is_bent = any(key.smooth or key.easing or key.curve for key in channel.keys)
    if channel.expressions or not channel.is_in_order or is_bent:
        return channel
    post = floats([key.post for key in channel.keys])
    pre = floats([key.pre for key in channel.keys])
    return LinearKeys(floats(channel.times), post.T, pre.T)


def curves_of_written(written: Json) -> ClipCurves:
    """Return the curves of a clip that Blockrig has just fitted, whose channels are all numeric and linear.

    Unlike `read_clip`, this checks nothing and makes no object for each key, because the fitter calls it many times.
    """
    tracks = written.get("bones", {})
    bones: dict[str, dict[str, Curve]] = {}
    for bone, track in tracks.items():
        bones[bone] = {name: _written_keys(channel) for name, channel in track.items() if name != "relative_to"}
    relative_to_entity = [bone for bone, track in tracks.items() if "relative_to" in track]
    return ClipCurves(Node(written, NOWHERE), bones, relative_to_entity)


def _written_keys(channel: Any) -> LinearKeys:
    if isinstance(channel, TimedVectors):
        columns = np.ascontiguousarray(channel.numbers.T)
        return LinearKeys(columns[0], columns[1:])
    if not isinstance(channel, dict):
        return LinearKeys(np.zeros(1), floats(channel).reshape(3, 1))
    times = np.fromiter(map(float, channel), dtype=np.float64)
    order = np.argsort(times, kind="stable")
    post = floats([key["post"] if isinstance(key, dict) else key for key in channel.values()])
    pre = floats([key["pre"] if isinstance(key, dict) else key for key in channel.values()])
    return LinearKeys(times[order], post[order].T, pre[order].T)
