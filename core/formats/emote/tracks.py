"""Keys that belong to a single axis, as these files have them, and how three such tracks become one channel."""

import bisect
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...clip_edit.thinning import needed_keys
from ...files.json_node import Node
from ...linalg.arrays import Floats, floats
from ...molang.channels import Channel, Easing, Key, easing_named
from ...molang.key_curves import Bezier
from .rig import AT_REST, TICK

HOLD = "constant"
Way = Easing | Bezier | str | None
"""How a value gets to a key: along a curve, by a jump at the end for `HOLD`, or straight."""
_SAMPLES_PER_TICK = 4
_MOST_SAMPLES_PER_SPAN = 40
_JUMP_SECONDS = 2e-4
_CLOSE_ENOUGH = {"rotation": 0.1, "position": 0.02, "scale": 0.002}


@dataclass(frozen=True, slots=True)
class AxisKey:
    """A value at a time in seconds."""

    time: float
    value: float
    way: Way = None


Track = list[AxisKey]
Tracks = dict[tuple[str, str], list[Track]]
"""The three tracks of each bone and channel. Any of them may be empty."""


def way_named(name: str, arguments: Node | None = None) -> Way:
    """Return the way of an easing, whose "ease" may be left out. An unknown one is straight, as in the game."""
    if name.lower() == HOLD:
        return HOLD
    if name.lower() == "catmullrom":
        return None
    if name.lower().removeprefix("ease") == "inquint":
        # Unlike GeckoLib, this library has the fifth power here.
        return Easing("quint", "in", None)
    return easing_named(name, arguments) or easing_named(f"ease{name}", arguments)


def values_at(track: Track, times: Floats, rest: float) -> Floats:
    """Return the values of a track. Its first and its last hold outside."""
    if not track:
        return np.full(len(times), rest)
    key_times = [key.time for key in track]
    values = floats(np.interp(times, key_times, [key.value for key in track]))
    for index, time in enumerate(times.tolist()) if any(key.way for key in track) else ():
        after = bisect.bisect_right(key_times, time)
        if 0 < after < len(track) and (way := track[after].way):
            start, end = track[after - 1], track[after]
            share = (time - start.time) / (end.time - start.time)
            if isinstance(way, Bezier):
                values[index] = way.value(floats([start.value]), floats([end.value]), share)[0]
            else:
                values[index] = start.value + (end.value - start.value) * (0 if isinstance(way, str) else way(share))
    return values


def channel_of(tracks: Sequence[Track], channel: str, node: Node) -> Channel:
    """Return three tracks as one channel. If their keys do not line up, it gets linear keys that follow them."""
    rest, keyed = AT_REST[channel], [track for track in tracks if track]
    outlines = {tuple((key.time, key.way) for key in track) for track in keyed}
    if len(outlines) == 1 and keyed[0][0].time >= 0 and not any(isinstance(key.way, Bezier) for key in keyed[0]):
        keys: list[Key] = []
        for index, key in enumerate(keyed[0]):
            value = tuple(track[index].value if track else rest for track in tracks)
            arriving = keys[-1].post if keys and key.way == HOLD else value
            keys.append(Key(key.time, arriving, value, easing=key.way if isinstance(key.way, Easing) else None))
        return Channel(node, tuple(keys))
    times = {0.0}
    for start, end in (pair for track in keyed for pair in itertools.pairwise(track)):
        count = min(round((end.time - start.time) / TICK * _SAMPLES_PER_TICK), _MOST_SAMPLES_PER_SPAN)
        times.update(np.linspace(start.time, end.time, max(count, 1) + 1 if end.way else 2).round(6).tolist())
        times.update([end.time - _JUMP_SECONDS] if end.way == HOLD else ())
    samples = floats(sorted(time for time in times if time >= 0))
    return linear_channel(samples, floats([values_at(track, samples, rest) for track in tracks]).T, channel, node)


def linear_channel(times: Floats, values: Floats, channel: str, node: Node) -> Channel:
    """Return a channel with as few keys as follow `values`, which has shape (times, 3)."""
    kept = needed_keys(times, values, _CLOSE_ENOUGH[channel])
    vectors = map(tuple, values[kept].tolist())
    return Channel(node, tuple(Key(time, each, each) for time, each in zip(times[kept].tolist(), vectors, strict=True)))
