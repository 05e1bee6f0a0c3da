"""Adds, changes and removes bones, from any mode. The objects on them stay where they are at rest.

Points are in pixels, in model space.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector

from ...core.linalg.arrays import PIXELS_PER_BLOCK, Floats, floats, lengths, transformed
from ...core.report import codes
from ...core.report.findings import BlockrigError
from .. import compat, settings, temporary
from ..armatures import data_of, deforming_armatures, scene_of
from ..build.objects import BonePlan, add_edit_bone, as_matrix, bone_parent_matrix, set_bone_parent, upright_rest_matrix
from ..clip_tools.curves import path_of
from ..read import fcurves
from ..read.actions import own_actions
from ..read.model import armature_to_model
from .cube_in_pixels import in_pixels, parent_space_at_rest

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


def bone_touching(armature: Object, cube: Object) -> str:
    """Return the bone of the cube that this one grows from, or "" if it is the largest.

    That is one that it touches, with the larger ones first, or else the nearest one that is no smaller.
    """
    own = in_pixels(cube)
    if own is None:
        return ""
    choices = []
    for obj in armature.children:
        other = in_pixels(obj) if obj != cube and obj.parent_type == "BONE" else None
        if other:
            overlaps = own.overlaps(other).round(2)
            gap, contact = (-overlaps).clip(0).max(), np.sort(overlaps)[1:].clip(0).prod()
            choices.append((gap > 0, other.size.prod() < own.size.prod(), gap, -contact, obj.parent_bone))
    if all(is_smaller for _, is_smaller, *_ in choices):
        return ""
    return min(choices)[-1]


def joint_of(armature: Object, parent: str, cube: Object) -> Floats:
    """Return the middle of the cube's side that is nearest to a bone's other cubes, or without any the cube's pivot.

    A long cube that hangs beside them, as an arm does, has its joint near the top of that side.
    """
    own = in_pixels(cube)
    assert own
    others = [in_pixels(obj) for obj in armature.children if obj.parent_bone == parent and obj != cube]
    largest = max(filter(None, others), key=lambda other: other.size.prod(), default=None)
    if largest is None:
        return own.pivot
    sides = own.side_centres
    side = int(lengths(sides - largest.side_centres.mean(axis=0)).argmin())
    thickness, height = own.size[:2].max(), own.size[2]
    is_level = side % 3 != 2
    if is_level and height >= 2 * thickness > 0 and sides[-1, 2] <= largest.side_centres[:, 2].max() + thickness:
        return floats(sides[side] + (sides[-1] - sides.mean(axis=0)) * (1 - thickness / height))
    return floats(sides[side])


def add_bone(armature: Object, name: str, parent: str, pivot: Floats, objects: Sequence[Object]) -> str:
    """Add a vertical bone, give it these objects of the model, and make it active. Return the name that it got."""
    from_model = np.linalg.inv(to_model(armature))
    spaces = {obj: from_model @ parent_space_at_rest(obj) for obj in objects}
    matrix = from_model @ upright_rest_matrix(pivot / PIXELS_PER_BLOCK)
    if (cube := in_pixels(next(iter(objects), None))) and cube.side_centres[:, 2].mean() < pivot[2] - 0.01:
        # Half a turn about X makes the bone point down, along the limb that hangs from it.
        matrix[:3, 1:3] *= -1
    with temporary.editing_bones(armature):
        name = add_edit_bone(armature, BonePlan(name, parent or None, matrix, _NEW_BONE_LENGTH)).name
    assert armature.pose
    # Angles are easier to read and to type than a quaternion, and can hold a whole turn.
    armature.pose.bones[name].rotation_mode = "XYZ"
    for obj, space in spaces.items():
        # Add Cube names a cube after its bone. Mirror finds a cube's twin by their names, so those stay.
        if obj.name.rsplit(".", 1)[0] == obj.parent_bone and not settings.of_object(obj).has_twin:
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


def rename(armature: Object, old_name: str, name: str) -> str:
    """Rename a bone, in all of the model's clips too. Return the name that it got."""
    if name == old_name:
        return name
    clips = [clip for clip in own_actions(armature) if not clip.shared_name and not clip.action.library]
    bone = data_of(armature).bones[old_name]
    bone.name = name
    # Blender does this only for the actions that the armature holds.
    for curve in (curve for clip in clips for curve in clip.curves):
        keyed_bone, channel = fcurves.target_of(curve)
        if keyed_bone == old_name:
            curve.data_path = path_of(bone.name, channel)
    return bone.name


def set_parent(armature: Object, name: str, parent: str) -> None:
    """Hang a bone from another, or with "" from none. Raise `BlockrigError` if that is the bone or is below it."""
    bone = data_of(armature).bones[name]
    if parent in (name, *(child.name for child in bone.children_recursive)):
        template = 'The bone "{bone}" cannot hang from "{parent}", which moves with it.'
        args = {"bone": name, "parent": parent}
        raise BlockrigError(codes.TOOL_REFUSED(template, args=args, remedy="Choose another Parent.", bone=name))
    if parent != (bone.parent.name if bone.parent else ""):
        with temporary.editing_bones(armature):
            edit_bones = data_of(armature).edit_bones
            edit_bones[name].use_connect = False
            edit_bones[name].parent = edit_bones.get(parent)


def remove(armature: Object, name: str) -> None:
    """Delete a bone with its keys. Its objects and its children go to its parent, so it must have one."""
    parent = data_of(armature).bones[name].parent
    is_weighted = any(name in obj.vertex_groups and armature in deforming_armatures(obj) for obj in bpy.data.objects)
    if parent is None or is_weighted:
        template = 'The bone "{bone}" has no parent that could take its cubes, or has weights on a mesh.'
        remedy = "To delete it all the same, do that in Edit Mode."
        raise BlockrigError(codes.TOOL_REFUSED(template, args={"bone": name}, remedy=remedy, bone=name))
    for clip in (clip for clip in own_actions(armature) if not clip.shared_name and not clip.action.library):
        holder = compat.fcurve_container(clip.action, clip.slot)
        for curve in [curve for curve in holder.fcurves if fcurves.target_of(curve)[0] == name]:
            holder.fcurves.remove(curve)
    from_model = np.linalg.inv(to_model(armature))
    for obj in armature.children:
        if obj.parent_type == "BONE" and obj.parent_bone == name:
            set_bone_parent(obj, armature, parent.name, from_model @ parent_space_at_rest(obj))
    with temporary.editing_bones(armature):
        edit_bones = data_of(armature).edit_bones
        edit_bones.remove(edit_bones[name])


@contextmanager
def _objects_staying(armature: Object, bone: str) -> Iterator[None]:
    before = bone_parent_matrix(armature, bone, posed=False)
    yield
    change = np.linalg.inv(bone_parent_matrix(armature, bone, posed=False)) @ before
    for obj in armature.children:
        if obj.parent_type == "BONE" and obj.parent_bone == bone:
            obj.matrix_parent_inverse = as_matrix(change @ floats(obj.matrix_parent_inverse))
