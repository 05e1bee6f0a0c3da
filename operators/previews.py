"""The button that removes a model's preview, whichever family added it."""

import bpy
from bpy.types import Context

from .base import ModelOperator, OperatorResult, report_findings, shown_armature
from .editing.modes import go_back_to_model


def enter_object_mode() -> None:
    """Switch to Object mode and stay there, before the objects of a preview are added or removed."""
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


class BLOCKRIG_OT_remove_preview(ModelOperator):
    """Remove the copies that preview this model"""

    bl_idname = "blockrig.remove_preview"
    bl_label = "Remove Preview"
    bl_options = {"REGISTER", "UNDO"}

    def execute(self, context: Context) -> OperatorResult:
        from ..scene.tools import previews

        armature = shown_armature(context)
        was_posing = context.mode == "POSE"
        enter_object_mode()
        previews.remove(armature)
        if self.options.is_invoke:
            go_back_to_model(context, armature, was_posing)
        return report_findings(self, [], "Removed the preview")


CLASSES = (BLOCKRIG_OT_remove_preview,)
