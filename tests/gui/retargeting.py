"""Retargets a walk onto the player, corrects the map and mirrors the clip, with the mouse. `make test-gui` runs it."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
sys.path.insert(0, str(Path(__file__).parent.parent))
import robot
from common import OUT, in_view, install, picture


def open_panels(*names):
    """Blender has no call that opens a panel, but one that is registered anew takes its default."""
    for panel in (getattr(bpy.types, name) for name in names):
        bpy.utils.unregister_class(panel)
        panel.bl_options, panel.bl_idname = set(), f"{panel.__name__}_open"
        bpy.utils.register_class(panel)
    yield robot.PAUSE


def walk():
    yield from install()
    sys.modules["blockrig"] = sys.modules["bl_ext.user_default.blockrig"]
    from support.humanoids import Humanoid

    with in_view():
        source = Humanoid("mixamo", 1)
        source.walk_and_jump()
        bpy.ops.blockrig.add_model(kind="PLAYER")
    player = bpy.data.objects["player"]
    player.data.blockrig.retargeting.source = source.armature
    yield from open_panels("BLOCKRIG_PT_clip_tools", "BLOCKRIG_PT_retarget")
    yield from robot.open_only("Clips")
    yield from robot.click_button("blockrig.find_bones(")
    assert player.data.blockrig.retargeting.pairs["left_thigh"].target == "leftLeg"
    yield from robot.click_button("blockrig.retarget(")
    assert player.animation_data.action.blockrig.name == "stroll"
    yield from picture("retarget-panel")
    yield from robot.click_button("blockrig.mirror_clip(")
    assert len(bpy.data.actions) == 3
    yield from robot.screenshot(OUT / "mirrored.png")


robot.run(walk(), OUT / "retargeting.passed")
