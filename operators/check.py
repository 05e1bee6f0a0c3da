"""The buttons of the Check panel: Check, Fix, Fix All, and the click on a finding."""

from typing import TYPE_CHECKING, Any

from bpy.props import BoolProperty, IntProperty
from bpy.types import Context, Object, Operator

from ..core.report import codes
from ..core.report.findings import BlockrigError, Finding, Report
from . import results
from .base import ModelOperator, OperatorResult, report_findings, shown_armature, without_repeats
from .export import remove_leftovers
from .families import all_operators
from .long_work import LongWork
from .texts import message_of, remedy_of, summary_of, translated


class BLOCKRIG_OT_check(ModelOperator, LongWork):
    """List what an export would report, replaying every clip. Nothing is written"""

    bl_idname = "blockrig.check"
    bl_label = "Check"

    def execute(self, context: Context) -> OperatorResult:
        from .. import api

        return self.start(context, "Checking", api.check_steps(shown_armature(context), None), self._show)

    def _show(self, context: Context, report: Report) -> OperatorResult:
        results.remember(context, shown_armature(context), report)
        self.report({"INFO"}, summary_of(report))
        return {"FINISHED"}


class _FindingOperator(ModelOperator):
    """An operator that works on one finding of the latest report."""

    bl_options = {"UNDO", "INTERNAL"}

    if TYPE_CHECKING:
        index: int
    else:
        index: IntProperty(name="Finding", description="The place in the list, from 0", options={"SKIP_SAVE"})


class BLOCKRIG_OT_show_finding(_FindingOperator):
    """Select the object or bone that this finding is about, and go to its clip and frame"""

    bl_idname = "blockrig.show_finding"
    bl_label = "Show the Culprit"

    @classmethod
    def description(cls, _context: Context | None, properties: Any) -> str:
        finding = results.finding_at(properties.index)
        if finding is None:
            return ""
        # Blender ends a tooltip with a full stop of its own.
        return f"{message_of(finding)} {remedy_of(finding)}".rstrip(". ")

    def execute(self, context: Context) -> OperatorResult:
        from ..scene import focus

        finding = results.finding_at(self.index)
        if finding is None:
            return {"CANCELLED"}
        results.window_lists(context).active = self.index
        focus.show_finding(shown_armature(context), finding)
        return {"FINISHED"}


class BLOCKRIG_OT_toggle_findings(_FindingOperator):
    """Show or hide the other findings of this kind"""

    bl_idname = "blockrig.toggle_findings"
    bl_label = "Show All of This Kind"
    bl_options = {"INTERNAL"}

    def execute(self, context: Context) -> OperatorResult:
        result = results.latest()
        if result is None or self.index not in result.group_sizes:
            return {"CANCELLED"}
        result.open_groups.symmetric_difference_update({self.index})
        results.window_lists(context).active = self.index
        return {"FINISHED"}


class BLOCKRIG_OT_fix(_FindingOperator):
    """Fix what this row stands for"""

    bl_idname = "blockrig.fix"
    bl_label = "Fix"

    if TYPE_CHECKING:
        whole_kind: bool
    else:
        whole_kind: BoolProperty(name="All of This Kind", options={"SKIP_SAVE", "HIDDEN"})

    def execute(self, context: Context) -> OperatorResult:
        clicked = results.finding_at(self.index)
        if clicked is None:
            return {"CANCELLED"}
        if clicked.code == codes.LEFT_OVER.name:
            return remove_leftovers(self, context, shown_armature(context), _files_with_leftovers(context))
        # The list can be older than the scene. Checking again keeps a fix from being applied twice.
        fixable = _fixable_findings(shown_armature(context))
        matching = [finding for finding in fixable if finding.code == clicked.code]
        if not self.whole_kind:
            matching = [finding for finding in matching if finding.object == clicked.object]
        return _fix_and_check_again(self, context, matching)


class BLOCKRIG_OT_fix_all(ModelOperator):
    """Parent meshes to bones, mend UVs, add a root bone if the target needs one, and remove the pack's leftovers"""

    bl_idname = "blockrig.fix_all"
    bl_label = "Fix All"
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> OperatorResult:
        armature, files = shown_armature(context), _files_with_leftovers(context)
        findings = _fixable_findings(armature)
        if not files:
            return _fix_and_check_again(self, context, findings)
        if findings:
            _fix_and_check_again(self, context, findings)
        return remove_leftovers(self, context, armature, files)


def _files_with_leftovers(context: Context) -> list[str]:
    """Return the files in which the model's latest export has found leftovers that can be removed."""
    result = results.latest(shown_armature(context))
    findings = result.report.findings if result else []
    return [each.file for each in findings if each.code == codes.LEFT_OVER.name and each.fixable and each.file]


def _fixable_findings(armature: Object) -> list[Finding]:
    """Check the model without its clips, which have no fixes, and return the findings that can be fixed."""
    from .. import api

    report = api.check(armature, None, animation=False)
    return [finding for finding in report.findings if finding.fixable]


def _fix_and_check_again(operator: Operator, context: Context, findings: list[Finding]) -> OperatorResult:
    from .. import api
    from ..scene import temporary
    from ..scene.tools import fix_all

    armature = shown_armature(context)
    with temporary.out_of_edit_mode():
        try:
            # These come first, because the shared fixes can split an object into new ones that no finding names.
            findings_of_fixes = [
                each for family in all_operators() if family.fix for each in family.fix(armature, findings)
            ]
            findings_of_fixes += fix_all.fix(armature, findings)
        except BlockrigError as error:
            findings_of_fixes = error.report.findings
        report = api.check(armature, None)
    results.remember(context, armature, report)
    return report_findings(
        operator,
        without_repeats(findings_of_fixes),
        translated("Fixed. What remains: {summary}", summary=summary_of(report)),
    )


CLASSES = (
    BLOCKRIG_OT_check,
    BLOCKRIG_OT_show_finding,
    BLOCKRIG_OT_toggle_findings,
    BLOCKRIG_OT_fix,
    BLOCKRIG_OT_fix_all,
)
