"""Makes cubes of whole boxes, thousands at once.

It follows the rules of `orientation`. The boxes about which there is something to report are marked, and left to that.

The cuboids of one call must come from one call of `find_all_cuboids`. `parts` has the part of each cuboid. In the
arrays, sides and their corners are in the order of `uv.FACE_CORNERS`.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..linalg import rotations
from ..linalg.arrays import (
    PIXELS_PER_BLOCK,
    Flags,
    Floats,
    Ints,
    dots,
    floats,
    lengths,
    normalized,
    transposed,
)
from ..model.model import Part
from . import minecraft_space, uv
from .cuboids import Cuboid, WholeCuboid
from .orientation import AXES_TOLERANCE, NEGLIGIBLE_SHIFT, PARALLEL, SIZE_NOISE, without_noise

_CORNER_BITS = floats([4, 2, 1])
"""The product of this and a corner of a cube, as 0 or 1 on each axis, numbers the corner from 0 to 7."""
_BOX_SIZE_TOLERANCE = 0.1


def _side_number_table() -> Ints:
    """Return the number of each side, by the axis that it faces along, and by 0 for negative or 1 for positive."""
    table = np.zeros((3, 2), dtype=np.int64)
    for (axis, direction), side in uv.FACE_SIDES.items():
        table[axis, int(direction > 0)] = uv.SIDE_NUMBERS[side]
    return table


def _corner_order_table() -> Ints:
    """Return the index of a corner among the four of a side, by the side's number and the corner's number."""
    table = np.zeros((6, 8), dtype=np.int64)
    for side_number, corners in enumerate(uv.FACE_CORNERS.values()):
        table[side_number, (floats(corners) @ _CORNER_BITS).astype(int)] = np.arange(4)
    return table


_SIDE_NUMBER = _side_number_table()
_CORNER_ORDER = _corner_order_table()
_SIZE_TO_BOX_CORNERS = floats([uv.corners_of(uv.box_rectangles(np.eye(3), mirror)) for mirror in (False, True)])
"""The corners of a box UV for a unit size on each axis, with shape (plain and mirrored, 3 axes, 6, 4, 2)."""


@dataclass(frozen=True, eq=False)
class Cubes:
    """Many boxes whose sides have names, one in each row of these arrays."""

    axes: Floats
    """The rotation matrices in model space, with shape (cubes, 3, 3)."""
    center: Floats
    """The centres in model space, with shape (cubes, 3)."""
    size: Floats
    """The sizes without the inflation, in a file's axes and pixels, with shape (cubes, 3)."""
    inflate: Floats
    """Each part's Inflate in pixels, or 0 if the box is too thin for it."""
    corners: Ints
    """The mesh's corner at each corner of each side, counted from the box's first, with shape (cubes, 6, 4)."""
    texels: Floats
    """The texel coordinates at those corners, with shape (cubes, 6, 4, 2)."""


@dataclass(frozen=True, eq=False)
class CubeUVs:
    """The UVs of many cubes in texels, both as box UVs and per face."""

    is_box_uv: Flags
    is_mirrored: Flags
    box_start: Floats
    """The start of each box UV, with shape (cubes, 2). This and `is_mirrored` count only where `is_box_uv` is set."""
    rectangles: Floats
    """The start and the size of each side's rectangle, with shape (cubes, 6, 2, 2)."""
    rotations: Ints
    """The `uv.FaceUV.rotation` of each side, with shape (cubes, 6)."""


@dataclass(frozen=True, eq=False)
class Placements:
    """Where many cubes are, as in `orientation.Placement`."""

    origin: Floats
    is_rotated: Flags
    pivot: Floats
    angles: Floats
    """This and `pivot` have rows only for the cubes that are rotated."""


@dataclass(frozen=True, eq=False)
class PlacedCubes:
    """All that a file says about each of many cubes."""

    cubes: Cubes
    uvs: CubeUVs
    placements: Placements
    is_final: Flags
    """Whether a row can be used. The others need `orientation`, which has something to report."""


def suitable_cuboids(cuboids: Sequence[Cuboid], parts: Sequence[Part]) -> dict[int, WholeCuboid]:
    """Return the cuboids that this module can take, by their index: whole boxes whose part has no Negative Size."""
    suitable = {}
    for index, (cuboid, part) in enumerate(zip(cuboids, parts, strict=True)):
        if isinstance(cuboid, WholeCuboid) and not any(part.negative_size):
            suitable[index] = cuboid
    return suitable


