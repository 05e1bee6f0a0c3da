"""Sums up what the colour and the alpha of a material depend on."""

from typing import Any

import numpy as np
from mathutils import Euler

from ...core.linalg.arrays import Floats, affine, floats
from ...core.model.shading import AlphaUse, ImageRead, Origin, ShaderInput, Shading
from .graph import Graph, Socket
from .surface import ONE, ZERO, Linked, Surface, Term, compared_input, linked_inputs, surface_of

_ORIGINS = {
    ("TEX_COORD", "UV"): Origin.UV_MAP,
    ("TEX_COORD", "Generated"): Origin.GENERATED,
    ("TEX_COORD", "Normal"): Origin.OBJECT_NORMAL,
    ("NEW_GEOMETRY", "Position"): Origin.WORLD_POSITION,
    ("NEW_GEOMETRY", "Normal"): Origin.WORLD_NORMAL,
    ("NEW_GEOMETRY", "True Normal"): Origin.FACE_NORMAL,
}
_ATTRIBUTE_ORIGINS = {"GEOMETRY": Origin.ATTRIBUTE, "OBJECT": Origin.PROPERTY, "INSTANCER": Origin.INSTANCER_PROPERTY}
_PROCEDURAL_TEXTURES = (
    *("TEX_BRICK", "TEX_CHECKER", "TEX_GABOR", "TEX_GRADIENT"),
    *("TEX_MAGIC", "TEX_NOISE", "TEX_VORONOI", "TEX_WAVE"),
)
_USUAL_VECTORS = {
    "TEX_IMAGE": ShaderInput(Origin.UV_MAP),
    "TEX_ENVIRONMENT": ShaderInput(Origin.WORLD_POSITION),
    **dict.fromkeys(_PROCEDURAL_TEXTURES, ShaderInput(Origin.GENERATED)),
}
_CHANGING_NODES = {
    "FRESNEL",
    "LAYER_WEIGHT",
    "CAMERA",
    "LIGHT_PATH",
    "LIGHT_FALLOFF",
    "SHADERTORGB",
    "INPUT_SCENE_TIME",
}
_CHANGING_OUTPUTS = {
    *(("TEX_COORD", "Camera"), ("TEX_COORD", "Window"), ("TEX_COORD", "Reflection")),
    *(("NEW_GEOMETRY", "Incoming"), ("NEW_GEOMETRY", "Backfacing")),
}
_RAY_NODES = {"AMBIENT_OCCLUSION", "BEVEL", "MATERIAL_RAYCAST"}
_ROUGH_NODES = {
    *_RAY_NODES,
    *("NEW_GEOMETRY", "WIREFRAME", "TANGENT", "NORMAL_MAP", "BUMP", "VECT_TRANSFORM", "PARTICLE_INFO", "SCRIPT"),
}
"""The nodes that are baked only roughly, in the outputs that are no `ShaderInput`."""
_IDENTITY = np.eye(4)


def shading_of(material: Any, graph: Graph) -> Shading:
    """Return the summary of a material."""
    surface = surface_of(material, graph)
    inputs = []
    images = {}
    changing = list(surface.changing_nodes)
    rough = []
    mapping_nodes = []
    traces_rays = False
    for output in graph.outputs_behind(linked_inputs(surface.colour, surface.alpha)):
        node = output.node
        if shader_input := input_at(output) or usual_vector_of(output, graph):
            inputs.append(shader_input)
        if node.type == "TEX_IMAGE" and node.image and (node, output.groups) not in images:
            images[node, output.groups], mapping_node = _image_read(output, graph)
            mapping_nodes.append(mapping_node)
        if _is_changing(output):
            changing.append(node.name)
        elif node.type in _ROUGH_NODES and not shader_input:
            rough.append(node.name)
            traces_rays |= node.type in _RAY_NODES

    reads = tuple(images.values())
    uv_maps = [shader_input.name for shader_input in inputs if shader_input.origin is Origin.UV_MAP]
    mapping_node = next(filter(None, mapping_nodes), "")
    has_one_image = len({(read.image_id, read.coordinates) for read in reads}) == 1 and not mapping_node
    alpha = _alpha_use(surface, graph) if has_one_image or surface.alpha == ONE else AlphaUse.OTHER
    colour_node = _image_node_at(surface.colour, "Color", graph)
    shows_image = has_one_image and colour_node is not None and _holds_its_colours(colour_node.image)
    return Shading(
        material_id=material.session_uid,
        name=material.name,
        images=reads,
        inputs=tuple(dict.fromkeys(inputs)),
        uv_map=uv_maps[0] if uv_maps and all(uv_maps) else "",
        is_straight=shows_image and alpha is not AlphaUse.OTHER,
        alpha=alpha,
        mapping_node=mapping_node,
        changing_nodes=tuple(dict.fromkeys(changing)),
        rough_nodes=tuple(dict.fromkeys(rough)),
        traces_rays=traces_rays,
    )


