"""Describes how the sides of a cube lie on the texture: each on a rectangle of its own, or unfolded as a box UV.

Texel coordinates count from the top left of the texture. Sizes of cubes are in a file's axes and pixels. Wherever an
array has an axis for the six sides, or for the four corners of a side, they are in the order of `FACE_CORNERS`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..linalg.arrays import Flags, Floats, floats
from . import minecraft_space

TEXEL_TOLERANCE = 0.008
"""How many texels a UV may be off and still count as exact."""
THINNEST_SIDE = 1e-6
"""A side that is narrower than this many pixels has no area."""

FACE_CORNERS: dict[str, tuple[tuple[int, int, int], ...]] = {
    "north": ((0, 1, 0), (1, 1, 0), (1, 0, 0), (0, 0, 0)),
    "east": ((0, 1, 1), (0, 1, 0), (0, 0, 0), (0, 0, 1)),
    "south": ((1, 1, 1), (0, 1, 1), (0, 0, 1), (1, 0, 1)),
    "west": ((1, 1, 0), (1, 1, 1), (1, 0, 1), (1, 0, 0)),
    "up": ((0, 1, 1), (1, 1, 1), (1, 1, 0), (0, 1, 0)),
    "down": ((0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)),
}
"""The four corners of each side. On each of a file's axes, 0 is at the cube's origin and 1 is opposite.

They go clockwise seen from outside, from the corner that shows the start of the side's rectangle.
"""
FACE_TRIANGLES = [[0, 2, 1], [0, 3, 2]]
"""The two triangles of a side, as indices of its corners. They go counter-clockwise in Blender's axes."""
FACE_SIDES = {(2, -1): "north", (0, -1): "east", (2, 1): "south", (0, 1): "west", (1, 1): "up", (1, -1): "down"}
"""The name of each side, by the file's axis that it faces along and its direction on that axis."""
SIDE_NUMBERS = {side: number for number, side in enumerate(FACE_CORNERS)}
_AXIS_BY_SIDE = {side: axis for (axis, _), side in FACE_SIDES.items()}
SIDE_AXES = [_AXIS_BY_SIDE[side] for side in FACE_CORNERS]
"""The file's axis that each side faces along."""
MIRRORED_SIDES = [SIDE_NUMBERS[side] for side in ("north", "west", "south", "east", "up", "down")]
"""For each side, the number of the side that it becomes in a mirror image along X."""

_UNIT_SQUARE = floats([(0, 0), (1, 0), (1, 1), (0, 1)])


def _plain_and_mirrored_box(width: int, height: int, depth: int) -> list[list[tuple[int, int, int, int]]]:
    """Return the left, top, width and height of each side in a box UV, and then in a mirrored one."""
    plain = [
        (depth, depth, width, height),
        (0, depth, depth, height),
        (2 * depth + width, depth, width, height),
        (depth + width, depth, depth, height),
        (depth, 0, width, depth),
        (depth + width, depth, width, -depth),
    ]
    mirrored = []
    for side in MIRRORED_SIDES:
        left, top, side_width, side_height = plain[side]
        mirrored.append((left + side_width, top, -side_width, side_height))
    return [plain, mirrored]


_SIZE_TO_BOX = floats([_plain_and_mirrored_box(*size) for size in np.eye(3)]).reshape(3, -1)
"""A box UV is linear in the cube's size, so this matrix gives both forms for any number of cubes in one product."""


