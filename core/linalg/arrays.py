"""Array types and the small array operations that several modules share.

Vectors lie along the last axis of an array, and matrices along the last two. Matrices act on column vectors. In a
shape, `...` stands for any leading axes.
"""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

PIXELS_PER_BLOCK = 16.0

_OUT_OF_RANGE = 1e6
_SINGULAR_DETERMINANT = 1e-9


def floats(values: object) -> Floats:
    """Return a new float64 array of the values."""
    # Blender 5 hands out float32, which loses digits in long products.
    return np.array(values, dtype=np.float64)


def flat_floats(rows: Iterable[Iterable[float]]) -> Floats:
    """Return the numbers of all rows in one flat array. On many short rows, this is much faster than `floats`."""
    return np.fromiter(itertools.chain.from_iterable(rows), dtype=np.float64)


def is_in_range(values: Floats) -> bool:
    """Return whether every value is a number whose size is under a million.

    Testing for infinity would not do, because Blender clamps it to the largest finite float.
    """
    if not values.size:
        return True
    return bool(values.min() > -_OUT_OF_RANGE and values.max() < _OUT_OF_RANGE)


def lengths(vectors: Floats) -> Floats:
    """Return the Euclidean length of each vector."""
    return np.asarray(np.sqrt(dots(vectors, vectors)))


def dots(first: Floats, second: Floats) -> Floats:
    """Return the dot product of each pair of vectors."""
    return np.asarray(np.einsum("...i,...i->...", first, second))


def cross(first: Floats, second: Floats) -> Floats:
    """Return the cross product of each pair of vectors. On small arrays, this is faster than `np.cross`."""
    return np.asarray(first[..., [1, 2, 0]] * second[..., [2, 0, 1]] - first[..., [2, 0, 1]] * second[..., [1, 2, 0]])


def normalized(vectors: Floats, shortest: float = 1e-12) -> Floats:
    """Return unit vectors. A vector that is shorter than `shortest` is divided by that instead, so zero stays zero."""
    return np.asarray(vectors / np.maximum(lengths(vectors), shortest)[..., None])


def transposed(matrices: Floats) -> Floats:
    """Return a view in which each matrix is transposed."""
    return np.swapaxes(matrices, -1, -2)


def transformed(matrix: Floats, points: Floats) -> Floats:
    """Return the points, of shape (..., 3), moved by one affine matrix of shape (4, 4)."""
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])


def affine(linear: Floats, translation: Floats) -> Floats:
    """Return matrices of shape (..., 4, 4) from their linear parts (..., 3, 3) and their translations (..., 3)."""
    leading_shape = np.broadcast_shapes(linear.shape[:-2], translation.shape[:-1])
    matrices = np.zeros((*leading_shape, 4, 4))
    matrices[..., :3, :3] = linear
    matrices[..., :3, 3] = translation
    matrices[..., 3, 3] = 1.0
    return matrices


def pseudo_inverse(matrix: Floats) -> Floats:
    """Return the inverse of one square matrix. Only a singular one takes the much slower `np.linalg.pinv`."""
    if abs(np.linalg.det(matrix)) > _SINGULAR_DETERMINANT:
        return np.asarray(np.linalg.inv(matrix))
    return np.asarray(np.linalg.pinv(matrix))


def rigid_inverse(matrices: Floats) -> Floats:
    """Return the inverses of matrices of shape (..., 4, 4) that only rotate and translate."""
    linear = transposed(matrices[..., :3, :3])
    return affine(linear, -(linear @ matrices[..., :3, 3:])[..., 0])


def interpolated(at: Floats, times: Floats, values: Floats) -> Floats:
    """Return the values of linear keys at the times `at`, with shape (len(at), ...).

    The keys have rising `times`, and `values` of shape (keys, ...). Outside them, the first or the last value holds.
    """
    before, after, fraction = surrounding_keys(at, times)
    fraction = fraction.reshape(-1, *[1] * (values.ndim - 1))
    return values[before] + (values[after] - values[before]) * fraction


def surrounding_keys(at: Floats, times: Floats) -> tuple[Ints, Ints, Floats]:
    """Return `(before, after, fraction)`, which place each of the times `at` among keys with rising `times`.

    `before` is the index of the last key that is not later, and `after` is that of the next key. `fraction` runs from
    0 to 1 between the two. Outside the keys, both indices are those of the nearest key, and the fraction is 0.
    """
    position = np.searchsorted(times, at, side="right")
    before = np.maximum(position - 1, 0)
    after = np.minimum(position, len(times) - 1)
    width = times[after] - times[before]
    is_between = width > 0
    fraction = np.where(is_between, (at - times[before]) / np.where(is_between, width, 1.0), 0.0)
    return before, after, fraction


def rounded(values: ArrayLike, decimals: int) -> Any:
    """Return a rounded number, or nested lists of them, for JSON. Whole numbers are integers, so zero has no sign."""
    # The extra axis lets a single number be indexed like an array.
    array = floats([values]).round(decimals)
    is_whole = array == np.rint(array)
    numbers = array.astype(object)
    numbers[is_whole] = array[is_whole].astype(np.int64)
    return numbers.tolist()[0]
