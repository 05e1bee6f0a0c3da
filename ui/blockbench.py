"""The panel and the menu entry for Blockbench projects. A clip has the same settings as for Bedrock."""

from pathlib import PureWindowsPath

from bpy.types import Context, Object, UILayout

from ..core.formats.blockbench.choices import ProjectFormat
from ..operators.texts import translated
from ..scene import settings
from .base import ModelPanel
from .bedrock import bone, clip
from .families import FamilyUI, MenuEntry
from .widgets import checkboxes, fields, paragraph


class BLOCKRIG_PT_project(ModelPanel):
    """The format of the project, and the program that is to read it."""

    bl_label = "Project"
    family = "blockbench"

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        stored = settings.of_model(armature)
        fields(layout, stored, "project_format", "project_reader")
        if stored.project_format == ProjectFormat.GENERIC:
            checkboxes(layout, stored, "project_molang")
        if stored.project_path:
            name = PureWindowsPath(stored.project_path).name
            paragraph(
                layout, context, translated('Export over "{name}" to change only what you have edited.', name=name)
            )


UI = FamilyUI(
    classes=(BLOCKRIG_PT_project,),
    export_entries=(MenuEntry("blockrig.export_bbmodel", "Blockbench Project (.bbmodel)"),),
    draw_clip=clip.draw_clip,
    draw_advanced_clip=clip.draw_advanced_clip,
    draw_without_clips=clip.draw_without_clips,
    draw_bone=bone.draw_bone,
)
