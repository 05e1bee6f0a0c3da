"""A model's texture with the faces that lie on it, for the tools that change both without making a new image."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, Object

from ...core.cubes import uv
from ...core.linalg.arrays import Flags, Floats, floats
from ...core.report.findings import Report
from .. import settings
from ..armatures import armature_of
from ..read import meshes, textures
from ..tools.selection import model_meshes
from .images import size_of


class Sheet:
    """One image of a model, and its size in texels. Without an image, there is only the size."""

    def __init__(self, armature: Object, image: Image | None) -> None:
        self._armature = armature
        self.image = image
        self.size = textures.texture_size(armature, [image] if image else [], Report())

    @property
    def resolution(self) -> int:
        """The number of the image's pixels along one texel. It is 0 if the image cannot be painted texel by texel."""
        if self.image is None:
            return 1
        across, down = floats(size_of(self.image)) / self.size
        is_still = self.image.source in ("FILE", "GENERATED") and not self.image.library
        return int(across) if is_still and across == down == int(across) else 0

    def own_faces(self) -> dict[Object, Flags]:
        """Return which polygons of each of the model's meshes lie on the sheet. One without any image does."""
        return _faces_showing(model_meshes(self._armature), {self.image, None})

    def all_faces(self) -> dict[Object, Flags]:
        """Return the same with every other object that shows the image."""
        own = self.own_faces()
        others = (obj for obj in bpy.data.objects if obj.type == "MESH" and obj not in own)
        return (_faces_showing(others, {self.image}) if self.image else {}) | own

    def used_texels(self, without: Object) -> Flags:
        """Return which texels lie under a face of any object but one, with the shape (height, width)."""
        width, height = self.size
        is_used = np.zeros((height, width), dtype=bool)
        for obj, is_on_sheet in self.all_faces().items():
            uvs = None if obj == without else read_uvs(obj)
            if uvs is None:
                continue
            texels = np.nan_to_num(uv.to_texels(uvs, self.size))
            starts = meshes.read_ints(obj.data.polygons, "loop_start")  # type: ignore[union-attr]
            low = np.floor(np.minimum.reduceat(texels, starts) + uv.TEXEL_TOLERANCE)
            high = np.ceil(np.maximum.reduceat(texels, starts) - uv.TEXEL_TOLERANCE)
            areas = np.hstack([low, high])[is_on_sheet].clip(0, self.size * 2).astype(int)
            for left, top, right, bottom in areas.tolist():
                is_used[top:bottom, left:right] = True
        return is_used

    def grow(self, size: tuple[int, int]) -> None:
        """Make the sheet larger, and keep every face on its texels. The caller gives the image its new pixels."""
        faces = self.all_faces()
        move_faces(faces, self.size, size, (0, 0))
        for armature in filter(None, {self._armature, *map(armature_of, faces)}):
            stored = settings.of_model(armature)
            if any(stored.texture_size) or self.image is None:
                stored.texture_size = size
        self.size = size


def move_faces(
    faces: dict[Object, Flags], old_size: tuple[int, int], new_size: tuple[int, int], shift: tuple[int, int]
) -> None:
    """Change the UVs of these polygons, so that they lie `shift` texels farther on, on a texture of another size."""
    # Objects that share a mesh share its UVs.
    for obj in {obj.data: obj for obj in faces}.values():
        data: Any = obj.data
        if (uvs := read_uvs(obj)) is not None and not data.library:
            corners = np.repeat(faces[obj], meshes.read_ints(data.polygons, "loop_total"))
            uvs[corners] = uv.to_blender(uv.to_texels(uvs[corners], old_size) + shift, new_size)
            write_uvs(obj, uvs)


def read_uvs(obj: Any) -> Floats | None:
    """Return the UV of each corner of a mesh object, or None if it has none."""
    layer: Any = meshes.render_uv_layer(obj.data)
    return meshes.read_floats(layer.data, "uv", 2) if layer and layer.data else None


def write_uvs(obj: Any, uvs: Floats) -> None:
    """Set the UVs that `read_uvs` returns."""
    layer: Any = meshes.render_uv_layer(obj.data)
    layer.data.foreach_set("uv", uvs.astype(np.float32).ravel())
    obj.data.update()


def _faces_showing(objects: Iterable[Any], images: set[Image | None]) -> dict[Object, Flags]:
    is_wanted = {material: textures.image_of(material) in images for material in (None, *bpy.data.materials)}
    faces = {}
    for obj in objects:
        by_slot = [is_wanted[slot.material] for slot in obj.material_slots] or [None in images]
        if any(by_slot):
            faces[obj] = np.take(by_slot, meshes.read_ints(obj.data.polygons, "material_index"), mode="clip")
    return faces
