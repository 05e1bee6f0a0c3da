"""Copies Blender's meshes into arrays."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ...core.linalg import rotations
from ...core.linalg.arrays import Floats, Ints, floats, normalized, transformed
from ...core.model.model import FreeForm, Mesh, Model, Part, SkinData
from .. import settings
from .members import Member

_MEMBERSHIP = 1e-12


def read_floats(items: Any, name: str, width: int) -> Floats:
    values = np.empty(len(items) * width, dtype=np.float32)
    items.foreach_get(name, values)
    return floats(values).reshape(-1, width)


def read_ints(items: Any, name: str, width: int = 1) -> Ints:
    values = np.empty(len(items) * width, dtype=np.int32)
    items.foreach_get(name, values)
    return values.astype(np.int64)


def render_uv_layer(mesh: bpy.types.Mesh) -> bpy.types.MeshUVLoopLayer | None:
    layers = mesh.uv_layers
    return layers[0] if len(layers) == 1 else next((each for each in layers if each.active_render), layers.active)


def corner_order(mesh: bpy.types.Mesh, matrix: Floats) -> Ints:
    """Blender's index for each of our corners. A mirroring matrix reverses each polygon, as Blender draws it."""
    order = np.arange(len(mesh.loops))
    if rotations.determinants(matrix[:3, :3]) >= 0:
        return order
    starts, totals = read_ints(mesh.polygons, "loop_start"), read_ints(mesh.polygons, "loop_total")
    return np.asarray(np.repeat(2 * starts + totals - 1, totals) - order)


def read_plain_parts(members: Sequence[Member], matrices: Floats, model: Model) -> list[Part]:
    """As `read_part` would, for bone-parented meshes that are not mirrored, with numpy's work done once for all."""
    data: list[Any] = [member.obj.data for member in members]
    lists = [(mesh.vertices, mesh.loops, mesh.polygons, render_uv_layer(mesh)) for mesh in data]
    counts = np.array([(len(vertices), len(loops), len(polygons) + 1) for vertices, loops, polygons, _ in lists])
    ends = np.cumsum(counts, axis=0)
    spans = list(zip((ends - counts).tolist(), ends.tolist(), strict=True))
    points, uvs = np.empty(3 * ends[-1, 0], dtype=np.float32), np.zeros(2 * ends[-1, 1], dtype=np.float32)
    corners, starts = np.empty(ends[-1, 1], dtype=np.int32), np.empty(ends[-1, 2], dtype=np.int32)
    for (vertices, loops, polygons, layer), (first, last) in zip(lists, spans, strict=True):
        vertices.foreach_get("co", points[3 * first[0] : 3 * last[0]])
        loops.foreach_get("vertex_index", corners[first[1] : last[1]])
        polygons.foreach_get("loop_start", starts[first[2] : last[2] - 1])
        if layer:
            layer.uv.foreach_get("vector", uvs[2 * first[1] : 2 * last[1]])
    starts[ends[:, 2] - 1] = counts[:, 1]
    of_vertex = np.repeat(matrices[:, :3], counts[:, 0], axis=0)
    positions = (of_vertex[..., :3] @ floats(points).reshape(-1, 3, 1))[..., 0] + of_vertex[..., 3]
    all_uvs, all_corners, all_starts = floats(uvs).reshape(-1, 2), corners.astype(np.int64), starts.astype(np.int64)
    return [
        _part(
            member,
            mesh,
            Mesh(
                positions[first[0] : last[0]],
                all_corners[first[1] : last[1]],
                all_starts[first[2] : last[2]],
                all_uvs[first[1] : last[1]] if layer else None,
            ),
            matrix,
            model,
        )
        for member, mesh, (*_, layer), (first, last), matrix in zip(members, data, lists, spans, matrices, strict=True)
    ]


