"""Unwrap lays the selected cubes out on a new image, with one texel for each pixel, and moves their paint along.

This module reads and changes the scene. The layout itself is found in `core/cubes/unwrap.py`.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

import bpy
import numpy as np
from bpy.types import Image, Material, Object

from ...core.cubes import face_pixels, uv
from ...core.cubes.cuboids import Cuboid
from ...core.cubes.unwrapping import atlas_packer
from ...core.cubes.unwrapping import unwrap as unwrapping
from ...core.cubes.unwrapping.unwrap import UnwrapOptions
from ...core.cubes.unwrapping.unwrap_input import UnwrapInput
from ...core.linalg.arrays import Floats
from ...core.report import codes
from ...core.report.findings import BlockrigError, Finding, Report
from .. import settings
from ..armatures import armature_of
from ..build.materials import copy_with_image, new_image, pixel_material
from ..paint.images import read_pixels, size_of
from ..read import meshes, textures
from .selection import RestMesh, cuboids_of, model_meshes, read_rest_meshes, skipped_faces_finding

_FARTHEST_TEXEL = 2**16
"""The area that a face takes up is clipped to this many texels, so that stray UVs still give usable integers."""


def unwrap(objects: Sequence[Object], options: UnwrapOptions) -> tuple[tuple[int, int], list[Finding]]:
    """Lay out the cubes in `objects`, clear of the other faces of their model. Return the texture size and findings.

    Cubes from Add Cube that have no texels of their own yet are laid out too, even if they are not in `objects`.
    Each model gets an image of its own, and the size is that of the last one. Raise `BlockrigError` if a texture
    would be too large, or if an old image cannot be loaded.
    """
    objects_by_armature = defaultdict(list)
    for obj in objects:
        objects_by_armature[armature_of(obj)].append(obj)
    findings: list[Finding] = []
    texture_size = textures.DEFAULT_SIZE
    for armature, selected in objects_by_armature.items():
        if new_size := _ModelUnwrapper(armature, selected, findings).run(options):
            texture_size = new_size
    return texture_size, findings


class _ModelUnwrapper:
    """Unwraps the selected objects of one model, or the selected objects that belong to no model."""

    def __init__(self, armature: Object | None, selected: list[Object], findings: list[Finding]) -> None:
        self._armature = armature
        self._name = armature.name if armature else selected[0].name
        objects = selected
        if armature:
            objects = selected + model_meshes(armature)
        objects = list(dict.fromkeys(objects))
        images = textures.images_of(objects)
        self._old_size = textures.texture_size(armature, images, Report())
        self._main_image = images[0] if images else None
        self._images: dict[Material | None, Image | None] = {None: None}
        self._pictures: dict[Image, Floats] = {}

        _copy_meshes_used_elsewhere(objects)
        rest_meshes = _one_for_each_mesh(read_rest_meshes(objects, findings))
        self._polygon_materials = {rest_mesh: _materials_by_polygon(rest_mesh) for rest_mesh in rest_meshes}
        self._cubes: list[tuple[RestMesh, Cuboid]] = []
        """The cuboids to lay out."""
        self._kept_polygons: dict[RestMesh, list[int]] = {}
        """The polygons that keep their texels: those that are not laid out, and show the main image or none."""
        self._new_cubes = {rest_mesh for rest_mesh in rest_meshes if self._is_new_cube(rest_mesh)}
        self._sort_faces(rest_meshes, selected + [rest_mesh.obj for rest_mesh in self._new_cubes], findings)

    def run(self, options: UnwrapOptions) -> tuple[int, int] | None:
        """Write the new UVs, image and materials. Return the new texture size, or None if there is no cube."""
        if not self._cubes:
            return None
        cuboids = [cuboid for _, cuboid in self._cubes]
        parts = [rest_mesh.part for rest_mesh, _ in self._cubes]
        unwrap_input = UnwrapInput(cuboids, parts, self._old_size)
        pictures = self._pictures_by_side(unwrap_input)
        taken_areas = list(self._kept_areas())
        background = self._picture_of(self._main_image) if self._main_image else None
        layout = unwrapping.unwrap(unwrap_input, pictures, options, self._old_size, taken_areas, background)
        if layout is None:
            template = '"{model}" cannot be unwrapped, because it would need a texture of over {limit} pixels a side.'
            args = {"model": self._name, "limit": unwrapping.LARGEST_PICTURE}
            raise BlockrigError(codes.TEXTURE_TOO_LARGE(template, args=args))

        self._write_uvs(unwrap_input, layout)
        self._show_image(new_image(self._name, layout.picture))
        for rest_mesh, _ in self._cubes:
            if _awaits_unwrap(rest_mesh.obj):
                settings.of_object(rest_mesh.obj).property_unset("awaits_unwrap")
        if self._armature:
            stored = settings.of_model(self._armature)
            height, width = layout.picture.shape[:2]
            # An image with several pixels to a texel does not tell the texture size, so the setting has to.
            if any(stored.texture_size) or (width, height) != layout.texture_size:
                stored.texture_size = layout.texture_size
        return layout.texture_size

    def _is_new_cube(self, rest_mesh: RestMesh) -> bool:
        """Return whether Add Cube made the mesh, and it has neither been moved on the texture nor given a colour."""
        uvs = rest_mesh.part.mesh.uvs
        if not _awaits_unwrap(rest_mesh.obj) or uvs is None or not len(uvs):
            return False
        if np.abs(uv.to_texels(uvs, self._old_size).min(axis=0)).max() > uv.TEXEL_TOLERANCE:
            return False
        return all(material is None or self._image_of(material) for material in self._polygon_materials[rest_mesh])

    def _sort_faces(self, rest_meshes: list[RestMesh], selected: list[Object], findings: list[Finding]) -> None:
        """Fill `_cubes` and `_kept_polygons`."""
        selected_data = {obj.data for obj in selected}
        found = cuboids_of(
            [rest_mesh for rest_mesh in rest_meshes if rest_mesh.data in selected_data and not rest_mesh.part.poly_mesh]
        )
        for rest_mesh in rest_meshes:
            cuboids, other_polygons = found.get(rest_mesh, ([], []))
            if other_polygons:
                findings.append(skipped_faces_finding(rest_mesh.obj, len(other_polygons)))
            self._cubes += [(rest_mesh, cuboid) for cuboid in cuboids]
            laid_out = {polygon for cuboid in cuboids for polygon in cuboid.polygons}
            materials = self._polygon_materials[rest_mesh]
            if rest_mesh.part.mesh.uvs is not None and len(laid_out) < len(materials):
                self._kept_polygons[rest_mesh] = [
                    polygon
                    for polygon, material in enumerate(materials)
                    if polygon not in laid_out and self._image_of(material) in (None, self._main_image)
                ]

    def _image_of(self, material: Material | None) -> Image | None:
        """Return the image that gives a material its colour, or None if it has none."""
        if material and material not in self._images:
            node = textures.image_node_of(material)
            self._images[material] = node.image if node else None
        return self._images[material]

    def _picture_of(self, image: Image) -> Floats:
        """Return the pixels of an image, of shape (height, width, 4). Each image is read only once."""
        if image not in self._pictures:
            if not all(size_of(image)):
                template = 'The image "{image}" cannot be loaded, so Unwrap cannot move its paint to the new texture.'
                raise BlockrigError(codes.PAINT_UNREADABLE(template, args={"image": image.name}))
            self._pictures[image] = read_pixels(image)
        return self._pictures[image]

    def _pictures_by_side(self, unwrap_input: UnwrapInput) -> list[dict[int, Floats]]:
        """Return for each cube the pixels of the image that each side shows. A side without paint has no entry."""
        pictures = []
        rows = zip(self._cubes, unwrap_input.polygons.tolist(), unwrap_input.has_side.tolist(), strict=True)
        for cube, ((rest_mesh, _), side_polygons, has_side) in enumerate(rows):
            by_side: dict[int, Floats] = {}
            pictures.append(by_side)
            if rest_mesh.part.mesh.uvs is None:
                continue
            materials = self._polygon_materials[rest_mesh]
            for side, polygon in enumerate(side_polygons):
                image = self._image_of(materials[polygon]) if has_side[side] else None
                if not image:
                    continue
                picture = self._picture_of(image)
                # A new cube lies on whatever is in the corner of the texture, and must not take its gaps along.
                if rest_mesh in self._new_cubes and _is_unpainted(
                    picture, unwrap_input.texels[cube, side] / self._old_size
                ):
                    continue
                by_side[side] = picture
        return pictures

    def _kept_areas(self) -> Iterator[atlas_packer.Rectangle]:
        """Yield the rectangle of whole texels around each polygon that keeps its place on the texture."""
        for rest_mesh, polygons in self._kept_polygons.items():
            mesh = rest_mesh.part.mesh
            assert mesh.uvs is not None
            texels = uv.to_texels(mesh.uvs, self._old_size)
            for polygon in polygons:
                corner_texels = texels[mesh.corners_of(polygon)]
                low = np.floor(corner_texels.min(axis=0) + uv.TEXEL_TOLERANCE)
                high = np.ceil(corner_texels.max(axis=0) - uv.TEXEL_TOLERANCE)
                area = np.clip([*low, *(high - low)], -_FARTHEST_TEXEL, _FARTHEST_TEXEL)
                left, top, width, height = area.astype(int).tolist()
                if width > 0 and height > 0:
                    yield left, top, width, height

    def _write_uvs(self, unwrap_input: UnwrapInput, layout: unwrapping.Layout) -> None:
        new_uvs = {}
        for rest_mesh in {*self._kept_polygons, *(rest_mesh for rest_mesh, _ in self._cubes)}:
            mesh = rest_mesh.part.mesh
            uvs = np.zeros((len(mesh.corners), 2)) if mesh.uvs is None else mesh.uvs.copy()
            kept_polygons = self._kept_polygons.get(rest_mesh, ())
            kept_corners = [corner for polygon in kept_polygons for corner in mesh.corners_of(polygon)]
            if kept_corners:
                # If the texture has grown, the same texels have other UVs.
                texels = uv.to_texels(uvs[kept_corners], self._old_size)
                uvs[kept_corners] = uv.to_blender(texels, layout.texture_size)
            new_uvs[rest_mesh] = uvs
        for index, corners, corner_uvs in unwrap_input.new_uvs(layout.rectangles, layout.texture_size):
            rest_mesh, _ = self._cubes[index]
            new_uvs[rest_mesh][corners] = corner_uvs
        for rest_mesh, uvs in new_uvs.items():
            rest_mesh.write_uvs(uvs)

    def _show_image(self, image: Image) -> None:
        """Give new materials that show `image` to the polygons that were laid out or showed the main image."""
        for old_image in self._pictures:
            # Blender drops an unused image on saving, so keep one whose paint is in no file of its own.
            if not old_image.filepath or old_image.is_dirty or old_image.packed_file:
                old_image.use_fake_user = True

        laid_out = defaultdict(set)
        for rest_mesh, cuboid in self._cubes:
            laid_out[rest_mesh].update(cuboid.polygons)
        replacements: dict[Material | None, Material] = {}
        for rest_mesh, materials in self._polygon_materials.items():
            kept_polygons = self._kept_polygons.get(rest_mesh, ())
            changing = laid_out[rest_mesh] | {
                polygon for polygon in kept_polygons if self._image_of(materials[polygon])
            }
            if not changing:
                continue
            new_materials = list(materials)
            for polygon in sorted(changing):
                old_material = materials[polygon]
                if old_material not in replacements:
                    self._add_replacement(old_material, image, replacements)
                new_materials[polygon] = replacements[old_material]
            _set_materials(rest_mesh, new_materials)

    def _add_replacement(
        self, material: Material | None, image: Image, replacements: dict[Material | None, Material]
    ) -> None:
        """Put the material that takes the place of `material` into `replacements`.

        A textured material is copied. All others share one new material, which is stored under None.
        """
        if material:
            # The old material stays in the file, for the user to delete.
            material.use_fake_user = True
        if material and self._image_of(material):
            replacements[material] = copy_with_image(material, image)
            return
        if None not in replacements:
            replacements[None] = pixel_material(self._name, image)
        replacements[material] = replacements[None]


def _awaits_unwrap(obj: Object) -> bool:
    # Most objects have no stored settings, and reading the defaults from Blender is slow.
    return obj.is_property_set("blockrig", ghost=False) and bool(settings.of_object(obj).awaits_unwrap)


def _is_unpainted(picture: Floats, corners: Floats) -> bool:
    """Return whether a face shows only clear pixels and templates. `corners` are as for `face_pixels.read_face`."""
    width, height = (
        np.clip(np.ptp(corners, axis=0) * picture.shape[1::-1], 1, unwrapping.LARGEST_PICTURE).round().astype(int)
    )
    shown = face_pixels.read_face(picture, corners, width, height)
    return face_pixels.is_template(shown[shown[..., 3] > 0])


def _copy_meshes_used_elsewhere(objects: list[Object]) -> None:
    """Give `objects` a copy of each mesh that some other object also uses, so that the other one keeps its UVs."""
    users_by_mesh = defaultdict(list)
    for obj in objects:
        users_by_mesh[obj.data].append(obj)
    for mesh, users in users_by_mesh.items():
        if mesh and not mesh.library and mesh.users - mesh.use_fake_user > len(users):
            copy = mesh.copy()
            for obj in users:
                obj.data = copy


def _one_for_each_mesh(rest_meshes: list[RestMesh]) -> list[RestMesh]:
    """Return only the first of the objects that share a mesh, since they share its UVs too."""
    # Going backwards and forwards again lets the first object win, and puts it in the place of the last.
    by_data: dict[bpy.types.Mesh, RestMesh] = {rest_mesh.data: rest_mesh for rest_mesh in reversed(rest_meshes)}
    return list(reversed(by_data.values()))


def _materials_by_polygon(rest_mesh: RestMesh) -> list[Material | None]:
    materials = [slot.material for slot in rest_mesh.obj.material_slots] or [None]
    if len(materials) == 1:
        polygon_count = len(rest_mesh.part.mesh.starts) - 1
        return materials * polygon_count
    indices = meshes.read_ints(rest_mesh.data.polygons, "material_index").tolist()
    return [materials[min(index, len(materials) - 1)] for index in indices]


def _set_materials(rest_mesh: RestMesh, by_polygon: list[Material | None]) -> None:
    """Give each polygon its material, with one slot for each material that can be seen."""
    data = rest_mesh.data
    had_slots = bool(data.materials)
    materials = list(dict.fromkeys(by_polygon))
    if len(materials) > 1:
        has_area = meshes.read_floats(data.polygons, "area", 1)[:, 0] > 0
        materials = list(dict.fromkeys(itertools.compress(by_polygon, has_area)))
    # Each change to a mesh's slots makes Blender visit every object, so the existing slots are reused if possible.
    if len(data.materials) > len(materials):
        data.materials.clear()
    for index, material in enumerate(materials):
        if index < len(data.materials):
            data.materials[index] = material
        else:
            data.materials.append(material)
    if had_slots or len(materials) > 1:
        indices = [materials.index(material) if material in materials else 0 for material in by_polygon]
        data.polygons.foreach_set("material_index", indices)
        for slot in rest_mesh.obj.material_slots:
            slot.link = "DATA"
