"""The Check panel, which lists the findings of the latest check or export."""

from typing import Any

from bpy.types import Context, Object, UILayout, UIList

from ..core.report.findings import Finding
from ..operators import results
from ..operators.base import SEVERITY_ICONS
from .base import ModelPanel
from .widgets import button, paragraph

_MOST_ROWS = 5
_SHARE_BEFORE_FIX_BUTTON = 0.83


class BLOCKRIG_UL_findings(UIList):
    """The list of findings. A click on a row shows what the finding is about, and a Fix button mends it."""

    def draw_item(  # type: ignore[override]
        self, _context: Any, layout: Any, _data: Any, _row: Any, _icon: Any, _owner: Any, _name: Any, index: int
    ) -> None:
        finding = results.finding_at(index)
        if finding is None:
            return
        row = layout.split(factor=_SHARE_BEFORE_FIX_BUTTON, align=True) if finding.fixable else layout
        label = row.row()
        label.alignment = "LEFT"
        icon = SEVERITY_ICONS[finding.severity]
        button(label, "blockrig.show_finding", {"index": index}, text=_title(finding), icon=icon, emboss=False)
        if finding.fixable:
            button(row, "blockrig.fix", {"index": index})

    def draw_filter(self, _context: Any, _layout: Any) -> None:
        """Draw no filter, because the rows have no names to filter by."""


def _title(finding: Finding) -> str:
    """Return the text of a finding's row, such as "tail: invalid uv"."""
    code = finding.code.replace("-", " ")
    subject = finding.bone or finding.object or finding.clip
    return f"{subject}: {code}" if subject else code


class BLOCKRIG_PT_check(ModelPanel):
    """The Check button, the list of findings, and the whole text of the highlighted one."""

    bl_label = "Check"

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        buttons = layout.row(align=True)
        buttons.operator("blockrig.check", icon="CHECKMARK")
        result = results.latest(armature)
        if result is None:
            return
        if result.can_fix:
            buttons.operator("blockrig.fix_all", icon="MODIFIER")
        if not result.report.findings:
            layout.label(text="Nothing to report", icon="CHECKBOX_HLT")
            return

        layout.label(text=result.summary)
        lists = results.window_lists(context)
        row_count = min(len(lists.rows), _MOST_ROWS)
        layout.template_list("BLOCKRIG_UL_findings", "", lists, "rows", lists, "active", rows=row_count)
        if finding := results.finding_at(lists.active):
            box = layout.box()
            paragraph(box, context, finding.message)
            if finding.remedy:
                paragraph(box, context, finding.remedy)


CLASSES = (BLOCKRIG_UL_findings, BLOCKRIG_PT_check)
