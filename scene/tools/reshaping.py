"""Inflate, Snap to Pixels and Make Cuboid move the vertices of cubes.

Lengths are measured in model space, so the scale of an object makes no difference to them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import bmesh
import numpy as np
from bpy.types import Object

from ...core.cubes import minecraft_space, uv
from ...core.cubes.bounding_box import best_box, corner_signs
from ...core.cubes.cuboids import Cuboid, Found, find_cuboids
from ...core.cubes.rectangles import islands
from ...core.linalg import rotations
from ...core.linalg.arrays import PIXELS_PER_BLOCK, Floats, Ints, floats, transformed
from ...core.model.model import Mesh
from ...core.report import codes
from ...core.report.findings import Finding
from .. import settings
from ..build.meshes import UV_MAP, box_uvs
from ..read import meshes
from .selection import RestMesh, cuboids_of, read_rest_meshes

_FLAT_RATIO = 1e-7
"""An object counts as scaled to zero if its determinant is at most this share of the sum of its squared scales."""
_SIZE_TOLERANCE = 1e-6
"""A length that is closer to zero than this many blocks counts as zero."""
_FLAT_SIZE = 1e-5
"""A cuboid that is no thicker than this many blocks stays flat. Any other becomes at least one step thick."""
_AXIS_TOLERANCE = 1e-8
"""A cuboid's axis lies along an axis of the model if their dot product is this close to 1."""
_ROUND_HALF_UP = 0.5001
"""Adding this before rounding down sends a corner that is halfway between two steps up, despite rounding errors."""


def editable_meshes(objects: Sequence[Object], findings: list[Finding]) -> Iterator[tuple[RestMesh, Found]]:
    """Yield each object whose vertices can be moved together with its cuboids, and report the other objects.

    An object that shares its mesh first gets a copy of its own, so that no other object changes with it.
    """
    for obj in objects:
        if obj.type == "MESH" and obj.data and obj.data.users - obj.data.use_fake_user > 1 and not obj.library:
            obj.data = obj.data.copy()
    for rest_mesh, found in cuboids_of(read_rest_meshes(objects, findings)).items():
        linear = rest_mesh.part.matrix[:3, :3]
        if rest_mesh.data.shape_keys:
            template = '"{object}" is left as it was, because it has shape keys, which would keep the old shape.'
            remedy = "Remove its shape keys, and run the tool again."
        elif abs(np.linalg.det(linear)) <= _FLAT_RATIO * (linear * linear).sum():
            template = '"{object}" is left as it was, because it is scaled to zero along an axis.'
            remedy = "Give it a scale other than zero on every axis, and run the tool again."
        else:
            yield rest_mesh, found
            continue
        name = rest_mesh.obj.name
        findings.append(codes.LEFT_AS_IT_WAS(template, args={"object": name}, remedy=remedy, object=name))


def resize_cuboids(
    rest_mesh: RestMesh, found: Found, new_boxes: Sequence[tuple[Floats, Floats]], findings: list[Finding]
) -> bool:
    """Give each cuboid of a mesh a new centre and size, and return True. If that cannot be done, report why.

    `new_boxes` has a centre in model space and a size along the cuboid's own axes for each cuboid, both in blocks.
    """
    mesh = rest_mesh.part.mesh
    cuboids, _ = found
    vertices_by_cuboid = [mesh.vertices_of(cuboid.polygons) for cuboid in cuboids]
    if refusal := _resize_refusal(rest_mesh.obj, found, vertices_by_cuboid, [size for _, size in new_boxes]):
        findings.append(refusal)
        return False
    positions = mesh.positions.copy()
    for cuboid, vertices, (center, size) in zip(cuboids, vertices_by_cuboid, new_boxes, strict=True):
        # Each vertex keeps its place in the cuboid, as a fraction from -0.5 to 0.5 along each axis.
        fractions = np.zeros_like(positions[vertices])
        offsets = (positions[vertices] - cuboid.center) @ cuboid.axes
        np.divide(offsets, cuboid.size, out=fractions, where=cuboid.size > 0)
        if not cuboid.size.all():
            # The two sides of a flat cuboid coincide, so only its face tells which side a vertex is on.
            for face in cuboid.faces:
                is_on_face = np.isin(vertices, mesh.vertices_of(face.rectangle.polygons))
                fractions[is_on_face, 2] = face.signs[0, 2] / 2
        positions[vertices] = center + (fractions * size) @ cuboid.axes.T
    rest_mesh.write_positions(positions)
    return True


