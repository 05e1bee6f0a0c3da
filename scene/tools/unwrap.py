"""Unwrap: new UVs, and a new image that the paint has moved to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from bpy.types import Image, Material, Object

from ...core.cubes import atlas_packer, uv
from ...core.cubes import unwrap as unwrapping
from ...core.cubes.cuboids import Cuboid
from ...core.cubes.unwrap import Style
from ...core.cubes.unwrap_input import Canvases
from ...core.linalg.arrays import Floats
from ...core.report import codes
from ...core.report.findings import BlockrigError, Finding, Report
from .. import settings
from ..armatures import armature_of
from ..build.materials import new_image, pixel_material, with_image
from ..read import meshes, textures
from .fix_uv import cuboids_in, model_meshes
from .selection import Workpiece, cuboids_of, workpieces


def unwrap(objects: Sequence[Object], style: Style) -> tuple[tuple[int, int], list[Finding]]:
    """Lays these cubes out around the rest of their model, on a new image. Returns the texture's size."""
    findings: list[Finding] = []
    size = textures.DEFAULT_SIZE
    by_model = defaultdict(list)
    for obj in objects:
        by_model[armature_of(obj)].append(obj)
    for armature, chosen in by_model.items():
        size = _Unwrapping(armature, chosen, findings).run(style) or size
    return size, findings


class _Unwrapping:
    def __init__(self, armature: Object | None, chosen: list[Object], findings: list[Finding]) -> None:
        self._armature, self._findings = armature, findings
        everything = list(dict.fromkeys([*chosen, *(model_meshes(armature) if armature else ())]))
        self._name = armature.name if armature else chosen[0].name
        self._size = textures.texture_size(armature, textures.images_of(everything), Report())
        self._main_image = next(iter(textures.images_of(everything)), None)
        self._pictures: dict[Image, Floats] = {}
        _part_from_other_models(everything)
        pieces = workpieces(everything, findings)
        # Objects that share a mesh share its UVs, so one of them stands for all.
        self._distinct = list({piece.data: piece for piece in reversed(pieces)}.values())[::-1]
        self._chosen = {obj.data for obj in chosen}
        self._image_of = cache(
            lambda material: node.image if (node := material and textures.image_node_of(material)) else None
        )
        self._materials = {piece: _materials_by_polygon(piece) for piece in self._distinct}
        self._moving: list[tuple[Workpiece, Cuboid]] = []
        self._kept: dict[Workpiece, list[int]] = {}

    def run(self, style: Style) -> tuple[int, int] | None:
        self._sort_faces()
        if not self._moving:
            return None
        canvases = Canvases([each for _, each in self._moving], [piece.part for piece, _ in self._moving], self._size)
        pictures = list(self._pictures_by_side(canvases))
        taken = [area for piece, polygons in self._kept.items() for area in self._areas(piece, polygons)]
        background = self._picture(self._main_image) if self._main_image else None
        layout = unwrapping.unwrap(canvases, pictures, style, self._size, taken, background)
        if layout is None:
            message = f'"{self._name}" would need a texture of over {unwrapping.LARGEST_PICTURE} pixels a side.'
            raise BlockrigError(codes.TEXTURE_TOO_LARGE(message))
        self._write_uvs(canvases, layout)
        self._assign(new_image(self._name, layout.picture))
        if self._armature:
            stored = settings.of_model(self._armature)
            if any(stored.texture_size) or layout.picture.shape[1::-1] != layout.texture_size:
                stored.texture_size = layout.texture_size
        return layout.texture_size

    def _sort_faces(self) -> None:
        """Into the cubes to lay out, and the polygons that keep their place on the model's image."""
        found = cuboids_of([each for each in self._distinct if each.data in self._chosen and not each.part.free_form])
        for piece in self._distinct:
            cuboids = cuboids_in(piece, found[piece], self._findings) if piece in found else []
            self._moving += [(piece, cuboid) for cuboid in cuboids]
            moving, materials = {polygon for each in cuboids for polygon in each.polygons}, self._materials[piece]
            if piece.part.mesh.uvs is not None and len(moving) < len(materials):
                self._kept[piece] = [
                    polygon
                    for polygon, material in enumerate(materials)
                    if polygon not in moving and self._image_of(material) in (None, self._main_image)
                ]

    def _pictures_by_side(self, canvases: Canvases) -> Iterator[dict[int, Floats]]:
        rows = zip(self._moving, canvases.polygons.tolist(), canvases.has_side.tolist(), strict=True)
        for (piece, _), polygons, has_side in rows:
            materials = self._materials[piece]
            yield {
                side: self._picture(image)
                for side, polygon in enumerate(polygons if piece.part.mesh.uvs is not None else ())
                if has_side[side] and (image := self._image_of(materials[polygon]))
            }

    def _picture(self, image: Image) -> Floats:
        if image not in self._pictures:
            if not all(textures.size_of(image)):
                message = f'The image "{image.name}" cannot be loaded, so its paint could not move with the faces.'
                raise BlockrigError(codes.PAINT_UNREADABLE(message))
            self._pictures[image] = textures.read_picture(image)
        return self._pictures[image]

    def _areas(self, piece: Workpiece, polygons: list[int]) -> Iterator[atlas_packer.Rectangle]:
        mesh = piece.part.mesh
        assert mesh.uvs is not None
        texels = uv.to_texels(mesh.uvs, self._size)
        for polygon in polygons:
            own = texels[mesh.corners_of(polygon)]
            low, high = np.floor(own.min(axis=0) + uv.TEXEL_SLACK), np.ceil(own.max(axis=0) - uv.TEXEL_SLACK)
            left, top, width, height = np.clip([*low, *(high - low)], -(2**16), 2**16).astype(int).tolist()
            if width > 0 and height > 0:
                yield left, top, width, height

    def _write_uvs(self, canvases: Canvases, layout: unwrapping.Layout) -> None:
        uvs = {}
        for piece in {*self._kept, *(piece for piece, _ in self._moving)}:
            mesh = piece.part.mesh
            uvs[piece] = np.zeros((len(mesh.corners), 2)) if mesh.uvs is None else mesh.uvs.copy()
            # On a larger texture, the same texels have smaller UVs.
            if kept := [corner for polygon in self._kept.get(piece, ()) for corner in mesh.corners_of(polygon)]:
                uvs[piece][kept] = uv.to_blender(uv.to_texels(uvs[piece][kept], self._size), layout.texture_size)
        for row, corners, values in canvases.uvs(layout.rectangles, layout.texture_size):
            uvs[self._moving[row][0]][corners] = values
        for piece, values in uvs.items():
            piece.write_uvs(values)

    def _assign(self, image: Image) -> None:
        """A textured material gets a copy with the new image. The old ones stay in the file, for the user to drop."""
        for old in self._pictures:
            old.use_fake_user |= not old.filepath or old.is_dirty or bool(old.packed_file)

        @cache
        def successor(material: Material | None) -> Material:
            if material:
                material.use_fake_user = True
            if not self._image_of(material):
                return successor(None) if material else pixel_material(self._name, image)
            assert material
            return with_image(material, image)

        laid_out = defaultdict(set)
        for piece, cuboid in self._moving:
            laid_out[piece].update(cuboid.polygons)
        for piece, materials in self._materials.items():
            changing = laid_out[piece] | {each for each in self._kept.get(piece, ()) if self._image_of(materials[each])}
            if changing:
                _set_materials(
                    piece, [successor(each) if at in changing else each for at, each in enumerate(materials)]
                )


