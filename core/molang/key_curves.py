"""The ways from one key to the next that Blockbench has, and that no game's file can spell."""

from dataclasses import dataclass

import numpy as np

from ..cubes import minecraft_space
from ..linalg.arrays import Floats, floats

Triple = tuple[float, ...]
THIRDS = (1 / 3, 1 / 3, 1 / 3)
_HALVINGS = 24
_SAME_ROTATION = 1e-6


@dataclass(frozen=True)
class Bezier:
    """A cubic curve for each axis. Each field has one entry for the start's handles, and one for the end's."""

    rises: tuple[Triple, Triple]
    """How far a handle's value lies above that of its key."""
    reaches: tuple[Triple, Triple] = (THIRDS, THIRDS)
    """How far a handle reaches towards the other key, as a share of the time between the two."""

    def value(self, start: Floats, end: Floats, fraction: float) -> Floats:
        """Return the value when this share of the time between the keys has passed."""
        along = floats([_parameter(first, second, fraction) for first, second in zip(*self.reaches, strict=True)])
        rest = 1 - along
        middle = 3 * along * rest * (rest * (start + self.rises[0]) + along * (end + self.rises[1]))
        return floats(rest**3 * start + middle + along**3 * end)


@dataclass(frozen=True)
class Slerp:
    """The shortest turn between the angles of two keys, each added to a bone's rest angles."""

    rest_angles: Triple

    def value(self, start: Floats, end: Floats, fraction: float) -> Floats:
        """Return the angles when this share of the time between the keys has passed."""
        first, second = minecraft_space.to_quaternions(floats([start, end]) + self.rest_angles)
        second = second if first @ second >= 0 else -second
        angle = max(float(np.arccos(min(first @ second, 1))), _SAME_ROTATION)
        turn = (np.sin((1 - fraction) * angle) * first + np.sin(fraction * angle) * second) / np.sin(angle)
        near = (start + self.rest_angles)[None]
        return floats(minecraft_space.continuous_angles(turn[None, None], near)[0, 0] - self.rest_angles)


def _parameter(first_reach: float, second_reach: float, fraction: float) -> float:
    """Return how far along a curve its time is at `fraction`. That time never falls, so halving finds it."""
    if first_reach == second_reach == THIRDS[0]:
        return fraction
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        along = (low + high) / 2
        rest = 1 - along
        time = 3 * along * rest * (rest * first_reach + along * (1 - second_reach)) + along**3
        low, high = (along, high) if time < fraction else (low, along)
    return (low + high) / 2
