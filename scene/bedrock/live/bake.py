"""Bake to Action: writes a run into an ordinary action, with one key a frame wherever a value changes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Euler, Quaternion

from ....core.formats.bedrock.animation.player import BoneTable, ChannelValues, local_poses
from ....core.formats.bedrock.geometry.write import bone_outline
from ....core.formats.bedrock.simulation.frames import Frame
from ....core.formats.bedrock.simulation.pose import Pose
from ....core.formats.bedrock.simulation.stage import FRAMES_PER_SECOND
from ....core.linalg import decompose, rotations, transform_stack
from ....core.linalg.arrays import Flags, Floats, floats
from ....core.linalg.transform_stack import NO_PARENT
from ....core.motion.blender_keys import BoneKeys, Keyframes
from ....core.motion.skeleton import Skeleton
from ....core.report import codes
from ....core.report.findings import Report
from ....core.report.templates import listed
from ... import compat, focus, settings
from ...armatures import scene_of
from ...build.keyframes import new_clip_action, write_keys
from ...read import clips, fcurves
from ...read.actions import RigAction
from ...read.model import RestPose
from ..preview_on_holder import read_as_exported
from . import plain_rig
from .run import ExportedModel, Recording, replayed

_BLENDER_AXES = [0, 2, 1]
_SAME_VALUE = 1e-6
_LARGEST_SHEAR = 2e-3
_SECONDS_TO_STAND = 1.0
"""When an import takes the entity's layers."""


@dataclass(frozen=True, eq=False)
class _Motion:
    """What one armature does in a run."""

    armature: Object
    rest: RestPose
    bases: dict[str, Floats]
    """The `matrix_basis` of each exported bone on a rig that has no constraints, with shape (frames, 4, 4)."""


def bake(model: ExportedModel, recording: Recording, seconds: float, report: Report) -> list[RigAction]:
    """Give each armature that the run draws a new active action, and return those. They are not exported.

    `model` must have been exported just now. The action starts on the scene's first frame.
    """
    main = bpy.data.objects[next(iter(model.geometries))]
    frames = list(_scene_frames(replayed(model, recording), seconds, clips.frame_rate(main)))
    hidden_by_armature = _hidden_bones(model, frames, report)
    motions = [
        _motion_of(bpy.data.objects[name], frames, hidden, report) for name, hidden in hidden_by_armature.items()
    ]

    actions = []
    first_frame = scene_of(main).frame_start
    name = f"simulated_{recording[0].scenario}"
    for motion in motions:
        armature = motion.armature
        if reason := plain_rig.why_needed(armature, motion.bases):
            armature = plain_rig.add_copy(armature, motion.rest, f"{armature.name} {name}")
            template = 'The run plays on the copy "{copy}", because "{armature}" would not show it as it is. {reason}'
            args = {"copy": armature.name, "armature": motion.armature.name, "reason": reason}
            report.add(codes.BAKED_ON_COPY(template, args=args, object=armature.name))
        action = new_clip_action(name, armature, first_frame, first_frame + len(frames) - 1)
        stored = settings.of_action(action.action)
        stored.export = False
        stored.loop = "ONCE"
        write_keys(action, _keys_of(armature, motion.bases, first_frame + np.arange(len(frames), dtype=float), report))
        if reason:
            animation: Any = armature.animation_data_create()
            compat.assign_action(animation, action.action, action.slot)
        else:
            focus.play(armature, action)
        actions.append(action)
    return actions


def _scene_frames(steps: Iterator[Frame], seconds: float, fps: float) -> Iterator[Frame]:
    """Yield a frame for each of the scene's. One that falls between two steps has a mix of their poses."""
    earlier, later = next(steps), next(steps)
    earlier_step = 0
    for index in range(int(round(seconds * fps, 6)) + 1):
        step, share = divmod(round(index * FRAMES_PER_SECOND / fps, 6), 1)
        while earlier_step < step:
            earlier, later = later, next(steps)
            earlier_step += 1
        pose = earlier.pose
        # Where a clip starts or stops, the pose may jump, and the game never shows what lies between.
        if share and earlier.clips.keys() == later.clips.keys():
            pose = pose.copy()
            pose.mix_with(later.pose, share)
        yield Frame(index / fps, pose, layers=earlier.layers, scale=earlier.scale)


