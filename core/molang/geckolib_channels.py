"""Reads a channel as GeckoLib does. Where its versions differ, this follows 4.9, which is the stricter one.

What makes GeckoLib skip the whole clip raises `BlockrigError`.
"""

from collections.abc import Iterator
from dataclasses import replace

from ..files.json_node import Node, as_number
from .channels import Channel, Easing, Key, Vector, easing_named, read_molang, with_splines_on_start_keys
from .language import Language

_PRE_KEY_LEAD = 0.001
"""How many seconds before a key GeckoLib puts its "pre" value, as a key of its own."""
_FEWEST_STEPS = 2


def read_geckolib_channel(node: Node) -> Channel:
    """Return the channel at `node`, with its keys in the order of the file."""
    if not isinstance(node.value, dict | list):
        vector = (read_molang(node, Language.GECKOLIB),) * 3
        return Channel(node, (Key(0.0, vector, vector),), Language.GECKOLIB)
    if isinstance(node.value, list) or node["vector"]:
        return Channel(node, (_read_key(node, 0.0),), Language.GECKOLIB)

    keys: list[Key] = []
    for stamp, member in node.members():
        # GeckoLib takes any other name for the time 0.
        time = as_number(stamp) or 0.0
        if time == 0 and keys:
            raise member.invalid(
                'GeckoLib takes "{stamp}" for a key at the time 0, and accepts that only as the first key.',
                args={"stamp": stamp},
                remedy="Sort the keys by time, and remove any member that is not a time.",
            )
        for key in _read_keys(member, time):
            if keys and keys[-1].time == key.time:
                keys[-1] = replace(keys[-1], post=key.post)
            else:
                keys.append(key)
    first = keys[0]
    if first.time > 0 and first.easing and first.easing.shape == "catmullrom" and len(keys) > 1:
        # The wait for the first key is a spline too, which the second key bends.
        keys.insert(0, Key(0.0, first.pre, first.pre))
    return Channel(node, with_splines_on_start_keys(keys), Language.GECKOLIB)


def _read_keys(node: Node, time: float) -> Iterator[Key]:
    """Yield the key at one time stamp, or the two that GeckoLib makes of a "pre" and a "post"."""
    if not isinstance(node.value, dict) or node["vector"]:
        yield _read_key(node, time)
        return
    if not (node["pre"] or node["post"]):
        raise node.invalid('This key has an unknown shape: it has no "pre", "post" or "vector".')
    if node["pre"]:
        vector = _read_vector(node["pre"])
        yield Key(time - _PRE_KEY_LEAD if time else 0.0, vector, vector)
    if node["post"]:
        vector = _read_vector(node["post"])
        yield Key(time, vector, vector, easing=easing_named(node["lerp_mode"].value))


def _read_key(node: Node, time: float) -> Key:
    vector = _read_vector(node)
    return Key(time, vector, vector, easing=_read_easing(node) if isinstance(node.value, dict) else None)


def _read_vector(node: Node) -> Vector:
    if isinstance(node.value, dict):
        node = node["vector"] or node["pre"] or node["post"]
    if not isinstance(node.value, list) or node.count() < 3:
        raise node.invalid(
            "GeckoLib needs a list of three values here, but this is {found}.",
            remedy="Write a value for each axis, even if they are the same.",
        )
    return tuple(read_molang(component, Language.GECKOLIB) for component in node.items()[:3])


def _read_easing(key: Node) -> Easing | None:
    easing = easing_named(key["easing"].value, key["easingArgs"])
    if easing and easing.shape == "step" and easing.argument is not None and easing.argument < _FEWEST_STEPS:
        raise key["easingArgs"].invalid(
            'GeckoLib throws an error on a "step" easing with under two steps, and this one has {found}.',
            remedy='Give it two steps or more. For one jump, write a key with "pre" and "post".',
        )
    return easing
