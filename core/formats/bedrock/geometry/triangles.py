"""Turns a geometry from a file into textured triangles, at rest or in the pose of a clip."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....cubes import minecraft_space, uv
from ....linalg import transform_stack
from ....linalg.arrays import Floats, affine, floats, transformed
from ....linalg.transform_stack import NO_PARENT
from ....molang.preview import PreviewEntity
from ..animation.player import BoneTable, ChannelValues, evaluate, local_poses
from ..animation.read import FileClip
from ..entity import humanoid
from .read import FileBone, FileCube, FileGeometry, FilePolyMesh

_ENDLESS_SECONDS = 2.0


def shown_length(clip: FileClip) -> float:
    """Return how many seconds of a clip to show: its length, or two seconds of Molang that has no end."""
    if clip.length:
        return clip.length
    has_molang = any(channel.expressions for channel in clip.channels)
    return _ENDLESS_SECONDS if has_molang else 0.0


class _Triangle(NamedTuple):
    corners: Floats
    """Shape (3, 3), in Blender's axes and in blocks, before any bone's rotation."""
    uvs: Floats
    material: str


class TriangleModel:
    """The triangles of a geometry's cubes and poly meshes, which can be posed with any clip.

    With `hooks`, the geometry is an attachable, and those bones hang from a humanoid that stands in its rest pose.
    """

    def __init__(self, geometry: FileGeometry, hooks: Mapping[str, humanoid.Hook] | None = None) -> None:
        self._bones = _bone_table(geometry, hooks or {})
        pivots = floats([bone.pivot for bone in geometry.bones]).reshape(-1, 3)
        self._to_bone_space = affine(np.eye(3), -minecraft_space.to_blender(pivots))

        triangles: list[_Triangle] = []
        bone_indices: list[int] = []
        for index, bone in enumerate(geometry.bones):
            for triangle in _bone_triangles(bone, geometry.texture_size):
                triangles.append(triangle)
                bone_indices.append(index)
        self._bone_of_triangle = np.array(bone_indices, dtype=np.int64)
        self._corners = floats([triangle.corners for triangle in triangles]).reshape(-1, 3, 3)
        self.uvs = floats([triangle.uvs for triangle in triangles]).reshape(-1, 3, 2)
        """The UVs of the corners, with shape (triangles, 3, 2). They run from 0 to 1 from the top left."""
        self.materials = np.array([triangle.material for triangle in triangles], dtype=str)
        """Each triangle's `material_instance`, or else the name of its cube's side. It is empty on a poly mesh."""

    def triangles(
        self, clip: FileClip | None = None, time: float = 0.0, preview: PreviewEntity | None = None
    ) -> Floats:
        """Return the corners at `time` seconds into `clip`, or at rest without one. `preview` has Molang's inputs.

        The shape is (triangles, 3, 3), in Blender's axes and in blocks.
        """
        if clip:
            preview = preview or PreviewEntity()
            values = evaluate(clip.curves, self._bones, floats([time]), preview.scope_at).clamped()
        else:
            values = ChannelValues.at_rest(len(self._bones.names), times=1)
        poses = transform_stack.as_matrices(local_poses(self._bones, values))[0]
        for bone, parent in enumerate(self._bones.parents):
            if parent != NO_PARENT:
                poses[bone] = poses[parent] @ poses[bone]
        matrices = (poses @ self._to_bone_space)[self._bone_of_triangle]
        return np.asarray(np.einsum("nij,nkj->nki", matrices[:, :3, :3], self._corners) + matrices[:, None, :3, 3])


def _bone_table(geometry: FileGeometry, hooks: Mapping[str, humanoid.Hook]) -> BoneTable:
    """Return the geometry's bones for the player. As the holder stands still, a bone that hangs from it is a root."""
    outline = [
        {"name": bone.name, "parent": bone.parent, "pivot": bone.pivot, "rotation": bone.rotation}
        for bone in geometry.bones
    ]
    table = BoneTable.from_json(outline)
    parents = list(table.parents)
    offsets = table.offsets.copy()
    for index, name in enumerate(table.names):
        if hook := hooks.get(name):
            parents[index] = NO_PARENT
            offsets[index] += humanoid.PIVOTS.get(hook.holder_bone or "", np.zeros(3)) + hook.offset
    return replace(table, parents=parents, offsets=offsets)


def _bone_triangles(bone: FileBone, texture_size: tuple[int, int]) -> Iterator[_Triangle]:
    if bone.never_render:
        return
    bind_pose = minecraft_space.rotation_about(bone.pivot, bone.bind_pose_rotation)
    for cube in bone.cubes:
        yield from _cube_triangles(cube, bind_pose, texture_size)
    if bone.poly_mesh:
        yield from _poly_mesh_triangles(bone.poly_mesh, bind_pose)


def _cube_triangles(cube: FileCube, bind_pose: Floats, texture_size: tuple[int, int]) -> Iterator[_Triangle]:
    matrix = bind_pose
    if cube.rotation.any():
        matrix = bind_pose @ minecraft_space.rotation_about(cube.pivot, cube.rotation)
    origin = cube.origin - cube.inflate
    size = cube.size + 2 * cube.inflate
    for side, face in cube.faces.items():
        corners = transformed(matrix, minecraft_space.to_blender(origin + floats(uv.FACE_CORNERS[side]) * size))
        uvs = face.corners / texture_size
        face_fields = cube.foreign.get("uv", {}).get(side, {})
        material = str(face_fields.get("material_instance", side))
        for indices in uv.FACE_TRIANGLES:
            yield _Triangle(corners[indices], uvs[indices], material)


def _poly_mesh_triangles(mesh: FilePolyMesh, bind_pose: Floats) -> Iterator[_Triangle]:
    """Yield each polygon as a fan of triangles around its first corner."""
    positions = transformed(bind_pose, minecraft_space.to_blender(mesh.positions))
    # A poly mesh counts v from the bottom.
    uvs = mesh.uvs * (1, -1) + (0, 1)
    first_corner = 0
    for polygon in mesh.polygons:
        for corner in range(1, len(polygon) - 1):
            fan = np.array([0, corner, corner + 1])
            yield _Triangle(positions[np.array(polygon)[fan]], uvs[first_corner + fan], "")
        first_corner += len(polygon)
