"""Finds out what the faces of a model show of their images' alpha, and which faces show nothing."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntFlag
from functools import cached_property

import numpy as np

from ..linalg.arrays import PIXELS_PER_BLOCK, Flags, Floats, Ints, normalized
from .model import Part
from .texture_image import ALPHA_IGNORED, TextureImage

_UNSEEN_ALPHA = 0.02
"""An alpha this close to 0 or to 1 looks the same whether it is blended or not."""
_GAME_CUTOFF = 0.5
"""The alpha below which a game's cut-out may remove a texel."""
_SLACK = 0.01
"""How many texels a face may reach into its neighbour through rounding, without counting as showing it."""
_NOISE = 1e-3
"""A length in pixels, or an area in square pixels, that counts as none."""
_SMALLEST_UV_AREA = 1e-12
_QUAD_CORNERS = 4
_SAMPLES_FOR_A_TEXEL = 8
_MOST_SAMPLES = 2**14
_SAMPLES_AT_ONCE = 2**20
_SAMPLE_STEP = (0.7548776662, 0.5698402910)
"""The multiples of this step, modulo 1, cover a square evenly."""


class Alpha(IntFlag):
    """The kinds of texel, by what Blender makes of their alpha."""

    SOLID = 1
    CLEAR = 2
    BLENDED = 4
    IGNORED = 8
    """The texel has a low alpha, but is solid because its material does not use that."""
    IGNORED_HIGH = 16
    """As `IGNORED`, but the alpha is so high that only blending would show it."""


@dataclass(frozen=True, eq=False)
class Survey:
    """What the faces of some parts show. Each array has an entry for each part."""

    parts: Sequence[Part]
    kinds: Ints
    """The kinds of texel that the part shows, as the bits of `Alpha`."""
    clear_faces: Ints
    """How many of its faces show only clear texels, unless that is plainly meant."""
    collapsed_faces: Ints
    """How many of its faces have UVs without an area, unless that is plainly meant."""

    @property
    def alpha(self) -> Alpha:
        """The kinds of texel that any part shows."""
        return Alpha(int(np.bitwise_or.reduce(self.kinds)))


def survey(
    parts: Sequence[Part], main: TextureImage | None, by_material: Mapping[str, TextureImage | None] | None = None
) -> Survey:
    """Return what the parts show of `main`, or of the image that `by_material` has for a face's material.

    A part without UVs is left out. A face whose image is None, or cannot be loaded, counts as solid.
    """
    parts = [part for part in parts if part.mesh.uvs is not None and len(part.mesh.corners)]
    if not parts:
        return Survey(parts, *np.zeros((3, 0), dtype=np.int64))
    faces = _Faces(parts)
    kinds = np.full(len(faces.starts), Alpha.SOLID, dtype=np.int64)
    for (image, cutoff), chosen in _faces_by_paint(faces, main, by_material or {}).items():
        assert image.pixels is not None
        kinds[chosen] = _kinds_shown(faces, chosen, _texel_kinds(image.pixels[..., 3], cutoff))

    is_collapsed = faces.uv_areas < _SMALLEST_UV_AREA
    is_clear = (kinds == Alpha.CLEAR) & ~is_collapsed
    clear_faces, collapsed_faces = np.zeros((2, len(parts)), dtype=np.int64)
    # Measuring faces is slow, so only those of the parts with a blank face are measured.
    has_blank = faces.count_by_part(is_clear | is_collapsed) > 0
    if has_blank.any():
        own = np.flatnonzero(has_blank[faces.part_of_face])
        suspects = _Faces(list(itertools.compress(parts, has_blank)))
        shapes = _Shapes(suspects)
        kinds[own[~shapes.has_area]] = 0
        clear_faces[has_blank] = suspects.count_by_part(_clear_by_mistake(suspects, shapes, is_clear[own]))
        collapsed_faces[has_blank] = suspects.count_by_part(_collapsed_by_mistake(suspects, shapes, is_collapsed[own]))
    return Survey(parts, np.bitwise_or.reduceat(kinds, faces.first_of_part), clear_faces, collapsed_faces)


