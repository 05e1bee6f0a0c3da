"""Joins the polygons of many parts into one set of arrays, and groups them into charts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..cubes.cuboids import Cuboid, WholeCuboid, find_all_cuboids
from ..linalg import rotations
from ..linalg.arrays import PIXELS_PER_BLOCK, Flags, Floats, Ints, cross, dots, floats, lengths, normalized, transposed
from ..model.model import Part
from ..model.shading import UNPAINTED, ShaderInput, Shading

_SNAP = 0.01
"""A corner that is within this many pixels of the rim of its chart is put exactly on it."""
_RIGHT_AND_DOWN = floats(
    [
        [[(0, -1, 0), (0, 0, -1)], [(0, 1, 0), (0, 0, -1)]],
        [[(1, 0, 0), (0, 0, -1)], [(-1, 0, 0), (0, 0, -1)]],
        [[(1, 0, 0), (0, 1, 0)], [(1, 0, 0), (0, -1, 0)]],
    ]
)
"""The directions of a side's picture in its cube's axes, by the axis that the side faces along and then its sign.

With these, no side needs a rotated UV.
"""


class Faces:
    """The polygons of some parts, one part after another. There must be at least one part."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = parts
        meshes = [part.mesh for part in parts]
        self.first_corners = np.cumsum([0, *(len(mesh.corners) for mesh in meshes)])
        """The first corner of each part, and then the number of corners."""
        self.first_polygons = np.cumsum([0, *(len(mesh.starts) - 1 for mesh in meshes)])
        """The first polygon of each part, and then the number of polygons."""
        self.part_of_polygon = np.repeat(np.arange(len(parts)), np.diff(self.first_polygons))
        own_starts = np.concatenate([mesh.starts[:-1] for mesh in meshes])
        self.starts = own_starts + self.first_corners[self.part_of_polygon]
        """The first corner of each polygon."""
        self.totals = np.diff(self.starts, append=self.first_corners[-1])
        """The number of corners of each polygon."""
        self.polygon_of_corner = np.repeat(np.arange(len(self.starts)), self.totals)
        self.uvs = np.concatenate([np.zeros((len(m.corners), 2)) if m.uvs is None else m.uvs for m in meshes])
        """The exported UVs, with shape (corners, 2)."""

        numbers: dict[Shading, int] = {}
        polygon_shadings = []
        for part, count in zip(parts, np.diff(self.first_polygons).tolist(), strict=True):
            if part.material_slots is None:
                shading = part.shadings[0] if part.shadings else UNPAINTED
                polygon_shadings += [numbers.setdefault(shading, len(numbers))] * count
                continue
            for slot in part.material_slots.clip(0, len(part.shadings) - 1).tolist():
                polygon_shadings.append(numbers.setdefault(part.shadings[slot], len(numbers)))
        self.shadings = list(numbers)
        """The shadings that some polygon has."""
        self.shading_of_polygon = np.array(polygon_shadings)

    @cached_property
    def points(self) -> Floats:
        """The position of each corner in model space, with shape (corners, 3)."""
        return np.concatenate([part.mesh.positions[part.mesh.corners] for part in self.parts])

    @cached_property
    def next_corners(self) -> Ints:
        """The corner that follows each corner in its polygon."""
        following = np.arange(1, len(self.uvs) + 1)
        following[self.starts + self.totals - 1] = self.starts
        return following

    @cached_property
    def area_vectors(self) -> Floats:
        """The normal of each polygon times its area in square pixels, with shape (polygons, 3)."""
        relative = (self.points - self.points[self.starts][self.polygon_of_corner]) * PIXELS_PER_BLOCK
        return np.asarray(np.add.reduceat(cross(relative, relative[self.next_corners]), self.starts) / 2)

    def areas(self, flat_points: Floats) -> Floats:
        """Return the area of each polygon if its corners were at `flat_points`, of shape (corners, 2)."""
        x, y = (flat_points - flat_points[self.starts][self.polygon_of_corner]).T
        return np.abs(np.add.reduceat(x * y[self.next_corners] - y * x[self.next_corners], self.starts)) / 2

    def values_of(self, shader_input: ShaderInput) -> Floats:
        """Return an input at each corner, with shape (corners, 3). It is right where the corner's material reads it."""
        values = np.zeros((len(self.uvs), 3))
        is_exported = np.array([shading.exported_uvs == shader_input for shading in self.shadings])
        if is_exported.any():
            values[:, :2] = self.uvs
        for part, first in zip(self.parts, self.first_corners.tolist(), strict=False):
            if part.shader_inputs and (own := part.shader_inputs.get(shader_input)) is not None:
                values[first : first + len(own)] = own
        return values

    def with_uvs(self, uvs: Floats) -> list[Part]:
        """Return copies of the parts that have these UVs, of shape (corners, 2)."""
        pieces = np.split(uvs, self.first_corners[1:-1])
        return [replace(part, mesh=replace(part.mesh, uvs=own)) for part, own in zip(self.parts, pieces, strict=True)]


