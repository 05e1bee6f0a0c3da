"""Blockrig's public functions. The operators and the command line call these too.

`armature` is the armature object, its name, any part of the model, or None for the scene's only armature.
The keyword options are the fields of `core.options.Options`.
"""

import os
from collections.abc import Collection, Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action, Object

from .core.files.atomic_write import require_replaceable, write_all
from .core.files.file_set import FileSet, Prepared, claim_key
from .core.formats.bedrock import preview as bedrock_subjects
from .core.formats.check import check_path, is_blend
from .core.formats.epicfight import preview as epic_subjects
from .core.options import Options, require_choice
from .core.render import contact_sheet, png
from .core.report import codes
from .core.report.findings import BlockrigError, ClipResult, Finding, Report, Severity
from .exporters.epicfight.overlays import winning_tracks
from .exporters.job import Destination, Job
from .exporters.pipeline import TARGETS, prepare
from .importers import pipeline as importing
from .importers.epicfight import overlays
from .scene import armatures, settings, temporary
from .scene.build.materials import loaded_picture

__all__ = [
    "BlockrigError",
    "ClipResult",
    "Finding",
    "Report",
    "Severity",
    "check",
    "check_files",
    "convert_mcblend",
    "export",
    "export_animation",
    "export_geometry",
    "import_files",
    "preview",
    "preview_molang",
    "preview_overlays",
]

_Armature = Object | str | None
_Path = str | PathLike[str]
_ARCHIVES = (".mcpack", ".mcaddon", ".zip")


def export(
    armature: _Armature = None, to: str = "bedrock", *, out: _Path, protected: Collection[Path] = (), **options: Any
) -> Report:
    """Write the model and its clips into the pack folder `out`. On errors, raise `BlockrigError` and write nothing.

    `protected` names files that must not be replaced, such as those written earlier in a batch.
    """
    return _write(prepare_export(armature, to, out=out, **options), protected)


def prepare_export(armature: _Armature, to: str, *, out: _Path, **options: Any) -> Prepared:
    """The first half of `export`, for the command line, which writes in another process. Not for scripts."""
    folder = _absolute(out)
    if folder.suffix.lower() in _ARCHIVES and not folder.is_dir():
        options = {**options, "archive": True}
        if to == "bedrock" and options.get("behavior_pack") is None:
            options["behavior_pack"] = folder.suffix.lower() == ".mcaddon"
        folder = folder.with_suffix("")
    return _prepare(armature, to, Destination(folder=folder), _options(to, options))


def export_geometry(armature: _Armature = None, to: str = "bedrock", *, file: _Path, **options: Any) -> Report:
    """Like `export`, for the Bedrock or GeckoLib geometry alone, into a file of any name."""
    return _write_one_file(armature, to, file, {**options, "animation": False})


def export_animation(armature: _Armature = None, to: str = "bedrock", *, file: _Path, **options: Any) -> Report:
    """Like `export`, for the Bedrock or GeckoLib clips alone, into a file of any name."""
    return _write_one_file(armature, to, file, {**options, "geometry": False})


def check(armature: _Armature = None, to: str | None = "bedrock", **options: Any) -> Report:
    """What `export` would report, replay included, without touching any file. Errors are returned, not raised.

    With `to=None`, the target is the one stored on the model.
    """
    return prepare(armature, to, Destination(), _options(to, options))[0]


def check_files(path: _Path, to: str | None = None, **options: Any) -> Report:
    """Check a JSON file, or anyone's pack as a folder or an archive. Errors are returned, not raised.

    With `fix=True`, Epic Fight and TiedUp clips that have no constructor get one.
    """
    report = check_path(_absolute(path), to, chosen := _options(to, options))
    report.settle(chosen.strict)
    return report


