"""Does the tutorial "A sword for Bedrock" with the mouse, from Blender's startup file on a small screen."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
import robot
from common import (
    OUT,
    add_cube,
    export_finished,
    install_into_a_new_file,
    latest_report,
    picture,
)


def walk():
    yield from install_into_a_new_file()
    yield from robot.click_button("add_model(kind='EMPTY')")
    yield from add_cube((2, 2, 6), (-1, -1, -3))
    yield from add_cube((8, 2, 2), (-4, -1, 3))
    button = yield from robot.open_dialog("blockrig.quick_paint(")
    yield from robot.click(*button + (-70, 32))
    yield from robot.click(*button)
    yield from add_cube((4, 1, 14), (-2, -0.5, 5))
    button = yield from robot.open_dialog("blockrig.quick_paint(")
    yield from robot.click(*button + (-30, 110))
    # A little above the middle of the colour wheel is a pale blue. Leaving the wheel closes it.
    yield from robot.click(*button + (-20, 357))
    for _ in range(2):
        yield from robot.move(*button + (-200, 0))
        yield robot.PAUSE
    yield from robot.click(*button)
    yield from picture("sword-shape")
    yield from export_finished("Short Sword", kind=1)
    assert latest_report().commands == ["/give @s short_sword:short_sword"]
    yield from robot.open_only("Pack")
    for view in ("THIRD", "FIRST"):
        yield from robot.click_button(f"preview_on_holder(view='{view}')")
        yield from picture(f"sword-{view.lower()}-person")


robot.run(walk(), OUT / "first_sword.passed")
