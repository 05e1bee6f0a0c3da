"""The settings of a Bedrock mob: where it looks, and how it behaves."""

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)
from bpy.types import PropertyGroup

_HEAD_LOOKS = (
    ("AUTO", "Auto", "Look at the target, unless the entity was imported or has a clip that does so already", 0),
    ("ON", "On", "Turn the head towards the target, on top of the clips", 1),
    ("OFF", "Off", "Move the head only as the clips do", 2),
)
_PRESETS = (
    ("AUTO", "Auto", "Hostile if a clip has the role Attack, and otherwise passive", 0),
    ("PROP", "Prop", "Stays where it is put", 1),
    ("PASSIVE", "Passive", "Strolls about, and flees when it is hurt", 2),
    ("NEUTRAL", "Neutral", "Strolls about, and strikes back", 3),
    ("HOSTILE", "Hostile", "Hunts players", 4),
    ("PET", "Pet", "Can be tamed. It then follows its owner and sits on command, and fights if it has an attack", 5),
)
_WAYS_TO_MOVE = (
    ("AUTO", "Auto", "Walk, unless it has a clip for flying or swimming and none for walking or running", 0),
    ("WALK", "Walking", "", 1),
    ("SWIM", "Swimming", "", 2),
    ("FLY", "Flying", "", 3),
)
_STACK = 64


class BlockrigDrop(PropertyGroup):
    """An item that a mob leaves when it dies."""

    item: StringProperty(name="Item", description="The item's id, such as minecraft:leather")
    fewest: IntProperty(
        name="Fewest", description="The smallest number that the mob drops", default=1, min=0, max=_STACK
    )
    most: IntProperty(name="Most", description="The largest number that the mob drops", default=1, min=1, max=_STACK)


class MobProperties:
    """The part of `BlockrigModel` that the Mob panel shows."""

    head_look: EnumProperty(
        name="Head Looks", description="When the head turns towards what the mob looks at", items=_HEAD_LOOKS
    )
    look_sideways: FloatProperty(
        name="Sideways", description="How many degrees the head may turn to each side", default=60, min=0, max=180
    )
    look_up_down: FloatProperty(
        name="Up and Down", description="How many degrees the head may turn up or down", default=40, min=0, max=90
    )

    preset: EnumProperty(name="Preset", description="How the mob behaves", items=_PRESETS)
    moves_by: EnumProperty(name="Moves By", description="How the mob gets about", items=_WAYS_TO_MOVE)
    health: IntProperty(name="Health", description="In half hearts. A player has 20", default=20, min=1, soft_max=500)
    speed: FloatProperty(
        name="Speed",
        description="In the game's own measure, in which a zombie has 0.23 and a wolf 0.3",
        default=0.25,
        min=0,
        max=10,
        soft_max=0.6,
        step=1,
    )
    damage: IntProperty(name="Damage", description="The half hearts that a strike takes", default=3, min=0, soft_max=40)
    tamed_with: StringProperty(name="Tamed With", description="The id of the item", default="minecraft:bone")
    drops: CollectionProperty(type=BlockrigDrop)
    collision_size: FloatVectorProperty(
        name="Collision Box",
        description="The width and the height in blocks. Where one is zero, it is taken from the model",
        size=2,
        min=0,
        max=64,
    )

    spawns: BoolProperty(name="Spawns by Itself", description="Write spawn rules, so that it appears in the world")
    biome: StringProperty(
        name="Biome", description="A tag of the game's biomes, such as forest or desert. If empty, it suits the preset"
    )
    spawn_weight: IntProperty(
        name="Frequency", description="A cow has 8, and a zombie 100", default=10, min=1, max=10_000, soft_max=100
    )
    herd_size: IntProperty(
        name="Largest Herd", description="The most that appear together", default=3, min=1, max=_STACK, soft_max=8
    )
