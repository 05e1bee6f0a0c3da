"""Finds and reads the images that a model is painted with."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import bpy
from bpy.types import Image, Material, Node, Object, ShaderNodeGroup, ShaderNodeTexImage

from ...core.report import codes
from ...core.report.findings import Report
from .. import compat, settings
from ..paint.images import size_of

DEFAULT_SIZE = (64, 64)
"""The width and height in texels of the texture of a model that has no image and no Texture Size."""


def image_node_of(material: Material) -> ShaderNodeTexImage | None:
    """Return the Image Texture node that gives a material its colour, or None if no node has an image.

    That is the first one that feeds the Material Output, or else any one that has an image.
    """
    tree = compat.node_tree_of(material)
    if tree is None:
        return None
    outputs = [node for node in tree.nodes if node.type == "OUTPUT_MATERIAL"]
    for node in (*_upstream(outputs, set()), *tree.nodes):
        if isinstance(node, ShaderNodeTexImage) and node.image:
            return node
    return None


def _upstream(nodes: Iterable[Node], seen: set[Node]) -> Iterator[Node]:
    """Yield these nodes and all that feed them, also inside node groups: depth first, in the order of the inputs."""
    for node in nodes:
        if node in seen:
            continue
        seen.add(node)
        yield node
        feeding: list[Node] = []
        for socket in node.inputs:
            if socket.is_linked:
                feeding += [link.from_node for link in socket.links or () if link.from_node]
        if isinstance(node, ShaderNodeGroup) and node.node_tree:
            feeding += [inner for inner in node.node_tree.nodes if inner.type == "GROUP_OUTPUT"]
        yield from _upstream(feeding, seen)


def all_images_of(material: Material) -> list[Image]:
    """Return every image that a material has a node for, also in the node groups that it uses."""
    tree = compat.node_tree_of(material)
    nodes = _upstream(tree.nodes if tree else (), set())
    return [node.image for node in nodes if isinstance(node, ShaderNodeTexImage) and node.image]


def image_of(material: Material | None) -> Image | None:
    """Return the image that gives a material its colour, or None if there is none."""
    node = image_node_of(material) if material else None
    return node.image if node else None


def image_of_material(name: str) -> Image | None:
    """Return the image that gives the material of this name its colour, or None if there is none."""
    return image_of(bpy.data.materials.get(name))


def images_of(objects: Iterable[Object]) -> list[Image]:
    """Return the images of the objects' materials. That of the material which fills the most slots comes first."""
    slot_counts = Counter(slot.material for obj in objects for slot in obj.material_slots)
    images = [image_of(material) for material, _ in slot_counts.most_common()]
    return list(dict.fromkeys(image for image in images if image))


def texture_size(armature: Object | None, images: Sequence[Image], report: Report) -> tuple[int, int]:
    """Return the model's Texture Size, or else the size of the first image, or else the default."""
    width, height = settings.of_model(armature).texture_size if armature else (0, 0)
    if width and height:
        return width, height
    image_width, image_height = size_of(images[0]) if images else DEFAULT_SIZE
    if image_width and image_height:
        return width or image_width, height or image_height

    width = width or DEFAULT_SIZE[0]
    height = height or DEFAULT_SIZE[1]
    template = 'The image "{image}" cannot be loaded, so the texture is taken to be {width} by {height} texels.'
    args = {"image": images[0].name, "width": width, "height": height}
    report.add(codes.MISSING_TEXTURE(template, args=args, object=armature.name if armature else None))
    return width, height
