"""Reads a model at rest and after its modifiers, whatever the current frame, pose or mode is."""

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
from ...core.model.model import Bone, Model
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.report.templates import by_count, listed
from .. import compat, settings, temporary
from ..armatures import data_of, scene_of
from ..playback.resting import RestValues, choose_rest_values
from . import fcurves, lost_motion, model_fast
from .actions import RigAction
from .evaluation_scene import temporary_scene
from .members import Member, member_of, members, rendered_objects
from .objects import ObjectReader

_SMALLEST_SCALE = 1e-7
"""An armature that is scaled to less than this in some direction counts as flat."""


@dataclass(frozen=True, eq=False)
class RestPose:
    """A model at rest, with what is needed to sample its poses. Every matrix has the shape (4, 4)."""

    model: Model
    world: Floats
    """The armature's world matrix at rest."""
    to_model: Floats
    """The matrix from armature space to model space."""
    bone_matrices: dict[str, Floats]
    """The rest matrix of each bone in armature space, by name."""
    rest_values: dict[str, Any]
    """The values that properties of the armature have at rest and in a clip that does not key them, by data path.

    It covers the object's own transform and any settings, if an action keys them, and the pose of the model's Rest
    Pose action. Every other bone transform is simply cleared.
    """
    members: dict[str, Member] = field(default_factory=dict)
    """The object that each of the model's parts and locators came from, by its name."""
    resting: RestValues = field(default_factory=RestValues)
    """The rest values of the armature's partners too, and which of all the rest values are guesses."""
    evaluated: tuple[Member, ...] = ()
    """The members that are not static, whether or not they are exported."""
    outsiders: frozenset[Object] = frozenset()
    """The scene's rendered objects that are no members."""
    is_static: bool = False
    """Whether the armature object is static, as `model_fast` means it."""

    @property
    def from_world(self) -> Floats:
        """The matrix from world space to model space."""
        return np.asarray(self.to_model @ np.linalg.inv(self.world))


def read_rest(armature: Object, actions: list[RigAction], report: Report, with_skin: bool = False) -> RestPose:
    """Return the armature's model at rest, and report the objects and the motion that it leaves out.

    `actions` are the armature's own. With `with_skin`, each part also gets its normals, triangles and vertex groups.
    Blender evaluates a scene only if `model_fast` cannot read everything. Call this inside `scene_preserved`.
    """
    if not data_of(armature).bones:
        template = 'The armature "{armature}" has no bones.'
        remedy = "Add a bone in Edit Mode."
        raise BlockrigError(
            codes.NO_BONES(template, args={"armature": armature.name}, remedy=remedy, object=armature.name)
        )
    rest_action = settings.of_model(armature).rest_action
    rendered = rendered_objects(scene_of(armature))
    all_members = members(armature, rendered)
    resting = choose_rest_values(armature, actions)
    rest_values = dict(resting.of_armature)
    static: list[Member] = []
    evaluated = all_members
    if rest_action:
        rest_values |= _pose_at_frame_zero(armature, rest_action)
    else:
        static, evaluated = model_fast.split_static(all_members, armature)

    is_static = model_fast.is_static_armature(armature, rest_values, actions)
    with ExitStack() as undo:
        depsgraph = None
        if evaluated or rest_action or not is_static:
            objects = [member.obj for member in evaluated]
            # A partner may carry the armature, which must not stand as the clip that was played last has left it.
            for block, values in resting.of_partners.items():
                temporary.play_action_alone(undo, block, None, None)
                temporary.override_paths(undo, block, values)
            depsgraph = undo.enter_context(at_rest(armature, objects, rest_values, rest_action))
        rest = _read_armature(armature, depsgraph, rest_values)
        reader = ObjectReader(rest.model, rest.from_world, report, with_skin)
        parents, local_matrices = model_fast.object_matrices(static, armature, rest.bone_matrices)
        reader.add_static(static, rest.to_model @ (parents @ local_matrices))
        if depsgraph:
            reader.add_evaluated(evaluated, depsgraph)

    parts = tuple(sorted(reader.parts, key=attrgetter("name")))
    locators = tuple(sorted(reader.locators, key=attrgetter("object")))
    exported = {part.name for part in parts} | {locator.object for locator in locators}
    # A static member has no animation and no constraint, so two of these checks can pass it over.
    report.add(*lost_motion.object_findings(armature, [member.obj for member in evaluated if member.name in exported]))
    _report_left_out(armature, [member for member in all_members if member.name not in exported], report)
    not_static = rendered.difference(member.obj for member in static)
    _report_constrained_objects(armature, not_static, report)
    return replace(
        rest,
        model=replace(rest.model, parts=parts, locators=locators),
        members={member.name: member for member in all_members if member.name in exported},
        resting=resting,
        evaluated=tuple(evaluated),
        outsiders=frozenset(not_static.difference(member.obj for member in evaluated)),
        is_static=is_static,
    )


