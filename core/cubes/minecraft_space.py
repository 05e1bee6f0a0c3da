"""Converts between Blender's space and the coordinates and Euler angles of Minecraft's model files.

A file's (x, y, z) is Blender's (x, z, y), in pixels, of which a block has 16. A file's angles (a, b, c) are in degrees,
and stand for the rotation RotY(c) RotZ(-b) RotX(a) in Blender. These are the conventions of a Bedrock geometry. A
format that has others converts from these.

Unless a function says otherwise, it takes arrays with any leading axes. Quaternions are (w, x, y, z).
"""

import itertools

import numpy as np

from ..linalg import rotations
from ..linalg.arrays import PIXELS_PER_BLOCK, Flags, Floats, affine, dots, floats

_GIMBAL_LOCK = 5e-5
"""Nearer to gimbal lock than about this many radians, the angles a and c cannot be told apart."""
_JUMP_DEGREES = 45.0
"""A rotation that changes by more than this from one sample to the next is taken as a jump."""

TO_BLENDER_EULER = np.radians(floats([[1, 0, 0], [0, 0, 1], [0, -1, 0]]))
"""The matrix that takes a file's angles, as a column, to Blender's XZY Euler angles in radians."""


def swap_yz(vectors: Floats) -> Floats:
    """Return the vectors with y and z exchanged, which converts either way between Blender's axes and a file's."""
    return vectors[..., [0, 2, 1]]


def to_file(points: Floats) -> Floats:
    """Return Blender's points or sizes in a file's axes and pixels."""
    return swap_yz(points) * PIXELS_PER_BLOCK


def to_blender(points: Floats) -> Floats:
    """Return a file's points or sizes in Blender's axes and blocks."""
    return swap_yz(points) / PIXELS_PER_BLOCK


def to_quaternions(angles: Floats) -> Floats:
    """Return the quaternions in Blender's axes, with shape (..., 4), for a file's angles with shape (..., 3)."""
    a, b, c = np.moveaxis(np.radians(angles) / 2, -1, 0)
    cos_b = np.cos(b)
    sin_b = np.sin(b)
    # The quaternion is made of two complex numbers, whose phases are the sum and the difference of a and c.
    sum_magnitude = (cos_b - sin_b) / 2
    sum_real = sum_magnitude * np.cos(a + c)
    sum_imaginary = sum_magnitude * np.sin(a + c)
    difference_magnitude = (cos_b + sin_b) / 2
    difference_real = difference_magnitude * np.cos(a - c)
    difference_imaginary = difference_magnitude * np.sin(a - c)
    w = sum_real + difference_real
    x = sum_imaginary + difference_imaginary
    y = sum_imaginary - difference_imaginary
    z = sum_real - difference_real
    return np.stack([w, x, y, z], axis=-1)


def to_matrix(angles: Floats) -> Floats:
    """Return the rotation matrices in Blender's axes, with shape (..., 3, 3), for a file's angles."""
    return np.moveaxis(to_matrix_stack(np.moveaxis(floats(angles), -1, 0)), (0, 1), (-2, -1))


def to_matrix_stack(angles: Floats) -> Floats:
    """Return the rotation matrices with shape (3, 3, ...), as in a transform stack, for angles with shape (3, ...)."""
    radians = angles * (np.pi / 180)
    sin_a, sin_b, sin_c = np.sin(radians)
    cos_a, cos_b, cos_c = np.cos(radians)
    sin_b_cos_a = sin_b * cos_a
    sin_b_sin_a = sin_b * sin_a
    return np.array(
        [
            [cos_c * cos_b, cos_c * sin_b_cos_a + sin_c * sin_a, sin_c * cos_a - cos_c * sin_b_sin_a],
            [-sin_b, cos_b * cos_a, -cos_b * sin_a],
            [-sin_c * cos_b, cos_c * sin_a - sin_c * sin_b_cos_a, cos_c * cos_a + sin_c * sin_b_sin_a],
        ]
    )


def rotation_about(pivot: Floats, angles: Floats) -> Floats:
    """Return the 4 by 4 matrix in Blender's space for one rotation about one pivot, both as a file gives them."""
    rotation = to_matrix(angles)
    point = to_blender(pivot)
    return affine(rotation, point - rotation @ point)


def to_angles(matrix: Floats) -> Floats:
    """Return the smallest angles of a file, with shape (..., 3), for rotation matrices with shape (..., 3, 3)."""
    quaternions = rotations.from_matrix(matrix).reshape(1, -1, 4)
    return continuous_angles(quaternions, np.zeros((quaternions.shape[1], 3))).reshape(matrix.shape[:-1])


