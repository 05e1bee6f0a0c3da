"""A bone's Binding and Material, and a mesh's Piece, under Model > Advanced."""

from bpy.types import Bone, Context, EditBone, Menu, Object, UILayout

from ...core.targets import Feature
from ...scene import settings
from ..base import target_of
from ..widgets import button


def draw_bone(layout: UILayout, armature: Object, bone: Bone | EditBone) -> None:
    """Draw those of the bone's Bedrock settings that the armature's target can hold."""
    target = target_of(armature)
    stored = settings.of_bone(bone)
    if target.has(Feature.BONE_BINDINGS):
        row = layout.row(align=True)
        row.prop(stored, "binding")
        row.menu("BLOCKRIG_MT_bindings", text="", icon="DOWNARROW_HLT")
    if target.has(Feature.ENTITY_PACK):
        layout.prop(stored, "material")


def draw_mesh(layout: UILayout, armature: Object, obj: Object) -> None:
    """Draw the piece that a mesh belongs to, if the model is a set of armour."""
    model = settings.of_model(armature)
    if model.pack == "armor" and model.armor_slot == "set" and target_of(armature).has(Feature.ENTITY_PACK):
        layout.prop(settings.of_object(obj), "armor_piece")


class BLOCKRIG_MT_bindings(Menu):
    """Choose the bone of the holder that this bone follows"""

    bl_label = "Bind To"

    def draw(self, _context: Context | None) -> None:
        from ...core.formats.bedrock.entity import equipment, humanoid

        assert self.layout
        button(self.layout, "blockrig.set_binding", {"binding": ""}, text="Nothing")
        button(self.layout, "blockrig.set_binding", {"binding": humanoid.BY_SLOT}, text="The Hand That Holds It")
        for bone_name in equipment.BONES:
            button(self.layout, "blockrig.set_binding", {"binding": bone_name}, text=bone_name)


CLASSES = (BLOCKRIG_MT_bindings,)
