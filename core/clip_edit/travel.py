"""Tells a body's travel from its sway."""

import numpy as np

from ..linalg.arrays import Floats, interpolated, lengths

_SECONDS_OF_SWAY = 0.5
_STEPS = 21


def sway_of(path: Floats, times: Floats, widest: float) -> Floats:
    """Return what is left of a path, of shape (times, 3), once its travel is taken out. It starts and ends at zero.

    It never gets farther from zero than `widest`.
    """
    if len(times) < 2:
        return np.zeros_like(path)
    # Mirrored through its ends, a path has an average that passes through them.
    all_times = np.concatenate([2 * times[0] - times[:0:-1], times, 2 * times[-1] - times[-2::-1]])
    whole = np.concatenate([2 * path[0] - path[:0:-1], path, 2 * path[-1] - path[-2::-1]])
    shifts = np.linspace(-1, 1, _STEPS) * min(_SECONDS_OF_SWAY, times[-1] - times[0])
    sway = path - np.mean([interpolated(times + shift, all_times, whole) for shift in shifts], axis=0)
    sizes = np.maximum(lengths(sway), 1e-12)[:, None]
    return np.asarray(sway * widest * np.tanh(sizes / widest) / sizes)
