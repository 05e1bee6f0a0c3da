"""The dialog that exports into the folder of an Epic Fight or TiedUp pack."""

from typing import TYPE_CHECKING, Any

from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Object

from ...core.report.findings import Report
from ...core.steps import Steps
from ...core.targets import TARGETS
from ...scene.settings.epicfight import CLIP_CLASSES, JAVA_PACKS
from ..export_dialog import FILE_BROWSER_PROPERTY, FolderExportDialog, target_property

_TARGETS = [target for target in TARGETS.values() if target.family == "epicfight"]

_AS_STORED = "OWN"
"""The item of a menu that overrides nothing."""
_AS_STORED_NUMBER = 100
"""The number of that item, which no item of a stored setting has."""
_CLASSES_OF_EVERY_TARGET = ("STATIC", "MOVEMENT", "ACTION")
_CLIP_CLASS_ITEMS = (
    (_AS_STORED, "Each Clip's Own", "As set in the Clips panel", _AS_STORED_NUMBER),
    *(item for item in CLIP_CLASSES if item[0] in _CLASSES_OF_EVERY_TARGET),
)
_PACK_ITEMS = ((_AS_STORED, "The Model's Own", "As set in the Pack panel", _AS_STORED_NUMBER), *JAVA_PACKS)


class BLOCKRIG_OT_export_epicfight(FolderExportDialog):
    """Write the model's clips, with their constructors, into the assets of an Epic Fight or TiedUp pack"""

    bl_idname = "blockrig.export_epicfight"
    bl_label = "Export to Pack Folder"
    shown = ("namespace", "pack", "clips", "clip_class", "tolerance", "wide_rotations")

    if TYPE_CHECKING:
        directory: str
        clip_class: str
        pack: str
    else:
        directory: StringProperty(name="Pack Folder", subtype="DIR_PATH", options=FILE_BROWSER_PROPERTY)
        filter_folder: BoolProperty(default=True, options=FILE_BROWSER_PROPERTY)
        target: target_property(_TARGETS)
        clip_class: EnumProperty(name="Class", items=_CLIP_CLASS_ITEMS, default=_AS_STORED)
        pack: EnumProperty(name="Pack", items=_PACK_ITEMS, default=_AS_STORED)

    def export(self, armature: Object, **options: Any) -> Steps[Report]:
        if self.clip_class != _AS_STORED:
            options["clip_class"] = self.clip_class.lower()
        if self.pack != _AS_STORED:
            options["pack"] = self.pack
        return self.export_into(self.directory, armature, **options)


CLASSES = (BLOCKRIG_OT_export_epicfight,)
