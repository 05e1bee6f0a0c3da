"""The subpanels of the Model panel for Epic Fight and TiedUp: the active mesh, and the biped's IK pins."""

from typing import Any

from bpy.types import Context, Object, UILayout

from ...core.targets import Feature
from ...scene import armatures, settings
from ..base import ModelPanel, target_of
from ..widgets import checkboxes, fields


def draw_render_properties(layout: UILayout, look: Any) -> None:
    """Draw the texture, tint and transparency of a mesh or of the whole model."""
    fields(layout, look, "texture_path", "color", "transparent")


class BLOCKRIG_PT_mesh(ModelPanel):
    """The render properties and the cloth settings of the active mesh."""

    bl_label = "Mesh"
    bl_parent_id = "BLOCKRIG_PT_model"
    bl_options = {"DEFAULT_CLOSED"}
    family = "epicfight"

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        from ...scene.epicfight import read_settings

        obj = context.active_object
        if not (obj and obj.type == "MESH" and armatures.armature_of(obj)):
            layout.label(text="Click a mesh to see its settings", icon="INFO")
            return
        stored = settings.of_object(obj)
        checkboxes(layout, stored, "preview_only")
        if stored.preview_only:
            return
        draw_render_properties(layout, stored.look)
        model, has_items = settings.of_model(armature), target_of(armature).has(Feature.ITEM_BINDINGS)
        if has_items:
            layout.prop_search(stored.cloth, "item", model, "tiedup_items", results_are_suggestions=True)
        else:
            layout.prop(stored, "worn_as", placeholder=model.worn_as)
            if model.worn_as and model.is_armor_set and not stored.worn_as:
                layout.prop(stored, "armor_piece")
        layout.prop_search(stored.cloth, "pin_group", obj, "vertex_groups")
        if read_settings.cloth(obj) is None:
            return
        fields(layout, stored.cloth, "softness", "particle_mass", "self_collision")
        if has_items:
            layout.prop_search(stored.cloth, "joint", armature.data, "bones")
            fields(layout, stored.cloth, "collider", "gravity")


class BLOCKRIG_PT_pins(ModelPanel):
    """The sliders that hold the biped's hands and feet in place.

    They serve for posing, so the panel shows for any armature with these controls, whatever its target.
    """

    bl_label = "Pin Hands and Feet"
    bl_parent_id = "BLOCKRIG_PT_model"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def applies(cls, context: Context, armature: Object) -> bool:
        from ...scene.epicfight import biped

        return bool(biped.controls_of(armature))

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        from ...scene.epicfight import biped

        for control in biped.controls_of(armature):
            layout.prop(
                control, f'["{biped.PIN}"]', text=control.name.replace("_IK_", " "), slider=True, translate=False
            )


CLASSES = (BLOCKRIG_PT_mesh, BLOCKRIG_PT_pins)
