"""What can be worked out without Blender evaluating a scene. Tests compare each short way with the evaluated one."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.linalg.arrays import Floats, floats, transposed
from ..armatures import data_of
from . import fcurves
from .members import Member

ENABLED = True
"""Off, everything takes the general way."""


def _may_read(armature: Object) -> bool:
    """A handler can move anything from frame to frame, and animated bone settings change how objects hang."""
    handlers = bpy.app.handlers
    return ENABLED and not (handlers.frame_change_pre or handlers.frame_change_post or data_of(armature).animation_data)


def is_unmoved(obj: Object) -> bool:
    """By anything but its parent and its own channels."""
    return not (obj.constraints or obj.rigid_body or fcurves.drivers_of(obj))


def rests_by_itself(armature: Object, channels: dict[str, Any]) -> bool:
    """`channels` are those of the armature that its actions key, apart from its bones' transforms."""
    keyed = {fcurves.target_of(curve)[0] for curve in fcurves.keyed_curves(armature)}
    is_keyed = None in keyed or any(not path.startswith("pose.") for path in channels)
    return _may_read(armature) and is_unmoved(armature) and not (armature.parent or is_keyed)


def _is_plain(member: Member, armature: Object) -> bool:
    """A bare mesh or Empty, straight on a bone."""
    obj: Any = member.obj
    if not (member.bone and obj.parent == armature and obj.instance_type == "NONE"):
        return False
    if obj.animation_data or obj.constraints or obj.modifiers or obj.rigid_body:
        return False
    data = obj.data
    return data is None or (obj.type == "MESH" and not (data.shape_keys or data.animation_data or data.is_editmode))


def split(members: Sequence[Member], armature: Object) -> tuple[list[Member], list[Member]]:
    """The plain ones, and the others."""
    if not _may_read(armature):
        return [], list(members)
    groups: tuple[list[Member], list[Member]] = [], []
    for member in members:
        groups[not _is_plain(member, armature)].append(member)
    return groups


def bone_matrices(bones: Any, name: str) -> dict[str, Floats]:
    return dict(zip(bones.keys(), matrices_of(bones, name), strict=True))


def matrices_of(items: Any, name: str) -> Floats:
    values = np.empty(16 * len(items), dtype=np.float32)
    items.foreach_get(name, values)
    return transposed(floats(values).reshape(-1, 4, 4))


def object_matrices(members: Sequence[Member], armature: Object, rests: dict[str, Floats]) -> tuple[Floats, Floats]:
    """Of plain members: the space that each one's transform counts in, within the armature's; and that transform."""
    bones, objects = data_of(armature).bones, bpy.data.objects
    hooks = floats([rests[bone.name] for bone in bones])
    hooks[:, :3, 3] += hooks[:, :3, 1] * floats([bone.length for bone in bones])[:, None]
    hooks[[bone.use_relative_parent for bone in bones]] = np.eye(4)
    hook_of = {name: index for index, name in enumerate(bones.keys())}
    row_of = {obj: row for row, obj in enumerate(objects)}
    rows = [row_of[member.obj] for member in members]
    inverses, own = (matrices_of(objects, name)[rows] for name in ("matrix_parent_inverse", "matrix_basis"))
    return hooks[[hook_of[member.bone or ""] for member in members]] @ inverses, own
