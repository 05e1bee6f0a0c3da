"""Names the sides of plain boxes and writes them, thousands at once. `cubes` has the rules, and takes the rest."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..files.json_read import Json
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
    rounded,
    transposed,
)
from ..model.model import Part
from . import minecraft_space, orientation, uv
from .cuboids import Cuboid, WholeCuboid
from .orientation import DECIMALS

_PLACES = floats(list(uv.FACE_CORNERS.values()))
_SIDE_AT = np.zeros((3, 2), dtype=np.int64)
for (_axis, _sign), _name in uv.FACE_SIDES.items():
    _SIDE_AT[_axis, int(_sign > 0)] = list(uv.FACE_CORNERS).index(_name)
_RANK_OF_PLACE = np.zeros((6, 8), dtype=np.int64)
_RANK_OF_PLACE[np.arange(6)[:, None], (_PLACES @ (4, 2, 1)).astype(int)] = np.arange(4)
_NETS = floats([uv.corners_of(uv.box_rectangles(np.eye(3), mirror)) for mirror in (False, True)])
"""A box UV's corners are linear in its size: by mirror, axis, side and corner."""


@dataclass(frozen=True, eq=False)
class Named:
    """By cube. Sides and their corners are in the order of `uv.FACE_CORNERS`."""

    axes: Floats
    center: Floats
    size: Floats
    inflate: Floats
    corners: Ints
    """Among the box's own 24."""
    texels: Floats


def among(cuboids: Sequence[Cuboid], parts: Sequence[Part]) -> dict[int, WholeCuboid]:
    """Those that can be taken here, by their place in the list."""
    return {
        row: cuboid
        for row, (cuboid, part) in enumerate(zip(cuboids, parts, strict=True))
        if isinstance(cuboid, WholeCuboid) and not any(part.negative_size)
    }


def named(
    cuboids: Sequence[WholeCuboid], parts: Sequence[Part], towards: Floats, texture_size: tuple[int, int]
) -> Named:
    """With the axes nearest to `towards`. The cuboids are of one batch, and no part has a negative size."""
    boxes, rows = cuboids[0].boxes, np.array([each.row for each in cuboids])
    renaming = rotations.straightening(transposed(towards) @ boxes.axes[rows])
    drawn = minecraft_space.to_file((boxes.size[rows, None] @ np.abs(renaming))[:, 0])
    inflate = floats([part.inflate for part in parts])
    inflate = inflate * ((drawn - 2 * inflate[:, None]).min(axis=1) > -1e-3)

    signs = minecraft_space.swapped(boxes.signs[rows].reshape(-1, 24, 3) @ renaming).reshape(-1, 6, 4, 3)
    outward = signs[:, :, 0] + signs[:, :, 2]
    sides = _SIDE_AT[np.abs(outward).argmax(axis=-1), (outward @ np.ones(3) > 0).astype(int)][..., None]
    ranks = 4 * sides + _RANK_OF_PLACE[sides, ((signs > 0) @ floats([4, 2, 1])).astype(int)]
    corners = np.argsort(ranks.reshape(-1, 24), axis=1)
    texels = uv.to_texels(boxes.uvs.reshape(-1, 2).take(24 * rows[:, None] + corners, axis=0), texture_size)
    size = orientation.tidied(drawn - 2 * inflate[:, None], noise=1e-3)
    return Named(
        boxes.axes[rows] @ renaming,
        boxes.center[rows],
        size,
        inflate,
        corners.reshape(-1, 6, 4),
        texels.reshape(-1, 6, 4, 2),
    )


def upright(cuboids: Sequence[Cuboid], parts: Sequence[Part], texture_size: tuple[int, int]) -> set[int]:
    """The places of those whose every side, named after its object's axes, shows an upright rectangle."""
    whole = among(cuboids, parts)
    if not whole:
        return set()
    chosen = [parts[row] for row in whole]
    towards = rotations.nearest_rotation(floats([part.matrix[:3, :3] for part in chosen]))
    is_upright = _as_faces(named(list(whole.values()), chosen, towards, texture_size).texels)[1].all(axis=1)
    return set(itertools.compress(whole, is_upright))


