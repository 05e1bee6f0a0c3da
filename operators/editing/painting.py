"""Quick Paint, which fills cubes with a pattern."""

from typing import TYPE_CHECKING, Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty
from bpy.types import Context, Event, Object

from ...scene import armatures, settings
from ..base import OperatorResult, ToolResult, ask_first, selected_objects
from ..texts import with_count
from .tools import MeshTool

_STYLES = (
    ("NOISE", "Noise", "One colour, with some texels darker than others"),
    ("PALETTE", "Palette", "Each texel gets one of four colours at random"),
    ("GRADIENT", "Gradient", "From one colour to another, across all the selected cubes"),
    ("STRIPES", "Stripes", "Two colours in turn"),
)
_AXES = (
    ("X", "Side to Side", "The colour changes along X"),
    ("Y", "Back to Front", "The colour changes along Y"),
    ("Z", "Top to Bottom", "The colour changes along Z"),
)
_COLOURS = ("colour", "second_colour", "third_colour", "fourth_colour")
_COLOUR_COUNTS = {"NOISE": 1, "PALETTE": 4, "GRADIENT": 2, "STRIPES": 2}


def _colour_property(name: str, default: tuple[float, float, float]) -> Any:
    return FloatVectorProperty(
        name=name, description="A colour to paint with", subtype="COLOR_GAMMA", default=default, min=0, max=1
    )


class BLOCKRIG_OT_quick_paint(MeshTool):
    """Fill the selected cubes with noise, a palette, a gradient or stripes"""

    bl_idname = "blockrig.quick_paint"
    bl_label = "Quick Paint"

    if TYPE_CHECKING:
        style: str
        noise: float
        axis: str
        width: int
        seed: int
        whole_model: bool
    else:
        style: EnumProperty(name="Style", description="The pattern", items=_STYLES)
        colour: _colour_property("Colour", (0.78, 0.56, 0.32))
        second_colour: _colour_property("Second Colour", (0.42, 0.27, 0.16))
        third_colour: _colour_property("Third Colour", (0.68, 0.46, 0.26))
        fourth_colour: _colour_property("Fourth Colour", (0.88, 0.72, 0.5))
        noise: FloatProperty(
            name="Noise", description="How much darker a texel can be", subtype="FACTOR", default=0.12, min=0, max=1
        )
        axis: EnumProperty(name="Direction", description="Which way the colour changes", items=_AXES, default="Z")
        width: IntProperty(name="Width", description="The width of a stripe in pixels", default=2, min=1, max=256)
        seed: IntProperty(name="Seed", description="Another number gives other random texels", min=0)
        whole_model: BoolProperty(
            name="Whole Model", description="Fill every cube, and not only the selected ones", options={"SKIP_SAVE"}
        )

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        return bool(context and armatures.model_in_panels(context)) or super().poll(context)

    def run(self, context: Context) -> ToolResult:
        from ...scene.tools.selection import model_meshes

        armature = armatures.model_in_panels(context)
        if armature and (self.whole_model or not selected_objects(context)) and (meshes := model_meshes(armature)):
            return self.change(meshes)
        return super().run(context)

    def invoke(self, context: Context, _event: Event | None) -> OperatorResult:
        self.whole_model = all(obj.type != "MESH" for obj in selected_objects(context))
        # The dialog starts from what the cube was last filled with.
        if obj := context.active_object:
            recipe = settings.parse_stored_json(settings.of_object(obj).paint_recipe, obj.name)
            for name, colour in zip(_COLOURS, recipe.get("colours", ()), strict=False):
                setattr(self, name, colour)
            if recipe:
                self.style, self.noise, self.width = recipe["style"], recipe["noise"], recipe["width"]
                self.axis = "XYZ"[recipe["axis"]]
        return ask_first(self, context, "Paint")

    def draw(self, _context: Context) -> None:
        assert self.layout
        self.layout.row().prop(self, "style", expand=True)
        self.layout.use_property_split = True
        names = [*_COLOURS[: _COLOUR_COUNTS[self.style]], "noise"]
        if self.style in ("GRADIENT", "STRIPES"):
            names.append("axis")
        names.append("width" if self.style == "STRIPES" else "seed")
        for name in (*names, "whole_model"):
            self.layout.prop(self, name)

    def change(self, meshes: list[Object]) -> ToolResult:
        from ...core.cubes.patterns import Recipe
        from ...scene.modelling.viewport import show_textures
        from ...scene.paint.quick_paint import quick_paint

        colours = tuple(getattr(self, name)[:] for name in _COLOURS[: _COLOUR_COUNTS[self.style]])
        recipe = Recipe(self.style, colours, self.noise, "XYZ".index(self.axis), self.width, self.seed)
        findings = quick_paint(meshes, recipe)
        show_textures(armatures.scene_of(meshes[0]))
        return with_count(len(meshes), "Painted {count} object", "Painted {count} objects"), findings


CLASSES = (BLOCKRIG_OT_quick_paint,)
