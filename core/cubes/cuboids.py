"""Finds the boxes in a mesh. A box may be closed, open or flat, touch other boxes, or be split into loose faces.

Positions and sizes are in model space, in blocks.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..linalg.arrays import Floats, floats, lengths, normalized
from ..model.model import Mesh
from .cuboids_fast import WholeBoxes, find_whole_boxes
from .curved import curved_polygons
from .rectangles import CORNER_TOLERANCE, Edge, MeshTables, Rectangle, connected_groups, find_rectangles, mean_edges

CORNER_SIGNS = floats(list(itertools.product((-1, 1), repeat=3)))
"""The eight corners of a box as -1 or 1 on each axis, with shape (8, 3)."""

# Which way the polygons of a box must point. The values are the sign of a polygon's normal along the outward direction.
_OUTWARDS = 1
_INWARDS = -1
_EITHER_WAY = 0

_SEARCH_PASSES = ((6, _OUTWARDS), (2, _OUTWARDS), (2, _INWARDS), (1, _OUTWARDS))
"""The fewest faces that a box needs in each pass, and the way that they point.

Closed boxes go first, so that an open neighbour cannot take one of their faces. The last pass takes all that is left.
"""


@dataclass(frozen=True, eq=False)
class Face:
    """A rectangle of the mesh that is one side of a cuboid."""

    rectangle: Rectangle
    outward: Floats
    """The direction that this side of the box faces, whichever way the polygons point."""
    signs: Floats
    """The corner of the box at each corner of the rectangle, as -1 or 1 on each axis of the box, with shape (4, 3)."""

    @property
    def is_inward(self) -> bool:
        """Return whether the polygons point into the box."""
        return bool(self.outward @ self.rectangle.normal < 0)


@dataclass(frozen=True, eq=False)
class Cuboid:
    """A box in a mesh, with the one to six faces that the mesh has of it."""

    center: Floats
    axes: Floats
    """A rotation matrix, whose columns are the axes of the box."""
    size: Floats
    """The length along each axis. A flat box has the length 0 along its third axis."""
    faces: tuple[Face, ...]

    @property
    def polygons(self) -> list[int]:
        """Return the mesh's polygons that make up the faces, in ascending order."""
        return sorted(polygon for face in self.faces for polygon in face.rectangle.polygons)

    @property
    def corners(self) -> list[int]:
        """Return the mesh's corners at the four corners of each face."""
        return [corner for face in self.faces for corner in face.rectangle.corners]


class WholeCuboid(Cuboid):
    """A cuboid that is one row of a `WholeBoxes`. Most are exported in bulk, so its faces are made only on demand."""

    boxes: WholeBoxes
    row: int

    def __init__(self, boxes: WholeBoxes, row: int) -> None:
        # This goes around the `__setattr__` of the frozen base class.
        vars(self).update(boxes=boxes, row=row)

    center = property(lambda self: self.boxes.center[self.row])
    axes = property(lambda self: self.boxes.axes[self.row])
    size = property(lambda self: self.boxes.size[self.row])

    @property
    def polygons(self) -> list[int]:
        first = int(self.boxes.first_polygon[self.row])
        return list(range(first, first + 6))

    @property
    def corners(self) -> list[int]:
        first = 4 * int(self.boxes.first_polygon[self.row])
        return list(range(first, first + 24))

    @cached_property
    def faces(self) -> tuple[Face, ...]:
        signs = self.boxes.signs[self.row]
        # The middle of a face's diagonal is -1 or 1 on the axis that it faces along, and 0 on the others.
        directions = (signs[:, 0] + signs[:, 2]) / 2
        normals = directions @ self.axes.T
        areas = self.size.prod() / (np.abs(directions) @ self.size)
        faces = []
        for polygon, normal, area, face_signs in zip(self.polygons, normals, areas.tolist(), signs, strict=True):
            corners = tuple(range(4 * polygon, 4 * polygon + 4))
            faces.append(Face(Rectangle(corners, (polygon,), normal, area), normal, face_signs))
        return tuple(faces)


FoundCuboids = tuple[list[Cuboid], list[int]]
"""The cuboids of a mesh, and its polygons that have an area but belong to no cuboid."""


def find_cuboids(mesh: Mesh) -> FoundCuboids:
    """Return the cuboids of a mesh, in the order of their polygons, and the polygons that belong to none."""
    return find_all_cuboids([mesh])[0]


