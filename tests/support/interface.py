"""The public interface as sorted lines. `python -m support.interface`, run in tests/, pins what is new."""

import argparse
import dataclasses
import inspect
import os
import sys

from .loading import ROOT, load_package

PINNED = ROOT / "tests/data/interface.txt"


def pinned():
    return set(PINNED.read_text(encoding="utf-8").splitlines())


def current():
    return {*_functions(), *_commands(), *_operators(), *_settings(), *_codes()}


def _functions():
    from blockrig import api
    from blockrig.core.options import Options
    from blockrig.core.report.findings import Worst

    for name, each in ({name: getattr(api, name) for name in api.__all__} | {"Worst": Worst}).items():
        yield f"api {name}"
        if inspect.isfunction(each):
            for place, given in enumerate(inspect.signature(each).parameters.values()):
                where = place if given.kind is given.POSITIONAL_OR_KEYWORD else given.kind.name.lower()
                yield f"api {name} {given.replace(annotation=given.empty)} {where}"
        else:
            members = {*vars(each), *getattr(each, "__dataclass_fields__", ())}
            yield from (f"api {name}.{member}" for member in members if not member.startswith("_"))
    yield from (f"api option {field.name}={field.default!r}" for field in dataclasses.fields(Options))


def _commands():
    from blockrig.cli.parser import build_parser

    (commands,) = (each for each in build_parser(False)._actions if isinstance(each, argparse._SubParsersAction))
    for name, command in commands.choices.items():
        for action in command._actions if not name.startswith("_") else ():
            for flag in action.option_strings or [action.dest.upper()]:
                yield f"command {name} {flag}"
                yield from (f"command {name} {flag} {choice}" for choice in action.choices or ())


def _properties(prefix, described, with_numbers):
    for each in described.properties[1:]:
        if described.base and described.base.identifier.startswith("Node") and not each.is_runtime:
            continue
        if getattr(each, "is_enum_flag", False):
            default = sorted(each.default_flag)
        else:
            default = tuple(each.default_array) if getattr(each, "is_array", False) else getattr(each, "default", None)
        yield f"{prefix}.{each.identifier} {each.type.lower()}" + (f" {default!r}" if default else "")
        for item in getattr(each, "enum_items", ()):
            yield f"{prefix}.{each.identifier} has {item.identifier}" + f" as {item.value}" * with_numbers


def _operators():
    import bpy

    for name in dir(bpy.ops.blockrig):
        yield f"operator {name}"
        yield from _properties(f"operator {name}", getattr(bpy.ops.blockrig, name).get_rna_type(), False)


def setting_groups():
    """The description of each group that a .blend can store, by its name."""
    import bpy

    owners = (bpy.types.Armature, bpy.types.Action, bpy.types.Bone, bpy.types.Object)
    from blockrig.scene.settings.bedrock import states

    in_graphs = (states.BlockrigStateNode.bl_rna, states.BlockrigTransitionSocket.bl_rna)
    groups = {group.identifier: group for group in in_graphs}
    pending = [owner.bl_rna.properties["blockrig"] for owner in owners]
    pending += [each for group in in_graphs for each in group.properties]
    while pending:
        group = getattr(pending.pop(), "fixed_type", None)
        if group and group.identifier.startswith("Blockrig") and group.identifier not in groups:
            groups[group.identifier] = group
            pending += group.properties
    return groups


def _settings():
    for name, group in setting_groups().items():
        yield from _properties(f"setting {name}", group, True)


def _codes():
    from blockrig.core.report import codes

    yield from (f"finding {each('').code}" for each in vars(codes).values() if isinstance(each, codes.Code))


if __name__ == "__main__":
    load_package().register()
    PINNED.touch()
    PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned() | current())), encoding="utf-8")
    sys.stdout.flush()
    os._exit(0)