class Groups:
    """Sums and extremes of values over groups. The groups are numbered from 0, and each has at least one member."""

    def __init__(self, group_of_member: Ints) -> None:
        self.of_member = group_of_member
        self._order = np.argsort(group_of_member, kind="stable")
        self._starts = np.flatnonzero(np.diff(group_of_member[self._order], prepend=-1))
        self.first_members = self._order[self._starts]
        self.sizes = np.diff(self._starts, append=len(group_of_member))

    def sum(self, values: Floats) -> Floats:
        """Return the sum of each group. The first axis of `values` has the members."""
        return np.asarray(np.add.reduceat(values[self._order], self._starts))

    def least(self, values: Floats) -> Floats:
        """Return the least value of each group."""
        return np.asarray(np.minimum.reduceat(values[self._order], self._starts))

    def greatest(self, values: Floats) -> Floats:
        """Return the greatest value of each group."""
        return np.asarray(np.maximum.reduceat(values[self._order], self._starts))

    def linear_fit(self, flat_points: Floats, values: Floats) -> tuple[Floats, Floats]:
        """Return `(offsets, slopes)` for which `offsets + point @ slopes` comes nearest to the values in each group.

        `flat_points` has shape (members, 2) and `values` (members, n). The results have (groups, n) and (groups, 2, n).
        """
        centres = self.sum(flat_points) / self.sizes[:, None]
        relative = (flat_points - centres[self.of_member])[:, :, None]
        (xx, xy), (_, yy) = self.sum(relative * transposed(relative)).transpose(1, 2, 0)
        # A little damping gives the points of a line or of a single place a solution too.
        damping = 1e-12 * (xx + yy) + 1e-18
        xx, yy = xx + damping, yy + damping
        inverses = floats([[yy, -xy], [-xy, xx]]).transpose(2, 0, 1) / (xx * yy - xy**2)[:, None, None]
        means = self.sum(values) / self.sizes[:, None]
        slopes = inverses @ self.sum(relative * (values - means[self.of_member])[:, None])
        return means - (centres[:, None] @ slopes)[:, 0], slopes


@dataclass(frozen=True, eq=False)
class Charts:
    """The charts of some `Faces`."""

    polygons: Groups
    corners: Groups
    is_side: Flags
    """Whether each chart is a side of a cube, whose UVs must be an upright rectangle."""
    fractions: Floats
    """How far right and down each corner is in its chart, from 0 to 1, with shape (corners, 2)."""
    pixel_sizes: Floats
    """The width and height of each chart in pixels, with shape (charts, 2)."""


def find_charts(faces: Faces, with_cubes: bool) -> Charts:
    """Return the charts. With `with_cubes`, each side of a cuboid is one, unless its part is a poly mesh."""
    # A polygon by itself lies along its longest edge, so that a rectangle fills its cell.
    edges = faces.points[faces.next_corners] - faces.points
    by_length = np.lexsort([-lengths(edges).round(6), faces.polygon_of_corner])
    rights = normalized(edges[by_length[faces.starts]])
    directions = np.stack([rights, cross(rights, normalized(faces.area_vectors))], axis=1)
    leaders = np.arange(len(faces.starts))
    is_side = np.zeros(len(leaders), dtype=bool)
    if with_cubes:
        polygons, first_polygons, side_directions = _sides_of_cubes(faces)
        directions[polygons] = side_directions
        leaders[polygons] = first_polygons
        is_side[polygons] = True

    by_polygon = Groups(np.unique(leaders, return_inverse=True)[1])
    by_corner = Groups(by_polygon.of_member[faces.polygon_of_corner])
    own_directions = directions[leaders][faces.polygon_of_corner]
    pixels = dots(own_directions, faces.points[:, None]) * PIXELS_PER_BLOCK
    pixels -= by_corner.least(pixels)[by_corner.of_member]
    sizes = by_corner.greatest(pixels)
    own_sizes = sizes[by_corner.of_member]
    fractions = pixels / np.maximum(own_sizes, 1e-9)
    fractions = np.where(np.minimum(pixels, own_sizes - pixels) < _SNAP, fractions.round(), fractions)
    return Charts(by_polygon, by_corner, is_side[by_polygon.first_members], fractions, sizes)


def _sides_of_cubes(faces: Faces) -> tuple[Ints, Ints, Floats]:
    """Return the polygons of all cuboids, the first polygon of each one's side, and that side's right and down."""
    indices = [index for index, part in enumerate(faces.parts) if not part.poly_mesh]
    cuboids: list[Cuboid] = []
    owners: list[int] = []
    polygons: list[int] = []
    leaders: list[int] = []
    cuboid_of_polygon: list[int] = []
    for index, (found, _) in zip(indices, find_all_cuboids([faces.parts[i].mesh for i in indices]), strict=True):
        first = int(faces.first_polygons[index])
        for cuboid in found:
            if isinstance(cuboid, WholeCuboid):
                own = [first + polygon for polygon in cuboid.polygons]
                leaders += own
            else:
                sides = [face.rectangle.polygons for face in cuboid.faces]
                own = [first + polygon for side in sides for polygon in side]
                leaders += [first + side[0] for side in sides for _ in side]
            polygons += own
            cuboid_of_polygon += [len(cuboids)] * len(own)
            cuboids.append(cuboid)
            owners.append(index)

    # The exporter prefers the object's own axes for a cube.
    box_axes = floats([cuboid.axes for cuboid in cuboids]).reshape(-1, 3, 3)
    object_axes = normalized(transposed(floats([part.matrix[:3, :3] for part in faces.parts])))[owners]
    axes = (box_axes @ rotations.straightening_rotations(object_axes @ box_axes))[cuboid_of_polygon]
    normals = (faces.area_vectors[polygons, None] @ axes)[:, 0]
    facing = np.abs(normals).argmax(axis=1)
    is_positive = normals[np.arange(len(facing)), facing] > 0
    directions = _RIGHT_AND_DOWN[facing, is_positive.astype(int)] @ transposed(axes)
    return np.array(polygons, dtype=np.int64), np.array(leaders, dtype=np.int64), directions
