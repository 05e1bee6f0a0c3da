"""The rows at the top of the sidebar, which stay in view: the three kinds of work, Export, and what to do next."""

from typing import Any

import bpy
from bpy.types import Context, Object, UILayout

from ..core.report.findings import Report
from ..core.targets import Feature
from ..operators import results
from ..operators.base import SEVERITY_ICONS
from ..operators.texts import translated
from ..scene import armatures
from .base import SidebarPanel, target_of
from .families import ui_of
from .menus import draw_starters
from .widgets import button, paragraph

_MOST_COMMANDS = 4


class BLOCKRIG_PT_top_bar(SidebarPanel):
    """The buttons that every job needs, or the ways to get a model. Without a header, it cannot be closed or moved."""

    bl_label = "Blockrig"
    bl_options = {"HIDE_HEADER"}

    def draw(self, context: Context) -> None:
        assert self.layout
        if armature := armatures.model_in_panels(context):
            _draw_modes(self.layout.row(align=True), context, armature)
            _draw_export(self.layout, context, armature)
        else:
            _draw_ways_to_start(self.layout, context)


def _draw_ways_to_start(layout: UILayout, context: Context) -> None:
    if any(data.users for data in bpy.data.armatures):
        paragraph(layout, context, "Select a part of the model that you want to work on, or add another.")
    layout.label(text="Add a model:")
    draw_starters(layout.column(align=True))
    layout.label(text="Or start from your own:")
    column = layout.column(align=True)
    column.operator("blockrig.import_files", text="Import a Model", icon="IMPORT")
    column.operator("blockrig.rig_from_objects", icon="OUTLINER_OB_ARMATURE")


def _draw_modes(row: UILayout, context: Context, armature: Object) -> None:
    row.operator("blockrig.start_modelling", icon="MESH_CUBE", depress=context.mode == "OBJECT")
    if not target_of(armature).has(Feature.PLAYER_CLIPS):
        row.operator("blockrig.paint_texture", icon="BRUSH_DATA", depress=context.mode == "PAINT_TEXTURE")
    row.operator("blockrig.start_animating", icon="POSE_HLT", depress=context.mode == "POSE")


def _draw_export(layout: UILayout, context: Context, armature: Object) -> None:
    column = layout.column(align=True)
    row = column.row(align=True)
    row.scale_y = 1.3
    text = translated("Export to {target}", target=translated(target_of(armature).label))
    row.operator("blockrig.export", text=text, icon="EXPORT")
    row = column.row(align=True)
    result = results.latest(armature)
    if result is None:
        row.operator("blockrig.check", icon="VIEWZOOM")
        return
    report = result.report
    row.alert = not report.ok
    icon: Any = SEVERITY_ICONS[report.findings[0].severity] if report.errors or report.warnings else "CHECKMARK"
    row.popover("BLOCKRIG_PT_check", text=result.summary, icon=icon)
    row.operator("blockrig.check", text="", icon="FILE_REFRESH")
    if report.files and result.target == target_of(armature).id and results.window_lists(context).shows_next_steps:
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
