"""The JSON text of numbers. Small ones are written out in full, without an exponent."""

import json
import re

import numpy as np

from .arrays import Floats, floats, rounded

_SMALL_NUMBER = re.compile(r"\d(?:\.\d++)?+e-\d++")
_QUICK_DIGITS = 14
_NUMBER_FORMAT = f"%.{_QUICK_DIGITS}g"
"""For a number of at most that many digits, this gives the same text as the `json` module in half the time."""


def one_line_of_numbers(value: float | list[float]) -> str:
    """Return the text of a number or a list of numbers. Raise `ValueError` for one that is not finite."""
    return without_exponents(json.dumps(value, allow_nan=False))


def vector_pattern(length: int) -> str:
    """Return the pattern that `filled` turns into a list of so many numbers."""
    return "[" + ", ".join([_NUMBER_FORMAT] * length) + "]"


def filled(pattern: str, values: Floats, decimals: int) -> str:
    """Return a pattern that is made of `vector_pattern`s, with the rounded `values` in their places."""
    if np.abs(values).max(initial=0) < 10.0 ** (_QUICK_DIGITS - decimals):
        # Adding zero turns -0 into 0.
        return without_exponents(pattern % tuple((floats(values).round(decimals) + 0.0).ravel().tolist()))
    return pattern.replace(_NUMBER_FORMAT, "%s") % tuple(map(one_line_of_numbers, rounded(values.ravel(), decimals)))


def without_exponents(text: str) -> str:
    """Return a text of numbers with each small one, such as 1e-05, written out."""
    if "e-" not in text:
        return text
    return _SMALL_NUMBER.sub(lambda number: np.format_float_positional(float(number[0])), text)
