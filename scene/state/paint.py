"""Describes what decides the colours that a material bakes."""

import hashlib
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Image, NodeTree

from .. import compat
from ..read import fcurves
from .values import UnknownStateError, pointers_of, values_of

_LAYOUT_OF_A_NODE = frozenset({"location", "location_absolute", "width", "height", "label", "color", "hide"})
_NOT_INSIDE_A_NODE = frozenset({"parent", "inputs", "outputs", "internal_links", "panel_states", "paired_output"})
_READING_FILES = ("SCRIPT", "TEX_IES")


def material_state(material: Any) -> list[Any]:
    """Return the state of a material, which may be None. Raise `UnknownStateError` if it cannot be known."""
    if material is None:
        return []
    _require_still(material)
    tree = compat.node_tree_of(material)
    # Blender 5 has a choice of the space in which colours are mixed.
    colours = getattr(bpy.data, "colorspace", None)
    space = colours and colours.working_space
    return [space, values_of(material, ["paint_active_slot", "paint_clone_slot", "use_nodes"]), tree and _of_tree(tree)]


def _require_still(block: ID) -> None:
    if fcurves.drivers_of(block) or fcurves.used_actions(block):
        raise UnknownStateError


def _of_tree(tree: Any) -> list[Any]:
    _require_still(tree)
    state = []
    for node in tree.nodes:
        if node.type in _READING_FILES:
            raise UnknownStateError
        state += [values_of(node, _LAYOUT_OF_A_NODE), *map(values_of, node.inputs), *map(values_of, node.outputs)]
        state += [_of_inner(inner) for name, inner in pointers_of(node).items() if name not in _NOT_INSIDE_A_NODE]
    for link in tree.links:
        ends = [link.from_node.name, link.from_socket.identifier, link.to_node.name, link.to_socket.identifier]
        state.append([*ends, link.is_muted, link.is_valid])
    return state


def _of_inner(inner: Any) -> Any:
    """Return the state of what a node has, such as a ramp, a curve, a group or an image."""
    if inner is None:
        return None
    if isinstance(inner, NodeTree):
        return _of_tree(inner)
    if isinstance(inner, Image):
        return _of_image(inner)
    if isinstance(inner, ID):
        raise UnknownStateError
    if isinstance(inner, bpy.types.bpy_prop_collection):
        return list(map(_of_inner, inner))
    return [values_of(inner), *map(_of_inner, pointers_of(inner).values())]


def _of_image(image: Any) -> list[Any]:
    if image.source not in ("FILE", "GENERATED"):
        raise UnknownStateError
    pixels = np.empty(len(image.pixels), dtype=np.float32)
    image.pixels.foreach_get(pixels)
    state = [values_of(image, ["pixels", "resolution"]), image.colorspace_settings.name, image.size[:]]
    # Cycles reads the file itself, which can be newer than the pixels that Blender has.
    if image.source == "FILE" and not image.packed_file:
        try:
            state.append(
                hashlib.sha256(Path(bpy.path.abspath(image.filepath, library=image.library)).read_bytes()).digest()
            )
        except OSError:
            state.append(None)
    return [*state, hashlib.sha256(pixels.data).digest()]
