"""The exports that every target has: the sidebar's Export button, Export on Save, and the collection exporter."""

import os
import traceback
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Object, Operator

from ..core.report import codes
from ..core.report.findings import Report
from ..core.steps import Steps, finish
from ..core.targets import TARGETS
from ..scene import armatures, settings
from .base import ModelOperator, OperatorResult, shown_armature
from .export_dialog import (
    FILE_BROWSER_PROPERTY,
    CollectionExporter,
    FolderExportDialog,
    show_export,
    target_property,
)
from .families import all_operators
from .finishing.dialog import default_folder, folder_setting, has_folder_for_target, has_usable_folder
from .long_work import LongWork, report_of
from .texts import translated


class BLOCKRIG_OT_export(ModelOperator, LongWork):
    """Write the model and its clips into the Export panel's folder. The first time, this asks where"""

    bl_idname = "blockrig.export"
    bl_label = "Export"

    if TYPE_CHECKING:
        directory: str
    else:
        directory: StringProperty(name="Pack Folder", subtype="DIR_PATH", options={"HIDDEN", "SKIP_SAVE"})
        filter_folder: BoolProperty(default=True, options=FILE_BROWSER_PROPERTY)

    def invoke(self, context: Context, _event: Event) -> OperatorResult:
        armature = shown_armature(context)
        if has_folder_for_target(armature):
            return self.execute(context)
        if dialog := _finished_pack_dialog(armature):
            getattr(bpy.ops.blockrig, dialog)("INVOKE_DEFAULT")  # type: ignore[attr-defined]
            return {"FINISHED"}
        assert context.window_manager
        self.directory = str(default_folder())
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> OperatorResult:
        armature = shown_armature(context)
        stored = settings.of_model(armature)
        if self.directory:
            stored.folder = folder_setting(Path(bpy.path.abspath(self.directory)))
        if not has_usable_folder(armature):
            problem = "Save this file first: the folder is relative to it" if stored.folder else "Choose a folder first"
            self.report({"ERROR"}, translated(problem))
            return {"CANCELLED"}
        return self.start(context, "Exporting", _export_as_stored(armature), partial(show_export, self, armature))


def _finished_pack_dialog(armature: Object) -> str | None:
    """Return the name of the dialog for the model's target, unless it has none or the user has asked for no pack."""
    stored = settings.of_model(armature)
    for family in all_operators():
        if dialog := family.finished_pack_dialogs.get(stored.target):
            setting = TARGETS[stored.target].pack_setting
            return None if stored.is_property_set(setting) and getattr(stored, setting) == "none" else dialog
    return None


@persistent  # type: ignore[untyped-decorator]
def export_on_save(saved_path: str = "", *_arguments: object) -> None:
    """Export each model of the scene that has Export on Save switched on. Blender calls this after saving."""
    # Saving a copy or the startup file exports nothing, since a relative folder does not start from there.
    if saved_path != bpy.data.filepath or not bpy.context.scene:
        return
    for armature in armatures.models_in(bpy.context.scene):
        stored = settings.of_model(armature)
        if not (stored.export_on_save and stored.folder):
            continue
        try:
            report = finish(report_of(_export_as_stored(armature)))
        except Exception as error:
            # The file is saved by now, and the other models are still to be exported.
            traceback.print_exc()
            template = "The export stopped on an unexpected {kind} ({cause}), so nothing was written for this file."
            finding = codes.EXPORT_CRASHED(template, args={"kind": type(error).__name__, "cause": error})
            report = Report(findings=[finding])
        show_export(None, armature, bpy.context, report)
        # Without a window there is no popup, so the console must show the errors.
        for finding in report.errors:
            print(f"Blockrig: {finding}")


def remove_leftovers(operator: Operator, context: Context, armature: Object, files: list[str]) -> OperatorResult:
    """Export as the Export button does, and remove the leftovers. `files` has those that the latest report names."""
    folder = settings.of_model(armature).folder
    pack = Path(os.path.realpath(os.path.expanduser(bpy.path.abspath(folder))))  # noqa: PTH111 - it never raises
    packs = (pack, pack.parent / pack.stem)
    if not (folder and any(Path(os.path.realpath(file)).is_relative_to(each) for file in files for each in packs)):
        operator.report(
            {"WARNING"}, translated("That is not in the Export panel's folder. Export there again with Apply Fixes")
        )
        return {"CANCELLED"}
    report = finish(report_of(_export_as_stored(armature, remove_leftovers=True)))
    return show_export(operator, armature, context, report)


def _export_as_stored(armature: Object, **options: Any) -> Steps[Report]:
    """Export the model to the target and the folder that are stored on it."""
    from .. import api

    stored = settings.of_model(armature)
    # A target that only a newer release has reads as "". With None, the export says so.
    return api.export_steps(armature, stored.target or None, out=stored.folder, **options)


class BLOCKRIG_OT_export_collection(FolderExportDialog):
    """Write the model and its clips into a pack. Set File Path to any file in its folder, such as manifest.json"""

    bl_idname = "blockrig.export_collection"
    bl_label = "Export Pack"
    bl_options = {"PRESET", "INTERNAL"}
    shown = ("namespace", "clips", "tolerance", "wide_rotations")

    if TYPE_CHECKING:
        filepath: str
    else:
        filepath: StringProperty(name="File Path", subtype="FILE_PATH", options=FILE_BROWSER_PROPERTY)
        target: target_property(list(TARGETS.values()))

    def export(self, armature: Object, **options: Any) -> Steps[Report]:
        # A collection's exporter always has the path of a file, and never that of a folder.
        folder = str(Path(bpy.path.abspath(self.filepath)).parent) if self.filepath else ""
        return self.export_into(folder, armature, **options)


class BLOCKRIG_FH_pack(CollectionExporter):
    """The collection exporter that writes a whole pack, for any target."""

    bl_idname = "BLOCKRIG_FH_pack"
    bl_label = "Minecraft Pack (Blockrig)"
    bl_export_operator = BLOCKRIG_OT_export_collection.bl_idname


CLASSES = (BLOCKRIG_OT_export_collection, BLOCKRIG_OT_export, BLOCKRIG_FH_pack)
