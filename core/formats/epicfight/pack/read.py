"""Finds the files of an Epic Fight or TiedUp pack by their kind and their id."""

import re
from dataclasses import dataclass
from pathlib import Path

from ....files import file_tree, json_read
from ....files.json_node import Node
from ....report.findings import BlockrigError, Finding
from ..dialects import DIALECTS, EPIC_FIGHT, TIEDUP, Dialect
from ..model.biped import BIPED

_PATH_PATTERNS = {
    "layer": r"animmodels/animations/((?:.+/)?)data/([^/]+)",
    "first person": r"animmodels/animations/((?:.+/)?)pov/([^/]+)",
    "clip": r"animmodels/animations/(.+)",
    "mask": r"animmodels/joint_mask/(?:.+/)?([^/]+)",
    "mesh": r"(?:anim)?models/(.+)",
    "item": r"tiedup_items/(.+)",
    "motion": r"tiedup/living_motions/(.+)",
}
"""The path of each kind of JSON file inside a namespace's folder. The first pattern that matches counts, and its groups
together are the path in the file's id."""
_PATH_IN_PACK = re.compile(r"(.*/)?(assets|data)/([^/]+)/((?:animmodels|models|tiedup_items|tiedup|textures)/.+)")
"""Splits a path into the pack's folder, "assets" or "data", the namespace and the rest."""
_MOD_FILES = ("mods.toml", "neoforge.mods.toml")
"""One of these, in the folder META-INF, makes a pack the resources of a mod."""


@dataclass(frozen=True)
class PackLocation:
    """What a file's path says about its role in a pack."""

    kind: str
    """One of "clip", "layer", "first person", "mask", "mesh", "item", "motion" and "other". A file that holds only an
    armature is a "mesh" too, and a texture is "other"."""
    identifier: str
    """The id by which other files name it. A layer or first-person file has the id of its clip."""
    top: str
    """The folder at the top of the pack that the file is in, which is "assets" or "data"."""
    root: Path
    """The pack's folder."""


def location_of(path: Path) -> PackLocation | None:
    """Return a file's role in its pack, or None if the path is not one that such a pack uses."""
    in_pack = _PATH_IN_PACK.fullmatch(path.absolute().as_posix())
    if not in_pack:
        return None
    root, top, namespace, rest = in_pack.groups()
    for kind, pattern in _PATH_PATTERNS.items():
        if match := re.fullmatch(rf"{pattern}\.json", rest):
            return PackLocation(kind, f"{namespace}:{''.join(match.groups())}", top, Path(root))
    return PackLocation("other", f"{namespace}:{rest}", top, Path(root))


class JavaPack:
    """An index of the files of a pack. A file is parsed when it is first asked for. `PackLocation` lists the kinds."""

    def __init__(self, tree: file_tree.Tree) -> None:
        self.files: dict[tuple[str, str], dict[str, file_tree.PackFile]] = {}
        """The copies of each file by its kind and id, and then by "assets" or "data"."""
        self.namesakes: list[tuple[file_tree.PackFile, file_tree.PackFile]] = []
        """Each pair of files on one side of one pack whose paths give them the same kind and id."""
        self._mod_folders = {
            file.path.parent.parent.absolute() for file in tree.values() if file.path.name in _MOD_FILES
        }
        seen: dict[PackLocation, file_tree.PackFile] = {}
        for file in tree.values():
            if location := location_of(file.path):
                self.files.setdefault((location.kind, location.identifier), {})[location.top] = file
                if seen.setdefault(location, file) is not file:
                    self.namesakes.append((seen[location], file))
        self.namespaces = {identifier.partition(":")[0] for _, identifier in self.files}
        self.read_warnings: list[Finding] = []
        """A warning for each file that `document` could not read."""
        self._documents: dict[tuple[str, str], Node] = {}

    @classmethod
    def around(cls, path: Path) -> "JavaPack":
        """Return the pack that the file at `path` lies in, or an empty pack if it lies in none."""
        location = location_of(path)
        if location is None:
            return cls({})
        return cls(file_tree.files_of(location.root, ("assets", "data")))

    def is_in_mod(self, location: PackLocation) -> bool:
        """Return whether a file belongs to a mod, whose Java code can do what a pack needs files for."""
        return location.root in self._mod_folders

    def identifiers(self, kind: str) -> list[str]:
        """Return the ids of all files of one kind."""
        return [identifier for file_kind, identifier in self.files if file_kind == kind]

    def file(self, kind: str, identifier: str) -> file_tree.PackFile | None:
        """Return the first copy of a file, or None if the pack has none."""
        copies = self.files.get((kind, identifier), {})
        return next(iter(copies.values()), None)

    def document(self, kind: str, identifier: str) -> Node:
        """Return the parsed content of a file. The node is empty if the file is missing or unreadable."""
        if (kind, identifier) not in self._documents:
            self._documents[kind, identifier] = self._parse(kind, identifier)
        return self._documents[kind, identifier]

    def joints_of(self, armature: str) -> list[str]:
        """Return the joints of the armature with this id, or none if it is neither a biped nor in the pack."""
        if any(armature == dialect.biped for dialect in DIALECTS.values()):
            return list(BIPED)
        return [node.value for node in self.document("mesh", armature)["armature"]["joints"].texts()]

    def likely_dialect(self, clip_id: str) -> Dialect:
        """Guess the dialect of a clip that has no constructor.

        Only TiedUp has item files, and Epic Fight's clips usually lie in a sub-folder.
        """
        if self.identifiers("item") or "/" not in clip_id:
            return TIEDUP
        return EPIC_FIGHT

    def _parse(self, kind: str, identifier: str) -> Node:
        file = self.file(kind, identifier)
        if file:
            try:
                return file.document()
            except BlockrigError as error:
                self.read_warnings += json_read.passed_over(error)
        return Node(None, json_read.NOWHERE)
