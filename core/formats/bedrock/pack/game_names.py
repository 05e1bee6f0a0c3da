"""The names that Bedrock and GeckoLib know without any pack, in this release or in an earlier one."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ....molang.language import GECKOLIB_QUERIES
from ...name_lists import sections_of
from .vanilla_names import supplied_names

_FILE = Path(__file__).with_suffix(".txt")
_STRING = re.compile(r"'[^']*'")
_QUERY = re.compile(r"(?<![\w.])(?:q|query)\.(\w+)")


def queries(for_mod: bool) -> frozenset[str]:
    """Return the queries of GeckoLib or of Bedrock, such as "query.is_sitting"."""
    return GECKOLIB_QUERIES if for_mod else _sections()["query"]


def unknown_queries(molang: str, for_mod: bool) -> Iterator[str]:
    """Yield the full name of each query in the text that the game lacks. The text need not be valid Molang."""
    for member in dict.fromkeys(_QUERY.findall(_STRING.sub("", molang).lower())):
        if f"query.{member}" not in queries(for_mod):
            yield f"query.{member}"


@cache
def names_in(folder: str) -> frozenset[str]:
    """Return the lower-case names that the game has of what a pack defines in this folder, such as "particles"."""
    sections = {"materials": "material", "sounds": "sound", "particles": "particle"}
    if folder in sections:
        return _sections()[sections[folder]]
    prefix = {
        "models": "geometry.",
        "animations": "animation.",
        "animation_controllers": "controller.animation.",
        "render_controllers": "controller.render.",
        "textures": "textures/",
    }[folder]
    return frozenset(name for name in (*supplied_names(), *_sections()["other"]) if name.startswith(prefix))


def behavior_names(kind: str) -> frozenset[str]:
    """Return the game's names of one kind that a behaviour pack uses, in lower case.

    The kinds are "item", "biome" for the tags of biomes, "component" for those of entities, "item component",
    "block component", "loot" for the paths of loot tables, and "icon" and "terrain" for the names in the two atlases.
    """
    return _sections()[kind]


def _sections() -> dict[str, frozenset[str]]:
    return sections_of(_FILE)
