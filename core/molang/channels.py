"""Reads and evaluates a channel, which is the position, the rotation or the scale of one bone in one clip.

Bedrock and GeckoLib write a channel in these forms:

- One value for the whole clip. A value is a number or Molang, or a list of three of those.
- An object of keys by time. A key is a value, or an object with "pre", "post" or "vector" and its interpolation.
- A list of steps about single axes, such as `[{"y": 90}, {"x": 10}]`.

This module reads them by Bedrock's rules, and `geckolib_channels` by GeckoLib's. Both give the same kind of keys.
"""

import bisect
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from ..files.json_node import Node, as_number
from ..linalg import easing
from ..linalg.arrays import Floats, floats
from ..report import codes
from ..report.findings import BlockrigError
from .evaluator import Scope
from .key_curves import Bezier, Slerp
from .language import Language
from .parser import MolangError, Tree, parse

POSE_BONE_PROPERTIES = {
    "position": ("location",),
    "rotation": ("rotation_euler", "rotation_quaternion"),
    "scale": ("scale",),
}
"""The properties of a Blender pose bone that hold each channel."""

Vector = tuple[float | Tree, ...]
"""The x, y and z of a key, each a number or parsed Molang."""

_AXES = ("x", "y", "z")
_VALUE_FIELDS = {"pre", "post", "vector"}
_KEY_FIELDS = {*_VALUE_FIELDS, "lerp_mode", "easing", "easingArgs"}
_LINEAR_EASINGS = ("linear", "none")
_EASING_NAME = re.compile(r"ease(?P<mode>inout|in|out)(?P<shape>\w+)")
_MOST_STEPS_PER_AXIS = 15


@dataclass(frozen=True)
class Easing:
    """One of GeckoLib's easing curves."""

    shape: str
    """The name of the curve, such as "sine" or "bounce"."""
    mode: str
    """One of `easing.MODES`."""
    argument: float | None
    """The first of the key's "easingArgs"."""

    def __call__(self, t: float) -> float:
        """Return how far the value has moved when the fraction `t` of the time between two keys has passed."""
        curve = easing.geckolib_curve(self.shape, self.argument)
        assert curve
        return easing.eased(curve, self.mode, t)


@dataclass(frozen=True)
class Key:
    """A key of a channel, at `time` seconds. The channel arrives at the value `pre`, and leaves from `post`."""

    time: float
    pre: Vector
    post: Vector
    smooth: bool = False
    """Whether a Catmull-Rom spline leads from this key to the next."""
    easing: Easing | None = None
    """The easing from the previous key to this one."""
    curve: Bezier | Slerp | None = None
    """The way from this key to the next, in a channel of a Blockbench project."""


