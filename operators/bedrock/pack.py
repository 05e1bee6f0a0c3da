"""The buttons for Bedrock packs: bindings, the preview on a holder, a mob's head and drops, equipment and displays."""

from typing import TYPE_CHECKING

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Object, SpaceView3D, UILayout

from ...core.formats.bedrock.choices import DISPLAY_CONTEXTS
from ...core.report import codes
from ...core.report.findings import BlockrigError
from ...core.report.templates import listed
from ...scene import settings
from ...scene.armatures import active_bone_name, data_of, scene_of
from ...scene.settings.bedrock.gear import HOLD_PRESETS
from ...scene.settings.versions import has_settings
from ..base import ModelOperator, OperatorResult, report_findings, shown_armature
from ..previews import enter_object_mode
from ..texts import translated

_HANDS = (("main_hand", "Main Hand", ""), ("off_hand", "Off Hand", ""))

_VIEWS = (("THIRD", "Third Person", ""), ("FIRST", "First Person", ""))
_CAMERA_ZOOM = -10


class PackOperator(ModelOperator):
    """An operator that makes one change to the model, and sums it up in the status bar."""

    bl_options = {"REGISTER", "UNDO"}

    def change(self, armature: Object) -> str:
        """Make the change, and return the text for the status bar. Raise `BlockrigError` to cancel."""
        raise NotImplementedError

    def execute(self, context: Context) -> OperatorResult:
        try:
            summary = self.change(shown_armature(context))
        except BlockrigError as error:
            return report_findings(self, error.report.findings)
        return report_findings(self, [], summary)


class BLOCKRIG_OT_set_binding(PackOperator):
    """Make the active bone follow this bone of the entity that holds or wears the model"""

    bl_idname = "blockrig.set_binding"
    bl_label = "Set Binding"

    if TYPE_CHECKING:
        binding: str
    else:
        binding: StringProperty(name="Binding", description="A bone's name, or Molang")

    def change(self, armature: Object) -> str:
        data = data_of(armature)
        bones = data.edit_bones if armature.mode == "EDIT" else data.bones
        bone = bones.get(active_bone_name(armature, None))
        if bone is None:
            return "Select a bone first"
        settings.of_bone(bone).binding = self.binding
        if self.binding:
            return translated('"{bone}" is bound', bone=bone.name)
        return translated('"{bone}" is unbound', bone=bone.name)


class BLOCKRIG_OT_preview_on_holder(PackOperator):
    """Show copies of the model on a humanoid, where the game will put it. The export stays the same"""

    bl_idname = "blockrig.preview_on_holder"
    bl_label = "Preview on Holder"

    if TYPE_CHECKING:
        hand: str
        holder: str
        view: str
    else:
        hand: EnumProperty(name="Hand", description="The hand that holds it", items=_HANDS)
        view: EnumProperty(
            name="View",
            description="Whether to look from outside, or through the holder's eyes",
            items=_VIEWS,
            options={"SKIP_SAVE"},
        )
        holder: StringProperty(
            name="Holder", description="The armature that holds or wears the model. If empty, a humanoid is added"
        )

    def draw(self, context: Context) -> None:
        assert self.layout
        self.layout.prop(self, "hand")
        self.layout.prop_search(self, "holder", context.scene, "objects")

    def change(self, armature: Object) -> str:
        return _show_preview(armature, self.hand, self.holder, self.view)


class BLOCKRIG_OT_set_hold(PackOperator):
    """Choose how the item is held, and show that in its preview"""

    bl_idname = "blockrig.set_hold"
    bl_label = "Held As"

    if TYPE_CHECKING:
        preset: str
    else:
        preset: EnumProperty(name="Preset", description="How the item is held", items=HOLD_PRESETS)

    def change(self, armature: Object) -> str:
        stored = settings.of_model(armature)
        stored.held_as = self.preset
        shown = [obj for obj in scene_of(armature).objects if is_preview_of(obj, armature)]
        if shown:
            _show_preview(armature, "main_hand", "", "FIRST" if any(obj.type == "CAMERA" for obj in shown) else "THIRD")
        return translated("Held As: {preset}", preset=UILayout.enum_item_name(stored, "held_as", self.preset))


def is_preview_of(obj: Object, armature: Object) -> bool:
    """Return whether an object is a part of the model's preview."""
    return has_settings(obj) and settings.of_object(obj).previewed == armature


