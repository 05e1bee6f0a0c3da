"""The box outside which the game stops drawing a model."""

import itertools
import math

import numpy as np

from ....files.json_node import Node
from ....files.json_read import NOWHERE, Json
from ....linalg.arrays import Floats, floats, rounded
from ....motion.samples import Samples
from ....motion.skeleton import Skeleton
from ....report.findings import BlockrigError

FIELDS = ("visible_bounds_width", "visible_bounds_height", "visible_bounds_offset")
_MARGIN = 0.5


def reach_of(points: Floats) -> Floats:
    """In blocks from the origin: sideways, down and up."""
    points = points.reshape(-1, 3)
    return floats([np.abs(points[:, :2]).max(initial=0), -points[:, 2].min(initial=0), points[:, 2].max(initial=0)])


def reach_in_motion(skeleton: Skeleton, samples: Samples) -> Floats:
    """Goes by the box around each bone's points."""
    limits = floats([(joint.points.min(axis=0), joint.points.max(axis=0)) for joint in skeleton.joints])
    corners = limits[:, list(itertools.product((0, 1), repeat=3)), [0, 1, 2]]
    moves = samples.deformations.take(skeleton.bones, axis=2).swapaxes(1, 2)
    moved = corners @ moves[:, :, :3] + moves[:, :, 3:]
    return reach_of(floats([moved.min(axis=(1, 2, 3)), moved.max(axis=(1, 2, 3))]))


def fields_for(reach: Floats) -> Json:
    """With half a block to spare, for what the game blends and adds."""
    return _fields(floats([math.ceil(2 * round(each, 4)) / 2 + _MARGIN for each in reach.tolist()]))


def widest(ours: Json, theirs: Json) -> Json:
    """Bounds that were widened by hand, or for a clip that is not exported this time, are worth keeping."""
    try:
        reaches = floats([_reach(ours), _reach(theirs)])
    except BlockrigError:
        return {}
    return {key: theirs[key] for key in FIELDS} if (reaches[1] >= reaches[0]).all() else _fields(reaches.max(axis=0))


def _reach(description: Json) -> list[float]:
    across, up, offset = (Node(description, NOWHERE)[key] for key in FIELDS)
    width, height, middle = across.number(), up.number(), offset.numbers(3)[1]
    return [width / 2, height / 2 - middle, height / 2 + middle]


def _fields(reach: Floats) -> Json:
    radius, bottom, top = reach.tolist()
    values = (2 * radius, top + bottom, [0, (top - bottom) / 2, 0])
    return {key: rounded(value, 3) for key, value in zip(FIELDS, values, strict=True)}
