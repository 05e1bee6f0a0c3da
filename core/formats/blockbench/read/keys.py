"""Reads the keys of one channel by Blockbench's rules, as a channel that Bedrock's player takes."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ....files.json_node import Node, as_number
from ....molang.channel_translation import negated, read_channel_as
from ....molang.channels import Channel, Easing, Key, easing_named
from ....molang.key_curves import Bezier, Slerp, Triple
from ....molang.language import Language
from ....molang.parser import MolangError, parse
from ....report import codes
from ....report.findings import Report
from ..signs import FLIPPED_AXES

STEP, SMOOTH, BEZIER = "step", "catmullrom", "bezier"
_BARE_NAME = re.compile(r"(?<![\w.'])[a-z_]\w*(?![\w.'(])", re.IGNORECASE)
_DEFAULT_REACH = 0.1
_NO_RISE = (0.0, 0.0, 0.0)

Values = tuple[float | str, ...]


@dataclass(slots=True)
class ProjectKey:
    """One key, with Bedrock's signs. Its two points differ only if it jumps."""

    node: Node
    time: float
    interpolation: str
    first: Values
    last: Values
    has_two_points: bool
    easing: Easing | None


@dataclass(frozen=True)
class ChannelReader:
    """Reads the channels of one clip."""

    clip: str
    loops: bool
    has_bedrocks_signs: bool
    language: Language
    shorthands: Mapping[str, str]
    """The Molang that the project's placeholders give to bare names. A game knows no such names."""
    report: Report

    def channel(self, nodes: Sequence[Node], name: str, slerp: Slerp | None, needs_json: bool) -> Channel:
        """Return the channel of these keys. With Molang or with `needs_json`, its node has a game's JSON for it."""
        by_time: dict[float, ProjectKey] = {}
        for node in nodes:
            key = self._key(node, name)
            by_time.setdefault(key.time, key)
        keys = [by_time[time] for time in sorted(by_time)]
        has_molang = any(isinstance(value, str) for key in keys for value in key.first + key.last)
        place = replace(nodes[0], value=self._as_json(keys) if has_molang or needs_json else {})
        if has_molang:
            self._report_lost_curves(keys, slerp)
            return read_channel_as(place, self.language)
        played = []
        for index, key in enumerate(keys):
            is_held = index > 0 and keys[index - 1].interpolation == STEP
            pre: Any = keys[index - 1].last if is_held else key.first
            post: Any = key.last
            curve = self._curve(keys, index, name, slerp) if index + 1 < len(keys) else None
            played.append(Key(key.time, pre, post, easing=None if is_held else key.easing, curve=curve))
        return Channel(place, tuple(played))

    def _key(self, node: Node, name: str) -> ProjectKey:
        # An old key has its values beside its time.
        points = node["data_points"].items() or [node]
        first = self._values(points[0], name)
        last = self._values(points[-1], name) if len(points) > 1 else first
        easing = easing_named(node["easing"].value, node["easingArgs"]) if "easing" in node.value else None
        interpolation = node["interpolation"].text("linear")
        if easing and easing.shape == SMOOTH:
            interpolation, easing = SMOOTH, None
        return ProjectKey(node, node["time"].number(0), interpolation, first, last, len(points) > 1, easing)

    def _values(self, point: Node, name: str) -> Values:
        fields = point.without(())
        values = []
        for axis in "xyz":
            value: float | str | None = as_number(fields.get(axis))
            if value is None:
                value = self._molang(point[axis], float(name == "scale" and axis not in fields))
            if not self.has_bedrocks_signs and axis in FLIPPED_AXES.get(name, ""):
                value = negated(value)
            values.append(value)
        return tuple(values)

    def _molang(self, node: Node, default: float) -> float | str:
        text = " ".join(node.text("").split())
        if not text:
            return default
        text = _BARE_NAME.sub(self._spelled_out, text)
        try:
            parse(text, self.language)
        except MolangError as error:
            template = 'The clip "{clip}" has a value that is not Molang, and plays 0 in its place. {reason}'
            args = {"clip": self.clip, "reason": error}
            self.report.add(node.finding(template, codes.ODD_FILE, args=args, remedy="Correct it in Blockbench."))
            return 0.0
        return text

    def _spelled_out(self, name: re.Match[str]) -> str:
        value = self.shorthands.get(name[0].lower())
        return f"({value})" if value else name[0]

    def _curve(self, keys: list[ProjectKey], index: int, name: str, slerp: Slerp | None) -> Bezier | Slerp | None:
        """Return the way from a key to the next, or None for a straight line or a step."""
        start, end = keys[index : index + 2]
        if start.interpolation == STEP:
            return None
        if slerp:
            return slerp
        if SMOOTH in (start.interpolation, end.interpolation):
            return self._catmull_rom(keys, index)
        if BEZIER not in (start.interpolation, end.interpolation):
            return None
        gap = end.time - start.time
        leaving, arriving = self._handle(start, "right", name, gap), self._handle(end, "left", name, gap)
        return Bezier((leaving[0], arriving[0]), (leaving[1], arriving[1]))

    def _catmull_rom(self, keys: list[ProjectKey], index: int) -> Bezier:
        start, end = keys[index : index + 2]
        wraps = self.loops and len(keys) >= 3
        before = keys[index - 1] if index else keys[-2] if wraps else None
        after = keys[index + 2] if index + 2 < len(keys) else keys[1] if wraps else None
        if before and start.has_two_points:
            template = (
                'The clip "{clip}" has a smooth key that jumps. Blockbench plays the wrong stretch after such a key, '
                "and Blender plays the one that leads to the next key."
            )
            self.report.add(start.node.finding(template, codes.ODD_FILE, args={"clip": self.clip}))
        points: Any = (
            before.last if before and not start.has_two_points else start.last,
            start.last,
            end.first,
            after.first if after and not end.has_two_points else end.first,
        )
        leaving = tuple((third - first) / 6 for first, third in zip(points[0], points[2], strict=True))
        arriving = tuple((second - fourth) / 6 for second, fourth in zip(points[1], points[3], strict=True))
        return Bezier((leaving, arriving))

    def _handle(self, key: ProjectKey, side: str, name: str, gap: float) -> tuple[Triple, Triple]:
        """Return the rise and the reach of a key's "left" or "right" handle."""
        sign = 1 if side == "right" else -1
        times = key.node[f"bezier_{side}_time"].numbers(3, (sign * _DEFAULT_REACH,) * 3)
        flipped = "" if self.has_bedrocks_signs else FLIPPED_AXES.get(name, "")
        rises = zip("xyz", key.node[f"bezier_{side}_value"].numbers(3, _NO_RISE), strict=True)
        reaches = tuple(min(max(sign * time / gap, 0), 1) for time in times)
        return tuple(-rise if axis in flipped else rise for axis, rise in rises), reaches

    def _as_json(self, keys: list[ProjectKey]) -> Any:
        if len(keys) == 1 and not keys[0].has_two_points:
            return list(keys[0].first)
        written: dict[str, Any] = {}
        for earlier, key, later in zip([None, *keys], keys, [*keys[1:], None], strict=False):
            pre = earlier.last if earlier and earlier.interpolation == STEP else key.first
            fields: Any = {"pre": list(pre), "post": list(key.last)}
            if self.language is Language.GECKOLIB and key.easing and pre == key.last:
                fields = {"vector": list(pre)} | {
                    name: key.node[name].value for name in ("easing", "easingArgs") if key.node[name]
                }
            elif self.language is Language.BEDROCK and later and _is_smooth(key, later):
                fields["lerp_mode"] = SMOOTH
            elif pre == key.last:
                fields = list(pre)
            written[str(key.time)] = fields
        return written

    def _report_lost_curves(self, keys: list[ProjectKey], slerp: Slerp | None) -> None:
        pairs = [pair for pair in itertools.pairwise(keys) if pair[0].interpolation != STEP]
        is_smooth = any(_is_smooth(*pair) for pair in pairs)
        wraps = self.loops and len(keys) >= 3 and (_is_smooth(*keys[:2]) or _is_smooth(*keys[-2:]))
        is_bezier = any(BEZIER in (key.interpolation for key in pair) for pair in pairs)
        if (pairs and slerp) or wraps or is_bezier or (is_smooth and self.language is Language.GECKOLIB):
            template = (
                'The clip "{clip}" has Molang in a channel whose curve the game lacks. Between its keys, Blender plays '
                "it as the game will, which differs from Blockbench."
            )
            self.report.add(
                keys[0].node.finding(
                    template,
                    codes.PLAYS_DIFFERENTLY,
                    args={"clip": self.clip},
                    remedy="To have both alike, make those keys linear in Blockbench.",
                )
            )


def _is_smooth(start: ProjectKey, end: ProjectKey) -> bool:
    return start.interpolation != STEP and SMOOTH in (start.interpolation, end.interpolation)
