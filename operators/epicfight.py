"""The buttons for Epic Fight's and TiedUp's settings."""

from typing import TYPE_CHECKING, Any

from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Object

from ..core.formats.epicfight.choices import SIMPLE_KEYS
from ..core.report.findings import BlockrigError
from ..scene import compat, settings
from ..scene.armatures import scene_of
from ..scene.settings import BlockrigClip
from .base import ModelOperator, Outcome, model_of, tell
from .clips import ClipItemOperator, marker_at

OWNER = "blockrig_owner"
"""The context member through which a panel says whose list a button changes."""
_FIRST_NAMES = {"tiedup_items": "item", "living_motions": "motion"}


class _ListOperator(ModelOperator):
    bl_options = {"UNDO", "INTERNAL"}

    def change(self, armature: Object, owner: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> Outcome:
        if (owner := getattr(context, OWNER, None)) is None:
            return {"CANCELLED"}
        self.change(model_of(context), owner)
        return {"FINISHED"}


class BLOCKRIG_OT_add_entry(_ListOperator):
    """Add one to this list"""

    bl_idname = "blockrig.add_entry"
    bl_label = "Add"

    if TYPE_CHECKING:
        listing: str
    else:
        listing: StringProperty(name="List")

    def change(self, armature: Object, owner: Any) -> None:
        entry = (entries := getattr(owner, self.listing)).add()
        if self.listing in _FIRST_NAMES:
            entry.name = f"{_FIRST_NAMES[self.listing]}_{len(entries)}"


class BLOCKRIG_OT_remove_entry(_ListOperator):
    """Remove this from the list"""

    bl_idname = "blockrig.remove_entry"
    bl_label = "Remove"

    if TYPE_CHECKING:
        listing: str
        index: int
    else:
        listing: StringProperty(name="List")
        index: IntProperty(name="Index")

    def change(self, armature: Object, owner: Any) -> None:
        getattr(owner, self.listing).remove(self.index)


class BLOCKRIG_OT_add_property(_ListOperator):
    """Set this property on the clip"""

    bl_idname = "blockrig.add_property"
    bl_label = "Add Property"

    if TYPE_CHECKING:
        key: str
    else:
        key: EnumProperty(name="Property", items=settings.choices(*SIMPLE_KEYS))

    def change(self, armature: Object, owner: Any) -> None:
        if all(each.key != self.key for each in owner.property_values):
            owner.property_values.add().key = self.key


class BLOCKRIG_OT_set_motion(_ListOperator):
    """Bind the clip to this living motion"""

    bl_idname = "blockrig.set_motion"
    bl_label = "Set Motion"

    if TYPE_CHECKING:
        motion: str
    else:
        motion: StringProperty(name="Motion")

    def change(self, armature: Object, owner: Any) -> None:
        owner.motion = self.motion


def _use_selected_bones(armature: Object, joints: Any) -> None:
    """Those that stay keep their settings."""
    from ..scene import temporary

    with temporary.out_of_edit_mode():
        selected = compat.selected_bones(armature)
    for index in reversed([index for index, joint in enumerate(joints) if joint.name not in selected]):
        joints.remove(index)
    for name in [name for name in selected if name not in joints]:
        joints.add().name = name


class BLOCKRIG_OT_use_selected_bones(_ListOperator):
    """List the selected bones, and no others"""

    bl_idname = "blockrig.use_selected_bones"
    bl_label = "Use Selected Bones"

    def change(self, armature: Object, owner: Any) -> None:
        _use_selected_bones(armature, owner.joints)


class BLOCKRIG_OT_add_joint_mask(ModelOperator):
    """Add a mask of the selected bones, which a clip's layer can be limited to"""

    bl_idname = "blockrig.add_joint_mask"
    bl_label = "Mask from Selected Bones"
    bl_options = {"REGISTER", "UNDO"}

    if TYPE_CHECKING:
        name: str
    else:
        name: StringProperty(name="Name", options={"SKIP_SAVE"})

    def execute(self, context: Context) -> Outcome:
        masks = settings.of_model(armature := model_of(context)).joint_masks
        mask = masks.add()
        mask.name = self.name or f"mask_{len(masks)}"
        _use_selected_bones(armature, mask.joints)
        if not mask.joints:
            masks.remove(len(masks) - 1)
            self.report({"ERROR"}, "Select some bones in Pose mode first.")
            return {"CANCELLED"}
        return {"FINISHED"}


class BLOCKRIG_OT_add_trigger(ClipItemOperator):
    """Add a sound, particle, effect or damage at the current frame, with a marker if there is none"""

    bl_idname = "blockrig.add_trigger"
    bl_label = "Add Event"

    def change(self, armature: Object, clip: BlockrigClip, markers: Any) -> None:
        clip.triggers.add().marker = marker_at(markers, scene_of(armature).frame_current, "event")


class BLOCKRIG_OT_add_phase(ClipItemOperator):
    """Add a hit that starts at the current frame, with markers for its start and its end"""

    bl_idname = "blockrig.add_phase"
    bl_label = "Add Phase"

    def change(self, armature: Object, clip: BlockrigClip, markers: Any) -> None:
        phase, frame = clip.phases.add(), scene_of(armature).frame_current
        phase.pre_delay, phase.contact = marker_at(markers, frame, "hit"), marker_at(markers, frame + 2, "hit_end")


class BLOCKRIG_OT_preview_overlays(ModelOperator):
    """Add a copy of the rig that plays this motion with all its overlays, as TiedUp would"""

    bl_idname = "blockrig.preview_overlays"
    bl_label = "Preview with Overlays"
    bl_options = {"REGISTER", "UNDO"}

    if TYPE_CHECKING:
        motion: str
        base: str
    else:
        motion: StringProperty(name="Motion", default="IDLE")
        base: StringProperty(name="Base Clip", description="Empty uses the clip that is bound to the whole body")

    def execute(self, context: Context) -> Outcome:
        from .. import api
        from ..scene import temporary

        try:
            with temporary.in_mode("OBJECT"):
                findings = api.preview_overlays(model_of(context), self.motion, self.base or None).errors
        except BlockrigError as error:
            findings = error.report.findings
        return tell(self, findings, "Play the timeline to see it")


CLASSES = (
    BLOCKRIG_OT_add_entry,
    BLOCKRIG_OT_remove_entry,
    BLOCKRIG_OT_add_property,
    BLOCKRIG_OT_set_motion,
    BLOCKRIG_OT_use_selected_bones,
    BLOCKRIG_OT_add_joint_mask,
    BLOCKRIG_OT_add_trigger,
    BLOCKRIG_OT_add_phase,
    BLOCKRIG_OT_preview_overlays,
)
