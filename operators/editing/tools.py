"""The buttons of the Tools panel that change the selected meshes."""

from typing import TYPE_CHECKING

from bpy.props import BoolProperty, EnumProperty, FloatProperty
from bpy.types import Context, Object

from ...scene import armatures, settings
from ..base import Tool, ToolResult, iter_selected_objects, require, selected_objects
from ..texts import translated, with_count

_UV_LAYOUTS = (
    ("BOX", "Box", "The game's unfolded box, for each cube that is closed and at least a pixel thick"),
    ("PER_FACE", "Per Face", "A rectangle for each face, packed more tightly"),
)


class MeshTool(Tool):
    """A tool that works on the selected meshes. If only an armature is selected, it works on all of its meshes."""

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        has_selection = any(obj.type in ("MESH", "ARMATURE") for obj in iter_selected_objects(context))
        return require(cls, has_selection, "Select cubes, or an armature for all of its cubes")

    def change(self, meshes: list[Object]) -> ToolResult:
        """Change the meshes, of which there is at least one, and return a summary and the findings."""
        raise NotImplementedError

    def run(self, context: Context) -> ToolResult:
        from ...scene.tools import selection

        selected = selected_objects(context)
        meshes = [obj for obj in selected if obj.type == "MESH"]
        if not meshes:
            for obj in selected:
                if obj.type == "ARMATURE":
                    meshes += selection.model_meshes(obj)
        if not meshes:
            return "The model has no cubes", []
        return self.change(meshes)


class BLOCKRIG_OT_separate_cubes(MeshTool):
    """Make one object of each cuboid. Pieces of a skinned mesh go to the bone with their strongest weight"""

    bl_idname = "blockrig.separate_cubes"
    bl_label = "Separate Cubes"

    def change(self, meshes: list[Object]) -> ToolResult:
        from ...scene import temporary
        from ...scene.tools import separate_cubes

        pieces, findings = separate_cubes.separate_cubes(meshes)
        # If the meshes were reached through their armature, the selection stays on the armature.
        if all(obj.select_get() for obj in meshes):
            temporary.update_view_layer()
            for obj in pieces:
                obj.select_set(True)
        return with_count(
            len(meshes),
            "Separated {count} object into {pieces}",
            "Separated {count} objects into {pieces}",
            pieces=len(pieces),
        ), findings


class BLOCKRIG_OT_fix_uv(MeshTool):
    """Give each face that the game cannot draw the nearest valid rectangle. Valid faces stay as they are"""

    bl_idname = "blockrig.fix_uv"
    bl_label = "Fix UV"

    def change(self, meshes: list[Object]) -> ToolResult:
        from ...scene.tools import fix_uv

        count, findings = fix_uv.fix_uv(meshes)
        return with_count(count, "Fixed {count} face", "Fixed {count} faces"), findings


class BLOCKRIG_OT_unwrap(MeshTool):
    """Lay the cubes out on a new image. Painted faces keep their paint, and the others get a template"""

    bl_idname = "blockrig.unwrap"
    bl_label = "Unwrap"

    if TYPE_CHECKING:
        mode: str
        share_identical: bool
        share_mirrored: bool
        power_of_two: bool
    else:
        mode: EnumProperty(name="Layout", description="How the sides of a cube lie on the texture", items=_UV_LAYOUTS)
        share_identical: BoolProperty(
            name="Share Identical", description="Cubes with the same size and paint use the same part of the texture"
        )
        share_mirrored: BoolProperty(
            name="Share Mirrored", description="A cube at +X uses the texture of its twin at -X, mirrored"
        )
        power_of_two: BoolProperty(
            name="Power of Two", description="If the texture has to grow, double its width or height"
        )

    def change(self, meshes: list[Object]) -> ToolResult:
        from ...core.cubes.unwrapping.unwrap import UnwrapOptions
        from ...scene.tools import unwrap

        options = UnwrapOptions(
            per_face=self.mode == "PER_FACE",
            share_identical=self.share_identical,
            share_mirrored=self.share_mirrored,
            power_of_two=self.power_of_two,
        )
        (width, height), findings = unwrap.unwrap(meshes, options)
        return translated("Unwrapped onto {width} by {height} texels", width=width, height=height), findings


class BLOCKRIG_OT_inflate(MeshTool):
    """Move every face outwards without changing the UVs, as for clothes over a body"""

    bl_idname = "blockrig.inflate"
    bl_label = "Inflate"

    if TYPE_CHECKING:
        amount: float
        relative: bool
    else:
        amount: FloatProperty(
            name="Pixels", description="How far each face moves outwards", default=0.25, min=-100, max=100, step=25
        )
        relative: BoolProperty(
            name="Add to Current",
            description="Add the amount to the cube's Inflate. If off, it replaces it",
            default=True,
        )

    def change(self, meshes: list[Object]) -> ToolResult:
        from ...scene.tools import inflate

        return "Inflated", inflate.inflate(meshes, self.amount, self.relative)


class BLOCKRIG_OT_snap_to_pixels(MeshTool):
    """Round each cube's size to whole pixels, and move the cubes that are not rotated onto the grid"""

    bl_idname = "blockrig.snap_to_pixels"
    bl_label = "Snap to Pixels"

    if TYPE_CHECKING:
        step: float
    else:
        step: FloatProperty(
            name="Step", description="The size of the grid, in pixels", default=1, min=0.01, max=16, step=25
        )

    def change(self, meshes: list[Object]) -> ToolResult:
        from ...scene.tools import snap_to_pixels

        return "Snapped", snap_to_pixels.snap_to_pixels(meshes, self.step)


class BLOCKRIG_OT_make_cuboid(MeshTool):
    """Replace each piece that is not a cuboid with the box that fits it best"""

    bl_idname = "blockrig.make_cuboid"
    bl_label = "Make Cuboid"

    def change(self, meshes: list[Object]) -> ToolResult:
        from ...scene.tools import make_cuboid, selection

        texture_size = selection.texture_size_of(armatures.armature_of(meshes[0]), meshes)
        return "Made cuboids", make_cuboid.make_cuboid(meshes, texture_size)


class BLOCKRIG_OT_mark_poly_mesh(MeshTool):
    """Export these meshes in any shape. Only Bedrock draws poly meshes, and Mojang deprecates them"""

    bl_idname = "blockrig.mark_poly_mesh"
    bl_label = "Mark as Poly Mesh"

    if TYPE_CHECKING:
        mark: bool
    else:
        mark: BoolProperty(
            name="Poly Mesh",
            description="Untick this to export them as cubes again",
            default=True,
            options={"SKIP_SAVE"},
        )

    def change(self, meshes: list[Object]) -> ToolResult:
        for obj in meshes:
            settings.of_object(obj).poly_mesh = self.mark
        if self.mark:
            return with_count(len(meshes), "Marked {count} object", "Marked {count} objects"), []
        return with_count(len(meshes), "Unmarked {count} object", "Unmarked {count} objects"), []


CLASSES = (
    BLOCKRIG_OT_separate_cubes,
    BLOCKRIG_OT_fix_uv,
    BLOCKRIG_OT_unwrap,
    BLOCKRIG_OT_inflate,
    BLOCKRIG_OT_snap_to_pixels,
    BLOCKRIG_OT_make_cuboid,
    BLOCKRIG_OT_mark_poly_mesh,
)
