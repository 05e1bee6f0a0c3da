"""Previews an item of Java Edition in its places and exports it, with the mouse. `make test-gui` runs it."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
import robot
from common import OUT, install, picture, show_example


def walk():
    yield from install()
    yield from show_example("item")
    stored = bpy.data.armatures[0].blockrig
    stored.target, stored.resource_pack, stored.folder = "java", "item", str(OUT / "resources")
    yield from robot.open_only("Pack")
    yield from robot.screenshot(OUT / "java-pack.png")
    yield from robot.open_only("Display")
    objects = len(bpy.data.objects)
    for view in ("THIRD", "GUI", "FIXED"):
        yield from robot.click_button(f"preview_display(view='{view}'")
        assert len(bpy.data.objects) > objects
        yield from picture("java-display") if view == "THIRD" else robot.screenshot(OUT / f"java-{view.lower()}.png")
    yield from robot.open_only("Export")
    yield from robot.click_button("blockrig.export(")
    yield from robot.finish_work()
    assert (OUT / "resources/pack.mcmeta").is_file()
    yield from robot.screenshot(OUT / "java-exported.png")

    yield from show_example("epicfight")
    for target, panel in (("emote", "Emotes"), ("bbmodel", "Project")):
        bpy.data.armatures[0].blockrig.target = target
        yield from robot.open_only(panel)
        yield from robot.screenshot(OUT / f"{target}.png")


robot.run(walk(), OUT / "displaying.passed")
