"""The Check panel, which lists the findings of the latest check or export."""

from typing import Any

from bpy.types import Context, Object, UILayout, UIList

from ..core.report import codes
from ..core.report.findings import Finding
from ..core.report.groups import culprit_of
from ..operators import results
from ..operators.base import SEVERITY_ICONS
from .base import ModelPanel
from .widgets import button, paragraph, section

_MOST_ROWS = 5
_SHARE_BEFORE_FIX_BUTTON = 0.83


class BLOCKRIG_UL_findings(UIList):
    """The list of findings, with one row for each kind until its triangle is clicked.

    A click on a row shows what the finding is about, and a Fix button mends it.
    """

    def draw_item(  # type: ignore[override]
        self, _context: Any, layout: Any, _data: Any, _row: Any, _icon: Any, _owner: Any, _name: Any, index: int
    ) -> None:
        result, finding = results.latest(), results.finding_at(index)
        if result is None or finding is None:
            return
        size = result.group_sizes.get(index, 0)
        stands_for_group = size > 1 and index not in result.open_groups
        row = layout.split(factor=_SHARE_BEFORE_FIX_BUTTON, align=True) if finding.fixable else layout
        label = row.row(align=True)
        label.alignment = "LEFT"
        if size > 1:
            triangle = "RIGHTARROW" if stands_for_group else "DOWNARROW_HLT"
            button(label, "blockrig.toggle_findings", {"index": index}, text="", icon=triangle, emboss=False)
        elif size == 0:
            label.label(text="", icon="BLANK1")
        title = f"{_kind(finding)} ({size})" if stands_for_group else _title(finding)
        icon = SEVERITY_ICONS[finding.severity]
        button(label, "blockrig.show_finding", {"index": index}, text=title, icon=icon, emboss=False)
        if finding.fixable:
            button(row, "blockrig.fix", {"index": index, "whole_kind": stands_for_group})

    def filter_items(self, _context: Any, lists: Any, name: Any) -> tuple[list[int], list[int]]:  # type: ignore[override]
        result = results.latest()
        shown = set(result.shown_indices() if result else ())
        return [self.bitflag_filter_item if index in shown else 0 for index in range(len(getattr(lists, name)))], []

    def draw_filter(self, _context: Any, _layout: Any) -> None:
        """Draw no filter, because the rows have no names to filter by."""


def _kind(finding: Finding) -> str:
    return finding.code.replace("-", " ")


def _title(finding: Finding) -> str:
    """Return the text of a finding's row, such as "tail: invalid uv"."""
    culprit = culprit_of(finding)
    return f"{culprit}: {_kind(finding)}" if culprit else _kind(finding)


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
        row_count = min(len(result.shown_indices()), _MOST_ROWS)
        layout.template_list("BLOCKRIG_UL_findings", "", lists, "rows", lists, "active", rows=row_count)
        if finding := results.finding_at(lists.active):
            box = layout.box()
            paragraph(box, context, finding.message)
            if finding.remedy:
                paragraph(box, context, finding.remedy)
            if finding.code == codes.NOT_CUBOID.name:
                box.operator("blockrig.cubify", icon="MOD_REMESH")
            if finding.full_message != finding.message and (whole := section(box, "Whole List", "whole_finding")):
                paragraph(whole, context, finding.full_message)


CLASSES = (BLOCKRIG_UL_findings, BLOCKRIG_PT_check)
