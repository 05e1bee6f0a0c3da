"""Switches Blender to Simplified Chinese, and looks at the sidebar, a dialog and the findings."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
import robot
from common import (
    OUT,
    PACKAGE,
    install,
    latest_report,
    new_clip,
    picture,
)


def walk():
    yield from install()
    view = bpy.context.preferences.view
    view.language = "zh_HANS"
    view.use_translate_interface = view.use_translate_tooltips = view.use_translate_reports = True
    yield from robot.click_button("add_model(kind='QUADRUPED')")
    assert bpy.app.translations.pgettext_iface("Quick Paint", "Operator") == "快速绘制"
    yield from new_clip()
    yield from robot.click_button("blockrig.start_modelling(")
    bpy.data.objects["tail"].parent_type = "OBJECT"
    yield from robot.click(*robot.on_screen((2, -13, 15)))
    x, y = yield from robot.find_button("blockrig.check(")
    yield from robot.click(x, y)
    yield from robot.finish_work()
    yield from robot.click(x, y)
    message = sys.modules[f"{PACKAGE}.operators.texts"].message_of(latest_report().errors[0])
    assert "tail" in message and "骨骼" in message, message
    yield from picture("chinese")
    yield from robot.press("ESC", x, y)
    yield from robot.screenshot(OUT / "chinese-sidebar.png")


robot.run(walk(), OUT / "in_chinese.passed")
