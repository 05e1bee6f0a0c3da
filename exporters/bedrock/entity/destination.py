"""Looks up what the pack that is exported into holds already: definitions, controllers, geometries and textures."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath

from ....core.files import file_tree
from ....core.files.file_set import FileSet
from ....core.files.file_tree import PackFile
from ....core.files.json_node import Node
from ....core.files.pack_writer import PackWriter
from ....core.formats.bedrock.entity.versions import parse_version
from ....core.formats.bedrock.geometry.read import geometry_entries
from ....core.formats.bedrock.pack.read import PackStack
from ....core.report.findings import BlockrigError, Report

IMAGE_SUFFIXES = (".tga", ".png", ".jpg", ".jpeg")
"""The suffixes of a texture, in the order in which the game tries them."""
_ADOPTED = ".imported "
"""The start of the key under which the record has the notes of files that came with an imported entity."""


def writer_of_adopted(game_id: str, files: FileSet, report: Report) -> PackWriter:
    """Return the writer for the files that an entity had in the pack before it was imported.

    Their notes are kept apart from the model's, so that they never count as left over when the model is renamed.
    """
    return PackWriter(files.root, _ADOPTED + game_id, files, report)


class PackOnDisk:
    """The resource pack at `root` as it is before the export. Each of its folders is read only when it is needed."""

    def __init__(self, root: Path | None) -> None:
        self._root = root if root and root.is_dir() else None
        self._definitions: dict[str, dict[str, Node]] = {}
        self._identifiers: dict[str, dict[str, str]] = {}
        self._entries: dict[tuple[str, str], object] = {}

    def definitions(self, folder: str, root_key: str) -> dict[str, Node]:
        """Return the description of each client entity or attachable by its file, those for the newest game first."""
        if folder not in self._definitions:
            self._definitions[folder] = self._read_definitions(folder, root_key)
        return self._definitions[folder]

    def _read_definitions(self, folder: str, root_key: str) -> dict[str, Node]:
        found = {}
        for name, document in self._documents(folder):
            with suppress(BlockrigError):
                description = document[root_key]["description"]
                if description["identifier"]:
                    found[name] = description
        by_version = sorted(
            found, key=lambda name: parse_version(found[name]["min_engine_version"].value), reverse=True
        )
        return {name: found[name] for name in by_version}

    def identifiers(self, folder: str) -> dict[str, str]:
        """Return the file of each geometry, clip or controller in a folder, by its identifier in lower case."""
        if folder not in self._identifiers:
            found = self._identifiers[folder] = {}
            for name, document in self._documents(folder):
                with suppress(BlockrigError):
                    if folder == "models":
                        entries = [(entry.identifier, entry.node) for entry in geometry_entries(document)]
                    else:
                        entries = list(document[folder].members())
                    for identifier, node in entries:
                        found.setdefault(identifier.lower(), name)
                        self._entries.setdefault((folder, identifier.lower()), node.value)
        return self._identifiers[folder]

    def entry(self, folder: str, identifier: str) -> object:
        """Return the JSON of a geometry or a clip as the pack has it, or None if the pack has none of that name."""
        self.identifiers(folder)
        return self._entries.get((folder, identifier.lower()))

    def texture(self, path: str) -> tuple[str, PackFile] | None:
        """Return the name and the file that the game reads for a texture's path, in any letter case and format."""
        for suffix in (*IMAGE_SUFFIXES, ""):
            if found := self._textures.get(path.lower() + suffix):
                return found
        return None

    def spelled_as_on_disk(self, name: str) -> str:
        """Return the name of a new texture file, with its folders in the letter case that they have already."""
        for folder in PurePosixPath(name).parents[:-1]:
            start = f"{folder}/".lower()
            if sibling := next((real for key, (real, _) in self._textures.items() if key.startswith(start)), None):
                return sibling[: len(start)] + name[len(start) :]
        return name

    @cached_property
    def materials(self) -> set[str]:
        """The names of the materials that the pack defines, in lower case."""
        found: set[str] = set()
        for _, document in self._documents("materials", ".material"):
            with suppress(BlockrigError):
                found.update(key.partition(":")[0].lower() for key, _ in document["materials"].members())
        return found

    @cached_property
    def _textures(self) -> dict[str, tuple[str, PackFile]]:
        files = file_tree.files_of(self._root, ["textures", "assets"]) if self._root else {}
        return {name.lower(): (name, file) for name, file in files.items()}

    def _documents(self, folder: str, suffix: str = ".json") -> Iterator[tuple[str, Node]]:
        if self._root:
            for document in PackStack([file_tree.files_of(self._root, [folder])], Report()).documents(folder, suffix):
                yield document.file.relative_to(self._root).as_posix(), document
