"""What a click on the model does after the buttons Model, Paint and Animate."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
from bpy.types import Context, Operator

from ...scene import armatures, compat
from ..base import OperatorResult, require, shown_armature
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


class BLOCKRIG_OT_pick_part(Operator):
    """Select the cube under the mouse, or in Pose mode the bone that moves it"""

    bl_idname = "blockrig.pick_part"
    bl_label = "Select"
    bl_options = {"INTERNAL", "UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        keymap_choices = (
            context.window_manager.keyconfigs.active and context.window_manager.keyconfigs.active.preferences
        )
        selects_with_left = getattr(keymap_choices, "select_mouse", "LEFT") == "LEFT"
        is_on = window_lists(context).picks_parts and selects_with_left and context.mode in ("OBJECT", "POSE")
        return require(cls, is_on and armatures.model_in_panels(context), "Click Model or Animate first")

    def invoke(self, context: Any, event: Any) -> OperatorResult:
        from ...scene.build.objects import select_only
        from ...scene.modelling import bones, picking

        armature, mouse = shown_armature(context), (event.mouse_region_x, event.mouse_region_y)
        hit = picking.part_under(context, mouse, armature) if context.region_data else None
        # A second click on a selected cube is left to Blender, so that the armature can still be reached.
        if hit is None or hit.obj.hide_select or (context.mode == "OBJECT" and hit.obj.select_get()):
            return {"PASS_THROUGH"}
        # Blender chooses first, since something else may be drawn in front of the part.
        bpy.ops.view3d.select(location=mouse, deselect_all=True)
        bone = picking.bone_that_moves(hit, armature)
        if context.mode == "OBJECT" and context.active_object == armature:
            select_only(hit.obj)
        elif context.mode == "POSE" and bone and not context.selected_pose_bones:
            bones.activate(armature, bone)
        return {"FINISHED"}


@contextmanager
def registered() -> Iterator[None]:
    """Let the left mouse button run these operators while the context lasts."""
    manager: Any = bpy.context.window_manager
    bindings = (
        ("Image Paint", BLOCKRIG_OT_aim_brush, "PRESS"),
        ("Pose", BLOCKRIG_OT_pick_part, "CLICK"),
        ("Object Mode", BLOCKRIG_OT_pick_part, "CLICK"),
    )
    with ExitStack() as undo:
        # Without a window, Blender may have no keymaps for add-ons.
        if manager.keyconfigs.addon:
            for keymap, operator, event in bindings:
                items = manager.keyconfigs.addon.keymaps.new(name=keymap).keymap_items
                undo.callback(items.remove, items.new(operator.bl_idname, "LEFTMOUSE", event))
        yield


CLASSES = (BLOCKRIG_OT_aim_brush, BLOCKRIG_OT_pick_part)
