"""The command line, in its own process: from a bare checkout, and through a real Blender."""

import json
import os
import shutil
import subprocess
import sys

import bpy
import pytest

from blockrig import cli
from support import scenes
from support.exports import Export, assert_draws_the_same, assert_plays_the_same, drawn_triangles, meshes_of, read_json
from support.loading import ROOT
from support.motions import spinning, swinging
from support.processes import BLENDER, needs_blender, run


def saved(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return str(path)


def report_of(capsys, status, *arguments):
    capsys.readouterr()
    assert cli.main([*map(str, arguments), "--json"]) == status
    return json.loads(capsys.readouterr().out)


def codes(report):
    return [finding["code"] for finding in report["findings"]]


def test_a_bare_checkout_builds_and_exports_from_another_folder(tmp_path):
    batch = (sys.executable, ROOT / "batch.py")
    assert run(*batch, "example", "bedrock", "--out", "é/fox.blend", cwd=tmp_path).returncode == 0
    done = run(*batch, "export", "é/fox.blend", "--to", "bedrock", "--out", "pack", "--json", cwd=tmp_path)
    report = json.loads(done.stdout)
    assert done.returncode == 0 and report["ok"]
    expected = ["pack/models/entity/red_fox.geo.json", "pack/animations/red_fox.animation.json"]
    assert report["files"] == [str(tmp_path / name) for name in expected]
    assert {"angle", "distance", "keys", "bytes"} <= report["clips"][0].keys()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no broken pipes of this kind")
def test_a_reader_that_stops_early_gets_no_traceback(tmp_path):
    (tmp_path / "a.json").write_text('{"format_version": "1.8.0", "animations": {}}')
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, ROOT / "batch.py", "check", tmp_path / "a.json"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert done.returncode == 0 and "BrokenPipeError" not in done.stderr


def test_help_and_file_checks_work_without_blender_and_a_missing_library_is_named(tmp_path):
    (tmp_path / "bpy.py").write_text("raise ImportError('libXi.so.6: cannot open shared object file')")
    (tmp_path / "a.json").write_text('{"format_version": "1.8.0", "animations": {}}')
    batch = (sys.executable, ROOT / "batch.py")
    for arguments in (["--help"], ["check", "a.json"]):
        assert run(*batch, *arguments, cwd=tmp_path, PYTHONPATH=str(tmp_path)).returncode == 0
    done = run(*batch, "example", "bedrock", "--out", "a.blend", cwd=tmp_path, PYTHONPATH=str(tmp_path))
    assert done.returncode == 1 and "libXi.so.6" in done.stderr and "apt-get install" in done.stderr


@pytest.mark.parametrize(
    ("kind", "targets"), [("bedrock", ("bedrock", "geckolib")), ("epicfight", ("epicfight", "tiedup"))]
)
def test_the_examples_export_cleanly_and_play_as_previewed(tmp_path, capsys, kind, targets):
    blend = tmp_path / "example.blend"
    report_of(capsys, 0, "example", kind, "--out", blend)
    for to in targets:
        report_of(capsys, 0, "export", blend, "--to", to, "--out", tmp_path / to, "--strict")
        assert codes(report_of(capsys, 0, "check", tmp_path / to)) == []
    (armature,) = (obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    export = Export(armature, kind)
    assert len(export.clips) >= 2
    for name, clip in export.clips.items():
        scenes.play(armature, bpy.data.actions[name])
        assert_plays_the_same(export, clip=clip)
    if kind == "bedrock":
        armature.data.pose_position = "REST"
        assert_draws_the_same(export.geometry, drawn_triangles(meshes_of(armature), texture=(64, 32)))


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "export",
        "export a.blend --out x",
        "export a.blend --to unreal --out x",
        "check a.blend --tolerance 0",
        "check a.blend --tolerance nan",
        "example bedrock",
    ],
)
def test_wrong_usage_exits_with_2(arguments, capsys):
    assert cli.main(arguments.split()) == 2
    assert "usage:" in capsys.readouterr().err


def test_errors_exit_with_1_name_the_remedy_and_write_nothing(tmp_path, capsys):
    scenes.skin(scenes.box("skinned"), spinning({1: (0, 0, 0), 9: (360, 0, 0)}), {"arm": 1})
    blend, out = saved(tmp_path / "mob.blend"), tmp_path / "pack"
    before = (tmp_path / "mob.blend").read_bytes()
    command = ["export", blend, "--to", "bedrock", "--out", str(out)]
    assert cli.main([*command, "--wide-rotations", "error"]) == 1
    text = capsys.readouterr().out
    assert all(part in text for part in ('"skinned"', "--fix", '"arm"', "frames 1 and 9"))
    assert not out.exists()
    assert codes(report_of(capsys, 1, "check", blend))[0] == "not-bone-parented"
    assert len(report_of(capsys, 0, *command, "--fix")["files"]) == 2
    assert (tmp_path / "mob.blend").read_bytes() == before


