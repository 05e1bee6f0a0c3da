"""Finds the image that a model is painted with."""

from collections.abc import Iterable, Iterator
from typing import Any

from bpy.types import Image, Material, Node, Object, ShaderNodeGroup, ShaderNodeTexImage

from ..core import codes
from ..core.findings import Report, listed
from . import compat, settings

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
    materials = [slot.material for obj in objects for slot in obj.material_slots if slot.material]
    by_use = sorted(dict.fromkeys(materials), key=materials.count, reverse=True)
    return list(dict.fromkeys(node.image for each in by_use if (node := image_node_of(each)) and node.image))


def size_of(image: Image) -> tuple[int, int]:
    size: Any = image.size
    return size[0], size[1]


def texture_size(armature: Object, objects: Iterable[Object], report: Report) -> tuple[int, int]:
    images = images_of(objects)
    if len(images) > 1:
        message = f"The model uses the images {listed(image.name for image in images)}, and the game draws it with one."
        report.add(codes.SEVERAL_TEXTURES(message, object=armature.name))
    width, height = settings.of_model(armature).texture_size
    if width and height:
        return width, height
    found = size_of(images[0]) if images else DEFAULT_SIZE
    if not all(found):
        message = f'The image "{images[0].name}" cannot be loaded, so the texture is taken to be 64 by 64.'
        report.add(codes.MISSING_TEXTURE(message, object=armature.name))
        found = DEFAULT_SIZE
    return width or found[0], height or found[1]
