"""The buttons that edit the lists among the Epic Fight and TiedUp settings, such as bindings, trails and masks."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Object

from ...core.formats.epicfight.choices import SIMPLE_KEYS
from ...scene import compat, settings
from ..base import ModelOperator, OperatorResult, shown_armature
from ..texts import translated

OWNER_MEMBER = "blockrig_owner"
"""The member of the context in which a panel passes a button the property group that it is to change."""
_NAME_PREFIXES = {"tiedup_items": "item", "living_motions": "motion"}
"""The lists whose entries need a name, each with the start of a new entry's name."""


class _OwnerOperator(ModelOperator):
    """An operator that changes the property group which the panel has put into the context."""

    bl_options = {"UNDO", "INTERNAL"}

    def change(self, armature: Object, owner: Any) -> None:
        """Make the operator's change to the property group `owner`."""
        raise NotImplementedError

    def execute(self, context: Context) -> OperatorResult:
        owner = getattr(context, OWNER_MEMBER, None)
        if owner is None:
            return {"CANCELLED"}
        self.change(shown_armature(context), owner)
        return {"FINISHED"}


class BLOCKRIG_OT_add_entry(_OwnerOperator):
    """Add an entry to this list"""

    bl_idname = "blockrig.add_entry"
    bl_label = "Add"

    if TYPE_CHECKING:
        listing: str
        """The name of the owner's collection property."""
    else:
        listing: StringProperty(name="List", description="The name of the list")

    def change(self, armature: Object, owner: Any) -> None:
        entries = getattr(owner, self.listing)
        entry = entries.add()
        if self.listing in _NAME_PREFIXES:
            entry.name = f"{_NAME_PREFIXES[self.listing]}_{len(entries)}"
        elif self.listing == "attacks":
            entry.clips.add()


class BLOCKRIG_OT_remove_entry(_OwnerOperator):
    """Remove this entry from the list"""

    bl_idname = "blockrig.remove_entry"
    bl_label = "Remove"

    if TYPE_CHECKING:
        listing: str
        """The name of the owner's collection property."""
        index: int
    else:
        listing: StringProperty(name="List", description="The name of the list")
        index: IntProperty(name="Index", description="The place in the list, from 0")

    def change(self, armature: Object, owner: Any) -> None:
        entries = getattr(owner, self.listing)
        if self.listing == "move_sets":
            handles = (getattr(entries[self.index], f"{name}_handle") for name in ("box", "trail_start", "trail_end"))
            bpy.data.batch_remove(list(filter(None, handles)))
        entries.remove(self.index)


class BLOCKRIG_OT_raise_entry(_OwnerOperator):
    """Move this entry up"""

    bl_idname = "blockrig.raise_entry"
    bl_label = "Move Up"

    if TYPE_CHECKING:
        listing: str
        index: int
    else:
        listing: StringProperty(name="List", description="The name of the list")
        index: IntProperty(name="Index", description="The place in the list, from 0")

    def change(self, armature: Object, owner: Any) -> None:
        getattr(owner, self.listing).move(self.index, max(self.index - 1, 0))


class BLOCKRIG_OT_add_property(_OwnerOperator):
    """Set this property on the clip"""

    bl_idname = "blockrig.add_property"
    bl_label = "Add Property"

    if TYPE_CHECKING:
        key: str
    else:
        key: EnumProperty(name="Property", description="The property to add", items=settings.enum_items(*SIMPLE_KEYS))

    def change(self, armature: Object, owner: Any) -> None:
        if not any(value.key == self.key for value in owner.property_values):
            owner.property_values.add().key = self.key


class BLOCKRIG_OT_set_motion(_OwnerOperator):
    """Bind the clip to this living motion"""

    bl_idname = "blockrig.set_motion"
    bl_label = "Set Motion"

    if TYPE_CHECKING:
        motion: str
    else:
        motion: StringProperty(name="Motion", description="The living motion")

    def change(self, armature: Object, owner: Any) -> None:
        owner.motion = self.motion


class BLOCKRIG_OT_use_selected_bones(_OwnerOperator):
    """Replace the listed joints with the selected bones"""

    bl_idname = "blockrig.use_selected_bones"
    bl_label = "Use Selected Bones"

    def change(self, armature: Object, owner: Any) -> None:
        _list_selected_bones(armature, owner.joints)


class BLOCKRIG_OT_add_joint_mask(ModelOperator):
    """Add a mask of the selected bones, which a clip's layer can be limited to"""

    bl_idname = "blockrig.add_joint_mask"
    bl_label = "Mask from Selected Bones"
    bl_options = {"REGISTER", "UNDO"}

    if TYPE_CHECKING:
        name: str
    else:
        name: StringProperty(
            name="Name", description="The mask's name. If empty, it gets a number", options={"SKIP_SAVE"}
        )

    def execute(self, context: Context) -> OperatorResult:
        armature = shown_armature(context)
        masks = settings.of_model(armature).joint_masks
        mask = masks.add()
        mask.name = self.name or f"mask_{len(masks)}"
        _list_selected_bones(armature, mask.joints)
        if not mask.joints:
            masks.remove(len(masks) - 1)
            self.report({"ERROR"}, translated("Select some bones in Pose Mode first."))
            return {"CANCELLED"}
        return {"FINISHED"}


def _list_selected_bones(armature: Object, joints: Any) -> None:
    """Make the collection `joints` name exactly the selected bones. An entry that stays keeps its settings."""
    from ...scene import temporary

    with temporary.out_of_edit_mode():
        selected = [bone.name for bone in compat.selected_bones(armature) if bone.bone.use_deform]
    for index in reversed(range(len(joints))):
        if joints[index].name not in selected:
            joints.remove(index)
    for name in selected:
        if name not in joints:
            joints.add().name = name


CLASSES = (
    BLOCKRIG_OT_add_entry,
    BLOCKRIG_OT_remove_entry,
    BLOCKRIG_OT_raise_entry,
    BLOCKRIG_OT_add_property,
    BLOCKRIG_OT_set_motion,
    BLOCKRIG_OT_use_selected_bones,
    BLOCKRIG_OT_add_joint_mask,
)
