"""Does the tutorial "An Epic Fight move set" with the mouse, from Blender's startup file on a small screen."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
import robot
from common import (
    OUT,
    export_finished,
    in_view,
    install_into_a_new_file,
    latest_report,
    new_clip,
    picture,
    sidebar_picture,
    turn_bone,
)


def walk():
    yield from install_into_a_new_file()
    yield from robot.click_button("add_model(kind='BIPED')")
    yield from new_clip("blockrig.start_animating(")
    yield from new_clip()
    yield from new_clip()
    yield from robot.click_button("blockrig.duplicate_clip(")
    yield from turn_bone(8, "Chest", (2, 2, 21))
    yield from picture("moves-pose")
    for name in ("dash", "air"):
        yield from robot.click_button("blockrig.duplicate_clip(")
        button = yield from robot.open_dialog("blockrig.rename_clip(")
        yield from robot.type_values(*button, name)
        if name not in bpy.data.actions:
            yield from robot.click(*button)

    yield from robot.open_only("Move Set")
    yield from robot.click_button("blockrig.add_move_set(")
    (moves,) = bpy.data.armatures[0].blockrig.move_sets
    assert [use.action.name for use in moves.combo] == ["attack", "attack2"] and moves.walk.action
    yield from picture("moves-panel")
    yield from robot.click_button("blockrig.watch_fight(scenario='combo'")
    with in_view():
        bpy.ops.screen.animation_cancel()
    assert [finding.code for finding in latest_report().findings].count("hit-lands") == 2
    bpy.context.scene.frame_set(10)
    yield from picture("moves-fight")
    yield from robot.click_button("blockrig.remove_preview(")
    assert bpy.context.mode == "POSE" and bpy.context.scene.frame_preview_end == 10
    yield from export_finished("cutter")
    yield from sidebar_picture("moves-exported", 290)
    assert (OUT / "cutter.zip").is_file()


robot.run(walk(), OUT / "first_move_set.passed")
