"""The settings that only Bedrock and GeckoLib use."""

from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Image, Object, PropertyGroup

from ....core.formats.bedrock.choices import DISPLAY_CONTEXTS
from ..common import BlockrigBoneName, enum_items
from . import states
from .events import BlockrigEvent
from .gear import BlockrigHold, GearProperties
from .mob import BlockrigDrop, MobProperties

__all__ = ["BlockrigEvent"]

_PACK_KINDS = (
    ("none", "Model and Clips Only", "Write none of the other files of a pack", 0),
    ("entity", "Entity", "A mob or another entity", 1),
    ("item", "Held Item", "An item in the hand. The armature's origin is the grip", 2),
    ("armor", "Armour", "Something worn. Model it where it sits on a humanoid", 3),
    ("block", "Block", "A block. The armature's origin is its bottom centre", 4),
)
_CHANNELS = (
    ("rotation", "Rotation", "In degrees", 0),
    ("position", "Position", "In pixels", 1),
    ("scale", "Scale", "", 2),
)
_MOLANG_DIALECTS = (
    ("BEDROCK", "Bedrock", "Molang as Mojang documents it", 0),
    ("GECKOLIB", "GeckoLib", "Molang as GeckoLib reads it, with % and ^ and the queries of your mod", 1),
)
_VIEWS = (
    ("AUTO", "By Name", "First or third person if the clip's name says so, and otherwise both", 0),
    ("BOTH", "Both", "", 1),
    ("FIRST", "First Person", "", 2),
    ("THIRD", "Third Person", "", 3),
)


class BlockrigExpression(PropertyGroup):
    """The Molang that drives one channel of one bone.

    The channel's keys only preview it, and the Molang is exported. Once the user edits the keys, they are exported.
    """

    bone: StringProperty(name="Bone", description="The bone that the Molang moves")
    channel: EnumProperty(name="Channel", description="What the Molang changes", items=_CHANNELS)
    x: StringProperty(name="X", description="Molang or a number, in the game's axes and units")
    y: StringProperty(name="Y", description="Molang or a number, in the game's axes and units")
    z: StringProperty(name="Z", description="Molang or a number, in the game's axes and units")
    imported: StringProperty(description="The channel's JSON in the imported file", options={"HIDDEN"})
    previewed: StringProperty(description="The JSON that the preview's keys were made from", options={"HIDDEN"})
    fingerprint: StringProperty(description="A hash of the preview's keys, which shows an edit", options={"HIDDEN"})


class BlockrigInput(PropertyGroup):
    """The value that a Molang preview gives to a query or a variable. `name` is the query's or variable's full name."""

    value: StringProperty(name="Value", description="A number or Molang for the preview. If empty, the default is used")


class BlockrigImportedTexture(PropertyGroup):
    """An image that was imported with a model. `name` is the path by which its pack names it."""

    image: PointerProperty(description="The image that was imported", type=Image)
    suffix: StringProperty(description="The suffix of the file that it was read from")
    file_digest: StringProperty(description="The checksum of that file")
    paint_digest: StringProperty(description="The checksum of its pixels as they were imported")


def _display_vector(name: str, description: str, low: float, high: float, default: float = 0) -> Any:
    return FloatVectorProperty(
        name=name, description=description, min=low, max=high, default=(default, default, default), subtype="XYZ"
    )


class BlockrigDisplay(PropertyGroup):
    """The transform with which a block is shown as an item in one place, in the game's axes and units."""

    context: EnumProperty(name="Where", description="The display slot", items=enum_items(*DISPLAY_CONTEXTS))
    translation: _display_vector("Translation", "How far the model is moved in this slot, in pixels", -80, 80)
    rotation: _display_vector("Rotation", "How far the model is rotated in this slot, in degrees", -360, 360)
    scale: _display_vector("Scale", "How large the model is in this slot", 0, 4, default=1)
    rotation_pivot: _display_vector("Rotation Pivot", "The point that the model is rotated about", -80, 80)
    scale_pivot: _display_vector("Scale Pivot", "The point that the model is scaled from", -80, 80)
    fit_to_frame: BoolProperty(name="Fit to Frame", description="Let the game size the item to its slot", default=True)


class ClipProperties:
    """This family's part of `BlockrigClip`."""

    condition: StringProperty(
        name="Play When",
        description=(
            "The Molang condition under which a pack plays this clip, such as q.is_sitting, or 1 for always. "
            "If empty, the clip's role decides"
        ),
    )
    stride: FloatProperty(
        name="Stride",
        description="How many blocks the mob covers in one round of this clip. At zero, it is measured from the feet",
        min=0,
        max=1000,
        soft_max=8,
    )
    view: EnumProperty(name="View", description="The view in which a held item plays this clip", items=_VIEWS)

    # The Playback section
    override_previous_animation: BoolProperty(
        name="Override Previous", description="Reset the keyed bones to rest before this clip applies"
    )
    anim_time_update: StringProperty(name="Time Update", description="Molang that gives the clip's time in seconds")
    blend_weight: StringProperty(name="Blend Weight", description="Molang for how strongly the clip applies")
    start_delay: StringProperty(name="Start Delay", description="Molang for the seconds before the clip first plays")
    loop_delay: StringProperty(name="Loop Delay", description="Molang for the seconds between repeats")
    relative_to_entity: CollectionProperty(type=BlockrigBoneName)

    # The Events and Molang sections
    events: CollectionProperty(type=BlockrigEvent)
    expressions: CollectionProperty(type=BlockrigExpression)
    written_for: EnumProperty(
        name="Written For",
        description="Whose rules this clip's Molang follows. An export for the other one translates it",
        items=_MOLANG_DIALECTS,
    )
    endless: BoolProperty(name="Endless", description="Export the clip without a length. Its frames are only a preview")


