"""Finds the rectangles that a mesh draws, however they are cut into polygons.

A corner is an index into `Mesh.corners`, which Blender calls a loop. Lengths are in blocks.
"""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import PIXELS_PER_BLOCK, Floats, Ints, dots, lengths, normalized
from ..model.model import Mesh

CORNER_TOLERANCE = 0.004 / PIXELS_PER_BLOCK
"""How far a corner may lie from its ideal position. Two such errors and the rounding stay under 0.01 pixels."""
_WELD_DISTANCE = 0.001 / PIXELS_PER_BLOCK
_UV_TOLERANCE = 1e-6
_PARALLEL = 0.9999
"""Two normals point the same way if their dot product is above this."""

Edge = frozenset[int]
"""The ids of an edge's two ends."""


@dataclass(frozen=True, eq=False)
class Rectangle:
    """One or more polygons of a mesh that exactly fill a rectangle."""

    corners: tuple[int, ...]
    """The mesh's corners at the four corners of the rectangle, counter-clockwise."""
    polygons: tuple[int, ...]
    normal: Floats
    area: float
    has_continuous_uvs: bool = True
    """Whether the UVs of the four corners give all the others. They do not if a seam runs between the polygons."""


def weld_ids_of(positions: Floats) -> Ints:
    """Return an id for each vertex, which the vertices at one position share. `positions` has shape (vertices, 3)."""
    # Number the distinct values on each axis, and then the distinct triples of those numbers.
    ranks = np.empty(positions.shape, dtype=np.int64)
    for axis in range(3):
        order = np.argsort(positions[:, axis])
        ascending = positions[order, axis]
        ranks[order, axis] = np.cumsum(np.diff(ascending, prepend=ascending[:1]) > _WELD_DISTANCE)
    count = len(positions)
    _, ids = np.unique((ranks[:, 0] * count + ranks[:, 1]) * count + ranks[:, 2], return_inverse=True)
    return np.asarray(ids)


def connected_groups(keys_by_item: Mapping[int, Iterable[Hashable]]) -> list[list[int]]:
    """Return the items in groups. Two items are in one group if a chain of shared keys links them."""
    # This is union-find, with path halving.
    parents = {item: item for item in keys_by_item}

    def root_of(item: int) -> int:
        while parents[item] != item:
            parents[item] = parents[parents[item]]
            item = parents[item]
        return item

    first_item_by_key: dict[Hashable, int] = {}
    for item, keys in keys_by_item.items():
        for key in keys:
            first_item = first_item_by_key.setdefault(key, item)
            parents[root_of(item)] = root_of(first_item)
    groups = defaultdict(list)
    for item in keys_by_item:
        groups[root_of(item)].append(item)
    return list(groups.values())


def islands(mesh: Mesh, faces: dict[int, Sequence[int]]) -> list[list[int]]:
    """Return the keys of `faces` in groups that touch. `faces` gives the corners of each face.

    Two faces touch if they have a corner at the same position, even on different vertices.
    """
    weld_ids = weld_ids_of(mesh.positions)[mesh.corners]
    return connected_groups({key: weld_ids[list(corners)].tolist() for key, corners in faces.items()})


