"""Blender's names, made legal for Minecraft's identifiers and for file names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

_Item = TypeVar("_Item")

_NAMESPACE = re.compile(r"[a-z0-9_.-]*[a-z0-9_][a-z0-9_.-]*")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")
_LONGEST = 100


def legal(name: str, fallback: str, dots: bool = True) -> str:
    """Lower-case letters, digits, `_` and perhaps `.`. Never empty, and never a way out of a folder."""
    letters = (part for part in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(part))
    # Code points keep names in other scripts apart from one another.
    text = "".join(f"u{ord(part):x}" if part.isalnum() and not part.isascii() else part for part in letters)
    text = re.sub(r"[^a-z0-9_.]+" if dots else r"[^a-z0-9_]+", "_", text)
    text = re.sub(r"\.{2,}", ".", text)[:_LONGEST].strip("._")
    return _WINDOWS_DEVICE.sub(r"\1_", text) or fallback


def is_namespace(text: str) -> bool:
    return _NAMESPACE.fullmatch(text) is not None


def clashes(items: Iterable[_Item], name_of: Callable[[_Item], str]) -> list[list[_Item]]:
    """The groups of items that would share a name."""
    groups = defaultdict(list)
    for item in items:
        groups[name_of(item)].append(item)
    return [group for group in groups.values() if len(group) > 1]
