"""The Tools panel, and the Paint panel."""

from bpy.types import Context, Object, UILayout

from ...core.targets import Feature, Target
from ...operators.results import window_lists
from ...scene import compat
from ..base import ModelPanel, target_of


class BLOCKRIG_PT_tools(ModelPanel):
    """The buttons that put objects on the active bone, that mend and unwrap cubes, and that change a whole model."""

    bl_label = "Tools"
    bl_parent_id = "BLOCKRIG_PT_model"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        target = target_of(armature)
        row = layout.row(align=True)
        row.operator("blockrig.parent_to_bone")
        if target.has(Feature.CUBES):
            row.menu("BLOCKRIG_MT_add_locator")
            _draw_cube_tools(layout.column(align=True), target)
        row = layout.row(align=True)
        row.operator("blockrig.turn_around")
        row.operator("blockrig.merge_models")
        layout.menu("BLOCKRIG_MT_add", text="Add Another Model", icon="ADD")


def _draw_cube_tools(column: UILayout, target: Target) -> None:
    row = column.row(align=True)
    row.operator("blockrig.separate_cubes")
    row.operator("blockrig.cubify")
    row = column.row(align=True)
    row.operator("blockrig.make_cuboid")
    row.operator("blockrig.snap_to_pixels")
    row = column.row(align=True)
    row.operator("blockrig.unwrap")
    row.operator("blockrig.fix_uv")
    row = column.row(align=True)
    row.operator("blockrig.inflate")
    if target.has(Feature.POLY_MESH):
        row.operator("blockrig.mark_poly_mesh", text="Poly Mesh")


class BLOCKRIG_PT_paint(ModelPanel):
    """Quick Paint, and the brush's colour."""

    bl_label = "Paint"

    @classmethod
    def applies(cls, context: Context, armature: Object) -> bool:
        # While the user animates, the clips need the room.
        return context.mode != "POSE" and not target_of(armature).has(Feature.PLAYER_CLIPS)

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        layout.use_property_split = False
        row = layout.row()
        row.operator("blockrig.quick_paint", icon="COLOR")
        if context.mode != "PAINT_TEXTURE":
            row.operator("blockrig.paint_texture", text="Brush", icon="BRUSH_DATA")
            return
        row.prop(compat.shared_brush_settings(context), "color", text="")
        layout.prop(window_lists(context), "one_texel")
