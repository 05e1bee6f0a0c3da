"""The settings of an action or a scene clip."""

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import PropertyGroup

from ...core.constants import DEFAULT_TOLERANCE, TOLERANCE_RANGE
from . import epicfight
from .common import BlockrigBoneName, foreign_fields

CLIP_CLASSES = (
    ("STATIC", "Static", "A pose or a loop at a fixed pace", 0),
    ("MOVEMENT", "Movement", "A gait that follows the entity's speed (TiedUp)", 1),
    ("ACTION", "Action", "A one-shot that can move the entity", 2),
    ("IMPORTED", "As Imported", "Another class, with the constructor that it came with", 3),
    ("HIT", "Hit", "A flinch", 4),
    ("LONG_HIT", "Long Hit", "A stagger that can move the entity", 5),
    ("KNOCKDOWN", "Knockdown", "A fall from a hit", 6),
    ("ATTACK", "Attack", "A strike, with phases", 7),
    ("BASIC_ATTACK", "Combo Attack", "A strike of a weapon's combo", 8),
    ("DASH_ATTACK", "Dash Attack", "A strike from a sprint", 9),
    ("AIR_SLASH", "Air Slash", "A strike from a jump", 10),
)
_LOOPS = (
    ("AUTO", "Auto", "Loop if the action is cyclic, has a Cycles modifier or is a single pose", 0),
    ("ONCE", "Once", "Play once", 1),
    ("LOOP", "Loop", "Start again at the end", 2),
    ("HOLD", "Hold", "Play once and keep the last pose (Bedrock and GeckoLib)", 3),
)
_EVENT_KINDS = (
    ("SOUND", "Sound", "Play a sound effect", "SPEAKER", 0),
    ("PARTICLE", "Particle", "Start a particle effect", "PARTICLES", 1),
    ("TIMELINE", "Timeline", "Run Molang or a command", "SCRIPT", 2),
)
_CHANNELS = (
    ("rotation", "Rotation", "In degrees", 0),
    ("position", "Position", "In pixels", 1),
    ("scale", "Scale", "", 2),
)
_VIEWS = (
    ("AUTO", "By Name", "First or third person if the clip's name says so, else both", 0),
    ("BOTH", "Both", "", 1),
    ("FIRST", "First Person", "", 2),
    ("THIRD", "Third Person", "", 3),
)
_RANGES = (
    ("SCENE", "Scene Range", "From the scene's start frame to its end frame", 0),
    ("NLA", "NLA Strips", "From the first unmuted strip to the last", 1),
)


class BlockrigEvent(PropertyGroup):
    kind: EnumProperty(name="Kind", items=_EVENT_KINDS)
    marker: StringProperty(name="Marker", description="The event fires at every marker of this name")
    effect: StringProperty(name="Effect", description="The effect's short name in the client entity")
    effect_id: StringProperty(
        name="Game's Name", description="For a pack: the sound or particle that it stands for, such as mob.cat.meow"
    )
    locator: StringProperty(name="Locator", description="Where the effect starts")
    script: StringProperty(name="Script", description="Molang statements, such as v.size = 2;")
    bind_to_actor: BoolProperty(name="Follow Entity", description="The particles move with it", default=True)
    offset: FloatProperty(name="Offset", description="Frames after the marker, which sits on a whole frame")
    foreign: foreign_fields()


class BlockrigExpression(PropertyGroup):
    """Molang for one channel of one bone. Its keys are only a preview, for as long as they stay untouched."""

    bone: StringProperty(name="Bone")
    channel: EnumProperty(name="Channel", items=_CHANNELS)
    x: StringProperty(name="X", description="Molang or a number, in the game's axes and units")
    y: StringProperty(name="Y", description="Molang or a number, in the game's axes and units")
    z: StringProperty(name="Z", description="Molang or a number, in the game's axes and units")
    imported: StringProperty(description="The channel's JSON as it came", options={"HIDDEN"})
    previewed: StringProperty(description="The JSON that the keys were made from", options={"HIDDEN"})
    fingerprint: StringProperty(description="Of those keys", options={"HIDDEN"})


class BlockrigClip(PropertyGroup):
    data_version: IntProperty(default=1, options={"HIDDEN"})
    name: StringProperty(name="Name", description="The clip's name in the game. Empty uses the action's")
    export: BoolProperty(name="Export", description="Export this clip", default=True)
    loop: EnumProperty(name="Loop", items=_LOOPS)
    tolerance: FloatProperty(
        name="Tolerance",
        description="Degrees, and half as many pixels, that this clip may be off. At 0.5, the export's applies",
        default=DEFAULT_TOLERANCE,
        min=TOLERANCE_RANGE[0],
        max=TOLERANCE_RANGE[1],
        soft_max=5,
    )
    single_pose: BoolProperty(name="Single Pose", description="Export only the first frame")
    frame_range: EnumProperty(name="Range", description="The frames of a scene clip", items=_RANGES)
    condition: StringProperty(
        name="Play When",
        description="For a pack: Molang, such as q.is_sitting, or 1 for always. Empty goes by the name",
    )
    view: EnumProperty(name="View", description="For a held item: whose eyes the clip is for", items=_VIEWS)
    override_previous_animation: BoolProperty(
        name="Override Previous", description="Reset the keyed bones to rest before this clip applies"
    )
    anim_time_update: StringProperty(name="Time Update", description="Molang for the clip's clock")
    blend_weight: StringProperty(name="Blend Weight", description="Molang for how strongly it applies")
    start_delay: StringProperty(name="Start Delay", description="Molang for seconds before the first play")
    loop_delay: StringProperty(name="Loop Delay", description="Molang for seconds between repeats")
    relative_to_entity: CollectionProperty(type=BlockrigBoneName)
    events: CollectionProperty(type=BlockrigEvent)
    clip_class: EnumProperty(name="Class", items=CLIP_CLASSES)
    transition: FloatProperty(name="Transition", description="Seconds to blend in", default=0.15, min=0, max=60)
    input_lock: FloatProperty(
        name="Input Lock",
        description="Seconds that an Action clip locks input. Negative uses the clip's length",
        default=-1,
        min=-1,
        max=3600,
    )
    overlay: BoolProperty(name="Overlay", description="Write every keyed joint, even one that stays at rest")
    identifier: StringProperty(name="Identifier", description="The exact id. Empty makes one from the names")
    expressions: CollectionProperty(type=BlockrigExpression)
    endless: BoolProperty(name="Endless", description="The frames are only a preview: write no length")
    imported_command: StringProperty(name="Constructor", description="Written with the clip's id put in")
    properties_json: StringProperty(name="Others", description="Further properties, as a JSON object")
    property_values: CollectionProperty(type=epicfight.BlockrigValue)
    nudges: CollectionProperty(type=epicfight.BlockrigNudge)
    play_speed: FloatProperty(name="Speed", description="A factor on the clip's pace", default=1, min=0)
    loop_start: epicfight.marker("Repeat From", "The stretch between these two repeats")
    loop_end: epicfight.marker("Repeat Until")
    triggers: CollectionProperty(type=epicfight.BlockrigTrigger)
    phases: CollectionProperty(type=epicfight.BlockrigPhase)
    bindings: CollectionProperty(type=epicfight.BlockrigBinding)
    layer: PointerProperty(type=epicfight.BlockrigLayer)
    first_person: PointerProperty(type=epicfight.BlockrigFirstPerson)
    foreign: foreign_fields()
