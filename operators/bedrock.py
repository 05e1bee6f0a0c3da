"""The buttons for packs: bindings, the holder, equipment and display transforms."""

from typing import TYPE_CHECKING

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context

from ..core.formats.bedrock.choices import DISPLAY_CONTEXTS
from ..core.report.findings import BlockrigError
from ..core.report.templates import listed
from ..scene import settings
from ..scene.armatures import active_bone_name, data_of
from .base import ModelOperator, Outcome, model_of, tell

_HANDS = (("main_hand", "Main Hand", ""), ("off_hand", "Off Hand", ""))


class _PackOperator(ModelOperator):
    bl_options = {"REGISTER", "UNDO"}

    def change(self, armature: bpy.types.Object) -> str:
        """Returns what to tell the user."""
        raise NotImplementedError

    def execute(self, context: Context) -> Outcome:
        try:
            return tell(self, [], self.change(model_of(context)))
        except BlockrigError as error:
            return tell(self, error.report.findings, "")


class BLOCKRIG_OT_set_binding(_PackOperator):
    """Hang the active bone from this bone of the holder"""

    bl_idname = "blockrig.set_binding"
    bl_label = "Set Binding"

    if TYPE_CHECKING:
        binding: str
    else:
        binding: StringProperty(name="Binding", description="A bone's name, or Molang")

    def change(self, armature: bpy.types.Object) -> str:
        data = data_of(armature)
        if not (
            bone := (data.edit_bones if armature.mode == "EDIT" else data.bones).get(active_bone_name(armature, None))
        ):
            return "Select a bone first"
        settings.of_bone(bone).binding = self.binding
        return f'"{bone.name}" is {"bound" if self.binding else "unbound"}'


class BLOCKRIG_OT_preview_on_holder(_PackOperator):
    """Show copies of the model on a humanoid, where the game will put it. The export stays the same"""

    bl_idname = "blockrig.preview_on_holder"
    bl_label = "Preview on Holder"

    if TYPE_CHECKING:
        hand: str
        holder: str
    else:
        hand: EnumProperty(name="Hand", items=_HANDS)
        holder: StringProperty(name="Holder", description="An armature of yours. Empty adds a humanoid")

    def draw(self, context: Context) -> None:
        assert self.layout
        self.layout.prop(self, "hand")
        self.layout.prop_search(self, "holder", context.scene, "objects")

    def change(self, armature: bpy.types.Object) -> str:
        from ..scene.bedrock import preview_on_holder

        if bpy.context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        preview_on_holder.show(armature, self.hand, self.holder)
        return "Pose the holder, or play a clip, to see it follow"


class BLOCKRIG_OT_remove_preview(_PackOperator):
    """Remove the copies that preview this model"""

    bl_idname = "blockrig.remove_preview"
    bl_label = "Remove Preview"

    def change(self, armature: bpy.types.Object) -> str:
        from ..scene.tools import previews

        if bpy.context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        previews.remove(armature)
        return "Removed the preview"


class BLOCKRIG_OT_add_missing_bones(_PackOperator):
    """Add the bones and locators that equipment needs, where a humanoid of this height has them"""

    bl_idname = "blockrig.add_missing_bones"
    bl_label = "Add Missing Bones"

    def change(self, armature: bpy.types.Object) -> str:
        from ..scene import temporary
        from ..scene.bedrock import add_missing_bones

        with temporary.out_of_edit_mode():
            added = add_missing_bones.add_missing(armature)
        return f"Added {listed(added)}. Move them to where they belong" if added else "Nothing is missing"


class BLOCKRIG_OT_toggle_display(_PackOperator):
    """Set how the block is shown as an item in this place, or leave that to the game again"""

    bl_idname = "blockrig.toggle_display"
    bl_label = "Display Transform"

    if TYPE_CHECKING:
        where: str
    else:
        where: EnumProperty(name="Where", items=settings.choices(*DISPLAY_CONTEXTS))

    def change(self, armature: bpy.types.Object) -> str:
        displays = settings.of_model(armature).displays
        if self.where in (present := [display.context for display in displays]):
            displays.remove(present.index(self.where))
            return "Removed the display transform"
        displays.add().context = self.where
        return "Added a display transform"


CLASSES = (
    BLOCKRIG_OT_set_binding,
    BLOCKRIG_OT_preview_on_holder,
    BLOCKRIG_OT_remove_preview,
    BLOCKRIG_OT_add_missing_bones,
    BLOCKRIG_OT_toggle_display,
)
