"""The files of an Epic Fight or TiedUp pack, by what they are and by their id."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ....files import file_tree, json_read
from ....files.json_node import Node
from ....report.findings import BlockrigError, Finding
from ..dialects import EPIC_FIGHT, TIEDUP, Dialect
from ..model.biped import BIPED

_KINDS = {
    "layer": r"animmodels/animations/((?:.+/)?)data/([^/]+)",
    "first person": r"animmodels/animations/((?:.+/)?)pov/([^/]+)",
    "clip": r"animmodels/animations/(.+)",
    "mask": r"animmodels/joint_mask/(?:.+/)?([^/]+)",
    "mesh": r"(?:anim)?models/(.+)",
    "item": r"tiedup_items/(.+)",
    "motion": r"tiedup/living_motions/(.+)",
}
_FOLDER = re.compile(r"(.*/)?(assets|data)/([^/]+)/((?:animmodels|models|tiedup_items|tiedup|textures)/.+)")


@dataclass(frozen=True)
class Place:
    kind: str
    identifier: str
    """For a sub-file, its clip's."""
    top: str
    root: Path


def place_of(path: Path) -> Place | None:
    if not (match := _FOLDER.fullmatch(path.absolute().as_posix())):
        return None
    root, top, namespace, rest = match.groups()
    for kind, pattern in _KINDS.items():
        if found := re.fullmatch(rf"{pattern}\.json", rest):
            return Place(kind, f"{namespace}:{''.join(found.groups())}", top, Path(root))
    return Place("other", f"{namespace}:{rest}", top, Path(root))


class JavaPack:
    def __init__(self, tree: file_tree.Tree) -> None:
        self.files: dict[tuple[str, str], dict[str, file_tree.PackFile]] = {}
        """By kind and id, then by assets or data."""
        for file in tree.values():
            if place := place_of(file.path):
                self.files.setdefault((place.kind, place.identifier), {})[place.top] = file
        self.namespaces = {identifier.partition(":")[0] for _, identifier in self.files}
        self.passed_over: list[Finding] = []
        self.document = cache(self._document)

    @classmethod
    def around(cls, path: Path) -> "JavaPack":
        place = place_of(path)
        return cls(file_tree.files_of(place.root, ("assets", "data")) if place else {})

    def identifiers(self, kind: str) -> list[str]:
        return [identifier for each, identifier in self.files if each == kind]

    def file(self, kind: str, identifier: str) -> file_tree.PackFile | None:
        return next(iter(self.files.get((kind, identifier), {}).values()), None)

    def joints_of(self, armature: str) -> list[str]:
        """Empty if they are not known."""
        if armature in (EPIC_FIGHT.biped, TIEDUP.biped):
            return list(BIPED)
        return [each.value for each in self.document("mesh", armature)["armature"]["joints"].texts()]

    def likely_dialect(self, clip_id: str) -> Dialect:
        return TIEDUP if self.identifiers("item") or "/" not in clip_id else EPIC_FIGHT

    def _document(self, kind: str, identifier: str) -> Node:
        """Empty if it is missing or unreadable."""
        try:
            if file := self.file(kind, identifier):
                return file.document()
        except BlockrigError as error:
            self.passed_over += json_read.passed_over(error)
        return Node(None, json_read.NOWHERE)
