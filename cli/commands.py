"""One function for each command. Each takes the parsed arguments and returns the report to print.

Modules that need Blender are imported inside the functions, after `runtime.load_bpy` has started it.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import runtime
from ..core.options import Options
from ..core.report import codes
from ..core.report.findings import BlockrigError, Report
from .batch.inputs import find_blend_inputs
from .batch.results import BatchReport, InputResult

if TYPE_CHECKING:
    from ..core.files.file_set import PreparedFiles

WORKER_FLAG = "--worker"
"""The only argument of a process that works for a batch."""
_SECONDS_WITHOUT_PROGRESS = 1
_STARTERS = ("biped", "player")


def options_of(request: argparse.Namespace) -> dict[str, Any]:
    """Return the arguments that are fields of `Options`."""
    # The flag --geometry names a geometry to import or to draw, and has nothing to do with the option of that name.
    names = [field.name for field in fields(Options) if field.name in request and field.name != "geometry"]
    return {name: getattr(request, name) for name in names}


def export(request: argparse.Namespace) -> Report:
    """Export one .blend in this process, or several in worker processes."""
    task = {
        "armature": request.armature,
        "to": request.to,
        "run_scripts": request.run_scripts,
        "out": str(request.out),
        "options": options_of(request),
    }
    # Only another process can be stopped at a time limit.
    if len(request.paths) > 1 or any(map(os.path.isdir, request.paths)) or (request.paths and request.time_limit):
        return _export_batch(request, task)

    runtime.load_bpy()
    from ..scene import blend_files

    path = request.paths[0] if request.paths else None
    report = _prepare_export(path, task).commit()
    total = BatchReport()
    total.add_result(InputResult(path or blend_files.current_path(), report))
    return total


def serve_as_worker() -> int:
    """Prepare exports for the batch that started this process, until the batch ends it."""
    from .batch.worker import Server

    server = Server()
    try:
        runtime.load_bpy()
    except runtime.BlenderUnavailableError as error:
        server.refuse(str(error))
        return 1
    from ..scene import blend_files

    # A script's handlers would outlive its file, and then the next file would depend on which worker gets it.
    server.serve(
        _prepare_export,
        must_retire=lambda task: task["run_scripts"] and blend_files.has_startup_scripts(),
        used_files=blend_files.used_files,
    )
    return 0


def check(request: argparse.Namespace) -> Report:
    """Check .blend files, JSON files and packs. Blender is started only for a .blend."""
    from ..core.formats.check import check_path
    from ..core.formats.identify import is_blend

    total = Report()
    for path in request.paths or [None]:
        if path is None or is_blend(path):
            total.merge(_check_blend(path, request))
        else:
            total.merge(check_path(path, request.to, Options(**options_of(request))))
    total.settle(request.strict)
    return total


def import_files(request: argparse.Namespace) -> Report:
    """Import files into a new scene or into a copy of a .blend, and save the result."""
    runtime.load_bpy()
    from .. import api
    from ..core.formats.identify import is_blend
    from ..importers.mcblend.convert import has_project
    from ..scene import blend_files

    blend = next((path for path in request.paths if is_blend(path)), None)
    other_paths = [path for path in request.paths if path != blend]
    if blend:
        blend_files.open_blend(blend, run_scripts=False)
    elif not (request.use_open_file and blend_files.has_path()):
        blend_files.start_empty()

    report = Report()
    if has_project() or not other_paths:
        report.merge(api.convert_mcblend())
    if other_paths:
        report.merge(
            api.import_files(
                other_paths,
                request.geometry,
                entity=request.entity,
                armature=request.armature,
                progress=_import_progress(),
            )
        )
    report.files.append(blend_files.save_blend(request.out, report))
    return report


def _import_progress() -> Callable[[float], None]:
    """Return a function that prints each further tenth of an import that takes a while."""
    start, shown = time.monotonic(), [0]

    def show(share: float) -> None:
        tenths = int(share * 10)
        if tenths > shown[0] and time.monotonic() - start > _SECONDS_WITHOUT_PROGRESS:
            shown[0] = tenths
            print(f"imported {tenths * 10}% of the clips", file=sys.stderr, flush=True)

    return show


def preview(request: argparse.Namespace) -> Report:
    """Draw an exported file or a pack."""
    runtime.load_bpy()
    from .. import api

    return api.preview(
        request.path,
        out=request.out,
        clip=request.clip,
        entity=request.entity,
        geometry=request.geometry,
        texture=request.texture,
        scenario=request.scenario,
        inputs=dict(request.inputs),
        view=request.view,
        animated=request.animated,
    )


def simulate(request: argparse.Namespace) -> Report:
    """Run an entity and write its trace. This needs no Blender."""
    from ..core.formats.bedrock.simulation import command

    paths, out = [path.absolute() for path in request.paths], request.out.absolute()
    return command.simulate(paths, out, request.entity, request.scenario, request.seconds, dict(request.inputs))


def retarget(request: argparse.Namespace) -> Report:
    """Retarget the clips of a file onto a starter or onto the model in a .blend, and save the result."""
    runtime.load_bpy()
    import bpy

    from .. import api
    from ..core.formats.identify import is_blend
    from ..scene import blend_files, examples

    if request.onto in _STARTERS:
        blend_files.start_empty()
        examples.add_starter(request.onto)
    elif is_blend(Path(request.onto)):
        blend_files.open_blend(Path(request.onto), run_scripts=False)
    else:
        template = 'The flag --onto takes biped, player or a .blend file, and "{name}" is none of them.'
        raise BlockrigError(codes.UNKNOWN_ARMATURE(template, args={"name": request.onto}, remedy="Correct --onto."))
    options = {"actions": request.actions, "mapping": request.map, "in_place": request.in_place}
    report = api.retarget(request.source, request.armature, progress=_import_progress(), **options)
    scene, armature = bpy.context.scene, bpy.context.active_object
    assert scene and armature and armature.animation_data and armature.animation_data.action
    if request.onto in _STARTERS:
        action = armature.animation_data.action
        scene.frame_start, scene.frame_end = round(action.frame_start), round(action.frame_end)
    report.files.append(blend_files.save_blend(request.out, report))
    return report


def example(request: argparse.Namespace) -> Report:
    """Build an example model, and save it."""
    runtime.load_bpy()
    from ..scene import blend_files, examples

    examples.build(request.kind)
    report = Report()
    report.files.append(blend_files.save_blend(request.out, report))
    return report


def _export_batch(request: argparse.Namespace, task: dict[str, Any]) -> Report:
    from .batch.scheduler import Batch, NoWorkerError

    inputs = find_blend_inputs(request.paths)
    try:
        return Batch(inputs, runtime.own_command(WORKER_FLAG), task, request.jobs, request.time_limit).run()
    except NoWorkerError as error:
        raise runtime.BlenderUnavailableError(str(error)) from error


def _prepare_export(
    path: Path | None, task: dict[str, Any], wait_for_earlier_files: Callable[[], object] | None = None
) -> "PreparedFiles":
    """Open a .blend, unless `path` is None, and return what its export would write. Errors are in the report."""
    from .. import api
    from ..core.files.file_set import PreparedFiles
    from ..scene import blend_files

    try:
        if path:
            blend_files.open_blend(path, task["run_scripts"])
        options = task["options"] | {"wait_for_earlier_files": wait_for_earlier_files}
        return api.prepare_export(task["armature"], task["to"], out=task["out"], **options)
    except BlockrigError as error:
        return PreparedFiles(error.report)


def _check_blend(path: Path | None, request: argparse.Namespace) -> Report:
    """Return what an export of this .blend would report. If `path` is None, check the open file."""
    runtime.load_bpy()
    from .. import api
    from ..scene import blend_files

    try:
        if path:
            blend_files.open_blend(path, request.run_scripts)
        report = api.check(request.armature, request.to, **options_of(request))
    except BlockrigError as error:
        report = error.report
    if len(request.paths) > 1:
        report.findings = [replace(finding, file=finding.file or str(path)) for finding in report.findings]
    return report
