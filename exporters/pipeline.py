"""The steps of every export: read the scene into data, turn that data into files, and check those files."""

import os
import re
import uuid
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, TypeVar

import bpy
from bpy.types import Object

from ..core import gc_pause
from ..core.files.file_set import Destination, FileSet, PreparedFiles
from ..core.files.origin import Origin
from ..core.formats.export_check import introduced_findings
from ..core.options import Options
from ..core.report import codes
from ..core.report.findings import BlockrigError, Report
from ..core.report.templates import listed
from ..core.steps import Steps, finish
from ..core.targets import TARGETS, Feature, Target
from ..scene import armatures, blend_files
from ..scene.rig import Rig, open_rig
from ..scene.settings import registered_and_upgraded
from .editions import edition_findings
from .portable_names import coded_name_findings, long_path_findings
from .sampling import require_short_clips
from .settings import ExportSettings, chosen_pack, resolve_settings

_Converted = TypeVar("_Converted")


class Exporter(Protocol[_Converted]):
    """The exporter of one family of formats. `exporters/<family>/__init__.py` defines one as `EXPORTER`."""

    def convert(
        self, target: Target, rig: Rig, settings: ExportSettings, report: Report
    ) -> Steps[_Converted | None] | _Converted | None:
        """Return the model and its fitted clips as plain data, or None if errors leave nothing to write.

        This step reads the scene, and writes nothing. Its result holds no Blender object. An exporter that fits clips
        returns `Steps`, so that the window can show progress.
        """

    def write(self, converted: _Converted, files: FileSet, report: Report) -> None:
        """Merge the data with the files that exist, and put the result into `files`. Never look at the scene."""


def exporter_for(target: Target) -> Exporter[Any]:
    """Return the exporter of the target's family, which is imported on first use."""
    exporter: Exporter[Any] = import_module(f".{target.family}", __package__).EXPORTER
    return exporter


def prepare(
    wanted: Object | str | None,
    to: str | None,
    destination: Destination,
    options: Options,
    wait_for_earlier_files: Callable[[], object] | None = None,
    keep: Callable[[Any], object] | None = None,
) -> PreparedFiles:
    """Return the report of an export and the bytes of each file, without writing any. Errors are in the report.

    If `to` is None, the target is the one that is stored on the model. A batch passes `wait_for_earlier_files`, which
    returns when the exports before this one are on disk. An empty `destination` stands for an empty folder. `keep` is
    given what the exporter's first step returns.
    """
    return finish(preparing(wanted, to, destination, options, wait_for_earlier_files, keep), options.progress)


def preparing(
    wanted: Object | str | None,
    to: str | None,
    destination: Destination,
    options: Options,
    wait_for_earlier_files: Callable[[], object] | None = None,
    keep: Callable[[Any], object] | None = None,
) -> Steps[PreparedFiles]:
    """Do the same as `prepare` in steps."""
    with gc_pause.paused():
        if destination.folder is None and destination.file is None:
            return PreparedFiles((yield from _check(wanted, to, options)))
        return (yield from _prepare(wanted, to, destination, options, wait_for_earlier_files, keep))


def _prepare(
    wanted: Object | str | None,
    to: str | None,
    destination: Destination,
    options: Options,
    wait_for_earlier_files: Callable[[], object] | None = None,
    keep: Callable[[Any], object] | None = None,
    is_check: bool = False,
) -> Steps[PreparedFiles]:
    report = Report()
    prepared = PreparedFiles(report)
    try:
        with _rigged(wanted, options, report) as armature, open_rig(armature, options.cache) as rig:
            rig = _rig_to_export(rig, to, destination, options)
            target = _target_of(rig, to)
            if destination.folder and _names_an_archive(destination.folder, target):
                options = _with_archive(options, target, destination.folder.suffix.lower())
                destination = Destination(folder=destination.folder.with_suffix(""))
            elif destination.folder and _names_the_file(destination.folder, target):
                destination = Destination(file=destination.folder)
            settings = resolve_settings(target, options, rig, report, single_file=destination.file is not None)
            own_pack = stored_folder(rig.stored.folder, target) if is_check else None
            settings = replace(settings, destination=Destination(folder=own_pack) if own_pack else destination)
            report.add(*coded_name_findings(rig, settings.clips))
            report.add(*edition_findings(own_pack or destination.folder, target))
            require_short_clips(target, rig, settings)
            if settings.pack:
                rig.leave_out_hidden_helpers(report)
            origin = blend_files.origin_of(rig, target, options, writes_pack=bool(settings.pack))
            exporter = exporter_for(target)
            converted = exporter.convert(target, rig, settings, report)
            if isinstance(converted, Generator):
                converted = yield from converted
        if wait_for_earlier_files:
            wait_for_earlier_files()
        if converted is not None:
            if keep:
                keep(converted)
            write = partial(_write, exporter, converted, target, origin)
            prepared = write(destination, report).prepared()
            if own_pack:
                _drop_names_of_own_pack(report, partial(write, Destination(folder=own_pack)))
    except BlockrigError as error:
        report.merge(error.report)
    report.settle(options.strict)
    if not report.ok:
        # Nothing will be written, so nothing is removed, backed up or to be seen in the game.
        about_writing = (codes.FIXED.name, codes.OLD_VERSION_KEPT.name)
        report.findings = [each for each in report.findings if not (each.code in about_writing and each.file)]
        report.findings = [each for each in report.findings if each.code != codes.HOW_TO_SEE.name]
    return prepared


