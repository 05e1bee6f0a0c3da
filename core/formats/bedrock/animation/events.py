"""Writes a clip's events, and checks them and its playback settings against the model and the target."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ....files.json_read import Json
from ....molang.lint import syntax_fault
from ....report import codes
from ....report.findings import Finding, Report
from ....report.templates import frame_text, listed
from ....targets import Feature
from ..dialects import Dialect
from .settings import BedrockClip, Event, EventKind
from .write import time_key

EVENT_FIELDS = {
    EventKind.SOUND: "sound_effects",
    EventKind.PARTICLE: "particle_effects",
    EventKind.TIMELINE: "timeline",
}
"""The field of a clip that holds each kind of event."""

_PLAYBACK_LABELS = {
    "anim_time_update": "Time Update",
    "blend_weight": "Blend Weight",
    "start_delay": "Start Delay",
    "loop_delay": "Loop Delay",
    "override_previous_animation": "Override Previous",
    "relative_to": "Turn relative to the entity",
}
"""The label in the sidebar of the setting behind each playback field."""
_NOT_MOLANG = ("/", "@")
"""A script that starts with one of these is a command or an entity event."""
_TIME_STEPS_PER_SECOND = 1e4
_NOISE = 1e-3
_EFFECT_SPACING = 1e-6
"""The seconds between effects that fire together, for a target that reads only one effect at a time stamp."""


def with_supported_settings(clip: BedrockClip, bone_names: list[str], dialect: Dialect, report: Report) -> BedrockClip:
    """Return the clip without the playback settings that the target does not apply, and report faults in them."""
    settings = clip.format_settings
    for name in settings.relative_to_entity:
        if name not in bone_names:
            template = (
                'The clip "{clip}" turns the bone "{bone}" relative to the entity, but the model has no such bone, '
                "so that entry has no effect."
            )
            report.add(codes.UNKNOWN_BONE(template, args={"clip": clip.source, "bone": name}, clip=clip.source))
    if dialect.target.has(Feature.PLAYBACK_FIELDS):
        report.add(*_playback_molang_findings(clip))
        return clip

    ignored = list(settings.molang)
    if settings.override_previous_animation:
        ignored.append("override_previous_animation")
    if settings.relative_to_entity:
        ignored.append("relative_to")
    if ignored:
        labels = listed(_PLAYBACK_LABELS[field] for field in ignored)
        finding = codes.UNSUPPORTED_SETTING(
            'The clip "{clip}" is written without the playback settings that {target} does not apply: {settings}.',
            args={"clip": clip.source, "target": dialect.target.label, "settings": labels},
            remedy="To clear them, set the Target to Bedrock for a moment, and open the clip's Playback section.",
            clip=clip.source,
        )
        report.add(finding)
    return clip.with_settings(replace(settings, override_previous_animation=False, molang={}, relative_to_entity=()))


def _playback_molang_findings(clip: BedrockClip) -> Iterator[Finding]:
    for field, text in clip.format_settings.molang.items():
        if reason := syntax_fault(text):
            yield codes.BAD_MOLANG(
                'The {setting} of the clip "{clip}" is not valid Molang. {reason}',
                args={"setting": _PLAYBACK_LABELS[field], "clip": clip.source, "reason": reason},
                remedy="Correct it in the clip's Playback section.",
                clip=clip.source,
            )


def event_fields(clip: BedrockClip, locators: set[str], dialect: Dialect, report: Report) -> Json:
    """Return the clip's "sound_effects", "particle_effects" and "timeline", as far as it has such events."""
    runs_molang = dialect.target.has(Feature.MOLANG_SCRIPTS)
    entries: dict[EventKind, dict[float, list[Any]]] = {kind: defaultdict(list) for kind in EventKind}
    for event in clip.format_settings.events:
        report.add(*_event_findings(event, clip, locators, runs_molang))
        for frame in frames_to_write(event, clip, report):
            # The time is rounded down, so that an event on the last frame is never past the end.
            time = int(clip.time_of(frame) * _TIME_STEPS_PER_SECOND + _NOISE) / _TIME_STEPS_PER_SECOND
            entries[event.kind][time].append(_event_json(event))
    if runs_molang:
        report.add(*_timeline_findings(entries[EventKind.TIMELINE], clip))
        report.add(*_command_findings(entries[EventKind.TIMELINE], clip))

    fields = {}
    for kind, by_time in entries.items():
        if not by_time:
            continue
        if dialect.target.has(Feature.EFFECT_LISTS):
            fields[EVENT_FIELDS[kind]] = _with_shared_stamps(by_time)
        else:
            fields[EVENT_FIELDS[kind]] = _with_separate_stamps(by_time)
    return fields


def _event_findings(event: Event, clip: BedrockClip, locators: set[str], runs_molang: bool) -> Iterator[Finding]:
    """Yield a finding for a locator that the model lacks, and for a particle script that does not parse."""
    if event.kind is not EventKind.TIMELINE and event.locator and event.locator not in locators:
        yield codes.UNKNOWN_LOCATOR(
            'The event at the marker "{marker}" in the clip "{clip}" cannot start at the locator "{locator}", '
            "because the model has no such locator.",
            args={"marker": event.marker, "clip": clip.source, "locator": event.locator},
            remedy="In the clip's Events, pick one of the model's locators as the Locator, or clear that field.",
            clip=clip.source,
        )
    if event.kind is not EventKind.PARTICLE or not event.script or not runs_molang:
        return
    if reason := syntax_fault(event.script):
        yield codes.BAD_MOLANG(
            'The Script of the particle event at the marker "{marker}" in the clip "{clip}" is not valid Molang. '
            "{reason}",
            args={"marker": event.marker, "clip": clip.source, "reason": reason},
            remedy="Correct it in the clip's Events.",
            clip=clip.source,
        )


