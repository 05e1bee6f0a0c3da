"""Inflate, Snap to Pixels and Make Cuboid. Lengths are the model's, whatever the object's scale."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import bmesh
import numpy as np
from bpy.types import Object

from ...core.cubes import minecraft_space, uv
from ...core.cubes.bounding_box import best_box, corner_signs
from ...core.cubes.cuboids import Cuboid, Found, find_cuboids
from ...core.cubes.rectangles import islands
from ...core.linalg import rotations
from ...core.linalg.arrays import PIXELS_PER_BLOCK, Floats, floats, transformed
from ...core.model.model import Mesh
from ...core.report.findings import Finding
from .. import settings
from ..build.meshes import UV_MAP, box_uvs
from ..read import meshes
from .selection import Workpiece, cuboids_of, left_as_it_was, make_single_user, workpieces

_Resize = Callable[[Cuboid], tuple[Floats, Floats]]
"""Gives a cuboid's new centre and size."""


def inflate(objects: Sequence[Object], pixels: float, relative: bool) -> list[Finding]:
    """Moves every face outwards, and records it in the object's Inflate so that its UVs stay."""
    findings: list[Finding] = []
    for piece, found in _editable(objects, findings):
        stored = settings.of_object(piece.obj)
        change = pixels if relative else pixels - stored.inflate

        def grown(cuboid: Cuboid, change: float = change) -> tuple[Floats, Floats]:
            return cuboid.center, cuboid.size + 2 * change / PIXELS_PER_BLOCK

        if _resized(piece, found, grown, findings):
            stored.inflate += change
    return findings


def snap_to_pixels(objects: Sequence[Object], step: float) -> list[Finding]:
    """Sizes become whole steps, not counting Inflate. A cube that stands straight also moves onto the grid."""
    findings: list[Finding] = []
    grid = step / PIXELS_PER_BLOCK
    for piece, found in _editable(objects, findings):

        def snapped(
            cuboid: Cuboid, padding: float = 2 * piece.part.inflate / PIXELS_PER_BLOCK
        ) -> tuple[Floats, Floats]:
            bare = cuboid.size - padding
            size = np.maximum(np.rint(bare / grid), bare > 1e-5) * grid
            if np.abs(cuboid.axes).max(axis=0).min() < 1 - 1e-8:
                return cuboid.center, size + padding
            half = np.rint(np.abs(cuboid.axes)) @ size / 2
            return np.floor((cuboid.center - half) / grid + 0.5001) * grid + half, size + padding

        _resized(piece, found, snapped, findings)
    return findings


def _editable(objects: Sequence[Object], findings: list[Finding]) -> Iterator[tuple[Workpiece, Found]]:
    make_single_user(objects)
    for piece, found in cuboids_of(workpieces(objects, findings)).items():
        linear = piece.part.matrix[:3, :3]
        if piece.data.shape_keys:
            findings.append(left_as_it_was(piece.obj, "has shape keys"))
        elif abs(np.linalg.det(linear)) <= 1e-7 * (linear * linear).sum():
            findings.append(left_as_it_was(piece.obj, "has a scale of zero"))
        else:
            yield piece, found


def _resized(piece: Workpiece, found: Found, resize: _Resize, findings: list[Finding]) -> bool:
    mesh = piece.part.mesh
    cuboids, odd = found
    vertices = [mesh.vertices_of(cuboid.polygons) for cuboid in cuboids]
    boxes = [resize(cuboid) for cuboid in cuboids]
    faults = {
        "is not made of cuboids alone": odd or not cuboids,
        "has cubes that share vertices, which Separate Cubes would part": sum(map(len, vertices))
        > len({int(each) for group in vertices for each in group}),
        "has modifiers whose copies would shift, so it needs Separate Cubes first": _copies_touch(piece.obj, cuboids),
        "is a single face, which cannot get thicker": any(
            len(cuboid.faces) == 1 and size[2] > 1e-6 for cuboid, (_, size) in zip(cuboids, boxes, strict=True)
        ),
        "would shrink to less than nothing": any(size.min() < -1e-6 for _, size in boxes),
    }
    if why := next((why for why, applies in faults.items() if applies), None):
        findings.append(left_as_it_was(piece.obj, why))
        return False
    positions = mesh.positions.copy()
    for cuboid, own, (center, size) in zip(cuboids, vertices, boxes, strict=True):
        shares = np.zeros_like(positions[own])
        np.divide((positions[own] - cuboid.center) @ cuboid.axes, cuboid.size, out=shares, where=cuboid.size > 0)
        # In a flat cube, only a vertex's face tells which way it goes.
        for face in cuboid.faces if not cuboid.size.all() else ():
            shares[np.isin(own, mesh.vertices_of(face.rectangle.polygons)), 2] = face.signs[0, 2] / 2
        positions[own] = center + (shares * size) @ cuboid.axes.T
    piece.write_positions(positions)
    return True


