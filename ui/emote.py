"""The panel, the clip's settings and the menu entry for emotes."""

from bpy.types import Context, Object, UILayout

from ..operators.clips import SelectedClip
from ..scene import settings
from .base import ModelPanel
from .families import FamilyUI, MenuEntry
from .widgets import checkboxes, fields


class BLOCKRIG_PT_emotes(ModelPanel):
    """The settings that all of a model's emotes share."""

    bl_label = "Emotes"
    family = "emote"

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        stored = settings.of_model(armature)
        layout.prop(stored, "emote_author")
        checkboxes(layout, stored, "emote_bends", "emote_icons")


def _draw_clip(layout: UILayout, _context: Context, clip: SelectedClip) -> None:
    stored = clip.stored
    fields(layout, stored, "emote_title", "emote_description")
    layout.prop(stored, "emote_author", placeholder=settings.of_model(clip.armature).emote_author)
    fields(layout.column(align=True), stored, "blend_in", "blend_out")
    if stored.loop in ("AUTO", "LOOP"):
        layout.prop(stored, "loop_from")


UI = FamilyUI(
    classes=(BLOCKRIG_PT_emotes,),
    export_entries=(MenuEntry("blockrig.export_emote", "Player Emotes (pack folder)"),),
    draw_clip=_draw_clip,
)
