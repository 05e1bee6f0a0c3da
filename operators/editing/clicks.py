"""What a click on the model does after the buttons Paint and Animate."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
from bpy.types import Context, Operator

from ...scene import armatures, compat
from ..base import OperatorResult, require
from ..results import window_lists


class BLOCKRIG_OT_aim_brush(Operator):
    """Fit the brush to the texel under the mouse, before Blender starts its stroke"""

    bl_idname = "blockrig.aim_brush"
    bl_label = "Aim the Brush"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        is_on = context is not None and window_lists(context).one_texel and armatures.armature_of(context.active_object)
        return require(cls, is_on, "Click Paint first")

    def invoke(self, context: Context, event: Any) -> OperatorResult:
        from ...scene.paint import brush

        if context.region_data:
            brush.aim(context, (event.mouse_region_x, event.mouse_region_y))
        else:
            compat.shared_brush_settings(context).size = 1
        return {"PASS_THROUGH"}


class BLOCKRIG_OT_pick_bone(Operator):
    """Select the bone that moves the part under the mouse"""

    bl_idname = "blockrig.pick_bone"
    bl_label = "Pick a Bone"
    bl_options = {"INTERNAL", "UNDO"}

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        is_on = context is not None and window_lists(context).picks_bones and context.mode == "POSE"
        return require(cls, is_on, "Click Animate first")

    def invoke(self, context: Any, event: Any) -> OperatorResult:
        from ...scene.modelling import bones, picking

        armature, mouse = context.active_object, (event.mouse_region_x, event.mouse_region_y)
        hit = picking.part_under(context, mouse) if context.region_data else None
        bone = picking.bone_that_moves(hit, armature) if hit else ""
        if not bone:
            return {"PASS_THROUGH"}
        # A bone that is drawn in front of the part comes first, as it does without Blockrig.
        bpy.ops.view3d.select(location=mouse, deselect_all=True)
        if context.mode == "POSE" and not context.selected_pose_bones:
            bones.activate(armature, bone)
        return {"FINISHED"}


@contextmanager
def registered() -> Iterator[None]:
    """Let the left mouse button run these operators while the context lasts."""
    manager: Any = bpy.context.window_manager
    bindings = (("Image Paint", BLOCKRIG_OT_aim_brush, "PRESS"), ("Pose", BLOCKRIG_OT_pick_bone, "CLICK"))
    with ExitStack() as undo:
        # Without a window, Blender may have no keymaps for add-ons.
        if manager.keyconfigs.addon:
            for keymap, operator, event in bindings:
                items = manager.keyconfigs.addon.keymaps.new(name=keymap).keymap_items
                undo.callback(items.remove, items.new(operator.bl_idname, "LEFTMOUSE", event))
        yield


CLASSES = (BLOCKRIG_OT_aim_brush, BLOCKRIG_OT_pick_bone)
