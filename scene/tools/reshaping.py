"""The steps that Inflate, Snap to Pixels and Make Cuboid share for moving the vertices of cubes.

Lengths are measured in model space, so the scale of an object makes no difference to them.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from bpy.types import Object

from ...core.cubes.cuboids import Cuboid, FoundCuboids
from ...core.linalg.arrays import Floats, Ints
from ...core.report import codes
from ...core.report.findings import Finding
from .selection import RestMesh, cuboids_of, read_rest_meshes

_FLAT_RATIO = 1e-7
"""An object counts as scaled to zero if its determinant is at most this share of the sum of its squared scales."""
_SIZE_TOLERANCE = 1e-6
"""A length that is closer to zero than this many blocks counts as zero."""


def editable_meshes(objects: Sequence[Object], findings: list[Finding]) -> Iterator[tuple[RestMesh, FoundCuboids]]:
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
    rest_mesh: RestMesh, found: FoundCuboids, new_boxes: Sequence[tuple[Floats, Floats]], findings: list[Finding]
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


def _resize_refusal(
    obj: Object, found: FoundCuboids, vertices_by_cuboid: list[Ints], sizes: list[Floats]
) -> Finding | None:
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
