"""Finds the hits of an attack from the speed of its blade, and tells when a hit would be a poor one.

A blade is given by the path of its tip, with shape (times, 3), in blocks from where the fighter stands, facing +Y.
"""

from collections.abc import Iterator

import numpy as np

from ....linalg.arrays import Floats, lengths
from ....report import codes
from ....report.findings import Finding

_SLOWEST_HIT = 1.5
"""In blocks a second."""
_LEAST_TRAVEL = 0.15
_AHEAD = 0.2
"""A blade is in front of the fighter if its tip is this many blocks ahead."""
_FAST_SHARE = 0.4
"""A hit lasts for as long as the blade has this share of its top speed in it."""
_FURTHER_HIT_SHARE = 0.7
_LEAST_PAUSE = 0.12
"""The seconds between two hits."""
_LEAST_REACH_SHARE = 0.75
"""A fast move counts only if it gets this share as far ahead as the farthest, which a wind-up does not."""


def hits_of(times: Floats, tip: Floats, reach: Floats) -> list[tuple[float, float]]:
    """Return the seconds at which each hit starts and ends. `reach` says how far the tip is ahead of the fighter."""
    if len(times) < 2:
        return []
    speeds = lengths(np.diff(tip, axis=0)) / np.maximum(np.diff(times), 1e-6)
    ahead = np.maximum(reach[1:], reach[:-1])
    is_ahead = ahead > max(_AHEAD, ahead.max() * _LEAST_REACH_SHARE)
    left = speeds * (is_ahead if is_ahead.any() else 1)
    least = max(left.max() * _FURTHER_HIT_SHARE, _SLOWEST_HIT)
    hits: list[tuple[float, float]] = []
    while left.max() >= least:
        peak = int(left.argmax())
        slow = np.flatnonzero(speeds < speeds[peak] * _FAST_SHARE)
        first, last = slow[slow < peak].max(initial=-1) + 1, slow[slow > peak].min(initial=len(speeds))
        start, end = float(times[first]), float(times[last])
        left[first:last] = 0
        if all(
            start >= other_end + _LEAST_PAUSE or end <= other_start - _LEAST_PAUSE for other_start, other_end in hits
        ):
            hits.append((start, end))
    return sorted(hits)


def hit_findings(clip: str, number: int, tip: Floats) -> Iterator[Finding]:
    """Yield a warning if the blade hardly moves or is never in front. `tip` has its path during one hit."""
    args = {"clip": clip, "number": number}
    if lengths(np.diff(tip, axis=0)).sum() < _LEAST_TRAVEL:
        template = 'The blade hardly moves during hit {number} of "{clip}", so the hit will not match the swing.'
        yield codes.WEAK_HIT(template, args=args, clip=clip)
    elif tip[:, 1].max() < _AHEAD:
        template = 'The blade is never in front of the fighter during hit {number} of "{clip}", so it will miss.'
        remedy = "Move the markers of the hit onto the swing. If the model does not face +Y, turn its armature."
        yield codes.WEAK_HIT(template, args=args, remedy=remedy, clip=clip)
