"""A second reading of GeckoLib's clips: its Molang, and its keys. Posing the bones is left to `bedrock_game`."""

import math
import re
from itertools import pairwise

import numpy as np

from . import bedrock_game

FUNCTIONS = {
    "abs": abs,
    "atan": lambda x: math.atan(x * math.pi / 180),
    "clamp": lambda x, low, high: sorted((low, x, high))[1],
    "cos": lambda x: math.cos(x * math.pi / 180),
    "lerp": lambda a, b, t: a * (1 - t) + b * t,
    "max": max,
    "min": min,
    "mod": math.fmod,
    "pow": pow,
    "sin": lambda x: math.sin(x * math.pi / 180),
    "to_deg": lambda x: x * 180 / math.pi,
    "to_rad": lambda x: x * math.pi / 180,
}
LOOSEST_FIRST = (
    {"+": lambda a, b: a + b, "-": lambda a, b: a - b},
    {"*": lambda a, b: a * b, "/": lambda a, b: a / (b or 1), "%": lambda a, b: math.fmod(a, b) if b else a},
    {"^": pow},
    {
        "<": lambda a, b: a < b,
        ">": lambda a, b: a > b,
        "<=": lambda a, b: a <= b,
        ">=": lambda a, b: a >= b,
        "==": lambda a, b: abs(a - b) < 1e-5,
        "!=": lambda a, b: abs(a - b) >= 1e-5,
        "&&": lambda a, b: bool(a and b),
        "||": lambda a, b: bool(a or b),
    },
)


class Skipped(Exception):
    """GeckoLib would not load the clip."""


def molang(text, names):
    """`names` has the values by their spelling, and takes what the text assigns."""
    if re.fullmatch(r"-?\d*\.?\d+", str(text)) or not isinstance(text, str):
        return float(text)
    if re.search(r"[^\w\s+\-*/%^&|<>=!?:.,();]|\?\?", text):
        raise Skipped(text)
    for statement in text.rstrip(";").split(";"):
        tokens = re.findall(r"[\w.]+|[<>=!]=|&&|\|\||.", statement.removeprefix("return ").replace(" ", "").lower())
        value = _value(tokens, names)
        if statement.startswith("return "):
            break
    return float(value)


def _value(tokens, names):
    """Splits at the loosest operator outside parentheses, and computes both sides."""
    depths = np.cumsum([(token == "(") - (token == ")") for token in tokens])
    outer = [index for index, depth in enumerate(depths) if depth == 0]

    def places(*symbols):
        return [index for index in outer if tokens[index] in symbols]

    if not tokens or len(places("?")) != len(places(":")):
        raise Skipped(tokens)
    if places("?"):
        mark, colons = places("?")[0], places(":")
        end = next(at for count, at in enumerate(colons, 1) if count == sum(each < at for each in places("?")))
        return _value(tokens[mark + 1 : end] if _value(tokens[:mark], names) else tokens[colons[-1] + 1 :], names)
    if places("="):
        names[tokens[0]] = _value(tokens[2:], names)
        return 0
    for operators in LOOSEST_FIRST:
        if found := [at for at in places(*operators) if at and re.fullmatch(r"[\w.]+|\)", tokens[at - 1])]:
            at = found[-1]
            return operators[tokens[at]](_value(tokens[:at], names), _value(tokens[at + 1 :], names))
    first, *rest = tokens
    if first in "-!":
        return -_value(rest, names) if first == "-" else not _value(rest, names)
    if first == "(":
        return _value(rest[:-1], names)
    if not rest:
        known = {"math.pi": math.pi} | names
        return float(first) if re.fullmatch(r"\d+(\.\d+)?", first) else known.get(re.sub(r"^q\.", "query.", first), 0)
    if first.removeprefix("math.") not in FUNCTIONS:
        raise Skipped(first)
    cuts = [1, *(at for at, depth in enumerate(depths) if depth == 1 and tokens[at] == ","), len(tokens) - 1]
    arguments = [_value(tokens[start + 1 : end], names) for start, end in pairwise(cuts)]
    return FUNCTIONS[first.removeprefix("math.")](*arguments)


def frames_of(channel):
    """(time, three values, how to get there), in the order of the file."""
    if not isinstance(channel, dict) or "vector" in channel:
        channel = {"0": channel if isinstance(channel, dict | list) else [channel] * 3}
    frames = []
    for stamp, key in channel.items():
        if (frames and float(stamp) == 0) or not isinstance(key, dict | list):
            raise Skipped(stamp)
        key = {"vector": key} if isinstance(key, list) else key
        if "pre" in key:
            frames.append((max(float(stamp) - 0.001, 0), key["pre"], {}))
        if "post" in key:
            frames.append((float(stamp), key["post"], {"easing": key.get("lerp_mode", "linear")}))
        if "vector" in key:
            frames.append((float(stamp), key["vector"], key))
    return frames


def value_at(channel, time, names):
    frames = frames_of(channel)

    def vector(index):
        return np.array([molang(each, names) for each in frames[min(max(index, 0), len(frames) - 1)][1]])

    at = next((index for index, frame in enumerate(frames) if frame[0] > time), None)
    if at is None:
        return vector(len(frames))
    start_time = frames[at - 1][0] if at else 0
    end_time, _, key = frames[at]
    s = (time - start_time) / (end_time - start_time)
    start, end = vector(at - 1), vector(at)
    if key.get("easing") == "catmullrom":
        return np.array([1, s, s * s, s**3]) @ bedrock_game.CATMULL_ROM @ [start, start, end, vector(at + 1)]
    return start + (end - start) * bedrock_game.eased(key, s)


def deformations(geometry, clip, time, **queries):
    names = {f"query.{name}": value for name, value in {"anim_time": time, "life_time": time, **queries}.items()}
    pose = {
        bone: {name: value_at(track[name], time, names) for name in ("rotation", "position", "scale") if name in track}
        for bone, track in clip.get("bones", {}).items()
    }
    return bedrock_game.deformations(geometry, {"bones": pose}, 0)
