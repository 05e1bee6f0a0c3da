"""The fast path of `poses`: computes an action's poses from its F-curves, so that Blender evaluates no scene.

It applies where the pose is forward kinematics and nothing else; `can_play` has the conditions. The samples must
agree, up to rounding, with those that `poses` reads from Blender frame by frame. `tests/scene/test_fast_paths.py`
compares the two.
"""

from collections.abc import Sequence

import numpy as np
from bpy.types import ID, Bone, FCurve, Object, PoseBone

from ...core.linalg import rotations, transform_stack
from ...core.linalg.arrays import Floats, floats, normalized
from ...core.linalg.transform_stack import NO_PARENT
from ...core.motion.samples import OwnChannels, Samples
from .. import settings
from ..armatures import data_of, pose_bones
from . import evaluation_scene, fcurves
from .clips import ClipEntry
from .fcurves_fast import CurveEvaluator
from .model import RestPose

# A bone's transform has ten channels. An Euler rotation leaves the last one unused.
_LOCATION = slice(0, 3)
_SCALE = slice(3, 6)
_ROTATION = slice(6, 10)
_CHANNELS = {"location": _LOCATION, "scale": _SCALE, **dict.fromkeys(fcurves.ROTATION_PROPERTIES, _ROTATION)}

_LARGEST_VALUE = 1e4
"""Larger values of a channel lose their precision in Blender, or overflow down a chain of bones."""
_SMALLEST_UNIFORM_SCALE = 0.01
_UNIFORM_SCALE_SPREAD = 1e-7
"""A bone's scale counts as uniform if its three axes differ by less than this."""


def can_play(armature: Object, rest: RestPose, entry: ClipEntry, dependencies: Sequence[ID]) -> bool:
    """Return whether the clip is an action whose bone transforms alone decide the armature's pose."""
    action = entry.action
    if action is None or rest.rest_values or settings.of_model(armature).rest_action:
        return False
    if fcurves.depends_on_other_data(dependencies) or evaluation_scene.needs_users_scene(dependencies):
        return False
    return (
        rest.is_static
        and _is_rotation_with_uniform_scale(rest.to_model[:3, :3])
        and not any(bone.constraints for bone in pose_bones(armature))
        and all(_has_default_inheritance(bone) for bone in data_of(armature).bones)
        and all(_is_bone_transform(path) for path in action.paths)
        and not action.has_disabled_curves
    )


def _is_rotation_with_uniform_scale(linear: Floats) -> bool:
    """Return whether a 3x3 matrix neither mirrors, shears nor scales unevenly."""
    scale = np.cbrt(rotations.determinants(linear))
    return bool(scale > 0 and np.allclose(linear.T @ linear / scale**2, np.eye(3), atol=1e-6))


def _has_default_inheritance(bone: Bone) -> bool:
    return bone.use_inherit_rotation and bone.inherit_scale == "FULL" and bone.use_local_location


def _is_bone_transform(path: str) -> bool:
    bone, name = fcurves.target_at(path)
    return bool(bone) and name in _CHANNELS


