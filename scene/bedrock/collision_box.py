"""Works out the box of a mob or a block from the scene as it is, without changing it, for the viewport to draw."""

import bpy
import numpy as np
from bpy.types import Object

from ...core.formats.bedrock.behavior import boxes
from ...core.linalg.arrays import Floats, floats, transformed
from .. import settings
from ..armatures import pose_bones
from ..read import meshes
from ..read.members import SHAPE_TYPES, members
from ..read.model import armature_to_model


def corners_in_model(armature: Object) -> Floats:
    """Return the lowest and the highest corner of the box in model space, with shape (2, 3)."""
    stored, points = settings.of_model(armature), _points_at_rest(armature)
    if stored.pack == "block":
        return boxes.block_box(points)
    width, height = boxes.mob_size(points, stored.collision_size[:])
    return floats([[-width / 2, -width / 2, 0], [width / 2, width / 2, height]])


def model_to_world(armature: Object) -> Floats:
    """Return the 4 by 4 matrix that puts the exported model where the armature stands."""
    world = floats(armature.matrix_world)
    return floats(world @ np.linalg.pinv(armature_to_model(armature, world)))


def _points_at_rest(armature: Object) -> Floats:
    """Return points in model space that reach as far as the model does, with shape (points, 3)."""
    to_armature = armature.matrix_world.inverted_safe()
    to_rest = {bone.name: bone.bone.matrix_local @ bone.matrix.inverted_safe() for bone in pose_bones(armature)}
    points: list[Floats] = [np.empty((0, 3))]
    for member in members(armature):
        obj = member.obj
        matrix = to_armature @ obj.matrix_world
        if member.is_deformed and isinstance(obj.data, bpy.types.Mesh):
            points.append(transformed(floats(matrix), floats(meshes.read_floats(obj.data.vertices, "co", 3))))
        elif obj.type in SHAPE_TYPES and member.bone in to_rest:
            points.append(transformed(floats(to_rest[member.bone] @ matrix), floats(obj.bound_box)))
    return transformed(armature_to_model(armature, floats(armature.matrix_world)), np.concatenate(points))
