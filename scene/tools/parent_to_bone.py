"""Parent to Bone makes the selected objects follow a bone, and leaves them where they are."""

from collections.abc import Iterable

import numpy as np
from bpy.types import ArmatureModifier, Object

from ...core.linalg.arrays import floats
from ...core.report import codes
from ...core.report.findings import Finding, Report
from .. import temporary
from ..armatures import ancestors, data_of, deforming_armatures
from ..build.objects import bone_parent_matrix, set_bone_parent
from ..read.actions import own_actions
from ..read.model import read_rest
from .selection import linked_object_finding, parent_space, read_rest_meshes

_SMALLEST_DETERMINANT = 1e-9
"""A bone whose pose matrix has a smaller determinant counts as scaled to zero."""


def parent_to_bone(objects: Iterable[Object], armature: Object, bone: str) -> list[Finding]:
    """Parent `objects` to a bone, and return warnings about those that could not be parented.

    An object stays where it is in the current pose. One that the armature deforms loses its Armature modifier, and
    stays where it is in the rest pose.
    """
    findings: list[Finding] = []
    objects = [obj for obj in objects if obj != armature and obj not in ancestors(armature)]
    skinned = [obj for obj in objects if armature in deforming_armatures(obj)]
    for rest_mesh in read_rest_meshes(skinned, findings):
        remove_armature_modifiers(rest_mesh.obj, armature)
        space = np.linalg.inv(rest_mesh.armature_world) @ rest_mesh.parent_space
        set_bone_parent(rest_mesh.obj, armature, bone, space)

    temporary.update_view_layer()
    world_to_armature = np.linalg.pinv(floats(armature.matrix_world))
    # Every space is read before any parent changes, because the objects may be parents of each other.
    spaces = {obj: world_to_armature @ parent_space(obj) for obj in objects if obj not in skinned}
    for obj, space in spaces.items():
        if obj.library:
            findings.append(linked_object_finding(obj))
        elif abs(np.linalg.det(bone_parent_matrix(armature, bone, posed=True))) < _SMALLEST_DETERMINANT:
            template = '"{object}" is left as it was, because the bone "{bone}" is scaled to zero in the current pose.'
            remedy = "Go to a frame where the bone has a size, or clear its scale, and run the tool again."
            args = {"object": obj.name, "bone": bone}
            findings.append(codes.LEFT_AS_IT_WAS(template, args=args, remedy=remedy, object=obj.name))
        else:
            set_bone_parent(obj, armature, bone, space, posed=armature.mode != "EDIT")
    return findings


def attach_at_rest(bones: dict[Object, str], armature: Object) -> list[Finding]:
    """Parent objects that have no parent to their `bones`, so that they stay where they are in the model's rest pose.

    Return warnings about those that could not be parented.
    """
    with temporary.scene_preserved(armature):
        rest = read_rest(armature, own_actions(armature), Report())
    findings = []
    for obj, bone in bones.items():
        if obj.library:
            findings.append(linked_object_finding(obj))
        elif obj.parent is None and bone in rest.bone_matrices:
            # With a Rest Pose action, the model does not rest as its bones do in Edit Mode.
            edited = floats(data_of(armature).bones[bone].matrix_local)
            set_bone_parent(obj, armature, bone, edited @ np.linalg.inv(rest.world @ rest.bone_matrices[bone]))
    return findings


def remove_armature_modifiers(obj: Object, armature: Object) -> None:
    """Remove the modifiers through which `armature` deforms `obj`."""
    for modifier in list(obj.modifiers):
        if isinstance(modifier, ArmatureModifier) and modifier.object == armature:
            obj.modifiers.remove(modifier)
