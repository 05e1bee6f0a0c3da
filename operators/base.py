"""What the operators share: saying why they are disabled, and how they report."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Context, Object, Operator

from ..core import gc_pause
from ..core.report.findings import BlockrigError, Finding, Severity
from ..scene import armatures

Outcome = set[Any]
Done = tuple[str, list[Finding]]
"""What a tool says that it did, and found."""

ICONS: dict[str, Any] = {Severity.ERROR: "CANCEL", Severity.WARNING: "ERROR", Severity.INFO: "INFO"}
_MOST_SHOWN = 8
_POPUP_WIDTH = 100


def require(operator: type[Operator], condition: object, otherwise: str) -> bool:
    """For `poll`."""
    if not condition:
        operator.poll_message_set(otherwise)
    return bool(condition)


class ModelOperator(Operator):
    """Works on the model that the sidebar shows."""

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        return require(cls, context and armatures.shown(context), "Select an armature or a part of one")


def selected_objects(context: Context) -> list[Object]:
    return [obj for obj in context.view_layer.objects.selected if obj] if context.view_layer else []


class Tool(Operator):
    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Context) -> Done:
        raise NotImplementedError

    def execute(self, context: Context) -> Outcome:
        from ..scene import temporary

        try:
            with temporary.out_of_edit_mode(), gc_pause.paused():
                summary, findings = self.run(context)
                temporary.refresh()
        except BlockrigError as error:
            summary, findings = "", error.report.findings
        return tell(self, list(dict.fromkeys(findings)), summary)


def model_of(context: Context) -> Object:
    armature = armatures.shown(context)
    assert armature
    return armature


def tell(operator: Operator | None, findings: Sequence[Finding], summary: str) -> Outcome:
    """Errors cancel. Warnings also open a popup, as the status bar would show only the last one."""
    errors = [finding for finding in findings if finding.severity is Severity.ERROR]
    warnings = [finding for finding in findings if finding.severity is Severity.WARNING]
    if operator and errors:
        operator.report({"ERROR"}, "\n".join(text for _, text in _lines(errors)))
        return {"CANCELLED"}
    if operator:
        for finding in findings:
            operator.report({"WARNING" if finding in warnings else "INFO"}, f"{finding.message} {finding.remedy}")
        operator.report({"INFO"}, summary)
    if (errors or warnings) and not bpy.app.background and bpy.context.window and bpy.context.window_manager:

        def draw(menu: Any, _context: Context) -> None:
            for icon, text in _lines(errors or warnings):
                menu.layout.label(text=text, icon=icon)

        bpy.context.window_manager.popup_menu(draw, title=summary)
    return {"FINISHED"}


def _lines(findings: Sequence[Finding]) -> Iterator[tuple[str, str]]:
    # A script gets everything; a window gets what fits.
    shown = findings if bpy.app.background else findings[:_MOST_SHOWN]
    for finding in shown:
        text = f"{finding.file + ': ' if finding.file else ''}{finding.message} {finding.remedy}"
        for index, line in enumerate([text] if bpy.app.background else textwrap.wrap(text, _POPUP_WIDTH)):
            yield "BLANK1" if index else ICONS[finding.severity], line
    if len(shown) < len(findings):
        yield "BLANK1", f"{len(findings) - len(shown)} more are in the sidebar, under Blockrig > Check."


@contextmanager
def progress_cursor(context: Context) -> Iterator[Callable[[float], object]]:
    manager = context.window_manager
    assert manager
    manager.progress_begin(0, 1)
    try:
        yield manager.progress_update
    finally:
        manager.progress_end()
