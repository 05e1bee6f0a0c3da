"""Previews an item of Java Edition in its places and exports it, with the mouse. `make test-gui` runs it."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
import robot
from common import OUT, install, show_example

PANELS = ("Model", "Tools", "Clips", "Pack", "Display", "Check", "Export")


def walk():
    yield from install()
    yield from show_example("item")
    stored = bpy.data.armatures[0].blockrig
    stored.target, stored.resource_pack, stored.folder = "java", "item", str(OUT / "resources")
    yield from robot.open_only("Pack", PANELS)
    yield from robot.screenshot(OUT / "java-pack.png")
    yield from robot.open_only("Display", PANELS)
    objects = len(bpy.data.objects)
    for view in ("THIRD", "GUI", "FIXED"):
        yield from robot.click_button(f"preview_display(view='{view}'")
        assert len(bpy.data.objects) > objects
        yield from robot.screenshot(OUT / f"java-{view.lower()}.png")
    yield from robot.open_only("Export", PANELS)
    yield from robot.click_button("blockrig.export(")
    assert (OUT / "resources/pack.mcmeta").is_file()
    yield from robot.screenshot(OUT / "java-exported.png")

    yield from show_example("epicfight")
    for target in ("emote", "bbmodel"):
        bpy.data.armatures[0].blockrig.target = target
        yield from robot.open_only("Pack", PANELS)
        yield from robot.screenshot(OUT / f"{target}.png")


robot.run(walk(), OUT / "displaying.passed")
