"""Gathers a model's cuboids as boxes, with what each face shows and the settings of each object."""

from dataclasses import dataclass

import bpy
import numpy as np

from ...core.cubes import orientation, orientation_fast, uv
from ...core.cubes.classify import PlacedCuboid, Shapes
from ...core.files.json_read import Json
from ...core.formats.bedrock.geometry.write import cube_findings
from ...core.formats.java.boxes import (
    AXES,
    BEDROCKS_CORNERS,
    CORNER_SIGNS,
    FROM_BLENDER,
    NO_FACE,
    NORMALS,
    SIDES,
    Boxes,
)
from ...core.formats.java.versions import GameVersion
from ...core.formats.java.write_elements import Paint
from ...core.linalg import rotations
from ...core.linalg.arrays import Flags, Floats, Ints, floats, transformed
from ...core.model.model import Part
from ...core.report import codes
from ...core.report.findings import Report
from ...scene import settings
from ...scene.rig import Rig
from ...scene.settings.versions import has_settings
from .textures import Painted

_OPPOSITE_SIDES = (NORMALS @ NORMALS.T).argmin(axis=1)
_CORNERS_SEEN_FROM_BEHIND = (
    (CORNER_SIGNS - 2 * NORMALS[:, None]) @ CORNER_SIGNS[_OPPOSITE_SIDES].swapaxes(1, 2)
).argmax(axis=2)
_FIRST_WITH_LIGHT, _FIRST_WITHOUT_SHADE = "1.21.2", "26.3"


@dataclass(frozen=True, eq=False)
class Cubes:
    """A model's cubes at rest. Each list has an entry for each box."""

    boxes: Boxes
    paints: list[Paint]
    objects: list[str]
    bones: Ints
    fields: list[Json]
    """What the element has beside its shape and its faces."""
    is_torn: Flags
    """Whether a side consists of several polygons whose UVs do not join."""


def gather(shapes: Shapes, painted: Painted, rig: Rig, version: GameVersion, report: Report) -> Cubes:
    """Return all cuboids, bone by bone."""
    placed = [each for _, own in sorted(shapes.cuboids.items()) for each in own]
    bones = np.array([bone for bone, own in sorted(shapes.cuboids.items()) for _ in own], dtype=np.int64)
    parts, count = [each.part for each in placed], len(placed)
    own_axes = rotations.nearest_rotation(floats([part.matrix[:3, :3] for part in parts]).reshape(-1, 3, 3))
    axes, sizes, uvs = own_axes.copy(), np.zeros((count, 3)), np.zeros((count, 6, 4, 2))
    # Until the tints are known, a face has the index of its texture.
    faces, is_torn = np.full((count, 6), NO_FACE), np.zeros(count, dtype=bool)

    suitable = orientation_fast.suitable_cuboids([each.cuboid for each in placed], parts)
    whole = [row for row in suitable if parts[row].material_slots is None and parts[row].mesh.uvs is not None]
    if whole:
        cubes = orientation_fast.orient_towards(
            [suitable[row] for row in whole], [parts[row] for row in whole], own_axes[whole], (1, 1)
        )
        axes[whole], sizes[whole], uvs[whole] = cubes.axes, cubes.size + 2 * cubes.inflate[:, None], cubes.texels
        faces[whole] = [[painted.by_material.get(parts[row].material_of(0), 0)] for row in whole]
    slow_rows = sorted(set(range(count)).difference(whole))
    for row in slow_rows:
        cube = orientation.orient_towards(placed[row].cuboid, parts[row], own_axes[row], (1, 1))
        report.add(*(each for each in cube_findings(placed[row], cube) if each.code != codes.INFLATE_TOO_LARGE.name))
        axes[row], sizes[row] = cube.axes, cube.size + 2 * cube.inflate
        for name, side in cube.sides.items():
            number, rectangle = uv.SIDE_NUMBERS[name], side.face.rectangle
            uvs[row, number] = side.texels
            faces[row, number] = painted.by_material.get(parts[row].material_of(rectangle.polygons[0]), 0)
            is_torn[row] |= not rectangle.has_continuous_uvs
    uvs = np.take_along_axis(uvs, BEDROCKS_CORNERS[None, ..., None], axis=2)
    uvs *= floats([texture.frames for texture in painted.textures])[faces][:, :, None]
    for row in slow_rows:
        if _shows_its_back(placed[row]):
            (front,) = np.flatnonzero(faces[row] != NO_FACE)
            faces[row, _OPPOSITE_SIDES[front]] = faces[row, front]
            uvs[row, _OPPOSITE_SIDES[front], _CORNERS_SEEN_FROM_BEHIND[front]] = uvs[row, front]

    centres = floats([each.cuboid.center for each in placed]).reshape(-1, 3)
    origins = floats([part.matrix[:3, 3] for part in parts]).reshape(-1, 3)
    pivots = np.where(np.array([each.is_alone for each in placed], dtype=bool)[:, None], origins, centres)
    paints = [Paint(f"#{each.variable}", each.identifier, each.frame_size) for each in painted.textures]
    fields: list[Json] = []
    for row, part in enumerate(parts):
        obj = rig.object_of(part.name)
        if not has_settings(obj):
            fields.append({})
            continue
        stored = settings.of_object(obj)
        fields.append(_fields(stored, part, version, report))
        if stored.tint_index >= 0:
            _tint(faces[row], own_axes[row].T @ axes[row], stored, paints)
    boxes = Boxes(
        transformed(FROM_BLENDER, centres), AXES @ axes @ AXES, sizes, transformed(FROM_BLENDER, pivots), uvs, faces
    )
    return Cubes(boxes, paints, [part.name for part in parts], bones, fields, is_torn)


def _shows_its_back(placed: PlacedCuboid) -> bool:
    """Return whether a cuboid is a single face that Blender shows from both sides. The game shows only fronts."""
    if len(placed.cuboid.faces) != 1:
        return False
    material = bpy.data.materials.get(placed.part.material_of(placed.cuboid.polygons[0]))
    return not (material and material.use_backface_culling)


def _tint(faces: Ints, in_object: Floats, stored: settings.BlockrigObject, paints: list[Paint]) -> None:
    """Give the tinted ones of a box's `faces` a paint with that tint. `in_object` has its axes in its object's."""
    own_sides = (NORMALS @ (AXES @ in_object @ AXES).T @ NORMALS.T).argmax(axis=1)
    for side in np.flatnonzero(faces != NO_FACE):
        if SIDES[own_sides[side]] in stored.tinted_sides:
            tinted = paints[faces[side]]._replace(tint=stored.tint_index)
            if tinted not in paints:
                paints.append(tinted)
            faces[side] = paints.index(tinted)


def _fields(stored: settings.BlockrigObject, part: Part, version: GameVersion, report: Report) -> Json:
    fields: Json = {}
    if not stored.shade:
        fields |= {"shade_direction_override": "up"} if version.is_from(_FIRST_WITHOUT_SHADE) else {"shade": False}
    if stored.light_emission and version.is_from(_FIRST_WITH_LIGHT):
        fields["light_emission"] = stored.light_emission
    elif stored.light_emission:
        template = 'The Glow of "{object}" is left out, because the game has that only from {first} on.'
        args = {"object": part.name, "first": _FIRST_WITH_LIGHT}
        report.add(codes.NEEDS_NEWER_GAME(template, args=args, object=part.name))
    return fields
