"""Divides one tolerance in model space among all the channels of each chain of joints.

An error in a shoulder moves the hand too, so the errors of a chain add up. Two things decide how far a channel may be
off, which is called its budget. Its sensitivity says how much error in model space one unit of its own error causes.
Its share says how much of the tolerance it may use, and is larger for a channel whose curve bends more.

In the arrays here, the first axis has the three channels: position, rotation and scale.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...linalg.arrays import Floats, lengths
from ...linalg.transform_stack import NO_PARENT
from ..pose_error import PoseErrorMeter
from ..skeleton import LocalPoses

POSITION, ROTATION, SCALE = range(3)
"""The index of each channel."""

_NORM_EXPONENT = 1.2
"""The shares of a chain, each raised to this power, add up to 1.

The shares themselves then add up to a little more, because errors seldom peak together. The replay catches the rest.
"""
_SMALLEST_INHERITED_SCALE = 0.1
"""A joint counts as at least this large, so that it keeps some precision while its parents shrink it to nothing."""
_SMALLEST_REACH_OF_SCALE = 0.5
"""For its scale, a joint counts as reaching at least so many blocks, so that a tiny joint keeps some precision."""
_FEWEST_KEYS = 0.1
"""What a moving channel adds to its estimate of keys, so that even a straight one gets a share."""


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """The error in tolerances that a channel causes by being one block, one radian or one unit of scale off."""

    distance: Floats
    """The effect on the points of the joint and of all joints below it, with shape (3, joints, samples)."""
    angle: Floats
    """The effect on their angles. It is the same at every sample, so it has shape (3, joints, 1)."""

    @cached_property
    def largest(self) -> Floats:
        """The larger of the two effects, with shape (3, joints, samples)."""
        return np.maximum(self.distance, self.angle)


def sensitivity_of(parents: list[int], local: LocalPoses, meter: PoseErrorMeter) -> Sensitivity:
    """Return the sensitivity of every channel. It assumes the worst case, in which each chain is stretched straight."""
    # These arrays have shape (joints, samples).
    own_scale = np.abs(local.scale.T, order="C").max(axis=0).astype(np.float32)
    distance_to_parent = np.ascontiguousarray(lengths(local.position).T, dtype=np.float32)

    inherited_scale = np.ones_like(own_scale)
    for joint, parent in enumerate(parents):
        if parent != NO_PARENT:
            inherited_scale[joint] = inherited_scale[parent] * own_scale[parent]
    inherited_scale = np.maximum(inherited_scale, _SMALLEST_INHERITED_SCALE)

    # A joint's reach is how far from its pivot any point that it moves can be, before its own scale is applied.
    reach = np.full_like(own_scale, meter.radii[:, None])
    for joint, parent in reversed(list(enumerate(parents))):
        if parent != NO_PARENT:
            reach[parent] = np.maximum(reach[parent], distance_to_parent[joint] + own_scale[joint] * reach[joint])

    of_position = inherited_scale
    of_rotation = inherited_scale * own_scale * reach
    of_scale = inherited_scale * np.maximum(reach, _SMALLEST_REACH_OF_SCALE)
    distance = np.stack([of_position, of_rotation, of_scale]) / meter.tolerance.blocks
    angle = np.zeros((3, len(parents), 1), dtype=np.float32)
    angle[ROTATION] = 1 / meter.tolerance.radians
    return Sensitivity(distance, angle)


def key_estimates(sensitivity: Sensitivity, sags: Floats, is_moving: Floats) -> Floats:
    """Return about how many keys each channel would need with the whole tolerance, with shape (2, 3, joints).

    The first axis has the distance and the angle, which each have a tolerance to divide. `sags` says how far each inner
    sample lies from the line between its neighbours, in the channel's own unit, with shape (3, joints, samples - 2).
    `is_moving` has shape (3, joints), and is 1 for a channel that moves and else 0.
    """
    estimates = []
    for effect in (sensitivity.distance, sensitivity.angle):
        at_inner_samples = np.broadcast_to(effect, sensitivity.distance.shape)[..., 1:-1]
        keys = _FEWEST_KEYS * is_moving * effect.any(axis=-1)
        for channel in np.flatnonzero(keys.any(axis=1)):
            keys[channel] += np.sqrt(sags[channel] * at_inner_samples[channel]).sum(axis=-1)
        estimates.append(keys)
    return np.stack(estimates)


def shares_of(parents: list[int], estimates: Floats) -> Floats:
    """Return each channel's share of the distance and of the angle, for the `key_estimates` of all joints."""
    # A line's error grows with the square of its length. So with a share s, a channel takes about `keys / sqrt(s)`
    # keys. The total of those is least if the shares are in proportion to `keys ** (2 / 3)`.
    return np.stack([_shares(parents, keys ** (2 / 3)) for keys in estimates]).astype(np.float32)


def weights(sensitivity: Sensitivity, shares: Floats) -> Floats:
    """Return one over the budget of each channel, with shape (3, joints, samples). The stricter share decides."""
    return np.maximum(sensitivity.distance / shares[0, ..., None], sensitivity.angle / shares[1, ..., None])


def _shares(parents: list[int], demands: Floats) -> Floats:
    """Return each channel's share of the tolerance, for `demands` of shape (3, joints).

    A share is the channel's demand divided by that of the most demanding chain, from a root to a leaf, that its joint
    is in. A channel that demands nothing gets 1.
    """
    own = (demands**_NORM_EXPONENT).sum(axis=0)
    own_and_above = own.copy()
    for joint, parent in enumerate(parents):
        if parent != NO_PARENT:
            own_and_above[joint] += own_and_above[parent]
    most_below = np.zeros_like(own)
    for joint, parent in reversed(list(enumerate(parents))):
        if parent != NO_PARENT:
            most_below[parent] = max(most_below[parent], own[joint] + most_below[joint])
    of_chain = np.maximum(own_and_above + most_below, 1e-12) ** (1 / _NORM_EXPONENT)
    return np.where(demands > 0, demands / of_chain, 1.0)
