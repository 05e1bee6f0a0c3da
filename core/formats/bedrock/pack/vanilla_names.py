"""What the game itself supplies, so that a pack can use it without holding it."""

from functools import cache
from pathlib import Path

UNLISTED_TEXTURES = tuple(f"textures/{name}/" for name in ("blocks", "items", "particle", "environment", "ui", "trims"))
"""The game's folders whose contents are not on the list."""


def is_supplied(name: str) -> bool:
    """`name` is a geometry, animation or controller, or a texture's path without its extension."""
    return name.lower() in _names()


@cache
def _names() -> frozenset[str]:
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return frozenset(prefix + ending for prefix, *endings in rows for ending in endings)