class ModelProperties(MobProperties, GearProperties):
    """This family's part of `BlockrigModel`."""

    # The Preview Inputs section of the Clips panel
    molang_inputs: CollectionProperty(type=BlockrigInput)
    molang_script: StringProperty(name="Script", description="Molang that sets variables before each preview frame")

    # The Pack panel
    pack: EnumProperty(name="Pack", description="What the model becomes in the game", items=_PACK_KINDS)
    game_id: StringProperty(
        name="Id",
        description="The id of the entity, item or block. An id such as minecraft:pig restyles the game's own",
    )
    creator: StringProperty(
        name="Creator Prefix",
        description=(
            "Your short name and the project's, such as acme_farm. It goes before every id and into the texture "
            "folders, so that the pack can be used beside any other"
        ),
    )
    imported_entity: StringProperty(description="The imported client entity or attachable, as JSON", options={"HIDDEN"})
    imported_parts: StringProperty(
        description="The ids of what was imported, and the entity's other files, as JSON", options={"HIDDEN"}
    )
    imported_textures: CollectionProperty(type=BlockrigImportedTexture, options={"HIDDEN"})
    material: StringProperty(name="Material", description="The game's material, such as entity_alphablend")
    behavior_pack: BoolProperty(
        name="Behaviour Pack",
        description="Also write a behaviour pack beside the folder, so that the model can be summoned or given",
    )
    as_modelled: BoolProperty(
        name="Attach as Modelled", description="Add no bindings and move nothing, as for an imported attachable"
    )
    armor_slot: EnumProperty(
        name="Slot",
        description="Where it is worn. On Auto, its name, its bones and its height decide",
        items=enum_items("auto", "helmet", "chestplate", "leggings", "boots", "set"),
    )
    variant_of: PointerProperty(
        name="Variant Of",
        description="The armature of the entity that shows this model in place of its own while Show When is true",
        type=Object,
    )
    variant_condition: StringProperty(
        name="Show When", description="The Molang condition under which this variant shows, such as q.is_baby"
    )
    faces_player: BoolProperty(name="Faces the Player", description="Turn the block's front to whoever places it")
    displays: CollectionProperty(type=BlockrigDisplay)
    geckolib_5: BoolProperty(
        name="GeckoLib 5 Folders", description="Write into geckolib/models and geckolib/animations"
    )
    default_folders: BoolProperty(
        name="Default Folders",
        description="Use the subfolder where GeckoLib's defaulted models look: entity, item, item/armor or block",
    )

    # The States panel
    state_graphs: CollectionProperty(type=states.BlockrigGraphUse)
    active_graph: IntProperty(name="Graph", description="Select a graph to edit it")
    plays_roles: BoolProperty(
        name="Play Clips by Role", description="Let its role decide for each clip that no graph plays", default=True
    )

    # The Equipment panel
    uses_equipment: BoolProperty(name="Holds or Wears Things", description="Warn about equipment that will not show")
    enable_attachables: BoolProperty(
        name="Enable Attachables", description="Draw armour, and items that have a model of their own", default=True
    )
    hide_armor: BoolProperty(name="Hide Armour", description="Draw no attachable in the armour slots")
    held_item_ignores_lighting: BoolProperty(
        name="Held Item Ignores Lighting", description="Draw ordinary items in the entity's hands at full brightness"
    )


class ObjectProperties:
    """This family's part of `BlockrigObject`."""

    armor_piece: EnumProperty(
        name="Piece",
        description="The piece of the set that this belongs to. On Auto, its name, its bone and its height decide",
        items=enum_items("auto", "helmet", "chestplate", "leggings", "boots"),
    )


class BoneProperties:
    """This family's part of `BlockrigBone`."""

    binding: StringProperty(
        name="Binding", description="The bone of the holder that this bone follows, as a name or as Molang"
    )
    material: StringProperty(name="Material", description="The game's material that a pack gives to this bone's cubes")
    is_head: BoolProperty(name="Is the Head", description="A mob turns this bone towards what it looks at")


CLASSES = (
    BlockrigEvent,
    BlockrigExpression,
    BlockrigInput,
    BlockrigDisplay,
    BlockrigImportedTexture,
    BlockrigDrop,
    BlockrigHold,
    *states.CLASSES,
)
