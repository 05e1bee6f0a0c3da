"""Many cuboids at once, in a model file's space: +X east, +Y up, +Z south, and a block from 0 to 16."""

from dataclasses import dataclass, fields, replace
from functools import cache

import numpy as np

from ...cubes import minecraft_space, uv
from ...linalg import rotations
from ...linalg.arrays import PIXELS_PER_BLOCK, Flags, Floats, Ints, affine, floats, lengths, normalized, transposed

SIDES = tuple(uv.FACE_CORNERS)
NO_FACE = -1
MIDDLE = 8.0
LOWEST, HIGHEST = -16, 32
"""The range of every coordinate of an element before it is turned."""
AXES = floats([[-1, 0, 0], [0, 0, 1], [0, 1, 0]])
"""The rotation between Blender's axes and a file's, in either direction."""
FROM_BLENDER = affine(AXES * PIXELS_PER_BLOCK, floats([MIDDLE, 0, MIDDLE]))
TO_BLENDER = floats(np.linalg.inv(FROM_BLENDER))
BEDROCKS_CORNERS = np.array([np.roll(range(4), 2 if side in ("up", "down") else 0) for side in SIDES])
"""For each corner of each side, its index in the other of the two editions. They differ at the top and the bottom."""
CORNER_SIGNS = np.take_along_axis(floats(list(uv.FACE_CORNERS.values())), BEDROCKS_CORNERS[..., None], 1) * 2 - 1
CORNER_SIGNS *= (-1, 1, 1)
"""The corners of each side with shape (6, 4, 3), from the one that shows the start of its UVs. 1 is at "to"."""
NORMALS = CORNER_SIGNS.mean(axis=1)
_ANGLE_SIGNS = floats([-1, -1, 1])
_THINNEST = 1e-4
_RIGHT_ANGLE = 1e-4


@dataclass(frozen=True, eq=False)
class Boxes:
    """Each array has a row for each box."""

    centres: Floats
    axes: Floats
    """The rotation matrices."""
    sizes: Floats
    """They are negative where "from" lies beyond "to"."""
    pivots: Floats
    uvs: Floats
    """From 0 to 1 and from the top left, with shape (boxes, 6, 4, 2)."""
    faces: Ints
    """For each side, an index into whatever the caller knows about the faces, or `NO_FACE`."""

    def __len__(self) -> int:
        return len(self.centres)

    def only(self, rows: Ints | Flags) -> "Boxes":
        """Return some of the boxes."""
        return Boxes(*(getattr(self, each.name)[rows] for each in fields(self)))

    def corners(self) -> Floats:
        """Return the corners of all sides, with shape (boxes, 6, 4, 3)."""
        offsets = CORNER_SIGNS.reshape(24, 3) * self.sizes[:, None] / 2
        return floats(self.centres[:, None] + offsets @ transposed(self.axes)).reshape(-1, 6, 4, 3)

    def is_drawn(self) -> Flags:
        """Return for each side whether it has a face with an area."""
        is_flat = np.abs(self.sizes) < _THINNEST
        return np.asarray((self.faces != NO_FACE) & ~(is_flat[:, None] & (NORMALS == 0)).any(axis=2))

    def straightened(self) -> "Boxes":
        """Return the same boxes, each in that one of its 24 orientations which is turned least."""
        turns, old_corners = _orientations()
        chosen = np.einsum("nij,kji->nk", self.axes, turns).round(5).argmax(axis=1)
        rows, corners = np.arange(len(self))[:, None, None], old_corners[chosen]
        return replace(
            self,
            axes=self.axes @ turns[chosen],
            sizes=(self.sizes[:, None] @ np.abs(turns[chosen]))[:, 0],
            uvs=self.uvs.reshape(-1, 24, 2)[rows, corners],
            faces=self.faces[rows[..., 0], corners[..., 0] // 4],
        )

    def moved(self, matrices: Floats) -> tuple["Boxes", Flags]:
        """Return the boxes, each moved by its matrix, and which of them the matrix would have sheared."""
        edges = transposed(matrices[:, :3, :3] @ self.axes)
        # A rotation cannot mirror, so a negative size does that.
        factors = lengths(edges) * np.where(rotations.determinants(edges)[:, None] < 0, (-1, 1, 1), 1)
        directions = transposed(normalized(edges) * np.sign(factors)[..., None])
        axes = rotations.nearest_rotation(directions)
        centres, pivots = (
            (matrices[:, :3, :3] @ points[..., None])[..., 0] + matrices[:, :3, 3]
            for points in (self.centres, self.pivots)
        )
        is_sheared = np.abs(axes - directions).max(axis=(1, 2)) > _RIGHT_ANGLE
        return replace(self, centres=centres, pivots=pivots, axes=axes, sizes=self.sizes * factors), is_sheared


@cache
def _orientations() -> tuple[Floats, Ints]:
    """Return the 24 rotations of a cube, with the identity first, and which of the 24 old corners each new one is."""
    turns = floats(sorted(rotations.CUBE_ROTATIONS, key=lambda turn: -np.trace(turn)))
    places = (CORNER_SIGNS + NORMALS[:, None]).reshape(24, 3)
    return turns, (places @ transposed(turns) @ places.T).argmax(axis=2).reshape(24, 6, 4)


def to_matrix(angles: Floats) -> Floats:
    """Return the rotations of an element's x, y and z in degrees, of which x acts first."""
    return floats(AXES @ minecraft_space.to_matrix(angles * _ANGLE_SIGNS) @ AXES)


def to_angles(matrices: Floats) -> Floats:
    """Undo `to_matrix`."""
    return floats(minecraft_space.to_angles(AXES @ matrices @ AXES) * _ANGLE_SIGNS)
