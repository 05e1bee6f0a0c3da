"""Makes a clip's `properties` from its settings, and checks which of them the mod accepts."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ....files.json_node import Node
from ....files.json_read import Json
from ....report import codes
from ....report.findings import BlockrigError, Finding, Report
from ....report.nearest import with_nearest
from ....report.templates import listed
from ....targets import Feature
from ..choices import NUMBERS_OF_ATTACKS
from ..dialects import Dialect
from ..settings import ClipClass, EpicFightClip, Trigger
from .markers import Section, span_of, times_of
from .property_values import EVENT_KEYS, MODIFIER_KEYS, check_property, property_warnings


class _Occasion(NamedTuple):
    """When and where an event runs. Events with the same occasion share one entry in the file."""

    key: str
    """The property that holds the event, which is one of `EVENT_KEYS`."""
    times: tuple[float, ...]
    """No time for the clip's begin or end, one for a moment, or two for a span, in seconds."""
    side: str


def accepted_keys(dialect: Dialect, kind: ClipClass) -> tuple[str, ...]:
    """Return the properties that the mod accepts on a clip of this class. For `IMPORTED`, that is all it knows."""
    keys = dialect.clip_flags
    if kind.is_action:
        keys += dialect.action_flags
    if dialect.target.has(Feature.ATTACKS) and (kind.is_attack or kind is ClipClass.IMPORTED):
        keys += ("fixed_movement_distance", *NUMBERS_OF_ATTACKS)
    if dialect.target.has(Feature.CLIP_ACTIONS):
        keys += (*MODIFIER_KEYS, *EVENT_KEYS)
    return keys


def from_settings(clip: EpicFightClip, dialect: Dialect, report: Report) -> Json:
    """Return the properties that the controls of the clip's panel set. Report those that the mod does not accept."""
    settings = clip.format_settings
    properties = dict(settings.values)
    if any(settings.loop_section):
        start, end = span_of(clip, settings.loop_section, Section.PROPERTIES)
        properties["elapsed_time_modifier"] = {"type": "tiedup:loop_section", "loop_start": start, "loop_end": end}
    properties |= _event_properties(clip)

    accepted = accepted_keys(dialect, settings.clip_class)
    left_out = [key for key in properties if key not in accepted]
    if left_out:
        report.add(
            codes.UNSUPPORTED_SETTING(
                '{target} does not accept these properties on the clip "{clip}", so they are not exported: {keys}.',
                args={"target": dialect.target.label, "clip": clip.source, "keys": listed(left_out)},
                remedy="Remove them in the clip's Properties or Events, or choose a Class or Target that has them.",
                clip=clip.source,
            )
        )
    return {key: value for key, value in properties.items() if key in accepted}


def with_other_properties(clip: EpicFightClip, from_panel: Json, report: Report) -> Json:
    """Return the properties in the clip's Others field together with `from_panel`.

    If both have a key, two lists of events are joined. For any other value, `from_panel` wins.
    """
    properties = dict(clip.format_settings.properties)
    for key, value in from_panel.items():
        if isinstance(value, list) and isinstance(properties.get(key), list):
            properties[key] = [*properties[key], *value]
            continue
        if key in properties and properties[key] != value:
            report.add(
                codes.UNSUPPORTED_SETTING(
                    'The clip "{clip}" sets "{key}" both with a control and in Others. The value in Others is ignored.',
                    args={"clip": clip.source, "key": key},
                    remedy="In the clip's Properties, remove it from Others.",
                    clip=clip.source,
                )
            )
        properties[key] = value
    return properties


