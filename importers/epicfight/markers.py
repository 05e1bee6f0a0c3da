"""Gives the times of an imported clip their markers."""

import math
from itertools import count

from bpy.types import Action

from ...core.model.clip import LONGEST_CLIP
from ...scene import settings

_SAME_FRAME = 1e-3


def marker_at(action: Action, frame: float, prefix: str) -> str:
    """Return the name of a marker for this frame, which need not be a whole one. Equal frames share a marker."""
    times, last = settings.of_action(action).marker_times, action.frame_end
    frame = min(max(frame, 0), LONGEST_CLIP)
    for known in times:
        if abs(known.frame + known.offset - frame) < _SAME_FRAME:
            return str(known.name)
    is_late = frame > last + _SAME_FRAME
    marker = action.pose_markers.new(
        next(name for n in count(1) if (name := f"{prefix}_{n}") not in action.pose_markers)
    )
    marker.frame = round(frame) if is_late else min(round(frame), math.floor(last + _SAME_FRAME))
    entry = times.add()
    entry.name, entry.frame, entry.offset, entry.is_late = marker.name, marker.frame, frame - marker.frame, is_late
    return marker.name
