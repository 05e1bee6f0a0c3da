"""Reads and evaluates an animation channel in any of its shapes, Bedrock's and GeckoLib's."""

import bisect
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..files.json_node import Node, as_number
from ..linalg import easing
from ..linalg.arrays import Floats, floats
from ..report import codes
from ..report.findings import BlockrigError
from .evaluator import Scope
from .parser import MolangError, Tree, parse

PROPERTIES = {"position": ("location",), "rotation": ("rotation_euler", "rotation_quaternion"), "scale": ("scale",)}
"""The pose bone's properties that hold each channel."""
Vector = tuple[float | Tree, ...]
_VALUE_FIELDS = {"pre", "post", "vector"}
_KEY_FIELDS = {*_VALUE_FIELDS, "lerp_mode", "easing", "easingArgs"}
_EASING = re.compile(r"ease(inout|in|out)(\w+)")


@dataclass(frozen=True)
class Easing:
    shape: str
    mode: str
    argument: float | None

    def __call__(self, t: float) -> float:
        curve = easing.geckolib_curve(self.shape, self.argument)
        assert curve
        return easing.eased(curve, self.mode, t)


@dataclass(frozen=True)
class Key:
    time: float
    pre: Vector
    post: Vector
    smooth: bool = False
    """Catmull-Rom from this key to the next."""
    easing: Easing | None = None
    """From the previous key to this one."""


@dataclass(frozen=True)
class Channel:
    node: Node
    keys: tuple[Key, ...]

    @cached_property
    def times(self) -> list[float]:
        return [key.time for key in self.keys]

    @cached_property
    def expressions(self) -> list[Tree]:
        return [part for key in self.keys for part in (*key.pre, *key.post) if isinstance(part, Tree)]

    def value_at(self, time: float, scope: Scope, this: Floats) -> Floats:
        def numbers(vector: Vector) -> Floats:
            parts = zip(vector, this.tolist(), strict=True)
            return floats([scope.number(part, so_far) if isinstance(part, Tree) else part for part, so_far in parts])

        keys, index = self.keys, bisect.bisect_right(self.times, time) - 1
        try:
            if index < 0 or index == len(keys) - 1:
                return numbers(keys[0].pre if index < 0 else keys[-1].post)
            start, end = keys[index], keys[index + 1]
            share = (time - start.time) / (end.time - start.time)
            scope.values["query.key_frame_lerp_time"] = share
            if start.smooth:
                return _catmull_rom([numbers(vector) for vector in self.spline_points(index)], share)
            first = numbers(start.post)
            return first + (numbers(end.pre) - first) * (end.easing(share) if end.easing else share)
        except MolangError as error:
            raise bad_molang(self.node, error) from error

    def strays(self) -> Iterator[Node]:
        """The fields that have no part in its keys."""
        node = self.node
        if isinstance(node.value, list):
            yield from (field for step in node.items() for field in step.strays(("x", "y", "z")))
        elif isinstance(node.value, dict):
            for stamp, key in [("0", node)] if node.value.keys() & _VALUE_FIELDS else node.members():
                if stamp in _KEY_FIELDS:
                    yield key
                elif isinstance(key.value, dict):
                    yield from key.strays(_KEY_FIELDS)
                    yield from (field for side in ("pre", "post") for field in key[side].strays(("vector",)))

    def spline_points(self, index: int) -> list[Vector]:
        """The four control points of the stretch that starts at this key. The ends repeat."""
        return [self.keys[min(max(each, 0), len(self.keys) - 1)].post for each in range(index - 1, index + 3)]


def _catmull_rom(points: list[Floats], s: float) -> Floats:
    p0, p1, p2, p3 = points
    return floats(p1 + s * (p2 - p0 + s * (2 * p0 - 5 * p1 + 4 * p2 - p3 + s * (3 * (p1 - p2) + p3 - p0))) / 2)


def bad_molang(node: Node, error: MolangError) -> BlockrigError:
    return BlockrigError(node.finding(f"This Molang cannot be used: {error}.", codes.BAD_MOLANG))


