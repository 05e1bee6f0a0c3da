"""Makes images, and materials that look like the game's."""

import tempfile
from pathlib import Path
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Image, Material

from ...core.files.file_tree import PackFile
from ...core.files.json_read import unreadable
from ...core.linalg.arrays import Floats
from ...core.model.look import Look
from ...core.render.png import size_fault
from .. import compat
from ..read import textures


def packed_image(file: PackFile) -> Image:
    """Blender loads only from disk, and the file may be inside an archive."""
    if fault := size_fault(content := file.read()):
        raise unreadable(file.path, f"The picture {fault}.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "texture").with_suffix(file.path.suffix)
        path.write_bytes(content)
        image = bpy.data.images.load(str(path))
        image.pack()
    image.name, image.filepath_raw = file.path.stem, f"//{file.path.name}"
    # The game keeps masks in the alpha channel, under colours that must not be lost.
    image.alpha_mode, image.use_fake_user = "CHANNEL_PACKED", True
    return image


def loaded_picture(file: PackFile) -> Floats | None:
    """None if it is no picture."""
    try:
        image = packed_image(file)
    except RuntimeError:
        return None
    try:
        return textures.read_picture(image) if all(textures.size_of(image)) else None
    finally:
        bpy.data.images.remove(image)


def new_image(name: str, pixels: Floats) -> Image:
    """`pixels` is rows from the top, columns, RGBA. The image is packed into the .blend."""
    height, width = pixels.shape[:2]
    image = bpy.data.images.new(name, width, height, alpha=True)
    buffer: Any = image.pixels
    buffer.foreach_set(pixels[::-1].astype(np.float32).ravel())
    image.pack()
    return image


def pixel_material(name: str, image: Image) -> Material:
    """Matte, with sharp texels and cut-out transparency."""
    material = bpy.data.materials.new(name)
    tree = compat.ensure_node_tree(material)
    shader: Any = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Roughness"].default_value = 1.0
    shader.inputs["Specular IOR Level"].default_value = 0.0
    texture: Any = tree.nodes.new("ShaderNodeTexImage")
    texture.image, texture.interpolation = image, "Closest"
    texture.location = (shader.location.x - 320, shader.location.y)
    tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    tree.links.new(texture.outputs["Alpha"], shader.inputs["Alpha"])
    tree.nodes.active = texture
    return material


def with_image(material: Material, image: Image) -> Material:
    """A copy whose colour comes from `image`, with sharp texels."""
    copy: Any = material.copy()
    copy.use_fake_user = False
    shown = textures.image_node_of(copy)
    assert shown
    if shown.id_data != copy.node_tree:
        # The image sits in a node group, which other materials share.
        bpy.data.materials.remove(copy)
        return pixel_material(material.name, image)
    for node in [node for node in copy.node_tree.nodes if getattr(node, "image", None) == shown.image]:
        node.image, node.interpolation = image, "Closest"
    return cast(Material, copy)


def game_material(name: str, image: Image, look: Look) -> Material:
    material = pixel_material(name, image)
    tree: Any = material.node_tree
    shader, texture = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"), tree.nodes.active
    colour, alpha = texture.outputs["Color"], texture.outputs["Alpha"]

    def calculated(operation: str, *inputs: Any) -> Any:
        node = tree.nodes.new("ShaderNodeMath")
        node.operation, node.location = operation, (texture.location.x, texture.location.y - 60 * len(tree.nodes))
        for socket, value in zip(node.inputs, inputs, strict=False):
            if isinstance(value, float):
                socket.default_value = value
            else:
                tree.links.new(value, socket)
        return node.outputs[0]

    if look in (Look.OPAQUE, Look.EMISSIVE):
        tree.links.remove(shader.inputs["Alpha"].links[0])
    elif look is Look.BLEND:
        material.surface_render_method = "BLENDED"
    else:
        # An emissive texel may have no alpha at all, and is cut out only if it has no colour either.
        presence = alpha if look is Look.ALPHA_TEST else calculated("ADD", alpha, colour)
        tree.links.new(calculated("GREATER_THAN", presence, 0.0), shader.inputs["Alpha"])
    if look in (Look.EMISSIVE, Look.EMISSIVE_ALPHA_TEST):
        tree.links.new(colour, shader.inputs["Emission Color"])
        tree.links.new(calculated("SUBTRACT", 1.0, alpha), shader.inputs["Emission Strength"])
    return material
