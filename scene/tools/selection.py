"""Reads the mesh objects that a tool works on, as they stand in the rest pose."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ...core.cubes.cuboids import FoundCuboids, find_all_cuboids
from ...core.linalg import rotations
from ...core.linalg.arrays import Floats, floats, is_in_range, transformed
from ...core.model.model import Model, Part
from ...core.report import codes
from ...core.report.findings import Finding, Report
from ...core.report.templates import by_count
from .. import temporary
from ..armatures import armature_of
from ..build.meshes import UV_MAP
from ..build.objects import bone_parent_matrix
from ..playback.resting import object_rest_values
from ..read import meshes, model_fast, textures
from ..read.actions import own_actions
from ..read.evaluation_scene import temporary_scene
from ..read.members import Member, member_of, members
from ..read.model import armature_to_model, at_rest, read_bones, rest_matrices


@dataclass(frozen=True, eq=False)
class RestMesh:
    """A mesh object as it stands while its armature is at rest. Its matrices have shape (4, 4)."""

    obj: Object
    armature: Object | None
    """The armature of the model that the object belongs to, if it belongs to one."""
    model: Model
    """A model that has the armature's bones and no parts. Without an armature, it has no bones either."""
    part: Part
    """The mesh in model space. Without an armature, model space is world space."""
    data: bpy.types.Mesh
    """The mesh that `part` was read from: the object's own, or a copy with its modifiers applied."""
    world: Floats
    """The world matrix of the object."""
    armature_world: Floats
    """The world matrix of the armature, or the identity if there is none."""
    parent_space: Floats
    """The world matrix that the object would have if its own transform were the identity."""
    has_instances: bool
    """Whether the object instances other geometry, which is not in `data`."""

    @cached_property
    def model_to_world(self) -> Floats:
        """The matrix from model space to world space."""
        return np.asarray(self.armature_world @ np.linalg.inv(armature_to_model(self.armature, self.armature_world)))

    def write_positions(self, positions: Floats) -> None:
        """Move the vertices of `data` to `positions`, which has shape (vertices, 3) and is in model space."""
        local_positions = transformed(np.linalg.inv(self.part.matrix), positions)
        self.data.vertices.foreach_set("co", local_positions.ravel().tolist())
        self.data.update()

    def write_uvs(self, uvs: Floats) -> None:
        """Write the render UV map of `data`, or add one. `uvs` has shape (corners, 2), in the order of `part`."""
        layer: Any = meshes.render_uv_layer(self.data) or self.data.uv_layers.new(name=UV_MAP)
        order = meshes.corner_order(self.data, self.part.matrix)
        layer.data.foreach_set("uv", uvs[order].astype(np.float32).ravel())
        self.data.update()


def read_rest_meshes(
    objects: Iterable[Object], findings: list[Finding], cleanup: ExitStack | None = None
) -> list[RestMesh]:
    """Return the mesh objects among `objects` in the order of their names, and report those that cannot be changed.

    Without `cleanup`, each object's own mesh is read, before its modifiers. With it, the modifiers are applied, and
    the caller may replace the objects' meshes: what was read stays valid until `cleanup` closes.
    """
    by_armature: dict[Object | None, list[Object]] = defaultdict(list)
    for obj in sorted(objects, key=lambda obj: obj.name):
        if obj.library or (obj.data and obj.data.library):
            findings.append(linked_object_finding(obj))
        elif obj.type == "MESH":
            by_armature[armature_of(obj)].append(obj)

    rest_meshes: list[RestMesh] = []
    for armature, own_objects in by_armature.items():
        if armature:
            rest_meshes += _read_with_armature(armature, own_objects, cleanup)
        else:
            rest_meshes += _read_without_armature(own_objects, cleanup)
    rest_meshes.sort(key=lambda rest_mesh: rest_mesh.part.name)

    usable = []
    for rest_mesh in rest_meshes:
        if is_in_range(rest_mesh.part.mesh.positions):
            usable.append(rest_mesh)
            continue
        name = rest_mesh.obj.name
        template = (
            '"{object}" is left as it was, because one of its vertices is a million units or more from the origin, '
            "or has a position that is not a number."
        )
        remedy = "Correct its location, scale or vertices, and run the tool again."
        findings.append(codes.LEFT_AS_IT_WAS(template, args={"object": name}, remedy=remedy, object=name))
    return usable


def _read_without_armature(objects: list[Object], cleanup: ExitStack | None) -> Iterator[RestMesh]:
    """Read objects that belong to no model, as they stand on the current frame."""
    scene = bpy.context.scene
    assert scene
    with temporary_scene(scene, objects) as private_scene:
        depsgraph = private_scene.go_to(scene.frame_current)
        loose_members = [Member(obj, obj.name) for obj in objects]
        yield from _read_evaluated(loose_members, None, np.eye(4), Model("", "", ()), depsgraph, cleanup)


def _read_with_armature(armature: Object, objects: list[Object], cleanup: ExitStack | None) -> Iterator[RestMesh]:
    """Read objects of one model. Blender evaluates the rest pose only if an object or the armature needs that."""
    own_members = [member_of(obj, armature) or Member(obj, obj.name) for obj in objects]
    static_members, other_members = model_fast.split_static(own_members, armature)
    resting_channels = object_rest_values(armature, own_actions(armature))
    with ExitStack() as undo:
        depsgraph = None
        if other_members or not model_fast.is_static_armature(armature, resting_channels):
            undo.enter_context(temporary.scene_preserved(armature))
            other_objects = [member.obj for member in other_members]
            depsgraph = undo.enter_context(at_rest(armature, other_objects, resting_channels))
        armature_world, bone_matrices = rest_matrices(armature, depsgraph)
        model = Model("", "", read_bones(armature, armature_to_model(armature, armature_world), bone_matrices))
        if static_members:
            yield from _read_static(static_members, armature, armature_world, model, bone_matrices, cleanup)
        if depsgraph:
            yield from _read_evaluated(other_members, armature, armature_world, model, depsgraph, cleanup)