def continuous_angles(quaternions: Floats, near: Floats) -> Floats:
    """Return a file's angles for tracks of rotations, with no wrap or flip from one sample to the next.

    `quaternions` has shape (samples, tracks, 4), and the result has shape (samples, tracks, 3). Each track starts as
    close as it can to its angles in `near`, which has shape (tracks, 3).
    """
    angles = nearest_equivalent(_unwrapped_angles(quaternions), near)
    # No path leads across a jump, so the track starts afresh there, as close as it can to the sample before.
    is_jump = np.abs(dots(quaternions[:-1], quaternions[1:])) < np.cos(np.radians(_JUMP_DEGREES / 2))
    for track in np.flatnonzero(is_jump.any(axis=0)):
        starts = np.flatnonzero(is_jump[:, track]) + 1
        for start, end in itertools.pairwise([*starts, len(angles)]):
            angles[start:end, [track]] = nearest_equivalent(angles[start:end, [track]], angles[start - 1, [track]])
    return angles


def _unwrapped_angles(quaternions: Floats) -> Floats:
    """Return angles that change smoothly along each track, but may start anywhere.

    This undoes `to_quaternions`. The phases of (w + z) + (x + y)i and (w - z) + (x - y)i are half the sum and half the
    difference of a and c, and their magnitudes give b. At gimbal lock, one of the two numbers passes through zero.
    Its magnitude is then made negative, so that its phase need not jump by half a turn.
    """
    w, x, y, z = np.ascontiguousarray(quaternions.T)
    # From here on, arrays have shape (2, tracks, samples).
    real = np.stack([w + z, w - z])
    imaginary = np.stack([x + y, x - y])
    magnitudes = np.sqrt(real * real + imaginary * imaginary)
    raw_phases = np.arctan2(imaginary, real)

    half_turns = _half_turns_to_add(raw_phases)
    phases = raw_phases + np.pi * half_turns
    # An odd number of half turns changes the sign.
    signed_magnitudes = magnitudes * (1 - 2 * (half_turns.astype(np.int64) & 1))
    for track in np.flatnonzero((magnitudes <= _GIMBAL_LOCK).any(axis=(0, 2))):
        phases[:, track] = _phases_across_gimbal_lock(raw_phases[:, track], magnitudes[:, track] > _GIMBAL_LOCK)
        signed_magnitudes[:, track] = magnitudes[:, track] * np.cos(raw_phases[:, track] - phases[:, track])

    magnitude_angle = np.arctan2(*signed_magnitudes)
    b = np.pi / 2 - 2 * (magnitude_angle + np.pi * _half_turns_to_add(magnitude_angle))
    return np.asarray(np.stack([phases[0] + phases[1], b, phases[0] - phases[1]]).T * (180 / np.pi))


def _half_turns_to_add(phases: Floats) -> Floats:
    """Return how many times to add pi to each phase, so that no step along the last axis is over a quarter turn."""
    steps = np.zeros(phases.shape)
    np.rint(np.diff(phases) * (-1 / np.pi), out=steps[..., 1:])
    if not steps.any():
        return steps
    return np.asarray(np.cumsum(steps, axis=-1))


def _phases_across_gimbal_lock(raw_phases: Floats, is_defined: Flags) -> Floats:
    """Return the two unwrapped phases of one track, with shape (2, samples).

    A phase is interpolated across the samples where it is not defined. If it is defined nowhere, it equals the other.
    """
    samples = np.arange(raw_phases.shape[1])
    phases = np.zeros(raw_phases.shape)
    for row in np.flatnonzero(is_defined.any(axis=1)):
        known = np.unwrap(raw_phases[row, is_defined[row]], period=np.pi)
        phases[row] = np.interp(samples, samples[is_defined[row]], known)
    for row in np.flatnonzero(~is_defined.any(axis=1)):
        phases[row] = phases[1 - row]
    return phases


def nearest_equivalent(angles: Floats, near: Floats) -> Floats:
    """Return angles for the same rotations, changed alike along each track, so that its first sample is nearest `near`.

    The angles (a, b, c) are the same rotation as (a + 180, 180 - b, c + 180), and any of them may gain whole turns.
    """
    # The first axis of these holds the two forms.
    signs = floats([[1, 1, 1], [1, -1, 1]])[:, None]
    offsets = floats([0, 180])[:, None, None]
    # The extra thousandth makes a half turn 180 rather than -180.
    offsets = offsets + 360 * np.floor((near - angles[0] * signs - offsets + 180.001) / 360)
    best_form = np.abs(angles[0] * signs + offsets - near).sum(axis=-1).round(3).argmin(axis=0)
    return np.asarray(angles * signs[best_form, 0] + offsets[best_form, np.arange(len(best_form))])
