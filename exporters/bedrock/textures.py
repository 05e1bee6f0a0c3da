"""The texture files of a pack, and the icon that is drawn with them."""

import numpy as np

from ...core.files.pack_writer import PackWriter
from ...core.formats.bedrock.geometry.texels import template_texture
from ...core.formats.bedrock.geometry.triangles import TriangleModel
from ...core.formats.bedrock.geometry.write import material_instances
from ...core.linalg.arrays import Floats
from ...core.render import png, rasterizer
from ...core.report import codes
from ...core.report.findings import Report
from .. import pictures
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
    content = (image and image.saved_png) or png.encode_png(_pixels_of(model, texture))
    pictures.put_picture(folder, name, image, content, report)


def icon(model: ConvertedModel, size: int, turn: Floats | None = None) -> bytes:
    """Return a square PNG of the model at rest, `size` pixels wide.

    With `turn`, which has shape (3, 3), the model is turned so, and seen straight from the front.
    """
    triangle_model = TriangleModel(model.read_back)
    instances = material_instances(model.model)
    texture_of_triangle = np.zeros(len(triangle_model.uvs), dtype=int)
    for index, texture in enumerate(model.textures):
        own_instances = [instances.get(material, "") for material in texture.materials]
        texture_of_triangle[np.isin(triangle_model.materials, own_instances)] = index

    triangles = triangle_model.triangles()
    if turn is not None:
        triangles = triangles @ turn.T
    surfaces = []
    for index, texture in enumerate(model.textures):
        own = texture_of_triangle == index
        surfaces.append(
            rasterizer.TexturedTriangles(triangles[own], triangle_model.uvs[own], _pixels_of(model, texture))
        )
    view = rasterizer.View(surfaces, _ICON_HEADING) if turn is None else rasterizer.View(surfaces, 0, pitch=0)
    return png.encode_png(rasterizer.draw_icon(view, size))


def _pixels_of(model: ConvertedModel, texture: PackTexture) -> Floats:
    if texture.image and texture.image.pixels is not None:
        return texture.image.pixels
    return template_texture(model.read_back)