def test_a_bad_file_does_not_stop_the_rest_and_two_models_may_not_share_a_file(tmp_path, capsys):
    swinging()
    first, second = saved(tmp_path / "a.blend"), saved(tmp_path / "b.blend")
    (tmp_path / "text.blend").write_text("hello")
    inputs = (tmp_path / "missing.blend", tmp_path / "text.blend", first, second)
    report = report_of(capsys, 1, "export", *inputs, "--to", "bedrock", "--out", tmp_path / "pack")
    assert codes(report) == ["unreadable-file"] * 2 + ["output-clash"] * 2
    assert read_json(report["files"][0])["minecraft:geometry"]


def test_python_drivers_run_only_when_asked(tmp_path, capsys):
    swinging().pose.bones["hand"].driver_add("location", 0).driver.expression = "len(str(frame).upper()) * 0"
    blend = saved(tmp_path / "a.blend")
    assert codes(report_of(capsys, 1, "check", blend)) == ["driver-failed"]
    assert codes(report_of(capsys, 0, "check", blend, "--run-scripts")) == []
    bpy.ops.wm.open_mainfile(filepath=blend, use_scripts=False)


def geometry(*bones):
    return {"minecraft:geometry": [{"description": {"identifier": "geometry.a"}, "bones": list(bones)}]}


RIG = "com.tiedup.remake.rig"
COMMAND = f"(0.1#F,true#Z,ns:a#java.lang.String,tiedup:biped#{RIG}.armature.Armature)#{RIG}.anim.types.StaticAnimation"


def clip(command=COMMAND, time=(0, 1)):
    track = {"name": "Root", "time": time, "transform": [[0] * 16] * 2}
    return {"constructor": {"invocation_command": command}, "animation": [track]}


@pytest.mark.parametrize(
    ("document", "path"),
    [
        (geometry({"name": "a"}, {"name": "A"}), "$.minecraft:geometry[0].bones[1].name"),
        (geometry({"name": "a", "parent": "b"}), "$.minecraft:geometry[0].bones[0].parent"),
        (
            geometry({"name": "a", "parent": "b"}, {"name": "b", "parent": "A"}),
            "$.minecraft:geometry[0].bones[0].parent",
        ),
        (
            geometry({"name": "a", "cubes": [{"size": [1, "x", 1]}]}),
            "$.minecraft:geometry[0].bones[0].cubes[0].size[1]",
        ),
        ({"format_version": "1.8.0", "animations": {"animation.a": {"bones": {}}}}, "$.animations.animation.a.bones"),
        (clip(command=COMMAND.replace("ns:a", "ns:b")), "$.constructor.invocation_command"),
        (clip(command="0.1, true"), "$.constructor.invocation_command"),
        (clip(time=(1, 0)), "$.animation[0].time"),
        (clip(time=(1,)), "$.animation[0]"),
        (
            {
                "armature": {
                    "joints": [],
                    "hierarchy": [{"name": "a", "transform": [int(at % 5 == 0) for at in range(16)]}],
                }
            },
            "$.armature.hierarchy[0].name",
        ),
    ],
)
def test_check_names_the_place_in_a_json_file(tmp_path, capsys, document, path):
    file = tmp_path / ("assets/ns/animmodels/animations/a.json" if "animation" in document else "a.json")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(document))
    (finding,) = report_of(capsys, 1, "check", tmp_path)["findings"]
    assert (finding["file"], finding["path"]) == (str(file), path)


@needs_blender
def test_a_real_blender_runs_the_script_and_its_status_reaches_the_shell(tmp_path):
    def blender(*file, arguments):
        return run(BLENDER, "-b", *file, "--python", checkout / "batch.py", "--", *arguments.split(), cwd=tmp_path)

    checkout = shutil.copytree(ROOT, tmp_path / "my-clone.v1", ignore=shutil.ignore_patterns(".*", "tests", "demo"))
    assert blender(arguments="example bedrock --out fox.blend").returncode == 0
    assert blender("fox.blend", arguments="export --to bedrock --out pack").returncode == 0
    assert len(read_json(tmp_path / "pack/animations/fox.animation.json")["animations"]) == 3
    assert blender("fox.blend", arguments="export --to bedrock --out no --wide-rotations error").returncode == 1
    assert blender("fox.blend", arguments="export --to unreal --out no").returncode == 2
    assert not (tmp_path / "no").exists()
