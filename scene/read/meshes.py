"""Copies Blender's meshes into the arrays of a `Part`.

`matrix` is always a 4x4 matrix from the object's own space to model space. A corner is what Blender's API calls a loop.
"""

from array import array
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import bpy
import numpy as np

from ...core.linalg import rotations
from ...core.linalg.arrays import Floats, Ints, flat_floats, floats, normalized, transformed
from ...core.model.model import Mesh, Model, Part, PolyMeshData, SkinData
from ...core.model.shading import NO_MATERIAL
from .. import settings
from .members import Member

_SMALLEST_WEIGHT = 1e-12
"""The weight given to a vertex that is in a group with the weight 0, to tell it from a vertex that is not in it."""
_QUAD_CORNERS = 4


def read_floats(items: Any, name: str, width: int) -> Floats:
    """Return the float property `name` of every item of a Blender collection, with the shape (items, width)."""
    values = np.empty(len(items) * width, dtype=np.float32)
    items.foreach_get(name, values)
    return floats(values).reshape(-1, width)


def read_ints(items: Any, name: str, width: int = 1) -> Ints:
    """Return the integer property `name` of every item of a Blender collection, with the shape (items * width,)."""
    values = np.empty(len(items) * width, dtype=np.int32)
    items.foreach_get(name, values)
    return values.astype(np.int64)


def render_uv_layer(mesh: bpy.types.Mesh) -> bpy.types.MeshUVLoopLayer | None:
    """Return the UV map that Blender renders with, or None if the mesh has no UV map."""
    layers = mesh.uv_layers
    if len(layers) == 1:
        return layers[0]
    return next((layer for layer in layers if layer.active_render), layers.active)


def corner_order(mesh: bpy.types.Mesh, matrix: Floats) -> Ints:
    """Return Blender's index for each corner of the mesh's `Part`, with the shape (corners,).

    The two orders are the same unless `matrix` mirrors. Then the corners of each polygon are reversed, so that the
    polygon still faces the way that Blender draws it.
    """
    order = np.arange(len(mesh.loops))
    if rotations.determinants(matrix[:3, :3]) >= 0:
        return order
    starts = read_ints(mesh.polygons, "loop_start")
    totals = read_ints(mesh.polygons, "loop_total")
    lasts = starts + totals - 1
    return np.asarray(np.repeat(starts + lasts, totals) - order)


def read_part(
    member: Member,
    mesh: bpy.types.Mesh,
    matrix: Floats,
    model: Model,
    with_skin: bool = False,
    shown: bpy.types.Object | None = None,
) -> Part:
    """Return a member's `mesh` as a part in model space. `model` needs only its bones.

    With `with_skin`, also read the normals, triangles and vertex groups, unless the object is set to Preview Only.
    `shown` is the evaluated object or the instance whose material slots go with `mesh`, if that is not the member's.
    """
    stored = settings.of_object(member.obj)
    needs_skin = with_skin and not stored.preview_only
    part = _new_part(member, mesh, _read_mesh(mesh, matrix), matrix, model, shown)
    if not (needs_skin or member.is_deformed):
        return part

    groups = _read_groups(member.obj, mesh)
    if needs_skin:
        normals, triangles = _normals_and_triangles(mesh, matrix)
        part.skin = SkinData(normals, triangles, groups)
    if member.is_deformed:
        part.weights = _bone_weights(groups, len(mesh.vertices), model)
    return part


def read_parts_together(members: Sequence[Member], matrices: Floats, model: Model) -> list[Part]:
    """Return a part for the object's own mesh of each member. `matrices` has the shape (members, 4, 4).

    This is the fast path for models of many small meshes: it reads them all into shared arrays, and each part gets
    slices of those. It must agree with `read_part` without `with_skin`, and does so for a member that the armature
    does not deform and whose matrix does not mirror. There must be at least one member.
    """
    blender_meshes: list[Any] = [member.obj.data for member in members]
    meshes = _read_meshes_together(blender_meshes, matrices)
    return [
        _new_part(member, blender_mesh, mesh, matrix, model)
        for member, blender_mesh, mesh, matrix in zip(members, blender_meshes, meshes, matrices, strict=True)
    ]


