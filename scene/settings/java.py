"""The settings that only the block and item models of Java Edition use."""

from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Image, PropertyGroup

from ...core.formats.java.versions import DEFAULT, GameVersion
from ...core.targets import GAME_VERSIONS
from .bedrock.gear import BlockrigHold

VERSIONS = [(name, name, "", GameVersion(name).number) for name in GAME_VERSIONS]
PACKS = (
    ("none", "None", "Only the model's file", 0),
    ("item", "Item", "A resource pack with the model as an item", 1),
    ("block", "Block", "A resource pack in which the model takes the place of a block", 2),
)
SIDES = ("north", "east", "south", "west", "up", "down")
_FACINGS = (
    ("AUTO", "Auto", "Turn it if the replaced block is known to have a facing, as a furnace has", 0),
    ("NONE", "Never", "The replaced block has no facing", 1),
    ("FOUR", "Four Ways", "The replaced block faces north, east, south or west", 2),
    ("SIX", "Six Ways", "The replaced block can also face up or down", 3),
)


class BlockrigJavaTexture(PropertyGroup):
    """The settings of one image. If it was imported, `name` is its id, or a variable that leads to none."""

    image: PointerProperty(name="Image", description="The image, with its frames below one another", type=Image)
    frame_time: IntProperty(
        name="Frame Time",
        description="How many ticks each frame of a strip lasts. At zero, the image is one still picture",
        default=2,
        min=0,
        soft_max=40,
    )
    interpolate: BoolProperty(name="Fade", description="Let each frame fade into the next")
    imported: StringProperty(description="Its variable, checksum and animation, as JSON", options={"HIDDEN"})


class ModelProperties:
    """This family's part of `BlockrigModel`."""

    game_version: EnumProperty(
        name="Game Version", description="The version of the game whose rules apply", items=VERSIONS, default=DEFAULT
    )
    resource_pack: EnumProperty(name="Pack", description="What is written around the model", items=PACKS)
    replaces: StringProperty(name="Replaces", description="The game's block or item that gets the model, such as stone")
    facing: EnumProperty(name="Facing", description="How the block turns when it is placed", items=_FACINGS)
    particle_image: PointerProperty(
        name="Particles", description="The image that it breaks into. If empty, the most used one is taken", type=Image
    )
    java_textures: CollectionProperty(type=BlockrigJavaTexture)
    in_inventory: PointerProperty(type=BlockrigHold)
    in_frame: PointerProperty(type=BlockrigHold)
    on_head: PointerProperty(type=BlockrigHold)
    on_ground: PointerProperty(type=BlockrigHold)
    on_shelf: PointerProperty(type=BlockrigHold)
    java_model: StringProperty(description="The imported model with what it inherits, as JSON", options={"HIDDEN"})


class ObjectProperties:
    """This family's part of `BlockrigObject`."""

    shade: BoolProperty(name="Shade", description="Darken its sides by the way that they face", default=True)
    light_emission: IntProperty(name="Glow", description="The least light that it is seen in", min=0, max=15)
    tint_index: IntProperty(
        name="Tint",
        description="Which of its tints the game gives it, such as that of grass. -1 is none",
        default=-1,
        min=-1,
    )
    tinted_sides: EnumProperty(
        name="Tinted Sides",
        description="The sides that the game colours",
        items=[(side, side.title(), "", 1 << number) for number, side in enumerate(SIDES)],
        default=set(SIDES),
        options={"ENUM_FLAG"},
    )


CLASSES = (BlockrigJavaTexture,)
