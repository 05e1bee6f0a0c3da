"""Clicks through the Move Set and Mob panels in a real window."""

import sys
from pathlib import Path

import bpy
from mathutils import Euler

sys.path.insert(0, str(Path(__file__).parent))
import robot
from common import OUT, in_view, install, picture, show_example


def walk():
    """A move set is made anew from the example's clips, its combo is watched, and the rig becomes a mob."""
    yield from install()
    yield from show_example("moveset")
    model = bpy.context.active_object.data.blockrig
    model.move_sets.clear()
    bpy.data.batch_remove([obj for obj in bpy.data.objects if obj.type == "EMPTY"])
    view = robot.area_of("VIEW_3D").spaces[0].region_3d
    view.view_distance, view.view_location, view.view_rotation = 7, (0, 2, 1), Euler((1.3, 0, 1.9)).to_quaternion()
    yield from robot.open_only("Move Set")
    yield from robot.click_button("blockrig.add_move_set(")
    assert [use.action.name for use in model.move_sets[0].combo] == ["combo1", "combo2", "combo3"]
    yield from robot.screenshot(OUT / "move-set.png")

    yield from robot.click_button("blockrig.watch_fight(scenario='combo'")
    assert robot.main_window().screen.is_animation_playing
    with in_view():
        bpy.ops.screen.animation_cancel()
    bpy.context.scene.frame_set(47)
    yield from picture("fight")
    assert any(obj.visible_get() for obj in bpy.data.objects if obj.name.startswith("Dummy Hit"))
    with in_view():
        bpy.ops.blockrig.remove_preview()
    assert "Dummy" not in bpy.data.objects

    yield from robot.open_only("Mob")
    yield from robot.click_button("blockrig.add_mob_patch(")
    assert len(model.mob_patches) == 1
    yield from robot.screenshot(OUT / "mob.png")


robot.run(walk(), OUT / "fighting.passed")
