"""Add Cube and Add Locator."""

import bpy
import numpy as np
from bpy.types import Object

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
    """Around the middle of the bone, on the pixel grid. `size` is in pixels along Blender's axes."""
    bone = data_of(armature).bones[bone_name]
    to_model = model_space(armature, floats(armature.matrix_world))
    middle = transformed(to_model, floats(bone.head_local + bone.tail_local) / 2) * PIXELS_PER_BLOCK
    center, half = (np.rint(middle - size / 2) + size / 2) / PIXELS_PER_BLOCK, size / 2 / PIXELS_PER_BLOCK
    mesh = cube_mesh(bone_name, -half, half, box_uvs(minecraft_space.swapped(size), (0, 0), texture_size_of(armature)))
    materials = (slot.material for obj in model_meshes(armature) for slot in obj.material_slots)
    if painted := next((material for material in materials if material and textures.image_node_of(material)), None):
        mesh.materials.append(painted)
    return new_part(bone_name, mesh, armature, bone_name, moved(*center), np.linalg.inv(to_model))


def add_locator(armature: Object, bone_name: str, name: str, posed: bool) -> Object:
    """At the 3D cursor as the bone stands now, with the axes that the model has at rest."""
    assert bpy.context.scene and armature.pose
    temporary.refresh()
    world = floats(armature.matrix_world)
    to_model = model_space(armature, world)
    rest = floats(data_of(armature).bones[bone_name].matrix_local)
    now = floats(armature.pose.bones[bone_name].matrix) if posed else rest
    position = transformed(to_model @ rest @ np.linalg.pinv(world @ now), floats(bpy.context.scene.cursor.location))
    is_free = name.lower() not in map(str.lower, locator_names(armature))
    locator = new_locator(name, armature, bone_name, moved(*position), np.linalg.inv(to_model))
    if is_free:
        name_locator(locator, name)
    return locator


def name_locator(locator: Object, name: str) -> None:
    """Another model's locator, or a cube, may have taken the object's name."""
    if locator.name != name:
        settings.of_object(locator).locator_name = name
