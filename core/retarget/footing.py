"""Measures how high the feet of a source are above its floor, and finds the height at which a target must stand."""

import numpy as np

from ..linalg.arrays import Floats, floats, lengths
from .figure import Figure
from .parts import LEG, SIDES

# These are in lengths of a leg, which is 12 px on a player.
_LEG_RADIUS = 0.12
_ON_THE_FLOOR = 0.02
_NEAR_THE_FLOOR = 0.15
_PLANTED_HEIGHTS = (0.07, 0.14)
"""A slow foot counts as planted up to the first of these, and as lifted from the second."""
_PLANTED_SPEEDS = (0.6, 1.5)
_SINKING = 0.25
"""How far a leg in one piece may slide up into the trunk, so that a crouch still shows."""
_PLAY = 0.008
"""How far a foot may be in the floor before its leg is moved."""
_STEP_HEIGHT = 0.08


def clearances(source: Figure, poses: Floats, times: Floats) -> tuple[Floats, Floats]:
    """Return the height of each leg's lowest point, with shape (poses, 2), and that of the hips, in leg lengths."""
    up, length = source.floor_axes[:, 2], source.leg_length
    heights = np.stack([_lowest_joint(source, poses, side, up) for side in SIDES], axis=1) / length
    floor = _floor(source, heights.min(axis=1))
    heights = np.maximum(heights - floor, 0)
    if len(times) > 1:
        for index, side in enumerate(SIDES):
            paths = [source.at(poses, point) for point in source.foot_points(side)]
            speeds = np.min([lengths(np.gradient(path, times, axis=0)) for path in paths], axis=0) / length
            is_low = np.interp(heights[:, index], _PLANTED_HEIGHTS, (1, 0))
            heights[:, index] *= 1 - is_low * np.interp(speeds, _PLANTED_SPEEDS, (1, 0))
    return heights, source.middle(poses, LEG) @ up / length - floor


def standing_heights(target: Figure, poses: Floats, wanted: Floats, hips: Floats) -> tuple[Floats, Floats]:
    """Return how far to raise the target's `poses`, and how far to raise each leg beyond that.

    `wanted` and `hips` are the source's `clearances`. Legs keep their directions, so where the target's proportions
    would put one into the floor, it slides up instead.
    """
    up, length = target.axes[:, 2], target.leg_length
    lowest = np.stack([_lowest_point(target, poses, side) for side in SIDES], axis=1) / length
    least = wanted.min(axis=1, keepdims=True)
    # A leg that is lifted must not pull the body down.
    loose = wanted + 2 * np.maximum(wanted - least - _PLANTED_HEIGHTS[0], 0)
    rise = (loose - lowest).min(axis=1)
    is_one_piece = len(target.joints[SIDES[0], LEG]) == 2
    if is_one_piece:
        as_the_source = hips - (target.middle(poses, LEG) @ up - target.sole) / length
        rise = np.clip(as_the_source, rise - _SINKING, rise)
    # A leg without a knee can take a step only by sliding.
    needed = np.minimum(wanted, least + (_STEP_HEIGHT if is_one_piece else 0))
    return rise * length, np.maximum(needed - lowest - rise[:, None] - _PLAY, 0) * length


def _lowest_joint(figure: Figure, poses: Floats, side: str, up: Floats) -> Floats:
    """Return the level that a leg reaches down to, as far as its joints tell. A foot is as thick as when it stands."""
    levels = []
    for point in figure.foot_points(side):
        thickness = figure.at(figure.reference, point)[0] @ figure.axes[:, 2] - figure.sole
        levels.append(figure.at(poses, point) @ up - thickness)
    # It may also kneel or sit.
    levels += [
        figure.at(poses, joint) @ up - _LEG_RADIUS * figure.leg_length for joint in figure.joints[side, LEG][:-1]
    ]
    return floats(levels).min(axis=0)


def _lowest_point(target: Figure, poses: Floats, side: str) -> Floats:
    """Return the height of a leg above the floor. A tilted cube has its edge in the floor, and its middle over it."""
    up = target.axes[:, 2]
    by_joints = _lowest_joint(target, poses, side, up) - target.sole
    boxes = target.leg_boxes(side)
    if not boxes:
        return by_joints
    now, at_rest = (
        np.min([(target.at(each, box) @ up).min(axis=1) for box in boxes], axis=0) for each in (poses, target.reference)
    )
    return np.asarray((by_joints + now - at_rest) / 2)


def _floor(source: Figure, lowest: Floats) -> float:
    """Return the level of the floor in leg lengths: that of the rest pose if the clip stands on it, or its own."""
    own = float(np.percentile(lowest, 3))
    if not (source.stands_at_rest and np.allclose(source.axes, source.floor_axes, atol=0.1)):
        return own
    at_rest = source.sole / source.leg_length
    stands_on_it = (np.abs(lowest - at_rest) < _ON_THE_FLOOR).mean() > 0.05
    # A clip of a fall or a flight never touches the floor. But a motion capture rests around its hips.
    hovers = abs(at_rest) < _NEAR_THE_FLOOR < own - at_rest
    return at_rest if stands_on_it or hovers else own