def orient_towards(
    cuboids: Sequence[WholeCuboid], parts: Sequence[Part], axes: Floats, texture_size: tuple[int, int]
) -> Cubes:
    """Return the cubes whose axes are nearest to the rotation matrices `axes`. No part may have Negative Size."""
    boxes = cuboids[0].boxes
    rows = np.array([cuboid.row for cuboid in cuboids])
    # These matrices of 0, 1 and -1 take a row vector from a box's axes to the cube's.
    permutations = rotations.straightening_rotations(transposed(axes) @ boxes.axes[rows])
    drawn_size = minecraft_space.to_file((boxes.size[rows, None] @ np.abs(permutations))[:, 0])
    inflate = floats([part.inflate for part in parts])
    inflate = np.where((drawn_size - 2 * inflate[:, None]).min(axis=1) > -SIZE_NOISE, inflate, 0.0)

    corner_signs = minecraft_space.swap_yz(boxes.signs[rows].reshape(-1, 24, 3) @ permutations)
    corners = _corners_by_side(corner_signs.reshape(-1, 6, 4, 3))
    uvs = boxes.uvs.reshape(-1, 2).take(24 * rows[:, None] + corners, axis=0)
    return Cubes(
        axes=boxes.axes[rows] @ permutations,
        center=boxes.center[rows],
        size=without_noise(drawn_size - 2 * inflate[:, None], SIZE_NOISE),
        inflate=inflate,
        corners=corners.reshape(-1, 6, 4),
        texels=uv.to_texels(uvs, texture_size).reshape(-1, 6, 4, 2),
    )


def _corners_by_side(corner_signs: Floats) -> Ints:
    """Return the indices that sort each box's 24 corners into the order of `uv.FACE_CORNERS`.

    `corner_signs` is `WholeBoxes.signs` along the cubes' axes in the file.
    """
    # The ends of a side's diagonal cancel out on every axis but the one that it faces along.
    directions = corner_signs[:, :, 0] + corner_signs[:, :, 2]
    is_positive = directions @ np.ones(3) > 0
    sides = _SIDE_NUMBER[np.abs(directions).argmax(axis=-1), is_positive.astype(int)][..., None]
    # With signs of -1 and 1 in place of 0 and 1, the product runs from -7 to 7 in steps of 2.
    corner_numbers = ((corner_signs.reshape(-1, 3) @ _CORNER_BITS).astype(int).reshape(-1, 6, 4) + 7) // 2
    ranks = 4 * sides + _CORNER_ORDER[sides, corner_numbers]
    return np.argsort(ranks.reshape(-1, 24), axis=1)


def _turned_corners() -> Ints:
    """Return, for each of `CUBE_ROTATIONS`, which of a cube's 24 corners is each one of the cube with turned axes."""
    signs = minecraft_space.swap_yz(2 * floats(list(uv.FACE_CORNERS.values())).reshape(24, 3) - 1)
    return _corners_by_side(minecraft_space.swap_yz(signs @ rotations.CUBE_ROTATIONS).reshape(-1, 6, 4, 3))


_TURNED_CORNERS = _turned_corners()


def indices_with_valid_uvs(cuboids: Sequence[Cuboid], parts: Sequence[Part], texture_size: tuple[int, int]) -> set[int]:
    """Return the indices of the cuboids whose UVs are sure to be valid for any target.

    They are the whole boxes that show an unrotated rectangle on each side, when the object's axes name the sides.
    """
    suitable = suitable_cuboids(cuboids, parts)
    if not suitable:
        return set()
    suitable_parts = [parts[index] for index in suitable]
    object_axes = rotations.nearest_rotation(floats([part.matrix[:3, :3] for part in suitable_parts]))
    cubes = orient_towards(list(suitable.values()), suitable_parts, object_axes, texture_size)
    return set(itertools.compress(suitable, _are_rectangles(cubes.texels).all(axis=1)))


