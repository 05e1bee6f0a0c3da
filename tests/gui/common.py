"""What the steps of the click-through share."""

import importlib
import sys
from pathlib import Path

import bpy
import robot

ARCHIVE, OUT = (Path(each).absolute() for each in sys.argv[sys.argv.index("--") + 1 :])
PACKAGE = "bl_ext.user_default.blockrig"


def in_view():
    area = robot.area_of("VIEW_3D")
    return bpy.context.temp_override(window=robot.main_window(), area=area, region=area.regions[-1])


def clear_scene():
    for blocks in (bpy.data.objects, bpy.data.armatures, bpy.data.actions):
        bpy.data.batch_remove(list(blocks))


def show_example(kind):
    examples = importlib.import_module(f"{PACKAGE}.scene.examples")
    clear_scene()
    with in_view():
        examples.add(kind)
        bpy.ops.ed.undo_push()
    yield robot.PAUSE


def install():
    bpy.context.preferences.view.show_splash = bpy.context.preferences.view.show_tooltips = False
    yield from robot.press("ESC", 400, 400)
    with in_view():
        bpy.ops.extensions.package_install_files(filepath=str(ARCHIVE), repo="user_default", enable_on_install=True)
    yield 1
    clear_scene()
    view = robot.area_of("VIEW_3D").spaces[0]
    view.shading.color_type, view.region_3d.view_distance, view.region_3d.view_location = "TEXTURE", 5, (0, 0, 1)
    yield from robot.open_sidebar_tab("Blockrig")
