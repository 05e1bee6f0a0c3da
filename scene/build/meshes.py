"""Makes the meshes of cubes, and meshes of any other shape."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Material

from ...core.cubes import uv
from ...core.linalg.arrays import Floats, floats, normalized

UV_MAP = "UVMap"
"""The name of the UV map that a new mesh gets."""


def cube_mesh(name: str, low: Floats, high: Floats, uvs: Mapping[str, Floats]) -> bpy.types.Mesh:
    """Return a new mesh of the box between the corners `low` and `high`, which are in Blender's units and axes.

    The box has only the sides that `uvs` names, such as "north". Each side's value holds Blender's UVs, of shape
    (4, 2), for its corners in the order of `uv.FACE_CORNERS`.
    """
    return CubeMaker().mesh(name, low, high, tuple(uvs), floats(list(uvs.values())).reshape(-1, 4, 2))


class CubeMaker:
    """Makes many cube meshes that have the same material.

    It copies its last mesh with the same sides, which is several times faster than building a new one.
    """

    def __init__(self, material: Material | None = None) -> None:
        self._material = material
        self._last_by_sides: dict[tuple[str, ...], tuple[Any, str]] = {}
        """The last mesh that was made, and the name that it was asked for under."""

    def mesh(self, name: str, low: Floats, high: Floats, sides: tuple[str, ...], uvs: Floats) -> bpy.types.Mesh:
        """Return a new mesh as `cube_mesh` does. Here `uvs` is one array of shape (sides, 4, 2)."""
        unit_positions, faces = uv.unit_cube(sides)
        if sides in self._last_by_sides:
            last_mesh, last_name = self._last_by_sides[sides]
            mesh = last_mesh.copy()
            # Renaming is slow in a file with many meshes, and a copy already has its original's name with a number.
            if name != last_name:
                mesh.name = name
        else:
            mesh = bpy.data.meshes.new(name)
            mesh.from_pydata(unit_positions.tolist(), [], faces)
            mesh.uv_layers.new(name=UV_MAP)
            if self._material:
                mesh.materials.append(self._material)
        # A copy shares its arrays with the original. Writing through `vertices` and the UV map's `data` gives it
        # arrays of its own. In Blender 4.2, writing through the UV map's `uv` would change both meshes.
        mesh.vertices.foreach_set("co", (low + unit_positions * (high - low)).astype(np.float32).ravel())
        if sides:
            mesh.uv_layers[0].data.foreach_set("uv", uvs[:, ::-1].astype(np.float32).ravel())
        self._last_by_sides[sides] = mesh, name
        return cast(bpy.types.Mesh, mesh)


def box_uvs(
    size: Floats, start: Sequence[float], texture_size: tuple[int, int], mirror: bool = False
) -> dict[str, Floats]:
    """Return Blender's UVs for each side of a cube with box UV, as `cube_mesh` takes them.

    `size` is in pixels along Minecraft's axes. `start` is the top left corner of the unfolded box, in texels.
    """
    layout = uv.box_layout(size, mirror, start)
    return {side: uv.to_blender(face.corners, texture_size) for side, face in layout.items()}


def polygon_mesh(
    name: str, positions: Floats, polygons: Sequence[Sequence[int]], uvs: Floats, normals: Floats
) -> bpy.types.Mesh:
    """Return a new mesh of any shape, with smooth shading and custom normals.

    `positions` has shape (vertices, 3), `uvs` has shape (corners, 2), and `normals` has shape (corners, 3).
    """
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(positions.tolist(), [], polygons)
    layer: Any = mesh.uv_layers.new(name=UV_MAP)
    layer.data.foreach_set("uv", uvs.ravel().tolist())
    mesh.shade_smooth()
    mesh.normals_split_custom_set(normalized(normals).tolist())
    return mesh


def triangle_mesh(name: str, corners: Floats, uvs: Floats) -> bpy.types.Mesh:
    """Return a new mesh of separate triangles. The shapes are (triangles, 3, 3) and (triangles, 3, 2)."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(corners.reshape(-1, 3).tolist(), [], np.arange(3 * len(corners)).reshape(-1, 3).tolist())
    layer: Any = mesh.uv_layers.new(name=UV_MAP)
    layer.data.foreach_set("uv", uvs.ravel().tolist())
    return mesh
