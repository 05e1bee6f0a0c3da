"""Recognises boxes in a mesh: whole, open, flat, touching, or split into loose faces."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..linalg.arrays import Floats, floats, lengths, normalized
from ..model.model import Mesh
from .cuboids_fast import WholeBoxes, find_whole_boxes
from .rectangles import SLACK, Rectangle, Surface, edges_of, find_rectangles, groups_sharing

CORNER_SIGNS = floats(list(itertools.product((-1, 1), repeat=3)))


@dataclass(frozen=True, eq=False)
class Face:
    rectangle: Rectangle
    outward: Floats
    """The direction that this side of the box faces, whichever way the polygon does."""
    signs: Floats
    """Where each of its four corners lies on the box's axes: -1 or 1."""

    @property
    def is_inward(self) -> bool:
        return bool(self.outward @ self.rectangle.normal < 0)


@dataclass(frozen=True, eq=False)
class Cuboid:
    center: Floats
    axes: Floats
    """A rotation: its columns are the box's axes."""
    size: Floats
    faces: tuple[Face, ...]

    @property
    def polygons(self) -> list[int]:
        return sorted(polygon for face in self.faces for polygon in face.rectangle.polygons)


class WholeCuboid(Cuboid):
    """A row of a batch. Most are written without ever being taken apart."""

    def __init__(self, boxes: WholeBoxes, row: int) -> None:
        vars(self).update(boxes=boxes, row=row)

    boxes: WholeBoxes
    row: int
    center = property(lambda self: self.boxes.center[self.row])
    axes = property(lambda self: self.boxes.axes[self.row])
    size = property(lambda self: self.boxes.size[self.row])

    @property
    def polygons(self) -> list[int]:
        first = int(self.boxes.first_polygon[self.row])
        return list(range(first, first + 6))

    @cached_property
    def faces(self) -> tuple[Face, ...]:
        signs = self.boxes.signs[self.row]
        sides = (signs[:, 0] + signs[:, 2]) / 2
        areas = self.size.prod() / (np.abs(sides) @ self.size)
        return tuple(
            Face(Rectangle(tuple(range(4 * polygon, 4 * polygon + 4)), (polygon,), outward, area), outward, own)
            for polygon, outward, area, own in zip(
                self.polygons, sides @ self.axes.T, areas.tolist(), signs, strict=True
            )
        )


Found = tuple[list[Cuboid], list[int]]
"""The cuboids, and the polygons of whatever else a mesh holds."""


def find_cuboids(mesh: Mesh) -> Found:
    return find_all_cuboids([mesh])[0]


def find_all_cuboids(meshes: Sequence[Mesh]) -> list[Found]:
    boxes, rows = find_whole_boxes(meshes)
    return [
        search_for_cuboids(mesh) if own is None else ([WholeCuboid(boxes, row) for row in own], [])
        for mesh, own in zip(meshes, rows, strict=True)
    ]


def search_for_cuboids(mesh: Mesh) -> Found:
    if len(mesh.starts) < 2:
        return [], []
    surface = Surface(mesh)
    rectangles, odd = find_rectangles(surface)
    cuboids = list(_Assembly(surface, rectangles).cuboids())
    if odd:
        cuboids, odd = _without_pieces_of_odd_shapes(surface, cuboids, odd)
    return sorted(cuboids, key=lambda cuboid: cuboid.polygons[0]), odd


def _without_pieces_of_odd_shapes(
    surface: Surface, cuboids: list[Cuboid], odd: list[int]
) -> tuple[list[Cuboid], list[int]]:
    """The sides of a cylinder are rectangles, yet they belong with its caps."""
    open_polygons = [polygon for cuboid in cuboids if len(cuboid.faces) < 6 for polygon in cuboid.polygons]
    edges = {polygon: edges_of(surface.places_of(surface.rings[polygon])) for polygon in odd + open_polygons}
    spoiled = set(odd)
    for group in groups_sharing(dict(edges)):
        if not spoiled.isdisjoint(group):
            spoiled.update(group)
    return [cuboid for cuboid in cuboids if spoiled.isdisjoint(cuboid.polygons)], sorted(spoiled)