def written(
    cuboids: Sequence[WholeCuboid],
    parts: Sequence[Part],
    frames: Floats,
    unrotated: Floats,
    texture_size: tuple[int, int],
) -> list[Json | None]:
    """None for a cube that needs a search for its sides, or a finding. Each has its bone's frame and `unrotated`."""
    matrices, own_axes = floats([part.matrix for part in parts]), cuboids[0].boxes.axes[[each.row for each in cuboids]]
    object_axes = transposed(normalized(transposed(matrices[:, :3, :3])))
    in_box = transposed(own_axes) @ object_axes
    is_own = (_largest(own_axes @ np.rint(in_box) - object_axes) < 1e-4) & (rotations.determinants(np.rint(in_box)) > 0)
    found = named(cuboids, parts, np.where(is_own[:, None, None], object_axes, frames[:, :3, :3]), texture_size)
    starts, mirrors, is_box = _as_boxes(found)
    (face_starts, face_sizes), is_upright = _as_faces(found.texels)
    is_done = (is_box | (is_upright.all(axis=1) & ~_could_be_a_box(found))) & (
        found.inflate == [part.inflate for part in parts]
    )

    is_alone = np.array([len(part.mesh.positions) == 8 for part in parts])
    turns_with_object = np.abs(in_box).max(axis=1).min(axis=1) > 0.9999
    pivots = np.where((is_alone & turns_with_object)[:, None], matrices[:, :3, 3], found.center)
    center, pivots = (
        minecraft_space.to_file((unrotated[:, :3, :3] @ each[..., None])[..., 0] + unrotated[:, :3, 3])
        for each in (found.center, pivots)
    )
    rotation, pivots = unrotated[:, :3, :3] @ found.axes, orientation.tidied(pivots)
    drawn = (found.size + 2 * found.inflate[:, None]) / PIXELS_PER_BLOCK
    is_turned = _largest(rotation - np.eye(3)) * lengths(drawn) > orientation.INVISIBLE
    turned_center = pivots + minecraft_space.swapped(
        (minecraft_space.swapped(center - pivots)[:, None] @ rotation)[:, 0]
    )
    origins = orientation.tidied(np.where(is_turned[:, None], turned_center, center) - found.size / 2)

    result: list[Json | None] = []
    turned = iter(
        zip(
            rounded(pivots[is_turned], DECIMALS),
            rounded(minecraft_space.to_angles(rotation[is_turned]), DECIMALS),
            strict=True,
        )
    )
    faces = iter(rounded(np.stack([face_starts, face_sizes], axis=2)[~is_box], uv.DECIMALS))
    columns = (
        rounded(origins, DECIMALS),
        rounded(found.size, DECIMALS),
        rounded(found.inflate, DECIMALS),
        rounded(starts, uv.DECIMALS),
    )
    flags = (each.tolist() for each in (is_turned, is_box, mirrors, is_done))
    for origin, size, inflate, start, turns, boxed, mirror, done in zip(*columns, *flags, strict=True):
        cube = {"origin": origin, "size": size, "inflate": inflate} if inflate else {"origin": origin, "size": size}
        if turns:
            cube["pivot"], cube["rotation"] = next(turned)
        if boxed:
            cube |= {"uv": start, "mirror": True} if mirror else {"uv": start}
        else:
            cube["uv"] = {
                side: {"uv": at, "uv_size": extent}
                for side, (at, extent) in zip(uv.FACE_CORNERS, next(faces), strict=True)
            }
        result.append(cube if done else None)
    return result


def _largest(arrays: Floats) -> Floats:
    return np.asarray(np.abs(arrays).reshape(len(arrays), -1).max(axis=1))


def _as_boxes(found: Named) -> tuple[Floats, Flags, Flags]:
    """Where each box UV starts, whether it is mirrored, and whether it is one."""
    nets = np.floor(found.size + 1e-7) @ _NETS.reshape(2, 3, 48)
    offsets = np.ascontiguousarray(transposed((found.texels.reshape(-1, 48) - nets).reshape(2, -1, 24, 2)))
    low, high = offsets.min(axis=-1), offsets.max(axis=-1)
    fits = (high - low).max(axis=-1) / 2 <= uv.TEXEL_SLACK
    starts = (low + high) / 2
    return np.where(fits[0, :, None], starts[0], starts[1]), ~fits[0], fits[0] | fits[1]


def _as_faces(texels: Floats) -> tuple[tuple[Floats, Floats], Flags]:
    """Each side's upright rectangle, and whether that is what it shows."""
    (ua, ub, uc, ud), (va, vb, vc, vd) = np.moveaxis(texels, (3, 2), (0, 1))
    start, end = np.stack([ua + ud, va + vb], axis=-1) / 2, np.stack([ub + uc, vc + vd], axis=-1) / 2
    return (start, end - start), np.abs([ua - ud, va - vb, ub - uc, vc - vd]).max(axis=0) / 2 <= uv.TEXEL_SLACK


def _could_be_a_box(found: Named) -> Flags:
    """Whichever side is up, a box UV is as wide as twice two of the cube's edges."""
    sizes, across = np.floor(found.size + 1e-7), found.texels[..., 0].reshape(-1, 24)
    widths = 2 * (dots(sizes, np.ones(3))[:, None] - sizes)
    return np.asarray((np.abs(widths - np.ptp(across, axis=1)[:, None]) < 0.1).any(axis=1))
