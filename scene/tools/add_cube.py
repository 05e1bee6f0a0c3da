"""Add Cube puts a new cube, sized in pixels, on a bone."""

import numpy as np
from bpy.types import Material, Object

from ...core.cubes import minecraft_space
from ...core.linalg.arrays import PIXELS_PER_BLOCK, Floats, floats, transformed
from .. import settings
from ..armatures import data_of
from ..build.materials import new_image, pixel_material
from ..build.meshes import box_uvs, cube_mesh
from ..build.objects import new_part, translation_matrix
from ..paint.free_texels import give_texels
from ..read import textures
from ..read.model import armature_to_model
from .selection import model_meshes, texture_size_of


def add_cube(armature: Object, bone_name: str, size: Floats) -> Object:
    """Add a cube around the middle of a bone, with its lowest corner on the pixel grid, and return it.

    `size` is in pixels along Blender's axes. The cube gets a box UV on free texels, and the model's textured material.
    A model's first cube gets a new texture.
    """
    bone = data_of(armature).bones[bone_name]
    to_model = armature_to_model(armature, floats(armature.matrix_world))
    middle_in_pixels = transformed(to_model, floats(bone.head_local + bone.tail_local) / 2) * PIXELS_PER_BLOCK
    center = (np.rint(middle_in_pixels - size / 2) + size / 2) / PIXELS_PER_BLOCK
    half_size = size / 2 / PIXELS_PER_BLOCK
    texture_size = texture_size_of(armature)
    uvs = box_uvs(minecraft_space.swap_yz(size), (0, 0), texture_size)
    mesh = cube_mesh(bone_name, -half_size, half_size, uvs)
    if not model_meshes(armature):
        image = new_image(armature.name, np.zeros((*texture_size[::-1], 4)))
        mesh.materials.append(pixel_material(armature.name, image))
    elif material := _first_textured_material(armature):
        mesh.materials.append(material)
    cube = new_part(bone_name, mesh, armature, bone_name, translation_matrix(*center), np.linalg.inv(to_model))
    # `cube_mesh` has the sides in order, and the corners of each backwards.
    corners = np.array([(side, corner) for side in range(6) for corner in (3, 2, 1, 0)])
    if not give_texels(armature, cube, corners, minecraft_space.swap_yz(size)):
        settings.of_object(cube).awaits_unwrap = True
    return cube


def _first_textured_material(armature: Object) -> Material | None:
    for obj in model_meshes(armature):
        for slot in obj.material_slots:
            if slot.material and textures.image_node_of(slot.material):
                return slot.material
    return None
