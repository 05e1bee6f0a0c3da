"""Writes the entries of a bone's "cubes" in a Bedrock geometry: one at a time, or thousands at once."""

import itertools
from collections.abc import Sequence

import numpy as np

from ....cubes import orientation, orientation_fast, uv
from ....cubes.cuboids import WholeCuboid
from ....cubes.orientation import DECIMALS
from ....files.json_read import Json
from ....linalg.arrays import Floats, rounded
from ....model.model import Part

_UV_DECIMALS = 3


def cube_json(cube: orientation.Cube, pivot: Floats, unrotated: Floats, faces: dict[str, uv.FaceUV]) -> Json:
    """Return the JSON of one cube. `pivot` and `unrotated` are as for `orientation.place`.

    `faces` has the UVs of the sides to draw, by name. It is used only if the cube has no box UV.
    """
    placement = orientation.place(cube, pivot, unrotated)
    fields = {"origin": rounded(placement.origin, DECIMALS), "size": rounded(cube.size, DECIMALS)}
    if cube.inflate:
        fields["inflate"] = rounded(cube.inflate, DECIMALS)
    if placement.pivot is not None and placement.angles is not None:
        fields["pivot"] = rounded(placement.pivot, DECIMALS)
        fields["rotation"] = rounded(placement.angles, DECIMALS)
    if cube.box_uv:
        start, is_mirrored = cube.box_uv
        fields["uv"] = rounded(start, _UV_DECIMALS)
        if is_mirrored:
            fields["mirror"] = True
    else:
        fields["uv"] = {side: _face_json(face) for side, face in faces.items()}
    return fields


def _face_json(face: uv.FaceUV) -> Json:
    fields = {"uv": rounded(face.start, _UV_DECIMALS), "uv_size": rounded(face.size, _UV_DECIMALS)}
    if face.rotation:
        fields["uv_rotation"] = face.rotation
    return fields


def whole_cubes_json(
    cuboids: Sequence[WholeCuboid],
    parts: Sequence[Part],
    rest_matrices: Floats,
    unrotated: Floats,
    texture_size: tuple[int, int],
    may_turn: bool,
) -> list[Json | None]:
    """Return the JSON of each cuboid, or None for one that needs `orientation.orient` and `cube_json`.

    The arguments are as for `orientation_fast.orient_and_place`.
    """
    placed = orientation_fast.orient_and_place(cuboids, parts, rest_matrices, unrotated, texture_size, may_turn)
    # Each array is rounded as a whole, which is many times faster than cube by cube.
    origins = rounded(placed.placements.origin, DECIMALS)
    sizes = rounded(placed.cubes.size, DECIMALS)
    entries = [{"origin": origin, "size": size} for origin, size in zip(origins, sizes, strict=True)]
    for entry, inflate in zip(entries, rounded(placed.cubes.inflate, DECIMALS), strict=True):
        if inflate:
            entry["inflate"] = inflate
    _add_rotations(entries, placed.placements)
    _add_uvs(entries, placed.uvs)
    return [entry if is_final else None for entry, is_final in zip(entries, placed.is_final.tolist(), strict=True)]


def _add_rotations(entries: list[Json], placements: orientation_fast.Placements) -> None:
    rotated = itertools.compress(entries, placements.is_rotated.tolist())
    pivots = rounded(placements.pivot, DECIMALS)
    for entry, pivot, angles in zip(rotated, pivots, rounded(placements.angles, DECIMALS), strict=True):
        entry["pivot"] = pivot
        entry["rotation"] = angles


def _add_uvs(entries: list[Json], uvs: orientation_fast.CubeUVs) -> None:
    with_box_uv = itertools.compress(entries, uvs.is_box_uv.tolist())
    starts = rounded(uvs.box_start[uvs.is_box_uv], _UV_DECIMALS)
    for entry, start, is_mirrored in zip(with_box_uv, starts, uvs.is_mirrored[uvs.is_box_uv].tolist(), strict=True):
        entry["uv"] = start
        if is_mirrored:
            entry["mirror"] = True

    is_per_face = ~uvs.is_box_uv
    with_face_uvs = itertools.compress(entries, is_per_face.tolist())
    for entry, rectangles in zip(with_face_uvs, rounded(uvs.rectangles[is_per_face], _UV_DECIMALS), strict=True):
        sides = zip(uv.FACE_CORNERS, rectangles, strict=True)
        entry["uv"] = {side: {"uv": start, "uv_size": size} for side, (start, size) in sides}

    sides_by_number = list(uv.FACE_CORNERS)
    for row, side in np.argwhere(uvs.rotations * is_per_face[:, None]).tolist():
        entries[row]["uv"][sides_by_number[side]]["uv_rotation"] = int(uvs.rotations[row, side])
