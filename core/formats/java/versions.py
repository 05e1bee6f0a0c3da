"""The versions of the game, and the rules that differ between them. Enabling the add-on loads this module."""

from dataclasses import dataclass
from enum import IntEnum

from ...targets import GAME_VERSIONS

DEFAULT = "1.21.11"
_PACK_FORMATS = {
    "1.16.5": 6,
    "1.17.1": 7,
    "1.18.2": 8,
    "1.19.2": 9,
    "1.19.3": 12,
    "1.19.4": 13,
    "1.20.1": 15,
    "1.20.2": 18,
    "1.20.4": 22,
    "1.20.6": 32,
    "1.21": 34,
    "1.21.2": 42,
    "1.21.4": 46,
    "1.21.5": 55,
    "1.21.6": 63,
    "1.21.7": 64,
    "1.21.9": 69,
    "1.21.11": 75,
    "26.1": 84,
    "26.2": 88,
    "26.3": 97,
}
"""The format of a resource pack, by the first of the known versions that has it."""


class Turning(IntEnum):
    """How freely an element turns."""

    IN_STEPS = 0
    """About one axis, by a multiple of 22.5° up to 45°."""
    ABOUT_ONE_AXIS = 1
    """By any angle up to 45°."""
    FREELY = 2


FIRST_WITH = {Turning.ABOUT_ONE_AXIS: "1.21.6", Turning.FREELY: "1.21.11"}


def _parts(name: str) -> tuple[int, ...]:
    return tuple(map(int, name.split(".")))


@dataclass(frozen=True)
class GameVersion:
    """One of `GAME_VERSIONS`."""

    name: str

    def is_from(self, name: str) -> bool:
        """Return whether this is that version or a later one."""
        return _parts(self.name) >= _parts(name)

    @property
    def number(self) -> int:
        """The number that a .blend stores."""
        major, minor, patch = (*_parts(self.name), 0)[:3]
        return major * 10_000 + minor * 100 + patch

    @property
    def pack_format(self) -> int:
        """The format of its resource packs."""
        return max(number for name, number in _PACK_FORMATS.items() if self.is_from(name))

    @property
    def turning(self) -> Turning:
        """How freely its elements turn."""
        return max((each for each, first in FIRST_WITH.items() if self.is_from(first)), default=Turning.IN_STEPS)

    @property
    def has_item_definitions(self) -> bool:
        """Whether the files in `items` choose an item's model. Before, overrides did."""
        return self.is_from("1.21.4")


def version_with(pack_format: float) -> GameVersion:
    """Return the last version whose packs have no higher format than this, or else the first."""
    versions = list(map(GameVersion, GAME_VERSIONS))
    return next((each for each in reversed(versions) if each.pack_format <= pack_format), versions[0])
