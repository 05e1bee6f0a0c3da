"""What the steps of the click-through share."""

import importlib

import bpy
import numpy as np
import robot
from robot import ARCHIVE, OUT, PACKAGE

RING_RADIUS = 90


def picture(name, box=None):
    """Takes a picture for the manual. By default, it has the 3D view with its sidebar."""
    area = robot.area_of("VIEW_3D")
    (OUT / "manual").mkdir(exist_ok=True)
    right, top = area.x + area.width, robot.sidebar().y + robot.sidebar().height
    box = box or (max(area.x, right - 900), max(area.y, top - 720), right, top)
    yield from robot.screenshot(OUT / "manual" / f"{name}.png", box)


def sidebar_picture(name, height):
    region = robot.sidebar()
    top = region.y + region.height
    yield from picture(name, (region.x, top - height, region.x + region.width, top))


def dialog_picture(name, button, height):
    """`button` is what `robot.open_dialog` returns."""
    yield from picture(name, (button[0] - 238, button[1] - 22, button[0] + 86, button[1] + height))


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


def install_into_a_new_file():
    bpy.context.preferences.view.show_splash = bpy.context.preferences.view.show_tooltips = False
    yield from robot.press("ESC", 400, 400)
    with in_view():
        bpy.ops.extensions.package_install_files(filepath=str(ARCHIVE), repo="user_default", enable_on_install=True)
    yield 1
    yield from robot.open_sidebar_tab("Blockrig")
    robot.counts.clear()


def install():
    yield from install_into_a_new_file()
    clear_scene()
    view = robot.area_of("VIEW_3D").spaces[0]
    view.shading.color_type, view.region_3d.view_distance, view.region_3d.view_location = "TEXTURE", 5, (0, 0, 1)


def set_numbers(name, *values):
    """Types the three numbers of one row of the Selected panel."""
    _, y = yield from robot.find_button(f"blockrig.{name}")
    yield from robot.type_into(robot.sidebar().x + 0.38 * robot.sidebar().width, y, *values)


def add_cube(size, position):
    yield from robot.click_button("blockrig.add_cube(")
    yield from set_numbers("size", *size)
    yield from set_numbers("position", *position)


def file_browser():
    """Waits for the dialog, and leads it to the output folder."""
    yield 2
    window = bpy.context.window_manager.windows[-1]
    robot.area_of("FILE_BROWSER", window).spaces[0].params.directory = bytes(OUT)
    yield robot.PAUSE
    return window


def latest_report():
    return importlib.import_module(f"{PACKAGE}.operators.results").latest().report


def pixels_of(image):
    return np.array(bpy.data.images[image].pixels[:]).reshape(-1, 4)


def new_clip(command="blockrig.new_clip(", name=None):
    """Takes the role that the dialog suggests, and perhaps a picture of it under this name."""
    button = yield from robot.open_dialog(command)
    if name:
        yield from dialog_picture(name, button, 190)
    yield from robot.click(*button)


def turn_bone(frame, name, point):
    """Goes to a frame, clicks a point of the bone's part, and drags the outer ring of the gizmo a little way round."""
    yield from robot.type_into(*(yield from robot.find_button("frame_current")), frame)
    armature = bpy.context.view_layer.objects.active
    bone = armature.pose.bones[name]
    yield from robot.click(*robot.on_screen(point))
    assert armature.data.bones.active.name == name, armature.data.bones.active
    centre = robot.on_screen(16 * (armature.matrix_world @ bone.head))
    yield from robot.drag(*(centre + RING_RADIUS * np.array((np.cos(turn), np.sin(turn))) for turn in (2.2, 2.6)))


def export_finished(name, kind=0, picture_name=None):
    """Clicks Export, the kind in this row of the dialog, and its button."""
    yield from robot.click_button("blockrig.export(")
    window = yield from file_browser()
    x, top = window.width - 110, window.height
    if kind:
        yield from robot.click(x, top - 84 - 21 * kind, window)
    kinds = len(
        robot.area_of("FILE_BROWSER", window).spaces[0].active_operator.properties.bl_rna.properties["kind"].enum_items
    )
    yield from robot.type_into(x, top - 90 - 21 * kinds, name, window=window)
    if picture_name:
        right = window.x + window.width
        yield from picture(picture_name, (right - 240, window.y + top - 240, right, window.y + top - 44))
    yield from robot.click(window.width - 60, 20, window)
    yield 1
    yield from robot.finish_work()
    assert not latest_report().warnings and latest_report().ok, latest_report().findings
