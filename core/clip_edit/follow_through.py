"""Lets the tip of a bone trail behind its place, on a damped spring.

The spring is solved for all frequencies at once, so a loop is steady from its first frame, and no step size matters.
"""

from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Floats, lengths

_SECONDS_TO_SETTLE = 6
_DRAG = 1.5
"""How strongly the air holds the tip back, per second."""
_WIDEST = 0.8
"""The farthest that the tip gets from its place, as a share of the bone's length."""


@dataclass(frozen=True)
class Spring:
    """How a bone sways."""

    frequency: float
    """The swings in a second."""
    damping: float
    """From 0, which swings for ever, to 1, which does not overshoot."""
    strength: float


def lag_of(path: Floats, fps: float, loops: bool, length: float, spring: Spring) -> Floats:
    """Return how far a tip is from its `path`, which has its place on evenly spaced frames, of shape (frames, 3).

    The last frame of a loop is its first one again, although the body may have travelled.
    """
    if len(path) < 3:
        return np.zeros_like(path)
    speeds = np.diff(path, axis=0) * fps
    count = len(speeds) if loops else len(speeds) + round(_SECONDS_TO_SETTLE * fps)
    rates = 2j * np.pi * np.fft.rfftfreq(count, 1 / fps)
    own = 2 * np.pi * spring.frequency
    response = -(rates + _DRAG) / (rates**2 + 2 * spring.damping * own * rates + own**2)
    # Each speed is that of half a frame later.
    response *= np.exp(-rates / fps / 2)
    lag = np.fft.irfft(np.fft.rfft(speeds, count, axis=0) * response[:, None], count, axis=0)
    lag = spring.strength * lag[np.arange(len(path)) % count]
    sizes = np.maximum(lengths(lag), 1e-12)[:, None]
    return np.asarray(lag / sizes * _WIDEST * length * np.tanh(sizes / (_WIDEST * length)))
