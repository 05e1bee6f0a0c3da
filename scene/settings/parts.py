"""The settings of a bone, and of a cube, mesh or locator."""

from typing import Any

from bpy.props import (
    BoolProperty,
    BoolVectorProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Object, PropertyGroup

from . import bedrock, blockbench, epicfight, in_pixels, java
from .common import foreign_fields, opening_pose

_FARTHEST_PIXEL = 4096


class BlockrigBone(PropertyGroup, bedrock.BoneProperties, blockbench.PartProperties):
    """The settings of one bone."""

    keep_rotation: BoolProperty(
        name="Keep Rest Rotation", description="Write the bone's direction and roll as its rest rotation"
    )
    rest_rotation: FloatVectorProperty(
        name="Rest Rotation",
        description="The bone's angles in the imported file, in degrees. The game adds an animation's angles to these",
        subtype="XYZ",
    )
    always_export: BoolProperty(name="Always Export", description="Export this bone even if it carries nothing visible")
    opening_pose: opening_pose()
    foreign: foreign_fields()


def _in_pixels(identifier: str, name: str, description: str, least: float = -_FARTHEST_PIXEL) -> Any:
    return FloatVectorProperty(
        name=name,
        description=description,
        subtype="XYZ",
        min=least,
        max=_FARTHEST_PIXEL,
        step=100,
        precision=2,
        options={"SKIP_SAVE"},
        **in_pixels.accessors(identifier),  # type: ignore[arg-type]
    )


class BlockrigObject(
    PropertyGroup,
    bedrock.ObjectProperties,
    epicfight.ObjectProperties,
    blockbench.ObjectProperties,
    java.ObjectProperties,
):
    """The settings of one cube, mesh or locator."""

    size: _in_pixels(
        "size", "Size", "The cube's width (X), depth (Y) and height (Z) in pixels, without its Inflate", least=0
    )
    position: _in_pixels("position", "Position", "Where its lowest corner is before it is rotated, in pixels")
    pivot: _in_pixels("pivot", "Pivot", "The point that the cube rotates about, in pixels. The cube stays where it is")
    rotation: _in_pixels("rotation", "Rotation", "How far the cube is rotated about its pivot, in degrees")

    data_version: IntProperty(default=1, options={"HIDDEN"})
    paint_recipe: StringProperty(description="What Quick Paint filled this cube with, as JSON", options={"HIDDEN"})
    inflate: FloatProperty(
        name="Inflate",
        description="How many pixels of the mesh, on every side, are padding. Padding takes no room in a box UV",
        min=-1000,
        max=1000,
    )
    poly_mesh: BoolProperty(
        name="Poly Mesh", description="Export this mesh in any shape, and not as cubes. Mojang deprecates poly meshes"
    )
    has_twin: BoolProperty(description="Mirror has copied it, or has made it", options={"HIDDEN"})
    awaits_unwrap: BoolProperty(
        description="Whether Add Cube made this cube, and Unwrap has not yet given it texels", options={"HIDDEN"}
    )
    is_cubified: BoolProperty(description="Whether Cubify has hidden this mesh behind cubes", options={"HIDDEN"})
    is_from_cubify: BoolProperty(description="Whether Cubify made this cube", options={"HIDDEN"})
    negative_size: BoolVectorProperty(
        name="Negative Size", description="Write the cube inside out along these axes", subtype="XYZ"
    )
    locator_name: StringProperty(
        name="Locator", description="The locator's name in the game. If empty, the object's name is used"
    )
    ignore_inherited_scale: BoolProperty(
        name="Ignore Inherited Scale", description="Effects at this locator keep their size when its bone is scaled"
    )
    only_for_show: BoolProperty(
        description="Whether it belongs to a layer of an imported entity, and is never exported", options={"HIDDEN"}
    )
    previewed: PointerProperty(
        description="The armature whose preview this object is a part of", type=Object, options={"HIDDEN"}
    )
    opening_pose: opening_pose()
    foreign: foreign_fields()
