"""Makes images, and materials that draw them as the game does."""

import tempfile
from pathlib import Path
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Image, Material
from mathutils import Color

from ...core.files.file_tree import PackFile
from ...core.files.json_read import unreadable
from ...core.linalg.arrays import Floats
from ...core.model.look import Look
from ...core.render.png import size_fault
from .. import compat
from ..paint.images import read_pixels, size_of
from ..read import textures

# Distances between nodes in the Shader Editor.
_NODE_COLUMN_WIDTH = 320
_NODE_ROW_HEIGHT = 60


def load_packed_image(file: PackFile) -> Image:
    """Load an image file, and return it as an image that is packed into the .blend.

    Raise `BlockrigError` if the picture is too large. Blender raises `RuntimeError` if it cannot read the file.
    """
    content = file.read()
    if reason := size_fault(content):
        template = "This texture cannot be loaded. {reason}"
        raise unreadable(file.path, template, args={"reason": reason}, remedy="Scale the image down.")
    # Blender loads images only from disk, and the file may be inside an archive.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "texture").with_suffix(file.path.suffix)
        path.write_bytes(content)
        image = bpy.data.images.load(str(path))
        image.pack()
    image.name = file.path.stem
    image.filepath_raw = f"//{file.path.name}"
    # The game keeps masks in the alpha channel, so the colour of a transparent texel must not be lost.
    image.alpha_mode = "CHANNEL_PACKED"
    image.use_fake_user = True
    return image


def load_pixels(file: PackFile) -> Floats | None:
    """Return the pixels of an image file, of shape (height, width, 4), or None if Blender cannot read it."""
    try:
        image = load_packed_image(file)
    except RuntimeError:
        return None
    try:
        if not all(size_of(image)):
            return None
        return read_pixels(image)
    finally:
        bpy.data.images.remove(image)


def new_image(name: str, pixels: Floats) -> Image:
    """Return a new image that is packed into the .blend.

    `pixels` has shape (height, width, 4). It holds RGBA from 0 to 1, with the top row first.
    """
    height, width = pixels.shape[:2]
    image = bpy.data.images.new(name, width, height, alpha=True)
    buffer: Any = image.pixels
    buffer.foreach_set(pixels[::-1].astype(np.float32).ravel())
    image.pack()
    return image


def pixel_material(name: str, image: Image) -> Material:
    """Return a new matte material that takes its colour and alpha from `image`, with sharp texels.

    The image's node is the active one.
    """
    material = bpy.data.materials.new(name)
    tree = compat.ensure_node_tree(material)
    shader = _principled_shader(tree)
    shader.inputs["Roughness"].default_value = 1.0
    shader.inputs["Specular IOR Level"].default_value = 0.0
    texture: Any = tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    texture.interpolation = "Closest"
    texture.location = (shader.location.x - _NODE_COLUMN_WIDTH, shader.location.y)
    tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    tree.links.new(texture.outputs["Alpha"], shader.inputs["Alpha"])
    tree.nodes.active = texture
    return material


def copy_with_image(material: Material, image: Image) -> Material:
    """Return a copy of a textured material that shows `image` in place of its own, with sharp texels."""
    copy: Any = material.copy()
    copy.use_fake_user = False
    image_node = textures.image_node_of(copy)
    assert image_node
    if image_node.id_data != copy.node_tree:
        # The image is inside a node group. Changing it there would change other materials too.
        bpy.data.materials.remove(copy)
        return pixel_material(material.name, image)
    old_image = image_node.image
    for node in copy.node_tree.nodes:
        if getattr(node, "image", None) == old_image:
            node.image = image
            node.interpolation = "Closest"
    return cast(Material, copy)


def game_material(name: str, image: Image, look: Look) -> Material:
    """Return a new material that treats the alpha of `image` as a material of the game with this `look` does."""
    material = pixel_material(name, image)
    tree: Any = material.node_tree
    shader = _principled_shader(tree)
    texture = tree.nodes.active
    colour = texture.outputs["Color"]
    alpha = texture.outputs["Alpha"]

    def add_math_node(operation: str, *operands: Any) -> Any:
        """Return the output of a new Math node. Each operand is a float or the output of another node."""
        node = tree.nodes.new("ShaderNodeMath")
        node.operation = operation
        node.location = (texture.location.x, texture.location.y - _NODE_ROW_HEIGHT * len(tree.nodes))
        for socket, operand in zip(node.inputs, operands, strict=False):
            if isinstance(operand, float):
                socket.default_value = operand
            else:
                tree.links.new(operand, socket)
        return node.outputs[0]

    if look in (Look.OPAQUE, Look.EMISSIVE):
        tree.links.remove(shader.inputs["Alpha"].links[0])
    elif look is Look.BLEND:
        material.surface_render_method = "BLENDED"
    elif look is Look.ALPHA_TEST:
        tree.links.new(add_math_node("GREATER_THAN", alpha, 0.0), shader.inputs["Alpha"])
    else:
        # An emissive texel may have no alpha at all. It is cut out only if it has no colour either.
        alpha_plus_colour = add_math_node("ADD", alpha, colour)
        tree.links.new(add_math_node("GREATER_THAN", alpha_plus_colour, 0.0), shader.inputs["Alpha"])
    if look in (Look.EMISSIVE, Look.EMISSIVE_ALPHA_TEST):
        tree.links.new(colour, shader.inputs["Emission Color"])
        tree.links.new(add_math_node("SUBTRACT", 1.0, alpha), shader.inputs["Emission Strength"])
    return material


def tint(material: Material, colour: tuple[float, float, float], alpha: float) -> None:
    """Multiply the colour and the alpha of a `game_material`. `colour` is in sRGB, as the game's files have it."""
    tree: Any = material.node_tree
    shader = _principled_shader(tree)

    def multiply(name: str, node_type: str, factor: Any) -> None:
        node = tree.nodes.new(node_type)
        node.operation = "MULTIPLY"
        node.location = (shader.location.x - _NODE_COLUMN_WIDTH, shader.location.y + _NODE_ROW_HEIGHT * len(tree.nodes))
        node.inputs[1].default_value = factor
        tree.links.new(shader.inputs[name].links[0].from_socket, node.inputs[0])
        tree.links.new(node.outputs[0], shader.inputs[name])

    if colour != (1, 1, 1):
        multiply("Base Color", "ShaderNodeVectorMath", Color(colour).from_srgb_to_scene_linear()[:])
    if alpha != 1:
        multiply("Alpha", "ShaderNodeMath", alpha)


def _principled_shader(tree: bpy.types.NodeTree) -> Any:
    return next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
