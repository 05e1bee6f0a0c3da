"""Finds the rectangles that a mesh draws, however they are cut into polygons."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import PIXELS_PER_BLOCK, Floats, Ints, dots, lengths, normalized
from ..model.model import Mesh

SLACK = 0.004 / PIXELS_PER_BLOCK
"""How far a corner may lie from its ideal place. Two such errors and rounding stay under 0.01 px."""
_WELD = 0.001 / PIXELS_PER_BLOCK
_UV_SLACK = 1e-6
_PARALLEL = 0.9999


@dataclass(frozen=True, eq=False)
class Rectangle:
    corners: tuple[int, ...]
    """Four corners of the mesh, counter-clockwise."""
    polygons: tuple[int, ...]
    normal: Floats
    area: float
    uv_is_whole: bool = True
    """False where a seam tears its UVs in two."""


def welded(positions: Floats) -> Ints:
    """A number per vertex, shared by the vertices in one place."""
    ranks = np.empty(positions.shape, dtype=np.int64)
    for axis in range(3):
        order = np.argsort(positions[:, axis])
        ascending = positions[order, axis]
        ranks[order, axis] = np.cumsum(np.diff(ascending, prepend=ascending[:1]) > _WELD)
    count = len(positions)
    return np.asarray(np.unique((ranks[:, 0] * count + ranks[:, 1]) * count + ranks[:, 2], return_inverse=True)[1])


def groups_sharing(keys_by_item: dict[int, Iterable[Hashable]]) -> list[list[int]]:
    """Items that are linked, at any remove, by a key in common."""
    leader = {item: item for item in keys_by_item}

    def leader_of(item: int) -> int:
        while leader[item] != item:
            leader[item] = leader[leader[item]]
            item = leader[item]
        return item

    first_with: dict[Hashable, int] = {}
    for item, keys in keys_by_item.items():
        for key in keys:
            leader[leader_of(item)] = leader_of(first_with.setdefault(key, item))
    groups = defaultdict(list)
    for item in keys_by_item:
        groups[leader_of(item)].append(item)
    return list(groups.values())


def islands(mesh: Mesh, faces: dict[int, Sequence[int]]) -> list[list[int]]:
    """The keys of `faces`, which lists corners, in groups that touch."""
    places = welded(mesh.positions)[mesh.corners]
    return groups_sharing({key: places[list(corners)].tolist() for key, corners in faces.items()})


def edges_of(ring: list[int]) -> list[frozenset[int]]:
    return [frozenset(pair) for pair in itertools.pairwise([*ring, ring[0]])]


class Surface:
    """A mesh with what the search for rectangles and cuboids looks up."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh
        self.points = mesh.positions[mesh.corners]
        self.uvs = mesh.uvs if mesh.uvs is not None else np.zeros((len(mesh.corners), 2))
        self.vertex: list[int] = mesh.corners.tolist()
        self.place: list[int] = welded(mesh.positions)[mesh.corners].tolist()
        self.rings = [list(range(*ends)) for ends in itertools.pairwise(mesh.starts.tolist())]

        firsts = mesh.starts[:-1]
        following = np.arange(1, len(self.points) + 1)
        following[mesh.starts[1:] - 1] = firsts
        relative = self.points - np.repeat(self.points[firsts], np.diff(mesh.starts), axis=0)
        crossed = np.add.reduceat(np.cross(relative, relative[following]), firsts)
        self.areas = lengths(crossed) / 2
        self.normals = normalized(crossed, 1e-30)
        longest_edges = np.maximum.reduceat(lengths(relative[following] - relative), firsts)
        self.drawn: list[int] = np.flatnonzero(self.areas > longest_edges * _WELD / 2).tolist()
        """The polygons that have an area; the sides of a flat cube have none."""

    def places_of(self, corners: Iterable[int]) -> list[int]:
        return [self.place[corner] for corner in corners]

    def vertices_of(self, corners: Iterable[int]) -> list[int]:
        return [self.vertex[corner] for corner in corners]


def find_rectangles(surface: Surface) -> tuple[list[Rectangle], list[int]]:
    """The rectangles, and the polygons that are part of none."""
    rectangles = []
    single = []
    for patch in _flat_patches(surface):
        whole = _as_rectangle(surface, patch) if len(patch) > 1 else None
        if whole and whole.uv_is_whole:
            rectangles.append(whole)
        else:
            single += patch

    triangles, rest = [], []
    for polygon in single:
        if len(surface.rings[polygon]) == 3:
            triangles.append(polygon)
        elif rectangle := _as_rectangle(surface, [polygon]):
            rectangles.append(rectangle)
        else:
            rest.append(polygon)
    pairs = list(_triangle_pairs(surface, triangles))
    paired = {polygon for pair in pairs for polygon in pair.polygons}
    return rectangles + pairs, sorted(rest + [polygon for polygon in triangles if polygon not in paired])


