"""Reads the text files that list the names which a game knows."""

from collections import defaultdict
from functools import cache
from pathlib import Path


@cache
def sections_of(path: Path) -> dict[str, frozenset[str]]:
    """Return the names in each section of such a file, whose head describes its form."""
    sections: dict[str, set[str]] = defaultdict(set)
    title = ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            title = line.strip("[]")
        elif not line.startswith("#"):
            prefix, *endings = line.split()
            sections[title].update(endings if prefix == "-" else [prefix + ending for ending in endings])
    return {title: frozenset(names) for title, names in sections.items()}
