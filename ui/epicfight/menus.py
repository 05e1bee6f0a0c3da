"""The menus among a clip's settings. Each offers only what the model's target accepts."""

from typing import Any

from bpy.types import Context, Menu, UILayout

from ...core.formats.epicfight.choices import SIMPLE_KEYS
from ...core.formats.epicfight.dialects import DIALECTS
from ...core.formats.epicfight.settings import ClipClass
from ...operators.epicfight.lists import OWNER_MEMBER
from ...scene import armatures, settings
from ...scene.settings import BlockrigModel
from ..widgets import button


class _OwnerMenu(Menu):
    """A menu that changes the property group of the `owner_row` that it is drawn in."""

    def draw_entries(self, layout: UILayout, model: BlockrigModel, owner: Any) -> None:
        """Draw the menu's entries for the property group `owner`."""
        raise NotImplementedError

    def draw(self, context: Context | None) -> None:
        assert self.layout and context
        armature = armatures.model_in_panels(context)
        owner = getattr(context, OWNER_MEMBER, None)
        if armature and owner:
            self.draw_entries(self.layout, settings.of_model(armature), owner)


class BLOCKRIG_MT_clip_classes(_OwnerMenu):
    """Choose the kind of animation that the mod makes of this clip"""

    bl_label = "Class"

    def draw_entries(self, layout: UILayout, model: BlockrigModel, owner: Any) -> None:
        for clip_class in DIALECTS[model.target].classes:
            if clip_class is ClipClass.IMPORTED and not owner.imported_command:
                continue
            layout.prop_enum(owner, "clip_class", str(clip_class))


class BLOCKRIG_MT_properties(_OwnerMenu):
    """Add one of the properties that the clip's class accepts"""

    bl_label = "Add Property"

    def draw_entries(self, layout: UILayout, model: BlockrigModel, owner: Any) -> None:
        from ...core.formats.epicfight.animation import properties

        for key in properties.accepted_keys(DIALECTS[model.target], ClipClass(owner.clip_class)):
            if key in SIMPLE_KEYS:
                button(layout, "blockrig.add_property", {"key": key}, text=key)


class BLOCKRIG_MT_motions(_OwnerMenu):
    """Choose one of the living motions of TiedUp or of this model"""

    bl_label = "Living Motions"

    def draw_entries(self, layout: UILayout, model: BlockrigModel, owner: Any) -> None:
        from ...core.formats.epicfight.pack import tiedup_items

        own_motions = [motion.name for motion in model.living_motions]
        for name in (*tiedup_items.PLAYER_MOTIONS, *own_motions):
            button(layout, "blockrig.set_motion", {"motion": name}, text=name)


CLASSES = (BLOCKRIG_MT_clip_classes, BLOCKRIG_MT_properties, BLOCKRIG_MT_motions)
