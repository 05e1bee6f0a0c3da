"""Which bones a Bedrock model has, and the axes in which each one is animated."""

import itertools
from collections.abc import Callable, Iterable

import numpy as np

from ....cubes import minecraft_space
from ....linalg import rotations
from ....linalg.arrays import Floats, floats
from ....linalg.transform_stack import NO_PARENT
from ....model.model import Model
from ....motion.samples import Samples
from ....motion.skeleton import Skeleton, skeleton_of

_UNEVEN = 1e-3
_UPRIGHT = np.eye(3)


def kept_bones(model: Model) -> list[int]:
    """All but those with no parent, no child and no object, such as IK targets."""
    parents = {bone.parent for bone in model.bones}
    return [
        index
        for index, bone in enumerate(model.bones)
        if bone.parent != NO_PARENT or index in parents or index in model.carriers or bone.always_export
    ]


def bedrock_skeleton(model: Model, all_clips: Callable[[], Iterable[Samples]]) -> Skeleton:
    """Bones take their parent's axes, and so no rest rotation, unless an uneven scale needs their own.

    `all_clips` is called only if some bone is tilted, as no other can need it.
    """
    kept = kept_bones(model)
    stretches: dict[int, Floats] | None = None
    frames: dict[int, Floats] = {}
    for index in kept:
        bone = model.bones[index]
        axes = _UPRIGHT if bone.parent == NO_PARENT else frames[bone.parent][:3, :3]
        axes = axes @ minecraft_space.to_matrix(floats(bone.rest_angles)) if any(bone.rest_angles) else axes
        if bone.keep_rotation:
            axes = bone.frame[:3, :3]
        elif stretches != {} and np.abs(tilt := axes.T @ bone.frame[:3, :3]).max(axis=0).min() < 1 - _UNEVEN**2:
            if stretches is None:
                stretches = _stretches(model, kept, all_clips())
            scaling = np.einsum("ik,nk,jk->nij", tilt, stretches.get(index, np.ones((1, 3))), tilt)
            if np.abs(scaling * (1 - np.eye(3))).max() > _UNEVEN:
                axes = axes @ rotations.by_smallest_turn(tilt)[0]
        frames[index] = bone.frame.copy()
        frames[index][:3, :3] = axes
    return skeleton_of(model, kept, frames)


def _stretches(model: Model, kept: list[int], clips: Iterable[Samples]) -> dict[int, Floats]:
    """Every scale that each bone takes along its own axes. Empty if no clip can scale one."""
    if (first := next(clips := iter(clips), None)) is None:
        return {}
    skeleton = skeleton_of(model, kept)
    scales = np.concatenate([skeleton.local_poses(clip).scale for clip in itertools.chain([first], clips)])
    return {bone: scales[:, joint] for joint, bone in enumerate(kept)}
