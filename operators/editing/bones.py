"""The operators that add, move and mirror bones without Edit mode, and Merge Models."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Event, Object

from ...scene import armatures
from ..base import (
    ModelOperator,
    OperatorResult,
    Tool,
    ToolResult,
    ask_first,
    iter_selected_objects,
    require,
    selected_objects,
    shown_armature,
)
from ..texts import translated, with_count
from .adding import BoneTool

_PLACES = (
    ("CUBE", "Cube's Pivot", "At the pivot of the selected cube. Without one, at the 3D cursor"),
    ("TOP", "Top of the Cube", "At the middle of the selected cube's upper side, as for a leg or an arm"),
    ("CURSOR", "3D Cursor", "At the 3D cursor"),
    ("JOINT", "Where It Is Attached", "At the middle of the selected cube's side that faces the parent's cubes"),
)


def _selected_parts(context: Context, armature: Object) -> list[Object]:
    """Return the selected objects that hang directly from a bone of the model, with the active one first."""
    parts = [obj for obj in selected_objects(context) if obj.parent == armature and obj.parent_type == "BONE"]
    return sorted(parts, key=lambda obj: obj != context.active_object)


def _point_at(place: str, context: Context, armature: Object, bone: str) -> Any:
    """Return where one of `_PLACES` is in the model, in pixels."""
    from ...scene.modelling import bones, cube_in_pixels

    obj = next(iter(_selected_parts(context, armature)), None)
    cube = cube_in_pixels.in_pixels(obj)
    if obj is None or cube is None or place == "CURSOR":
        return bones.cursor_on(armature, bone)
    if place == "JOINT":
        return bones.joint_of(armature, bone, obj)
    return cube.side_centres[-1] if place == "TOP" else cube.pivot


class BLOCKRIG_OT_add_bone(BoneTool):
    """Add a bone below the active one, at the selected cube or at the 3D cursor"""

    bl_idname = "blockrig.add_bone"
    bl_label = "Add Bone"
    shown = ("name", "at", "take_selected")
    bone_label = "Parent"

    if TYPE_CHECKING:
        name: str
        at: str
        take_selected: bool
    else:
        name: StringProperty(
            name="Name",
            description="With head, leg, arm or tail in its name, a bone moves by itself in a new clip",
            default="bone",
            options={"SKIP_SAVE"},
        )
        at: EnumProperty(
            name="Pivot", description="The point that the bone rotates about", items=_PLACES, options={"SKIP_SAVE"}
        )
        take_selected: BoolProperty(
            name="Take Selected Cubes", description="Move the selected cubes onto the new bone", default=True
        )

    def invoke(self, context: Context, _event: Event | None) -> OperatorResult:
        from ...scene.modelling import bones

        armature = shown_armature(context)
        # A new cube hangs from whichever bone was active, so the cube that it touches is the better guide.
        if not self.bone and len(parts := _selected_parts(context, armature)) == 1:
            self.bone = bones.bone_touching(armature, parts[0])
        self.bone = self.bone or self.default_bone(context, armature)
        if not self.properties.is_property_set("at", ghost=False):
            self.at = "JOINT"
        return ask_first(self, context, "Add Bone")

    def put_on_bone(self, context: Context, armature: Object, bone: str) -> ToolResult:
        from ...scene.modelling import bones

        parts = _selected_parts(context, armature) if self.take_selected else []
        pivot = _point_at(self.at, context, armature, bone)
        name = bones.add_bone(armature, self.name.strip() or "bone", bone, pivot, parts)
        if not parts and context.mode == "OBJECT":
            # While a cube is active, Add Cube goes by that cube's bone and not by the new one.
            self.select_in_object_mode(context, armature)
        return translated('Added "{name}" on "{bone}"', name=name, bone=bone), []


class BLOCKRIG_OT_move_pivot(BoneTool):
    """Move the point that the bone rotates about. Its cubes and the other bones stay where they are"""

    bl_idname = "blockrig.move_pivot"
    bl_label = "Move Pivot"

    if TYPE_CHECKING:
        to: str
        pivot: Any
    else:
        to: EnumProperty(
            name="To",
            description="Where the pivot goes",
            items=(("TYPED", "These Numbers", "To the place that you type"), *_PLACES[:3]),
            options={"SKIP_SAVE"},
        )
        pivot: FloatVectorProperty(
            name="Pixels", description="The new pivot", subtype="XYZ", step=100, precision=2, options={"SKIP_SAVE"}
        )

    def invoke(self, context: Context, _event: Event | None) -> OperatorResult:
        from ...scene.modelling import bones

        armature = shown_armature(context)
        self.bone = self.bone or self.default_bone(context, armature)
        if self.bone in armatures.data_of(armature).bones:
            self.pivot = bones.pivot_of(armature, self.bone).round(4).tolist()
        return ask_first(self, context, "Move Pivot")

    def draw(self, context: Context) -> None:
        BoneTool.draw(self, context)
        assert self.layout
        self.layout.prop(self, "to")
        if self.to == "TYPED":
            self.layout.prop(self, "pivot")

    def put_on_bone(self, context: Context, armature: Object, bone: str) -> ToolResult:
        from ...core.linalg.arrays import floats
        from ...scene.modelling import bones

        is_typed = self.to == "TYPED" and self.properties.is_property_set("pivot")
        place = "CURSOR" if self.to == "TYPED" else self.to
        bones.move_pivot(armature, bone, floats(self.pivot) if is_typed else _point_at(place, context, armature, bone))
        return translated('Moved the pivot of "{bone}"', bone=bone), []


class BLOCKRIG_OT_edit_bone(BoneTool):
    """Rename the bone, or hang it from another"""

    bl_idname = "blockrig.edit_bone"
    bl_label = "Edit Bone"
    bl_options = {"UNDO"}

    if TYPE_CHECKING:
        name: str
        parent: str
    else:
        name: StringProperty(name="Name", description="The new name", options={"SKIP_SAVE"})
        parent: StringProperty(name="Parent", description="The bone that it moves with", options={"SKIP_SAVE"})

    def invoke(self, context: Context, _event: Event | None) -> OperatorResult:
        armature = shown_armature(context)
        if bone := armatures.data_of(armature).bones.get(self.bone or self.default_bone(context, armature)):
            self.bone, self.name, self.parent = bone.name, bone.name, bone.parent.name if bone.parent else ""
        return ask_first(self, context, "Edit Bone")

    def draw(self, context: Context) -> None:
        assert self.layout
        self.layout.use_property_split = True
        self.layout.prop(self, "name")
        if armature := armatures.model_in_panels(context):
            self.layout.prop_search(self, "parent", armature.data, "bones")

    def put_on_bone(self, context: Context, armature: Object, bone: str) -> ToolResult:
        from ...scene.modelling import bones

        if self.properties.is_property_set("parent"):
            bones.set_parent(armature, bone, self.parent)
        return translated('Changed "{bone}"', bone=bones.rename(armature, bone, self.name.strip() or bone)), []


class BLOCKRIG_OT_delete_bone(BoneTool):
    """Delete the bone and its keys. Its cubes and the bones below it go to its parent"""

    bl_idname = "blockrig.delete_bone"
    bl_label = "Delete Bone"
    bl_options = {"UNDO"}

    def put_on_bone(self, context: Context, armature: Object, bone: str) -> ToolResult:
        from ...scene.modelling import bones

        bones.remove(armature, bone)
        return translated('Deleted "{name}"', name=bone), []


class BLOCKRIG_OT_mirror_limb(BoneTool):
    """Copy the active bone and all below it to the other side. For a bone in the middle, copy the selected cubes"""

    bl_idname = "blockrig.mirror_limb"
    bl_label = "Mirror"

    def put_on_bone(self, context: Context, armature: Object, bone: str) -> ToolResult:
        from ...scene.modelling.mirror_limb import mirror

        copies = mirror(armature, bone, _selected_parts(context, armature))
        if copies:
            self.select_in_object_mode(context, copies[0])
        # The bone may have got a new name, which Adjust Last Operation would not find after its undo.
        self.properties.property_unset("bone")
        return with_count(len(copies), "Mirrored {count} object", "Mirrored {count} objects"), []


class BLOCKRIG_OT_merge_models(Tool, ModelOperator):
    """Join the bones, the clips and the textures of the selected models into the active one"""

    bl_idname = "blockrig.merge_models"
    bl_label = "Merge Models"

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        models = {armatures.armature_of(obj) for obj in iter_selected_objects(context)} - {None}
        has_two = len(models) > 1 and context is not None and armatures.armature_of(context.active_object) in models
        return require(cls, has_two, "Select a part of each model, with the one that is to stay last")

    def execute(self, context: Context) -> OperatorResult:
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        return super().execute(context)

    def run(self, context: Context) -> ToolResult:
        from ...scene.modelling import merge

        main = shown_armature(context)
        selected = filter(None, {armatures.armature_of(obj) for obj in selected_objects(context)} - {main})
        others = sorted(selected, key=lambda armature: armature.name)
        merge.require_mergeable(main, others)
        findings = [finding for other in others for finding in merge.merge(main, other)]
        return translated('Merged the models into "{armature}"', armature=main.name), findings


CLASSES = (
    BLOCKRIG_OT_add_bone,
    BLOCKRIG_OT_move_pivot,
    BLOCKRIG_OT_edit_bone,
    BLOCKRIG_OT_delete_bone,
    BLOCKRIG_OT_mirror_limb,
    BLOCKRIG_OT_merge_models,
)