def checked_properties(
    properties: Json, clip: EpicFightClip, dialect: Dialect, joints: Collection[str], report: Report
) -> Json:
    """Return the properties without any that would keep the clip from loading, and report wrong values in the rest."""
    known = accepted_keys(dialect, ClipClass.IMPORTED)
    unknown = [key for key in properties if key not in known]
    if unknown and not dialect.allows_other_properties:
        report.add(
            codes.UNSUPPORTED_SETTING(
                '{target} would not load the clip "{clip}" with these properties, so they are not exported: {keys}.',
                args={"target": dialect.target.label, "clip": clip.source, "keys": listed(unknown)},
                remedy="Remove them from Others in the clip's Properties, and do not add them to its file.",
                clip=clip.source,
            )
        )
        properties = {key: value for key, value in properties.items() if key in known}
    for finding in property_findings(Node(properties, Path(clip.source), "properties"), dialect, joints, clip.length):
        report.add(replace(finding, clip=clip.source))
    return properties


def property_findings(properties: Node, dialect: Dialect, joints: Collection[str], length: float) -> Iterator[Finding]:
    """Yield a finding for each property that the mod does not know, or whose value is wrong. `length` is the clip's."""
    known = accepted_keys(dialect, ClipClass.IMPORTED)
    for key, node in properties.members():
        if key not in known:
            yield with_nearest(_unknown_property(key, node, dialect), key, known)
            continue
        try:
            check_property(key, node, joints)
            yield from property_warnings(key, node, length)
        except BlockrigError as error:
            yield from error.report.findings


def _unknown_property(key: str, node: Node, dialect: Dialect) -> Finding:
    args = {"target": dialect.target.label, "key": key}
    if dialect.allows_other_properties:
        template = 'The property "{key}" is not documented for {target}, so it may do nothing.'
        return node.finding(template, codes.PASSED_THROUGH, args=args)
    template = '{target} does not know the property "{key}", so it will not load this clip.'
    return node.finding(template, args=args, remedy="Remove the property, or correct its name.")


def _event_properties(clip: EpicFightClip) -> Json:
    """Return the properties that hold the clip's events. The entries of `tick_events` are in order of time."""
    actions_by_occasion: dict[_Occasion, list[Json]] = defaultdict(list)
    for trigger in clip.format_settings.triggers:
        for occasion in _occasions_of(clip, trigger):
            actions_by_occasion[occasion].append(trigger.action)

    properties: Json = {}
    for occasion in sorted(actions_by_occasion, key=lambda occasion: occasion.times):
        actions = actions_by_occasion[occasion]
        if occasion.times:
            properties.setdefault(occasion.key, []).append(_event_entry(occasion, actions))
        elif occasion.key in properties:
            raise BlockrigError(_sides_differ(clip, occasion.key))
        elif occasion.side == "BOTH":
            properties[occasion.key] = actions
        else:
            properties[occasion.key] = _event_entry(occasion, actions)
    return properties


def _occasions_of(clip: EpicFightClip, trigger: Trigger) -> list[_Occasion]:
    if trigger.when == "MARKER":
        times = times_of(clip, trigger.markers[0], Section.EVENTS)
        return [_Occasion("tick_events", (time,), trigger.side) for time in times]
    if trigger.when == "WINDOW":
        return [_Occasion("tick_events", span_of(clip, trigger.markers, Section.EVENTS), trigger.side)]
    return [_Occasion("on_begin" if trigger.when == "BEGIN" else "on_end", (), trigger.side)]


def _event_entry(occasion: _Occasion, actions: list[Json]) -> Json:
    entry: Json = {}
    if len(occasion.times) == 1:
        # The field is called "frame", but it holds seconds.
        entry["frame"] = occasion.times[0]
    elif occasion.times:
        entry["start"], entry["end"] = occasion.times
    entry["actions"] = actions
    if occasion.side != "BOTH":
        entry["side"] = occasion.side
    return entry


def _sides_differ(clip: EpicFightClip, key: str) -> Finding:
    if key == "on_begin":
        template = 'The On Begin events of the clip "{clip}" differ in their Side, but the file has one side for all.'
    else:
        template = 'The On End events of the clip "{clip}" differ in their Side, but the file has one side for all.'
    return codes.SIDES_DIFFER(template, args={"clip": clip.source}, clip=clip.source)
