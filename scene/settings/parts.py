"""The settings of a bone, and of a cube, mesh or locator."""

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

from . import epicfight
from .common import foreign_fields


class BlockrigBone(PropertyGroup):
    binding: StringProperty(name="Binding", description="The holder's bone to hang from: its name, or Molang")
    material: StringProperty(name="Material", description="For a pack: the game's material for this bone's cubes")
    keep_rotation: BoolProperty(
        name="Keep Rest Rotation", description="Write the bone's direction and roll as its rest rotation"
    )
    rest_rotation: FloatVectorProperty(
        name="Rest Rotation", description="The file's angles in degrees, which animations add to", subtype="XYZ"
    )
    always_export: BoolProperty(name="Always Export", description="Even with no parent, child or object")
    foreign: foreign_fields()


class BlockrigObject(PropertyGroup):
    data_version: IntProperty(default=1, options={"HIDDEN"})
    inflate: FloatProperty(
        name="Inflate",
        description="Pixels of the mesh, on every side, that are padding and take no room in a box UV",
        min=-1000,
        max=1000,
    )
    poly_mesh: BoolProperty(name="Poly Mesh", description="Export any shape. Mojang deprecates this")
    locator_name: StringProperty(name="Locator", description="Its name in the game. Empty uses the object's")
    ignore_inherited_scale: BoolProperty(name="Ignore Inherited Scale", description="Effects keep their size")
    negative_size: BoolVectorProperty(
        name="Negative Size", description="Write the cube inside out along these axes", subtype="XYZ"
    )
    previewed: PointerProperty(description="The model that this object only previews", type=Object, options={"HIDDEN"})
    foreign: foreign_fields()
    preview_only: BoolProperty(name="Preview Only", description="Leave it out of the Epic Fight mesh")
    look: PointerProperty(type=epicfight.BlockrigLook)
    cloth: PointerProperty(type=epicfight.BlockrigCloth)
