"""The dialogs that export into the folder of an Epic Fight or TiedUp pack, and that write a finished pack."""

from typing import TYPE_CHECKING, Any

from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Object

from ...core.report.findings import Report
from ...core.steps import Steps
from ...core.targets import TARGETS, Feature
from ...scene import settings
from ...scene.settings.epicfight import CLIP_CLASSES, JAVA_PACKS
from ..export_dialog import FILE_BROWSER_PROPERTY, FolderExportDialog, target_property
from ..finishing.dialog import FinishedPackDialog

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
_KINDS = (
    ("MOVE_SET", "A Weapon's Moves", "If the model has no move set, one is made from the names of its clips"),
    ("MOB", "Mob", "If the model has no mob, one is made that takes the zombie's place"),
    ("AS_SET", "Clips or Armour", "Only what the panels say already"),
)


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
        clip_class: EnumProperty(
            name="Class", description="The class that every clip gets", items=_CLIP_CLASS_ITEMS, default=_AS_STORED
        )
        pack: EnumProperty(name="Pack", description="The kind of pack to write", items=_PACK_ITEMS, default=_AS_STORED)

    def export(self, armature: Object, **options: Any) -> Steps[Report]:
        if self.clip_class != _AS_STORED:
            options["clip_class"] = self.clip_class.lower()
        if self.pack != _AS_STORED:
            options["pack"] = self.pack
        return self.export_into(self.directory, armature, **options)


class BLOCKRIG_OT_export_epicfight_pack(FinishedPackDialog):
    """Write a finished pack for Epic Fight, which serves as both a resource pack and a data pack"""

    bl_idname = "blockrig.export_epicfight_pack"
    bl_label = "Export Pack"
    target_id = "epicfight"
    suffix = ".zip"

    if TYPE_CHECKING:
        kind: str
    else:
        filter_glob: StringProperty(default="*.zip", options=FILE_BROWSER_PROPERTY)
        kind: EnumProperty(name="Kind", description="What the model is", items=_KINDS, options={"SKIP_SAVE"})

    def fill_in_from(self, armature: Object) -> None:
        stored = settings.of_model(armature)
        target = TARGETS.get(stored.target)
        if stored.worn_as or (target and target.has(Feature.ITEM_BINDINGS)):
            self.suggest(kind="AS_SET")
        self.suggest(kind="MOB" if stored.mob_patches and not stored.move_sets else "MOVE_SET")

    def store_on(self, armature: Object) -> Report:
        from ...exporters.epicfight.combat import new_settings
        from ...scene import temporary

        stored = settings.of_model(armature)
        if self.kind != "AS_SET" or all(target.id != stored.target for target in _TARGETS):
            stored.target = "epicfight"
        stored.java_pack = "both"
        with temporary.in_mode("OBJECT"):
            if self.kind == "MOVE_SET" and not stored.move_sets:
                return new_settings.add_move_set(armature)
            if self.kind == "MOB" and not stored.mob_patches:
                return new_settings.add_mob(armature)
        return Report()


CLASSES = (BLOCKRIG_OT_export_epicfight, BLOCKRIG_OT_export_epicfight_pack)
