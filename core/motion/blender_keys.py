"""Fits Blender's keyframes to motion that comes from elsewhere, such as an imported clip that uses Molang.

This runs the sampler and the fitter of an export, with the location, rotation and scale of Blender's pose bones as the
format to write.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..cubes import minecraft_space
from ..files.json_read import Json
from ..linalg import rotations, transform_stack
from ..linalg.arrays import Floats, floats, interpolated, normalized, rigid_inverse
from ..model.clip import Clip, Loop
from ..report.findings import Report
from . import sampling
from .encoding import JointTracks, Player, Track
from .fitting import ClipFitter
from .samples import Samples
from .skeleton import Skeleton

STEP_FRAMES = 0.02
"""How many frames before a step its first key lies. Blender merges keys that are within 0.01 frames."""
IMPORT_TOLERANCE = 0.4
"""The tolerance in degrees. It is under the usual 0.5, so that channels that are fitted apart meet that together."""

_BEDROCK_ORDER = "XZY"
"""Blender's name for the order of Bedrock's Euler angles."""
_CHANNEL_NAMES = ("location", "rotation", "scale")
_WHOLE_FRAME_SLACK = 1e-4
_VALUE_DECIMALS = 7
_SAME_VALUE = 1e-7

BasesAt = Callable[[Floats], tuple[Floats, Floats]]
"""A function that takes an array of frames, and returns the motion to fit at those frames.

The first result has each joint's `matrix_basis`, with shape (frames, joints, 4, 4). The second has the signs of its
scale, with shape (frames, joints, 3).
"""


@dataclass(frozen=True, eq=False)
class Keyframes:
    """The keys of one property of a pose bone. All its components have their keys on the same frames."""

    frames: Floats
    values: Floats
    """The values, with shape (keys, components)."""
    interpolations: list[str]
    """Blender's interpolation from each key to the next, such as "LINEAR"."""
    easings: dict[int, str] = field(default_factory=dict)
    """Blender's easing, such as "EASE_IN", by the index of each key that has one."""
    handles: Floats | None = None
    """The values of the left and right Bézier handles, with shape (keys, 2, components), or None if no key has any."""
    reaches: Floats | None = None
    """The share of the way to the neighbouring key that each handle goes, in the same shape. None means a third."""

    def mapped(self, matrix: Floats) -> "Keyframes":
        """Return the same keys with `matrix @ value` in place of each value and each handle."""
        handles = None if self.handles is None else self.handles @ matrix.T
        reaches = None if self.reaches is None else self.reaches[..., np.abs(matrix).argmax(axis=1)]
        return replace(self, values=self.values @ matrix.T, handles=handles, reaches=reaches)


BoneKeys = dict[str, Keyframes]
"""The keys of one pose bone, by the name of the property, such as "rotation_euler"."""


def euler_axes(order: str) -> Floats:
    """Return the rotation (3, 3) that takes X, Z and Y to the first, second and third axis of an Euler order.

    Along these axes, Euler angles of that order are Bedrock's. For half of the orders, all three axes are negated, as
    the matrix would otherwise mirror.
    """
    first, second, third = ("XYZ".index(letter) for letter in order)
    axes = np.eye(3)[:, [first, third, second]]
    return floats(axes * np.sign(np.linalg.det(axes)))


def fit_keyframes(
    clip: Clip[object],
    skeleton: Skeleton,
    modes: Sequence[str],
    bases: BasesAt,
    report: Report,
    tolerance: float = IMPORT_TOLERANCE,
) -> list[BoneKeys]:
    """Return linear keys for each joint that follow the motion `bases` over the frame range of the clip.

    `modes` has each joint's rotation mode, which is an Euler order or "QUATERNION".
    """
    clip = replace(clip, loop=Loop.ONCE, loop_is_guessed=False, tolerance=tolerance)
    motion = sampling.sample(clip, skeleton, _evaluator(skeleton, bases))

    def fit(euler_orders: Sequence[str] | None) -> Json:
        written, _ = ClipFitter(clip, skeleton, _BlenderEncoding(skeleton, euler_orders), report).fit(motion, clip.name)
        return written

    # One fit has one kind of rotation for all joints, so a rig that has both kinds is fitted twice.
    with_euler_angles: Json = {}
    with_quaternions: Json = {}
    if any(mode != "QUATERNION" for mode in modes):
        with_euler_angles = fit([mode if len(mode) == 3 else _BEDROCK_ORDER for mode in modes])
    if "QUATERNION" in modes:
        with_quaternions = fit(None)

    bone_keys = []
    for name, mode in zip(skeleton.names, modes, strict=True):
        written = with_quaternions if mode == "QUATERNION" else with_euler_angles
        bone_keys.append(_bone_keys(clip, written[name], mode))
    return bone_keys


def _evaluator(skeleton: Skeleton, bases: BasesAt) -> sampling.Evaluate:
    """Return a function that gives the samples which Blender would evaluate if its bones had these bases."""
    bones = skeleton.bones
    inverse_rest = rigid_inverse(skeleton.rest_matrices)
    pose_to_deformation = transform_stack.FixedPrePost(None, inverse_rest)
    basis_to_deformation = transform_stack.FixedPrePost(skeleton.rest_matrices, inverse_rest)

    def evaluate(frames: Floats) -> Samples:
        matrices, scale_signs = bases(frames)
        stack = transform_stack.from_matrices(matrices)
        # The bones that are no joints stay at rest, and so does the armature object after them.
        shape = (max(bones) + 2, len(frames))
        samples = Samples(transform_stack.identities(*shape), transform_stack.identities(*shape), np.ones((3, *shape)))
        samples.deformations[:, :, bones] = pose_to_deformation.apply(skeleton.poses_from_bases(stack))
        samples.own_deformations[:, :, bones] = basis_to_deformation.apply(stack)
        samples.scale_signs[:, bones] = scale_signs.T
        return samples

    return evaluate


