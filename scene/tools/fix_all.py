"""Fix and Fix All mend the fixable findings of a check. They do to the scene what `--fix` does for one export."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import KinematicConstraint, Object

from ...core.linalg.arrays import floats
from ...core.names import new_root_name
from ...core.report import codes
from ...core.report.findings import Code, Finding
from .. import temporary
from ..armatures import data_of, pose_bones
from ..build.objects import BonePlan, add_edit_bone, upright_rest_matrix
from ..read.lost_motion import object_findings
from .fix_uv import fix_uv
from .parent_to_bone import attach_at_rest
from .separate_cubes import separate_cubes

_ROOT_BONE_LENGTH = 0.25


def fix(armature: Object, findings: Sequence[Finding]) -> list[Finding]:
    """Mend what `findings` report about a model, and return warnings about the result."""
    warnings: list[Finding] = []
    # The UVs come first, because parenting can split an object into new ones that no finding names.
    if objects := _objects_named_by(findings, codes.INVALID_UV, codes.TURNED_UV):
        _, uv_warnings = fix_uv(objects)
        warnings += uv_warnings
    if objects := _objects_named_by(findings, codes.NOT_BONE_PARENTED, codes.PARENTED_TO_EMPTY):
        warnings += _parent_to_bones(armature, objects)
    if objects := _objects_named_by(findings, codes.LOOSE_MESH):
        bones = {finding.object: finding.bone for finding in findings if finding.code == codes.LOOSE_MESH.name}
        warnings += attach_at_rest({obj: bones[obj.name] or "" for obj in objects}, armature)
    if _objects_named_by(findings, codes.SEVERAL_ROOTS):
        _add_root_bone(armature)
    return warnings


def _objects_named_by(findings: Sequence[Finding], *wanted: Code) -> list[Object]:
    """Return the objects that findings with these codes name, each once, unless they have been deleted."""
    code_names = {code.name for code in wanted}
    names = dict.fromkeys(finding.object for finding in findings if finding.code in code_names)
    return [bpy.data.objects[name] for name in names if name and name in bpy.data.objects]


def _parent_to_bones(armature: Object, objects: list[Object]) -> list[Finding]:
    """Parent each mesh to a bone, separating it if its cubes need different bones, and return the warnings."""
    warnings = []
    for obj in objects:
        if obj.type != "MESH":
            template = '"{object}" is left as it was, because it is not a mesh.'
            remedy = "Convert it (Object > Convert > Mesh), and click Fix again."
            warnings.append(codes.LEFT_AS_IT_WAS(template, args={"object": obj.name}, remedy=remedy, object=obj.name))
    warnings += [
        finding for finding in object_findings(armature, objects) if finding.code == codes.OBJECT_ANIMATED.name
    ]
    _, separating_warnings = separate_cubes(objects, only_to_parent=True)
    return warnings + separating_warnings


def _add_root_bone(armature: Object) -> None:
    """Add a bone at the armature's origin, and make it the parent of every bone that has none."""
    name = new_root_name(list(data_of(armature).bones.keys()))
    # An IK chain of length 0 reaches up to the root, so it would take in the new bone. Give it its present length.
    for bone in pose_bones(armature):
        for constraint in bone.constraints:
            if isinstance(constraint, KinematicConstraint) and constraint.chain_count == 0:
                ancestor_count = len(bone.parent_recursive)
                constraint.chain_count = ancestor_count + 1 if constraint.use_tail else ancestor_count
    with temporary.editing_bones(armature):
        old_roots = [bone for bone in data_of(armature).edit_bones if not bone.parent]
        # The new bone points up in the world, however the armature is rotated.
        world_to_armature = np.linalg.inv(floats(armature.matrix_world)[:3, :3])
        rest_matrix = upright_rest_matrix(np.zeros(3))
        rest_matrix[:3, :3] = world_to_armature @ rest_matrix[:3, :3]
        root = add_edit_bone(armature, BonePlan(name, None, rest_matrix, _ROOT_BONE_LENGTH))
        for old_root in old_roots:
            old_root.parent = root