class MeshTables:
    """The tables of a mesh that the searches for rectangles and for cuboids look things up in."""

    def __init__(self, mesh: Mesh) -> None:
        self.points = mesh.positions[mesh.corners]
        """The position of each corner."""
        self.uvs = mesh.uvs if mesh.uvs is not None else np.zeros((len(mesh.corners), 2))
        self.vertices: list[int] = mesh.corners.tolist()
        """The vertex of each corner."""
        self.weld_ids: list[int] = weld_ids_of(mesh.positions)[mesh.corners].tolist()
        """An id for each corner, which the corners at one position share."""
        self.polygon_corners = [list(range(start, end)) for start, end in itertools.pairwise(mesh.starts.tolist())]

        first_corners = mesh.starts[:-1]
        next_corners = self.next_corners = np.arange(1, len(self.points) + 1)
        """The corner that follows each one in its polygon."""
        next_corners[mesh.starts[1:] - 1] = first_corners
        relative = self.points - np.repeat(self.points[first_corners], np.diff(mesh.starts), axis=0)
        area_vectors = np.add.reduceat(np.cross(relative, relative[next_corners]), first_corners)
        longest_edges = np.maximum.reduceat(lengths(relative[next_corners] - relative), first_corners)
        self.areas = lengths(area_vectors) / 2
        self.normals = normalized(area_vectors, 1e-30)
        self.drawn_polygons: list[int] = np.flatnonzero(self.areas > longest_edges * _WELD_DISTANCE / 2).tolist()
        """The polygons that have an area. The four narrow sides of a flat cube have none."""

    def vertices_of(self, corners: Iterable[int]) -> list[int]:
        """Return the vertex of each corner."""
        return [self.vertices[corner] for corner in corners]

    def welded_edges(self, corners: Iterable[int]) -> list[Edge]:
        """Return the edges of the outline through `corners`. Edges at one position are equal, on any vertices."""
        ids = [self.weld_ids[corner] for corner in corners]
        return [frozenset(ends) for ends in itertools.pairwise([*ids, ids[0]])]


def mean_edges(a: Floats, b: Floats, c: Floats, d: Floats) -> tuple[Floats, Floats]:
    """Return the mean of each pair of opposite edges of a quad: first along a to b, then along a to d."""
    return (b - a + c - d) / 2, (d - a + c - b) / 2


def find_rectangles(tables: MeshTables) -> tuple[list[Rectangle], list[int]]:
    """Return the rectangles of a mesh, and the polygons that have an area but are part of no rectangle."""
    rectangles = []
    loose_polygons = []
    for patch in _flat_patches(tables):
        merged = _as_rectangle(tables, patch) if len(patch) > 1 else None
        if merged and merged.has_continuous_uvs:
            rectangles.append(merged)
        else:
            loose_polygons += patch

    triangles = []
    other_polygons = []
    for polygon in loose_polygons:
        if len(tables.polygon_corners[polygon]) == 3:
            triangles.append(polygon)
        elif rectangle := _as_rectangle(tables, [polygon]):
            rectangles.append(rectangle)
        else:
            other_polygons.append(polygon)

    pairs = list(_triangle_pairs(tables, triangles))
    paired = {polygon for pair in pairs for polygon in pair.polygons}
    other_polygons += [polygon for polygon in triangles if polygon not in paired]
    return rectangles + pairs, sorted(other_polygons)


def _flat_patches(tables: MeshTables) -> list[list[int]]:
    """Return the polygons in flat groups. An edge joins two polygons if it has no third one and is no UV seam."""
    uses_by_edge = defaultdict(list)
    for polygon in tables.drawn_polygons:
        corners = tables.polygon_corners[polygon]
        for start, end in itertools.pairwise([*corners, corners[0]]):
            uses_by_edge[frozenset(tables.vertices_of((start, end)))].append((polygon, start, end))

    shared_edges = [uses for uses in uses_by_edge.values() if len(uses) == 2]
    # Each of these has shape (2, shared edges). The two polygons run along their edge in opposite directions.
    polygons, starts, ends = np.array(shared_edges, dtype=np.int64).reshape(-1, 2, 3).T
    uvs = tables.uvs
    is_joining = (
        (dots(*tables.normals[polygons]) > _PARALLEL)
        & (lengths(uvs[starts[0]] - uvs[ends[1]]) < _UV_TOLERANCE)
        & (lengths(uvs[ends[0]] - uvs[starts[1]]) < _UV_TOLERANCE)
    )
    joining_edges: dict[int, list[int]] = {polygon: [] for polygon in tables.drawn_polygons}
    for edge, pair in enumerate(polygons.T[is_joining].tolist()):
        for polygon in pair:
            joining_edges[polygon].append(edge)
    return connected_groups(joining_edges)


