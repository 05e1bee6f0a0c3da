"""The buttons of a Bedrock or GeckoLib clip's Playback, Events and Molang sections."""

from typing import TYPE_CHECKING

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Context

from ...core.report.findings import BlockrigError
from ...scene import settings
from ...scene.armatures import active_bone_name, data_of
from ..base import OperatorResult, report_findings, shown_armature
from ..clips import ClipsPanelOperator, SelectedClip, SelectedClipOperator, selected_action

EVENT_MEMBER = "blockrig_event"
"""The member of the context in which the panel passes an event to the Locators menu."""
_LISTS_OF_A_CLIP = (("events", "Event", ""), ("relative_to_entity", "Bone", ""), ("expressions", "Molang", ""))


class BLOCKRIG_OT_add_event(SelectedClipOperator):
    """Add a sound, particle or timeline event at the current frame, with a marker if there is none"""

    bl_idname = "blockrig.add_event"
    bl_label = "Add Event"

    def change(self, clip: SelectedClip) -> None:
        clip.stored.events.add().marker = clip.ensure_marker(clip.current_frame, "event")


class BLOCKRIG_OT_pick_locator(ClipsPanelOperator):
    """Start the effect at this locator"""

    bl_idname = "blockrig.pick_locator"
    bl_label = "Pick Locator"

    if TYPE_CHECKING:
        name: str
    else:
        name: StringProperty(name="Locator", description="The locator's name")

    def execute(self, context: Context) -> OperatorResult:
        event = getattr(context, EVENT_MEMBER, None)
        if event is None:
            return {"CANCELLED"}
        event.locator = self.name
        return {"FINISHED"}


class BLOCKRIG_OT_add_relative_bone(SelectedClipOperator):
    """Let a bone ignore the rotation of its parents in the game, even where other animations rotate them"""

    bl_idname = "blockrig.add_relative_bone"
    bl_label = "Add Bone"

    def change(self, clip: SelectedClip) -> None:
        active = data_of(clip.armature).bones.active
        clip.stored.relative_to_entity.add().name = active.name if active else ""


class BLOCKRIG_OT_add_expression(SelectedClipOperator):
    """Drive a channel of a bone with Molang instead of keys"""

    bl_idname = "blockrig.add_expression"
    bl_label = "Add Channel"

    def change(self, clip: SelectedClip) -> None:
        clip.stored.expressions.add().bone = active_bone_name(clip.armature, None)


class BLOCKRIG_OT_add_molang_clip(ClipsPanelOperator):
    """Start a looping clip that is made of Molang"""

    bl_idname = "blockrig.add_molang_clip"
    bl_label = "New Molang Clip"

    def execute(self, context: Context) -> OperatorResult:
        from ...scene import molang

        armature = shown_armature(context)
        action = molang.new_clip(armature)
        settings.of_action(action).expressions.add().bone = active_bone_name(armature, None)
        settings.of_model(armature).active_action = bpy.data.actions.find(action.name)
        return {"FINISHED"}


class BLOCKRIG_OT_preview_molang(ClipsPanelOperator):
    """Key this clip's Molang channels from their text and the Preview Inputs. Edits to those keys are replaced"""

    bl_idname = "blockrig.preview_molang"
    bl_label = "Preview Molang"

    def execute(self, context: Context) -> OperatorResult:
        from ... import api

        armature = shown_armature(context)
        try:
            report = api.preview_molang(armature, selected_action(armature))
        except BlockrigError as error:
            report = error.report
        return report_findings(self, report.findings, "Keyed the Molang")


class BLOCKRIG_OT_remove_clip_item(SelectedClipOperator):
    """Remove this from the clip"""

    bl_idname = "blockrig.remove_clip_item"
    bl_label = "Remove"

    if TYPE_CHECKING:
        owner: str
        """The name of the clip's list that holds the item."""
        index: int
    else:
        owner: EnumProperty(name="List", description="The name of the list", items=_LISTS_OF_A_CLIP)
        index: IntProperty(name="Index", description="The place in the list, from 0")

    def change(self, clip: SelectedClip) -> None:
        getattr(clip.stored, self.owner).remove(self.index)


CLASSES = (
    BLOCKRIG_OT_add_event,
    BLOCKRIG_OT_add_expression,
    BLOCKRIG_OT_add_molang_clip,
    BLOCKRIG_OT_preview_molang,
    BLOCKRIG_OT_pick_locator,
    BLOCKRIG_OT_add_relative_bone,
    BLOCKRIG_OT_remove_clip_item,
)
