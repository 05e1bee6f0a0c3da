"""The buttons that add events and attack phases to a clip, and that preview TiedUp's overlays."""

from typing import TYPE_CHECKING

from bpy.props import StringProperty
from bpy.types import Context

from ...core.report.findings import BlockrigError
from ..base import ModelOperator, OperatorResult, report_findings, shown_armature
from ..clips import SelectedClip, SelectedClipOperator

_FRAMES_OF_NEW_HIT = 2


class BLOCKRIG_OT_add_trigger(SelectedClipOperator):
    """Add a sound, particle, effect or damage at the current frame, with a marker if there is none"""

    bl_idname = "blockrig.add_trigger"
    bl_label = "Add Event"

    def change(self, clip: SelectedClip) -> None:
        clip.stored.triggers.add().marker = clip.ensure_marker(clip.current_frame, "event")


class BLOCKRIG_OT_add_phase(SelectedClipOperator):
    """Add a hit that starts at the current frame, with markers for its start and its end"""

    bl_idname = "blockrig.add_phase"
    bl_label = "Add Phase"

    def change(self, clip: SelectedClip) -> None:
        phase = clip.stored.phases.add()
        phase.pre_delay = clip.ensure_marker(clip.current_frame, "hit")
        phase.contact = clip.ensure_marker(clip.current_frame + _FRAMES_OF_NEW_HIT, "hit_end")


class BLOCKRIG_OT_preview_overlays(ModelOperator):
    """Add a copy of the rig that plays this motion with all its overlays, as TiedUp would"""

    bl_idname = "blockrig.preview_overlays"
    bl_label = "Preview with Overlays"
    bl_options = {"REGISTER", "UNDO"}

    if TYPE_CHECKING:
        motion: str
        base: str
    else:
        motion: StringProperty(name="Motion", description="The living motion to play", default="IDLE")
        base: StringProperty(
            name="Base Clip", description="The clip under the overlays. If empty, the motion's Full Body clip is used"
        )

    def execute(self, context: Context) -> OperatorResult:
        from ... import api
        from ...scene import temporary

        try:
            with temporary.in_mode("OBJECT"):
                report = api.preview_overlays(shown_armature(context), self.motion, self.base or None)
            findings = report.errors
        except BlockrigError as error:
            findings = error.report.findings
        return report_findings(self, findings, "Play the timeline to see the preview")


CLASSES = (BLOCKRIG_OT_add_trigger, BLOCKRIG_OT_add_phase, BLOCKRIG_OT_preview_overlays)
