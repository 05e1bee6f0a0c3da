"""The export dialog and the buttons for the block and item models of Java Edition."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Object

from ...core.formats.java.versions import DEFAULT
from ...core.report import codes
from ...core.report.findings import Finding, Report
from ...core.steps import Steps
from ...core.targets import TARGETS
from ...scene import settings
from ...scene.armatures import scene_of
from ...scene.settings.bedrock.gear import HANDLE_MARK, HOLD_PRESETS
from ...scene.settings.java import PACKS, VERSIONS
from ..bedrock.pack import PackOperator, is_preview_of, look_through
from ..export_dialog import FILE_BROWSER_PROPERTY, FolderExportDialog, target_property
from ..families import FamilyOperators
from ..previews import enter_object_mode
from .resource_pack import BLOCKRIG_OT_export_resource_pack

_TARGETS = [target for target in TARGETS.values() if target.family == "java"]
VIEWS = (
    ("THIRD", "In the Hand", "On a player"),
    ("FIRST", "First Person", "As the player sees it"),
    ("GUI", "Inventory", "In a slot of the inventory, which is seen from the front"),
    ("FIXED", "Item Frame", "In an item frame"),
    ("HEAD", "On the Head", "Worn by a player"),
    ("GROUND", "On the Ground", "Dropped"),
    ("SHELF", "On a Shelf", "On a shelf, from 1.21.9 on"),
)


class BLOCKRIG_OT_export_java(FolderExportDialog):
    """Write the model as a block or an item of Java Edition, into the folder of a resource pack"""

    bl_idname = "blockrig.export_java"
    bl_label = "Export to Pack Folder"
    shown = ("game_version", "pack", "replaces", "namespace", "archive")

    if TYPE_CHECKING:
        directory: str
        game_version: str
        pack: str
        replaces: str
    else:
        directory: StringProperty(name="Pack Folder", subtype="DIR_PATH", options=FILE_BROWSER_PROPERTY)
        filter_folder: BoolProperty(default=True, options=FILE_BROWSER_PROPERTY)
        target: target_property(_TARGETS)
        game_version: EnumProperty(
            name="Game Version",
            description="The version of Java Edition that is to read the pack",
            items=VERSIONS,
            default=DEFAULT,
            options={"SKIP_SAVE"},
        )
        pack: EnumProperty(
            name="Pack", description="The kind of pack to write", items=PACKS, default="item", options={"SKIP_SAVE"}
        )
        replaces: StringProperty(
            name="Replaces", description="The game's block or item that gets the model", options={"SKIP_SAVE"}
        )
        archive: BoolProperty(name="Archive", description="Also write the pack as a zip", options={"SKIP_SAVE"})

    def fill_in_from(self, armature: Object) -> None:
        super().fill_in_from(armature)
        stored = settings.of_model(armature)
        self.game_version, self.replaces = stored.game_version, stored.replaces
        self.pack = stored.resource_pack if stored.is_property_set("resource_pack") else "item"

    def export(self, armature: Object, **options: Any) -> Steps[Report]:
        # A script that leaves these out gets the model's own settings.
        names = ("game_version", "pack", "replaces", "archive")
        options |= {name: getattr(self, name) for name in names if self.properties.is_property_set(name)}
        return self.export_into(self.directory, armature, **options)


class BLOCKRIG_OT_preview_display(PackOperator):
    """Show a copy of the model where the game displays it, with arrows and rings to adjust that"""

    bl_idname = "blockrig.preview_display"
    bl_label = "Preview Display"

    if TYPE_CHECKING:
        view: str
    else:
        view: EnumProperty(name="View", description="Where to show the model", items=VIEWS)

    def change(self, armature: Object) -> str:
        from ...scene.java import display

        enter_object_mode()
        look_through(display.show(armature, self.view), armature)
        return "Drag the arrows and the rings to adjust the model"


class BLOCKRIG_OT_set_display(PackOperator):
    """Choose the preset from which all display slots start, and show that in the preview"""

    bl_idname = "blockrig.set_display"
    bl_label = "Shown As"

    if TYPE_CHECKING:
        preset: str
    else:
        preset: EnumProperty(name="Preset", description="The poses to start from", items=HOLD_PRESETS)

    def change(self, armature: Object) -> str:
        from ...scene.java import display

        settings.of_model(armature).held_as = self.preset
        if view := shown_view(armature):
            enter_object_mode()
            look_through(display.show(armature, view), armature)
        return "Changed the preset"


class BLOCKRIG_OT_toggle_animated_texture(PackOperator):
    """Add the settings of an animated texture, or remove them"""

    bl_idname = "blockrig.toggle_animated_texture"
    bl_label = "Add Animated Texture"

    if TYPE_CHECKING:
        index: int
    else:
        index: IntProperty(
            name="Remove", description="The place in the list, from 0", default=-1, options={"SKIP_SAVE", "HIDDEN"}
        )

    def change(self, armature: Object) -> str:
        textures = settings.of_model(armature).java_textures
        if 0 <= self.index < len(textures):
            textures.remove(self.index)
            return "Removed the texture's settings"
        textures.add()
        return "Choose the image, which has its frames below one another"


def shown_view(armature: Object) -> str:
    """Return the view that the model's preview shows, or an empty text."""
    handles = (obj for obj in scene_of(armature).objects if obj.get(HANDLE_MARK) and is_preview_of(obj, armature))
    return next((str(obj[HANDLE_MARK]) for obj in handles), "")


def _fix(armature: Object, findings: Sequence[Finding]) -> list[Finding]:
    from ...scene.java.snap_angles import snap_angles

    names = dict.fromkeys(finding.object for finding in findings if finding.code == codes.ILLEGAL_ANGLE.name)
    objects = [bpy.data.objects[name] for name in names if name and name in bpy.data.objects]
    return snap_angles(armature, objects) if objects else []


OPERATORS = FamilyOperators(
    classes=(
        BLOCKRIG_OT_export_java,
        BLOCKRIG_OT_export_resource_pack,
        BLOCKRIG_OT_preview_display,
        BLOCKRIG_OT_set_display,
        BLOCKRIG_OT_toggle_animated_texture,
    ),
    finished_pack_dialogs={"java": "export_resource_pack"},
    fix=_fix,
)
