"""The commands and flags of the command line."""

import argparse
import glob
import os
import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..core.options import WIDE_ROTATIONS, Options, flag_of
from ..core.report.findings import Report
from ..core.targets import TARGETS, option_choices, pack_choices
from . import commands

_MANIFEST = Path(__file__).parent.parent / "blender_manifest.toml"
_SCENARIOS = "stand, walk, run, attack, hurt, die, swim, fly, baby or tour"
_EXAMPLES = ("bedrock", "epicfight", "tiedup", "item", "helmet", "moveset")


def parse_arguments(arguments: Sequence[str], use_open_file: bool) -> argparse.Namespace:
    """Return the parsed command, whose function is `run`. For wrong usage, print why and raise `SystemExit`."""
    parser = build_parser(use_open_file)
    request = parser.parse_args(arguments)
    if "paths" in request:
        request.paths = [match for path in request.paths for match in _with_wildcards_expanded(path)]
    try:
        Options(**commands.options_of(request))
    except ValueError as error:
        parser.error(str(error))
    return request


def build_parser(use_open_file: bool) -> argparse.ArgumentParser:
    """Return the parser of all commands. With `use_open_file`, a command needs no path."""
    manifest = tomllib.loads(_MANIFEST.read_text(encoding="utf-8"))
    parser = argparse.ArgumentParser(prog="blockrig", description=f"{manifest['tagline']}.")
    parser.add_argument("--version", action="version", version=f"blockrig {manifest['version']}")
    subparsers = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    path_count = "*" if use_open_file else "+"

    def add_command(name: str, run: Callable[[argparse.Namespace], Report], text: str) -> argparse.ArgumentParser:
        description = f"{text[0].upper()}{text[1:]}."
        command = subparsers.add_parser(name, help=text, description=description, allow_abbrev=False)
        command.add_argument("--json", action="store_true", help="print the report as JSON")
        command.add_argument("--verbose", action="store_true", help="print every finding, not one line for each kind")
        command.set_defaults(run=run, use_open_file=use_open_file)
        return command

    export = add_command("export", commands.export, "write a model and its clips into a pack folder")
    add = export.add_argument
    add("paths", nargs=path_count, type=Path, metavar="PATH", help="a .blend, or a folder to search for them")
    add("--out", type=Path, required=True, metavar="DIR", help="the pack's folder")
    add("--jobs", type=_job_count, default=1, metavar="N", help="files to export at once, or 0 for one on each core")
    add("--time-limit", type=_seconds, metavar="SECONDS", help="give up on a file that takes longer")
    add("--to", choices=list(TARGETS), required=True, help="the game or mod")
    _add_model_options(export)

    check = add_command("check", commands.check, "report what an export would, or check exported files")
    add = check.add_argument
    add("paths", nargs=path_count, type=Path, metavar="PATH", help="a .blend, a JSON file, or a pack")
    add(
        "--to", choices=list(TARGETS), help="the game or mod (default: the model's Target, or what the files look like)"
    )
    _add_model_options(check)

    text = "make a .blend from models, clips, packs or a Mcblend project"
    add = add_command("import", commands.import_files, text).add_argument
    add("paths", nargs=path_count, type=Path, metavar="FILE", help="a model, a clip, a pack, or one .blend to add to")
    add("--out", type=Path, required=True, metavar="FILE.blend", help="the file to save")
    add("--geometry", metavar="ID", help='the geometry to import if there are several, or "all"')
    add("--entity", metavar="ID", help="the entity or attachable to import from a pack")
    add("--armature", metavar="NAME", help="the model in the .blend that gets the clips")

    text = "draw an exported model as it stands in the game, as a contact sheet, or in motion"
    add = add_command("preview", commands.preview, text).add_argument
    add("path", type=Path, metavar="PATH", help="a pack, or one of its JSON files")
    add("--out", type=Path, required=True, metavar="FILE.png", help="the picture to write")
    add("--clip", metavar="NAME", help='the clip to draw, or "all"')
    add("--entity", metavar="ID", help="the entity or attachable to draw from a pack")
    add("--geometry", metavar="ID", help="the geometry to draw if there are several")
    add("--texture", type=Path, metavar="FILE", help="the image to draw with, in place of the pack's")
    add(
        "--scenario",
        metavar="NAME",
        help=f"draw the entity over time in {_SCENARIOS}, or a fight in combo, dash or air",
    )
    _add_inputs(add)
    add("--view", choices=("third", "first"), help="see a held item or armour from outside, or as its player does")
    add("--animated", action="store_true", help="write a PNG that plays the scenario or the clip in a loop")

    text = "run an entity of a pack frame by frame, and write a trace of it"
    add = add_command("simulate", commands.simulate, text).add_argument
    add("paths", nargs="+", type=Path, metavar="PACK", help="a resource or behaviour pack; a later one is on top")
    add("--out", type=Path, required=True, metavar="TRACE.json", help="the trace to write")
    add("--entity", metavar="ID", help="the entity or attachable to run")
    add("--scenario", default="stand", metavar="NAME", help=f"{_SCENARIOS} (default: stand)")
    add("--seconds", type=float, metavar="S", help="how long to run (default: the scenario's own length)")
    _add_inputs(add)

    text = "give a model the clips of any humanoid rig"
    add = add_command("retarget", commands.retarget, text).add_argument
    add("source", type=Path, metavar="SOURCE", help="an FBX, glTF, BVH or .blend file, or Bedrock or Epic Fight clips")
    add("--onto", required=True, metavar="biped|player|MODEL.blend", help="the model that gets the clips")
    add("--out", type=Path, required=True, metavar="FILE.blend", help="the file to save")
    add("--action", dest="actions", action="append", metavar="NAME", help="a clip to take; may be repeated")
    add("--in-place", action="store_true", help="take the travel out of the clips")
    add("--map", type=Path, metavar="FILE.json", help="a bone map that corrects the one that is found")
    add("--armature", metavar="NAME", help="the model in MODEL.blend, if that has several")

    add = add_command("example", commands.example, "build an example model with clips").add_argument
    add("kind", choices=_EXAMPLES, help="the example to build")
    add("--out", type=Path, required=True, metavar="FILE.blend", help="the file to save")
    return parser