def find_all_cuboids(meshes: Sequence[Mesh]) -> list[FoundCuboids]:
    """Return what `find_cuboids` gives for each mesh, but faster. All `WholeCuboid`s share one `WholeBoxes`."""
    boxes, rows_by_mesh = find_whole_boxes(meshes)
    results: list[FoundCuboids] = []
    for mesh, rows in zip(meshes, rows_by_mesh, strict=True):
        if rows is None:
            results.append(_search(mesh))
        else:
            results.append(([WholeCuboid(boxes, row) for row in rows], []))
    return results


def _search(mesh: Mesh) -> FoundCuboids:
    """Find the cuboids of any mesh, face by face."""
    polygon_count = len(mesh.starts) - 1
    if polygon_count < 1:
        return [], []
    tables = MeshTables(mesh)
    is_curved = curved_polygons(mesh, tables)[tables.drawn_polygons]
    curved = list(itertools.compress(tables.drawn_polygons, is_curved.tolist()))
    tables.drawn_polygons = list(itertools.compress(tables.drawn_polygons, (~is_curved).tolist()))
    rectangles, other_polygons = find_rectangles(tables)
    cuboids, other_polygons = list(_BoxSearch(tables, rectangles).cuboids()), sorted(other_polygons + curved)
    if other_polygons and any(len(cuboid.faces) < 6 for cuboid in cuboids):
        cuboids, other_polygons = _without_pieces_of_other_shapes(tables, cuboids, other_polygons)
    return sorted(cuboids, key=lambda cuboid: cuboid.polygons[0]), other_polygons


def _without_pieces_of_other_shapes(
    tables: MeshTables, cuboids: list[Cuboid], other_polygons: list[int]
) -> FoundCuboids:
    """Count the open cuboids that hang together with `other_polygons` among those polygons.

    The sides of a cylinder are rectangles, and so flat cuboids, yet they belong with its caps.
    """
    polygons = list(other_polygons)
    for cuboid in cuboids:
        if len(cuboid.faces) < 6:
            polygons += cuboid.polygons
    edges = {polygon: tables.welded_edges(tables.polygon_corners[polygon]) for polygon in polygons}
    rejected = set(other_polygons)
    for group in connected_groups(edges):
        if not rejected.isdisjoint(group):
            rejected.update(group)
    return [cuboid for cuboid in cuboids if rejected.isdisjoint(cuboid.polygons)], sorted(rejected)


