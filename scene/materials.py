"""Materials that look like the game's, and images from a pack."""

import tempfile
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Image, Material

from ..core.arrays import Floats
from ..core.bedrock.materials import Look
from ..core.jsontext import unreadable
from ..core.pictures import size_fault
from ..core.trees import PackFile
from . import building, textures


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


def game_material(name: str, image: Image, look: Look) -> Material:
    material = building.pixel_material(name, image)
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
