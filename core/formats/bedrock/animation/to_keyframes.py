"""Turns a clip from a file into keyframes for Blender's pose bones.

A channel keeps the file's own keys if Blender interpolates them as the game does. Any other channel is played, and new
keys are fitted to its motion.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ....cubes import minecraft_space
from ....linalg import easing, transform_stack
from ....linalg.arrays import PIXELS_PER_BLOCK, Floats, affine, floats, transposed
from ....model.clip import Clip
from ....model.model import Model
from ....molang.channels import POSE_BONE_PROPERTIES, Channel, Key
from ....molang.evaluator import Scope
from ....molang.key_curves import THIRDS, Bezier, Slerp, Triple
from ....molang.preview import PreviewEntity
from ....motion.blender_keys import STEP_FRAMES, BoneKeys, Keyframes, fit_keyframes
from ....motion.skeleton import Skeleton, skeleton_of
from ....report.findings import Report
from ..geometry.write import bone_outline
from .player import BoneTable, evaluate, local_poses
from .read import BoneTrack, FileClip

_SWAP_Y_AND_Z = minecraft_space.swap_yz(np.eye(3))
_SMALLEST_SCALE = 0.1
"""While rotations and positions are fitted, no scale is taken to be nearer to zero than this."""
_FRAME_NOISE = 1e-4
"""How far a frame, which has 32 bits, may fall short of the key that it stands for."""
_TIME_ROUNDING = 5.1e-5
"""How many seconds a key can have moved when its time was rounded to four decimals."""
_NO_SHARE = 1e-6
_ALIGNED = 1 - 1e-7
"""The cosine above which two axes count as parallel."""


@dataclass(frozen=True)
class GameRig:
    """An armature with the bones, axes and rest rotations that its exported geometry would have."""

    model: Model
    skeleton: Skeleton
    rotation_modes: Sequence[str]
    """The rotation mode of each joint's pose bone: an Euler order, or "QUATERNION"."""

    @cached_property
    def bones(self) -> BoneTable:
        """The joints as the player takes them, in the order of the skeleton."""
        return BoneTable.from_json(bone_outline(self.model, self.skeleton))

    @cached_property
    def bone_axes(self) -> Floats:
        """The axes of each Blender bone, as columns in the frame of its joint, with shape (joints, 3, 3)."""
        in_model = floats([joint.bone_axes for joint in self.skeleton.joints])
        return np.asarray(transposed(self.skeleton.rest_matrices[:, :3, :3]) @ in_model)

    def joint_index(self, name: str, clip: FileClip | None = None) -> int | None:
        """Return the index of the joint that a track with this name moves by the rules of `clip`, or else None."""
        return self.bones.index_of(name, clip is not None and clip.curves.matches_case)


def rotation_order(bone_axes: Floats) -> str:
    """Return the Euler order, such as "XZY", in which a bone with these axes rotates as a file's angles do."""
    # A file's angles rotate about Blender's X, then Z, then Y.
    nearest_axes = [int(np.abs(bone_axes[axis]).argmax()) for axis in (0, 2, 1)]
    return "".join("XYZ"[axis] for axis in nearest_axes)


