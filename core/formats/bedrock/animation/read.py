"""Reads the clips of a Bedrock or GeckoLib animation file. All numbers stay in the file's axes and units.

Where GeckoLib's rules differ from Bedrock's, they are applied here, so that one player serves both.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from ....files.json_node import Node, as_number
from ....files.json_read import Json
from ....model.clip import Loop
from ....molang.channels import Channel, read_channel, read_molang
from ....molang.geckolib_channels import read_geckolib_channel
from ....molang.language import Language
from ....molang.parser import Tree
from ....report.findings import BlockrigError
from ..merge import CLIP_FIELDS, GEOMETRY_FIELD, MOLANG_FIELDS
from .curves import ClipCurves, curve_of
from .events import EVENT_FIELDS
from .settings import Event, EventKind
from .write import CHANNELS

_LOOP_NAMES = {"hold_on_last_frame": Loop.HOLD, "loop": Loop.LOOP, "play_once": Loop.ONCE}


@dataclass(frozen=True)
class BoneTrack:
    """What a clip in a file does to one bone."""

    node: Node
    channels: dict[str, Channel]
    """Those of "rotation", "position" and "scale" that the track has."""
    relative_to_entity: bool
    """Whether the bone ignores the rotations of its ancestors."""


@dataclass(frozen=True)
class FileClip:
    """One clip of an animation file."""

    identifier: str
    node: Node
    loop: Loop
    stated_length: float | None
    """The `animation_length` in seconds, or None if that is missing or zero."""
    bones: dict[str, BoneTrack]
    """The tracks by bone name. In Bedrock, no two of the names differ only in case."""
    events: tuple[tuple[float, Event], ...]
    """Each event with its time in seconds."""
    override_previous_animation: bool
    molang: dict[str, str]
    """The text of those of `anim_time_update`, `blend_weight`, `start_delay` and `loop_delay` that the clip has."""
    foreign: Json
    """The clip's fields that Blockrig does not model."""
    file_fields: Json = field(default_factory=dict)
    """The fields at the top of the clip's file that Blockrig does not model."""
    language: Language = Language.BEDROCK
    """Whose rules the clip was read by. It has none of the playback settings that GeckoLib does not apply."""

    @cached_property
    def channels(self) -> list[Channel]:
        """The channels of all bones."""
        return [channel for track in self.bones.values() for channel in track.channels.values()]

    @cached_property
    def length(self) -> float:
        """The stated length in seconds, or else the time of the last key or event. It is 0 if the clip has no end."""
        if self.stated_length:
            return self.stated_length
        key_times = [channel.keys[-1].time for channel in self.channels]
        if self.language is Language.GECKOLIB and any(key_times):
            # An event does not make a clip any longer there.
            return max(0.0, *key_times)
        event_times = [time for time, _ in self.events]
        return max([0.0, *key_times, *event_times])

    @cached_property
    def curves(self) -> ClipCurves:
        """The clip in the form that the player evaluates."""
        bones = {}
        for bone, track in self.bones.items():
            bones[bone] = {name: curve_of(channel) for name, channel in track.channels.items()}
        relative_to_entity = [bone for bone, track in self.bones.items() if track.relative_to_entity]
        return ClipCurves(self.node, bones, relative_to_entity, self._clock(), self.language is Language.GECKOLIB)

    def _clock(self) -> Tree | None:
        """Return the `anim_time_update` of a clip that has no end, unless it is a plain number.

        A clip with a length is shown once from its start to its end, whatever drives its clock in the game.
        """
        node = self.node["anim_time_update"]
        if self.length or "anim_time_update" not in self.molang:
            return None
        clock = read_molang(node)
        return clock if isinstance(clock, Tree) else None


def read_clips(document: Node) -> list[FileClip]:
    """Return every clip of an animation file by Bedrock's rules. A malformed clip raises `BlockrigError`."""
    clips = [read_clip(identifier, node) for identifier, node in document["animations"].members()]
    return with_file_fields(clips, document)


def with_file_fields(clips: list[FileClip], document: Node) -> list[FileClip]:
    """Return the clips with the fields at the top of their file that Blockrig does not model."""
    file_fields = document.without(("format_version", "animations", GEOMETRY_FIELD))
    return [replace(clip, file_fields=file_fields) for clip in clips]


