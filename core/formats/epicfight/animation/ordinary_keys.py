"""Reads the keys of a well-formed track in one go."""

from itertools import chain
from typing import Any

import numpy as np

from ....files.json_node import Node, as_number
from ....linalg.arrays import Floats, floats, lengths


def ordinary_keys(track: Node) -> tuple[Floats, Floats] | None:
    """Return a track's times and keys if nothing is odd about them, or else None.

    A mod has a million keys, so only the tracks for which this fails are read key by key, to find the culprit.
    """
    times, keys = track["time"].value, track["transform"].value
    if not (isinstance(times, list) and isinstance(keys, list) and keys and len(times) == len(keys)):
        return None
    time_table = _table([times], len(times))
    if time_table is None:
        return None
    if not all(isinstance(key, dict) for key in keys):
        matrices = _table(keys, 16)
        return None if matrices is None else (time_table[0], matrices.reshape(-1, 4, 4))
    location, rotation, scale = (
        _table([key.get(name) for key in keys], width) for name, width in (("loc", 3), ("rot", 4), ("sca", 3))
    )
    if location is None or rotation is None or scale is None or not lengths(rotation).all():
        return None
    return time_table[0], np.hstack([location, rotation / lengths(rotation)[:, None], scale])


def _table(rows: list[Any], width: int) -> Floats | None:
    if set(map(type, rows)) != {list} or set(map(len, rows)) != {width}:
        return None
    numbers = list(chain.from_iterable(rows))
    if not set(map(type, numbers)) <= {int, float} or None in (as_number(min(numbers)), as_number(max(numbers))):
        return None
    return floats(numbers).reshape(-1, width)
