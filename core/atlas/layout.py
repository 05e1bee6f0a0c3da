"""Places the cells of charts on a texture."""

import hashlib
from dataclasses import dataclass

import numpy as np

from ..cubes.uv import to_texels
from ..linalg.arrays import Flags, Floats, Ints, lengths
from .density import SLACK
from .faces import Charts, Faces, Groups

LARGEST_ATLAS = 4096
"""The longest side of a baked texture, in texels. Baking that size takes about a gigabyte of memory."""
_SMALLEST_ATLAS = 16
_SHARE_ABOVE = 1024**2
"""Up to this many texels, each side of a cube has a cell of its own, so that it can be painted over by itself."""
_EXACT = 1e-6

Size = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Layout:
    """Where the charts of some `Faces` lie on a texture."""

    size: Size
    texels: Floats
    """The texel coordinates of each corner, with shape (corners, 2)."""
    cells: Ints
    """The top left and the bottom right of each chart's cell, with shape (charts, 2, 2). Charts may share a cell."""
    is_reduced: bool = False
    """Whether some charts have fewer texels than they should, because the texture would be too large."""

    def checksum(self, chosen: Flags) -> str:
        """Return a text that changes whenever one of the `chosen` charts gets other texels."""
        numbers = np.r_[self.size, self.cells[chosen].ravel()].astype("<i4")
        return hashlib.sha256(numbers.tobytes()).hexdigest()[:16]

    def texels_in_cells(self, chosen: Flags) -> Flags:
        """Return whether each texel is in the cell of a `chosen` chart, with shape (height, width)."""
        width, height = self.size
        (lefts, tops), (rights, bottoms) = self.cells[chosen].clip(0, self.size).transpose(1, 2, 0)
        # Summed along both axes, these marks at the corners count the cells over each texel.
        marks = np.zeros((height + 1, width + 1), dtype=np.int32)
        np.add.at(marks, (np.r_[tops, bottoms], np.r_[lefts, rights]), 1)
        np.add.at(marks, (np.r_[tops, bottoms], np.r_[rights, lefts]), -1)
        return np.asarray(marks.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)[:-1, :-1] > 0)


def lay_out(faces: Faces, charts: Charts, coordinates: Floats, chosen: Flags, square: bool = False) -> Layout | None:
    """Return the smallest layout of the `chosen` charts whose sides are powers of two, or None if there are too many.

    `coordinates` has each corner's place in its chart, in texels. The values of the other charts mean nothing.
    """
    chart_of = charts.corners.of_member
    spans = charts.corners.greatest(coordinates) - charts.corners.least(coordinates)
    densities = spans / np.maximum(charts.pixel_sizes, 1)
    halvings = np.zeros_like(spans)
    while True:
        layout = _packed(faces, charts, coordinates / 2 ** halvings[chart_of], chosen, square)
        if layout:
            return Layout(layout.size, layout.texels, layout.cells, is_reduced=bool(halvings.any()))
        # The finest charts give way first.
        current = np.where(chosen[:, None] & (spans / 2**halvings > 1), densities / 2**halvings, 0)
        if not current.any():
            return None
        halvings += current > current.max() / 2


def cells_around(groups: Groups, texels: Floats) -> Ints:
    """Return the whole texels that each group of corners touches, as in `Layout.cells`. That is at least one."""
    low = np.floor(groups.least(texels) + _EXACT)
    high = np.maximum(np.ceil(groups.greatest(texels) - _EXACT), low + 1)
    return np.stack([low, high], axis=1).astype(np.int64)


def _packed(faces: Faces, charts: Charts, coordinates: Floats, chosen: Flags, square: bool) -> Layout | None:
    cells = cells_around(charts.corners, coordinates)
    owners = np.arange(len(cells))
    may_share = chosen & ~charts.is_side
    if _areas(cells[chosen]).sum() > _SHARE_ABOVE:
        may_share = chosen
    if may_share.any():
        _share_cells(faces, charts, coordinates, may_share, cells, owners)

    placed = np.unique(owners[chosen])
    sizes = cells[:, 1] - cells[:, 0]
    packing = pack_on_shelves(sizes[placed], square)
    if packing is None:
        return None
    positions = np.zeros_like(sizes)
    positions[placed], size = packing
    shifts = positions[owners] - cells[:, 0]
    return Layout(size, coordinates + shifts[charts.corners.of_member], cells + shifts[:, None])


def _areas(cells: Ints) -> Floats:
    return np.asarray((cells[:, 1] - cells[:, 0]).astype(np.float64).prod(axis=1))


