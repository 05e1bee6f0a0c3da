"""Finds the frames after which F-curves with Cycles modifiers repeat their motion."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import FCurve

from ...core.linalg.arrays import Floats, floats
from ..read import fcurves

_LONGEST_LOOP = 2400
"""Curves that meet again only after more frames than this were not meant to form one loop."""
_SAME_FRAME = 2e-3
_SAME_VALUE = 1e-4
_SAME_ANGLE = math.radians(0.05)
_MOST_STEPS_IN_A_TURN = 72
"""An angle that grows with each cycle must be back at its start after this many cycles, as it is with steps of 5°."""
_PROBES = 17


def modifier_of(curve: FCurve) -> Any:
    """Return the curve's Cycles modifier, or None if it has none that is switched on."""
    for modifier in curve.modifiers:
        if modifier.type == "CYCLES" and not modifier.mute:
            return modifier
    return None


def loop_range(curves: Sequence[FCurve], first: float, last: float) -> tuple[float, float]:
    """Return the frames of one whole loop of these curves, whose keys lie on the frames `first` to `last`.

    Those frames are returned as they are if they hold a whole number of loops, or if the curves never all repeat.
    """
    if not any(modifier_of(curve) for curve in curves):
        return first, last
    moving = [curve for curve in curves if _moves(curve)]
    repeating = [curve for curve in moving if _repeats(curve)]
    period = _common_period([_period_of(curve) for curve in repeating]) if repeating else None
    if period is None:
        return first, last

    plain = [curve for curve in moving if not _repeats(curve)]
    # A curve that does not repeat before its first key stands still until then, which is no part of the loop.
    late_starts = [curve.range()[0] for curve in repeating if modifier_of(curve).mode_before == "NONE"]
    start = max([first, *late_starts])
    if start == first and _is_multiple(last - first, period):
        return first, last
    start = min([start, *(curve.range()[0] for curve in plain)])
    end = max([start + period, *(curve.range()[1] for curve in plain)])
    return start, start + period * math.ceil((end - start - _SAME_FRAME) / period)


def repeated_frames(curve: FCurve, first: float, last: float, frames: Floats) -> Floats:
    """Return these frames of a curve, and those from `first` to `last` on which its Cycles modifier repeats them."""
    if not _repeats(curve) or not _moves(curve):
        return frames
    modifier = modifier_of(curve)
    start, end = curve.range()[:]
    span = end - start
    found = [frames]
    for cycle in range(math.floor((first - start) / span), math.ceil((last - start) / span)):
        mode = modifier.mode_after if cycle > 0 else modifier.mode_before
        if cycle == 0 or mode == "NONE":
            continue
        within_cycle = end - frames if mode == "MIRROR" and cycle % 2 else frames - start
        repeated = start + cycle * span + within_cycle
        found.append(repeated[(repeated >= first) & (repeated <= last)])
    return np.concatenate(found)


def _repeats(curve: FCurve) -> bool:
    """Return whether a Cycles modifier carries the curve on after its last key."""
    modifier = modifier_of(curve)
    if modifier is None or modifier.mode_after == "NONE" or modifier.use_restricted_range:
        return False
    start, end = curve.range()[:]
    return bool(end - start > _SAME_FRAME)


def _probe(curve: FCurve) -> Floats:
    """Return the curve's values at even steps from its first key to its last."""
    start, end = curve.range()[:]
    return floats([curve.evaluate(frame) for frame in np.linspace(start, end, _PROBES).tolist()])


def _moves(curve: FCurve) -> bool:
    on_keys = [curve.evaluate(frame) for frame in fcurves.key_frames(curve).tolist()]
    return bool(np.ptp([*_probe(curve), *on_keys]) > _SAME_VALUE)


def _period_of(curve: FCurve) -> float:
    """Return after how many frames a curve for which `_repeats` is true gives the same pose again."""
    start, end = curve.range()[:]
    span = float(end - start)
    modifier = modifier_of(curve)
    if modifier.mode_after == "MIRROR":
        frames = np.concatenate([np.linspace(start, end, _PROBES), fcurves.key_frames(curve)]).tolist()
        gaps = [abs(curve.evaluate(frame) - curve.evaluate(start + end - frame)) for frame in frames]
        return span if max(gaps) <= _SAME_VALUE else 2 * span
    if modifier.mode_after == "REPEAT_OFFSET" and _is_angle(curve):
        step = curve.evaluate(end) - curve.evaluate(start)
        most_cycles = modifier.cycles_after + 1 if modifier.cycles_after else _MOST_STEPS_IN_A_TURN
        for count in range(1, min(most_cycles, _MOST_STEPS_IN_A_TURN) + 1):
            if math.isfinite(step) and abs(math.remainder(count * step, math.tau)) <= _SAME_ANGLE:
                return count * span
    # Any other offset, such as a stride, never comes back. The loop then has a seam, which is reported.
    return span


def _is_angle(curve: FCurve) -> bool:
    _, name = fcurves.target_of(curve)
    return name == "rotation_euler" or (name == "rotation_axis_angle" and curve.array_index == 0)


def _is_multiple(length: float, period: float) -> bool:
    return length > period / 2 and abs(math.remainder(length, period)) <= _SAME_FRAME


def _common_period(periods: Sequence[float]) -> float | None:
    """Return the least multiple of all the periods, or None if that is too long for a loop."""
    longest = max(periods)
    distinct = set(periods)
    for count in range(1, max(int(_LONGEST_LOOP / max(longest, 1)), 1) + 1):
        if all(_is_multiple(count * longest, period) for period in distinct):
            return count * longest
    return None
