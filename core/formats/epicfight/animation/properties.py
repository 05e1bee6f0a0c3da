"""A clip's `properties`: made from its settings, and checked against the dialect."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from .... import names
from ....files.json_node import Node
from ....files.json_read import Json
from ....report import codes
from ....report.findings import BlockrigError, Finding, Report
from ....report.templates import listed
from ..choices import EVENT_SIDES, FLAGS_OF_ACTIONS, NUMBERS_OF_ATTACKS
from ..dialects import EPIC_FIGHT, Dialect
from ..settings import ClipClass, EpicFightClip
from .markers import span_of, times_of

_JOINT, _ID, _NUMBER, _WHOLE, _FLAG, _TEXT = "joint", "id", "number", "whole", "flag", "text"
_Fields = dict[str, str]
"""The kind of each field. A required one ends in *."""
_OBJECTS: dict[str, dict[str, _Fields]] = {
    "pose_modifier": {
        "joint_rotation_offset": {"joint*": _JOINT, **dict.fromkeys(("pitch", "yaw", "roll"), _NUMBER)},
        "joint_translation_offset": {"joint*": _JOINT, **dict.fromkeys("xyz", _NUMBER)},
        "chain": {"modifiers*": "pose_modifier"},
    },
    "play_speed_modifier": {"constant_factor": {"factor*": _NUMBER}, "linear_ramp": {}},
    "elapsed_time_modifier": {"loop_section": {"loop_start*": _NUMBER, "loop_end*": _NUMBER}},
    "action": {
        "play_sound": {"sound*": _ID, "volume": _NUMBER, "pitch": _NUMBER, "category": _TEXT},
        "spawn_particle": {
            "particle*": _ID,
            "at": _TEXT,
            "count": _WHOLE,
            **dict.fromkeys(("speed", "offset_x", "offset_y", "offset_z"), _NUMBER),
        },
        "apply_effect": {
            "effect*": _ID,
            "duration_ticks*": _WHOLE,
            "amplifier": _WHOLE,
            **dict.fromkeys(("ambient", "show_particles", "show_icon"), _FLAG),
        },
        "damage_entity": {"amount*": _NUMBER, "source": _TEXT},
    },
}
_EVENT_KEYS = ("on_begin", "on_end", "tick_events")
_TIEDUP_KEYS = ("no_physics", "fixed_head_rotation", *list(_OBJECTS)[:3], *_EVENT_KEYS)


def accepted_keys(dialect: Dialect, kind: ClipClass) -> tuple[str, ...]:
    if dialect is not EPIC_FIGHT:
        return _TIEDUP_KEYS
    of_attacks = ("fixed_movement_distance", *NUMBERS_OF_ATTACKS) * (kind.is_attack or kind is ClipClass.IMPORTED)
    return ("no_physics", *FLAGS_OF_ACTIONS * kind.is_action, *of_attacks)


def from_settings(clip: EpicFightClip, dialect: Dialect, report: Report) -> Json:
    settings = clip.format_settings
    found = dict(settings.values)
    if any(settings.loop_section):
        start, end = span_of(clip, settings.loop_section, "the loop section")
        found["elapsed_time_modifier"] = {"type": "tiedup:loop_section", "loop_start": start, "loop_end": end}
    accepted = accepted_keys(dialect, settings.clip_class)
    found |= _events(clip)
    _report_left_out(clip, dialect, [key for key in found if key not in accepted], report)
    return {key: value for key, value in found.items() if key in accepted}


def combined(clip: EpicFightClip, from_panel: Json, report: Report) -> Json:
    """With those given as JSON. Lists of events are joined, and otherwise the panel wins."""
    result = dict(clip.format_settings.properties)
    for key, value in from_panel.items():
        if isinstance(value, list) and isinstance(result.get(key), list):
            value = [*result[key], *value]
        elif result.get(key, value) != value:
            message = f'"{clip.source}" has "{key}" both in the panel and among its other properties; the panel wins.'
            report.add(codes.UNSUPPORTED_SETTING(message, clip=clip.source))
        result[key] = value
    return result


def checked(properties: Json, clip: EpicFightClip, dialect: Dialect, joints: Collection[str], report: Report) -> Json:
    """Upstream discards the whole clip for one unknown key, so there such keys go. TiedUp only logs them."""
    unknown = [key for key in properties if key not in accepted_keys(dialect, ClipClass.IMPORTED)]
    if dialect is EPIC_FIGHT:
        _report_left_out(clip, dialect, unknown, report)
        properties = {key: value for key, value in properties.items() if key not in unknown}
    for finding in findings(Node(properties, Path(clip.source), "properties"), dialect, joints):
        report.add(replace(finding, clip=clip.source))
    return properties


def findings(properties: Node, dialect: Dialect, joints: Collection[str]) -> Iterator[Finding]:
    for key, node in properties.members():
        try:
            if key not in accepted_keys(dialect, ClipClass.IMPORTED):
                if dialect is EPIC_FIGHT:
                    yield node.finding(f'Epic Fight discards the whole clip for the property "{key}".')
                else:
                    yield node.finding(f'TiedUp\'s guide has no "{key}", so it may do nothing.', codes.PASSED_THROUGH)
            elif key in _EVENT_KEYS:
                _check_events(key, node, joints)
            else:
                is_whole, is_number = key == "extra_colliders", key in NUMBERS_OF_ATTACKS
                _check(
                    node, key if key in _OBJECTS else _WHOLE if is_whole else _NUMBER if is_number else _FLAG, joints
                )
        except BlockrigError as error:
            yield from error.report.findings


def _report_left_out(clip: EpicFightClip, dialect: Dialect, keys: list[str], report: Report) -> None:
    if keys:
        message = f'{dialect.target.label} does not accept {listed(keys)} on "{clip.source}", which is written without.'
        report.add(codes.UNSUPPORTED_SETTING(message, clip=clip.source))


def _events(clip: EpicFightClip) -> Json:
    actions: dict[tuple[str, tuple[tuple[str, float], ...], str], list[Json]] = defaultdict(list)
    for trigger in clip.format_settings.triggers:
        places: list[tuple[tuple[str, float], ...]] = [()]
        if trigger.when == "MARKER":
            places = [(("frame", time),) for time in times_of(clip, trigger.markers[0], "an event")]
        elif trigger.when == "WINDOW":
            places = [tuple(zip(("start", "end"), span_of(clip, trigger.markers, "an event"), strict=True))]
        for place in places:
            key = "tick_events" if place else f"on_{trigger.when.lower()}"
            actions[key, place, trigger.side].append(trigger.action)
    events: dict[str, Any] = {}
    for (key, place, side), listing in sorted(actions.items(), key=lambda each: [time for _, time in each[0][1]]):
        entry = {**dict(place), "actions": listing} | ({} if side == "BOTH" else {"side": side})
        if place:
            events.setdefault(key, []).append(entry)
        elif key in events:
            message = f'The {key} events of "{clip.source}" are for different sides, and the format has one for all.'
            raise BlockrigError(codes.SIDES_DIFFER(message, clip=clip.source))
        else:
            events[key] = listing if side == "BOTH" else entry
    return events


def _check_events(key: str, node: Node, joints: Collection[str]) -> None:
    if key != "tick_events" and isinstance(node.value, list):
        node = replace(node, value={"actions": node.value})
    for entry in node.items() if key == "tick_events" else [node]:
        if entry["side"].text("BOTH") not in EVENT_SIDES:
            raise entry["side"].wrong(f"one of {listed(EVENT_SIDES)}")
        if key == "tick_events":
            for name in ("frame",) if entry["frame"] else ("start", "end"):
                entry[name].number()
        if not entry["actions"]:
            raise entry["actions"].wrong("a list of actions")
        for action in entry["actions"].items():
            _check(action, "action", joints)


def _check(node: Node, kind: str, joints: Collection[str]) -> None:
    if kind in _OBJECTS:
        types = {f"tiedup:{name}": fields for name, fields in _OBJECTS[kind].items()}
        if (fields := types.get(node["type"].text())) is None:
            raise node["type"].wrong(f"one of {listed(types)}")
        for name, of_field in fields.items():
            member = node[name.rstrip("*")]
            if member or name.endswith("*"):
                for each in member.items() if of_field in _OBJECTS else [member]:
                    _check(each, of_field, joints)
    elif kind == _JOINT and node.text() not in joints:
        raise BlockrigError(node.finding(f'There is no joint "{node.text()}".', codes.UNKNOWN_JOINT))
    elif kind == _ID and not names.is_game_id(names.qualified(node.text(), "minecraft")):
        raise BlockrigError(node.finding(f'"{node.text()}" is not an id.', codes.BAD_IDENTIFIER))
    elif kind == _WHOLE:
        node.index(None)
    else:
        {_NUMBER: node.number, _FLAG: node.flag}.get(kind, node.text)()
