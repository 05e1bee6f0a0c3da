"""Blockrig's public functions. The operators and the command line call these too.

An `armature` argument is the armature object, its name or any part of the model. None stands for the scene's only
model. The keyword `options` are the fields of `core.options.Options`.

The functions that end in `_steps` do the same work as `core.steps.Steps`, for the window.
"""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from os import PathLike
from pathlib import Path, PureWindowsPath
from typing import Any

import bpy
from bpy.types import Action, Object

from .core.files import json_read
from .core.files.file_set import Destination, PreparedFiles, claim_key
from .core.formats.check import check_path
from .core.formats.identify import is_blend
from .core.formats.preview import write_preview
from .core.formats.source import PreviewRequest
from .core.options import Options, require_choice
from .core.report import codes
from .core.report.findings import BlockrigError, ClipResult, Finding, Report, Severity
from .core.steps import Steps, finish
from .core.targets import TARGETS, Feature, targets_with
from .exporters import pipeline as exporting
from .importers import pipeline as importing
from .scene import settings
from .scene.build.materials import load_pixels
from .scene.rig import open_rig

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
    "retarget",
    "simulate",
]

_Armature = Object | str | None
_Path = str | PathLike[str]


def export(
    armature: _Armature = None, to: str = "bedrock", *, out: _Path, protected: Collection[Path] = (), **options: Any
) -> Report:
    """Write the model and its clips into the pack folder `out`. On errors, raise `BlockrigError` and write nothing.

    If `out` is named like an archive, such as "fox.mcpack", the archive is written along with the folder "fox".
    `protected` names files that must not be replaced, such as those that a script wrote for other models.
    """
    return finish(export_steps(armature, to, out=out, protected=protected, **options), options.get("progress"))


def export_steps(
    armature: _Armature, to: str | None, *, out: _Path, protected: Collection[Path] = (), **options: Any
) -> Steps[Report]:
    """Do `export` in steps. Nothing is written before the last one."""
    prepared = yield from exporting.preparing(armature, to, Destination(folder=_absolute(out)), _options(to, options))
    return _commit(prepared, protected)


def prepare_export(
    armature: _Armature,
    to: str,
    *,
    out: _Path,
    wait_for_earlier_files: Callable[[], object] | None = None,
    **options: Any,
) -> PreparedFiles:
    """Return what `export` would write. This is for the command line, which writes in another process."""
    destination = Destination(folder=_absolute(out))
    return exporting.prepare(armature, to, destination, _options(to, options), wait_for_earlier_files)


def export_geometry(armature: _Armature = None, to: str = "bedrock", *, file: _Path, **options: Any) -> Report:
    """Write the geometry alone into a file of any name. Errors and options are as in `export`."""
    return finish(export_file_steps(armature, to, file, **options | {"animation": False}), options.get("progress"))


def export_animation(armature: _Armature = None, to: str = "bedrock", *, file: _Path, **options: Any) -> Report:
    """Write the clips alone into a file of any name. Errors and options are as in `export`."""
    return finish(export_file_steps(armature, to, file, **options | {"geometry": False}), options.get("progress"))


def export_file_steps(armature: _Armature, to: str, file: _Path, **options: Any) -> Steps[Report]:
    """Do `export_geometry` in steps with `animation=False`, or `export_animation` with `geometry=False`."""
    require_choice("to", to, [target.id for target in targets_with(Feature.SINGLE_FILE)])
    destination = Destination(file=_absolute(file))
    return _commit((yield from exporting.preparing(armature, to, destination, _options(to, options))))


def check(armature: _Armature = None, to: str | None = "bedrock", **options: Any) -> Report:
    """Return what `export` would report, without touching any file. Errors are returned, not raised.

    With `to=None`, the target is the one that is stored on the model.
    """
    return finish(check_steps(armature, to, **options), options.get("progress"))


def check_steps(armature: _Armature, to: str | None, **options: Any) -> Steps[Report]:
    """Do `check` in steps."""
    return (yield from exporting.preparing(armature, to, Destination(), _options(to, options))).report


def check_files(path: _Path, to: str | None = None, **options: Any) -> Report:
    """Check a JSON file, or anyone's pack as a folder or an archive. Errors are returned, not raised.

    With `to=None`, each file is checked for the target that it looks like. With `fix=True`, a clip that lacks
    the constructor which its mod needs gets one.
    """
    checked_options = _options(to, options)
    report = check_path(_absolute(path), to, checked_options)
    report.settle(checked_options.strict)
    return report


def preview(
    path: _Path,
    *,
    out: _Path,
    clip: str | None = None,
    entity: str | None = None,
    geometry: str | None = None,
    texture: _Path | None = None,
    scenario: str | None = None,
    inputs: Mapping[str, str | float] | None = None,
    view: str | None = None,
    animated: bool = False,
) -> Report:
    """Draw an exported file or a pack as a PNG. It shows the model, or a contact sheet of one `clip` or of "all".

    A Bedrock entity or attachable is run as in `simulate`, and a `scenario` gives a contact sheet of that. `view` is
    "third" or "first". With `animated`, the PNG plays in a loop. On errors, raise `BlockrigError`.
    """
    if view is not None:
        require_choice("view", view, ["third", "first"])
    source, picture_path = _absolute(path), _absolute(out)
    if is_blend(source) and not source.is_dir():
        remedy = "Export it first, then preview the exported folder."
        raise BlockrigError(
            codes.UNREADABLE_FILE("Preview cannot draw a .blend file.", remedy=remedy, file=str(source))
        )
    texture_path = _absolute(texture) if texture else None
    request = PreviewRequest(
        clip, entity, geometry, texture_path, load_pixels, scenario, inputs or {}, view == "first", animated
    )
    return write_preview(source, picture_path, request)