def _timeline_findings(scripts_by_time: dict[float, list[str]], clip: BedrockClip) -> Iterator[Finding]:
    """Yield an error for each time whose scripts do not parse. Any name passes, as GeckoLib's clips use bare words."""
    for time, scripts in scripts_by_time.items():
        lines = [script for script in scripts if not script.startswith(_NOT_MOLANG)]
        if not any(syntax_fault(line) for line in lines):
            continue
        # One block of Molang can be spread over several lines, which then parse only together.
        if reason := syntax_fault(" ".join(lines)):
            yield codes.BAD_MOLANG(
                'The Script of the timeline event at {time} s in the clip "{clip}" is not valid Molang. {reason}',
                args={"time": time, "clip": clip.source, "reason": reason},
                remedy="Correct it in the clip's Events.",
                clip=clip.source,
            )


def _command_findings(scripts_by_time: dict[float, list[str]], clip: BedrockClip) -> Iterator[Finding]:
    """Yield a warning for each command and entity event, since the clips of a resource pack run only Molang."""
    scripts = [script for at_one_time in scripts_by_time.values() for script in at_one_time]
    for script in dict.fromkeys(script for script in scripts if script.startswith(_NOT_MOLANG)):
        yield codes.COMMAND_IGNORED(
            'The timeline event "{script}" in the clip "{clip}" will never run, because only the clips of a behaviour '
            "pack run commands and entity events.",
            args={"script": script, "clip": clip.source},
            clip=clip.source,
        )


def frames_to_write(event: Event, clip: BedrockClip, report: Report) -> list[float]:
    """Return the frames within the clip at which the event fires, and report why it is left out anywhere else."""
    args = {"kind": event.kind.lower(), "marker": event.marker, "clip": clip.source}
    if event.kind is EventKind.TIMELINE and not event.script:
        template = (
            'The timeline event at the marker "{marker}" in the clip "{clip}" is left out, because its Script is empty.'
        )
        remedy = "In the clip's Events, fill in its Script or remove it."
    elif event.kind is not EventKind.TIMELINE and not event.effect:
        template = (
            'The {kind} event at the marker "{marker}" in the clip "{clip}" is left out, because its Effect is empty.'
        )
        remedy = "In the clip's Events, fill in its Effect or remove it."
    elif not event.frames:
        template = 'A {kind} event in the clip "{clip}" is left out, because there is no marker named "{marker}".'
        remedy = "In the clip's Events, pick a Marker that exists, or remove the event."
    else:
        return _frames_within_clip(event, clip, report)
    report.add(codes.EVENT_LEFT_OUT(template, args=args, remedy=remedy, clip=clip.source))
    return []


def _frames_within_clip(event: Event, clip: BedrockClip, report: Report) -> list[float]:
    frames = []
    for frame in event.frames:
        if clip.first_frame <= frame <= clip.last_frame + _NOISE:
            frames.append(frame)
            continue
        finding = codes.EVENT_LEFT_OUT(
            'The {kind} event at the marker "{marker}" is left out, because frame {frame} is outside the clip '
            '"{clip}".',
            args={"kind": event.kind.lower(), "marker": event.marker, "frame": frame_text(frame), "clip": clip.source},
            remedy="Move the marker into the clip's frame range, or remove it.",
            clip=clip.source,
            frame=frame,
        )
        report.add(finding)
    return frames


def _with_shared_stamps(by_time: dict[float, list[Any]]) -> Json:
    """Return the entries by time stamp, with those that fire together in a list."""
    stamped = {}
    for time, entries in sorted(by_time.items()):
        stamped[time_key(time)] = entries[0] if len(entries) == 1 else entries
    return stamped


def _with_separate_stamps(by_time: dict[float, list[Any]]) -> Json:
    """Return the entries by time stamp, with those that fire together moved microseconds earlier, or later at 0."""
    stamped = {}
    for time, entries in sorted(by_time.items()):
        start = max(time - (len(entries) - 1) * _EFFECT_SPACING, 0)
        for index, entry in enumerate(entries):
            stamped[time_key(start + index * _EFFECT_SPACING)] = entry
    return stamped


def _event_json(event: Event) -> Json | str:
    if event.kind is EventKind.TIMELINE:
        return _as_statement(event.script)
    entry: Json = {"effect": event.effect}
    if event.locator:
        entry["locator"] = event.locator
    if event.kind is EventKind.PARTICLE:
        if event.script:
            entry["pre_effect_script"] = _as_statement(event.script)
        if not event.bind_to_actor:
            entry["bind_to_actor"] = False
    return entry | event.foreign


def _as_statement(script: str) -> str:
    """Return the script with the semicolon that an assignment needs. Commands and GeckoLib's bare words get none."""
    if "=" not in script or script.endswith(";") or script.startswith(_NOT_MOLANG):
        return script
    return f"{script};"
