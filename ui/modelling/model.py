"""The Model panel, with the target, the model's name and the buttons that build it, and its Advanced subpanel."""

from bpy.types import Context, Object, UILayout

from ...core.targets import Feature
from ...operators.texts import translated
from ...scene import armatures, settings
from ..base import ModelPanel, target_of
from ..widgets import checkboxes
from .selection import draw_advanced_settings


class BLOCKRIG_PT_model(ModelPanel):
    """What the model is, and the buttons that add to it."""

    bl_label = "Model"

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        _draw_model(layout, armature)


def _draw_model(layout: UILayout, armature: Object) -> None:
    from ...scene.modelling.viewport import has_pixel_grid

    stored, target = settings.of_model(armature), target_of(armature)
    column = layout.column(align=True)
    column.prop(stored, "target")
    column.prop(stored, "name", placeholder=armature.name)
    if target.has(Feature.NAMESPACE):
        column.prop(stored, "namespace", placeholder=stored.name or armature.name)
    if target.has(Feature.PLAYER_CLIPS):
        return
    column = layout.column(align=True)
    row = column.row(align=True)
    row.operator("blockrig.add_cube", icon="MESH_CUBE")
    row.operator("blockrig.add_bone", icon="BONE_DATA")
    row = column.row(align=True)
    row.operator("blockrig.mirror_limb", icon="MOD_MIRROR")
    row.operator("blockrig.toggle_pixel_grid", icon="GRID", depress=has_pixel_grid(armatures.scene_of(armature)))


class BLOCKRIG_PT_advanced_model(ModelPanel):
    """The rarely needed settings of the model, and of the active bone, cube or locator."""

    bl_label = "Advanced"
    bl_parent_id = "BLOCKRIG_PT_model"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        stored, target = settings.of_model(armature), target_of(armature)
        if target.has(Feature.CUBES):
            layout.prop(stored, "texture_size", text="Texture Size" if all(stored.texture_size) else "Texture (auto)")
        # Only an import sets Identifier, Rest Pose and World Origin, so they are hidden until then.
        if stored.identifier:
            layout.prop(stored, "identifier")
        if stored.rest_action:
            layout.prop(stored, "rest_action")
        switches = ["ignore_transform"]
        if stored.is_property_set("world_origin"):
            switches.append("world_origin")
        checkboxes(layout, stored, *switches)
        layout.label(text=translated("The model's front faces {axis}", axis=target.front), icon="ORIENTATION_GLOBAL")
        # These change with the selection, so they come last.
        if target.has(Feature.CUBES):
            draw_advanced_settings(layout, context, armature)
