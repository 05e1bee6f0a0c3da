"""The settings that only Epic Fight and TiedUp use."""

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
from bpy.types import Action, Object, PropertyGroup

from ....core.formats.epicfight.choices import COLLIDERS, EVENT_ACTIONS, EVENT_SIDES, LAYERS, PRIORITIES, SIMPLE_KEYS
from ..common import BlockrigBoneName, enum_items
from . import combat

JAVA_PACKS = (
    ("none", "Files Only", "Write under assets, with no pack.mcmeta", 0),
    ("resources", "Resource Pack", "The files that clients read", 1),
    ("data", "Data Pack", "The files that servers read", 2),
    ("both", "Both", "One pack that serves as either", 3),
)
_CLIP_FORMATS = (
    ("attributes", "Attributes", "Location, rotation and scale. Needs Epic Fight 20.10.1 or later", 0),
    ("matrix", "Matrix", "For older versions. Cannot hold uneven scale", 1),
)
CLIP_CLASSES = (
    ("STATIC", "Static", "A pose or a loop at a fixed pace", 0),
    ("MOVEMENT", "Movement", "A gait that follows the entity's speed (TiedUp)", 1),
    ("ACTION", "Action", "A clip that plays once and can move the entity", 2),
    ("IMPORTED", "As Imported", "Any other class, with the constructor from the imported file", 3),
    ("HIT", "Hit", "A flinch", 4),
    ("LONG_HIT", "Long Hit", "A stagger that can move the entity", 5),
    ("KNOCKDOWN", "Knockdown", "A fall from a hit", 6),
    ("ATTACK", "Attack", "A strike, with phases", 7),
    ("BASIC_ATTACK", "Combo Attack", "A strike of a weapon's combo", 8),
    ("DASH_ATTACK", "Dash Attack", "A strike from a sprint", 9),
    ("AIR_SLASH", "Air Slash", "A strike from a jump", 10),
)
_EVENT_TIMINGS = (
    ("MARKER", "At a Marker", "Once, at every marker of this name", 0),
    ("WINDOW", "Between Markers", "On every tick between the two markers", 1),
    ("BEGIN", "On Begin", "", 2),
    ("END", "On End", "", 3),
)
_BINDING_ROLES = (
    ("FULL_BODY", "Full Body", "Replace the living motion", 0),
    ("OVERLAY", "Overlay", "Drive some joints, and leave the others to the living motion", 1),
    ("on_equip", "On Equip", "Play once when the item is put on", 2),
    ("on_unequip", "On Unequip", "Play once when the item is taken off", 3),
)
_SOUND_CATEGORIES = (
    "neutral",
    "master",
    "music",
    "record",
    "weather",
    "block",
    "hostile",
    "player",
    "ambient",
    "voice",
)


def _marker_name(label: str, description: str = "") -> Any:
    """Return a property that gives a time by naming one of the clip's markers."""
    tooltip = "The name of a marker"
    if description:
        tooltip += f". {description}"
    return StringProperty(name=label, description=tooltip)


def _item_name() -> Any:
    return StringProperty(name="Item", description="If empty, the model's first item is used")


def _hand() -> Any:
    return EnumProperty(
        name="Hand", description="The hand that holds the weapon", items=enum_items("MAIN_HAND", "OFF_HAND")
    )


class BlockrigPhase(PropertyGroup):
    """One hit of an attack: six times, and the collider that strikes."""

    start: _marker_name("Start", "If empty, this phase starts where the one before it ends")
    antic: _marker_name("Anticipation", "If empty, the marker of Hit Starts is used")
    pre_delay: _marker_name("Hit Starts")
    contact: _marker_name("Hit Ends")
    recovery: _marker_name("Recovery", "From here the next action can start. If empty, the phase's end is used")
    end: _marker_name("End", "If empty, this phase lasts until the next one, or until the clip ends")
    hand: _hand()
    joint: StringProperty(
        name="Joint", description="The joint that carries the collider. If empty, the hand's Tool joint is used"
    )
    collider: StringProperty(
        name="Collider", description="A preset such as epicfight:sword. If empty, the weapon's collider is used"
    )
    box_size: FloatVectorProperty(
        name="Box Size", description="The size of a box that replaces the preset collider, in the game's axes", min=0
    )
    box_center: FloatVectorProperty(
        name="Box Centre", description="The middle of the hit box, in blocks from the joint"
    )
    box_count: IntProperty(name="Boxes", description="How many boxes follow the swing within a tick", default=1, min=1)