def simulate(
    paths: _Path | Iterable[_Path],
    *,
    out: _Path,
    entity: str | None = None,
    scenario: str = "stand",
    seconds: float | None = None,
    inputs: Mapping[str, str | float] | None = None,
) -> Report:
    """Run an entity of some resource packs, with later ones on top, and write its trace to the JSON file `out`.

    `inputs` has Molang for queries and variables, which overrides the scenario's. On errors, raise `BlockrigError`.
    """
    from .core.formats.bedrock.simulation import command

    if isinstance(paths, str | PathLike):
        paths = [paths]
    return command.simulate(list(map(_absolute, paths)), _absolute(out), entity, scenario, seconds, inputs or {})


def import_files(
    paths: _Path | Iterable[_Path],
    geometry: str | None = None,
    *,
    entity: str | None = None,
    armature: _Armature = None,
    progress: Callable[[float], object] | None = None,
) -> Report:
    """Add models and clips to the open scene. On errors, raise `BlockrigError` and leave nothing behind.

    A file's format is recognised by its content. Folders and archives are resource packs, with later ones on top, and
    `entity` or `geometry` says what to take from them. Clips go to a model that is imported with them, or else to
    `armature`, or else to the selected model. An Epic Fight or TiedUp pack is imported whole. `progress` is called
    with the share of the clips that is done.
    """
    return finish(import_steps(paths, geometry, entity, armature), progress)


def import_steps(
    paths: _Path | Iterable[_Path], geometry: str | None, entity: str | None, armature: _Armature = None
) -> Steps[Report]:
    """Do `import_files` in steps."""
    if isinstance(paths, str | PathLike):
        paths = [paths]
    return (yield from importing.import_files([_absolute(path) for path in paths], geometry, entity, armature))


def retarget(
    source: Object | _Path,
    target: _Armature,
    *,
    actions: Iterable[Action | str] | None = None,
    mapping: Mapping[str, Any] | _Path | None = None,
    in_place: bool = False,
    progress: Callable[[float], object] | None = None,
) -> Report:
    """Give `target` the clips of `source` as actions of its own, and leave the last one playing.

    `source` is an armature, its name, or a file. `mapping` corrects the bone map, and may be a JSON file. On errors,
    raise `BlockrigError` and change nothing.
    """
    return finish(retarget_steps(source, target, actions, mapping, in_place), progress)


def retarget_steps(
    source: Object | _Path,
    target: _Armature,
    actions: Iterable[Action | str] | None = None,
    mapping: Mapping[str, Any] | _Path | None = None,
    in_place: bool = False,
) -> Steps[Report]:
    """Do `retarget` in steps."""
    from .importers import retarget as retargeting

    is_file = isinstance(source, PathLike) or (
        isinstance(source, str) and source not in bpy.data.objects and bool(Path(source).suffix.strip(".0123456789"))
    )
    if isinstance(mapping, str | PathLike):
        mapping = json_read.read(_absolute(mapping)).content
    if isinstance(actions, str | Action):
        actions = [actions]
    names = None if actions is None else list(map(_name_of, actions))
    wanted: Any = _absolute(source) if is_file else source  # type: ignore[arg-type]
    return (yield from retargeting.retarget(wanted, target, names, mapping, in_place))


def preview_molang(armature: _Armature = None, action: Action | str | None = None) -> Report:
    """Replace the keys of the Molang channels of one action, or of all, with what their text gives for the inputs."""
    from .importers.bedrock import molang_preview

    return molang_preview.preview_molang(armature, None if action is None else _name_of(action))


def preview_overlays(armature: _Armature = None, motion: str = "IDLE", base: str | None = None) -> Report:
    """Add a copy of the rig that plays what TiedUp would for this living motion. `base` names the clip underneath."""
    from .exporters.epicfight.overlays import winning_tracks
    from .importers.epicfight import overlays

    report = Report()
    with settings.registered_and_upgraded():
        with open_rig(armature) as rig:
            tracks = winning_tracks(rig, motion, base, report)
        overlays.show(rig.armature, tracks)
    report.settle()
    return report


def convert_mcblend() -> Report:
    """Give every Mcblend model of the open file its Blockrig settings and clips. Mcblend's own data stays."""
    return importing.convert_mcblend()


def _options(to: str | None, options: dict[str, Any]) -> Options:
    """Return the keyword arguments as `Options`. Raise `ValueError` for a wrong one, or for an unknown target."""
    if to is not None:
        require_choice("to", to, list(TARGETS))
    actions = options.get("actions")
    if isinstance(actions, str | Action):
        actions = [actions]
    if actions is not None:
        options = {**options, "actions": [_name_of(action) for action in actions]}
    return Options(**options)


def _name_of(action: Action | str) -> str:
    return action if isinstance(action, str) else action.name


def _absolute(path: _Path) -> Path:
    """Return a path in full. It may start with "//" for the folder of the open .blend, or with "~"."""
    text = path if isinstance(path, str) else str(Path(path))
    if os.sep != "\\" and isinstance(path, str):
        # A folder that was stored in the .blend on Windows has backslashes.
        if PureWindowsPath(text).drive and not text.startswith("//"):
            template = "This is a path on Windows, which does not exist on this computer."
            remedy = "Choose a folder here. One that starts with // is beside the .blend on every computer."
            raise BlockrigError(codes.WRITE_FAILED(template, remedy=remedy, file=text))
        text = text.replace("\\", "/")
    return Path(os.path.normpath(Path(bpy.path.abspath(text)).expanduser().absolute()))


def _commit(prepared: PreparedFiles, protected: Collection[Path] = ()) -> Report:
    report = prepared.commit(dict.fromkeys(map(claim_key, protected), ""))
    if not report.ok:
        raise BlockrigError(report)
    return report
