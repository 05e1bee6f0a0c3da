"""Checks JSON files, anyone's, for what would keep a game from loading them."""

from collections.abc import Callable, Iterator
from pathlib import Path

from . import codes, jsontext
from .bedrock import check as bedrock
from .bedrock.files import GEOMETRIES
from .epicfight import check as epicfight
from .findings import BlockrigError, Finding, Report
from .jsonnode import Node

_Check = Callable[[Node], Iterator[Finding]]


def is_blend(path: Path) -> bool:
    return path.suffix.lower().rstrip("0123456789") == ".blend"


def check_path(path: Path) -> Report:
    """One file, or every JSON file below a folder."""
    report = Report()
    files = sorted(each for each in path.rglob("*.[jJ][sS][oO][nN]") if each.is_file()) if path.is_dir() else [path]
    recognised = False
    for file in files:
        try:
            document = Node(jsontext.read(file).content, file)
            for check in _checks_for(document):
                recognised = True
                for finding in check(document):
                    report.add(finding)
        except BlockrigError as error:
            report.merge(error.report)
    if report.ok and not recognised:
        report.add(codes.NOT_CHECKED("There is no model or animation here to check.", file=str(path)))
    return report


def _checks_for(document: Node) -> Iterator[_Check]:
    if document[GEOMETRIES] or any(key.startswith("geometry.") for key, _ in document.members()):
        yield bedrock.check_geometries
    if document["animations"] and document["format_version"]:
        yield bedrock.check_animations
    # A texture's .mcmeta and a pack's flipbooks also have an "animation", but never a list of tracks.
    if isinstance(document["animation"].value, list):
        yield epicfight.check_clip
    if document["armature"]:
        yield epicfight.check_armature
