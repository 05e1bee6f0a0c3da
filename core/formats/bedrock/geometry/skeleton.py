"""Chooses the bones that a Bedrock model has, and the axes along which each one is animated."""

from collections.abc import Callable, Iterable

import numpy as np

from ....cubes import minecraft_space
from ....linalg import rotations
from ....linalg.arrays import Floats, floats
from ....linalg.transform_stack import NO_PARENT
from ....model.model import Bone, Model
from ....motion.samples import Samples
from ....motion.skeleton import Skeleton, skeleton_of

_LARGEST_SHEAR = 1e-3
_ALIGNED = 1 - _LARGEST_SHEAR**2
"""The cosine from which two axes count as parallel."""
_MODEL_AXES = np.eye(3)

UnevenScales = dict[str, list[list[float]]]
"""Some scales along a bone's own axes, by its name."""


def kept_bones(model: Model) -> list[int]:
    """Return the indices of the bones to export.

    A bone with no parent, no child and no object, such as an IK target, is left out unless it has Always Export on.
    So is one that is marked as spare.
    """
    parents = {bone.parent for bone in model.bones}
    kept = []
    for index, bone in enumerate(model.bones):
        is_linked = bone.parent != NO_PARENT or index in parents or index in model.bones_with_objects
        if (is_linked or bone.always_export) and not bone.is_spare:
            kept.append(index)
    return kept


def bedrock_skeleton(model: Model, all_clips: Callable[[], Iterable[UnevenScales]]) -> Skeleton:
    """Return the exported bones, each with the axes along which the game rotates and scales it.

    A bone takes its parent's axes, turned by its Rest Rotation setting, so most bones are written with no rotation. It
    takes its own axes if it has Keep Rest Rotation on, or if a clip scales it unevenly along axes that are tilted.

    `all_clips` returns the `uneven_scales` of every clip that may have any. It is called only if a bone is tilted.
    """
    kept = kept_bones(model)
    clips: list[UnevenScales] | None = None
    rest_matrices: dict[int, Floats] = {}
    for index in kept:
        bone = model.bones[index]
        own_axes = bone.rest_matrix[:3, :3]
        axes = _inherited_axes(model, bone, rest_matrices)
        if bone.keep_rotation:
            axes = own_axes
        elif (clips is None or clips) and _is_tilted(tilt := axes.T @ own_axes):
            if clips is None:
                clips = [scales for scales in all_clips() if scales]
            if any(_would_shear(tilt, floats(scales[bone.name])) for scales in clips if bone.name in scales):
                # The bone's own axes can be named in 24 ways. This one needs the smallest rest rotation. Of two
                # equal ones it stays the first, so that new clips fit the geometry that an earlier release wrote.
                axes = axes @ tilt @ rotations.CUBE_ROTATIONS[rotations.traces_when_turned(tilt).argmax()]
        rest_matrices[index] = bone.rest_matrix.copy()
        rest_matrices[index][:3, :3] = axes
    return skeleton_of(model, kept, rest_matrices)


def _inherited_axes(model: Model, bone: Bone, rest_matrices: dict[int, Floats]) -> Floats:
    """Return the axes of the bone's parent, turned by the bone's Rest Rotation setting."""
    parent = bone.parent
    while parent != NO_PARENT and parent not in rest_matrices:
        parent = model.bones[parent].parent
    axes = _MODEL_AXES if parent == NO_PARENT else rest_matrices[parent][:3, :3]
    if any(bone.rest_angles):
        return axes @ minecraft_space.to_matrix(floats(bone.rest_angles))
    return axes


def _is_tilted(rotation: Floats) -> bool:
    """Return whether a 3x3 rotation is anything but a number of quarter turns about the axes."""
    return bool(np.abs(rotation).max(axis=0).min() < _ALIGNED)


def _would_shear(tilt: Floats, scales: Floats) -> bool:
    """Return whether any of `scales`, of shape (samples, 3) along the axes `tilt`, is a shear along untilted axes."""
    matrices = np.einsum("ik,nk,jk->nij", tilt, scales, tilt)
    off_diagonal = matrices * (1 - np.eye(3))
    return bool(np.abs(off_diagonal).max() > _LARGEST_SHEAR)


def uneven_scales(skeleton: Skeleton, poses: Iterable[Samples]) -> UnevenScales:
    """Return the scales in these poses whose axes differ the most, for each joint that has any."""
    found: UnevenScales = {}
    for samples in poses:
        if samples.own_channels:
            # Only poses with even scales have those.
            continue
        scales = skeleton.local_poses(samples).scale
        differences = scales - np.roll(scales, 1, axis=-1)
        extremes = np.concatenate([differences.argmax(axis=0), differences.argmin(axis=0)], axis=-1)
        for joint in np.flatnonzero(np.abs(differences).max(axis=(0, 2)) > _LARGEST_SHEAR):
            found.setdefault(skeleton.names[joint], []).extend(scales[np.unique(extremes[joint]), joint].tolist())
    return found
