"""Reads a file with "emote", by the rules of Player Animation Library. A malformed value raises `BlockrigError`."""

import math
from collections import defaultdict
from dataclasses import replace

from ...files.json_node import Node
from ...model.clip import Loop
from ...molang.channels import easing_named
from ...report import codes
from ...report.findings import Report
from ...report.templates import listed
from .emote import USUAL_BLEND_OUT, About, Emote, file_clip, with_pivots_baked
from .rig import AT_REST, BONES, TICK, WHOLE, fields_of, part_named
from .tracks import AxisKey, Tracks, channel_of, way_named

NEWEST_VERSION = 3
_MOVE_FIELDS = ("tick", "easing", "turn", "comment")
_SETTINGS = ("version", "name", "author", "description", "emote")
_CARRIED_BY_A_BEND = ("head", "rightArm", "leftArm")
_MOST_LISTED = 5


def read_emote(document: Node, report: Report) -> Emote:
    """Return the emote of a file. Its clip starts where its blend in ends, or with any earlier key."""
    emote, version = document["emote"], document["version"].number(1)
    if version > NEWEST_VERSION:
        raise document["version"].invalid("The game reads the versions up to 3, and this is {found}.")
    begin = emote["beginTick"].number(0)
    end = max(emote["endTick"].number(0), begin + 1)
    if not emote["endTick"]:
        template = 'Without an "endTick", the game ends this emote after one tick.'
        report.add(emote["endTick"].finding(template, codes.ODD_FILE, remedy="Add it, with the tick of the last move."))
    loops = emote["isLoop"].flag() and bool(emote["returnTick"])
    returns_to = max(int(emote["returnTick"].number(0)) - 1, 0)
    if loops and returns_to > end:
        raise emote["returnTick"].invalid('The game refuses a "returnTick" beyond the "endTick", and this is {found}.')
    if emote["isLoop"].flag() and not loops:
        template = 'Without a "returnTick", the game plays this emote only once.'
        report.add(emote["isLoop"].finding(template, codes.ODD_FILE, remedy='Add "returnTick": 1.'))
    stop = emote["stopTick"].number(0)
    stop = stop if stop > end else end + USUAL_BLEND_OUT
    if not emote["moves"]:
        raise emote["moves"].invalid("The moves must be a list, but they are {found}.")

    tracks, keyed = read_moves(emote, version, end if loops else stop, report)
    first_keys = [track[0].time / TICK for own in tracks.values() for track in own if track]
    start = max(round(min([begin, *first_keys, *([returns_to] if loops else ())])), 0)
    loop, length = Loop.LOOP if loops else Loop.ONCE, end - start
    if loops and start < returns_to == end - 1 and (held := _up_to_a_held_pose(tracks, returns_to * TICK)):
        tracks, loop, length = held, Loop.HOLD, returns_to - start
    place = replace(emote, value={})
    channels = {
        key: channel_of(_from_rest(own, key[1], start * TICK, emote["easeBeforeKeyframe"].flag()), key[1], place)
        for key, own in tracks.items()
    }
    clip = file_clip(document.file.stem, emote, loop, length * TICK, channels)
    if version < NEWEST_VERSION and "chest" in clip.bones:
        carrying = replace(clip, bones=clip.bones | {"bend": clip.bones["chest"]})
        clip = with_pivots_baked(carrying, {"bend": BONES["chest"][1]}, dict.fromkeys(_CARRIED_BY_A_BEND, "bend"))
    title, author, description = (text_of(document[name]) for name in ("name", "author", "description"))
    about = About(title, author, description, start, round(stop - end), returns_to - start if loop is Loop.LOOP else 0)
    return Emote(clip, about, document.value, keyed, document.without(_SETTINGS))


def text_of(node: Node) -> str:
    """Return a name or a description, which may also be one of the game's text components."""
    if isinstance(node.value, dict):
        return str((node["text"] or node["fallback"] or node["translate"]).value or "")
    return "".join(map(text_of, node.items())) if isinstance(node.value, list) else str(node.value or "")


