"""The Pack panel for Epic Fight and TiedUp, and the settings of a mesh."""

from bpy.types import Context, Object, UILayout

from ...scene import armatures, settings
from ..base import ModelPanel, checkboxes, has_cubes, section
from .lists import add_button, entries, owned_by, props

_LOOK = ("texture_path", "color", "transparent")


class _EpicPanel(ModelPanel):
    @classmethod
    def applies(cls, context: Context, armature: Object) -> bool:
        return not has_cubes(armature)


class BLOCKRIG_PT_java_pack(_EpicPanel):
    bl_label = "Pack"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        stored = settings.of_model(armature)
        props(layout, stored, "java_pack", "clip_format")
        checkboxes(layout, stored, *["archive"] * (stored.java_pack != "none"))
        if stored.target == "tiedup":
            if body := section(layout, f"Items ({len(stored.tiedup_items)})", "items"):
                for item, box in entries(body, stored, "tiedup_items", "name"):
                    props(box, item, "display_name", "model", "regions", "type", "pose_priority")
                add_button(body, stored, "tiedup_items", "Add Item")
            if body := section(layout, f"Living Motions ({len(stored.living_motions)})", "motions"):
                for motion, box in entries(body, stored, "living_motions", "name"):
                    props(box, motion, "description", "category")
                add_button(body, stored, "living_motions", "Add Motion")
            layout.operator("blockrig.remove_preview", icon="X")
        elif body := section(layout, "Render Properties", "look"):
            props(body, stored.look, *_LOOK)
        if body := section(layout, f"Joint Masks ({len(stored.joint_masks)})", "masks"):
            for mask, box in entries(body, stored, "joint_masks", "name"):
                for joint in mask.joints:
                    row = box.row()
                    row.use_property_split = False
                    row.label(text=joint.name)
                    row.prop(joint, "keep_child_locrot")
                owned_by(box, mask).operator("blockrig.use_selected_bones")
            body.operator("blockrig.add_joint_mask", icon="ADD")


class BLOCKRIG_PT_mesh(_EpicPanel):
    bl_label = "Mesh"
    bl_parent_id = "BLOCKRIG_PT_model"

    @classmethod
    def applies(cls, context: Context, armature: Object) -> bool:
        obj = context.active_object
        return bool(obj and obj.type == "MESH" and armatures.armature_of(obj)) and not has_cubes(armature)

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        from ...scene.epicfight import read_settings

        obj = context.active_object
        assert obj
        stored, model = settings.of_object(obj), settings.of_model(armature)
        checkboxes(layout, stored, "preview_only")
        if stored.preview_only:
            return
        props(layout, stored.look, *_LOOK)
        layout.prop_search(stored.cloth, "pin_group", obj, "vertex_groups")
        if read_settings.cloth(obj):
            props(layout, stored.cloth, "softness", "particle_mass", "self_collision")
        if read_settings.cloth(obj) and model.target == "tiedup":
            layout.prop_search(stored.cloth, "item", model, "tiedup_items", results_are_suggestions=True)
            layout.prop_search(stored.cloth, "joint", armature.data, "bones")
            props(layout, stored.cloth, "collider", "gravity")


class BLOCKRIG_PT_pins(ModelPanel):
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
            layout.prop(control, f'["{biped.PIN}"]', text=control.name.replace("_IK_", " "), slider=True)


CLASSES = (BLOCKRIG_PT_mesh, BLOCKRIG_PT_pins, BLOCKRIG_PT_java_pack)
