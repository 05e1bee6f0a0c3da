"""The buttons for Bedrock packs: bone bindings, the preview on a holder, equipment and display transforms."""

from typing import TYPE_CHECKING

from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Object

from ...core.formats.bedrock.choices import DISPLAY_CONTEXTS
from ...core.report.findings import BlockrigError
from ...core.report.templates import listed
from ...scene import settings
from ...scene.armatures import active_bone_name, data_of
from ..base import ModelOperator, OperatorResult, report_findings, shown_armature
from ..previews import enter_object_mode

_HANDS = (("main_hand", "Main Hand", ""), ("off_hand", "Off Hand", ""))


class _PackOperator(ModelOperator):
    """An operator that makes one change to the model, and sums it up in the status bar."""

    bl_options = {"REGISTER", "UNDO"}

    def change(self, armature: Object) -> str:
        """Make the change, and return the text for the status bar. Raise `BlockrigError` to cancel."""
        raise NotImplementedError

    def execute(self, context: Context) -> OperatorResult:
        try:
            summary = self.change(shown_armature(context))
        except BlockrigError as error:
            return report_findings(self, error.report.findings)
        return report_findings(self, [], summary)


class BLOCKRIG_OT_set_binding(_PackOperator):
    """Make the active bone follow this bone of the entity that holds or wears the model"""

    bl_idname = "blockrig.set_binding"
    bl_label = "Set Binding"

    if TYPE_CHECKING:
        binding: str
    else:
        binding: StringProperty(name="Binding", description="A bone's name, or Molang")

    def change(self, armature: Object) -> str:
        data = data_of(armature)
        bones = data.edit_bones if armature.mode == "EDIT" else data.bones
        bone = bones.get(active_bone_name(armature, None))
        if bone is None:
            return "Select a bone first"
        settings.of_bone(bone).binding = self.binding
        if self.binding:
            return f'"{bone.name}" is bound'
        return f'"{bone.name}" is unbound'


class BLOCKRIG_OT_preview_on_holder(_PackOperator):
    """Show copies of the model on a humanoid, where the game will put it. The export stays the same"""

    bl_idname = "blockrig.preview_on_holder"
    bl_label = "Preview on Holder"

    if TYPE_CHECKING:
        hand: str
        holder: str
    else:
        hand: EnumProperty(name="Hand", items=_HANDS)
        holder: StringProperty(
            name="Holder", description="The armature that holds or wears the model. If empty, a humanoid is added"
        )

    def draw(self, context: Context) -> None:
        assert self.layout
        self.layout.prop(self, "hand")
        self.layout.prop_search(self, "holder", context.scene, "objects")

    def change(self, armature: Object) -> str:
        from ...scene.bedrock import preview_on_holder

        enter_object_mode()
        preview_on_holder.show(armature, self.hand, self.holder)
        return "Pose the holder, or play a clip, to see the model follow"


class BLOCKRIG_OT_add_missing_bones(_PackOperator):
    """Add the bones and locators that equipment needs, where a humanoid of this height has them"""

    bl_idname = "blockrig.add_missing_bones"
    bl_label = "Add Missing Bones"

    def change(self, armature: Object) -> str:
        from ...scene import temporary
        from ...scene.bedrock import add_missing_bones

        with temporary.out_of_edit_mode():
            added = add_missing_bones.add_missing_bones(armature)
        if not added:
            return "Nothing is missing"
        return f"Added {listed(added)}. Move them to where they belong"


class BLOCKRIG_OT_toggle_display(_PackOperator):
    """Add or remove the transform with which the block is shown as an item in this place"""

    bl_idname = "blockrig.toggle_display"
    bl_label = "Display Transform"

    if TYPE_CHECKING:
        where: str
    else:
        where: EnumProperty(name="Where", items=settings.enum_items(*DISPLAY_CONTEXTS))

    def change(self, armature: Object) -> str:
        displays = settings.of_model(armature).displays
        contexts = [display.context for display in displays]
        if self.where in contexts:
            displays.remove(contexts.index(self.where))
            return "Removed the display transform"
        displays.add().context = self.where
        return "Added a display transform"


CLASSES = (
    BLOCKRIG_OT_set_binding,
    BLOCKRIG_OT_preview_on_holder,
    BLOCKRIG_OT_add_missing_bones,
    BLOCKRIG_OT_toggle_display,
)
