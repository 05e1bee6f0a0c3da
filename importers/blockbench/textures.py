"""Builds the images and the materials of a project."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import PureWindowsPath

import bpy
from bpy.types import Image, Material, Object

from ...core.formats.bedrock.entity.imported import paint_digest
from ...core.formats.blockbench.read.textures import ProjectTexture
from ...core.model.look import Look
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...scene import settings
from ...scene.build import materials
from ...scene.paint.images import read_pixels, size_of

_EMISSIVE = "emissive"


def build_materials(
    armature: Object, textures: list[ProjectTexture], used: Collection[int | None], report: Report
) -> dict[int | None, Material | None]:
    """Load every texture, and return a material for each index that is `used`."""
    stored = settings.of_model(armature)
    by_index: dict[int | None, Material | None] = {None: None}
    for index, texture in enumerate(textures):
        entry = stored.project_textures.add()
        entry.name, entry.image = texture.uuid, _image_of(texture)
        look = Look.ALPHA_TEST
        if texture.file:
            pixels = read_pixels(entry.image)
            entry.paint_digest = paint_digest(pixels)
            look = Look.BLEND if ((pixels[..., 3] > 0) & (pixels[..., 3] < 1)).any() else look
        if texture.node["render_mode"].value == _EMISSIVE:
            look = Look.EMISSIVE_ALPHA_TEST
        if index in used:
            by_index[index] = materials.game_material(entry.image.name, entry.image, look)
        if index in used and texture.frames > 1:
            template = 'The texture "{name}" has {count} frames. Blender shows the first, and so will a Bedrock pack.'
            report.add(
                texture.node.finding(template, codes.KEPT_UNSEEN, args={"name": texture.name, "count": texture.frames})
            )
    if {textures[index].node["render_mode"].value for index in used if index is not None} == {_EMISSIVE}:
        stored.material = "entity_emissive_alpha"
    return by_index


def _image_of(texture: ProjectTexture) -> Image:
    name = PureWindowsPath(texture.name.replace("\0", "")).name.removesuffix(".png") or "texture"
    if texture.file is None:
        # An image whose file is missing can be found with File > External Data.
        image = bpy.data.images.new(name, 1, 1, alpha=True)
        image.source, image.filepath_raw, image.use_fake_user = "FILE", f"//{name}.png", True
        return image
    loaded = None
    with suppress(RuntimeError):
        loaded = materials.load_packed_image(texture.file)
    if loaded is None or not all(size_of(loaded)):
        template = 'Blender cannot read the image of the texture "{name}".'
        remedy = "In Blockbench, load it again from a PNG file, and save the project."
        raise BlockrigError(texture.node.finding(template, args={"name": texture.name}, remedy=remedy))
    loaded.name, loaded.filepath_raw = name, f"//{name}{texture.file.path.suffix}"
    return loaded