def _read_meshes_together(blender_meshes: Sequence[Any], matrices: Floats) -> list[Mesh]:
    """Return what `_read_mesh` does for each mesh, if no matrix mirrors."""
    # Each mesh is visited once, because reaching its data takes longer than copying it. `foreach_get` is fast only
    # with flat arrays of Blender's own 32-bit types, and fastest with those of the standard library.
    raw_positions, raw_uvs, raw_corners, raw_starts = array("f"), array("f"), array("I"), array("I")
    ends = [(0, 0, 0, 0)]
    for mesh in blender_meshes:
        _append_values(raw_positions, mesh.vertices, "co", 3)
        corner_count = _append_values(raw_corners, mesh.loops, "vertex_index", 1)
        _append_values(raw_starts, mesh.polygons, "loop_start", 1)
        # `Mesh.starts` has one more entry than there are polygons, which is the number of corners.
        raw_starts.append(corner_count)
        if uv_layer := render_uv_layer(mesh):
            _append_values(raw_uvs, uv_layer.uv, "vector", 2)
        ends.append((len(raw_positions) // 3, len(raw_corners), len(raw_starts), len(raw_uvs) // 2))

    vertex_matrices = np.repeat(matrices[:, :3], np.diff([end[0] for end in ends]), axis=0)
    positions = (vertex_matrices[..., :3] @ floats(raw_positions).reshape(-1, 3, 1))[..., 0] + vertex_matrices[..., 3]
    uvs = floats(raw_uvs).reshape(-1, 2)
    corners = np.array(raw_corners, dtype=np.int64)
    starts = np.array(raw_starts, dtype=np.int64)
    return [
        Mesh(
            positions[vertex:vertex_end],
            corners[corner:corner_end],
            starts[start:start_end],
            uvs[uv:uv_end] if uv_end > uv else None,
        )
        for (vertex, corner, start, uv), (vertex_end, corner_end, start_end, uv_end) in pairwise(ends)
    ]


def _append_values(values: "array[Any]", items: Any, name: str, width: int) -> int:
    """Append the property `name` of every item of a Blender collection to `values`, and return the number of items."""
    count = len(items)
    own = array(values.typecode, (0,)) * (count * width)
    items.foreach_get(name, own)
    values += own
    return count


def _new_part(
    member: Member,
    blender_mesh: bpy.types.Mesh,
    mesh: Mesh,
    matrix: Floats,
    model: Model,
    shown: bpy.types.Object | None = None,
) -> Part:
    """Return a part for `mesh`, with the member's bone and settings, and the ids of its materials."""
    obj = member.obj
    part = Part(member.name, mesh, matrix, model.bone_index[member.bone] if member.bone else None)
    # Most objects have no stored settings, and reading the defaults from Blender is slow.
    if obj.is_property_set("blockrig", ghost=False):
        stored = settings.of_object(obj)
        part.inflate = round(stored.inflate, 4)
        part.negative_size = stored.negative_size[:]
        part.foreign = settings.parse_stored_json(stored.foreign, member.name)
        if stored.poly_mesh:
            part.poly_mesh = _read_poly_mesh(blender_mesh, matrix)
    slots = (shown or obj).material_slots
    if slot_count := len(slots):
        # Indexing a short Blender collection is faster than iterating over it.
        materials: list[Any] = [slots[index].material for index in range(slot_count)]
        if shown:
            materials = [material and material.original for material in materials]
        part.material_ids = tuple([material.session_uid if material else NO_MATERIAL for material in materials])
        if slot_count > 1:
            part.material_slots = read_ints(blender_mesh.polygons, "material_index")
    if member.parent_empty:
        part.parent_empty = member.parent_empty.name
    return part


def _read_mesh(mesh: bpy.types.Mesh, matrix: Floats) -> Mesh:
    order = corner_order(mesh, matrix)
    uv_layer = render_uv_layer(mesh)
    return Mesh(
        positions=transformed(matrix, read_floats(mesh.vertices, "co", 3)),
        corners=read_ints(mesh.loops, "vertex_index")[order],
        starts=np.append(read_ints(mesh.polygons, "loop_start"), len(order)),
        uvs=read_floats(uv_layer.uv, "vector", 2)[order] if uv_layer else None,
    )


def _read_poly_mesh(mesh: bpy.types.Mesh, matrix: Floats) -> PolyMeshData:
    """Return the normals and faces for a poly mesh. Triangles and quads stay as they are; n-gons become triangles."""
    normals, triangles = _normals_and_triangles(mesh, matrix)
    starts = read_ints(mesh.polygons, "loop_start")
    totals = read_ints(mesh.polygons, "loop_total")
    faces = []
    for start, total in zip(starts, totals, strict=True):
        if total <= _QUAD_CORNERS:
            faces.append(tuple(range(start, start + total)))
    is_in_ngon = totals[read_ints(mesh.loop_triangles, "polygon_index")] > _QUAD_CORNERS
    faces += [tuple(triangle) for triangle in triangles[is_in_ngon].tolist()]
    return PolyMeshData(normals, tuple(faces))


def _normals_and_triangles(mesh: bpy.types.Mesh, matrix: Floats) -> tuple[Floats, Ints]:
    """Return the unit normals in model space, shape (corners, 3), and each triangle's corners, shape (triangles, 3)."""
    order = corner_order(mesh, matrix)
    normals = read_floats(mesh.corner_normals, "vector", 3)[order] @ np.linalg.pinv(matrix[:3, :3])
    # Reversing a polygon twice restores it, so `order` also maps Blender's corners to the part's.
    triangles = order[read_ints(mesh.loop_triangles, "loops", 3).reshape(-1, 3)]
    # In ascending order, a triangle's corners wind the same way as those of its polygon.
    return normalized(normals), np.sort(triangles)


def _read_groups(obj: bpy.types.Object, mesh: bpy.types.Mesh) -> dict[str, Floats]:
    """Return the weights of each vertex group by its name, with the shape (vertices,). Only non-members have 0."""
    names = [group.name for group in obj.vertex_groups]
    if not names:
        return {}
    rows = ((entry.group, index, entry.weight) for index, vertex in enumerate(mesh.vertices) for entry in vertex.groups)
    groups, vertices, weights = flat_floats(rows).reshape(-1, 3).T
    # A mesh can have weights for groups that its object does not have.
    exists = groups < len(names)
    table = np.zeros((len(names), len(mesh.vertices)))
    table[groups[exists].astype(int), vertices[exists].astype(int)] = np.maximum(weights[exists], _SMALLEST_WEIGHT)
    return dict(zip(names, table, strict=True))


def _bone_weights(groups: dict[str, Floats], vertex_count: int, model: Model) -> Floats:
    """Return the weights with the shape (vertices, bones). They are 0 for a bone that has Deform off."""
    weights = np.zeros((vertex_count, len(model.bones)))
    for name, group_weights in groups.items():
        bone = model.bone_index.get(name)
        if bone is not None and model.bones[bone].deform:
            weights[:, bone] = np.where(group_weights > _SMALLEST_WEIGHT, group_weights, 0)
    return weights