class _BoxSearch:
    """Assigns each rectangle to one box. Any such grouping draws the same, and this one keeps closed boxes together.

    A box is grown from one rectangle, its seed, which gives the box its axes.
    """

    def __init__(self, tables: MeshTables, rectangles: list[Rectangle]) -> None:
        self._tables = tables
        # This is an ordered set. The largest rectangles are the first seeds, since they give the most precise axes.
        self._unassigned = dict.fromkeys(sorted(rectangles, key=lambda rectangle: -round(rectangle.area, 7)))
        self._by_edge: dict[Edge, list[Rectangle]] = defaultdict(list)
        for rectangle in rectangles:
            for edge in tables.welded_edges(rectangle.corners):
                self._by_edge[edge].append(rectangle)

    def cuboids(self) -> Iterator[Cuboid]:
        """Yield cuboids until every rectangle is a face of one."""
        yield from self._closed_islands()
        for fewest_faces, facing in _SEARCH_PASSES:
            for seed in list(self._unassigned):
                if seed not in self._unassigned:
                    continue
                cuboid = self._best_box(seed, facing)
                if len(cuboid.faces) >= fewest_faces:
                    self._assign(cuboid)
                    yield cuboid

    def _points(self, rectangle: Rectangle) -> Floats:
        return self._tables.points[list(rectangle.corners)]

    def _assign(self, cuboid: Cuboid) -> None:
        for face in cuboid.faces:
            del self._unassigned[face.rectangle]

    def _closed_islands(self) -> Iterator[Cuboid]:
        """Yield the boxes of six rectangles that share vertices only with each other, whichever way they point."""
        rectangles = list(self._unassigned)
        vertices = {index: self._tables.vertices_of(rectangle.corners) for index, rectangle in enumerate(rectangles)}
        for island in connected_groups(vertices):
            if len(island) != 6:
                continue
            members = [rectangles[index] for index in island]
            seed = members[0]
            points = np.concatenate([self._points(member) for member in members])
            depth = _farthest_height(points, self._points(seed)[0], seed.normal)
            cuboid = self._box(seed, depth, members, _EITHER_WAY)
            if len(cuboid.faces) == 6:
                self._assign(cuboid)
                yield cuboid

    def _neighbours(self, rectangle: Rectangle) -> list[Rectangle]:
        """Return the unassigned rectangles that have an edge in common with `rectangle`."""
        touching = []
        for edge in self._tables.welded_edges(rectangle.corners):
            touching += self._by_edge[edge]
        return [other for other in dict.fromkeys(touching) if other is not rectangle and other in self._unassigned]

    def _best_box(self, seed: Rectangle, facing: int) -> Cuboid:
        """Return the box with the most faces behind `seed`, or in front of it if the faces are to point inwards."""
        neighbours = self._neighbours(seed)
        seed_point = self._points(seed)[0]
        # A neighbour that stands on the seed could be a wall of the box, and then gives its depth.
        depth_by_wall = {}
        for neighbour in neighbours:
            depth = _farthest_height(self._points(neighbour), seed_point, seed.normal)
            if depth * facing < 0 and abs(neighbour.normal @ seed.normal) < 0.5:
                depth_by_wall[neighbour] = depth

        nearby = dict.fromkeys(neighbours)
        for wall in depth_by_wall:
            nearby.update(dict.fromkeys(self._neighbours(wall)))
        nearby.pop(seed, None)
        # Of two faces at one position, the one nearer to the seed in the mesh's order belongs to the seed's box.
        candidates = [seed, *sorted(nearby, key=lambda other: abs(other.polygons[0] - seed.polygons[0]))]

        # Depths that are almost equal are tried once. The depth 0 is a flat box, which has no inside to point to.
        depths = {round(depth / CORNER_TOLERANCE): depth for depth in (*depth_by_wall.values(), 0.0)}
        boxes = [self._box(seed, depth, candidates, facing if depth else _OUTWARDS) for depth in depths.values()]
        return max(boxes, key=lambda box: (len(box.faces), -box.size[2]))

    def _box(self, seed: Rectangle, depth: float, candidates: list[Rectangle], facing: int) -> Cuboid:
        """Return the box that reaches from `seed` to `depth` along its normal, with the candidates that are its faces.

        If several candidates lie on one side, the first is taken.
        """
        center, axes, size = _extruded(self._points(seed), depth)
        local = (self._tables.points[[candidate.corners for candidate in candidates]] - center) @ axes
        signs = np.where(local < 0, -1.0, 1.0)
        is_on_corners = lengths(local - signs * size / 2).max(axis=1) <= 2 * CORNER_TOLERANCE
        faces: dict[tuple[int, float], Face] = {}
        for index in np.flatnonzero(is_on_corners):
            rectangle = candidates[index]
            normal = rectangle.normal @ axes
            axis = int(np.abs(normal).argmax())
            normal_sign = float(np.sign(normal[axis]))
            if depth == 0:
                if axis != 2:
                    continue
                # Both sides of a flat box are at one position, so only the normal tells them apart.
                signs[index, :, 2] = normal_sign
            side = float(signs[index, 0, axis])
            if _covers_one_side(signs[index], axis) and facing in (_EITHER_WAY, side * normal_sign):
                faces.setdefault((axis, side), Face(rectangle, axes[:, axis] * side, signs[index]))
        return Cuboid(center, axes, size, tuple(faces.values()))


def _farthest_height(points: Floats, plane_point: Floats, normal: Floats) -> float:
    """Return the signed distance from a plane to the point that is farthest from it."""
    heights = (points - plane_point) @ normal
    return float(heights[np.abs(heights).argmax()])


def _extruded(points: Floats, depth: float) -> tuple[Floats, Floats, Floats]:
    """Return the centre, axes and size of a rectangle extruded by `depth`. X is its longer edge, and Z its normal."""
    across, up = mean_edges(*points)
    if lengths(up) > lengths(across):
        across, up = up, -across
    x = normalized(across)
    y = normalized(up - x * (up @ x))
    axes = np.stack([x, y, np.cross(x, y)], axis=1)
    size = floats([across @ x, up @ y, abs(depth)])
    return points.mean(axis=0) + axes[:, 2] * depth / 2, axes, size


def _covers_one_side(signs: Floats, axis: int) -> bool:
    """Return whether four corners of a box are those of a side across `axis`: alike on it, and balanced on the rest."""
    expected = [0, 0, 0]
    expected[axis] = 4
    return bool(np.abs(signs.sum(axis=0)).tolist() == expected)
