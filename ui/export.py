"""The Export panel."""

from pathlib import Path

from bpy.types import Context, Object, UILayout

from ..core.report.findings import ClipResult
from ..core.report.templates import counted
from ..operators import results
from ..scene import settings
from .base import ModelPanel, target_of
from .widgets import checkboxes

_MOST_LISTED = 6
"""How many files, and how many clips, the panel lists."""


class BLOCKRIG_PT_export(ModelPanel):
    """The folder and the Export button, then the files of the latest export and the accuracy of its clips."""

    bl_label = "Export"

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        stored = settings.of_model(armature)
        layout.prop(stored, "folder", text="", placeholder="Pack folder")
        layout.prop(stored, "wide_rotations", text="180° Turns")
        checkboxes(layout, stored, "export_on_save")
        row = layout.row()
        row.scale_y = 1.5
        row.operator("blockrig.export", text=f"Export to {target_of(armature).label}", icon="EXPORT")

        result = results.latest(armature)
        if result is None:
            return
        if result.report.files:
            _draw_files(layout.box(), result.report.files)
        if result.report.clips:
            _draw_accuracy(layout.box(), result.report.clips)


def _draw_files(layout: UILayout, files: list[Path]) -> None:
    column = layout.column(align=True)
    column.label(text=f"Wrote {counted(len(files), 'file')}", icon="CHECKMARK")
    for path in files[:_MOST_LISTED]:
        column.label(text=path.name, icon="FILE")


def _draw_accuracy(layout: UILayout, clips: list[ClipResult]) -> None:
    """Draw a table of the clips whose angles differ most from Blender's."""
    worst_clips = sorted(clips, key=lambda clip: -clip.angle.error)[:_MOST_LISTED]
    column = layout.column(align=True)
    _draw_table_row(column, "Worst error", "Angle", "Pixels", "Keys")
    for clip in worst_clips:
        _draw_table_row(column, clip.name, f"{clip.angle.error:.2f}°", f"{clip.distance.error:.2f}", str(clip.keys))
    if len(clips) > len(worst_clips):
        column.label(text=f"and {counted(len(clips) - len(worst_clips), 'more accurate clip')}")


def _draw_table_row(layout: UILayout, name: str, *cells: str) -> None:
    split = layout.split(factor=0.4)
    split.label(text=name)
    row = split.row(align=True)
    for cell in cells:
        row.label(text=cell)


CLASSES = (BLOCKRIG_PT_export,)