@contextmanager
def at_rest(
    armature: Object, objects: list[Object], rest_values: dict[str, Any], rest_action: Action | None = None
) -> Iterator[Depsgraph]:
    """Yield a dependency graph in which the armature and `objects` are evaluated at rest, on the scene's start frame.

    `rest_values` has values to give the armature's properties, by data path. With `rest_action`, the frame is 0, and
    the bones are posed by that action.
    """
    scene = scene_of(armature)
    with ExitStack() as undo:
        if rest_action:
            frame = 0
            temporary.override(undo, armature.data, "pose_position", "POSE")
            temporary.clear_pose(undo, armature)
            slots = compat.object_slots(rest_action)
            temporary.play_action_alone(undo, armature, rest_action, slots[0] if slots else None)
        else:
            frame = scene.frame_start
            temporary.override(undo, armature.data, "pose_position", "REST")
            if rest_values:
                # The active action and the NLA would overwrite the values.
                temporary.play_action_alone(undo, armature, None, None)
        temporary.override_paths(undo, armature, rest_values)
        private = undo.enter_context(temporary_scene(scene, [armature, *objects]))
        yield private.go_to(frame)


def _pose_at_frame_zero(armature: Object, action: Action) -> dict[str, Any]:
    """Return the value at frame 0 of each bone location, rotation and scale that the action keys, by data path."""
    values: dict[str, list[float]] = {}
    for curve in compat.all_curves_of(action):
        bone, name = fcurves.target_of(curve)
        if bone and bone in data_of(armature).bones and name in fcurves.REST_VALUES:
            value = values.setdefault(curve.data_path, list(fcurves.REST_VALUES[name]))
            # Blender ignores a curve for an axis that the property does not have.
            if curve.array_index < len(value):
                value[curve.array_index] = curve.evaluate(0)
    return {path: tuple(value) for path, value in values.items()}


def _read_armature(armature: Object, depsgraph: Depsgraph | None, rest_values: dict[str, Any]) -> RestPose:
    """Return a rest pose whose model has its bones, but no parts or locators yet."""
    stored = settings.of_model(armature)
    world, bone_matrices = rest_matrices(armature, depsgraph)
    _require_invertible(armature, world)
    to_model = armature_to_model(armature, world)
    model = Model(
        name=stored.name.strip() or armature.name,
        armature=armature.name,
        bones=read_bones(armature, to_model, bone_matrices),
        identifier=stored.identifier.strip(),
        foreign=settings.parse_stored_json(stored.foreign, armature.name),
    )
    return RestPose(model, world, to_model, bone_matrices, rest_values)


def rest_matrices(armature: Object, depsgraph: Depsgraph | None) -> tuple[Floats, dict[str, Floats]]:
    """Return the armature's world matrix at rest, and each bone's rest matrix in armature space by name.

    `depsgraph` comes from `at_rest`. It may be None if `model_fast` finds the armature static.
    """
    if depsgraph is None:
        return floats(armature.matrix_basis), model_fast.bone_matrices(data_of(armature).bones, "matrix_local")
    evaluated: Any = armature.evaluated_get(depsgraph)
    return floats(evaluated.matrix_world), model_fast.bone_matrices(evaluated.pose.bones, "matrix")


def armature_to_model(armature: Object | None, world: Floats) -> Floats:
    """Return the 4x4 matrix from armature space to model space, given the armature's `world` matrix at rest.

    By default, the model keeps the armature's rotation and scale but not its location. With World Origin it keeps all
    three, and with Ignore Object Transform none.
    """
    if armature is None:
        return np.eye(4)
    stored = settings.of_model(armature)
    if stored.world_origin:
        return world
    if stored.ignore_transform:
        return np.eye(4)
    return affine(world[:3, :3], np.zeros(3))


def _require_invertible(armature: Object, world: Floats) -> None:
    name = armature.name
    if not is_in_range(world):
        template = (
            'The transform of the armature "{armature}" has a value that is a million or more, or is not a number.'
        )
        raise BlockrigError(codes.NOT_FINITE(template, args={"armature": name}, object=name))
    if np.linalg.svd(world[:3, :3], compute_uv=False).min() < _SMALLEST_SCALE:
        template = 'The armature "{armature}" is scaled to zero along an axis, which makes the whole model flat.'
        raise BlockrigError(codes.FLAT_ARMATURE(template, args={"armature": name}, object=name))


def read_bones(armature: Object, to_model: Floats, matrices: dict[str, Floats]) -> tuple[Bone, ...]:
    """Return the armature's bones in model space, each before its children.

    `matrices` has each bone's rest matrix in armature space, and `to_model` takes that space to model space.
    """
    bones, parents = _depth_first(armature)
    in_model = to_model @ floats([matrices[bone.name] for bone in bones]).reshape(-1, 4, 4)
    heads = in_model[:, :3, 3]
    tails = heads + in_model[:, :3, 1] * floats([bone.length for bone in bones])[:, None]
    _require_bones_in_range(bones, in_model, tails)
    # The armature's scale moves the bones, but a `Bone` has only a position and a rotation.
    rigid_matrices = affine(rotations.nearest_rotation(in_model[:, :3, :3]), heads)
    return tuple(
        _read_bone(bone, parent, matrix, tail)
        for bone, parent, matrix, tail in zip(bones, parents, rigid_matrices, tails, strict=True)
    )


