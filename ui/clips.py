"""The Clips panel: the armature's actions and scene clips, and the settings of each."""

from typing import Any

import bpy
from bpy.types import Context, Menu, Object, UILayout, UIList

from ..operators.clips import selected_action, selected_clip
from ..scene import armatures, settings
from ..scene.settings import BlockrigClip
from .base import ModelPanel, button, checkboxes, has_cubes, paragraph, section
from .epicfight.clip import ClipSettings


class BLOCKRIG_UL_actions(UIList):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, _data: Any, action: Any, _icon: Any, _owner: Any, _name: Any
    ) -> None:
        armature = armatures.shown(context)
        is_playing = armature and armature.animation_data and armature.animation_data.action == action
        layout.use_property_split = False
        layout.prop(settings.of_action(action), "export", text="")
        layout.prop(action, "name", text="", emboss=False)
        icon = "RADIOBUT_ON" if is_playing else "PLAY"
        layout.operator("blockrig.play_clip", text="", icon=icon, emboss=False).action = action.name

    def filter_items(self, context: Any, data: Any, name: Any) -> tuple[list[int], list[int]]:  # type: ignore[override]
        from ..scene.read.actions import listed_actions

        armature = armatures.shown(context)
        listed = listed_actions(armature) if armature else frozenset()
        wanted = self.filter_name.strip("*").lower()
        shown = (action.session_uid in listed and wanted in action.name.lower() for action in getattr(data, name))
        return [self.bitflag_filter_item * is_shown for is_shown in shown], []


class BLOCKRIG_UL_scene_clips(UIList):
    def draw_item(self, _context: Any, layout: Any, _data: Any, clip: Any, _icon: Any, _owner: Any, _name: Any) -> None:  # type: ignore[override]
        layout.use_property_split = False
        layout.prop(clip, "export", text="")
        layout.prop(clip, "name", text="", emboss=False)


class BLOCKRIG_MT_locators(Menu):
    bl_label = "Locators"

    def draw(self, context: Context | None) -> None:
        from ..scene.read.members import locator_names

        assert self.layout and context
        armature = armatures.shown(context)
        button(self.layout, "blockrig.pick_locator", {"name": ""}, text="None", icon="X")
        for name in locator_names(armature) if armature else ():
            button(self.layout, "blockrig.pick_locator", {"name": name}, text=name, icon="EMPTY_ARROWS")


class BLOCKRIG_PT_clips(ModelPanel):
    bl_label = "Clips"

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        if (action := selected_action(armature)) is None:
            paragraph(layout, context, "Each action that keys a bone becomes a clip. There is none yet.")
            if has_cubes(armature):
                layout.operator("blockrig.add_molang_clip", icon="ADD")
            return
        stored = settings.of_model(armature)
        layout.template_list("BLOCKRIG_UL_actions", "", bpy.data, "actions", stored, "active_action", rows=3)
        layout.prop(settings.of_action(action), "name", placeholder=action.name)
        _draw_settings(layout, context, armature, of_scene=False)


class BLOCKRIG_PT_scene_clips(ModelPanel):
    bl_label = "Scene and NLA Clips"
    bl_parent_id = "BLOCKRIG_PT_clips"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        stored = settings.of_model(armature)
        if not stored.scene_clips:
            layout.operator("blockrig.add_scene_clip", icon="ADD")
            return
        row = layout.row()
        row.template_list("BLOCKRIG_UL_scene_clips", "", stored, "scene_clips", stored, "active_scene_clip", rows=2)
        buttons = row.column(align=True)
        buttons.operator("blockrig.add_scene_clip", text="", icon="ADD")
        buttons.operator("blockrig.remove_scene_clip", text="", icon="REMOVE")
        _draw_settings(layout, context, armature, of_scene=True)


