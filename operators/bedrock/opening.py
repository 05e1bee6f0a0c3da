"""The buttons that show an imported entity as it opened, or as it is exported."""

from typing import TYPE_CHECKING

from bpy.props import BoolProperty
from bpy.types import Context

from ...scene import settings
from ..base import ModelOperator, OperatorResult, shown_armature
from ..texts import translated


class BLOCKRIG_OT_show_opening_pose(ModelOperator):
    """Stop the clip, and show the model as it stands in the game or in its rest pose. No export changes"""

    bl_idname = "blockrig.show_opening_pose"
    bl_label = "Standing Pose"
    bl_options = {"UNDO", "INTERNAL"}

    if TYPE_CHECKING:
        show: bool
    else:
        show: BoolProperty(name="Show", description="Whether to show it", default=True, options={"SKIP_SAVE"})

    def execute(self, context: Context) -> OperatorResult:
        from ...scene import focus, opening

        armature = shown_armature(context)
        if armature.animation_data and armature.animation_data.use_tweak_mode:
            self.report(
                {"ERROR"}, translated('"{armature}" cannot be posed now. Leave NLA Tweak Mode.', armature=armature.name)
            )
            return {"CANCELLED"}
        focus.stop(armature)
        if self.show:
            opening.show_pose(armature)
        else:
            opening.clear_pose(armature)
        return {"FINISHED"}


class BLOCKRIG_OT_show_hidden_parts(ModelOperator):
    """Show or hide the parts that the game does not draw on the standing entity. They are exported either way"""

    bl_idname = "blockrig.show_hidden_parts"
    bl_label = "Hidden Parts"
    bl_options = {"UNDO", "INTERNAL"}

    if TYPE_CHECKING:
        show: bool
    else:
        show: BoolProperty(name="Show", description="Whether to show it", default=True, options={"SKIP_SAVE"})

    def execute(self, context: Context) -> OperatorResult:
        from ...scene import opening

        opening.show_hidden_parts(shown_armature(context), self.show)
        return {"FINISHED"}


class BLOCKRIG_OT_show_layers(ModelOperator):
    """Show or hide the entity's layers, such as its clothes. They are only for show, and are never exported"""

    bl_idname = "blockrig.show_layers"
    bl_label = "Layers"
    bl_options = {"UNDO", "INTERNAL"}

    if TYPE_CHECKING:
        show: bool
    else:
        show: BoolProperty(name="Show", description="Whether to show it", default=True, options={"SKIP_SAVE"})

    def execute(self, context: Context) -> OperatorResult:
        if layers := settings.of_model(shown_armature(context)).layers:
            layers.hide_viewport = layers.hide_render = not self.show
        return {"FINISHED"}


CLASSES = (BLOCKRIG_OT_show_opening_pose, BLOCKRIG_OT_show_hidden_parts, BLOCKRIG_OT_show_layers)
