"""The Clips panel, which lists the armature's actions and scene clips, with the settings of the highlighted one."""

from typing import Any

import bpy
from bpy.types import Action, Context, Object, UILayout, UIList

from ..operators.clips import selected_action, selected_clip
from ..operators.texts import translated
from ..scene import armatures, settings
from .base import ModelPanel, target_of
from .families import ui_of
from .widgets import button, checkboxes, paragraph


class BLOCKRIG_UL_actions(UIList):
    """The list of the file's actions, filtered down to those of the shown armature."""

    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, _data: Any, action: Any, _icon: Any, _owner: Any, _name: Any
    ) -> None:
        layout.use_property_split = False
        layout.prop(settings.of_action(action), "export", text="")
        armature = armatures.model_in_panels(context)
        labels = ui_of(target_of(armature)).clip_labels if armature else None
        label = labels(armature).get(action.name) if labels and armature else None
        names = layout.split(factor=0.55) if label else layout
        names.prop(action, "name", text="", emboss=False)
        if label:
            dimmed = names.row()
            dimmed.active = False
            dimmed.label(text=label)
        icon = "PLAY"
        if armature and armature.animation_data and armature.animation_data.action == action:
            icon = "RADIOBUT_ON"
        button(layout, "blockrig.play_clip", {"action": action.name}, text="", icon=icon, emboss=False)

    def filter_items(self, context: Any, data: Any, name: Any) -> tuple[list[int], list[int]]:  # type: ignore[override]
        return _filtered(self, context, getattr(data, name), others=False)


class BLOCKRIG_UL_other_actions(UIList):
    """The list of the actions that the shown armature could play, but that are not its own."""

    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, _data: Any, action: Any, _icon: Any, _owner: Any, _name: Any
    ) -> None:
        armature = armatures.model_in_panels(context)
        is_shared = armature is not None and _sharing_of(armature, action) is not None
        icon = "CHECKBOX_HLT" if is_shared else "CHECKBOX_DEHLT"
        properties = {"action": action.name, "share": not is_shared}
        button(layout, "blockrig.share_clip", properties, text="", icon=icon, emboss=False)
        layout.label(text=action.name, translate=False)

    def filter_items(self, context: Any, data: Any, name: Any) -> tuple[list[int], list[int]]:  # type: ignore[override]
        return _filtered(self, context, getattr(data, name), others=True)


def _filtered(ui_list: UIList, context: Context, actions: Any, others: bool) -> tuple[list[int], list[int]]:
    """Return what `filter_items` must, for a list of the shown armature's own actions or of the `others`."""
    from ..scene.read.actions import listed_actions

    armature = armatures.model_in_panels(context)
    listed_uids: frozenset[int] = frozenset()
    if armature:
        listed = listed_actions(armature)
        listed_uids = listed.others if others else listed.own
    search_text = ui_list.filter_name.strip("*").lower()
    flags = []
    for action in actions:
        is_shown = action.session_uid in listed_uids and search_text in action.name.lower()
        flags.append(ui_list.bitflag_filter_item if is_shown else 0)
    # An empty second list leaves the rows in their order.
    return flags, []


def _sharing_of(armature: Object, action: Action) -> Any:
    """Return the model's entry for an action that is shared with it, or None if it is not."""
    return next((shared for shared in settings.of_model(armature).shared_clips if shared.action == action), None)


class BLOCKRIG_UL_scene_clips(UIList):
    """The list of the model's scene clips."""

    def draw_item(  # type: ignore[override]
        self, _context: Any, layout: Any, _data: Any, clip: Any, _icon: Any, _owner: Any, _name: Any
    ) -> None:
        layout.use_property_split = False
        layout.prop(clip, "export", text="")
        layout.prop(clip, "name", text="", emboss=False)


class BLOCKRIG_PT_clips(ModelPanel):
    """The clips that come from actions."""

    bl_label = "Clips"

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        action = selected_action(armature)
        if action is None:
            layout.operator("blockrig.new_clip", icon="ADD")
            return
        row = layout.row()
        model = settings.of_model(armature)
        row.template_list("BLOCKRIG_UL_actions", "", bpy.data, "actions", model, "clicked_action", rows=3)
        buttons = row.column(align=True)
        buttons.operator("blockrig.new_clip", text="", icon="ADD")
        buttons.operator("blockrig.duplicate_clip", text="", icon="DUPLICATE")
        buttons.operator("blockrig.rename_clip", text="", icon="GREASEPENCIL")
        buttons.operator("blockrig.delete_clip", text="", icon="TRASH")
        _draw_playback(layout.row(align=True), context)
        _draw_end_if_passed(layout, context, action)
        _draw_clip_settings(layout, context, armature, of_scene=False)