def orient_and_place(
    cuboids: Sequence[WholeCuboid],
    parts: Sequence[Part],
    rest_matrices: Floats,
    unrotated: Floats,
    texture_size: tuple[int, int],
    may_turn: bool,
) -> PlacedCubes:
    """Return what `orientation.orient`, `pivot_of` and `place` give.

    `rest_matrices` and `unrotated` have shape (cuboids, 4, 4). They hold the rest matrix of each cuboid's bone in model
    space, and the matrix that `orientation.place` takes. Every part must have UVs, and none may have Negative Size.
    """
    matrices = floats([part.matrix for part in parts])
    object_axes = transposed(normalized(transposed(matrices[:, :3, :3])))
    box_axes = cuboids[0].boxes.axes[[cuboid.row for cuboid in cuboids]]
    cosines = transposed(box_axes) @ object_axes

    # The object's axes name the sides if they are one of the box's 24 rotations. Otherwise the bone's axes do.
    permutations = np.rint(cosines)
    is_mirror_free = rotations.determinants(permutations) > 0
    has_object_axes = (_largest_entry(box_axes @ permutations - object_axes) < AXES_TOLERANCE) & is_mirror_free
    preferred_axes = np.where(has_object_axes[:, None, None], object_axes, rest_matrices[:, :3, :3])
    cubes = orient_towards(cuboids, parts, preferred_axes, texture_size)
    uvs = _cube_uvs(cubes)

    may_be_improved = ~uvs.is_box_uv & (uvs.rotations.any(axis=1) | _could_be_box_uv(cubes))
    if (rows := np.flatnonzero(may_be_improved)).size:
        bone_axes = rest_matrices[rows, :3, :3]
        # A cube that is not rotated in its bone does not get a rotation merely to spare one of its UVs.
        is_along_bone = has_object_axes[rows] & (_largest_entry(object_axes[rows] - bone_axes) < AXES_TOLERANCE)
        preferred_axes[rows] = _best_axes(cubes, rows, box_axes[rows], bone_axes, is_along_bone & may_turn)
        cubes = orient_towards(cuboids, parts, preferred_axes, texture_size)
        uvs = _cube_uvs(cubes)

    is_alone = np.array([len(part.mesh.positions) == 8 for part in parts])
    is_along_object = np.abs(cosines).max(axis=1).min(axis=1) > PARALLEL
    pivots = np.where((is_alone & is_along_object)[:, None], matrices[:, :3, 3], cubes.center)

    is_drawable = _are_rectangles(cubes.texels) | (may_turn & _are_rectangles(np.roll(cubes.texels, -1, axis=2)))
    keeps_inflate = cubes.inflate == [part.inflate for part in parts]
    is_final = (uvs.is_box_uv | is_drawable.all(axis=1)) & keeps_inflate
    return PlacedCubes(cubes, uvs, _place(cubes, pivots, unrotated), is_final)


def _best_axes(cubes: Cubes, rows: Ints, box_axes: Floats, bone_axes: Floats, wants_only_box_uv: Flags) -> Floats:
    """Return the axes that `orientation.orient` finds for some `cubes`, which have its preferred ones so far."""
    texels, size, axes = cubes.texels[rows].reshape(-1, 24, 2), cubes.size[rows], cubes.axes[rows]
    may_be_box_uv = _could_be_box_uv(cubes)[rows]
    # The cost of each way to turn a cube is -1 for a box UV, and otherwise the number of its rotated sides.
    costs = np.empty((len(rows), len(rotations.CUBE_ROTATIONS)))
    for index, (turn, order) in enumerate(zip(rotations.CUBE_ROTATIONS, _TURNED_CORNERS, strict=True)):
        turned = texels[:, order].reshape(-1, 6, 4, 2)
        costs[:, index] = 6 - _are_rectangles(turned).sum(axis=1)
        tried = np.flatnonzero(may_be_box_uv & (costs[:, index] == 0))
        turned_size = minecraft_space.swap_yz(minecraft_space.swap_yz(size[tried]) @ np.abs(turn))
        costs[tried, index] -= _box_uvs(turned[tried], turned_size)[0]

    # These are the same 24 ways, in the order in which `orientation` tries them.
    choices = (
        box_axes[:, None] @ rotations.CUBE_ROTATIONS[rotations.straightest_first(transposed(bone_axes) @ box_axes)]
    )
    turns = (transposed(axes)[:, None] @ choices).reshape(-1, 24, 9) @ rotations.CUBE_ROTATIONS.reshape(24, 9).T
    costs = np.take_along_axis(costs, turns.argmax(axis=-1), axis=1)
    present_costs = 6 - _are_rectangles(cubes.texels[rows]).sum(axis=1)
    is_better = costs.min(axis=1) < np.where(wants_only_box_uv, 0, present_costs)
    return np.where(is_better[:, None, None], choices[np.arange(len(rows)), costs.argmin(axis=1)], axes)


def _place(cubes: Cubes, pivots: Floats, unrotated: Floats) -> Placements:
    centers = _in_file(unrotated, cubes.center)
    pivots = without_noise(_in_file(unrotated, pivots))
    rotation = unrotated[:, :3, :3] @ cubes.axes
    drawn_size = (cubes.size + 2 * cubes.inflate[:, None]) / PIXELS_PER_BLOCK
    is_rotated = _largest_entry(rotation - np.eye(3)) * lengths(drawn_size) > NEGLIGIBLE_SHIFT
    # The origin is given before the rotation, so rotate the centre back about the pivot.
    from_pivots = (minecraft_space.swap_yz(centers - pivots)[:, None] @ rotation)[:, 0]
    centers = np.where(is_rotated[:, None], pivots + minecraft_space.swap_yz(from_pivots), centers)
    origins = without_noise(centers - cubes.size / 2)
    return Placements(origins, is_rotated, pivots[is_rotated], minecraft_space.to_angles(rotation[is_rotated]))


