"""Samples an armature's pose at any frames of a clip, with its constraints, drivers and simulations.

In general, Blender evaluates a scene at each frame. For an armature that only its action moves, `poses_fast` computes
the same poses from the F-curves.

`dependencies` is always the result of `fcurves.dependencies`, which starts with the armature itself.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np
from bpy.types import ID, Depsgraph, Object, PoseBone, Scene

from ...core.linalg import transform_stack
from ...core.linalg.arrays import Floats, flat_floats, floats, is_in_range, transposed
from ...core.model.clip import Clip
from ...core.motion.samples import Samples, batch_slices
from ...core.motion.sampling import Evaluate, whole_and_key_frames
from ...core.report import codes
from ...core.report.findings import BlockrigError
from ...core.report.templates import frame_text
from .. import settings, temporary
from ..armatures import pose_bones, scene_of
from ..playback import resting
from . import clips, evaluation_scene, fcurves, poses_fast
from .clips import ClipEntry
from .evaluation_scene import EvaluationScene
from .model import RestPose


@contextmanager
def playing(
    armature: Object, rest: RestPose, entry: ClipEntry, clip: Clip[object], dependencies: Sequence[ID]
) -> Iterator[Evaluate]:
    """Play a clip, and yield a function that takes frames, of shape (frames,), and returns the poses at them.

    Every channel that the clip does not key is at rest. Raise `BlockrigError` if the clip is too long, if a driver
    fails, or if a pose is out of range.
    """
    _require_short_enough(armature, entry, clip)
    if not poses_fast.can_play(armature, rest, entry, dependencies):
        with _evaluating(armature, rest, entry, clip, dependencies) as scene:
            yield _PoseReader(armature, rest, clip, scene).samples
        return
    player = poses_fast.CurvePlayer(armature, rest, entry)

    def evaluate(frames: Floats) -> Samples:
        samples = player.samples(frames)
        if samples is not None:
            return samples
        # A value is too large for the fast path. Blender decides what becomes of it, and an error names the bone.
        with _evaluating(armature, rest, entry, clip, dependencies) as scene:
            return _PoseReader(armature, rest, clip, scene).samples(frames)

    yield evaluate


@contextmanager
def tracking_object(
    armature: Object, rest: RestPose, entry: ClipEntry, clip: Clip[object], dependencies: Sequence[ID], obj: Object
) -> Iterator[Callable[[Floats], Floats]]:
    """Play the clip, and yield a function from frames to the model-space matrices of `obj`, shape (frames, 4, 4)."""
    _require_short_enough(armature, entry, clip)
    with _evaluating(armature, rest, entry, clip, dependencies, [obj]) as scene:
        yield partial(_object_matrices, obj, rest, scene)


def key_poses(armature: Object, rest: RestPose, entry: ClipEntry, dependencies: Sequence[ID]) -> Iterator[Samples]:
    """Yield a clip's poses on its whole frames and on its keys, in batches. Stop at an error in the clip."""
    # The error is reported if and when the clip is exported.
    with suppress(BlockrigError):
        clip = clips.read_clip(armature, entry, dependencies, None)
        with playing(armature, rest, entry, clip, dependencies) as evaluate:
            frames = whole_and_key_frames(clip)
            for batch in batch_slices(len(frames), len(rest.model.bones)):
                yield evaluate(frames[batch])


def that_can_scale(armature: Object, entries: Sequence[ClipEntry]) -> list[ClipEntry]:
    """Return those of the clips in which a bone could be scaled."""
    any_clip_can_scale = (
        fcurves.depends_on_other_data(fcurves.dependencies(armature))
        or fcurves.drivers_of(armature)
        or any(_constraints_can_scale(bone) for bone in pose_bones(armature))
    )
    return [entry for entry in entries if any_clip_can_scale or _keys_can_scale(entry)]


def _constraints_can_scale(bone: PoseBone) -> bool:
    return bone.ik_stretch > 0 or any(constraint.type != "IK" for constraint in bone.constraints)


def _keys_can_scale(entry: ClipEntry) -> bool:
    if entry.action is None:
        # A scene clip can play any mix of actions.
        return True
    return any(path.endswith(("scale", "ik_stretch")) for path in entry.action.paths)


def _require_short_enough(armature: Object, entry: ClipEntry, clip: Clip[object]) -> None:
    for finding in clips.length_findings(armature, entry, clip.last_frame - clip.first_frame):
        raise BlockrigError(finding)


