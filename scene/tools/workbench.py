"""The objects that a tool works on, as they stand at rest."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core import codes
from ...core.arrays import Floats, Ints, floats, is_finite, transformed
from ...core.findings import Finding
from ...core.model import Model, Part
from .. import meshes, state
from ..actions import own_actions, resting_transform
from ..armatures import armature_of
from ..building import bone_hook
from ..members import Member, member_of
from ..rest import at_rest, bone_matrices, model_space, read_bones
from ..stage import private_stage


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

    @property
    def model_to_world(self) -> Floats:
        return np.asarray(self.armature_world @ np.linalg.inv(model_space(self.armature, self.armature_world)))

    def write_positions(self, positions: Floats) -> None:
        local = transformed(np.linalg.inv(self.part.matrix), positions)
        self.data.vertices.foreach_set("co", local.ravel().tolist())
        self.data.update()

    def write_uvs(self, uvs: Floats) -> None:
        layer: Any = meshes.render_uv_layer(self.data) or self.data.uv_layers.new(name="UVMap")
        layer.data.foreach_set("uv", uvs[self.corner_order].ravel().tolist())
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
    broken = [piece for piece in pieces if not is_finite(piece.part.mesh.positions)]
    findings += [left_as_it_was(piece.obj, "has a transform that is not a number") for piece in broken]
    return [piece for piece in pieces if piece not in broken]


def _read(armature: Object | None, objects: list[Object], scratch: ExitStack | None) -> Iterator[Workpiece]:
    scene = bpy.context.scene
    assert scene
    with ExitStack() as undo:
        if armature:
            undo.enter_context(state.scene_preserved(armature))
            channels = resting_transform(armature, own_actions(armature))
            depsgraph = undo.enter_context(at_rest(armature, objects, channels))
        else:
            depsgraph = undo.enter_context(private_stage(scene, objects)).go_to(scene.frame_current)
        armature_world = floats(armature.evaluated_get(depsgraph).matrix_world) if armature else np.eye(4)
        to_model = model_space(armature, armature_world)
        model = Model(
            "", "", read_bones(armature, to_model, bone_matrices(armature.evaluated_get(depsgraph))) if armature else ()
        )
        instancers = {each.parent.original for each in depsgraph.object_instances if each.parent}
        for obj in objects:
            evaluated = obj.evaluated_get(depsgraph)
            data: Any = obj.data
            if scratch is not None:
                data = bpy.data.meshes.new_from_object(evaluated, preserve_all_data_layers=True, depsgraph=depsgraph)
                scratch.callback(bpy.data.meshes.remove, data)
            world = floats(evaluated.matrix_world)
            matrix = to_model @ np.linalg.inv(armature_world) @ world
            member = (member_of(obj, armature) if armature else None) or Member(obj, None, None, False)
            part = meshes.read_part(member, data, matrix, model)
            yield Workpiece(
                obj, armature, model, part, data, world, armature_world, parent_space(evaluated), obj in instancers
            )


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
