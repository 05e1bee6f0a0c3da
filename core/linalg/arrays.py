"""Array types and the small array operations that several modules share."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

PIXELS_PER_BLOCK = 16.0


def floats(values: object) -> Floats:
    # Blender 5 hands out float32, which loses digits in long products.
    return np.array(values, dtype=np.float64)


def flat_floats(rows: Iterable[Iterable[float]]) -> Floats:
    """Several times faster than `floats` on many short lists."""
    return np.fromiter(itertools.chain.from_iterable(rows), dtype=np.float64)


def is_in_range(values: Floats) -> bool:
    """Blender clamps infinity to its largest float, which is no more use."""
    return bool(not values.size or (values.min() > -1e6 and values.max() < 1e6))


def lengths(vectors: Floats) -> Floats:
    """Euclidean length along the last axis."""
    return np.asarray(np.sqrt(dots(vectors, vectors)))


def dots(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i->...", first, second))


def crossed(first: Floats, second: Floats) -> Floats:
    """`np.cross` without its overhead."""
    return np.asarray(first[..., [1, 2, 0]] * second[..., [2, 0, 1]] - first[..., [2, 0, 1]] * second[..., [1, 2, 0]])


def normalized(vectors: Floats, shortest: float = 1e-12) -> Floats:
    """Unit vectors along the last axis. Vectors under `shortest` fade to zero."""
    return np.asarray(vectors / np.maximum(lengths(vectors), shortest)[..., None])


def transposed(matrices: Floats) -> Floats:
    return np.swapaxes(matrices, -1, -2)


def transformed(matrix: Floats, points: Floats) -> Floats:
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])


def affine(linear: Floats, translation: Floats) -> Floats:
    matrices = np.zeros((*np.broadcast_shapes(linear.shape[:-2], translation.shape[:-1]), 4, 4))
    matrices[..., :3, :3] = linear
    matrices[..., :3, 3] = translation
    matrices[..., 3, 3] = 1.0
    return matrices


def pseudo_inverse(matrix: Floats) -> Floats:
    """`np.linalg.pinv`, whose cost only a flat matrix needs."""
    return np.asarray(np.linalg.inv(matrix) if abs(np.linalg.det(matrix)) > 1e-9 else np.linalg.pinv(matrix))


def rigid_inverse(matrices: Floats) -> Floats:
    linear = transposed(matrices[..., :3, :3])
    return affine(linear, -(linear @ matrices[..., :3, 3:])[..., 0])


def interpolated(at: Floats, times: Floats, values: Floats) -> Floats:
    """Linear interpolation along the first axis of `values`, holding both ends."""
    before, after, fraction = spans(at, times)
    fraction = fraction.reshape(-1, *[1] * (values.ndim - 1))
    return values[before] + (values[after] - values[before]) * fraction


def spans(at: Floats, times: Floats) -> tuple[Ints, Ints, Floats]:
    """For each of `at`: the key at or before it, the key after it, and how far between them it lies."""
    position = np.searchsorted(times, at, side="right")
    before = np.maximum(position - 1, 0)
    after = np.minimum(position, len(times) - 1)
    width = times[after] - times[before]
    fraction = np.where(width > 0, (at - times[before]) / np.where(width > 0, width, 1.0), 0.0)
    return before, after, fraction


def rounded(values: ArrayLike, decimals: int) -> Any:
    """Plain numbers or nested lists for JSON. Whole numbers become integers, and zero has no sign."""
    array = floats([values]).round(decimals)
    is_whole, numbers = array == np.rint(array), array.astype(object)
    numbers[is_whole] = array[is_whole].astype(np.int64)
    return numbers.tolist()[0]
