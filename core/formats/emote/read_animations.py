"""Reads a Bedrock or GeckoLib animation file with the additions of Player Animation Library."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from ...files.json_node import Node, as_number
from ...molang.channels import Channel, read_channel
from ...molang.key_curves import Bezier
from ...report import codes
from ...report.findings import Report
from ...report.templates import listed
from ..bedrock.animation.read import read_clip
from .emote import About, Emote, file_clip, with_pivots_baked
from .read_emote import text_of
from .rig import AT_REST, BENT_HALVES, PARTS, TICK, WHOLE, fields_of, part_named, plain_name
from .tracks import AxisKey, Track, channel_of, way_named

OWN_FIELDS = ("player_animation_library", "loopTick", "parents")
"""No other reader of such files knows these, at the top or in a clip."""
_NO_KEY = ("pal.disabled", "pal.skip")
_BEZIER = "bezier"
_EVENTS = ("sound_effects", "particle_effects", "timeline")
_PRE_SECONDS = 0.001
_MOST_LISTED = 5


def read_animations(document: Node, report: Report) -> list[Emote]:
    """Return each clip of a file. A malformed value raises `BlockrigError`."""
    return [_read(name, node, document, report) for name, node in document["animations"].members()]


def _read(name: str, node: Node, document: Node, report: Report) -> Emote:
    pivots = {}
    for bone, fields in (node["model"] or document["model"]).members():
        x, y, z = fields["pivot"].numbers(3)
        if not part_named(bone):
            pivots[f"pivot {plain_name(bone)}"] = (-x, y, z)

    def bone_named(own: str) -> str:
        return part_named(own) or f"pivot {plain_name(own)}"

    channels, keyed, unknown = {}, set[str](), []
    for own, track in node["bones"].members():
        bone = bone_named(own)
        if bone not in (*PARTS, *pivots):
            unknown.append(own)
            continue
        for channel in (each for each in AT_REST if track[each].value not in (None, {})):
            channels[bone, channel], axes = _channel(track[channel], channel)
            meanings = fields_of(bone).items() if bone in PARTS else ()
            keyed |= {f"{bone}.{key}" for key, each in meanings if each[:2] == (bone, channel) and each.axis in axes}
        if track["bend"] and (half := BENT_HALVES.get("torso" if bone == WHOLE else bone)):
            bend = [_track(track["bend"], 0), [], []]
            channels[half, "rotation"] = channel_of(bend, "rotation", replace(track, value={}))
    _report_left_out(node, name, unknown, report)

    plain = read_clip(name, replace(node, value=node.without(("bones", *_EVENTS))))
    last_key = max((channel.keys[-1].time for channel in channels.values()), default=0)
    clip = file_clip(name, node, plain.loop, plain.stated_length or last_key, channels)
    parents = {
        bone_named(child): bone_named(parent.text())
        for child, parent in (node["parents"] or document["parents"]).members()
    }
    if pivots or parents:
        clip = with_pivots_baked(clip, pivots, parents)
    extra = node["player_animation_library"]
    title, author, description = (text_of(extra[field]) for field in ("name", "author", "description"))
    about = About(title, author, description, loop_from=max(round(node["loopTick"].number(0) / TICK), 0))
    return Emote(clip, about, document.value, sorted(keyed))


def _report_left_out(node: Node, name: str, unknown: list[str], report: Report) -> None:
    if unknown:
        template = 'The clip "{clip}" moves bones that the player lacks, so these are left out: {names}.'
        report.add(
            node["bones"].finding(
                template, codes.UNUSED_TRACK, args={"clip": name, "names": listed(unknown, _MOST_LISTED)}
            )
        )
    if events := [field for field in _EVENTS if node[field].value]:
        template = 'An emote has no events, so the clip "{clip}" loses these if it is edited and exported: {names}.'
        report.add(node.finding(template, codes.KEPT_UNSEEN, args={"clip": name, "names": listed(events)}))


def _channel(node: Node, name: str) -> tuple[Channel, list[int]]:
    """Return a channel, and the axes that it has keys for."""
    texts = [
        each
        for each in node.texts()
        if each.value in (*_NO_KEY, _BEZIER, "constant") or each.path[:-1].endswith(".easing")
    ]
    if not texts:
        return read_channel(node), [0, 1, 2]
    tracks = [_track(node, axis) for axis in range(3)]
    axes = [axis for axis, track in enumerate(tracks) if track]
    return channel_of(tracks if axes else [[AxisKey(0, AT_REST[name])]] * 3, name, replace(node, value={})), axes


def _keys(channel: Node) -> Iterator[tuple[float, Node, Node]]:
    """Yield the time, the value and the object of each key."""
    nothing = replace(channel, value=None)
    is_single = not isinstance(channel.value, dict) or any(channel[name] for name in ("vector", "value", "post"))
    for stamp, key in [("0", channel)] if is_single else channel.members():
        time = as_number(stamp)
        if time is None:
            raise key.invalid('The key "{stamp}" is not a time in seconds.', args={"stamp": stamp})
        if not isinstance(key.value, dict):
            yield time, key, nothing
            continue
        for name, at in (("pre", max(time - _PRE_SECONDS, 0)), ("post", time), ("vector", time), ("value", time)):
            if value := key[name]:
                yield at, value["vector"] if isinstance(value.value, dict) else value, key


def _track(channel: Node, axis: int) -> Track:
    by_time = {}
    for time, value, key in _keys(channel):
        component = value.items()[axis % value.count()] if isinstance(value.value, list) and value.value else value
        if component.value not in _NO_KEY:
            named, arguments = (key[f"{name}{'XYZ'[axis]}"] or key[name] for name in ("easing", "easingArgs"))
            by_time[time] = component.number(), named.text("linear").lower(), arguments
    times = sorted(by_time)
    track = [AxisKey(time, by_time[time][0]) for time in times[:1]]
    for start, end in itertools.pairwise(times):
        (_, earlier, leaving), (number, easing, arriving) = by_time[start], by_time[end]
        if _BEZIER in (earlier, easing):
            handles = (
                _handle(leaving if earlier == _BEZIER else None, 2, end - start),
                _handle(arriving if easing == _BEZIER else None, 0, start - end),
            )
            way = Bezier(((handles[0][0],), (handles[1][0],)), ((handles[0][1],), (handles[1][1],)))
            track.append(AxisKey(end, number, way))
        else:
            track.append(AxisKey(end, number, way_named(easing, arriving)))
    return track


def _handle(arguments: Node | None, first: int, span: float) -> tuple[float, float]:
    """Return the rise and the reach of a key's handle. One that reaches past the other key is shortened."""
    numbers = [each.number() for each in arguments.items()[first : first + 2]] if arguments else []
    rise, seconds = numbers if len(numbers) == 2 else (0, 0.1 if span > 0 else -0.1)
    reach = min(max(seconds / span, 0), 1)
    return rise / (1 + abs(seconds / span - reach)), reach
