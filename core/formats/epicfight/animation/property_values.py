"""Checks the value of one of a clip's `properties`: a flag, a number, a modifier or a list of events."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from .... import names
from ....files.json_node import Node
from ....report import codes
from ....report.findings import BlockrigError, Finding
from ....report.templates import listed
from ..choices import EVENT_SIDES, NUMBERS_OF_ATTACKS
from ..pack.references import misspelt_keys, unknown_game_id

_ROUNDING = 1e-3


class _Kind(Enum):
    """What a field holds."""

    FLAG = auto()
    NUMBER = auto()
    WHOLE_NUMBER = auto()
    TEXT = auto()
    GAME_ID = auto()
    JOINT = auto()
    POSE_MODIFIERS = auto()


class _Field(NamedTuple):
    name: str
    kind: _Kind
    is_required: bool = False


_FieldsByType = Mapping[str, tuple[_Field, ...]]
"""The fields that an object may have, for each value of its "type"."""


def _optional(kind: _Kind, *field_names: str) -> list[_Field]:
    return [_Field(name, kind) for name in field_names]


_POSE_MODIFIERS: _FieldsByType = {
    "tiedup:joint_rotation_offset": (
        _Field("joint", _Kind.JOINT, is_required=True),
        *_optional(_Kind.NUMBER, "pitch", "yaw", "roll"),
    ),
    "tiedup:joint_translation_offset": (
        _Field("joint", _Kind.JOINT, is_required=True),
        *_optional(_Kind.NUMBER, "x", "y", "z"),
    ),
    "tiedup:chain": (_Field("modifiers", _Kind.POSE_MODIFIERS),),
}
_SPEED_MODIFIERS: _FieldsByType = {
    "tiedup:constant_factor": (_Field("factor", _Kind.NUMBER, is_required=True),),
    # TiedUp does not document the fields of a ramp.
    "tiedup:linear_ramp": (),
}
_TIME_MODIFIERS: _FieldsByType = {
    "tiedup:loop_section": (
        _Field("loop_start", _Kind.NUMBER, is_required=True),
        _Field("loop_end", _Kind.NUMBER, is_required=True),
    ),
}
_ACTIONS: _FieldsByType = {
    "tiedup:play_sound": (
        _Field("sound", _Kind.GAME_ID, is_required=True),
        *_optional(_Kind.NUMBER, "volume", "pitch"),
        _Field("category", _Kind.TEXT),
    ),
    "tiedup:spawn_particle": (
        _Field("particle", _Kind.GAME_ID, is_required=True),
        _Field("at", _Kind.TEXT),
        _Field("count", _Kind.WHOLE_NUMBER),
        *_optional(_Kind.NUMBER, "speed", "offset_x", "offset_y", "offset_z"),
    ),
    "tiedup:apply_effect": (
        _Field("effect", _Kind.GAME_ID, is_required=True),
        _Field("duration_ticks", _Kind.WHOLE_NUMBER, is_required=True),
        _Field("amplifier", _Kind.WHOLE_NUMBER),
        *_optional(_Kind.FLAG, "ambient", "show_particles", "show_icon"),
    ),
    "tiedup:damage_entity": (
        _Field("amount", _Kind.NUMBER, is_required=True),
        _Field("source", _Kind.TEXT),
    ),
}
_MODIFIERS = {
    "pose_modifier": _POSE_MODIFIERS,
    "play_speed_modifier": _SPEED_MODIFIERS,
    "elapsed_time_modifier": _TIME_MODIFIERS,
}

MODIFIER_KEYS = tuple(_MODIFIERS)
"""The properties that change a clip's pose, speed or time."""
EVENT_KEYS = ("on_begin", "on_end", "tick_events")
"""The properties that hold a clip's events."""


def check_property(key: str, node: Node, joints: Collection[str]) -> None:
    """Raise `BlockrigError` for the first thing that is wrong in the value of the known property `key`."""
    if key == "tick_events":
        for entry in node.items():
            _check_event(entry, joints, has_times=True)
    elif key in EVENT_KEYS:
        if isinstance(node.value, list):
            # A bare list of actions is short for an event on both sides.
            node = replace(node, value={"actions": node.value})
        _check_event(node, joints, has_times=False)
    elif key in _MODIFIERS:
        _check_object(node, _MODIFIERS[key], joints)
    elif key == "extra_colliders":
        _check_value(node, _Kind.WHOLE_NUMBER, joints)
    elif key in NUMBERS_OF_ATTACKS:
        _check_value(node, _Kind.NUMBER, joints)
    else:
        _check_value(node, _Kind.FLAG, joints)


