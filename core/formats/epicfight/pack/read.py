"""Finds the files of an Epic Fight or TiedUp pack by their kind and their id."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from ....files import file_tree, json_read
from ....files.json_node import Node
from ....report.findings import BlockrigError, Finding
from ..dialects import DIALECTS, EPIC_FIGHT, TIEDUP, Dialect
from ..model.biped import BIPED, COORD

_PATH_PATTERNS = {
    "layer": r"animmodels/animations/((?:.+/)?)data/([^/]+)",
    "first person": r"animmodels/animations/((?:.+/)?)pov/([^/]+)",
    "clip": r"animmodels/animations/(.+)",
    "mask": r"animmodels/joint_mask/(?:.+/)?([^/]+)",
    "mesh": r"(?:anim)?models/(.+)",
    "weapon type": r"capabilities/weapons/types/(.+)",
    "weapon": r"capabilities/weapons/(.+)",
    "armor": r"capabilities/armors/(.+)",
    "skin": r"item_skins/(.+)",
    "mob patch": r"epicfight_mobpatch/(.+)",
    "emote": r"epicfight/emote/(.+)",
    "item": r"tiedup_items/(.+)",
    "motion": r"tiedup/living_motions/(.+)",
}
"""The path of each kind of JSON file inside a namespace's folder. The first pattern that matches counts, and its groups
together are the path in the file's id."""
OWN_FOLDERS = (
    *("animmodels", "tiedup_items", "tiedup", "capabilities"),
    *("item_skins", "epicfight_mobpatch", "epicfight/emote"),
)
"""The folders of a namespace that only these mods read."""
COMBAT_KINDS = ("weapon type", "weapon", "armor", "skin", "mob patch", "emote")
"""The kinds of file that tie Epic Fight's clips to items and mobs."""
_PATH_IN_PACK = re.compile(rf"(.*/)?(assets|data)/([^/]+)/((?:{'|'.join(OWN_FOLDERS)}|models|textures)/.+)")
"""Splits a path into the pack's folder, "assets" or "data", the namespace and the rest."""
_MOD_FILES = ("mods.toml", "neoforge.mods.toml")
"""One of these, in the folder META-INF, makes a pack the resources of a mod."""


@dataclass(frozen=True)
class PackLocation:
    """What a file's path says about its role in a pack."""

    kind: str
    """One of "clip", "layer", "first person", "mask", "mesh", "item", "motion", `COMBAT_KINDS` and "other". A file that
    holds only an armature is a "mesh" too, and a texture is "other"."""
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


def length_of(clip: Node) -> float:
    """Return the last time of a clip's joints, in seconds. What is malformed does not count."""
    tracks = clip["animation"].value if isinstance(clip["animation"].value, list) else []
    lists = [track.get("time") for track in tracks if isinstance(track, dict) and track.get("name") != COORD]
    times = (time for each in lists if isinstance(each, list) for time in each if isinstance(time, int | float))
    return float(max(times, default=0))


def armor_item_of(mesh: str) -> str:
    """Return the id of the item that the mesh with this id is the armour of, or an empty string."""
    namespace, _, path = mesh.partition(":")
    return f"{namespace}:{path.removeprefix('armor/')}" if path.startswith("armor/") else ""


def _is_anothers(kind: str, identifier: str) -> bool:
    """Return whether a file has the id of the item or the mob that it changes, which may be any mod's."""
    return kind in ("weapon", "armor", "skin", "mob patch") or (kind == "mesh" and bool(armor_item_of(identifier)))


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
        self._identifiers: dict[str, list[str]] = {}
        for kind, identifier in self.files:
            self._identifiers.setdefault(kind, []).append(identifier)
        self.namespaces = {each.partition(":")[0] for kind, each in self.files if not _is_anothers(kind, each)}
        """The namespaces that the pack fills itself."""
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

    @property
    def is_mod(self) -> bool:
        """Whether any of the files belong to a mod."""
        return bool(self._mod_folders)

    def is_in_mod(self, location: PackLocation) -> bool:
        """Return whether a file belongs to a mod, whose Java code can do what a pack needs files for."""
        return location.root in self._mod_folders

    def identifiers(self, kind: str) -> list[str]:
        """Return the ids of all files of one kind."""
        return list(self._identifiers.get(kind, ()))

    def file(self, kind: str, identifier: str) -> file_tree.PackFile | None:
        """Return the first copy of a file, or None if the pack has none."""
        copies = self.files.get((kind, identifier), {})
        return next(iter(copies.values()), None)

    def document(self, kind: str, identifier: str) -> Node:
        """Return the parsed content of a file. The node is empty if the file is missing or unreadable."""
        if (kind, identifier) not in self._documents:
            self._documents[kind, identifier] = self._parse(kind, identifier)
        return self._documents[kind, identifier]

    def outline(self, clip: str) -> Node:
        """Return a clip's file with only the names of its tracks. Unlike its keys, that is small enough to keep."""
        if ("outline", clip) not in self._documents:
            document = self._documents.get(("clip", clip)) or self._parse("clip", clip)
            content = {"constructor": document["constructor"].value} if document["constructor"] else {}
            tracks = document["animation"].value if isinstance(document["animation"].value, list) else []
            content["animation"] = [{"name": track.get("name")} for track in tracks if isinstance(track, dict)]
            content["length"] = length_of(document)
            self._documents["outline", clip] = replace(document, value=content) if document else document
        return self._documents["outline", clip]

    def joints_of(self, armature: str) -> list[str]:
        """Return the joints of the armature with this id, or none if it is neither a biped nor in the pack."""
        if any(armature == dialect.biped for dialect in DIALECTS.values()):
            return list(BIPED)
        return [node.value for node in self.document("mesh", armature)["armature"]["joints"].texts()]

    def likely_dialect(self, clip_id: str) -> Dialect:
        """Guess the dialect of a clip that has no constructor.

        Only TiedUp has item files, and Epic Fight's clips usually lie in a sub-folder.
        """
        if "item" in self._identifiers or "/" not in clip_id:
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
