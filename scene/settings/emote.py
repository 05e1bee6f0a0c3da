"""The settings that only emotes use."""

from bpy.props import BoolProperty, IntProperty, StringProperty

_LONGEST_BLEND = 200


class ModelProperties:
    """This family's part of `BlockrigModel`."""

    emote_author: StringProperty(name="Author", description="The name that players see below each emote")
    emote_bends: BoolProperty(
        name="Bend Elbows and Knees", description="Write them as bends. The game shows those only with a further mod"
    )
    emote_icons: BoolProperty(
        name="Icons", description="Draw each emote's most telling pose as its icon for Emotecraft"
    )


class ClipProperties:
    """This family's part of `BlockrigClip`."""

    emote_title: StringProperty(name="Title", description="The name that players see. If empty, the clip's is used")
    emote_author: StringProperty(name="Author", description="If empty, the one in the Emotes panel is used")
    emote_description: StringProperty(name="Description", description="A line that players see below the title")
    blend_in: IntProperty(
        name="Blend In", description="The ticks in which the player takes the first pose", min=0, max=_LONGEST_BLEND
    )
    blend_out: IntProperty(
        name="Blend Out",
        description="The ticks in which the player leaves the last pose",
        default=3,
        min=1,
        max=_LONGEST_BLEND,
    )
    loop_from: IntProperty(
        name="Loop From", description="The tick of the clip to which it returns. What comes before plays once", min=0
    )
    emote_file: StringProperty(description="What the clip was imported from, as JSON", options={"HIDDEN"})