def _bone_keys(clip: Clip[object], channels: Json, mode: str) -> BoneKeys:
    location, rotation, scale = (_keyframes(clip, channels[name]) for name in _CHANNEL_NAMES)
    if mode == "QUATERNION":
        return {"location": location, "rotation_quaternion": rotation, "scale": scale}
    from_bedrock_angles = euler_axes(mode) @ minecraft_space.TO_BLENDER_EULER
    return {"location": location, "rotation_euler": rotation.mapped(from_bedrock_angles), "scale": scale}


def _keyframes(clip: Clip[object], channel: Json) -> Keyframes:
    """Return the keyframes for one channel that `_BlenderEncoding` wrote. A still channel gets a single key."""
    frames = clip.first_frame + floats(channel["times"]) * clip.fps
    frames = np.where(np.abs(frames - frames.round()) < _WHOLE_FRAME_SLACK, frames.round(), frames)
    values = floats(channel["values"])
    if np.ptp(values, axis=0).max() < _SAME_VALUE:
        return Keyframes(frames[:1], values[:1], ["LINEAR"])

    # The two keys of a step are so close that Blender would merge them, so the first one is dropped or moved.
    interpolations = ["LINEAR"] * len(frames)
    is_kept = np.ones(len(frames), dtype=bool)
    for before_step in np.flatnonzero(channel["steps"]) - 1:
        interpolations[before_step] = "CONSTANT"
        if before_step == 0:
            continue
        previous = before_step - 1
        earlier_frame = frames[before_step + 1] - STEP_FRAMES
        if np.allclose(values[before_step], values[previous], atol=_SAME_VALUE):
            interpolations[previous] = "CONSTANT"
            is_kept[before_step] = False
        elif earlier_frame > frames[previous]:
            values[before_step] = interpolated(floats([earlier_frame]), frames, values)[0]
            frames[before_step] = earlier_frame
    return Keyframes(frames[is_kept], values[is_kept], list(itertools.compress(interpolations, is_kept)))


class _BlenderEncoding:
    """The `Encoding` of Blender's pose bones.

    The fitter knows only Bedrock's Euler angles. So a rotation of any other order is fitted along the axes of
    `euler_axes`, and the written angles are Bedrock's, in degrees.
    """

    shares_times = False
    tick: float | None = None

    def __init__(self, skeleton: Skeleton, euler_orders: Sequence[str] | None) -> None:
        """Take the Euler order of each joint, or None to write quaternions."""
        self._skeleton = skeleton
        self._is_euler = euler_orders is not None
        if euler_orders is None:
            # For this order, the axes stay as they are.
            euler_orders = [_BEDROCK_ORDER] * len(skeleton.joints)
        self._euler_axes = rotations.from_matrix(floats([euler_axes(order) for order in euler_orders]))
        rest_rotations = rotations.from_matrix(skeleton.local_rest_matrices[:, :3, :3])
        self._from_parent_axes = rotations.inverse(rotations.product(rest_rotations, self._euler_axes))

    def rotation_values(self, quaternions: Floats) -> Floats:
        # This takes the rest rotation out, and expresses what is left along the Euler axes.
        own = rotations.product(rotations.product(self._from_parent_axes, quaternions), self._euler_axes)
        if self._is_euler:
            return minecraft_space.continuous_angles(own, np.zeros((own.shape[1], 3)))
        return rotations.continuous(own)

    def as_quaternions(self, values: Floats) -> Floats:
        if self._is_euler:
            return minecraft_space.to_quaternions(values)
        return normalized(values)

    def write(self, tracks: list[JointTracks]) -> Json:
        written: Json = {}
        for name, rest, joint_tracks in zip(
            self._skeleton.names, self._skeleton.local_rest_matrices, tracks, strict=True
        ):
            position, rotation, scale = joint_tracks
            written[name] = {
                "location": _written_channel(position, (position.values - rest[:3, 3]) @ rest[:3, :3]),
                "rotation": _written_channel(rotation, rotation.values),
                "scale": _written_channel(scale, scale.values),
            }
        return written

    def player(self, written: Json) -> Player:
        location_at, rotation_at, scale_at = (_channel_player(written, name) for name in _CHANNEL_NAMES)

        def poses_at(times: Floats) -> Floats:
            along_euler_axes = self.as_quaternions(rotation_at(times))
            rotation = rotations.product(
                rotations.product(self._euler_axes, along_euler_axes), rotations.inverse(self._euler_axes)
            )
            bases = rotations.compose(location_at(times), rotation, scale_at(times))
            return self._skeleton.poses_from_bases(transform_stack.from_matrices(bases))

        return poses_at

    def count_keys(self, written: Json) -> int:
        return sum(len(channel["times"]) for bone in written.values() for channel in bone.values())


def _written_channel(track: Track, values: Floats) -> Json:
    return {
        "times": track.times.tolist(),
        "values": values.round(_VALUE_DECIMALS).tolist(),
        "steps": track.steps.tolist(),
    }


def _channel_player(written: Json, name: str) -> Player:
    """Return a function that gives one written channel of all joints, with shape (times, joints, components)."""
    keys = [(floats(bone[name]["times"]), floats(bone[name]["values"])) for bone in written.values()]

    def values_at(times: Floats) -> Floats:
        return np.stack([interpolated(times, key_times, values) for key_times, values in keys], axis=1)

    return values_at