@contextmanager
def _evaluating(
    armature: Object,
    rest: RestPose,
    entry: ClipEntry,
    clip: Clip[object],
    dependencies: Sequence[ID],
    other_objects: Sequence[Object] = (),
) -> Iterator[EvaluationScene]:
    """Yield a scene in which Blender plays the clip on the armature, and evaluates `other_objects` too."""
    scene = scene_of(armature)
    with ExitStack() as undo:
        assign_clip(undo, armature, rest, entry)
        if evaluation_scene.needs_users_scene(dependencies):
            evaluated = undo.enter_context(evaluation_scene.users_scene(scene, armature))
        else:
            evaluated = undo.enter_context(evaluation_scene.temporary_scene(scene, [armature, *other_objects]))
        if evaluation_scene.is_simulated(dependencies):
            # A simulation only steps from one whole frame to the next. After that, its cache answers any frame.
            for frame in range(_simulation_start(scene) - 1, math.ceil(clip.last_frame) + 1):
                evaluated.go_to(frame)
        yield evaluated
        # Blender marks a driver as invalid only once it has tried to evaluate it.
        _require_working_drivers(dependencies, evaluated.go_to(clip.last_frame), clip)


def assign_clip(undo: ExitStack, armature: Object, rest: RestPose, entry: ClipEntry) -> None:
    """Put the armature at rest and let the clip animate it, until `undo` is closed."""
    temporary.override(undo, armature.data, "pose_position", "POSE")
    temporary.clear_pose(undo, armature)
    for curve in entry.muted:
        temporary.override(undo, curve, "mute", True)
    temporary.override_paths(undo, armature, rest.rest_values)
    if entry.action:
        temporary.override_paths(undo, armature, resting.rotation_modes(entry.action, rest.resting))
        temporary.play_action_alone(undo, armature, entry.action.action, entry.action.slot)
        for partner in entry.action.partners:
            temporary.override_paths(undo, partner.block, rest.resting.of_partners.get(partner.block, {}))
            temporary.play_partner(undo, partner)
    elif entry.spans_nla and armature.animation_data:
        temporary.override(undo, armature.animation_data, "use_nla", True)


def _simulation_start(scene: Scene) -> int:
    if scene.rigidbody_world:
        return min(scene.frame_start, scene.rigidbody_world.point_cache.frame_start)
    return scene.frame_start


def _require_working_drivers(dependencies: Sequence[ID], depsgraph: Depsgraph, clip: Clip[object]) -> None:
    for block in dependencies:
        for curve in fcurves.drivers_of(block.evaluated_get(depsgraph)):
            if not curve.driver or curve.driver.is_valid:
                continue
            bone, path = fcurves.target_of(curve)
            if bone:
                template = (
                    'The driver on {path} of the bone "{bone}" fails or is not allowed to run, so its motion would be '
                    "missing from the clip."
                )
            else:
                template = (
                    'The driver on {path} of "{object}" fails or is not allowed to run, so its motion would be '
                    "missing from the clip."
                )
            args = {"path": path, "bone": bone, "object": block.name}
            raise BlockrigError(
                codes.DRIVER_FAILED(template, args=args, object=block.name, bone=bone, clip=clip.source)
            )


def _object_matrices(obj: Object, rest: RestPose, scene: EvaluationScene, frames: Floats) -> Floats:
    worlds = floats([floats(obj.evaluated_get(scene.go_to(frame)).matrix_world) for frame in frames.tolist()])
    if not is_in_range(worlds):
        template = 'The transform of "{object}" has a value that is a million or more, or is not a number.'
        raise BlockrigError(codes.NOT_FINITE(template, args={"object": obj.name}, object=obj.name))
    return rest.from_world @ worlds


