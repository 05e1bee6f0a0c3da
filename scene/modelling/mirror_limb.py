"""Mirror: copies a limb or some cubes to the model's other side. A copy shows the same texels, mirrored."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.linalg.arrays import Floats, floats
from ...core.report import codes
from ...core.report.findings import BlockrigError
from .. import settings, temporary
from ..armatures import data_of, faces_plus_y
from ..build.objects import (
    BonePlan,
    add_edit_bone,
    as_matrix,
    delete_with_mesh,
    link_to_collections_of,
    set_bone_parent,
)
from ..settings import snapshots
from . import bones
from .cube_in_pixels import in_pixels, matrix_at_rest

_FLIP = np.diag([-1.0, 1, 1, 1])
_MIDDLE = 1e-3
"""Whatever is nearer to the model's middle than this many pixels has no side."""


def mirror(armature: Object, bone: str, selected: Sequence[Object]) -> list[Object]:
    """Copy the limb that starts at `bone`, and return the new objects.

    If that bone is in the middle or has a twin already, copy only the `selected` objects. Each replaces its
    earlier twin, and the pivot and the parent of that twin's bone follow.
    """
    all_bones = data_of(armature).bones
    if abs(bones.pivot_of(armature, bone)[0]) > _MIDDLE and _twin_of(armature, bone) is None:
        names = [bone, *(child.name for child in all_bones[bone].children_recursive)]
        twins = _mirror_bones(armature, names)
        selected = [obj for obj in armature.children if obj.parent_type == "BONE" and obj.parent_bone in twins]
        for obj in selected:
            # A cube may have been mirrored before it got a bone of its own.
            if (earlier := _mirrored_with(obj)) and earlier not in selected:
                delete_with_mesh(earlier)
            else:
                _remove_earlier_twin(obj, twins[obj.parent_bone])
    elif selected:
        twins = {obj.parent_bone: _twin_of(armature, obj.parent_bone) or obj.parent_bone for obj in selected}
        for obj in selected:
            twin = twins[obj.parent_bone]
            if _remove_earlier_twin(obj, twin) and twin != obj.parent_bone:
                _update_twin(armature, obj.parent_bone, twin)
    else:
        template = 'The bone "{bone}" is in the middle of the model, or has been mirrored already.'
        remedy = "Select a limb that is on one side only, or the cubes to mirror."
        raise BlockrigError(codes.TOOL_REFUSED(template, args={"bone": bone}, remedy=remedy, bone=bone))
    objects = dict.fromkeys(each for obj in selected for each in (obj, *obj.children_recursive))
    return [_mirror_object(armature, obj, twins[_bone_of(obj)]) for obj in objects if obj.type in ("MESH", "EMPTY")]


def _update_twin(armature: Object, bone: str, twin: str) -> None:
    """Give the twin the bone's pivot and parent, mirrored. A parent that is on one side only has no mirror image."""
    bones.move_pivot(armature, twin, bones.pivot_of(armature, bone) * (-1, 1, 1))
    all_bones = data_of(armature).bones
    parent = all_bones[bone].parent
    if parent is None:
        return
    is_in_the_middle = abs(bones.pivot_of(armature, parent.name)[0]) <= _MIDDLE
    wanted = _twin_of(armature, parent.name) or (parent.name if is_in_the_middle else None)
    if wanted and wanted not in (twin, *(child.name for child in all_bones[twin].children_recursive)):
        bones.set_parent(armature, twin, wanted)


def _remove_earlier_twin(obj: Object, bone: str) -> bool:
    """Delete the cube on `bone` that the mirrored `obj` stands in for, and return whether there was one.

    It has the mirrored name, and Mirror has made it or it is in the way.
    """
    earlier = _with_mirrored_name(obj)
    if earlier is None or earlier.parent_bone != bone:
        return False
    own, other = in_pixels(obj), in_pixels(earlier)
    if own is None or other is None:
        return False
    distances = np.abs(own.side_centres.mean(axis=0) * (-1, 1, 1) - other.side_centres.mean(axis=0))
    is_in_the_way = (distances <= (own.size + other.size) / 2 + _MIDDLE).all()
    if not (is_in_the_way or settings.of_object(earlier).has_twin):
        return False
    delete_with_mesh(earlier)
    return True


def _with_mirrored_name(obj: Object) -> Object | None:
    """Return the mesh of the same model that has the object's name for the other side, unless it carries others."""
    other = bpy.data.objects.get(bpy.utils.flip_name(obj.name))
    if other is None or other == obj or other.type != "MESH" or other.parent != obj.parent or other.children:
        return None
    return other


def _mirrored_with(obj: Object) -> Object | None:
    """Return the mesh that Mirror has made from this one, or has made this one from."""
    other = _with_mirrored_name(obj)
    return other if other and settings.of_object(other).has_twin and settings.of_object(obj).has_twin else None


