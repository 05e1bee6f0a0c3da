"""Snap to Pixels rounds the size of each cube, and moves the cubes that are not tilted onto the pixel grid."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ...core.cubes.cuboids import Cuboid
from ...core.linalg.arrays import PIXELS_PER_BLOCK, Floats
from ...core.report.findings import Finding
from .reshaping import editable_meshes, resize_cuboids

_FLAT_SIZE = 1e-5
"""A cuboid that is no thicker than this many blocks stays flat. Any other becomes at least one step thick."""
_AXIS_TOLERANCE = 1e-8
"""A cuboid's axis lies along an axis of the model if their dot product is this close to 1."""
_ROUND_HALF_UP = 0.5001
"""Adding this before rounding down sends a corner that is halfway between two steps up, despite rounding errors."""


def snap_to_pixels(objects: Sequence[Object], step: float) -> list[Finding]:
    """Round the size of each cube to a multiple of `step` pixels, and return the findings.

    The padding that Inflate has added does not count. A cube that is not tilted also moves onto the grid.
    """
    findings: list[Finding] = []
    grid = step / PIXELS_PER_BLOCK
    for rest_mesh, found in editable_meshes(objects, findings):
        padding = 2 * rest_mesh.part.inflate / PIXELS_PER_BLOCK
        cuboids, _ = found
        new_boxes = [_snapped_box(cuboid, grid, padding) for cuboid in cuboids]
        resize_cuboids(rest_mesh, found, new_boxes, findings)
    return findings


def _snapped_box(cuboid: Cuboid, grid: float, padding: float) -> tuple[Floats, Floats]:
    """Return the new centre and size of a cuboid. All lengths are in blocks, and `padding` covers both sides."""
    unpadded_size = cuboid.size - padding
    fewest_steps = np.where(unpadded_size > _FLAT_SIZE, 1, 0)
    size = np.maximum(np.rint(unpadded_size / grid), fewest_steps) * grid
    is_tilted = np.abs(cuboid.axes).max(axis=0).min() < 1 - _AXIS_TOLERANCE
    if is_tilted:
        return cuboid.center, size + padding
    half_size_in_model = np.rint(np.abs(cuboid.axes)) @ size / 2
    lowest_corner = np.floor((cuboid.center - half_size_in_model) / grid + _ROUND_HALF_UP) * grid
    return lowest_corner + half_size_in_model, size + padding