def look_through(camera: Object | None, armature: Object) -> None:
    """Let the 3D view look through the camera of a model's preview, or for None, no longer through an earlier one."""
    space = bpy.context.space_data
    if isinstance(space, SpaceView3D) and space.region_3d and (camera or space.use_local_camera):
        # The view's own camera leaves that of the scene as it is.
        space.use_local_camera = camera is not None
        space.camera = camera or scene_of(armature).camera
        space.region_3d.view_perspective = "CAMERA" if camera else "PERSP"
        if camera:
            # The item is at the right of the frame, which must not reach under the sidebar.
            space.region_3d.view_camera_zoom = _CAMERA_ZOOM
    if isinstance(space, SpaceView3D) and camera is None:
        from ...scene.modelling.viewport import show_preview

        show_preview(armature)


def _show_preview(armature: Object, hand: str, holder: str, view: str) -> str:
    """Show the model on its holder or before the player's eye, and return the text for the status bar."""
    from ...exporters.bedrock.for_simulation import views_with_hold_pose
    from ...scene.bedrock import preview_on_holder

    enter_object_mode()
    is_item = settings.of_model(armature).pack != "armor"
    view = view if is_item else "THIRD"
    is_posed = is_item and view in views_with_hold_pose(armature)
    camera = preview_on_holder.show(armature, hand, holder, view, is_posed)
    look_through(camera, armature)
    if is_posed:
        return "Drag the arrows and the rings to adjust the item"
    return "Pose the holder, or play a clip, to see the model follow"


class BLOCKRIG_OT_set_head(PackOperator):
    """Make this bone the one that the mob turns towards what it looks at"""

    bl_idname = "blockrig.set_head"
    bl_label = "Set Head"

    if TYPE_CHECKING:
        bone: str
    else:
        bone: StringProperty(name="Bone", description="The bone's name. If empty, the head is guessed")

    def change(self, armature: Object) -> str:
        data = data_of(armature)
        bones = data.edit_bones if armature.mode == "EDIT" else data.bones
        if self.bone and self.bone not in bones:
            template = '"{armature}" has no bone "{bone}".'
            raise BlockrigError(codes.UNKNOWN_BONE(template, args={"armature": armature.name, "bone": self.bone}))
        for bone in bones:
            if bone.name == self.bone or (has_settings(bone) and settings.of_bone(bone).is_head):
                settings.of_bone(bone).is_head = bone.name == self.bone
        return translated('"{bone}" is the head', bone=self.bone) if self.bone else "The head is guessed"


class BLOCKRIG_OT_add_drop(PackOperator):
    """Add an item that the mob leaves when it dies"""

    bl_idname = "blockrig.add_drop"
    bl_label = "Add Drop"

    def change(self, armature: Object) -> str:
        settings.of_model(armature).drops.add().item = "minecraft:leather"
        return "Added a drop"


class BLOCKRIG_OT_remove_drop(PackOperator):
    """Remove this drop"""

    bl_idname = "blockrig.remove_drop"
    bl_label = "Remove Drop"
    bl_options = {"UNDO", "INTERNAL"}

    if TYPE_CHECKING:
        index: int
    else:
        index: IntProperty(name="Index", description="The place in the list, from 0")

    def change(self, armature: Object) -> str:
        settings.of_model(armature).drops.remove(self.index)
        return "Removed the drop"


class BLOCKRIG_OT_add_missing_bones(PackOperator):
    """Add the bones and locators that equipment needs, where a humanoid of this height has them"""

    bl_idname = "blockrig.add_missing_bones"
    bl_label = "Add Missing Bones"

    def change(self, armature: Object) -> str:
        from ...scene import temporary
        from ...scene.bedrock import add_missing_bones

        with temporary.out_of_edit_mode():
            added = add_missing_bones.add_missing_bones(armature)
        if not added:
            return "Nothing is missing"
        return translated("Added {names}. Move them to where they belong", names=listed(added))


class BLOCKRIG_OT_toggle_display(PackOperator):
    """Add or remove the transform with which the block is shown as an item in this place"""

    bl_idname = "blockrig.toggle_display"
    bl_label = "Display Transform"

    if TYPE_CHECKING:
        where: str
    else:
        where: EnumProperty(name="Where", description="The display slot", items=settings.enum_items(*DISPLAY_CONTEXTS))

    def change(self, armature: Object) -> str:
        displays = settings.of_model(armature).displays
        contexts = [display.context for display in displays]
        if self.where in contexts:
            displays.remove(contexts.index(self.where))
            return "Removed the display transform"
        displays.add().context = self.where
        return "Added a display transform"


CLASSES = (
    BLOCKRIG_OT_set_binding,
    BLOCKRIG_OT_preview_on_holder,
    BLOCKRIG_OT_set_hold,
    BLOCKRIG_OT_set_head,
    BLOCKRIG_OT_add_drop,
    BLOCKRIG_OT_remove_drop,
    BLOCKRIG_OT_add_missing_bones,
    BLOCKRIG_OT_toggle_display,
)
