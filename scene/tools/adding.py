"""Add Cube puts a new cube on a bone, and Add Locator puts a new locator on one."""

import bpy
import numpy as np
from bpy.types import Material, Object

from ...core.cubes import minecraft_space
from ...core.linalg.arrays import PIXELS_PER_BLOCK, Floats, floats, transformed
from .. import settings, temporary
from ..armatures import data_of
from ..build.meshes import box_uvs, cube_mesh
from ..build.objects import moved, new_locator, new_part
from ..read import textures
from ..read.members import locator_names
from ..read.model import model_space
from .fix_uv import model_meshes, texture_size_of


def add_cube(armature: Object, bone_name: str, size: Floats) -> Object:
    """Add a cube around the middle of a bone, with its lowest corner on the pixel grid, and return it.

    `size` is in pixels along Blender's axes. The cube gets box UV, and the model's textured material if it has one.
    """
    bone = data_of(armature).bones[bone_name]
    to_model = model_space(armature, floats(armature.matrix_world))
    middle_in_pixels = transformed(to_model, floats(bone.head_local + bone.tail_local) / 2) * PIXELS_PER_BLOCK
    center = (np.rint(middle_in_pixels - size / 2) + size / 2) / PIXELS_PER_BLOCK
    half_size = size / 2 / PIXELS_PER_BLOCK
    uvs = box_uvs(minecraft_space.swapped(size), (0, 0), texture_size_of(armature))
    mesh = cube_mesh(bone_name, -half_size, half_size, uvs)
    if material := _first_textured_material(armature):
        mesh.materials.append(material)
    return new_part(bone_name, mesh, armature, bone_name, moved(*center), np.linalg.inv(to_model))


def _first_textured_material(armature: Object) -> Material | None:
    for obj in model_meshes(armature):
        for slot in obj.material_slots:
            if slot.material and textures.image_node_of(slot.material):
                return slot.material
    return None


def add_locator(armature: Object, bone_name: str, name: str, posed: bool) -> Object:
    """Add a locator to a bone, and return it. At rest, its axes are those of the model.

    It is at the 3D cursor while the bone is in its current pose if `posed`, and while the bone is at rest otherwise.
    """
    assert bpy.context.scene and armature.pose
    temporary.refresh()
    armature_world = floats(armature.matrix_world)
    to_model = model_space(armature, armature_world)
    rest_matrix = floats(data_of(armature).bones[bone_name].matrix_local)
    shown_matrix = floats(armature.pose.bones[bone_name].matrix) if posed else rest_matrix
    world_to_model_at_rest = to_model @ rest_matrix @ np.linalg.pinv(armature_world @ shown_matrix)
    position = transformed(world_to_model_at_rest, floats(bpy.context.scene.cursor.location))
    is_name_taken = name.lower() in map(str.lower, locator_names(armature))
    locator = new_locator(name, armature, bone_name, moved(*position), np.linalg.inv(to_model))
    # A second locator of the same name keeps the number that Blender gave it, so that the two do not clash.
    if not is_name_taken:
        set_locator_name(locator, name)
    return locator


def set_locator_name(locator: Object, name: str) -> None:
    """Make a locator export as `name`, even if Blender numbered its object because another object has that name."""
    if locator.name != name:
        settings.of_object(locator).locator_name = name
