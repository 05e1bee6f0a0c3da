"""Blender's names, made legal for Minecraft's identifiers and for file names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import TypeVar

from .report import codes
from .report.findings import BlockrigError, Report
from .report.templates import listed

_Item = TypeVar("_Item")

_NAMESPACE = re.compile(r"[a-z0-9_.-]*[a-z0-9_][a-z0-9_.-]*")
_PATH_PART = r"[a-z0-9_][a-z0-9_.-]*"
_GAME_ID = re.compile(rf"{_PATH_PART}:({_PATH_PART}/)*{_PATH_PART}")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")
_LONGEST = 100
_MOST_NAMED = 12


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


def is_game_id(text: str) -> bool:
    """namespace:path, with no part that could lead out of a folder."""
    return _GAME_ID.fullmatch(text) is not None


def qualified(identifier: str, namespace: str) -> str:
    return identifier if ":" in identifier else f"{namespace}:{identifier}"


def clashes(items: Iterable[_Item], name_of: Callable[[_Item], str]) -> list[list[_Item]]:
    """The groups of items that would share a name."""
    groups = defaultdict(list)
    for item in items:
        groups[name_of(item)].append(item)
    return [group for group in groups.values() if len(group) > 1]


def last_part(identifier: str) -> str:
    return re.split("[.:/]", identifier)[-1]


def pick(kind: str, wanted: str | None, options: Collection[str], where: Path) -> str:
    """The only option, or the one that is `wanted`: without its prefix if that is enough, and in any case."""
    matches = list(options)
    if wanted:
        spellings: list[Callable[[str], str]] = [str, lambda name: re.split("[.:]", name, maxsplit=1)[-1], last_part]
        by_spelling = ([name for name in options if spell(name).lower() == wanted.lower()] for spell in spellings)
        matches = next(filter(None, by_spelling), [])
    if len(matches) == 1:
        return matches[0]
    choices = list(matches or options)
    names = listed(choices[:_MOST_NAMED]) + " and more" * (len(choices) > _MOST_NAMED)
    if matches:
        finding = codes.SEVERAL_CHOICES(f"There is more than one {kind}: {names}.", file=str(where))
    else:
        message = f'There is no {kind} "{wanted}", only {names}.' if choices else f"There is no {kind} here."
        finding = (codes.UNKNOWN_ACTION if kind == "clip" else codes.MISSING_GEOMETRY)(message, file=str(where))
    raise BlockrigError(Report(findings=[finding], choices=choices))


def new_root_name(taken: list[str]) -> str:
    """Return "Root", with as many underscores after it as make it differ from the `taken` names."""
    lowered = {name.lower() for name in taken}
    return next(name for count in range(len(taken) + 1) if (name := "Root" + "_" * count).lower() not in lowered)
