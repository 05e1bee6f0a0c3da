"""Opening and saving .blend files for the command line."""

from pathlib import Path

import bpy

from ..core.files.atomic_write import would_replace_other_kind
from ..core.files.json_read import unreadable
from ..core.report import codes
from ..core.report.findings import BlockrigError
from . import settings
from .settings import versions

_SIGNATURES = (b"BLENDER", b"\x1f\x8b", b"\x28\xb5\x2f\xfd")
"""Plain, gzip and Zstandard."""


def open_blend(path: Path, run_scripts: bool) -> None:
    if not path.is_file():
        raise unreadable(path, "This is a folder, not a .blend file." if path.is_dir() else "There is no such file.")
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path.absolute()), load_ui=False, use_scripts=run_scripts)
    except RuntimeError as error:
        raise unreadable(path, f"Blender {bpy.app.version_string} cannot open it: {_reason(error)}.") from error


def has_startup_scripts() -> bool:
    return any(text.use_module for text in bpy.data.texts)


def start_empty() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def open_path() -> Path:
    return Path(bpy.data.filepath or "(unsaved)")


def is_saved() -> bool:
    return bool(bpy.data.filepath)


def save_blend(path: Path) -> Path:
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
        raise BlockrigError(codes.WRITE_FAILED(f"It cannot be saved: {_reason(error)}.", file=str(path))) from error
    return path


def _reason(error: Exception) -> str:
    return " ".join(str(error).removeprefix("Error: ").split()).rstrip(".")
