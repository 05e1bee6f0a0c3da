"""Turns a clip's markers into times."""

from ....linalg.arrays import rounded
from ....report import codes
from ....report.findings import BlockrigError
from ....report.templates import frame_text
from ..settings import EpicFightClip


def times_of(clip: EpicFightClip, marker: str, purpose: str) -> list[float]:
    """Seconds, for each marker of that name. `purpose` is for the error if there is none."""
    frames = clip.format_settings.markers.get(marker, ())
    outside = [frame for frame in frames if not clip.first_frame <= frame <= clip.last_frame + 1e-3]
    if outside or not frames:
        fault = f"is at frame {frame_text(outside[0])}, outside the clip" if outside else "is not there"
        message = f'The marker "{marker}" for {purpose} of "{clip.source}" {fault if marker else "is not chosen"}.'
        raise BlockrigError(codes.BAD_MARKER(message, clip=clip.source, frame=next(iter(outside), None)))
    return [rounded(clip.time_of(frame), 4) for frame in frames]


def span_of(clip: EpicFightClip, markers: tuple[str, str], purpose: str) -> tuple[float, float]:
    """An end that has no marker is the clip's."""
    start = times_of(clip, markers[0], purpose)[0] if markers[0] else 0
    end = times_of(clip, markers[1], purpose)[-1] if markers[1] else rounded(clip.length, 4)
    if end <= start:
        message = f'In "{clip.source}", {purpose} ends at {end} s and starts at {start} s.'
        raise BlockrigError(codes.BAD_MARKER(message, clip=clip.source))
    return start, end
