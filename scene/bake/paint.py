"""Decides which textures an export ships for some parts: their images as they are, or baked ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.atlas import in_place
from ...core.atlas.canvas import canvas_for
from ...core.atlas.density import snapped, texel_coordinates
from ...core.atlas.faces import Charts, Faces, find_charts
from ...core.atlas.layout import LARGEST_ATLAS, Layout, Size, existing_layout, lay_out
from ...core.cubes.uv import to_blender, to_texels
from ...core.linalg.arrays import Flags, Floats
from ...core.model.model import Part
from ...core.model.shading import UNPAINTED, AlphaUse, Shading
from ...core.model.texture_image import TextureImage
from ...core.report.findings import Report
from ..armatures import scene_of
from ..paint import images
from ..rig import Rig
from . import cycles, findings
from .usage import Usage

_NO_MATERIAL_NAME = "no material"
_MOST_REFINEMENT = 16


class Texture(NamedTuple):
    """One texture to ship."""

    image: TextureImage | None
    """Its paint, or None if there is nothing to paint it with."""
    materials: list[str]
    """The names of the materials whose faces show it."""


@dataclass(frozen=True)
class Painted:
    """Some parts, with the UVs that fit their textures."""

    parts: Sequence[Part]
    textures: list[Texture]
    """There is at least one, and the most used is first."""
    atlas_size: Size | None = None
    """The size of the texture, if all UVs were moved onto one atlas."""


class Painter:
    """Makes the textures for some parts of one model. Each method serves one kind of format."""

    def __init__(self, rig: Rig, parts: Sequence[Part], report: Report, with_cubes: bool) -> None:
        """With `with_cubes`, the parts that are no poly meshes will be written as cubes."""
        self._armature = rig.armature
        self._digester = rig.digester
        self._parts = parts
        self._report = report
        self._with_cubes = with_cubes
        self._usage = Usage(parts)

    def one_texture(self, texture_size: Size | None = None) -> Painted:
        """Return one texture for all the parts: their only image, or else an atlas.

        `texture_size` is that of the template which the parts would get without materials. Plain colours keep to its
        layout if they can, so that paint which was put on the template still fits.
        """
        usage = self._usage
        if usage.is_unpainted:
            return self.as_they_are(apart=False)
        # A forgotten material is no reason to give up the user's own image and UVs.
        if len(usage.image_ids) == 1 and set(usage.needing_bake) <= {UNPAINTED}:
            if usage.needing_bake:
                self._report.add(*findings.faces_on_the_image(self._parts))
            return self.as_they_are(apart=False)
        faces, charts = self._faces, self._charts
        everything = np.ones(len(charts.is_side), dtype=bool)
        kept = existing_layout(faces, charts, texture_size) if texture_size and not usage.image_ids else None
        try:
            layout = kept or self._laid_out(self._coordinates, everything)
            pixels = self._baked(layout, everything)
        except cycles.CannotBakeError as error:
            return self._after_failure(error, apart=False)
        if kept:
            return Painted(self._parts, [self._baked_texture(pixels, usage.shadings)])
        texture = self._baked_texture(pixels, usage.shadings, layout=layout.checksum(everything))
        return Painted(faces.with_uvs(to_blender(layout.texels, layout.size)), [texture], layout.size)

    def texture_for_each_material(self) -> Painted:
        """Return each image that is read straight, and a square atlas for each material that needs one."""
        usage = self._usage
        if usage.is_unpainted or not usage.needing_bake:
            return self.as_they_are(apart=True)
        faces, charts = self._faces, self._charts
        # A side of a cube gets the texture of its first polygon, so a side with several materials is baked there.
        numbers = faces.shading_of_polygon
        owners = numbers[charts.polygons.first_members]
        mixed = owners[charts.polygons.of_member[numbers != owners[charts.polygons.of_member]]]
        needing = {*usage.needing_bake, *(faces.shadings[number] for number in mixed)}
        uvs = faces.uvs.copy()
        baked = {}
        try:
            for number in np.unique(owners).tolist():
                if faces.shadings[number] in needing:
                    chosen = owners == number
                    layout = self._laid_out(self._coordinates, chosen, square=True)
                    baked[faces.shadings[number]] = self._baked(layout, chosen), layout.checksum(chosen)
                    corners = chosen[charts.corners.of_member]
                    uvs[corners] = to_blender(layout.texels[corners], layout.size)
        except cycles.CannotBakeError as error:
            return self._after_failure(error, apart=True)

        textures = []
        for group in usage.grouped(lambda shading: shading if shading in needing else shading.images[0].image_id):
            if group[0] in baked:
                pixels, checksum = baked[group[0]]
                textures.append(self._baked_texture(pixels, group, layout=checksum))
            elif group[0] not in needing:
                textures.append(self._straight_texture(group))
        return Painted([_with_every_slot_named(part) for part in faces.with_uvs(uvs)], textures)

    def each_image(self) -> Painted:
        """Return the images as they are if every material reads one straight, and otherwise one baked texture."""
        return self.one_texture() if self._usage.needing_bake else self.as_they_are(apart=True)

    def textures_in_place(self, texture_size: Size, imported: Iterable[Any], has_one_texture: bool) -> Painted:
        """Return a texture for each image without moving any UV. A material that needs it is baked over its image.

        A material without an image goes onto the main one, or onto a clear texture of `texture_size`. The main one is
        the most used of the `imported` images, or else of all. `has_one_texture` says whether the game draws the model
        with only one.
        """
        usage = self._usage
        if usage.is_unpainted:
            return self.as_they_are(apart=False)
        imported_ids = {image.session_uid for image in imported if image}
        main_id = min(usage.image_ids, key=lambda image_id: image_id not in imported_ids, default=None)

        def image_under(shading: Shading) -> int | None:
            own_ids = [read.image_id for read in shading.images]
            return own_ids[0] if own_ids and main_id not in own_ids else main_id

        groups = sorted(usage.grouped(image_under), key=lambda group: image_under(group[0]) != main_id)
        image_ids = [image_under(group[0]) for group in groups]
        try:
            textures = [self._baked_over(*each, texture_size) for each in zip(image_ids, groups, strict=True)]
        except cycles.CannotBakeError as error:
            return self._after_failure(error, apart=False)
        if has_one_texture and len(textures) > 1:
            names = [self._images[image_id].name for image_id in image_ids if image_id]
            self._report.add(findings.images_kept_apart(self._armature.name, names))
        return Painted(self._parts, textures)

    def _baked_over(self, image_id: int | None, group: list[Shading], texture_size: Size) -> Texture:
        """Return an image, with those materials of `group` baked over it that do not read it straight."""
        pasted = [shading for shading in group if not shading.is_straight or shading in self._usage.lacking_inputs]
        base = self._straight_texture(group, image_id)
        # The game has drawn these UVs on this image all along, also where they leave it.
        if not pasted or (base.image and base.image.pixels is None):
            return base
        faces = self._faces
        picture = self._refined(base.image.pixels if base.image else None, pasted, texture_size)
        texels = snapped(to_texels(faces.uvs, (picture.shape[1], picture.shape[0])))
        is_drawn = in_place.drawn_polygons(faces)
        is_pasted = is_drawn & self._polygons_of(pasted)
        if not is_pasted.any():
            return base
        # Without cubes, the charts are the polygons.
        charts = find_charts(faces, with_cubes=False)
        layout = lay_out(faces, charts, texels, is_pasted)
        if layout is None or layout.is_reduced:
            raise cycles.CannotBakeError(f"The faces do not fit on {LARGEST_ATLAS} by {LARGEST_ATLAS} texels.")
        baked = cycles.bake(canvas_for(faces, charts, layout, is_pasted), self._frame, self._digester)
        # The game can keep a mask in the alpha, which the materials of an import then do not show.
        masked = [
            shading
            for shading in pasted
            if any(read.image_id == image_id for read in shading.images)
            and shading.alpha in (AlphaUse.OPAQUE, AlphaUse.CUT)
        ]
        for (left, top), (right, bottom) in layout.cells[is_pasted & self._polygons_of(masked)].tolist():
            baked[top:bottom, left:right, 3] = np.nan
        shifts = np.rint(layout.texels - texels)[faces.starts].astype(np.int64)
        is_kept = is_drawn & self._polygons_of(group) & ~is_pasted
        failed = in_place.paste_cells(picture, faces, texels, is_kept, baked, shifts, is_pasted)
        for part in np.unique(faces.part_of_polygon[failed]).tolist():
            self._report.add(findings.shared_texels(self._parts[part].name))
        return self._baked_texture(picture, group, base.image)

    def _refined(self, pixels: Floats | None, shadings: list[Shading], texture_size: Size) -> Floats:
        """Return a copy of the pixels, or a clear picture, enlarged to be as fine as the images of these shadings."""
        if pixels is None:
            pixels = np.zeros((texture_size[1], texture_size[0], 4), dtype=np.float32)
        height, width = pixels.shape[:2]
        finest = 1.0
        for read in (read for shading in shadings for read in shading.images):
            repeats = np.linalg.norm(read.matrix[:2, :2], axis=1)
            finest = max(finest, *(repeats * self._image_sizes[read.image_id] / (width, height)))
        factor = max(min(int(np.ceil(finest - 1e-3)), _MOST_REFINEMENT, LARGEST_ATLAS // max(width, height)), 1)
        return pixels.repeat(factor, axis=0).repeat(factor, axis=1)

    def as_they_are(self, apart: bool) -> Painted:
        """Return the parts unchanged, with their most used image or with each of their images."""
        usage = self._usage
        if apart and not usage.is_unpainted:
            groups = usage.grouped(lambda shading: shading.images[0].image_id if shading.images else None)
            return Painted(self._parts, [self._straight_texture(group) for group in groups])
        return Painted(self._parts, [self._straight_texture(usage.shadings, next(iter(usage.image_ids), None))])

    def _after_failure(self, error: cycles.CannotBakeError, apart: bool) -> Painted:
        self._report.add(findings.not_baked(self._armature.name, str(error)))
        return self.as_they_are(apart)

    def _straight_texture(self, group: list[Shading], image_id: int | None = None) -> Texture:
        """Return an image as it is. Without `image_id`, that is the first image of the first shading."""
        if image_id is None and group and group[0].images:
            image_id = group[0].images[0].image_id
        names = [shading.name for shading in group if shading is not UNPAINTED]
        if image_id is None:
            return Texture(None, names)
        ids = {shading.material_id for shading in group if shading.is_straight}
        materials = [material for material in bpy.data.materials if material.session_uid in ids]
        return Texture(images.read_image(self._images[image_id], materials), names)

    def _baked_texture(
        self, pixels: Floats, group: list[Shading], base: TextureImage | None = None, layout: str = ""
    ) -> Texture:
        """Return the texture for baked pixels, and report what they do not hold. `base` is what they were put over."""
        self._report.add(*findings.unbakeable(self._usage, group))
        sources = images.sources_of(self._images[read.image_id] for shading in group for read in shading.images)
        names = [shading.name or _NO_MATERIAL_NAME for shading in group]
        if base:
            return Texture(replace(base, pixels=pixels, saved_png=None, sources=sources), names)
        return Texture(TextureImage(self._armature.name, pixels, None, sources=sources, layout=layout), names)

    def _laid_out(self, coordinates: Floats, chosen: Flags, square: bool = False) -> Layout:
        layout = lay_out(self._faces, self._charts, coordinates, chosen, square)
        if layout is None:
            raise cycles.CannotBakeError(f"The faces do not fit on {LARGEST_ATLAS} by {LARGEST_ATLAS} texels.")
        if layout.is_reduced:
            self._report.add(findings.reduced(self._armature.name))
        return layout

    def _baked(self, layout: Layout, chosen: Flags) -> Floats:
        pixels = cycles.bake(canvas_for(self._faces, self._charts, layout, chosen), self._frame, self._digester)
        # Some versions of Blender also bake free texels that a polygon merely borders on.
        pixels[~layout.texels_in_cells(chosen)] = 0
        return pixels

    def _polygons_of(self, shadings: Iterable[Shading]) -> Flags:
        wanted = set(shadings)
        numbers = [number for number, shading in enumerate(self._faces.shadings) if shading in wanted]
        return np.isin(self._faces.shading_of_polygon, numbers)

    @property
    def _frame(self) -> int:
        return scene_of(self._armature).frame_start

    @cached_property
    def _faces(self) -> Faces:
        return Faces(self._parts)

    @cached_property
    def _charts(self) -> Charts:
        return find_charts(self._faces, self._with_cubes)

    @cached_property
    def _coordinates(self) -> Floats:
        return texel_coordinates(self._faces, self._charts, self._image_sizes)

    @cached_property
    def _images(self) -> dict[int, Any]:
        return {image.session_uid: image for image in bpy.data.images}

    @cached_property
    def _image_sizes(self) -> dict[int, Size]:
        return {image_id: _finest_size(self._images[image_id]) for image_id in self._usage.image_ids}


def _finest_size(image: Any) -> Size:
    """Return the width and height of an image, or the greatest of its UDIM tiles."""
    sizes = [images.size_of(image)]
    if image.source == "TILED":
        sizes += [tile.size[:] for tile in image.tiles]
    width, height = np.max(sizes, axis=0).tolist()
    return width, height


def _with_every_slot_named(part: Part) -> Part:
    """Return the part with a name for its lack of a material, by which a format can give those faces a texture."""
    if UNPAINTED not in part.used_shadings():
        return part
    return replace(part, materials=tuple(name or _NO_MATERIAL_NAME for name in part.materials or ("",)))
