"""Decides which textures a project gets, and which of them each face shows."""

import base64
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.cubes import uv
from ...core.files.json_read import Json
from ...core.formats.bedrock.entity.imported import paint_digest
from ...core.formats.blockbench.identity import uuid_for
from ...core.formats.blockbench.model_formats import Texturing
from ...core.formats.blockbench.read.textures import ProjectTexture
from ...core.formats.blockbench.write.items import SOURCE_DIGEST, Item, Kind
from ...core.linalg.arrays import floats
from ...core.model.model import Model, Part
from ...core.model.shading import UNPAINTED
from ...core.render import png
from ...core.report import codes
from ...core.report.findings import Report
from ...core.report.templates import listed
from ...scene.bake.paint import Painter
from ...scene.bedrock.origin import packed_bytes
from ...scene.paint.images import read_image
from ...scene.rig import Rig
from ..paint import report_sources
from .converted import Converted

Size = tuple[float, float]
_CARRIED_FIELDS = (
    "render_mode",
    "render_sides",
    "particle",
    "frame_time",
    "frame_order_type",
    "frame_order",
    "frame_interpolate",
    "fps",
)


@dataclass(frozen=True)
class PaintedModel:
    """A model with the UVs to write."""

    model: Model
    """Its UVs are scaled, so that in texels of the model's texture size, each face has those of its own texture."""
    unscaled: dict[Part, Part]
    """Each of its parts with the UVs that Blender has, unless the part was baked."""
    textures: dict[Part, dict[str, str]]
    """For each of its parts, the UUID of each material's texture."""

    def texture_of(self, part: Part, polygon: int) -> str | None:
        """Return the UUID of the texture of one polygon, if it has one."""
        return self.textures[part].get(part.material_of(polygon))


def paint(model: Model, rig: Rig, result: Converted, report: Report) -> PaintedModel:
    """Add the textures and the resolution to the result. Imported images stay, and only other materials are baked."""
    textures = _Textures(rig, result, report)
    by_part = {part: own for part in model.parts if (own := textures.imported_on(part)) is not None}
    is_mixed = len(by_part) < len(model.parts) or len({uuid for own in by_part.values() for uuid in own.values()}) > 1
    if textures.is_one and is_mixed:
        by_part = {}
    painted = {part: part for part in by_part}
    if others := [part for part in model.parts if part not in by_part]:
        new_parts, by_material = textures.add_for(others, model.texture_size)
        painted |= dict(zip(others, new_parts, strict=True))
        by_part |= dict.fromkeys(others, by_material)

    uses = Counter(uuid for own in by_part.values() for uuid in set(own.values()))
    result.shown_texture = max(textures.sizes, key=lambda uuid: uses[uuid], default="")
    resolution = textures.sizes.get(result.shown_texture, model.texture_size)
    if result.original and not (textures.is_one and others):
        resolution = result.original.header.resolution
    if result.original and resolution == result.original.header.resolution:
        result.changes["resolution"] = Item(Kind.ROOT_FIELD, {})
    result.items["resolution"] = Item(
        Kind.ROOT_FIELD, {"width": _number(resolution[0]), "height": _number(resolution[1])}
    )
    if textures.is_one and result.shown_texture:
        # Such a project shows its first texture, and measures its UVs in the resolution.
        result.items = {result.shown_texture: result.items[result.shown_texture]} | result.items

    unscaled, by_scaled = {}, {}
    for part in model.parts:
        sizes = {material: textures.sizes[uuid] for material, uuid in by_part[part].items()}
        scaled = _scaled(painted[part], sizes, resolution, model.texture_size)
        unscaled[scaled], by_scaled[scaled] = painted[part], by_part[part]
    return PaintedModel(replace(model, parts=tuple(unscaled)), unscaled, by_scaled)


