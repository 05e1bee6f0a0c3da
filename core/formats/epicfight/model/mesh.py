"""Writes meshes as the `vertices` block of a skinned mesh."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .... import names
from ....files.json_read import Json
from ....files.json_write import Numbers
from ....linalg.arrays import Floats, Ints
from ....model.model import Model, Part
from ....motion.skeleton import Skeleton
from ....report import codes
from ....report.findings import Report
from ....report.templates import counted

UNGROUPED = "noGroups"
PART_SUFFIX = "_mesh"
_MOST_INFLUENCES = 3
_WEIGHT_UNITS = 10**6
_NO_WEIGHT = 1e-4
"""Blender leaves a vertex with less than this where it is."""


@dataclass(frozen=True, eq=False)
class Skin:
    """By vertex, the strongest first."""

    joints: Ints
    weights: Floats


def skin_of(part: Part, model: Model, skeleton: Skeleton, order: Sequence[str], report: Report) -> Skin:
    """`order` has the joints as the file counts them. What is on no joint goes to the root."""
    root = next(order.index(name) for name in skeleton.names if name in order)
    index_of = np.array([order.index(bone.name) if bone.name in order else root for bone in model.bones])
    count = len(part.mesh.positions)
    if part.bone is not None and part.weights is not None and part.weights.any():
        message = f'"{part.name}" is both parented to a bone and deformed by weights; the game follows the bone.'
        report.add(codes.SKIN_DIFFERS(message, object=part.name))
    if part.bone is not None:
        return Skin(np.full((count, 1), index_of[part.bone]), np.ones((count, 1)))

    weights = np.zeros((count, 1)) if part.weights is None else part.weights
    strongest = np.argsort(-weights, axis=1, kind="stable")[:, :_MOST_INFLUENCES]
    kept, totals = np.take_along_axis(weights, strongest, axis=1), weights.sum(axis=1)
    joints, unweighted = index_of[strongest], totals <= _NO_WEIGHT
    if unweighted.any():
        joints[unweighted], kept[unweighted] = root, np.arange(kept.shape[1]) == 0
        message = (
            f'{counted(int(unweighted.sum()), "vertex", "vertices")} of "{part.name}", such as number '
            f'{unweighted.argmax()}, have no weight on a joint, and follow "{order[root]}" in the game.'
        )
        report.add(codes.UNWEIGHTED_VERTICES(message, object=part.name))
    lost = np.where(unweighted, 0, 1 - kept.sum(axis=1) / np.maximum(totals, _NO_WEIGHT))
    if (cut := lost > 1e-5).any():
        message = (
            f'{counted(int(cut.sum()), "vertex", "vertices")} of "{part.name}" have over {_MOST_INFLUENCES} weights. '
            f"The rest are cut: up to {lost.max():.1%} of the total, at number {lost.argmax()}."
        )
        report.add(codes.WEIGHTS_CUT(message, object=part.name))
    return Skin(joints, kept / kept.sum(axis=1, keepdims=True))


def vertices_json(
    parts: Sequence[Part],
    skins: Sequence[Skin],
    render_properties: Mapping[str, Json],
    report: Report,
    only_part: str = "",
) -> Json:
    """`render_properties` has those of each mesh object, by its name."""
    positions, uvs, normals, triangles = [], [], [], defaultdict(list)
    corner_positions, looks = [], dict[str, Json]()
    position_count = corner_count = 0
    for part in parts:
        mesh, surface = part.mesh, part.skin
        assert surface
        look = render_properties[part.name]
        if mesh.uvs is None:
            message = f'"{part.name}" has no UV map, and shows the top left of the texture.'
            report.add(codes.NO_UV_MAP(message, object=part.name))
        positions.append(mesh.positions)
        uvs.append(np.zeros((len(mesh.corners), 2)) if mesh.uvs is None else mesh.uvs * (1, -1) + (0, 1))
        normals.append(surface.normals)
        corner_positions.append(mesh.corners + position_count)
        for name, own in ({only_part: surface.triangles} if only_part else _by_part(part, bool(look))).items():
            triangles[name].append(own.ravel() + corner_count)
            if looks.setdefault(name, look) != look:
                message = f'"{part.name}" shares the part "{name}" with a mesh that has other render properties.'
                report.add(codes.UNSUPPORTED_SETTING(message, object=part.name))
        position_count, corner_count = position_count + len(mesh.positions), corner_count + len(mesh.corners)

    uv_pool, uv_index = _pooled(np.concatenate(uvs), 6)
    normal_pool, normal_index = _pooled(np.concatenate(normals), 4)
    corners = np.stack([np.concatenate(corner_positions), uv_index, normal_index], axis=1)
    return {
        "positions": block(np.concatenate(positions), 6),
        "uvs": block(uv_pool, 6),
        "normals": block(normal_pool, 4),
        **_skinning(skins),
        "parts": {
            name: block(corners[np.concatenate(each)]) | ({"render_properties": looks[name]} if looks[name] else {})
            for name, each in triangles.items()
        },
    }


def block(table: Floats | Ints, decimals: int = 0) -> Json:
    return {"stride": table.shape[1], "count": len(table), "array": Numbers(table.ravel(), decimals)}


def _by_part(part: Part, has_own_look: bool) -> dict[str, Ints]:
    """A face goes to the first group that has all its vertices. One that straddles a border goes to none."""
    mesh, surface = part.mesh, part.skin
    assert surface
    found, is_free = {}, np.ones(len(mesh.starts) - 1, dtype=bool)
    for group, weights in surface.groups.items():
        if group.endswith(PART_SUFFIX) and group != PART_SUFFIX:
            is_inside = is_free & np.logical_and.reduceat(weights[mesh.corners] > 0, mesh.starts[:-1])
            found[group.removesuffix(PART_SUFFIX)], is_free = is_inside, is_free & ~is_inside
    rest = names.legal(part.name, "part", dots=False) if has_own_look else UNGROUPED
    found[rest] = found.get(rest, False) | is_free
    polygons = np.searchsorted(mesh.starts, surface.triangles[:, 0], side="right") - 1
    return {name: surface.triangles[has[polygons]] for name, has in found.items() if has.any()}


def _pooled(rows: Floats, decimals: int) -> tuple[Floats, Ints]:
    """Sorting whole numbers column by column is many times faster than `np.unique` on rows."""
    whole = np.rint(rows * 10**decimals).astype(np.int64)
    order = np.lexsort(whole.T[::-1])
    is_new = np.insert(np.diff(whole[order], axis=0).any(axis=1), 0, True)
    index = np.empty(len(rows), dtype=np.int64)
    index[order] = np.cumsum(is_new) - 1
    return whole[order][is_new] / 10**decimals, index


def _skinning(skins: Sequence[Skin]) -> Json:
    counts, joints, weights = [], [], []
    for skin in skins:
        units = np.rint(skin.weights * _WEIGHT_UNITS).astype(np.int64)
        # The game does not normalise, so the strongest takes up what rounding leaves over.
        units[:, 0] += _WEIGHT_UNITS - units.sum(axis=1)
        counts.append((units > 0).sum(axis=1))
        joints.append(skin.joints[units > 0])
        weights.append(units[units > 0])
    pool, index = np.unique(np.concatenate(weights), return_inverse=True)
    return {
        "vcounts": block(np.concatenate(counts)[:, None]),
        "weights": block(pool[:, None] / _WEIGHT_UNITS, 6),
        "vindices": block(np.concatenate(joints)[:, None].repeat(2, axis=1) * (1, 0) + index[:, None] * (0, 1)),
    }
