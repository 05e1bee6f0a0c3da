"""The Export panel."""

from pathlib import Path

from bpy.types import Context, Object, UILayout

from ..core.report.findings import ClipResult
from ..operators import results
from ..operators.texts import with_count
from ..scene import settings
from .base import ModelPanel, target_of
from .widgets import checkboxes, section

_MOST_LISTED = 6
"""How many files, and how many clips, the panel lists."""


class BLOCKRIG_PT_export(ModelPanel):
    """The folder and the Export button, then the files of the latest export and the accuracy of its clips."""

    bl_label = "Export"

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        stored = settings.of_model(armature)
        layout.prop(stored, "folder", text="", placeholder="Pack folder")
        checkboxes(layout, stored, "export_on_save")
        column = layout.column(align=True)
        column.operator("blockrig.export", icon="EXPORT")
        if target_of(armature).pack_kinds:
            column.operator("blockrig.send_to_minecraft", icon="PLAY")
        if body := section(layout, "Advanced", "export"):
            body.prop(stored, "wide_rotations", text="180° Turns")

        result = results.latest(armature)
        if result is None:
            return
        if result.report.files:
            _draw_files(layout.box(), result.report.files)
        if result.report.clips:
            _draw_accuracy(layout.box(), result.report.clips)


def _draw_files(layout: UILayout, files: list[Path]) -> None:
    column = layout.column(align=True)
    column.label(text=with_count(len(files), "Wrote {count} file", "Wrote {count} files"), icon="CHECKMARK")
    for path in files[:_MOST_LISTED]:
        column.label(text=path.name, icon="FILE", translate=False)


def _draw_accuracy(layout: UILayout, clips: list[ClipResult]) -> None:
    """Draw a table of the clips whose angles differ most from Blender's."""
    worst_clips = sorted(clips, key=lambda clip: -clip.angle.error)[:_MOST_LISTED]
    column = layout.column(align=True)
    _draw_table_row(column, "Worst error", "Angle", "Pixels", "Keys")
    for clip in worst_clips:
        _draw_table_row(column, clip.name, f"{clip.angle.error:.2f}°", f"{clip.distance.error:.2f}", str(clip.keys))
    if len(clips) > len(worst_clips):
        column.label(
            text=with_count(
                len(clips) - len(worst_clips), "And {count} more accurate clip", "And {count} more accurate clips"
            )
        )


def _draw_table_row(layout: UILayout, name: str, *cells: str) -> None:
    split = layout.split(factor=0.4)
    split.label(text=name)
    row = split.row(align=True)
    for cell in cells:
        row.label(text=cell)


CLASSES = (BLOCKRIG_PT_export,)
