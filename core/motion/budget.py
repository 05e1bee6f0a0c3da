"""Shares one model-space tolerance among all the channels down each chain of joints."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..linalg.arrays import Floats, lengths
from ..linalg.transform_stack import NO_PARENT
from .pose_error import Gauge
from .skeleton import LocalPoses

_OPTIMISM = 1.2
"""Errors seldom peak together, so the shares of a chain may add up to over 1. The replay catches the rest."""
_SMALLEST_SCALE = 0.1
_SMALLEST_SCALED_REACH = 0.5


@dataclass(frozen=True, eq=False)
class Leverage:
    """How many tolerances one unit of error costs: by channel (position, rotation, scale), joint and sample."""

    on_distance: Floats
    on_angle: Floats
    """One sample stands for all."""

    @cached_property
    def largest(self) -> Floats:
        return np.maximum(self.on_distance, self.on_angle)


def leverage(parents: list[int], local: LocalPoses, gauge: Gauge) -> Leverage:
    own_scale = np.abs(local.scale.T, order="C").max(axis=0).astype(np.float32)
    offsets = np.ascontiguousarray(lengths(local.position).T, dtype=np.float32)
    inherited = np.ones_like(own_scale)
    for joint, parent in enumerate(parents):
        if parent != NO_PARENT:
            inherited[joint] = inherited[parent] * own_scale[parent]
    reach = np.full_like(own_scale, gauge.radii[:, None])
    for joint, parent in reversed(list(enumerate(parents))):
        if parent != NO_PARENT:
            reach[parent] = np.maximum(reach[parent], offsets[joint] + own_scale[joint] * reach[joint])

    inherited = np.maximum(inherited, _SMALLEST_SCALE)
    arms = [inherited, inherited * own_scale * reach, inherited * np.maximum(reach, _SMALLEST_SCALED_REACH)]
    on_angle = np.zeros((3, len(parents), 1), dtype=np.float32)
    on_angle[1] = 1 / gauge.tolerance.radians
    return Leverage(np.stack(arms) / gauge.tolerance.blocks, on_angle)


def weights(parents: list[int], leverage: Leverage, bulges: Floats, moving: Floats) -> Floats:
    """One over the error that each channel may have. `bulges` says how much each sample bends its curve."""
    by_measure = []
    for costs in (leverage.on_distance, leverage.on_angle):
        # Keys go as the integral of the root of curvature over the root of the budget; this split minimises them.
        inner = np.broadcast_to(costs, leverage.on_distance.shape)[..., 1:-1]
        keys = 0.1 * moving * costs.any(axis=-1)
        for channel in np.flatnonzero(keys.any(axis=1)):
            keys[channel] += np.sqrt(bulges[channel] * inner[channel]).sum(axis=-1)
        by_measure.append(costs / _shares(parents, keys ** (2 / 3)).astype(np.float32)[..., None])
    return np.asarray(np.maximum(*by_measure))


def _shares(parents: list[int], needs: Floats) -> Floats:
    own = (needs**_OPTIMISM).sum(axis=0)
    above, below = own.copy(), np.zeros_like(own)
    for joint, parent in enumerate(parents):
        if parent != NO_PARENT:
            above[joint] += above[parent]
    for joint, parent in reversed(list(enumerate(parents))):
        if parent != NO_PARENT:
            below[parent] = max(below[parent], own[joint] + below[joint])
    busiest_chain = np.maximum(above + below, 1e-12) ** (1 / _OPTIMISM)
    return np.where(needs > 0, needs / busiest_chain, 1.0)
