"""Stores a clip's `properties` as its flags, numbers, nudges, speed and events. What fits none goes into Others."""

from typing import Any

from bpy.types import Action

from ...core.files.json_node import Node
from ...core.formats.epicfight.animation.properties import accepted_keys
from ...core.formats.epicfight.animation.property_values import EVENT_KEYS, check_property
from ...core.formats.epicfight.choices import EVENT_FIELDS, NUMBERS_OF_ATTACKS, SIMPLE_KEYS
from ...core.formats.epicfight.dialects import Dialect
from ...core.formats.epicfight.fight.played_clip import nudges_in
from ...core.formats.epicfight.model.biped import BIPED
from ...core.formats.epicfight.settings import ClipClass
from ...core.report.findings import BlockrigError
from ...scene import settings
from .markers import marker_at

_ID_FIELDS = ("sound", "particle", "effect")


def store(action: Action, properties: Node, dialect: Dialect, fps: float) -> None:
    """Store all the properties on the action."""
    stored = settings.of_action(action)
    accepted = accepted_keys(dialect, ClipClass(stored.clip_class))
    others = {}
    for key, node in properties.members():
        if not (key in accepted and _is_sound(key, node)):
            others[key] = node.value
        elif key in SIMPLE_KEYS:
            entry = stored.property_values.add()
            entry.key = key
            if key in NUMBERS_OF_ATTACKS:
                entry.number = node.number()
            else:
                entry.flag = node.flag()
        elif key in EVENT_KEYS:
            for event in node.items() if key == "tick_events" else [node]:
                _store_event(action, key, event, fps)
        elif key == "pose_modifier":
            for nudge in nudges_in(node):
                _store_nudge(stored.nudges.add(), nudge)
        elif key == "play_speed_modifier":
            stored.play_speed = node["factor"].number()
        else:
            stored.loop_start = marker_at(action, node["loop_start"].number() * fps, "repeat")
            stored.loop_end = marker_at(action, node["loop_end"].number() * fps, "repeat_end")
    stored.properties_json = settings.json_to_store(others)


def _is_sound(key: str, node: Node) -> bool:
    """Return whether a property's value is one that its settings can hold."""
    try:
        check_property(key, node, BIPED)
    except BlockrigError:
        return False
    if key == "play_speed_modifier":
        return bool(node["factor"])
    if key == "elapsed_time_modifier":
        return node["loop_start"].number() < node["loop_end"].number()
    spans = [event for event in node.items() if not event["frame"]] if key == "tick_events" else []
    return all(event["start"].number() < event["end"].number() for event in spans)


def _store_nudge(stored: Any, nudge: Node) -> None:
    is_turn = nudge["type"].value == "tiedup:joint_rotation_offset"
    stored.kind, stored.joint = "rotation" if is_turn else "translation", nudge["joint"].text()
    stored.amount = [nudge[axis].number(0) for axis in (("pitch", "yaw", "roll") if is_turn else "xyz")]


def _store_event(action: Action, key: str, event: Node, fps: float) -> None:
    is_bare = isinstance(event.value, list)
    for entry in (event if is_bare else event["actions"]).items():
        trigger = settings.of_action(action).triggers.add()
        trigger.side = "BOTH" if is_bare else event["side"].text("BOTH")
        if key != "tick_events":
            trigger.when = "BEGIN" if key == "on_begin" else "END"
        elif event["frame"]:
            trigger.marker = marker_at(action, event["frame"].number() * fps, "event")
        else:
            trigger.when = "WINDOW"
            trigger.marker = marker_at(action, event["start"].number() * fps, "event")
            trigger.end_marker = marker_at(action, event["end"].number() * fps, "event_end")
        _store_action(trigger, entry)


def _store_action(trigger: Any, entry: Node) -> None:
    trigger.action = entry["type"].text().removeprefix("tiedup:")
    trigger.game_id = next((entry[name].value for name in _ID_FIELDS if isinstance(entry[name].value, str)), "")
    own = EVENT_FIELDS[trigger.action]
    if "offset" in own:
        trigger.offset = [entry[f"offset_{axis}"].number(0) for axis in "xyz"]
    for name in own:
        node, described = entry[name], trigger.bl_rna.properties[name]
        if not node or name in ("game_id", "offset"):
            continue
        if described.type in ("INT", "FLOAT"):
            setattr(trigger, name, round(node.number()) if described.type == "INT" else node.number())
        elif described.type == "BOOLEAN":
            setattr(trigger, name, node.flag())
        elif described.type == "STRING":
            setattr(trigger, name, node.text())
        elif node.text().lower() in described.enum_items:
            setattr(trigger, name, node.text().lower())
