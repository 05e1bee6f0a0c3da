"""Plays an action on a rig that nothing else moves, straight from its curves. Blender's result is the reference."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import ID, FCurve, Object

from ...core.linalg import rotations, transform_stack
from ...core.linalg.arrays import Floats, floats, normalized
from ...core.linalg.transform_stack import NO_PARENT
from ...core.motion.samples import Samples, Turns
from .. import compat, settings
from ..armatures import data_of, pose_bones
from . import evaluation_scene, fcurves, model_fast
from .actions import RigAction
from .clips import ClipEntry
from .model import RestPose

_LINEAR, _BEZIER = 1, 2
_SNAP = 1e-4
"""Blender takes a frame this close to a key for the key."""
_LARGEST = 1e4
"""Larger values lose their precision in Blender, or overflow down a chain of bones."""
_COLUMNS = {"location": 0, "scale": 3, **dict.fromkeys(fcurves.ROTATION_PROPERTIES, 6)}


def is_forward(armature: Object, rest: RestPose, source: ClipEntry, inputs: Sequence[ID]) -> bool:
    if not source.action or len(inputs) > 2 or evaluation_scene.needs_users_scene(inputs):
        return False
    linear = rest.to_model[:3, :3]
    size = np.cbrt(rotations.determinants(linear))
    if not (
        model_fast.rests_by_itself(armature, rest.keyed_at_rest)
        and size > 0
        and np.allclose(linear.T @ linear / size**2, np.eye(3), atol=1e-6)
    ):
        return False
    bones = data_of(armature).bones
    return (
        not (rest.keyed_at_rest or settings.of_model(armature).rest_action or _is_partly_off(source.action))
        and not any(bone.constraints for bone in pose_bones(armature))
        and all(
            bone.use_inherit_rotation and bone.inherit_scale == "FULL" and bone.use_local_location for bone in bones
        )
        and all(bone and name in _COLUMNS for bone, name in map(fcurves.target_at, source.action.paths))
    )


def _is_partly_off(action: RigAction) -> bool:
    """Whether a disabled curve plays, or one in a muted group, depends on Blender's version."""
    keyed = compat.curves_of(action.action, action.slot)
    if any(curve.group and curve.group.mute for curve in keyed):
        return True
    return not all(curve.is_valid for curve in action.curves)