class _Faces:
    """The polygons of all the parts, in shared arrays."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = parts
        meshes = [part.mesh for part in parts]
        self.face_counts = np.array([len(mesh.starts) - 1 for mesh in meshes])
        self.first_of_part = np.cumsum(self.face_counts) - self.face_counts
        self.part_of_face = np.repeat(np.arange(len(parts)), self.face_counts)
        # Each mesh counts its corners from 0, so the step from one mesh to the next is not positive.
        steps = np.diff(np.concatenate([mesh.starts for mesh in meshes]))
        self.sizes = steps[steps > 0]
        """The number of corners of each face."""
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.uvs = np.concatenate([mesh.uvs for mesh in meshes if mesh.uvs is not None])
        self._has_only_quads = bool((self.sizes == _QUAD_CORNERS).all())

    @cached_property
    def next_corner(self) -> Ints:
        """The corner that follows each corner in its face."""
        following = np.arange(1, len(self.uvs) + 1)
        following[self.starts + self.sizes - 1] = self.starts
        return following

    @cached_property
    def uv_areas(self) -> Floats:
        """The area of each face's UVs."""
        u, v = self.uvs.T
        if self._has_only_quads:
            # The diagonals of a quad give its area several times faster.
            doubled = (u[2::4] - u[::4]) * (v[3::4] - v[1::4]) - (v[2::4] - v[::4]) * (u[3::4] - u[1::4])
        else:
            doubled = np.add.reduceat(u * v[self.next_corner] - v * u[self.next_corner], self.starts)
        return np.asarray(np.abs(doubled) / 2)

    def of_part(self, part: int) -> slice:
        """Return the faces of one part."""
        first = self.first_of_part[part]
        return slice(first, first + self.face_counts[part])

    def bounds_of(self, values: Floats) -> tuple[Floats, Floats]:
        """Return the least and the greatest of each face's values. `values` has a row for each corner."""
        if self._has_only_quads:
            # This is several times faster than `reduceat`.
            corners = np.ascontiguousarray(values.reshape(len(self.sizes), _QUAD_CORNERS, -1).swapaxes(0, 1))
            return corners.min(axis=0), corners.max(axis=0)
        return np.minimum.reduceat(values, self.starts), np.maximum.reduceat(values, self.starts)

    def count_by_part(self, chosen: Flags) -> Ints:
        """Return how many of the chosen faces each part has."""
        return np.bincount(self.part_of_face[chosen], minlength=len(self.parts))


class _Shapes:
    """The place and size of each face, in pixels."""

    def __init__(self, faces: _Faces) -> None:
        corners = np.concatenate([part.mesh.positions[part.mesh.corners] for part in faces.parts]) * PIXELS_PER_BLOCK
        following = corners[faces.next_corner]
        area_vectors = np.add.reduceat(np.cross(corners, following), faces.starts) / 2
        areas = np.linalg.norm(area_vectors, axis=1)
        longest_edges = np.maximum.reduceat(np.linalg.norm(following - corners, axis=1), faces.starts)
        self.has_area = areas > _NOISE
        self.widths = areas / np.maximum(longest_edges, _NOISE)
        self.normals = normalized(area_vectors)
        self.centres = np.add.reduceat(corners, faces.starts) / faces.sizes[:, None]


def _faces_by_paint(
    faces: _Faces, main: TextureImage | None, by_material: Mapping[str, TextureImage | None]
) -> dict[tuple[TextureImage, float | None], Ints]:
    """Return the indices of the faces for each image and cutoff. An image that is solid all over is left out."""
    images = {image for image in (main, *by_material.values()) if image}
    with_alpha = {image for image in images if image.pixels is not None and image.pixels[..., 3].min() < 1}
    if not with_alpha:
        return {}
    numbers: dict[str, int] = {}
    first_materials = [numbers.setdefault(part.material_of(0), len(numbers)) for part in faces.parts]
    material_of_face = np.repeat(first_materials, faces.face_counts)
    for index, part in enumerate(faces.parts):
        if part.materials and part.material_slots is not None:
            slots = np.array([numbers.setdefault(material, len(numbers)) for material in part.materials])
            material_of_face[faces.of_part(index)] = slots.take(part.material_slots, mode="clip")

    grouped: dict[tuple[TextureImage, float | None], list[int]] = {}
    for material, number in numbers.items():
        image = by_material.get(material, main)
        if image and image in with_alpha:
            grouped.setdefault((image, image.cutoffs.get(material)), []).append(number)
    return {paint: np.flatnonzero(np.isin(material_of_face, own)) for paint, own in grouped.items()}


def _texel_kinds(alphas: Floats, cutoff: float | None) -> Ints:
    """Return the `Alpha` of each texel, with the bottom row first as in Blender's UVs."""
    alphas = alphas[::-1]
    kinds = np.full(alphas.shape, Alpha.SOLID, dtype=np.uint8)
    if cutoff is None:
        kinds[alphas < 1 - _UNSEEN_ALPHA] = Alpha.BLENDED
        kinds[alphas <= _UNSEEN_ALPHA] = Alpha.CLEAR
    elif cutoff == ALPHA_IGNORED:
        kinds[alphas < 1 - _UNSEEN_ALPHA] = Alpha.IGNORED_HIGH
        kinds[alphas < _GAME_CUTOFF] = Alpha.IGNORED
    else:
        kinds[alphas <= cutoff] = Alpha.CLEAR
    return np.asarray(kinds)


