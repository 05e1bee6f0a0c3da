"""Many transforms as planes: 3 rows by 4 columns of arrays by joint and sample, which numpy is far faster on."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from .arrays import Floats, Ints, affine

NO_PARENT = -1
"""The parent index of a root bone or joint."""


def of(matrices: Floats) -> Floats:
    """From matrices by sample and joint."""
    return matrices.transpose(2, 3, 1, 0)[:3].astype(np.float64, order="C")


def as_matrices(planes: Floats) -> Floats:
    """By sample and joint."""
    return affine(linear_parts(planes), planes[:, 3].T)


def linear_parts(planes: Floats) -> Floats:
    """A view of them as 3x3 matrices by sample and joint."""
    return planes[:, :3].transpose(3, 2, 0, 1)


def identities(joints: int, samples: int) -> Floats:
    planes = np.zeros((3, 4, joints, samples))
    planes[range(3), range(3)] = 1
    return planes


def composed(translation: Floats, linear: Floats, dtype: Any = np.float32) -> Floats:
    """Both have their components along the first axes."""
    planes = np.empty((3, 4, *linear.shape[2:]), dtype=dtype)
    planes[:, :3], planes[:, 3] = linear, translation
    return planes


def product(first: Floats, second: Floats) -> Floats:
    result: Floats = first[:, 0, None] * second[0]
    for axis in (1, 2):
        result += first[:, axis, None] * second[axis]
    result[:, 3] += first[:, 3]
    return result


class FixedPrePost:
    """A fixed matrix before each joint's transforms and one after them, which together are one linear map."""

    def __init__(self, before: Floats | None, after: Floats | None) -> None:
        before, after = np.broadcast_arrays(*(np.eye(4) if each is None else each for each in (before, after)))
        self._maps = np.einsum("nia,nkj->nijak", before[:, :3, :3], after).reshape(-1, 12, 12)
        self._shifts = before[:, :3, 3].T[..., None]

    def around(self, planes: Floats) -> Floats:
        flat = np.ascontiguousarray(planes).reshape(12, *planes.shape[2:])
        result = np.empty_like(flat)
        np.matmul(self._maps.astype(flat.dtype, copy=False), flat.swapaxes(0, 1), out=result.swapaxes(0, 1))
        result[3::4] += self._shifts
        return result.reshape(planes.shape)


def chain(planes: Floats, parents: Sequence[int]) -> Floats:
    """Turns transforms relative to each parent into those in model space, in place."""
    for joints, above in _generations(tuple(parents)):
        planes[:, :, joints] = product(planes.take(above, axis=2), planes.take(joints, axis=2))
    return planes


@lru_cache(maxsize=8)
def _generations(parents: tuple[int, ...]) -> list[tuple[Ints, Ints]]:
    """Below the roots: the joints at each depth, and their parents."""
    depths: list[int] = []
    for parent in parents:
        depths.append(0 if parent == NO_PARENT else depths[parent] + 1)
    ends, above = np.cumsum(np.bincount(depths)), np.array(parents)
    return [(joints, above[joints]) for joints in np.split(np.argsort(depths, kind="stable"), ends[:-1])[1:]]
