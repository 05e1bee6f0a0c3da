"""Reads a model at rest, after modifiers, whatever the frame or mode."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Depsgraph, Object

from ...core.linalg import rotations
from ...core.linalg.arrays import Floats, affine, floats, is_in_range
from ...core.linalg.transform_stack import NO_PARENT
from ...core.model.model import Bone, Locator, Model, Part
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.report.templates import listed
from .. import compat, settings, temporary
from ..armatures import data_of, nested_armature, scene_of
from . import fcurves, lost_motion, meshes, model_fast
from .actions import RigAction, keyed_settings, resting_transform
from .evaluation_scene import private_stage
from .members import SHAPE_TYPES, Member, is_locator, locator_name, member_of, members, rendered_objects


@dataclass(frozen=True, eq=False)
class RestPose:
    model: Model
    world: Floats
    """The armature's world matrix at rest."""
    to_model: Floats
    """From the armature's own space to model space."""
    bone_matrices: dict[str, Floats]
    """In the armature's own space."""
    keyed_at_rest: dict[str, Any]
    """By path, the values that a clip starts from where it keys nothing."""
    members: dict[str, Member] = field(default_factory=dict)
    """The object that each of the model's parts and locators came from, by its name."""

    @property
    def from_world(self) -> Floats:
        return np.asarray(self.to_model @ np.linalg.inv(self.world))


@contextmanager
def at_rest(
    armature: Object, objects: list[Object], channels: dict[str, Any], pose: Action | None = None
) -> Iterator[Depsgraph]:
    """With a `pose`, the bones are as that action has them at frame 0."""
    scene = scene_of(armature)
    with ExitStack() as undo:
        temporary.override(undo, armature.data, "pose_position", "POSE" if pose else "REST")
        if pose:
            temporary.clear_pose(undo, armature)
            temporary.play(undo, armature, pose, next(iter(compat.object_slots(pose)), None))
        elif channels:
            temporary.play(undo, armature, None, None)
        temporary.override_paths(undo, armature, channels)
        yield undo.enter_context(private_stage(scene, [armature, *objects])).go_to(0 if pose else scene.frame_start)


def read_rest(armature: Object, actions: list[RigAction], report: Report, as_surfaces: bool = False) -> RestPose:
    """Blender evaluates only what is not plain, and for most models nothing."""
    stored = settings.of_model(armature)
    if not data_of(armature).bones:
        raise BlockrigError(codes.NO_BONES(f'"{armature.name}" has no bones.', object=armature.name))
    rendered = rendered_objects(scene_of(armature))
    everything = members(armature, rendered)
    channels = (
        resting_transform(armature, actions)
        | keyed_settings(armature, actions)
        | _pose_of(armature, stored.rest_action)
    )
    simple, others = model_fast.split(everything, armature) if not stored.rest_action else ([], everything)
    with ExitStack() as undo:
        depsgraph = None
        if others or stored.rest_action or not model_fast.rests_by_itself(armature, channels):
            depsgraph = undo.enter_context(
                at_rest(armature, [each.obj for each in others], channels, stored.rest_action)
            )
        world, matrices = placement(armature, depsgraph)
        _require_usable(armature, world)
        to_model = model_space(armature, world)
        model = Model(
            stored.name.strip() or armature.name,
            armature.name,
            read_bones(armature, to_model, matrices),
            identifier=stored.identifier.strip(),
            foreign=settings.stored_json(stored.foreign, armature.name),
        )
        rest = RestPose(model, world, to_model, matrices, channels)
        reader = _ObjectReader(rest, report, as_surfaces)
        reader.add_plain(simple, to_model @ np.matmul(*model_fast.object_matrices(simple, armature, matrices)))
        if depsgraph:
            reader.add_evaluated(others, depsgraph)

    parts = tuple(sorted(reader.parts, key=attrgetter("name")))
    locators = tuple(sorted(reader.locators, key=attrgetter("object")))
    exported = {part.name for part in parts} | {locator.object for locator in locators}
    report.add(*lost_motion.moving_objects(armature, [each.obj for each in others if each.name in exported]))
    _report_left_out(armature, [each for each in everything if each.name not in exported], report)
    _report_followers(armature, rendered.difference(each.obj for each in simple), report)
    return replace(
        rest,
        model=replace(model, parts=parts, locators=locators),
        members={member.name: member for member in everything if member.name in exported},
    )


