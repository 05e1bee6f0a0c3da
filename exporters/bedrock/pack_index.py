"""Finds the files of the destination that define a geometry or a clip already."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from ...core.files import json_read
from ...core.files.file_set import FileSet
from ...core.files.journal import RECORD
from ...core.files.json_read import Json
from ...core.report.findings import BlockrigError

_DEEPEST_FILE = 6
"""How many folders may lie between a pack's folder and a file of it."""


def files_below(folder: Path, files: FileSet) -> list[Path]:
    """Return the JSON files in a folder and its sub-folders, as they will be after this export. None is hidden."""
    found = {path for path in files.contents if path.is_relative_to(folder)}
    for parent, sub_folders, names in os.walk(folder):
        sub_folders[:] = [name for name in sub_folders if not name.startswith(".")]
        found.update(Path(parent, name) for name in names if not name.startswith("."))
    return sorted((path for path in found - files.removed if path.suffix.lower() == ".json"), key=Path.as_posix)


def documents_naming(folder: Path, names: Collection[str], files: FileSet) -> Iterator[tuple[Path, Json]]:
    """Yield the readable files below a folder in whose text one of the names occurs. Only those are parsed."""
    for path in files_below(folder, files):
        # The game goes on without a file that it cannot read, so such a file defines nothing.
        with suppress(BlockrigError):
            if json_read.mentions(files.existing_bytes(path), names):
                yield path, files.existing(path)


def record_folder_of(file: Path) -> Path:
    """Return the folder whose record has the notes of a file that is exported alone: its pack's, or else its own."""
    for folder in file.parents[1:_DEEPEST_FILE]:
        is_in_pack = file.relative_to(folder).parts[0].lower() in ("models", "animations", "assets")
        if is_in_pack and any(os.path.lexists(folder / name) for name in (RECORD, "manifest.json", "pack.mcmeta")):
            return folder
    return file.parent
