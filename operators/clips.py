"""The buttons of the Clips panel."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Action, Context, Object

from ..core.report.findings import BlockrigError
from ..scene import settings
from ..scene.armatures import active_bone_name, data_of, scene_of
from ..scene.settings import BlockrigClip
from .base import ModelOperator, Outcome, model_of, tell

_LISTS = (("events", "Event", ""), ("relative_to_entity", "Bone", ""), ("expressions", "Molang", ""))


def selected_action(armature: Object) -> Action | None:
    """The one that is highlighted in the list, else the first in it."""
    from ..scene.read.actions import listed_actions

    index, listed = settings.of_model(armature).active_action, listed_actions(armature)
    highlighted = bpy.data.actions[index] if 0 <= index < len(bpy.data.actions) else None
    return next(
        (action for action in (highlighted, *bpy.data.actions) if action and action.session_uid in listed), None
    )


def selected_clip(armature: Object, of_scene: bool) -> tuple[BlockrigClip, Any] | None:
    """Its settings, and the markers that place its events."""
    stored = settings.of_model(armature)
    if not of_scene:
        action = selected_action(armature)
        return (settings.of_action(action), action.pose_markers) if action else None
    if 0 <= stored.active_scene_clip < len(stored.scene_clips):
        return stored.scene_clips[stored.active_scene_clip], scene_of(armature).timeline_markers
    return None


def marker_at(markers: Any, frame: int, stem: str) -> str:
    """The name of the marker on that frame, which is added if there is none."""
    if (marker := next((each for each in markers if each.frame == frame), None)) is None:
        free_name = next(name for count in range(len(markers) + 1) if (name := f"{stem}_{count + 1}") not in markers)
        marker = markers.new(free_name)
        marker.frame = frame
    return str(marker.name)


class _ClipOperator(ModelOperator):
    bl_options = {"UNDO", "INTERNAL"}


class BLOCKRIG_OT_play_clip(_ClipOperator):
    """Make this the armature's active action, and preview its frames"""

    bl_idname = "blockrig.play_clip"
    bl_label = "Show Clip"

    if TYPE_CHECKING:
        action: str
    else:
        action: StringProperty(name="Action")

    def execute(self, context: Context) -> Outcome:
        from ..scene import focus

        armature = model_of(context)
        if not focus.play_action(armature, self.action):
            self.report({"ERROR"}, f'"{self.action}" cannot play on "{armature.name}" now. Leave NLA Tweak Mode.')
            return {"CANCELLED"}
        settings.of_model(armature).active_action = bpy.data.actions.find(self.action)
        scene, (first, last) = scene_of(armature), bpy.data.actions[self.action].frame_range[:]
        scene.use_preview_range, scene.frame_preview_start, scene.frame_preview_end = (True, int(first), int(last))
        return {"FINISHED"}


class BLOCKRIG_OT_add_scene_clip(_ClipOperator):
    """Export whatever the scene plays, NLA strips and simulations included, as a clip"""

    bl_idname = "blockrig.add_scene_clip"
    bl_label = "Add Scene Clip"

    def execute(self, context: Context) -> Outcome:
        stored = settings.of_model(model_of(context))
        stored.active_scene_clip = count = len(stored.scene_clips)
        stored.scene_clips.add().name = f"scene_{count + 1}" if count else "scene"
        return {"FINISHED"}


class BLOCKRIG_OT_remove_scene_clip(_ClipOperator):
    """Remove the highlighted scene clip"""

    bl_idname = "blockrig.remove_scene_clip"
    bl_label = "Remove Scene Clip"

    def execute(self, context: Context) -> Outcome:
        stored = settings.of_model(model_of(context))
        stored.scene_clips.remove(stored.active_scene_clip)
        stored.active_scene_clip = max(stored.active_scene_clip - 1, 0)
        return {"FINISHED"}


