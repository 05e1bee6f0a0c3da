"""The names of what the game itself supplies, which a pack can use without holding it."""

from functools import cache
from pathlib import Path


def is_supplied(name: str) -> bool:
    """Return whether the game has a geometry, animation or controller of this name, or a texture at this path."""
    return name.lower() in supplied_names()


@cache
def supplied_names() -> frozenset[str]:
    """Return the names in `vanilla_names.txt`. Each of its lines has a prefix, and then the endings that follow it."""
    names: set[str] = set()
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            prefix, *endings = line.split()
            names.update(prefix + ending for ending in endings)
    return frozenset(names)
