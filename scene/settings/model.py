"""The settings of an armature."""

from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatVectorProperty,
    IntProperty,
    IntVectorProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, Object, PropertyGroup

from ...core.constants import LARGEST_TEXTURE
from ...core.formats.bedrock.choices import DISPLAY_CONTEXTS
from ...core.targets import TARGETS
from .. import compat
from . import epicfight
from .clip import BlockrigClip
from .common import choices, foreign_fields, target_items

WIDE_ROTATIONS = (
    ("split", "Split", "Add keys and keep the whole turn", 0),
    ("error", "Error", "Refuse to export, and name the bone and the frames", 1),
)


_PACKS = (
    ("none", "Model and Clips Only", "No other file of a pack", 0),
    ("entity", "Entity", "A mob or another entity", 1),
    ("item", "Held Item", "An item in the hand. The armature's origin is the grip", 2),
    ("armor", "Armour", "Something worn. Model it where it sits on a humanoid", 3),
    ("block", "Block", "A block. The armature's origin is its bottom centre", 4),
)
JAVA_PACKS = (
    ("none", "Files Only", "Write under assets, with no pack.mcmeta", 0),
    ("resources", "Resource Pack", "What clients read", 1),
    ("data", "Data Pack", "What servers read", 2),
    ("both", "Both", "One pack that serves as either", 3),
)
_CLIP_FORMATS = (
    ("attributes", "Attributes", "Location, rotation and scale. Needs Epic Fight 20.10.1 or later", 0),
    ("matrix", "Matrix", "For older versions. Cannot hold uneven scale", 1),
)


def _display_vector(name: str, low: float, high: float, default: float = 0) -> Any:
    return FloatVectorProperty(name=name, min=low, max=high, default=(default,) * 3, subtype="XYZ")


class BlockrigDisplay(PropertyGroup):
    """How a block is shown as an item in one place, in the game's axes and units."""

    context: EnumProperty(name="Where", items=choices(*DISPLAY_CONTEXTS))
    translation: _display_vector("Translation", -80, 80)
    rotation: _display_vector("Rotation", -360, 360)
    scale: _display_vector("Scale", 0, 4, 1)
    rotation_pivot: _display_vector("Rotation Pivot", -80, 80)
    scale_pivot: _display_vector("Scale Pivot", -80, 80)
    fit_to_frame: BoolProperty(name="Fit to Frame", description="Let the game size it to the slot", default=True)


class BlockrigInput(PropertyGroup):
    """`name` is a query's or a variable's."""

    value: StringProperty(name="Value", description="A number or Molang for the preview. Empty uses the default")


class BlockrigModel(PropertyGroup):
    data_version: IntProperty(default=1, options={"HIDDEN"})
    name: StringProperty(name="Name", description="The model's name in the game. Empty uses the armature's")
    namespace: StringProperty(name="Namespace", description="The pack's namespace. Empty uses the model's name")
    texture_size: IntVectorProperty(
        name="Texture Size",
        description="Width and height in texels. Zero uses the material's image, or else 64",
        size=2,
        min=0,
        max=LARGEST_TEXTURE,
    )
    ignore_transform: BoolProperty(
        name="Ignore Object Transform",
        description="Leave out the armature's own rotation, scale and motion, as for an item held by another rig",
    )
    scene_clips: CollectionProperty(type=BlockrigClip)
    active_action: IntProperty(name="Clip", description="Select to see its settings")
    active_scene_clip: IntProperty(name="Scene Clip", description="Select to see its settings")
    target: EnumProperty(name="Target", items=target_items(TARGETS.values()))
    folder: StringProperty(
        name="Folder",
        description="The pack's folder. Start with // for a path beside this file",
        subtype="DIR_PATH",
        options=compat.relative_path_options(),
    )
    wide_rotations: EnumProperty(
        name="Wide Rotations", description="A turn of 180° or more between two keys", items=WIDE_ROTATIONS
    )
    export_on_save: BoolProperty(name="Export on Save", description="Export whenever this file is saved")
    identifier: StringProperty(name="Identifier", description="The exact id. Empty makes one from the name")
    world_origin: BoolProperty(name="World Origin", description="The origin is the world's, not the armature's")
    is_from_mcblend: BoolProperty(options={"HIDDEN"})
    rest_action: PointerProperty(
        name="Rest Pose", description="Export this action's pose at frame 0 as the rest pose", type=Action
    )
    molang_inputs: CollectionProperty(type=BlockrigInput)
    molang_script: StringProperty(name="Script", description="Molang that sets variables before each preview frame")
    foreign: foreign_fields()

    pack: EnumProperty(name="Pack", description="What the rest of the pack makes of the model", items=_PACKS)
    game_id: StringProperty(
        name="Id", description="Of the entity, item or block. minecraft:pig restyles the game's own"
    )
    imported_entity: StringProperty(description="The definition that it came with, as JSON", options={"HIDDEN"})
    display_name: StringProperty(name="Display Name", description="What players read. Empty uses the model's name")
    material: StringProperty(name="Material", description="The game's material, such as entity_alphablend")
    behavior_pack: BoolProperty(
        name="Behaviour Pack", description="Write one beside the folder, so that this can be summoned or given"
    )
    archive: BoolProperty(name="Archive", description="Also write the pack as one file, beside the folder")
    as_modelled: BoolProperty(
        name="Attach as Modelled", description="Add no bindings and move nothing, as for an imported attachable"
    )
    armor_slot: EnumProperty(name="Slot", items=choices("auto", "helmet", "chestplate", "leggings", "boots"))
    variant_of: PointerProperty(
        name="Variant Of", description="The armature whose entity shows this model instead at times", type=Object
    )
    variant_condition: StringProperty(name="Show When", description="Molang, such as q.is_baby")
    displays: CollectionProperty(type=BlockrigDisplay)
    uses_equipment: BoolProperty(name="Holds or Wears Things", description="Warn about equipment that will not show")
    enable_attachables: BoolProperty(
        name="Enable Attachables", description="Draw armour, and items that have a model of their own", default=True
    )
    hide_armor: BoolProperty(name="Hide Armour", description="Draw no attachable in the armour slots")
    held_item_ignores_lighting: BoolProperty(
        name="Held Item Ignores Lighting", description="Ordinary items in its hands are at full brightness"
    )
    geckolib_5: BoolProperty(
        name="GeckoLib 5 Folders", description="Write into geckolib/models and geckolib/animations"
    )

    java_pack: EnumProperty(name="Pack", items=JAVA_PACKS)
    clip_format: EnumProperty(name="Format", items=_CLIP_FORMATS)
    look: PointerProperty(type=epicfight.BlockrigLook)
    joint_masks: CollectionProperty(type=epicfight.BlockrigMask)
    tiedup_items: CollectionProperty(type=epicfight.BlockrigItem)
    living_motions: CollectionProperty(type=epicfight.BlockrigMotion)
