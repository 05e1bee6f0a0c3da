"""Reduces the shaders of a material to a formula for its base colour and one for its alpha."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import bpy

from .. import compat
from .graph import Graph, Socket

Constant = tuple[float, ...]
"""Three numbers: a colour in linear light, or one number three times."""


@dataclass(frozen=True)
class Linked:
    """The value that an input gets through a link."""

    input: Socket
    is_number: bool


@dataclass(frozen=True)
class Operation:
    """The result of a Vector Math node."""

    name: str
    operands: tuple["Term", "Term"]


Term = Constant | Linked | Operation

ZERO: Constant = (0.0, 0.0, 0.0)
ONE: Constant = (1.0, 1.0, 1.0)
_DEFAULT_COLOUR: Constant = (0.8, 0.8, 0.8)
_ON_CONSTANTS: dict[str, Any] = {
    "ADD": operator.add,
    "SUBTRACT": operator.sub,
    "MULTIPLY": operator.mul,
    "DIVIDE": lambda first, second: first / second if second else 0.0,
    "MINIMUM": min,
    "MAXIMUM": max,
    "SNAP": lambda value, step: value // step * step,
}
_SEE_THROUGH_SHADERS = {"BSDF_TRANSPARENT", "HOLDOUT"}
_SHADERS_THAT_SHOW_THE_SCENE = {"BSDF_GLASS", "BSDF_REFRACTION", "BSDF_RAY_PORTAL"}


class Surface(NamedTuple):
    """What a shader looks like without light. The colour is not multiplied by the alpha."""

    colour: Term
    alpha: Term = ONE
    changing_nodes: tuple[str, ...] = ()
    """The names of the shaders whose look is not a matter of their colour."""


def combined(name: str, first: Term, second: Term) -> Term:
    """Return the term for an operation of the Vector Math node, as simple as the constants among the two allow."""
    if isinstance(first, tuple) and isinstance(second, tuple):
        return tuple(map(_ON_CONSTANTS[name], first, second))
    if name == "MULTIPLY" and ZERO in (first, second):
        return ZERO
    if (name, first) in (("MULTIPLY", ONE), ("ADD", ZERO)):
        return second
    if (name, second) in (("MULTIPLY", ONE), ("DIVIDE", ONE), ("ADD", ZERO), ("SUBTRACT", ZERO)):
        return first
    if name == "SUBTRACT" and isinstance(second, Operation) and second.name == name and second.operands[0] == first:
        return second.operands[1]
    return Operation(name, (first, second))


def clamped(term: Term) -> Term:
    """Return the term limited to the range from 0 to 1."""
    return combined("MINIMUM", combined("MAXIMUM", term, ZERO), ONE)


def linked_inputs(*terms: Term) -> Iterator[Socket]:
    """Yield the inputs that these terms take their values from."""
    for term in terms:
        if isinstance(term, Linked):
            yield term.input
        elif isinstance(term, Operation):
            yield from linked_inputs(*term.operands)


def surface_of(material: Any, graph: Graph) -> Surface:
    """Return the look of a material, or of a face without one if it is None. Its numbers are from 0 to 1."""
    if material is None:
        return Surface(_DEFAULT_COLOUR)
    tree: Any = compat.node_tree_of(material)
    if tree is None:
        return Surface(tuple(material.diffuse_color[:3]))
    scene: Any = bpy.context.scene
    uses_cycles = scene is not None and scene.render.engine == "CYCLES"
    output = tree.get_output_node("CYCLES" if uses_cycles else "EEVEE") or tree.get_output_node("CYCLES")
    if output is None:
        return Surface(ZERO)
    return _shader(Socket(output.inputs["Surface"]), graph)


def _shader(shader_input: Socket, graph: Graph) -> Surface:
    """Return the look of what is plugged into a shader input."""
    feed = graph.feed_of(shader_input)
    kind, output = feed.node_type, feed.source
    if output.socket.type != "SHADER":
        # Blender takes a colour in place of a shader as an emission.
        return Surface(_term(shader_input, graph))
    if not kind:
        return Surface(ZERO)
    if kind in _SEE_THROUGH_SHADERS:
        return Surface(ZERO, ZERO)
    if kind == "MIX_SHADER":
        return _mixed(_term(output.input(0), graph), _shader(output.input(1), graph), _shader(output.input(2), graph))
    if kind == "ADD_SHADER":
        return _added(_shader(output.input(0), graph), _shader(output.input(1), graph))
    if kind == "EMISSION":
        return Surface(_emission(output, "Color", "Strength", graph))
    if kind == "BSDF_PRINCIPLED":
        colour = _term(output.input("Base Color"), graph)
        if colour == ZERO:
            # This is the usual way to make a Principled BSDF unlit.
            colour = _emission(output, "Emission Color", "Emission Strength", graph)
        return Surface(colour, _term(output.input("Alpha"), graph))

    colours = [socket for socket in output.node.inputs if socket.type == "RGBA"]
    colour = _term(Socket(colours[0], output.groups), graph) if colours else _DEFAULT_COLOUR
    is_changing = kind in _SHADERS_THAT_SHOW_THE_SCENE or not colours
    return Surface(colour, ONE, (output.node.name,) if is_changing else ())


def _term(value_input: Socket, graph: Graph, is_fraction: bool = True) -> Term:
    """Return the value of an input. With `is_fraction`, a number is limited to the range from 0 to 1."""
    feed = graph.feed_of(value_input)
    is_number = value_input.socket.type == "VALUE"
    is_own = feed.source == value_input
    if is_own or (len(feed.types) == 1 and feed.node_type in ("", "VALUE", "RGB")):
        value = graph.value_of(feed.source.socket)
        return clamped(value) if is_number and is_fraction else value
    linked = Linked(value_input, is_number)
    if not (is_number and is_fraction) or (feed.node_type == "TEX_IMAGE" and feed.source.socket.name == "Alpha"):
        return linked
    return linked if compared_input(value_input, graph) else clamped(linked)


def compared_input(number_input: Socket, graph: Graph) -> Socket | None:
    """Return the input that Math nodes compare with a constant, if they give `number_input` 1 above it and 0 below."""

    def math_node_at(socket: Socket) -> tuple[str, Socket]:
        feed = graph.feed_of(socket)
        return feed.source.node.operation if feed.node_type == "MATH" else "", feed.source

    operation, output = math_node_at(number_input)
    wanted = {"GREATER_THAN", "ROUND"}
    # Blender's glTF importer cuts out with 1 - (alpha < cutoff).
    if operation == "SUBTRACT" and _term(output.input(0), graph, is_fraction=False) == ONE:
        operation, output = math_node_at(output.input(1))
        wanted = {"LESS_THAN"}
    if operation not in wanted or graph.feed_of(output.input(1)).node_type:
        return None
    return output.input(0)


def _emission(output: Socket, colour: str, strength: str, graph: Graph) -> Term:
    return combined("MULTIPLY", _term(output.input(colour), graph), _term(output.input(strength), graph, False))


def _mixed(factor: Term, first: Surface, second: Surface) -> Surface:
    if factor in (ZERO, ONE):
        return first if factor == ZERO else second
    changing = first.changing_nodes + second.changing_nodes
    first_share = combined("MULTIPLY", combined("SUBTRACT", ONE, factor), first.alpha)
    second_share = combined("MULTIPLY", factor, second.alpha)
    alpha = first.alpha if first.alpha == second.alpha else combined("ADD", first_share, second_share)
    if ZERO in (first.alpha, second.alpha) or first.colour == second.colour:
        return Surface(second.colour if first.alpha == ZERO else first.colour, alpha, changing)
    light = combined(
        "ADD", combined("MULTIPLY", first.colour, first_share), combined("MULTIPLY", second.colour, second_share)
    )
    return Surface(combined("DIVIDE", light, alpha), alpha, changing)


def _added(first: Surface, second: Surface) -> Surface:
    """Return the look of an Add Shader. The game cannot add light to what is behind, so this covers as either does."""
    light = combined(
        "ADD", combined("MULTIPLY", first.colour, first.alpha), combined("MULTIPLY", second.colour, second.alpha)
    )
    alpha = ONE if ONE in (first.alpha, second.alpha) else combined("MAXIMUM", first.alpha, second.alpha)
    return Surface(combined("DIVIDE", light, alpha), alpha, first.changing_nodes + second.changing_nodes)