def _as_rectangle(tables: MeshTables, polygons: list[int]) -> Rectangle | None:
    """Return the rectangle that the polygons fill, or None if they fill none."""
    corners = [corner for polygon in polygons for corner in tables.polygon_corners[polygon]]
    points = tables.points[corners]
    normal = normalized(tables.areas[polygons] @ tables.normals[polygons])
    area = float(tables.areas[polygons].sum())
    outline = _outermost_four(points, normal)

    a, b, c, d = points[outline]
    across, up = mean_edges(a, b, c, d)
    width = float(lengths(across))
    height = float(lengths(up))
    shorter_side = min(width, height)
    is_parallelogram = shorter_side > 0 and lengths(a - b + c - d) <= 2 * CORNER_TOLERANCE
    if not is_parallelogram or abs(across @ up) > CORNER_TOLERANCE * max(width, height):
        return None

    uv_is_whole = True
    if len(corners) > 4:
        fills_outline = abs(area - width * height) <= CORNER_TOLERANCE * shorter_side
        if not fills_outline or np.ptp(points @ normal) > 2 * CORNER_TOLERANCE:
            return None
        uv_is_whole = _are_uvs_bilinear(points, tables.uvs[corners], outline, shorter_side)
    return Rectangle(tuple(corners[index] for index in outline), tuple(polygons), normal, area, uv_is_whole)


def _outermost_four(points: Floats, normal: Floats) -> list[int]:
    """Return the indices of the four points that are the corners, counter-clockwise, if the points fill a rectangle."""
    if len(points) == 4:
        return [0, 1, 2, 3]
    # The point farthest from any point of a rectangle is a corner, and so is the one farthest from that.
    first = int(lengths(points - points[0]).argmax())
    third = int(lengths(points - points[first]).argmax())
    beside_diagonal = (points - points[first]) @ np.cross(normal, points[third] - points[first])
    return [first, int(beside_diagonal.argmin()), third, int(beside_diagonal.argmax())]


def _are_uvs_bilinear(points: Floats, uvs: Floats, outline: list[int], shorter_side: float) -> bool:
    """Return whether the UV of every point is the one interpolated from the four points of `outline`."""
    a, b, _, d = points[outline]
    s, t = ((points - a) @ np.linalg.pinv(np.stack([b - a, d - a]))).T
    weights = np.stack([(1 - s) * (1 - t), s * (1 - t), s * t, (1 - s) * t], axis=1)
    # A point that is slightly out of place gets a slightly different UV.
    position_error = np.ptp(uvs) * _WELD_DISTANCE / shorter_side
    return bool(np.abs(weights @ uvs[outline] - uvs).max() < _UV_TOLERANCE + position_error)


def _triangle_pairs(tables: MeshTables, triangles: list[int]) -> Iterator[Rectangle]:
    """Yield the rectangles of two right triangles that meet along their hypotenuse, even if they share no vertex."""
    by_hypotenuse = defaultdict(list)
    for polygon in triangles:
        by_hypotenuse[_hypotenuse(tables, polygon)].append(polygon)

    for (start, end), halves in by_hypotenuse.items():
        # The other half runs along the hypotenuse the other way. Each pair is looked at from one side only.
        if start >= end:
            continue
        other_halves = by_hypotenuse.get((end, start), [])
        for polygon in halves:
            for other in sorted(other_halves, key=lambda other: abs(other - polygon)):
                if tables.normals[polygon] @ tables.normals[other] <= _PARALLEL:
                    continue
                if pair := _as_rectangle(tables, [polygon, other]):
                    other_halves.remove(other)
                    yield pair
                    break


def _hypotenuse(tables: MeshTables, triangle: int) -> tuple[int, int]:
    """Return the weld ids at the start and the end of the edge opposite the corner that is nearest to a right angle."""
    corners = tables.polygon_corners[triangle]
    points = tables.points[corners]
    # In a thin triangle, the longest edge is hard to tell, but the right angle is not.
    directions = normalized(np.roll(points, -1, axis=0) - points)
    right_angle = int(np.abs(dots(directions, np.roll(directions, 1, axis=0))).argmin())
    return tables.weld_ids[corners[right_angle - 2]], tables.weld_ids[corners[right_angle - 1]]
