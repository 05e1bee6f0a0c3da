"""Operators that add a model, or add to a bone of one."""

from typing import TYPE_CHECKING, Any, ClassVar

from bpy.props import EnumProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Object, Operator

from ..core.report.templates import counted
from ..scene import armatures
from .base import Done, ModelOperator, Outcome, Tool, model_of, require, selected_objects


class _BoneTool(Tool, ModelOperator):
    shown: ClassVar[tuple[str, ...]] = ()

    if TYPE_CHECKING:
        bone: str
    else:
        bone: StringProperty(name="Bone", description="Empty uses the active bone", options={"SKIP_SAVE"})

    def add_to(self, context: Context, armature: Object, bone: str) -> Done:
        raise NotImplementedError

    def execute(self, context: Context) -> Outcome:
        armature = model_of(context)
        bones: Any = (
            armatures.data_of(armature).edit_bones if armature.mode == "EDIT" else armatures.data_of(armature).bones
        )
        self.bone = self.bone or self.default_bone(context, armature)
        if self.bone not in bones:
            self.report(
                {"ERROR"}, f'"{armature.name}" has no bone "{self.bone}".' if self.bone else "Select a bone first."
            )
            return {"CANCELLED"}
        self._was_editing = armature.mode == "EDIT"
        return super().execute(context)

    def default_bone(self, context: Context, armature: Object) -> str:
        return armatures.active_bone_name(armature, context.active_object)

    def run(self, context: Context) -> Done:
        return self.add_to(context, model_of(context), self.bone)

    def hand_over(self, context: Context, obj: Object) -> None:
        """In Object mode the new object is ready to move; in the other modes the work goes on where it was."""
        from ..scene import temporary
        from ..scene.build.objects import select_only

        if context.mode == "OBJECT" and not self._was_editing:
            temporary.refresh()
            select_only(obj)

    def draw(self, context: Context) -> None:
        assert self.layout
        self.layout.use_property_split = True
        if armature := armatures.shown(context):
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

    def add_to(self, context: Context, armature: Object, bone: str) -> Done:
        from ..core.linalg.arrays import floats
        from ..scene.tools import adding

        self.hand_over(context, adding.add_cube(armature, bone, floats(self.size)))
        return f'Added a cube on "{bone}"', []


class BLOCKRIG_OT_add_locator(_BoneTool):
    """Add a locator, where effects and leads attach, on the active bone at the 3D cursor"""

    bl_idname = "blockrig.add_locator"
    bl_label = "Add Locator"
    shown = ("name",)

    if TYPE_CHECKING:
        name: str
    else:
        name: StringProperty(name="Name", default="locator", options={"SKIP_SAVE"})

    def add_to(self, context: Context, armature: Object, bone: str) -> Done:
        from ..scene.tools import adding

        locator = adding.add_locator(armature, bone, self.name.strip() or "locator", posed=not self._was_editing)
        self.hand_over(context, locator)
        return f'Added "{locator.name}" on "{bone}"', []


class BLOCKRIG_OT_parent_to_bone(_BoneTool):
    """Parent the selected objects to the active bone, leaving them where they are"""

    bl_idname = "blockrig.parent_to_bone"
    bl_label = "Parent to Bone"

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        selection = context.view_layer.objects.selected if context and context.view_layer else ()
        has_objects = any(obj and obj.type != "ARMATURE" for obj in selection)
        return require(cls, has_objects, "Select the objects, and then the armature") and super().poll(context)

    def default_bone(self, context: Context, armature: Object) -> str:
        return armatures.active_bone_name(armature, None)

    def add_to(self, context: Context, armature: Object, bone: str) -> Done:
        from ..scene.tools import parenting

        objects = [obj for obj in selected_objects(context) if obj.type != "ARMATURE"]
        findings = parenting.parent_to_bone(objects, armature, bone)
        return f'Parented {counted(len(objects), "object")} to "{bone}"', findings


class BLOCKRIG_OT_add_model(Operator):
    """Add a model to start from"""

    bl_idname = "blockrig.add_model"
    bl_label = "Add Model"
    bl_options = {"REGISTER", "UNDO"}

    if TYPE_CHECKING:
        kind: str
    else:
        kind: EnumProperty(
            name="Kind",
            items=(
                ("EMPTY", "Empty Model", "An armature with one bone", "ARMATURE_DATA", 0),
                ("WIDE", "Humanoid", "The bones that equipment needs, and the player's skin layout", "USER", 1),
                ("SLIM", "Slim Humanoid", "The same, with arms three pixels wide", "USER", 2),
                ("BIPED", "Epic Fight Biped", "Its 20 joints with IK controls, also for TiedUp", "POSE_HLT", 3),
            ),
        )

    def execute(self, context: Context) -> Outcome:
        from ..scene import temporary
        from ..scene.bedrock import starters
        from ..scene.build.starters import empty_model
        from ..scene.epicfight import biped

        build = {"EMPTY": empty_model, "BIPED": biped.starter}.get(self.kind)
        armature = build() if build else starters.humanoid(slim=self.kind == "SLIM")
        assert context.scene
        armature.location = context.scene.cursor.location
        temporary.refresh()
        return {"FINISHED"}


CLASSES = (BLOCKRIG_OT_add_cube, BLOCKRIG_OT_add_locator, BLOCKRIG_OT_parent_to_bone, BLOCKRIG_OT_add_model)
