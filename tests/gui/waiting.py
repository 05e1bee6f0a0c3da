"""Starts long work with the mouse, cancels it with Esc, and then lets it finish. `make test-gui` runs it."""

import os
import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
sys.path.insert(0, str(Path(__file__).parents[2] / "benchmarks"))
sys.path.insert(0, str(Path(__file__).parent.parent))
import robot
import workloads
from common import OUT, in_view, install

from support import scenes

os.environ["BLOCKRIG_CACHE"] = str(OUT / "cache")


def cancel(picture):
    yield 0.5
    assert robot.is_working()
    yield from robot.screenshot(OUT / picture)
    # A key that would delete the model must not reach the scene.
    yield from robot.press("DEL", 500, 500)
    yield from robot.press("ESC", 500, 500)
    assert not robot.is_working()


def wait():
    yield 0.5
    assert robot.is_working()
    yield from robot.finish_work()


def start_import(pack):
    with in_view():
        bpy.ops.blockrig.import_files("INVOKE_DEFAULT", directory=str(pack))
    yield 2
    browser = bpy.context.window_manager.windows[-1]
    yield from robot.move(400, 300, browser)
    browser.event_simulate("RET", "PRESS", x=400, y=300)
    yield 0.5


def walk():
    yield from install()
    with in_view():
        armature = workloads.model(40, 40)
        for seed in range(60):
            workloads.animate(armature, 200, seed)
        workloads.with_ik(armature, 200)
        bpy.ops.ed.undo_push()
    pack = OUT / "long"
    stored = armature.data.blockrig
    stored.folder, stored.target, stored.java_pack = str(pack), "epicfight", "both"
    before = scenes.state()

    yield from robot.open_only("Export")
    yield from robot.click_button("blockrig.export(")
    yield from cancel("exporting.png")
    assert not pack.exists() and scenes.state() == before
    yield from robot.click_button("blockrig.export(")
    yield from wait()
    assert len(list(pack.glob("assets/*/animmodels/animations/*/*.json"))) == 60 and scenes.state() == before
    yield from robot.press("ESC", 500, 500)

    yield from start_import(pack)
    yield from cancel("importing.png")
    assert scenes.state() == before
    yield from start_import(pack)
    yield from wait()
    assert len(bpy.data.actions) == 120
    with in_view():
        bpy.ops.ed.undo()
    assert len(bpy.data.actions) == 60


robot.run(walk(), OUT / "waiting.passed")
