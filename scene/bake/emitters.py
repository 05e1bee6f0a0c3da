"""Makes copies of materials that emit their own base colour and alpha, so that one pass of Cycles bakes both.

A bake has only three channels, but they are floats. So each holds its colour from 0 to 1, plus `_STEP` for every one of
the 255 steps that the alpha is below 1. That leaves the colour more bits than an 8-bit texture needs.
"""

from typing import Any

import bpy
import numpy as np

from ...core.linalg.arrays import Floats
from ...core.model.shading import Shading
from .. import compat
from .graph import Graph, Socket, group_output_of, with_identifier
from .shadings import input_at, usual_vector_of
from .surface import ONE, Linked, Term, clamped, combined, linked_inputs, surface_of

_STEP = 2.0
_ALPHA_STEPS = 255
_ATTRIBUTE_OUTPUTS = {"RGBA": 0, "VECTOR": 1, "VALUE": 2}
"""The index of the Attribute node's output of each type."""


def attribute_name(index: int) -> str:
    """Return the name of the attribute from which an emitter reads the input at this index of `Shading.inputs`."""
    return f"blockrig_input_{index}"


def decoded(emitted: Floats) -> tuple[Floats, Floats]:
    """Return the linear colour and the alpha that were baked as `emitted`, of shape (..., 3)."""
    steps = np.floor(emitted[..., 0] / _STEP + 0.25)
    return emitted - (_STEP * steps)[..., None], 1 - steps / _ALPHA_STEPS


def new_emitter(
    made: list[Any], original: Any, shading: Shading, frame: float, target: Any, exact_images: dict[Any, Any]
) -> Any:
    """Return a material that bakes `original` into the image `target`.

    Every new data-block is added to `made`, for the caller to remove.
    `exact_images` collects the image that stands in for each of the file's, so that all emitters of a bake share them.
    """
    surface = surface_of(original, Graph(frame))
    if any(linked_inputs(surface.colour, surface.alpha)):
        material = original.copy()
        made.append(material)
        _copy_groups(made, material.node_tree)
        for node in _read_from_attributes(material, shading, frame):
            node.interpolation = "Closest"
            if node.image and node.outputs["Alpha"].is_linked:
                if node.image not in exact_images:
                    exact_images[node.image] = _exact_image(made, node.image)
                node.image = exact_images[node.image]
        surface = surface_of(material, Graph(frame))
    else:
        material = bpy.data.materials.new("Blockrig")
        made.append(material)
        compat.ensure_node_tree(material).nodes.clear()
    # Otherwise, Cycles would first prepare every face as a lamp.
    material.cycles.emission_sampling = "NONE"

    tree = material.node_tree
    steps = combined("MULTIPLY", combined("SUBTRACT", ONE, clamped(surface.alpha)), (_STEP * _ALPHA_STEPS,) * 3)
    whole_steps = combined("SNAP", combined("ADD", steps, (_STEP / 2,) * 3), (_STEP,) * 3)
    emission = tree.nodes.new("ShaderNodeEmission")
    _TermBuilder(tree, Graph(frame)).plug(combined("ADD", clamped(surface.colour), whole_steps), emission.inputs[0])
    for node in [node for node in tree.nodes if node.type == "OUTPUT_MATERIAL"]:
        tree.nodes.remove(node)
    tree.links.new(emission.outputs[0], tree.nodes.new("ShaderNodeOutputMaterial").inputs["Surface"])
    target_node = tree.nodes.new("ShaderNodeTexImage")
    target_node.image = target
    tree.nodes.active = target_node
    return material


def _copy_groups(made: list[Any], tree: Any) -> None:
    """Give each group node in the tree, however deep, a copy of its group to itself."""
    for node in tree.nodes:
        if node.type == "GROUP" and node.node_tree:
            copy = node.node_tree.copy()
            made.append(copy)
            node.node_tree = copy
            _copy_groups(made, copy)


