"""Quaternions (w, x, y, z) and matrices on column vectors, over any leading axes."""

import itertools
import math

import numpy as np

from .arrays import Floats, affine, dots, floats, lengths, normalized, transposed

IDENTITY = floats([1, 0, 0, 0])

QUARTER_TURNS = floats(
    [
        matrix
        for order in itertools.permutations(range(3))
        for signs in itertools.product((1, -1), repeat=3)
        if np.linalg.det(matrix := np.eye(3)[:, order] * signs) > 0
    ]
)
"""The 24 rotations that take a box onto a box."""


def product(first: Floats, second: Floats) -> Floats:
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
    return np.asarray(quaternions * floats([1, -1, -1, -1]))


def to_matrix(quaternions: Floats) -> Floats:
    planes = matrix_planes(np.ascontiguousarray(np.moveaxis(normalized(quaternions), -1, 0)))
    return np.moveaxis(planes, (0, 1), (-2, -1))


def matrix_planes(quaternions: Floats) -> Floats:
    """For unit quaternions. Both have their components along the first axes, which numpy is far faster on."""
    w, x, y, z = quaternions * math.sqrt(2)
    xx, yy, zz, xy, xz, yz, wx, wy, wz = x * x, y * y, z * z, x * y, x * z, y * z, w * x, w * y, w * z
    return np.array([[1 - yy - zz, xy - wz, xz + wy], [xy + wz, 1 - xx - zz, yz - wx], [xz - wy, yz + wx, 1 - xx - yy]])


def from_euler(angles: Floats, order: str) -> Floats:
    """Radians about X, Y and Z, applied in this order."""
    result = np.broadcast_to(IDENTITY, (*angles.shape[:-1], 4))
    for axis in map("XYZ".index, order):
        turn = np.zeros(result.shape)
        turn[..., 0], turn[..., axis + 1] = np.cos(angles[..., axis] / 2), np.sin(angles[..., axis] / 2)
        result = product(turn, result)
    return result


def from_matrix(matrices: Floats) -> Floats:
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = transposed(matrices).T
    # Each row is the quaternion times one of its own components; the largest is the most precise.
    rows = floats(
        [
            [1 + xx + yy + zz, wx := zy - yz, wy := xz - zx, wz := yx - xy],
            [wx, 1 + xx - yy - zz, both_xy := xy + yx, both_xz := xz + zx],
            [wy, both_xy, 1 - xx + yy - zz, both_yz := yz + zy],
            [wz, both_xz, both_yz, 1 - xx - yy + zz],
        ]
    )
    best = rows[range(4), range(4)].argmax(axis=0)
    return normalized(np.take_along_axis(rows, best[None, None], axis=0)[0].T)


def continuous(quaternions: Floats) -> Floats:
    """Signs chosen so that each step along the first axis is the short one, starting from w >= 0."""
    flips = np.concatenate([quaternions[:1, ..., 0], dots(quaternions[:-1], quaternions[1:])]) < 0
    if not flips.any():
        return quaternions
    return np.asarray((quaternions.T * np.cumprod(1.0 - 2 * flips.T, axis=-1)).T)


def angle_between(first: Floats, second: Floats) -> Floats:
    """Radians, the short way round."""
    apart, together = lengths(first - second), lengths(first + second)
    return np.asarray(4 * np.arctan2(np.minimum(apart, together), np.maximum(apart, together)))


def determinants(linear: Floats) -> Floats:
    (a, b, c), (d, e, f), (g, h, i) = linear.tolist() if linear.ndim == 2 else np.moveaxis(linear, (-2, -1), (0, 1))
    return floats(a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g))


def nearest_rotation(linear: Floats) -> Floats:
    """The rotation that is left without scale and shear. A mirror image has its X axis turned back."""
    axes = transposed(normalized(transposed(linear)))
    axes[..., 0] *= np.where(determinants(axes) < 0, -1.0, 1.0)[..., None]
    skew = transposed(axes) @ axes - np.eye(3)
    if np.abs(skew).max(initial=0) < 1e-5:
        # One Newton step leaves nothing of so small a skew.
        return np.asarray(axes - axes @ skew / 2)
    left, _, right = np.linalg.svd(axes)
    left[..., 2] *= np.sign(determinants(left @ right))[..., None]
    return np.asarray(left @ right)


def by_smallest_turn(axes: Floats) -> Floats:
    """The 24 ways to name a box's axes, the one nearest to no rotation first."""
    choices = axes @ QUARTER_TURNS
    return floats(choices[np.argsort(-np.round(np.einsum("nii->n", choices), 5), kind="stable")])


def straightening(axes: Floats) -> Floats:
    """For many boxes, the quarter turn that gives the first of `by_smallest_turn`."""
    traces = axes.reshape(-1, 9) @ transposed(QUARTER_TURNS).reshape(-1, 9).T
    return floats(QUARTER_TURNS[traces.round(5).argmax(axis=1)])


def compose(position: Floats, rotation: Floats, scale: Floats) -> Floats:
    """Translation times rotation times scale, as 4x4 matrices."""
    return affine(to_matrix(rotation) * scale[..., None, :], position)
