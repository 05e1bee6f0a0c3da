"""Gives a check the files of a pack, as they are or as an export will leave them, and reads no more than it must."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ..files import file_tree, json_read
from ..files.file_set import FileSet
from ..files.file_tree import PackFile, Tree
from ..files.json_node import Node
from ..files.json_read import Json
from ..report.findings import BlockrigError, Report


@dataclass(frozen=True)
class ParsedFile(PackFile):
    """A file whose JSON is at hand already."""

    content: Json = field(hash=False)

    def document(self, report: Report | None = None, may_be_list: bool = False) -> Node:
        """Return the file's JSON without parsing it."""
        return Node(self.content, self.path)


class PackView:
    """The files of the pack at `root`. `list_folder` does the work of `files_in`, and is asked once for each folder."""

    def __init__(self, root: Path, list_folder: Callable[[str, bool], Tree]) -> None:
        self.root = root
        self._list_folder = list_folder
        self._listings: dict[tuple[str, bool], Tree] = {}
        self._documents: dict[Path, Node] = {}
        self._lowered_bytes: dict[Path, bytes | None] = {}

    @classmethod
    def of_tree(cls, root: Path, tree: Tree) -> "PackView":
        """Return the view of files that are listed already."""
        by_folder: dict[str, Tree] = defaultdict(dict)
        for name, file in tree.items():
            by_folder[name.lower().rpartition("/")[0]][name.lower()] = file

        def list_folder(folder: str, deep: bool) -> Tree:
            listing = dict(by_folder.get(folder, {}))
            if deep:
                for other, files in by_folder.items():
                    if other.startswith(f"{folder}/"):
                        listing |= files
            return listing

        return cls(root, list_folder)

    def files_in(self, folder: str, deep: bool = True) -> Tree:
        """Return the files in a folder of the pack, and in its sub-folders if `deep`. All names are in lower case."""
        if (folder, deep) not in self._listings:
            self._listings[folder, deep] = dict(sorted(self._list_folder(folder, deep).items()))
        return self._listings[folder, deep]

    def file(self, name: str) -> PackFile | None:
        """Return the file of this name in any letter case, or None."""
        return self.files_in(name.lower().rpartition("/")[0], deep=False).get(name.lower())

    def document(self, file: PackFile) -> Node:
        """Return the file's JSON. The node is empty for an unreadable file, which the check of that file reports."""
        if file.path not in self._documents:
            try:
                self._documents[file.path] = file.document()
            except BlockrigError:
                self._documents[file.path] = Node(None, file.path)
        return self._documents[file.path]

    def may_mention(self, file: PackFile, names: Iterable[str]) -> bool:
        """Return False if the file holds none of these lower-case names. This is far quicker than parsing it."""
        if file.path not in self._lowered_bytes:
            try:
                raw = file.read()
            except BlockrigError:
                raw = b""
            # UTF-16 and escapes can spell a name with other bytes.
            self._lowered_bytes[file.path] = None if b"\0" in raw[:4] or b"\\" in raw else raw.lower()
        lowered = self._lowered_bytes[file.path]
        return lowered is None or any(not name.isascii() or name.encode() in lowered for name in names)


class Disk:
    """The files on disk, with others laid over them. None in `laid_over` stands for a file that is gone.

    `parsed` returns the JSON of a file on disk if that is at hand, and None otherwise.
    """

    def __init__(
        self,
        laid_over: Mapping[Path, PackFile | None] | None = None,
        parsed: Callable[[Path], Json | None] = lambda _path: None,
    ) -> None:
        self.laid_over = laid_over or {}
        self._parsed = parsed
        self._views: dict[Path, PackView] = {}

    @classmethod
    def after(cls, files: FileSet) -> "Disk":
        """Return the disk as it will be when these files are written. Only those that change are laid over it."""
        laid_over: dict[Path, PackFile | None] = dict.fromkeys(files.removed)
        for path, content in files.contents.items():
            if not _holds(path, content):
                laid_over[path] = _pending_file(path, content, files.parsed(path))
        return cls(laid_over, files.parsed_on_disk)

    def as_stored(self) -> "Disk":
        """Return the disk on which the same paths have what is really there."""
        # Path.is_file raises on a name that is too long.
        stored = {path: self.stored_file(path) if os.path.isfile(path) else None for path in self.laid_over}  # noqa: PTH113
        return Disk(stored, self._parsed)

    def view(self, root: Path) -> PackView:
        """Return the pack in the folder `root`, which need not exist."""
        if root not in self._views:
            laid_over = {name: file for path, file in self.laid_over.items() if (name := name_in(root, path))}
            self._views[root] = PackView(root, partial(self._list_folder, root, laid_over))
        return self._views[root]

    def stored_file(self, path: Path) -> PackFile:
        """Return the file that is really on disk at `path`."""
        file = file_tree.on_disk(path)
        content = self._parsed(path)
        return file if content is None else ParsedFile(path, file.read, content)

    def _list_folder(self, root: Path, laid_over: Mapping[str, PackFile | None], folder: str, deep: bool) -> Tree:
        prefix = f"{folder}/" if folder else ""
        listing: Tree = {}
        for start in _folders_named(root, folder):
            listing |= {prefix + name: self.stored_file(path) for name, path in _walk(start, deep)}
        for name, file in laid_over.items():
            if not name.startswith(prefix) or (not deep and "/" in name.removeprefix(prefix)):
                continue
            if file:
                listing[name] = file
            else:
                listing.pop(name, None)
        return listing


@dataclass(frozen=True)
class Changes:
    """The files that an export changes, for a check that looks only at these and at what refers to them.

    The check runs once for the state after the export, and if it finds anything, once more for the state before.
    """

    checked: Disk
    """The state to check."""
    other: Disk
    """The other of the two states. A name that only it defines may have left something dangling."""
    paths: frozenset[Path]


def name_in(root: Path, path: Path) -> str | None:
    """Return the lower-case name that a file has in the pack at `root`, or None if it lies outside."""
    root_parts, parts = root.parts, path.parts
    if parts[: len(root_parts)] != root_parts:
        return None
    return "/".join(parts[len(root_parts) :]).lower()


def sub_folders(folder: Path) -> list[Path]:
    """Return the folders in a folder, without hidden ones. A folder that cannot be listed has none."""
    return [folder / entry.name for entry in _entries(folder) if entry.is_dir()]


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.stat().st_size == len(content) and json_read.read_bytes(path) == content
    except (OSError, ValueError, BlockrigError):
        return False


def _pending_file(path: Path, content: bytes, document: Json | None) -> PackFile:
    if document is None:
        return PackFile(path, lambda: content)
    return ParsedFile(path, lambda: content, document)


def _folders_named(root: Path, folder: str) -> list[Path]:
    """Return the folders below `root` that have this name in any letter case. None of them can lie outside `root`."""
    found = [root]
    for part in folder.split("/") if folder else ():
        found = [parent / entry.name for parent in found for entry in _entries(parent) if entry.name.lower() == part]
    return found


def _walk(folder: Path, deep: bool) -> Iterator[tuple[str, Path]]:
    """Yield each file in a folder, with its lower-case name from there."""
    for entry in _entries(folder):
        if not entry.is_dir():
            yield entry.name.lower(), folder / entry.name
        elif deep and not entry.is_symlink():
            yield from ((f"{entry.name.lower()}/{name}", path) for name, path in _walk(folder / entry.name, deep))


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted((entry for entry in entries if not entry.name.startswith(".")), key=lambda entry: entry.name)
    except OSError:
        return []
