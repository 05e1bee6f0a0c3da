"""Rotations as quaternions and as matrices, many at once.

Quaternions have shape (..., 4), in the order w, x, y, z. Matrices have shape (..., 3, 3) and act on column vectors.
Angles are in radians.
"""

import itertools
import math

import numpy as np

from .arrays import Floats, Ints, affine, dots, floats, lengths, normalized, transposed

IDENTITY = floats([1, 0, 0, 0])

_NEARLY_ORTHOGONAL = 1e-5
_TRACE_DECIMALS = 3
"""Traces are compared after rounding, so that noise does not decide between two equally small rotations.

With more decimals, the traces of turns by 45° would lie within the noise of a mesh from where the rounding changes.
"""
_TIE_BREAKER = 2e-5 * np.sqrt([[2, 3, 5], [7, 11, 13], [17, 19, 23]])
"""Weights for a rotation's entries. Their sums differ for different rotations, by less than the rounding of a trace."""


def _cube_rotations() -> Floats:
    matrices = []
    for order in itertools.permutations(range(3)):
        for signs in itertools.product((1, -1), repeat=3):
            matrix = np.eye(3)[:, order] * signs
            if np.linalg.det(matrix) > 0:
                matrices.append(matrix)
    return floats(matrices)


CUBE_ROTATIONS = _cube_rotations()
"""The 24 rotations that map a cube onto itself, with shape (24, 3, 3). The identity is the first."""
_TRACE_WEIGHTS = transposed(CUBE_ROTATIONS).reshape(-1, 9).T


def product(first: Floats, second: Floats) -> Floats:
    """Return the quaternion products. As with matrices, a product rotates by `second` and then by `first`."""
    a, b, c, d = np.moveaxis(first, -1, 0)
    w, x, y, z = np.moveaxis(second, -1, 0)
    return np.stack(
        [
            a * w - b * x - c * y - d * z,
            a * x + b * w + c * z - d * y,
            a * y - b * z + c * w + d * x,
            a * z + b * y - c * x + d * w,
        ],
        axis=-1,
    )


def inverse(quaternions: Floats) -> Floats:
    """Return the inverses of unit quaternions."""
    return np.asarray(quaternions * floats([1, -1, -1, -1]))


def to_matrix(quaternions: Floats) -> Floats:
    """Return the rotation matrices of quaternions, which need not have unit length."""
    components_first = np.ascontiguousarray(np.moveaxis(normalized(quaternions), -1, 0))
    return np.moveaxis(to_matrix_components_first(components_first), (0, 1), (-2, -1))


def to_matrix_components_first(quaternions: Floats) -> Floats:
    """Return matrices of shape (3, 3, ...) for unit quaternions of shape (4, ...).

    The components come first, as they do in a transform stack.
    """
    # With this factor, each product below is already doubled, as the usual formula needs.
    w, x, y, z = quaternions * math.sqrt(2)
    xx, yy, zz = x * x, y * y, z * z
    xy, xz, yz = x * y, x * z, y * z
    wx, wy, wz = w * x, w * y, w * z
    return np.array(
        [
            [1 - yy - zz, xy - wz, xz + wy],
            [xy + wz, 1 - xx - zz, yz - wx],
            [xz - wy, yz + wx, 1 - xx - yy],
        ]
    )


def from_euler(angles: Floats, order: str) -> Floats:
    """Return the quaternions of Euler angles about X, Y and Z, which have shape (..., 3).

    `order` is one of Blender's rotation modes, such as "XZY". Its first axis is applied first.
    """
    result = np.broadcast_to(IDENTITY, (*angles.shape[:-1], 4))
    for letter in order:
        axis = "XYZ".index(letter)
        half_angle = angles[..., axis] / 2
        about_axis = np.zeros(result.shape)
        about_axis[..., 0] = np.cos(half_angle)
        about_axis[..., axis + 1] = np.sin(half_angle)
        result = product(about_axis, result)
    return result


def from_matrix(matrices: Floats) -> Floats:
    """Return the unit quaternions of rotation matrices. The largest component of each is positive."""
    # `.T` brings the rows and columns to the front. It also reverses the leading axes, which the last `.T` undoes.
    (m00, m01, m02), (m10, m11, m12), (m20, m21, m22) = transposed(matrices).T
    # These are four times the products of two of the quaternion's components.
    wx, wy, wz = m21 - m12, m02 - m20, m10 - m01
    xy, xz, yz = m01 + m10, m02 + m20, m12 + m21
    # So each row is a multiple of the quaternion. The row with the largest diagonal entry is the most precise.
    rows = floats(
        [
            [1 + m00 + m11 + m22, wx, wy, wz],
            [wx, 1 + m00 - m11 - m22, xy, xz],
            [wy, xy, 1 - m00 + m11 - m22, yz],
            [wz, xz, yz, 1 - m00 - m11 + m22],
        ]
    )
    best = rows[range(4), range(4)].argmax(axis=0)
    return normalized(np.take_along_axis(rows, best[None, None], axis=0)[0].T)


