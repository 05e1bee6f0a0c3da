"""Affine transforms of many joints at many times, held in one array of shape (3, 4, joints, samples).

Such an array is called a transform stack. Its first two axes are the top three rows of a 4 by 4 matrix, so
`stack[:, :3]` has the rotation and scale, and `stack[:, 3]` has the translation. They come first because numpy is much
faster on twelve long arrays than on many small matrices.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from .arrays import Floats, Ints, affine

NO_PARENT = -1
"""The parent index of a root bone or joint."""


def from_matrices(matrices: Floats) -> Floats:
    """Return the float64 stack of matrices that have shape (samples, joints, 4, 4)."""
    return matrices.transpose(2, 3, 1, 0)[:3].astype(np.float64, order="C")


def as_matrices(stack: Floats) -> Floats:
    """Return the transforms as matrices of shape (samples, joints, 4, 4)."""
    return affine(linear_parts(stack), stack[:, 3].T)


def linear_parts(stack: Floats) -> Floats:
    """Return a view of the transforms without their translation, with shape (samples, joints, 3, 3)."""
    return stack[:, :3].transpose(3, 2, 0, 1)


def identities(joints: int, samples: int) -> Floats:
    """Return a stack in which every transform is the identity."""
    stack = np.zeros((3, 4, joints, samples))
    stack[range(3), range(3)] = 1
    return stack


def from_parts(translation: Floats, linear: Floats, dtype: Any = np.float32) -> Floats:
    """Return the stack of translations (3, joints, samples) and linear parts (3, 3, joints, samples)."""
    stack = np.empty((3, 4, *linear.shape[2:]), dtype=dtype)
    stack[:, :3] = linear
    stack[:, 3] = translation
    return stack


def product(first: Floats, second: Floats) -> Floats:
    """Return the stack of the matrix products `first @ second`. Joints and samples are broadcast."""
    result: Floats = first[:, 0, None] * second[0]
    for axis in (1, 2):
        result += first[:, axis, None] * second[axis]
    result[:, 3] += first[:, 3]
    return result


class FixedPrePost:
    """Computes `before @ transform @ after` for whole stacks, where `before` and `after` do not change over time.

    The result is a linear function of a transform's twelve numbers, plus the translation of `before`. So one 12 by 12
    matrix for each joint does the work of both products.
    """

    def __init__(self, before: Floats | None, after: Floats | None) -> None:
        """Take matrices of shape (joints, 4, 4). One of the two may be None, which stands for the identity."""
        if before is None:
            before = np.eye(4)
        if after is None:
            after = np.eye(4)
        before, after = np.broadcast_arrays(before, after)
        self._linear_maps = np.einsum("nia,nkj->nijak", before[:, :3, :3], after).reshape(-1, 12, 12)
        self._translations = before[:, :3, 3].T[..., None]

    def apply(self, stack: Floats) -> Floats:
        """Return a new stack of `before @ transform @ after`, with the dtype of `stack`."""
        flat = np.ascontiguousarray(stack).reshape(12, *stack.shape[2:])
        result = np.empty_like(flat)
        np.matmul(self._linear_maps.astype(flat.dtype, copy=False), flat.swapaxes(0, 1), out=result.swapaxes(0, 1))
        # Every fourth of the twelve numbers is a translation.
        result[3::4] += self._translations
        return result.reshape(stack.shape)


def to_model_space(stack: Floats, parents: Sequence[int]) -> Floats:
    """Turn transforms that are relative to each joint's parent into model space, in place, and return the stack.

    `parents` has the index of each joint's parent. Parents must come before their children.
    """
    for joints, their_parents in _levels(tuple(parents)):
        stack[:, :, joints] = product(stack.take(their_parents, axis=2), stack.take(joints, axis=2))
    return stack


@lru_cache(maxsize=8)
def _levels(parents: tuple[int, ...]) -> list[tuple[Ints, Ints]]:
    """Return the joints and their parents for each level of the hierarchy, starting with the children of the roots."""
    depths: list[int] = []
    for parent in parents:
        depths.append(0 if parent == NO_PARENT else depths[parent] + 1)
    level_ends = np.cumsum(np.bincount(depths))
    levels = np.split(np.argsort(depths, kind="stable"), level_ends[:-1])
    parent_of = np.array(parents)
    return [(joints, parent_of[joints]) for joints in levels[1:]]
