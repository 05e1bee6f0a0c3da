"""Reads every value that a material's look depends on, so that two frames can be compared."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Material, Object

from ...core.linalg.arrays import floats
from ..read.evaluation_scene import has_frame_handlers

Value = str | tuple[float, ...]
Values = dict[tuple[str, str], Value]
"""The values of a material, by the name of the node and that of the input or setting."""

_MOVING_IMAGES = ("SEQUENCE", "MOVIE")
_LAYOUT_SETTINGS = frozenset(bpy.types.Node.bl_rna.properties.keys()) - {"mute"}
"""What every node has, such as its place and its label, does not change what it computes."""
_DEEPEST_SETTING = 4
"""A point of an RGB Curves node lies this deep: the mapping, a curve, a point, and its location."""


def can_change(material: Material) -> bool:
    """Return False if nothing animates the material, it has no moving image, and it reads nothing that may move."""
    if material.animation_data or has_frame_handlers():
        return True
    for node in live_nodes(material):
        image = getattr(node, "image", None)
        if node.id_data.animation_data or (image and image.source in _MOVING_IMAGES) or _reads_the_scene(node):
            return True
    return False


def _reads_the_scene(node: Any) -> bool:
    if node.type == "ATTRIBUTE":
        return bool(node.attribute_type != "GEOMETRY")
    return bool(getattr(node, "object", None)) or _reads_time(node) or _reads_world_position(node)


def _reads_time(node: Any) -> bool:
    return bool(node.bl_idname.endswith("SceneTime"))


def _reads_world_position(node: Any) -> bool:
    output = {"NEW_GEOMETRY": "Position", "OBJECT_INFO": "Location"}.get(node.type)
    return bool(output and node.outputs[output].is_linked)


def _has_nodes(material: Material) -> bool:
    return bool(material.node_tree) and (bpy.app.version >= (5, 0) or material.use_nodes)


def live_nodes(material: Material) -> list[Any]:
    """Return the nodes that feed the material's output, including those inside node groups."""
    if not _has_nodes(material):
        return []
    found: dict[Any, None] = {}
    sources: dict[Any, dict[Any, list[Any]]] = {}
    pending = _outputs_of(material.node_tree)
    while pending:
        node = pending.pop()
        if node in found:
            continue
        found[node] = None
        tree = node.id_data
        # Asking a socket for its links searches the whole tree each time.
        if tree not in sources:
            sources[tree] = {}
            for link in tree.links:
                if not link.is_muted:
                    sources[tree].setdefault(link.to_node, []).append(link.from_node)
        pending += sources[tree].get(node, [])
        if group := getattr(node, "node_tree", None):
            pending += _outputs_of(group)
    return list(found)


def _outputs_of(tree: Any) -> list[Any]:
    outputs = [node for node in tree.nodes if node.type in ("OUTPUT_MATERIAL", "GROUP_OUTPUT")]
    # An output that is for one render engine is used by that engine, even if it is not the active one.
    return [node for node in outputs if node.is_active_output or getattr(node, "target", "ALL") != "ALL"]


def attribute_names(material: Material) -> set[str]:
    """Return the names of the mesh attributes that the material reads. "" stands for the default colour attribute."""
    names = set()
    for node in live_nodes(material):
        if node.type == "VERTEX_COLOR":
            names.add(node.layer_name)
        elif node.type == "UVMAP" and node.uv_map:
            names.add(node.uv_map)
        elif node.type == "ATTRIBUTE" and node.attribute_type == "GEOMETRY" and node.attribute_name:
            names.add(node.attribute_name)
    return names


def read_values(material: Material, user: Object | None, depsgraph: Depsgraph, frame: float) -> Values:
    """Return the material's values as `depsgraph` has evaluated them on `frame`.

    They include what it takes from the object `user`, if one is given.
    """
    evaluated = material.evaluated_get(depsgraph)
    if not _has_nodes(evaluated):
        return {(material.name, "Color"): _plain(evaluated.diffuse_color)}
    values: Values = {}
    for node in live_nodes(evaluated):
        name = node.name if node.id_data.is_embedded_data else f"{node.id_data.name} > {node.name}"
        found = [*_socket_values(node), *_settings(node), *_scene_values(node, depsgraph, frame)]
        if user:
            found += _object_values(node, user, depsgraph)
        for label, value in found:
            # Several inputs of a node can have one name.
            unique, count = label, 1
            while (name, unique) in values:
                count += 1
                unique = f"{label} {count}"
            values[name, unique] = value
    return values