def continuous(quaternions: Floats) -> Floats:
    """Return the same rotations, with signs chosen so that interpolation along the first axis goes the short way.

    `quaternions` has shape (samples, ..., 4). In the result, the first sample has w >= 0.
    """
    flips = np.concatenate([quaternions[:1, ..., 0], dots(quaternions[:-1], quaternions[1:])]) < 0
    if not flips.any():
        return quaternions
    signs = np.cumprod(1.0 - 2 * flips.T, axis=-1)
    return np.asarray((quaternions.T * signs).T)


def angle_between(first: Floats, second: Floats) -> Floats:
    """Return the angle of the smallest rotation between each pair of unit quaternions, from 0 to pi."""
    # Unlike the arc cosine of the dot product, this stays precise for tiny angles.
    difference = lengths(first - second)
    total = lengths(first + second)
    return np.asarray(4 * np.arctan2(np.minimum(difference, total), np.maximum(difference, total)))


def determinants(linear: Floats) -> Floats:
    """Return the determinant of each matrix. For 3 by 3 matrices, this is faster than `np.linalg.det`."""
    # For a single matrix, Python's floats are faster than numpy's.
    rows = linear.tolist() if linear.ndim == 2 else np.moveaxis(linear, (-2, -1), (0, 1))
    (a, b, c), (d, e, f), (g, h, i) = rows
    return floats(a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g))


def nearest_rotation(linear: Floats) -> Floats:
    """Return each matrix without its scale and shear. A matrix that mirrors is taken to have a negative X scale."""
    axes = transposed(normalized(transposed(linear)))
    axes[..., 0] *= np.where(determinants(axes) < 0, -1.0, 1.0)[..., None]
    skew = transposed(axes) @ axes - np.eye(3)
    if np.abs(skew).max(initial=0) < _NEARLY_ORTHOGONAL:
        # One Newton step removes so small a skew, and is much faster than a singular value decomposition.
        return np.asarray(axes - axes @ skew / 2)
    left, _, right = np.linalg.svd(axes)
    left[..., 2] *= np.sign(determinants(left @ right))[..., None]
    return np.asarray(left @ right)


def box_orientations(axes: Floats) -> Floats:
    """Return the 24 rotations that describe the same box as the one rotation `axes`, with the smallest angle first.

    They differ only in which of the box's edges are called X, Y and Z. The result has shape (24, 3, 3).
    """
    return floats(axes @ CUBE_ROTATIONS[straightest_first(axes[None])[0]])


def straightest_first(axes: Floats) -> Ints:
    """Return, for each of `axes` (boxes, 3, 3), the indices of `CUBE_ROTATIONS` in the order of `box_orientations`."""
    return np.argsort(-_straightness(axes), kind="stable")


def _straightness(axes: Floats) -> Floats:
    """Return a score for `axes @ rotation` with each of `CUBE_ROTATIONS`. A larger one means a smaller angle.

    Between equal angles the result decides, and not how the box's edges happened to be named when it was found.
    """
    return floats(traces_when_turned(axes) + (_TIE_BREAKER @ axes).reshape(-1, 9) @ _TRACE_WEIGHTS)


def traces_when_turned(axes: Floats) -> Floats:
    """Return the trace of `axes @ rotation` for each of `CUBE_ROTATIONS`. A larger one means a smaller angle."""
    return floats((axes.reshape(-1, 9) @ _TRACE_WEIGHTS).round(_TRACE_DECIMALS))


def straightening_rotations(axes: Floats) -> Floats:
    """Return, for each box, the one of `CUBE_ROTATIONS` for which `axes @ result` has the smallest angle.

    `axes` and the result have shape (boxes, 3, 3).
    """
    return floats(CUBE_ROTATIONS[_straightness(axes).argmax(axis=1)])


def compose(position: Floats, rotation: Floats, scale: Floats) -> Floats:
    """Return matrices of shape (..., 4, 4) that scale, then rotate by the quaternions, and then translate."""
    return affine(to_matrix(rotation) * scale[..., None, :], position)
