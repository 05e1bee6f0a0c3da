"""Turns keys from the signs of version 5 into those of the earlier versions, which are Bedrock's, and back."""

from ...files.json_read import Json
from ...molang.channel_translation import negated

FLIPPED_AXES = {"position": "x", "rotation": "xy"}


def with_other_signs(key: Json) -> Json:
    """Return a key in the signs of the other versions."""
    axes = FLIPPED_AXES.get(str(key.get("channel")), "")
    if not axes:
        return key
    result = _flipped(key, axes)
    if isinstance(key.get("data_points"), list):
        result["data_points"] = [_flipped(point, axes) for point in key["data_points"] if isinstance(point, dict)]
    for name in ("bezier_left_value", "bezier_right_value"):
        if isinstance(key.get(name), list):
            result[name] = [*map(negated, key[name][: len(axes)]), *key[name][len(axes) :]]
    return result


def _flipped(point: Json, axes: str) -> Json:
    return point | {axis: negated(point[axis]) for axis in axes if axis in point}