def read_molang(node: Node) -> float | Tree:
    if (number := as_number(node.value)) is not None:
        return number
    if not isinstance(node.value, str):
        raise node.wrong("a number or Molang")
    try:
        return parse(node.value)
    except MolangError as error:
        raise bad_molang(node, error) from error


def read_channel(node: Node) -> Channel:
    if isinstance(node.value, list) and node.value and all(isinstance(step, dict) for step in node.value):
        return Channel(node, (_summed_steps(node),))
    if not isinstance(node.value, dict) or node.value.keys() & _VALUE_FIELDS:
        return Channel(node, (_read_key(node, 0.0),))
    keys = {}
    for stamp, member in node.members():
        if (time := as_number(stamp)) is not None:
            keys[time] = _read_key(member, time)
        elif stamp not in _KEY_FIELDS:
            raise BlockrigError(member.finding(f'"{stamp}" is not a time in seconds.'))
    if not keys:
        raise node.wrong("a value or keys")
    ordered = [keys[time] for time in sorted(keys)]
    # GeckoLib marks a spline on the key that ends it.
    for index, key in enumerate(ordered):
        if key.easing and key.easing.shape == "catmullrom":
            ordered[index] = Key(key.time, key.pre, key.post)
            earlier = ordered[max(index - 1, 0)]
            ordered[max(index - 1, 0)] = Key(earlier.time, earlier.pre, earlier.post, bool(index), earlier.easing)
    return Channel(node, tuple(ordered))


def _read_key(node: Node, time: float) -> Key:
    if not isinstance(node.value, dict):
        return Key(time, vector := _read_vector(node), vector)
    if not (node["pre"] or node["post"] or node["vector"]):
        raise BlockrigError(node.finding('This key has an unknown shape: it has no "pre", "post" or "vector".'))
    pre = _read_vector(node["pre"] or node["post"] or node)
    post = _read_vector(node["post"] or node["pre"] or node)
    if (mode := node["lerp_mode"].text("linear").lower()) not in ("linear", "catmullrom"):
        raise node["lerp_mode"].wrong('"linear" or "catmullrom"')
    return Key(time, pre, post, mode == "catmullrom", _read_easing(node))


def _read_vector(node: Node) -> Vector:
    if isinstance(node.value, dict):
        node = node["vector"]
    parts = node.items() if isinstance(node.value, list) else [node]
    if len(parts) not in (1, 3):
        raise node.wrong("one value or three")
    return tuple(map(read_molang, parts * (3 // len(parts))))


def _read_easing(key: Node) -> Easing | None:
    name = key["easing"].text("linear").lower()
    if name in ("linear", "none"):
        return None
    arguments = [item.number() for item in key["easingArgs"].items()]
    argument = arguments[0] if arguments else None
    if name in ("step", "catmullrom"):
        return Easing(name, "in", argument)
    if not (match := _EASING.fullmatch(name)) or not easing.geckolib_curve(match[2], argument):
        raise key["easing"].wrong("one of GeckoLib's easings")
    return Easing(match[2], match[1].replace("inout", "in_out"), argument)


def _summed_steps(node: Node) -> Key:
    """The order of such steps is not documented, so the preview adds them up by axis."""
    sums: list[list[Tree]] = [[Tree("value")] for _ in "xyz"]
    for step in node.items():
        for terms, axis in zip(sums, "xyz", strict=True):
            if step[axis]:
                part = read_molang(step[axis])
                terms.append(Tree("+", children=(terms[-1], part if isinstance(part, Tree) else Tree("value", part))))
    if max(map(len, sums)) > 16:
        raise node.wrong("a short list of turns")
    vector = tuple(terms[-1] for terms in sums)
    return Key(0.0, vector, vector)


def without_wrappers(value: Any) -> Any:
    """A GeckoLib channel as Bedrock spells it. Raises ValueError if it has an easing, which Bedrock lacks."""
    if not isinstance(value, dict):
        return value
    if str(value.get("easing", "linear")).lower() not in ("linear", "none"):
        raise ValueError(value["easing"])
    return value["vector"] if "vector" in value else {key: without_wrappers(each) for key, each in value.items()}