def _bone_of(obj: Object) -> str:
    return obj.parent_bone if obj.parent is None or obj.parent.type == "ARMATURE" else _bone_of(obj.parent)


def _twin_of(armature: Object, bone: str) -> str | None:
    """Return the bone on the other side. If one of the two has been renamed, their cubes still know each other."""
    if twin := _twin_by_name(armature, bone):
        return twin
    side = np.sign(bones.pivot_of(armature, bone)[0].round(3))
    for obj in armature.children:
        other = _mirrored_with(obj) if obj.parent_bone == bone else None
        if other is None or other.parent_type != "BONE" or _twin_by_name(armature, other.parent_bone):
            continue
        if bones.pivot_of(armature, other.parent_bone)[0] * side < -_MIDDLE:
            return other.parent_bone
    return None


def _twin_by_name(armature: Object, bone: str) -> str | None:
    name = bpy.utils.flip_name(bone)
    return name if name != bone and name in data_of(armature).bones else None


def _names_of_pair(armature: Object, name: str, x: float) -> tuple[str, str]:
    """Return the names of something at `x` and of its copy. A name that has no side gets one."""
    if (flipped := bpy.utils.flip_name(name)) != name:
        return name, flipped
    is_left = (x > 0) != faces_plus_y(armature)
    return (f"{name}_left", f"{name}_right") if is_left else (f"{name}_right", f"{name}_left")


def _mirror_bones(armature: Object, names: list[str]) -> dict[str, str]:
    """Copy these bones, of which the first is the top one. Return the copies' names by those that the originals get."""
    to_model = bones.to_model(armature)
    reflection = np.linalg.inv(to_model) @ _FLIP @ to_model
    side = bones.pivot_of(armature, names[0])[0]
    pose: Any = armature.pose
    mirrored_before = {name: twin for name in names if (twin := _twin_of(armature, name)) and twin not in names}
    twins = {}
    for name in (name for name in names if name not in mirrored_before):
        own_name, twin = _names_of_pair(armature, name, side)
        twins[bones.rename(armature, name, own_name)] = twin
    with temporary.editing_bones(armature):
        edit_bones = data_of(armature).edit_bones
        for bone in [edit_bones[name] for name in twins]:
            parent = bone.parent.name if bone.parent else ""
            if parent in mirrored_before:
                parent = mirrored_before[parent]
            elif parent not in twins and bpy.utils.flip_name(parent) in edit_bones:
                parent = bpy.utils.flip_name(parent)
            matrix: Floats = reflection @ floats(bone.matrix) @ _FLIP
            plan = BonePlan(twins[bone.name], twins.get(parent, parent) or None, matrix, bone.length, bone.use_deform)
            twins[bone.name] = add_edit_bone(armature, plan).name
    for name, twin in twins.items():
        pose.bones[twin].rotation_mode = pose.bones[name].rotation_mode
        stored = settings.of_bone(pose.bones[twin].bone)
        snapshots.restore(stored, snapshots.values_of(settings.of_bone(pose.bones[name].bone)))
        stored.rest_rotation = floats(stored.rest_rotation) * (1, -1, -1)
        stored.binding = bpy.utils.flip_name(stored.binding)
        for only_of_the_original in ("project_uuid", "is_head", "opening_pose"):
            stored.property_unset(only_of_the_original)
    for name, twin in mirrored_before.items():
        _update_twin(armature, name, twin)
    return twins | mirrored_before


def _mirror_object(armature: Object, obj: Object, bone: str) -> Object:
    matrix = matrix_at_rest(obj)
    settings.of_object(obj).has_twin = True
    copy: Any = obj.copy()
    copy.animation_data_clear()
    stored = settings.of_object(copy)
    stored.property_unset("project_uuid")
    stored.locator_name = bpy.utils.flip_name(stored.locator_name)
    if obj.type == "MESH":
        obj.name, copy.name = _names_of_pair(armature, obj.name, matrix[0, 3])
        copy.data = copy.data.copy()
        copy.data.transform(as_matrix(_FLIP), shape_keys=True)
        copy.data.flip_normals()
    else:
        # Clips and the game find a locator by its name, so the original keeps that.
        copy.name = _names_of_pair(armature, obj.name, matrix[0, 3])[1]
        if stored.locator_name == settings.of_object(obj).locator_name:
            stored.locator_name = ""
    link_to_collections_of(copy, armature)
    copy.matrix_basis = as_matrix(_FLIP @ matrix @ _FLIP)
    set_bone_parent(copy, armature, bone, np.linalg.inv(bones.to_model(armature)))
    return copy  # type: ignore[no-any-return]