@dataclass(frozen=True)
class Channel:
    """The keys of a channel, and the JSON that they were read from. There is at least one key.

    Bedrock's keys are in order of time. GeckoLib's stay in the order of the file.
    """

    node: Node
    keys: tuple[Key, ...]
    language: Language = Language.BEDROCK

    @cached_property
    def times(self) -> list[float]:
        """Return the second at which each key takes over. That is its own time, unless an earlier key's is later."""
        return list(accumulate((key.time for key in self.keys), max))

    @cached_property
    def is_in_order(self) -> bool:
        """Return whether no key comes after one with a later time."""
        return self.times == [key.time for key in self.keys]

    @cached_property
    def expressions(self) -> list[Tree]:
        """Return all the Molang in the keys. The list is empty if they hold only numbers."""
        expressions: list[Tree] = []
        for key in self.keys:
            expressions += [component for component in key.pre + key.post if isinstance(component, Tree)]
        return expressions

    @property
    def values(self) -> Iterator[Node]:
        """Yield each number or text in the channel's JSON that is a component of a key."""
        pending = [self.node]
        while pending:
            node = pending.pop()
            if isinstance(node.value, list):
                pending += reversed(node.items() if self.language is Language.BEDROCK else node.items()[:3])
            elif isinstance(node.value, dict):
                is_wrapper = "vector" in node.value
                names = ["vector"] if is_wrapper else [name for name in node.value if holds_values(name)]
                pending += [node[name] for name in reversed(names)]
            else:
                yield node

    def value_at(self, time: float, scope: Scope, this: Floats) -> Floats:
        """Return the x, y and z of the channel at `time` seconds, in the file's units.

        `this` holds the value of Molang's `this` for each axis. Raise `BlockrigError` if the Molang fails.
        """
        try:
            return self._interpolated(time, scope, this.tolist())
        except MolangError as error:
            raise bad_molang_error(self.node, error) from error

    def _interpolated(self, time: float, scope: Scope, this: list[float]) -> Floats:
        index = bisect.bisect_right(self.times, time) - 1
        if index < 0:
            return _evaluated(self.keys[0].pre, scope, this)
        if index == len(self.keys) - 1:
            return _evaluated(self.keys[-1].post, scope, this)
        start, end = self.keys[index : index + 2]
        fraction = (time - start.time) / (end.time - start.time)
        scope.values["query.key_frame_lerp_time"] = fraction
        if start.smooth:
            return catmull_rom([_evaluated(point, scope, this) for point in self.spline_points(index)], fraction)
        start_value = _evaluated(start.post, scope, this)
        end_value = _evaluated(end.pre, scope, this)
        if start.curve:
            return start.curve.value(start_value, end_value, fraction)
        if end.easing:
            fraction = end.easing(fraction)
        return start_value + (end_value - start_value) * fraction

    def spline_points(self, index: int) -> list[Vector]:
        """Return the four control points of the spline from key `index` to the next."""
        return [self.keys[neighbour].post for neighbour in self.spline_keys(index)]

    def spline_keys(self, index: int) -> list[int]:
        """Return the indices of the keys that give those control points. The first and the last key repeat."""
        last = len(self.keys) - 1
        # GeckoLib takes the start of the segment as its first control point.
        first = index if self.language is Language.GECKOLIB else max(index - 1, 0)
        return [min(neighbour, last) for neighbour in (first, index, index + 1, index + 2)]

    def unknown_fields(self) -> Iterator[Node]:
        """Yield the fields of the channel's JSON that reading it has ignored."""
        if isinstance(self.node.value, list):
            for step in self.node.items():
                yield from step.unknown_members(_AXES)
        elif _is_single_key(self.node):
            yield from _unknown_key_fields(self.node)
        else:
            for stamp, member in self.node.members():
                if stamp in _KEY_FIELDS:
                    yield member
                else:
                    yield from _unknown_key_fields(member)


def holds_values(name: str) -> bool:
    """Return whether a member of this name, in a channel or in a key, holds values and not how to reach them."""
    return name in _VALUE_FIELDS or name in _AXES or as_number(name) is not None


def _evaluated(vector: Vector, scope: Scope, this: list[float]) -> Floats:
    numbers = []
    for component, this_value in zip(vector, this, strict=True):
        numbers.append(scope.number(component, this_value) if isinstance(component, Tree) else component)
    return floats(numbers)


def catmull_rom(points: list[Floats], t: float | Floats) -> Floats:
    """Return the point at the fraction `t` of the way from the second of four control points to the third."""
    p0, p1, p2, p3 = points
    return floats(p1 + t * (p2 - p0 + t * (2 * p0 - 5 * p1 + 4 * p2 - p3 + t * (3 * (p1 - p2) + p3 - p0))) / 2)


def _unknown_key_fields(key: Node) -> Iterator[Node]:
    if isinstance(key.value, dict):
        yield from key.unknown_members(_KEY_FIELDS)
        yield from key["pre"].unknown_members(("vector",))
        yield from key["post"].unknown_members(("vector",))


def bad_molang_error(node: Node, error: MolangError) -> BlockrigError:
    """Return the error to raise when the Molang at `node` has failed with `error`."""
    return BlockrigError(node.finding("This Molang cannot be used. {reason}", codes.BAD_MOLANG, args={"reason": error}))


def read_molang(node: Node, language: Language = Language.BEDROCK) -> float | Tree:
    """Return the number or the parsed Molang at `node`. Raise `BlockrigError` if it is neither."""
    number = as_number(node.value)
    if number is not None:
        return number
    if not isinstance(node.value, str):
        raise node.invalid("This must be Molang or a number between minus and plus one billion, but it is {found}.")
    try:
        return parse(node.value, language)
    except MolangError as error:
        raise bad_molang_error(node, error) from error


def read_channel(node: Node) -> Channel:
    """Return the channel at `node`, in whichever form it is written. Raise `BlockrigError` if it is not valid."""
    if isinstance(node.value, list) and node.value and all(isinstance(step, dict) for step in node.value):
        return Channel(node, (_read_axis_steps(node),))
    if _is_single_key(node):
        return Channel(node, (_read_key(node, 0.0),))
    keys_by_time = {}
    for stamp, member in node.members():
        time = as_number(stamp)
        if time is not None:
            keys_by_time[time] = _read_key(member, time)
        elif stamp not in _KEY_FIELDS:
            raise member.invalid('The key "{stamp}" is not a time in seconds.', args={"stamp": stamp})
    if not keys_by_time:
        raise node.invalid("This channel must have a value or at least one key, but it is {found}.")
    keys = [keys_by_time[time] for time in sorted(keys_by_time)]
    return Channel(node, with_splines_on_start_keys(keys))