def _materials_by_polygon(piece: Workpiece) -> list[Material | None]:
    materials = [slot.material for slot in piece.obj.material_slots] or [None]
    if len(materials) == 1:
        return materials * (len(piece.part.mesh.starts) - 1)
    indices = meshes.read_ints(piece.data.polygons, "material_index").tolist()
    return [materials[min(index, len(materials) - 1)] for index in indices]


def _set_materials(piece: Workpiece, by_polygon: list[Material | None]) -> None:
    slots, had_slots = list(dict.fromkeys(by_polygon)), bool(piece.data.materials)
    if len(slots) > 1:
        drawn = meshes.read_floats(piece.data.polygons, "area", 1)[:, 0] > 0
        slots = list(dict.fromkeys(material for material, is_drawn in zip(by_polygon, drawn, strict=True) if is_drawn))
    # Each change to a mesh's materials has Blender visit every object, so there are as few as can be.
    if len(piece.data.materials) > len(slots):
        piece.data.materials.clear()
    for index, material in enumerate(slots):
        if index < len(piece.data.materials):
            piece.data.materials[index] = material
        else:
            piece.data.materials.append(material)
    if had_slots or len(slots) > 1:
        indices = [slots.index(each) if each in slots else 0 for each in by_polygon]
        piece.data.polygons.foreach_set("material_index", indices)
        for slot in piece.obj.material_slots:
            slot.link = "DATA"


def _part_from_other_models(objects: list[Object]) -> None:
    """A mesh that is also used outside the model is copied, so that the other user keeps its UVs."""
    by_mesh = defaultdict(list)
    for obj in objects:
        by_mesh[obj.data].append(obj)
    for mesh, users in by_mesh.items():
        if mesh and not mesh.library and mesh.users - mesh.use_fake_user > len(users):
            copy = mesh.copy()
            for obj in users:
                obj.data = copy
