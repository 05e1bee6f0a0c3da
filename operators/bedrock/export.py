"""The dialogs that export the geometry or the clips alone, into one file."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Object

from ...core.report.findings import Report
from ...core.steps import Steps
from ...core.targets import Feature, targets_with
from ...scene import settings
from ..export_dialog import FILE_BROWSER_PROPERTY, ClipOptions, CollectionExporter, ExportDialog, target_property

_TARGETS = [target for target in targets_with(Feature.SINGLE_FILE) if target.family == "bedrock"]


class _FileExportDialog(ExportDialog):
    """A dialog that writes one JSON file."""

    suffix: ClassVar[str]
    """The double ending of the file's name, such as ".geo.json"."""

    if TYPE_CHECKING:
        filepath: str
    else:
        filepath: StringProperty(name="File Path", subtype="FILE_PATH", options=FILE_BROWSER_PROPERTY)
        filter_glob: StringProperty(default="*.json", options=FILE_BROWSER_PROPERTY)
        target: target_property(_TARGETS)

    def fill_in_from(self, armature: Object) -> None:
        from ...core.formats.bedrock.identifiers import model_name

        super().fill_in_from(armature)
        file_name = model_name(settings.of_model(armature).name.strip() or armature.name) + self.suffix
        # Start beside the file that was last exported, or else beside the .blend.
        neighbour = self.filepath or bpy.data.filepath
        folder = Path(neighbour).parent if neighbour else Path.home()
        self.filepath = str(folder / file_name)

    def check(self, _context: Context) -> bool:
        """Complete the ending of the name that the user typed, and return whether the name changed."""
        # Blender's ExportHelper knows only the last ending, and would make "a.geo.geo.json".
        name = bpy.path.basename(self.filepath)
        if not name or name.lower().endswith(".json"):
            return False
        first_ending = self.suffix.removesuffix(".json")
        self.filepath = self.filepath.removesuffix(first_ending) + self.suffix
        return True


class BLOCKRIG_OT_export_bedrock_geometry(_FileExportDialog):
    """Write the model as Bedrock or GeckoLib geometry. Other geometries in the file are kept"""

    bl_idname = "blockrig.export_bedrock_geometry"
    bl_label = "Export Geometry"
    suffix = ".geo.json"

    def export(self, armature: Object, **options: Any) -> Steps[Report]:
        from ... import api

        return api.export_file_steps(armature, self.target, self.filepath, animation=False, **options)


class BLOCKRIG_OT_export_bedrock_animation(_FileExportDialog, ClipOptions):
    """Write the model's clips as Bedrock or GeckoLib animations. Other animations in the file are kept"""

    bl_idname = "blockrig.export_bedrock_animation"
    bl_label = "Export Animation"
    suffix = ".animation.json"
    shown = ("clips", "tolerance", "wide_rotations")

    def export(self, armature: Object, **options: Any) -> Steps[Report]:
        from ... import api

        options |= self.clip_options(armature)
        return api.export_file_steps(armature, self.target, self.filepath, geometry=False, **options)


class BLOCKRIG_FH_geometry(CollectionExporter):
    """The collection exporter that writes one geometry file."""

    bl_idname = "BLOCKRIG_FH_geometry"
    bl_label = "Bedrock Geometry"
    bl_export_operator = BLOCKRIG_OT_export_bedrock_geometry.bl_idname


class BLOCKRIG_FH_animation(CollectionExporter):
    """The collection exporter that writes one animation file."""

    bl_idname = "BLOCKRIG_FH_animation"
    bl_label = "Bedrock Animation"
    bl_export_operator = BLOCKRIG_OT_export_bedrock_animation.bl_idname


CLASSES = (
    BLOCKRIG_OT_export_bedrock_geometry,
    BLOCKRIG_OT_export_bedrock_animation,
    BLOCKRIG_FH_geometry,
    BLOCKRIG_FH_animation,
)
