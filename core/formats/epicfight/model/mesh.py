"""Writes mesh objects as the `vertices` of one skinned mesh.

A `Part` is a mesh object of the model. The file has parts too, which are named sets of triangles. To tell them apart,
this module calls those file parts.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .... import names
from ....files.json_read import Json
from ....files.json_write import NumericList
from ....linalg.arrays import Flags, Floats, Ints
from ....model.model import Model, Part
from ....motion.skeleton import Skeleton
from ....report import codes
from ....report.findings import Finding, Report
from ....report.templates import by_count

UNGROUPED = "noGroups"
"""The name of the file part that holds the triangles which are in no other."""
PART_SUFFIX = "_mesh"
"""A vertex group whose name ends in this makes a file part. The group "head_mesh" makes the part "head"."""

_MOST_INFLUENCES = 3
"""How many joints can move one vertex in the game."""
_LEAST_TOTAL_WEIGHT = 1e-4
"""Blender does not move a vertex whose weights add up to no more than this."""
_NEGLIGIBLE_SHARE = 1e-5
"""Cutting up to this share of a vertex's total weight is not reported."""

_POSITION_DECIMALS = 6
_UV_DECIMALS = 6
_NORMAL_DECIMALS = 4
_WEIGHT_DECIMALS = 6


@dataclass(frozen=True, eq=False)
class Skin:
    """The joints that move each vertex. Both arrays have the shape (vertices, influences), with the strongest first."""

    joints: Ints
    """Indices into the file's list of joints."""
    weights: Floats
    """The weights, which add up to 1 for each vertex."""


def skin_of(part: Part, model: Model, skeleton: Skeleton, order: Sequence[str], report: Report) -> Skin:
    """Return the strongest influences on each vertex of a part. `order` is the file's list of joints.

    A vertex with no weight follows the root joint, and so does any weight on a bone that is not in `order`.
    """
    root = next(order.index(name) for name in skeleton.names if name in order)
    joint_of_bone = np.array([order.index(bone.name) if bone.name in order else root for bone in model.bones])
    vertex_count = len(part.mesh.positions)
    if part.bone is not None:
        if part.weights is not None and part.weights.any():
            template = '"{object}" has both a parent bone and weights. In the game, it will follow only that bone.'
            remedy = "Remove its Armature modifier, or parent it to the armature itself in place of the bone."
            report.add(codes.SKIN_DIFFERS(template, args={"object": part.name}, remedy=remedy, object=part.name))
        return Skin(np.full((vertex_count, 1), joint_of_bone[part.bone]), np.ones((vertex_count, 1)))

    all_weights = np.zeros((vertex_count, 1)) if part.weights is None else part.weights
    totals = all_weights.sum(axis=1)
    strongest_bones = np.argsort(-all_weights, axis=1, kind="stable")[:, :_MOST_INFLUENCES]
    weights = np.take_along_axis(all_weights, strongest_bones, axis=1)
    joints = joint_of_bone[strongest_bones]

    is_unweighted = totals <= _LEAST_TOTAL_WEIGHT
    if is_unweighted.any():
        joints[is_unweighted] = root
        weights[is_unweighted] = 0
        weights[is_unweighted, 0] = 1
        report.add(_unweighted_finding(part, is_unweighted, order[root]))
    cut_shares = np.where(is_unweighted, 0, 1 - weights.sum(axis=1) / np.maximum(totals, _LEAST_TOTAL_WEIGHT))
    if (cut_shares > _NEGLIGIBLE_SHARE).any():
        report.add(_weights_cut_finding(part, cut_shares))
    return Skin(joints, weights / weights.sum(axis=1, keepdims=True))


