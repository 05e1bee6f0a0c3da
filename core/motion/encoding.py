"""The interface between the fitter and a file format: the keys that it hands over, and what it asks in return."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ..files.json_read import Json
from ..linalg.arrays import Flags, Floats

Player = Callable[[Floats], Floats]
"""A function that takes an array of times in seconds, and returns the values or the poses at those times."""


@dataclass(frozen=True, eq=False)
class Track:
    """The linear keys of one channel of one joint."""

    times: Floats
    """The rising times in seconds, already rounded for the file. Both ends of the clip are among them."""
    values: Floats
    """The values, with shape (keys, components)."""
    steps: Flags
    """For each key, whether the channel jumps to it from the key just before it."""


class JointTracks(NamedTuple):
    """The keys of one joint, relative to its parent joint. The rest pose is included, not subtracted."""

    position: Track
    """Blocks, with the components in Blender's order."""
    rotation: Track
    """Values of the kind that `Encoding.rotation_values` returns."""
    scale: Track


class Encoding(Protocol):
    """How one format writes the keys of one clip, and how its game plays them."""

    shares_times: bool
    """Whether a joint's position, rotation and scale must have their keys at the same times."""
    tick: float | None
    """If keys may lie only on the multiples of some duration, that duration in seconds."""

    def rotation_values(self, quaternions: Floats) -> Floats:
        """Return the values that the game interpolates linearly, for local rotations of shape (samples, joints, 4).

        They are either quaternions again, or Bedrock's Euler angles in degrees with shape (samples, joints, 3). They
        must be continuous over the samples.
        """

    def as_quaternions(self, values: Floats) -> Floats:
        """Return unit quaternions of shape (..., 4) for values of the kind that `rotation_values` returns."""

    def write(self, tracks: list[JointTracks]) -> Json:
        """Return the clip as it will stand in the file, given the tracks of each joint of the skeleton."""

    def player(self, written: Json) -> Player:
        """Return a function that gives a stack of the joints' poses in model space, as the game would show them.

        It must use only the numbers in `written`, so that the measured error includes their rounding.
        """

    def count_keys(self, written: Json) -> int:
        """Return the number of keys in the written clip, for the report."""


def extra_decimals(tolerance: float) -> int:
    """Return how many more decimals than usual the written values need for a tolerance of so many degrees."""
    if tolerance < 0.02:
        return 2
    if tolerance < 0.2:
        return 1
    return 0
