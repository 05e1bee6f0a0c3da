"""The fast path of `model`: computes rest matrices from stored transforms, so that Blender evaluates no scene.

It applies to what is static, which means that nothing but its own stored transform and its parent bone decides where
it is and what shape it has. In most models, the armature and all the members are static.

The matrices must agree, up to rounding, with those that Blender evaluates inside `model.at_rest`.
`tests/scene/test_fast_paths.py` compares the two.
"""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.linalg.arrays import Floats, floats, transposed
from .. import compat
from ..armatures import data_of
from . import fcurves
from .actions import RigAction
from .evaluation_scene import has_frame_handlers
from .members import Member

ENABLED = True
"""Tests set this to False to have Blender evaluate everything. That switches `poses_fast` off too."""


def _can_be_used(armature: Object) -> bool:
    """Return False if nothing in this model can be taken to be static."""
    # Animation on the armature's data can change bone settings, such as Relative Parenting, which move the members.
    return ENABLED and not has_frame_handlers() and not data_of(armature).animation_data


def is_static_armature(armature: Object, rest_values: dict[str, Any], actions: Sequence[RigAction] = ()) -> bool:
    """Return whether the armature object is static, so that its world matrix is its `matrix_basis` on every frame.

    The keys of `rest_values` are data paths that the model's `actions` key, whether or not those are assigned.
    """
    if not _can_be_used(armature):
        return False
    if armature.parent or armature.constraints or armature.rigid_body or fcurves.drivers_of(armature):
        return False
    if any(not path.startswith("pose.") for path in rest_values):
        return False
    read = {(each.action, each.slot): each.paths for each in actions}
    paths: set[str] = set()
    for used in fcurves.used_actions(armature):
        paths |= read[used] if used in read else {curve.data_path for curve in compat.curves_of(*used)}
    return all(fcurves.target_at(path)[0] for path in paths)


def split_static(members: Sequence[Member], armature: Object) -> tuple[list[Member], list[Member]]:
    """Return the members that are static, and those that Blender has to evaluate."""
    if not _can_be_used(armature):
        return [], list(members)
    static = []
    evaluated = []
    for member in members:
        if _is_static(member, armature):
            static.append(member)
        else:
            evaluated.append(member)
    return static, evaluated


def _is_static(member: Member, armature: Object) -> bool:
    """Return whether the member is a mesh or an Empty directly on a bone, which nothing else moves or changes."""
    obj: Any = member.obj
    if not member.bone or obj.parent != armature or obj.instance_type != "NONE":
        return False
    if obj.animation_data or obj.constraints or obj.modifiers or obj.rigid_body:
        return False
    data = obj.data
    if data is None:
        return True
    return obj.type == "MESH" and not (data.shape_keys or data.animation_data or data.is_editmode)


def bone_matrices(bones: Any, name: str) -> dict[str, Floats]:
    """Return the 4x4 matrix property `name` of each bone or pose bone in `bones`, by the bone's name."""
    return dict(zip(bones.keys(), _read_matrices(bones, name), strict=True))


def _read_matrices(items: Any, name: str) -> Floats:
    """Return the matrix property `name` of every item of a Blender collection, with the shape (items, 4, 4)."""
    values = np.empty(16 * len(items), dtype=np.float32)
    items.foreach_get(name, values)
    # Blender stores a matrix column by column.
    return transposed(floats(values).reshape(-1, 4, 4))


def object_matrices(
    members: Sequence[Member], armature: Object, rest_matrices: dict[str, Floats]
) -> tuple[Floats, Floats]:
    """Return `(parents, locals)` for static members. Both have the shape (members, 4, 4).

    `parents[i] @ locals[i]` is the rest matrix of member `i` in armature space, and `locals[i]` is its `matrix_basis`.
    `rest_matrices` has the rest matrix of each bone in armature space, by name.
    """
    bones = data_of(armature).bones
    # Blender attaches a child to the tail of its bone.
    attachments = floats([rest_matrices[bone.name] for bone in bones])
    attachments[:, :3, 3] += attachments[:, :3, 1] * floats([bone.length for bone in bones])[:, None]
    # With Relative Parenting, the child follows only the bone's change from rest.
    attachments[[bone.use_relative_parent for bone in bones]] = np.eye(4)
    bone_index = {name: index for index, name in enumerate(bones.keys())}
    parent_bones = [bone_index[member.bone or ""] for member in members]

    # Reading the matrices of all the file's objects at once is faster than reading the members' one by one.
    objects = bpy.data.objects
    object_index = {obj: index for index, obj in enumerate(objects)}
    rows = [object_index[member.obj] for member in members]
    parent_inverses = _read_matrices(objects, "matrix_parent_inverse")[rows]
    return attachments[parent_bones] @ parent_inverses, _read_matrices(objects, "matrix_basis")[rows]
