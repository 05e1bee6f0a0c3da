"""Make Cuboid turns each shape that is not a cuboid into the box that fits it best."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import bmesh
import numpy as np
from bpy.types import Object

from ...core.cubes import minecraft_space, uv
from ...core.cubes.bounding_box import corner_signs, fit_box
from ...core.cubes.cuboids import find_cuboids
from ...core.cubes.rectangles import islands
from ...core.linalg import rotations
from ...core.linalg.arrays import Floats, floats, transformed
from ...core.model.model import Mesh
from ...core.report import codes
from ...core.report.findings import Finding
from .. import settings
from ..build.meshes import UV_MAP, box_uvs
from ..read import meshes
from .reshaping import editable_meshes
from .selection import RestMesh


@dataclass(frozen=True, eq=False)
class _Replacement:
    """An island of polygons, and the box in model space that replaces it."""

    polygons: list[int]
    center: Floats
    axes: Floats
    """A 3x3 rotation whose columns are the axes of the box."""
    size: Floats


def make_cuboid(objects: Sequence[Object], texture_size: tuple[int, int]) -> list[Finding]:
    """Turn each island of faces that is not a cuboid into the box that fits it best, and return the findings.

    A dented or sheared box keeps its faces and UVs. Any other island is replaced by a new box with box UV.
    """
    findings: list[Finding] = []
    for rest_mesh, (_, other_polygons) in editable_meshes(objects, findings):
        obj = rest_mesh.obj
        if other_polygons:
            _fit_boxes(rest_mesh, other_polygons, texture_size)
            settings.of_object(obj).poly_mesh = False
        elif any(modifier.type != "ARMATURE" for modifier in obj.modifiers):
            template = '"{object}" is left as it was, because without its modifiers it is already made of cuboids.'
            remedy = "If a modifier changes its shape, remove that modifier, or apply it and run the tool again."
            findings.append(codes.LEFT_AS_IT_WAS(template, args={"object": obj.name}, remedy=remedy, object=obj.name))
    return findings


def _fit_boxes(rest_mesh: RestMesh, polygons: list[int], texture_size: tuple[int, int]) -> None:
    """Turn each island of these polygons into a box, by moving its vertices if that is enough."""
    mesh = rest_mesh.part.mesh
    positions = mesh.positions.copy()
    object_axes = rotations.nearest_rotation(rest_mesh.part.matrix[:3, :3])
    replacements = []
    for island in islands(mesh, {polygon: mesh.corners_of(polygon) for polygon in polygons}):
        center, axes, size = fit_box(mesh, island, object_axes)
        vertices = mesh.vertices_of(island)
        signs = corner_signs((positions[vertices] - center) @ axes)
        if signs is not None:
            # The island has one vertex for each corner of the box, but its faces may still not be the box's sides.
            positions[vertices] = center + (signs * size / 2) @ axes.T
            _, still_not_cuboid = find_cuboids(Mesh(positions, mesh.corners, mesh.starts, None))
            if set(island).isdisjoint(still_not_cuboid):
                continue
        replacements.append(_Replacement(island, center, axes, size))
    rest_mesh.write_positions(positions)
    if replacements:
        _replace_with_boxes(rest_mesh, replacements, texture_size)


def _replace_with_boxes(rest_mesh: RestMesh, replacements: list[_Replacement], texture_size: tuple[int, int]) -> None:
    edited: Any = bmesh.new()
    try:
        edited.from_mesh(rest_mesh.data)
        render_layer = meshes.render_uv_layer(rest_mesh.data)
        uv_name = render_layer.name if render_layer else UV_MAP
        uv_layer = edited.loops.layers.uv.get(uv_name) or edited.loops.layers.uv.new(uv_name)
        old_faces = list(edited.faces)
        to_local = np.linalg.inv(rest_mesh.part.matrix)
        replaced_faces = []
        for box in replacements:
            _add_box(edited, box, to_local, old_faces[box.polygons[0]], uv_layer, texture_size)
            replaced_faces += [old_faces[polygon] for polygon in box.polygons]
        bmesh.ops.delete(edited, geom=replaced_faces, context="FACES")
        edited.normal_update()
        edited.to_mesh(rest_mesh.data)
    finally:
        edited.free()
    rest_mesh.data.update()


def _add_box(
    edited: Any, box: _Replacement, to_local: Floats, example_face: Any, uv_layer: Any, texture_size: tuple[int, int]
) -> None:
    """Add a box with box UV to a BMesh. It takes its material and its weights from `example_face`."""
    # Swapping Minecraft's axes for Blender's reverses each face, and a mirrored object reverses it once more.
    direction = -1 if np.linalg.det(to_local) > 0 else 1
    size_in_pixels = minecraft_space.to_file(box.size).round(3)
    vertices = {}
    for side, uvs in box_uvs(size_in_pixels, (0, 0), texture_size).items():
        corners = uv.FACE_CORNERS[side]
        for corner in corners:
            if corner not in vertices:
                position = box.center + box.axes @ ((minecraft_space.swap_yz(floats(corner)) - 0.5) * box.size)
                vertices[corner] = edited.verts.new((0, 0, 0), example_face.verts[0])
                vertices[corner].co = transformed(to_local, position)
        face = edited.faces.new([vertices[corner] for corner in corners[::direction]], example_face)
        face.smooth = False
        for loop, corner_uv in zip(face.loops, uvs[::direction], strict=True):
            loop[uv_layer].uv = corner_uv