def placement(armature: Object, depsgraph: Depsgraph | None) -> tuple[Floats, dict[str, Floats]]:
    """The armature's world matrix and its bones' own. With no `depsgraph`, it must rest by itself."""
    if depsgraph is None:
        return floats(armature.matrix_basis), model_fast.bone_matrices(data_of(armature).bones, "matrix_local")
    evaluated: Any = armature.evaluated_get(depsgraph)
    return floats(evaluated.matrix_world), model_fast.bone_matrices(evaluated.pose.bones, "matrix")


def _pose_of(armature: Object, action: Action | None) -> dict[str, Any]:
    """By path, the action's values at frame 0."""
    values: dict[str, list[float]] = {}
    for curve in compat.all_curves_of(action) if action else ():
        bone, name = fcurves.target_of(curve)
        if bone and bone in data_of(armature).bones and name in fcurves.REST_VALUES:
            values.setdefault(curve.data_path, list(fcurves.REST_VALUES[name]))[curve.array_index] = curve.evaluate(0)
    return {path: tuple(value) for path, value in values.items()}


def model_space(armature: Object | None, world: Floats) -> Floats:
    """From the armature's own space to the model's, given its world matrix at rest."""
    if armature and settings.of_model(armature).world_origin:
        return world
    if armature is None or settings.of_model(armature).ignore_transform:
        return np.eye(4)
    return affine(world[:3, :3], np.zeros(3))


def _require_usable(armature: Object, world: Floats) -> None:
    name = armature.name
    if not is_in_range(world):
        raise BlockrigError(codes.NOT_FINITE(f'The transform of "{name}" is infinite or not a number.', object=name))
    if np.linalg.svd(world[:3, :3], compute_uv=False).min() < 1e-7:
        raise BlockrigError(codes.FLAT_ARMATURE(f'"{name}" is scaled to nothing.', object=name))


def read_bones(armature: Object, to_model: Floats, matrices: dict[str, Floats]) -> tuple[Bone, ...]:
    children = defaultdict(list)
    for each in data_of(armature).bones:
        children[each.parent].append(each)
    ordered: list[tuple[bpy.types.Bone, int]] = []
    pending = [(bone, NO_PARENT) for bone in reversed(children[None])]
    while pending:
        ordered.append(pending.pop())
        pending += [(child, len(ordered) - 1) for child in reversed(children[ordered[-1][0]])]

    in_model = to_model @ floats([matrices[bone.name] for bone, _ in ordered]).reshape(-1, 4, 4)
    tails = in_model[:, :3, 3] + in_model[:, :3, 1] * floats([bone.length for bone, _ in ordered])[:, None]
    if not (is_in_range(in_model) and is_in_range(tails)):
        name = next(
            bone.name
            for (bone, _), *arrays in zip(ordered, in_model, tails, strict=True)
            if not all(map(is_in_range, arrays))
        )
        raise BlockrigError(codes.NOT_FINITE(f'The rest pose of bone "{name}" is infinite or not a number.', bone=name))
    frames = affine(rotations.nearest_rotation(in_model[:, :3, :3]), in_model[:, :3, 3])
    return tuple(_bone(*each, frame, tail) for each, frame, tail in zip(ordered, frames, tails, strict=True))


def _bone(bone: bpy.types.Bone, parent: int, frame: Floats, tail: Floats) -> Bone:
    if not bone.is_property_set("blockrig", ghost=False):
        return Bone(bone.name, parent, frame, tail, bone.use_deform)
    stored = settings.of_bone(bone)
    return Bone(
        bone.name,
        parent,
        frame,
        tail,
        bone.use_deform,
        stored.binding.strip(),
        stored.keep_rotation,
        tuple(round(angle, 4) for angle in stored.rest_rotation),
        stored.always_export,
        settings.stored_json(stored.foreign, bone.name),
        stored.material.strip(),
    )


