"""The textures that a pack gets for a model of cubes."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from bpy.types import Image

from ...core.cubes import face_pixels
from ...core.files.pack_writer import PackWriter
from ...core.formats.bedrock.geometry.write import material_instances
from ...core.linalg.arrays import Floats
from ...core.render import png
from ...core.report import codes
from ...scene.read import textures
from .convert import ModelWriter


@dataclass
class Skin:
    writer: ModelWriter
    path: str
    """Without an extension, as a pack names it."""
    image: Image | None
    materials: list[str] = field(default_factory=list)

    @cached_property
    def picture(self) -> Floats:
        if self.image and all(textures.size_of(self.image)):
            return textures.read_picture(self.image)
        return face_pixels.template_for(self.writer.as_read)

    def alphas_in_use(self) -> Floats:
        """The empty corners of a layout do not make a model see-through."""
        height, width = self.picture.shape[:2]
        return np.asarray(self.picture[face_pixels.covered(self.writer.as_read, width, height), 3])

    def put(self, folder: PackWriter) -> None:
        name, armature = f"{self.path}.png", self.writer.model.armature
        if self.image is None:
            message = f'"{armature}" has no image for "{name}", so that is a template.'
            self.writer.job.report.add(codes.TEMPLATE_TEXTURE(message, object=armature))
        if self.image and not all(textures.size_of(self.image)):
            # An image that has gone missing is no reason to lose the pack's copy of it.
            folder.put_if_absent(name, lambda: png.encode_png(self.picture))
        elif folder.root:
            folder.put_picture(name, (self.image and textures.saved_png(self.image)) or png.encode_png(self.picture))


def skins_of(writer: ModelWriter, folder: str, by_material: bool) -> list[Skin]:
    """The most used first. Only a block can have one for each material."""
    used = Counter(name for part in writer.model.parts for name in part.materials if name)
    instances = material_instances(writer.model)
    skins: dict[Image | None, Skin] = {}
    for name, _ in used.most_common():
        if (image := textures.image_of_material(name)) or by_material:
            path = folder + writer.name + (f"_{instances[name]}" if skins else "")
            skins.setdefault(image, Skin(writer, path, image)).materials.append(name)
    return list(skins.values()) or [Skin(writer, folder + writer.name, None)]
