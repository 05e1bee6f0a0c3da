"""Drags a held item's gizmos, and opens a mob's panels and the state editor, in a real window."""

import sys
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

sys.path.insert(0, str(Path(__file__).parent))
import robot
from common import OUT, in_view, install, picture, show_example

ARROW_TIP = 85
RING_RADIUS = 53
BOX_COLOUR = (0.2, 0.7, 0.85)
FRAME_COLOUR = (1, 0.62, 0.1)


def walk():
    yield from install()
    yield from adjust_a_held_item()
    yield from edit_the_states()


def adjust_a_held_item():
    """Without its two poses, the mallet is held by a preset."""
    yield from show_example("item")
    bpy.data.batch_remove(list(bpy.data.actions))
    stored = bpy.data.objects["mallet"].data.blockrig
    stored.pack, stored.behavior_pack = "item", True
    yield from robot.open_only("Pack")
    yield from robot.click_button("preview_on_holder(view='THIRD')")
    yield from robot.screenshot(OUT / "held-third.png")
    yield from robot.click_button("preview_on_holder(view='FIRST')")
    yield from picture("held-item")

    grip, head = on_screen()
    yield from robot.drag(grip + (0, ARROW_TIP), grip + (0, ARROW_TIP + 100))
    raised_grip, raised_head = on_screen()
    assert np.allclose(raised_grip - grip, (0, 100), atol=10), raised_grip - grip
    assert stored.first_person.location.z > 0 and raised_head[1] > head[1] + 50

    # A quarter of the ring that faces the eye, counter-clockwise, lays the head to the left.
    start, end = (raised_grip + RING_RADIUS * np.array((x, 1)) / 2**0.5 for x in (1, -1))
    yield from robot.drag(start, raised_grip + (0, RING_RADIUS), end)
    yield from robot.screenshot(OUT / "held-turned.png")
    across, up = on_screen()[1] - raised_grip
    assert across < -3 * abs(up), (across, up)

    yield from robot.move(400, 500)
    yield from robot.press("Z", 400, 500, ctrl=True)
    adjustment = bpy.data.objects["mallet"].data.blockrig.first_person
    assert not any(adjustment.rotation) and adjustment.location.z > 0

    # The field of the Location's Z is five rows below the buttons, and the key negates it.
    x, y = yield from robot.find_button("preview_on_holder(view='FIRST')")
    yield from robot.move(x, y - 128)
    yield from robot.press("MINUS", x, y - 128)
    assert adjustment.location.z < 0 and on_screen()[0][1] < grip[1] - 90
    with in_view():
        bpy.ops.blockrig.remove_preview()


def on_screen():
    """Where the window shows the handle of the preview, and the copy of the mallet's part that is furthest from it."""
    area = robot.area_of("VIEW_3D")
    region = area.regions[-1]
    handle = next(obj for obj in bpy.data.objects if obj.get("blockrig_hold_view"))
    grip = handle.matrix_world.translation
    copies = [obj for obj in bpy.data.objects if obj.type == "MESH" and obj.blockrig.previewed]
    middles = [obj.matrix_world @ (sum(map(Vector, obj.bound_box), Vector()) / 8) for obj in copies]
    head = max(middles, key=lambda middle: (middle - grip).length)
    points = [location_3d_to_region_2d(region, area.spaces[0].region_3d, point) for point in (grip, head)]
    return np.array(points) + (region.x, region.y)


def edit_the_states():
    yield from show_example("bedrock")
    fox = bpy.data.objects["fox"]
    fox.data.blockrig.pack, fox.data.blockrig.behavior_pack = "entity", True
    yield from robot.screenshot(OUT / "mob.png")
    yield from picture("mob-panel")
    assert robot.pixels_like(OUT / "mob.png", BOX_COLOUR) > 300
    with in_view():
        bpy.ops.blockrig.graphs_from_roles()
    yield 1.5
    yield from robot.screenshot(OUT / "states.png")
    sidebar = next(region for region in robot.area_of("NODE_EDITOR").regions if region.type == "UI")
    assert sidebar.active_panel_category == "State", sidebar.active_panel_category
    tree = fox.data.blockrig.state_graphs["move"].tree
    tree.nodes.active = tree.nodes["walk"]
    term = tree.nodes["walk"].outputs[0].terms.add()
    term.kind, term.molang = "MOLANG", "q.health <"
    yield from robot.screenshot(OUT / "states-fault.png")
    tree.nodes["walk"].outputs[0].terms.remove(1)
    with in_view():
        bpy.ops.blockrig.simulate(scenario="walk")
    yield 1.5
    yield from robot.screenshot(OUT / "states-running.png")
    yield from picture("state-editor", (0, 100, robot.area_of("VIEW_3D").width, robot.main_window().height - 26))
    framed = [robot.pixels_like(OUT / f"states-{name}.png", FRAME_COLOUR) for name in ("fault", "running")]
    assert framed[1] > framed[0] + 300, framed
    with in_view():
        bpy.ops.blockrig.stop_simulation()


robot.run(walk(), OUT / "wiring.passed")