class ClipBaker:
    """Makes the keyframes for `length` seconds of one clip on one armature. `preview` gives the inputs of Molang."""

    def __init__(
        self, source: FileClip, rig: GameRig, preview: PreviewEntity, fps: float, length: float, first_frame: float = 0
    ) -> None:
        self._source = source
        self._rig = rig
        self._preview = preview
        self._tracks: dict[int, BoneTrack] = {}
        for name, track in source.bones.items():
            joint = rig.joint_index(name, source)
            if joint is not None:
                self._tracks[joint] = track

        keys = [key for channel in source.channels for key in channel.keys]
        key_times = {key.time for key in keys}
        step_times = {key.time for key in keys if key.pre != key.post}
        for channel in source.channels:
            # A key that is out of order makes the channel jump when it takes over.
            step_times.update(time for time, key in zip(channel.times, channel.keys, strict=True) if time != key.time)
        self._clip = Clip(
            source.identifier,
            source.identifier,
            first_frame,
            first_frame + length * fps,
            fps,
            key_frames=tuple(first_frame + time * fps for time in key_times),
            step_frames=tuple(first_frame + time * fps for time in step_times),
            format_settings=None,
        )

    def keys(self, report: Report) -> dict[str, BoneKeys]:
        """Return the keyframes of each bone that the clip names, by the bone's name in Blender."""
        names = self._rig.skeleton.names
        keys: dict[str, BoneKeys] = {names[joint]: {} for joint in self._tracks}
        motions_to_fit: list[tuple[int, str]] = []
        scales_to_fit: list[tuple[int, str]] = []
        for joint, track in self._tracks.items():
            for channel in _channels_to_key(track):
                own_keys = self._own_keys(joint, channel)
                if own_keys:
                    keys[names[joint]][POSE_BONE_PROPERTIES[channel][0]] = own_keys
                elif channel == "scale":
                    scales_to_fit.append((joint, channel))
                else:
                    motions_to_fit.append((joint, channel))

        # A bone with a scale of zero has no rotation to fit. Other inputs to the Molang may make it visible, though,
        # so the rotations and positions are fitted with scales that stay away from zero.
        for channels, smallest_scale in ((motions_to_fit, _SMALLEST_SCALE), (scales_to_fit, 0.0)):
            if not channels:
                continue
            fitted = self._fit_all_joints(smallest_scale, report)
            for joint, channel in channels:
                for path, keyframes in fitted[joint].items():
                    if path in POSE_BONE_PROPERTIES[channel]:
                        keys[names[joint]][path] = keyframes
        return keys

    def _fit_all_joints(self, smallest_scale: float, report: Report) -> list[BoneKeys]:
        rig = self._rig
        in_bone_axes = skeleton_of(rig.model, rig.skeleton.bones)
        matrices_at = partial(self._basis_matrices, smallest_scale=smallest_scale)
        return fit_keyframes(self._clip, in_bone_axes, rig.rotation_modes, matrices_at, report)

    def _basis_matrices(self, frames: Floats, smallest_scale: float) -> tuple[Floats, Floats]:
        """Return each pose bone's `matrix_basis`, of shape (frames, joints, 4, 4), and the signs of its scale."""
        rig, clip = self._rig, self._clip
        frames = floats(frames)
        frames[frames > clip.first_frame] += _FRAME_NOISE
        times = (frames - clip.first_frame) / clip.fps
        values = evaluate(self._source.curves, rig.bones, times, self._preview.scope_at).clamped()
        scale = np.copysign(np.maximum(np.abs(values.scale), smallest_scale), values.scale)
        poses = transform_stack.as_matrices(local_poses(rig.bones, replace(values, scale=scale)))

        # A pose bone's transform leaves out the rest pose, and is along the bone's own axes.
        to_bone = transposed(rig.skeleton.local_rest_matrices[:, :3, :3] @ rig.bone_axes)
        linear = to_bone @ poses[..., :3, :3] @ rig.bone_axes
        moves = poses[..., :3, 3] - minecraft_space.to_blender(rig.bones.offsets)
        locations = np.einsum("jik,tjk->tji", to_bone, moves)
        signs = np.where(minecraft_space.swap_yz(scale.T) < 0, -1.0, 1.0)
        return affine(linear, locations), np.einsum("jki,tjk->tji", rig.bone_axes**2, signs)

    def _own_keys(self, joint: int, name: str) -> Keyframes | None:
        """Return the file's keys of one channel as Blender's, or None if Blender would play them differently."""
        track = self._tracks[joint]
        channel = track.channels.get(name)
        if not channel or channel.expressions or not channel.is_in_order:
            return None
        if name == "rotation" and track.relative_to_entity:
            return None
        if any(key.easing and key.easing.shape not in easing.COMMON_CURVES for key in channel.keys[1:]):
            return None
        if any(isinstance(key.curve, Slerp) for key in channel.keys):
            return None

        curves = [key.curve for key in channel.keys if isinstance(key.curve, Bezier)]
        values = floats([vector for key in channel.keys for vector in (key.pre, key.post)])
        # A handle can move an axis that all keys leave alone.
        values = np.concatenate([values, floats([curve.rises for curve in curves]).reshape(-1, 3)])
        if name == "position":
            matrix: Floats | None = _position_map(self._rig, joint)
        elif name == "scale":
            matrix = _scale_map(self._rig, joint, values)
        else:
            matrix = _rotation_map(self._rig, joint, values)
        if matrix is None:
            return None
        mixes_axes = (np.abs(matrix) > _NO_SHARE).sum(axis=1).max() > 1
        if mixes_axes and any(len(set(reach)) > 1 for curve in curves for reach in curve.reaches):
            return None
        return _as_keyframes(channel, self._clip).mapped(matrix)