def _kinds_shown(faces: _Faces, chosen: Ints, texel_kinds: Ints) -> Ints:
    """Return the kinds of texel that each of the chosen faces shows. The image repeats beyond its edges."""
    size = np.array(texel_kinds.shape[::-1])
    texels = faces.uvs * size
    low, high = (each[chosen] for each in faces.bounds_of(texels))
    first = np.floor(low + _SLACK).astype(np.int64)
    extent = np.maximum(np.ceil(high - _SLACK).astype(np.int64) - first, 1)
    first %= size
    wraps = (first + extent > size).any(axis=1)
    kinds = _kinds_in_rectangles(texel_kinds, first, np.minimum(first + extent, size))

    # The rectangle around a face tells all if the face fills it, or if it holds one kind of texel.
    areas = faces.uv_areas[chosen] * size.prod()
    fills_rectangle = areas > (high - low).prod(axis=1) - _SLACK
    is_mixed = (kinds & (kinds - 1)) != 0
    unsure = np.flatnonzero(wraps | (is_mixed & ~fills_rectangle))
    kinds[unsure] = 0
    for owners, points in _points_inside(faces, chosen[unsure], texels, areas[unsure]):
        columns, rows = np.moveaxis(np.floor(points).astype(np.int64) % size, -1, 0)
        np.bitwise_or.at(kinds, unsure[owners], np.bitwise_or.reduce(texel_kinds[rows, columns], axis=1))
    return kinds


def _kinds_in_rectangles(texel_kinds: Ints, low: Ints, high: Ints) -> Ints:
    """Return the kinds of texel in each rectangle. `low` and `high` have the shape (rectangles, 2), with x first."""
    (left, bottom), (right, top) = low.T, high.T
    kinds = np.zeros(len(low), dtype=np.int64)
    # Each entry counts the texels of one kind that lie below it and to its left.
    sums = np.zeros(np.add(texel_kinds.shape, 1), dtype=np.int32)
    for kind in Alpha:
        is_of_kind = texel_kinds == int(kind)
        if is_of_kind.any():
            sums[1:, 1:] = is_of_kind.cumsum(axis=1, dtype=np.int32).cumsum(axis=0, dtype=np.int32)
            kinds[sums[top, right] - sums[top, left] - sums[bottom, right] + sums[bottom, left] > 0] |= int(kind)
    return kinds


def _points_inside(faces: _Faces, chosen: Ints, texels: Floats, areas: Floats) -> Iterator[tuple[Ints, Floats]]:
    """Yield batches of the chosen faces' triangles: the index of each one's face in `chosen`, and points that cover it.

    `texels` has the place of every corner, and `areas` the area of each chosen face, both in texels. The points have
    the shape (triangles, points, 2).
    """
    triangle_counts = faces.sizes[chosen] - 2
    owners = np.repeat(np.arange(len(chosen)), triangle_counts)
    first_corners = faces.starts[chosen][owners]
    places_in_fan = np.arange(len(owners)) - (np.cumsum(triangle_counts) - triangle_counts)[owners]
    origins = texels[first_corners][:, None]
    edges = texels[(first_corners + places_in_fan)[:, None] + (1, 2)] - origins
    wanted = np.clip(areas[owners] * _SAMPLES_FOR_A_TEXEL, 1, _MOST_SAMPLES)
    point_counts = 2 ** np.ceil(np.log2(wanted)).astype(np.int64)
    for count in np.unique(point_counts).tolist():
        weights = (np.arange(1, count + 1)[:, None] * _SAMPLE_STEP) % 1
        # The half of the square that lies outside the triangle is folded into it.
        weights = np.where(weights.sum(axis=1, keepdims=True) > 1, 1 - weights, weights)
        triangles = np.flatnonzero(point_counts == count)
        for batch in np.array_split(triangles, len(triangles) * count // _SAMPLES_AT_ONCE + 1):
            yield owners[batch], origins[batch] + weights @ edges[batch]


def _clear_by_mistake(faces: _Faces, shapes: _Shapes, is_clear: Flags) -> Flags:
    """Return which of the clear faces have no plain reason to be clear.

    An inflated cube is an outer layer, which is painted only in places. A face in the plane of a visible face of its
    part is the back of a flat cube, or the empty corner of a cut-out shape.
    """
    is_mistake = is_clear & shapes.has_area
    is_visible = ~is_clear & shapes.has_area
    for index in np.unique(faces.part_of_face[is_mistake]).tolist():
        own = faces.of_part(index)
        if faces.parts[index].inflate > 0:
            is_mistake[own] = False
            continue
        # A plane is known by its normal and its distance, both up to their common sign.
        normals = shapes.normals[own]
        planes = np.column_stack([normals, (normals * shapes.centres[own]).sum(axis=1)])
        front, back = (list(map(tuple, side.round(2).tolist())) for side in (planes, -planes))
        visible = {side[face] for face in np.flatnonzero(is_visible[own]).tolist() for side in (front, back)}
        is_mistake[own] &= np.array([plane not in visible for plane in front])
    return is_mistake


def _collapsed_by_mistake(faces: _Faces, shapes: _Shapes, is_collapsed: Flags) -> Flags:
    """Return which of the faces without UV area should have some. A box UV gives none to a side under a pixel wide."""
    paddings = 2 * np.array([part.inflate for part in faces.parts])
    is_wide = shapes.widths - paddings[faces.part_of_face] > 1 - _NOISE
    is_all_collapsed = faces.count_by_part(is_collapsed) == faces.face_counts
    return np.asarray(is_collapsed & shapes.has_area & (is_wide | is_all_collapsed[faces.part_of_face]))