def _depth_first(armature: Object) -> tuple[list[bpy.types.Bone], list[int]]:
    """Return the bones in depth-first order, and the index of each one's parent in that order."""
    children = defaultdict(list)
    for bone in data_of(armature).bones:
        children[bone.parent].append(bone)

    bones: list[bpy.types.Bone] = []
    parents = []
    pending = [(root, NO_PARENT) for root in reversed(children[None])]
    while pending:
        bone, parent = pending.pop()
        pending += [(child, len(bones)) for child in reversed(children[bone])]
        bones.append(bone)
        parents.append(parent)
    return bones, parents


def _require_bones_in_range(bones: list[bpy.types.Bone], matrices: Floats, tails: Floats) -> None:
    if is_in_range(matrices) and is_in_range(tails):
        return
    for bone, matrix, tail in zip(bones, matrices, tails, strict=True):
        if not (is_in_range(matrix) and is_in_range(tail)):
            template = 'The rest pose of the bone "{bone}" has a value that is a million or more, or is not a number.'
            remedy = "In Edit Mode, correct the bone's Head and Tail."
            raise BlockrigError(codes.NOT_FINITE(template, args={"bone": bone.name}, remedy=remedy, bone=bone.name))


def _read_bone(bone: bpy.types.Bone, parent: int, matrix: Floats, tail: Floats) -> Bone:
    # Most bones have no stored settings, and reading the defaults from Blender is slow.
    if not bone.is_property_set("blockrig", ghost=False):
        return Bone(bone.name, parent, matrix, tail, deform=bone.use_deform)
    stored = settings.of_bone(bone)
    return Bone(
        bone.name,
        parent,
        matrix,
        tail,
        deform=bone.use_deform,
        binding=stored.binding.strip(),
        keep_rotation=stored.keep_rotation,
        rest_angles=tuple(round(angle, 4) for angle in stored.rest_rotation),
        always_export=stored.always_export,
        foreign=settings.parse_stored_json(stored.foreign, bone.name),
        material=stored.material.strip(),
    )


def _report_left_out(armature: Object, left_out: list[Member], report: Report) -> None:
    """Report the members that became neither a part nor a locator, unless they serve the rig or have an error."""
    if not left_out:
        return
    rig_controls = set(fcurves.dependencies(armature))
    with_errors = {finding.object for finding in report.errors}
    without_faces = []
    for member in left_out:
        obj, name = member.obj, member.name
        if name in with_errors:
            continue
        if obj.type == "ARMATURE":
            template = 'The armature "{inner}" is inside the model "{outer}", but a model can have only one armature.'
            report.add(codes.NESTED_ARMATURE(template, args={"inner": name, "outer": armature.name}, object=name))
        elif obj in rig_controls:
            continue
        elif obj.type != "EMPTY":
            without_faces.append(name)
        elif obj.instance_type != "NONE":
            template = 'The Empty "{object}" instances no rendered mesh, so nothing of it is exported.'
            remedy = "Put a mesh into its collection. Or, for a locator, put it on a bone and set Instancing to None."
            report.add(codes.OBJECT_LEFT_OUT(template, args={"object": name}, remedy=remedy, object=name))
        elif not obj.children:
            template = 'The Empty "{object}" is not parented to a bone, so it is not exported as a locator.'
            report.add(codes.OBJECT_LEFT_OUT(template, args={"object": name}, object=name))
    if without_faces:
        template = by_count(
            len(without_faces),
            "The object {objects} has no faces, so it is not exported.",
            "The objects {objects} have no faces, so they are not exported.",
        )
        report.add(codes.OBJECTS_IGNORED(template, args={"objects": listed(without_faces)}, object=without_faces[0]))


def _report_constrained_objects(armature: Object, objects: set[Object], report: Report) -> None:
    """Report those of `objects` that look like a part of the model, but follow it only through a constraint."""
    constrained = {obj for obj in objects if obj.constraints}
    if not constrained:
        return
    for obj in sorted(constrained.difference(fcurves.dependencies(armature)), key=attrgetter("name")):
        constraints = [constraint for constraint in obj.constraints if constraint.enabled]
        follows_armature = any(armature in fcurves.constraint_targets(constraint) for constraint in constraints)
        if obj.type in ("MESH", "EMPTY") and follows_armature and not member_of(obj, armature):
            template = '"{object}" follows the armature only through a constraint, so it is not exported.'
            report.add(codes.OBJECT_LEFT_OUT(template, args={"object": obj.name}, object=obj.name))
