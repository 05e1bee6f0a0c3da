"""Separate Cubes makes one object of each cuboid in a mesh, and parents it to the bone that moves it."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import cast

import bpy
import numpy as np
from bpy.types import ArmatureModifier, Object
from mathutils import Matrix

from ...core.cubes.cuboids import Cuboid, FoundCuboids, WholeCuboid
from ...core.cubes.orientation import pivot_of
from ...core.cubes.rectangles import islands
from ...core.linalg import rotations
from ...core.linalg.arrays import Floats, Ints, affine, floats, pseudo_inverse, rigid_inverse
from ...core.model import parenting
from ...core.report import codes
from ...core.report.findings import Finding
from ...core.report.templates import by_count
from ..build.mesh_copies import MeshCopier, SourceFace
from ..build.objects import BoneParenter, as_matrix
from ..read import fcurves, meshes
from .parent_to_bone import remove_armature_modifiers
from .selection import RestMesh, cuboids_of, read_rest_meshes


@dataclass(frozen=True, eq=False)
class _Piece:
    """The polygons of a mesh that will become one object."""

    polygons: list[int]
    cuboid: Cuboid | None
    """The cuboid that the polygons form, if they form one."""
    bone: int | None
    """The index of the bone to parent the piece to, or None to keep the parent of the original object."""


def separate_cubes(objects: Iterable[Object], only_to_parent: bool = False) -> tuple[list[Object], list[Finding]]:
    """Separate the meshes in `objects`, and return the resulting objects and the findings.

    With `only_to_parent`, every cuboid is parented to a bone, and a mesh that needs only one bone stays whole.
    """
    findings: list[Finding] = []
    results: list[Object] = []
    children_of = _children_by_parent()
    targets = _objects_that_others_follow()
    with ExitStack() as cleanup:
        rest_meshes = read_rest_meshes(objects, findings, cleanup)
        # Children come first. When their parent then gets a new origin, all their pieces are corrected for it.
        rest_meshes.sort(key=lambda rest_mesh: -_depth(rest_mesh.obj))
        found = cuboids_of([rest_mesh for rest_mesh in rest_meshes if not rest_mesh.part.poly_mesh])
        for rest_mesh in rest_meshes:
            obj = rest_mesh.obj
            parent = obj.parent
            pieces = _find_pieces(rest_mesh, found.get(rest_mesh), only_to_parent, findings)
            bones = {piece.bone for piece in pieces}
            gets_first_bone = rest_mesh.part.bone is None and any(bone is not None for bone in bones)
            if gets_first_bone and obj not in targets:
                children_of[parent] += _move_to_grandparent(obj, children_of.pop(obj, []))

            has_cuboids = any(piece.cuboid for piece in pieces)
            if len(bones) <= 1 and (only_to_parent or not has_cuboids):
                _PieceParenter(rest_mesh, rest_mesh.parent_space).set_parent(obj, next(iter(bones), None))
                results.append(obj)
            elif refusal := _refusal(rest_mesh, targets):
                findings.append(refusal)
            else:
                children = [child for child in children_of[obj] if child.parent == obj]
                piece_objects = _split_object(rest_mesh, pieces, children)
                children_of[parent] += piece_objects[1:]
                results += piece_objects
    return results, findings


def _children_by_parent() -> dict[Object | None, list[Object]]:
    """Return the children of every object. `Object.children` would search the whole file each time it is read."""
    children_of = defaultdict(list)
    for obj in bpy.data.objects:
        children_of[obj.parent].append(obj)
    return children_of


def _objects_that_others_follow() -> set[Object | None]:
    """Return every object that is the target of a modifier or of a constraint, or is a vertex parent."""
    targets: set[Object | None] = set()
    for obj in bpy.data.objects:
        targets.update(fcurves.modifier_targets(obj))
        if obj.parent_type in ("VERTEX", "VERTEX_3"):
            targets.add(obj.parent)
        for constraint in obj.constraints:
            targets.update(fcurves.constraint_targets(constraint))
    return targets


def _depth(obj: Object) -> int:
    """Return the number of ancestors that `obj` has."""
    if obj.parent is None:
        return 0
    return 1 + _depth(obj.parent)


def _move_to_grandparent(obj: Object, candidates: list[Object]) -> list[Object]:
    """Give the children of `obj` among `candidates` the parent of `obj`, without moving them, and return them.

    Otherwise they would start to follow the bone that `obj` is about to be parented to.
    """
    children = [child for child in candidates if child.parent == obj]
    for child in children:
        inherited = obj.matrix_parent_inverse @ obj.matrix_basis @ child.matrix_parent_inverse
        child.parent = obj.parent
        child.parent_type = obj.parent_type
        child.parent_bone = obj.parent_bone
        if obj.parent:
            child.matrix_parent_inverse = inherited
        else:
            # Blender ignores the parent inverse of an object that has no parent.
            child.matrix_parent_inverse = Matrix()
            child.matrix_basis = inherited @ child.matrix_basis
    return children


def _refusal(rest_mesh: RestMesh, targets: set[Object | None]) -> Finding | None:
    """Return the warning that says what separating this object would spoil, or None if it would spoil nothing."""
    obj = rest_mesh.obj
    if obj in targets:
        template = (
            '"{object}" is left as it was, because another object follows it through a modifier, a constraint or a '
            "vertex parent, and separating would move that object."
        )
        remedy = "Apply or remove what follows it, and run the tool again."
    elif rest_mesh.has_instances:
        template = '"{object}" is left as it was, because it has instances, which separating would lose.'
        remedy = "Use Object > Apply > Make Instances Real on it, and run the tool again."
    elif not all(modifier.show_viewport for modifier in obj.modifiers):
        template = (
            '"{object}" is left as it was, because it has a modifier that is switched off in the viewport, which '
            "separating would lose."
        )
        remedy = "Switch that modifier on or remove it, and run the tool again."
    elif getattr(obj.data, "shape_keys", None):
        template = '"{object}" is left as it was, because it has shape keys, which separating would lose.'
        remedy = "Remove its shape keys, and run the tool again."
    elif fcurves.keyed_curves(obj) or fcurves.drivers_of(obj) or obj.constraints:
        template = (
            '"{object}" is left as it was, because it has keys, drivers or constraints of its own, which would move '
            "the pieces out of place."
        )
        remedy = "Remove them, or put that motion on a bone, and run the tool again."
    else:
        return None
    return codes.LEFT_AS_IT_WAS(template, args={"object": obj.name}, remedy=remedy, object=obj.name)


def _find_pieces(
    rest_mesh: RestMesh, found: FoundCuboids | None, parent_all: bool, findings: list[Finding]
) -> list[_Piece]:
    """Return a piece for each cuboid of a mesh, after one piece with all its other polygons if it has any.

    `found` is None for a poly mesh, which is only divided by bone. The pieces get bones if the mesh is skinned, or
    with `parent_all`.
    """
    model = rest_mesh.model
    part = rest_mesh.part
    mesh = part.mesh
    all_polygons = list(range(len(mesh.starts) - 1))
    cuboids, other_polygons = found or ([], all_polygons)
    is_skinned = part.weights is not None and part.bone is None
    needs_bones = bool(model.bones) and (parent_all or is_skinned)

    def choose_bone(polygons: list[int]) -> int | None:
        if not needs_bones:
            return None
        bone, is_blended = parenting.choose_bone(model, part, mesh.vertices_of(polygons))
        if is_blended:
            findings.append(parenting.blended_weights_warning(model, part, bone))
        return bone

    if part.poly_mesh and needs_bones:
        polygons_by_bone: dict[int | None, list[int]] = defaultdict(list)
        for island in islands(mesh, {polygon: mesh.corners_of(polygon) for polygon in all_polygons}):
            polygons_by_bone[choose_bone(island)] += island
        return [_Piece(sorted(polygons), None, bone) for bone, polygons in polygons_by_bone.items()]

    pieces = [_Piece(cuboid.polygons, cuboid, choose_bone(cuboid.polygons)) for cuboid in cuboids]
    if not other_polygons:
        return pieces
    if not part.poly_mesh:
        template = by_count(
            len(other_polygons),
            '"{object}" keeps the one face that belongs to no cuboid.',
            '"{object}" keeps the {count} faces that belong to no cuboid.',
        )
        args = {"object": part.name, "count": len(other_polygons)}
        findings.append(codes.NO_CUBOID_KEPT(template, args=args, object=part.name))
    # If the other polygons have weights, they keep those and get no bone, so that they move as before.
    other_bone = choose_bone(other_polygons) if part.weights is None else None
    return [_Piece(other_polygons, None, other_bone), *pieces]


class _PieceParenter:
    """Parents the objects that one mesh becomes, so that at rest each is at `space @ obj.matrix_basis` in the world."""

    def __init__(self, rest_mesh: RestMesh, space: Floats) -> None:
        self._armature = rest_mesh.armature
        self._bones = rest_mesh.model.bones
        self._bone_parenter = None
        if self._armature:
            self._bone_parenter = BoneParenter(self._armature, np.linalg.inv(rest_mesh.armature_world) @ space)
        old_inverse = floats(rest_mesh.obj.matrix_parent_inverse)
        self._inverse_for_old_parent = as_matrix(old_inverse @ pseudo_inverse(rest_mesh.parent_space) @ space)

    def set_parent(self, obj: Object, bone: int | None) -> None:
        """Parent `obj` to the bone with this index, or leave it on the parent that it has if `bone` is None."""
        if bone is not None:
            assert self._armature and self._bone_parenter
            remove_armature_modifiers(obj, self._armature)
            self._bone_parenter.set_parent(obj, self._bones[bone].name)
        elif obj.parent:
            obj.matrix_parent_inverse = self._inverse_for_old_parent


def _split_object(rest_mesh: RestMesh, pieces: list[_Piece], children: list[Object]) -> list[Object]:
    """Make an object of each piece, and return the objects.

    The first piece keeps the original object, and with it the name, the children and whatever refers to it.
    """
    original = rest_mesh.obj
    old_data = original.data
    group_names = [group.name for group in original.vertex_groups]
    is_mirrored = bool(np.linalg.det(rest_mesh.model_to_world) < 0)
    copier = MeshCopier(original.name, rest_mesh.data, rest_mesh.part, reverse_faces=is_mirrored)
    material_indices = meshes.read_ints(rest_mesh.data.polygons, "material_index")
    parenter = _PieceParenter(rest_mesh, np.eye(4))
    _clear_modifiers_and_deltas(original)
    objects = [original, *_copies_of(original, len(pieces) - 1)]

    worlds = _world_matrices(rest_mesh, pieces)
    model_to_locals = rigid_inverse(worlds) @ rest_mesh.model_to_world
    # Every mesh is made before any gets weights, because a mesh can start as a copy of an earlier one.
    new_meshes = []
    for piece, model_to_local in zip(pieces, model_to_locals, strict=True):
        faces = _faces_of(rest_mesh, piece, material_indices)
        new_meshes.append(copier.copy(faces, model_to_local, is_cube=piece.cuboid is not None))
    for obj, piece, world, (mesh, source_vertices) in zip(objects, pieces, worlds, new_meshes, strict=True):
        obj.data = mesh
        if piece.bone is None and group_names:
            _copy_weights(obj, group_names, [rest_mesh.data.vertices[index] for index in source_vertices])
        obj.matrix_basis = as_matrix(world)
        parenter.set_parent(obj, piece.bone)

    # The original object has a new origin, and its children must not move with that.
    for child in children:
        correction = np.linalg.inv(worlds[0]) @ rest_mesh.world
        child.matrix_parent_inverse = as_matrix(correction @ floats(child.matrix_parent_inverse))
    if isinstance(old_data, bpy.types.Mesh) and not old_data.users:
        bpy.data.meshes.remove(old_data)
    return objects


def _clear_modifiers_and_deltas(obj: Object) -> None:
    """Remove what the new meshes and matrices already include: delta transforms, and all but Armature modifiers."""
    for modifier in list(obj.modifiers):
        if not isinstance(modifier, ArmatureModifier):
            obj.modifiers.remove(modifier)
    obj.delta_location = (0, 0, 0)
    obj.delta_rotation_euler = (0, 0, 0)
    obj.delta_rotation_quaternion = (1, 0, 0, 0)
    obj.delta_scale = (1, 1, 1)


def _copies_of(obj: Object, count: int) -> list[Object]:
    """Return `count` copies of `obj`, which are in the same collections as it."""
    collections = obj.users_collection
    copies = [cast(Object, obj.copy()) for _ in range(count)]
    for copy in copies:
        for collection in collections:
            collection.objects.link(copy)
    return copies


def _world_matrices(rest_mesh: RestMesh, pieces: list[_Piece]) -> Floats:
    """Return the world matrix that each piece gets at rest, of shape (pieces, 4, 4).

    None of them has a scale. A cuboid gets its own axes, and any other piece keeps those of the original object.
    """
    part = rest_mesh.part
    object_axes = rotations.nearest_rotation(part.matrix[:3, :3])
    piece_axes = []
    origins = []
    for piece in pieces:
        if piece.cuboid:
            piece_axes.append(piece.cuboid.axes)
            origins.append(pivot_of(piece.cuboid, part, len(pieces) == 1))
        else:
            piece_axes.append(object_axes)
            origins.append(part.matrix[:3, 3])
    axes = floats(piece_axes)
    # The axes of a box can be named in 24 ways. Take the way that is closest to the axes of the original object.
    axes = axes @ rotations.straightening_rotations(object_axes.T @ axes)
    worlds = rest_mesh.model_to_world @ affine(axes, floats(origins))
    return affine(rotations.nearest_rotation(worlds[:, :3, :3]), worlds[:, :3, 3])


def _faces_of(rest_mesh: RestMesh, piece: _Piece, material_indices: Ints) -> list[SourceFace]:
    """Return the faces of a piece. A side of a cuboid becomes one quad, unless its UVs or materials divide it."""
    mesh = rest_mesh.part.mesh
    if isinstance(piece.cuboid, WholeCuboid):
        # Such a cuboid is found only in a mesh of quads, and each of its sides is one of them.
        return [(polygon, range(4 * polygon, 4 * polygon + 4)) for polygon in piece.polygons]
    if piece.cuboid is None:
        return [(polygon, mesh.corners_of(polygon)) for polygon in piece.polygons]
    faces: list[SourceFace] = []
    sides = sorted((face.rectangle for face in piece.cuboid.faces), key=lambda side: side.polygons)
    for side in sides:
        if side.has_continuous_uvs and len(set(material_indices[list(side.polygons)])) == 1:
            faces.append((side.polygons[0], side.corners))
        else:
            faces += [(polygon, mesh.corners_of(polygon)) for polygon in side.polygons]
    return faces


def _copy_weights(obj: Object, group_names: list[str], source_vertices: list[bpy.types.MeshVertex]) -> None:
    """Give each vertex of `obj` the weights of its source vertex, whose groups are numbered as in `group_names`."""
    groups = [obj.vertex_groups.get(name) or obj.vertex_groups.new(name=name) for name in group_names]
    for index, vertex in enumerate(source_vertices):
        for membership in vertex.groups:
            if membership.group < len(groups):
                groups[membership.group].add([index], membership.weight, "REPLACE")
