"""Finds what a Bedrock pack defines by its name, for the check. The folder that something lies in is its kind."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ....files.file_tree import PackFile
from ....files.json_node import Node
from ....report.findings import BlockrigError
from ...pack_view import Disk, PackView, ParsedFile, sub_folders
from ..entity.definition import ROOTS
from ..geometry.read import GeometryEntry, geometry_entries
from . import game_names
from .manifests import MANIFEST, is_ours

IMAGE_SUFFIXES = (".tga", ".png", ".jpg", ".jpeg")
"""The suffixes of a texture, in the order in which the game tries them."""
NAMED_BY_KEY = ("animations", "animation_controllers", "render_controllers")
"""The folders whose files have a field of the same name, with a member for each thing that they define."""
DESCRIBED = ROOTS | {
    "entities": "minecraft:entity",
    "items": "minecraft:item",
    "blocks": "minecraft:block",
    "spawn_rules": "minecraft:spawn_rules",
    "particles": "particle_effect",
}
"""The folders whose files define one thing each, and the field that has its "description"."""
FOLDERS = ("models", *NAMED_BY_KEY, *DESCRIBED, "materials", "sounds")
_SOUND_DEFINITIONS = "sounds/sound_definitions.json"


@dataclass(frozen=True)
class Definition:
    """One thing that a pack defines."""

    name: str
    """The name as the file spells it."""
    node: Node
    """The clip or controller itself, or the description of an entity."""
    place: Node
    """Where a finding about the name points."""
    geometry: GeometryEntry | None = None


class PackIndex:
    """The definitions of one pack, with those of its subpacks. Names are in lower case.

    With `is_lazy`, a file is parsed only if its bytes hold the name that is asked for, which suits a few questions to
    a large pack. `disk` is where the packs that this one depends on are looked for, after those in `checked_with`.
    """

    def __init__(self, view: PackView, disk: Disk, is_lazy: bool) -> None:
        self.view = view
        self.checked_with: Sequence[PackIndex] = ()
        """The other packs in the folder or the archive that is checked."""
        self._disk = disk
        self._is_lazy = is_lazy
        self._files: dict[str, dict[str, PackFile]] = {}
        self._in_file: dict[Path, dict[str, list[Definition]]] = {}
        self._in_folder: dict[str, dict[str, list[Definition]]] = {}

    @cached_property
    def layers(self) -> list[str]:
        """What a name in the pack can start with: nothing, or the folder of a subpack, which lies over the rest."""
        names = [name.split("/") for name in self.view.files_in("subpacks")]
        return ["", *sorted({f"subpacks/{parts[1]}/" for parts in names if len(parts) > 2})]

    @cached_property
    def manifest(self) -> Node:
        """The content of the pack's manifest, or an empty node."""
        file = self.view.file(MANIFEST)
        return self.view.document(file) if file else Node(None, self.view.root / MANIFEST)

    def files_in(self, folder: str) -> dict[str, PackFile]:
        """Return the files that can define something of this kind."""
        if folder not in self._files:
            suffix = {"materials": ".material", "sounds": _SOUND_DEFINITIONS}.get(folder, ".json")
            listings = [self.view.files_in(layer + folder, deep=folder != "sounds") for layer in self.layers]
            self._files[folder] = {
                name: file for listing in listings for name, file in listing.items() if name.endswith(suffix)
            }
        return self._files[folder]

    def defined_in(self, folder: str, file: PackFile) -> dict[str, list[Definition]]:
        """Return what one file of a folder defines, by name. The check of that file reports what cannot be read."""
        if file.path not in self._in_file:
            found: dict[str, list[Definition]] = {}
            with suppress(BlockrigError):
                for definition in _definitions(folder, self.view.document(file)):
                    found.setdefault(definition.name.lower(), []).append(definition)
            self._in_file[file.path] = found
        return self._in_file[file.path]

    def everything_in(self, folder: str) -> dict[str, list[Definition]]:
        """Return all that the pack defines of one kind, by name."""
        if folder not in self._in_folder:
            found: dict[str, list[Definition]] = {}
            for file in self.files_in(folder).values():
                for name, definitions in self.defined_in(folder, file).items():
                    found.setdefault(name, []).extend(definitions)
            self._in_folder[folder] = found
        return self._in_folder[folder]

    def named(self, folder: str, name: str) -> list[Definition]:
        """Return each of this pack's definitions of a name."""
        name = name.lower()
        if not self._is_lazy or folder in self._in_folder:
            return self.everything_in(folder).get(name, [])
        found = []
        for file in self.files_in(folder).values():
            if isinstance(file, ParsedFile) or file.path in self._in_file or self.view.may_mention(file, [name]):
                found += self.defined_in(folder, file).get(name, [])
        return found

    def find(self, folder: str, name: str) -> Definition | None:
        """Return the definition of a name in this pack, or else in one that it depends on, unless the game has it."""
        found = self.named(folder, name)
        if not found and name.lower() not in game_names.names_in(folder):
            found = [definition for pack in self.dependencies for definition in pack.named(folder, name)]
        # Of several, the last wins, but that of a subpack is only one of the player's choices.
        in_main_pack = [definition for definition in found if not self.layer_of(definition.node.file)]
        return (in_main_pack or found)[-1] if found else None

    def layer_of(self, path: Path) -> str:
        """Return the folder of the subpack that a file is in, or the empty string."""
        name = "/".join(path.parts[len(self.view.root.parts) :]).lower()
        return next((layer for layer in self.layers[1:] if name.startswith(layer)), "")

    def images(self, texture: str, layer: str) -> list[PackFile]:
        """Return the files of a texture such as "textures/entity/fox" in one layer. The game takes the first."""
        files = (self.view.file(layer + texture + suffix) for suffix in (*IMAGE_SUFFIXES, ""))
        return [file for file in files if file]

    def holds(self, folder: str, name: str) -> bool:
        """Return whether this pack itself has something of this kind and name. The kind may be "textures"."""
        if folder == "textures":
            return any(self.images(name, layer) for layer in self.layers)
        return bool(self.named(folder, name))

    def resolves(self, folder: str, name: str) -> bool:
        """Return whether the game, this pack or one that it depends on has something of this kind and name."""
        known = game_names.names_in(folder)
        if name.lower() in known or (folder == "textures" and without_image_suffix(name.lower()) in known):
            return True
        return self.holds(folder, name) or any(pack.holds(folder, name) for pack in self.dependencies)

    def names_like(self, folders: Collection[str], name: str) -> set[str]:
        """Return the names of the pack and of the game among which to look for the nearest to one that is unknown."""
        names: set[str] = set()
        for folder in folders:
            names |= game_names.names_in(folder)
            if folder != "textures":
                names.update(definitions[0].name for definitions in self.everything_in(folder).values())
        if "textures" not in folders:
            return names
        # There are thousands of textures. A slip is in the folder or in the file's name, and rarely in both.
        folder, _, stem = name.lower().rpartition("/")
        names |= self._textures
        return {other for other in names if other.endswith(f"/{stem}") or other.rpartition("/")[0] == folder}

    @property
    def dependencies(self) -> list["PackIndex"]:
        """The packs that the manifest depends on, as far as they are at hand."""
        return [pack for pack in self._depended_on if pack]

    @property
    def lacks_a_dependency(self) -> bool:
        """Whether the manifest depends on a pack that is not at hand, and that might hold anything."""
        # One of those that a resource pack of Blockrig's depends on is its behaviour pack, which has no resources.
        has_own_behavior = is_ours(self.manifest) and "pack_scope" in self.manifest.value["header"]
        return self._depended_on.count(None) > int(
            has_own_behavior and not any(pack.is_behavior_pack for pack in self.dependencies)
        )

    @cached_property
    def is_behavior_pack(self) -> bool:
        """Whether the manifest has a module of data or of scripts."""
        with suppress(BlockrigError):
            return any(
                module["type"].text("").lower() in ("data", "script") for module in self.manifest["modules"].items()
            )
        return False

    @cached_property
    def _textures(self) -> set[str]:
        names = [name.removeprefix(layer) for layer in self.layers for name in self.view.files_in(f"{layer}textures")]
        return {without_image_suffix(name) for name in names if name.endswith(IMAGE_SUFFIXES)}

    @cached_property
    def _uuid(self) -> str:
        with suppress(BlockrigError):
            return self.manifest["header"]["uuid"].text("").lower()
        return ""

    @cached_property
    def _depended_on(self) -> list["PackIndex | None"]:
        return [
            next((pack for pack in self.packs_nearby() if pack._uuid == uuid), None) for uuid in self._dependency_uuids
        ]

    @cached_property
    def _dependency_uuids(self) -> list[str]:
        with suppress(BlockrigError):
            return [entry["uuid"].text().lower() for entry in self.manifest["dependencies"].items() if entry["uuid"]]
        return []

    @cached_property
    def partners(self) -> list["PackIndex"]:
        """The behaviour packs at hand that go with this resource pack, or the other way round."""
        root = self.view.root
        nearby = {pack.view.root: pack for pack in reversed(list(self.packs_nearby()))}
        others = [pack for pack in nearby.values() if pack.is_behavior_pack != self.is_behavior_pack]
        linked = [
            pack
            for pack in others
            if pack._uuid in self._dependency_uuids
            or self._uuid in pack._dependency_uuids
            or _is_pair(root, pack.view.root)
        ]
        # A copy of a pack has the same UUID, so the one that is named to match comes first.
        by_name = [pack for pack in linked if _is_pair(root, pack.view.root)]
        # The two packs of one add-on need not name each other.
        is_lone_pair = len(self.checked_with) == 1
        return by_name or linked or [pack for pack in others if is_lone_pair and pack in self.checked_with]

    def packs_nearby(self) -> Iterator["PackIndex"]:
        """Yield the packs that are checked with this one, those beside it, and those in folders beside its own."""
        yield from self.checked_with
        parent = self.view.root.parent
        shelves = [parent]
        if parent.name.lower().endswith(("_pack", "_packs")):
            shelves += [folder for folder in sub_folders(parent.parent) if folder.name.endswith(("_pack", "_packs"))]
        for shelf in shelves:
            pending = {
                path.parent for path in self._disk.laid_over if path.name == MANIFEST and path.parents[1] == shelf
            }
            for folder in sorted({*sub_folders(shelf), *pending}):
                with suppress(OSError):
                    if folder in pending or (folder / MANIFEST).is_file():
                        yield PackIndex(self._disk.view(folder), self._disk, is_lazy=True)


def _is_pair(folder: Path, other: Path) -> bool:
    return other.parent == folder.parent and f"{min(folder.name, other.name)}_behavior" == max(folder.name, other.name)


def without_image_suffix(name: str) -> str:
    """Return the name by which a pack knows the texture in a file whose name is in lower case."""
    return name.rpartition(".")[0] if name.endswith(IMAGE_SUFFIXES) else name


def _definitions(folder: str, document: Node) -> Iterator[Definition]:
    if folder == "models":
        for entry in geometry_entries(document):
            place = entry.node if entry.is_legacy else entry.description["identifier"]
            yield Definition(entry.identifier, entry.node, place, entry)
    elif folder in DESCRIBED:
        description = document[DESCRIBED[folder]]["description"]
        yield Definition(description["identifier"].text(), description, description["identifier"])
    elif folder == "materials":
        # A key has the form "name:parent".
        yield from (Definition(key.partition(":")[0], node, node) for key, node in document[folder].members())
    elif folder == "sounds":
        # Before version 1.14, the sounds stood at the top of the file.
        table = document["sound_definitions"] or document
        yield from (Definition(key, node, node) for key, node in table.members())
    else:
        yield from (Definition(key, node, node) for key, node in document[folder].members())
