"""The Tools panel."""

from bpy.types import Context, Object, UILayout

from ..core.targets import Feature, Target
from ..scene import armatures
from .base import ModelPanel, target_of


class BLOCKRIG_PT_tools(ModelPanel):
    """The buttons that put objects on the active bone, and those that mend and unwrap cubes."""

    bl_label = "Tools"

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        target = target_of(armature)
        bone = armatures.active_bone_name(armature, context.active_object)
        column = layout.column(align=True)
        column.label(text=f"On {bone}" if bone else "Select a bone", icon="BONE_DATA")
        row = column.row(align=True)
        row.operator("blockrig.add_cube")
        if target.has(Feature.CUBES):
            row.menu("BLOCKRIG_MT_add_locator")
        column.operator("blockrig.parent_to_bone")
        if target.has(Feature.CUBES):
            _draw_cube_tools(layout.column(align=True), target)
        layout.operator("blockrig.turn_around", icon="LOOP_BACK")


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


CLASSES = (BLOCKRIG_PT_tools,)
