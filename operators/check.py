"""Check, and what can be done with its findings."""

from typing import TYPE_CHECKING, Any

from bpy.props import IntProperty
from bpy.types import Context, Object, Operator

from ..core.report.findings import BlockrigError, Finding, Report
from ..scene import settings
from . import results
from .base import ModelOperator, Outcome, model_of, progress_cursor, tell


def check_and_keep(context: Context, armature: Object) -> Report:
    from .. import api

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
        from ..scene import focus

        if not (finding := results.finding_at(self.index)):
            return {"CANCELLED"}
        results.rows(context).active = self.index
        focus.show(model_of(context), finding)
        return {"FINISHED"}


def _fix_and_check_again(operator: Operator, context: Context, findings: list[Finding]) -> Outcome:
    from ..scene import temporary
    from ..scene.tools import fix_all

    armature = model_of(context)
    with temporary.out_of_edit_mode():
        try:
            notes = fix_all.fix(armature, findings)
        except BlockrigError as error:
            notes = error.report.findings
        report = check_and_keep(context, armature)
    return tell(operator, list(dict.fromkeys(notes)), f"Fixed. What remains: {report.summary()}")


class BLOCKRIG_OT_fix(_FindingOperator):
    """Fix this finding"""

    bl_idname = "blockrig.fix"
    bl_label = "Fix"

    def execute(self, context: Context) -> Outcome:
        if not (finding := results.finding_at(self.index)):
            return {"CANCELLED"}
        # The list can be older than the scene, and a fix must not be applied twice.
        now = _fixable_findings(model_of(context))
        return _fix_and_check_again(
            self, context, [each for each in now if (each.code, each.object) == (finding.code, finding.object)]
        )


class BLOCKRIG_OT_fix_all(ModelOperator):
    """Parent meshes to bones, separating them where needed; mend UVs; and add a root for Epic Fight"""

    bl_idname = "blockrig.fix_all"
    bl_label = "Fix All"
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> Outcome:
        return _fix_and_check_again(self, context, _fixable_findings(model_of(context)))


def _fixable_findings(armature: Object) -> list[Finding]:
    from .. import api

    return [finding for finding in api.check(armature, None, animation=False).findings if finding.fixable]


CLASSES = (BLOCKRIG_OT_check, BLOCKRIG_OT_show_finding, BLOCKRIG_OT_fix, BLOCKRIG_OT_fix_all)
