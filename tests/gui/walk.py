"""Installs the zip in a real window and clicks through File > Export and the sidebar. `make test-gui` runs it."""

import importlib
import json
import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
import robot
from common import OUT, PACKAGE, clear_scene, in_view, install, picture, show_example, sidebar_picture


def file_export(entries_from_the_end, name):
    """File > Export > one of our entries, which are the last in that menu."""
    x, y = 45, robot.main_window().height - 13
    yield from robot.click(x, y)
    yield from robot.press("E", x, y)
    for _ in range(entries_from_the_end):
        yield from robot.press("UP_ARROW", x, y)
    yield from picture("export-menu", (0, y - 700, 520, y + 13))
    yield from robot.press("RET", x, y)
    yield 1.5
    dialog = bpy.context.window_manager.windows[-1]
    robot.area_of("FILE_BROWSER", dialog).spaces[0].params.directory = bytes(OUT)
    yield from robot.screenshot(OUT / f"dialog-{name}.png")
    yield from robot.click(dialog.width - 60, 20, dialog)
    yield 1.5
    yield from robot.finish_work()


def walk():
    yield from install()
    yield from robot.screenshot(OUT / "empty.png")

    yield from robot.click_button("add_model(kind='PLAYER')")
    assert "rightItem" in bpy.data.armatures["player"].bones
    yield from robot.screenshot(OUT / "humanoid.png")
    yield from add_locator_in_edit_mode_and_undo()

    yield from show_example("bedrock")
    yield from file_export(6, "geometry")
    assert json.loads((OUT / "red_fox.geo.json").read_text())["minecraft:geometry"]
    yield from file_export(5, "animation")
    assert len(json.loads((OUT / "red_fox.animation.json").read_text())["animations"]) == 8
    yield from mend_a_model()
    yield from bake_and_list_findings()

    yield from show_example("epicfight")
    yield from file_export(4, "epicfight")
    assert (OUT / "assets/mypack/animmodels/animations/biped/wave.json").is_file()
    yield from robot.screenshot(OUT / "biped.png")
    yield from import_with_a_choice()


def import_with_a_choice():
    """As a drop on the 3D view calls it."""
    models = json.loads((OUT / "red_fox.geo.json").read_text())
    models["minecraft:geometry"].append({"description": {"identifier": "geometry.other"}})
    wag = {"loop": True, "bones": {"tail": {"rotation": [0, "math.sin(q.life_time * 360) * v.joy", 0]}}}
    (OUT / "two.json").write_text(json.dumps(models))
    (OUT / "wag.json").write_text(json.dumps({"animations": {"animation.fox.wag": wag}}))
    clear_scene()
    x, y = 500, 600
    yield from robot.move(x, y)
    with in_view():
        bpy.ops.blockrig.import_files(
            "INVOKE_DEFAULT", directory=str(OUT), files=[{"name": "two.json"}, {"name": "wag.json"}]
        )
    yield robot.PAUSE
    yield from robot.click(x, y - 25)
    yield from robot.screenshot(OUT / "choice.png")
    yield from robot.click(x, y - 60)
    yield from robot.move(x, y + 5)
    yield from robot.press("RET", x, y + 5)
    yield 1
    assert bpy.data.objects["red_fox"].animation_data.action.name == "animation.fox.wag"
    yield from robot.screenshot(OUT / "imported.png")


def add_locator_in_edit_mode_and_undo():
    with in_view():
        bpy.ops.object.mode_set("EXEC_DEFAULT", True, mode="EDIT")
        bpy.ops.blockrig.add_locator("EXEC_DEFAULT", True, name="lead")
    assert "lead" in bpy.data.objects
    yield from robot.move(400, 500)
    yield from robot.press("Z", 400, 500, ctrl=True)
    assert "lead" not in bpy.data.objects and "hat" in bpy.data.objects
    with in_view():
        bpy.ops.object.mode_set(mode="OBJECT")


def mend_a_model():
    fox, snout = bpy.data.objects["fox"], bpy.data.objects["snout"]
    snout.parent_type = "OBJECT"
    snout.matrix_parent_inverse.identity()
    bpy.data.objects["tail"].data.uv_layers[0].data[0].uv.x += 0.02
    fox.data.blockrig.folder = "//pack"
    bpy.ops.wm.save_as_mainfile(filepath=str(OUT / "fox.blend"))
    yield from robot.click_button("blockrig.export(")
    yield from robot.finish_work()
    yield from robot.screenshot(OUT / "refused.png")
    assert not (OUT / "pack").exists()
    yield from robot.press("ESC", 400, 400)

    yield from robot.open_only("Check")
    yield from robot.click_button("show_finding(index=0)")
    assert bpy.context.view_layer.objects.active == snout
    yield from picture("sidebar")
    yield from robot.click_button("blockrig.fix_all(")
    assert snout.parent_bone == "head" and snout.parent_type == "BONE"
    yield from robot.click_button("blockrig.export(")
    yield from robot.finish_work()
    assert (OUT / "pack/models/entity/red_fox.geo.json").is_file()
    yield from robot.open_only("Export")
    yield from sidebar_picture("export-panel", 620)
    yield from robot.open_only("Clips")
    yield from sidebar_picture("clips", 470)


def bake_and_list_findings():
    """Cycles bakes from inside a button's operator here, and three findings of one kind share a row."""
    fox = bpy.data.objects["fox"]
    fox.data.blockrig.pack, fox.data.blockrig.folder = "entity", "//baked"
    blue = bpy.data.materials.new("blue")
    blue.use_nodes = True
    blue.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = (0, 0, 1, 1)
    bpy.data.objects["snout"].data.materials[0] = blue
    for cube in [obj for obj in fox.children if obj.type == "MESH" and obj.name != "snout"][:3]:
        cube.keyframe_insert("scale", frame=0)
        cube.scale *= 2
        cube.keyframe_insert("scale", frame=9)
    before = len(bpy.data.scenes), len(bpy.data.materials), len(bpy.data.images)
    yield from robot.click_button("blockrig.export(")
    yield from robot.finish_work()
    assert (len(bpy.data.scenes), len(bpy.data.materials), len(bpy.data.images)) == before
    atlas = bpy.data.images.load(str(OUT / "baked/textures/entity/red_fox.png")).pixels[:]
    assert (0, 0, 1, 1) in zip(*(atlas[channel::4] for channel in range(4)), strict=True)
    yield from robot.press("ESC", 400, 400)
    yield from robot.open_only("Check")
    yield from robot.click_button("toggle_findings(")
    assert importlib.import_module(f"{PACKAGE}.operators.results").latest().open_groups
    yield from robot.screenshot(OUT / "group-opened.png")


robot.run(walk(), OUT / "walk.passed")