class ForwardPlayer:
    def __init__(self, armature: Object, rest: RestPose, source: ClipEntry) -> None:
        assert source.action
        model, posed = rest.model, {bone.name: bone for bone in pose_bones(armature)}
        self._parents = [*(bone.parent for bone in model.bones), NO_PARENT]
        frames = floats([*(bone.frame for bone in model.bones), np.eye(4)])
        self._axes, self._heads = frames[:, :3, :3].copy(), frames[:, :3, 3].T[..., None]
        self._size = float(np.cbrt(rotations.determinants(rest.to_model[:3, :3])))
        self._modes = np.array([*(posed[bone.name].rotation_mode for bone in model.bones), "QUATERNION"])
        in_use = [fcurves.rotation_property(mode) for mode in self._modes]
        self._rest = floats([(0, 0, 0, 1, 1, 1, *(*fcurves.REST_VALUES[name], 0)[:4]) for name in in_use]).T

        places, keyed = [], []
        for curve in (curve for curve in source.action.curves if curve not in source.muted):
            bone, name = fcurves.target_of(curve)
            if (index := model.bone_index.get(bone or "")) is None or curve.array_index >= len(
                fcurves.REST_VALUES[name]
            ):
                continue
            if name in ("scale", in_use[index]) or (name == "location" and not posed[bone or ""].bone.use_connect):
                places.append((_COLUMNS[name] + curve.array_index, index))
                keyed.append(curve)
        self._places, self._table = np.array(places, dtype=np.int64).reshape(-1, 2).T, _CurveTable(keyed)
        self._moves, self._scales = (bool((self._places[0] // 3 == third).any()) for third in (0, 1))

    def samples(self, frames: Floats) -> Samples | None:
        """None if a value is huge, or not a number."""
        channels = np.repeat(self._rest[..., None], len(frames), axis=-1)
        channels[tuple(self._places)] = values = self._table.at(frames)
        if not np.abs(values).max(initial=0) <= _LARGEST:
            return None
        # By component, bone and frame; then about the model's axes. The armature object is a bone that stays still.
        quaternions, offsets, scales = self._quaternions(channels[6:]), channels[:3], channels[3:6]
        for vectors, size in [(quaternions[1:], 1.0), (offsets, self._size)][: 1 + self._moves]:
            vectors[:] = np.matmul(self._axes * size, vectors.swapaxes(0, 1)).swapaxes(0, 1)
        linear = rotations.matrix_planes(quaternions)
        if self._scales:
            stretch = np.einsum("bik,kbt,bjk->ijbt", self._axes, scales, self._axes)
            linear = np.einsum("ikbt,kjbt->ijbt", linear, stretch)
        about_heads = offsets + self._heads - sum(linear[:, axis] * self._heads[axis] for axis in range(3))
        own = transform_stack.composed(about_heads, linear, np.float64)

        is_even = not self._scales or (scales.min() > 0.01 and np.ptp(scales, axis=0).max() < 1e-7)
        # With turns, the local poses do not come from these, and they need no more digits than Blender's.
        moved = transform_stack.chain(own.astype(np.float32 if is_even else np.float64), self._parents)
        return Samples(moved, own, np.sign(scales), Turns(quaternions, offsets, scales) if is_even else None)

    def _quaternions(self, values: Floats) -> Floats:
        for mode in set(self._modes.tolist()) - {"QUATERNION"}:
            own = np.moveaxis(values[:, self._modes == mode], 0, -1)
            if mode == "AXIS_ANGLE":
                axis, half = normalized(own[..., 1:]), own[..., :1] / 2
                turned = np.concatenate(
                    [np.where(axis.any(axis=-1, keepdims=True), np.cos(half), 1), axis * np.sin(half)], axis=-1
                )
            else:
                turned = rotations.from_euler(own[..., :3], mode)
            values[:, self._modes == mode] = np.moveaxis(turned, -1, 0)
        sizes = np.sqrt((values * values).sum(axis=0))
        # As in Blender, a quaternion of nothing is half a turn about X.
        values[1] += sizes == 0
        values /= np.where(sizes == 0, 1, sizes)
        return values


class _CurveTable:
    """Curves that are keyed on the same frames are worked out together, if each stretch is a cubic in time."""

    def __init__(self, keyed: Sequence[FCurve]) -> None:
        self._keyed, self._others = keyed, set(range(len(keyed)))
        self._groups: list[tuple[list[int], Floats, Floats]] = []
        by_frames = defaultdict(list)
        for row, curve in enumerate(keyed):
            points: Any = curve.keyframe_points
            if (count := len(points)) and not curve.modifiers and curve.extrapolation == "CONSTANT":
                numbers, kinds = np.empty((3, 2 * count), dtype=np.float32), np.empty(count, dtype=np.int32)
                for name, target in zip(("co", "handle_left", "handle_right"), numbers, strict=True):
                    points.foreach_get(name, target)
                points.foreach_get("interpolation", kinds)
                by_frames[numbers[0, ::2].tobytes()].append((row, numbers, kinds))
        for group in by_frames.values():
            rows, numbers, kinds = (np.array(each) for each in zip(*group, strict=True))
            self._add_group(rows, floats(numbers).reshape(len(rows), 3, -1, 2), kinds[:, :-1])

    def at(self, frames: Floats) -> Floats:
        values = np.empty((len(self._keyed), len(frames)))
        # Blender's time has 32 bits.
        frames = floats(frames.astype(np.float32))
        for rows, keys, cubics in self._groups:
            stretch = np.maximum(np.searchsorted(keys, frames + _SNAP, side="right") - 1, 0)
            since = frames - keys[stretch]
            share = since * (since > _SNAP) / np.append(np.diff(keys), np.inf)[stretch]
            total = cubics[3].take(stretch, axis=-1)
            for coefficients in cubics[2::-1]:
                total *= share
                total += coefficients.take(stretch, axis=-1)
            values[rows] = total
        times = frames.tolist()
        for row in self._others:
            values[row] = list(map(self._keyed[row].evaluate, times))
        return values

    def _add_group(self, rows: Any, points: Floats, kinds: Any) -> None:
        (keys, lefts, rights), (values, before, after) = np.moveaxis(points, (3, 1), (0, 1))
        widths = np.diff(keys[0])
        slack = 1e-5 * widths + np.spacing(np.abs(keys[0, 1:]).astype(np.float32))
        on_thirds = (
            np.maximum(
                np.abs(rights[:, :-1] - keys[:, :-1] - widths / 3), np.abs(keys[:, 1:] - lefts[:, 1:] - widths / 3)
            )
            <= slack
        )
        is_cubic = ((kinds < _BEZIER) | ((kinds == _BEZIER) & on_thirds)).all(axis=1) & (widths > 4 * _SNAP).all()
        p0, p1, p2, p3 = values[:, :-1], after[:, :-1], before[:, 1:], values[:, 1:]
        cubics = np.zeros((4, *values.shape))
        cubics[0] = values
        cubics[1:, :, :-1] = floats([3 * (p1 - p0), 3 * (p0 - 2 * p1 + p2), p3 - p0 + 3 * (p1 - p2)]) * (
            kinds == _BEZIER
        )
        cubics[1, :, :-1] += (p3 - p0) * (kinds == _LINEAR)
        self._groups.append((rows[is_cubic].tolist(), keys[0], cubics[:, is_cubic]))
        self._others -= set(rows[is_cubic].tolist())
