"""Gathers cuboids into the arrays that `unwrap` works on, and turns its result into UVs for their meshes."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...linalg import rotations
from ...linalg.arrays import Floats, Ints, floats
from ...model.model import Part
from .. import orientation, orientation_fast, uv
from ..cuboids import Cuboid, WholeCuboid


class UnwrapInput:
    """The cubes to unwrap, one in each row of these arrays. Their sides are named after the axes of their objects.

    `parts` has the part of each cuboid, and the cuboids must come from one call of `find_all_cuboids`. Sides and their
    corners are in the order of `uv.FACE_CORNERS`.
    """

    def __init__(self, cuboids: Sequence[Cuboid], parts: Sequence[Part], texture_size: tuple[int, int]) -> None:
        count = len(cuboids)
        self.center = np.zeros((count, 3))
        """The centres in model space."""
        self.size = np.zeros((count, 3))
        """The sizes without the inflation, in a file's axes and pixels."""
        self.inflate = np.zeros(count)
        self.has_side = np.ones((count, 6), dtype=bool)
        self.texels = np.zeros((count, 6, 4, 2))
        """The texel coordinates that each corner of each side has before unwrapping."""
        self.polygons = np.zeros((count, 6), dtype=np.int64)
        """One of the mesh's polygons on each side."""
        self._parts = parts
        # A whole box has one corner of the mesh at each corner of a side. Any other cube may have more, on its edges.
        self._whole_box_corners = np.zeros((count, 6, 4), dtype=np.int64)
        self._other_cubes: dict[int, orientation.Cube] = {}

        object_axes = rotations.nearest_rotation(floats([part.matrix[:3, :3] for part in parts]))
        whole_boxes = orientation_fast.suitable_cuboids(cuboids, parts)
        if whole_boxes:
            self._fill_whole_boxes(whole_boxes, object_axes, texture_size)
        for row, cuboid in enumerate(cuboids):
            if row not in whole_boxes:
                self._fill_row(row, orientation.orient_towards(cuboid, parts[row], object_axes[row], texture_size))

    def _fill_whole_boxes(
        self, cuboids_by_row: dict[int, WholeCuboid], object_axes: Floats, texture_size: tuple[int, int]
    ) -> None:
        rows = list(cuboids_by_row)
        cuboids = list(cuboids_by_row.values())
        parts = [self._parts[row] for row in rows]
        cubes = orientation_fast.orient_towards(cuboids, parts, object_axes[rows], texture_size)
        first_polygons = np.array([cuboid.polygons[0] for cuboid in cuboids])
        corners = cubes.corners + 4 * first_polygons[:, None, None]
        self.center[rows] = cubes.center
        self.size[rows] = cubes.size
        self.inflate[rows] = cubes.inflate
        self.texels[rows] = cubes.texels
        self.polygons[rows] = corners[..., 0] // 4
        self._whole_box_corners[rows] = corners

    def _fill_row(self, row: int, cube: orientation.Cube) -> None:
        self.center[row] = cube.cuboid.center
        self.size[row] = cube.size
        self.inflate[row] = cube.inflate
        self.has_side[row] = [name in cube.sides for name in uv.FACE_CORNERS]
        self.texels[row, self.has_side[row]] = [side.texels for side in cube.sides.values()]
        self.polygons[row, self.has_side[row]] = [side.face.rectangle.polygons[0] for side in cube.sides.values()]
        self._other_cubes[row] = cube

    def new_uvs(
        self, rectangles: Floats, texture_size: tuple[int, int]
    ) -> Iterator[tuple[int, Ints | list[int], Floats]]:
        """Yield a cube's row, some corners of its mesh, and their new UVs in Blender. A row may come several times.

        `rectangles` has shape (cubes, 6, 4), with the new left, top, width and height of each side in texels.
        """
        new_uvs = uv.to_blender(uv.corners_of(rectangles), texture_size)
        for row, part in enumerate(self._parts):
            if row in self._other_cubes:
                for name, side in self._other_cubes[row].sides.items():
                    corners, uvs = side.interpolate_uvs(part.mesh, new_uvs[row, uv.SIDE_NUMBERS[name]])
                    yield row, corners, uvs
            else:
                yield row, self._whole_box_corners[row], new_uvs[row]
