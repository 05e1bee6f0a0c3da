"""Bedrock's coordinates and Euler angles.

A file's (x, y, z) is Blender's (x, z, y) in sixteenths, and its rotation (a, b, c) in degrees is
RotY(c) RotZ(-b) RotX(a) in Blender.
"""

import itertools

import numpy as np

from ..linalg import rotations
from ..linalg.arrays import PIXELS_PER_BLOCK, Flags, Floats, affine, dots, floats

_LOCKED = 5e-5
"""Nearer to gimbal lock than about this many radians, the two outer angles cannot be told apart."""
_JUMP = 45.0

TO_BLENDER_EULER = np.radians(floats([[1, 0, 0], [0, 0, 1], [0, -1, 0]]))
"""Takes a file's angles to Blender's XZY Euler."""


def swapped(vectors: Floats) -> Floats:
    """Between Blender's order of axes and the file's, either way."""
    return vectors[..., [0, 2, 1]]


def to_file(points: Floats) -> Floats:
    return swapped(points) * PIXELS_PER_BLOCK


def to_blender(points: Floats) -> Floats:
    return swapped(points) / PIXELS_PER_BLOCK


def to_quaternions(angles: Floats) -> Floats:
    a, b, c = np.moveaxis(np.radians(angles) / 2, -1, 0)
    cos_b, sin_b = np.cos(b), np.sin(b)
    plus, minus = (cos_b - sin_b) / 2, (cos_b + sin_b) / 2
    cosines = plus * np.cos(a + c), minus * np.cos(a - c)
    sines = plus * np.sin(a + c), minus * np.sin(a - c)
    return np.stack(
        [cosines[0] + cosines[1], sines[0] + sines[1], sines[0] - sines[1], cosines[0] - cosines[1]], axis=-1
    )


def to_matrix(angles: Floats) -> Floats:
    return np.moveaxis(matrix_planes(np.moveaxis(floats(angles), -1, 0)), (0, 1), (-2, -1))


def matrix_planes(angles: Floats) -> Floats:
    """Likewise, with the components of both along the first axes."""
    radians = angles * (np.pi / 180)
    (sin_a, sin_b, sin_c), (cos_a, cos_b, cos_c) = np.sin(radians), np.cos(radians)
    tipped, lifted = sin_b * cos_a, sin_b * sin_a
    return np.array(
        [
            [cos_c * cos_b, cos_c * tipped + sin_c * sin_a, sin_c * cos_a - cos_c * lifted],
            [-sin_b, cos_b * cos_a, -cos_b * sin_a],
            [-sin_c * cos_b, cos_c * sin_a - sin_c * tipped, cos_c * cos_a + sin_c * lifted],
        ]
    )


def turned_about(pivot: Floats, angles: Floats) -> Floats:
    """A file's rotation about a file's point, as a matrix in Blender's space."""
    rotation, point = to_matrix(angles), to_blender(pivot)
    return affine(rotation, point - rotation @ point)


def to_angles(matrix: Floats) -> Floats:
    """The smallest angles that give each rotation."""
    quaternions = rotations.from_matrix(matrix).reshape(1, -1, 4)
    return continuous_angles(quaternions, np.zeros((quaternions.shape[1], 3))).reshape(matrix.shape[:-1])


def continuous_angles(quaternions: Floats, near: Floats) -> Floats:
    """Angles without wraps or flips, by sample and run of rotations. Each run starts as close to `near` as it can.

    Half the sum and half the difference of the outer angles are the phases of two complex numbers.
    Gimbal lock is where one of them passes through zero, and it keeps its phase by changing sign.
    """
    w, x, y, z = np.ascontiguousarray(quaternions.T)
    real, imaginary = np.stack([w + z, w - z]), np.stack([x + y, x - y])
    sizes, turns = np.sqrt(real * real + imaginary * imaginary), np.arctan2(imaginary, real)
    halves = _half_turns_to_add(turns)
    phases, signed = turns + np.pi * halves, sizes * (1 - 2 * (halves.astype(np.int64) & 1))
    for run in np.flatnonzero((sizes <= _LOCKED).any(axis=(0, 2))):
        phases[:, run] = _bridged(turns[:, run], sizes[:, run] > _LOCKED)
        signed[:, run] = sizes[:, run] * np.cos(turns[:, run] - phases[:, run])
    middle = np.arctan2(*signed)
    middle = np.pi / 2 - 2 * (middle + np.pi * _half_turns_to_add(middle))
    angles = np.stack([phases[0] + phases[1], middle, phases[0] - phases[1]]).T * (180 / np.pi)

    angles = _nearest_spelling(angles, near)
    jumps = np.abs(dots(quaternions[:-1], quaternions[1:])) < np.cos(np.radians(_JUMP / 2))
    for run in np.flatnonzero(jumps.any(axis=0)):
        for start, end in itertools.pairwise([*np.flatnonzero(jumps[:, run]) + 1, len(angles)]):
            angles[start:end, [run]] = _nearest_spelling(angles[start:end, [run]], angles[start - 1, [run]])
    return angles


def _half_turns_to_add(phases: Floats) -> Floats:
    """So that no step along the last axis is over a quarter turn."""
    wraps = np.zeros(phases.shape)
    np.rint(np.diff(phases) * (-1 / np.pi), out=wraps[..., 1:])
    return np.asarray(np.cumsum(wraps, axis=-1)) if wraps.any() else wraps


def _bridged(turns: Floats, defined: Flags) -> Floats:
    """The two phases of one run. Where one is undefined it moves evenly on, or else equals the other."""
    steps, phases = np.arange(turns.shape[1]), np.zeros(turns.shape)
    for row in np.flatnonzero(defined.any(axis=1)):
        phases[row] = np.interp(steps, steps[defined[row]], np.unwrap(turns[row, defined[row]], period=np.pi))
    for row in np.flatnonzero(~defined.any(axis=1)):
        phases[row] = phases[1 - row]
    return phases


def _nearest_spelling(angles: Floats, near: Floats) -> Floats:
    signs, offsets = floats([[1, 1, 1], [1, -1, 1]])[:, None], floats([0, 180])[:, None, None]
    # A half turn is spelled 180 rather than -180.
    offsets = offsets + 360 * np.floor((near - angles[0] * signs - offsets + 180.001) / 360)
    best = np.abs(angles[0] * signs + offsets - near).sum(axis=-1).round(3).argmin(axis=0)
    return np.asarray(angles * signs[best, 0] + offsets[best, np.arange(len(best))])