def input_at(output: Socket) -> ShaderInput | None:
    """Return what an output reads from the mesh or its object, or None if it reads nothing from them."""
    node, name = output.node, output.socket.name
    kind = node.type
    if kind == "UVMAP":
        return ShaderInput(Origin.UV_MAP, node.uv_map)
    if kind == "VERTEX_COLOR":
        return ShaderInput(Origin.COLOUR_ATTRIBUTE, node.layer_name, name == "Alpha")
    if kind == "ATTRIBUTE" and node.attribute_type in _ATTRIBUTE_ORIGINS:
        return ShaderInput(_ATTRIBUTE_ORIGINS[node.attribute_type], node.attribute_name, name == "Alpha")
    if kind == "OBJECT_INFO" and name != "Material Index":
        return ShaderInput(Origin.OBJECT_INFO, name)
    if (kind, name) == ("TEX_COORD", "Object"):
        return ShaderInput(Origin.OBJECT_POSITION, node.object.name_full if node.object else "")
    origin = _ORIGINS.get((kind, name))
    return ShaderInput(origin) if origin else None


def usual_vector_of(output: Socket, graph: Graph) -> ShaderInput | None:
    """Return the coordinates that a texture node uses because nothing feeds its Vector, or None if it uses none."""
    usual = _USUAL_VECTORS.get(output.node.type)
    if usual is None:
        return None
    feed = graph.feed_of(output.input("Vector"))
    # An input of a group that shows no value stands for the usual coordinates too.
    is_open = not feed.node_type and (feed.source == output.input("Vector") or feed.source.socket.hide_value)
    return usual if is_open else None


def _is_changing(output: Socket) -> bool:
    node = output.node
    if node.type in ("TEX_IMAGE", "TEX_ENVIRONMENT"):
        return bool(node.image and node.image.source in ("MOVIE", "SEQUENCE"))
    if node.type == "VECT_TRANSFORM":
        return "CAMERA" in (node.convert_from, node.convert_to)
    if node.type == "ATTRIBUTE":
        return bool(node.attribute_type == "VIEW_LAYER")
    return node.type in _CHANGING_NODES or (node.type, output.socket.name) in _CHANGING_OUTPUTS


def _holds_its_colours(image: Any) -> bool:
    """Return whether the image's pixels are what Blender renders, so that they can be shipped as they are."""
    if image.source not in ("FILE", "GENERATED"):
        return False
    space = image.colorspace_settings
    is_usual = space.name in ("sRGB", "Linear Rec.709") or space.is_data
    # An image that cannot be loaded has nothing to bake. Asking that loads it, so it comes last.
    return bool(is_usual or image.is_float or not all(image.size))


def _image_node_at(term: Term, output_name: str, graph: Graph) -> Any:
    """Return the Image Texture node whose output of this name is the term's value, or None if there is none."""
    if not isinstance(term, Linked):
        return None
    feed = graph.feed_of(term.input)
    if feed.node_type != "TEX_IMAGE" or feed.source.socket.name != output_name or len(feed.types - {"SHADER"}) > 1:
        return None
    return feed.source.node if feed.source.node.image else None


