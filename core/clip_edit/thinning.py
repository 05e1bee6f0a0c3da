"""Chooses few keys for a channel, all on the frames that it was sampled on, so that they are easy to edit."""

import numpy as np

from ..linalg.arrays import Floats, Ints, lengths


def needed_keys(frames: Floats, values: Floats, tolerance: float) -> Ints:
    """Return the samples between which straight lines stay within `tolerance` of `values`, of shape (frames, n)."""
    if lengths(values - values[0]).max() <= tolerance / 10:
        return np.zeros(1, dtype=np.int64)
    is_key = np.zeros(len(frames), dtype=bool)
    is_key[[0, -1]] = True
    while True:
        keys = np.flatnonzero(is_key)
        played = np.column_stack([np.interp(frames, frames[keys], column[keys]) for column in values.T])
        errors = lengths(played - values)
        # Each line gets a key where it is worst, all in one round.
        worst_of_line = np.maximum.reduceat(errors, keys)[np.cumsum(is_key) - 1]
        is_new = (errors > tolerance) & (errors == worst_of_line)
        if not is_new.any():
            return keys
        is_key |= is_new