def read_clip(identifier: str, clip: Node, language: Language = Language.BEDROCK) -> FileClip:
    """Return the clip at this node. A malformed value or Molang that does not parse raises `BlockrigError`."""
    length = clip["animation_length"].number(0)
    if length < 0:
        raise clip["animation_length"].invalid("The length of a clip must be zero or more, but it is {found}.")
    is_geckolib = language is Language.GECKOLIB
    return FileClip(
        identifier=identifier,
        node=clip,
        loop=_read_geckolib_loop(clip["loop"]) if is_geckolib else _read_loop(clip["loop"]),
        stated_length=length or None,
        bones=_read_geckolib_tracks(clip["bones"]) if is_geckolib else _read_tracks(clip["bones"]),
        events=tuple(_read_events(clip)),
        override_previous_animation=not is_geckolib and clip["override_previous_animation"].flag(),
        molang={} if is_geckolib else _read_playback_molang(clip),
        foreign=clip.without(CLIP_FIELDS),
        language=language,
    )


def _read_playback_molang(clip: Node) -> dict[str, str]:
    molang = {}
    for key in MOLANG_FIELDS:
        if clip[key]:
            # Only the text is kept, but it must parse.
            read_molang(clip[key])
            molang[key] = str(clip[key].value)
    return molang


def _read_geckolib_loop(node: Node) -> Loop:
    """Return the loop mode. GeckoLib plays a clip once if it does not know the value."""
    if node.value is True or node.value == "true":
        return Loop.LOOP
    return _LOOP_NAMES.get(str(node.value), Loop.ONCE)


def _read_geckolib_tracks(bones: Node) -> dict[str, BoneTrack]:
    tracks = {}
    for bone, track in bones.members():
        channels = {
            name: read_geckolib_channel(track[name]) for name in CHANNELS if track[name].value not in (None, {})
        }
        tracks[bone] = BoneTrack(replace(track, value=track.without(("relative_to",))), channels, False)
    return tracks


def _read_loop(node: Node) -> Loop:
    name = str(node.value).lower()
    if name in _LOOP_NAMES:
        return _LOOP_NAMES[name]
    return Loop.LOOP if node.flag() else Loop.ONCE


def _read_tracks(bones: Node) -> dict[str, BoneTrack]:
    """Return the tracks by bone name. Names that differ only in case are one bone to the game, and are merged."""
    first_spellings: dict[str, str] = {}
    tracks: dict[str, Node] = {}
    for spelling, track in bones.members():
        name = first_spellings.setdefault(spelling.lower(), spelling)
        fields = track.without(())
        if name in tracks:
            fields = tracks[name].value | fields
        tracks[name] = replace(track, value=fields)
    return {name: _read_track(track) for name, track in tracks.items()}


def _read_track(track: Node) -> BoneTrack:
    channels = {name: read_channel(track[name]) for name in CHANNELS if track[name].value not in (None, {})}
    relative_to = track["relative_to"]["rotation"].text("")
    return BoneTrack(track, channels, relative_to.lower() == "entity")


def _read_events(clip: Node) -> Iterator[tuple[float, Event]]:
    for kind, key in EVENT_FIELDS.items():
        for stamp, node in clip[key].members():
            time = as_number(stamp)
            if time is None:
                template = 'The time of an event must be a number of seconds, but it is "{stamp}".'
                raise BlockrigError(node.finding(template, args={"stamp": stamp}))
            entries = node.items() if isinstance(node.value, list) else [node]
            for entry in entries:
                yield time, _read_event(kind, entry)


def _read_event(kind: EventKind, entry: Node) -> Event:
    if kind is EventKind.TIMELINE:
        return Event(kind, marker="", frames=(), script=entry.text())
    modelled = ["effect", "locator"]
    if kind is EventKind.PARTICLE:
        modelled += ["pre_effect_script", "bind_to_actor"]
    return Event(
        kind,
        marker="",
        frames=(),
        effect=entry["effect"].text(""),
        locator=entry["locator"].text(""),
        script=entry["pre_effect_script"].text(""),
        bind_to_actor=entry["bind_to_actor"].flag(True),
        foreign=entry.without(modelled),
    )
