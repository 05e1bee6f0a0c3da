"""Moves the mouse and presses keys in a real Blender window. Each step yields the seconds to wait."""

import os
import sys
import traceback

import bpy
import numpy as np

PAUSE = 0.4
PANELS = ("Model", "Tools", "Clips", "Pack", "Simulate", "Check", "Export")
CLOSED_PANEL_HEIGHT = 28


def main_window():
    return bpy.context.window_manager.windows[0]


def area_of(kind, window=None):
    return next(area for area in (window or main_window()).screen.areas if area.type == kind)


def sidebar():
    return next(region for region in area_of("VIEW_3D").regions if region.type == "UI")


def move(x, y, window=None):
    (window or main_window()).event_simulate("MOUSEMOVE", "NOTHING", x=int(x), y=int(y))
    yield 0.02


def press(key, x, y, window=None, **modifiers):
    for value in ("PRESS", "RELEASE"):
        (window or main_window()).event_simulate(key, value, x=int(x), y=int(y), **modifiers)
        yield 0.05
    yield PAUSE


def click(x, y, window=None):
    yield from move(x, y, window)
    yield from press("LEFTMOUSE", x, y, window)


def drag(first, *others):
    """Holds the left button down from the first point, through the others."""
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


def open_only(label, panels=PANELS):
    """Ctrl and a click on the header of a top-level panel of the sidebar closes all the others."""
    region = sidebar()
    x, top = region.x + region.width / 2, region.y + region.height
    yield from move(region.x + 12, top - 100)
    for _ in range(3):
        yield from press("PAGE_UP", region.x + 12, top - 100)
    for row in (0, panels.index(label)):
        if row:
            yield from click(x, top - 15)
        yield from move(x, top - 15 - row * CLOSED_PANEL_HEIGHT)
        yield from press("LEFTMOUSE", x, top - 15 - row * CLOSED_PANEL_HEIGHT, ctrl=True)


def find_button(command):
    """Blender does not tell where its buttons are, so this hovers over the sidebar until it meets the right one."""
    region = sidebar()
    for _page in range(3):
        for share in (0.25, 0.75):
            for y in range(region.y + region.height - 30, region.y, -13):
                x = region.x + region.width * share
                yield from move(x, y)
                with bpy.context.temp_override(window=main_window(), area=area_of("VIEW_3D"), region=region):
                    if bpy.ops.ui.copy_python_command_button.poll():
                        bpy.ops.ui.copy_python_command_button()
                        if command in bpy.context.window_manager.clipboard:
                            return x, y
        yield from press("PAGE_DOWN", x, region.y + region.height - 15)
    raise AssertionError(f"The sidebar has no button {command}")


def click_button(command):
    yield from click(*(yield from find_button(command)))


def screenshot(path, window=None):
    for area in (window or main_window()).screen.areas:
        area.tag_redraw()
    yield PAUSE
    screen = path.with_name("Xvfb_screen0")
    if not screen.exists():
        with bpy.context.temp_override(window=window or main_window()):
            bpy.ops.screen.screenshot(filepath=str(path))
        return
    # With software rendering Blender's own screenshots are black, so this reads Xvfb's screen, an XWD file.
    dump = screen.read_bytes()
    width, height = np.frombuffer(dump, ">u4", count=6)[4:].tolist()
    pixels = np.frombuffer(dump[-4 * width * height :], np.uint8).reshape(height, width, 4)[::-1, :, [2, 1, 0, 3]]
    image = bpy.data.images.new(path.name, width, height)
    image.pixels.foreach_set((np.maximum(pixels, (0, 0, 0, 255)) / 255).astype(np.float32).ravel())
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
