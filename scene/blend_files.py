"""Opens and saves .blend files for the command line."""

from pathlib import Path

import bpy

from ..core.files.atomic_write import would_replace_other_kind
from ..core.files.json_read import unreadable
from ..core.report import codes
from ..core.report.findings import BlockrigError
from . import settings
from .settings import versions

_SIGNATURES = (b"BLENDER", b"\x1f\x8b", b"\x28\xb5\x2f\xfd")
"""The first bytes of a .blend file that is not compressed, compressed with gzip, and compressed with Zstandard."""


def open_blend(path: Path, run_scripts: bool) -> None:
    """Open a .blend file in place of the current one. `run_scripts` allows its scripts and Python drivers to run."""
    if path.is_dir():
        raise unreadable(path, "This is a folder, not a .blend file.", remedy="Name a .blend file.")
    if not path.is_file():
        raise unreadable(path, "There is no such file.", remedy="Check the spelling of the path.")
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path.absolute()), load_ui=False, use_scripts=run_scripts)
    except RuntimeError as error:
        raise unreadable(
            path,
            "Blender {version} cannot open this file ({cause}).",
            args={"version": bpy.app.version_string, "cause": _cause_of(error)},
            remedy="Check that it is a complete .blend file, and that it was not saved by a much newer Blender.",
        ) from error


def has_startup_scripts() -> bool:
    """Return whether the open file has a text that Blender runs on opening it, if scripts are allowed."""
    return any(text.use_module for text in bpy.data.texts)


def start_empty() -> None:
    """Replace the open file with an empty one that has Blender's factory settings."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def current_path() -> Path:
    """Return the path of the open file, or the placeholder "(unsaved)" if it has none."""
    return Path(bpy.data.filepath or "(unsaved)")


def has_path() -> bool:
    """Return whether the open file has a path. It may still have unsaved changes."""
    return bool(bpy.data.filepath)


def save_blend(path: Path) -> Path:
    """Save the open file at `path`, and return the absolute path. A file of another kind is never replaced."""
    path = path.absolute()
    if would_replace_other_kind(path, _SIGNATURES):
        template = "This file exists and is not a .blend file, so it is not replaced."
        raise unreadable(path, template, remedy="Give --out another name.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with settings.registered():
            versions.stamp()
        bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True)
    except (OSError, RuntimeError) as error:
        template = "This file cannot be saved ({cause})."
        raise BlockrigError(codes.WRITE_FAILED(template, args={"cause": _cause_of(error)}, file=str(path))) from error
    return path


def _cause_of(error: Exception) -> str:
    """Return the error's text on one line, without Blender's prefix and without a full stop."""
    return " ".join(str(error).removeprefix("Error: ").split()).rstrip(".")
