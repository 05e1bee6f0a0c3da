"""Names in any script, paths as Windows users type and store them, and findings as people read them."""

import json
import os
from pathlib import Path

import bpy
import pytest

from blockrig import api, cli
from support import scenes
from support.exports import Export
from support.motions import SWING, swinging

on_other_systems = pytest.mark.skipif(os.name == "nt", reason="backslashes and drives are ordinary on Windows")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name):
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(name).absolute()))


@pytest.mark.parametrize("to", ["bedrock", "epicfight"])
def test_a_name_in_another_script_keeps_its_released_id_and_is_offered_a_short_one(to):
    armature = swinging()
    armature.name = "Лиса"
    scenes.name_action(armature, "走")
    export = Export(armature, to)
    assert all("u43bu438u441u430" in name for name in export.files if not name.startswith("."))
    offered = {finding.args["name"]: finding.args["short"] for finding in export.report.warnings}
    assert offered["Лиса"] == "lisa" and offered["走"].startswith("clip_") and len(offered["走"]) == 9

    armature.data.blockrig.name = offered["Лиса"]
    bpy.data.actions["走"].blockrig.name = offered["走"]
    assert Export(armature, to).warnings == set()


def test_accents_and_clips_that_are_not_exported_need_no_warning():
    armature = swinging()
    armature.name = "Écureuil"
    scenes.name_action(armature, "прыжок", keep_active=False).blockrig.export = False
    scenes.turn(armature, "hand", SWING)
    assert "coded-name" not in Export(armature).codes


@on_other_systems
def test_a_path_that_windows_cannot_open_is_named(tmp_path):
    armature = swinging()
    armature.data.blockrig.name = "m" * 100
    report = api.export(armature, "epicfight", out=tmp_path)
    named = [finding.file for finding in report.findings if finding.code == "path-too-long"]
    assert named and sorted(named) == sorted(str(path) for path in report.files if len(str(path)) >= 260)
    assert len(named[0]) == max(map(len, named))


def test_wildcards_are_expanded_when_the_shell_has_not(capsys):
    Path("in [1]").mkdir()
    for name in ("b", "a"):
        scenes.reset()
        swinging().name = name
        save(f"in [1]/{name}.blend")
    Path("in [1]/notes.txt").touch()
    capsys.readouterr()
    assert cli.main(["export", "in [1]/*.blend", "--to", "bedrock", "--out", "pack", "--json"]) == 0
    sources = json.loads(capsys.readouterr().out)["sources"]
    assert [Path(source["source"]).name for source in sources] == ["a.blend", "b.blend"]
    assert cli.main(["check", "pack/animations/?.animation.json", "--strict"]) == 0
    assert cli.main(["check", "pack/*.nothing"]) == 1
    assert "*.nothing" in capsys.readouterr().out


def test_a_folder_that_was_stored_on_windows_is_found(tmp_path):
    swinging().data.blockrig.folder = "//..\\packs\\fox\\"
    Path("work").mkdir()
    save("work/a.blend")
    assert bpy.ops.blockrig.export() == {"FINISHED"}
    assert (tmp_path / "packs/fox/models/entity/mob.geo.json").is_file()
    assert [path.name for path in Path("work").iterdir()] == ["a.blend"]


@on_other_systems
def test_a_drive_of_windows_is_refused_and_makes_no_folder(tmp_path):
    swinging().data.blockrig.folder = "C:\\packs\\fox"
    with pytest.raises(RuntimeError, match="path on Windows"):
        bpy.ops.blockrig.export()
    assert list(tmp_path.iterdir()) == []


def test_the_command_prints_one_line_for_each_kind_with_the_worst_first(capsys):
    armature = scenes.limb()
    for name, degrees in (("small", 5), ("large", 80), ("medium", 30)):
        scenes.turn(armature, "arm", {1: (0, 0, 0), 9: (degrees, 0, 0)})
        scenes.name_action(armature, name, keep_active=False).blockrig.loop = "LOOP"
    save("a.blend")

    def lines(*flags):
        assert cli.main(["check", "a.blend", *flags]) == 0
        return [line for line in capsys.readouterr().out.splitlines() if "[loop-seam]" in line]

    (line,) = lines()
    assert line.index('"large"') < line.index("There are 3") < line.index('"medium') < line.index('"small')
    assert len(lines("--verbose")) == 3
