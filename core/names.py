"""Makes Blender's names legal for Minecraft's identifiers and for files, and finds an identifier by a short name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import TypeVar

from .report import codes
from .report.findings import BlockrigError, Finding, Report
from .report.templates import listed

_Item = TypeVar("_Item")

_NAMESPACE = re.compile(r"[a-z0-9_.-]*[a-z0-9_][a-z0-9_.-]*")
_PATH_PART = r"[a-z0-9_][a-z0-9_.-]*"
_GAME_ID = re.compile(rf"{_PATH_PART}:({_PATH_PART}/)*{_PATH_PART}")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")
_LONGEST_NAME = 100
_MOST_LISTED = 12


def legal(name: str, fallback: str, dots: bool = True) -> str:
    """Return `name` in lower-case letters, digits, underscores and, with `dots`, dots.

    The result is safe as a file name on every system. If nothing is left of the name, it is `fallback`.
    """
    decomposed = unicodedata.normalize("NFKD", name.casefold())
    text = "".join(_as_ascii(character) for character in decomposed if not unicodedata.combining(character))
    text = re.sub(r"[^a-z0-9_.]+" if dots else r"[^a-z0-9_]+", "_", text)
    text = re.sub(r"\.{2,}", ".", text)[:_LONGEST_NAME].strip("._")
    return _WINDOWS_DEVICE.sub(r"\1_", text) or fallback


def has_coded_letters(name: str) -> bool:
    """Return whether `legal` writes a letter of this name as its code point, as it does for Cyrillic or Chinese."""
    decomposed = unicodedata.normalize("NFKD", name.casefold())
    return any(_as_ascii(character) != character for character in decomposed)


def _as_ascii(character: str) -> str:
    """Return a letter of another script as its code point, which keeps such names apart from one another."""
    if character.isalnum() and not character.isascii():
        return f"u{ord(character):x}"
    return character


def is_namespace(text: str) -> bool:
    """Return whether Minecraft accepts `text` as a namespace."""
    return _NAMESPACE.fullmatch(text) is not None


def is_game_id(text: str) -> bool:
    """Return whether `text` is an id of the form namespace:path, with no part that could lead out of a folder."""
    return _GAME_ID.fullmatch(text) is not None


def qualified(identifier: str, namespace: str) -> str:
    """Return the identifier with `namespace` before it, unless it has a namespace already."""
    return identifier if ":" in identifier else f"{namespace}:{identifier}"


def clashes(items: Iterable[_Item], name_of: Callable[[_Item], str]) -> list[list[_Item]]:
    """Return each group of two or more items that `name_of` gives the same name."""
    groups = defaultdict(list)
    for item in items:
        groups[name_of(item)].append(item)
    return [group for group in groups.values() if len(group) > 1]


def last_part(identifier: str) -> str:
    """Return what follows the last dot, colon or slash, such as "walk" for "animation.fox.walk"."""
    return re.split("[.:/]", identifier)[-1]


def pick(kind: str, wanted: str | None, options: Collection[str], where: Path) -> str:
    """Return the one of the `options` that the user `wanted`, or the only one if they named none.

    `kind` is "clip", "entity", or any word for a model. Letter case does not count, and the name's prefix may be left
    out. If there is no single match in the file or pack `where`, raise with the choices.
    """
    matches = _matching(wanted, options) if wanted else list(options)
    if len(matches) == 1:
        return matches[0]
    choices = matches or list(options)
    if matches:
        finding = _several_choices(kind, choices, where)
    elif kind == "clip":
        finding = _missing_clip(wanted, choices, where)
    else:
        finding = _missing_model(kind, wanted, choices, where)
    raise BlockrigError(Report(findings=[finding], choices=choices))


def _matching(wanted: str, options: Collection[str]) -> list[str]:
    """Return the options that are `wanted` in full, or else without their prefix, or else in their last part."""
    for shorten in (str, _without_prefix, last_part):
        matches = [option for option in options if shorten(option).lower() == wanted.lower()]
        if matches:
            return matches
    return []


def _without_prefix(identifier: str) -> str:
    return re.split("[.:]", identifier, maxsplit=1)[-1]


def _several_choices(kind: str, choices: list[str], where: Path) -> Finding:
    if kind == "clip":
        template = "There is more than one clip: {choices}."
        remedy = "Choose one with --clip."
    elif kind == "entity":
        template = "There is more than one entity: {choices}."
        remedy = "Choose one with --entity, or in the import dialog."
    else:
        template = "There is more than one model: {choices}."
        remedy = "Choose one with --geometry, or in the import dialog."
    return codes.SEVERAL_CHOICES(
        template, args={"choices": listed(choices, _MOST_LISTED)}, remedy=remedy, file=str(where)
    )


def _missing_clip(wanted: str | None, choices: list[str], where: Path) -> Finding:
    if choices:
        template = 'There is no clip "{wanted}", only {choices}.'
    else:
        template = "There is no clip here."
    args = {"wanted": wanted, "choices": listed(choices, _MOST_LISTED)}
    return codes.UNKNOWN_ACTION(template, args=args, remedy="Name a clip that is there with --clip.", file=str(where))


def _missing_model(kind: str, wanted: str | None, choices: list[str], where: Path) -> Finding:
    if kind == "entity" and choices:
        template = 'There is no entity "{wanted}", only {choices}.'
    elif kind == "entity":
        template = "There is no entity here."
    elif choices:
        template = 'There is no model "{wanted}", only {choices}.'
    else:
        template = "There is no model here."
    remedy = "Name an entity that is there, or add the pack that has it." if kind == "entity" else None
    args = {"wanted": wanted, "choices": listed(choices, _MOST_LISTED)}
    return codes.MISSING_GEOMETRY(template, args=args, remedy=remedy, file=str(where))


def new_root_name(taken: list[str]) -> str:
    """Return "Root", with as many underscores after it as make it differ from the `taken` names."""
    lowered = {name.lower() for name in taken}
    name = "Root"
    while name.lower() in lowered:
        name += "_"
    return name