def _read_evaluated(
    own_members: list[Member],
    armature: Object | None,
    armature_world: Floats,
    model: Model,
    depsgraph: Depsgraph,
    cleanup: ExitStack | None,
) -> Iterator[RestMesh]:
    """Read objects where `depsgraph` has put them."""
    world_to_model = armature_to_model(armature, armature_world) @ np.linalg.inv(armature_world)
    instancers = {instance.parent.original for instance in depsgraph.object_instances if instance.parent}
    for member in own_members:
        obj = member.obj
        evaluated = obj.evaluated_get(depsgraph)
        data: Any = obj.data
        if cleanup is not None:
            data = bpy.data.meshes.new_from_object(evaluated, preserve_all_data_layers=True, depsgraph=depsgraph)
            cleanup.callback(bpy.data.meshes.remove, data)
        world = floats(evaluated.matrix_world)
        part = meshes.read_part(member, data, world_to_model @ world, model)
        space = parent_space(evaluated)
        yield RestMesh(obj, armature, model, part, data, world, armature_world, space, has_instances=obj in instancers)


def _read_static(
    own_members: list[Member],
    armature: Object,
    armature_world: Floats,
    model: Model,
    bone_matrices: dict[str, Floats],
    cleanup: ExitStack | None,
) -> Iterator[RestMesh]:
    """Read objects that are parented directly to bones and that nothing else changes, without evaluating them."""
    parents, bases = model_fast.object_matrices(own_members, armature, bone_matrices)
    matrices = armature_to_model(armature, armature_world) @ parents @ bases
    parts = meshes.read_parts_together(own_members, matrices, model)
    mirrored = rotations.determinants(matrices[:, :3, :3]) < 0
    spaces = armature_world @ parents
    for member, part, is_mirrored, space, basis in zip(own_members, parts, mirrored, spaces, bases, strict=True):
        data: Any = member.obj.data
        if cleanup is not None:
            # A fake user keeps the mesh alive when the caller gives the object another one.
            cleanup.callback(_release_mesh, data, data.use_fake_user)
            data.use_fake_user = True
        if is_mirrored:
            # `read_parts_together` does not reverse the faces of a mirrored object.
            part = meshes.read_part(member, data, part.matrix, model)
        yield RestMesh(
            member.obj, armature, model, part, data, space @ basis, armature_world, space, has_instances=False
        )


def _release_mesh(mesh: bpy.types.Mesh, had_fake_user: bool) -> None:
    mesh.use_fake_user = had_fake_user
    if not mesh.users:
        bpy.data.meshes.remove(mesh)


def parent_space(obj: Object) -> Floats:
    """Return the world matrix that `obj` would have if its own transform were the identity."""
    parent = obj.parent
    if parent is None:
        return np.eye(4)
    if obj.parent_type in ("VERTEX", "VERTEX_3"):
        return np.asarray(floats(obj.matrix_world) @ np.linalg.pinv(floats(obj.matrix_basis)))
    # Start from the parent, because the transform of an object that is scaled flat cannot be inverted.
    bone_matrix: Floats = np.eye(4)
    if obj.parent_type == "BONE":
        bone_matrix = bone_parent_matrix(parent, obj.parent_bone, posed=True)
    return np.asarray(floats(parent.matrix_world) @ bone_matrix @ floats(obj.matrix_parent_inverse))


def cuboids_of(rest_meshes: Sequence[RestMesh]) -> dict[RestMesh, FoundCuboids]:
    """Return for each mesh its cuboids, and its polygons that belong to no cuboid."""
    found = find_all_cuboids([rest_mesh.part.mesh for rest_mesh in rest_meshes])
    return dict(zip(rest_meshes, found, strict=True))


def model_meshes(armature: Object) -> list[Object]:
    """Return the mesh objects of a model."""
    return [member.obj for member in members(armature) if member.obj.type == "MESH"]


def texture_size_of(armature: Object | None, loose_objects: Sequence[Object] = ()) -> tuple[int, int]:
    """Return the width and height of the model's texture, or without an armature that of `loose_objects`."""
    objects = model_meshes(armature) if armature else loose_objects
    return textures.texture_size(armature, textures.images_of(objects), Report())


def linked_object_finding(obj: Object) -> Finding:
    """Return the warning that a tool cannot change `obj`, because it or its mesh is linked."""
    return codes.LEFT_AS_IT_WAS(
        '"{object}" is left as it was, because it is linked from another file.',
        args={"object": obj.name},
        remedy="Make it local (Object > Relations > Make Local), and run the tool again.",
        object=obj.name,
    )


def skipped_faces_finding(obj: Object, face_count: int) -> Finding:
    """Return the warning that a UV tool passed over some faces of `obj`, because they belong to no cuboid."""
    template = by_count(
        face_count,
        '"{object}" has one face that belongs to no cuboid, so the tool skipped that face.',
        '"{object}" has {count} faces that belong to no cuboid, so the tool skipped those faces.',
    )
    return codes.NO_CUBOID_KEPT(template, args={"object": obj.name, "count": face_count}, object=obj.name)