class ClipItemOperator(_ClipOperator):
    if TYPE_CHECKING:
        of_scene: bool
    else:
        of_scene: BoolProperty(name="Of the Scene Clip", options={"SKIP_SAVE"})

    def change(self, armature: Object, clip: BlockrigClip, markers: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> Outcome:
        armature = model_of(context)
        if not (selected := selected_clip(armature, self.of_scene)):
            self.report({"ERROR"}, "Select a clip first.")
            return {"CANCELLED"}
        self.change(armature, *selected)
        return {"FINISHED"}


class BLOCKRIG_OT_add_event(ClipItemOperator):
    """Add a sound, particle or timeline event at the current frame, with a marker if there is none"""

    bl_idname = "blockrig.add_event"
    bl_label = "Add Event"

    def change(self, armature: Object, clip: BlockrigClip, markers: Any) -> None:
        clip.events.add().marker = marker_at(markers, scene_of(armature).frame_current, "event")


class BLOCKRIG_OT_pick_locator(_ClipOperator):
    """Start the effect at this locator"""

    bl_idname = "blockrig.pick_locator"
    bl_label = "Pick Locator"

    if TYPE_CHECKING:
        name: str
    else:
        name: StringProperty(name="Locator")

    def execute(self, context: Context) -> Outcome:
        if (event := getattr(context, "blockrig_event", None)) is None:
            return {"CANCELLED"}
        event.locator = self.name
        return {"FINISHED"}


class BLOCKRIG_OT_add_relative_bone(ClipItemOperator):
    """Let a bone ignore its parents' rotation in the game, also that of other animations"""

    bl_idname = "blockrig.add_relative_bone"
    bl_label = "Add Bone"

    def change(self, armature: Object, clip: BlockrigClip, markers: Any) -> None:
        active = data_of(armature).bones.active
        clip.relative_to_entity.add().name = active.name if active else ""


class BLOCKRIG_OT_add_expression(ClipItemOperator):
    """Drive a channel of a bone with Molang instead of keys"""

    bl_idname = "blockrig.add_expression"
    bl_label = "Add Channel"

    def change(self, armature: Object, clip: BlockrigClip, markers: Any) -> None:
        clip.expressions.add().bone = active_bone_name(armature, None)


class BLOCKRIG_OT_add_molang_clip(_ClipOperator):
    """Start a looping clip that is made of Molang"""

    bl_idname = "blockrig.add_molang_clip"
    bl_label = "New Molang Clip"

    def execute(self, context: Context) -> Outcome:
        from ..scene import molang

        armature = model_of(context)
        action = molang.new_clip(armature)
        settings.of_action(action).expressions.add().bone = active_bone_name(armature, None)
        settings.of_model(armature).active_action = bpy.data.actions.find(action.name)
        return {"FINISHED"}


class BLOCKRIG_OT_preview_molang(_ClipOperator):
    """Key this clip's Molang channels from their text and the inputs. Edits to those keys are replaced"""

    bl_idname = "blockrig.preview_molang"
    bl_label = "Preview Molang"

    def execute(self, context: Context) -> Outcome:
        from .. import api

        armature = model_of(context)
        try:
            report = api.preview_molang(armature, selected_action(armature))
        except BlockrigError as error:
            report = error.report
        return tell(self, report.findings, "Keyed the Molang")


class BLOCKRIG_OT_remove_clip_item(ClipItemOperator):
    """Remove this from the clip"""

    bl_idname = "blockrig.remove_clip_item"
    bl_label = "Remove"

    if TYPE_CHECKING:
        owner: str
        index: int
    else:
        owner: EnumProperty(name="List", items=_LISTS)
        index: IntProperty(name="Index")

    def change(self, armature: Object, clip: BlockrigClip, markers: Any) -> None:
        getattr(clip, self.owner).remove(self.index)


CLASSES = (
    BLOCKRIG_OT_play_clip,
    BLOCKRIG_OT_add_scene_clip,
    BLOCKRIG_OT_remove_scene_clip,
    BLOCKRIG_OT_add_event,
    BLOCKRIG_OT_add_expression,
    BLOCKRIG_OT_add_molang_clip,
    BLOCKRIG_OT_preview_molang,
    BLOCKRIG_OT_pick_locator,
    BLOCKRIG_OT_add_relative_bone,
    BLOCKRIG_OT_remove_clip_item,
)