def _hidden_bones(model: ExportedModel, frames: list[Frame], report: Report) -> dict[str, list[set[str] | None]]:
    """Return the lower-case names of the hidden bones in each frame, by the name of each armature that is drawn.

    None stands for a frame in which the armature is not drawn at all.
    """
    found: dict[str, list[set[str] | None]] = {name: [] for name in model.geometries}
    main = next(iter(found))
    others = set()
    bone_counts = {name: len(geometry.bones) for name, geometry in model.stage.definition.geometries.items()}
    for frame in frames:
        drawn = [layer for layer in frame.layers if len(layer.hidden) != bone_counts.get(layer.geometry.lower())]
        for name, geometry in model.geometries.items():
            layers = [set(layer.hidden) for layer in drawn if layer.geometry.lower() == geometry]
            found[name].append(set.intersection(*layers) if layers else None)
        foreign = {layer.geometry for layer in drawn if layer.geometry.lower() not in model.geometries.values()}
        others |= foreign
        if foreign and all(hidden[-1] is None for hidden in found.values()):
            found[main][-1] = set()
    if others := others - _in_imported_layers(model):
        template = "The run also draws {geometries}, which no armature here is exported as, so the render lacks that."
        remedy = "Import the entity again with that name under Geometry, and bake that model."
        report.add(codes.NOT_BAKED(template, args={"geometries": listed(sorted(others))}, remedy=remedy))
    return {name: hidden for name, hidden in found.items() if name == main or any(each is not None for each in hidden)}


def _in_imported_layers(model: ExportedModel) -> set[str]:
    """Return the geometries that the main armature wears as layers, which follow its bones by themselves."""
    if not settings.of_model(bpy.data.objects[next(iter(model.geometries))]).layers:
        return set()
    *_, standing = model.stage.start(model.stage.scenario_named("stand"), {}).frames(_SECONDS_TO_STAND)
    return {layer.geometry for layer in standing.layers}


def _motion_of(armature: Object, frames: list[Frame], hidden: list[set[str] | None], report: Report) -> _Motion:
    rest, skeleton = read_as_exported(armature)
    table = BoneTable.from_json(bone_outline(rest.model, skeleton))
    values = _channels(table, [frame.pose for frame in frames])
    values.scale[:, _collapsed(armature, rest, skeleton, hidden, report)] = 0
    local = transform_stack.as_matrices(local_poses(table, values))
    whole_scale = floats([frame.scale for frame in frames])[:, _BLENDER_AXES, None]

    # A joint has the file's axes. `to_joint` leads there from the space of its bone, and does not change in a pose.
    bones = floats([rest.to_model @ rest.bone_matrices[name] for name in skeleton.names])
    to_joint = np.linalg.inv(skeleton.rest_matrices) @ bones
    bases = {}
    for index, (name, parent) in enumerate(zip(skeleton.names, skeleton.parents, strict=True)):
        bone: Any = armature.data.bones[name]  # type: ignore[union-attr]
        posed = local[:, index] @ to_joint[index]
        if parent == NO_PARENT:
            posed[:, :3] *= whole_scale
            bases[name] = np.linalg.inv(rest.to_model @ floats(bone.matrix_local)) @ posed
        else:
            in_parent = np.linalg.inv(floats(bone.parent.matrix_local)) @ floats(bone.matrix_local)
            bases[name] = np.linalg.inv(to_joint[parent] @ in_parent) @ posed
    return _Motion(armature, rest, bases)


def _channels(table: BoneTable, poses: list[Pose]) -> ChannelValues:
    """Return the channels of the table's bones in all the poses. A bone that the entity lacks stays at rest."""
    values = ChannelValues.at_rest(len(table.names), len(poses))
    stacked = floats([pose.values for pose in poses])
    relative = np.any([pose.relative_to_entity for pose in poses], axis=0)
    for bone, name in enumerate(table.names):
        if (row := poses[0].rows.get(name.lower())) is not None:
            values.position[:, bone], values.rotation[:, bone], values.scale[:, bone] = stacked[:, row].transpose(
                1, 2, 0
            )
            values.relative_to_entity[bone] = relative[row]
    return values.clamped()