class _PoseReader:
    """Reads the poses that Blender evaluates, and converts them to deformations in model space.

    A bone's deformation is the transform that takes a point on the bone from its rest position to its posed position.
    """

    def __init__(self, armature: Object, rest: RestPose, clip: Clip[object], scene: EvaluationScene) -> None:
        self._armature = armature
        self._rest = rest
        self._clip = clip
        self._scene = scene
        self._bone_names = [bone.name for bone in rest.model.bones]
        bone_to_model = rest.to_model @ floats([rest.bone_matrices[name] for name in self._bone_names])
        model_to_bone = np.linalg.inv(bone_to_model)
        # A pose bone's `matrix` is in armature space, and its `matrix_basis` is in the bone's own space at rest.
        self._pose_to_deformation = transform_stack.FixedPrePost(rest.to_model, model_to_bone)
        self._basis_to_deformation = transform_stack.FixedPrePost(bone_to_model, model_to_bone)

    def samples(self, frames: Floats) -> Samples:
        """Return the poses at these frames. The armature object's own motion comes after the last bone's."""
        rest = self._rest
        worlds, poses, bases, scales = self._read_frames(frames)
        if settings.of_model(self._armature).ignore_transform:
            worlds[:] = rest.world
        self._require_in_range(frames, worlds, poses)

        object_motion = transform_stack.from_matrices(
            (rest.from_world @ worlds @ np.linalg.inv(rest.to_model))[:, None]
        )
        within_armature = self._pose_to_deformation.apply(transform_stack.from_matrices(poses))
        deformations = transform_stack.product(object_motion, within_armature)
        own_deformations = self._basis_to_deformation.apply(transform_stack.from_matrices(np.nan_to_num(bases)))
        return Samples(
            np.concatenate([deformations, object_motion], axis=2),
            np.concatenate([own_deformations, object_motion], axis=2),
            np.concatenate([np.sign(scales.T), np.ones((3, 1, len(frames)))], axis=1),
        )

    def _read_frames(self, frames: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Evaluate each frame, and return `(worlds, poses, bases, scales)` with the bones in the model's order.

        `worlds` is the armature's `matrix_world`, with the shape (frames, 4, 4). `poses` and `bases` are the pose
        bones' `matrix` and `matrix_basis`, with the shape (frames, bones, 4, 4). `scales` is their `scale`, with the
        shape (frames, bones, 3).
        """
        bone_count = len(self._bone_names)
        poses = np.empty((len(frames), bone_count * 16), dtype=np.float32)
        bases = np.empty_like(poses)
        scales = np.empty((len(frames), bone_count * 3), dtype=np.float32)
        # Most armatures stand still, and converting a matrix is slow, so one is kept only when it has changed.
        distinct_worlds: list[Any] = []
        world_index = np.empty(len(frames), dtype=np.int64)
        for row, frame in enumerate(frames.tolist()):
            evaluated: Any = self._armature.evaluated_get(self._scene.go_to(frame))
            bones = evaluated.pose.bones
            bones.foreach_get("matrix", poses[row])
            bones.foreach_get("matrix_basis", bases[row])
            bones.foreach_get("scale", scales[row])
            world = evaluated.matrix_world
            if not distinct_worlds or world != distinct_worlds[-1]:
                distinct_worlds.append(world.copy())
            world_index[row] = len(distinct_worlds) - 1

        worlds = flat_floats(row[:] for world in distinct_worlds for row in world).reshape(-1, 4, 4)
        blender_index = {name: index for index, name in enumerate(bones.keys())}
        order = [blender_index[name] for name in self._bone_names]
        # `foreach_get` gives a matrix column by column.
        return (
            worlds[world_index],
            transposed(poses.reshape(-1, bone_count, 4, 4)[:, order]),
            transposed(bases.reshape(-1, bone_count, 4, 4)[:, order]),
            floats(scales).reshape(-1, bone_count, 3)[:, order],
        )

    def _require_in_range(self, frames: Floats, worlds: Floats, poses: Floats) -> None:
        """Raise an error for the first frame on which the transform of a bone or of the armature is out of range."""
        if is_in_range(worlds) and is_in_range(poses):
            return
        for frame, world, bone_poses in zip(frames.tolist(), worlds, poses, strict=True):
            if not is_in_range(bone_poses):
                bone = next(index for index, pose in enumerate(bone_poses) if not is_in_range(pose))
                raise self._out_of_range(frame, self._bone_names[bone])
            if not is_in_range(world):
                raise self._out_of_range(frame, None)

    def _out_of_range(self, frame: float, bone: str | None) -> BlockrigError:
        if bone:
            template = (
                'At frame {frame} of the clip "{clip}", the pose of the bone "{bone}" has a value that is a million '
                "or more, or is not a number."
            )
        else:
            template = (
                'At frame {frame} of the clip "{clip}", the transform of the armature "{armature}" has a value that '
                "is a million or more, or is not a number."
            )
        clip = self._clip.source
        args = {"frame": frame_text(frame), "clip": clip, "bone": bone, "armature": self._armature.name}
        remedy = "Correct the keys, drivers or constraints that move it on that frame."
        return BlockrigError(codes.NOT_FINITE(template, args=args, remedy=remedy, bone=bone, clip=clip, frame=frame))
