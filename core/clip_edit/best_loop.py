"""Finds the stretch of a clip that repeats best."""

import numpy as np

from ..linalg.arrays import Floats, floats, lengths

_SHORTEST_SECONDS = 0.4
_LONGEST_SECONDS = 5.0
_SECONDS_OF_SPEED = 0.1
"""A difference in speed counts as much as the distance that it makes in this time."""
_LEAST_GAP = 0.03
"""As a share of the clip's whole motion. Without it, standing still would be the best loop."""
_COST_OF_A_SECOND = 0.1
"""Of two loops that close equally well, the shorter wins."""


def best_loop(points: Floats, fps: float) -> tuple[int, int] | None:
    """Return the first and the last frame of the loop, or None if the clip is too short or does not move.

    `points` has some places on the body in each frame, with shape (frames, points, 3), without the body's travel.
    """
    places = points.reshape(len(points), -1)
    places = places - places.mean(axis=0)
    spread = float(np.sqrt((places**2).sum(axis=1).mean()))
    spans = range(max(round(_SHORTEST_SECONDS * fps), 2), min(round(_LONGEST_SECONDS * fps), len(places) - 1) + 1)
    if spread < 1e-6 or not spans:
        return None
    states = np.hstack([places, floats(np.gradient(places, axis=0)) * fps * _SECONDS_OF_SPEED])
    sums, squares = (np.cumsum(np.insert(each, 0, 0, axis=0), axis=0) for each in (places, (places**2).sum(axis=1)))
    best = []
    for span in spans:
        gaps = lengths(states[span:] - states[:-span])
        means = (sums[span:-1] - sums[: -span - 1]) / span
        motion = np.sqrt(np.maximum((squares[span:-1] - squares[: -span - 1]) / span - (means**2).sum(axis=1), 1e-12))
        costs = (gaps + _LEAST_GAP * spread) / motion * (1 + _COST_OF_A_SECOND * span / fps)
        best.append((float(costs.min()), int(costs.argmin()), span))
    _, first, span = min(best)
    return first, first + span
