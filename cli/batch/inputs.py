"""The .blend files that the paths of a command stand for."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ...core.report import codes
from ...core.report.findings import Finding


@dataclass(frozen=True)
class BlendInput:
    path: Path
    fault: Finding | None = None
    """Why there is nothing to open, for a folder."""


def find_blend_inputs(paths: Iterable[Path]) -> list[BlendInput]:
    """In the order given, with each folder's files sorted. A file that is reached twice counts once."""
    found: dict[object, BlendInput] = {}
    for path in paths:
        for source in _in_folder(path) if os.path.isdir(path) else [BlendInput(path)]:  # noqa: PTH112 - never raises
            found.setdefault(_identity(source.path), source)
    return list(found.values())


def _in_folder(root: Path) -> list[BlendInput]:
    # By parts, so that the order is the same on every system.
    found = sorted(_walk(root), key=lambda source: [(part.casefold(), part) for part in source.path.parts])
    return found or [
        BlendInput(root, codes.NOTHING_TO_EXPORT("There is no .blend file in this folder.", file=str(root)))
    ]


def _walk(root: Path) -> Iterator[BlendInput]:
    errors: list[OSError] = []
    for folder, folders, names in os.walk(root, onerror=errors.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        # macOS leaves a hidden "._name.blend" beside a file on a foreign disk.
        yield from (
            BlendInput(Path(folder, name)) for name in names if name.lower().endswith(".blend") and name[0] != "."
        )
    for error in errors:
        message = f"The folder cannot be opened: {error.strerror}."
        yield BlendInput(Path(error.filename), codes.UNREADABLE_FILE(message, file=str(error.filename)))


def _identity(path: Path) -> object:
    """Sees through links, and through letter case where the disk ignores it."""
    try:
        status = path.stat()
    except OSError:
        return path.absolute()
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
