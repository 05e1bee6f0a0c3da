"""What a block's geometry must keep to."""

from collections.abc import Iterator

import numpy as np

from ....linalg.arrays import Floats, floats
from ....report import codes
from ....report.findings import Finding

_LARGEST = 30
_BASE_BLOCK = floats([(-8, 0, -8), (8, 16, 8)])
_NOISE = 1e-3
_AXES = ("from left to right", "from bottom to top", "from front to back")


def size_findings(points: Floats, armature: str) -> Iterator[Finding]:
    """`points` are the vertices, in the file's coordinates."""
    low, high = points.min(axis=0), points.max(axis=0)
    overlaps = np.minimum(high, _BASE_BLOCK[1]) - np.maximum(low, _BASE_BLOCK[0])
    for axis, start, end, overlap in zip(_AXES, low, high, overlaps, strict=True):
        if end - start > _LARGEST + _NOISE:
            fault = f"measures {end - start:.4g} px {axis}, and the game allows {_LARGEST}"
        elif max(-start, end) > _LARGEST + _NOISE:
            fault = f"reaches {max(-start, end):.4g} px from its origin {axis}, and the game allows {_LARGEST}"
        # A flat model, such as a carpet, has no pixel to overlap with.
        elif overlap < min(1, end - start) - _NOISE:
            fault = f"must share 1 px with the block's own space {axis}"
        else:
            continue
        yield codes.BLOCK_TOO_LARGE(f'The block "{armature}" {fault}.', object=armature)


def render_method(alphas: Floats) -> str:
    """For the alpha of every texel. All materials of one block have to use the same method."""
    return "blend" if ((alphas > 0) & (alphas < 1)).any() else "alpha_test" if (alphas < 1).any() else "opaque"