def _resize_refusal(obj: Object, found: Found, vertices_by_cuboid: list[Ints], sizes: list[Floats]) -> Finding | None:
    """Return the warning that says why the cuboids of `obj` cannot get these sizes, or None if they can."""
    cuboids, other_polygons = found
    distinct_vertices = {vertex for vertices in vertices_by_cuboid for vertex in vertices.tolist()}
    thickens_single_face = any(
        len(cuboid.faces) == 1 and size[2] > _SIZE_TOLERANCE for cuboid, size in zip(cuboids, sizes, strict=True)
    )
    if other_polygons or not cuboids:
        template = '"{object}" is left as it was, because it is not made of cuboids alone.'
        remedy = "Use Make Cuboid or Separate Cubes on it, and run the tool again."
    elif sum(map(len, vertices_by_cuboid)) > len(distinct_vertices):
        template = '"{object}" is left as it was, because its cubes share vertices and cannot be resized one by one.'
        remedy = "Use Separate Cubes on it, and run the tool again."
    elif _modifier_copies_would_shift(obj, cuboids):
        template = '"{object}" is left as it was, because the copies made by its Array or Mirror modifier would shift.'
        remedy = "Use Separate Cubes on it, and run the tool again."
    elif thickens_single_face:
        template = (
            '"{object}" is left as it was, because it has a flat cube with only one face, which cannot get thicker.'
        )
        remedy = "Extrude that face into a box, and run the tool again."
    elif any(size.min() < -_SIZE_TOLERANCE for size in sizes):
        template = '"{object}" is left as it was, because one of its cubes would get a negative size.'
        remedy = "Make that cube thicker, or inflate it by an amount that is closer to zero."
    else:
        return None
    return codes.LEFT_AS_IT_WAS(template, args={"object": obj.name}, remedy=remedy, object=obj.name)


def _modifier_copies_would_shift(obj: Object, cuboids: list[Cuboid]) -> bool:
    """Return whether resizing the cuboids would change how they meet the copies that a modifier makes of them."""
    modifier_types = {modifier.type for modifier in obj.modifiers}
    if "ARRAY" in modifier_types:
        return True
    # An open cuboid may be one half of a box that the Mirror modifier completes.
    return "MIRROR" in modifier_types and any(len(cuboid.faces) < 6 for cuboid in cuboids)


def inflate(objects: Sequence[Object], pixels: float, relative: bool) -> list[Finding]:
    """Move every face outwards, add the distance to each object's Inflate setting, and return the findings.

    With `relative`, the faces move by `pixels`. Otherwise they move as far as it takes to make the setting `pixels`.
    """
    findings: list[Finding] = []
    for rest_mesh, found in editable_meshes(objects, findings):
        stored = settings.of_object(rest_mesh.obj)
        change = pixels if relative else pixels - stored.inflate
        cuboids, _ = found
        new_boxes = [(cuboid.center, cuboid.size + 2 * change / PIXELS_PER_BLOCK) for cuboid in cuboids]
        if resize_cuboids(rest_mesh, found, new_boxes, findings):
            stored.inflate += change
    return findings


def snap_to_pixels(objects: Sequence[Object], step: float) -> list[Finding]:
    """Round the size of each cube to a multiple of `step` pixels, and return the findings.

    The padding that Inflate has added does not count. A cube that is not tilted also moves onto the grid.
    """
    findings: list[Finding] = []
    grid = step / PIXELS_PER_BLOCK
    for rest_mesh, found in editable_meshes(objects, findings):
        padding = 2 * rest_mesh.part.inflate / PIXELS_PER_BLOCK
        cuboids, _ = found
        new_boxes = [_snapped_box(cuboid, grid, padding) for cuboid in cuboids]
        resize_cuboids(rest_mesh, found, new_boxes, findings)
    return findings


def _snapped_box(cuboid: Cuboid, grid: float, padding: float) -> tuple[Floats, Floats]:
    """Return the new centre and size of a cuboid. All lengths are in blocks, and `padding` covers both sides."""
    unpadded_size = cuboid.size - padding
    fewest_steps = np.where(unpadded_size > _FLAT_SIZE, 1, 0)
    size = np.maximum(np.rint(unpadded_size / grid), fewest_steps) * grid
    is_tilted = np.abs(cuboid.axes).max(axis=0).min() < 1 - _AXIS_TOLERANCE
    if is_tilted:
        return cuboid.center, size + padding
    half_size_in_model = np.rint(np.abs(cuboid.axes)) @ size / 2
    lowest_corner = np.floor((cuboid.center - half_size_in_model) / grid + _ROUND_HALF_UP) * grid
    return lowest_corner + half_size_in_model, size + padding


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
        center, axes, size = best_box(mesh, island, object_axes)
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
                position = box.center + box.axes @ ((minecraft_space.swapped(floats(corner)) - 0.5) * box.size)
                vertices[corner] = edited.verts.new((0, 0, 0), example_face.verts[0])
                vertices[corner].co = transformed(to_local, position)
        face = edited.faces.new([vertices[corner] for corner in corners[::direction]], example_face)
        face.smooth = False
        for loop, corner_uv in zip(face.loops, uvs[::direction], strict=True):
            loop[uv_layer].uv = corner_uv