def read_moves(emote: Node, version: float, last_tick: float, report: Report) -> tuple[Tracks, list[str]]:
    """Return the keys up to `last_tick` at the times of their ticks, and the names of the numbers that have any."""
    to_degrees = 1 if emote["degrees"].flag(True) else 180 / math.pi
    by_tick: dict[tuple[str, str, int], dict[float, AxisKey]] = defaultdict(dict)
    keyed, unknown, late = dict[str, None](), list[Node](), list[Node]()
    for move in sorted(emote["moves"].items(), key=lambda move: move["tick"].number()):
        tick, easing = move["tick"].number(), move["easing"].text("linear")
        way = way_named(easing)
        if way is None and easing.lower().removeprefix("ease") != "linear":
            unknown.append(move["easing"])
        if tick > last_tick:
            late.append(move)
            continue
        for name, numbers in move.members():
            if name in _MOVE_FIELDS:
                continue
            part = WHOLE if name == "torso" and version < NEWEST_VERSION else part_named(name)
            fields = fields_of(part) if part else {}
            unknown += numbers.unknown_members((*fields, "axis", "comment")) if part else [numbers]
            for key in fields.keys() & numbers.without(()).keys() if part else ():
                field = fields[key]
                value = (numbers[key].number() - field.rest) * field.factor
                if field.channel == "rotation":
                    value = value * to_degrees + (0 if key == "bend" else 360 * move["turn"].number(0))
                by_tick[field.bone, field.channel, field.axis][tick] = AxisKey(tick * TICK, value, way)
                keyed[f"{'torso' if part == WHOLE and key == 'bend' else part}.{key}"] = None
    _report_ignored(unknown, late, report)

    tracks: Tracks = {}
    for (bone, channel, axis), keys in sorted(by_tick.items()):
        track = list(keys.values())
        if not emote["easeBeforeKeyframe"].flag():
            track = [
                replace(key, way=way) for key, way in zip(track, [None, *(key.way for key in track)], strict=False)
            ]
        tracks.setdefault((bone, channel), [[], [], []])[axis] = track
    return tracks, sorted(keyed)


def _up_to_a_held_pose(tracks: Tracks, time: float) -> Tracks | None:
    """Return the tracks without their keys after `time`, or None if anything still moves then."""
    held: Tracks = {}
    for name, own in tracks.items():
        held[name] = [[key for key in track if key.time < time + TICK / 100] for track in own]
        for track, kept in zip(own, held[name], strict=True):
            if any(not kept or key.value != kept[-1].value for key in track[len(kept) :]):
                return None
    return held


def _from_rest(tracks: list[list[AxisKey]], channel: str, start: float, eases_before: bool) -> list[list[AxisKey]]:
    """Return tracks whose times count from `start`. The game leads one that begins later there from rest."""
    moved = []
    for track in tracks:
        if track and track[0].time > start + TICK / 100:
            way = track[0].way if eases_before else easing_named("easeInOutSine")
            track = [AxisKey(0, AT_REST[channel]), replace(track[0], way=way), *track[1:]]
        moved.append([replace(key, time=round(key.time - start, 6)) for key in track])
    return moved


def _report_ignored(unknown: list[Node], late: list[Node], report: Report) -> None:
    if unknown:
        names = dict.fromkeys(
            node.value if node.path.endswith(".easing") else node.path.rpartition(".")[2] for node in unknown
        )
        template = "The game's player has no such parts, numbers or easings, so these have no effect: {names}."
        remedy = "Correct their spelling, unless a mod adds them."
        report.add(
            unknown[0].finding(template, codes.UNUSED_TRACK, args={"names": listed(names, _MOST_LISTED)}, remedy=remedy)
        )
    if late:
        template = "The game drops the moves that come after the end of the emote, and this is the first of them."
        report.add(late[0].finding(template, codes.KEPT_UNSEEN))
