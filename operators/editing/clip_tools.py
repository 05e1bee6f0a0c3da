"""The buttons of the Clip Tools panel."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import FloatProperty, StringProperty
from bpy.types import Context, Event, Object

from ...core.report.templates import frame_text, listed
from ...scene import settings
from ..base import ModelOperator, OperatorResult, Tool, ToolResult, shown_armature
from ..clips import selected_action
from ..texts import translated, with_count


class _ClipTool(Tool, ModelOperator):
    """A tool that changes one clip, which then plays."""

    if TYPE_CHECKING:
        action: str
    else:
        action: StringProperty(
            name="Clip", description="If empty, the highlighted one", options={"SKIP_SAVE", "HIDDEN"}
        )

    def change(self, armature: Object, clip: Any) -> ToolResult:
        """Change the `RigAction`, and return a summary and the findings."""
        raise NotImplementedError

    def clip_of(self, armature: Object) -> Any:
        """Return the `RigAction` to change."""
        from ...scene.clip_tools.curves import editable

        return editable(armature, bpy.data.actions.get(self.action) if self.action else selected_action(armature))

    def run(self, context: Context) -> ToolResult:
        from ...scene import focus
        from ...scene.clip_tools import own_keys

        armature = shown_armature(context)
        clip = self.clip_of(armature)
        focus.play(armature, clip)
        own_keys.follow_renames(armature, clip)
        was_edited = own_keys.is_sway_edited(clip)
        result = self.change(armature, clip)
        if not was_edited:
            own_keys.mark_sway_unedited(clip)
        return result


class BLOCKRIG_OT_mirror_clip(_ClipTool):
    """Add a copy of the clip in which each side does what the other did"""

    bl_idname = "blockrig.mirror_clip"
    bl_label = "Mirror"

    def change(self, armature: Object, clip: Any) -> ToolResult:
        from ...scene import focus
        from ...scene.clip_tools.mirror import mirrored_copy

        copy, findings = mirrored_copy(armature, clip)
        focus.play(armature, copy)
        settings.of_model(armature).active_action = list(bpy.data.actions).index(copy.action)
        return translated('Added "{name}"', name=copy.action.name), findings


class BLOCKRIG_OT_retime_clip(_ClipTool):
    """Make the clip faster or slower, along with its markers, events and phases"""

    bl_idname = "blockrig.retime_clip"
    bl_label = "Retime"

    if TYPE_CHECKING:
        speed: float
    else:
        speed: FloatProperty(name="Speed", description="At 2, it takes half the time", default=1, min=0.01, max=100)

    def invoke(self, context: Any, _event: Event | None) -> OperatorResult:
        return set(context.window_manager.invoke_props_dialog(self))

    def change(self, armature: Object, clip: Any) -> ToolResult:
        from ...scene.clip_tools.timing import retime

        retime(clip, self.speed)
        return translated("It now ends on frame {frame}", frame=frame_text(clip.frame_range[1])), []


class BLOCKRIG_OT_trim_clip(_ClipTool):
    """Keep only some frames of the clip, along with their markers, events and phases"""

    bl_idname = "blockrig.trim_clip"
    bl_label = "Trim"

    if TYPE_CHECKING:
        start: float
        end: float
    else:
        start: FloatProperty(
            name="Start",
            description="The first frame to keep",
            step=100,
            precision=0,
            default=-1e6,
            options={"SKIP_SAVE"},
        )
        end: FloatProperty(
            name="End", description="The last frame to keep", step=100, precision=0, default=1e6, options={"SKIP_SAVE"}
        )

    def invoke(self, context: Any, _event: Event | None) -> OperatorResult:
        action = selected_action(shown_armature(context))
        assert action
        self.start, self.end = action.frame_range[:]
        return set(context.window_manager.invoke_props_dialog(self))

    def change(self, armature: Object, clip: Any) -> ToolResult:
        from ...scene.clip_tools.timing import trim

        findings = trim(armature, clip, self.start, self.end)
        return translated("It now ends on frame {frame}", frame=frame_text(clip.frame_range[1])), findings


class BLOCKRIG_OT_find_loop(_ClipTool):
    """Trim the clip to the stretch that repeats best, and make it end exactly as it starts"""

    bl_idname = "blockrig.find_loop"
    bl_label = "Find Loop"

    def change(self, armature: Object, clip: Any) -> ToolResult:
        from ...scene.clip_tools.looping import make_loop

        (start, end), findings = make_loop(armature, clip)
        return translated(
            "The loop is the old frames {first} to {last}", first=frame_text(start), last=frame_text(end)
        ), findings


class BLOCKRIG_OT_remove_root_motion(_ClipTool):
    """Take the travel out of the clip, so that it plays in place"""

    bl_idname = "blockrig.remove_root_motion"
    bl_label = "Remove Root Motion"

    def change(self, armature: Object, clip: Any) -> ToolResult:
        from ...scene.clip_tools.root_motion import move_travel

        return translated(
            "Took out {blocks:.1f} blocks of travel", blocks=move_travel(armature, clip, to_root=False)
        ), []


class BLOCKRIG_OT_extract_root_motion(_ClipTool):
    """Move the clip's travel from the body to the top bone, which is Coord on the biped"""

    bl_idname = "blockrig.extract_root_motion"
    bl_label = "Extract Root Motion"

    def change(self, armature: Object, clip: Any) -> ToolResult:
        from ...scene.clip_tools.root_motion import move_travel

        return translated(
            "The top bone now has {blocks:.1f} blocks of travel", blocks=move_travel(armature, clip, to_root=True)
        ), []


class BLOCKRIG_OT_add_sway(Tool, ModelOperator):
    """Let the selected bones, or else tails, ears and capes, trail behind the body in every clip"""

    bl_idname = "blockrig.add_sway"
    bl_label = "Add Sway"

    if TYPE_CHECKING:
        frequency: float
        damping: float
        strength: float
    else:
        frequency: FloatProperty(name="Stiffness", description="Swings in a second", default=2.5, min=0.5, max=8)
        damping: FloatProperty(
            name="Damping", description="At 1, it does not swing back", default=0.45, min=0.15, max=1
        )
        strength: FloatProperty(name="Strength", description="How far the bones trail behind", default=1, min=0, max=3)

    def run(self, context: Context) -> ToolResult:
        from ...core.clip_edit.follow_through import Spring
        from ...scene.clip_tools import sway

        armature = shown_armature(context)
        bones = sway.bones_to_sway(armature)
        count, findings = sway.add_sway(armature, bones, Spring(self.frequency, self.damping, self.strength))
        return with_count(
            count, "Keyed {bones} in {count} clip", "Keyed {bones} in {count} clips", bones=listed(bones, 4)
        ), findings


class BLOCKRIG_OT_remove_sway(Tool, ModelOperator):
    """Give all swaying bones their own keys back"""

    bl_idname = "blockrig.remove_sway"
    bl_label = "Remove Sway"

    def run(self, context: Context) -> ToolResult:
        from ...scene.clip_tools.sway import remove_sway

        count, findings = remove_sway(shown_armature(context))
        return with_count(count, "Removed the sway of {count} clip", "Removed the sway of {count} clips"), findings


CLASSES = (
    *(BLOCKRIG_OT_mirror_clip, BLOCKRIG_OT_retime_clip, BLOCKRIG_OT_trim_clip, BLOCKRIG_OT_find_loop),
    *(BLOCKRIG_OT_remove_root_motion, BLOCKRIG_OT_extract_root_motion, BLOCKRIG_OT_add_sway, BLOCKRIG_OT_remove_sway),
)
