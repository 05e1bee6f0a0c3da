"""The dialog that writes a finished add-on."""

from typing import TYPE_CHECKING

from bpy.props import EnumProperty, StringProperty
from bpy.types import Object

from ...core.report.findings import Report
from ...scene import settings
from ..export_dialog import FILE_BROWSER_PROPERTY
from ..finishing.dialog import FinishedPackDialog

_KINDS = (
    ("entity", "Mob", "A creature that plays its clips by their roles, with a spawn egg"),
    ("item", "Item", "An item in the hand. The armature's origin is the grip"),
    ("armor", "Armour", "Something worn. Model it where it sits on a humanoid"),
    ("block", "Block", "A block. The armature's origin is its bottom centre"),
)


class BLOCKRIG_OT_export_addon(FinishedPackDialog):
    """Write the model as a finished add-on for Bedrock Edition, which a double click brings into the game"""

    bl_idname = "blockrig.export_addon"
    bl_label = "Export Add-on"
    target_id = "bedrock"
    suffix = ".mcaddon"

    if TYPE_CHECKING:
        kind: str
    else:
        filter_glob: StringProperty(default="*.mcaddon", options=FILE_BROWSER_PROPERTY)
        kind: EnumProperty(name="Kind", description="What the model is", items=_KINDS, options={"SKIP_SAVE"})

    def fill_in_from(self, armature: Object) -> None:
        kind = settings.of_model(armature).pack
        self.suggest(kind="entity" if kind in ("none", "") else kind)

    def store_on(self, armature: Object) -> Report:
        stored = settings.of_model(armature)
        stored.target, stored.pack, stored.behavior_pack = "bedrock", self.kind, True
        return Report()


CLASSES = (BLOCKRIG_OT_export_addon,)
