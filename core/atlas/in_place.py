"""Works on the texels that faces show with the UVs which they have.

A picture has shape (height, width, 4), with the top row first and RGBA from 0 to 1.
"""

from collections.abc import Iterator

import numpy as np

from ..linalg.arrays import Flags, Floats, Ints, lengths
from .density import SLACK
from .faces import Faces, Groups
from .layout import cells_around

_SAME_COLOUR = 2.5 / 255


def drawn_polygons(faces: Faces) -> Flags:
    """Return whether each polygon has an area. The narrow sides of a flat cube have none."""
    return np.asarray(lengths(faces.area_vectors) > SLACK**2)


def shown_texels(faces: Faces, texels: Floats, polygons: Ints) -> Iterator[tuple[int, Ints, Ints]]:
    """Yield each of these polygons with the rows and the columns of the texels that it shows.

    `texels` has the coordinates of all corners, and the results may lie outside the texture as those do. A polygon that
    is no upright rectangle counts as showing the texels under its middle, and those whose centres it covers.
    """
    cells = cells_around(Groups(faces.polygon_of_corner), texels)
    areas = faces.areas(texels)
    for polygon in polygons.tolist():
        (left, top), (right, bottom) = cells[polygon]
        rows, columns = np.mgrid[top:bottom, left:right].reshape(2, -1)
        outline = texels[faces.starts[polygon] : faces.starts[polygon] + faces.totals[polygon]]
        if areas[polygon] < np.ptp(outline, axis=0).prod() - SLACK:
            middle_column, middle_row = np.floor(outline.mean(axis=0))
            is_shown = _are_inside(outline, columns + 0.5, rows + 0.5)
            is_shown |= (rows == middle_row) & (columns == middle_column)
            rows, columns = rows[is_shown], columns[is_shown]
        yield polygon, rows, columns


def _are_inside(outline: Floats, x: Floats, y: Floats) -> Flags:
    """Return whether each point is inside a polygon, by counting the edges to its right."""
    is_inside = np.zeros(len(x), dtype=bool)
    for (x0, y0), (x1, y1) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
        if y0 != y1:
            is_inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return is_inside


def paste_cells(
    picture: Floats, faces: Faces, texels: Floats, kept: Flags, baked: Floats, shifts: Ints, pasted: Flags
) -> list[int]:
    """Copy the texels of the `pasted` polygons from `baked` into `picture`. Return the polygons for which that fails.

    `shifts` has how far right and down of its place in `picture` each polygon lies in `baked`. A polygon fails if it
    needs another colour than a `kept` or an earlier one in a texel that they share. Those texels then stay. A baked
    alpha that is not a number stands for the alpha that `picture` has.
    """
    height, width = picture.shape[:2]
    is_taken = np.zeros((height, width), dtype=bool)
    for _, rows, columns in shown_texels(faces, texels, np.flatnonzero(kept)):
        is_taken[rows % height, columns % width] = True

    failed = []
    for polygon, rows, columns in shown_texels(faces, texels, np.flatnonzero(pasted)):
        paint = baked[rows + shifts[polygon, 1], columns + shifts[polygon, 0]]
        rows, columns = rows % height, columns % width
        old = picture[rows, columns]
        paint = np.where(np.isnan(paint), old, paint)
        is_free = ~is_taken[rows, columns]
        picture[rows[is_free], columns[is_free]] = paint[is_free]
        is_taken[rows, columns] = True
        result = picture[rows, columns]
        is_seen = np.maximum(paint[:, 3], result[:, 3]) > 0
        if (np.abs(paint - result)[is_seen] > _SAME_COLOUR).any():
            failed.append(polygon)
    return failed
