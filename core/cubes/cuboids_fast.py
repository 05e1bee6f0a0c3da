"""Finds whole boxes, thousands at once.

A whole box is what Blender's Add Cube makes: six consecutive quads that point outwards, on eight vertices of their own.
For a mesh of nothing but whole boxes, this module gives the same cuboids as the general search in `cuboids`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..linalg.arrays import Flags, Floats, Ints, cross, dots, lengths, normalized, transposed
from ..model.model import Mesh
from .rectangles import CORNER_TOLERANCE, mean_edges

_THINNEST = 8 * CORNER_TOLERANCE
"""A thinner box might count as flat, which is for the general search to decide."""
_NORMAL_TOLERANCE = 0.01


@dataclass(frozen=True, eq=False)
class WholeBoxes:
    """Many boxes, one in each row of these arrays. Faces and their corners are in the mesh's order."""

    center: Floats
    """The centres in model space, with shape (boxes, 3)."""
    axes: Floats
    """Rotation matrices with the axes as columns, with shape (boxes, 3, 3)."""
    size: Floats
    """The lengths along those axes in blocks, with shape (boxes, 3)."""
    signs: Floats
    """The corner of the box at each corner of each face, as -1 or 1 on each axis, with shape (boxes, 6, 4, 3)."""
    uvs: Floats
    """Blender's UVs, with shape (boxes, 6, 4, 2). They are 0 for a mesh that has none."""
    first_polygon: Ints
    """The index of each box's first polygon in its own mesh."""


def find_whole_boxes(meshes: Sequence[Mesh]) -> tuple[WholeBoxes, list[range | None]]:
    """Return the boxes of all the meshes, and for each mesh the rows of its boxes.

    A mesh that holds anything but whole boxes gets None. Rows that are listed for no mesh mean nothing.
    """
    counts = np.array([_possible_box_count(mesh) for mesh in meshes], dtype=np.int64)
    candidates = [mesh for mesh, count in zip(meshes, counts.tolist(), strict=True) if count]
    first_rows = np.cumsum(counts) - counts
    mesh_of_row = np.repeat(np.arange(len(meshes)), counts)

    # Join the meshes into one. The empty arrays give the shapes if there is no candidate.
    positions = np.concatenate([np.empty((0, 3)), *(mesh.positions for mesh in candidates)])
    uvs = np.concatenate([np.empty((0, 2)), *map(_uvs_or_zeros, candidates)])
    vertices = np.concatenate([np.empty(0, np.int64), *(mesh.corners for mesh in candidates)]).reshape(-1, 24)
    vertices = vertices + 8 * first_rows[mesh_of_row, None]

    center, axes, size, signs, is_box = _fit_boxes(positions.take(vertices, axis=0).reshape(-1, 6, 4, 3))
    is_box &= _has_own_eight_vertices(vertices)
    first_polygon = 6 * (np.arange(len(mesh_of_row)) - first_rows[mesh_of_row])
    boxes = WholeBoxes(center, axes, size, signs, uvs.reshape(-1, 6, 4, 2), first_polygon)

    failures = np.bincount(mesh_of_row[~is_box], minlength=len(meshes))
    is_all_boxes = (counts > 0) & (failures == 0)
    spans = zip(first_rows.tolist(), counts.tolist(), is_all_boxes.tolist(), strict=True)
    return boxes, [range(first, first + count) if is_whole else None for first, count, is_whole in spans]


def _possible_box_count(mesh: Mesh) -> int:
    """Return how many whole boxes the numbers of the mesh's quads and vertices would suit, or 0 if they suit none."""
    count, extra_polygons = divmod(len(mesh.starts) - 1, 6)
    if extra_polygons or len(mesh.positions) != 8 * count or len(mesh.corners) != 24 * count:
        return 0
    return count if mesh.starts.tolist() == _starts_of_quads(6 * count) else 0


@lru_cache(maxsize=1)
def _starts_of_quads(count: int) -> list[int]:
    return list(range(0, 4 * count + 1, 4))


def _uvs_or_zeros(mesh: Mesh) -> Floats:
    return np.zeros((len(mesh.corners), 2)) if mesh.uvs is None else mesh.uvs


def _has_own_eight_vertices(vertices: Ints) -> Flags:
    """Return whether each row of 24 vertices has eight distinct ones, three times each, that are in no other row."""
    triples = np.sort(vertices, axis=1).reshape(-1, 8, 3)
    uses = np.bincount(vertices.ravel(), minlength=8 * len(vertices))
    return np.asarray((triples[..., 0] == triples[..., 2]).all(axis=1) & (uses[triples[..., 0]] == 3).all(axis=1))


def _fit_boxes(points: Floats) -> tuple[Floats, Floats, Floats, Floats, Flags]:
    """Fit a box to each six quads in `points`, of shape (boxes, 6, 4, 3).

    Return the `center`, `axes`, `size` and `signs` of `WholeBoxes`, and whether the quads are the sides of that box.
    """
    a, b, c, d = (points[:, :, corner] for corner in range(4))
    across, up = mean_edges(a, b, c, d)
    normals = cross(across, up)

    # As in the general search, the largest face gives the axes, with X along its longer edge and Z along its normal.
    rows = np.arange(len(points))
    largest = lengths(normals).round(7).argmax(axis=1)
    across = across[rows, largest]
    up = up[rows, largest]
    is_tall = (lengths(up) > lengths(across))[:, None]
    across, up = np.where(is_tall, up, across), np.where(is_tall, -across, up)
    x = normalized(across)
    y = normalized(up - x * dots(up, x)[:, None])
    axes = np.stack([x, y, cross(x, y)], axis=-1)

    face_center = (a + b + c + d)[rows, largest] / 4
    local = (points.reshape(-1, 24, 3) - face_center[:, None]) @ axes
    depth = -local[..., 2].min(axis=1)
    local[..., 2] += depth[:, None] / 2
    center = face_center - axes[..., 2] * depth[:, None] / 2
    size = np.column_stack([dots(across, x), dots(up, y), depth])

    signs = 1.0 - 2.0 * (local < 0)
    is_on_corners = np.abs(np.abs(local) - size[:, None] / 2).reshape(-1, 72).max(axis=1) <= CORNER_TOLERANCE / 2
    signs = signs.reshape(-1, 6, 4, 3)
    is_box = is_on_corners & (size.min(axis=1) > _THINNEST) & _are_six_sides(signs, normalized(normals) @ axes)
    return center, axes, size, signs, is_box


def _are_six_sides(signs: Floats, normals: Floats) -> Flags:
    """Return whether the quads of each box cover its six sides and point outwards. `normals` are in the box's axes."""
    # On a true side, the middle of a diagonal is the side's direction, such as (0, -1, 0).
    directions = (signs[:, :, 0] + signs[:, :, 2]) / 2
    # The other diagonal has the same middle, unless the edges of the quad cross.
    is_untwisted = (signs[:, :, 1] + signs[:, :, 3] == 2 * directions).reshape(-1, 18).all(axis=1)
    points_outwards = np.abs(normals - directions).reshape(-1, 18).max(axis=1) < _NORMAL_TOLERANCE
    has_two_per_axis = (transposed(directions) @ directions == 2 * np.eye(3)).reshape(-1, 9).all(axis=1)
    has_opposite_pairs = (directions.sum(axis=1) == 0).all(axis=1)
    return np.asarray(is_untwisted & points_outwards & has_two_per_axis & has_opposite_pairs)
