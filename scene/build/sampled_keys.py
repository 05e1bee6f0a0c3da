"""Turns the poses of a bone on some frames into few linear keys."""

from typing import Any

import numpy as np
from mathutils import Euler, Quaternion

from ...core.clip_edit.thinning import needed_keys
from ...core.linalg import rotations
from ...core.linalg.arrays import Floats, floats, lengths, normalized
from ...core.motion.blender_keys import BoneKeys, Keyframes
from ..read.fcurves import rotation_property

_DEGREES = 1.0
_BLOCKS = 0.1 / 16


def thinned(frames: Floats, values: Floats, tolerance: float) -> Keyframes:
    """Return linear keys that stay within `tolerance` of `values`, which has shape (frames, components)."""
    keys = needed_keys(frames, values, tolerance)
    return Keyframes(frames[keys], values[keys], ["LINEAR"] * len(keys))


def location_keys(frames: Floats, locations: Floats, unit: float = 1) -> BoneKeys:
    """Return the keys of a bone's location. `unit` is the length of a block in the same units."""
    return {"location": thinned(frames, locations, _BLOCKS * unit)}


def rotation_keys(frames: Floats, matrices: Floats, mode: Any, degrees: float = _DEGREES) -> BoneKeys:
    """Return the keys for rotation matrices of shape (frames, 3, 3), in one of Blender's rotation modes."""
    quaternions = rotations.continuous(rotations.from_matrix(matrices))
    quaternions *= 1 if quaternions[0, 0] >= 0 else -1
    tolerance = np.radians(degrees)
    if mode == "QUATERNION":
        return {"rotation_quaternion": thinned(frames, quaternions, tolerance / 2)}
    if mode == "AXIS_ANGLE":
        axes = np.where(lengths(quaternions[:, 1:])[:, None] > 1e-6, normalized(quaternions[:, 1:]), (0, 1, 0))
        values = np.column_stack([2 * np.arccos(np.clip(quaternions[:, 0], -1, 1)), axes])
        return {"rotation_axis_angle": thinned(frames, values, tolerance / 2)}
    angles = [Euler((0, 0, 0), mode)]
    for quaternion in quaternions.tolist():
        angles.append(Quaternion(quaternion).to_euler(mode, angles[-1]))
    return {rotation_property(mode): thinned(frames, floats([each[:] for each in angles[1:]]), tolerance)}


def keys_of_bases(frames: Floats, bases: Floats, mode: str) -> BoneKeys:
    """Return the rotation keys for a bone's `matrix_basis` on these frames, and location keys if it is moved."""
    keys = rotation_keys(frames, bases[:, :3, :3], mode)
    if lengths(bases[:, :3, 3]).max() > _BLOCKS / 10:
        keys |= location_keys(frames, bases[:, :3, 3])
    return keys
