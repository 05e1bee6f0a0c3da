"""Writes the fields of groups, cubes, meshes and locators. All but meshes start from their JSON in a Bedrock file."""

import itertools
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ....cubes import minecraft_space, uv
from ....cubes.classify import PolyMeshIsland
from ....cubes.orientation import DECIMALS
from ....files.json_read import Json
from ....linalg.arrays import Floats, cross, floats, rounded, transformed
from ..read.bones import POINT_SIGNS, ZERO
from ..read.shapes import quad_order

_UV_DECIMALS = 4
_NO_FACE = {"uv": [0, 0, 0, 0], "texture": None}


def without_number(name: str) -> str:
    """Return an object's name without the number that Blender adds. Elements can share a name."""
    return re.sub(r"\.\d{3,}$", "", name)


def point(vector: Sequence[float]) -> list[float]:
    """Return a point of a Bedrock file as a project has it."""
    return [0 - vector[0], vector[1], vector[2]]


def angles(vector: Sequence[float]) -> list[float]:
    """Return the angles of a Bedrock geometry as a project has them."""
    return [0 - vector[0], 0 - vector[1], vector[2]]


def group_fields(bone: Json) -> Json:
    """Return the group for a bone."""
    fields = {"name": bone["name"], "origin": point(bone["pivot"]), "rotation": angles(bone.get("rotation", (0, 0, 0)))}
    if binding := bone.get("binding"):
        fields["bedrock_binding"] = binding
    return fields | {"export": True, "visibility": True, "isOpen": True}


def locator_fields(name: str, locator: Json | list[float]) -> Json:
    """Return the element for a locator."""
    fields = locator if isinstance(locator, dict) else {"offset": locator}
    return {
        "name": name,
        "type": "locator",
        "position": point(fields["offset"]),
        "rotation": angles(fields.get("rotation", (0, 0, 0))),
        "ignore_inherited_scale": fields.get("ignore_inherited_scale", False),
    }


def cubes_fields(cubes: Sequence[Json], textures: Sequence[str | None], pivot: Sequence[float]) -> list[Json]:
    """Return the elements for the cubes of a bone with this pivot. Each has a texture for faces that name none."""
    is_box = [isinstance(cube["uv"], list) for cube in cubes]
    boxes = list(itertools.compress(cubes, is_box))
    mirrors = np.array([cube.get("mirror", False) for cube in boxes], dtype=bool)
    rectangles = uv.box_rectangles(np.abs(floats([cube["size"] for cube in boxes]).reshape(-1, 3)), mirrors)
    rectangles[..., :2] += floats([cube["uv"] for cube in boxes]).reshape(-1, 1, 2)
    layouts = iter(rounded(rectangles, _UV_DECIMALS))

    elements = []
    for cube, texture, has_box_uv in zip(cubes, textures, is_box, strict=True):
        (x, y, z), (width, height, depth) = cube["origin"], cube["size"]
        fields = {
            "type": "cube",
            "from": [round(0 - x - width, DECIMALS), y, z],
            "to": [0 - x, round(y + height, DECIMALS), round(z + depth, DECIMALS)],
            "origin": point(cube.get("pivot", pivot)),
            "rotation": angles(cube.get("rotation", (0, 0, 0))),
            "inflate": cube.get("inflate", 0),
            "box_uv": has_box_uv,
        }
        faces = cube["uv"]
        if has_box_uv:
            fields |= {"uv_offset": cube["uv"], "mirror_uv": cube.get("mirror", False)}
            faces = {
                side: {"uv": each[:2], "uv_size": each[2:]}
                for side, each in zip(uv.FACE_CORNERS, next(layouts), strict=True)
            }
        fields["faces"] = {
            side: _face(side, faces[side], texture) if side in faces else _NO_FACE for side in uv.FACE_CORNERS
        }
        elements.append(fields)
    return elements


def _face(side: str, face: Json, texture: str | None) -> Json:
    (left, top), (width, height) = face["uv"], face["uv_size"]
    right, bottom = round(left + width, _UV_DECIMALS), round(top + height, _UV_DECIMALS)
    fields: Json = {"uv": [right, bottom, left, top] if side in ("up", "down") else [left, top, right, bottom]}
    if "uv_rotation" in face:
        fields["rotation"] = face["uv_rotation"]
    # A face whose texture is null would be left out.
    if texture := face.get("texture", texture):
        fields["texture"] = texture
    return fields


def mesh_fields(
    islands: Sequence[PolyMeshIsland],
    unrotated: Floats,
    texture_size: tuple[int, int],
    texture_of: Callable[[int], str | None],
) -> Json:
    """Return the element for the islands of one part. `texture_of` takes the index of a polygon."""
    part = islands[0].part
    mesh = part.mesh

    def in_project(points: Floats) -> Floats:
        return minecraft_space.to_file(transformed(unrotated, points)) * POINT_SIGNS

    origin = in_project(part.matrix[None, :3, 3])[0].round(DECIMALS)
    positions = in_project(mesh.positions) - origin
    texels = rounded(
        uv.to_texels(np.zeros((len(mesh.corners), 2)) if mesh.uvs is None else mesh.uvs, texture_size), _UV_DECIMALS
    )
    faces: Json = {}
    for corners in (
        each
        for island in islands
        for face in island.faces
        for each in _pieces(face, positions[mesh.corners[list(face)]])
    ):
        keys = [f"v{vertex}" for vertex in mesh.corners[list(corners)]]
        face: dict[str, Any] = {
            "vertices": keys,
            "uv": {key: texels[corner] for key, corner in zip(keys, corners, strict=True)},
        }
        if texture := texture_of(int(np.searchsorted(mesh.starts, corners[0], side="right")) - 1):
            face["texture"] = texture
        faces[f"f{len(faces)}"] = face
    used = sorted({int(key[1:]) for face in faces.values() for key in face["vertices"]})
    vertices = dict(zip((f"v{vertex}" for vertex in used), rounded(positions[used], DECIMALS), strict=True))
    return {
        "type": "mesh",
        "origin": rounded(origin, DECIMALS),
        "rotation": list(ZERO),
        "vertices": vertices,
        "faces": faces,
    }


def _pieces(corners: tuple[int, ...], points: Floats) -> list[tuple[int, ...]]:
    """Return a face as it is, or as two triangles if it is a quad with a dent, which Blockbench would join anew."""
    if len(corners) == 3:
        return [corners]
    first, second, third, fourth = corners
    is_split_well = (
        cross(points[1] - points[0], points[2] - points[0]) @ cross(points[2] - points[0], points[3] - points[0]) >= 0
    )
    if not is_split_well:
        return [(first, second, fourth), (second, third, fourth)]
    return [corners] if quad_order(points) == (0, 1, 2, 3) else [(first, second, third), (first, third, fourth)]
