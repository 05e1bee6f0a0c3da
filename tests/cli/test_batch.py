"""Exporting many files, with real worker processes."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

import bpy
import pytest

from blockrig import api, cli
from blockrig.cli.batch import messages
from blockrig.cli.batch.inputs import find_blend_inputs
from blockrig.cli.batch.process import Worker
from blockrig.core.files.file_set import PreparedFiles
from blockrig.core.report.findings import Report
from blockrig.scene import examples
from support import scenes
from support.loading import ROOT
from support.motions import swinging
from support.painting import dressed, filled, image_material, write_png
from support.processes import BLENDER, build_zip, needs_blender, run

BLOCKRIG = (sys.executable, ROOT / "batch.py")
CRASH = "import os\nos.abort()"
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs signals or a pseudo-terminal")


def save(path, name=None, script=None, driver=None, example=None):
    scenes.reset()
    if example:
        examples.build(example)
    armature = next(obj for obj in bpy.data.objects if obj.type == "ARMATURE") if example else swinging()
    armature.data.blockrig.name = name or path.stem
    if script:
        text = bpy.data.texts.new("startup.py")
        text.write(script)
        text.use_module = True
    if driver:
        armature.pose.bones["hand"].driver_add("location", 0).driver.expression = driver
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)


def export(folder, arguments, status=0):
    done = run(*BLOCKRIG, "export", *arguments.split(), "--json", cwd=folder)
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)


def statuses(report):
    return [source["status"] for source in report["sources"]]


def errors(report):
    return [finding["code"] for finding in report["findings"] if finding["severity"] == "error"]


def files_in(folder, read=lambda path: path.read_bytes()):
    return {path.relative_to(folder).as_posix(): read(path) for path in folder.rglob("*") if path.is_file()}


def test_a_workers_result_arrives_whole():
    paths = [Path(name) for name in "abcdef"]
    sent = PreparedFiles(Report(), {paths[0]: b"\xff"}, *({path} for path in paths[1:5]), {paths[5]: {"owner": {}}})
    assert all(getattr(sent, field.name) for field in fields(PreparedFiles))
    assert messages.unpacked(json.loads(json.dumps(messages.packed(sent)))) == sent


def test_folders_are_searched_in_order_and_a_file_counts_once(tmp_path):
    wanted = ["z.blend", "a/x.BLEND", "a.blend", "B.blend", "c.blend/y.blend"]
    for name in [*wanted, "a.blend1", ".git/a.blend", "._a.blend", "a.json"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found = find_blend_inputs([tmp_path / "z.blend", tmp_path, tmp_path / "a/../B.blend"])
    assert [source.path for source in found] == [tmp_path / name for name in wanted]


def test_an_empty_folder_and_wrong_jobs_are_errors(tmp_path):
    (finding,) = export(tmp_path, ". --to bedrock --out pack", 1)["findings"]
    assert (finding["code"], finding["file"]) == ("nothing-to-export", ".")
    assert run(*BLOCKRIG, "export", ".", "--to=bedrock", "--out=pack", "--jobs=-1", cwd=tmp_path).returncode == 2


@pytest.mark.parametrize(
    ("example", "options"),
    [(None, "--to bedrock --pack entity --behavior-pack"), ("tiedup", "--to epicfight --pack both --namespace ns")],
)
def test_any_number_of_jobs_gives_the_same_bytes_and_a_second_run_touches_nothing(tmp_path, example, options):
    for name in ("a", "b", "c"):
        save(tmp_path / f"in/{name}.blend", example=example)
    save(tmp_path / "in/a2.blend", name="a", example=example)
    reports = [export(tmp_path, f"in {options} --archive --out {jobs}/pack --jobs {jobs}", 1) for jobs in (1, 2)]
    for report in reports:
        assert statuses(report) == ["done", "failed", "done", "done"]
        assert set(errors(report)) == {"output-clash"}
        assert report["written"] == report["files"]
    assert files_in(tmp_path / "1") == files_in(tmp_path / "2")

    for name in ("a", "b", "c"):
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / f"in/{name}.blend"))
        chosen = {"pack": "both", "namespace": "ns"} if example else {"pack": "entity", "behavior_pack": True}
        api.export(to=options.split()[1], out=tmp_path / "alone/pack", archive=True, **chosen)
    assert files_in(tmp_path / "alone") == files_in(tmp_path / "2")

    dates = files_in(tmp_path / "2", lambda path: path.stat().st_mtime_ns)
    again = export(tmp_path, f"in {options} --archive --out 2/pack --jobs 2", 1)
    assert again["written"] == [] and again["unchanged"] == again["files"] != []
    assert files_in(tmp_path / "2", lambda path: path.stat().st_mtime_ns) == dates


@pytest.mark.parametrize(
    ("example", "to", "pack"), [("bedrock", "bedrock", "entity"), ("epicfight", "epicfight", "both")]
)
def test_clips_are_fitted_once_and_before_the_turn_though_the_pack_has_changed(tmp_path, example, to, pack):
    """This is what makes a batch parallel."""
    save(tmp_path / "a.blend", example=example)
    api.export(to=to, out=tmp_path / "earlier", pack=pack)
    save(tmp_path / "b.blend", example=example)
    steps = []

    def wait():
        steps.append("turn")
        shutil.copytree(tmp_path / "earlier", tmp_path / "pack")

    options = {"out": tmp_path / "pack", "pack": pack, "progress": steps.append}
    assert api.prepare_export(None, to, wait_for_earlier_files=wait, **options).report.ok
    assert len(steps) > 2 and steps[-1] == "turn" and steps.count(0) == 1


def test_two_models_with_one_id_clash_and_the_error_names_both(tmp_path):
    for name in ("a", "b"):
        save(tmp_path / f"{name}.blend")
    report = export(tmp_path, "b.blend a.blend --to bedrock --pack entity --id my:mob --out pack", 1)
    assert statuses(report) == ["done", "failed"]
    clash = report["sources"][1]["findings"][0]
    assert clash["code"] == "output-clash" and '"a.blend"' in clash["message"] and '"b.blend"' in clash["message"]


def test_a_clash_ignores_letter_case(tmp_path):
    swinging()
    taken = api.export(out=tmp_path / "Pack").files
    with pytest.raises(api.BlockrigError, match="output-clash"):
        api.export(out=tmp_path / "pack", protected=taken)


def test_scripts_run_only_when_asked_and_a_crash_stops_only_its_file(tmp_path):
    save(tmp_path / "a.blend", script=CRASH)
    save(tmp_path / "b.blend", script="print('from the script')\nopen('ran', 'w').close()")
    save(tmp_path / "c.blend", driver="len(str(frame).upper()) * 0")
    (tmp_path / "d.blend").write_text("hello")
    report = export(tmp_path, ". --to bedrock --out pack", 1)
    assert statuses(report) == ["done", "done", "failed", "failed"]
    assert errors(report) == ["driver-failed", "unreadable-file"]
    assert not (tmp_path / "ran").exists()

    report = export(tmp_path, ". --to bedrock --out pack --run-scripts", 1)
    assert statuses(report) == ["failed", "done", "done", "failed"]
    assert errors(report) == ["export-crashed", "unreadable-file"] and report["findings"][0]["file"] == "a.blend"
    assert (tmp_path / "ran").exists()


def test_a_file_that_hangs_is_given_up_after_the_time_limit(tmp_path):
    save(tmp_path / "a.blend", script="import time\ntime.sleep(600)")
    shutil.copy(tmp_path / "a.blend", tmp_path / "b.blend")
    report = export(tmp_path, ". --to bedrock --out pack --run-scripts --time-limit 0.5", 1)
    assert [(each["file"], "time limit of 0.5 s" in each["message"]) for each in report["findings"]] == [
        ("a.blend", True),
        ("b.blend", True),
    ]
    assert statuses(export(tmp_path, "a.blend --to bedrock --out pack --time-limit 500")) == ["done"]


def test_workers_are_reused_and_the_summary_names_each_source(tmp_path):
    for name in ("a", "b"):
        save(tmp_path / f"{name}.blend", driver=f"open('{name}.id', 'w').write(str(__import__('os').getpid())) * 0")
    done = run(*BLOCKRIG, "export", ".", "--to=bedrock", "--out=pack", "--run-scripts", cwd=tmp_path)
    assert (tmp_path / "a.id").read_text() == (tmp_path / "b.id").read_text()
    assert "done b.blend: 2 files written, 0 unchanged\n2 sources: 2 done; 4 files written" in done.stdout
    assert "[1/2] done a.blend\n" in done.stderr and "[#" not in done.stderr


@needs_posix
def test_a_terminal_shows_a_bar_and_ctrl_c_ends_the_workers(tmp_path):
    save(tmp_path / "a.blend")
    save(tmp_path / "b.blend", script="import os, time\nprint(f'<{os.getpid()}>', flush=True)\ntime.sleep(600)")
    screen, terminal = os.openpty()
    command = [*BLOCKRIG, "export", ".", "--to=bedrock", "--out=pack", "--run-scripts", "--jobs=2", "--json"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while not (b">" in shown and b"#-" in shown) and (more := os.read(screen, 4096)):
                shown += more
        process.send_signal(signal.SIGINT)
        report = json.loads(process.stdout.read())
    os.close(screen)
    assert process.returncode == 130 and statuses(report) == ["done", "skipped"] and not report["ok"]
    assert sorted(files_in(tmp_path / "pack")) == [
        ".blockrig",
        "animations/a.animation.json",
        "models/entity/a.geo.json",
    ]
    with pytest.raises(ProcessLookupError):
        os.kill(int(shown.partition(b"<")[2].partition(b">")[0]), 0)


def test_help_and_json_checks_load_no_blender_and_a_batch_says_if_it_is_missing(tmp_path):
    def loaded(*arguments):
        done = run(sys.executable, "-X", "importtime", *BLOCKRIG[1:], *arguments, cwd=tmp_path)
        assert done.returncode == 0
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()} & {"bpy", "numpy", "argparse"}

    (tmp_path / "a.json").write_text('{"format_version": "1.8.0", "animations": {}}')
    assert loaded("--help") == {"argparse"}
    assert "bpy" not in loaded("export", "--help") | loaded("check", "a.json") | loaded("check", ".")
    (tmp_path / "bpy.py").write_text("raise ImportError('libXi.so.6: cannot open shared object file')")
    done = run(*BLOCKRIG, "export", "a", "b", "--to=bedrock", "--out=pack", cwd=tmp_path, PYTHONPATH=str(tmp_path))
    assert done.returncode == 1 and done.stderr.count("libXi.so.6") == 1


@needs_blender
def test_a_real_blender_runs_a_batch_from_the_script_and_from_the_extension(tmp_path):
    def blender(*arguments):
        return run(BLENDER, *arguments, cwd=tmp_path, BLENDER_USER_RESOURCES=str(tmp_path / "profile"))

    (tmp_path / "profile").mkdir()
    blender("-c", "extension", "install-file", "-r", "user_default", "--enable", build_zip(tmp_path))
    # Made by that Blender, which may be too old for our files.
    blender("-c", "blockrig", "example", "bedrock", "--out", "in/b.blend")
    crashing = f"import bpy; text = bpy.data.texts.new('a.py'); text.write({CRASH!r}); text.use_module = True"
    blender(
        "-b", "--python-expr", f"{crashing}; bpy.ops.wm.save_as_mainfile(filepath={str(tmp_path / 'in/a.blend')!r})"
    )
    arguments = ("export", "in", "--to=bedrock", "--out=pack", "--run-scripts", "--jobs=2")
    done = blender("-c", "blockrig", *arguments, "--json")
    assert done.returncode == 1 and statuses(json.loads(done.stdout)) == ["failed", "done"]
    done = blender("-b", "--python", tmp_path / "profile/extensions/user_default/blockrig/batch.py", "--", *arguments)
    assert done.returncode == 1 and "1 done, 1 failed; 0 files written, 2 unchanged" in done.stdout


def test_a_batch_opens_only_the_files_for_which_something_has_changed(tmp_path, monkeypatch, capfd):
    opened, send = [], Worker.send

    def noted(worker, kind, **fields):
        opened.extend([Path(fields["path"]).stem] if kind == "export" else [])
        send(worker, kind, **fields)

    def run_batch(*more):
        opened.clear()
        capfd.readouterr()
        arguments = ["export", "in", "--to=bedrock", "--pack=entity", "--archive", "--out=out/pack", "--json", *more]
        status = cli.main(arguments)
        report = json.loads(capfd.readouterr().out)
        return status, {key: report[key] for key in ("findings", "clips", "written")}, files_in(tmp_path / "out")

    monkeypatch.setattr(Worker, "send", noted)
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "in/a.blend")
    write_png(tmp_path / "skin.png", filled((1, 0, 0, 1)))
    material = image_material(bpy.data.images.load(str(tmp_path / "skin.png")))
    for obj in bpy.data.objects["mob"].children:
        dressed(obj, material)
    bpy.data.armatures[0].blockrig.name = "b"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in/b.blend"), copy=True)

    run_batch()
    skipping = run_batch()
    assert opened == []
    assert run_batch("--no-cache") == skipping and opened == ["a", "b"]

    write_png(tmp_path / "skin.png", filled((0, 1, 0, 1)))
    repainted = run_batch()
    assert opened == ["b"] and repainted[2] != skipping[2]

    (tmp_path / "out/pack/animations/a.animation.json").unlink()
    assert run_batch()[2] == repainted[2] and "a" in opened

    # The file that is skipped still has a claim to its outputs.
    save(tmp_path / "in/a.blend", name="b")
    status, report, _ = run_batch()
    assert (status, opened) == (1, ["a"]) and "output-clash" in errors(report)