def _is_single_key(channel: Node) -> bool:
    """Return whether the channel is written as one key or value, with no time."""
    return not isinstance(channel.value, dict) or not _VALUE_FIELDS.isdisjoint(channel.value)


def with_splines_on_start_keys(keys: list[Key]) -> tuple[Key, ...]:
    """Return the keys with each spline marked on the key that starts it. GeckoLib marks the key that ends it."""
    marked: list[Key] = []
    for key in keys:
        if key.easing and key.easing.shape == "catmullrom":
            if marked:
                marked[-1] = replace(marked[-1], smooth=True)
            marked.append(Key(key.time, key.pre, key.post))
        else:
            marked.append(key)
    return tuple(marked)


def _read_key(node: Node, time: float) -> Key:
    if not isinstance(node.value, dict):
        vector = _read_vector(node)
        return Key(time, vector, vector)
    if not (node["pre"] or node["post"] or node["vector"]):
        raise node.invalid('This key has an unknown shape: it has no "pre", "post" or "vector".')
    pre = _read_vector(node["pre"] or node["post"] or node)
    post = _read_vector(node["post"] or node["pre"] or node)
    lerp_mode = node["lerp_mode"].text("linear").lower()
    if lerp_mode not in ("linear", "catmullrom"):
        raise node["lerp_mode"].invalid('This must be "linear" or "catmullrom", but it is {found}.')
    return Key(time, pre, post, lerp_mode == "catmullrom", _read_easing(node))


def _read_vector(node: Node) -> Vector:
    """Return the three components of a value. A single number or expression stands for all three."""
    if isinstance(node.value, dict):
        node = node["vector"]
    components = node.items() if isinstance(node.value, list) else [node]
    if len(components) == 1:
        component = read_molang(components[0])
        return (component, component, component)
    if len(components) != 3:
        raise node.invalid("This must be one value or a list of three, but it is {found}.")
    return tuple(map(read_molang, components))


def _read_easing(key: Node) -> Easing | None:
    name = key["easing"].text("linear")
    if not is_easing(name):
        raise key["easing"].invalid('This must be one of GeckoLib\'s easings, such as "easeInSine", but it is {found}.')
    return easing_named(name, key["easingArgs"])


def is_easing(name: object) -> bool:
    """Return whether GeckoLib has an easing of this name."""
    return str(name).lower() in _LINEAR_EASINGS or easing_named(name) is not None


def easing_named(name: object, arguments: Node | None = None) -> Easing | None:
    """Return GeckoLib's easing of this name with a key's "easingArgs". It is None if GeckoLib draws a straight line."""
    spelled = str(name).lower()
    numbers = [item.number() for item in arguments.items()] if arguments else []
    argument = numbers[0] if numbers else None
    if spelled in ("step", "catmullrom"):
        return Easing(spelled, "in", argument)
    if spelled == "easeinquint":
        # GeckoLib has the fourth power here, and the fifth only in the other two modes.
        return Easing("quart", "in", argument)
    match = _EASING_NAME.fullmatch(spelled)
    if not match or match["shape"] == "step" or not easing.geckolib_curve(match["shape"], argument):
        return None
    return Easing(match["shape"], match["mode"].replace("inout", "in_out"), argument)


def _read_axis_steps(node: Node) -> Key:
    """Return one key for a list of steps. They are added up by axis, as the game's order is not documented."""
    terms_by_axis: dict[str, list[float | Tree]] = {axis: [] for axis in _AXES}
    for step in node.items():
        for axis, terms in terms_by_axis.items():
            if step[axis]:
                terms.append(read_molang(step[axis]))
    if any(len(terms) > _MOST_STEPS_PER_AXIS for terms in terms_by_axis.values()):
        raise node.invalid(
            "This list has more than {most} steps for one axis, which is more than Blockrig reads.",
            args={"most": _MOST_STEPS_PER_AXIS},
            remedy="Add the steps of each axis together.",
        )
    vector = tuple(_sum_of(terms) for terms in terms_by_axis.values())
    return Key(0.0, vector, vector)


def _sum_of(terms: list[float | Tree]) -> Tree:
    operands = [term if isinstance(term, Tree) else Tree("value", term) for term in terms or [0.0]]
    if len(operands) == 1:
        return operands[0]
    return Tree("chain", children=tuple(operands), operators=("+",) * (len(operands) - 1))
