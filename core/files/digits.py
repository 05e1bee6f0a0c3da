"""Writes a table of numbers as text, all at once. Python's own way, number by number, takes over twice as long."""

from collections.abc import Sequence

import numpy as np

from ..linalg.arrays import Floats

_NOTHING = 0
_ZERO, _POINT, _MINUS = b"0.-"


def table_text(table: Floats, decimals: int, separators: Sequence[str]) -> str | None:
    """Each row's numbers, with a separator before each and one after the last. No number has a needless zero.

    None if one is not finite, or has more digits than a float holds.
    """
    scaled = np.rint(table.T * 10.0**decimals)
    sizes = np.abs(scaled)
    if not (largest := sizes.max(initial=0)) < 1e15:
        return None
    whole = max(len(str(int(largest))) - decimals, 1)
    units = 10.0 ** np.arange(whole + decimals, -1, -1)[:, None, None]
    leading = np.floor(sizes / units)
    digits = (leading[1:] - 10 * leading[:-1] + _ZERO).astype(np.uint8)
    has_more = sizes > leading[whole:-1] * units[whole:-1]
    digits[: whole - 1] *= leading[1:whole] > 0
    digits[whole:] *= has_more

    # By column, character and row; what a short number or separator leaves free is squeezed out at the end.
    room = max(map(len, separators))
    text = np.full((len(separators), room + 2 + len(digits), len(table)), _NOTHING, dtype=np.uint8)
    text[:, :room] = np.array(separators, dtype=f"S{room}").view(np.uint8).reshape(-1, room, 1)
    numbers = text[:-1, room:].swapaxes(0, 1)
    numbers[0], numbers[whole + 1] = (scaled < 0) * _MINUS, has_more.any(axis=0) * _POINT
    numbers[1 : whole + 1], numbers[whole + 2 :] = digits[:whole], digits[whole:]
    return text.transpose(2, 0, 1).tobytes().translate(None, bytes([_NOTHING])).decode()