def property_warnings(key: str, node: Node, length: float) -> Iterator[Finding]:
    """Yield what will not work as meant in a property that `check_property` has passed, of a clip this long."""
    if key in _MODIFIERS:
        yield from _object_warnings(node, _MODIFIERS[key])
    if key not in EVENT_KEYS:
        return
    for event in node.items() if key == "tick_events" else [node]:
        is_bare = isinstance(event.value, list)
        if not is_bare:
            yield from misspelt_keys(event, ("frame", "start", "end", "actions", "side"))
            for time in filter(None, (event["frame"], event["start"])):
                yield from late_time_findings(time, time.number(), length)
        side = "BOTH" if is_bare else event["side"].text("BOTH")
        for action in (event if is_bare else event["actions"]).items():
            yield from _object_warnings(action, _ACTIONS)
            is_particle = action["type"].text() == "tiedup:spawn_particle"
            if is_particle and side == "SERVER":
                template = "Only a client shows particles, so with the side SERVER nobody will see these."
                yield action.finding(template, codes.WRONG_SIDE)
            elif not is_particle and side.endswith("CLIENT"):
                template = 'Only the server runs "{action}", so with the side {side} nothing will happen.'
                yield action.finding(template, codes.WRONG_SIDE, args={"action": action["type"].text(), "side": side})


def late_time_findings(node: Node, seconds: float, length: float) -> Iterator[Finding]:
    """Yield a warning at `node` if something starts after the end of a clip. A `length` of 0 is unknown."""
    if length and seconds > length + _ROUNDING:
        template = "This starts at {time} s, but the clip ends at {length} s, so it never happens."
        yield node.finding(template, codes.PAST_THE_END, args={"time": f"{seconds:g}", "length": f"{length:g}"})


def _object_warnings(node: Node, fields_by_type: _FieldsByType) -> Iterator[Finding]:
    fields = fields_by_type[node["type"].text()]
    yield from misspelt_keys(node, [field.name for field in fields])
    for field in fields:
        if field.kind is _Kind.GAME_ID:
            yield from unknown_game_id(node[field.name], field.name)
        elif field.kind is _Kind.POSE_MODIFIERS:
            for modifier in node[field.name].items():
                yield from _object_warnings(modifier, _POSE_MODIFIERS)


def _check_event(event: Node, joints: Collection[str], has_times: bool) -> None:
    if event["side"].text("BOTH") not in EVENT_SIDES:
        template = "The side must be one of {sides}, but it is {found}."
        raise event["side"].invalid(template, args={"sides": listed(EVENT_SIDES)})
    if has_times:
        time_fields = ("frame",) if event["frame"] else ("start", "end")
        for name in time_fields:
            _check_value(event[name], _Kind.NUMBER, joints)
    if not event["actions"]:
        raise event["actions"].invalid("An event must have a list of actions, but this one has none.")
    for action in event["actions"].items():
        _check_object(action, _ACTIONS, joints)


def _check_object(node: Node, fields_by_type: _FieldsByType, joints: Collection[str]) -> None:
    fields = fields_by_type.get(node["type"].text())
    if fields is None:
        template = "The type must be one of {types}, but it is {found}."
        raise node["type"].invalid(template, args={"types": listed(fields_by_type)})
    for field in fields:
        if field.is_required or node[field.name]:
            _check_value(node[field.name], field.kind, joints)


def _check_value(node: Node, kind: _Kind, joints: Collection[str]) -> None:
    """Read a value as its kind, which raises if it is missing or of another kind."""
    match kind:
        case _Kind.FLAG:
            node.flag()
        case _Kind.NUMBER:
            node.number()
        case _Kind.WHOLE_NUMBER:
            node.index(None)
        case _Kind.TEXT:
            node.text()
        case _Kind.GAME_ID:
            if not names.is_game_id(names.qualified(node.text(), "minecraft")):
                template = 'Minecraft does not accept "{identifier}" as the id of a sound, particle or effect.'
                raise BlockrigError(node.finding(template, codes.BAD_IDENTIFIER, args={"identifier": node.text()}))
        case _Kind.JOINT:
            if node.text() not in joints:
                template = 'The clip nudges "{joint}", but the armature has no such joint.'
                raise BlockrigError(node.finding(template, codes.UNKNOWN_JOINT, args={"joint": node.text()}))
        case _Kind.POSE_MODIFIERS:
            for modifier in node.items():
                _check_object(modifier, _POSE_MODIFIERS, joints)
