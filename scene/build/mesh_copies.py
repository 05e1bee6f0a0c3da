"""Makes a new mesh from some faces of another, with all their UVs, colours, seams and materials."""

import itertools
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy
import numpy as np

from ...core.cubes.rectangles import weld_ids_of
from ...core.linalg.arrays import Floats, Ints, transformed
from ...core.model.model import Part
from ..read import meshes

SourceFace = tuple[int, Sequence[int]]
"""A face to make: the source polygon that gives it its attributes, and the corners of the part's mesh that it joins."""

_ATTRIBUTE_LAYOUTS = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "INT8": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, np.bool_),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
}
"""For each type of attribute that is copied: the property that holds an element's value, its length, and its dtype."""
_SKIPPED_ATTRIBUTES = ("position", "custom_normal")
_INTERNAL_SEAM_ATTRIBUTE = ".uv_seam"
"""Older versions of Blender keep the seams under this name, although a dot marks an attribute as internal."""
_POSITION_DECIMALS = 7


@dataclass(frozen=True, eq=False)
class _Attribute:
    """An attribute of the source mesh, with its values."""

    name: str
    data_type: str
    domain: str
    value_property: str
    values: Any
    """An array of shape (elements + 1, components). The last row is zero, for an element that has no source."""


class MeshCopier:
    """Makes new meshes from the faces of one source mesh. Vertex weights are not copied."""

    def __init__(self, name: str, source: bpy.types.Mesh, part: Part, reverse_faces: bool) -> None:
        """Prepare to copy from `source`, which `part` was read from.

        With `reverse_faces`, the corners of each face are put in the opposite order, as a mirroring transform needs.
        """
        self._name = name
        self._source = source
        self._positions = part.mesh.positions
        self._reverse_faces = reverse_faces
        self._loop_of_corner = meshes.corner_order(source, part.matrix)
        self._vertex_of_corner = part.mesh.corners.tolist()
        self._welded_vertices = weld_ids_of(part.mesh.positions).tolist()
        """A number for each vertex, which vertices at the same position share."""
        self._last_by_topology: dict[Hashable, bpy.types.Mesh] = {}
        self._attributes = _read_attributes(source)
        # A cube is shaded flat, however its source was shaded.
        self._cube_attributes = [attribute for attribute in self._attributes if attribute.name != "sharp_face"]

    def copy(self, faces: Sequence[SourceFace], to_local: Floats, is_cube: bool) -> tuple[bpy.types.Mesh, list[int]]:
        """Return a new mesh with these faces, and the source vertex of each of its vertices.

        `to_local` is the 4x4 matrix from model space to the space of the new mesh. With `is_cube`, vertices at the
        same position are merged, and the mesh is shaded flat.
        """
        if self._reverse_faces:
            faces = [(polygon, face_corners[::-1]) for polygon, face_corners in faces]
        corners = [corner for _, face_corners in faces for corner in face_corners]
        face_sizes = tuple(len(face_corners) for _, face_corners in faces)
        source_vertices, corner_vertices = self._number_vertices(corners, face_sizes, is_cube)
        attributes = self._cube_attributes if is_cube else self._attributes

        # Copying a mesh with the same topology is faster than building a new one.
        topology = (corner_vertices, face_sizes, is_cube)
        mesh: Any
        if topology in self._last_by_topology:
            mesh = self._last_by_topology[topology].copy()
        else:
            mesh = _new_mesh(self._name, len(source_vertices), corner_vertices, face_sizes)
            if not is_cube:
                mesh.shade_smooth()
            self._add_layers_and_materials(mesh, attributes)
        self._last_by_topology[topology] = mesh

        positions = transformed(to_local, self._positions[source_vertices]).round(_POSITION_DECIMALS)
        mesh.vertices.foreach_set("co", positions.astype(np.float32).ravel())
        sources_by_domain: dict[str, Any] = {
            "POINT": source_vertices,
            "CORNER": self._loop_of_corner[corners],
            "FACE": [polygon for polygon, _ in faces],
        }
        for attribute in attributes:
            if attribute.domain == "EDGE" and "EDGE" not in sources_by_domain:
                sources_by_domain["EDGE"] = self._source_edges(mesh, faces)
            values = attribute.values[sources_by_domain[attribute.domain]]
            mesh.attributes[attribute.name].data.foreach_set(attribute.value_property, values.ravel())
        return mesh, source_vertices

    def _number_vertices(
        self, corners: list[int], face_sizes: tuple[int, ...], is_cube: bool
    ) -> tuple[list[int], tuple[int, ...]]:
        """Return the source vertex of each new vertex, in ascending order, and the new vertex of each corner."""
        vertices = [self._vertex_of_corner[corner] for corner in corners]
        # Corners that have the same key will share a vertex.
        keys = vertices
        if is_cube:
            keys = [self._welded_vertices[vertex] for vertex in vertices]
            if len(face_sizes) == 2 and len(set(keys)) == 4:
                # The two sides of a flat cube keep their own vertices, or they would be the same face twice.
                front_keys = [2 * key for key in keys[: face_sizes[0]]]
                back_keys = [2 * key + 1 for key in keys[face_sizes[0] :]]
                keys = front_keys + back_keys
        # Going backwards lets the first corner with each key decide its source.
        source_of_key = dict(zip(keys[::-1], vertices[::-1], strict=True))
        sorted_keys = sorted(source_of_key, key=source_of_key.__getitem__)
        new_vertex_of_key = {key: index for index, key in enumerate(sorted_keys)}
        return [source_of_key[key] for key in sorted_keys], tuple(new_vertex_of_key[key] for key in keys)

    def _source_edges(self, mesh: bpy.types.Mesh, faces: Sequence[SourceFace]) -> Ints:
        """Return the source edge of each edge of `mesh`, or -1 for one that spans several edges of the source."""
        corner_pairs: list[tuple[int, int]] = []
        for _, corners in faces:
            corner_pairs += itertools.pairwise([*corners, corners[0]])
        source_edges = np.full(len(mesh.edges), -1)
        loop_edges = meshes.read_ints(mesh.loops, "edge_index").tolist()
        for edge, (start, end) in zip(loop_edges, corner_pairs, strict=True):
            ends = frozenset((self._vertex_of_corner[start], self._vertex_of_corner[end]))
            if ends in self._edge_by_vertices:
                source_edges[edge] = self._edge_by_vertices[ends]
        return source_edges

    @cached_property
    def _edge_by_vertices(self) -> dict[frozenset[int], int]:
        pairs = meshes.read_ints(self._source.edges, "vertices", 2).reshape(-1, 2).tolist()
        return {frozenset(pair): edge for edge, pair in enumerate(pairs)}

    def _add_layers_and_materials(self, mesh: Any, attributes: list[_Attribute]) -> None:
        """Give `mesh` these attributes without values, and the source's materials and choice of active layers."""
        source = self._source
        for attribute in attributes:
            if attribute.name not in mesh.attributes:
                mesh.attributes.new(attribute.name, attribute.data_type, attribute.domain)
        for source_layer in source.uv_layers:
            layer = mesh.uv_layers[source_layer.name]
            layer.active = source_layer.active
            layer.active_render = source_layer.active_render
        if source.color_attributes.active_color_name:
            mesh.color_attributes.active_color_name = source.color_attributes.active_color_name
            mesh.color_attributes.default_color_name = source.color_attributes.default_color_name
        for material in source.materials:
            mesh.materials.append(material)


def _read_attributes(mesh: Any) -> list[_Attribute]:
    """Return the attributes of `mesh` that a copy gets. Its UV maps and material indices are among them."""
    attributes = []
    for attribute in mesh.attributes:
        name = attribute.name
        is_internal = name.startswith(".") and name != _INTERNAL_SEAM_ATTRIBUTE
        if is_internal or name in _SKIPPED_ATTRIBUTES or attribute.data_type not in _ATTRIBUTE_LAYOUTS:
            continue
        value_property, components, dtype = _ATTRIBUTE_LAYOUTS[attribute.data_type]
        values: Any = np.zeros((len(attribute.data) + 1, components), dtype=dtype)
        attribute.data.foreach_get(value_property, values[:-1].ravel())
        attributes.append(_Attribute(name, attribute.data_type, attribute.domain, value_property, values))
    return attributes


def _new_mesh(
    name: str, vertex_count: int, corner_vertices: Sequence[int], face_sizes: Sequence[int]
) -> bpy.types.Mesh:
    """Return a new mesh with these faces, and with every vertex at the origin."""
    remaining = iter(corner_vertices)
    faces = [list(itertools.islice(remaining, size)) for size in face_sizes]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(0, 0, 0)] * vertex_count, [], faces)
    return mesh
