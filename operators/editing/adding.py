"""The operators that add a starter model, or that put objects on a bone."""

from typing import TYPE_CHECKING, Any, ClassVar

from bpy.props import EnumProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Object, Operator

from ...core.report.templates import counted
from ...scene import armatures
from ..base import (
    ModelOperator,
    OperatorResult,
    Tool,
    ToolResult,
    iter_selected_objects,
    require,
    selected_objects,
    shown_armature,
)
from ..families import Starter, all_operators


class _BoneTool(Tool, ModelOperator):
    """A tool that puts objects on one bone of the model."""

    shown: ClassVar[tuple[str, ...]] = ()
    """The names of the properties that Adjust Last Operation shows below the bone."""

    if TYPE_CHECKING:
        bone: str
    else:
        bone: StringProperty(name="Bone", description="If empty, the active bone is used", options={"SKIP_SAVE"})

    def put_on_bone(self, context: Context, armature: Object, bone: str) -> ToolResult:
        """Do the tool's work on a bone that exists, and return a summary and the findings."""
        raise NotImplementedError

    def default_bone(self, context: Context, armature: Object) -> str:
        """Return the name of the bone to use if none is given, or "" if no bone is active."""
        return armatures.active_bone_name(armature, context.active_object)

    def execute(self, context: Context) -> OperatorResult:
        armature = shown_armature(context)
        self._was_editing = armature.mode == "EDIT"
        data = armatures.data_of(armature)
        bones: Any = data.edit_bones if self._was_editing else data.bones
        self.bone = self.bone or self.default_bone(context, armature)
        if not self.bone:
            self.report({"ERROR"}, "Select a bone first.")
            return {"CANCELLED"}
        if self.bone not in bones:
            self.report({"ERROR"}, f'"{armature.name}" has no bone "{self.bone}".')
            return {"CANCELLED"}
        return super().execute(context)

    def run(self, context: Context) -> ToolResult:
        return self.put_on_bone(context, shown_armature(context), self.bone)

    def select_in_object_mode(self, context: Context, obj: Object) -> None:
        """Select a new object, so that it is ready to move. In other modes the selection stays as it is."""
        from ...scene import temporary
        from ...scene.build.objects import select_only

        if context.mode == "OBJECT" and not self._was_editing:
            temporary.update_view_layer()
            select_only(obj)

    def draw(self, context: Context) -> None:
        assert self.layout
        self.layout.use_property_split = True
        if armature := armatures.model_in_panels(context):
            self.layout.prop_search(self, "bone", armature.data, "bones")
        for name in self.shown:
            self.layout.prop(self, name)


class BLOCKRIG_OT_add_cube(_BoneTool):
    """Add a cube on the active bone"""

    bl_idname = "blockrig.add_cube"
    bl_label = "Add Cube"
    shown = ("size",)

    if TYPE_CHECKING:
        size: Any
    else:
        size: FloatVectorProperty(
            name="Pixels", subtype="XYZ", default=(4, 4, 4), min=0, max=4096, step=100, precision=2
        )

    def put_on_bone(self, context: Context, armature: Object, bone: str) -> ToolResult:
        from ...core.linalg.arrays import floats
        from ...scene.tools import add_cube

        cube = add_cube.add_cube(armature, bone, floats(self.size))
        self.select_in_object_mode(context, cube)
        return f'Added a cube on "{bone}"', []


class BLOCKRIG_OT_add_locator(_BoneTool):
    """Add a locator on the active bone, at the 3D cursor. Effects and leads attach to locators"""

    bl_idname = "blockrig.add_locator"
    bl_label = "Add Locator"
    shown = ("name",)

    if TYPE_CHECKING:
        name: str
    else:
        name: StringProperty(name="Name", default="locator", options={"SKIP_SAVE"})

    def put_on_bone(self, context: Context, armature: Object, bone: str) -> ToolResult:
        from ...scene.tools import add_locator

        locator = add_locator.add_locator(armature, bone, self.name.strip() or "locator", posed=not self._was_editing)
        self.select_in_object_mode(context, locator)
        return f'Added "{locator.name}" on "{bone}"', []


class BLOCKRIG_OT_parent_to_bone(_BoneTool):
    """Parent the selected objects to the active bone, leaving them where they are"""

    bl_idname = "blockrig.parent_to_bone"
    bl_label = "Parent to Bone"

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        has_objects = any(obj.type != "ARMATURE" for obj in iter_selected_objects(context))
        return require(cls, has_objects, "Select the objects, and then the armature") and super().poll(context)

    def default_bone(self, context: Context, armature: Object) -> str:
        # The active object may be one of those to move, so the bone that it hangs from is no guide.
        return armatures.active_bone_name(armature, None)

    def put_on_bone(self, context: Context, armature: Object, bone: str) -> ToolResult:
        from ...scene.tools import parent_to_bone

        objects = [obj for obj in selected_objects(context) if obj.type != "ARMATURE"]
        findings = parent_to_bone.parent_to_bone(objects, armature, bone)
        return f'Parented {counted(len(objects), "object")} to "{bone}"', findings


def _build_empty_model() -> Object:
    from ...scene.build.starters import empty_model

    return empty_model()


def _all_starters() -> dict[str, Starter]:
    """Return the empty model and then the starters of each family, by their ids."""
    starters = [
        Starter(
            id="EMPTY",
            label="Empty Model",
            description="An armature with one bone",
            icon="ARMATURE_DATA",
            build=_build_empty_model,
        )
    ]
    for family in all_operators():
        starters += family.starters
    return {starter.id: starter for starter in starters}


_STARTERS = _all_starters()
_RELEASED_ORDER = ("EMPTY", "WIDE", "SLIM", "BIPED")
"""A keymap stores a kind by its number, so these keep theirs."""
_STARTER_ITEMS = [
    (kind, _STARTERS[kind].label, _STARTERS[kind].description, _STARTERS[kind].icon, number)
    for number, kind in enumerate(dict.fromkeys([*_RELEASED_ORDER, *_STARTERS]))
]


def offered_starters() -> list[Starter]:
    """Return the starters that the menus show."""
    return [starter for starter in _STARTERS.values() if starter.is_offered]


class BLOCKRIG_OT_add_model(Operator):
    """Add a model to start from"""

    bl_idname = "blockrig.add_model"
    bl_label = "Add Model"
    bl_options = {"REGISTER", "UNDO"}

    if TYPE_CHECKING:
        kind: str
    else:
        kind: EnumProperty(name="Kind", items=_STARTER_ITEMS)

    def execute(self, context: Context) -> OperatorResult:
        from ...scene import temporary

        assert context.scene
        armature = _STARTERS[self.kind].build()
        armature.location = context.scene.cursor.location
        temporary.update_view_layer()
        return {"FINISHED"}


CLASSES = (BLOCKRIG_OT_add_cube, BLOCKRIG_OT_add_locator, BLOCKRIG_OT_parent_to_bone, BLOCKRIG_OT_add_model)
