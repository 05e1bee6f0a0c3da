"""Moves the mouse and presses keys in a real Blender window. Each step yields the seconds to wait."""

import importlib
import os
import sys
import traceback
from collections import Counter
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d

ARCHIVE, OUT = (Path(each).absolute() for each in sys.argv[sys.argv.index("--") + 1 :])
WALK = Path(sys.argv[sys.argv.index("--python") + 1]).stem
PACKAGE = "bl_ext.user_default.blockrig"
PAUSE = 0.4
CLOSED_PANEL_HEIGHT = 28
TOP_BAR_HEIGHT = 92
ROW_HEIGHT = 22
BLUE = np.array((0x47, 0x72, 0xB3))
"""The colour of a dialog's main button."""

counts = Counter()
"""The clicks and the typed values so far."""


def main_window():
    return bpy.context.window_manager.windows[0]


def area_of(kind, window=None):
    return next(area for area in (window or main_window()).screen.areas if area.type == kind)


def sidebar():
    return next(region for region in area_of("VIEW_3D").regions if region.type == "UI")


def move(x, y, window=None):
    (window or main_window()).event_simulate("MOUSEMOVE", "NOTHING", x=int(x), y=int(y))
    yield 0.01


def press(key, x, y, window=None, **modifiers):
    for value in ("PRESS", "RELEASE"):
        (window or main_window()).event_simulate(key, value, x=int(x), y=int(y), **modifiers)
        yield 0.05
    yield PAUSE


def click(x, y, window=None, **modifiers):
    counts["clicks"] += 1
    for nearly in (1, 0):
        yield from move(x + nearly, y, window)
    yield from press("LEFTMOUSE", x, y, window, **modifiers)


def type_into(x, y, *values, window=None):
    """Clicks a field and types. Tab leads to the next field."""
    yield from click(x, y, window)
    yield from type_values(x, y, *values, window=window)


def type_values(x, y, *values, window=None):
    window = window or main_window()
    for number, value in enumerate(values, 1):
        counts["typed values"] += 1
        for letter in str(value):
            window.event_simulate("A", "PRESS", unicode=letter, x=int(x), y=int(y))
            window.event_simulate("A", "RELEASE", x=int(x), y=int(y))
        yield from press("RET" if number == len(values) else "TAB", x, y, window)


def on_screen(point):
    """Where the 3D view shows a point of the world, which is in pixels of Minecraft."""
    area = area_of("VIEW_3D")
    region = area.regions[-1]
    place = location_3d_to_region_2d(region, area.spaces[0].region_3d, np.divide(point, 16))
    return np.array(place) + (region.x, region.y)


def drag(first, *others):
    """Holds the left button down from the first point, through the others."""
    counts["drags"] += 1
    for _ in range(2):
        yield from move(*first)
        yield PAUSE
    main_window().event_simulate("LEFTMOUSE", "PRESS", x=int(first[0]), y=int(first[1]))
    yield PAUSE
    for start, end in zip((first, *others), others, strict=False):
        for point in np.linspace(start, end, 6)[1:]:
            yield from move(*point)
            yield 0.1
    main_window().event_simulate("LEFTMOUSE", "RELEASE", x=int(others[-1][0]), y=int(others[-1][1]))
    yield 2 * PAUSE


def open_sidebar_tab(name):
    area_of("VIEW_3D").spaces[0].show_region_ui = True
    yield PAUSE
    region = sidebar()
    for y in range(region.y + region.height - 20, region.y + region.height - 500, -30):
        yield from click(region.x + region.width - 10, y)
        if region.active_panel_category == name:
            return
    raise AssertionError(f"The sidebar has no tab {name}")


def top_level_panels():
    panels = [cls for cls in importlib.import_module(f"{PACKAGE}.ui").classes() if issubclass(cls, bpy.types.Panel)]
    with in_sidebar():
        shown = [cls for cls in panels if not hasattr(cls, "poll") or cls.poll(bpy.context)]
    return [cls.bl_label for cls in shown if cls.bl_space_type == "VIEW_3D" and not hasattr(cls, "bl_parent_id")][1:]


def in_sidebar():
    return bpy.context.temp_override(window=main_window(), area=area_of("VIEW_3D"), region=sidebar())


def scroll(key="PAGE_UP", times=3):
    x, y = sidebar().x + 8, sidebar().y + 100
    yield from move(x, y)
    for _ in range(times):
        yield from press(key, x, y)


