"""Hangs objects from bones, and bones from one root."""

from collections.abc import Iterable

import numpy as np
from bpy.types import ArmatureModifier, KinematicConstraint, Object

from ...core.linalg.arrays import floats
from ...core.names import new_root_name
from ...core.report.findings import Finding
from .. import temporary
from ..armatures import ancestors, data_of, deforming_armatures, pose_bones
from ..build.objects import BonePlan, add_edit_bone, bone_hook, hang_from, upright
from .selection import left_as_it_was, parent_space, workpieces


def parent_to_bone(objects: Iterable[Object], armature: Object, bone: str) -> list[Finding]:
    """Each object stays where it is now. A skinned one stays where it is at rest, and loses its modifier."""
    findings: list[Finding] = []
    objects = [obj for obj in objects if obj != armature and obj not in ancestors(armature)]
    skinned = [obj for obj in objects if armature in deforming_armatures(obj)]
    for piece in workpieces(skinned, findings):
        unskin(piece.obj, armature)
        hang_from(piece.obj, armature, bone, np.linalg.inv(piece.armature_world) @ piece.parent_space)
    temporary.refresh()
    to_armature = np.linalg.pinv(floats(armature.matrix_world))
    spaces = {obj: to_armature @ parent_space(obj) for obj in objects if obj not in skinned}
    for obj, space in spaces.items():
        if obj.library:
            findings.append(left_as_it_was(obj, "is linked from another file"))
        elif abs(np.linalg.det(bone_hook(armature, bone, posed=True))) < 1e-9:
            findings.append(left_as_it_was(obj, f'cannot hang from "{bone}" while that has no size'))
        else:
            hang_from(obj, armature, bone, space, posed=armature.mode != "EDIT")
    return findings


def unskin(obj: Object, armature: Object) -> None:
    for modifier in list(obj.modifiers):
        if isinstance(modifier, ArmatureModifier) and modifier.object == armature:
            obj.modifiers.remove(modifier)


def add_root(armature: Object) -> str:
    """One bone at the origin above all the roots. Returns its name."""
    name = new_root_name(list(data_of(armature).bones.keys()))
    # A chain length of 0 means "up to the root", which would now take in the new bone.
    for bone in pose_bones(armature):
        for constraint in bone.constraints:
            if isinstance(constraint, KinematicConstraint) and not constraint.chain_count:
                constraint.chain_count = len(bone.parent_recursive) + constraint.use_tail
    with temporary.editing_bones(armature):
        roots = [bone for bone in data_of(armature).edit_bones if not bone.parent]
        to_armature = np.linalg.inv(floats(armature.matrix_world)[:3, :3])
        frame = upright(np.zeros(3))
        frame[:3, :3] = to_armature @ frame[:3, :3]
        root = add_edit_bone(armature, BonePlan(name, None, frame, 0.25))
        for former_root in roots:
            former_root.parent = root
    return name
