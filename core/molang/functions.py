"""Molang's `math.` functions in both dialects, and the queries that only compute from their arguments.

Angles are in degrees. A random function returns its average, so that a preview is the same every time.
"""

import inspect
import math
from collections.abc import Callable
from functools import cache, partial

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
    "sign": lambda x: 1 if x > 0 else -1,
    "sin": lambda x: math.sin(math.radians(x)),
    "sqrt": math.sqrt,
    "trunc": math.trunc,
    **{f"ease_{mode}_{shape}": partial(_ease, shape, mode) for shape in easing.MOLANG_CURVES for mode in easing.MODES},
}
"""Bedrock's functions, by their names after "math.".

Their parameters are counted, so a built-in that takes a varying number of arguments is wrapped in a lambda.
"""

_NOT_IN_GECKOLIB = ("copy_sign", "ease_", "inverse_lerp", "min_angle", "sign")
GECKOLIB_MATH: dict[str, Callable[..., float]] = {
    **{name: function for name, function in MATH.items() if not name.startswith(_NOT_IN_GECKOLIB)},
    # GeckoLib turns the argument of these into radians, and leaves the result in radians.
    "acos": lambda x: math.acos(math.radians(x)),
    "asin": lambda x: math.asin(math.radians(x)),
    "atan": lambda x: math.atan(math.radians(x)),
    "lerprotate": lambda start, end, t: _min_angle(start) + _min_angle(end - start) * t,
    "random": lambda low, high=0.0: (low + high) / 2,
    "random_integer": lambda low, high=0.0: math.floor((low + high) / 2),
    "round": lambda x: math.floor(x + 0.5),
    "to_deg": math.degrees,
    "to_rad": math.radians,
}
"""GeckoLib's functions, by their names after "math."."""

RANDOM_FUNCTIONS = ("math.random", "math.random_integer", "math.die_roll", "math.die_roll_integer")

_FLOAT_EPSILON = 2**-23
"""The game's numbers have 32 bits. Its documentation prints the bound of `query.approx_eq` as 0.000000."""


def _approx_eq(first: float, second: float, *others: float) -> bool:
    return max(first, second, *others) - min(first, second, *others) <= _FLOAT_EPSILON


COMPUTED_QUERIES: dict[str, Callable[..., float]] = {
    "query.all": lambda value, first, second, *others: all(value == other for other in (first, second, *others)),
    "query.any": lambda value, first, second, *others: value in (first, second, *others),
    "query.approx_eq": _approx_eq,
    "query.count": lambda *values: len(values),
    "query.in_range": lambda value, low, high: low <= value <= high,
}
"""Bedrock's queries that need no entity, by their full names. Their arguments may be strings."""


@cache
def parameter_counts(function: Callable[..., float]) -> tuple[int, int | None]:
    """Return the fewest and the most arguments that a function takes. None stands for any number."""
    parameters = inspect.signature(function).parameters.values()
    single = [parameter for parameter in parameters if parameter.kind is not parameter.VAR_POSITIONAL]
    fewest = sum(parameter.default is parameter.empty for parameter in single)
    return fewest, len(single) if len(single) == len(parameters) else None