def _flat_patches(surface: Surface) -> list[list[int]]:
    """Polygons joined across edges that have just two faces, in one plane and with no UV seam."""
    users = defaultdict(list)
    for polygon in surface.drawn:
        ring = surface.rings[polygon]
        for start, end in itertools.pairwise([*ring, ring[0]]):
            users[frozenset(surface.vertices_of((start, end)))].append((polygon, start, end))

    joints: dict[int, list[int]] = {polygon: [] for polygon in surface.drawn}
    shared = np.array([pair for pair in users.values() if len(pair) == 2], dtype=np.int64).reshape(-1, 2, 3)
    polygons, starts, ends = shared.T
    uvs = surface.uvs
    joined = (
        (dots(*surface.normals[polygons]) > _PARALLEL)
        & (lengths(uvs[starts[0]] - uvs[ends[1]]) < _UV_SLACK)
        & (lengths(uvs[ends[0]] - uvs[starts[1]]) < _UV_SLACK)
    )
    for edge, pair in enumerate(polygons.T[joined].tolist()):
        for polygon in pair:
            joints[polygon].append(edge)
    return groups_sharing(dict(joints))


def _as_rectangle(surface: Surface, polygons: list[int]) -> Rectangle | None:
    """The rectangle that these polygons fill, if they do."""
    corners = [corner for polygon in polygons for corner in surface.rings[polygon]]
    points = surface.points[corners]
    normal = normalized(surface.areas[polygons] @ surface.normals[polygons])
    area = float(surface.areas[polygons].sum())
    if len(corners) == 4:
        outline = [0, 1, 2, 3]
    else:
        # The point farthest from any point of a rectangle is a corner, and so is the one farthest from that.
        first = int(lengths(points - points[0]).argmax())
        third = int(lengths(points - points[first]).argmax())
        aside = (points - points[first]) @ np.cross(normal, points[third] - points[first])
        outline = [first, int(aside.argmin()), third, int(aside.argmax())]

    a, b, c, d = points[outline]
    across, up = (b - a + c - d) / 2, (d - a + c - b) / 2
    width, height = float(lengths(across)), float(lengths(up))
    if min(width, height) == 0 or lengths(a - b + c - d) > 2 * SLACK or abs(across @ up) > SLACK * max(width, height):
        return None
    uv_is_whole = True
    if len(corners) > 4:
        if abs(area - width * height) > SLACK * min(width, height) or np.ptp(points @ normal) > 2 * SLACK:
            return None
        s, t = ((points - a) @ np.linalg.pinv(np.stack([b - a, d - a]))).T
        blend = np.stack([(1 - s) * (1 - t), s * (1 - t), s * t, (1 - s) * t], axis=1)
        uvs = surface.uvs[corners]
        stretch = np.ptp(uvs) * _WELD / min(width, height)
        uv_is_whole = bool(np.abs(blend @ uvs[outline] - uvs).max() < _UV_SLACK + stretch)
    return Rectangle(tuple(corners[index] for index in outline), tuple(polygons), normal, area, uv_is_whole)


def _triangle_pairs(surface: Surface, triangles: list[int]) -> Iterator[Rectangle]:
    """Right triangles that meet along their long side, even where they share no vertex."""
    by_long_side = defaultdict(list)
    for polygon in triangles:
        ring = surface.rings[polygon]
        points = surface.points[ring]
        # Of a thin triangle's sides the longest is hard to tell, but its right angle is not.
        sides = normalized(np.roll(points, -1, axis=0) - points)
        square = int(np.abs(dots(sides, np.roll(sides, 1, axis=0))).argmin())
        by_long_side[surface.place[ring[square - 2]], surface.place[ring[square - 1]]].append(polygon)

    for (start, end), halves in by_long_side.items():
        others = by_long_side.get((end, start), []) if start < end else []
        for polygon in halves:
            for other in sorted(others, key=lambda other: abs(other - polygon)):
                faces_alike = surface.normals[polygon] @ surface.normals[other] > _PARALLEL
                if faces_alike and (pair := _as_rectangle(surface, [polygon, other])):
                    others.remove(other)
                    yield pair
                    break