class BlockrigValue(PropertyGroup):
    """One entry of a clip's Properties. Its `key` decides whether `flag` or `number` holds the value."""

    key: EnumProperty(name="Property", description="The property of the clip", items=enum_items(*SIMPLE_KEYS))
    flag: BoolProperty(name="On", description="Switch the property on", default=True)
    number: FloatProperty(name="Value", description="The property's value", default=1)


class BlockrigNudge(PropertyGroup):
    """A constant rotation or translation that TiedUp adds to one joint while the clip plays."""

    kind: EnumProperty(name="Kind", description="How the joint is moved", items=enum_items("rotation", "translation"))
    joint: StringProperty(name="Joint", description="The joint to move")
    amount: FloatVectorProperty(name="Amount", description="Pitch, yaw and roll in degrees, or x, y and z in blocks")


class BlockrigTrigger(PropertyGroup):
    """An event of a TiedUp clip. Its `action` decides which of the later settings apply."""

    when: EnumProperty(name="When", description="The moment of the clip at which it happens", items=_EVENT_TIMINGS)
    marker: _marker_name("Marker")
    end_marker: _marker_name("Until", "If empty, the clip's end is used")
    side: EnumProperty(
        name="Side",
        description="Whether it happens on the client, on the server or on both",
        items=enum_items(*EVENT_SIDES),
    )
    action: EnumProperty(name="Action", description="What happens", items=enum_items(*EVENT_ACTIONS))
    game_id: StringProperty(name="Id", description="The id of the sound, particle or effect, such as minecraft:smoke")
    volume: FloatProperty(name="Volume", description="How loud the sound is", default=1, min=0)
    pitch: FloatProperty(
        name="Pitch", description="How high the sound is. At 2, it is an octave higher", default=1, min=0
    )
    category: EnumProperty(
        name="Category", description="The volume slider of the game that applies", items=enum_items(*_SOUND_CATEGORIES)
    )
    at: StringProperty(name="At", description="This is written as it is. TiedUp's guide does not say what it takes")
    count: IntProperty(name="Count", description="The number of particles", default=1, min=0)
    speed: FloatProperty(name="Speed", description="How fast the particles fly")
    offset: FloatVectorProperty(name="Offset", description="In blocks, along the game's axes", subtype="XYZ")
    duration_ticks: IntProperty(
        name="Ticks", description="How long the effect lasts. A second has 20 ticks", default=20, min=0
    )
    amplifier: IntProperty(name="Amplifier", description="The effect's level, from 0", min=0)
    ambient: BoolProperty(name="Ambient", description="Show fainter particles, as a beacon's effects do")
    show_particles: BoolProperty(name="Show Particles", description="Show the effect's particles", default=True)
    show_icon: BoolProperty(name="Show Icon", description="Show the effect's icon on the screen", default=True)
    amount: FloatProperty(name="Damage", description="The damage, in half hearts", default=1, min=0)
    source: StringProperty(name="Source", description="The kind of damage. If empty, it is GENERIC")


class BlockrigMaskUse(PropertyGroup):
    """Limits a clip's layer to the joints of a mask during a living motion."""

    motion: StringProperty(name="During", description="A living motion, or ALL", default="ALL")
    mask: StringProperty(name="Mask", description="One of the model's Joint Masks, or a built-in mask such as arms")


class BlockrigTrail(PropertyGroup):
    """A ribbon that a joint draws behind it between two markers, such as that of a swung weapon."""

    marker: _marker_name("From", "If empty, the clip's start is used")
    end_marker: _marker_name("Until", "If empty, the clip's end is used")
    joint: StringProperty(name="Joint", description="The joint that the trail follows", default="Tool_R")
    hand: _hand()
    own_look: BoolProperty(
        name="Own Look", description="Set the trail's colour and size here. If off, the item in the chosen hand decides"
    )
    color: FloatVectorProperty(
        name="Colour", description="The trail's colour", subtype="COLOR_GAMMA", default=(1, 1, 1), min=0, max=1
    )
    begin_pos: FloatVectorProperty(name="Inner End", description="The offset from the joint, in blocks")
    end_pos: FloatVectorProperty(
        name="Outer End", description="The offset from the joint, in blocks", default=(0, 0, -1)
    )
    lifetime: IntProperty(name="Lifetime", description="In ticks", default=4, min=1)
    interpolations: IntProperty(
        name="Smoothness",
        description="The number of steps that the trail is drawn with between two ticks",
        default=4,
        min=1,
    )
    fade_time: FloatProperty(name="Fade Time", description="In seconds. At 0, the game decides", min=0)
    texture_path: StringProperty(name="Texture", description="The id of the trail's texture")
    particle_type: StringProperty(name="Particle", description="The id of the particle that draws the trail")