def _read_from_attributes(material: Any, shading: Shading, frame: float) -> list[Any]:
    """Make a copied material read each of its inputs from an attribute. Return its Image Texture nodes in use."""
    graph = Graph(frame)
    surface = surface_of(material, graph)
    rewiring = []
    image_nodes = []
    for output in graph.outputs_behind(linked_inputs(surface.colour, surface.alpha)):
        node = output.node
        if shader_input := input_at(output):
            readers = [link.to_socket for link in output.socket.links if not link.is_muted]
            rewiring.append((shader_input, output.socket.type, readers))
        elif shader_input := usual_vector_of(output, graph):
            rewiring.append((shader_input, "VECTOR", [node.inputs["Vector"]]))
        if node.type == "TEX_IMAGE":
            image_nodes.append(node)

    for shader_input, socket_type, readers in rewiring:
        tree = readers[0].id_data
        attribute = tree.nodes.new("ShaderNodeAttribute")
        attribute.attribute_name = attribute_name(shading.inputs.index(shader_input))
        for reader in readers:
            tree.links.new(attribute.outputs[_ATTRIBUTE_OUTPUTS.get(socket_type, 2)], reader)
    return image_nodes


def _exact_image(made: list[Any], image: Any) -> Any:
    """Return the image, or a copy of it if Cycles would round its colours by multiplying them with their alpha."""
    if image.source not in ("FILE", "GENERATED") or image.alpha_mode not in ("STRAIGHT", "PREMUL") or image.is_float:
        return image
    pixels = np.empty(len(image.pixels), dtype=np.float32)
    image.pixels.foreach_get(pixels)
    if not len(pixels) or pixels[3::4].min() == 1:
        return image
    copy: Any = bpy.data.images.new("Blockrig", image.size[0], image.size[1], alpha=True)
    made.append(copy)
    copy.alpha_mode = "CHANNEL_PACKED"
    copy.colorspace_settings.name = image.colorspace_settings.name
    copy.pixels.foreach_set(pixels)
    return copy


class _TermBuilder:
    """Adds the nodes that compute terms to the tree of a copied material."""

    def __init__(self, tree: Any, graph: Graph) -> None:
        self._tree = tree
        self._graph = graph
        self._outputs: dict[Term, Any] = {}

    def plug(self, term: Term, socket: Any) -> None:
        """Give a colour or vector input the value of the term."""
        if isinstance(term, tuple):
            socket.default_value[:3] = term
            return
        if term not in self._outputs:
            if isinstance(term, Linked):
                self._outputs[term] = self._brought_out(term.input, term.is_number)
            else:
                node = self._tree.nodes.new("ShaderNodeVectorMath")
                node.operation = term.name
                for operand, operand_socket in zip(term.operands, node.inputs, strict=False):
                    self.plug(operand, operand_socket)
                self._outputs[term] = node.outputs[0]
        self._tree.links.new(self._outputs[term], socket)

    def _brought_out(self, linked: Socket, is_number: bool) -> Any:
        """Return an output in the material's own tree with the value of an input, which may be inside groups."""
        groups = linked.groups
        output = self._graph.linked_output(linked.socket)
        if output.type == "SHADER":
            # A colour that stands for a shader has come here through shader sockets.
            output, groups = self._graph.feed_of(linked).source
        if is_number and output.type != "VALUE":
            # Blender makes a number of a colour by its brightness, which only a number's input does.
            conversion = output.id_data.nodes.new("ShaderNodeMath")
            conversion.inputs[1].default_value = 0
            output.id_data.links.new(output, conversion.inputs[0])
            output = conversion.outputs[0]
        for group in reversed(groups):
            tree = group.node_tree
            identifier = tree.interface.new_socket("Baked", in_out="OUTPUT", socket_type="NodeSocketColor").identifier
            tree.links.new(output, with_identifier(group_output_of(tree).inputs, identifier))
            output = with_identifier(group.outputs, identifier)
        return output
