"""Reads the clips of a Bedrock or GeckoLib animation file."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from ....files.json_node import Node, as_number
from ....files.json_read import Json
from ....model.clip import Loop
from ....molang.channels import Channel, read_channel, read_molang
from ....report.findings import BlockrigError
from ..merge import CLIP_FIELDS, GEOMETRIES, MOLANG_FIELDS
from .events import EVENT_FIELDS
from .settings import Event, EventKind
from .write import CHANNELS


@dataclass(frozen=True)
class BoneTrack:
    node: Node
    channels: dict[str, Channel]
    relative_to_entity: bool


@dataclass(frozen=True)
class FileClip:
    identifier: str
    node: Node
    loop: Loop
    stated_length: float | None
    bones: dict[str, BoneTrack]
    events: tuple[tuple[float, Event], ...]
    override_previous_animation: bool
    molang: dict[str, str]
    foreign: Json
    of_file: Json = field(default_factory=dict)
    """Likewise, from the top level of its file."""

    @cached_property
    def channels(self) -> list[Channel]:
        return [channel for track in self.bones.values() for channel in track.channels.values()]

    @cached_property
    def length(self) -> float:
        """0 for a clip that has no end."""
        times = [channel.times[-1] for channel in self.channels] + [time for time, _ in self.events]
        return self.stated_length or max([0.0, *times])


def read_clips(document: Node) -> list[FileClip]:
    of_file = document.without(("format_version", "animations", GEOMETRIES))
    return [
        replace(read_clip(identifier, clip), of_file=of_file) for identifier, clip in document["animations"].members()
    ]


def read_clip(identifier: str, clip: Node) -> FileClip:
    molang = {key: clip[key] for key in MOLANG_FIELDS if clip[key]}
    for node in molang.values():
        read_molang(node)
    if (length := clip["animation_length"].number(0)) < 0:
        raise clip["animation_length"].wrong("zero or more")
    return FileClip(
        identifier=identifier,
        node=clip,
        loop=_read_loop(clip["loop"]),
        stated_length=length or None,
        bones=_read_tracks(clip["bones"]),
        events=tuple(event for kind, key in EVENT_FIELDS.items() for event in _read_events(kind, clip[key])),
        override_previous_animation=clip["override_previous_animation"].flag(),
        molang={key: str(node.value) for key, node in molang.items()},
        foreign=clip.without(CLIP_FIELDS),
    )


def _read_loop(node: Node) -> Loop:
    if (name := str(node.value).lower()) in ("hold_on_last_frame", "loop", "play_once"):
        return {"hold_on_last_frame": Loop.HOLD, "loop": Loop.LOOP, "play_once": Loop.ONCE}[name]
    return Loop.LOOP if node.flag() else Loop.ONCE


def _read_tracks(bones: Node) -> dict[str, BoneTrack]:
    """Names that differ only in case are one bone to the game."""
    merged: dict[str, tuple[str, Node]] = {}
    for name, track in bones.members():
        first, earlier = merged.get(name.lower(), (name, track))
        merged[name.lower()] = first, replace(track, value=earlier.without(()) | track.without(()))
    return {name: _read_track(track) for name, track in merged.values()}


def _read_track(track: Node) -> BoneTrack:
    channels = {name: read_channel(track[name]) for name in CHANNELS if track[name] and track[name].value != {}}
    return BoneTrack(track, channels, track["relative_to"]["rotation"].text("").lower() == "entity")


def _read_events(kind: EventKind, timed: Node) -> Iterator[tuple[float, Event]]:
    for stamp, entries in timed.members():
        if (time := as_number(stamp)) is None:
            raise BlockrigError(entries.finding(f'"{stamp}" is not a time in seconds.'))
        for entry in entries.items() if isinstance(entries.value, list) else [entries]:
            if kind is EventKind.TIMELINE:
                yield time, Event(kind, "", (), script=entry.text())
            else:
                effect, locator = entry["effect"].text(""), entry["locator"].text("")
                script, follows = entry["pre_effect_script"].text(""), entry["bind_to_actor"].flag(True)
                own = ("pre_effect_script", "bind_to_actor") if kind is EventKind.PARTICLE else ()
                yield (
                    time,
                    Event(kind, "", (), effect, locator, script, follows, entry.without(("effect", "locator", *own))),
                )
