"""The texture files of a pack, and the icon that is drawn with them."""

import numpy as np

from ...core.files.pack_writer import PackWriter
from ...core.formats.bedrock.geometry.texels import template_texture, used_pixels
from ...core.formats.bedrock.geometry.triangles import TriangleModel
from ...core.formats.bedrock.geometry.write import material_instances
from ...core.linalg.arrays import Floats
from ...core.render import png, rasterizer
from ...core.report import codes
from ...core.report.findings import Report
from .converted import ConvertedModel, PackTexture

_ICON_HEADING = 35
"""How many degrees from the front an icon shows the model."""


def put_texture(model: ConvertedModel, texture: PackTexture, path: str, folder: PackWriter, report: Report) -> None:
    """Put a texture into the pack at `path`, which has no extension."""
    name, image = f"{path}.png", texture.image
    if image is None:
        template = (
            '"{armature}" has no image for "{file}", so the game will show a template with a colour for each side.'
        )
        armature = model.model.armature
        report.add(codes.TEMPLATE_TEXTURE(template, args={"armature": armature, "file": name}, object=armature))
    if not folder.root:
        return
    if image and image.pixels is None:
        # An image that has gone missing is no reason to lose the pack's copy of it.
        folder.put_if_absent(name, lambda: png.encode_png(_pixels_of(model, texture)))
    elif image and image.saved_png:
        folder.put_picture(name, image.saved_png)
    else:
        folder.put_picture(name, png.encode_png(_pixels_of(model, texture)))


def alphas_in_use(model: ConvertedModel) -> Floats:
    """Return the alpha of each pixel that some cube shows. The empty parts of a layout make no model see-through."""
    alphas = []
    for texture in model.textures:
        pixels = _pixels_of(model, texture)
        height, width = pixels.shape[:2]
        alphas.append(pixels[used_pixels(model.read_back, width, height), 3])
    return np.concatenate(alphas)


def icon(model: ConvertedModel, size: int) -> bytes:
    """Return a square PNG of the model at rest, `size` pixels wide."""
    triangle_model = TriangleModel(model.read_back)
    instances = material_instances(model.model)
    texture_of_triangle = np.zeros(len(triangle_model.uvs), dtype=int)
    for index, texture in enumerate(model.textures):
        own_instances = [instances.get(material, "") for material in texture.materials]
        texture_of_triangle[np.isin(triangle_model.materials, own_instances)] = index

    triangles = triangle_model.triangles()
    surfaces = []
    for index, texture in enumerate(model.textures):
        own = texture_of_triangle == index
        surfaces.append(
            rasterizer.TexturedTriangles(triangles[own], triangle_model.uvs[own], _pixels_of(model, texture))
        )
    return png.encode_png(rasterizer.draw_icon(rasterizer.View(surfaces, _ICON_HEADING), size))


def _pixels_of(model: ConvertedModel, texture: PackTexture) -> Floats:
    if texture.image and texture.image.pixels is not None:
        return texture.image.pixels
    return template_texture(model.read_back)