@dataclass(frozen=True, eq=False)
class FaceUV:
    """The rectangle of the texture that one side of a cube shows, in texels. A negative size flips the picture."""

    start: Floats
    size: Floats
    rotation: int = 0
    """How far the picture is rotated clockwise on the side: 0, 90, 180 or 270 degrees."""

    @property
    def corners(self) -> Floats:
        """Return the texel coordinates at the side's corners, with shape (4, 2)."""
        corners = self.start + _UNIT_SQUARE * self.size
        if self.rotation:
            return np.roll(corners, self.rotation // 90, axis=0)
        return corners


@cache
def unit_cube(sides: tuple[str, ...]) -> tuple[Floats, list[list[int]]]:
    """Return the vertices in Blender's axes, and the faces, of these sides of the cube from 0 to 1."""
    # Swapping two axes mirrors the cube, so each side's corners are reversed to keep it facing outwards.
    corners_by_side = [FACE_CORNERS[side][::-1] for side in sides]
    vertices = sorted({corner for corners in corners_by_side for corner in corners})
    faces = [[vertices.index(corner) for corner in corners] for corners in corners_by_side]
    return minecraft_space.swap_yz(floats(vertices).reshape(-1, 3)), faces


def to_texels(uvs: Floats, texture_size: tuple[int, int]) -> Floats:
    """Return texel coordinates for Blender's UVs, which run from 0 to 1 with v upwards. Both have shape (..., 2)."""
    return (uvs * floats([1, -1]) + floats([0, 1])) * floats(texture_size)


def to_blender(texels: Floats, texture_size: tuple[int, int]) -> Floats:
    """Return Blender's UVs for texel coordinates. Both have shape (..., 2)."""
    return texels / floats(texture_size) * floats([1, -1]) + floats([0, 1])


def nearest_rectangle(corners: Floats, rotation: int = 0) -> FaceUV:
    """Return the rectangle with this rotation that comes nearest to the texel coordinates at a side's four corners."""
    if rotation:
        corners = np.roll(corners, -rotation // 90, axis=0)
    top_left, top_right, bottom_right, bottom_left = corners
    start = floats([top_left[0] + bottom_left[0], top_left[1] + top_right[1]]) / 2
    end = floats([top_right[0] + bottom_right[0], bottom_right[1] + bottom_left[1]]) / 2
    return FaceUV(start, end - start, rotation)


def exact_rectangle(corners: Floats) -> FaceUV | None:
    """Return the rectangle that has these four corners, or None if there is none. It is rotated only if it must be."""
    upright = nearest_rectangle(corners)
    if _matches(upright.corners, corners):
        return upright
    rotated = nearest_rectangle(corners, 90)
    if not _matches(rotated.corners, corners):
        return None
    if (rotated.size < 0).all():
        # A flip along both axes is a half turn.
        return nearest_rectangle(corners, 270)
    return rotated


def corners_of(rectangles: Floats) -> Floats:
    """Return the corners, with shape (..., 4, 2), of unrotated rectangles that are rows of left, top, width, height."""
    return np.asarray(rectangles[..., None, :2] + _UNIT_SQUARE * rectangles[..., None, 2:])


def corners_of_faces(faces: Sequence[FaceUV]) -> Floats:
    """Return `FaceUV.corners` for many faces at once, with shape (faces, 4, 2)."""
    corners = corners_of(floats([(face.start, face.size) for face in faces]).reshape(-1, 4))
    quarter_turns = np.array([face.rotation // 90 for face in faces], dtype=np.int64)
    order = (np.arange(4) - quarter_turns[:, None]) % 4
    return np.take_along_axis(corners, order[..., None], axis=1)


def box_uv_sizes(sizes: Floats) -> Floats:
    """Return the sizes that the game lays out a box UV with, which are the cubes' sizes rounded down."""
    return np.floor(sizes + 1e-7)


def box_rectangles(sizes: Floats, mirror: Flags | bool = False, rounds: bool = True) -> Floats:
    """Return the left, top, width and height of each side in box UVs that start at (0, 0).

    `sizes` has shape (..., 3), and the result has shape (..., 6, 4). `mirror` is one flag, or one for each cube.
    Without `rounds`, the sizes are not rounded down.
    """
    both_forms = ((box_uv_sizes(sizes) if rounds else sizes) @ _SIZE_TO_BOX).reshape(*sizes.shape[:-1], 2, 6, 4)
    return np.where(np.asarray(mirror)[..., None, None], both_forms[..., 1, :, :], both_forms[..., 0, :, :])


def box_layout(size: Floats, mirror: bool = False, start: Sequence[float] = (0, 0)) -> dict[str, FaceUV]:
    """Return the rectangle of each side, by name, in the box UV of one cube."""
    rectangles = box_rectangles(size, mirror)
    faces = map(FaceUV, rectangles[:, :2] + start, rectangles[:, 2:])
    return dict(zip(FACE_CORNERS, faces, strict=True))


def as_box_uv(corners_by_side: dict[str, Floats], size: Floats) -> tuple[Floats, bool] | None:
    """Return the start of the box UV that gives the sides these texel coordinates, and whether it is mirrored.

    The result is None if no box UV does.
    """
    for mirror in (False, True):
        layout = box_layout(size, mirror)
        offsets = np.concatenate([corners - layout[side].corners for side, corners in corners_by_side.items()])
        start = (offsets.min(axis=0) + offsets.max(axis=0)) / 2
        if _matches(offsets, start):
            return start, mirror
    return None


def sides_with_area(sizes: Floats) -> Flags:
    """Return whether each side has an area, with shape (..., 6), for cubes that are drawn at these sizes."""
    other_axes = [[1, 2], [0, 2], [0, 1]]
    shorter_edge_by_axis = np.abs(sizes[..., other_axes]).min(axis=-1)
    return np.asarray(shorter_edge_by_axis[..., SIDE_AXES] >= THINNEST_SIDE)


def _matches(first: Floats, second: Floats) -> bool:
    return bool(np.abs(first - second).max() <= TEXEL_TOLERANCE)
