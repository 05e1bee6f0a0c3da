"""Measures how far a gait carries a mob, from the speed at which its planted feet move backwards."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ....linalg.arrays import PIXELS_PER_BLOCK, Floats
from ....model.model import Model
from ....motion.sampling import Motion

_STEPS = 96
"""At how many evenly spaced times the feet are looked at."""
_SOLE = 0.5
"""The pixels above a bone's lowest vertex within which a vertex belongs to its sole."""
_NEAR_GROUND = 0.15
"""A foot comes down to within this share of the model's height from the ground."""
_SAME_FLOOR = 1.0
"""The pixels by which the lowest points of two feet may differ."""
_LEAST_TRAVEL = 0.25
_LEAST_LIFT = 0.2
"""A foot that comes forward at least this many pixels higher than it goes back is lifted, and not just swung."""
_PLANTED_SHARE = 0.2
_PLANTED_HEIGHT = 1.25
"""A lifted foot is planted while it is within that share of its lift from its lowest, or within these pixels."""


class Footing(Enum):
    """What the feet of a gait do."""

    PLANTED = auto()
    BACKWARDS = auto()
    """They are lifted on their way back, so the model walks backwards or faces the wrong way."""
    NO_FOOT = auto()
    """Nothing near the ground moves to and fro."""
    TRAVELS = auto()
    """The clip itself carries the model away."""


@dataclass(frozen=True)
class Stride:
    """The result of measuring one clip."""

    footing: Footing
    blocks: float = 0.0
    """The distance that one round of the clip covers, or 0 if the feet do not tell."""


def points_by_bone(model: Model) -> dict[int, Floats]:
    """Return the vertices that each bone carries, by its index."""
    meshes: dict[int, list[Floats]] = {}
    for part in model.parts:
        if part.bone is not None and len(part.mesh.positions):
            meshes.setdefault(part.bone, []).append(part.mesh.positions)
    return {bone: np.concatenate(positions) for bone, positions in meshes.items()}


def measure(meshes: dict[int, Floats], motion: Motion) -> Stride:
    """Return the stride of a clip of a model that faces -Y. `meshes` are its `points_by_bone`."""
    soles, height = _sole_paths(meshes, motion)
    if not len(soles):
        return Stride(Footing.NO_FOOT)
    backwards, heights = soles[:, 0], soles[:, 1]
    travels, lowest = np.ptp(backwards, axis=1), heights.min(axis=1)
    is_foot = (travels >= _LEAST_TRAVEL) & (lowest <= max(float(lowest.min()), 0) + _NEAR_GROUND * height)
    if not is_foot.any():
        return Stride(Footing.NO_FOOT)
    # Hands that hang just above the ground may swing much farther than the feet that stand on it.
    is_on_ground = lowest <= max(float(lowest.min()), 0) + _SAME_FLOOR
    strides_on_ground = is_foot & is_on_ground & (travels >= travels[is_foot].max() / 4)
    if strides_on_ground.any():
        is_foot = strides_on_ground
    # A tail that sweeps the ground moves far less along the way than a foot does.
    is_foot &= travels >= travels[is_foot].max() / 2
    is_foot &= lowest <= lowest[is_foot].min() + _SAME_FLOOR
    drifts = np.abs(backwards[is_foot, -1] - backwards[is_foot, 0])
    if (drifts > travels[is_foot] / 2).all():
        return Stride(Footing.TRAVELS)

    strides = [_stride_of_foot(*path) for path in soles[is_foot]]
    footing = Footing.BACKWARDS if max(strides) < 0 else Footing.PLANTED
    return Stride(footing, float(np.median(np.abs(strides))) / PIXELS_PER_BLOCK)


def _stride_of_foot(backwards: Floats, heights: Floats) -> float:
    """Return the pixels that the ground passes under a foot in one round. It is negative if it passes forwards."""
    speeds = np.diff(backwards) * _STEPS
    heights = (heights[1:] + heights[:-1]) / 2
    goes_back, goes_forward = speeds > _LEAST_TRAVEL, speeds < -_LEAST_TRAVEL
    if not (goes_back.any() and goes_forward.any()):
        return float(np.ptp(backwards))
    # The way on which the foot comes lowest is its stance. Where it turns round, it is on neither way.
    lowest_back, lowest_forward = (
        np.quantile(heights[way & (np.abs(speeds) >= np.abs(speeds[way]).max() / 2)], _PLANTED_SHARE)
        for way in (goes_back, goes_forward)
    )
    stance, swing = (
        (goes_forward, goes_back) if lowest_back - lowest_forward > _LEAST_LIFT else (goes_back, goes_forward)
    )
    # Heights are averaged over the distance, so that a leg which swings back faster than forwards shows no lift.
    on_stance, on_swing = (np.average(heights[way], weights=np.abs(speeds[way])) for way in (stance, swing))
    if abs(on_swing - on_stance) < _LEAST_LIFT and abs(lowest_back - lowest_forward) < _LEAST_LIFT:
        # A stiff leg is on the ground for the whole of its way back.
        return float(speeds[goes_back].mean())
    is_planted = stance & (heights <= heights[stance].min() + max(_PLANTED_SHARE * np.ptp(heights), _PLANTED_HEIGHT))
    return float(speeds[is_planted].mean())


def _sole_paths(meshes: dict[int, Floats], motion: Motion) -> tuple[Floats, float]:
    """Return the Y and Z of each bone's sole with shape (bones, 2, `_STEPS` + 1), and the model's height, in pixels."""
    if not meshes or motion.times[-1] <= 0:
        return np.empty((0, 2, _STEPS + 1)), 0.0

    times = np.linspace(0, motion.times[-1], _STEPS + 1)
    rows_y_and_z = motion.samples.deformations[1:]
    paths, top = [], 0.0
    for bone, points in meshes.items():
        rows = rows_y_and_z[:, :, bone]
        # The sole is what is lowest during the clip. At rest, a spider's leg may stick straight out.
        usual = rows[1].mean(axis=-1)
        heights = (points @ usual[:3] + usual[3]) * PIXELS_PER_BLOCK
        sole = points[heights <= heights.min() + _SOLE].mean(axis=0)
        path = np.append(sole, 1) @ rows * PIXELS_PER_BLOCK
        paths.append([np.interp(times, motion.times, coordinate) for coordinate in path])
        top = max(top, float(heights.max()))
    return np.array(paths), top
