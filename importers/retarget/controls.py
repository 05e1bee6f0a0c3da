"""Finds the controls that must move along with the bones of a target that has constraints."""

from collections.abc import Collection
from typing import Any

from bpy.types import Object

from ...core.report import codes
from ...core.report.findings import BlockrigError
from ...core.report.templates import listed
from ...scene.armatures import active_constraints, pose_bones

_COPYING = ("COPY_TRANSFORMS", "COPY_ROTATION", "COPY_LOCATION")
_MOST_LISTED = 4


def leaders_of_controls(armature: Object, turned: Collection[str]) -> dict[str, str]:
    """Return the bone that each control is to move with, so that the constraints give the `turned` bones their pose.

    Raise `BlockrigError` if a constraint holds one of those bones in any other way.
    """
    leaders: dict[str, str] = {}
    held = []
    for bone in (each for each in pose_bones(armature) if each.name in turned):
        for constraint in active_constraints(bone):
            if constraint.type.startswith("LIMIT"):
                continue
            is_followed = constraint.type == "IK" or constraint.type in _COPYING
            if not (is_followed and _is_free(armature, constraint.target, constraint.subtarget)):
                held.append(bone.name)
            elif constraint.type in _COPYING:
                leaders[constraint.subtarget] = bone.name
            else:
                leaders.setdefault(constraint.subtarget, bone.name)
                if bone.parent and _is_free(armature, constraint.pole_target, constraint.pole_subtarget):
                    leaders[constraint.pole_subtarget] = bone.parent.name
                elif constraint.pole_target:
                    held.append(bone.name)
    if held:
        template = 'Constraints hold these bones of "{armature}", so they would not follow the new keys: {bones}.'
        args = {"armature": armature.name, "bones": listed(dict.fromkeys(held), _MOST_LISTED)}
        remedy = "Switch those constraints off, or retarget onto a plain rig with the same bones, such as a metarig."
        raise BlockrigError(codes.TOOL_REFUSED(template, args=args, remedy=remedy, object=armature.name, bone=held[0]))
    return {control: leader for control, leader in leaders.items() if control not in turned}


def _is_free(armature: Object, target: Object | None, name: str) -> bool:
    """Return whether a constraint's target is a bone of the armature that only keys move."""
    bone: Any = armature.pose.bones.get(name) if armature.pose and target == armature else None
    return bone is not None and not any(map(active_constraints, (bone, *bone.parent_recursive)))