def _in_file(matrices: Floats, points: Floats) -> Floats:
    """Return each point, transformed by its own 4 by 4 matrix, in a file's axes and pixels."""
    return minecraft_space.to_file((matrices[:, :3, :3] @ points[..., None])[..., 0] + matrices[:, :3, 3])


def _largest_entry(matrices: Floats) -> Floats:
    return np.asarray(np.abs(matrices).reshape(len(matrices), -1).max(axis=1))


def _cube_uvs(cubes: Cubes) -> CubeUVs:
    """Return what `uv.as_box_uv` and `uv.exact_rectangle` give for each cube."""
    rectangles = _nearest_rectangles(cubes.texels)
    degrees = np.zeros((len(rectangles), 6), dtype=np.int64)
    if (is_rotated := ~_are_rectangles(cubes.texels)).any():
        texels = cubes.texels[is_rotated]
        by_90, by_270 = (_nearest_rectangles(np.roll(texels, -turns, axis=1)) for turns in (1, 3))
        # A flip along both axes is a half turn.
        is_flipped = (by_90[:, 1] < 0).all(axis=-1)
        rectangles[is_rotated] = np.where(is_flipped[:, None, None], by_270, by_90)
        degrees[is_rotated] = np.where(is_flipped, 270, 90)
    return CubeUVs(*_box_uvs(cubes.texels, cubes.size), rectangles, degrees)


def _box_uvs(texels: Floats, sizes: Floats) -> tuple[Flags, Flags, Floats]:
    """Return the first three fields of `CubeUVs`."""
    box_corners = uv.box_uv_sizes(sizes) @ _SIZE_TO_BOX_CORNERS.reshape(2, 3, 48)
    offsets = (texels.reshape(-1, 48) - box_corners).reshape(2, -1, 24, 2)
    # The shape becomes (24, plain and mirrored, cubes, u and v), since numpy is fastest on a few long rows.
    offsets = np.ascontiguousarray(np.moveaxis(offsets, 2, 0))
    low = offsets.min(axis=0)
    high = offsets.max(axis=0)
    fits_plain, fits_mirrored = (high - low).max(axis=-1) / 2 <= uv.TEXEL_TOLERANCE
    plain_start, mirrored_start = (low + high) / 2
    return fits_plain | fits_mirrored, ~fits_plain, np.where(fits_plain[:, None], plain_start, mirrored_start)


def _nearest_rectangles(texels: Floats) -> Floats:
    """Return the start and the size, with shape (..., 2, 2), for the corners of sides, with shape (..., 4, 2)."""
    (u0, u1, u2, u3), (v0, v1, v2, v3) = np.moveaxis(texels, (-1, -2), (0, 1))
    start = np.stack([u0 + u3, v0 + v1], axis=-1) / 2
    end = np.stack([u1 + u2, v2 + v3], axis=-1) / 2
    return np.stack([start, end - start], axis=-2)


def _are_rectangles(texels: Floats) -> Flags:
    """Return whether each side of each cube shows a rectangle of the texture that is not rotated."""
    (u0, u1, u2, u3), (v0, v1, v2, v3) = np.moveaxis(texels, (3, 2), (0, 1))
    return np.asarray(np.abs([u0 - u3, v0 - v1, u1 - u2, v2 - v3]).max(axis=0) / 2 <= uv.TEXEL_TOLERANCE)


def _could_be_box_uv(cubes: Cubes) -> Flags:
    """Return whether each cube's UVs are as wide and as tall as a box UV would be, with any of its axes pointing up."""
    sizes = uv.box_uv_sizes(cubes.size)
    total = dots(sizes, np.ones(3))[:, None]
    widths, heights = (np.ptp(cubes.texels[..., axis].reshape(-1, 24), axis=1)[:, None] for axis in (0, 1))
    # A box UV is twice as wide as the two horizontal edges together, and as tall as all edges but one of those.
    has_width = np.abs(2 * (total - sizes) - widths) < _BOX_SIZE_TOLERANCE
    has_height = np.abs(total - sizes - heights) < _BOX_SIZE_TOLERANCE
    return np.asarray(has_width.any(axis=1) & has_height.any(axis=1))
