"""Splits and inverts animated 3 by 3 matrices whose scale may be zero or negative.

Animators hide a bone by scaling it to zero, and flatten it by scaling one axis to zero. Such an axis is called
collapsed here. It has no direction, so the matrix alone does not tell the rotation. The rotation is then chosen so that
it changes smoothly over time, which takes the fewest keys.
"""

import numpy as np

from . import rotations
from .arrays import Flags, Floats, dots, interpolated, lengths, normalized, transposed

FLOAT32_NOISE = 1e-5
"""The rounding error to expect in the entries of a matrix that Blender has computed."""

_COLLAPSED_LENGTH = 1e-6
_COLLAPSED_RATIO = 1e-3
"""Rounding noise grows with the longest axis, so an axis that is this much shorter counts as collapsed too."""
_NEARLY_ORTHOGONAL = 1e-4
_OPPOSITE = 1e-6
"""Two directions count as opposite if the unnormalised quaternion between them is shorter than this."""


def inverse_where_visible(linear: Floats) -> Floats:
    """Return the inverses of matrices of shape (count, 3, 3), with zero along the directions that are collapsed."""
    skew = _skew(linear)
    if np.abs(skew).max(initial=0) < _NEARLY_ORTHOGONAL:
        # The transpose is nearly the inverse, and one Newton step makes up the rest.
        return np.asarray(transposed(linear) - np.einsum("nik,njk->nij", skew, linear))
    left, sizes, right = np.linalg.svd(linear)
    inverse_sizes = np.where(sizes > FLOAT32_NOISE, 1 / np.maximum(sizes, FLOAT32_NOISE), 0.0)
    return np.asarray(transposed(right) * inverse_sizes[..., None, :] @ transposed(left))


def rotation_and_scale(linear: Floats, signs: Floats) -> tuple[Floats, Floats]:
    """Return the quaternions (samples, joints, 4) and scales (samples, joints, 3) of matrices (samples, joints, 3, 3).

    A matrix does not tell which of its axes are negative, so `signs` has 1 or -1 for each scale. The quaternions are
    continuous over the samples. Any shear is lost.
    """
    if np.abs(_skew(linear)).max() < FLOAT32_NOISE and signs.min() > 0 and rotations.determinants(linear).min() > 0:
        return rotations.continuous(rotations.from_matrix(linear)), np.ones(signs.shape, order="F")

    # Each row of `axes` is a column of the matrix.
    axes = transposed(linear) * signs[..., None]
    sizes = lengths(axes)
    is_visible = sizes > np.maximum(_COLLAPSED_LENGTH, _COLLAPSED_RATIO * sizes.max(axis=-1, keepdims=True))
    visible_count = is_visible.sum(axis=-1)
    axes = normalized(axes) * is_visible[..., None]

    # Two visible axes still tell the rotation, because the third is their cross product.
    is_known = visible_count >= 2
    from_other_two = normalized(np.cross(np.roll(axes, -1, axis=-2), np.roll(axes, -2, axis=-2)))
    matrices = transposed(np.where(is_visible[..., None], axes, from_other_two))
    is_sheared = np.abs(_skew(matrices)).max(axis=(-1, -2)) > FLOAT32_NOISE
    is_no_rotation = is_known & (is_sheared | (rotations.determinants(matrices) < 0))
    matrices[is_no_rotation] = rotations.nearest_rotation(matrices[is_no_rotation])

    quaternions = _fill_unknown(rotations.from_matrix(matrices), is_known)
    is_line = visible_count == 1
    quaternions[is_line] = _aim_visible_axis(quaternions[is_line], axes[is_line], is_visible[is_line])
    quaternions = rotations.continuous(quaternions)
    scales = np.einsum("...ik,...ik->...k", rotations.to_matrix(quaternions), linear)
    return quaternions, scales


def _skew(linear: Floats) -> Floats:
    """Return `linear.T @ linear` less the identity, which is zero for a matrix that neither scales nor shears."""
    return np.asarray(np.einsum("...ki,...kj->...ij", linear, linear) - np.eye(3))


def _fill_unknown(quaternions: Floats, is_known: Flags) -> Floats:
    """Replace each unknown rotation, in place, by interpolating between the joint's known ones, and return them all."""
    samples = np.arange(len(quaternions), dtype=np.float64)
    for joint in np.flatnonzero(~is_known.all(axis=0)):
        known = is_known[:, joint]
        if known.any():
            known_rotations = rotations.continuous(quaternions[known, joint])
            quaternions[:, joint] = normalized(interpolated(samples, samples[known], known_rotations))
        else:
            quaternions[:, joint] = rotations.IDENTITY
    return quaternions


def _aim_visible_axis(quaternions: Floats, axes: Floats, is_visible: Flags) -> Floats:
    """Return the quaternions (count, 4), each turned by the least angle that points its one visible axis as in `axes`.

    `axes` has shape (count, 3, 3), with an axis in each row. `is_visible` has one True in each of its rows.
    """
    current_axes = transposed(rotations.to_matrix(quaternions))
    current = current_axes[is_visible]
    wanted = axes[is_visible]
    swing = np.column_stack([1 + dots(current, wanted), np.cross(current, wanted)])
    # Between opposite directions, half a turn about any perpendicular axis will do.
    is_opposite = lengths(swing) < _OPPOSITE
    perpendicular = current_axes[np.roll(is_visible, 1, axis=-1)]
    swing[is_opposite, 1:] = perpendicular[is_opposite]
    return rotations.product(normalized(swing), quaternions)