def _channels_to_key(track: BoneTrack) -> list[str]:
    """Return the track's channels. A bone that is relative to the entity needs rotation keys to undo its parents'."""
    channels = list(track.channels)
    if track.relative_to_entity and "rotation" not in channels:
        channels.append("rotation")
    return channels


def _position_map(rig: GameRig, joint: int) -> Floats:
    """Return the 3x3 matrix that takes a file's position to the pose bone's location."""
    axes_in_parent = rig.skeleton.local_rest_matrices[joint, :3, :3] @ rig.bone_axes[joint]
    return np.asarray(axes_in_parent.T @ _SWAP_Y_AND_Z / PIXELS_PER_BLOCK)


def _scale_map(rig: GameRig, joint: int, scales: Floats) -> Floats | None:
    """Return the 3x3 matrix that takes these scales of a file to the pose bone's, or None if there is none."""
    axes = rig.bone_axes[joint]
    if _is_aligned(axes):
        return np.asarray(np.rint(axes.T**2) @ _SWAP_Y_AND_Z)
    is_uniform = not np.ptp(scales, axis=1).any()
    return np.eye(3) if is_uniform else None


def _rotation_map(rig: GameRig, joint: int, angles: Floats) -> Floats | None:
    """Return the 3x3 matrix that takes these angles of a file to the pose bone's Euler, or None if there is none."""
    axes, mode = rig.bone_axes[joint], rig.rotation_modes[joint]
    if mode == "QUATERNION" or not _is_aligned(axes):
        return None
    animated_axes = np.flatnonzero(angles.any(axis=0))
    rest_axes = np.flatnonzero(rig.bones.rest_angles[joint])
    # The game adds angles where Blender multiplies rotations. The two agree if the animated angles all act first.
    if max(animated_axes, default=0) > min(rest_axes, default=2):
        return None
    if len(animated_axes) > 1 and mode != rotation_order(axes):
        return None
    return np.asarray(np.rint(axes.T) @ minecraft_space.TO_BLENDER_EULER)


def _is_aligned(axes: Floats) -> bool:
    """Return whether each axis of a bone is parallel to an axis of its joint."""
    return bool(np.abs(axes).max(axis=0).min() > _ALIGNED)


@dataclass(slots=True)
class _Keyframe:
    """One of Blender's keyframes, with its value and the values of its handles still in the file's units."""

    frame: float
    value: Floats
    left_handle: Floats
    right_handle: Floats
    interpolation: str = "LINEAR"
    easing: str = ""
    reaches: tuple[Triple, Triple] = (THIRDS, THIRDS)


