"""Rewrites the JSON of a channel so that a target plays it as its own dialect does."""

import re
from collections.abc import Callable
from typing import Any

from ..files.json_node import Node, as_number
from .channels import Channel, holds_values, read_channel
from .geckolib_channels import read_geckolib_channel
from .language import Language
from .parser import Tree
from .translation import Untranslatable, translated, written

_RETURNED = re.compile(r"(?<=\breturn)\b\s*([^;}]+)", re.IGNORECASE)
_VALUE_FIELDS = ("pre", "post", "vector")


def read_channel_as(node: Node, language: Language) -> Channel:
    """Return the channel at `node`, by the rules of `language`. Raise `BlockrigError` if it is not valid there."""
    return read_geckolib_channel(node) if language is Language.GECKOLIB else read_channel(node)


def translated_channel(channel: Channel, target: Language) -> Any:
    """Return the channel's JSON for `target`, with the fewest changes. Raise `Untranslatable` if it has none."""
    value = channel.node.value
    if channel.language is target is Language.GECKOLIB:
        return value
    if not channel.is_in_order:
        raise Untranslatable(
            "Its keys are not in the order of their times, and only GeckoLib plays them in that order."
        )
    if channel.language is not target and any(key.smooth for key in channel.keys[:-1]):
        raise Untranslatable("Bedrock and GeckoLib draw different curves through Catmull-Rom keys.")
    if target is Language.BEDROCK and any(key.easing for key in channel.keys[1:]):
        raise Untranslatable("Its keys have easings, which Bedrock lacks.")

    def translate(component: Any) -> Any:
        if isinstance(component, str) and as_number(component) is None:
            return translated(component, channel.language, target)
        return component

    if target is Language.BEDROCK:
        return _for_bedrock(value, translate, add_pre=channel.language is Language.GECKOLIB)
    if isinstance(value, list) and isinstance(value[0], dict):
        # GeckoLib has no steps about single axes, so it gets their sums.
        return [_sum_text(component) for component in channel.keys[0].post]
    return _for_geckolib(value, translate)


def _sum_text(total: float | Tree) -> Any:
    text = written(total, Language.BEDROCK, Language.GECKOLIB) if isinstance(total, Tree) else total
    return text if as_number(text) is None else as_number(text)


def _for_bedrock(value: Any, translate: Callable[[Any], Any], add_pre: bool) -> Any:
    """Return a channel, a key or a value without GeckoLib's `{"vector": ...}` around its values."""
    if isinstance(value, list):
        return [translate(component) for component in (value[:3] if add_pre else value)]
    if not isinstance(value, dict):
        return translate(value)
    if "vector" in value:
        return _for_bedrock(value["vector"], translate, add_pre)
    if add_pre and ("pre" in value or "post" in value):
        # Without a "pre", Bedrock would head for the rest pose.
        value = {"pre": value.get("pre", value.get("post")), "post": value.get("post", value.get("pre"))}
    return {
        name: _for_bedrock(member, translate, add_pre) if holds_values(name) else member
        for name, member in value.items()
    }


def _for_geckolib(value: Any, translate: Callable[[Any], Any]) -> Any:
    """Return a channel with its keys sorted by time, each with three components."""
    if not isinstance(value, dict | list):
        return translate(value)
    if isinstance(value, list) or "vector" in value:
        return _key_for_geckolib(value, translate)
    if "pre" in value or "post" in value:
        return {"0.0": _key_for_geckolib(value, translate)}
    # Of two keys at one time, Bedrock plays the later one.
    stamps = {float(stamp): stamp for stamp in value if as_number(stamp) is not None}
    if min(stamps) < 0 and 0 in stamps:
        raise Untranslatable("GeckoLib accepts no key before the one at the time 0.")
    return {stamps[time]: _key_for_geckolib(value[stamps[time]], translate) for time in sorted(stamps)}


def _key_for_geckolib(key: Any, translate: Callable[[Any], Any]) -> Any:
    """Return a key in which each single value, which Bedrock applies to all axes, is written three times."""
    if isinstance(key, dict):
        # No spline leads to this key, and GeckoLib would take its mode for one that does.
        fields = {name: member for name, member in key.items() if name != "lerp_mode" or member == "linear"}
        return fields | {name: _key_for_geckolib(key[name], translate) for name in _VALUE_FIELDS if name in key}
    components = [translate(component) for component in (key if isinstance(key, list) else [key])]
    return components * 3 if len(components) == 1 else components


def negated(value: Any) -> Any:
    """Return the negative of a number or of Molang."""
    number = as_number(value)
    if number is not None:
        return -number if number else 0
    if not isinstance(value, str) or not value.strip():
        return value
    if _RETURNED.search(value):
        return _RETURNED.sub(lambda match: f" {negated(match[1])}", value)
    statements, semicolon, last = value.strip().rstrip(";").rpartition(";")
    if last.startswith("-(") and _closes_at_the_end(last[1:]):
        return f"{statements}{semicolon}{last[2:-1]}"
    return f"{statements}{semicolon}-({last})"


def with_axes_negated(value: Any, axes: str) -> Any:
    """Return the JSON of a channel, or of a part of one, with the opposite values on these axes."""
    if isinstance(value, dict):
        own = {name: negated(value[name]) for name in axes if name in value}
        inner = [name for name in value if holds_values(name) and name not in "xyz"]
        return value | own | {name: with_axes_negated(value[name], axes) for name in inner}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [with_axes_negated(step, axes) for step in value]
    components = ((value if isinstance(value, list) else [value]) * 3)[:3]
    return [negated(each) if axis in axes else each for axis, each in zip("xyz", components, strict=True)]


def _closes_at_the_end(text: str) -> bool:
    """Return whether the bracket that a text starts with is closed by its last character."""
    depth = 0
    for index, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if not depth:
            return index == len(text) - 1
    return False
