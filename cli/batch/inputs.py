"""Finds the .blend files that the paths of a command stand for."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ...core.report import codes
from ...core.report.findings import Finding


@dataclass(frozen=True)
class BlendInput:
    """One .blend file of a batch, or a folder in which none could be found."""

    path: Path
    fault: Finding | None = None
    """For a folder, the reason why there is nothing to open."""


def find_blend_inputs(paths: Iterable[Path]) -> list[BlendInput]:
    """Return the files in the order given, with each folder's files sorted. A file reached twice counts once."""
    by_identity: dict[object, BlendInput] = {}
    for path in paths:
        is_folder = os.path.isdir(path)  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        inputs = _in_folder(path) if is_folder else [BlendInput(path)]
        for found in inputs:
            by_identity.setdefault(_identity(found.path), found)
    return list(by_identity.values())


def _in_folder(root: Path) -> list[BlendInput]:
    # Sorting by the parts of the path gives the same order on every system.
    inputs = sorted(_walk(root), key=lambda found: [(part.casefold(), part) for part in found.path.parts])
    if not inputs:
        return [BlendInput(root, codes.NOTHING_TO_EXPORT("There is no .blend file in this folder.", file=str(root)))]
    return inputs


def _walk(root: Path) -> Iterator[BlendInput]:
    errors: list[OSError] = []
    for folder, sub_folders, names in os.walk(root, onerror=errors.append):
        sub_folders[:] = [name for name in sub_folders if not name.startswith(".")]
        for name in names:
            # On a disk of another system, macOS leaves a hidden "._name.blend" beside each file.
            if name.lower().endswith(".blend") and not name.startswith("."):
                yield BlendInput(Path(folder, name))
    for error in errors:
        finding = codes.UNREADABLE_FILE(
            "This folder cannot be opened ({cause}), so the .blend files in it are not exported.",
            args={"cause": error.strerror},
            remedy="Check that you are allowed to read the folder.",
            file=str(error.filename),
        )
        yield BlendInput(Path(error.filename), finding)


def _identity(path: Path) -> object:
    """Return a value that is equal for all paths to one file, also through links or with another letter case."""
    try:
        status = path.stat()
    except OSError:
        return path.absolute()
    if status.st_ino:
        return status.st_dev, status.st_ino
    return os.path.realpath(path)
