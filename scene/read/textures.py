"""Finds the image that a model is painted with."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, Material, Mesh, Node, Object, ShaderNodeGroup, ShaderNodeTexImage

from ...core.linalg.arrays import Floats
from ...core.render.png import PNG_SIGNATURE
from ...core.report import codes
from ...core.report.findings import Finding, Report
from ...core.report.templates import listed
from .. import compat, settings
from .meshes import render_uv_layer

DEFAULT_SIZE = (64, 64)


def image_node_of(material: Material) -> ShaderNodeTexImage | None:
    """The first image that feeds the material's output, which is its colour; else any."""
    tree = compat.node_tree_of(material)
    if tree is None:
        return None
    nodes = _upstream([node for node in tree.nodes if node.type == "OUTPUT_MATERIAL"], set())
    return next((node for node in (*nodes, *tree.nodes) if isinstance(node, ShaderNodeTexImage) and node.image), None)


def _upstream(nodes: Iterable[Node], seen: set[Node]) -> Iterator[Node]:
    for node in nodes:
        if node in seen:
            continue
        seen.add(node)
        yield node
        sources = [link.from_node for socket in node.inputs if socket.is_linked for link in socket.links or ()]
        if isinstance(node, ShaderNodeGroup) and node.node_tree:
            sources += [inner for inner in node.node_tree.nodes if inner.type == "GROUP_OUTPUT"]
        yield from _upstream(filter(None, sources), seen)


def images_of(objects: Iterable[Object]) -> list[Image]:
    """The most used first."""
    by_use = [
        each
        for each, _ in Counter(slot.material for obj in objects for slot in obj.material_slots).most_common()
        if each
    ]
    return list(dict.fromkeys(node.image for each in by_use if (node := image_node_of(each)) and node.image))


def image_of_material(name: str) -> Image | None:
    node = image_node_of(material) if (material := bpy.data.materials.get(name)) else None
    return node.image if node else None


def saved_png(image: Image) -> bytes | None:
    """The image's own file, if that is a PNG and holds all its paint."""
    if image.source != "FILE" or image.is_dirty or image.packed_file:
        return None
    try:
        content = Path(bpy.path.abspath(image.filepath, library=image.library)).read_bytes()
    except OSError:
        return None
    return content if content.startswith(PNG_SIGNATURE) else None


def size_of(image: Image) -> tuple[int, int]:
    size: Any = image.size
    return size[0], size[1]


def read_picture(image: Image) -> Floats:
    """Rows from the top, columns, RGBA, as an 8-bit image would hold them."""
    width, height = size_of(image)
    pixels = np.empty(width * height * image.channels, dtype=np.float32)
    buffer: Any = image.pixels
    buffer.foreach_get(pixels)
    picture = np.ones((height, width, 4), dtype=np.float32)
    picture[..., : max(image.channels, 3)] = pixels.reshape(height, width, -1)[::-1]
    if image.is_float:
        linear = np.clip(picture[..., :3], 0, 1)
        picture[..., :3] = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return picture


def mapping_findings(objects: Iterable[Object]) -> Iterator[Finding]:
    """The export reads the render UV map, so a material that maps its image otherwise would not match."""
    node_of = cache(image_node_of)
    for obj in objects:
        for material in filter(None, (slot.material for slot in obj.material_slots)):
            node: Any = node_of(material)
            if not (node and node.inputs["Vector"].is_linked):
                continue
            link: Any = node.inputs["Vector"].links[0]
            layer = render_uv_layer(obj.data) if isinstance(obj.data, Mesh) else None
            if link.from_socket.name != "UV" or getattr(link.from_node, "uv_map", "") not in ("", layer and layer.name):
                message = f'"{material.name}" feeds its image from "{link.from_node.name}", which the game cannot do.'
                yield codes.TEXTURE_MAPPING(message, object=obj.name)


def several_image_findings(armature: Object, images: Sequence[Image]) -> Iterator[Finding]:
    """Yield a warning if a model that the game draws with one image has several."""
    if len(images) > 1:
        template = "The model uses the images {images}, but the game will draw all of it with the first."
        args = {"images": listed(image.name for image in images)}
        yield codes.SEVERAL_TEXTURES(template, args=args, object=armature.name)


def texture_size(armature: Object | None, images: Sequence[Image], report: Report) -> tuple[int, int]:
    """Return the model's Texture Size, or else the size of the first image, or else the default."""
    name = armature.name if armature else None
    width, height = settings.of_model(armature).texture_size if armature else (0, 0)
    if width and height:
        return width, height
    found = size_of(images[0]) if images else DEFAULT_SIZE
    if not all(found):
        message = f'The image "{images[0].name}" cannot be loaded, so the texture is taken to be 64 by 64.'
        report.add(codes.MISSING_TEXTURE(message, object=name))
        found = DEFAULT_SIZE
    return width or found[0], height or found[1]
