"""The Check panel, which lists the findings of the latest check or export."""

from typing import Any

from bpy.types import Context, Object, UILayout, UIList

from ..core.report import codes
from ..core.report.findings import Finding, Severity
from ..core.report.groups import culprit_of
from ..operators import results
from ..operators.base import SEVERITY_ICONS
from ..operators.texts import message_of, remedy_of, translated
from .base import ModelPanel
from .widgets import button, paragraph, section

_MOST_ROWS = 5
_SHARE_BEFORE_FIX_BUTTON = 0.8
_SEVERITY_LABELS = {Severity.ERROR: "Error", Severity.WARNING: "Warning", Severity.INFO: "Note"}


class BLOCKRIG_UL_findings(UIList):
    """The culprits of one kind of finding. The list's id is the index of the first in the report."""

    def draw_item(  # type: ignore[override]
        self, _context: Any, layout: Any, _data: Any, _row: Any, _icon: Any, _owner: Any, _name: Any, index: int
    ) -> None:
        if finding := results.finding_at(index):
            _draw_title(layout, finding, index, culprit_of(finding) or finding.code, whole_kind=False)

    def filter_items(self, _context: Any, lists: Any, name: Any) -> tuple[list[int], list[int]]:  # type: ignore[override]
        result, first = results.latest(), int(self.list_id)
        shown = range(first, first + (result.group_sizes.get(first, 0) if result else 0))
        return [self.bitflag_filter_item if index in shown else 0 for index in range(len(getattr(lists, name)))], []

    def draw_filter(self, _context: Any, _layout: Any) -> None:
        """Draw no filter, because the rows have no names to filter by."""


def _draw_title(layout: UILayout, finding: Finding, index: int, title: str, whole_kind: bool) -> None:
    """Draw a button that shows what a finding is about, and one that mends it."""
    row = layout.split(factor=_SHARE_BEFORE_FIX_BUTTON, align=True) if finding.fixable else layout
    label = row.row(align=True)
    label.alignment = "LEFT"
    icon = SEVERITY_ICONS[finding.severity]
    button(label, "blockrig.show_finding", {"index": index}, text=title, icon=icon, emboss=False, translate=False)
    if finding.fixable:
        button(row, "blockrig.fix", {"index": index, "whole_kind": whole_kind})


class BLOCKRIG_PT_check(ModelPanel):
    """The Check button, and a box for each kind of finding with its whole text."""

    bl_label = "Check"
    bl_description = "Show the findings of the latest check or export"
    bl_ui_units_x = 15

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        buttons = layout.row(align=True)
        buttons.operator("blockrig.check", icon="VIEWZOOM")
        result = results.latest(armature)
        if result is None:
            return
        if result.can_fix:
            buttons.operator("blockrig.fix_all", icon="MODIFIER")
        if not result.report.findings:
            layout.label(text="Nothing to report", icon="CHECKBOX_HLT")
        for first, size in result.group_sizes.items():
            _draw_kind(layout.box(), context, result, first, size)


def _draw_kind(layout: UILayout, context: Context, result: results.Result, first: int, size: int) -> None:
    """Draw the worst finding of a kind, or the one that is highlighted in the list of its culprits."""
    lists, is_open = results.window_lists(context), first in result.open_groups
    index = lists.active if is_open and first <= lists.active < first + size else first
    finding = result.report.findings[index]
    title = culprit_of(finding) or translated(_SEVERITY_LABELS[finding.severity])
    _draw_title(layout, finding, index, title, whole_kind=size > 1 and not is_open)
    message, whole_message = message_of(finding), message_of(finding, is_whole=True)
    for text in filter(None, (message, remedy_of(finding))):
        paragraph(layout, context, text)
    if finding.code == codes.NOT_CUBOID.name:
        layout.operator("blockrig.cubify", icon="MOD_REMESH")
    if whole_message != message and (body := section(layout, "Whole List", f"whole_{finding.code}")):
        paragraph(body, context, whole_message)
    if size > 1:
        text = translated("{count} of this kind", count=size)
        icon = "DOWNARROW_HLT" if is_open else "RIGHTARROW"
        button(layout, "blockrig.toggle_findings", {"index": first}, text=text, icon=icon, emboss=False)
    if is_open:
        rows = min(size, _MOST_ROWS)
        layout.template_list("BLOCKRIG_UL_findings", str(first), lists, "rows", lists, "active", rows=rows)


CLASSES = (BLOCKRIG_UL_findings, BLOCKRIG_PT_check)
