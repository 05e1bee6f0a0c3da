"""Does the tutorial "A first mob" with the mouse, from Blender's startup file on a small screen."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
import robot
from common import (
    OUT,
    PACKAGE,
    add_cube,
    dialog_picture,
    export_finished,
    install_into_a_new_file,
    new_clip,
    picture,
    pixels_of,
    sidebar_picture,
    turn_bone,
)


def walk():
    yield from install_into_a_new_file()
    yield from sidebar_picture("start", 250)
    yield from robot.click_button("add_model(kind='QUADRUPED')")
    yield from shape_and_paint()
    yield from animate()
    yield from export_finished("Piglet", picture_name="export-dialog")
    yield from picture("mob-exported")
    assert (OUT / "piglet.mcaddon").is_file() and not bpy.data.filepath
    yield from robot.click_button("blockrig.copy_command(")
    assert bpy.context.window_manager.clipboard == "/summon piglet:piglet"
    # Export and the count of findings are in view without scrolling.
    yield from robot.find_button("blockrig.check(", may_scroll=False)

    bpy.context.preferences.addons[PACKAGE].preferences.bedrock_folder = str(OUT)
    yield from robot.click_button("blockrig.send_to_minecraft(")
    yield from robot.finish_work()
    assert (OUT / "development_behavior_packs/piglet_behavior/entities/piglet.json").is_file()


def shape_and_paint():
    yield from robot.click(*robot.on_screen((2, -13, 15)))
    assert bpy.context.view_layer.objects.active.name == "head"
    yield from add_cube((4, 2, 3), (-2, -15, 10))
    yield from add_cube((2, 1, 3), (2, -10, 17))
    yield from robot.click_button("blockrig.mirror_limb(")
    assert bpy.context.view_layer.objects.active.blockrig.position[:] == (-4, -10, 17)
    yield from picture("mob-shape")

    button = yield from robot.open_dialog("blockrig.quick_paint(")
    yield from robot.click(*button + (-70, 32))
    yield from dialog_picture("quick-paint", button, 188)
    yield from robot.click(*button)
    yield from robot.click_button("blockrig.paint_texture(")
    before = pixels_of("critter")
    for x in (-2.5, 2.5):
        yield from robot.click(*robot.on_screen((x, -13, 14.5)))
    assert (pixels_of("critter") != before).any(axis=1).sum() == 2
    yield from picture("mob-paint")


def animate():
    yield from new_clip("blockrig.start_animating(", "new-clip")
    yield from picture("mob-walk")
    yield from new_clip()
    yield from turn_bone(24, "head", (3.5, -13, 16))
    assert abs(bpy.data.objects["critter"].pose.bones["head"].rotation_euler.z) > 0.1
    yield from picture("mob-pose")
    yield from new_clip()
    assert [action.name for action in bpy.data.actions] == ["attack", "idle", "walk"]


robot.run(walk(), OUT / "first_mob.passed")