def preview(
    path: _Path,
    *,
    out: _Path,
    clip: str | None = None,
    entity: str | None = None,
    geometry: str | None = None,
    texture: _Path | None = None,
) -> Report:
    """Draw an exported file or a pack as a PNG: the model, or a contact sheet of one `clip` or of "all"."""
    if is_blend(source := _absolute(path)) and not source.is_dir():
        raise BlockrigError(codes.UNREADABLE_FILE("A preview draws exported files, not a .blend.", file=str(source)))
    require_replaceable(_absolute(out), "PNG", (png.PNG_SIGNATURE,))
    report = Report()
    request = contact_sheet.PreviewRequest(
        source, clip, entity, geometry, _absolute(texture) if texture else None, loaded_picture, report
    )
    find = epic_subjects.subject_of if epic_subjects.suits(request) else bedrock_subjects.subject_of
    report.unchanged += write_all({_absolute(out): png.encode_png(contact_sheet.draw(find(request), request))})
    report.files.append(_absolute(out))
    return report


def import_files(
    paths: _Path | Iterable[_Path],
    geometry: str | None = None,
    *,
    entity: str | None = None,
    armature: _Armature = None,
) -> Report:
    """Add models and clips to the open scene. On errors, raise `BlockrigError` and leave nothing behind.

    Formats are told by content. Folders and archives are resource packs, later ones on top, from which `entity`
    or `geometry` is taken. Clips go to a model imported with them, else to `armature`, else to the selected model.
    """
    chosen = [paths] if isinstance(paths, str | PathLike) else paths
    return importing.import_files([_absolute(path) for path in chosen], geometry, entity, armature)


def preview_molang(armature: _Armature = None, action: Action | str | None = None) -> Report:
    """Key the Molang channels of one action, or of all, anew from their text and the model's inputs."""
    return importing.preview_molang(armature, action if action is None or isinstance(action, str) else action.name)


def preview_overlays(armature: _Armature = None, motion: str = "IDLE", base: str | None = None) -> Report:
    """Add a copy of the rig that plays what TiedUp would for this living motion. `base` names the clip underneath."""
    report = Report()
    with settings.in_use():
        model = armatures.choose(armature)
        with temporary.scene_preserved(model):
            tracks = winning_tracks(
                Job(model, Options(geometry=False), report, FileSet(report), textured=False), motion, base
            )
        overlays.show(model, tracks)
    report.settle()
    return report


def convert_mcblend() -> Report:
    """Give every Mcblend model of the open file its Blockrig settings and clips. Mcblend's own data stays."""
    return importing.convert_mcblend()


def _options(to: str | None, options: dict[str, Any]) -> Options:
    if to is not None:
        require_choice("to", to, list(TARGETS))
    if (actions := options.get("actions")) is not None:
        actions = [actions] if isinstance(actions, str | Action) else actions
        options = {**options, "actions": [each if isinstance(each, str) else each.name for each in actions]}
    return Options(**options)


def _absolute(path: _Path) -> Path:
    text = path if isinstance(path, str) else str(Path(path))
    return Path(os.path.normpath(Path(bpy.path.abspath(text)).expanduser().absolute()))


def _write_one_file(armature: _Armature, to: str, file: _Path, options: dict[str, Any]) -> Report:
    require_choice("to", to, [name for name, target in TARGETS.items() if target.has_cubes])
    return _write(_prepare(armature, to, Destination(file=_absolute(file)), _options(to, options)))


def _prepare(armature: _Armature, to: str, destination: Destination, options: Options) -> Prepared:
    report, outputs = prepare(armature, to, destination, options)
    try:
        outputs.turn.wait()
    except BlockrigError as error:
        report.merge(error.report)
    report.settle(options.strict)
    return Prepared(report, outputs.contents, outputs.shared, outputs.common)


def _write(prepared: Prepared, protected: Collection[Path] = ()) -> Report:
    report = prepared.commit({claim_key(path): "Another model of this run" for path in protected})
    if not report.ok:
        raise BlockrigError(report)
    return report
