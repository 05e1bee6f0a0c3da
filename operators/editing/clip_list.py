"""The buttons beside the list of clips, which add, copy, rename and delete one."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Event, Object

from ...core.model.clip import LONGEST_CLIP
from ...core.report import codes
from ...core.report.findings import BlockrigError
from ...core.report.templates import listed
from ...scene import armatures, settings
from ...scene.settings.clip import ROLES
from ..base import ModelOperator, OperatorResult, Tool, ToolResult, ask_first, require, shown_armature
from ..clips import selected_action, show_clip
from ..texts import translated
from .modes import enter_pose_mode

_SECONDS_BY_ROLE = {"IDLE": 2, "RUN": 0.5, "ATTACK": 0.5, "HURT": 0.4}
"""The length that a new clip starts with, where that is not one second."""
_PLAYED_ONCE = ("JUMP", "ATTACK", "HURT", "DEATH", "OCCASIONAL")
_ROLES_TO_SUGGEST = ("WALK", "IDLE", "ATTACK", "RUN")
"""The dialog starts with the first of these that the model lacks. They are also those that have a simple motion."""


class BLOCKRIG_OT_new_clip(Tool, ModelOperator):
    """Add a clip and start posing it. The other clips stay as they are"""

    bl_idname = "blockrig.new_clip"
    bl_label = "New Clip"

    if TYPE_CHECKING:
        role: str
        name: str
        length: float
        loop: bool
        simple_motion: bool
    else:
        role: EnumProperty(name="Role", description="When a mob plays this clip", items=ROLES, options={"SKIP_SAVE"})
        name: StringProperty(name="Name", description="If empty, it is named after its role", options={"SKIP_SAVE"})
        length: FloatProperty(
            name="Seconds", description="The clip's length", default=1, min=0.05, soft_max=10, options={"SKIP_SAVE"}
        )
        loop: BoolProperty(name="Loop", description="Start again at the end", default=True, options={"SKIP_SAVE"})
        simple_motion: BoolProperty(
            name="Start with a Simple Motion",
            description="Swing the bones that have leg, arm, head or tail in their names",
            options={"SKIP_SAVE"},
        )

    def invoke(self, context: Context, _event: Event | None) -> OperatorResult:
        from ...scene.playback.roles import listed_roles

        taken = listed_roles(shown_armature(context)).values()
        self.role = next((role for role in _ROLES_TO_SUGGEST if role not in taken), "AUTO")
        self.simple_motion = True
        self._suit_the_role()
        return ask_first(self, context, "New Clip")

    def check(self, _context: Context) -> bool:
        if self.role != getattr(self, "_suited_role", self.role):
            self._suit_the_role()
        return True

    def _suit_the_role(self) -> None:
        self._suited_role = self.role
        self.length, self.loop = _SECONDS_BY_ROLE.get(self.role, 1), self.role not in _PLAYED_ONCE

    def _default_name(self) -> str:
        return "clip" if self.role in ("AUTO", "NONE") else self.role.lower()

    def draw(self, _context: Context) -> None:
        assert self.layout
        self.layout.use_property_split = True
        self.layout.prop(self, "role")
        self.layout.prop(self, "name", placeholder=self._default_name())
        self.layout.prop(self, "length")
        self.layout.prop(self, "loop")
        if self.role in _ROLES_TO_SUGGEST:
            self.layout.prop(self, "simple_motion")

    def execute(self, context: Context) -> OperatorResult:
        armature = shown_armature(context)
        result = super().execute(context)
        if result == {"FINISHED"}:
            enter_pose_mode(context, armature)
        return result

    def run(self, context: Context) -> ToolResult:
        from ...core.model.clip_roles import is_one_shot
        from ...scene.clip_tools import clip_list, starter_motion
        from ...scene.read.clips import frame_rate

        armature, name = shown_armature(context), self.name.strip() or self._default_name()
        # What a script leaves out suits the role, as it does in the dialog.
        is_set = self.properties.is_property_set
        seconds = self.length if is_set("length") else _SECONDS_BY_ROLE.get(self.role, 1)
        loops = self.loop if is_set("loop") else not (self.role in _PLAYED_ONCE or is_one_shot(name))
        frames = max(round(seconds * frame_rate(armature)), 1)
        if frames > LONGEST_CLIP or armature.library or _is_tweaking(armature):
            template = '"{armature}" is linked or in NLA Tweak Mode, or the clip would be over {limit} frames long.'
            remedy = "Make the armature local, leave Tweak Mode, or choose a shorter length."
            args = {"armature": armature.name, "limit": LONGEST_CLIP}
            raise BlockrigError(codes.TOOL_REFUSED(template, args=args, remedy=remedy))

        clip = clip_list.new_clip(armature, name, frames, loops)
        settings.of_action(clip.action).role = self.role
        findings = []
        wants_motion = self.simple_motion and self.role in _ROLES_TO_SUGGEST
        if wants_motion and not starter_motion.key_motion(armature, self.role, frames):
            template = 'No bone has one of the words {words} in its name, so "{clip}" stands still.'
            remedy = "Turn the bones yourself, or rename them and add the clip again."
            words = listed(starter_motion.WORDS_BY_ROLE[self.role])
            findings.append(
                codes.LEFT_AS_IT_WAS(template, args={"words": words, "clip": clip.action.name}, remedy=remedy)
            )
        show_clip(armature, clip.action.name)
        armatures.scene_of(armature).frame_set(0)
        return translated('Added "{name}". Choose a frame, and turn a bone to key it', name=clip.action.name), findings


def _is_tweaking(armature: Object) -> bool:
    return bool(armature.animation_data and armature.animation_data.use_tweak_mode)


class _ListedClipTool(Tool, ModelOperator):
    """A tool that works on one clip as a whole."""

    if TYPE_CHECKING:
        action: str
    else:
        action: StringProperty(
            name="Clip", description="If empty, the highlighted one", options={"SKIP_SAVE", "HIDDEN"}
        )

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        if context is None or not super().poll(context):
            return False
        armature = shown_armature(context)
        if _is_tweaking(armature):
            return require(cls, False, "Leave NLA Tweak Mode first")
        return require(cls, bpy.data.actions, "Add a clip first")

    def clip_of(self, armature: Object) -> Any:
        """Return the `RigAction` to work on."""
        from ...scene.clip_tools.curves import editable

        return editable(armature, bpy.data.actions.get(self.action) if self.action else selected_action(armature))


class BLOCKRIG_OT_duplicate_clip(_ListedClipTool):
    """Add a copy of the highlighted clip, with its keys, markers and settings"""

    bl_idname = "blockrig.duplicate_clip"
    bl_label = "Duplicate Clip"

    def run(self, context: Context) -> ToolResult:
        from ...scene.clip_tools.clip_list import duplicate

        armature = shown_armature(context)
        name = duplicate(armature, self.clip_of(armature)).action.name
        show_clip(armature, name)
        return translated('Added "{name}"', name=name), []


class BLOCKRIG_OT_rename_clip(_ListedClipTool):
    """Give the highlighted clip another name, in Blender and in the game"""

    bl_idname = "blockrig.rename_clip"
    bl_label = "Rename Clip"

    if TYPE_CHECKING:
        name: str
    else:
        name: StringProperty(name="Name", description="The new name", options={"SKIP_SAVE"})

    def invoke(self, context: Context, _event: Event | None) -> OperatorResult:
        if action := selected_action(shown_armature(context)):
            self.name = settings.of_action(action).name or action.name
        return ask_first(self, context, "Rename Clip")

    def draw(self, _context: Context) -> None:
        assert self.layout
        self.layout.activate_init = True
        self.layout.prop(self, "name")

    def run(self, context: Context) -> ToolResult:
        from ...scene.clip_tools.clip_list import rename

        armature = shown_armature(context)
        clip = self.clip_of(armature)
        if not self.name.strip():
            raise BlockrigError(codes.TOOL_REFUSED("A clip needs a name.", remedy="Type one."))
        rename(armature, clip, self.name.strip())
        # The list is sorted by name.
        settings.of_model(armature).active_action = list(bpy.data.actions).index(clip.action)
        return translated('The clip is now called "{name}"', name=clip.action.name), []


class BLOCKRIG_OT_delete_clip(_ListedClipTool):
    """Delete the highlighted clip. One that is shared from another model only leaves this one"""

    bl_idname = "blockrig.delete_clip"
    bl_label = "Delete Clip"

    def run(self, context: Context) -> ToolResult:
        from ...scene.clip_tools.clip_list import remove

        armature = shown_armature(context)
        clip = self.clip_of(armature)
        name = clip.action.name
        remove(armature, clip)
        if context.mode == "POSE" and (highlighted := selected_action(armature)):
            show_clip(armature, highlighted.name, moves_to_it=True)
        return translated('Deleted "{name}"', name=name), []


CLASSES = (BLOCKRIG_OT_new_clip, BLOCKRIG_OT_duplicate_clip, BLOCKRIG_OT_rename_clip, BLOCKRIG_OT_delete_clip)
