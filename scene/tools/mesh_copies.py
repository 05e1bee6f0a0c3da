"""Makes a new mesh from some faces of another, with all their UVs, colours, materials and weights."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats, Ints, transformed
from ...core.rectangles import welded
from .. import meshes
from .workbench import Workpiece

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


class MeshCopier:
    def __init__(self, piece: Workpiece) -> None:
        self._piece, self._order = piece, piece.corner_order
        self._places = welded(piece.part.mesh.positions)
        self.materials = meshes.read_ints(piece.data.polygons, "material_index")
        self._attributes = []
        for attribute in piece.data.attributes:
            kind: Any = attribute.data_type
            if (
                kind in _LAYOUTS
                and attribute.domain != "EDGE"
                and attribute.name[0] != "."
                and attribute.name not in _REBUILT
            ):
                field, width, dtype = _LAYOUTS[kind]
                items: Any = attribute
                values: Any = np.empty((len(items.data), width), dtype=dtype)
                items.data.foreach_get(field, values.ravel())
                self._attributes.append((attribute.name, kind, attribute.domain, field, values))

    def copy(
        self, name: str, faces: Sequence[tuple[int, Sequence[int]]], to_local: Floats, is_cube: bool
    ) -> tuple[bpy.types.Mesh, Ints]:
        """`faces` has the source polygon and the corners of each. Also returns the source of each vertex.

        A cube's vertices are merged, and it is shaded flat.
        """
        source, mesh = self._piece.data, self._piece.part.mesh
        if np.linalg.det(to_local[:3, :3]) < 0:
            faces = [(polygon, corners[::-1]) for polygon, corners in faces]
        corners = np.array([corner for _, ring in faces for corner in ring], dtype=np.int64)
        vertices = mesh.corners[corners]
        keys = self._places[vertices] if is_cube else vertices
        if is_cube and len(faces) == 2 and len(np.unique(keys)) == 4:
            # The two sides of a flat cube would become one face drawn twice.
            keys = 2 * keys + (np.arange(len(keys)) >= len(faces[0][1]))
        _, firsts, indices = np.unique(keys, return_index=True, return_inverse=True)
        rings = np.split(indices, np.cumsum([len(ring) for _, ring in faces])[:-1])

        copy = bpy.data.meshes.new(name)
        copy.from_pydata(
            transformed(to_local, mesh.positions[vertices[firsts]]).round(7).tolist(),
            [],
            [ring.tolist() for ring in rings],
        )
        rows: dict[str, Any] = {
            "POINT": vertices[firsts],
            "CORNER": self._order[corners],
            "FACE": [polygon for polygon, _ in faces],
        }
        if not is_cube:
            copy.shade_smooth()
        for attribute_name, kind, domain, field, values in self._attributes:
            if not (is_cube and attribute_name == "sharp_face"):
                attribute: Any = copy.attributes.get(attribute_name) or copy.attributes.new(
                    attribute_name, kind, domain
                )
                attribute.data.foreach_set(field, values[rows[domain]].ravel())
        for layer in source.uv_layers:
            copy.uv_layers[layer.name].active, copy.uv_layers[layer.name].active_render = (
                layer.active,
                layer.active_render,
            )
        if source.color_attributes.active_color_name:
            copy.color_attributes.active_color_name = source.color_attributes.active_color_name
            copy.color_attributes.default_color_name = source.color_attributes.default_color_name
        for material in source.materials:
            copy.materials.append(material)
        copy.update()
        return copy, vertices[firsts]