def _share_cells(
    faces: Faces, charts: Charts, coordinates: Floats, may_share: Flags, cells: Ints, owners: Ints
) -> None:
    """Let charts that show the same picture use one cell. This changes `cells`, and the charts that own them.

    Two charts lie in one plane if their material follows the UVs, and the same UVs are at the same coordinates.
    """
    chart_of = charts.corners.of_member
    numbers = faces.shading_of_polygon.astype(np.float64)
    shadings = charts.polygons.least(numbers)
    follows_uvs = np.array([bool(shading.inputs) and shading.follows_uvs for shading in faces.shadings])
    offsets, slopes = charts.corners.linear_fit(coordinates, faces.uvs)
    fitted = offsets[chart_of] + (coordinates[:, None] @ slopes[chart_of])[:, 0]
    is_linear = charts.corners.greatest(lengths(fitted - faces.uvs)) < 1e-5
    has_one_material = shadings == charts.polygons.greatest(numbers)
    has_area = charts.polygons.sum(faces.areas(coordinates)) > SLACK
    sharing = np.flatnonzero(may_share & follows_uvs[shadings.astype(int)] & has_one_material & is_linear & has_area)
    if not len(sharing):
        return

    keys = np.column_stack([shadings, offsets.round(4), slopes.reshape(-1, 4).round(7)])[sharing] + 0.0
    planes = Groups(np.unique(keys, axis=0, return_inverse=True)[1].ravel())
    own_cells = cells[sharing]
    equal = Groups(np.unique(np.c_[planes.of_member, own_cells.reshape(-1, 4)], axis=0, return_inverse=True)[1].ravel())
    leaders = equal.first_members[equal.of_member]
    # One cell for a whole plane is smaller still if its charts lie close together, as those of a UV island do.
    bounds = own_cells.astype(np.float64)
    around = np.stack([planes.least(bounds[:, 0]), planes.greatest(bounds[:, 1])], axis=1).astype(np.int64)
    separate_areas = planes.sum(_areas(own_cells) / equal.sizes[equal.of_member])
    is_merged = (_areas(around) <= separate_areas)[planes.of_member]
    cells[sharing[is_merged]] = around[planes.of_member[is_merged]]
    owners[sharing] = sharing[np.where(is_merged, planes.first_members[planes.of_member], leaders)]


def pack_on_shelves(sizes: Ints, square: bool) -> tuple[Ints, Size] | None:
    """Return a top left for each rectangle and the size of the texture, or None if the largest texture is too small.

    `sizes` has shape (rectangles, 2). They are put in rows, the tallest first. Unless `square` is set, the texture may
    be twice as wide as it is tall.
    """
    order = np.lexsort([-sizes[:, 0], -sizes[:, 1]])
    widths, heights = sizes[order].T
    area = (widths.astype(np.float64) * heights).sum()
    rights = np.cumsum(widths)
    lefts = rights - widths
    width = height = _SMALLEST_ATLAS
    while width <= LARGEST_ATLAS:
        if width * height >= area and width >= widths.max():
            positions = np.zeros_like(sizes)
            first = top = 0
            while first < len(order) and top + heights[first] <= height:
                end = int(np.searchsorted(rights, lefts[first] + width, side="right"))
                positions[order[first:end], 0] = lefts[first:end] - lefts[first]
                positions[order[first:end], 1] = top
                top += heights[first]
                first = end
            if first == len(order):
                return positions, (width, height)
        if height < width:
            height *= 2
        else:
            width *= 2
            height = width if square else height
    return None


def existing_layout(faces: Faces, charts: Charts, size: Size) -> Layout | None:
    """Return the layout that the UVs have on a texture of this size, if it is as good as a new one, or else None.

    It is if every chart is an upright rectangle with a texel for each pixel, and only charts of one plain colour
    overlap. The materials must have no image.
    """
    chart_of = charts.corners.of_member
    texels = to_texels(faces.uvs, size)
    cells = np.stack([charts.corners.least(texels), charts.corners.greatest(texels)], axis=1).round().astype(np.int64)
    sizes = cells[:, 1] - cells[:, 0]
    has_area = charts.pixel_sizes.min(axis=1) > SLACK
    is_fine = (
        (np.abs(sizes - charts.pixel_sizes) < 1 + SLACK) & (sizes > 0) & (cells[:, 0] >= 0) & (cells[:, 1] <= size)
    )
    if not is_fine[has_area].all() or max(size) > LARGEST_ATLAS:
        return None
    along = charts.fractions * sizes[chart_of]
    forwards = charts.corners.greatest(np.abs(cells[chart_of, 0] + along - texels))
    backwards = charts.corners.greatest(np.abs(cells[chart_of, 1] - along - texels))
    if (np.minimum(forwards, backwards)[has_area] > SLACK).any():
        return None

    painters = np.full(size[::-1], -1)
    for chart in np.flatnonzero(has_area).tolist():
        number = faces.shading_of_polygon[charts.polygons.first_members[chart]]
        shading = faces.shadings[number]
        is_plain = charts.polygons.sizes[chart] == 1 and shading.follows_uvs and not shading.inputs
        painter = number if is_plain else len(faces.shadings) + chart
        (left, top), (right, bottom) = cells[chart]
        cell = painters[top:bottom, left:right]
        if ((cell >= 0) & (cell != painter)).any():
            return None
        cell[...] = painter
    return Layout(size, texels, cells)
