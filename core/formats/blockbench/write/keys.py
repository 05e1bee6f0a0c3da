"""Writes the keys and the events of a fitted clip, with Bedrock's signs, on a grid that Blockbench's export keeps."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ....files.json_node import Node, as_number
from ....files.json_read import NOWHERE, Json
from ....linalg.arrays import floats
from ....model.clip import Clip
from ....molang.channels import Channel
from ....motion.timeline import is_on_grid
from ...bedrock.animation.settings import Event, EventKind
from ...bedrock.animation.write import CHANNELS
from ..read.clips import EVENT_KINDS

SNAPPINGS = range(10, 501)
"""The numbers of steps in a second that Blockbench's timeline can have."""
_TIME_DECIMALS = 5
_JUMP_SECONDS = 0.002
"""How long a jump takes that is written as two keys. Blockbench takes keys within 1/1200 s for the same."""


def grids_for(clip: Clip[object], preferred: int | None) -> list[int]:
    """Return the snappings to try, from coarse to fine. They hold the clip's end, and its own keys if any can."""
    frame_rate = round(clip.fps) * math.ceil(SNAPPINGS[0] / max(round(clip.fps), 1))
    candidates = [rate for rate in (preferred, frame_rate, *SNAPPINGS) if rate and rate in SNAPPINGS]
    frames = [frame for frame in clip.key_frames if clip.first_frame <= frame <= clip.last_frame]
    for needed in ([*frames, clip.last_frame], [clip.last_frame]):
        times = np.unique(floats(needed) - clip.first_frame) / clip.fps
        if base := next((rate for rate in candidates if is_on_grid(times, rate).all()), None):
            return list(range(base, SNAPPINGS[-1] + 1, base))
    return []


def channel_keys(name: str, channel: Any, jump_seconds: float | None) -> list[Json]:
    """Return the keys for a fitted channel of a Bedrock file. With `jump_seconds`, no key has two points."""
    if not isinstance(channel, dict):
        return [_key(name, 0, channel)]
    keys: list[Json] = []
    for stamp, value in channel.items():
        time = float(stamp)
        if not isinstance(value, dict):
            keys.append(_key(name, time, value))
        elif jump_seconds is None:
            keys.append(_key(name, time, value["pre"], value["post"]))
        else:
            if keys and keys[-1]["time"] < time - 1.5 * jump_seconds:
                keys.append(_key(name, time - jump_seconds, value["pre"]))
            keys.append(_key(name, time, value["post"]))
    return keys


def jump_seconds_on(grids: Sequence[int]) -> float:
    """Return how long a jump of two keys takes, so that both lie on the finest of the grids."""
    return 1 / grids[-1] if grids else _JUMP_SECONDS


def molang_keys(name: str, channel: Channel) -> list[Json]:
    """Return the keys for a channel with Molang."""
    value = channel.node.value
    is_single = not isinstance(value, dict) or not any(as_number(stamp) is not None for stamp in value)
    keys = []
    for stamp, member in {"0": value}.items() if is_single else value.items():
        if (time := as_number(stamp)) is None:
            continue
        fields = member if isinstance(member, dict) else {"vector": member}
        points = [_triple(fields[part]) for part in ("pre", "post", "vector") if part in fields]
        key = _key(name, time, *(points if points[0] != points[-1] else points[:1]))
        # Blockbench plays the wrong stretch after a smooth key with two points.
        if fields.get("lerp_mode") == "catmullrom":
            key = _key(name, time, points[-1]) | {"interpolation": "catmullrom"}
        keys.append(key | {part: fields[part] for part in ("easing", "easingArgs") if part in fields})
    return keys


def effect_keys(events: Iterable[tuple[float, Event]], old: Node) -> list[Json]:
    """Return the keys of the animator "effects". An effect keeps the fields, such as its file, that it has in `old`."""
    old_points = [point for key in old["keyframes"].items() for point in key["data_points"].items()]
    files = {point["effect"].text(""): point["file"].text("") for point in old_points}
    by_key: dict[tuple[float, EventKind], list[Event]] = defaultdict(list)
    for time, event in events:
        by_key[round(time, _TIME_DECIMALS), event.kind].append(event)
    channels = {kind: name for name, kind in EVENT_KINDS.items()}
    keys = []
    for (time, kind), own in sorted(by_key.items()):
        points: list[Json] = [{"script": "\n".join(event.script for event in own)}]
        if kind is not EventKind.TIMELINE:
            points = [
                {"effect": each.effect, "locator": each.locator, "file": files.get(each.effect, "")} for each in own
            ]
        for point, event in zip(points, own, strict=True) if kind is EventKind.PARTICLE else ():
            point |= {"script": event.script, "bind_to_actor": event.bind_to_actor}
        keys.append({"channel": channels[kind], "data_points": points, "time": time, "interpolation": "linear"})
    return keys


def snap(keys_by_bone: Mapping[str, list[Json]], grids: Sequence[int]) -> int | None:
    """Move the keys exactly onto the coarsest grid that holds them all, and return that. None means that none does."""
    times = np.unique(floats([key["time"] for keys in keys_by_bone.values() for key in keys]))
    rate = next((each for each in grids if is_on_grid(times, each).all()), None)
    if rate is None:
        return None
    exact = dict(zip(times.tolist(), (np.rint(times * rate) / rate).round(_TIME_DECIMALS).tolist(), strict=True))
    for keys in keys_by_bone.values():
        for key in keys:
            key["time"] = exact[key["time"]]
        # A key just before another channel's step has come to lie on its own channel's next one.
        keys[:] = {(key["channel"], key["time"]): key for key in keys}.values()
    return rate


def _key(channel: str, time: float, *points: Sequence[Any]) -> Json:
    data_points = [{"x": x, "y": y, "z": z} for x, y, z in points]
    return {"channel": channel, "data_points": data_points, "time": time, "interpolation": "linear"}


def _triple(value: Any) -> list[Any]:
    """Return the x, y and z of a value in any of the forms that a channel can have."""
    if isinstance(value, dict):
        return _triple(value["vector"])
    if isinstance(value, list) and isinstance(value[0], dict):
        steps = Node(value, NOWHERE).items()
        return [" + ".join(f"({step[axis].value})" for step in steps if step[axis]) or 0 for axis in "xyz"]
    return ((value if isinstance(value, list) else [value]) * len(CHANNELS))[:3]
