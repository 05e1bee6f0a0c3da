"""Gives each chart a texel for each pixel, or as many as the images of its materials have there.

Where it can, a chart takes over the grid of its finest image, or a whole multiple of it. Each baked texel then lies
inside one texel of that image, so that pixel art comes through unchanged.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ..linalg.arrays import Flags, Floats, floats, lengths, transformed
from .faces import Charts, Faces

SLACK = 0.01
"""How many texels a coordinate may be off through rounding."""
_COARSER_BY = 0.2
"""An image's grid is not divided further if that would gain less than this many texels for each of its own."""
_OVERSAMPLING = 2
"""How many texels stand for one of an image whose grid lies askew on a chart."""
_MOST_COMMON_MULTIPLE = 4


class _Grid(NamedTuple):
    """The texels of one image, as they lie on the model."""

    texels: Floats
    """The image's texel coordinates at each corner, with shape (corners, 2)."""
    is_used: Flags
    """Whether each chart shows the image."""


def texel_coordinates(faces: Faces, charts: Charts, image_sizes: Mapping[int, tuple[int, int]]) -> Floats:
    """Return where each corner is in its chart, in texels, with shape (corners, 2). Each chart has its own origin.

    `image_sizes` has the width and height of each image by its id.
    """
    chart_of = charts.corners.of_member
    wanted = np.maximum(np.ceil(charts.pixel_sizes - SLACK), 1)
    grids = list(_grids(faces, charts, image_sizes))
    if not grids:
        return np.asarray(charts.fractions * wanted[chart_of])

    # For each chart, and along each of its two axes, find the image that has the most texels.
    finest = np.zeros_like(wanted)
    starts = np.zeros_like(wanted)
    aligned_spans = []
    for grid in grids:
        grid_starts, spans, is_aligned = _along_chart_axes(grid, charts)
        wanted = np.maximum(wanted, np.ceil(np.where(is_aligned, 0, _OVERSAMPLING * np.abs(spans)) - SLACK))
        spans = np.where(is_aligned, spans, 0)
        aligned_spans.append(np.abs(spans))
        is_finer = np.abs(spans) > np.abs(finest) + SLACK
        finest = np.where(is_finer, spans, finest)
        starts = np.where(is_finer, grid_starts, starts)

    has_grid = finest != 0
    counts = np.where(has_grid, np.abs(finest), 1)
    factors = _common_factors(np.maximum(np.ceil(wanted / counts - _COARSER_BY), 1), counts, aligned_spans)
    starts = np.where(has_grid, snapped(starts) * factors, 0)
    spans = np.where(has_grid, snapped(finest) * factors, wanted)
    coordinates = starts[chart_of] + charts.fractions * spans[chart_of]
    return _with_free_polygons_on_their_images(coordinates, faces, charts, grids)


def _grids(faces: Faces, charts: Charts, image_sizes: Mapping[int, tuple[int, int]]) -> Iterator[_Grid]:
    """Yield each distinct way in which the materials lay an image on the model."""
    users: dict[object, list[int]] = {}
    reads = {}
    for number, shading in enumerate(faces.shadings):
        for read in shading.images:
            key = (read.coordinates, read.matrix.tobytes(), read.is_box, image_sizes[read.image_id])
            users.setdefault(key, []).append(number)
            reads[key] = read
    for key, read in reads.items():
        if read.coordinates is None:
            continue
        is_used = np.zeros(len(charts.is_side), dtype=bool)
        is_used[charts.polygons.of_member[np.isin(faces.shading_of_polygon, users[key])]] = True
        mapped = transformed(read.matrix, faces.values_of(read.coordinates))
        for axes in ([0, 1], [0, 2], [1, 2]) if read.is_box else ([0, 1],):
            yield _Grid((mapped[:, axes] * (1, -1) + (0, 1)) * floats(image_sizes[read.image_id]), is_used)


def _along_chart_axes(grid: _Grid, charts: Charts) -> tuple[Floats, Floats, Flags]:
    """Return where the grid starts along each chart's axes, how far it runs, and whether it is parallel to them.

    All have shape (charts, 2). A grid that runs backwards has a negative span, and an unused one has none.
    """
    chart_of = charts.corners.of_member
    offsets, slopes = charts.corners.linear_fit(charts.fractions, grid.texels)
    fitted = offsets[chart_of] + (charts.fractions[:, None] @ slopes[chart_of])[:, 0]
    is_linear = charts.corners.greatest(lengths(fitted - grid.texels)) < SLACK
    image_axes = np.abs(slopes).argmax(axis=2)
    is_aligned = is_linear[:, None] & (np.abs(slopes).min(axis=2) < SLACK)
    spans = np.take_along_axis(slopes, image_axes[..., None], axis=2)[..., 0]
    # Both axes of a chart cannot follow the same axis of the image.
    is_aligned &= ((image_axes[:, 0] != image_axes[:, 1]) | (np.abs(spans).min(axis=1) < SLACK))[:, None]
    spans = np.where(is_aligned, spans, lengths(slopes)) * grid.is_used[:, None]
    return np.take_along_axis(offsets, image_axes, axis=1), spans, is_aligned


def _common_factors(factors: Floats, counts: Floats, image_spans: list[Floats]) -> Floats:
    """Return the factors, raised a little wherever `factors * counts` then is a multiple of every image's span."""
    best = factors
    for extra in reversed(range(_MOST_COMMON_MULTIPLE)):
        fits_all = np.ones(factors.shape, dtype=bool)
        for spans in image_spans:
            ratios = (factors + extra) * counts / np.maximum(spans, SLACK)
            fits_all &= (spans <= 1) | (np.abs(ratios - ratios.round()) < 1e-3)
        best = np.where(fits_all, factors + extra, best)
    return best


def _with_free_polygons_on_their_images(
    coordinates: Floats, faces: Faces, charts: Charts, grids: list[_Grid]
) -> Floats:
    """Give each chart that is no side of a cube the shape that it has on its finest image, if it has an area there."""
    if charts.is_side.all():
        return coordinates
    chart_of = charts.corners.of_member
    pixel_areas = charts.polygons.sum(lengths(faces.area_vectors))
    largest = np.full(len(pixel_areas), SLACK)
    for grid in grids:
        areas = charts.polygons.sum(faces.areas(grid.texels))
        is_finer = grid.is_used & ~charts.is_side & (areas > largest)
        largest = np.where(is_finer, areas, largest)
        factors = np.maximum(np.ceil(np.sqrt(pixel_areas / largest) - _COARSER_BY), 1)
        coordinates = np.where(is_finer[chart_of, None], snapped(grid.texels) * factors[chart_of, None], coordinates)
    return coordinates


def snapped(texels: Floats) -> Floats:
    """Return the values, with those that are whole but for rounding made whole."""
    return np.where(np.abs(texels - texels.round()) < SLACK, texels.round(), texels)