def _draw_settings(layout: UILayout, context: Context, armature: Object, of_scene: bool) -> None:
    if not (selected := selected_clip(armature, of_scene)):
        return
    clip, markers = selected
    target = settings.of_model(armature).target
    if of_scene:
        layout.prop(clip, "frame_range")
    if clip.identifier:
        layout.prop(clip, "identifier")
    layout.prop(clip, "loop")
    layout.prop(clip, "tolerance")
    if not has_cubes(armature):
        ClipSettings(context, armature, clip, markers, of_scene).draw(layout)
        return
    pack = settings.of_model(armatures.main_of(armature)).pack if target == "bedrock" else "none"
    if pack not in ("none", "block"):
        layout.prop(clip, "condition", placeholder="Molang, or by name")
    if pack in ("item", "armor"):
        layout.prop(clip, "view")
    checkboxes(layout, clip, "single_pose")
    if target == "bedrock" and (body := section(layout, "Playback", f"playback_{of_scene}")):
        _draw_playback(body, armature, clip, of_scene)
    if body := section(layout, f"Events ({len(clip.events)})", f"events_{of_scene}"):
        _draw_events(body, clip, markers, of_scene)
    if not of_scene and (body := section(layout, f"Molang ({len(clip.expressions)})", "molang")):
        _draw_molang(body, armature, clip)


def _draw_molang(layout: UILayout, armature: Object, clip: BlockrigClip) -> None:
    from ..core.molang.preview import DEFAULTS

    for index, expression in enumerate(clip.expressions):
        column = layout.box().column(align=True)
        column.use_property_split = False
        row = column.row(align=True)
        row.prop_search(expression, "bone", armature.data, "bones", text="")
        row.prop(expression, "channel", text="")
        _remove_button(row, "expressions", index, of_scene=False)
        is_verbatim = expression.imported and not (expression.x or expression.y or expression.z)
        for axis in "xyz":
            column.prop(expression, axis, text="", placeholder=axis.upper() + ": as imported" * bool(is_verbatim))
    row = layout.row(align=True)
    row.operator("blockrig.add_expression")
    row.operator("blockrig.add_molang_clip", text="New Clip")
    if not clip.expressions:
        return
    layout.operator("blockrig.preview_molang", icon="FILE_REFRESH")
    checkboxes(layout, clip, "endless")
    if body := section(layout, "Preview Inputs", "inputs"):
        model = settings.of_model(armature)
        body.prop(model, "molang_script")
        for each in model.molang_inputs:
            split = body.split(factor=0.7)
            split.use_property_split = False
            split.label(text=each.name[0] + each.name[each.name.find(".") :])
            split.prop(each, "value", text="", placeholder=DEFAULTS.get(each.name, "0"))


def _remove_button(layout: UILayout, owner: str, index: int, of_scene: bool) -> None:
    item = {"owner": owner, "index": index, "of_scene": of_scene}
    button(layout, "blockrig.remove_clip_item", item, text="", icon="X", emboss=False)


def _draw_playback(layout: UILayout, armature: Object, clip: BlockrigClip, of_scene: bool) -> None:
    checkboxes(layout, clip, "override_previous_animation")
    for name in ("anim_time_update", "blend_weight", "start_delay", "loop_delay"):
        layout.prop(clip, name, placeholder="Molang")
    layout.label(text="Turn relative to the entity:")
    for index, bone in enumerate(clip.relative_to_entity):
        row = layout.row(align=True)
        row.prop_search(bone, "name", armature.data, "bones", text="")
        _remove_button(row, "relative_to_entity", index, of_scene)
    button(layout, "blockrig.add_relative_bone", {"of_scene": of_scene}, icon="ADD")


def _draw_events(layout: UILayout, clip: BlockrigClip, markers: Any, of_scene: bool) -> None:
    from ..core.formats.bedrock.animation.settings import EventKind

    for index, event in enumerate(clip.events):
        column = layout.box().column()
        row = column.row()
        row.prop(event, "kind", text="")
        _remove_button(row, "events", index, of_scene)
        column.prop_search(event, "marker", markers.id_data, "timeline_markers" if of_scene else "pose_markers")
        if event.offset:
            column.prop(event, "offset")
        if event.kind != EventKind.TIMELINE:
            column.prop(event, "effect")
            column.prop(event, "effect_id")
            row = column.row(align=True)
            row.prop(event, "locator")
            row.context_pointer_set("blockrig_event", event)
            row.menu("BLOCKRIG_MT_locators", text="", icon="EMPTY_ARROWS")
        if event.kind != EventKind.SOUND:
            column.prop(event, "script")
        if event.kind == EventKind.PARTICLE:
            checkboxes(column, event, "bind_to_actor")
    button(layout, "blockrig.add_event", {"of_scene": of_scene}, icon="ADD")


CLASSES = (
    BLOCKRIG_UL_actions,
    BLOCKRIG_UL_scene_clips,
    BLOCKRIG_MT_locators,
    BLOCKRIG_PT_clips,
    BLOCKRIG_PT_scene_clips,
)
