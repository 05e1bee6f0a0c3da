"""The buttons Model, Paint and Animate, which put Blender in the mode for each kind of work, and the pixel grid."""

from typing import Any

import bpy
from bpy.types import Action, Context, Object, Operator

from ...core.report.findings import BlockrigError
from ...scene import armatures
from ..base import ModelOperator, OperatorResult, report_findings, require, shown_armature
from ..clips import selected_action, show_clip
from ..results import window_lists
from ..texts import translated
from . import auto_keying


def show_new_model(operator: Operator, context: Any, armature: Object | None) -> None:
    """Show textures after Add or Import. After a click, also bring the model into view."""
    from ...scene.modelling import viewport

    viewport.show_textures(context.scene)
    if not (operator.options.is_invoke and armature) or bpy.app.background:
        return
    if cube := viewport.startup_cube(context.scene):
        cube.hide_set(True)
        cube.hide_render = True
        operator.report({"INFO"}, translated("Blender's own cube was in the way, and has been hidden"))
    viewport.look_at(armature)
    _use_tool(context, "builtin.move")


def _use_tool(context: Context, name: str) -> None:
    """Choose a tool of the toolbar, and let a click on the model pick what that tool needs."""
    if context.area and context.area.type == "VIEW_3D" and not bpy.app.background:
        window_lists(context).picks_parts = True
        bpy.ops.wm.tool_set_by_id(name=name)


def _leave_mode(context: Any) -> None:
    """Go to Object mode, without Auto Keying, and stop playing."""
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    auto_keying.switch(context, is_on=False)
    if context.screen and context.screen.is_animation_playing:
        bpy.ops.screen.animation_cancel(restore_frame=False)


def _end_preview(armature: Object) -> None:
    """Go back from a preview to the model. The preview's copies cannot be edited, and the model may be out of view."""
    from ...scene.modelling import viewport
    from ...scene.tools import previews

    if previews.remove(armature):
        viewport.bring_into_view([armature, *armature.children])


def enter_model_mode(context: Context, armature: Object) -> None:
    """Show the model at rest in Object mode, so that a click selects a cube."""
    from ...scene import focus

    _leave_mode(context)
    focus.rest(armature)
    _end_preview(armature)
    _use_tool(context, "builtin.move")


def enter_pose_mode(context: Any, armature: Object) -> None:
    """Go to Pose mode on the armature, so that turning a bone keys it."""
    from ...scene.build.objects import select_only

    _leave_mode(context)
    armature.hide_set(False)
    if not armature.visible_get():
        return
    select_only(armature)
    bpy.ops.object.mode_set(mode="POSE")
    auto_keying.switch(context, is_on=True)
    context.scene.tool_settings.use_keyframe_cycle_aware = True
    _use_tool(context, "builtin.rotate")


def _pose_clip(context: Any, armature: Object, action: Action) -> None:
    enter_pose_mode(context, armature)
    show_clip(armature, action.name, moves_to_it=True)


def go_back_to_model(context: Context, armature: Object, was_posing: bool) -> None:
    """After a preview, stop playing, and return to the model and to the clip that was being posed."""
    from ...scene.modelling import viewport

    _leave_mode(context)
    if was_posing and (action := selected_action(armature)):
        _pose_clip(context, armature, action)
    viewport.bring_into_view([armature, *armature.children])


class BLOCKRIG_OT_start_modelling(ModelOperator):
    """Show the model at rest, in Object mode, where a click selects a cube"""

    bl_idname = "blockrig.start_modelling"
    bl_label = "Model"
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> OperatorResult:
        enter_model_mode(context, shown_armature(context))
        return {"FINISHED"}


class BLOCKRIG_OT_paint_texture(ModelOperator):
    """Paint on the model one texel at a time, in Texture Paint mode"""

    bl_idname = "blockrig.paint_texture"
    bl_label = "Paint"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        if context is None or not super().poll(context):
            return False
        return require(cls, _cube_to_paint(context), "Add a cube first")

    def execute(self, context: Context) -> OperatorResult:
        from ...scene.modelling.viewport import show_textures
        from ...scene.paint import brush, quick_paint
        from ...scene.tools.selection import model_meshes

        armature, cube = shown_armature(context), _cube_to_paint(context)
        assert cube
        _leave_mode(context)
        _end_preview(armature)
        try:
            findings = quick_paint.ensure_texture(model_meshes(armature), keep_materials=True)
        except BlockrigError as error:
            return report_findings(self, error.report.findings)
        show_textures(armatures.scene_of(armature))
        brush.start_painting(context, cube)
        window_lists(context).one_texel = True
        return report_findings(self, findings, "Choose a colour in the Paint panel, and click on the model")


def _cube_to_paint(context: Context) -> Object | None:
    armature = shown_armature(context)
    for obj in (context.active_object, *armature.children):
        if obj and obj.type == "MESH" and armatures.armature_of(obj) == armature and obj.visible_get():
            return obj
    return None


class BLOCKRIG_OT_start_animating(ModelOperator):
    """Play the highlighted clip in Pose mode, where turning a bone keys it"""

    bl_idname = "blockrig.start_animating"
    bl_label = "Animate"
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> OperatorResult:
        armature = shown_armature(context)
        action = selected_action(armature)
        if action is None:
            bpy.ops.blockrig.new_clip("INVOKE_DEFAULT")  # type: ignore[attr-defined]
            return {"FINISHED"}
        _pose_clip(context, armature, action)
        return {"FINISHED"}


class BLOCKRIG_OT_toggle_pixel_grid(Operator):
    """Show a line at every pixel and move things in whole pixels, or stop that"""

    bl_idname = "blockrig.toggle_pixel_grid"
    bl_label = "Pixel Grid"

    def execute(self, context: Context) -> OperatorResult:
        from ...scene.modelling import viewport

        assert context.scene
        viewport.set_pixel_grid(context.scene, not viewport.has_pixel_grid(context.scene))
        return {"FINISHED"}


CLASSES = (
    BLOCKRIG_OT_start_modelling,
    BLOCKRIG_OT_paint_texture,
    BLOCKRIG_OT_start_animating,
    BLOCKRIG_OT_toggle_pixel_grid,
)
