"""Turns the names of a clip's markers into times, in seconds from the clip's start."""

from enum import StrEnum

from ....linalg.arrays import rounded
from ....report import codes
from ....report.findings import BlockrigError
from ....report.templates import frame_text
from ..settings import EpicFightClip

TIME_DECIMALS = 4
_FRAME_ROUNDING = 1e-3
"""A marker may lie this many frames after the clip's last frame, which need not be a whole number."""


class Section(StrEnum):
    """The label of the section of a clip's panel in which a marker is chosen. An error names it."""

    PHASES = "Phases"
    PROPERTIES = "Properties"
    EVENTS = "Events"
    LAYER = "Layer"


def times_of(clip: EpicFightClip, marker: str, section: Section) -> list[float]:
    """Return the time of each marker of this name. Raise `BlockrigError` if none exists or one is outside the clip."""
    frames = clip.format_settings.markers.get(marker, ())
    if not frames:
        if marker:
            template = 'The clip "{clip}" uses the marker "{marker}" under {section}, but has no marker of that name.'
            remedy = "Choose another marker there, or add it (Marker > Show Pose Markers in the Action Editor)."
        else:
            template = 'The clip "{clip}" has an entry under {section} whose Marker is empty.'
            remedy = "Choose a marker there, or remove the entry."
        args = {"clip": clip.source, "marker": marker, "section": section}
        raise BlockrigError(codes.BAD_MARKER(template, args=args, remedy=remedy, clip=clip.source))

    for frame in frames:
        is_inside = clip.first_frame <= frame <= clip.last_frame + _FRAME_ROUNDING
        if not is_inside and frame not in clip.format_settings.imported_late:
            raise BlockrigError(
                codes.BAD_MARKER(
                    'The clip "{clip}" uses the marker "{marker}" under {section}, but that marker is outside the '
                    "clip, at frame {frame}.",
                    args={"clip": clip.source, "marker": marker, "section": section, "frame": frame_text(frame)},
                    remedy="Move the marker into the clip (Marker > Show Pose Markers in the Action Editor).",
                    clip=clip.source,
                    frame=frame,
                )
            )
    return [rounded(clip.time_of(frame), TIME_DECIMALS) for frame in frames]


def span_of(clip: EpicFightClip, markers: tuple[str, str], section: Section) -> tuple[float, float]:
    """Return the start and the end of the time between two markers. Raise `BlockrigError` if there is no such time.

    An empty name stands for the clip's own start or end. If markers share a name, the span is the widest one.
    """
    start_marker, end_marker = markers
    start = times_of(clip, start_marker, section)[0] if start_marker else 0
    end = times_of(clip, end_marker, section)[-1] if end_marker else rounded(clip.length, TIME_DECIMALS)
    if end <= start:
        raise BlockrigError(
            codes.BAD_MARKER(
                'The clip "{clip}" has a span under {section} that starts at {start} s but ends at {end} s.',
                args={"clip": clip.source, "section": section, "start": start, "end": end},
                remedy="Swap or move its markers, so that it ends after it starts.",
                clip=clip.source,
            )
        )
    return start, end
