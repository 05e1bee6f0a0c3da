"""Resource packs as folders or archives, stacked so that a later one covers an earlier one."""

import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

from .. import codes, jsontext
from ..findings import BlockrigError, Report
from ..jsonnode import Node
from .read_geometry import Entry, entries_of

_FOLDERS = ("entity", "attachables", "models", "animations", "textures", "materials")
_ENTITY_KINDS = {"entity": "minecraft:client_entity", "attachables": "minecraft:attachable"}
_ZIP_SIGNATURE = b"PK\x03\x04"


@dataclass(frozen=True)
class PackFile:
    path: Path
    """For messages. Inside an archive, it is no real path."""
    read: Callable[[], bytes]


def is_pack(path: Path) -> bool:
    try:
        if path.is_dir():
            return True
        with path.open("rb") as file:
            return file.read(4) == _ZIP_SIGNATURE
    except OSError:
        return False


def pack_around(file: Path) -> Path | None:
    """The pack whose `models` folder a file is in."""
    return next((folder.parent for folder in file.absolute().parents if folder.name.lower() == "models"), None)


class Packs:
    """Files are looked up in a listing, so no name inside a pack can lead outside it."""

    def __init__(self, paths: Sequence[Path], report: Report) -> None:
        self._paths, self._report = paths, report
        self._files: dict[str, PackFile] = {}
        for path in paths:
            for name, file in _folder_files(path) if path.is_dir() else _archive_files(path):
                # The later file goes last, so that it also wins by identifier.
                self._files.pop(name.lower(), None)
                self._files[name.lower()] = file

    def documents(self, folder: str, suffix: str = ".json") -> Iterator[Node]:
        """A file that cannot be read is reported and passed over, as the game does."""
        for name, file in self._files.items():
            if name.startswith(f"{folder}/") and name.endswith(suffix):
                try:
                    yield Node(jsontext.parse(file.read(), file.path).content, file.path)
                except BlockrigError as error:
                    self._pass_over(error)

    def texture(self, name: str) -> PackFile | None:
        return next(filter(None, (self._files.get(name.lower() + end) for end in (".tga", ".png", ".jpg", ""))), None)

    @cached_property
    def geometries(self) -> dict[str, Entry]:
        """By lower-case identifier."""
        found = {}
        for document in self.documents("models"):
            try:
                found.update({entry.identifier.lower(): entry for entry in entries_of(document)})
            except BlockrigError as error:
                self._pass_over(error)
        return found

    @cached_property
    def clips(self) -> dict[str, Node]:
        found = {}
        for document in self.documents("animations"):
            try:
                found.update({name.lower(): clip for name, clip in document["animations"].members()})
            except BlockrigError as error:
                self._pass_over(error)
        return found

    @cached_property
    def entities(self) -> dict[str, Node]:
        """The description of each entity and attachable. Of two in one pack, that for the newer game wins."""
        found: dict[str, tuple[list[int], Node]] = {}
        for folder, root in _ENTITY_KINDS.items():
            for document in self.documents(folder):
                try:
                    description = document[root]["description"]
                    name, parts = (
                        description["identifier"].text(),
                        str(description["min_engine_version"].value).split("."),
                    )
                except BlockrigError as error:
                    self._pass_over(error)
                    continue
                if folder == "attachables" and name in found and "attachable" not in found[name][1].path:
                    name += " (attachable)"
                layer = max(index for index, path in enumerate(self._paths) if document.file.is_relative_to(path))
                version = [layer, *(int(part) for part in parts if part.isdecimal() and len(part) < 9)]
                if version >= found.get(name, ([], None))[0]:
                    found[name] = version, description
        return {name: found[name][1] for name in sorted(found)}

    def _pass_over(self, error: BlockrigError) -> None:
        for cause in error.report.errors:
            self._report.add(codes.ODD_FILE(f"{cause.message} It is passed over.", file=cause.file, path=cause.path))


def _folder_files(folder: Path) -> Iterator[tuple[str, PackFile]]:
    for top in sorted(each for each in folder.iterdir() if each.name.lower() in _FOLDERS):
        for path in sorted(top.rglob("*")):
            yield path.relative_to(folder).as_posix(), PackFile(path, partial(jsontext.read_bytes, path))


def _archive_files(path: Path) -> Iterator[tuple[str, PackFile]]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
    except (OSError, zipfile.BadZipFile) as error:
        raise jsontext.unreadable(path, f"The archive cannot be opened: {error}.") from error
    manifests = [PurePosixPath(each.filename).parts for each in members if each.filename.endswith("manifest.json")]
    depth = min(map(len, manifests), default=1) - 1
    for member in sorted(members, key=lambda member: member.filename):
        # An archive often has its pack inside a folder.
        parts = PurePosixPath(member.filename.replace("\\", "/")).parts
        top = next(
            (index for index, part in enumerate(parts[:-1]) if index >= depth and part.lower() in _FOLDERS), None
        )
        if top is not None and "__MACOSX" not in parts:
            yield "/".join(parts[top:]), PackFile(path.joinpath(*parts[top:]), partial(_unpacked, path, member))


def _unpacked(path: Path, member: zipfile.ZipInfo) -> bytes:
    if member.file_size > jsontext.LARGEST_FILE:
        raise jsontext.unreadable(path, f'"{member.filename}" unpacks to over {jsontext.LARGEST_FILE >> 20} MB.')
    try:
        with zipfile.ZipFile(path) as archive, archive.open(member) as file:
            return file.read(member.file_size)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise jsontext.unreadable(path, f'"{member.filename}" cannot be unpacked: {error}.') from error
