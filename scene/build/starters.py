"""Makes the Empty Model of the Add menu, and the painted cubes of other starter models and of the examples."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ...core.cubes import minecraft_space
from ...core.cubes.painted_boxes import Box, paint_texture
from ...core.linalg.arrays import PIXELS_PER_BLOCK, floats
from . import materials
from .meshes import box_uvs, cube_mesh
from .objects import BonePlan, new_armature, new_part, translation_matrix, upright_rest_matrix


def empty_model() -> Object:
    """Return a new armature with one bone and no cubes."""
    return new_armature("model", [BonePlan("root", None, upright_rest_matrix(np.zeros(3)), length=0.5)])


def add_boxes(armature: Object, boxes: Sequence[Box], texture_size: tuple[int, int]) -> list[Object]:
    """Add a cube object for each box, with one new texture that has all their colours, and return the objects."""
    image = materials.new_image(armature.name, paint_texture(boxes, texture_size))
    material = materials.pixel_material(armature.name, image)
    objects = []
    for box in boxes:
        half_size = floats(box.size) / 2 / PIXELS_PER_BLOCK
        uvs = box_uvs(minecraft_space.swap_yz(floats(box.size)), box.uv, texture_size)
        mesh = cube_mesh(box.name, -half_size, half_size, uvs)
        mesh.materials.append(material)
        matrix = translation_matrix(*floats(box.center) / PIXELS_PER_BLOCK)
        objects.append(new_part(box.name, mesh, armature, box.bone, matrix))
    return objects
