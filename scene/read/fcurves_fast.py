"""The fast path for `FCurve.evaluate`: evaluates many F-curves at many frames with numpy.

It applies to a curve that has no modifiers and constant extrapolation, and whose every segment, from one key to the
next, is a polynomial in time. That is true of Constant and Linear segments. It is true of a Bézier segment if each
handle spans a third of the segment's frames, as automatic handles usually do. Blender evaluates every other curve.

The values must agree with `FCurve.evaluate` up to rounding. `tests/scene/test_fast_paths.py` compares the poses that
come of them.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from bpy.types import FCurve

from ...core.linalg.arrays import Flags, Floats, Ints, floats
from .fcurves import BEZIER, LINEAR

_SNAP_FRAMES = 1e-4
"""At a frame that is this close to a key, Blender gives the value of the key."""
_SHORTEST_SEGMENT = 4 * _SNAP_FRAMES
_HANDLE_SLACK = 1e-5
"""How far a handle may be from a third of its segment, as a fraction of the segment's length."""

_MOST_KEYS_IN_A_GROUP = 100_000
"""Making a group takes several times the memory that keeping it does."""

_POINT_PROPERTIES = ("co", "handle_left", "handle_right")
_KEY, _LEFT_HANDLE, _RIGHT_HANDLE = range(3)
"""The indices of these three points in an array of the shape (curves, 3, keys)."""


class _Group(NamedTuple):
    """Curves that have their keys on the same frames, and so can be evaluated together."""

    rows: list[int]
    """The index of each curve among all the evaluator's curves."""
    key_frames: Floats
    """The shape is (keys,)."""
    values: Floats
    """The values of the keys and their handles, with the shape (curves, 3, keys). A curve may have far more keys than
    one batch of frames needs, so they stay as small as they are in Blender."""
    interpolations: Ints
    """The shape is (curves, keys - 1). A segment has the interpolation of the key that starts it."""

    def evaluate(self, frames: Floats) -> Floats:
        """Return the values of the curves at these frames, with the shape (curves, frames)."""
        keys = np.maximum(np.searchsorted(self.key_frames, frames + _SNAP_FRAMES, side="right") - 1, 0)
        since_key = frames - self.key_frames[keys]
        # A frame that snaps to its key, or that lies before the first key, gets the key's own value.
        is_past_key = since_key > _SNAP_FRAMES
        segment_lengths = np.append(np.diff(self.key_frames), np.inf)
        fractions = since_key * is_past_key / segment_lengths[keys]
        first, end = keys.min(), keys.max() + 2
        coefficients = _coefficients(floats(self.values[..., first:end]), self.interpolations[:, first : end - 1])
        keys -= first
        values = coefficients[3].take(keys, axis=-1)
        for power in (2, 1, 0):
            values *= fractions
            values += coefficients[power].take(keys, axis=-1)
        return np.asarray(values)


class CurveEvaluator:
    """Evaluates a fixed list of F-curves. The curves must not change while it is in use."""

    def __init__(self, curves: Sequence[FCurve]) -> None:
        self._curves = curves
        self._groups: list[_Group] = []
        by_key_frames = defaultdict(list)
        for row, curve in enumerate(curves):
            if len(curve.keyframe_points) and not curve.modifiers and curve.extrapolation == "CONSTANT":
                points, interpolations = _read_keys(curve)
                key_frames = points[_KEY, ::2].tobytes()
                by_key_frames[key_frames].append((row, points, interpolations))
                if len(by_key_frames[key_frames]) * len(interpolations) > _MOST_KEYS_IN_A_GROUP:
                    self._groups.append(_polynomial_group(by_key_frames.pop(key_frames)))
        self._groups += map(_polynomial_group, by_key_frames.values())
        in_groups = {row for group in self._groups for row in group.rows}
        self._rows_for_blender = [row for row in range(len(curves)) if row not in in_groups]

    def evaluate(self, frames: Floats) -> Floats:
        """Return the values of all the curves at these frames, with the shape (curves, frames)."""
        values = np.empty((len(self._curves), len(frames)))
        # Blender's frames have 32 bits.
        frames = floats(frames.astype(np.float32))
        for group in self._groups:
            values[group.rows] = group.evaluate(frames)
        frame_list = frames.tolist()
        for row in self._rows_for_blender:
            values[row] = list(map(self._curves[row].evaluate, frame_list))
        return values


