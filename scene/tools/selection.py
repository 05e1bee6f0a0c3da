"""The objects that a tool works on, as they stand at rest."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.cubes.cuboids import Found, find_all_cuboids
from ...core.linalg import rotations
from ...core.linalg.arrays import Floats, Ints, floats, is_in_range, transformed
from ...core.model.model import Model, Part
from ...core.report import codes
from ...core.report.findings import Finding
from .. import temporary
from ..armatures import armature_of
from ..build.objects import bone_hook
from ..read import meshes, model_fast
from ..read.actions import own_actions, resting_transform
from ..read.evaluation_scene import private_stage
from ..read.members import Member, member_of
from ..read.model import at_rest, model_space, placement, read_bones


@dataclass(frozen=True, eq=False)
class Workpiece:
    obj: Object
    armature: Object | None
    model: Model
    """Only the bones, and none without an armature."""
    part: Part
    """In model space, which without an armature is the world's."""
    data: bpy.types.Mesh
    """What `part` was read from."""
    world: Floats
    armature_world: Floats
    parent_space: Floats
    """The world matrix that the object's own transform counts in."""
    has_instances: bool

    @cached_property
    def model_to_world(self) -> Floats:
        return np.asarray(self.armature_world @ np.linalg.inv(model_space(self.armature, self.armature_world)))

    def write_positions(self, positions: Floats) -> None:
        local = transformed(np.linalg.inv(self.part.matrix), positions)
        self.data.vertices.foreach_set("co", local.ravel().tolist())
        self.data.update()

    def write_uvs(self, uvs: Floats) -> None:
        layer: Any = meshes.render_uv_layer(self.data) or self.data.uv_layers.new(name="UVMap")
        layer.data.foreach_set("uv", uvs[self.corner_order].astype(np.float32).ravel())
        self.data.update()

    @property
    def corner_order(self) -> Ints:
        return meshes.corner_order(self.data, self.part.matrix)


def left_as_it_was(obj: Object, why: str) -> Finding:
    return codes.LEFT_AS_IT_WAS(f'"{obj.name}" {why}, and is left as it was.', object=obj.name)


def workpieces(objects: Iterable[Object], findings: list[Finding], scratch: ExitStack | None = None) -> list[Workpiece]:
    """Of the objects' own meshes; or, given `scratch` to delete them later, of copies with the modifiers applied."""
    by_armature: dict[Object | None, list[Object]] = {}
    for obj in sorted(objects, key=lambda obj: obj.name):
        if obj.library or (obj.data and obj.data.library):
            findings.append(left_as_it_was(obj, "is linked from another file"))
        elif obj.type == "MESH":
            by_armature.setdefault(armature_of(obj), []).append(obj)
    pieces = [piece for armature, group in by_armature.items() for piece in _read(armature, group, scratch)]
    pieces.sort(key=lambda piece: piece.part.name)
    broken = dict.fromkeys(piece for piece in pieces if not is_in_range(piece.part.mesh.positions))
    findings += [left_as_it_was(piece.obj, "has a transform that is not a number") for piece in broken]
    return [piece for piece in pieces if piece not in broken]


def cuboids_of(pieces: Sequence[Workpiece]) -> dict[Workpiece, Found]:
    return dict(zip(pieces, find_all_cuboids([piece.part.mesh for piece in pieces]), strict=True))


def _read(armature: Object | None, objects: list[Object], scratch: ExitStack | None) -> Iterator[Workpiece]:
    scene = bpy.context.scene
    assert scene
    found = [(member_of(obj, armature) if armature else None) or Member(obj, obj.name) for obj in objects]
    simple, others = model_fast.split(found, armature) if armature else ([], found)
    with ExitStack() as undo:
        depsgraph, evaluated_objects = None, [member.obj for member in others]
        channels = resting_transform(armature, own_actions(armature)) if armature else {}
        if not armature:
            depsgraph = undo.enter_context(private_stage(scene, evaluated_objects)).go_to(scene.frame_current)
        elif others or not model_fast.rests_by_itself(armature, channels):
            undo.enter_context(temporary.scene_preserved(armature))
            depsgraph = undo.enter_context(at_rest(armature, evaluated_objects, channels))
        armature_world, matrices = placement(armature, depsgraph) if armature else (np.eye(4), {})
        to_model = model_space(armature, armature_world)
        model = Model("", "", read_bones(armature, to_model, matrices) if armature else ())
        if armature and simple:
            yield from _read_plain(armature, simple, model, armature_world, matrices, scratch)
        if not depsgraph:
            return
        instancers = {each.parent.original for each in depsgraph.object_instances if each.parent}
        for member in others:
            obj, evaluated = member.obj, member.obj.evaluated_get(depsgraph)
            data: Any = obj.data
            if scratch is not None:
                data = bpy.data.meshes.new_from_object(evaluated, preserve_all_data_layers=True, depsgraph=depsgraph)
                scratch.callback(bpy.data.meshes.remove, data)
            world = floats(evaluated.matrix_world)
            part = meshes.read_part(member, data, to_model @ np.linalg.inv(armature_world) @ world, model)
            yield Workpiece(
                obj, armature, model, part, data, world, armature_world, parent_space(evaluated), obj in instancers
            )


def _read_plain(
    armature: Object,
    simple: list[Member],
    model: Model,
    world: Floats,
    rests: dict[str, Floats],
    scratch: ExitStack | None,
) -> Iterator[Workpiece]:
    spaces, own = model_fast.object_matrices(simple, armature, rests)
    matrices = model_space(armature, world) @ spaces @ own
    parts = meshes.read_plain_parts(simple, matrices, model)
    is_mirrored = rotations.determinants(matrices[:, :3, :3]) < 0
    for member, part, mirrored, space, basis in zip(simple, parts, is_mirrored, world @ spaces, own, strict=True):
        data: Any = member.obj.data
        if scratch is not None:
            # The object's own mesh is about to be replaced.
            data.use_fake_user, was_kept = True, data.use_fake_user
            scratch.callback(_release, data, was_kept)
        part = meshes.read_part(member, data, part.matrix, model) if mirrored else part
        yield Workpiece(member.obj, armature, model, part, data, space @ basis, world, space, False)


def _release(mesh: bpy.types.Mesh, keep: bool) -> None:
    mesh.use_fake_user = keep
    if not mesh.users:
        bpy.data.meshes.remove(mesh)


def parent_space(obj: Object) -> Floats:
    """Worked out from the parent, since an object that is scaled flat cannot be divided out of its world matrix."""
    parent = obj.parent
    if parent is None:
        return np.eye(4)
    if obj.parent_type in ("VERTEX", "VERTEX_3"):
        return np.asarray(floats(obj.matrix_world) @ np.linalg.pinv(floats(obj.matrix_basis)))
    hook = bone_hook(parent, obj.parent_bone, posed=True) if obj.parent_type == "BONE" else np.eye(4)
    return np.asarray(floats(parent.matrix_world) @ hook @ floats(obj.matrix_parent_inverse))


def make_single_user(objects: Iterable[Object]) -> None:
    """So that editing these objects' meshes changes no other object."""
    for obj in objects:
        if obj.type == "MESH" and obj.data and obj.data.users - obj.data.use_fake_user > 1 and not obj.library:
            obj.data = obj.data.copy()
