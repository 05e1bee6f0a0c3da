"""Finds out how a material turns the alpha of its image into transparency."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Material

from ...core.model.texture_image import ALPHA_IGNORED
from .. import compat

_ROUNDING_CUTOFF = 0.5


def cutoff_of(material: Material) -> float | None:
    """Return the alpha up to which the material cuts a texel out, or `ALPHA_IGNORED`, or None if it blends."""
    tree: Any = compat.node_tree_of(material)
    output = tree and (tree.get_output_node("EEVEE") or tree.get_output_node("ALL"))
    if not output:
        return ALPHA_IGNORED
    for node in _opacity_nodes(_feeder(output.inputs["Surface"])):
        return _cutoff_at(node)
    return ALPHA_IGNORED


def _opacity_nodes(shader: Any) -> Iterator[Any]:
    """Yield the nodes that say how see-through a shader is. A node group stands for whatever is inside it."""
    if shader is None:
        return
    if shader.type == "BSDF_PRINCIPLED":
        if node := _feeder(shader.inputs["Alpha"]):
            yield node
    elif shader.type == "GROUP":
        if _has_linked_alpha(shader.id_data):
            yield shader
    elif shader.type in ("MIX_SHADER", "ADD_SHADER"):
        mixed = [_feeder(socket) for socket in shader.inputs if socket.type == "SHADER"]
        has_transparent_half = any(node and node.type == "BSDF_TRANSPARENT" for node in mixed)
        if has_transparent_half and (factor := _feeder(shader.inputs[0])):
            yield factor
        for node in mixed:
            yield from _opacity_nodes(node)


def _has_linked_alpha(tree: Any) -> bool:
    """Return whether the Alpha of an image leads anywhere, in this tree or in one of its groups."""
    for node in tree.nodes:
        if node.type == "TEX_IMAGE" and node.outputs["Alpha"].is_linked:
            return True
        if node.type == "GROUP" and node.node_tree and _has_linked_alpha(node.node_tree):
            return True
    return False


def _cutoff_at(node: Any) -> float | None:
    """Return the cutoff of a Math node that gives only 0 or 1, or None for any other node."""
    if node.type != "MATH":
        return None
    if node.operation == "ROUND":
        return _ROUNDING_CUTOFF
    if node.operation in ("GREATER_THAN", "LESS_THAN"):
        return max(float(node.inputs[1].default_value), 0.0)
    # Blender's glTF importer cuts out with 1 - (alpha < cutoff).
    if node.operation == "SUBTRACT" and (subtracted := _feeder(node.inputs[1])):
        return _cutoff_at(subtracted)
    return None


def _feeder(socket: Any) -> Any:
    """Return the node that feeds an input, looking past reroutes and muted nodes, or None if no node does."""
    link = next((link for link in socket.links if link.is_valid and not link.is_muted), None)
    if link is None:
        return None
    node = link.from_node
    if node.type == "REROUTE":
        return _feeder(node.inputs[0])
    if node.mute:
        through = next((inner for inner in node.internal_links if inner.to_socket == link.from_socket), None)
        return _feeder(through.from_socket) if through else None
    return node
