"""Easing curves from 0 to 1, as Molang and GeckoLib define them."""

import math
from collections.abc import Callable

Curve = Callable[[float], float]
MODES = ("in", "out", "in_out")
_OVERSHOOT = 1.70158


def eased(ease_in: Curve, mode: str, t: float) -> float:
    if mode == "in":
        return ease_in(t)
    if mode == "out":
        return 1 - ease_in(1 - t)
    return ease_in(2 * t) / 2 if t < 0.5 else 1 - ease_in(2 - 2 * t) / 2


def back(t: float, amount: float = 1.0) -> float:
    return t * t * ((amount * _OVERSHOOT + 1) * t - amount * _OVERSHOOT)


def bounce(t: float, height: float) -> float:
    """Rises, then bounces three times, each `height` times as high as the last."""
    arcs = ((121 / 4, 6 / 11), (121, 9 / 11), (484, 10.5 / 11))
    drops = (height ** (count + 1) * (1 - width * (t - middle) ** 2) for count, (width, middle) in enumerate(arcs))
    return min(121 / 16 * t * t, *(1 - drop for drop in drops))


PLAIN: dict[str, Curve] = {
    "sine": lambda t: 1 - math.cos(t * math.pi / 2),
    "quad": lambda t: t**2,
    "cubic": lambda t: t**3,
    "quart": lambda t: t**4,
    "quint": lambda t: t**5,
    "circ": lambda t: 1 - math.sqrt(max(1 - t * t, 0)),
}
"""The same everywhere, and in Blender too."""

MOLANG: dict[str, Curve] = PLAIN | {
    "expo": lambda t: math.pow(2, 10 * t - 10) if t else 0.0,
    "back": back,
    "elastic": lambda t: -math.pow(2, 10 * t - 10) * math.sin((10 * t - 10.75) * math.tau / 3) if t else 0.0,
    "bounce": lambda t: 1 - bounce(1 - t, 0.25),
}


def geckolib_curve(shape: str, argument: float | None) -> Curve | None:
    curves: dict[str, Curve] = PLAIN | {
        "expo": lambda t: math.pow(2, 10 * t - 10),
        "back": lambda t: back(t, 1.0 if argument is None else argument),
        "elastic": lambda t: (
            1 - math.cos(t * math.pi / 2) ** 3 * math.cos(t * math.pi * (1.0 if argument is None else argument))
        ),
        "bounce": lambda t: bounce(t, 0.5 if argument is None else argument),
        "step": lambda t: min(math.floor(t * (steps := max(int(argument or 2), 2))), steps - 1) / steps,
    }
    return curves.get(shape)
