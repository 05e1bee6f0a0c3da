"""Lists the files of a folder or of a zip archive in the same way, and makes archives."""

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
from .json_read import unreadable

LARGEST_ARCHIVE = 2 * 2**30
"""The most bytes that an archive may unpack to."""
_ZIP_SIGNATURE = b"PK\x03\x04"
_ERRORS_OF_A_DAMAGED_ZIP = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)
_UNPACK_IT = "Unpack the archive with another program, and name the folder."
_MOST_LISTED = 8


@dataclass(frozen=True)
class PackFile:
    """A file on disk or in an archive, which is read on demand."""

    path: Path
    """The path for findings. For a file in an archive, it is the archive's path followed by the file's name."""
    read: Callable[[], bytes]

    def document(self, report: Report | None = None, may_be_list: bool = False) -> Node:
        """Return the file's JSON. Raise if it cannot be read or is empty, and warn `report` of repeated keys."""
        parsed = json_read.parse(self.read(), self.path, may_be_list)
        if parsed.is_blank:
            template = "The file holds only comments." if parsed.has_comments else "The file is empty."
            raise unreadable(self.path, template, remedy="Save or export it again, or delete it.")
        if report and parsed.repeated_keys:
            report.add(
                codes.ODD_FILE(
                    "An object has {keys} more than once, and only the last is read.",
                    args={"keys": listed(parsed.repeated_keys, _MOST_LISTED)},
                    remedy="Delete or rename the repeated entries in a text editor.",
                    file=str(self.path),
                )
            )
        return Node(parsed.content, self.path)


Tree = dict[str, PackFile]
"""Files by their names inside a pack, with forward slashes. A name that is looked up here cannot lead outside it."""


def on_disk(path: Path) -> PackFile:
    """Return a single file in the form that the files of a pack have."""
    return PackFile(path, partial(json_read.read_bytes, path))


def is_tree(path: Path) -> bool:
    """Return whether `path` is a folder or a zip archive, whatever its suffix."""
    try:
        if not path.is_file():
            return path.is_dir()
        with path.open("rb") as file:
            return file.read(len(_ZIP_SIGNATURE)) == _ZIP_SIGNATURE
    except OSError:
        return False


def files_of(path: Path, tops: Collection[str] | None = None) -> Tree:
    """Return the files of a folder or an archive, sorted by name and without hidden ones.

    If `tops` is given, only the sub-folders with these lower-case names are searched. An archive is listed whole.
    """
    found = dict(_folder_files(path, tops) if path.is_dir() else _archive_files(path))
    return {name: found[name] for name in sorted(found) if not _is_hidden(name)}


def below(tree: Tree, prefix: str) -> Tree:
    """Return the files whose names start with `prefix`, by their names without it."""
    return {name.removeprefix(prefix): file for name, file in tree.items() if name.startswith(prefix)}


def zipped(contents: Mapping[str, bytes]) -> bytes:
    """Return a zip archive of these files. The same contents give the same bytes, at any time and on any system."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(contents):
            member = zipfile.ZipInfo(name)
            # The system is always given as Unix, with the permissions of an ordinary file.
            member.create_system = 3
            member.external_attr = 0o644 << 16
            archive.writestr(member, contents[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _is_hidden(name: str) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in name.split("/"))


def _folder_files(root: Path, tops: Collection[str] | None) -> Iterator[tuple[str, PackFile]]:
    starts = [root] if tops is None else [child for child in root.iterdir() if child.name.lower() in tops]
    for start in starts:
        for folder, sub_folders, names in os.walk(start):
            sub_folders[:] = [name for name in sub_folders if not _is_hidden(name)]
            # Finding a relative path is slow, so that is done once for all files of a folder.
            parent = Path(folder)
            prefix = "".join(f"{part}/" for part in parent.relative_to(root).parts)
            for name in names:
                yield prefix + name, on_disk(parent / name)


def _archive_files(path: Path) -> Iterator[tuple[str, PackFile]]:
    try:
        # The archive is read from memory, so that no file stays open.
        archive = zipfile.ZipFile(io.BytesIO(json_read.read_bytes(path)))
    except _ERRORS_OF_A_DAMAGED_ZIP as error:
        remedy = "Download or pack the archive again."
        raise unreadable(
            path, "The archive cannot be opened ({cause}).", args={"cause": error}, remedy=remedy
        ) from error
    if sum(member.file_size for member in archive.infolist()) > LARGEST_ARCHIVE:
        template = "The archive unpacks to over {limit} GB, which is the most that Blockrig reads."
        raise unreadable(path, template, args={"limit": LARGEST_ARCHIVE // 2**30}, remedy=_UNPACK_IT)
    for member in archive.infolist():
        if member.filename.endswith(("/", "\\")):
            continue
        name = PurePosixPath(member.filename.replace("\\", "/").lstrip("/")).as_posix()
        # The path is joined as text, because on Windows a name with a drive would replace the archive's path.
        yield name, PackFile(Path(f"{path}/{name}"), partial(_unpacked, path, archive, member))


def _unpacked(path: Path, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    name = member.filename
    if member.file_size > json_read.LARGEST_FILE:
        template = '"{name}" unpacks to over {limit} MB, which is the most that Blockrig reads.'
        args = {"name": name, "limit": json_read.LARGEST_FILE // 2**20}
        raise unreadable(path, template, args=args, remedy="Take that file out of the archive.")
    # The other methods unpack without regard to the stated size.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        template = '"{name}" is packed with a method other than Deflate, which Blockrig does not read.'
        raise unreadable(path, template, args={"name": name}, remedy=_UNPACK_IT)
    try:
        with archive.open(member) as file:
            return file.read(member.file_size)
    except _ERRORS_OF_A_DAMAGED_ZIP as error:
        template = '"{name}" cannot be unpacked ({cause}).'
        remedy = "Download the archive again, or pack it again without a password."
        raise unreadable(path, template, args={"name": name, "cause": error}, remedy=remedy) from error
