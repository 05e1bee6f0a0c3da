"""Fix and Fix All: what `--fix` does for one export, done to the scene."""

from collections.abc import Sequence

import bpy
from bpy.types import Object

from ...core.report import codes
from ...core.report.findings import Code, Finding
from ..read.lost_motion import moving_objects
from .fix_uv import fix_uv
from .parenting import add_root
from .selection import left_as_it_was
from .separate_cubes import separate_cubes


def fix(armature: Object, findings: Sequence[Finding]) -> list[Finding]:
    """Returns what the user should know about the result."""

    def culprits(*kinds: Code) -> list[Object]:
        names = dict.fromkeys(found.object for found in findings if found.code in [kind.name for kind in kinds])
        return [bpy.data.objects[name] for name in names if name and name in bpy.data.objects]

    notes: list[Finding] = []
    # UVs first, while each object still has the name and the faces that its finding speaks of.
    if mapped := culprits(codes.INVALID_UV, codes.TURNED_UV):
        notes += fix_uv(mapped)[1]
    if loose := culprits(codes.NOT_BONE_PARENTED, codes.PARENTED_TO_EMPTY):
        notes += [left_as_it_was(obj, "is no mesh (Object > Convert > Mesh)") for obj in loose if obj.type != "MESH"]
        notes += [each for each in moving_objects(armature, loose) if each.code == codes.OBJECT_ANIMATED.name]
        notes += separate_cubes(loose, only_to_bind=True)[1]
    if culprits(codes.SEVERAL_ROOTS):
        add_root(armature)
    return notes