class CurvePlayer:
    """Plays one clip for which `can_play` is true.

    In its arrays, the bones are in the model's order. As in `Samples`, the armature object follows them, here as one
    more bone that never moves.
    """

    def __init__(self, armature: Object, rest: RestPose, entry: ClipEntry) -> None:
        model = rest.model
        by_name = {bone.name: bone for bone in pose_bones(armature)}
        bones = [by_name[bone.name] for bone in model.bones]
        self._parents = [*(bone.parent for bone in model.bones), NO_PARENT]
        self._armature_scale = float(np.cbrt(rotations.determinants(rest.to_model[:3, :3])))

        rest_matrices = floats([*(bone.rest_matrix for bone in model.bones), np.eye(4)])
        self._axes = rest_matrices[:, :3, :3].copy()
        """Each bone's axes in model space, as columns, with the shape (bones, 3, 3)."""
        self._heads = rest_matrices[:, :3, 3].T[..., None]
        """Each bone's head in model space, with the shape (3, bones, 1)."""

        modes = [*(bone.rotation_mode for bone in bones), "QUATERNION"]
        self._rotation_modes = np.array(modes)
        self._rest_channels = floats([_rest_channels(mode) for mode in modes]).T
        """The shape is (10, bones)."""

        curves, channel_indices, bone_indices = _effective_curves(entry, bones, model.bone_index)
        self._curves = CurveEvaluator(curves)
        self._keyed = np.array(channel_indices, dtype=np.int64), np.array(bone_indices, dtype=np.int64)
        """The index of each curve's values in an array of the shape (10, bones, frames)."""
        self._has_location_keys = any(_LOCATION.start <= index < _LOCATION.stop for index in channel_indices)
        self._has_scale_keys = any(_SCALE.start <= index < _SCALE.stop for index in channel_indices)

    def samples(self, frames: Floats) -> Samples | None:
        """Return the poses at these frames, or None if a curve has a value there that is huge or not a number."""
        values = self._curves.evaluate(frames)
        # This comparison is also false for NaN.
        if not np.abs(values).max(initial=0) <= _LARGEST_VALUE:
            return None
        channels = np.repeat(self._rest_channels[..., None], len(frames), axis=-1)
        channels[self._keyed] = values

        # Each of these has the shape (components, bones, frames).
        quaternions = self._to_unit_quaternions(channels[_ROTATION])
        locations = channels[_LOCATION]
        scales = channels[_SCALE]
        # Blender's channels are along each bone's own axes, and a deformation is along the model's.
        _transform_in_place(quaternions[1:], self._axes)
        if self._has_location_keys:
            _transform_in_place(locations, self._axes * self._armature_scale)
        own_deformations = self._own_deformations(quaternions, locations, scales)

        if self._has_scale_keys and not _are_uniform(scales):
            dtype: type = np.float64
            local_transforms = None
        else:
            # The joints' local poses then come from these channels and not from the deformations, so the deformations
            # need no more digits than Blender's have.
            dtype = np.float32
            local_transforms = OwnChannels(quaternions, locations, scales)
        deformations = transform_stack.to_model_space(own_deformations.astype(dtype), self._parents)
        return Samples(deformations, own_deformations, np.sign(scales), local_transforms)

    def _own_deformations(self, quaternions: Floats, locations: Floats, scales: Floats) -> Floats:
        """Return each bone's deformation without that of its parent, with the shape (3, 4, bones, frames)."""
        linear = rotations.to_matrix_components_first(quaternions)
        if self._has_scale_keys:
            # For each bone and frame, this is `linear @ axes @ diag(scale) @ axes.T`.
            scaling = np.einsum("bik,kbt,bjk->ijbt", self._axes, scales, self._axes)
            linear = np.einsum("ikbt,kjbt->ijbt", linear, scaling)
        # A bone rotates and scales about its head.
        transformed_heads = sum(linear[:, axis] * self._heads[axis] for axis in range(3))
        return transform_stack.from_parts(locations + self._heads - transformed_heads, linear, np.float64)

    def _to_unit_quaternions(self, values: Floats) -> Floats:
        """Convert rotation channels of the shape (4, bones, frames) to unit quaternions in place, and return them."""
        for mode in set(self._rotation_modes.tolist()) - {"QUATERNION"}:
            in_mode = self._rotation_modes == mode
            components_last = np.moveaxis(values[:, in_mode], 0, -1)
            if mode == "AXIS_ANGLE":
                quaternions = _from_axis_angle(components_last)
            else:
                quaternions = rotations.from_euler(components_last[..., :3], mode)
            values[:, in_mode] = np.moveaxis(quaternions, -1, 0)
        lengths = np.sqrt((values * values).sum(axis=0))
        is_zero = lengths == 0
        # Blender normalizes the quaternion (0, 0, 0, 0) to (0, 1, 0, 0), which is half a turn about X.
        values[1] += is_zero.astype(values.dtype)
        values /= np.where(is_zero, 1, lengths)
        return values


def _rest_channels(rotation_mode: str) -> list[float]:
    """Return the ten channels of a bone that is at rest in this rotation mode."""
    rotation = list(fcurves.REST_VALUES[fcurves.rotation_property(rotation_mode)])
    if len(rotation) == 3:
        rotation.append(0)
    return [*fcurves.REST_VALUES["location"], *fcurves.REST_VALUES["scale"], *rotation]


def _effective_curves(
    entry: ClipEntry, bones: Sequence[PoseBone], bone_index: dict[str, int]
) -> tuple[list[FCurve], list[int], list[int]]:
    """Return the clip's curves that affect the pose, the index of each one's channel, and the index of its bone."""
    assert entry.action
    effective_properties = [fcurves.transform_properties(bone) for bone in bones]
    curves = []
    channel_indices = []
    bone_indices = []
    for curve in entry.action.curves:
        bone_name, name = fcurves.target_of(curve)
        bone = bone_index.get(bone_name or "")
        if bone is None or name not in effective_properties[bone] or curve in entry.muted:
            continue
        component = curve.array_index
        if component < len(fcurves.REST_VALUES[name]):
            curves.append(curve)
            channel_indices.append(_CHANNELS[name].start + component)
            bone_indices.append(bone)
    return curves, channel_indices, bone_indices


def _transform_in_place(vectors: Floats, matrices: Floats) -> None:
    """Multiply each bone's vectors, of the shape (3, bones, frames), by its matrix, of the shape (bones, 3, 3)."""
    vectors[:] = np.matmul(matrices, vectors.swapaxes(0, 1)).swapaxes(0, 1)


def _are_uniform(scales: Floats) -> bool:
    """Return whether all these scales, of the shape (3, bones, frames), are the same on each axis and well above 0."""
    return bool(scales.min() > _SMALLEST_UNIFORM_SCALE and np.ptp(scales, axis=0).max() < _UNIFORM_SCALE_SPREAD)


def _from_axis_angle(values: Floats) -> Floats:
    """Return the quaternions for rotations given as (angle, x, y, z) along the last axis. A zero axis does not turn."""
    half_angles = values[..., :1] / 2
    axes = normalized(values[..., 1:])
    w = np.where(axes.any(axis=-1, keepdims=True), np.cos(half_angles), 1)
    return np.concatenate([w, axes * np.sin(half_angles)], axis=-1)