def _draw_playback(row: UILayout, context: Context) -> None:
    """Draw what the Timeline has too, since a small screen shows little of that."""
    row.use_property_split = False
    is_playing = context.screen and context.screen.is_animation_playing
    row.operator(
        "blockrig.toggle_playing", text="Pause" if is_playing else "Play", icon="PAUSE" if is_playing else "PLAY"
    )
    row.prop(context.scene, "frame_current", text="Frame")


def _draw_end_if_passed(layout: UILayout, context: Any, action: Action) -> None:
    """Say what becomes of a pose past a Manual Frame Range, once the frame or the Timeline's End is there."""
    scene = context.scene
    latest = max(scene.frame_current, scene.frame_preview_end if scene.use_preview_range else scene.frame_current)
    if not (context.mode == "POSE" and action.use_frame_range and latest > action.frame_end):
        return
    box = layout.box()
    if action.use_cyclic:
        text = "The loop ends at frame {frame}, and a later pose is keyed inside it. Retime makes it longer."
        paragraph(box, context, translated(text, frame=f"{action.frame_end:g}"))
        box.operator("blockrig.retime_clip")
    else:
        paragraph(box, context, "A pose after the clip's end is not exported.")
        box.prop(action, "frame_end")


class BLOCKRIG_PT_advanced_clips(ModelPanel):
    """The rarely needed settings of the highlighted action, with subpanels for other kinds of clip."""

    bl_label = "Advanced"
    bl_parent_id = "BLOCKRIG_PT_clips"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        family = ui_of(target_of(armature))
        if action := selected_action(armature):
            layout.prop(_sharing_of(armature, action) or settings.of_action(action), "name", placeholder=action.name)
            _draw_advanced_clip_settings(layout, context, armature, of_scene=False)
        elif family.draw_without_clips:
            family.draw_without_clips(layout)


class BLOCKRIG_PT_other_clips(ModelPanel):
    """The actions of other models, which the user can share with this one."""

    bl_label = "Other Clips"
    bl_parent_id = "BLOCKRIG_PT_advanced_clips"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def applies(cls, context: Context, armature: Object) -> bool:
        from ..scene.read.actions import listed_actions

        return bool(listed_actions(armature).others)

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        paragraph(layout, context, "Tick a clip to export it with this model too.")
        model = settings.of_model(armature)
        layout.template_list("BLOCKRIG_UL_other_actions", "", bpy.data, "actions", model, "active_action", rows=3)
        row = layout.row(align=True)
        button(row, "blockrig.share_clip", {"share": True}, text="Share All")
        button(row, "blockrig.share_clip", {"share": False}, text="Share None")


class BLOCKRIG_PT_scene_clips(ModelPanel):
    """The clips that record whatever the scene plays."""

    bl_label = "Scene and NLA Clips"
    bl_parent_id = "BLOCKRIG_PT_advanced_clips"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        model = settings.of_model(armature)
        if not model.scene_clips:
            layout.operator("blockrig.add_scene_clip", icon="ADD")
            return
        row = layout.row()
        row.template_list("BLOCKRIG_UL_scene_clips", "", model, "scene_clips", model, "active_scene_clip", rows=2)
        buttons = row.column(align=True)
        buttons.operator("blockrig.add_scene_clip", text="", icon="ADD")
        buttons.operator("blockrig.remove_scene_clip", text="", icon="REMOVE")
        _draw_clip_settings(layout, context, armature, of_scene=True)
        _draw_advanced_clip_settings(layout, context, armature, of_scene=True)


def _draw_clip_settings(layout: UILayout, context: Context, armature: Object, of_scene: bool) -> None:
    """Draw the settings of the highlighted clip: first those of every target, and then those of the family."""
    clip = selected_clip(armature, of_scene)
    if clip is None:
        return
    if of_scene:
        layout.prop(clip.stored, "frame_range")
    layout.prop(clip.stored, "loop")
    if draw_clip := ui_of(target_of(armature)).draw_clip:
        draw_clip(layout, context, clip)


def _draw_advanced_clip_settings(layout: UILayout, context: Context, armature: Object, of_scene: bool) -> None:
    clip = selected_clip(armature, of_scene)
    if clip is None:
        return
    # Only an import gives a clip an identifier.
    action = None if of_scene else selected_action(armature)
    shared = _sharing_of(armature, action) if action else None
    if clip.stored.identifier and not (shared and shared.name):
        layout.prop(clip.stored, "identifier")
    layout.prop(clip.stored, "tolerance")
    checkboxes(layout, clip.stored, "single_pose")
    if draw_advanced_clip := ui_of(target_of(armature)).draw_advanced_clip:
        draw_advanced_clip(layout, context, clip)


CLASSES = (BLOCKRIG_UL_actions, BLOCKRIG_UL_other_actions, BLOCKRIG_UL_scene_clips, BLOCKRIG_PT_clips)
ADVANCED_CLASSES = (BLOCKRIG_PT_advanced_clips, BLOCKRIG_PT_other_clips, BLOCKRIG_PT_scene_clips)
"""These come after the other subpanels of Clips."""
