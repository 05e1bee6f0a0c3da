"""The rules that the game has for the model of a block: its size, and one render method for all its textures."""

from collections.abc import Iterator

import numpy as np

from ....linalg.arrays import Floats, floats
from ....model.paint import Alpha
from ....report import codes
from ....report.findings import Finding

_LIMIT = 30
"""The pixels that a block's model may measure along an axis, and also reach from its origin."""
_BLOCK_LOW = floats([-8, 0, -8])
_BLOCK_HIGH = floats([8, 16, 8])
_NOISE = 1e-3
_BLENDER_AXES = "XZY"
"""Blender's name for each of the file's axes."""


def size_findings(points: Floats, armature: str) -> Iterator[Finding]:
    """Yield an error for each axis on which a block breaks a limit. `points` are (vertices, 3), as in the file."""
    low = points.min(axis=0)
    high = points.max(axis=0)
    overlaps = np.minimum(high, _BLOCK_HIGH) - np.maximum(low, _BLOCK_LOW)
    for axis, start, end, overlap in zip(_BLENDER_AXES, low, high, overlaps, strict=True):
        size = end - start
        reach = max(-start, end)
        # A flat model, such as a carpet, has no whole pixel to share with the block.
        least_overlap = min(1, size)
        if size > _LIMIT + _NOISE:
            template = 'The block "{armature}" measures {size} px along the {axis} axis, but the game allows {limit}.'
        elif reach > _LIMIT + _NOISE:
            template = (
                'The block "{armature}" reaches {reach} px from its origin along the {axis} axis, '
                "but the game allows {limit}."
            )
        elif overlap < least_overlap - _NOISE:
            template = (
                'The block "{armature}" lies outside the 16 px cube in which it is placed. '
                "The game needs the two to share 1 px along the {axis} axis."
            )
        else:
            continue
        args = {"armature": armature, "axis": axis, "size": f"{size:.4g}", "reach": f"{reach:.4g}", "limit": _LIMIT}
        yield codes.BLOCK_TOO_LARGE(template, args=args, object=armature)


def render_method(alpha: Alpha) -> str:
    """Return the `render_method` for a block that shows these kinds of texel. All its materials must use the same."""
    if Alpha.BLENDED in alpha:
        return "blend"
    if Alpha.CLEAR in alpha:
        return "alpha_test"
    return "opaque"
