"""The rows at the top of the sidebar, which stay in view: the three kinds of work, Export, and what to do next."""

from bpy.types import Context, Object, UILayout

from ..core.report.findings import Report
from ..core.targets import Feature
from ..operators import results
from ..operators.texts import translated
from .base import ModelPanel, target_of
from .families import ui_of
from .widgets import button, paragraph

_MOST_COMMANDS = 4


class BLOCKRIG_PT_top_bar(ModelPanel):
    """The buttons that every job needs. It has no header, so it cannot be closed or moved."""

    bl_label = "Blockrig"
    bl_options = {"HIDE_HEADER"}

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        target, result = target_of(armature), results.latest(armature)
        row = layout.row(align=True)
        row.operator("blockrig.start_modelling", icon="MESH_CUBE", depress=context.mode == "OBJECT")
        if not target.has(Feature.PLAYER_CLIPS):
            row.operator("blockrig.paint_texture", icon="BRUSH_DATA", depress=context.mode == "PAINT_TEXTURE")
        row.operator("blockrig.start_animating", icon="POSE_HLT", depress=context.mode == "POSE")

        column = layout.column(align=True)
        row = column.row(align=True)
        row.scale_y = 1.3
        row.operator("blockrig.export", text=translated("Export to {target}", target=target.label), icon="EXPORT")
        row = column.row(align=True)
        if result is None:
            row.operator("blockrig.check", icon="VIEWZOOM")
            return
        report = result.report
        row.alert = not report.ok
        icon = "CANCEL" if report.errors else "ERROR" if report.warnings else "CHECKMARK"
        row.popover("BLOCKRIG_PT_check", text=result.summary, icon=icon)  # type: ignore[arg-type]
        row.operator("blockrig.check", text="", icon="FILE_REFRESH")
        if report.files and results.window_lists(context).shows_next_steps:
            _draw_next_steps(layout.box(), context, armature, report, result.was_sent)


def _draw_next_steps(layout: UILayout, context: Context, armature: Object, report: Report, was_sent: bool) -> None:
    target = target_of(armature)
    archive = next((path.name for path in report.files if path.suffix in target.archives), "")
    row = layout.row()
    row.label(text="Sent to Minecraft" if was_sent else "Exported", icon="CHECKMARK")
    row.operator("blockrig.hide_next_steps", text="", icon="X", emboss=False)
    next_step = ui_of(target).next_step
    if text := next_step and next_step(armature, archive, was_sent):
        paragraph(layout, context, text)
    column = layout.column(align=True)
    for command in report.commands[:_MOST_COMMANDS]:
        button(column, "blockrig.copy_command", {"command": command}, text=command, icon="COPYDOWN", translate=False)
    column.operator("blockrig.open_folder", icon="FILE_FOLDER")
    if target.pack_kinds:
        column.operator("blockrig.send_to_minecraft", icon="PLAY")


CLASSES = (BLOCKRIG_PT_top_bar,)
