"""Anyone's geometry as triangles, posed by anyone's clip."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from ....cubes import minecraft_space, uv
from ....linalg.arrays import Floats, Ints, affine, floats, transformed
from ....molang.channels import bad_molang
from ....molang.evaluator import Scope
from ....molang.parser import MolangError
from ....molang.preview import Preview
from ..animation.read import FileClip
from ..entity import humanoid
from .read import FileBone, FileGeometry

_ENDLESS_LENGTH = 2.0


def shown_length(clip: FileClip) -> float:
    return clip.length or _ENDLESS_LENGTH * any(channel.expressions for channel in clip.channels)


class Figure:
    def __init__(self, geometry: FileGeometry, hooks: Mapping[str, humanoid.Hook] | None = None) -> None:
        """With `hooks`, it hangs on a humanoid at rest."""
        self._geometry, self._hooks = geometry, hooks or {}
        rows = [
            (index, *row)
            for index, bone in enumerate(geometry.bones)
            if not bone.never_render
            for row in self._rows(bone)
        ]
        self._bones: Ints = np.array([row[0] for row in rows], dtype=np.int64)
        self._corners = floats([row[1] for row in rows]).reshape(-1, 3, 3)
        self.uvs = floats([row[2] for row in rows]).reshape(-1, 3, 2)
        self.materials = np.array([row[3] for row in rows], dtype=str)
        """Each triangle's `material_instance`."""

    def triangles(self, clip: FileClip | None = None, time: float = 0.0, preview: Preview | None = None) -> Floats:
        matrices = self._matrices(clip, time, preview or Preview())[self._bones]
        return np.asarray(np.einsum("nij,nkj->nki", matrices[:, :3, :3], self._corners) + matrices[:, None, :3, 3])

    @cached_property
    def _pivots(self) -> dict[str | None, Floats]:
        return {None: np.zeros(3)} | {bone.name: bone.pivot for bone in self._geometry.bones}

    def _matrices(self, clip: FileClip | None, time: float, preview: Preview) -> Floats:
        tracks = {name.lower(): track for name, track in clip.bones.items()} if clip else {}
        try:
            scope = preview.scope_at(time) if clip else Scope({})
        except MolangError as error:
            assert clip
            raise bad_molang(clip.node, error) from error
        frames: dict[str | None, Floats] = {None: np.eye(4)}
        turns: dict[str | None, Floats] = {None: np.eye(3)}
        matrices = []
        for bone in self._geometry.bones:
            track, offset = tracks.get(bone.name.lower()), bone.pivot - self._pivots[bone.parent]
            this = {
                "position": offset if bone.parent else offset - humanoid.BOUND_POINT,
                "rotation": bone.rotation,
                "scale": np.ones(3),
            }
            values = {"position": np.zeros(3), "rotation": np.zeros(3), "scale": np.ones(3)} | {
                name: np.clip(channel.value_at(time, scope, this[name]), -1e5, 1e5)
                for name, channel in (track.channels.items() if track else ())
            }
            above, turned = frames[bone.parent], turns[bone.parent]
            if hook := self._hooks.get(bone.name):
                place = humanoid.PIVOTS.get(hook.holder or "", np.zeros(3)) + hook.offset
                above, turned = affine(np.eye(3), minecraft_space.to_blender(place)), np.eye(3)
            turn = minecraft_space.to_matrix(bone.rotation + values["rotation"])
            turn = turned.T @ turn if track and track.relative_to_entity else turn
            local = affine(
                turn * minecraft_space.swapped(values["scale"]), minecraft_space.to_blender(offset + values["position"])
            )
            frames[bone.name], turns[bone.name] = above @ local, turned @ turn
            matrices.append(above @ local @ affine(np.eye(3), -minecraft_space.to_blender(bone.pivot)))
        return floats(matrices).reshape(-1, 4, 4)

    def _rows(self, bone: FileBone) -> list[tuple[Floats, Floats, str]]:
        rows: list[tuple[Floats, Floats, str]] = []
        bind_pose = minecraft_space.turned_about(bone.pivot, bone.bind_pose_rotation)
        for cube in bone.cubes:
            matrix = (
                bind_pose @ minecraft_space.turned_about(cube.pivot, cube.rotation)
                if cube.rotation.any()
                else bind_pose
            )
            for side, face in cube.faces.items():
                corners = cube.origin - cube.inflate + floats(uv.FACE_CORNERS[side]) * (cube.size + 2 * cube.inflate)
                corners, texels = transformed(matrix, minecraft_space.to_blender(corners)), face.corners
                material = str(cube.foreign.get("uv", {}).get(side, {}).get("material_instance", side))
                rows += [
                    (corners[each], texels[each] / self._geometry.texture_size, material) for each in uv.FACE_TRIANGLES
                ]
        if mesh := bone.poly_mesh:
            start, positions = 0, transformed(bind_pose, minecraft_space.to_blender(mesh.positions))
            for polygon in mesh.polygons:
                for fan in ([0, corner, corner + 1] for corner in range(1, len(polygon) - 1)):
                    uvs = mesh.uvs[start + np.array(fan)] * (1, -1) + (0, 1)
                    rows.append((positions[np.array(polygon)[fan]], uvs, ""))
                start += len(polygon)
        return rows
