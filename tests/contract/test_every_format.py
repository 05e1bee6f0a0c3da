"""What every row of the tables of targets and sources must meet. A new row is tested without an edit here."""

import ast
import dataclasses
import gc
import json
import re
import sys
from collections.abc import Generator
from types import FunctionType, ModuleType

import bpy
import pytest

from blockrig import api
from blockrig.core.formats.identify import identify, source_of
from blockrig.core.formats.source import Certainty, Input
from blockrig.core.options import Options
from blockrig.core.report.findings import Report
from blockrig.core.sources import SOURCES
from blockrig.core.steps import finish
from blockrig.core.targets import TARGETS, Feature
from blockrig.exporters.pipeline import exporter_for
from blockrig.exporters.settings import resolve_settings
from blockrig.importers.pipeline import importer_for
from blockrig.scene.rig import open_rig
from support import scenes
from support.loading import ROOT
from support.motions import swinging, waving_player
from support.processes import run

every_target = pytest.mark.parametrize("to", TARGETS)
every_pack = pytest.mark.parametrize(
    ("to", "pack"), [(target.id, pack) for target in TARGETS.values() for pack in ("none", *target.pack_kinds)]
)
OPTION_VALUES = {
    "namespace": "other",
    "archive": True,
    "game_id": "other:thing",
    "creator": "acme_farm",
    "behavior_pack": True,
    "clip_class": "attack",
    "transition": 1.5,
    "clip_format": "matrix",
    "project_format": "geckolib",
    "reader": "figura",
    "game_version": "1.21.4",
    "replaces": "stone",
    "bends": True,
}
"""A value for each option that only some targets take."""


def model(to):
    if TARGETS[to].has(Feature.PLAYER_CLIPS):
        return waving_player()
    armature = swinging()
    scenes.textured(bpy.data.objects["body_cube"], 64, 64)
    return armature


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_tables_are_in_order():
    assert len({target.number for target in TARGETS.values()}) == len(TARGETS)
    assert {target.family for target in TARGETS.values()} <= {source.family for source in SOURCES}
    options = {name for target in TARGETS.values() for name in target.options}
    assert options == OPTION_VALUES.keys() and options <= {field.name for field in dataclasses.fields(Options)}


@pytest.mark.parametrize("family", [source.family for source in SOURCES])
@pytest.mark.parametrize("content", ["{}", '{"unknown": [1]}', '{"format_version": 7, "meta": "x", "armature": null}'])
def test_no_source_claims_a_file_of_no_format(tmp_path, family, content):
    (tmp_path / "a.json").write_text(content)
    assert source_of(family).identify(Input.at(tmp_path / "a.json", Report())) is None
    assert callable(importer_for(family).read)


@every_pack
def test_the_same_scene_gives_the_same_bytes_and_a_second_export_touches_nothing(tmp_path, to, pack):
    model(to)
    first = api.export(to=to, out=tmp_path / "first/pack", pack=pack)
    scenes.reset()
    model(to)
    api.export(to=to, out=tmp_path / "second/pack", pack=pack)
    assert first.files and files_in(tmp_path / "first") == files_in(tmp_path / "second")
    assert api.export(to=to, out=tmp_path / "first/pack", pack=pack).written == []


@every_pack
def test_an_error_in_the_scene_writes_nothing(tmp_path, to, pack):
    armature = model(to)
    api.export(to=to, out=tmp_path / "old", pack=pack)
    before = files_in(tmp_path)
    scenes.to_bone(scenes.rig(name="inner"), armature)
    scenes.key(armature.pose.bones["body"], "location", {12: (0, 0, 1)})
    for folder in ("old", "new"):
        with pytest.raises(api.BlockrigError, match="nested-armature"):
            api.export(armature, to, out=tmp_path / folder, pack=pack)
    assert files_in(tmp_path) == before and not (tmp_path / "new").exists()


@every_target
def test_an_unreadable_file_stops_the_whole_export(tmp_path, to):
    armature = model(to)
    api.export(to=to, out=tmp_path).files[0].write_text("{ broken")
    before = files_in(tmp_path)
    scenes.key(armature.pose.bones["body"], "location", {12: (0, 0, 1)})
    with pytest.raises(api.BlockrigError, match="unreadable-file"):
        api.export(to=to, out=tmp_path)
    assert files_in(tmp_path) == before


@every_pack
def test_the_scene_is_left_alone(tmp_path, to, pack):
    armature = model(to)
    scenes.select(armature)
    bpy.ops.object.mode_set(mode="POSE")
    scenes.go_to(13.25)
    armature.pose.bones[-1].scale.x = 1.5
    before = scenes.state()
    api.export(to=to, out=tmp_path, pack=pack)
    assert scenes.state() == before


@every_pack
def test_identify_names_the_target_of_our_own_export(tmp_path, to, pack):
    model(to)
    files = api.export(to=to, out=tmp_path, pack=pack).files
    matches = [match for path in (tmp_path, *files) for match in sure_matches(path)]
    assert {match.family for match in matches} == {TARGETS[to].family}
    assert {match.target for match in matches} == {to}


