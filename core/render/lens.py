"""The perspective of a view through somebody's eyes."""

from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Floats, floats

_NEAREST = 0.025
"""Nothing nearer to the eye than this many blocks is drawn."""


@dataclass(frozen=True, eq=False)
class Lens:
    """Where an eye is, and how much it sees."""

    eye: Floats
    """The point in Blender's axes and in blocks."""
    vertical_degrees: float
    aspect: float
    """The picture's width divided by its height."""

    def projected(self, in_view: Floats, height: int) -> Floats:
        """Return points in the axes of the view as pixels from the centre of a picture of this height.

        The third coordinate is inverse to the distance, so that it is linear across a triangle in the picture.
        """
        focal_length = height / 2 / np.tan(np.radians(self.vertical_degrees) / 2)
        nearness = focal_length / -in_view[..., 2:]
        return np.concatenate([in_view[..., :2] * nearness, nearness], axis=-1)


def in_front(in_view: Floats, uvs: Floats) -> tuple[Floats, Floats]:
    """Return the corners and the UVs of those parts of some triangles that lie in front of the eye.

    `in_view` has shape (triangles, 3, 3), measured from the eye, which looks along -Z.
    """
    corners = np.concatenate([in_view, uvs], axis=-1)
    clearances = -in_view[..., 2] - _NEAREST
    counts = (clearances >= 0).sum(axis=1)
    pieces = []
    for index in np.flatnonzero((counts == 1) | (counts == 2)):
        outline = []
        for start, end in ((0, 1), (1, 2), (2, 0)):
            (first, second), (before, after) = corners[index, [start, end]], clearances[index, [start, end]]
            if before >= 0:
                outline.append(first)
            if (before >= 0) != (after >= 0):
                outline.append(first + (second - first) * before / (before - after))
        pieces += [[outline[0], outline[corner], outline[corner + 1]] for corner in range(1, len(outline) - 1)]
    kept = np.concatenate([corners[counts == 3], floats(pieces).reshape(-1, 3, 5)])
    return kept[..., :3], kept[..., 3:]