def _unweighted_finding(part: Part, is_unweighted: Flags, root: str) -> Finding:
    count = int(is_unweighted.sum())
    template = by_count(
        count,
        'Vertex {index} of "{object}" has no weight on a joint, so it will follow "{root}" in the game.',
        '{count} vertices of "{object}" have no weight on a joint, so they will follow "{root}" in the game. '
        "The first is vertex {index}.",
    )
    args = {"count": count, "object": part.name, "index": is_unweighted.argmax(), "root": root}
    return codes.UNWEIGHTED_VERTICES(template, args=args, magnitude=count, object=part.name)


def _weights_cut_finding(part: Part, cut_shares: Floats) -> Finding:
    count = int((cut_shares > _NEGLIGIBLE_SHARE).sum())
    template = by_count(
        count,
        'Vertex {index} of "{object}" has more than {limit} weights. Only the strongest are exported, so it loses '
        "{share} of its weight and will move differently in the game.",
        '{count} vertices of "{object}" have more than {limit} weights. Only the strongest are exported, so they will '
        "move differently in the game. Vertex {index} loses the most, {share} of its weight.",
    )
    args = {
        "count": count,
        "object": part.name,
        "limit": _MOST_INFLUENCES,
        "index": cut_shares.argmax(),
        "share": f"{cut_shares.max():.1%}",
    }
    return codes.WEIGHTS_CUT(template, args=args, magnitude=cut_shares.max(), object=part.name)


def vertices_json(
    parts: Sequence[Part],
    skins: Sequence[Skin],
    render_properties: Mapping[str, Json],
    report: Report,
    only_part: str = "",
) -> Json:
    """Return the `vertices` of a file that holds all the parts as one mesh.

    `skins` has the skin of each part, and `render_properties` has those of each part by its name. If `only_part` is
    given, all triangles go into one file part of that name.
    """
    uvs = []
    normals = []
    corner_vertices = []
    corners_by_file_part = defaultdict(list)
    properties_by_file_part: dict[str, Json] = {}
    vertex_count = corner_count = 0
    for part in parts:
        assert part.skin
        uvs.append(_file_uvs(part, report))
        normals.append(part.skin.normals)
        corner_vertices.append(part.mesh.corners + vertex_count)
        properties = render_properties[part.name]
        file_parts = {only_part: part.skin.triangles} if only_part else _triangles_by_file_part(part, bool(properties))
        for name, triangles in file_parts.items():
            corners_by_file_part[name].append(triangles.ravel() + corner_count)
            if properties_by_file_part.setdefault(name, properties) != properties:
                report.add(_shared_part_finding(part, name))
        vertex_count += len(part.mesh.positions)
        corner_count += len(part.mesh.corners)

    uv_pool, uv_indices = _unique_rows(np.concatenate(uvs), _UV_DECIMALS)
    normal_pool, normal_indices = _unique_rows(np.concatenate(normals), _NORMAL_DECIMALS)
    corner_table = np.stack([np.concatenate(corner_vertices), uv_indices, normal_indices], axis=1)
    parts_json = {}
    for name, corners in corners_by_file_part.items():
        parts_json[name] = array_json(corner_table[np.concatenate(corners)])
        if properties_by_file_part[name]:
            parts_json[name]["render_properties"] = properties_by_file_part[name]
    return {
        "positions": array_json(np.concatenate([part.mesh.positions for part in parts]), _POSITION_DECIMALS),
        "uvs": array_json(uv_pool, _UV_DECIMALS),
        "normals": array_json(normal_pool, _NORMAL_DECIMALS),
        **_skinning_json(skins),
        "parts": parts_json,
    }


def array_json(table: Floats | Ints, decimals: int = 0) -> Json:
    """Return a table of shape (count, stride) as the object in which a mesh file holds a list of numbers."""
    return {"stride": table.shape[1], "count": len(table), "array": NumericList(table.ravel(), decimals)}


def flipped_uvs(uvs: Floats) -> Floats:
    """Return UVs of shape (n, 2) with 1 - v in place of v. That converts Blender's UVs into the file's, and back."""
    return np.asarray(uvs * (1, -1) + (0, 1))