def _as_keyframes(channel: Channel, clip: Clip[object]) -> Keyframes:
    """Return the keys of a channel without Molang as Blender's keyframes, still in the file's axes and units."""
    keyframes: list[_Keyframe] = []
    arriving_slope: Floats = np.zeros(3)
    earlier_keys = [None, *channel.keys[:-1]]
    later_keys = [*channel.keys[1:], None]
    for index, (earlier, key, later) in enumerate(zip(earlier_keys, channel.keys, later_keys, strict=True)):
        frame = clip.first_frame + key.time * clip.fps
        # A spline arrives at a key's `post`, so there is no step after one.
        is_step = key.pre != key.post and not (earlier and earlier.smooth)
        if not is_step:
            frame = _snapped(frame, keyframes, clip.fps)
        elif earlier and earlier.post == key.pre and not earlier.curve:
            keyframes[-1].interpolation = "CONSTANT"
        elif earlier or key.time > 0:
            keyframes.append(_before_step(channel, key, keyframes, clip))

        value = floats(key.post)
        keyframe = _Keyframe(frame, value, left_handle=value - arriving_slope / 3, right_handle=value)
        if earlier and isinstance(earlier.curve, Bezier):
            arriving = keyframes[-1] if is_step else keyframe
            arriving.left_handle = arriving.value + earlier.curve.rises[1]
            arriving.reaches = earlier.curve.reaches[1], THIRDS
        if isinstance(key.curve, Bezier):
            keyframe.interpolation = "BEZIER"
            keyframe.right_handle = value + key.curve.rises[0]
            keyframe.reaches = keyframe.reaches[0], key.curve.reaches[0]
        elif later and key.smooth:
            # A Catmull-Rom segment is exactly the Bézier curve whose handles go a third of the way along these slopes.
            p0, p1, p2, p3 = floats(channel.spline_points(index))
            leaving_slope = (p2 - p0) / 2
            arriving_slope = (p3 - p1) / 2
            keyframe.interpolation = "BEZIER"
            keyframe.right_handle = value + leaving_slope / 3
        elif later and later.easing:
            keyframe.interpolation = later.easing.shape.upper()
            keyframe.easing = f"EASE_{later.easing.mode.upper()}"
        keyframes.append(keyframe)
    return _stacked(keyframes)


def _snapped(frame: float, keyframes: list[_Keyframe], fps: float) -> float:
    """Return the whole frame that a file's rounded time stands for, unless that is too near the last of `keyframes`."""
    whole = round(frame)
    if abs(frame - whole) >= _TIME_ROUNDING * fps:
        return frame
    if keyframes and whole <= keyframes[-1].frame + STEP_FRAMES:
        return frame
    return whole


def _before_step(channel: Channel, key: Key, keyframes: list[_Keyframe], clip: Clip[object]) -> _Keyframe:
    """Return a keyframe just before the step at `key`, since one keyframe cannot have both `pre` and `post`."""
    step_frame = clip.first_frame + key.time * clip.fps
    frame = step_frame - STEP_FRAMES
    value = floats(key.pre)
    if keyframes:
        frame = max(frame, (step_frame + keyframes[-1].frame) / 2)
        if not key.easing:
            # The keyframe stays on the straight line that leads to the step.
            value = channel.value_at(clip.time_of(frame), Scope({}), np.zeros(3))
    return _Keyframe(frame, value, left_handle=value, right_handle=value, interpolation="CONSTANT")


def _stacked(keyframes: list[_Keyframe]) -> Keyframes:
    frames = floats([keyframe.frame for keyframe in keyframes])
    values = floats([keyframe.value for keyframe in keyframes])
    interpolations = [keyframe.interpolation for keyframe in keyframes]
    easings = {index: keyframe.easing for index, keyframe in enumerate(keyframes) if keyframe.easing}
    if "BEZIER" not in interpolations:
        return Keyframes(frames, values, interpolations, easings)
    handles = floats([(keyframe.left_handle, keyframe.right_handle) for keyframe in keyframes])
    reaches = floats([keyframe.reaches for keyframe in keyframes])
    return Keyframes(frames, values, interpolations, easings, handles, reaches)
