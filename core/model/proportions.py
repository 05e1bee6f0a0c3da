"""Finds a model whose size or place is absurd for the game, which is usually a matter of units."""

from collections.abc import Collection, Iterator

import numpy as np

from ..linalg.arrays import PIXELS_PER_BLOCK, floats, lengths
from ..report import codes
from ..report.findings import Finding
from .model import Model

_TALLEST = 20.0
_LONGEST = 64.0
_SMALLEST = 0.9 / PIXELS_PER_BLOCK
_FARTHEST = 32.0
"""These four are in blocks. The last is the distance from the origin to the nearest point of the model's box."""


def size_findings(model: Model, kept: Collection[int]) -> Iterator[Finding]:
    """Yield a warning if the model is huge, tiny or far from its origin. Without a mesh, the bones `kept` count."""
    if model.parts:
        points = np.concatenate([part.mesh.positions for part in model.parts])
    else:
        points = floats([end for index in kept for end in (model.bones[index].head, model.bones[index].tail)])
    if not len(points):
        return
    # numpy is fastest along the last axis.
    coordinates = np.ascontiguousarray(points.T)
    low, high = coordinates.min(axis=1), coordinates.max(axis=1)
    height, size = float(high[2] - low[2]), float((high - low).max())
    distance = float(lengths(np.clip(0, low, high)))

    remedy = None
    if height > _TALLEST:
        template = '"{armature}" will be {height} blocks tall in the game, where a player is under 2.'
    elif size > _LONGEST:
        template = '"{armature}" will be {size} blocks long in the game, where a player is under 2 tall.'
    elif size < _SMALLEST:
        template = '"{armature}" will be only {size} blocks across in the game, which is less than a pixel.'
    elif distance > _FARTHEST:
        template = '"{armature}" is {distance} blocks from its origin, so the game will show it that far away.'
        remedy = "Move the model to the armature's origin, or untick World Origin in the Model panel."
    else:
        return
    args = {"armature": model.armature, "height": _text(height), "size": _text(size), "distance": _text(distance)}
    yield codes.ODD_SIZE(template, args=args, remedy=remedy, object=model.armature)


def _text(blocks: float) -> str:
    return f"{blocks:.0f}" if blocks >= 1 else f"{blocks:.2g}"
