"""The dialog that writes a finished resource pack."""

from typing import TYPE_CHECKING

from bpy.props import EnumProperty, StringProperty
from bpy.types import Object

from ...core.formats.java.versions import DEFAULT
from ...core.report.findings import Report
from ...scene import settings
from ...scene.settings.java import PACKS, VERSIONS
from ..export_dialog import FILE_BROWSER_PROPERTY
from ..finishing.dialog import FinishedPackDialog


class BLOCKRIG_OT_export_resource_pack(FinishedPackDialog):
    """Write the model as an item or a block, in a finished resource pack for Java Edition"""

    bl_idname = "blockrig.export_resource_pack"
    bl_label = "Export Resource Pack"
    target_id = "java"
    suffix = ".zip"
    shown = ("game_version", "replaces")

    if TYPE_CHECKING:
        kind: str
        game_version: str
        replaces: str
    else:
        filter_glob: StringProperty(default="*.zip", options=FILE_BROWSER_PROPERTY)
        kind: EnumProperty(name="Kind", description="What the model is", items=PACKS[1:], options={"SKIP_SAVE"})
        game_version: EnumProperty(
            name="Game Version",
            description="The version of Java Edition that is to read the pack",
            items=VERSIONS,
            default=DEFAULT,
            options={"SKIP_SAVE"},
        )
        replaces: StringProperty(
            name="Replaces", description="The game's block or item that gets the model", options={"SKIP_SAVE"}
        )

    def fill_in_from(self, armature: Object) -> None:
        stored = settings.of_model(armature)
        kind = "item" if stored.resource_pack in ("none", "") else stored.resource_pack
        self.suggest(kind=kind, game_version=stored.game_version or DEFAULT, replaces=stored.replaces)

    def store_on(self, armature: Object) -> Report:
        stored = settings.of_model(armature)
        stored.target, stored.resource_pack = "java", self.kind
        stored.game_version, stored.replaces = self.game_version, self.replaces
        return Report()
