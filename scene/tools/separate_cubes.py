"""Separate Cubes: one object for each cuboid, on the bone that moves it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import cast

import bpy
import numpy as np
from bpy.types import ArmatureModifier, Object
from mathutils import Matrix

from ...core.cubes.cuboids import Cuboid, Found, WholeCuboid
from ...core.cubes.orientation import pivot_of
from ...core.cubes.rectangles import islands
from ...core.linalg import rotations
from ...core.linalg.arrays import Floats, affine, floats, pseudo_inverse, rigid_inverse
from ...core.model import parenting
from ...core.report import codes
from ...core.report.findings import Finding
from ...core.report.templates import counted
from ..build.objects import as_matrix, hanger
from ..read import fcurves
from .mesh_copies import MeshCopier
from .parenting import unskin
from .selection import Workpiece, cuboids_of, left_as_it_was, workpieces


@dataclass(frozen=True, eq=False)
class _Share:
    """The polygons that will be one object."""

    polygons: list[int]
    cuboid: Cuboid | None
    bone: int | None
    """The bone to hang it from, or None to leave it where the whole was."""


def separate_cubes(objects: Iterable[Object], only_to_bind: bool = False) -> tuple[list[Object], list[Finding]]:
    """Returns the pieces. With `only_to_bind`, every piece gets a bone, and a mesh that needs only one stays whole."""
    findings: list[Finding] = []
    results: list[Object] = []
    with ExitStack() as scratch:
        children = defaultdict(list)
        followed: set[Object | None] = set()
        for obj in bpy.data.objects:
            children[obj.parent].append(obj)
            followed.update(fcurves.modifier_targets(obj), [obj.parent] * obj.parent_type.startswith("VERTEX"))
            followed.update(target for each in obj.constraints for target in fcurves.targets_of(each))
        # Children first: a parent that moves then makes up for it on all their pieces.
        pieces = sorted(workpieces(objects, findings, scratch), key=lambda piece: -_depth(piece.obj))
        found = cuboids_of([piece for piece in pieces if not piece.part.free_form])
        for piece in pieces:
            obj, parent = piece.obj, piece.obj.parent
            shares = _shares(piece, found.get(piece), only_to_bind, findings)
            bones = {share.bone for share in shares}
            has_cubes = any(share.cuboid for share in shares)
            if piece.part.bone is None and bones - {None} and obj not in followed:
                children[parent] += _set_free(piece, children.pop(obj, []))
            if len(bones) <= 1 and (only_to_bind or not has_cubes):
                _hanger(piece, piece.parent_space)(obj, next(iter(bones), None))
                results.append(obj)
            elif why := _cannot_be_rebuilt(piece, followed):
                findings.append(left_as_it_was(obj, why))
            else:
                made = _rebuild(piece, shares, [child for child in children[obj] if child.parent == obj])
                children[parent] += made[1:]
                results += made
    return results, findings


def _depth(obj: Object) -> int:
    return 1 + _depth(obj.parent) if obj.parent else 0


def _set_free(piece: Workpiece, children: list[Object]) -> list[Object]:
    """They did not follow a bone before, so they go to the grandparent rather than start to."""
    obj = piece.obj
    children = [child for child in children if child.parent == obj]
    for child in children:
        inherited = obj.matrix_parent_inverse @ obj.matrix_basis @ child.matrix_parent_inverse
        child.parent, child.parent_type, child.parent_bone = obj.parent, obj.parent_type, obj.parent_bone
        child.matrix_parent_inverse = inherited if obj.parent else Matrix()
        if obj.parent is None:
            child.matrix_basis = inherited @ child.matrix_basis
    return children


def _cannot_be_rebuilt(piece: Workpiece, followed: set[Object | None]) -> str | None:
    obj = piece.obj
    if obj in followed:
        return "is the target of another object's modifier, constraint or vertex parent, which would move"
    if piece.has_instances or not all(modifier.show_viewport for modifier in obj.modifiers):
        return "has instances or a switched-off modifier, which separating would lose"
    if getattr(obj.data, "shape_keys", None):
        return "has shape keys, which separating would lose"
    if fcurves.keyed_curves(obj) or fcurves.drivers_of(obj) or obj.constraints:
        return "has keys, drivers or constraints of its own, which would move the pieces apart"
    return None


def _shares(piece: Workpiece, found: Found | None, bind_all: bool, findings: list[Finding]) -> list[_Share]:
    part, mesh = piece.part, piece.part.mesh
    everything = list(range(len(mesh.starts) - 1))
    cuboids, odd = found or ([], everything)
    needs_bone = piece.model.bones and (bind_all or (part.weights is not None and part.bone is None))

    def bone_of(polygons: list[int]) -> int | None:
        if not needs_bone:
            return None
        bone, blends = parenting.bone_for(piece.model, part, mesh.vertices_of(polygons))
        if blends:
            findings.append(parenting.blended_weights(piece.model, part, bone))
        return bone

    shares = [_Share(cuboid.polygons, cuboid, bone_of(cuboid.polygons)) for cuboid in cuboids]
    if part.free_form and needs_bone:
        by_bone: dict[int | None, list[int]] = defaultdict(list)
        for island in islands(mesh, {polygon: mesh.corners_of(polygon) for polygon in everything}):
            by_bone[bone_of(island)] += island
        return [_Share(sorted(polygons), None, bone) for bone, polygons in by_bone.items()]
    if odd and not part.free_form:
        message = f'"{part.name}" keeps the {counted(len(odd), "face")} that belong to no cuboid.'
        findings.append(codes.NO_CUBOID_KEPT(message, object=part.name))
    # What is no cuboid keeps its weights, so that it moves as before.
    return [_Share(odd, None, bone_of(odd) if part.weights is None else None), *shares] if odd else shares


def _hanger(piece: Workpiece, space: Floats) -> Callable[[Object, int | None], None]:
    """`space` is the world matrix, at rest, that the object's own transform is to count in."""
    armature = piece.armature
    hang_from = armature and hanger(armature, np.linalg.inv(piece.armature_world) @ space)
    inverse = as_matrix(floats(piece.obj.matrix_parent_inverse) @ pseudo_inverse(piece.parent_space) @ space)

    def hang(obj: Object, bone: int | None) -> None:
        if bone is not None and armature and hang_from:
            unskin(obj, armature)
            hang_from(obj, piece.model.bones[bone].name)
        elif obj.parent:
            obj.matrix_parent_inverse = inverse

    return hang


