"""What the fitter asks of a file format, and what it hands over."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ..files.json_read import Json
from ..linalg.arrays import Flags, Floats

Player = Callable[[Floats], Floats]
"""Gives values at any times."""


@dataclass(frozen=True, eq=False)
class Track:
    times: Floats
    """Rounded, rising, and including both ends of the clip."""
    values: Floats
    steps: Flags
    """True for a key that follows the one before it in an instant."""


class JointTracks(NamedTuple):
    """Relative to the parent joint, rest pose included. Positions are in blocks, along Blender's axes."""

    position: Track
    rotation: Track
    scale: Track


class Encoding(Protocol):
    shares_times: bool
    """Whether a joint's three channels are keyed together."""
    tick: float | None
    """Seconds between the only times at which keys may sit."""

    def rotation_values(self, quaternions: Floats) -> Floats:
        """The continuous values, by sample and joint, that the game interpolates linearly."""

    def as_quaternions(self, values: Floats) -> Floats: ...

    def write(self, tracks: list[JointTracks]) -> Json: ...

    def player(self, written: Json) -> Player:
        """The game's model-space pose of each joint's frame as planes, from the written numbers alone."""

    def count_keys(self, written: Json) -> int: ...


def extra_decimals(tolerance: float) -> int:
    """How many digits a tolerance in degrees needs beyond the usual ones."""
    return (tolerance < 0.2) + (tolerance < 0.02)
