"""Clicks through the Simulate panel in a real window."""

import importlib
import sys
from pathlib import Path

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parent))
import robot
from common import OUT, PACKAGE, in_view, install, picture, show_example


def walk():
    """The fox walks, sits down at the click of a switch, outlasts Undo, and is baked."""
    yield from install()
    yield from show_example("bedrock")
    state = importlib.import_module(f"{PACKAGE}.operators.bedrock.simulation_state")
    yield from robot.open_only("Simulate")
    bpy.context.window_manager.blockrig_simulation.scenario = "walk"
    yield from robot.click_button("blockrig.simulate(")
    view = state.shown()
    yield 1
    assert view.run.frame.time > 0 and "animation.red_fox.walk" in view.run.frame.clips
    yield from robot.screenshot(OUT / "simulate-walk.png")

    # Is Sitting is the sixth row below Bake to Action.
    x, y = yield from robot.find_button("blockrig.bake_simulation(")
    yield from robot.click(x, y - 140)
    yield 1
    assert "animation.red_fox.sit" in view.run.frame.clips
    yield from robot.screenshot(OUT / "simulate-sit.png")
    yield from picture("simulate-panel")
    assert fur_pixels("simulate-sit.png") > 1000

    with in_view():
        bpy.ops.transform.translate("EXEC_DEFAULT", True, value=(0, 0, 1))
    yield from robot.click(x, y - 140)
    yield from robot.move(400, 500)
    yield from robot.press("Z", 400, 500, ctrl=True)
    assert bpy.data.objects["fox"].location.z == 0 and state.shown() is view
    bpy.context.window_manager.blockrig_simulation.beside = True
    yield from robot.screenshot(OUT / "simulate-beside.png")

    yield from robot.click(x, y)
    assert state.shown() is None and bpy.data.objects["fox"].animation_data.action.name == "simulated_walk"
    yield from robot.screenshot(OUT / "simulate-baked.png")
    yield from robot.click_button("blockrig.simulate(")
    with in_view():
        bpy.ops.object.delete()
    yield robot.PAUSE
    assert state.shown() is None


def fur_pixels(name):
    """How many pixels of a screenshot have the fox's orange, in any light."""
    image = bpy.data.images.load(str(OUT / name))
    red, green, blue, _ = np.array(image.pixels[:]).reshape(-1, 4).T
    bpy.data.images.remove(image)
    return ((red > 0.5) & (abs(green - red * 0x7A / 0xE0) < 0.01) & (abs(blue - red * 0x2E / 0xE0) < 0.01)).sum()


robot.run(walk(), OUT / "simulating.passed")
