"""Easing curves, as Molang and GeckoLib define them.

A curve takes the fraction of the time that has passed, from 0 to 1, and returns the fraction of the way. Each shape is
defined once, as its ease-in curve, and `eased` derives the other modes from that.
"""

import math
from collections.abc import Callable

Curve = Callable[[float], float]
MODES = ("in", "out", "in_out")

_BACK_OVERSHOOT = 1.70158
"""The customary constant of the "back" curve, with which it overshoots by a tenth."""
_BOUNCE_PARABOLAS = ((121 / 4, 6 / 11), (121, 9 / 11), (484, 10.5 / 11))
"""The steepness of each bounce, and the time of its middle."""


def eased(ease_in: Curve, mode: str, t: float) -> float:
    """Return the value at `t` of the curve `ease_in`, played in one of the `MODES`."""
    if mode == "in":
        return ease_in(t)
    if mode == "out":
        return 1 - ease_in(1 - t)
    if t < 0.5:
        return ease_in(2 * t) / 2
    return 1 - ease_in(2 - 2 * t) / 2


def _back(t: float, amount: float = 1.0) -> float:
    """Return a curve that dips below 0 before it rises. `amount` scales the overshoot constant."""
    return t * t * ((amount * _BACK_OVERSHOOT + 1) * t - amount * _BACK_OVERSHOOT)


def _bounce(t: float, height: float) -> float:
    """Return a curve that rises to 1 and bounces back three times, each time `height` times as far as before."""
    value = 121 / 16 * t * t
    for number, (steepness, middle) in enumerate(_BOUNCE_PARABOLAS, start=1):
        rebound = height**number * (1 - steepness * (t - middle) ** 2)
        value = min(value, 1 - rebound)
    return value


def _staircase(t: float, steps: int) -> float:
    return min(math.floor(t * steps), steps - 1) / steps


COMMON_CURVES: dict[str, Curve] = {
    "sine": lambda t: 1 - math.cos(t * math.pi / 2),
    "quad": lambda t: t**2,
    "cubic": lambda t: t**3,
    "quart": lambda t: t**4,
    "quint": lambda t: t**5,
    "circ": lambda t: 1 - math.sqrt(max(1 - t * t, 0)),
}
"""The ease-in curves that Molang, GeckoLib and Blender all have, by the name of their shape."""

MOLANG_CURVES: dict[str, Curve] = COMMON_CURVES | {
    "expo": lambda t: math.pow(2, 10 * t - 10) if t else 0.0,
    "back": _back,
    "elastic": lambda t: -math.pow(2, 10 * t - 10) * math.sin((10 * t - 10.75) * math.tau / 3) if t else 0.0,
    "bounce": lambda t: 1 - _bounce(1 - t, 0.25),
}
"""The ease-in curves of Molang's easing functions, by the name of their shape."""


def geckolib_curve(shape: str, argument: float | None) -> Curve | None:
    """Return GeckoLib's ease-in curve of this shape, or None if it has none.

    `argument` is the first of the key's `easingArgs`. It sets the overshoot of "back", the frequency of "elastic", the
    height of "bounce" or the number of steps of "step".
    """
    amount = 1.0 if argument is None else argument
    height = 0.5 if argument is None else argument
    curves: dict[str, Curve] = COMMON_CURVES | {
        "expo": lambda t: math.pow(2, 10 * t - 10),
        "back": lambda t: _back(t, amount),
        "elastic": lambda t: 1 - math.cos(t * math.pi / 2) ** 3 * math.cos(t * math.pi * amount),
        "bounce": lambda t: _bounce(t, height),
        "step": lambda t: _staircase(t, max(int(argument or 2), 2)),
    }
    return curves.get(shape)
