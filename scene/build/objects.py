"""Makes armatures, and objects that are parented to their bones. Every matrix here has shape (4, 4)."""

from collections.abc import Iterable
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix, Vector

from ...core.linalg.arrays import Floats, affine, floats, pseudo_inverse
from .. import temporary
from ..armatures import data_of

_LOCATOR_DISPLAY_SIZE = 0.125


@dataclass(frozen=True, eq=False)
class BonePlan:
    """A bone that is to be added to an armature."""

    name: str
    parent: str | None
    rest_matrix: Floats
    """The bone's rest matrix in armature space. Its origin is the head, and its Y axis points to the tail."""
    length: float
    deform: bool = True


def upright_rest_matrix(head: Floats) -> Floats:
    """Return the rest matrix of a bone that points up from `head` and has no roll."""
    return affine(floats([[1, 0, 0], [0, 0, -1], [0, 1, 0]]), head)


def translation_matrix(*offset: float) -> Floats:
    """Return the matrix of a translation by x, y and z."""
    return affine(np.eye(3), floats(offset))


def as_matrix(matrix: Floats) -> Matrix:
    """Return a numpy matrix as one of `mathutils`."""
    return Matrix(matrix.tolist())


def select_only(obj: Object) -> None:
    """Make `obj` the active object and the only selected one."""
    view_layer = bpy.context.view_layer
    assert view_layer
    for other in list(view_layer.objects.selected):
        other.select_set(False)
    obj.select_set(True)
    view_layer.objects.active = obj


def delete_with_mesh(obj: Object) -> None:
    """Delete a mesh object, and its mesh unless something else uses that."""
    mesh = obj.data
    bpy.data.objects.remove(obj)
    if isinstance(mesh, bpy.types.Mesh) and not mesh.users:
        bpy.data.meshes.remove(mesh)


def new_armature(name: str, bones: Iterable[BonePlan], collection: Collection | None = None) -> Object:
    """Return a new armature object, which is left selected and active in Object Mode.

    A parent must come before its children in `bones`. Without `collection`, the object goes into the active one.
    """
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    data = bpy.data.armatures.new(name)
    data.display_type = "STICK"
    armature = bpy.data.objects.new(name, data)
    armature.show_in_front = True
    collection = collection or bpy.context.collection
    assert collection
    collection.objects.link(armature)
    temporary.update_view_layer()
    select_only(armature)
    with temporary.in_mode("EDIT"):
        for plan in bones:
            add_edit_bone(armature, plan)
    return armature


def add_edit_bone(armature: Object, plan: BonePlan) -> bpy.types.EditBone:
    """Add a bone to an armature that is in Edit Mode, and return it."""
    edit_bones = data_of(armature).edit_bones
    bone = edit_bones.new(plan.name)
    bone.head = plan.rest_matrix[:3, 3].tolist()
    bone.tail = (plan.rest_matrix[:3, 3] + plan.rest_matrix[:3, 1] * plan.length).tolist()
    bone.align_roll(Vector(plan.rest_matrix[:3, 2].tolist()))
    bone.parent = edit_bones[plan.parent] if plan.parent else None
    bone.use_deform = plan.deform
    return bone


def set_bone_parent(obj: Object, armature: Object, bone_name: str, space: Floats, posed: bool = False) -> None:
    """Parent `obj` to a bone, so that its matrix in armature space is `space @ obj.matrix_basis`.

    That holds with the bone at rest or, if `posed`, in its current pose. The object's own transform does not change,
    because the difference goes into its parent inverse.
    """
    BoneParenter(armature, space, posed).set_parent(obj, bone_name)


class BoneParenter:
    """Does what `set_bone_parent` does for many objects, and works out each bone's parent inverse only once."""

    def __init__(self, armature: Object, space: Floats, posed: bool = False) -> None:
        self._armature = armature
        self._space = space
        self._posed = posed
        self._parent_inverses: dict[str, Matrix] = {}

    def set_parent(self, obj: Object, bone_name: str) -> None:
        """Parent `obj` to the bone of this name."""
        obj.parent = self._armature
        obj.parent_type = "BONE"
        obj.parent_bone = bone_name
        if bone_name not in self._parent_inverses:
            parent_matrix = bone_parent_matrix(self._armature, bone_name, self._posed)
            self._parent_inverses[bone_name] = as_matrix(pseudo_inverse(parent_matrix) @ self._space)
        obj.matrix_parent_inverse = self._parent_inverses[bone_name]


def bone_parent_matrix(armature: Object, bone_name: str, posed: bool) -> Floats:
    """Return the matrix in armature space that a bone passes on to its child objects, at rest or as it is posed.

    Blender attaches children to the tail of a bone. With Relative Parenting, they inherit only its change from rest.
    """
    pose_bone = armature.pose.bones.get(bone_name) if armature.pose else None
    if pose_bone is None:
        return np.eye(4)
    if pose_bone.bone.use_relative_parent:
        return floats(pose_bone.matrix_channel) if posed else np.eye(4)
    at_head = floats(pose_bone.matrix if posed else pose_bone.bone.matrix_local)
    return np.asarray(at_head @ translation_matrix(0, pose_bone.bone.length, 0))


def link_to_collections_of(obj: Object, armature: Object) -> None:
    """Link `obj` into the collections that the armature is in."""
    for collection in _editable_collections(armature):
        collection.objects.link(obj)


def _editable_collections(armature: Object) -> list[Collection]:
    """Return the armature's collections that can take new objects, or else the scene's own collection."""
    assert bpy.context.scene
    editable = [
        collection
        for collection in armature.users_collection
        if not (collection.library or collection.override_library)
    ]
    return editable or [bpy.context.scene.collection]


def new_part(
    name: str, data: bpy.types.Mesh | None, armature: Object, bone: str, matrix: Floats, space: Floats | None = None
) -> Object:
    """Return a new object that is parented to a bone. It is an Empty if `data` is None.

    `matrix` becomes the object's own transform. At rest, the object is at `matrix` in armature space, or at
    `space @ matrix` if `space` is given.
    """
    return new_parts(armature, [(name, data, bone, matrix)], space)[0]


def new_parts(
    armature: Object, plans: Iterable[tuple[str, bpy.types.Mesh | None, str, Floats]], space: Floats | None = None
) -> list[Object]:
    """Return a new object for each plan, which has the `name`, `data`, `bone` and `matrix` that `new_part` takes."""
    collections = _editable_collections(armature)
    parenter = BoneParenter(armature, np.eye(4) if space is None else space)
    objects = []
    for name, data, bone, matrix in plans:
        obj = bpy.data.objects.new(name, data)
        for collection in collections:
            collection.objects.link(obj)
        obj.matrix_basis = as_matrix(matrix)
        parenter.set_parent(obj, bone)
        objects.append(obj)
    return objects


def new_locator(name: str, armature: Object, bone: str, matrix: Floats, space: Floats | None = None) -> Object:
    """Return a new Empty that is drawn as small arrows. It is placed on a bone as `new_part` places an object."""
    locator = new_part(name, None, armature, bone, matrix, space)
    locator.empty_display_type = "ARROWS"
    locator.empty_display_size = _LOCATOR_DISPLAY_SIZE
    return locator


def new_collection_beside(armature: Object, name: str) -> Collection:
    """Return a new collection inside each collection that the armature is in."""
    collection = bpy.data.collections.new(name)
    for parent in _editable_collections(armature):
        parent.children.link(collection)
    return collection
