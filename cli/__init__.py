"""The command line. Exit status: 0 done, 1 the input has errors, 2 wrong usage, 130 interrupted.

Blender and numpy are imported only by the commands that need them.
"""

import argparse
import json
import os
import sys
import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import runtime
from ..core.options import CLIP_CLASSES, CLIP_FORMATS, PACKS, TARGETS, WIDE_ROTATIONS, Options
from ..core.report import codes
from ..core.report.findings import BlockrigError, Report
from .batch.inputs import find_blend_inputs
from .batch.results import BatchReport, SourceResult

if TYPE_CHECKING:
    from ..core.files.file_set import Prepared

_WORKER = "--worker"
_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None, use_open_file: bool = False) -> int:
    """With `use_open_file`, a command that is given no file works on the one that Blender has open."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments == [_WORKER]:
        return _serve()
    parser = _parser(use_open_file)
    try:
        request = parser.parse_args(arguments)
        try:
            _options(request)
        except ValueError as error:
            parser.error(str(error))
    except SystemExit as stop:
        return int(stop.code or 0)

    try:
        with runtime.stdout_to_stderr():
            report: Report = request.run(request)
    except BlockrigError as error:
        report = error.report
    except runtime.BlenderUnavailableError as error:
        print(f"blockrig: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        report = Report(findings=[codes.INTERRUPTED("The command was stopped.")])
    _print(report, request.json)
    if any(finding.code == codes.INTERRUPTED.name for finding in report.findings):
        return _INTERRUPTED
    return 0 if report.ok else 1


def _parser(use_open_file: bool) -> argparse.ArgumentParser:
    manifest = tomllib.loads((Path(__file__).parent.parent / "blender_manifest.toml").read_text(encoding="utf-8"))
    parser = argparse.ArgumentParser(prog="blockrig", description=f"{manifest['tagline']}.")
    parser.add_argument("--version", action="version", version=f"blockrig {manifest['version']}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    count = "*" if use_open_file else "+"

    def command(name: str, run: Callable[[argparse.Namespace], Report], text: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=text, description=f"{text.capitalize()}.", allow_abbrev=False)
        sub.add_argument("--json", action="store_true", help="print the report as JSON")
        sub.set_defaults(run=run, keeps_open_file=use_open_file)
        return sub

    export = command("export", _export, "write a model and its clips into a pack folder")
    export.add_argument(
        "paths", nargs=count, type=Path, metavar="PATH", help="a .blend, or a folder to search for them"
    )
    export.add_argument("--out", type=Path, required=True, metavar="DIR", help="the pack's folder")
    export.add_argument("--jobs", type=_jobs, default=1, metavar="N", help="files at once; 0: one a core (default: 1)")
    export.add_argument("--time-limit", type=_seconds, metavar="SECONDS", help="give up on a file that takes longer")
    _add_model_options(export, needs_target=True)

    check = command("check", _check, "report what an export would, or check exported files")
    check.add_argument("paths", nargs=count, type=Path, metavar="PATH", help="a .blend, a JSON file, or a pack")
    _add_model_options(check, needs_target=False)

    importer = command("import", _import, "make a .blend from models, clips, packs or a Mcblend project")
    importer.add_argument("paths", nargs=count, type=Path, metavar="FILE", help="also a pack, or one .blend to add to")
    importer.add_argument("--out", type=Path, required=True, metavar="FILE.blend")
    importer.add_argument("--geometry", metavar="ID", help="which one, if there are several; or all")
    importer.add_argument("--entity", metavar="ID", help="which entity or attachable of a pack")
    importer.add_argument("--armature", metavar="NAME", help="the model that gets the clips, in a .blend")

    preview = command("preview", _preview, "draw an exported model, or a contact sheet of its clips")
    preview.add_argument("path", type=Path, metavar="PATH", help="a pack, or one of its JSON files")
    preview.add_argument("--out", type=Path, required=True, metavar="FILE.png")
    preview.add_argument("--clip", metavar="NAME", help="which one, or all")
    preview.add_argument("--entity", metavar="ID", help="which entity or attachable of a pack")
    preview.add_argument("--geometry", metavar="ID", help="which one, if there are several")
    preview.add_argument("--texture", type=Path, metavar="FILE", help="instead of the pack's")

    example = command("example", _example, "build an example model with clips")
    example.add_argument("kind", choices=("bedrock", "epicfight", "tiedup", "item", "helmet"))
    example.add_argument("--out", type=Path, required=True, metavar="FILE.blend")
    return parser


def _add_model_options(parser: argparse.ArgumentParser, needs_target: bool) -> None:
    add = parser.add_argument
    default = "default: the model's own target, or what the files look like"
    add("--to", choices=TARGETS, required=needs_target, help="the game or mod" if needs_target else default)
    add("--armature", metavar="NAME", help="the model, if the file has several")
    add("--action", dest="actions", action="append", metavar="NAME", help="only this clip; may be repeated")
    add("--scene-clip", metavar="NAME", help="also the scene's frame range, as a clip of this name")
    add("--nla-clip", metavar="NAME", help="also the result of the NLA strips, as a clip of this name")
    add("--namespace", metavar="NS", help="of the pack (default: the model's name)")
    add("--pack", choices=PACKS, help="also write the rest of such a pack (default: the model's setting)")
    add("--id", dest="game_id", metavar="NS:NAME", help="Bedrock: of the entity, item or block")
    switch = argparse.BooleanOptionalAction
    add("--behavior-pack", action=switch, help="Bedrock: write one too, as DIR_behavior")
    add("--archive", action=switch, help="also write the pack as DIR.mcpack, DIR.mcaddon or DIR.zip")
    add("--tolerance", type=float, metavar="DEGREES", help="and half as many pixels (default: 0.5)")
    add("--wide-rotations", choices=WIDE_ROTATIONS, help="for 180 degrees or more between keys (default: split)")
    add("--clip-class", choices=CLIP_CLASSES, help="Epic Fight and TiedUp: for every clip, over its own setting")
    add("--transition", type=float, metavar="SECONDS", help="likewise, the time to blend in")
    add("--format", dest="clip_format", choices=CLIP_FORMATS, help="likewise, the form of the keys")
    add("--fix", action="store_true", help="fix what can be: a .blend stays as it is, a JSON clip gets a constructor")
    add("--strict", action="store_true", help="treat warnings as errors")
    add("--run-scripts", action="store_true", help="trust the .blend's scripts and Python drivers")


def _jobs(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"must be a whole number, or 0 for one a core, not {text!r}")
    return int(text) or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if float(text) > 0:
            return float(text)
    raise argparse.ArgumentTypeError(f"must be a number above 0, not {text!r}")


def _options(request: argparse.Namespace) -> dict[str, Any]:
    """Raises `ValueError` for one that is out of range."""
    names = [field.name for field in fields(Options) if field.name in request and field.name != "geometry"]
    Options(**(options := {name: getattr(request, name) for name in names}))
    return options


def _export(request: argparse.Namespace) -> Report:
    from .batch.scheduler import Batch, NoWorkerError

    task = {name: getattr(request, name) for name in ("armature", "to", "run_scripts")}
    task |= {"out": str(request.out), "options": _options(request)}
    if len(request.paths) > 1 or any(map(os.path.isdir, request.paths)) or (request.paths and request.time_limit):
        try:
            sources, command = find_blend_inputs(request.paths), runtime.own_command(_WORKER)
            return Batch(sources, command, task, request.jobs, request.time_limit).run()
        except NoWorkerError as error:
            raise runtime.BlenderUnavailableError(str(error)) from error

    runtime.load_bpy()
    from ..scene import blend_files

    path, total = next(iter(request.paths), None), BatchReport()
    total.add_source(SourceResult(path or blend_files.open_path(), _prepare(path, task).commit({})))
    return total


def _prepare(path: Path | None, task: dict[str, Any]) -> "Prepared":
    from .. import api
    from ..core.files.file_set import Prepared
    from ..scene import blend_files

    try:
        if path:
            blend_files.open_blend(path, task["run_scripts"])
        return api.prepare_export(task["armature"], task["to"], out=task["out"], **task["options"])
    except BlockrigError as error:
        return Prepared(error.report)


def _serve() -> int:
    from .batch.worker import Server

    server = Server()
    try:
        runtime.load_bpy()
    except runtime.BlenderUnavailableError as error:
        server.refuse(str(error))
        return 1
    from ..scene import blend_files

    # A script's handlers would outlive its file, and make the next one depend on which worker gets it.
    server.serve(_prepare, is_spent=lambda task: task["run_scripts"] and blend_files.has_startup_scripts())
    return 0


def _check(request: argparse.Namespace) -> Report:
    from ..core.formats.check import check_path, is_blend

    def check() -> Report:
        from .. import api

        return api.check(request.armature, request.to, **_options(request))

    total = Report()
    for path in request.paths or [None]:
        total.merge(
            _in_blend(path, request, check)
            if path is None or is_blend(path)
            else check_path(path, request.to, Options(**_options(request)))
        )
    total.settle(request.strict)
    return total


def _in_blend(path: Path | None, request: argparse.Namespace, work: Callable[[], Report]) -> Report:
    runtime.load_bpy()
    from ..scene import blend_files

    try:
        if path:
            blend_files.open_blend(path, request.run_scripts)
        report = work()
    except BlockrigError as error:
        report = error.report
    if len(request.paths) > 1:
        report.findings = [replace(found, file=found.file or str(path)) for found in report.findings]
    return report


def _import(request: argparse.Namespace) -> Report:
    runtime.load_bpy()
    from .. import api
    from ..core.formats.check import is_blend
    from ..importers.mcblend.convert import has_project
    from ..scene import blend_files

    blends = [path for path in request.paths if is_blend(path)][:1]
    others, report = [path for path in request.paths if path not in blends], Report()
    if blends:
        blend_files.open_blend(blends[0], run_scripts=False)
    elif not (request.keeps_open_file and blend_files.is_saved()):
        blend_files.start_empty()
    if has_project() or not others:
        report.merge(api.convert_mcblend())
    if others:
        report.merge(api.import_files(others, request.geometry, entity=request.entity, armature=request.armature))
    report.files.append(blend_files.save_blend(request.out))
    return report


def _preview(request: argparse.Namespace) -> Report:
    runtime.load_bpy()
    from .. import api

    choices = {name: getattr(request, name) for name in ("out", "clip", "entity", "geometry", "texture")}
    return api.preview(request.path, **choices)


def _example(request: argparse.Namespace) -> Report:
    runtime.load_bpy()
    from ..scene import blend_files, examples

    examples.build(request.kind)
    return Report(files=[blend_files.save_blend(request.out)])


def _print(report: Report, as_json: bool) -> None:
    if as_json:
        print(json.dumps(report.to_json(), indent=2), flush=True)
        return
    files = [*(f"wrote {path}" for path in report.written), *(f"unchanged {path}" for path in report.unchanged)]
    lines = [*report.findings, *(f"clip {clip}" for clip in report.clips), *files]
    text = "\n".join(map(str, [*lines, report.summary()]))
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