def _copies_touch(obj: Object, cuboids: list[Cuboid]) -> bool:
    kinds = {modifier.type for modifier in obj.modifiers}
    return "ARRAY" in kinds or ("MIRROR" in kinds and any(len(cuboid.faces) < 6 for cuboid in cuboids))


def make_cuboid(objects: Sequence[Object], texture_size: tuple[int, int]) -> list[Finding]:
    """Replaces each piece that is no cuboid by the box that fits it best. A dented box keeps its UVs."""
    findings: list[Finding] = []
    for piece, found in _editable(objects, findings):
        mesh, positions = piece.part.mesh, piece.part.mesh.positions.copy()
        odd = found[1]
        if not odd and any(modifier.type != "ARMATURE" for modifier in piece.obj.modifiers):
            findings.append(left_as_it_was(piece.obj, "is a cuboid already, apart from what its modifiers do"))
        if not odd:
            continue
        replaced = []
        for island in islands(mesh, {polygon: mesh.corners_of(polygon) for polygon in odd}):
            center, axes, size = best_box(mesh, island, rotations.nearest_rotation(piece.part.matrix[:3, :3]))
            own = mesh.vertices_of(island)
            if (signs := corner_signs((positions[own] - center) @ axes)) is not None:
                positions[own] = center + (signs * size / 2) @ axes.T
            if signs is None or not set(island).isdisjoint(
                find_cuboids(Mesh(positions, mesh.corners, mesh.starts, None))[1]
            ):
                replaced.append((island, center, axes, size))
        piece.write_positions(positions)
        if replaced:
            _replace_with_boxes(piece, replaced, texture_size)
        settings.of_object(piece.obj).poly_mesh = False
    return findings


def _replace_with_boxes(
    piece: Workpiece, boxes: list[tuple[list[int], Floats, Floats, Floats]], texture_size: tuple[int, int]
) -> None:
    edited: Any = bmesh.new()
    try:
        edited.from_mesh(piece.data)
        uv_name = layer.name if (layer := meshes.render_uv_layer(piece.data)) else UV_MAP
        uv_layer = edited.loops.layers.uv.get(uv_name) or edited.loops.layers.uv.new(uv_name)
        faces = list(edited.faces)
        to_local = np.linalg.inv(piece.part.matrix)
        turn = -1 if np.linalg.det(to_local) > 0 else 1
        for island, center, axes, size in boxes:
            # The new vertices and faces copy an old one's weights and material.
            example, vertices = faces[island[0]], {}
            for side, uvs in box_uvs(minecraft_space.to_file(size).round(3), (0, 0), texture_size).items():
                for place in uv.FACE_CORNERS[side]:
                    if place not in vertices:
                        point = center + axes @ ((minecraft_space.swapped(floats(place)) - 0.5) * size)
                        vertices[place] = edited.verts.new((0, 0, 0), example.verts[0])
                        vertices[place].co = transformed(to_local, point)
                face = edited.faces.new([vertices[place] for place in uv.FACE_CORNERS[side][::turn]], example)
                face.smooth = False
                for loop, corner in zip(face.loops, uvs[::turn], strict=True):
                    loop[uv_layer].uv = corner
        bmesh.ops.delete(edited, geom=[faces[polygon] for island, *_ in boxes for polygon in island], context="FACES")
        edited.normal_update()
        edited.to_mesh(piece.data)
    finally:
        edited.free()
    piece.data.update()
