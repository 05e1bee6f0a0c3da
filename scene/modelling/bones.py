"""Adds bones and moves their pivots, from any mode. The objects on them stay where they are at rest.

Points are in pixels, in model space.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from bpy.types import Object
from mathutils import Vector

from ...core.linalg.arrays import PIXELS_PER_BLOCK, Floats, floats, transformed
from .. import compat, temporary
from ..armatures import data_of, scene_of
from ..build.objects import BonePlan, add_edit_bone, as_matrix, bone_parent_matrix, set_bone_parent, upright_rest_matrix
from ..read.model import armature_to_model
from .cube_in_pixels import parent_space_at_rest

_NEW_BONE_LENGTH = 4 / PIXELS_PER_BLOCK


def to_model(armature: Object) -> Floats:
    """Return the matrix from the armature's space to the model's."""
    return armature_to_model(armature, floats(armature.matrix_world))


def pivot_of(armature: Object, bone: str) -> Floats:
    """Return the point that a bone rotates about."""
    return transformed(to_model(armature), floats(data_of(armature).bones[bone].head_local)) * PIXELS_PER_BLOCK


def cursor_on(armature: Object, bone: str) -> Floats:
    """Return where the 3D cursor would be at rest if it moved along with a bone, which may be posed."""
    shown = floats(armature.matrix_world) @ bone_parent_matrix(armature, bone, posed=True)
    at_rest = to_model(armature) @ bone_parent_matrix(armature, bone, posed=False)
    return transformed(at_rest @ np.linalg.pinv(shown), floats(scene_of(armature).cursor.location)) * PIXELS_PER_BLOCK


def add_bone(armature: Object, name: str, parent: str, pivot: Floats, objects: Sequence[Object]) -> str:
    """Add an upright bone, give it these objects of the model, and make it active. Return the name that it got."""
    from_model = np.linalg.inv(to_model(armature))
    spaces = {obj: from_model @ parent_space_at_rest(obj) for obj in objects}
    matrix = from_model @ upright_rest_matrix(pivot / PIXELS_PER_BLOCK)
    with temporary.editing_bones(armature):
        name = add_edit_bone(armature, BonePlan(name, parent or None, matrix, _NEW_BONE_LENGTH)).name
    assert armature.pose
    # Angles are easier to read and to type than a quaternion, and can hold a whole turn.
    armature.pose.bones[name].rotation_mode = "XYZ"
    for obj, space in spaces.items():
        # Add Cube names a cube after its bone.
        if obj.name.rsplit(".", 1)[0] == obj.parent_bone:
            obj.name = name
        set_bone_parent(obj, armature, name, space)
    activate(armature, name)
    return name


def activate(armature: Object, name: str) -> None:
    """Make a bone the active one, and the only one that is selected."""
    bones = data_of(armature).bones
    for bone in bones:
        compat.select_bone(armature, bone.name, bone.name == name)
    bones.active = bones[name]


def move_pivot(armature: Object, name: str, pivot: Floats) -> None:
    """Move a bone without turning it. Its objects and the other bones stay."""
    head = Vector(transformed(np.linalg.inv(to_model(armature)), pivot / PIXELS_PER_BLOCK).tolist())
    with _objects_staying(armature, name), temporary.editing_bones(armature):
        bone = data_of(armature).edit_bones[name]
        for each in (bone, *bone.children):
            each.use_connect = False
        bone.translate(head - bone.head)


@contextmanager
def _objects_staying(armature: Object, bone: str) -> Iterator[None]:
    before = bone_parent_matrix(armature, bone, posed=False)
    yield
    change = np.linalg.inv(bone_parent_matrix(armature, bone, posed=False)) @ before
    for obj in armature.children:
        if obj.parent_type == "BONE" and obj.parent_bone == bone:
            obj.matrix_parent_inverse = as_matrix(change @ floats(obj.matrix_parent_inverse))
