"""Check, and what can be done with its findings."""

from typing import TYPE_CHECKING, Any

from bpy.props import IntProperty
from bpy.types import Context, Object

from .. import api
from ..core.findings import Report
from ..scene import focus, settings
from . import results
from .base import ModelOperator, Outcome, model_of, progress_cursor


def check_and_keep(context: Context, armature: Object) -> Report:
    target = settings.of_model(armature).target
    with progress_cursor(context) as progress:
        report = api.check(armature, target, progress=progress)
    results.keep(context, armature, target, report)
    return report


class BLOCKRIG_OT_check(ModelOperator):
    """List what an export would report, replaying every clip. Nothing is written"""

    bl_idname = "blockrig.check"
    bl_label = "Check"

    def execute(self, context: Context) -> Outcome:
        self.report({"INFO"}, check_and_keep(context, model_of(context)).summary())
        return {"FINISHED"}


class _FindingOperator(ModelOperator):
    bl_options = {"UNDO", "INTERNAL"}

    if TYPE_CHECKING:
        index: int
    else:
        index: IntProperty(name="Finding", options={"SKIP_SAVE"})


class BLOCKRIG_OT_show_finding(_FindingOperator):
    bl_idname = "blockrig.show_finding"
    bl_label = "Show the Culprit"

    @classmethod
    def description(cls, _context: Context | None, properties: Any) -> str:
        finding = results.finding_at(properties.index)
        return f"{finding.message} {finding.remedy}".rstrip(". ") if finding else ""

    def execute(self, context: Context) -> Outcome:
        if not (finding := results.finding_at(self.index)):
            return {"CANCELLED"}
        results.rows(context).active = self.index
        focus.show(model_of(context), finding)
        return {"FINISHED"}


CLASSES = (BLOCKRIG_OT_check, BLOCKRIG_OT_show_finding)
