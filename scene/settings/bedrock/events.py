"""The settings of a sound, a particle effect or a script that a clip or a state starts."""

from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import PropertyGroup

from ..common import foreign_fields

_EVENT_KINDS = (
    ("SOUND", "Sound", "Play a sound effect", "SPEAKER", 0),
    ("PARTICLE", "Particle", "Start a particle effect", "PARTICLES", 1),
    ("TIMELINE", "Timeline", "Run Molang or a command", "SCRIPT", 2),
)


class BlockrigEvent(PropertyGroup):
    """A sound, a particle effect or a script that a clip starts at a marker."""

    kind: EnumProperty(name="Kind", description="What the event starts", items=_EVENT_KINDS)
    marker: StringProperty(name="Marker", description="The event fires at every marker of this name")
    effect: StringProperty(name="Effect", description="The effect's short name in the client entity")
    effect_id: StringProperty(
        name="Game's Name",
        description="The id of the sound or particle that a pack links the effect to, such as mob.cat.meow",
    )
    locator: StringProperty(name="Locator", description="The locator where the effect starts")
    script: StringProperty(name="Script", description="Molang statements, such as v.size = 2;")
    bind_to_actor: BoolProperty(name="Follow Entity", description="The particles move with the entity", default=True)
    offset: FloatProperty(
        name="Offset", description="How many frames after the marker the event fires. A marker sits on a whole frame"
    )
    foreign: foreign_fields()