class _ObjectReader:
    def __init__(self, rest: RestPose, report: Report, as_surfaces: bool) -> None:
        self._model, self._from_world, self._report, self._as_surfaces = (
            rest.model,
            rest.from_world,
            report,
            as_surfaces,
        )
        self.parts: list[Part] = []
        self.locators: list[Locator] = []

    def add_plain(self, simple: list[Member], matrices: Floats) -> None:
        """`matrices` are in model space."""
        at_once = is_in_range(matrices) and not self._as_surfaces
        rows = []
        for row, (member, is_upright) in enumerate(
            zip(simple, rotations.determinants(matrices[:, :3, :3]) > 0, strict=True)
        ):
            if (data := member.obj.data) is None:
                self._add_locator(member, matrices[row])
            elif at_once and is_upright:
                rows.append(row)
            else:
                self._add_part(member, data, matrices[row])
        parts = meshes.read_plain_parts([simple[row] for row in rows], matrices[rows], self._model) if rows else []
        # Their arrays are slices of one, which is checked as a whole.
        wholes = {
            id(each.base): each.base
            for part in parts
            for each in (part.mesh.positions, part.mesh.uvs)
            if each is not None
        }
        is_sound = all(whole is not None and is_in_range(whole) for whole in wholes.values())
        self.parts += [part for part in parts if len(part.mesh.corners) and (is_sound or self._is_sound(part))]

    def add_evaluated(self, others: list[Member], depsgraph: Depsgraph) -> None:
        for member in others:
            evaluated = member.obj.evaluated_get(depsgraph)
            if member.obj.type in SHAPE_TYPES:
                self._add_evaluated_part(member, evaluated, floats(evaluated.matrix_world))
            elif is_locator(member) and member.obj.instance_type == "NONE":
                self._add_locator(member, self._from_world @ floats(evaluated.matrix_world))
        # Collection instances and geometry nodes draw meshes that are not in their object's own.
        member_of: dict[object, Member] = {member.obj: member for member in others}
        for instance in depsgraph.object_instances:
            source, owner = instance.object, instance.parent
            if instance.is_instance and source and owner and source.type == "MESH" and not source.hide_render:
                member_found = member_of.get(owner.original)
                # A curve's own surface shows up here too, and has been read already.
                if member_found and not (owner.type != "MESH" and source.original == owner.original):
                    self._add_evaluated_part(member_found, source, floats(instance.matrix_world))

    def _add_locator(self, member: Member, matrix: Floats) -> None:
        if member.bone and self._are_finite(member.name, matrix):
            bone, stored = self._model.bone_index[member.bone], settings.of_object(member.obj)
            more = stored.ignore_inherited_scale, settings.stored_json(stored.foreign, member.name)
            self.locators.append(Locator(locator_name(member.obj), member.name, bone, matrix, *more))

    def _add_evaluated_part(self, member: Member, evaluated: Object, world: Floats) -> None:
        data = evaluated.data if isinstance(evaluated.data, bpy.types.Mesh) else evaluated.to_mesh()
        self._add_part(member, data, self._from_world @ world)

    def _add_part(self, member: Member, data: Any, matrix: Floats) -> None:
        if self._are_finite(member.name, matrix) and data and data.polygons:
            part = meshes.read_part(member, data, matrix, self._model, self._as_surfaces)
            self.parts += [part] * self._is_sound(part)

    def _is_sound(self, part: Part) -> bool:
        return self._are_finite(part.name, part.mesh.positions, *([] if part.mesh.uvs is None else [part.mesh.uvs]))

    def _are_finite(self, name: str, *arrays: Floats) -> bool:
        if all(map(is_in_range, arrays)):
            return True
        message = f'The transform, a vertex or a UV of "{name}" is infinite or not a number.'
        self._report.add(codes.NOT_FINITE(message, object=name))
        return False


def _report_left_out(armature: Object, left_out: list[Member], report: Report) -> None:
    helpers = set(fcurves.dependencies(armature) if left_out else ())
    failed = {finding.object for finding in report.errors}
    ignored = []
    for obj in (member.obj for member in left_out if member.obj.name not in failed):
        if obj.type == "ARMATURE":
            report.add(nested_armature(obj, armature))
        elif obj.type == "EMPTY" and obj not in helpers and not obj.children:
            message = f'The Empty "{obj.name}" is not parented to a bone, so it is no locator.'
            report.add(codes.OBJECT_LEFT_OUT(message, object=obj.name))
        elif obj not in helpers and obj.type != "EMPTY":
            ignored.append(obj.name)
    if ignored:
        report.add(codes.OBJECTS_IGNORED(f"Left out for having no faces: {listed(ignored)}.", object=ignored[0]))


def _report_followers(armature: Object, rendered: set[Object], report: Report) -> None:
    constrained = {obj for obj in rendered if obj.constraints}
    for obj in sorted(
        constrained.difference(fcurves.dependencies(armature) if constrained else ()), key=attrgetter("name")
    ):
        followed = [target for each in obj.constraints if each.enabled for target in fcurves.targets_of(each)]
        if obj.type in ("MESH", "EMPTY") and armature in followed and not member_of(obj, armature):
            message = f'"{obj.name}" follows the armature through a constraint, which does not make it a part.'
            report.add(codes.OBJECT_LEFT_OUT(message, object=obj.name))