def _read_keys(curve: FCurve) -> tuple[Floats, Ints]:
    """Return a curve's points and the interpolation of each key.

    The points have the shape (3, 2 * keys). There is a row for the keys, their left handles and their right handles,
    and in each row a frame and a value take turns.
    """
    keys: Any = curve.keyframe_points
    count = len(keys)
    points = np.empty((len(_POINT_PROPERTIES), 2 * count), dtype=np.float32)
    for name, row in zip(_POINT_PROPERTIES, points, strict=True):
        keys.foreach_get(name, row)
    interpolations = np.empty(count, dtype=np.int32)
    keys.foreach_get("interpolation", interpolations)
    return points, interpolations


def _polynomial_group(curves: list[tuple[int, Floats, Ints]]) -> _Group:
    """Return the group of those curves that consist of polynomials. Each curve is its row and its `_read_keys`."""
    rows = np.array([row for row, _, _ in curves])
    points = np.array([points for _, points, _ in curves])
    frames = floats(points[..., ::2])
    interpolations = np.array([interpolations for _, _, interpolations in curves], dtype=np.int8)[:, :-1]
    usable = _consists_of_polynomials(frames, interpolations)
    values = points[usable, :, 1::2]
    if not (interpolations == BEZIER).any():
        values = np.broadcast_to(values[:, :1].copy(), values.shape)
    return _Group(rows[usable].tolist(), frames[0, _KEY].copy(), values, interpolations[usable])


def _consists_of_polynomials(frames: Floats, interpolations: Ints) -> Flags:
    """Return for each curve whether all its segments are polynomials in time.

    `frames` has the shape (curves, 3, keys), and `interpolations` has the shape (curves, keys - 1).
    """
    keys = frames[:, _KEY]
    lengths = np.diff(keys[0])
    start_error = np.abs(frames[:, _RIGHT_HANDLE, :-1] - keys[:, :-1] - lengths / 3)
    end_error = np.abs(keys[:, 1:] - frames[:, _LEFT_HANDLE, 1:] - lengths / 3)
    # On late frames, 32 bits cannot place a handle exactly.
    slack = _HANDLE_SLACK * lengths + np.spacing(np.abs(keys[0, 1:]).astype(np.float32))
    handles_on_thirds = np.maximum(start_error, end_error) <= slack
    is_polynomial = (interpolations <= LINEAR) | ((interpolations == BEZIER) & handles_on_thirds)
    return np.asarray(is_polynomial.all(axis=1) & (lengths > _SHORTEST_SEGMENT).all())


def _coefficients(values: Floats, interpolations: Ints) -> Floats:
    """Return the polynomial that starts at each key, with the shape (4, curves, keys), from the constant term up.

    Its variable runs from 0 at that key to 1 at the next. The polynomial of the last key is a constant.
    """
    keys = values[:, _KEY]
    # These are the four control points of each segment.
    p0 = keys[:, :-1]
    p1 = values[:, _RIGHT_HANDLE, :-1]
    p2 = values[:, _LEFT_HANDLE, 1:]
    p3 = keys[:, 1:]
    bezier_terms = floats([3 * (p1 - p0), 3 * (p0 - 2 * p1 + p2), p3 - p0 + 3 * (p1 - p2)])

    coefficients = np.zeros((4, *keys.shape))
    coefficients[0] = keys
    # Multiplying by a mask, unlike `np.where`, lets a key or handle that is not a number show in the result.
    coefficients[1:, :, :-1] = bezier_terms * (interpolations == BEZIER)
    coefficients[1, :, :-1] += (p3 - p0) * (interpolations == LINEAR)
    return coefficients
