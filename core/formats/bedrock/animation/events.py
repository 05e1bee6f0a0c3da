"""A clip's events and playback settings, checked against the model and the dialect."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from ....files.json_read import Json
from ....molang.lint import syntax_fault
from ....report import codes
from ....report.findings import Report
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


def playable(clip: BedrockClip, bone_names: list[str], dialect: Dialect, report: Report) -> BedrockClip:
    """The clip without the settings that cannot apply."""
    settings = clip.format_settings
    for name in settings.relative_to_entity:
        if name not in bone_names:
            message = f'"{clip.source}" keeps "{name}" relative to the entity, but the model has no such bone.'
            report.add(codes.UNKNOWN_BONE(message, clip=clip.source))
    if dialect.target.has(Feature.PLAYBACK_FIELDS):
        for field, text in settings.molang.items():
            _check_molang([text], field, clip, report)
        return clip
    ignored = [
        *settings.molang,
        *["override_previous_animation"] * settings.override_previous_animation,
        *["relative_to"] * bool(settings.relative_to_entity),
    ]
    if ignored:
        message = f'{dialect.target.label} does not apply {listed(ignored)}, so "{clip.source}" is written without.'
        report.add(codes.UNSUPPORTED_SETTING(message, clip=clip.source))
    return clip.with_settings(replace(settings, override_previous_animation=False, molang={}, relative_to_entity=()))


def event_fields(clip: BedrockClip, locators: set[str], dialect: Dialect, report: Report) -> Json:
    timed: dict[EventKind, dict[float, list[Any]]] = {kind: defaultdict(list) for kind in EventKind}
    for event in clip.format_settings.events:
        if event.kind is not EventKind.TIMELINE and event.locator and event.locator not in locators:
            message = f'The event at "{event.marker}" in "{clip.source}" names a missing locator, "{event.locator}".'
            report.add(codes.UNKNOWN_LOCATOR(message, clip=clip.source))
        if event.kind is EventKind.PARTICLE and event.script and dialect.target.has(Feature.MOLANG_SCRIPTS):
            _check_molang([event.script], f'script at "{event.marker}"', clip, report)
        for frame in _frames_of(event, clip, report):
            # Rounded down, so that an event on the last frame is never past the end.
            time = int(clip.time_of(frame) * 1e4 + 1e-3) / 1e4
            timed[event.kind][time].append(_entry(event))
    for time, lines in timed[EventKind.TIMELINE].items() if dialect.target.has(Feature.MOLANG_SCRIPTS) else ():
        _check_molang([line for line in lines if not line.startswith(("/", "@"))], f"script at {time} s", clip, report)
    return {EVENT_FIELDS[kind]: _by_time(kind, entries, dialect) for kind, entries in timed.items() if entries}


def _check_molang(lines: list[str], what: str, clip: BedrockClip, report: Report) -> None:
    """One block can be spread over several lines. Names pass, as a clip from GeckoLib may have bare words."""
    if any(map(syntax_fault, lines)) and (fault := syntax_fault(" ".join(lines))):
        report.add(codes.BAD_MOLANG(f'The {what} of "{clip.source}" cannot be used: {fault}.', clip=clip.source))


def _by_time(kind: EventKind, entries: dict[float, list[Any]], dialect: Dialect) -> Json:
    if dialect.target.has(Feature.EFFECT_LISTS) or kind is EventKind.TIMELINE:
        return {time_key(time): each[0] if len(each) == 1 else each for time, each in sorted(entries.items())}
    # GeckoLib reads one effect at a time stamp, so the others go a few microseconds earlier (later at 0).
    return {
        time_key(max(time - (len(each) - 1) * 1e-6, 0) + index * 1e-6): entry
        for time, each in sorted(entries.items())
        for index, entry in enumerate(each)
    }


def _frames_of(event: Event, clip: BedrockClip, report: Report) -> list[float]:
    def leave_out(why: str, frame: float | None = None) -> None:
        message = f'A {event.kind.lower()} event of "{clip.source}" is left out: {why}.'
        report.add(codes.EVENT_LEFT_OUT(message, clip=clip.source, frame=frame))

    if not (event.script if event.kind is EventKind.TIMELINE else event.effect):
        leave_out(f'the one at the marker "{event.marker}" is empty')
        return []
    if not event.frames:
        leave_out(f'there is no marker named "{event.marker}"')
    inside = [frame for frame in event.frames if clip.first_frame <= frame <= clip.last_frame + 1e-3]
    for frame in event.frames:
        if frame not in inside:
            leave_out(f'its marker "{event.marker}" at frame {frame_text(frame)} is outside the clip', frame)
    return inside


def _entry(event: Event) -> Any:
    if event.kind is EventKind.TIMELINE:
        return _statement(event.script)
    entry: Json = {"effect": event.effect}
    if event.locator:
        entry["locator"] = event.locator
    if event.kind is EventKind.PARTICLE:
        if event.script:
            entry["pre_effect_script"] = _statement(event.script)
        if not event.bind_to_actor:
            entry["bind_to_actor"] = False
    return entry | event.foreign


def _statement(script: str) -> str:
    """An assignment needs its semicolon. Commands (/), entity events (@) and GeckoLib's bare words have none."""
    return script if "=" not in script or script.endswith(";") or script.startswith(("/", "@")) else f"{script};"
