"""Quaternions (w, x, y, z) and matrices on column vectors, over any leading axes."""

import itertools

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
    w, x, y, z = np.moveaxis(normalized(quaternions), -1, 0)
    entries = [
        *(1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)),
        *(2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)),
        *(2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)),
    ]
    return np.asarray(np.stack(entries, axis=-1).reshape(*w.shape, 3, 3))


def from_matrix(matrices: Floats) -> Floats:
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(matrices, (-2, -1), (0, 1))
    # Each row is the quaternion times one of its own components; the largest is the most precise.
    rows = np.stack(
        [
            *(1 + xx + yy + zz, zy - yz, xz - zx, yx - xy),
            *(zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx),
            *(xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy),
            *(yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz),
        ],
        axis=-1,
    ).reshape(*xx.shape, 4, 4)
    best = np.einsum("...ii->...i", rows).argmax(axis=-1)
    return normalized(np.take_along_axis(rows, best[..., None, None], axis=-2)[..., 0, :])


def continuous(quaternions: Floats) -> Floats:
    """Signs chosen so that each step along the first axis is the short one, starting from w >= 0."""
    previous = np.concatenate([np.broadcast_to(IDENTITY, quaternions[:1].shape), quaternions[:-1]])
    flips = np.where(dots(previous, quaternions) < 0, -1.0, 1.0)
    return np.asarray(quaternions * np.cumprod(flips, axis=0)[..., None])


def angle_between(first: Floats, second: Floats) -> Floats:
    """Radians, the short way round."""
    apart, together = lengths(first - second), lengths(first + second)
    return np.asarray(4 * np.arctan2(np.minimum(apart, together), np.maximum(apart, together)))


def nearest_rotation(linear: Floats) -> Floats:
    """The rotation that is left without scale and shear. A mirror image has its X axis turned back."""
    axes = transposed(normalized(transposed(linear)))
    axes[..., 0] *= np.where(np.linalg.det(axes) < 0, -1.0, 1.0)[..., None]
    left, _, right = np.linalg.svd(axes)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    return np.asarray(left @ right)


def by_smallest_turn(axes: Floats) -> Floats:
    """The 24 ways to name a box's axes, the one nearest to no rotation first."""
    choices = axes @ QUARTER_TURNS
    return floats(choices[np.argsort(-np.round(np.einsum("nii->n", choices), 5), kind="stable")])


def compose(position: Floats, rotation: Floats, scale: Floats) -> Floats:
    """Translation times rotation times scale, as 4x4 matrices."""
    return affine(to_matrix(rotation) * scale[..., None, :], position)
