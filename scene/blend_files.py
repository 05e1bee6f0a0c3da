"""Opens and saves .blend files for the command line, and tells an export which file it comes from."""

from contextlib import ExitStack
from pathlib import Path

import bpy

from ..core.files.atomic_write import would_replace_other_kind, write_all
from ..core.files.file_set import backup_path, claim_key
from ..core.files.json_read import unreadable
from ..core.files.origin import Origin
from ..core.options import Options
from ..core.report import codes
from ..core.report.findings import BlockrigError, Finding, Report
from ..core.sources import SOURCES
from ..core.targets import Feature, Target
from . import settings
from .compare import suspects
from .rig import Rig
from .settings import versions

_SIGNATURES = (b"BLENDER", b"\x1f\x8b", b"\x28\xb5\x2f\xfd")
"""The first bytes of a .blend file that is not compressed, compressed with gzip, and compressed with Zstandard."""
_EARLIER_NAMES: dict[int, tuple[set[tuple[str, str]], set[str]]] = {}
"""The armature's and the model's name, and the clips' names, in each export so far, by the armature's `session_uid`.

Only this tells a rename from a script that builds another model, in a scene that was never saved.
"""


def open_blend(path: Path, run_scripts: bool) -> None:
    """Open a .blend file in place of the current one. `run_scripts` allows its scripts and Python drivers to run."""
    if path.is_dir():
        raise unreadable(path, "This is a folder, not a .blend file.", remedy="Name a .blend file.")
    if not path.is_file():
        raise unreadable(path, "There is no such file.", remedy="Check the spelling of the path.")
    if path.suffix.lower() in {suffix for row in SOURCES for suffix in row.suffixes}:
        raise unreadable(path, "This is not a .blend file.", remedy="Run blockrig import on it first.")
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


def used_files() -> list[str] | None:
    """Return the libraries, images and other files that the open file reads, or None if they cannot all be known."""
    has_many_files = any(image.source in ("SEQUENCE", "TILED") for image in bpy.data.images)
    # A simulation may have been baked into a folder.
    if has_many_files or bpy.data.volumes or suspects.is_simulated([*bpy.data.objects, *bpy.data.node_groups]):
        return None
    return sorted(set(bpy.utils.blend_paths(absolute=True)))


def start_empty() -> None:
    """Replace the open file with an empty one that has Blender's factory settings."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def current_path() -> Path:
    """Return the path of the open file, or the placeholder "(unsaved)" if it has none."""
    return Path(bpy.data.filepath or "(unsaved)")


def has_path() -> bool:
    """Return whether the open file has a path. It may still have unsaved changes."""
    return bool(bpy.data.filepath)


def origin_of(rig: Rig, target: Target, options: Options, writes_pack: bool) -> Origin:
    """Return where an export of `rig` comes from, and remember its names for the next export of the same objects."""
    rigs = [rig, *rig.variants()] if target.has(Feature.VARIANTS) else [rig]
    models = {each.name: each.model_name for each in rigs}
    others = [obj for obj in bpy.data.objects if obj.type == "ARMATURE" and obj.name not in models]
    clips = {action.name for action in bpy.data.actions}
    earlier_models: set[tuple[str, str]] = set()
    earlier_clips: set[str] = set()
    for each in rigs:
        clips.update(entry.name for entry in each.clip_entries())
        model_names, clip_names = _EARLIER_NAMES.setdefault(each.armature.session_uid, (set(), set()))
        earlier_models |= model_names
        earlier_clips |= clip_names
        model_names.add((each.name, each.model_name))
        clip_names |= clips
    return Origin(
        blend=current_path() if has_path() else None,
        target=target.id,
        models=models,
        other_models={obj.name: settings.of_model(obj).name.strip() or obj.name for obj in others},
        clips=frozenset(clips),
        earlier_models=frozenset(earlier_models),
        earlier_clips=frozenset(earlier_clips),
        writes_pack=writes_pack,
        has_geometry=options.geometry,
        has_all_clips=options.animation and options.actions is None,
        removes_leftovers=options.fix or options.remove_leftovers,
    )


def save_blend(path: Path, report: Report) -> Path:
    """Save the open file at `path`, and return the absolute path.

    A .blend that is there is kept as a backup. A file of another kind is never replaced.
    """
    path = path.absolute()
    if would_replace_other_kind(path, _SIGNATURES):
        template = "This file exists and is not a .blend file, so it is not replaced."
        raise unreadable(path, template, remedy="Give --out another name.")
    if path.suffix.lower() != ".blend":
        template = "This is a .blend file, although its name does not say so."
        remedy = "Give --out a name that ends in .blend. To get a file for the game, run blockrig export on that."
        report.add(codes.ODD_FILE(template, remedy=remedy, file=str(path)))
    assert bpy.context.preferences
    preferences = bpy.context.preferences.filepaths
    try:
        with ExitStack() as undo:
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_file() and path.stat().st_size:
                report.add(_backed_up(path))
            # Blender's own backup would replace the .blend1, which may be the only copy of an earlier version.
            undo.callback(setattr, preferences, "save_version", preferences.save_version)
            preferences.save_version = 0
            with settings.registered():
                versions.stamp()
            bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True)
    except (OSError, RuntimeError) as error:
        template = "This file cannot be saved ({cause})."
        raise BlockrigError(codes.WRITE_FAILED(template, args={"cause": _cause_of(error)}, file=str(path))) from error
    return path


def _backed_up(path: Path) -> Finding:
    """Copy a .blend that is about to be replaced, and return the finding that says where to."""
    content = path.read_bytes()
    backup = backup_path(path, content)
    write_all({backup: content})
    args = {"backup": backup.name}
    if has_path() and claim_key(current_path()) == claim_key(path):
        template = 'The file as it was before this command is kept as "{backup}".'
        return codes.OLD_VERSION_KEPT(template, args=args, file=str(path))
    template = 'This file existed and is replaced. The old one is kept as "{backup}".'
    remedy = "To open the backup, give it a name that ends in .blend. To add to a .blend, name it as an input too."
    return codes.BACKUP_KEPT(template, args=args, remedy=remedy, file=str(path))


def _cause_of(error: Exception) -> str:
    """Return the error's text on one line, without Blender's prefix and without a full stop."""
    return " ".join(str(error).removeprefix("Error: ").split()).rstrip(".")
