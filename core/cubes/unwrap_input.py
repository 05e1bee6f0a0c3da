"""Cuboids as the unwrapping sees them, and the UVs that it gives back to their meshes."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..linalg import rotations
from ..linalg.arrays import Floats, Ints, floats
from ..model.model import Part
from . import orientation, orientation_fast, uv
from .cuboids import Cuboid


class Canvases:
    """By cube, and by side in the order of `uv.FACE_CORNERS`. Sizes are in the file's units and order."""

    def __init__(self, cuboids: Sequence[Cuboid], parts: Sequence[Part], texture_size: tuple[int, int]) -> None:
        """Whole cuboids must be of one batch."""
        count, self._parts = len(cuboids), parts
        self.center, self.size, self.inflate = np.zeros((count, 3)), np.zeros((count, 3)), np.zeros(count)
        self.texels, self.has_side = np.zeros((count, 6, 4, 2)), np.ones((count, 6), dtype=bool)
        self.polygons = np.zeros((count, 6), dtype=np.int64)
        """One of each side's."""
        self._corners = np.zeros((count, 6, 4), dtype=np.int64)
        self._searched: dict[int, orientation.Cube] = {}
        towards = rotations.nearest_rotation(floats([part.matrix[:3, :3] for part in parts]))

        whole = orientation_fast.among(cuboids, parts)
        if rows := list(whole):
            found = orientation_fast.named(
                list(whole.values()), [parts[row] for row in rows], towards[rows], texture_size
            )
            self.center[rows], self.size[rows], self.inflate[rows] = found.center, found.size, found.inflate
            firsts = np.array([each.polygons[0] for each in whole.values()])
            self.texels[rows], self._corners[rows] = found.texels, found.corners + 4 * firsts[:, None, None]
            self.polygons = self._corners[..., 0] // 4
        for row in sorted(set(range(count)) - whole.keys()):
            self._searched[row] = cube = orientation.straightest_along(
                cuboids[row], parts[row], towards[row], texture_size
            )
            self.center[row], self.size[row], self.inflate[row] = cube.cuboid.center, cube.size, cube.inflate
            self.has_side[row] = [name in cube.sides for name in uv.FACE_CORNERS]
            self.texels[row, self.has_side[row]] = [side.texels for side in cube.sides.values()]
            self.polygons[row, self.has_side[row]] = [side.face.rectangle.polygons[0] for side in cube.sides.values()]

    def uvs(self, rectangles: Floats, texture_size: tuple[int, int]) -> Iterator[tuple[int, Ints | list[int], Floats]]:
        """A cube's row, corners of its mesh, and their UVs once its sides are at `rectangles`."""
        placed = uv.to_blender(uv.corners_of(rectangles), texture_size)
        for row, part in enumerate(self._parts):
            if cube := self._searched.get(row):
                for name, side in cube.sides.items():
                    yield row, *side.spread(part.mesh, placed[row, uv.SIDE_NUMBERS[name]])
            else:
                yield row, self._corners[row], placed[row]
