"""The Export panel: one button, and what it wrote."""

from bpy.types import Context, Object, UILayout

from ..core.report.findings import ClipResult
from ..core.report.templates import counted
from ..operators import results
from ..scene import settings
from .base import ModelPanel, checkboxes

_MOST_LISTED = 6


class BLOCKRIG_PT_export(ModelPanel):
    bl_label = "Export"

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        stored = settings.of_model(armature)
        layout.prop(stored, "folder", text="", placeholder="Pack folder")
        layout.prop(stored, "wide_rotations", text="180° Turns")
        checkboxes(layout, stored, "export_on_save")
        button = layout.row()
        button.scale_y = 1.5
        button.operator(
            "blockrig.export",
            text=f"Export to {UILayout.enum_item_name(stored, 'target', stored.target)}",
            icon="EXPORT",
        )

        if not (result := results.latest(armature)):
            return
        report = result.report
        if report.files:
            column = layout.box().column(align=True)
            column.label(text=f"Wrote {counted(len(report.files), 'file')}", icon="CHECKMARK")
            for path in report.files[:_MOST_LISTED]:
                column.label(text=path.name, icon="FILE")
        if report.clips:
            _draw_errors(layout.box(), report.clips)


def _draw_errors(layout: UILayout, clips: list[ClipResult]) -> None:
    worst = sorted(clips, key=lambda clip: -clip.angle.error)[:_MOST_LISTED]
    rows = [(clip.name, f"{clip.angle.error:.2f}°", f"{clip.distance.error:.2f}", str(clip.keys)) for clip in worst]
    column = layout.column(align=True)
    for name, *figures in (("Worst error", "Angle", "Pixels", "Keys"), *rows):
        split = column.split(factor=0.4)
        split.label(text=name)
        row = split.row(align=True)
        for figure in figures:
            row.label(text=figure)
    if len(clips) > len(worst):
        column.label(text=f"and {len(clips) - len(worst)} closer clips")


CLASSES = (BLOCKRIG_PT_export,)
