"""The operators that add a starter model, or that put objects on a bone."""

from typing import TYPE_CHECKING, Any, ClassVar

from bpy.props import EnumProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Event, Object, Operator

from ...scene import armatures
from ...scene.armatures import scene_of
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
from ..families import Starter, all_operators
from ..texts import translated, with_count
from .modes import enter_model_mode, show_new_model


class BoneTool(Tool, ModelOperator):
    """A tool that puts objects on one bone of the model."""

    shown: ClassVar[tuple[str, ...]] = ()
    """The names of the properties that Adjust Last Operation shows below the bone."""
    bone_label: ClassVar[str] = "Bone"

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
            self.report({"ERROR"}, translated("Select a bone first."))
            return {"CANCELLED"}
        if self.bone not in bones:
            self.report(
                {"ERROR"}, translated('"{armature}" has no bone "{bone}".', armature=armature.name, bone=self.bone)
            )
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
            self.layout.prop_search(self, "bone", armature.data, "bones", text=self.bone_label)
        for name in self.shown:
            row = self.layout.row()
            row.activate_init = name == "name"
            row.prop(self, name)


class BLOCKRIG_OT_add_cube(BoneTool):
    """Add a cube on the active bone"""

    bl_idname = "blockrig.add_cube"
    bl_label = "Add Cube"
    shown = ("size",)

    if TYPE_CHECKING:
        size: Any
    else:
        size: FloatVectorProperty(
            name="Pixels",
            description="The cube's width, depth and height",
            subtype="XYZ",
            default=(4, 4, 4),
            min=0,
            max=4096,
            step=100,
            precision=2,
        )

    def invoke(self, context: Context, _event: Event | None) -> OperatorResult:
        # In Pose mode, the new cube could not be selected to get its size.
        if context.mode == "POSE":
            enter_model_mode(context, shown_armature(context))
        return self.execute(context)

    def put_on_bone(self, context: Context, armature: Object, bone: str) -> ToolResult:
        from ...core.linalg.arrays import floats
        from ...scene.modelling.viewport import show_textures
        from ...scene.tools import add_cube

        cube = add_cube.add_cube(armature, bone, floats(self.size))
        self.select_in_object_mode(context, cube)
        show_textures(scene_of(armature))
        return translated('Added a cube on "{bone}"', bone=bone), []


class BLOCKRIG_OT_add_locator(BoneTool):
    """Add a locator on the active bone, at the 3D cursor. Effects and leads attach to locators"""

    bl_idname = "blockrig.add_locator"
    bl_label = "Add Locator"
    shown = ("name",)

    if TYPE_CHECKING:
        name: str
    else:
        name: StringProperty(
            name="Name", description="The locator's name in the game", default="locator", options={"SKIP_SAVE"}
        )

    def put_on_bone(self, context: Context, armature: Object, bone: str) -> ToolResult:
        from ...scene.tools import add_locator

        locator = add_locator.add_locator(armature, bone, self.name.strip() or "locator", posed=not self._was_editing)
        self.select_in_object_mode(context, locator)
        return translated('Added "{name}" on "{bone}"', name=locator.name, bone=bone), []


class BLOCKRIG_OT_parent_to_bone(BoneTool):
    """Parent the selected objects to a bone, leaving them where they are"""

    bl_idname = "blockrig.parent_to_bone"
    bl_label = "Parent to Bone"

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        has_objects = any(obj.type != "ARMATURE" for obj in iter_selected_objects(context))
        return require(cls, has_objects, "Select the cubes first") and super().poll(context)

    def invoke(self, context: Context, _event: Event | None) -> OperatorResult:
        if self.bone:
            return self.execute(context)
        self.bone = self.default_bone(context, shown_armature(context))
        return ask_first(self, context, "Parent to Bone")

    def default_bone(self, context: Context, armature: Object) -> str:
        # The active object may be one of those to move, so the bone that it hangs from is no guide.
        return armatures.active_bone_name(armature, None)

    def put_on_bone(self, context: Context, armature: Object, bone: str) -> ToolResult:
        from ...scene.tools import parent_to_bone

        objects = [obj for obj in selected_objects(context) if obj.type != "ARMATURE"]
        findings = parent_to_bone.parent_to_bone(objects, armature, bone)
        return with_count(
            len(objects), 'Parented {count} object to "{bone}"', 'Parented {count} objects to "{bone}"', bone=bone
        ), findings


def _build_empty_model() -> Object:
    from ...scene.build.starters import empty_model

    return empty_model()


def _build_quadruped() -> Object:
    from ...scene.modelling.quadruped import quadruped

    return quadruped()


def _all_starters() -> dict[str, Starter]:
    """Return the shared starters and then the starters of each family, by their ids."""
    starters = [
        Starter(
            id="EMPTY",
            label="Empty Model",
            description="An armature with one bone",
            icon="ARMATURE_DATA",
            build=_build_empty_model,
        ),
        Starter(
            id="QUADRUPED",
            label="Quadruped",
            description="An animal with a body, a head, a tail and four legs, ready to reshape and to paint",
            icon="MONKEY",
            build=_build_quadruped,
        ),
    ]
    for family in all_operators():
        starters += family.starters
    return {starter.id: starter for starter in starters}


_STARTERS = _all_starters()
_RELEASED_ORDER = ("EMPTY", "WIDE", "SLIM", "BIPED", "PLAYER", "PLAYER_SLIM")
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
        kind: EnumProperty(name="Kind", description="The model to start from", items=_STARTER_ITEMS)

    @classmethod
    def description(cls, _context: Context | None, properties: Any) -> str:
        return translated(_STARTERS[properties.kind].description)

    def execute(self, context: Context) -> OperatorResult:
        from ...scene import temporary
        from ...scene.modelling import viewport

        assert context.scene
        armature = _STARTERS[self.kind].build()
        armature.location = context.scene.cursor.location
        temporary.update_view_layer()
        if self.options.is_invoke:
            viewport.move_clear_of_other_models(armature)
        show_new_model(self, context, armature)
        return {"FINISHED"}


CLASSES = (BLOCKRIG_OT_add_cube, BLOCKRIG_OT_add_locator, BLOCKRIG_OT_parent_to_bone, BLOCKRIG_OT_add_model)
