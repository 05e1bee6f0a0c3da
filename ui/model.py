"""The Model panel: the target, the model's names, and the selected cube, locator or bone."""

import bpy
from bpy.types import Context, Object, UILayout

from ..core.targets import TARGETS, Feature
from ..scene import armatures, settings
from .base import ModelPanel, Sidebar, checkboxes, has_cubes, paragraph, with_labels_aside


class BLOCKRIG_PT_model(Sidebar):
    bl_label = "Model"

    def draw(self, context: Context) -> None:
        assert self.layout
        layout = with_labels_aside(self.layout)
        if (armature := armatures.shown(context)) is None:
            if bpy.data.armatures:
                paragraph(layout, context, "Select a part of the model that you want to work on.")
            else:
                paragraph(layout, context, "A model is one armature, with cubes on its bones. Start with:")
                layout.column(align=True).operator_enum("blockrig.add_model", "kind")
                layout.operator("blockrig.import_files", text="Import a Model", icon="IMPORT")
            return
        stored = settings.of_model(armature)
        target = TARGETS[stored.target]
        layout.prop(stored, "target")
        layout.prop(stored, "name", placeholder=armature.name)
        if target.has(Feature.NAMESPACE):
            layout.prop(stored, "namespace", placeholder=stored.name or armature.name)
        if target.has(Feature.CUBES):
            layout.prop(stored, "texture_size", text="Texture Size" if all(stored.texture_size) else "Texture (auto)")
        # Only an import sets these, so they are shown only then.
        for name in ("identifier", "rest_action"):
            if getattr(stored, name):
                layout.prop(stored, name)
        checkboxes(layout, stored, "ignore_transform", *["world_origin"] * stored.is_property_set("world_origin"))
        layout.label(text=f"The model's front faces {target.front}", icon="ORIENTATION_GLOBAL")


def _active_bone(context: Context, armature: Object) -> bpy.types.Bone | bpy.types.EditBone | None:
    return context.active_bone if context.active_object == armature and armature.mode != "OBJECT" else None


class BLOCKRIG_PT_selection(ModelPanel):
    bl_label = "Selected"
    bl_parent_id = "BLOCKRIG_PT_model"

    @classmethod
    def applies(cls, context: Context, armature: Object) -> bool:
        obj = context.active_object
        is_part = obj and obj.type in ("MESH", "EMPTY") and armatures.armature_of(obj)
        return has_cubes(armature) and bool(is_part or _active_bone(context, armature))

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        obj = context.active_object
        assert obj
        is_bedrock = settings.of_model(armature).target == "bedrock"
        if bone := _active_bone(context, armature):
            layout.label(text=bone.name, icon="BONE_DATA")
            if is_bedrock:
                row = layout.row(align=True)
                row.prop(settings.of_bone(bone), "binding")
                row.menu("BLOCKRIG_MT_bindings", text="", icon="DOWNARROW_HLT")
                layout.prop(settings.of_bone(bone), "material")
            if any(settings.of_bone(bone).rest_rotation):
                layout.prop(settings.of_bone(bone), "rest_rotation")
            checkboxes(layout, settings.of_bone(bone), "keep_rotation", *["always_export"] * (not bone.parent))
            return
        stored = settings.of_object(obj)
        row = layout.row()
        row.label(text=obj.name, icon="MESH_CUBE" if obj.type == "MESH" else "EMPTY_ARROWS")
        if obj.parent_type == "BONE":
            row.label(text=obj.parent_bone, icon="BONE_DATA")
        if obj.type == "EMPTY":
            layout.prop(stored, "locator_name", placeholder=obj.name)
            checkboxes(layout, stored, "ignore_inherited_scale")
            return
        if not stored.poly_mesh:
            layout.prop(stored, "inflate")
        if stored.is_property_set("negative_size"):
            layout.prop(stored, "negative_size")
        if is_bedrock or stored.poly_mesh:
            checkboxes(layout, stored, "poly_mesh")


CLASSES = (BLOCKRIG_PT_model, BLOCKRIG_PT_selection)