def open_only(label):
    """Closes every panel of the sidebar but one. Ctrl and a click on a closed panel's header closes the others."""
    bpy.context.window_manager.blockrig.shows_next_steps = False
    yield from screen()
    yield from scroll()
    region = sidebar()
    x, y = region.x + region.width / 2, region.y + region.height - TOP_BAR_HEIGHT - 15
    if "target" in (yield from control_at(x + 30, y - 30)):
        yield from click(x, y)
    yield from click(x, y, ctrl=True)
    if row := top_level_panels().index(label):
        yield from click(x, y)
        yield from click(x, y - row * CLOSED_PANEL_HEIGHT)


def control_at(x, y):
    """The call of the button or the path of the field that is there, as Blender copies it."""
    # The first move only leaves the last button.
    for nearly in (1, 0):
        yield from move(x + nearly, y)
    with in_sidebar():
        for copy in (bpy.ops.ui.copy_python_command_button, bpy.ops.ui.copy_data_path_button):
            if copy.poll():
                copy()
                return bpy.context.window_manager.clipboard
    return ""


def find_button(command, may_scroll=True):
    """Blender does not tell where its buttons are, so this hovers over the sidebar until it meets the right one."""
    region = sidebar()
    for _page in range(4 if may_scroll else 1):
        for x in (region.x + region.width * share for share in (0.2, 0.7, 0.43, 0.835)):
            for y in range(region.y + region.height - 12, region.y, -14):
                if command in (yield from control_at(x, y)):
                    while command in (yield from control_at(x, y + 2)):
                        y += 2
                    return x, y - 9
        if may_scroll:
            counts["scrolls"] += 1
            yield from scroll("PAGE_DOWN", 1) if _page else scroll()
    yield from screenshot(OUT / "no-button.png")
    raise AssertionError(f"The sidebar has no button {command}")


def click_button(command):
    yield from click(*(yield from find_button(command)))


def is_working():
    return any(operator.bl_idname.startswith("BLOCKRIG") for operator in main_window().modal_operators)


def finish_work():
    while is_working():
        yield 0.2
    yield PAUSE


def screen():
    """What the screen shows, from the bottom row up. With software rendering, Blender's own screenshots are black."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()
    yield PAUSE
    dump = (OUT / "screens" / WALK / "Xvfb_screen0").read_bytes()
    width, height = np.frombuffer(dump, ">u4", count=6)[4:].tolist()
    return np.frombuffer(dump[-4 * width * height :], np.uint8).reshape(height, width, 4)[::-1, :, [2, 1, 0]]


def open_dialog(command):
    """Clicks a button that opens a dialog. Returns the place of the dialog's main button."""
    place = yield from find_button(command)
    before = yield from screen()
    yield from click(*place)
    is_blue = (np.abs((after := (yield from screen())) - BLUE).max(axis=2) < 12) & (after != before).any(axis=2)
    bottom = np.flatnonzero(is_blue.sum(axis=1) > 100)[0]
    columns = np.flatnonzero(is_blue[bottom + 2])
    return np.array((np.median(columns), bottom + 9))


def screenshot(path, box=None):
    """`box` is the left, the bottom, the right and the top of the part to keep."""
    pixels = yield from screen()
    if box:
        left, bottom, right, top = (max(int(each), 0) for each in box)
        pixels = pixels[bottom:top, left:right]
    image = bpy.data.images.new(path.name, *pixels.shape[1::-1])
    image.pixels.foreach_set(np.dstack([pixels / 255, np.ones(pixels.shape[:2])]).astype(np.float32).ravel())
    image.save(filepath=str(path))
    bpy.data.images.remove(image)


def pixels_like(path, colour):
    """How many pixels of a screenshot are close to this colour."""
    image = bpy.data.images.load(str(path))
    pixels = np.array(image.pixels[:]).reshape(-1, 4)[:, :3]
    bpy.data.images.remove(image)
    return (np.abs(pixels - colour).max(axis=1) < 0.15).sum()


def run(steps, proof):
    """Quits when the steps end, and makes the file `proof`. An exception in them, or in any panel's `draw`, fails."""
    faults = []

    def record(*fault):
        faults.append(fault)
        traceback.print_exception(*fault)

    def advance():
        try:
            return next(steps) if not faults else None
        except StopIteration:
            proof.touch()
            print(f"{proof.stem}: {dict(counts)}")
        except Exception:
            record(*sys.exc_info())
        return None

    def tick():
        if (wait := advance()) is None:
            sys.stdout.flush()
            os._exit(1 if faults else 0)
        return wait

    sys.excepthook = record
    bpy.app.timers.register(tick, first_interval=2, persistent=True)
