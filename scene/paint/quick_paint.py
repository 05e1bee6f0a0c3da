"""Quick Paint fills the texels of cubes with a pattern."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np
from bpy.types import Image, Object

from ...core.cubes import uv
from ...core.cubes.patterns import Recipe, colours_at
from ...core.cubes.unwrapping.unwrap import UnwrapOptions
from ...core.linalg.arrays import PIXELS_PER_BLOCK, Floats, Ints, floats
from ...core.report import codes
from ...core.report.findings import BlockrigError, Finding
from .. import settings
from ..armatures import armature_of
from ..build.materials import new_image, pixel_material
from ..read import textures
from ..tools import unwrap
from ..tools.selection import RestMesh, cuboids_of, model_meshes, read_rest_meshes, skipped_faces_finding
from .images import read_pixels, size_of, write_pixels
from .sheet import Sheet, read_uvs

_BLANK = (0.8, 0.8, 0.8, 1)


def ensure_texture(objects: Sequence[Object], keep_materials: bool = False) -> list[Finding]:
    """Unwrap those of the cubes that have no image to paint on, or no texels of their own. Return the findings.

    With `keep_materials`, a cube whose material gives it a colour without an image is left as it is.
    """
    for armature in filter(None, {armature_of(obj) for obj in objects}):
        _texture_as_laid_out(armature)
    bare = [obj for obj in objects if not textures.images_of([obj]) or settings.of_object(obj).awaits_unwrap]
    if keep_materials:
        bare = [obj for obj in bare if textures.images_of([obj]) or not obj.active_material]
    return unwrap.unwrap(bare, UnwrapOptions())[1]


def _texture_as_laid_out(armature: Object) -> None:
    """Give a geometry that was imported without its texture a blank one. Its UVs stay, since a pack relies on them."""
    meshes = model_meshes(armature)
    if not all(settings.of_model(armature).texture_size) or any(obj.material_slots or obj.library for obj in meshes):
        return
    is_used = Sheet(armature, None).used_texels(without=armature)
    material = pixel_material(armature.name, new_image(armature.name, is_used[..., None] * floats(_BLANK)))
    for data in {obj.data for obj in meshes if read_uvs(obj) is not None}:
        data.materials.append(material)  # type: ignore[union-attr]


def quick_paint(objects: Sequence[Object], recipe: Recipe) -> list[Finding]:
    """Paint every face of the cubes in `objects`, and store the recipe on them. Return the findings."""
    findings = ensure_texture(objects)
    faces: dict[Image, list[tuple[Ints, Floats]]] = defaultdict(list)
    for rest_mesh, (cuboids, other_polygons) in cuboids_of(read_rest_meshes(objects, findings)).items():
        if other_polygons:
            findings.append(skipped_faces_finding(rest_mesh.obj, len(other_polygons)))
        polygons = [polygon for cuboid in cuboids for polygon in cuboid.polygons]
        for image, pixels, places in _pixels_of(rest_mesh, polygons):
            faces[image].append((pixels, places))
    if not faces:
        return findings

    colours = colours_at(recipe, np.concatenate([places for found in faces.values() for _, places in found]))
    for image, found in faces.items():
        columns, rows = np.concatenate([pixels for pixels, _ in found]).T
        own, colours = np.split(colours, [len(rows)])
        picture = read_pixels(image)
        picture[rows, columns] = np.column_stack([own, np.ones(len(own))])
        write_pixels(image, picture)
    for obj in objects:
        if not obj.library:
            settings.of_object(obj).paint_recipe = settings.json_to_store(asdict(recipe))
    return findings


def _pixels_of(rest_mesh: RestMesh, polygons: list[int]) -> Iterator[tuple[Image, Ints, Floats]]:
    """Yield each polygon's image, the column and the row of each pixel that it shows, and their places in the model."""
    mesh = rest_mesh.part.mesh
    images = [textures.image_of(slot.material) for slot in rest_mesh.obj.material_slots] or [None]
    for polygon in polygons:
        image = images[min(rest_mesh.data.polygons[polygon].material_index, len(images) - 1)]
        if image is None or mesh.uvs is None:
            continue
        size = size_of(image)
        if image.library or not all(size):
            template = 'The image "{image}" cannot be painted, because it is missing or is linked from another file.'
            remedy = "Find its file with File > External Data, or make it local."
            raise BlockrigError(codes.PAINT_UNREADABLE(template, args={"image": image.name}, remedy=remedy))
        corners = mesh.corners_of(polygon)
        points = uv.to_texels(mesh.uvs[corners], size)
        low = np.floor(points.min(axis=0) + uv.TEXEL_TOLERANCE).clip(0, size)
        high = np.ceil(points.max(axis=0) - uv.TEXEL_TOLERANCE).clip(0, size)
        if (high > low).all():
            pixels = np.indices((high - low).astype(int)).reshape(2, -1).T + low
            positions = mesh.positions[mesh.corners[corners]] * PIXELS_PER_BLOCK
            to_model = np.linalg.lstsq(np.column_stack([points, np.ones(len(points))]), positions, rcond=None)[0]
            yield image, pixels.astype(int), (pixels + 0.5) @ to_model[:2] + to_model[2]
