"""Measures how far a played value of one channel is from the true value: in blocks, radians or units of scale.

The search for keys asks this very often, so a metric works on the difference of the two values and never builds a
rotation. What else it needs of the true values is computed once, and is called their context. All arrays have shape
(components, ...), and a distance has shape (...).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...linalg.arrays import Floats, floats


@dataclass(frozen=True, eq=False)
class Metric:
    """The way to measure errors for one kind of value."""

    context: Callable[[Floats], Floats]
    """Returns what `distance` needs to know about some true values."""
    distance: Callable[[Floats, Floats], Floats]
    """Returns the errors, given the played values less the true ones, and the context of the true ones."""


def _euclidean_distance(difference: Floats, _context: Floats) -> Floats:
    return np.asarray(np.sqrt(_dots(difference, difference)))


def _euler_context(angles: Floats) -> Floats:
    """Return twice the sine of the middle angle."""
    return floats(2 * np.sin((angles[1:2] * (np.pi / 180)).astype(np.float32)))


def _euler_distance(difference: Floats, context: Floats) -> Floats:
    # The axes of the first and the last angle are not perpendicular: their dot product is -sin(middle angle).
    square = _dots(difference, difference) - context[0] * difference[0] * difference[2]
    return np.asarray(np.sqrt(np.abs(square)) * (np.pi / 180))


def _quaternion_distance(difference: Floats, true: Floats) -> Floats:
    square = _dots(difference, difference)
    along_true = _dots(difference, true)
    played_length = np.sqrt(np.maximum(1 + 2 * along_true + square, 1e-24))
    # The cosine between the two quaternions is `(1 + along_true) / played_length`. One less that cosine is rearranged
    # here so that it keeps its digits when it is tiny.
    denominator = played_length * np.maximum(played_length + 1 + along_true, 1e-12)
    one_less_cosine = np.abs(square - along_true * along_true) / denominator
    # The angle between the rotations is twice that between the quaternions, which is about sqrt(2 * one_less_cosine).
    return np.asarray(np.sqrt(8 * one_less_cosine))


def _dots(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.einsum("i...,i...->...", first, second))


EUCLIDEAN = Metric(context=lambda values: values[:0], distance=_euclidean_distance)
"""The metric of positions and scales. Its context has no components."""
EULER_ANGLES = Metric(context=_euler_context, distance=_euler_distance)
"""The metric of Bedrock's Euler angles in degrees. It is precise only for small errors, which are those that matter."""
QUATERNIONS = Metric(context=lambda values: values, distance=_quaternion_distance)
"""The metric of quaternions. The true one must have unit length, and the played one is normalised as in the game."""


def rotation_metric(values: Floats) -> Metric:
    """Return the metric for the result of `Encoding.rotation_values`, whose components are along the last axis."""
    if values.shape[-1] == 4:
        return QUATERNIONS
    return EULER_ANGLES
