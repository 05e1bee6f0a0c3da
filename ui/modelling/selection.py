"""The Selected panel, with the active cube's numbers in pixels, and the further settings of whatever is active."""

from bpy.types import Bone, Context, EditBone, Menu, Object, UILayout

from ...core.targets import Feature
from ...scene import armatures, settings
from ..base import ModelPanel, target_of
from ..families import ui_of
from ..widgets import button, checkboxes

_LABEL_SHARE = 0.27


class BLOCKRIG_PT_selection(ModelPanel):
    """The numbers of the active cube, and its bone's pivot. It has the same rows whatever is selected."""

    bl_label = "Selected"
    bl_parent_id = "BLOCKRIG_PT_model"

    @classmethod
    def applies(cls, context: Context, armature: Object) -> bool:
        # While the user paints or animates, the panels for that need the room.
        return context.mode not in ("PAINT_TEXTURE", "POSE") and not target_of(armature).has(Feature.PLAYER_CLIPS)

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        from ...scene.modelling.cube_in_pixels import in_pixels

        layout.use_property_split = False
        obj = _active_part(context) or armature
        cube = in_pixels(obj)
        why_locked = cube.why_locked if cube else "Click a cube to see its numbers"
        if why_locked:
            layout.label(text=why_locked, icon="INFO")
        elif cube and not cube.is_box:
            layout.label(text="This mesh is not one upright box", icon="INFO")
        else:
            layout.prop(obj, "name", text="", icon="MESH_CUBE")
        column = layout.column(align=True)
        column.enabled = not why_locked
        stored = settings.of_object(obj)
        for name in ("size", "position", "pivot", "rotation"):
            row = _labelled_row(column, stored.bl_rna.properties[name].name)
            # Drawn as one vector, each field would have its letter, and no room for a number such as -10.5.
            for axis in range(3):
                row.prop(stored, name, index=axis, text="")
        _draw_bone_rows(layout.column(align=True), context, armature)


def _labelled_row(layout: UILayout, label: str) -> UILayout:
    split = layout.split(factor=_LABEL_SHARE, align=True)
    split.label(text=label)
    return split.row(align=True)


def _draw_bone_rows(column: UILayout, context: Context, armature: Object) -> None:
    from ...scene.modelling.bones import pivot_of

    bone = armatures.active_bone_name(armature, context.active_object)
    row = _labelled_row(column, "Bone")
    row.menu("BLOCKRIG_MT_parent_bone", text=bone or "-", translate=False)
    row.operator("blockrig.edit_bone", text="", icon="GREASEPENCIL")
    row.operator("blockrig.delete_bone", text="", icon="TRASH")
    pivot = pivot_of(armature, bone).round(2) + 0.0 if bone in armatures.data_of(armature).bones else ()
    text = ",  ".join(f"{value:g}" for value in pivot) or "-"
    _labelled_row(column, "Its Pivot").operator("blockrig.move_pivot", text=text, translate=False)


class BLOCKRIG_MT_parent_bone(Menu):
    """Choose the bone that the selected cubes move with"""

    bl_label = "Bone"

    def draw(self, context: Context | None) -> None:
        assert self.layout and context
        if armature := armatures.model_in_panels(context):
            for bone in armatures.data_of(armature).bones:
                button(self.layout, "blockrig.parent_to_bone", {"bone": bone.name}, text=bone.name, translate=False)


def _active_part(context: Context) -> Object | None:
    obj = context.active_object
    return obj if obj and obj.type in ("MESH", "EMPTY") and armatures.armature_of(obj) else None


def draw_advanced_settings(layout: UILayout, context: Context, armature: Object) -> None:
    """Draw the settings of the active bone, cube or locator, if there is one."""
    if context.active_object == armature and armature.mode != "OBJECT" and context.active_bone:
        _draw_bone(layout, armature, context.active_bone)
    elif obj := _active_part(context):
        layout.label(text=obj.name, icon="MESH_CUBE" if obj.type == "MESH" else "EMPTY_ARROWS", translate=False)
        if obj.type == "EMPTY":
            _draw_locator(layout, obj)
        else:
            _draw_cube(layout, armature, obj)


def _draw_bone(layout: UILayout, armature: Object, bone: Bone | EditBone) -> None:
    stored = settings.of_bone(bone)
    layout.label(text=bone.name, icon="BONE_DATA", translate=False)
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
