"""The base classes of the operators, and how an operator shows its findings."""

from collections.abc import Iterator, Sequence
from typing import Any

import bpy
from bpy.types import Context, Object, Operator

from ..core import gc_pause
from ..core.report.findings import BlockrigError, Finding, Severity
from ..core.report.groups import grouped
from ..scene import armatures
from .texts import message_of, others_of, remedy_of, translated, wrapped

OperatorResult = set[Any]
"""What `execute` and `invoke` return, such as {"FINISHED"}."""
ToolResult = tuple[str, list[Finding]]
"""A tool's summary for the status bar, and its findings."""

SEVERITY_ICONS: dict[str, Any] = {Severity.ERROR: "CANCEL", Severity.WARNING: "ERROR", Severity.INFO: "INFO"}
_MOST_KINDS_IN_POPUP = 8
_POPUP_WIDTH = 560


def require(operator: type[Operator], condition: object, otherwise: str) -> bool:
    """Return whether `condition` holds, for a `poll`. If it does not, the disabled button's tooltip is `otherwise`."""
    if not condition:
        operator.poll_message_set(translated(otherwise))
    return bool(condition)


def selected_objects(context: Context) -> list[Object]:
    """Return the selected objects. Unlike `context.selected_objects`, this also works without a window."""
    return list(iter_selected_objects(context))


def iter_selected_objects(context: Context | None) -> Iterator[Object]:
    """Yield the selected objects, so that a `poll` can stop at the first one that suits it."""
    if context and context.view_layer:
        yield from filter(None, context.view_layer.objects.selected)


def shown_armature(context: Context) -> Object:
    """Return the armature that the sidebar shows. The caller's `poll` must have made sure that there is one."""
    armature = armatures.model_in_panels(context)
    assert armature
    return armature


class ModelOperator(Operator):
    """An operator that works on the model that the sidebar shows."""

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        has_model = context is not None and armatures.model_in_panels(context) is not None
        return require(cls, has_model, "Select an armature or a part of one")


class Tool(Operator):
    """A modelling tool. It runs outside Edit mode, and is one step for Undo."""

    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Context) -> ToolResult:
        """Change the scene, and return a summary and the findings. Raise `BlockrigError` to cancel."""
        raise NotImplementedError

    def execute(self, context: Context) -> OperatorResult:
        from ..scene import temporary

        # In a paint mode, Undo would not take a change to the model back.
        if context.mode == "PAINT_TEXTURE":
            bpy.ops.object.mode_set(mode="OBJECT")
        try:
            with temporary.out_of_edit_mode(), gc_pause.paused():
                summary, findings = self.run(context)
                temporary.update_view_layer()
        except BlockrigError as error:
            summary = ""
            findings = error.report.findings
        return report_findings(self, without_repeats(findings), summary)


def ask_first(operator: Operator, context: Any, confirm_text: str) -> OperatorResult:
    """Open a small dialog with the operator's properties, for its `invoke`. The button has this text."""
    return set(context.window_manager.invoke_props_dialog(operator, confirm_text=translated(confirm_text)))


def without_repeats(findings: Sequence[Finding]) -> list[Finding]:
    """Return the findings in their order, with each one only once."""
    return list(dict.fromkeys(findings))


def report_findings(operator: Operator | None, findings: Sequence[Finding], summary: str = "") -> OperatorResult:
    """Show the findings to the user. Return CANCELLED if an operator has an error, and FINISHED otherwise.

    `operator` is None in a handler, where only a popup can show anything.
    """
    errors = [finding for finding in findings if finding.severity is Severity.ERROR]
    warnings = [finding for finding in findings if finding.severity is Severity.WARNING]
    if operator and errors:
        # Blender opens a popup for an error by itself.
        operator.report({"ERROR"}, "\n".join(text for _icon, text in _popup_lines(errors)))
        return {"CANCELLED"}
    if operator:
        for group in grouped(findings):
            level: Any = "WARNING" if group.worst.severity is Severity.WARNING else "INFO"
            operator.report({level}, f"{message_of(group.worst)} {remedy_of(group.worst)} {others_of(group)}".strip())
        operator.report({"INFO"}, translated(summary))
    # The status bar shows only the last report, so warnings would go unseen without a popup.
    if errors or warnings:
        _open_popup(errors or warnings, summary)
    return {"FINISHED"}


def _open_popup(findings: Sequence[Finding], title: str) -> None:
    if bpy.app.background or not bpy.context.window or not bpy.context.window_manager:
        return

    def draw(menu: Any, _context: Context) -> None:
        for icon, text in _popup_lines(findings):
            menu.layout.label(text=text, icon=icon, translate=False)
        if any(finding.fixable for finding in findings):
            menu.layout.operator("blockrig.fix_all", icon="MODIFIER")

    bpy.context.window_manager.popup_menu(draw, title=title)


def _popup_lines(findings: Sequence[Finding]) -> Iterator[tuple[str, str]]:
    """Yield the icon and the text of each line. A window gets each kind once, and a script every finding."""
    if bpy.app.background:
        for finding in findings:
            yield SEVERITY_ICONS[finding.severity], _full_text(finding)
        return
    groups = grouped(findings)
    for group in groups[:_MOST_KINDS_IN_POPUP]:
        icon = SEVERITY_ICONS[group.worst.severity]
        for line in wrapped(f"{_full_text(group.worst)} {others_of(group)}", _POPUP_WIDTH):
            yield icon, line
            icon = "BLANK1"
    left_out = sum(len(group.findings) for group in groups[_MOST_KINDS_IN_POPUP:])
    if left_out > 0:
        yield "BLANK1", translated("{count} more are in the sidebar, under Blockrig > Check.", count=left_out)


def _full_text(finding: Finding) -> str:
    text = f"{message_of(finding)} {remedy_of(finding)}"
    if finding.file:
        return f"{finding.file}: {text}"
    return text
