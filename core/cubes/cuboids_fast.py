"""Recognises plain boxes, thousands at once: six outward quads in a row on eight vertices of their own.

This is the short way to what `cuboids` finds for any mesh, and a test holds the two together.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Flags, Floats, Ints, crossed, dots, lengths, normalized, transposed
from ..model.model import Mesh
from .rectangles import SLACK

_THINNEST = 8 * SLACK


@dataclass(frozen=True, eq=False)
class WholeBoxes:
    """By box. Its faces are in the mesh's order."""

    center: Floats
    axes: Floats
    size: Floats
    signs: Floats
    """By face and corner: -1 or 1 on each of the box's axes."""
    uvs: Floats
    """By face and corner. Zero for a mesh that has none."""
    first_polygon: Ints


def find_whole_boxes(meshes: Sequence[Mesh]) -> tuple[WholeBoxes, list[range | None]]:
    """The boxes, and the rows of each mesh that is made of nothing else."""
    counts = np.array([_boxes_if_whole(mesh) for mesh in meshes], dtype=np.int64)
    chosen = [mesh for mesh, count in zip(meshes, counts.tolist(), strict=True) if count]
    firsts = np.cumsum(counts) - counts
    owners = np.repeat(np.arange(len(meshes)), counts)
    corners = np.concatenate([np.empty(0, np.int64), *(mesh.corners for mesh in chosen)]).reshape(-1, 24)
    corners = corners + 8 * firsts[owners, None]
    points = np.concatenate([np.empty((0, 3)), *(mesh.positions for mesh in chosen)]).take(corners, axis=0)
    uvs = [np.zeros((len(mesh.corners), 2)) if mesh.uvs is None else mesh.uvs for mesh in chosen]

    center, axes, size, signs, is_box = _fitted(points.reshape(-1, 6, 4, 3))
    ascending = np.sort(corners, axis=1).reshape(-1, 8, 3)
    is_box &= (ascending[..., 0] == ascending[..., 2]).all(axis=1)
    is_box &= (np.bincount(corners.ravel(), minlength=8 * len(corners))[ascending[..., 0]] == 3).all(axis=1)
    is_whole = (counts > 0) & (np.bincount(owners[~is_box], minlength=len(meshes)) == 0)
    first_polygon = 6 * (np.arange(len(owners)) - firsts[owners])
    boxes = WholeBoxes(
        center, axes, size, signs, np.concatenate([np.empty((0, 2)), *uvs]).reshape(-1, 6, 4, 2), first_polygon
    )
    spans = zip(firsts.tolist(), counts.tolist(), is_whole.tolist(), strict=True)
    return boxes, [range(first, first + count) if whole else None for first, count, whole in spans]


def _boxes_if_whole(mesh: Mesh) -> int:
    count, rest = divmod(len(mesh.starts) - 1, 6)
    fits = not rest and len(mesh.positions) == 8 * count and len(mesh.corners) == 24 * count
    return count if fits and mesh.starts.tolist() == list(range(0, 24 * count + 1, 4)) else 0


def _fitted(points: Floats) -> tuple[Floats, Floats, Floats, Floats, Flags]:
    """The largest face gives the axes, with X along its longer side."""
    a, b, c, d = (points[:, :, corner] for corner in range(4))
    across, up, rows = (b - a + c - d) / 2, (d - a + c - b) / 2, np.arange(len(points))
    normals = crossed(across, up)
    seed = lengths(normals).round(7).argmax(axis=1)
    across, up = across[rows, seed], up[rows, seed]
    is_tall = (lengths(up) > lengths(across))[:, None]
    across, up = np.where(is_tall, up, across), np.where(is_tall, -across, up)
    x = normalized(across)
    y = normalized(up - x * dots(up, x)[:, None])
    axes = np.stack([x, y, crossed(x, y)], axis=-1)

    middle = (a + b + c + d)[rows, seed] / 4
    local = (points.reshape(-1, 24, 3) - middle[:, None]) @ axes
    depth = -local[..., 2].min(axis=1)
    local[..., 2] += depth[:, None] / 2
    size, signs = np.column_stack([dots(across, x), dots(up, y), depth]), np.where(local < 0, -1.0, 1.0)
    is_box = np.abs(local - signs * size[:, None] / 2).reshape(-1, 72).max(axis=1) <= SLACK / 2

    signs = signs.reshape(-1, 6, 4, 3)
    # Both diagonals of a face meet in its middle, unless its edges cross.
    outward = (signs[:, :, 0] + signs[:, :, 2]) / 2
    is_box &= (signs[:, :, 1] + signs[:, :, 3] == 2 * outward).reshape(-1, 18).all(axis=1)
    facing = normalized(normals) @ axes
    is_box &= (size.min(axis=1) > _THINNEST) & (np.abs(facing - outward).reshape(-1, 18).max(axis=1) < 0.01)
    is_box &= (np.abs(transposed(outward) @ outward - 2 * np.eye(3)).reshape(-1, 9).max(axis=1) == 0) & ~outward.sum(
        axis=1
    ).any(axis=1)
    return middle - axes[..., 2] * depth[:, None] / 2, axes, size, signs, is_box
