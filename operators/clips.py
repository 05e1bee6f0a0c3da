"""The buttons of the Clips panel that every target has, and the base classes of those that a family adds."""

from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Action, Context, Object

from ..scene import settings
from ..scene.armatures import scene_of
from ..scene.settings import BlockrigClip
from .base import ModelOperator, OperatorResult, shown_armature
from .texts import translated


@dataclass(frozen=True)
class SelectedClip:
    """The action or scene clip that is highlighted in the Clips panel."""

    armature: Object
    stored: BlockrigClip
    of_scene: bool
    """Whether it is a scene clip, and not an action."""
    markers: Any
    """The markers that give its events their frames: the action's pose markers, or the scene's timeline markers."""

    @property
    def current_frame(self) -> int:
        """The frame that the armature's scene is on."""
        return scene_of(self.armature).frame_current

    def ensure_marker(self, frame: int, prefix: str) -> str:
        """Return the name of the marker on `frame`. If there is none, add one with a name like "<prefix>_1"."""
        for marker in self.markers:
            if marker.frame == frame:
                return str(marker.name)
        names = (f"{prefix}_{number}" for number in count(1))
        marker = self.markers.new(next(name for name in names if name not in self.markers))
        marker.frame = frame
        return str(marker.name)


def selected_action(armature: Object) -> Action | None:
    """Return the action that is highlighted in the Clips panel, or else the first that it lists, or else None."""
    from ..scene.read.actions import listed_actions

    listed_uids = listed_actions(armature).own
    index = settings.of_model(armature).active_action
    if 0 <= index < len(bpy.data.actions):
        highlighted: Action = bpy.data.actions[index]
        if highlighted.session_uid in listed_uids:
            return highlighted
    return next((action for action in bpy.data.actions if action.session_uid in listed_uids), None)


def selected_clip(armature: Object, of_scene: bool) -> SelectedClip | None:
    """Return the highlighted scene clip if `of_scene` is set, and otherwise the highlighted action, if there is one."""
    if of_scene:
        model = settings.of_model(armature)
        if not 0 <= model.active_scene_clip < len(model.scene_clips):
            return None
        stored = model.scene_clips[model.active_scene_clip]
        return SelectedClip(armature, stored, of_scene, scene_of(armature).timeline_markers)
    action = selected_action(armature)
    if action is None:
        return None
    return SelectedClip(armature, settings.of_action(action), of_scene, action.pose_markers)


def show_clip(armature: Object, name: str, moves_to_it: bool = False) -> bool:
    """Do what `showing.show_clip` does, which is too heavy to load with the add-on."""
    from ..scene.playback import showing

    return showing.show_clip(armature, name, moves_to_it)


class ClipsPanelOperator(ModelOperator):
    """An operator that makes sense only as a button of the Clips panel, so Blender's search does not list it."""

    bl_options = {"UNDO", "INTERNAL"}


class SelectedClipOperator(ClipsPanelOperator):
    """An operator that changes the settings of the highlighted action or scene clip."""

    if TYPE_CHECKING:
        of_scene: bool
    else:
        of_scene: BoolProperty(
            name="Of the Scene Clip",
            description="Work on the highlighted scene clip, and not on the highlighted action",
            options={"SKIP_SAVE"},
        )

    def change(self, clip: SelectedClip) -> None:
        """Make the operator's change to the clip."""
        raise NotImplementedError

    def execute(self, context: Context) -> OperatorResult:
        clip = selected_clip(shown_armature(context), self.of_scene)
        if clip is None:
            self.report({"ERROR"}, translated("Select a clip first."))
            return {"CANCELLED"}
        self.change(clip)
        return {"FINISHED"}


class BLOCKRIG_OT_play_clip(ClipsPanelOperator):
    """Make this the armature's active action, and set the preview range to its frames"""

    bl_idname = "blockrig.play_clip"
    bl_label = "Show Clip"

    if TYPE_CHECKING:
        action: str
    else:
        action: StringProperty(name="Action", description="The name of the action")

    def execute(self, context: Context) -> OperatorResult:
        armature = shown_armature(context)
        if not show_clip(armature, self.action):
            if armature.animation_data and armature.animation_data.use_tweak_mode:
                message = '"{clip}" cannot play on "{armature}" now. Leave NLA Tweak Mode.'
            else:
                message = '"{clip}" is no clip of "{armature}". Share it under Other Clips.'
            self.report({"ERROR"}, translated(message, clip=self.action, armature=armature.name))
            return {"CANCELLED"}
        return {"FINISHED"}


class BLOCKRIG_OT_toggle_playing(ClipsPanelOperator):
    """Play the highlighted clip, or pause it"""

    bl_idname = "blockrig.toggle_playing"
    bl_label = "Play"

    def execute(self, context: Context) -> OperatorResult:
        armature = shown_armature(context)
        if not (context.screen and context.screen.is_animation_playing) and (action := selected_action(armature)):
            show_clip(armature, action.name, moves_to_it=True)
        if not bpy.app.background:
            bpy.ops.screen.animation_play()
        return {"FINISHED"}


class BLOCKRIG_OT_share_clip(ClipsPanelOperator):
    """Export this action with this model too, or stop doing so"""

    bl_idname = "blockrig.share_clip"
    bl_label = "Share Clip"

    if TYPE_CHECKING:
        action: str
        share: bool
    else:
        action: StringProperty(name="Action", description="If empty, all other clips", options={"SKIP_SAVE"})
        share: BoolProperty(
            name="Share", description="Whether the clip is to be shared", default=True, options={"SKIP_SAVE"}
        )

    def execute(self, context: Context) -> OperatorResult:
        from ..scene.playback import sharing

        armature = shown_armature(context)
        change = sharing.share_clips if self.share else sharing.stop_sharing_clips
        if not change(armature, self.action or None) and self.action:
            self.report(
                {"ERROR"},
                translated(
                    '"{clip}" is not among the Other Clips of "{armature}".', clip=self.action, armature=armature.name
                ),
            )
            return {"CANCELLED"}
        return {"FINISHED"}


class BLOCKRIG_OT_add_scene_clip(ClipsPanelOperator):
    """Export whatever the scene plays, NLA strips and simulations included, as a clip"""

    bl_idname = "blockrig.add_scene_clip"
    bl_label = "Add Scene Clip"

    def execute(self, context: Context) -> OperatorResult:
        model = settings.of_model(shown_armature(context))
        index = len(model.scene_clips)
        model.scene_clips.add().name = "scene" if index == 0 else f"scene_{index + 1}"
        model.active_scene_clip = index
        return {"FINISHED"}


class BLOCKRIG_OT_remove_scene_clip(ClipsPanelOperator):
    """Remove the highlighted scene clip"""

    bl_idname = "blockrig.remove_scene_clip"
    bl_label = "Remove Scene Clip"

    def execute(self, context: Context) -> OperatorResult:
        model = settings.of_model(shown_armature(context))
        model.scene_clips.remove(model.active_scene_clip)
        model.active_scene_clip = max(model.active_scene_clip - 1, 0)
        return {"FINISHED"}


CLASSES = (
    BLOCKRIG_OT_play_clip,
    BLOCKRIG_OT_toggle_playing,
    BLOCKRIG_OT_share_clip,
    BLOCKRIG_OT_add_scene_clip,
    BLOCKRIG_OT_remove_scene_clip,
)
