"""Reads a .toy file."""

from dataclasses import dataclass

from ...files.json_node import Node
from ...linalg.arrays import Floats, floats


@dataclass(frozen=True)
class Toy:
    """The content of one file, in Blender's axes and units."""

    heads: dict[str, Floats]
    """The head of each bone, by its name."""
    clips: dict[str, Floats]
    """The keys of each clip, with shape (keys, 4): a time in seconds, and the offset of the first bone."""


def read_toy(document: Node) -> Toy:
    """Return the bones and clips of a file, or raise for a wrong value."""
    heads = {name: floats(head.numbers(3)) for name, head in document["heads"].members()}
    clips = {name: floats([key.numbers(4) for key in keys.items()]) for name, keys in document["clips"].members()}
    return Toy(heads, clips)
