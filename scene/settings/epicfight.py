"""The lists and groups of settings that only Epic Fight and TiedUp have."""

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

from ...core.formats.epicfight.choices import COLLIDERS, EVENT_ACTIONS, EVENT_SIDES, LAYERS, PRIORITIES, SIMPLE_KEYS
from .common import BlockrigBoneName, choices

_WHEN = (
    ("MARKER", "At a Marker", "Once, at every marker of this name", 0),
    ("WINDOW", "Between Markers", "On every tick of that stretch", 1),
    ("BEGIN", "On Begin", "", 2),
    ("END", "On End", "", 3),
)
_ROLES = (
    ("FULL_BODY", "Full Body", "Replace the motion", 0),
    ("OVERLAY", "Overlay", "Drive some joints, and leave the others to the motion", 1),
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


def marker(name: str, description: str = "") -> Any:
    return StringProperty(name=name, description=f"A marker's name. {description}".rstrip(". "))


def _item() -> Any:
    return StringProperty(name="Item", description="Empty uses the model's first item")


def _hand() -> Any:
    return EnumProperty(name="Hand", items=choices("MAIN_HAND", "OFF_HAND"))


class BlockrigPhase(PropertyGroup):
    start: marker("Start", "Empty is where the phase before ends")
    antic: marker("Anticipation", "Empty is where the hit starts")
    pre_delay: marker("Hit Starts")
    contact: marker("Hit Ends")
    recovery: marker("Recovery", "From here the next action can start. Empty is the phase's end")
    end: marker("End", "Empty is where the next phase or the clip's end comes")
    hand: _hand()
    joint: StringProperty(name="Joint", description="What carries the collider. Empty uses the hand's Tool joint")
    collider: StringProperty(name="Collider", description="A preset such as epicfight:sword. Empty uses the weapon's")
    box_size: FloatVectorProperty(name="Box Size", description="In place of a preset, in the game's axes", min=0)
    box_center: FloatVectorProperty(name="Box Centre")
    box_count: IntProperty(name="Boxes", description="How many follow the swing within a tick", default=1, min=1)


class BlockrigValue(PropertyGroup):
    """A property that is a flag or a number."""

    key: EnumProperty(name="Property", items=choices(*SIMPLE_KEYS))
    flag: BoolProperty(name="On", default=True)
    number: FloatProperty(name="Value", default=1)


class BlockrigNudge(PropertyGroup):
    kind: EnumProperty(name="Kind", items=choices("rotation", "translation"))
    joint: StringProperty(name="Joint")
    amount: FloatVectorProperty(name="Amount", description="Pitch, yaw and roll in degrees, or x, y and z in blocks")


class BlockrigTrigger(PropertyGroup):
    when: EnumProperty(name="When", items=_WHEN)
    marker: marker("Marker")
    end_marker: marker("Until", "Empty is the clip's end")
    side: EnumProperty(name="Side", items=choices(*EVENT_SIDES))
    action: EnumProperty(name="Action", items=choices(*EVENT_ACTIONS))
    game_id: StringProperty(name="Id", description="Of the sound, particle or effect, such as minecraft:smoke")
    volume: FloatProperty(name="Volume", default=1, min=0)
    pitch: FloatProperty(name="Pitch", default=1, min=0)
    category: EnumProperty(name="Category", items=choices(*_SOUND_CATEGORIES))
    at: StringProperty(name="At", description="Written as it is; TiedUp's guide does not say what it takes")
    count: IntProperty(name="Count", default=1, min=0)
    speed: FloatProperty(name="Speed")
    offset: FloatVectorProperty(name="Offset", description="Blocks, in the game's axes", subtype="XYZ")
    duration_ticks: IntProperty(name="Ticks", default=20, min=0)
    amplifier: IntProperty(name="Amplifier", min=0)
    ambient: BoolProperty(name="Ambient")
    show_particles: BoolProperty(name="Show Particles", default=True)
    show_icon: BoolProperty(name="Show Icon", default=True)
    amount: FloatProperty(name="Damage", default=1, min=0)
    source: StringProperty(name="Source", description="Empty is GENERIC")


class BlockrigMaskUse(PropertyGroup):
    motion: StringProperty(name="During", description="A living motion, or ALL", default="ALL")
    mask: StringProperty(name="Mask", description="One of the model's, or a built-in one such as arms")


class BlockrigTrail(PropertyGroup):
    marker: marker("From", "Empty is the clip's start")
    end_marker: marker("Until", "Empty is the clip's end")
    joint: StringProperty(name="Joint", default="Tool_R")
    hand: _hand()
    own_look: BoolProperty(name="Own Look", description="Otherwise the item in that hand decides")
    color: FloatVectorProperty(name="Colour", subtype="COLOR_GAMMA", default=(1, 1, 1), min=0, max=1)
    begin_pos: FloatVectorProperty(name="Inner End", description="Blocks from the joint")
    end_pos: FloatVectorProperty(name="Outer End", description="Blocks from the joint", default=(0, 0, -1))
    lifetime: IntProperty(name="Lifetime", description="Ticks", default=4, min=1)
    interpolations: IntProperty(name="Smoothness", default=4, min=1)
    fade_time: FloatProperty(name="Fade Time", description="Seconds; 0 leaves it to the game", min=0)
    texture_path: StringProperty(name="Texture")
    particle_type: StringProperty(name="Particle")


class BlockrigBinding(PropertyGroup):
    role: EnumProperty(name="As", items=_ROLES)
    motion: StringProperty(name="Motion", description="A living motion, such as IDLE, or one of yours", default="IDLE")
    item: _item()
    joints: CollectionProperty(type=BlockrigBoneName)


class BlockrigFirstPerson(PropertyGroup):
    action: PointerProperty(name="Clip", description="What the player sees instead", type=Action)
    camera: PointerProperty(name="Camera", description="Its motion is added to the player's view", type=Object)
    root: EnumProperty(name="Fixed To", items=choices("default", "camera", "world"))
    visible_parts: StringProperty(name="Visible", description="Parts, such as rightArm, leftArm. Empty shows the arms")
    limit_view: BoolProperty(name="Limit View")
    pitch_range: FloatVectorProperty(name="Pitch", size=2, default=(-90, 90))
    yaw_range: FloatVectorProperty(name="Yaw", size=2, default=(-90, 90))
    sync_frame: BoolProperty(name="Sync Frame", description="Follow the main clip's elapsed time")


class BlockrigLayer(PropertyGroup):
    layer: EnumProperty(name="Layer", items=choices("default", *LAYERS))
    priority: EnumProperty(name="Priority", items=choices("default", *PRIORITIES))
    masks: CollectionProperty(type=BlockrigMaskUse)
    trails: CollectionProperty(type=BlockrigTrail)


class BlockrigMaskJoint(PropertyGroup):
    keep_child_locrot: BoolProperty(name="Keep Children", description="Its children keep the lower layer's pose")


class BlockrigMask(PropertyGroup):
    joints: CollectionProperty(type=BlockrigMaskJoint)


class BlockrigItem(PropertyGroup):
    """The type, name, model and regions are for an item file that Blockrig creates."""

    type: StringProperty(name="Type", default="tiedup:bondage_item")
    display_name: StringProperty(name="Shown As")
    model: StringProperty(name="Model", description="The id of its .glb, such as mypack:models/gltf/bell.glb")
    regions: StringProperty(name="Regions", description="Such as TORSO, ARMS")
    pose_priority: IntProperty(name="Pose Priority", description="For the preview: the higher takes a contested joint")


class BlockrigMotion(PropertyGroup):
    description: StringProperty(name="Description", description="For the game's log. Empty uses the name")
    category: StringProperty(name="Category")


class BlockrigLook(PropertyGroup):
    texture_path: StringProperty(name="Texture", description="An id, such as mypack:textures/entity/a.png")
    transparent: BoolProperty(name="Transparent")
    color: FloatVectorProperty(name="Tint", subtype="COLOR_GAMMA", default=(1, 1, 1), min=0, max=1)


class BlockrigCloth(PropertyGroup):
    pin_group: StringProperty(name="Pin Group", description='Makes this cloth. Empty uses a group named "pin"')
    item: _item()
    joint: StringProperty(name="Joint", description="Its frame of reference. Empty uses the one that holds the pins")
    collider: EnumProperty(name="Collider", items=choices(*COLLIDERS))
    softness: FloatProperty(name="Softness", description="How easily it folds. 0 is stiff", default=1, min=0)
    particle_mass: FloatProperty(name="Mass", default=0.16, min=0.001)
    self_collision: FloatProperty(name="Margin", description="Blocks between particles", default=0.05, min=0)
    gravity: FloatProperty(name="Gravity", description="TiedUp reads it and ignores it. 0 writes none")


CLASSES = (
    *(BlockrigPhase, BlockrigValue, BlockrigNudge, BlockrigTrigger, BlockrigMaskUse, BlockrigTrail, BlockrigBinding),
    *(BlockrigFirstPerson, BlockrigLayer, BlockrigMaskJoint, BlockrigMask, BlockrigItem, BlockrigMotion),
    *(BlockrigLook, BlockrigCloth),
)