class _Textures:
    """The textures of one result. Making this adds those that were imported."""

    def __init__(self, rig: Rig, result: Converted, report: Report) -> None:
        self._rig, self._result, self._report = rig, result, report
        self._rules = result.header.format
        if result.original and result.original.header.format.nearest is result.format:
            self._rules = result.original.header.format
        self.is_one = self._rules.texturing is Texturing.DEFAULT
        """Whether all faces must show one texture."""
        self.sizes: dict[str, Size] = {}
        """What the UVs of each texture are measured in, by its UUID."""
        self._by_image: dict[int, str] = {}
        self._by_image_name: dict[str, str] = {}
        for texture in result.original.textures if result.original else ():
            self._add_imported(texture)

    def imported_on(self, part: Part) -> dict[str, str] | None:
        """Return the UUID of each material's texture, or None unless each shows an imported image as it is."""
        shadings = [each for each in part.used_shadings() if each is not UNPAINTED]
        if self._result.original and all(
            each.is_straight and each.images[0].image_id in self._by_image for each in shadings
        ):
            return {each.name: self._by_image[each.images[0].image_id] for each in shadings}
        return None

    def add_for(self, parts: list[Part], texture_size: tuple[int, int]) -> tuple[Sequence[Part], dict[str, str]]:
        """Add the textures that some parts need. Return the parts with their UVs, and each material's texture."""
        result = self._result
        painter = Painter(self._rig, parts, self._report, with_cubes=True)
        painted = painter.one_texture(texture_size) if self.is_one else painter.each_image()
        report_sources([texture.image for texture in painted.textures], self._report)
        by_material: dict[str, str] = {}
        for image, materials in painted.textures:
            if image is None or image.pixels is None:
                continue
            is_as_it_is = not image.layout and [source.name for source in image.sources] == [image.name]
            uuid = self._by_image_name.get(image.name, "") if is_as_it_is else ""
            if not uuid:
                size: Size = (image.pixels.shape[1], image.pixels.shape[0])
                if result.original and not (self.is_one or self._rules.has_uv_sizes):
                    size = result.original.header.resolution
                elif not (self.sizes or image.layout):
                    size = texture_size
                uuid = uuid_for(result.name, "texture", image.name)
                content = image.saved_png or png.encode_png(image.pixels)
                item = texture_item(image.name, content, size, len(self.sizes))
                result.items[uuid], self.sizes[uuid] = replace(item, fields=item.fields | self._shared_look()), size
                if self.is_one:
                    self._report_other_layout(uuid)
            # Faces without a material are on the first texture.
            by_material = {"": uuid} | by_material | dict.fromkeys(materials, uuid)
        return painted.parts, by_material

    def _shared_look(self) -> Json:
        """Return how all the imported textures that faces showed are drawn, which a repainted one goes on with."""
        project = self._result.original
        used = {index for shape in project.shapes for index in shape.textures} if project else set()
        nodes = [each.node for index, each in enumerate(project.textures) if index in used] if project else []
        values = {name: {node[name].text("") for node in nodes} for name in ("render_mode", "render_sides")}
        return {name: min(own) for name, own in values.items() if len(own) == 1 and all(own)}

    def _report_other_layout(self, uuid: str) -> None:
        if others := [each.name for each in self._result.original.textures] if self._result.original else []:
            template = "The model has a new texture. These stay in the project, but may no longer fit its UVs: {names}."
            self._result.if_written(uuid, [codes.KEPT_UNSEEN(template, args={"names": listed(others)})])

    def _add_imported(self, texture: ProjectTexture) -> None:
        result, uuid = self._result, texture.uuid
        entry = self._rig.stored.project_textures.get(uuid)
        image = read_image(entry.image, ()) if entry and entry.image else None
        if image:
            self.sizes[uuid] = texture.uv_size
            self._by_image[entry.image.session_uid] = self._by_image_name[image.name] = uuid
        if image is None or image.pixels is None:
            # A texture is never removed, because elements that are not exported may still show it.
            result.passed_over.add(uuid)
            result.items |= {uuid: Item(Kind.TEXTURE, texture.node.without((SOURCE_DIGEST,)))} if image else {}
            report_sources([image], self._report)
            return
        is_repainted = paint_digest(image.pixels) != entry.paint_digest
        packed = None if is_repainted else packed_bytes(entry.image)
        content = packed if packed and png.size_of(packed) else image.saved_png or png.encode_png(image.pixels)
        size = texture.uv_size[0], texture.uv_size[1] / texture.frames
        item = texture_item(texture.name, content, size, len(self.sizes) - 1)
        carried = {name: texture.node[name].value for name in _CARRIED_FIELDS if texture.node[name]}
        result.items[uuid] = replace(item, fields=item.fields | carried)
        result.changes[uuid] = Item(
            Kind.TEXTURE, _image_fields(content) | ({SOURCE_DIGEST: None} if is_repainted else {})
        )


def texture_item(name: str, content: bytes, size: Size, number: int) -> Item:
    """Return a texture with this PNG file, whose UVs are measured in `size`."""
    fields = {
        "name": name if name.lower().endswith(".png") else f"{name}.png",
        "id": str(number),
        **_image_fields(content),
    }
    return Item(
        Kind.TEXTURE,
        fields | {"uv_width": _number(size[0]), "uv_height": _number(size[1]), "internal": True, "saved": False},
    )


def _number(value: float) -> float:
    return int(value) if value == int(value) else value


def _image_fields(content: bytes) -> Json:
    width, height = png.size_of(content) or (0, 0)
    return {"width": width, "height": height, "source": f"data:image/png;base64,{base64.b64encode(content).decode()}"}


def _scaled(part: Part, sizes: dict[str, Size], untextured: Size, common: tuple[int, int]) -> Part:
    """Return a part whose UVs, in texels of `common`, are in those of the `sizes` of its materials."""
    mesh = part.mesh
    polygons = range(len(mesh.starts) - 1 if part.material_slots is not None else 1)
    own = [sizes.get(part.material_of(polygon), untextured) for polygon in polygons]
    if mesh.uvs is None or set(own) == {common}:
        return part
    factors = floats(own[0]) if len(own) == 1 else np.repeat(floats(own), np.diff(mesh.starts), axis=0)
    return replace(part, mesh=replace(mesh, uvs=uv.to_blender(uv.to_texels(mesh.uvs, (1, 1)) * factors, common)))
