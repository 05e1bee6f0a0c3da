"""Works out a geometry's visible bounds. The game stops drawing a model when that box is off screen.

A reach is an array of three distances from the origin in blocks: sideways along either horizontal axis, down, and up.
"""

import itertools
import math

import numpy as np

from ....files.json_node import Node
from ....files.json_read import NOWHERE, Json
from ....linalg.arrays import Floats, floats, rounded
from ....motion.samples import Samples
from ....motion.skeleton import Skeleton
from ....report.findings import BlockrigError

_FIELDS = ("visible_bounds_width", "visible_bounds_height", "visible_bounds_offset")
_MARGIN = 0.5
"""The blocks to spare on every side, for the clips that the game blends or adds together."""
_BOX_CORNERS = list(itertools.product((0, 1), repeat=3))


def reach_of(points: Floats) -> Floats:
    """Return the reach of points of shape (..., 3) in Blender's axes. It always includes the origin."""
    points = points.reshape(-1, 3)
    sideways = np.abs(points[:, :2]).max(initial=0)
    heights = points[:, 2]
    return floats([sideways, -heights.min(initial=0), heights.max(initial=0)])


def reach_in_motion(skeleton: Skeleton, samples: Samples) -> Floats:
    """Return the reach of the model over all sampled poses, going by a box around the points of each joint."""
    boxes = floats([(joint.points.min(axis=0), joint.points.max(axis=0)) for joint in skeleton.joints])
    corners = boxes[:, _BOX_CORNERS, [0, 1, 2]]
    # The shapes are (joints, 8, 3) for `corners`, (3, joints, 4, samples) here, and (3, joints, 8, samples) below.
    deformations = samples.deformations.take(skeleton.bones, axis=2).swapaxes(1, 2)
    moved = corners @ deformations[:, :, :3] + deformations[:, :, 3:]
    return reach_of(floats([moved.min(axis=(1, 2, 3)), moved.max(axis=(1, 2, 3))]))


def fields_for(reach: Floats) -> Json:
    """Return the `visible_bounds_*` fields for a reach, rounded up to half blocks and with half a block to spare."""
    # Rounding to four decimals first keeps 32-bit noise from costing another half block.
    half_blocks = [math.ceil(2 * round(distance, 4)) for distance in reach.tolist()]
    return _as_fields(floats(half_blocks) / 2 + _MARGIN)


def enclosing_fields(ours: Json, theirs: Json) -> Json:
    """Return the `visible_bounds_*` fields that enclose the bounds of two descriptions, or {} if one has none.

    That keeps bounds which were widened by hand, or for a clip that is not exported this time. If `theirs` enclose
    `ours`, their numbers stay exactly as they are spelled.
    """
    try:
        our_reach = _read_reach(ours)
        their_reach = _read_reach(theirs)
    except BlockrigError:
        return {}
    if (their_reach >= our_reach).all():
        return {key: theirs[key] for key in _FIELDS}
    return _as_fields(np.maximum(our_reach, their_reach))


def _read_reach(description: Json) -> Floats:
    node = Node(description, NOWHERE)
    width = node["visible_bounds_width"].number()
    height = node["visible_bounds_height"].number()
    middle = node["visible_bounds_offset"].numbers(3)[1]
    return floats([width / 2, height / 2 - middle, height / 2 + middle])


def _as_fields(reach: Floats) -> Json:
    sideways, down, up = reach.tolist()
    return {
        "visible_bounds_width": rounded(2 * sideways, 3),
        "visible_bounds_height": rounded(up + down, 3),
        "visible_bounds_offset": rounded([0, (up - down) / 2, 0], 3),
    }