class _Assembly:
    """Hands each rectangle to one box. Any such grouping draws the same; this one keeps boxes whole."""

    def __init__(self, surface: Surface, rectangles: list[Rectangle]) -> None:
        self._surface = surface
        # The largest face gives the most precise axes.
        self._free = dict.fromkeys(sorted(rectangles, key=lambda rectangle: -round(rectangle.area, 7)))
        self._by_edge: dict[frozenset[int], list[Rectangle]] = defaultdict(list)
        for rectangle in rectangles:
            for edge in self._edges(rectangle):
                self._by_edge[edge].append(rectangle)

    def cuboids(self) -> Iterator[Cuboid]:
        yield from self._closed_islands()
        # Whole boxes go first, so that an open neighbour cannot take one of their faces.
        for fewest_faces, facing in ((6, 1), (2, 1), (2, -1), (1, 1)):
            for seed in list(self._free):
                if seed in self._free:
                    cuboid = self._best_box(seed, facing)
                    if len(cuboid.faces) >= fewest_faces:
                        yield self._claimed(cuboid)

    def _edges(self, rectangle: Rectangle) -> list[frozenset[int]]:
        return edges_of(self._surface.places_of(rectangle.corners))

    def _points(self, rectangle: Rectangle) -> Floats:
        return self._surface.points[list(rectangle.corners)]

    def _claimed(self, cuboid: Cuboid) -> Cuboid:
        for face in cuboid.faces:
            del self._free[face.rectangle]
        return cuboid

    def _closed_islands(self) -> Iterator[Cuboid]:
        """Six faces that share their vertices are one box, whichever way their normals point."""
        rectangles = list(self._free)
        vertices = {index: self._surface.vertices_of(each.corners) for index, each in enumerate(rectangles)}
        for island in groups_sharing(dict(vertices)):
            if len(island) == 6:
                members = [rectangles[index] for index in island]
                seed = members[0]
                heights = (
                    np.concatenate([self._points(each) for each in members]) - self._points(seed)[0]
                ) @ seed.normal
                cuboid = self._box(seed, float(heights[np.abs(heights).argmax()]), members, facing=0)
                if len(cuboid.faces) == 6:
                    yield self._claimed(cuboid)

    def _neighbours(self, rectangle: Rectangle) -> list[Rectangle]:
        touching = (other for edge in self._edges(rectangle) for other in self._by_edge[edge])
        return [other for other in dict.fromkeys(touching) if other is not rectangle and other in self._free]

    def _best_box(self, seed: Rectangle, facing: int) -> Cuboid:
        """The box with the most faces behind `seed`, or in front of it for a box that is inside out."""
        neighbours = self._neighbours(seed)
        base = self._points(seed)[0]
        sides = {}
        for other in neighbours:
            heights = (self._points(other) - base) @ seed.normal
            height = float(heights[np.abs(heights).argmax()])
            if height * facing < 0 and abs(other.normal @ seed.normal) < 0.5:
                sides[other] = height
        nearby = dict.fromkeys(neighbours + [far for side in sides for far in self._neighbours(side)])
        nearby.pop(seed, None)
        # Of two faces in one place, the nearer in the mesh's order is the seed's own.
        candidates = [seed, *sorted(nearby, key=lambda other: abs(other.polygons[0] - seed.polygons[0]))]
        depths = {round(height / SLACK): height for height in (*sides.values(), 0.0)}
        boxes = [self._box(seed, depth, candidates, facing if depth else 1) for depth in depths.values()]
        return max(boxes, key=lambda box: (len(box.faces), -box.size[2]))

    def _box(self, seed: Rectangle, depth: float, candidates: list[Rectangle], facing: int) -> Cuboid:
        """The box from `seed` to `depth` along its normal, with the candidates that are its faces.

        `facing` asks for faces that point outwards (1), inwards (-1) or either way (0).
        """
        a, b, c, d = corners = self._points(seed)
        across, up = (b - a + c - d) / 2, (d - a + c - b) / 2
        if lengths(up) > lengths(across):
            across, up = up, -across
        x = normalized(across)
        y = normalized(up - x * (up @ x))
        axes = np.stack([x, y, np.cross(x, y)], axis=1)
        size = floats([across @ x, up @ y, abs(depth)])
        center = corners.mean(axis=0) + axes[:, 2] * depth / 2

        local = (self._surface.points[[each.corners for each in candidates]] - center) @ axes
        signs = np.where(local < 0, -1.0, 1.0)
        on_corners = lengths(local - signs * size / 2).max(axis=1) <= 2 * SLACK
        faces: dict[tuple[int, float], Face] = {}
        for index in np.flatnonzero(on_corners):
            rectangle = candidates[index]
            normal = rectangle.normal @ axes
            axis = int(np.abs(normal).argmax())
            pointing = float(np.sign(normal[axis]))
            if depth == 0:
                signs[index, :, 2] = pointing
            side = float(signs[index, 0, axis])
            is_a_side = abs(signs[index].sum(axis=0)).tolist() == [4 * (other == axis) for other in range(3)]
            if is_a_side and (depth != 0 or axis == 2) and facing in (0, side * pointing):
                faces.setdefault((axis, side), Face(rectangle, axes[:, axis] * side, signs[index]))
        return Cuboid(center, axes, size, tuple(faces.values()))
