"""Writes the frames of a simulation as a trace, with one frame on each line."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from functools import lru_cache

import numpy as np

from ....files.json_read import Json
from ..animation.player_fast import CHANNEL_ORDER
from .frames import Frame, Layer

_DECIMALS = 4
_TIME_DECIMALS = 6
_USUAL_LOOK = {
    "tint": (1, 1, 1, 1),
    "overlay": (0, 0, 0, 0),
    "uv_offset": (0, 0),
    "uv_scale": (1, 1),
}
"""The fields of a layer that a trace has only if they differ from these values."""


def trace_bytes(header: Json, frames: Iterable[Frame]) -> bytes:
    """Return the JSON file of a trace. `header` has the fields that come before the frames."""
    start = json.dumps(header | {"frames": []}, ensure_ascii=False).removesuffix("]}")
    return (start + "\n" + ",\n".join(map(_text_of, frames)) + "\n]}\n").encode()


def _text_of(frame: Frame) -> str:
    fields: Json = {
        "time": round(frame.time, _TIME_DECIMALS),
        "states": frame.states,
        "clips": {name: _rounded(weight) for name, weight in frame.clips.items()},
        "layers": list(map(_layer_json, frame.layers)),
        "scale": list(map(_rounded, frame.scale)),
    }
    if frame.effects:
        fields["effects"] = [{key: text for key, text in asdict(each).items() if text} for each in frame.effects]
    pose = frame.pose
    pattern = _bones_pattern(tuple(pose.rows), pose.moved.tobytes())
    # Adding zero turns -0 into 0.
    numbers = (pose.values[pose.moved.any(axis=1)].round(_DECIMALS) + 0.0).ravel().tolist()
    return f'{json.dumps(fields, ensure_ascii=False)[:-1]}, "bones": {{{pattern % tuple(numbers)}}}}}'


@lru_cache(maxsize=64)
def _bones_pattern(names: tuple[str, ...], moved: bytes) -> str:
    """Return the text of the bones that some clip moves, with a placeholder for each of their numbers."""
    channels = ", ".join(f'"{channel}": [%.14g, %.14g, %.14g]' for channel in CHANNEL_ORDER)
    is_moved = np.frombuffer(moved, dtype=bool).reshape(-1, len(CHANNEL_ORDER)).any(axis=1)
    keys = [json.dumps(name, ensure_ascii=False).replace("%", "%%") for name in names]
    return ", ".join(f"{key}: {{{channels}}}" for key, has_line in zip(keys, is_moved, strict=True) if has_line)


@lru_cache(maxsize=64)
def _layer_json(layer: Layer) -> Json:
    fields: Json = {"geometry": layer.geometry, "textures": layer.textures, "hidden": layer.hidden}
    fields["materials"] = list(dict.fromkeys(filter(None, layer.materials)))
    for name, usual in _USUAL_LOOK.items():
        if getattr(layer, name) != usual:
            fields[name] = list(map(_rounded, getattr(layer, name)))
    return fields


def _rounded(number: float) -> float:
    """Return a number for JSON, which has none for an overflow."""
    return round(number, _TIME_DECIMALS) + 0.0 if np.isfinite(number) else 0.0
