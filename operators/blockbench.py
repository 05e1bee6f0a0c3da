"""The dialog that exports a Blockbench project."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Object

from ..core.formats.blockbench.choices import SUFFIX
from ..core.report.findings import Report
from ..core.steps import Steps
from ..core.targets import TARGETS
from ..scene import settings
from ..scene.settings.blockbench import FORMATS, READERS
from .export_dialog import FILE_BROWSER_PROPERTY, ClipOptions, CollectionExporter, ExportDialog, target_property
from .families import FamilyOperators

_TARGETS = [target for target in TARGETS.values() if target.family == "blockbench"]


class BLOCKRIG_OT_export_bbmodel(ExportDialog, ClipOptions):
    """Write the model, its textures and its clips as a Blockbench project. Its own project is updated in place"""

    bl_idname = "blockrig.export_bbmodel"
    bl_label = "Export Project"
    shown = ("project_format", "reader", "clips", "tolerance", "wide_rotations")

    if TYPE_CHECKING:
        filepath: str
        project_format: str
        reader: str
    else:
        filepath: StringProperty(name="File Path", subtype="FILE_PATH", options=FILE_BROWSER_PROPERTY)
        filter_glob: StringProperty(default=f"*{SUFFIX}", options=FILE_BROWSER_PROPERTY)
        target: target_property(_TARGETS)
        project_format: EnumProperty(
            name="Format",
            description="The kind of project that Blockbench opens it as",
            items=FORMATS,
            options={"SKIP_SAVE"},
        )
        reader: EnumProperty(
            name="Preset", description="The program that is to read the project", items=READERS, options={"SKIP_SAVE"}
        )

    def fill_in_from(self, armature: Object) -> None:
        from ..core.formats.bedrock.identifiers import model_name

        super().fill_in_from(armature)
        stored = settings.of_model(armature)
        self.project_format, self.reader = stored.project_format, stored.project_reader
        neighbour = self.filepath or bpy.data.filepath
        folder = Path(neighbour).parent if neighbour else Path.home()
        self.filepath = str(folder / (model_name(stored.name.strip() or armature.name) + SUFFIX))
        if stored.project_path.lower().endswith(SUFFIX) and Path(stored.project_path).parent.is_dir():
            self.filepath = stored.project_path

    def check(self, _context: Context) -> bool:
        """Complete the ending of the name that the user typed, and return whether the name changed."""
        typed = self.filepath
        if bpy.path.basename(typed):
            self.filepath = bpy.path.ensure_ext(typed, SUFFIX)
        return self.filepath != typed

    def export(self, armature: Object, **options: Any) -> Steps[Report]:
        from .. import api

        # A script that leaves these out gets the model's own settings.
        options |= {
            name: getattr(self, name) for name in ("project_format", "reader") if self.properties.is_property_set(name)
        }
        options |= self.clip_options(armature)
        return api.export_steps(armature, self.target, out=bpy.path.ensure_ext(self.filepath, SUFFIX), **options)


class BLOCKRIG_FH_project(CollectionExporter):
    """The collection exporter that writes one project."""

    bl_idname = "BLOCKRIG_FH_project"
    bl_label = "Blockbench Project"
    bl_export_operator = BLOCKRIG_OT_export_bbmodel.bl_idname
    bl_file_extensions = SUFFIX


OPERATORS = FamilyOperators(classes=(BLOCKRIG_OT_export_bbmodel, BLOCKRIG_FH_project))
