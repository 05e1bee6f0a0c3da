"""Asks Blender for an armature's evaluated pose at any frame of a clip."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import numpy as np
from bpy.types import ID, Depsgraph, Object, PoseBone

from ...core.linalg import transform_stack
from ...core.linalg.arrays import Floats, flat_floats, floats, is_in_range, transposed
from ...core.model.clip import LONGEST_CLIP, Clip
from ...core.motion.samples import Samples
from ...core.motion.sampling import Evaluate, landmark_frames
from ...core.report import codes
from ...core.report.findings import BlockrigError
from ...core.report.templates import frame_text
from .. import settings, temporary
from ..armatures import pose_bones, scene_of
from . import clips, evaluation_scene, fcurves, poses_fast
from .clips import ClipEntry
from .model import RestPose


@contextmanager
def playing(
    armature: Object, rest: RestPose, source: ClipEntry, clip: Clip[object], inputs: Sequence[ID]
) -> Iterator[Evaluate]:
    """Sets the clip up on the armature, with every channel that it does not key at rest."""
    _require_short_enough(clip)
    if not poses_fast.is_forward(armature, rest, source, inputs):
        with _evaluating(armature, rest, source, clip, inputs) as where:
            yield _PoseReader(armature, rest, clip, where).samples
        return
    player = poses_fast.ForwardPlayer(armature, rest, source)

    def played(frames: Floats) -> Samples:
        if samples := player.samples(frames):
            return samples
        # The general way also names what is not finite.
        with _evaluating(armature, rest, source, clip, inputs) as where:
            return _PoseReader(armature, rest, clip, where).samples(frames)

    yield played


@contextmanager
def following(
    armature: Object, rest: RestPose, source: ClipEntry, clip: Clip[object], inputs: Sequence[ID], obj: Object
) -> Iterator[Callable[[Floats], Floats]]:
    """Play the clip, and yield a function from frames to the model-space matrices of `obj`, shape (frames, 4, 4)."""
    _require_short_enough(clip)
    with _evaluating(armature, rest, source, clip, inputs, [obj]) as where:
        yield partial(_object_matrices, obj, rest, where)


def _require_short_enough(clip: Clip[object]) -> None:
    if not (frames := clip.last_frame - clip.first_frame) <= LONGEST_CLIP:
        message = f'"{clip.source}" is {frames:.0f} frames long, and the limit is {LONGEST_CLIP}.'
        raise BlockrigError(codes.CLIP_TOO_LONG(message, clip=clip.source))


@contextmanager
def _evaluating(
    armature: Object,
    rest: RestPose,
    source: ClipEntry,
    clip: Clip[object],
    inputs: Sequence[ID],
    others: Sequence[Object] = (),
) -> Iterator[evaluation_scene.Stage]:
    scene = scene_of(armature)
    with ExitStack() as undo:
        temporary.override(undo, armature.data, "pose_position", "POSE")
        temporary.clear_pose(undo, armature)
        for curve in source.muted:
            temporary.override(undo, curve, "mute", True)
        temporary.override_paths(undo, armature, rest.keyed_at_rest)
        if source.action:
            for obj, slot in ((armature, source.action.slot), *clips.companions(source, inputs)):
                temporary.play(undo, obj, source.action.action, slot)
        elif source.spans_nla and armature.animation_data:
            temporary.override(undo, armature.animation_data, "use_nla", True)

        if evaluation_scene.needs_users_scene(inputs):
            where = undo.enter_context(evaluation_scene.users_stage(scene, armature))
        else:
            where = undo.enter_context(evaluation_scene.private_stage(scene, [armature, *others]))
        if evaluation_scene.is_simulated(inputs):
            # A simulation only steps from one whole frame to the next. After that, its cache answers any frame.
            world = scene.rigidbody_world
            start = min(scene.frame_start, world.point_cache.frame_start if world else scene.frame_start)
            for frame in range(start - 1, math.ceil(clip.last_frame) + 1):
                where.go_to(frame)
        yield where
        _require_working_drivers(inputs, where.go_to(clip.last_frame), clip)


def scaling_poses(armature: Object, rest: RestPose, sources: Sequence[ClipEntry]) -> Iterator[Samples]:
    """Of those clips that can scale a bone."""
    inputs = fcurves.dependencies(armature)
    is_rigged = len(inputs) > 2 or fcurves.drivers_of(armature) or any(map(_can_be_scaled, pose_bones(armature)))
    scaling = (
        source
        for source in sources
        if is_rigged or not source.action or any(path.endswith(("scale", "ik_stretch")) for path in source.action.paths)
    )
    return landmark_poses(armature, rest, scaling, inputs)


def _can_be_scaled(bone: PoseBone) -> bool:
    return bone.ik_stretch > 0 or any(constraint.type != "IK" for constraint in bone.constraints)


def landmark_poses(
    armature: Object, rest: RestPose, sources: Iterable[ClipEntry], inputs: Sequence[ID]
) -> Iterator[Samples]:
    """A sample on each frame and key."""
    for source in sources:
        try:
            clip = clips.read_clip(armature, source, inputs, None)
            with playing(armature, rest, source, clip, inputs) as evaluate:
                samples = evaluate(landmark_frames(clip))
        except BlockrigError:
            # A broken clip is reported if and when it is exported.
            continue
        yield samples


def _object_matrices(obj: Object, rest: RestPose, where: evaluation_scene.Stage, frames: Floats) -> Floats:
    worlds = floats([floats(obj.evaluated_get(where.go_to(frame)).matrix_world) for frame in frames.tolist()])
    if not is_in_range(worlds):
        message = f'The transform of "{obj.name}" is infinite or not a number.'
        raise BlockrigError(codes.NOT_FINITE(message, object=obj.name))
    return rest.from_world @ worlds


def _require_working_drivers(inputs: Sequence[ID], depsgraph: Depsgraph, clip: Clip[object]) -> None:
    for block in inputs:
        for curve in fcurves.drivers_of(block.evaluated_get(depsgraph)):
            if curve.driver and not curve.driver.is_valid:
                bone, name = fcurves.target_of(curve)
                owner = f'bone "{bone}"' if bone else f'"{block.name}"'
                message = f"The driver on {name} of {owner} fails or is blocked, which would leave it still."
                raise BlockrigError(codes.DRIVER_FAILED(message, object=block.name, bone=bone, clip=clip.source))


class _PoseReader:
    def __init__(self, armature: Object, rest: RestPose, clip: Clip[object], where: evaluation_scene.Stage) -> None:
        self._armature, self._rest, self._clip, self._stage = armature, rest, clip, where
        self._names = [bone.name for bone in rest.model.bones]
        at_rest = rest.to_model @ floats([rest.bone_matrices[name] for name in self._names])
        from_rest = np.linalg.inv(at_rest)
        self._from_rest, self._in_place = (
            transform_stack.FixedPrePost(rest.to_model, from_rest),
            transform_stack.FixedPrePost(at_rest, from_rest),
        )

    def samples(self, frames: Floats) -> Samples:
        count = len(self._names)
        matrices, bases = np.empty((2, len(frames), count * 16), dtype=np.float32)
        scales = np.empty((len(frames), count * 3), dtype=np.float32)
        placements: list[Any] = []
        placement_of = np.empty(len(frames), dtype=np.int64)
        for row, frame in enumerate(frames.tolist()):
            evaluated: Any = self._armature.evaluated_get(self._stage.go_to(frame))
            bones = evaluated.pose.bones
            bones.foreach_get("matrix", matrices[row])
            bones.foreach_get("matrix_basis", bases[row])
            bones.foreach_get("scale", scales[row])
            # Most armatures stand still, and converting a matrix is slow.
            if [world := evaluated.matrix_world] != placements[-1:]:
                placements.append(world.copy())
            placement_of[row] = len(placements) - 1

        position_of = {name: position for position, name in enumerate(bones.keys())}
        order = [position_of[name] for name in self._names]
        poses, own = (transposed(each.reshape(-1, count, 4, 4)[:, order]) for each in (matrices, bases))
        worlds = flat_floats(line[:] for world in placements for line in world).reshape(-1, 4, 4)[placement_of]
        if settings.of_model(self._armature).ignore_transform:
            worlds[:] = self._rest.world
        self._require_finite(frames, worlds, poses)

        carrier = transform_stack.of((self._rest.from_world @ worlds @ np.linalg.inv(self._rest.to_model))[:, None])
        moved = transform_stack.product(carrier, self._from_rest.around(transform_stack.of(poses)))
        signs = np.sign(floats(scales).reshape(-1, count, 3)[:, order].T)
        return Samples(
            np.concatenate([moved, carrier], axis=2),
            np.concatenate([self._in_place.around(transform_stack.of(np.nan_to_num(own))), carrier], axis=2),
            np.concatenate([signs, np.ones((3, 1, len(frames)))], axis=1),
        )

    def _require_finite(self, frames: Floats, worlds: Floats, poses: Floats) -> None:
        if is_in_range(worlds) and is_in_range(poses):
            return
        row = next(row for row in range(len(frames)) if not (is_in_range(worlds[row]) and is_in_range(poses[row])))
        bone = next((name for name, pose in zip(self._names, poses[row], strict=True) if not is_in_range(pose)), None)
        culprit, frame = f'bone "{bone}"' if bone else f'"{self._armature.name}"', float(frames[row])
        message = f'In "{self._clip.source}" at frame {frame_text(frame)}, {culprit} is infinite or not a number.'
        raise BlockrigError(codes.NOT_FINITE(message, bone=bone, clip=self._clip.source, frame=frame))
