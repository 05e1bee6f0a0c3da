"""What the starter models of all targets share."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ...core.cubes import minecraft_space
from ...core.cubes.painted_boxes import Box, painted
from ...core.linalg.arrays import PIXELS_PER_BLOCK, floats
from . import materials
from .meshes import box_uvs, cube_mesh
from .objects import BonePlan, moved, new_armature, new_part, upright


def empty_model() -> Object:
    return new_armature("model", [BonePlan("root", None, upright(np.zeros(3)), 0.5)])


def add_boxes(armature: Object, boxes: Sequence[Box], texture_size: tuple[int, int]) -> list[Object]:
    image = materials.new_image(armature.name, painted(boxes, texture_size))
    material = materials.pixel_material(armature.name, image)
    objects = []
    for box in boxes:
        half = floats(box.size) / 2 / PIXELS_PER_BLOCK
        uvs = box_uvs(minecraft_space.swapped(floats(box.size)), box.uv, texture_size)
        mesh = cube_mesh(box.name, -half, half, uvs)
        mesh.materials.append(material)
        matrix = moved(*floats(box.center) / PIXELS_PER_BLOCK)
        objects.append(new_part(box.name, mesh, armature, box.bone, matrix))
    return objects
