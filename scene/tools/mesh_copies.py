"""Makes a new mesh from some faces of another, with all their UVs, colours, seams, materials and weights."""

import itertools
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

import bpy
import numpy as np

from ...core.cubes.rectangles import welded
from ...core.linalg.arrays import Floats, Ints, transformed
from ..read import meshes
from .selection import Workpiece

_LAYOUTS = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "INT8": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, np.bool_),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
}
_REBUILT = ("position", "custom_normal")
_OLD_SEAMS = ".uv_seam"


class MeshCopier:
    def __init__(self, piece: Workpiece) -> None:
        self._piece, self._order = piece, piece.corner_order
        self._vertices = piece.part.mesh.corners.tolist()
        self._places = welded(piece.part.mesh.positions).tolist()
        self._is_mirrored = np.linalg.det(piece.model_to_world) < 0
        self._last: dict[Hashable, bpy.types.Mesh] = {}
        self.materials = meshes.read_ints(piece.data.polygons, "material_index")
        self._attributes = []
        for attribute in piece.data.attributes:
            kind: Any = attribute.data_type
            is_inner = attribute.name[0] == "." and attribute.name != _OLD_SEAMS
            if kind in _LAYOUTS and not is_inner and attribute.name not in _REBUILT:
                field, width, dtype = _LAYOUTS[kind]
                items: Any = attribute
                values: Any = np.zeros((len(items.data) + 1, width), dtype=dtype)
                items.data.foreach_get(field, values[:-1].ravel())
                self._attributes.append((attribute.name, kind, attribute.domain, field, values))

    def copy(
        self, faces: Sequence[tuple[int, Sequence[int]]], to_local: Floats, is_cube: bool
    ) -> tuple[bpy.types.Mesh, list[int]]:
        """`faces` has the source polygon and the corners of each. Also returns the source of each vertex.

        A cube's vertices are merged, and it is shaded flat.
        """
        if self._is_mirrored:
            faces = [(polygon, corners[::-1]) for polygon, corners in faces]
        corners = [corner for _, ring in faces for corner in ring]
        vertices = [self._vertices[corner] for corner in corners]
        keys = [self._places[vertex] for vertex in vertices] if is_cube else vertices
        if is_cube and len(faces) == 2 and len(set(keys)) == 4:
            # The two sides of a flat cube would become one face drawn twice.
            keys = [2 * key + (at >= len(faces[0][1])) for at, key in enumerate(keys)]
        source_of = dict(zip(keys[::-1], vertices[::-1], strict=True))
        numbers = {key: number for number, key in enumerate(sorted(source_of, key=source_of.__getitem__))}
        sources = [source_of[key] for key in numbers]
        indices, sizes = tuple(numbers[key] for key in keys), tuple(len(ring) for _, ring in faces)

        last = self._last.get((indices, sizes, is_cube))
        copy: Any = last.copy() if last else self._blank(len(sources), indices, sizes, is_cube)
        self._last[indices, sizes, is_cube] = copy
        positions = transformed(to_local, self._piece.part.mesh.positions[sources]).round(7)
        copy.vertices.foreach_set("co", positions.astype(np.float32).ravel())
        rows: dict[str, Any] = {"POINT": sources, "CORNER": self._order[corners], "FACE": [each for each, _ in faces]}
        for attribute_name, _, domain, field, values in self._attributes_of(is_cube):
            if domain == "EDGE" and domain not in rows:
                rows[domain] = self._edges_of(copy, faces)
            copy.attributes[attribute_name].data.foreach_set(field, values[rows[domain]].ravel())
        return copy, sources

    def _edges_of(self, copy: bpy.types.Mesh, faces: Sequence[tuple[int, Sequence[int]]]) -> Ints:
        """The source of each of the copy's edges. One that joins several has -1, for the attribute's blank value."""
        edges = np.full(len(copy.edges), -1)
        ends = (pair for _, ring in faces for pair in itertools.pairwise([*ring, ring[0]]))
        for edge, pair in zip(meshes.read_ints(copy.loops, "edge_index").tolist(), ends, strict=True):
            edges[edge] = self._edge_between.get(frozenset(self._vertices[corner] for corner in pair), edges[edge])
        return edges

    @cached_property
    def _edge_between(self) -> dict[frozenset[int], int]:
        pairs = meshes.read_ints(self._piece.data.edges, "vertices", 2).reshape(-1, 2).tolist()
        return {frozenset(pair): edge for edge, pair in enumerate(pairs)}

    def _attributes_of(self, is_cube: bool) -> list[Any]:
        return [each for each in self._attributes if not (is_cube and each[0] == "sharp_face")]

    def _blank(self, count: int, indices: Sequence[int], sizes: Sequence[int], is_cube: bool) -> Any:
        """The faces, layers and materials, with no values yet."""
        source, mesh, remaining = self._piece.data, bpy.data.meshes.new(self._piece.obj.name), iter(indices)
        mesh.from_pydata([(0, 0, 0)] * count, [], [list(itertools.islice(remaining, size)) for size in sizes])
        if not is_cube:
            mesh.shade_smooth()
        for attribute_name, kind, domain, *_ in self._attributes_of(is_cube):
            if attribute_name not in mesh.attributes:
                mesh.attributes.new(attribute_name, kind, domain)
        for layer in source.uv_layers:
            own = mesh.uv_layers[layer.name]
            own.active, own.active_render = layer.active, layer.active_render
        if source.color_attributes.active_color_name:
            mesh.color_attributes.active_color_name = source.color_attributes.active_color_name
            mesh.color_attributes.default_color_name = source.color_attributes.default_color_name
        for material in source.materials:
            mesh.materials.append(material)
        return mesh