def _collapsed(
    armature: Object, rest: RestPose, skeleton: Skeleton, hidden: list[set[str] | None], report: Report
) -> Flags:
    """Return where a scale of 0 hides a bone, with shape (bones, frames). That would hide the bones below it too."""
    names = [name.lower() for name in skeleton.names]
    is_hidden = np.array([[each is None or name in each for each in hidden] for name in names])
    collection = settings.of_model(armature).hidden_parts
    unrendered = set(collection.all_objects) if collection and collection.hide_render else set()
    with_parts = {part.bone for part in rest.model.parts if rest.members[part.name].obj not in unrendered}
    without = {part.bone for part in rest.model.parts} - with_parts
    is_drawn = zip(skeleton.names, skeleton.bones, ~is_hidden.all(axis=1), strict=True)
    if bones := [name for name, bone, is_ever_drawn in is_drawn if bone in without and is_ever_drawn]:
        template = "The run shows {bones}, whose cubes are hidden in Blender, so the render lacks them."
        remedy = "Click Hidden Parts under Clips > As in the Game, and bake again."
        report.add(codes.NOT_BAKED(template, args={"bones": listed(bones)}, remedy=remedy, bone=bones[0]))
    has_parts = np.array([bone in with_parts for bone in skeleton.bones])[:, None]
    shows_anything = has_parts & ~is_hidden
    for index, parent in reversed(list(enumerate(skeleton.parents))):
        if parent != NO_PARENT:
            shows_anything[parent] |= shows_anything[index]
    stays = (is_hidden & has_parts & shows_anything).any(axis=1)
    if bones := [name for name, is_staying in zip(skeleton.names, stays, strict=True) if is_staying]:
        template = "The run hides {bones} but not the bones below, which an action cannot do, so the render shows them."
        remedy = "Hide those objects in the render."
        report.add(codes.NOT_BAKED(template, args={"bones": listed(bones)}, remedy=remedy, bone=bones[0]))
    return np.asarray(is_hidden & ~shows_anything)


def _keys_of(armature: Any, bases: dict[str, Floats], frames: Floats, report: Report) -> dict[str, BoneKeys]:
    """Return keys for every channel of these bones, so that nothing shows of an earlier pose or of the NLA."""
    matrices = np.stack(list(bases.values()), axis=1)
    linear = matrices[..., :3, :3]
    signs = np.ones(linear.shape[:-1])
    signs[rotations.determinants(linear) < 0, 0] = -1
    quaternions, scales = decompose.rotation_and_scale(linear, signs)
    errors = np.abs(rotations.to_matrix(quaternions) * scales[..., None, :] - linear).max(axis=(0, 2, 3))
    if sheared := [name for name, error in zip(bases, errors, strict=True) if error > _LARGEST_SHEAR]:
        template = "The run stretches {bones} along other axes than their own, so the action has that only roughly."
        report.add(codes.NOT_BAKED(template, args={"bones": listed(sheared)}, bone=sheared[0]))

    keys = {}
    for index, name in enumerate(bases):
        mode = armature.pose.bones[name].rotation_mode
        channels = {
            "location": matrices[:, index, :3, 3],
            fcurves.rotation_property(mode): _in_mode(quaternions[:, index], mode),
            "scale": scales[:, index],
        }
        keys[name] = {channel: _keyframes(frames, values) for channel, values in channels.items()}
    return keys


def _in_mode(quaternions: Floats, mode: Any) -> Floats:
    """Return continuous quaternions, of shape (frames, 4), as the values of a bone with this rotation mode."""
    if mode == "QUATERNION":
        return quaternions
    if mode == "AXIS_ANGLE":
        pairs = [Quaternion(each).to_axis_angle() for each in quaternions.tolist()]
        return floats([(angle, *axis[:]) for axis, angle in pairs])
    angles = Euler((0, 0, 0), mode)
    values = []
    for each in quaternions.tolist():
        angles = Quaternion(each).to_euler(mode, angles)
        values.append(angles[:])
    return floats(values)


def _keyframes(frames: Floats, values: Floats) -> Keyframes:
    """Return linear keys for values of shape (frames, components), without those in the middle of a hold."""
    changes = np.abs(np.diff(values, axis=0)).max(axis=1, initial=0) > _SAME_VALUE
    is_kept = np.append(True, changes) | np.append(changes, False)
    return Keyframes(frames[is_kept], values[is_kept], ["LINEAR"] * int(is_kept.sum()))
