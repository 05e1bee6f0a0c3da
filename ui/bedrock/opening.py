"""The As in the Game panel, with the pose, the layers and the hidden parts that an imported entity opened with."""

from bpy.types import Context, Object, UILayout

from ...scene import settings
from ...scene.armatures import data_of
from ..base import ModelPanel
from ..widgets import button


class BLOCKRIG_PT_opening(ModelPanel):
    """Switches for what only shows how the entity stands in the game."""

    bl_label = "As in the Game"
    bl_parent_id = "BLOCKRIG_PT_clips"

    @classmethod
    def applies(cls, context: Context, armature: Object) -> bool:
        model = settings.of_model(armature)
        return bool(model.layers or model.hidden_parts or (model.imported_entity and _has_pose(armature)))

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        model = settings.of_model(armature)
        if _has_pose(armature):
            _switch(layout, "blockrig.show_opening_pose", model.is_in_opening_pose)
        if model.layers:
            _switch(layout, "blockrig.show_layers", not model.layers.hide_viewport)
        if model.hidden_parts:
            _switch(layout, "blockrig.show_hidden_parts", not model.hidden_parts.hide_render)


def _has_pose(armature: Object) -> bool:
    return any(settings.of_bone(bone).is_property_set("opening_pose") for bone in data_of(armature).bones)


def _switch(layout: UILayout, operator: str, is_on: bool) -> None:
    button(layout, operator, {"show": not is_on}, icon="HIDE_OFF" if is_on else "HIDE_ON", depress=is_on)


CLASSES = (BLOCKRIG_PT_opening,)