def _rebuild(piece: Workpiece, shares: list[_Share], children: list[Object]) -> list[Object]:
    """The first share keeps the object, and with it the name and whatever refers to it."""
    obj, old_data, copier = piece.obj, piece.obj.data, MeshCopier(piece)
    groups, homes, hang = [group.name for group in obj.vertex_groups], obj.users_collection, _hanger(piece, np.eye(4))
    for modifier in list(obj.modifiers):
        if not isinstance(modifier, ArmatureModifier):
            obj.modifiers.remove(modifier)
    obj.delta_location, obj.delta_rotation_euler, obj.delta_scale = (0, 0, 0), (0, 0, 0), (1, 1, 1)
    obj.delta_rotation_quaternion = (1, 0, 0, 0)
    objects = [obj, *(cast(Object, obj.copy()) for _ in shares[1:])]
    for each in objects[1:]:
        for collection in homes:
            collection.objects.link(each)

    worlds = _frames(piece, shares)
    # All before any gets weights, since each mesh starts as a copy of an earlier one.
    copies = [
        copier.copy(_faces(piece, share, copier), to_local, share.cuboid is not None)
        for share, to_local in zip(shares, rigid_inverse(worlds) @ piece.model_to_world, strict=True)
    ]
    for each, share, world, (mesh, sources) in zip(objects, shares, worlds, copies, strict=True):
        each.data = mesh
        if share.bone is None and groups:
            _copy_weights(each, groups, [piece.data.vertices[index] for index in sources])
        each.matrix_basis = as_matrix(world)
        hang(each, share.bone)
    for child in children:
        correction = np.linalg.inv(worlds[0]) @ piece.world
        child.matrix_parent_inverse = as_matrix(correction @ floats(child.matrix_parent_inverse))
    if isinstance(old_data, bpy.types.Mesh) and not old_data.users:
        bpy.data.meshes.remove(old_data)
    return objects


def _frames(piece: Workpiece, shares: list[_Share]) -> Floats:
    """The new objects' world matrices at rest: without scale, and along a cuboid's axes if it is one."""
    matrix = piece.part.matrix
    own = rotations.nearest_rotation(matrix[:3, :3])
    axes = floats([share.cuboid.axes if share.cuboid else own for share in shares])
    origins = [pivot_of(each.cuboid, piece.part, len(shares) == 1) if each.cuboid else matrix[:3, 3] for each in shares]
    worlds = piece.model_to_world @ affine(axes @ rotations.straightening(own.T @ axes), floats(origins))
    return affine(rotations.nearest_rotation(worlds[:, :3, :3]), worlds[:, :3, 3])


def _faces(piece: Workpiece, share: _Share, copier: MeshCopier) -> list[tuple[int, Sequence[int]]]:
    """A side becomes one quad, unless a UV seam or two materials divide it."""
    mesh = piece.part.mesh
    if isinstance(share.cuboid, WholeCuboid):
        return [(polygon, range(4 * polygon, 4 * polygon + 4)) for polygon in share.polygons]
    if not share.cuboid:
        return [(polygon, mesh.corners_of(polygon)) for polygon in share.polygons]
    faces: list[tuple[int, Sequence[int]]] = []
    for rectangle in sorted((face.rectangle for face in share.cuboid.faces), key=lambda each: each.polygons):
        if rectangle.uv_is_whole and len(set(copier.materials[list(rectangle.polygons)])) == 1:
            faces.append((rectangle.polygons[0], rectangle.corners))
        else:
            faces += [(polygon, mesh.corners_of(polygon)) for polygon in rectangle.polygons]
    return faces


def _copy_weights(obj: Object, names: list[str], sources: list[bpy.types.MeshVertex]) -> None:
    groups = [obj.vertex_groups.get(name) or obj.vertex_groups.new(name=name) for name in names]
    for index, vertex in enumerate(sources):
        for membership in vertex.groups:
            if membership.group < len(groups):
                groups[membership.group].add([index], membership.weight, "REPLACE")