@contextmanager
def _rigged(wanted: Object | str | None, options: Options, report: Report) -> Iterator[Object | str | None]:
    """Yield what to export. With `fix`, a scene that has only loose objects gets an armature for that time."""
    assert bpy.context.scene
    if not options.fix or armatures.models_in(bpy.context.scene):
        yield wanted
        return
    from ..scene.rigging import build

    named = bpy.data.objects.get(wanted) if isinstance(wanted, str) else wanted
    objects = build.loose_objects([named] if named else [])
    if not objects or (wanted and not named):
        yield wanted
        return
    with registered_and_upgraded(), build.rigged_for_now(objects) as (armature, warnings):
        template = "The scene has no armature, so one was built from its objects for this export: {objects}."
        report.add(codes.FIXED(template, args={"objects": listed((obj.name for obj in objects), 5)}), *warnings)
        yield armature
    # Those are the objects' own actions, which the clips stood for.
    about_actions = (codes.ACTION_SKIPPED.name, codes.OBJECT_ANIMATED.name)
    report.findings = [each for each in report.findings if each.code not in about_actions]


def _write(
    exporter: Exporter[_Converted],
    converted: _Converted,
    target: Target,
    origin: Origin,
    destination: Destination,
    report: Report,
) -> FileSet:
    """Return the files of the export in memory, and report what they would bring into the destination."""
    files = FileSet(report, destination, origin)
    exporter.write(converted, files, report)
    files.finish()
    report.add(*long_path_findings(files.contents))
    # With an error, the files may be half made, and the check would only say that error again.
    if report.ok:
        report.add(*introduced_findings(files, destination, target, report))
    return files


def stored_folder(setting: str, target: Target) -> Path | None:
    """Return the pack that the Export panel's Folder names, or None if there is none yet."""
    folder = Path(os.path.expanduser(bpy.path.abspath(setting.replace("\\", "/"))))  # noqa: PTH111
    if setting and folder.suffix.lower() in target.archives and not os.path.isdir(folder):  # noqa: PTH112
        folder = folder.with_suffix("")
    # Unlike the methods of Path, these functions never raise.
    return folder.absolute() if setting and os.path.isdir(folder) else None  # noqa: PTH112


def _drop_names_of_own_pack(report: Report, write_into_own_pack: Callable[[Report], object]) -> None:
    """Remove the warnings about sounds, particles and materials that an export into the model's pack would not give."""
    if all(finding.code != codes.UNKNOWN_NAME.name for finding in report.findings):
        return
    there = Report()
    with suppress(BlockrigError):
        write_into_own_pack(there)
        if not there.ok:
            return
        unknown = {each.args.get("name") for each in there.findings if each.code == codes.UNKNOWN_NAME.name}
        report.findings = [
            each for each in report.findings if each.code != codes.UNKNOWN_NAME.name or each.args.get("name") in unknown
        ]


def _check(wanted: Object | str | None, to: str | None, options: Options) -> Steps[Report]:
    """Return the report of an export into an empty folder. Its findings name each file by its path in the pack."""
    folder = folder_that_never_exists()
    report = (yield from _prepare(wanted, to, Destination(folder=folder), options, is_check=True)).report
    name_files_as_in_pack(report, folder)
    return report


def folder_that_never_exists() -> Path:
    """Return the folder of a pack that is exported only into memory."""
    return Path(Path(__file__).anchor, f".{uuid.uuid4().hex[:12]}", "pack")


def name_files_as_in_pack(report: Report, unwritten: Path) -> None:
    """Take a folder from `folder_that_never_exists` out of the paths in the report's findings."""
    folder = re.compile(rf"{re.escape(str(unwritten.parent))}[\\/](pack[\\/])?")
    report.findings = [
        replace(
            finding,
            file=finding.file and folder.sub("", finding.file),
            message=folder.sub("", finding.message),
            args={name: folder.sub("", value) for name, value in finding.args.items()},
        )
        for finding in report.findings
    ]


def _target_of(rig: Rig, to: str | None) -> Target:
    """Return the target `to`, or else the one that is stored on the model."""
    target = TARGETS.get(to or rig.stored.target)
    if target is None:
        template = 'The Target of "{armature}" is one that only a newer version of Blockrig has.'
        remedy = "Update Blockrig, or choose another Target in the Model panel."
        raise BlockrigError(codes.UNREADABLE_FILE(template, args={"armature": rig.name}, remedy=remedy))
    return target


def _rig_to_export(rig: Rig, to: str | None, destination: Destination, options: Options) -> Rig:
    """Return the main model in place of its variant if a pack is wanted, because the pack holds them together."""
    main = rig.main()
    target = _target_of(main, to)
    if target.has(Feature.VARIANTS) and chosen_pack(target, options, main) and not destination.file:
        return main
    return rig


def _names_an_archive(out: Path, target: Target) -> bool:
    return out.suffix.lower() in target.archives and not out.is_dir()


def _names_the_file(out: Path, target: Target) -> bool:
    return bool(target.file_suffix) and out.suffix.lower() == target.file_suffix and not out.is_dir()


def _with_archive(options: Options, target: Target, suffix: str) -> Options:
    """Return the options for an export whose output was named like an archive with this suffix."""
    defaults: dict[str, Any] = {
        name: value for name, value in target.archives[suffix].items() if getattr(options, name) is None
    }
    return replace(options, archive=True, **defaults)
