"""The files of a folder or an archive, by their names inside it."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from ..report import codes
from ..report.findings import Report
from ..report.templates import listed
from . import json_read
from .json_node import Node

LARGEST_ARCHIVE = 2 * 2**30
"""Bytes, unpacked."""
_ZIP_SIGNATURE = b"PK\x03\x04"
_DAMAGE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class PackFile:
    path: Path
    """For messages. Inside an archive, it is no real path."""
    read: Callable[[], bytes]

    def document(self, report: Report | None = None, may_be_list: bool = False) -> Node:
        if (parsed := json_read.parse(self.read(), self.path, may_be_list)).is_blank:
            raise json_read.unreadable(self.path, f"The file {'holds only comments' if parsed.loses else 'is empty'}.")
        if report and parsed.repeated_keys:
            message = f"An object has {listed(parsed.repeated_keys[:8])} more than once, and only the last is read."
            report.add(codes.ODD_FILE(message, file=str(self.path)))
        return Node(parsed.content, self.path)


Tree = dict[str, PackFile]
"""Files are looked up in a listing, so no name inside a pack can lead outside it."""


def on_disk(path: Path) -> PackFile:
    return PackFile(path, partial(json_read.read_bytes, path))


def is_tree(path: Path) -> bool:
    try:
        if not path.is_file():
            return path.is_dir()
        with path.open("rb") as file:
            return file.read(4) == _ZIP_SIGNATURE
    except OSError:
        return False


def files_of(path: Path, tops: Collection[str] | None = None) -> Tree:
    """Without hidden files. Of a folder, only the sub-folders named in `tops` are walked."""
    found = _folder_files(path, tops) if path.is_dir() else _archive_files(path)
    return {name: file for name, file in sorted(found, key=lambda each: each[0]) if not _is_hidden(name)}


def below(tree: Tree, prefix: str) -> Tree:
    return {name.removeprefix(prefix): file for name, file in tree.items() if name.startswith(prefix)}


def zipped(contents: Mapping[str, bytes]) -> bytes:
    """The same contents give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(contents):
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, 0o644 << 16
            archive.writestr(member, contents[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _is_hidden(name: str) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in name.split("/"))


def _folder_files(root: Path, tops: Collection[str] | None) -> Iterator[tuple[str, PackFile]]:
    starts = [root] if tops is None else [each for each in root.iterdir() if each.name.lower() in tops]
    for start in starts:
        for folder, folders, names in os.walk(start):
            folders[:] = [name for name in folders if not _is_hidden(name)]
            for name in names:
                path = Path(folder, name)
                yield path.relative_to(root).as_posix(), on_disk(path)


def _archive_files(path: Path) -> Iterator[tuple[str, PackFile]]:
    try:
        # From memory, so that no file stays open.
        archive = zipfile.ZipFile(io.BytesIO(json_read.read_bytes(path)))
    except _DAMAGE as error:
        raise json_read.unreadable(path, f"The archive cannot be opened: {error}.") from error
    if sum(member.file_size for member in archive.infolist()) > LARGEST_ARCHIVE:
        raise json_read.unreadable(path, f"The archive unpacks to over {LARGEST_ARCHIVE >> 30} GB.")
    for member in archive.infolist():
        name = PurePosixPath(member.filename.replace("\\", "/").lstrip("/")).as_posix()
        if not member.filename.endswith(("/", "\\")):
            # Joined as text, since on Windows a name with a drive would replace the archive's path.
            yield name, PackFile(Path(f"{path}/{name}"), partial(_unpacked, path, archive, member))


def _unpacked(path: Path, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.file_size > json_read.LARGEST_FILE:
        raise json_read.unreadable(path, f'"{member.filename}" unpacks to over {json_read.LARGEST_FILE >> 20} MB.')
    # The other methods unpack without regard to the stated size.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise json_read.unreadable(path, f'"{member.filename}" is packed with another method than Deflate.')
    try:
        with archive.open(member) as file:
            return file.read(member.file_size)
    except _DAMAGE as error:
        raise json_read.unreadable(path, f'"{member.filename}" cannot be unpacked: {error}.') from error
