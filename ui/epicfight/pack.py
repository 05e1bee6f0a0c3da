"""The Pack panel for Epic Fight and TiedUp."""

from bpy.types import Context, Object, UILayout

from ...core.targets import Feature
from ...operators.texts import translated
from ...scene import settings
from ...scene.settings import BlockrigModel
from ..base import ModelPanel, folder_name, target_of
from ..widgets import checkboxes, fields, section
from .lists import add_button, entry_boxes, owner_row
from .model import draw_render_properties


class BLOCKRIG_PT_java_pack(ModelPanel):
    """The kind of pack, the format of the clips, and the items, living motions and joint masks that the pack has."""

    bl_label = "Pack"
    bl_options = {"DEFAULT_CLOSED"}
    family = "epicfight"

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        stored = settings.of_model(armature)
        target = target_of(armature)
        fields(layout, stored, "java_pack", "clip_format")
        if stored.java_pack != "none":
            checkboxes(layout, stored, "archive")
        if target.has(Feature.ITEM_BINDINGS):
            _draw_items_section(layout, stored)
            _draw_motions_section(layout, stored)
            layout.operator("blockrig.remove_preview", icon="X")
        if target.has(Feature.SKINNED_MESH):
            layout.prop(stored, "worn_as", placeholder="For armour: an item's id")
            if stored.worn_as:
                checkboxes(layout, stored, "is_armor_set")
            _draw_render_section(layout, stored)
        _draw_masks_section(layout, stored)


def _draw_items_section(layout: UILayout, stored: BlockrigModel) -> None:
    if body := section(layout, "Items", "items", len(stored.tiedup_items)):
        for item, box in entry_boxes(body, stored, "tiedup_items", heading="name"):
            fields(box, item, "display_name", "model", "regions", "type", "pose_priority")
        add_button(body, stored, "tiedup_items", "Add Item")


def _draw_motions_section(layout: UILayout, stored: BlockrigModel) -> None:
    if body := section(layout, "Living Motions", "motions", len(stored.living_motions)):
        for motion, box in entry_boxes(body, stored, "living_motions", heading="name"):
            fields(box, motion, "description", "category")
        add_button(body, stored, "living_motions", "Add Motion")


def _draw_render_section(layout: UILayout, stored: BlockrigModel) -> None:
    if body := section(layout, "Render Properties", "look"):
        draw_render_properties(body, stored.look)


def _draw_masks_section(layout: UILayout, stored: BlockrigModel) -> None:
    body = section(layout, "Joint Masks", "masks", len(stored.joint_masks))
    if body is None:
        return
    for mask, box in entry_boxes(body, stored, "joint_masks", heading="name"):
        for joint in mask.joints:
            row = box.row()
            row.use_property_split = False
            row.label(text=joint.name)
            row.prop(joint, "keep_child_locrot")
        owner_row(box, mask).operator("blockrig.use_selected_bones")
    body.operator("blockrig.add_joint_mask", icon="ADD")


def next_step(armature: Object, archive: str, was_sent: bool) -> str:
    """Return how to get what was exported into the game."""
    if was_sent:
        return "Switch it on under Options > Resource Packs. A world also needs a copy in its folder datapacks."
    if settings.of_model(armature).java_pack == "none":
        return "These files are no pack by themselves. Put them into a mod, or choose a kind in the Pack panel."
    template = "Put \"{name}\" into the game's folder resourcepacks, and into your world's folder datapacks."
    return translated(template, name=archive or folder_name(armature))


CLASSES = (BLOCKRIG_PT_java_pack,)
