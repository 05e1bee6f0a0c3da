"""Tells the formats apart. Import, check and preview all ask here, so that they agree on what a file is."""

from importlib import import_module
from pathlib import Path

from .. import sources
from ..report.findings import BlockrigError
from .source import Certainty, Input, Match, Source


def source_of(family: str) -> Source:
    """Return the source of a family, which is imported on first use."""
    source: Source = import_module(f".{family}.source", __package__).SOURCE
    return source


def identify(candidate: Input) -> list[Match]:
    """Return the matches for an input, with the surest first. The list is empty if no family knows the input.

    A file has at most one match. A folder or an archive has one for each family that has files in it. Of two equally
    sure sources, the one that is earlier in the table comes first. Raise `BlockrigError` if the input cannot be read.
    """
    matches = []
    errors = []
    for row in sources.SOURCES:
        try:
            match = source_of(row.family).identify(candidate)
        except BlockrigError as error:
            # The file is no JSON, but it may still belong to a format that is not JSON either.
            errors.append(error)
            continue
        if match:
            matches.append(match)
    if errors and not matches:
        raise errors[0]

    matches.sort(key=lambda match: match.certainty, reverse=True)
    likely_matches = [match for match in matches if match.certainty > Certainty.GUESS]
    if candidate.is_tree and likely_matches:
        return likely_matches
    return matches[:1]


def is_blend(path: Path) -> bool:
    """Return whether the path is named like a .blend file, or like one of its backups such as .blend1."""
    return path.suffix.lower().rstrip("0123456789") == ".blend"