def _socket_values(node: Any) -> Iterator[tuple[str, Value]]:
    # The Value and Color nodes keep their value in their output.
    sockets = [socket for socket in node.inputs if not socket.is_linked] if node.inputs else node.outputs
    for socket in sockets:
        if socket.enabled and hasattr(socket, "default_value") and not node.mute:
            yield socket.name, _plain(socket.default_value)


def _settings(owner: Any, depth: int = 1) -> Iterator[tuple[str, Value]]:
    """Yield the settings of a node, and those of its own structures, such as the stops of a colour ramp."""
    for definition in owner.bl_rna.properties:
        name = definition.identifier
        if name == "rna_type" or name == "image_user" or (depth == 1 and name in _LAYOUT_SETTINGS):
            continue
        value = getattr(owner, name)
        if isinstance(value, bpy.types.ID):
            yield definition.name, value.name
        elif definition.type not in ("POINTER", "COLLECTION"):
            yield definition.name, _plain(value)
        elif value is not None and depth < _DEEPEST_SETTING:
            for item in value if definition.type == "COLLECTION" else [value]:
                yield from _settings(item, depth + 1)


def _scene_values(node: Any, depsgraph: Depsgraph, frame: float) -> Iterator[tuple[str, Value]]:
    """Yield what the node takes from the scene and from its time."""
    image = getattr(node, "image", None)
    if image and image.source in _MOVING_IMAGES:
        yield "Frame", (_image_frame(node.image_user, frame),)
    if _reads_time(node):
        yield "Frame", (frame,)
    if node.type == "ATTRIBUTE" and node.attribute_type == "VIEW_LAYER":
        scene: Any = depsgraph.scene_eval
        yield node.attribute_name, _property_of([depsgraph.view_layer_eval, scene, scene.world], node.attribute_name)


def _object_values(node: Any, user: Object, depsgraph: Depsgraph) -> Iterator[tuple[str, Value]]:
    """Yield what the node takes from the object that has the material."""
    evaluated = user.evaluated_get(depsgraph)
    if target := getattr(node, "object", None):
        to_target = np.linalg.pinv(np.nan_to_num(floats(target.evaluated_get(depsgraph).matrix_world)))
        yield "Object", _plain(to_target @ floats(evaluated.matrix_world))
    if _reads_world_position(node):
        yield "Position", _plain(evaluated.matrix_world)
    if node.type == "OBJECT_INFO" and (node.outputs["Color"].is_linked or node.outputs["Alpha"].is_linked):
        yield "Color", _plain(evaluated.color)
    if node.type == "ATTRIBUTE" and node.attribute_type in ("OBJECT", "INSTANCER"):
        yield node.attribute_name, _property_of([evaluated, evaluated.data], node.attribute_name)


def reads_the_users_scene(material: Material) -> bool:
    """Return whether the material reads a property of the scene, which a temporary scene would lack."""
    return any(node.type == "ATTRIBUTE" and node.attribute_type == "VIEW_LAYER" for node in live_nodes(material))


def _image_frame(image_user: Any, frame: float) -> float:
    """Return which picture of a sequence or a movie is rendered. Blender updates its own only with Auto Refresh."""
    length: int = image_user.frame_duration
    picture = int(frame) - image_user.frame_start + 1
    if image_user.use_cyclic and length:
        picture = (picture - 1) % length + 1
    return float(min(max(picture, 1), length) + image_user.frame_offset)


def _property_of(owners: Sequence[Any], name: str) -> Value:
    """Return the custom or built-in property `name` of the first owner that has it, as an Attribute node does."""
    for owner in filter(None, owners):
        for path in (f'["{bpy.utils.escape_identifier(name)}"]', name):
            with suppress(ValueError):
                return _plain(owner.path_resolve(path))
    return ""


def _plain(value: Any) -> Value:
    """Return a number or an array as a tuple of floats, and a text as it is. Anything else is an empty text."""
    if isinstance(value, str):
        return value
    try:
        return tuple(floats(value).ravel().tolist())
    except (TypeError, ValueError):
        return ""


def largest_change(before: Values, after: Values) -> tuple[float, tuple[str, str]]:
    """Return how much the value that differs most has changed, and its key. A changed text counts as 1."""
    largest, largest_key = 0.0, ("", "")
    for key, old in before.items():
        new = after.get(key, old)
        if old == new:
            continue
        change = 1.0
        if isinstance(old, tuple) and isinstance(new, tuple) and len(old) == len(new):
            change = float(np.nan_to_num(np.abs(floats(new) - old)).max())
        if change > largest:
            largest, largest_key = change, key
    return largest, largest_key
