"""Finds the rotation nearest to a box's own that a version of the game accepts."""

from dataclasses import dataclass

import numpy as np

from ...files.json_node import Node
from ...linalg.arrays import Floats, Ints, floats, lengths
from .boxes import Boxes, to_angles, to_matrix
from .read_elements import angles_of
from .versions import Turning

_STEP = 22.5
_WIDEST = 45
_UNSEEN_PIXELS = 0.004
_DECIMALS = 4


@dataclass(frozen=True, eq=False)
class Angles:
    """Each array has a row for each box."""

    degrees: Floats
    """The x, y and z to write."""
    needed: Ints
    """The `Turning` that the box needs. If the game has less, `degrees` is only the nearest that it allows."""


def legal_angles(boxes: Boxes, allowed: Turning) -> Angles:
    """Return the plainest angles for boxes that are straightened."""
    axes, rows = boxes.axes, np.arange(len(boxes))
    first, second = [1, 2, 0], [2, 0, 1]
    sines, cosines = axes[:, second, first] - axes[:, first, second], axes[:, first, first] + axes[:, second, second]
    twists = np.clip(np.degrees(np.arctan2(sines, cosines)), -_WIDEST, _WIDEST)
    options, needed = [], np.full(len(boxes), int(Turning.FREELY))
    for turning, about_each_axis in (
        (Turning.IN_STEPS, np.rint(twists / _STEP) * _STEP),
        (Turning.ABOUT_ONE_AXIS, twists),
    ):
        candidates = about_each_axis[..., None] * np.eye(3)
        gaps = to_matrix(candidates) - axes[:, None]
        nearest = np.square(gaps).sum(axis=(2, 3)).argmin(axis=1)
        options.append(candidates[rows, nearest])
        miss = lengths((np.abs(gaps[rows, nearest]) @ np.abs(boxes.sizes)[..., None])[..., 0]) / 2
        needed = np.where(miss < _UNSEEN_PIXELS, np.minimum(needed, turning), needed)
    chosen = floats([*options, to_angles(axes)])[np.minimum(needed, allowed), rows]
    # Blender's 32 bits would make 10° into 9.9999°.
    return Angles(np.where(np.abs(chosen - chosen.round(2)) < 5e-4, chosen.round(2), chosen.round(_DECIMALS)), needed)


def turning_of(rotation: Node) -> Turning:
    """Return what the game must allow to accept the "rotation" of an element."""
    if not rotation:
        return Turning.IN_STEPS
    angle = sum(angles_of(rotation))
    if not rotation["axis"] or abs(angle) > _WIDEST:
        return Turning.FREELY
    return Turning.ABOUT_ONE_AXIS if angle % _STEP else Turning.IN_STEPS


def described(degrees: Floats) -> str:
    """Return a text such as "22.5° about y"."""
    return ", ".join(f"{angle:.4g}° about {axis}" for axis, angle in zip("xyz", degrees, strict=True) if angle) or "0°"