def _alpha_use(surface: Surface, graph: Graph) -> AlphaUse:
    alpha = surface.alpha
    if alpha == ONE:
        return AlphaUse.OPAQUE
    if _image_node_at(alpha, "Alpha", graph):
        return AlphaUse.IMAGE
    if isinstance(alpha, Linked) and (compared := compared_input(alpha.input, graph)):
        feed = graph.feed_of(compared)
        # The material for a glowing entity adds the colour to the alpha before it compares.
        is_sum = feed.node_type == "MATH" and feed.source.node.operation == "ADD"
        if is_sum and graph.feed_of(feed.source.input(1)).node_type == "TEX_IMAGE":
            compared = feed.source.input(0)
        if _image_node_at(Linked(compared, is_number=True), "Alpha", graph):
            return AlphaUse.CUT
    return AlphaUse.OTHER


def _image_read(output: Socket, graph: Graph) -> tuple[ImageRead, str]:
    """Return how an Image Texture node lays its image out, and `Shading.mapping_node` for it."""
    node = output.node
    own = node.texture_mapping
    matrix = _mapping_matrix(own.vector_type, own.translation[:], own.rotation[:], own.scale[:])
    mapping_node = "" if matrix is _IDENTITY and node.projection == "FLAT" else node.name
    coordinates = usual_vector_of(output, graph)
    vector: Socket | None = output.input("Vector")
    while coordinates is None and vector is not None:
        feed = graph.feed_of(vector)
        if not feed.node_type:
            mapping_node = mapping_node or node.name
            break
        source = feed.source
        coordinates = input_at(source) or usual_vector_of(source, graph)
        step = _IDENTITY if coordinates else _linear_step(source, graph)
        is_uv_map = source.node.type in ("UVMAP", "TEX_COORD") and source.socket.name == "UV"
        if step is not _IDENTITY or len(feed.types) > 1 or (coordinates and not is_uv_map):
            mapping_node = mapping_node or source.node.name
        if step is not None:
            matrix = matrix @ step
        linked = [socket for socket in source.node.inputs if socket.is_linked and socket.enabled]
        # The factor of a Mix node comes first, but the coordinates are in a vector.
        linked.sort(key=lambda socket: socket.type == "VALUE")
        vector = Socket(linked[0], source.groups) if linked else None
    if coordinates is None:
        mapping_node = mapping_node or node.name
    return ImageRead(node.image.session_uid, coordinates, matrix, node.projection == "BOX"), mapping_node


def _linear_step(output: Socket, graph: Graph) -> Floats | None:
    """Return the 4x4 matrix that a node applies to its first input, or None if it does something else."""
    node = output.node
    if node.type not in ("MAPPING", "VECT_MATH"):
        return None
    values = []
    for socket in node.inputs[1:]:
        feed = graph.feed_of(Socket(socket, output.groups))
        if feed.node_type not in ("", "VALUE") and socket.enabled:
            return None
        values.append(graph.value_of(feed.source.socket))
    if node.type == "MAPPING":
        return _mapping_matrix(node.vector_type, *values)
    second, third, scale = values
    arguments = {
        "ADD": (second, ONE),
        "MULTIPLY": (ZERO, second),
        "MULTIPLY_ADD": (third, second),
        "SCALE": (ZERO, scale),
    }
    if node.operation not in arguments:
        return None
    location, factors = arguments[node.operation]
    return _mapping_matrix("POINT", location, ZERO, factors)


def _mapping_matrix(kind: str, location: Any, rotation: Any, scale: Any) -> Floats:
    """Return the 4x4 matrix of a Mapping node. It is `_IDENTITY` itself if the node changes nothing."""
    if (location, rotation, scale) == (ZERO, ZERO, ONE) and kind != "NORMAL":
        return _IDENTITY
    linear = floats(Euler(rotation).to_matrix()) * floats(scale)
    matrix = affine(linear, floats(location if kind in ("POINT", "TEXTURE") else ZERO))
    return np.linalg.pinv(matrix) if kind == "TEXTURE" else matrix
