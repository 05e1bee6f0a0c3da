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
_CHOP_SHARE = 0.55
"""A blade that comes down with this share of the speed of its lift chops. A slower one returns from an uppercut."""
_LEAST_PAUSE = 0.12
"""The seconds between two hits."""
_LEAST_REACH_SHARE = 0.75
"""A fast move counts only if it gets this share as far ahead as the farthest, which a wind-up does not."""
_LEAST_RISE = 0.5
"""The blocks by which a wind-up raises the blade, and by which the chop after it brings it down."""


def hits_of(times: Floats, tip: Floats, reach: Floats) -> list[tuple[float, float]]:
    """Return the seconds at which each hit starts and ends. `reach` says how far the tip is ahead of the fighter."""
    if len(times) < 2:
        return []
    speeds = lengths(np.diff(tip, axis=0)) / np.maximum(np.diff(times), 1e-6)
    ahead = np.maximum(reach[1:], reach[:-1])
    is_ahead = ahead > max(_AHEAD, ahead.max() * _LEAST_REACH_SHARE)
    left = speeds * (is_ahead if is_ahead.any() else 1)
    least = max(left.max() * _CHOP_SHARE, _SLOWEST_HIT)
    speed_by_move: dict[tuple[int, int], float] = {}
    while left.max() >= least:
        peak = int(left.argmax())
        slow = np.flatnonzero(speeds < speeds[peak] * _FAST_SHARE)
        first, last = slow[slow < peak].max(initial=-1) + 1, slow[slow > peak].min(initial=len(speeds))
        speed_by_move.setdefault((int(first), int(last)), speeds[peak])
        left[first:last] = 0
    moves = [
        move for move in speed_by_move if not any(_winds_up_for(move, other, times, tip) for other in speed_by_move)
    ]

    hits: list[tuple[float, float]] = []
    for move in moves:
        if speed_by_move[move] < speed_by_move[moves[0]] * _FURTHER_HIT_SHARE:
            break
        start, end = float(times[move[0]]), float(times[move[1]])
        if all(
            start >= other_end + _LEAST_PAUSE or end <= other_start - _LEAST_PAUSE for other_start, other_end in hits
        ):
            hits.append((start, end))
    return sorted(hits)


def _winds_up_for(move: tuple[int, int], other: tuple[int, int], times: Floats, tip: Floats) -> bool:
    """Return whether a move only raises the blade for the other, which brings it down at once."""
    follows = 0 <= times[other[0]] - times[move[1]] < _LEAST_PAUSE
    rise, other_rise = (tip[last, 2] - tip[first, 2] for first, last in (move, other))
    return bool(follows and rise > _LEAST_RISE and other_rise < -_LEAST_RISE)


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
