"""Molang's `math.` functions.

Angles are in degrees. A random function returns its average, so that a preview is the same every time.
"""

import math
from collections.abc import Callable
from functools import partial

from ..linalg import easing


def _min_angle(angle: float) -> float:
    """Return the same angle within -180 to 180 degrees."""
    return (angle + 180) % 360 - 180


def _ease(shape: str, mode: str, start: float, end: float, t: float) -> float:
    """Return the value at the fraction `t` of an eased move from `start` to `end`."""
    return start + (end - start) * easing.eased(easing.MOLANG_CURVES[shape], mode, t)


MATH: dict[str, Callable[..., float]] = {
    "abs": abs,
    "acos": lambda x: math.degrees(math.acos(x)),
    "asin": lambda x: math.degrees(math.asin(x)),
    "atan": lambda x: math.degrees(math.atan(x)),
    "atan2": lambda y, x: math.degrees(math.atan2(y, x)),
    "ceil": math.ceil,
    "clamp": lambda x, low, high: min(max(x, low), high),
    "copy_sign": math.copysign,
    "cos": lambda x: math.cos(math.radians(x)),
    "die_roll": lambda count, low, high: count * (low + high) / 2,
    "die_roll_integer": lambda count, low, high: math.floor(count * (low + high) / 2),
    "exp": math.exp,
    "floor": math.floor,
    "hermite_blend": lambda t: 3 * t**2 - 2 * t**3,
    "inverse_lerp": lambda start, end, x: (x - start) / (end - start),
    "lerp": lambda start, end, t: start + (end - start) * t,
    "lerprotate": lambda start, end, t: start + _min_angle(end - start) * t,
    "ln": lambda x: math.log(x),
    "max": lambda a, b: max(a, b),
    "min": lambda a, b: min(a, b),
    "min_angle": _min_angle,
    "mod": math.fmod,
    "pi": lambda: math.pi,
    "pow": math.pow,
    "random": lambda low, high: (low + high) / 2,
    "random_integer": lambda low, high: math.floor((low + high) / 2),
    "round": lambda x: math.copysign(math.floor(abs(x) + 0.5), x),
    "sign": lambda x: -1 if x < 0 else 1,
    "sin": lambda x: math.sin(math.radians(x)),
    "sqrt": math.sqrt,
    "trunc": math.trunc,
    **{f"ease_{mode}_{shape}": partial(_ease, shape, mode) for shape in easing.MOLANG_CURVES for mode in easing.MODES},
}
"""The functions, by their names after "math.".

`lint` counts each one's parameters, so a built-in that takes a varying number of arguments is wrapped in a lambda.
"""
