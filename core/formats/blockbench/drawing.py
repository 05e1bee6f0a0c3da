"""Poses a project's shapes for a preview."""

from functools import cache

import numpy as np

from ...cubes import minecraft_space
from ...files import file_tree
from ...linalg import transform_stack
from ...linalg.arrays import Floats, Ints, affine, floats, transformed
from ...molang.preview import PreviewEntity
from ...render.contact_sheet import PreviewModel
from ...render.rasterizer import TexturedTriangles
from ..bedrock.animation.player import ChannelValues, evaluate, local_poses
from ..bedrock.animation.read import FileClip
from ..bedrock.geometry.triangles import shown_length
from ..bedrock.preview import HEADING, HOLDER_TEXTURE
from ..source import PreviewRequest
from .inverse_kinematics import chains_of, with_chains_solved
from .read.clips import placeholders_of, read_clip
from .read.project import Project
from .read.shapes import Shape


def preview_model(project: Project, request: PreviewRequest) -> PreviewModel:
    """Return what a project shows: its shapes that are exported and not hidden."""
    shapes = [each for each in project.shapes if each.entry.is_exported and each.entry.node["visibility"].flag(True)]
    triangles = [_triangles_of(shape) for shape in shapes]
    uvs = np.concatenate(
        [np.empty((0, 3, 2)), *(shape.uvs[own[1]] for shape, own in zip(shapes, triangles, strict=True))]
    )
    texture_of_triangle = np.concatenate([np.empty(0), *(own[2] for own in triangles)])
    pictures = {index: _picture(project, int(index), request) for index in np.unique(texture_of_triangle)}

    table, molang = project.bone_table, PreviewEntity(placeholders_of(project))
    chains = list(chains_of(project))
    nodes = {node["name"].text("animation"): node for node in project.document["animations"].items()}
    at_rest = ChannelValues.at_rest(len(table.names), times=1)
    rest = _matrices(project, at_rest)

    @cache
    def clip_named(name: str) -> FileClip:
        return with_chains_solved(read_clip(nodes[name], project).clip, chains, table, molang)

    def posed(clip: str | None, time: float) -> list[TexturedTriangles]:
        values = at_rest
        if clip:
            values = evaluate(clip_named(clip).curves, table, floats([time]), molang.scope_at).clamped()
        matrices = _matrices(project, values)
        corners = [_positions(shape, matrices, rest)[own[0]] for shape, own in zip(shapes, triangles, strict=True)]
        joined = np.concatenate([np.empty((0, 3, 3)), *corners])
        return [
            TexturedTriangles(
                joined[texture_of_triangle == index], uvs[texture_of_triangle == index] * (1, -1) + (0, 1), picture
            )
            for index, picture in pictures.items()
        ]

    return PreviewModel(project.name, HEADING, nodes, posed, lambda clip: shown_length(clip_named(clip)))


def _matrices(project: Project, values: ChannelValues) -> dict[str, Floats]:
    """Return, by its UUID, the matrix that takes the unrotated points of each bone into one pose."""
    table = project.bone_table
    poses = transform_stack.as_matrices(transform_stack.to_model_space(local_poses(table, values), table.parents))[0]
    pivots = minecraft_space.to_blender(floats([bone.pivot for bone in project.bones.values()]).reshape(-1, 3))
    return dict(zip(project.bones, poses @ affine(np.eye(3), -pivots), strict=True))


def _positions(shape: Shape, matrices: dict[str, Floats], rest: dict[str, Floats]) -> Floats:
    """Return where a shape's vertices are in a pose."""
    if not shape.weights:
        return transformed(matrices[shape.bone] @ shape.matrix, shape.positions)
    at_rest = transformed(rest[shape.bone] @ shape.matrix, shape.positions)
    moved = [
        weights[:, None] * transformed(matrices[bone] @ np.linalg.inv(rest[bone]), at_rest)
        for bone, weights in shape.weights.items()
    ]
    return floats(np.sum(moved, axis=0))


def _triangles_of(shape: Shape) -> tuple[Ints, Ints, Ints]:
    """Return the vertices and the corners of each triangle, with shape (triangles, 3), and its texture or -1."""
    corners, textures, first = [], [], 0
    for polygon, texture in zip(shape.polygons, shape.textures, strict=True):
        corners += [(first, first + corner, first + corner + 1) for corner in range(1, len(polygon) - 1)]
        textures += [-1 if texture is None else texture] * (len(polygon) - 2)
        first += len(polygon)
    vertices = np.array([vertex for polygon in shape.polygons for vertex in polygon], dtype=np.int64)
    indices = np.array(corners, dtype=np.int64).reshape(-1, 3)
    return vertices[indices], indices, np.array(textures, dtype=np.int64)


def _picture(project: Project, index: int, request: PreviewRequest) -> Floats:
    file = project.textures[index].file if index >= 0 else None
    file = file_tree.on_disk(request.texture) if request.texture else file
    picture = request.load_picture(file) if file else None
    return HOLDER_TEXTURE if picture is None else picture
