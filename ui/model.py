"""The Model panel, with the target, the model's names, and the settings of the selected cube, locator or bone."""

import bpy
from bpy.types import Bone, Context, EditBone, Object, UILayout

from ..core.targets import Feature
from ..scene import armatures, settings
from .base import ModelPanel, SidebarPanel, target_of
from .families import ui_of
from .menus import draw_starters
from .widgets import checkboxes, paragraph, with_label_column


class BLOCKRIG_PT_model(SidebarPanel):
    """The settings of the whole model. While there is no model, it offers the ways to get one."""

    bl_label = "Model"

    def draw(self, context: Context) -> None:
        assert self.layout
        layout = with_label_column(self.layout)
        armature = armatures.model_in_panels(context)
        if armature:
            _draw_model(layout, armature)
        elif bpy.data.armatures:
            paragraph(layout, context, "Select a part of the model that you want to work on.")
        else:
            paragraph(layout, context, "A model is one armature, with cubes on its bones. Start with:")
            draw_starters(layout.column(align=True))
            layout.operator("blockrig.import_files", text="Import a Model", icon="IMPORT")
            layout.operator("blockrig.rig_from_objects", icon="OUTLINER_OB_ARMATURE")


def _draw_model(layout: UILayout, armature: Object) -> None:
    stored = settings.of_model(armature)
    target = target_of(armature)
    layout.prop(stored, "target")
    layout.prop(stored, "name", placeholder=armature.name)
    if target.has(Feature.NAMESPACE):
        layout.prop(stored, "namespace", placeholder=stored.name or armature.name)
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
    layout.label(text=f"The model's front faces {target.front}", icon="ORIENTATION_GLOBAL")


class BLOCKRIG_PT_selection(ModelPanel):
    """The settings of the active bone, cube or locator, for the targets whose models are made of cubes."""

    bl_label = "Selected"
    bl_parent_id = "BLOCKRIG_PT_model"

    @classmethod
    def applies(cls, context: Context, armature: Object) -> bool:
        if not target_of(armature).has(Feature.CUBES):
            return False
        obj = context.active_object
        if obj and obj.type in ("MESH", "EMPTY") and armatures.armature_of(obj):
            return True
        return _active_bone(context, armature) is not None

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        if bone := _active_bone(context, armature):
            _draw_bone(layout, armature, bone)
            return
        obj = context.active_object
        assert obj
        row = layout.row()
        row.label(text=obj.name, icon="MESH_CUBE" if obj.type == "MESH" else "EMPTY_ARROWS")
        if obj.parent_type == "BONE":
            row.label(text=obj.parent_bone, icon="BONE_DATA")
        if obj.type == "EMPTY":
            _draw_locator(layout, obj)
        else:
            _draw_cube(layout, armature, obj)


def _active_bone(context: Context, armature: Object) -> Bone | EditBone | None:
    """Return the active bone while the armature is in Edit or Pose mode, and None otherwise."""
    if context.active_object == armature and armature.mode != "OBJECT":
        return context.active_bone
    return None


def _draw_bone(layout: UILayout, armature: Object, bone: Bone | EditBone) -> None:
    stored = settings.of_bone(bone)
    layout.label(text=bone.name, icon="BONE_DATA")
    family = ui_of(target_of(armature))
    if family.draw_bone:
        family.draw_bone(layout, armature, bone)
    if any(stored.rest_rotation):
        layout.prop(stored, "rest_rotation")
    switches = ["keep_rotation"]
    if not bone.parent:
        switches.append("always_export")
    checkboxes(layout, stored, *switches)


def _draw_locator(layout: UILayout, obj: Object) -> None:
    stored = settings.of_object(obj)
    layout.prop(stored, "locator_name", placeholder=obj.name)
    checkboxes(layout, stored, "ignore_inherited_scale")


def _draw_cube(layout: UILayout, armature: Object, obj: Object) -> None:
    stored = settings.of_object(obj)
    family = ui_of(target_of(armature))
    if family.draw_mesh:
        family.draw_mesh(layout, armature, obj)
    if not stored.poly_mesh:
        layout.prop(stored, "inflate")
    if stored.is_property_set("negative_size"):
        layout.prop(stored, "negative_size")
    # While it is on, it shows for every target, so that it can be switched off.
    if target_of(armature).has(Feature.POLY_MESH) or stored.poly_mesh:
        checkboxes(layout, stored, "poly_mesh")


CLASSES = (BLOCKRIG_PT_model, BLOCKRIG_PT_selection)