def _add_inputs(add: Callable[..., object]) -> None:
    text = 'give a query or a variable a value, such as "q.is_sitting=q.life_time > 1"; may be repeated'
    add("--set", dest="inputs", action="append", default=[], type=_input, metavar="NAME=MOLANG", help=text)


def _input(text: str) -> tuple[str, str]:
    name, has_value, molang = text.partition("=")
    if not (has_value and name.strip() and molang.strip()):
        raise argparse.ArgumentTypeError(f"must be a name, an equals sign and a value, not {text!r}")
    return name.strip(), molang


def _add_model_options(parser: argparse.ArgumentParser) -> None:
    """Add the flags that `export` and `check` share."""

    def add_target_option(option: str, text: str, **details: Any) -> None:
        """Add the flag of an option that only some targets take, with their names in its help."""
        users = [target.label for target in TARGETS.values() if option in target.options]
        if len(users) < len(TARGETS):
            text = f"{', '.join(users)}: {text}"
        if choices := option_choices(option):
            details["choices"] = choices
        parser.add_argument(flag_of(option), dest=option, help=text, **details)

    add = parser.add_argument
    switch = argparse.BooleanOptionalAction
    add("--armature", metavar="NAME", help="the model, if the file has several")
    add("--action", dest="actions", action="append", metavar="NAME", help="export only this clip; may be repeated")
    add("--scene-clip", metavar="NAME", help="also export the scene's frame range, as a clip of this name")
    add("--nla-clip", metavar="NAME", help="also export the result of the NLA strips, as a clip of this name")
    add_target_option("namespace", "the pack's namespace (default: the model's setting, or its name)", metavar="NS")
    add("--pack", choices=pack_choices(), help="also write the rest of such a pack (default: the model's setting)")
    add_target_option("game_id", "the id of the entity, item or block", metavar="NS:NAME")
    add_target_option("creator", "a prefix for every id and texture folder", metavar="CREATOR_PROJECT")
    add_target_option("behavior_pack", "also write a behaviour pack, as DIR_behavior", action=switch)
    add_target_option("archive", "also write the pack as DIR.mcpack, DIR.mcaddon or DIR.zip", action=switch)
    text = "how far a bone may be off; its points may be off by half as many pixels (default: 0.5)"
    add("--tolerance", type=float, metavar="DEGREES", help=text)
    text = "what to do about a turn of 180 degrees or more between two keys (default: split)"
    add("--wide-rotations", choices=WIDE_ROTATIONS, help=text)
    add_target_option("clip_class", "the class of every clip, in place of its own")
    add_target_option("transition", "the time that every clip takes to blend in", type=float, metavar="SECONDS")
    add_target_option("clip_format", "the form of the keys")
    add_target_option("project_format", "the project's model format (default: the model's setting)")
    add_target_option("reader", "the program whose rules the project is to follow (default: the model's setting)")
    add_target_option("game_version", "the version of the game (default: the model's setting)", metavar="VERSION")
    add_target_option("replaces", "the game's block or item that gets the model", metavar="ID")
    add_target_option("bends", "write bent elbows and knees as bends", action=switch)
    text = "apply the automatic fixes: a .blend is not changed, but a JSON clip gets its missing constructor"
    add("--fix", action="store_true", help=text)
    add("--strict", action="store_true", help="treat warnings as errors")
    add("--no-cache", dest="cache", action="store_false", help="work everything out anew, and keep none of it")
    add("--run-scripts", action="store_true", help="trust the .blend's scripts and Python drivers")


def _with_wildcards_expanded(path: Path) -> list[Path]:
    """Return the paths that a pattern with * or ? matches, because the shells of Windows leave that to the program.

    A path that exists, or that matches nothing, comes back as it is.
    """
    text = str(path)
    if os.path.lexists(text) or not ("*" in text or "?" in text):
        return [path]
    # As on Windows, a bracket is an ordinary character.
    matches = glob.glob(text.replace("[", "[[]"))  # noqa: PTH207 - Path.glob takes no absolute pattern
    return [Path(match) for match in sorted(matches, key=str.casefold)] or [path]


def _job_count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"must be a whole number, or 0 for one on each core, not {text!r}")
    if int(text) > 0:
        return int(text)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if float(text) > 0:
            return float(text)
    raise argparse.ArgumentTypeError(f"must be a number above 0, not {text!r}")
