"""Changes between clips and between modes with the mouse and with Undo, and exports one model for both editions."""

import importlib
import sys
import zipfile
from pathlib import Path

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parent))
import robot
from common import (
    OUT,
    PACKAGE,
    add_cube,
    export_finished,
    file_browser,
    in_view,
    install_into_a_new_file,
    latest_report,
    new_clip,
)


def undo(**modifiers):
    yield from robot.move(500, 400)
    yield from robot.press("Z", 500, 400, ctrl=True, **modifiers)


def mode_and_keying():
    return bpy.data.objects["critter"].mode, bpy.context.scene.tool_settings.use_keyframe_insert_auto


def shown_clip():
    return bpy.data.objects["critter"].animation_data.action.name


def click_through_a_bone():
    """The first click selects the cube behind a bone's line, and the second the armature."""
    armature = bpy.data.objects["critter"]
    bone = armature.data.bones["head"]
    place = robot.on_screen(16 * bone.head_local.lerp(bone.tail_local, 0.6))
    for wanted in ("head", "critter"):
        yield from robot.click(*place + (wanted == "critter") * np.array((0, 5)))
        assert bpy.context.view_layer.objects.active.name == wanted


def change_clips_and_modes():
    yield from new_clip("blockrig.start_animating(")
    yield from new_clip()
    x, y = yield from robot.find_button("blockrig.duplicate_clip(")
    assert shown_clip() == "idle"
    yield from robot.click(x - 140, y - 4)
    assert shown_clip() == "walk" and bpy.context.scene.frame_preview_end == 24
    yield from undo()
    assert shown_clip() == "idle"

    yield from robot.click_button("blockrig.start_modelling(")
    assert mode_and_keying() == ("OBJECT", False)
    yield from undo()
    assert mode_and_keying() == ("POSE", True)
    yield from undo(shift=True)
    assert mode_and_keying() == ("OBJECT", False)
    yield from robot.click_button("blockrig.start_animating(")
    yield from robot.move(500, 400)
    for wanted in (("OBJECT", False), ("POSE", True)):
        yield from robot.press("TAB", 500, 400, ctrl=True)
        assert mode_and_keying() == wanted

    yield from robot.click_button("blockrig.toggle_playing(")
    assert robot.main_window().screen.is_animation_playing
    yield from robot.click_button("blockrig.toggle_playing(")


def pose_during_a_simulation():
    """The run gives way as soon as a bone is turned, so that the change can be seen."""
    state = importlib.import_module(f"{PACKAGE}.operators.bedrock.simulation_state")
    yield from robot.click(*robot.on_screen((3.5, -13, 16)))
    with in_view():
        bpy.ops.blockrig.simulate()
    yield 1
    with in_view():
        assert state.shown()._covers_scene(bpy.context)
    yield from robot.press("R", 500, 400)
    yield from robot.move(520, 440)
    yield from robot.screenshot(OUT / "simulate-posing.png")
    yield from robot.press("ESC", 520, 440)
    with in_view():
        assert not state.shown()._covers_scene(bpy.context)
        bpy.ops.blockrig.stop_simulation()


def add_an_arm():
    """Add Cube leaves Animate, and Add Bone offers the body although the cube was made on the head."""
    yield from robot.click(*robot.on_screen((3.5, -13, 16)))
    yield from add_cube((2, 2, 7), (5, 0, 6))
    cube = bpy.context.view_layer.objects.active
    assert cube.parent_bone == "head" and mode_and_keying() == ("OBJECT", False)
    button = yield from robot.open_dialog("blockrig.add_bone(")
    yield from robot.type_values(*button, "arm")
    if cube.parent_bone != "arm":
        yield from robot.click(*button)
    assert cube.parent.data.bones[cube.parent_bone].parent.name == "body"


def export_for_both_editions():
    yield from export_finished("Rock")
    yield from robot.click_button("blockrig.hide_next_steps(")
    bpy.data.objects["critter"].data.blockrig.target = "java"
    yield from robot.click_button("blockrig.export(")
    window = yield from file_browser()
    yield from robot.click(window.width - 70, 20, window)
    yield 1
    yield from robot.finish_work()
    assert latest_report().ok
    with zipfile.ZipFile(OUT / "rock_java.zip") as archive:
        assert "pack.mcmeta" in archive.namelist() and "manifest.json" not in archive.namelist()
    assert not (OUT / "rock/assets").exists()
    yield from undo()
    assert not bpy.context.window_manager.blockrig.shows_next_steps


def add_a_second_model():
    with in_view():
        bpy.ops.blockrig.add_model("INVOKE_DEFAULT", kind="BIPED")
    yield robot.PAUSE
    assert bpy.data.objects["biped"].location.x >= 1 and not any(bpy.data.objects["critter"].location)
    yield from robot.screenshot(OUT / "second-model.png")


def walk():
    yield from install_into_a_new_file()
    yield from robot.click_button("add_model(kind='QUADRUPED')")
    yield from click_through_a_bone()
    yield from change_clips_and_modes()
    yield from pose_during_a_simulation()
    yield from add_an_arm()
    yield from export_for_both_editions()
    yield from add_a_second_model()


robot.run(walk(), OUT / "posing.passed")
