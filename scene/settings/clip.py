"""The settings of an action or a scene clip."""

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Action, PropertyGroup

from ...core.constants import DEFAULT_TOLERANCE, TOLERANCE_RANGE
from . import bedrock, blockbench, emote, epicfight
from .common import foreign_fields

_LOOP_MODES = (
    ("AUTO", "Auto", "Loop if it is cyclic, has a Cycles modifier, is one pose, or has a role like idle or walk", 0),
    ("ONCE", "Once", "Play once", 1),
    ("LOOP", "Loop", "Start again at the end", 2),
    ("HOLD", "Hold", "Play once and keep the last pose (Bedrock and GeckoLib)", 3),
)
ROLES = (
    ("AUTO", "By Name", "The role that the clip's name suggests, if any", 0),
    ("NONE", "None", "Do not play it by itself", 1),
    ("IDLE", "Idle", "While the mob does nothing else", 2),
    ("WALK", "Walk", "While it moves", 3),
    ("RUN", "Run", "While it moves fast", 4),
    ("SNEAK", "Sneak", "While it sneaks", 5),
    ("SWIM", "Swim", "While it is in water", 6),
    ("FLY", "Fly", "While it is in the air", 7),
    ("JUMP", "Jump", "When it leaps off the ground", 8),
    ("FALL", "Fall", "While it falls", 9),
    ("SIT", "Sit", "While it sits", 10),
    ("SLEEP", "Sleep", "While it sleeps", 11),
    ("ATTACK", "Attack", "Once for each swing", 12),
    ("HURT", "Hurt", "Once for each blow that it takes", 13),
    ("DEATH", "Death", "When it dies", 14),
    ("LAYER", "Layer", "All the time, added to the other clips", 15),
    ("OCCASIONAL", "Now and Then", "At random times while it is idle", 16),
)
_FRAME_RANGES = (
    ("SCENE", "Scene Range", "From the scene's start frame to its end frame", 0),
    ("NLA", "NLA Strips", "From the first unmuted strip to the last", 1),
)


class BlockrigClip(
    PropertyGroup, bedrock.ClipProperties, epicfight.ClipProperties, blockbench.ClipProperties, emote.ClipProperties
):
    """The settings of one clip. They are stored on its action, or for a scene clip in a list on the model."""

    data_version: IntProperty(default=1, options={"HIDDEN"})
    name: StringProperty(name="Name", description="The clip's name in the game. If empty, the action's name is used")
    identifier: StringProperty(
        name="Identifier", description="The clip's exact id. If empty, it is made from the model's and the clip's names"
    )
    export: BoolProperty(name="Export", description="Export this clip", default=True)
    role: EnumProperty(name="Role", description="When a mob plays this clip", items=ROLES)
    loop: EnumProperty(name="Loop", description="What happens at the clip's end", items=_LOOP_MODES)
    tolerance: FloatProperty(
        name="Tolerance",
        description=(
            "How many degrees, and half as many pixels, the game may differ from Blender in this clip. "
            f"While this is {DEFAULT_TOLERANCE}, the tolerance of the export applies"
        ),
        default=DEFAULT_TOLERANCE,
        min=TOLERANCE_RANGE[0],
        max=TOLERANCE_RANGE[1],
        soft_max=5,
    )
    single_pose: BoolProperty(name="Single Pose", description="Export only the first frame")
    frame_range: EnumProperty(name="Range", description="The frames that a scene clip covers", items=_FRAME_RANGES)
    foreign: foreign_fields()
    clip_mark: StringProperty(description="The mark of the model that this was imported for", options={"HIDDEN"})
    swayed_keys: StringProperty(description="The fingerprint of the keys that Add Sway made", options={"HIDDEN"})
    retargeted_keys: StringProperty(description="The fingerprint of the keys that Retarget made", options={"HIDDEN"})


class BlockrigSharedClip(PropertyGroup):
    """An action that a model exports although it is not the model's own."""

    name: StringProperty(
        name="Name", description="The clip's name in this model. If empty, it keeps its own Name and Identifier"
    )
    action: PointerProperty(name="Action", description="The other model's action", type=Action)