class BlockrigBinding(PropertyGroup):
    """Says when a TiedUp item plays the clip. An overlay drives `joints`, or if that is empty the joints it moves."""

    role: EnumProperty(name="As", description="How the item uses this clip", items=_BINDING_ROLES)
    motion: StringProperty(name="Motion", description="A living motion, such as IDLE, or one of yours", default="IDLE")
    item: _item_name()
    joints: CollectionProperty(type=BlockrigBoneName)


class BlockrigFirstPerson(PropertyGroup):
    """What the player sees in the first-person view while the clip plays."""

    action: PointerProperty(
        name="Clip", description="The action that the player sees in place of this clip", type=Action
    )
    camera: PointerProperty(
        name="Camera", description="An object whose motion is added to the player's view", type=Object
    )
    root: EnumProperty(
        name="Fixed To",
        description="What the first-person model moves along with",
        items=enum_items("default", "camera", "world"),
    )
    visible_parts: StringProperty(
        name="Visible", description="The parts to show, such as rightArm, leftArm. If empty, the arms show"
    )
    limit_view: BoolProperty(
        name="Limit View", description="Let the player look around only so far while the clip plays"
    )
    pitch_range: FloatVectorProperty(
        name="Pitch", description="How far the player can look up and down, in degrees", size=2, default=(-90, 90)
    )
    yaw_range: FloatVectorProperty(
        name="Yaw", description="How far the player can look to each side, in degrees", size=2, default=(-90, 90)
    )
    sync_frame: BoolProperty(name="Sync Frame", description="Follow the main clip's elapsed time")


class _LayerProperties:
    layer: EnumProperty(
        name="Layer",
        description="Whether the clip plays on the whole body, or over another clip",
        items=enum_items("default", *LAYERS),
    )
    priority: EnumProperty(
        name="Priority",
        description="Of two clips that move one joint, the one with the higher priority wins",
        items=enum_items("default", *PRIORITIES),
    )
    masks: CollectionProperty(type=BlockrigMaskUse)


class BlockrigLayerHalf(PropertyGroup, _LayerProperties):
    """The upper half of a multilayer."""


class BlockrigLayer(PropertyGroup, _LayerProperties):
    """How a clip combines with the others that play, and its trails. These go into the clip's layer file."""

    is_multilayer: BoolProperty(name="Multilayer", description="Give the clip a base half and a composite half")
    composite: PointerProperty(type=BlockrigLayerHalf)
    trails: CollectionProperty(type=BlockrigTrail)


class BlockrigMarkerTime(PropertyGroup):
    """The exact time that an import found for the marker `name`. It counts while that marker stays on `frame`."""

    frame: IntProperty(description="The frame of the marker")
    offset: FloatProperty(description="How many frames after the marker the time is")
    is_late: BoolProperty(description="Whether it was after the end of the imported clip")


class BlockrigMaskJoint(PropertyGroup):
    """One joint of a mask. Its `name` is the name of the bone."""

    keep_child_locrot: BoolProperty(
        name="Keep Children", description="The joint's children keep the pose of the layer below"
    )


class BlockrigMask(PropertyGroup):
    """A named set of joints that a clip's layer can be limited to."""

    joints: CollectionProperty(type=BlockrigMaskJoint)
    imported: combat.imported_files()


class BlockrigItem(PropertyGroup):
    """A TiedUp item. Its type, display name, model and regions are written only into a new item file."""

    type: StringProperty(
        name="Type", description="The kind of item, as the mod calls it", default="tiedup:bondage_item"
    )
    display_name: StringProperty(name="Shown As", description="The name that players see")
    model: StringProperty(name="Model", description="The id of the item's .glb, such as mypack:models/gltf/bell.glb")
    regions: StringProperty(name="Regions", description="The regions of the body, such as TORSO, ARMS")
    pose_priority: IntProperty(
        name="Pose Priority",
        description="In the preview, a joint that several items overlay follows the item with the highest priority",
    )
    imported: combat.imported_files()


class BlockrigMotion(PropertyGroup):
    """A living motion that the pack adds to those of TiedUp."""

    description: StringProperty(
        name="Description", description="The text for the game's log. If empty, the name is used"
    )
    category: StringProperty(name="Category", description="The group that the mod lists this motion under")
    imported: combat.imported_files()


class BlockrigLook(PropertyGroup):
    """The render properties of a mesh, or of the whole model."""

    texture_path: StringProperty(name="Texture", description="An id, such as mypack:textures/entity/a.png")
    transparent: BoolProperty(name="Transparent", description="Draw see-through texels as such")
    color: FloatVectorProperty(
        name="Tint",
        description="A colour that the texture is multiplied by",
        subtype="COLOR_GAMMA",
        default=(1, 1, 1),
        min=0,
        max=1,
    )


