"""The Check panel: the findings of the latest check or export."""

from typing import Any

from bpy.types import Context, Object, UILayout, UIList

from ..operators import results
from ..operators.base import ICONS
from .base import ModelPanel, paragraph


class BLOCKRIG_UL_findings(UIList):
    def draw_item(  # type: ignore[override]
        self, _context: Any, layout: Any, _data: Any, _row: Any, _icon: Any, _owner: Any, _name: Any, index: int
    ) -> None:
        if not (finding := results.finding_at(index)):
            return
        culprit = finding.bone or finding.object or finding.clip
        text = f"{culprit + ': ' if culprit else ''}{finding.code.replace('-', ' ')}"
        row = layout.split(factor=0.83, align=True) if finding.fixable else layout
        label = row.row()
        label.alignment = "LEFT"
        label.operator("blockrig.show_finding", text=text, icon=ICONS[finding.severity], emboss=False).index = index
        if finding.fixable:
            row.operator("blockrig.fix").index = index

    def draw_filter(self, _context: Any, _layout: Any) -> None:
        """The rows have no names to filter by."""


class BLOCKRIG_PT_check(ModelPanel):
    bl_label = "Check"

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        result, listing = results.latest(armature), results.rows(context)
        buttons = layout.row(align=True)
        buttons.operator("blockrig.check", icon="CHECKMARK")
        if result is None:
            return
        if result.can_fix:
            buttons.operator("blockrig.fix_all", icon="MODIFIER")
        if not result.report.findings:
            layout.label(text="Nothing to report", icon="CHECKBOX_HLT")
            return
        layout.label(text=result.summary)
        rows = min(len(listing.rows), 5)
        layout.template_list("BLOCKRIG_UL_findings", "", listing, "rows", listing, "active", rows=rows)
        if finding := results.finding_at(listing.active):
            box = layout.box()
            paragraph(box, context, finding.message)
            if finding.remedy:
                paragraph(box, context, finding.remedy)


CLASSES = (BLOCKRIG_UL_findings, BLOCKRIG_PT_check)