def sure_matches(path):
    try:
        return [match for match in identify(Input.at(path, Report())) if match.certainty > Certainty.GUESS]
    except api.BlockrigError:
        # A pack also has files that are no JSON objects, such as its textures.
        return []


@every_target
def test_our_own_export_is_checked_drawn_and_imported(tmp_path, to):
    model(to)
    files = api.export(to=to, out=tmp_path / "pack").files
    checked = api.check_files(tmp_path / "pack")
    assert checked.ok and "not-checked" not in {finding.code for finding in checked.findings}
    assert api.preview(files[0], out=tmp_path / "a.png").files == [tmp_path / "a.png"]
    scenes.reset()
    api.import_files(files)
    (armature,) = (obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    assert armature.data.blockrig.target == to
    assert bool(bpy.data.actions) != TARGETS[to].has(Feature.STILL)


@every_target
@pytest.mark.parametrize("option", OPTION_VALUES)
def test_an_option_is_reported_exactly_if_the_target_does_not_use_it(tmp_path, to, option):
    model(to)
    target = TARGETS[to]
    pack = target.pack_kinds[0] if target.pack_kinds else "none"
    report = api.check(to=to, pack=pack, **{option: OPTION_VALUES[option]})
    ignored = [finding for finding in report.findings if finding.code == "option-ignored"]
    if option in target.options:
        assert ignored == []
        return
    assert [(finding.severity, finding.args["option"]) for finding in ignored] == [("info", option)]
    api.export(to=to, out=tmp_path / "with", **{option: OPTION_VALUES[option]})
    api.export(to=to, out=tmp_path / "without")
    assert files_in(tmp_path / "with") == files_in(tmp_path / "without")


@every_pack
def test_the_first_step_hands_on_no_blender_data(to, pack):
    target = TARGETS[to]
    with open_rig(model(to)) as rig:
        settings = resolve_settings(target, Options(pack=pack), rig, Report())
        converted = exporter_for(target).convert(target, rig, settings, Report())
        if isinstance(converted, Generator):
            converted = finish(converted)
    assert converted is not None
    assert [value for value in reachable_from(converted) if isinstance(value, bpy.types.bpy_struct)] == []
    assert any(isinstance(value, bpy.types.bpy_struct) for value in reachable_from([converted, rig]))


def reachable_from(root):
    found, pending = {}, [root]
    while pending:
        value = pending.pop()
        if id(value) not in found and not isinstance(value, type | ModuleType | FunctionType):
            found[id(value)] = value
            pending += gc.get_referents(value)
    return found.values()


@every_pack
def test_the_second_step_needs_no_scene_and_is_the_first_to_read_the_folder(tmp_path, to, pack):
    model(to)
    api.export(to=to, out=tmp_path, pack=pack)
    finished = files_in(tmp_path)
    for name in finished:
        (tmp_path / name).write_text("{ broken")

    def between_the_steps():
        scenes.reset()
        for name, content in finished.items():
            (tmp_path / name).write_bytes(content)

    report = api.prepare_export(None, to, out=tmp_path, pack=pack, wait_for_earlier_files=between_the_steps).commit()
    assert report.ok and report.files and report.written == []


@every_target
def test_the_process_ends_cleanly_after_an_export_and_an_import(tmp_path, to):
    """As a Python module, Blender 4 crashes at exit if a cache still refers to it."""
    model(to)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    blockrig = (sys.executable, ROOT / "batch.py")
    exported = run(*blockrig, "export", "a.blend", "--to", to, "--out", "pack", "--json", cwd=tmp_path)
    imported = run(*blockrig, "import", *json.loads(exported.stdout)["files"], "--out", "b.blend", cwd=tmp_path)
    assert (exported.returncode, imported.returncode) == (0, 0)


def test_no_code_compares_a_targets_id():
    """Code asks for a feature instead, so that a new target never behaves as another one by accident."""
    comparisons = []
    for layer in ("api.py", "cli", "core", "exporters", "importers", "operators", "scene", "ui"):
        for path in [ROOT / layer] if layer.endswith(".py") else (ROOT / layer).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if isinstance(node, ast.Compare) and compares_a_target(node):
                    comparisons.append(f"{path.relative_to(ROOT)}:{node.lineno}")
    assert not comparisons, "\n".join(comparisons)


def compares_a_target(comparison):
    # A family, a folder of a pack and a key of a file can be spelled like a target.
    if re.search(r"\.family\b|\.name\b|\bkey\b", ast.unparse(comparison)):
        return False
    return any(map(names_a_target, (comparison.left, *comparison.comparators)))


def names_a_target(node):
    """Return whether an expression is a target's id, a dialect's constant, or a collection with one of those."""
    if isinstance(node, ast.Tuple | ast.List | ast.Set):
        return any(map(names_a_target, node.elts))
    if isinstance(node, ast.Attribute):
        return names_a_target(node.value) and node.attr in ("target", "id")
    if isinstance(node, ast.Name):
        return node.id.isupper() and node.id.lower().replace("_", "") in TARGETS
    return isinstance(node, ast.Constant) and node.value in TARGETS
