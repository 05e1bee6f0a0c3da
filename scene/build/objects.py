"""Makes armatures, and hangs objects from their bones."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix, Vector

from ...core.linalg.arrays import Floats, affine, floats, pseudo_inverse
from .. import temporary
from ..armatures import data_of


@dataclass(frozen=True, eq=False)
class BonePlan:
    name: str
    parent: str | None
    frame: Floats
    length: float
    deform: bool = True


def upright(head: Floats) -> Floats:
    """The frame of a bone that points up with no roll."""
    return affine(floats([[1, 0, 0], [0, 0, -1], [0, 1, 0]]), head)


def as_matrix(matrix: Floats) -> Matrix:
    return Matrix(matrix.tolist())


def select_only(obj: Object) -> None:
    view_layer = bpy.context.view_layer
    assert view_layer
    for other in list(view_layer.objects.selected):
        other.select_set(False)
    obj.select_set(True)
    view_layer.objects.active = obj


def new_armature(name: str, bones: Iterable[BonePlan], collection: Collection | None = None) -> Object:
    """Leaves it selected and active, in Object mode."""
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    data = bpy.data.armatures.new(name)
    data.display_type = "STICK"
    armature = bpy.data.objects.new(name, data)
    armature.show_in_front = True
    home = collection or bpy.context.collection
    assert home
    home.objects.link(armature)
    temporary.refresh()
    select_only(armature)
    with temporary.in_mode("EDIT"):
        for plan in bones:
            add_edit_bone(armature, plan)
    return armature


def add_edit_bone(armature: Object, plan: BonePlan) -> bpy.types.EditBone:
    edit_bones = data_of(armature).edit_bones
    bone = edit_bones.new(plan.name)
    bone.head = plan.frame[:3, 3].tolist()
    bone.tail = (plan.frame[:3, 3] + plan.frame[:3, 1] * plan.length).tolist()
    bone.align_roll(Vector(plan.frame[:3, 2].tolist()))
    bone.parent = edit_bones[plan.parent] if plan.parent else None
    bone.use_deform = plan.deform
    return bone


def hang_from(obj: Object, armature: Object, bone_name: str, space: Floats, posed: bool = False) -> None:
    """Parent `obj` to a bone without touching its own transform, which from now on counts in `space`.

    `space` is relative to the armature, with the bone at rest or, if `posed`, where it is now.
    """
    hanger(armature, space, posed)(obj, bone_name)


def hanger(armature: Object, space: Floats, posed: bool = False) -> Callable[[Object, str], None]:
    """`hang_from` for many objects."""
    inverse_of = cache(lambda bone_name: as_matrix(pseudo_inverse(bone_hook(armature, bone_name, posed)) @ space))

    def hang(obj: Object, bone_name: str) -> None:
        obj.parent, obj.parent_type, obj.parent_bone = armature, "BONE", bone_name
        obj.matrix_parent_inverse = inverse_of(bone_name)

    return hang


def bone_hook(armature: Object, bone_name: str, posed: bool) -> Floats:
    """What a bone's children hang from: its tail, unless the bone asks for relative parenting."""
    bone = armature.pose.bones.get(bone_name) if armature.pose else None
    if bone is None:
        return np.eye(4)
    if bone.bone.use_relative_parent:
        return floats(bone.matrix_channel) if posed else np.eye(4)
    return np.asarray(floats(bone.matrix if posed else bone.bone.matrix_local) @ moved(0, bone.bone.length, 0))


def moved(*offset: float) -> Floats:
    return affine(np.eye(3), floats(offset))


def collections_beside(armature: Object) -> list[Collection]:
    assert bpy.context.scene
    editable = [each for each in armature.users_collection if not (each.library or each.override_library)]
    return editable or [bpy.context.scene.collection]


def link_beside(obj: Object, armature: Object) -> None:
    for collection in collections_beside(armature):
        collection.objects.link(obj)


def new_part(
    name: str, data: bpy.types.Mesh | None, armature: Object, bone: str, matrix: Floats, space: Floats | None = None
) -> Object:
    """`matrix` is the object's own transform, in the armature's space unless another is given."""
    return new_parts(armature, [(name, data, bone, matrix)], space)[0]


def new_parts(
    armature: Object, plans: Iterable[tuple[str, bpy.types.Mesh | None, str, Floats]], space: Floats | None = None
) -> list[Object]:
    """Each plan has a name, a mesh, a bone and a matrix, as for `new_part`."""
    homes, objects = collections_beside(armature), []
    hang = hanger(armature, np.eye(4) if space is None else space)
    for name, data, bone, matrix in plans:
        objects.append(obj := bpy.data.objects.new(name, data))
        for collection in homes:
            collection.objects.link(obj)
        obj.matrix_basis = as_matrix(matrix)
        hang(obj, bone)
    return objects


def new_locator(name: str, armature: Object, bone: str, matrix: Floats, space: Floats | None = None) -> Object:
    locator = new_part(name, None, armature, bone, matrix, space)
    locator.empty_display_type, locator.empty_display_size = "ARROWS", 0.125
    return locator