def read_part(member: Member, mesh: bpy.types.Mesh, matrix: Floats, model: Model, as_surface: bool = False) -> Part:
    stored = settings.of_object(member.obj)
    as_surface = as_surface and not stored.preview_only
    groups = _read_groups(member.obj, mesh) if member.is_deformed or as_surface else {}
    more: dict[str, Any] = {}
    if as_surface:
        more["skin"] = SkinData(*_normals_and_triangles(mesh, matrix), groups)
    if member.is_deformed:
        more["weights"] = _bone_weights(groups, len(mesh.vertices), model)
    return _part(member, mesh, _read_mesh(mesh, matrix), matrix, model, **more)


def _part(member: Member, data: bpy.types.Mesh, mesh: Mesh, matrix: Floats, model: Model, **more: Any) -> Part:
    obj = member.obj
    if obj.is_property_set("blockrig", ghost=False):
        stored = settings.of_object(obj)
        more["inflate"], more["negative_size"] = round(stored.inflate, 4), stored.negative_size[:]
        more["free_form"] = _read_free_form(data, matrix) if stored.poly_mesh else None
        more["foreign"] = settings.stored_json(stored.foreign, member.name)
    if slots := obj.material_slots:
        more["materials"] = materials = tuple(each.name if (each := slot.material) else "" for slot in slots)
        more["material_slots"] = read_ints(data.polygons, "material_index") if len(materials) > 1 else None
    if member.below_empty:
        more["below_empty"] = member.below_empty.name
    return Part(member.name, mesh, matrix, model.bone_index[member.bone] if member.bone else None, **more)


def _read_mesh(mesh: bpy.types.Mesh, matrix: Floats) -> Mesh:
    order = corner_order(mesh, matrix)
    layer = render_uv_layer(mesh)
    return Mesh(
        positions=transformed(matrix, read_floats(mesh.vertices, "co", 3)),
        corners=read_ints(mesh.loops, "vertex_index")[order],
        starts=np.append(read_ints(mesh.polygons, "loop_start"), len(order)),
        uvs=read_floats(layer.uv, "vector", 2)[order] if layer else None,
    )


def _read_free_form(mesh: bpy.types.Mesh, matrix: Floats) -> FreeForm:
    normals, triangles = _normals_and_triangles(mesh, matrix)
    starts, totals = read_ints(mesh.polygons, "loop_start"), read_ints(mesh.polygons, "loop_total")
    faces = [tuple(range(start, start + total)) for start, total in zip(starts, totals, strict=True) if total <= 4]
    faces += map(tuple, triangles[totals[read_ints(mesh.loop_triangles, "polygon_index")] > 4].tolist())
    return FreeForm(normals, tuple(faces))


def _normals_and_triangles(mesh: bpy.types.Mesh, matrix: Floats) -> tuple[Floats, Ints]:
    order = corner_order(mesh, matrix)
    normals = read_floats(mesh.corner_normals, "vector", 3)[order] @ np.linalg.pinv(matrix[:3, :3])
    # Reversing a polygon twice restores it, so `order` also maps Blender's corners to ours.
    return normalized(normals), np.sort(order[read_ints(mesh.loop_triangles, "loops", 3).reshape(-1, 3)])


def _read_groups(obj: bpy.types.Object, mesh: bpy.types.Mesh) -> dict[str, Floats]:
    """By name, each vertex's weight. That of a member is never quite zero."""
    names = [group.name for group in obj.vertex_groups]
    table = np.zeros((len(names), len(mesh.vertices)))
    rows = [
        (each.group, vertex.index, each.weight) for vertex in (mesh.vertices if names else ()) for each in vertex.groups
    ]
    groups, vertices, weights = floats(rows).reshape(-1, 3).T
    known = groups < len(names)
    table[groups[known].astype(int), vertices[known].astype(int)] = np.maximum(weights[known], _MEMBERSHIP)
    return dict(zip(names, table, strict=True))


def _bone_weights(groups: dict[str, Floats], count: int, model: Model) -> Floats:
    weights = np.zeros((count, len(model.bones)))
    for name, column in groups.items():
        if (index := model.bone_index.get(name)) is not None and model.bones[index].deform:
            weights[:, index] = np.where(column > _MEMBERSHIP, column, 0)
    return weights
