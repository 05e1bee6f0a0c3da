"""The settings of a Bedrock item or piece of armour: how it is held, and its numbers."""

from bpy.props import EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, PointerProperty
from bpy.types import PropertyGroup

from .. import in_pixels

HOLD_PRESETS = (
    ("AUTO", "Auto", "Go by the model's name and shape, in each view in which no clip poses the item", 0),
    ("SWORD", "Sword", "By its grip, with the blade forwards", 1),
    ("TOOL", "Tool", "By its grip, with the head forwards and down", 2),
    ("BOW", "Bow", "By its middle. It shoots arrows", 3),
    ("SHIELD", "Shield", "On the outside of the arm, in either hand", 4),
    ("BLOCK", "Block", "Shrunk to the size of a held block", 5),
    ("PLAIN", "Plain", "Upright in front of the hand", 6),
    ("NONE", "As Modelled", "Add no pose. The origin is in the hand", 7),
)
ADJUSTMENTS = {"THIRD": "third_person", "FIRST": "first_person"}
"""The setting that has the adjustment for each view."""
EVERY_ADJUSTMENT = ADJUSTMENTS | {
    "GUI": "in_inventory",
    "FIXED": "in_frame",
    "HEAD": "on_head",
    "GROUND": "on_ground",
    "SHELF": "on_shelf",
}
"""The same with the further views that Java Edition has."""
HANDLE_MARK = "blockrig_hold_view"
"""The custom property with the view of the Empty in a preview that an adjustment drives."""


class BlockrigHold(PropertyGroup):
    """What is added to the preset's pose of a held item in one view."""

    location: FloatVectorProperty(
        name="Location",
        description="How far it is moved from the preset's pose",
        subtype="TRANSLATION",
        min=-16,
        max=16,
        step=1,
        precision=3,
    )
    location_in_pixels: FloatVectorProperty(
        name="Location",
        description="How many pixels it is moved from the preset's pose",
        subtype="XYZ",
        min=-256,
        max=256,
        step=100,
        precision=2,
        options={"SKIP_SAVE"},
        get=in_pixels.get_hold_location,
        set=in_pixels.set_hold_location,
    )
    rotation: FloatVectorProperty(
        name="Rotation",
        description="How far it is rotated from the preset's pose",
        subtype="EULER",
        min=-100,
        max=100,
        step=100,
    )
    scale: FloatProperty(
        name="Scale", description="Its size against the preset's", default=1, min=0.01, max=100, soft_max=4, step=1
    )


class GearProperties:
    """The part of `BlockrigModel` for held items and armour."""

    held_as: EnumProperty(name="Held As", description="How the item is held", items=HOLD_PRESETS)
    third_person: PointerProperty(type=BlockrigHold)
    first_person: PointerProperty(type=BlockrigHold)
    weapon_damage: IntProperty(
        name="Damage", description="The half hearts that it adds to a blow", default=6, min=0, max=255, soft_max=20
    )
    durability: IntProperty(
        name="Durability",
        description="How many times it can be used. An iron sword has 250. At zero, it never wears out",
        default=250,
        min=0,
        max=32767,
        soft_max=2000,
    )
    protection: IntProperty(
        name="Protection",
        description="The armour points of a whole set, of which each piece gets its share. Iron has 15",
        default=15,
        min=0,
        max=100,
        soft_max=20,
    )