class BlockrigCloth(PropertyGroup):
    """How the game simulates a mesh as cloth. A mesh is cloth only if it has a pin group."""

    pin_group: StringProperty(
        name="Pin Group",
        description='The vertex group that pins this mesh, which makes it cloth. If empty, a group named "pin" is used',
    )
    item: _item_name()
    joint: StringProperty(
        name="Joint", description="The cloth's frame of reference. If empty, the joint that holds the pins is used"
    )
    collider: EnumProperty(
        name="Collider", description="The shapes that the cloth cannot pass through", items=enum_items(*COLLIDERS)
    )
    softness: FloatProperty(
        name="Softness", description="How easily the cloth folds. At 0, it is stiff", default=1, min=0
    )
    particle_mass: FloatProperty(
        name="Mass",
        description="The mass of each vertex. Heavier cloth follows the body more slowly",
        default=0.16,
        min=0.001,
    )
    self_collision: FloatProperty(
        name="Margin",
        description="The distance that the particles keep from each other, in blocks",
        default=0.05,
        min=0,
    )
    gravity: FloatProperty(
        name="Gravity", description="TiedUp reads this value but ignores it. At 0, it is not written"
    )


class ClipProperties:
    """This family's part of `BlockrigClip`."""

    clip_class: EnumProperty(
        name="Class", description="The kind of animation that the mod makes of this clip", items=CLIP_CLASSES
    )
    transition: FloatProperty(
        name="Transition", description="The seconds that the clip takes to blend in", default=0.15, min=0, max=60
    )
    input_lock: FloatProperty(
        name="Input Lock",
        description="The seconds for which an Action clip locks the player's input. If negative, its length is used",
        default=-1,
        min=-1,
        max=3600,
    )
    overlay: BoolProperty(name="Overlay", description="Write every keyed joint, even one that stays at rest")
    imported_command: StringProperty(
        name="Constructor", description="The imported constructor. An export puts the clip's id into it"
    )

    # The Properties section
    property_values: CollectionProperty(type=BlockrigValue)
    nudges: CollectionProperty(type=BlockrigNudge)
    play_speed: FloatProperty(name="Speed", description="The factor by which the clip plays faster", default=1, min=0)
    loop_start: _marker_name("Repeat From", "The clip repeats between this marker and that of Repeat Until")
    loop_end: _marker_name("Repeat Until")
    properties_json: StringProperty(name="Others", description="Further properties, as a JSON object")

    # The other sections. The panel calls the triggers Events.
    triggers: CollectionProperty(type=BlockrigTrigger)
    phases: CollectionProperty(type=BlockrigPhase)
    bindings: CollectionProperty(type=BlockrigBinding)
    layer: PointerProperty(
        description="Whether the clip plays on the whole body, or over another clip", type=BlockrigLayer
    )
    first_person: PointerProperty(type=BlockrigFirstPerson)
    marker_times: CollectionProperty(type=BlockrigMarkerTime)


class ModelProperties(combat.CombatProperties):
    """This family's part of `BlockrigModel`."""

    java_pack: EnumProperty(name="Pack", description="The kind of pack to write", items=JAVA_PACKS)
    clip_format: EnumProperty(name="Format", description="How the keys are written", items=_CLIP_FORMATS)
    mesh_id: StringProperty(description="The id of the file that the armature was imported from", options={"HIDDEN"})
    look: PointerProperty(type=BlockrigLook)
    joint_masks: CollectionProperty(type=BlockrigMask)
    tiedup_items: CollectionProperty(type=BlockrigItem)
    living_motions: CollectionProperty(type=BlockrigMotion)


class ObjectProperties:
    """This family's part of `BlockrigObject`."""

    preview_only: BoolProperty(name="Preview Only", description="Leave this object out of the exported mesh")
    held_copy_of: PointerProperty(
        description="The model that Fit to Weapon has copied this mesh from", type=Object, options={"HIDDEN"}
    )
    look: PointerProperty(type=BlockrigLook)
    cloth: PointerProperty(type=BlockrigCloth)
    worn_as: combat.worn_as()


CLASSES = (
    BlockrigPhase,
    BlockrigValue,
    BlockrigNudge,
    BlockrigTrigger,
    BlockrigMaskUse,
    BlockrigTrail,
    BlockrigBinding,
    BlockrigFirstPerson,
    BlockrigLayerHalf,
    BlockrigLayer,
    BlockrigMarkerTime,
    BlockrigMaskJoint,
    BlockrigMask,
    BlockrigItem,
    BlockrigMotion,
    BlockrigLook,
    BlockrigCloth,
    *combat.CLASSES,
)
