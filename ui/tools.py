"""The Tools panel."""

from bpy.types import Context, Object, UILayout

from ..scene import armatures, settings
from .base import ModelPanel, has_cubes


class BLOCKRIG_PT_tools(ModelPanel):
    bl_label = "Tools"

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        bone = armatures.active_bone_name(armature, context.active_object)
        column = layout.column(align=True)
        column.label(text=f"On {bone}" if bone else "Select a bone", icon="BONE_DATA")
        row = column.row(align=True)
        row.operator("blockrig.add_cube")
        if has_cubes(armature):
            row.menu("BLOCKRIG_MT_add_locator")
        column.operator("blockrig.parent_to_bone")
        if not has_cubes(armature):
            return

        column = layout.column(align=True)
        column.operator("blockrig.separate_cubes")
        for names in (("make_cuboid", "snap_to_pixels"), ("unwrap", "fix_uv")):
            row = column.row(align=True)
            for name in names:
                row.operator(f"blockrig.{name}")
        row = column.row(align=True)
        row.operator("blockrig.inflate")
        if settings.of_model(armature).target == "bedrock":
            row.operator("blockrig.mark_poly_mesh", text="Poly Mesh")


CLASSES = (BLOCKRIG_PT_tools,)
