"""Turns a geometry from a file into textured triangles, at rest or in the pose of a clip."""

import itertools
from collections.abc import Collection, Iterator, Mapping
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
from .read import FileBone, FileCube, FileGeometry, FilePolyMesh, FileTextureMesh

_ENDLESS_SECONDS = 2.0
_MOST_SLICES = 128
_STANDING_HOLDER = {
    name: affine(np.eye(3), minecraft_space.to_blender(pivot)) for name, pivot in humanoid.PIVOTS.items()
}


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

    With `hooks`, the geometry is an attachable, and those bones hang from a holder. With `extrudes`, it also has the
    triangles of its texture meshes, which take their shape from a texture that is cut out.
    """

    def __init__(
        self, geometry: FileGeometry, hooks: Mapping[str, humanoid.Hook] | None = None, extrudes: bool = False
    ) -> None:
        self._hooks = hooks or {}
        self.bones = _bone_table(geometry, self._hooks)
        pivots = floats([bone.pivot for bone in geometry.bones]).reshape(-1, 3)
        self._to_bone_space = affine(np.eye(3), -minecraft_space.to_blender(pivots))

        triangles: list[_Triangle] = []
        bone_indices: list[int] = []
        for index, bone in enumerate(geometry.bones):
            for triangle in _bone_triangles(bone, geometry.texture_size, extrudes):
                triangles.append(triangle)
                bone_indices.append(index)
        self.bone_of_triangle = np.array(bone_indices, dtype=np.int64)
        """The index of each triangle's bone, with shape (triangles,)."""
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
            values = evaluate(clip.curves, self.bones, floats([time]), preview.scope_at).clamped()
        else:
            values = ChannelValues.at_rest(len(self.bones.names), times=1)
        return self.posed(self.bone_matrices(values))

    def bone_matrices(self, values: ChannelValues, holder: Mapping[str, Floats] = _STANDING_HOLDER) -> Floats:
        """Return each bone's matrix in model space, with shape (bones, 4, 4). Its origin is the bone's pivot.

        `holder` has the same matrices of the holder's bones, by their names in lower case.
        """
        poses = transform_stack.as_matrices(local_poses(self.bones, values))[0]
        for bone, (name, parent) in enumerate(zip(self.bones.names, self.bones.parents, strict=True)):
            if parent != NO_PARENT:
                poses[bone] = poses[parent] @ poses[bone]
            elif name in self._hooks and (holder_bone := self._hooks[name].holder_bone or "") in holder:
                poses[bone] = holder[holder_bone] @ poses[bone]
        return np.asarray(poses)

    def posed(self, bone_matrices: Floats) -> Floats:
        """Return the corners for the result of `bone_matrices`, with shape (triangles, 3, 3)."""
        matrices = (bone_matrices @ self._to_bone_space)[self.bone_of_triangle]
        return np.asarray(np.einsum("nij,nkj->nki", matrices[:, :3, :3], self._corners) + matrices[:, None, :3, 3])


def hooks_of(
    geometry: FileGeometry, holder_bones: Collection[str], hand: str = "main_hand"
) -> dict[str, humanoid.Hook]:
    """Return where the bones of an attachable's geometry hang on a holder that has these bones."""
    bones = [
        {"name": bone.name, "parent": bone.parent, "pivot": bone.pivot, "binding": bone.binding}
        for bone in geometry.bones
    ]
    return humanoid.hooks(bones, holder_bones, hand)


def _bone_table(geometry: FileGeometry, hooks: Mapping[str, humanoid.Hook]) -> BoneTable:
    """Return the geometry's bones for the player. A bone that hangs from the holder is a root."""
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
            offsets[index] += hook.offset
    return replace(table, parents=parents, offsets=offsets)


def _bone_triangles(bone: FileBone, texture_size: tuple[int, int], extrudes: bool) -> Iterator[_Triangle]:
    if bone.never_render:
        return
    bind_pose = minecraft_space.rotation_about(bone.pivot, bone.bind_pose_rotation)
    for cube in bone.cubes:
        yield from _cube_triangles(cube, bind_pose, texture_size)
    if bone.poly_mesh:
        yield from _poly_mesh_triangles(bone.poly_mesh, bind_pose)
    for mesh in bone.texture_meshes if extrudes else ():
        yield from _texture_mesh_triangles(mesh, bone, texture_size)


def _texture_mesh_triangles(
    mesh: FileTextureMesh, bone: FileBone, texture_size: tuple[int, int]
) -> Iterator[_Triangle]:
    """Yield the top and the bottom of an extruded texture, and two walls for each of its rows and columns.

    A wall shows the texels of its own row or column, so only the rim of what is painted can be seen.
    """
    flip_y = (1, -1, 1)
    position = minecraft_space.to_blender(mesh.position * flip_y + (0, bone.pivot[1], 0))
    matrix = affine(minecraft_space.to_matrix(mesh.rotation), position)
    extent = floats([texture_size[0], 1, texture_size[1]])

    def face(side: str, low: Floats, size: Floats, flattened_axis: int | None = None) -> Iterator[_Triangle]:
        """Yield one side of a box that is given in fractions of the whole mesh."""
        fractions = low + floats(uv.FACE_CORNERS[side]) * size
        points = (fractions * extent - (0, 1, 0)) * mesh.scale - mesh.local_pivot * flip_y
        corners = transformed(matrix, minecraft_space.to_blender(points))
        if flattened_axis is not None:
            fractions[:, flattened_axis] = (low + size / 2)[flattened_axis]
        for indices in uv.FACE_TRIANGLES:
            yield _Triangle(corners[indices], fractions[indices][:, ::2], "")

    for side in ("up", "down"):
        yield from face(side, np.zeros(3), np.ones(3))
    for axis, sides in ((0, ("east", "west")), (2, ("north", "south"))):
        count = min(int(extent[axis]), _MOST_SLICES)
        step = np.eye(3)[axis] / count
        for index, side in itertools.product(range(count), sides):
            yield from face(side, index * step, np.where(step, step, 1), axis)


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
