"""Retime and Trim."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from bpy.types import Action, Object

from ...core.linalg.arrays import floats
from ...core.model.clip import LONGEST_CLIP
from ...core.report import codes
from ...core.report.findings import BlockrigError, Finding
from ...core.report.templates import frame_text, listed
from .. import settings
from ..build.keyframes import set_frame_range
from ..read.actions import RigAction
from .curves import all_curves, cut_to, transform_keys
from .root_motion import take_out_travel_before

_PHASE_TIMES = ("start", "antic", "pre_delay", "contact", "recovery", "end")
_SAME_FRAME = 1e-4


def retime(action: RigAction, speed: float) -> None:
    """Let a clip play `speed` times as fast. It starts on the same frame."""
    first, last = action.frame_range
    if (last - first) / speed > LONGEST_CLIP:
        template = 'The clip "{clip}" would be longer than the limit of {limit} frames.'
        args = {"clip": action.action.name, "limit": LONGEST_CLIP}
        raise BlockrigError(codes.CLIP_TOO_LONG(template, args=args, remedy="Choose a higher Speed."))
    _move_in_time(action, 1 / speed, first - first / speed)
    if action.action.use_frame_range:
        set_frame_range(action.action, first, first + (last - first) / speed)


def trim(armature: Object, action: RigAction, start: float, end: float) -> list[Finding]:
    """Keep the frames from `start` to `end`, and move them to where the clip starts. Return what else has gone."""
    first, last = action.loop_range
    start, end = max(start, first), min(end, last)
    if start >= end:
        template = 'Nothing of "{clip}" would be left, because it has only the frames {first} to {last}.'
        args = {"clip": action.action.name, "first": frame_text(first), "last": frame_text(last)}
        raise BlockrigError(codes.TOOL_REFUSED(template, args=args, remedy="Choose a Start and a later End in it."))
    take_out_travel_before(armature, action, start)
    gone = list(_cut_markers(action.action, start, end))
    for curve in all_curves(action):
        cut_to(curve, start, end)
    _move_in_time(action, 1, first - start)
    set_frame_range(action.action, first, first + end - start)
    if not gone:
        return []
    template = "These markers were outside the frames that are kept, and are removed with their events: {markers}."
    return [codes.FIXED(template, args={"markers": listed(gone)}, clip=action.action.name)]


def _move_in_time(action: RigAction, factor: float, shift: float) -> None:
    """Replace each frame of the keys and the markers with `frame * factor + shift`."""
    for curve in all_curves(action):
        transform_keys(curve, np.diag([factor, 1]), floats([shift, 0]))
        for modifier in curve.modifiers:
            _move_modifier(modifier, factor, shift)
    stored = settings.of_action(action.action)
    offsets = {(each.name, each.frame): each.offset for each in stored.marker_times}
    stored.marker_times.clear()
    for marker in action.action.pose_markers:
        # A marker sits on a whole frame, so what is left over goes into the settings.
        exact = (marker.frame + offsets.get((marker.name, marker.frame), 0)) * factor + shift
        marker.frame = round(exact)
        if abs(exact - marker.frame) > _SAME_FRAME:
            time = stored.marker_times.add()
            time.name, time.frame, time.offset = marker.name, marker.frame, exact - marker.frame
    for event in stored.events:
        event.offset *= factor


def _move_modifier(modifier: Any, factor: float, shift: float) -> None:
    if modifier.use_restricted_range:
        start, end = modifier.frame_start * factor + shift, modifier.frame_end * factor + shift
        modifier.frame_end, modifier.frame_start, modifier.frame_end = end, start, end
    if modifier.type == "NOISE":
        modifier.scale, modifier.offset = modifier.scale * factor, modifier.offset * factor + shift
    elif modifier.type == "STEPPED":
        modifier.frame_step, modifier.frame_offset = (
            modifier.frame_step * factor,
            modifier.frame_offset * factor + shift,
        )
    elif modifier.type == "FNGENERATOR":
        modifier.phase_multiplier /= factor
        modifier.phase_offset -= modifier.phase_multiplier * shift


def _cut_markers(action: Action, start: float, end: float) -> Iterator[str]:
    """Remove the events, phases and trails that lie wholly outside, and yield the name of each marker that goes."""
    stored, markers = settings.of_action(action), action.pose_markers
    offsets = {(each.name, each.frame): each.offset for each in stored.marker_times}

    def frame_of(marker: Any) -> float:
        return round(float(marker.frame + offsets.get((marker.name, marker.frame), 0)), 3)

    def is_outside(*names: str) -> bool:
        frames = [frame_of(marker) for marker in markers if marker.name in names]
        return all(names) and bool(frames) and (max(frames) < start or min(frames) > end)

    spans = {stored.loop_start, stored.loop_end}
    for entries in (stored.events, stored.triggers, stored.phases, stored.layer.trails):
        for index in reversed(range(len(entries))):
            deciding, used = _markers_of(entries[index])
            if deciding and is_outside(*deciding):
                entries.remove(index)
            elif len(used) > 1:
                spans.update(used)
    for marker in [each for each in markers if not start <= frame_of(each) <= end]:
        if marker.name in spans:
            marker.frame = int(np.ceil(start) if frame_of(marker) < start else end)
        else:
            yield marker.name
            markers.remove(marker)


def _markers_of(entry: Any) -> tuple[list[str], list[str]]:
    """Return the markers between which an event, a phase or a trail happens, and all that it uses."""
    if hasattr(entry, "pre_delay"):
        return [entry.pre_delay, entry.contact], [getattr(entry, name) for name in _PHASE_TIMES]
    when = getattr(entry, "when", "WINDOW" if hasattr(entry, "end_marker") else "MARKER")
    names = {"MARKER": [entry.marker], "WINDOW": [entry.marker, getattr(entry, "end_marker", "")]}.get(when, [])
    return names, names