def _file_uvs(part: Part, report: Report) -> Floats:
    if part.mesh.uvs is not None:
        return flipped_uvs(part.mesh.uvs)
    template = '"{object}" has no UV map, so all of it will show the top left pixel of the texture.'
    remedy = "Unwrap it in Edit Mode with UV > Unwrap."
    report.add(codes.NO_UV_MAP(template, args={"object": part.name}, remedy=remedy, object=part.name))
    return np.zeros((len(part.mesh.corners), 2))


def _shared_part_finding(part: Part, file_part: str) -> Finding:
    return codes.UNSUPPORTED_SETTING(
        '"{object}" shares the part "{part}" with a mesh that has another Texture, Tint or Transparent setting. '
        "The game will draw the whole part with the settings of that mesh.",
        args={"object": part.name, "part": file_part},
        remedy='Give both meshes the same settings in the Mesh panel, or different vertex groups that end in "_mesh".',
        object=part.name,
    )


def _triangles_by_file_part(part: Part, has_render_properties: bool) -> dict[str, Ints]:
    """Return the corners of the part's triangles, of shape (triangles, 3), by the name of their file part.

    A face goes to the first vertex group with `PART_SUFFIX` that has all its vertices. The other faces go to
    `UNGROUPED`, unless the mesh has render properties: those need a file part, which is named after the mesh.
    """
    mesh = part.mesh
    assert part.skin
    face_masks = {}
    is_left_over = np.ones(len(mesh.starts) - 1, dtype=bool)
    for group, weights in part.skin.groups.items():
        if group.endswith(PART_SUFFIX) and group != PART_SUFFIX:
            is_inside = is_left_over & np.logical_and.reduceat(weights[mesh.corners] > 0, mesh.starts[:-1])
            face_masks[group.removesuffix(PART_SUFFIX)] = is_inside
            is_left_over = is_left_over & ~is_inside
    fallback = names.legal(part.name, "part", dots=False) if has_render_properties else UNGROUPED
    face_masks[fallback] = face_masks.get(fallback, False) | is_left_over

    triangles = part.skin.triangles
    face_of_triangle = np.searchsorted(mesh.starts, triangles[:, 0], side="right") - 1
    return {name: triangles[mask[face_of_triangle]] for name, mask in face_masks.items() if mask.any()}


def _unique_rows(rows: Floats, decimals: int) -> tuple[Floats, Ints]:
    """Return the distinct rows after rounding, in sorted order, and the index of each given row among them."""
    # Sorting whole numbers column by column is many times faster than `np.unique` with an axis.
    scaled = np.rint(rows * 10**decimals).astype(np.int64)
    order = np.lexsort(scaled.T[::-1])
    sorted_rows = scaled[order]
    is_new = np.insert(np.diff(sorted_rows, axis=0).any(axis=1), 0, True)
    indices = np.empty(len(rows), dtype=np.int64)
    indices[order] = np.cumsum(is_new) - 1
    return sorted_rows[is_new] / 10**decimals, indices


def _skinning_json(skins: Sequence[Skin]) -> Json:
    """Return each vertex's number of influences, the distinct weights, and each influence's joint and weight index."""
    full_weight = 10**_WEIGHT_DECIMALS
    counts = []
    joints = []
    weights = []
    for skin in skins:
        scaled = np.rint(skin.weights * full_weight).astype(np.int64)
        # The game does not normalise weights, so the strongest one makes up for the rounding.
        scaled[:, 0] += full_weight - scaled.sum(axis=1)
        is_used = scaled > 0
        counts.append(is_used.sum(axis=1))
        joints.append(skin.joints[is_used])
        weights.append(scaled[is_used])
    weight_pool, weight_indices = np.unique(np.concatenate(weights), return_inverse=True)
    return {
        "vcounts": array_json(np.concatenate(counts)[:, None]),
        "weights": array_json(weight_pool[:, None] / full_weight, _WEIGHT_DECIMALS),
        "vindices": array_json(np.column_stack([np.concatenate(joints), weight_indices])),
    }
