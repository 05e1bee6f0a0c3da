"""The dialog that exports emotes."""

from typing import TYPE_CHECKING, Any

from bpy.props import BoolProperty, StringProperty
from bpy.types import Object

from ...core.report.findings import Report
from ...core.steps import Steps
from ...core.targets import TARGETS
from ...scene import settings
from ..export_dialog import FILE_BROWSER_PROPERTY, FolderExportDialog, target_property
from ..families import FamilyOperators

_TARGETS = [target for target in TARGETS.values() if target.family == "emote"]


class BLOCKRIG_OT_export_emote(FolderExportDialog):
    """Write a humanoid's clips as emotes for Player Animation Library and Emotecraft, into the folder of a pack"""

    bl_idname = "blockrig.export_emote"
    bl_label = "Export to Pack Folder"
    shown = ("namespace", "clips", "bends", "tolerance", "wide_rotations")

    if TYPE_CHECKING:
        directory: str
        bends: bool
    else:
        directory: StringProperty(name="Pack Folder", subtype="DIR_PATH", options=FILE_BROWSER_PROPERTY)
        filter_folder: BoolProperty(default=True, options=FILE_BROWSER_PROPERTY)
        target: target_property(_TARGETS)
        bends: BoolProperty(
            name="Bend Elbows and Knees",
            description="The game shows bends only with a further mod",
            options={"SKIP_SAVE"},
        )

    def fill_in_from(self, armature: Object) -> None:
        super().fill_in_from(armature)
        self.bends = settings.of_model(armature).emote_bends

    def export(self, armature: Object, **options: Any) -> Steps[Report]:
        if self.properties.is_property_set("bends"):
            options["bends"] = self.bends
        return self.export_into(self.directory, armature, **options)


OPERATORS = FamilyOperators(classes=(BLOCKRIG_OT_export_emote,))
