"""Makes the meshes of cubes and of free surfaces."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Material

from ...core.cubes import minecraft_space, uv
from ...core.linalg.arrays import Floats, floats, normalized

UV_MAP = "UVMap"


def cube_mesh(name: str, low: Floats, high: Floats, uvs: Mapping[str, Floats]) -> bpy.types.Mesh:
    """A box between two corners. `uvs` has Blender's UVs for each side to make, in the order of `uv.FACE_CORNERS`."""
    return CubeMaker().mesh(name, low, high, tuple(uvs), floats(list(uvs.values())).reshape(-1, 4, 2))


class CubeMaker:
    """Copies the last mesh with the same sides, which is several times faster than making a new one."""

    def __init__(self, material: Material | None = None) -> None:
        self._material = material
        self._last: dict[tuple[str, ...], tuple[Any, str]] = {}

    def mesh(self, name: str, low: Floats, high: Floats, sides: tuple[str, ...], uvs: Floats) -> bpy.types.Mesh:
        shares, faces = _cube_topology(sides)
        mesh, its_name = self._last.get(sides, (None, ""))
        if mesh:
            mesh = mesh.copy()
            # Renaming takes longer the more meshes there are, and a copy is numbered by itself.
            if name != its_name:
                mesh.name = name
        else:
            mesh = bpy.data.meshes.new(name)
            mesh.from_pydata(shares.tolist(), [], faces)
            mesh.uv_layers.new(name=UV_MAP)
            if self._material:
                mesh.materials.append(self._material)
        # These two ways of writing, unlike `uv` and `attributes`, part a copy from its original.
        mesh.vertices.foreach_set("co", (low + shares * (high - low)).astype(np.float32).ravel())
        if sides:
            mesh.uv_layers[0].data.foreach_set("uv", uvs[:, ::-1].astype(np.float32).ravel())
        self._last[sides] = mesh, name
        return cast(bpy.types.Mesh, mesh)


@cache
def _cube_topology(sides: tuple[str, ...]) -> tuple[Floats, list[list[int]]]:
    rings = [uv.FACE_CORNERS[side][::-1] for side in sides]
    places = sorted({place for ring in rings for place in ring})
    return minecraft_space.swapped(floats(places).reshape(-1, 3)), [
        [places.index(place) for place in ring] for ring in rings
    ]


def box_uvs(
    size: Floats, start: Sequence[float], texture_size: tuple[int, int], mirror: bool = False
) -> dict[str, Floats]:
    """`size` is in pixels along the file's axes."""
    return {
        side: uv.to_blender(face.corners, texture_size) for side, face in uv.box_layout(size, mirror, start).items()
    }


def surface_mesh(
    name: str, positions: Floats, polygons: Sequence[Sequence[int]], uvs: Floats, normals: Floats
) -> bpy.types.Mesh:
    """`uvs` and `normals` are per corner."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(positions.tolist(), [], polygons)
    layer: Any = mesh.uv_layers.new(name=UV_MAP)
    layer.data.foreach_set("uv", uvs.ravel().tolist())
    mesh.shade_smooth()
    mesh.normals_split_custom_set(normalized(normals).tolist())
    return mesh
