"""The base classes of the export dialogs. A dialog serves both File > Export and a collection's Exporters panel."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Action, Context, Event, FileHandler, Object, Operator

from ..core.constants import DEFAULT_TOLERANCE, TOLERANCE_RANGE
from ..core.report import codes
from ..core.report.findings import BlockrigError, Report
from ..core.steps import Steps
from ..core.targets import Target
from ..scene import armatures, settings
from . import results
from .base import OperatorResult, report_findings
from .long_work import LongWork
from .texts import translated, with_count

FILE_BROWSER_PROPERTY: set[Any] = {"HIDDEN", "SKIP_PRESET"}
"""The options of a property that the file browser uses. The dialog does not show it, and a preset does not hold it."""
_CLIP_CHOICES = (
    ("ALL", "All", "Every clip that is switched on in the Clips panel"),
    ("ACTIVE", "Active Action", "Only the action that the armature is playing"),
)
_TOLERANCE_DIGITS = 6


def target_property(targets: Sequence[Target]) -> Any:
    """Return the Target property of a dialog that offers these targets. The first is the default."""
    return EnumProperty(
        name="Target",
        description="The game or the program that the model is for",
        items=settings.target_items(targets),
        default=targets[0].id,
    )


def show_export(operator: Operator | None, armature: Object, context: Context, report: Report) -> OperatorResult:
    """Show the findings of an export, and keep its report for the sidebar."""
    results.remember(context, armature, report)
    name = settings.of_model(armature).name or armature.name
    if report.ok:
        summary = with_count(
            len(report.files),
            'Exported {count} file for "{armature}"',
            'Exported {count} files for "{armature}"',
            armature=name,
        )
    else:
        summary = translated('Nothing was exported for "{armature}"', armature=name)
    return report_findings(operator, report.findings, summary)


class ExportDialog(LongWork):
    """An export with options. A subclass declares `target` with `target_property`, and defines `export`."""

    bl_options = {"PRESET"}
    shown: ClassVar[tuple[str, ...]] = ()
    """The names of the properties that the dialog shows between Target and Apply Fixes."""

    if TYPE_CHECKING:
        collection: str
        """The name of the collection to export. Blender sets it for a collection's exporter."""
        target: str
        fix: bool
        strict: bool
    else:
        collection: StringProperty(options={*FILE_BROWSER_PROPERTY, "SKIP_SAVE"})
        fix: BoolProperty(name="Apply Fixes", description="Export as if Fix All had run. The scene stays as it is")
        strict: BoolProperty(name="Stop on Warnings", description="Write nothing if there is a warning")

    def export(self, armature: Object, **options: Any) -> Steps[Report]:
        """Export to `self.target` with these keyword options of the API and the dialog's own. Return the report."""
        raise NotImplementedError

    def fill_in_from(self, armature: Object) -> None:
        """Copy the settings that the user has chosen on the model into the dialog, before it opens."""
        stored = settings.of_model(armature)
        values: Any = self.properties
        declared = values.bl_rna.properties
        if stored.is_property_set("target") and stored.target in declared["target"].enum_items:
            self.target = stored.target
        if stored.is_property_set("wide_rotations") and "wide_rotations" in declared:
            values.wide_rotations = stored.wide_rotations

    def invoke(self, context: Context, _event: Event) -> OperatorResult:
        try:
            self.fill_in_from(armatures.model_of_selection(context))
        except BlockrigError as error:
            return report_findings(self, error.report.findings)
        assert context.window_manager
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> OperatorResult:
        collection = bpy.data.collections.get(self.collection)
        try:
            armature = (
                armatures.model_in_collection(collection) if collection else armatures.model_of_selection(context)
            )
        except BlockrigError as error:
            return report_findings(self, error.report.findings)
        steps = self._export_or_refuse(armature)
        return self.start(context, "Exporting", steps, partial(show_export, self, armature))

    def _export_or_refuse(self, armature: Object) -> Steps[Report]:
        # Inside a generator, an error of the dialog's own is reported like any of the export.
        return (yield from self.export(armature, fix=self.fix, strict=self.strict))

    def draw(self, _context: Context) -> None:
        assert self.layout
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        for name in ("target", *self.shown, "fix", "strict"):
            self.layout.prop(self, name)


class ClipOptions:
    """A mix-in with the options of a dialog that exports clips."""

    if TYPE_CHECKING:
        clips: str
        tolerance: float
        wide_rotations: str
    else:
        clips: EnumProperty(name="Clips", description="Which clips to export", items=_CLIP_CHOICES)
        tolerance: FloatProperty(
            name="Tolerance",
            description=(
                "How many degrees, and half as many pixels, the game may differ from Blender. "
                "A clip that has its own tolerance keeps it"
            ),
            default=DEFAULT_TOLERANCE,
            min=TOLERANCE_RANGE[0],
            max=TOLERANCE_RANGE[1],
            soft_max=5,
        )
        wide_rotations: EnumProperty(
            name="180° Turns",
            description="What to do about a turn of 180° or more between two keys",
            items=settings.WIDE_ROTATIONS,
        )

    def clip_options(self, armature: Object) -> dict[str, Any]:
        """Return these options as keyword arguments of the API."""
        return {
            "actions": self._chosen_actions(armature),
            # Blender stores 32-bit floats, which would turn 0.1 into 0.10000000149.
            "tolerance": round(self.tolerance, _TOLERANCE_DIGITS),
            "wide_rotations": self.wide_rotations,
        }

    def _chosen_actions(self, armature: Object) -> list[Action] | None:
        """Return the actions to export, or None for all that are switched on."""
        if self.clips == "ALL":
            return None
        if armature.animation_data and armature.animation_data.action:
            return [armature.animation_data.action]
        return []


class FolderExportDialog(ExportDialog, ClipOptions):
    """A dialog that exports the model and its clips into a pack's folder."""

    if TYPE_CHECKING:
        namespace: str
    else:
        namespace: StringProperty(
            name="Namespace", description="The pack's namespace. If empty, the one in the Model panel is used"
        )

    def export_into(self, folder: str, armature: Object, **options: Any) -> Steps[Report]:
        """Export into `folder` with these keyword options of the API and the dialog's own. Return the report."""
        from .. import api

        if not folder:
            remedy = "Choose the pack's folder. In a collection's exporter, set File Path to a file in that folder."
            raise BlockrigError(codes.WRITE_FAILED("No folder is chosen, so nothing was exported.", remedy=remedy))
        namespace = self.namespace.strip() or None
        options |= self.clip_options(armature)
        return api.export_steps(armature, self.target, out=folder, namespace=namespace, **options)


class CollectionExporter(FileHandler):
    """Lists the dialog that `bl_export_operator` names among the exporters that a collection can have."""

    bl_file_extensions = ".json"

    @classmethod
    def poll_drop(cls, _context: Context | None) -> bool:
        return False
