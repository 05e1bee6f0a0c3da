"""Reads cubes and meshes as the polygons that they draw."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ....cubes import minecraft_space, uv
from ....files.json_node import Node
from ....linalg import rotations
from ....linalg.arrays import Floats, affine, cross, floats
from ..model_formats import Texturing
from .bones import ANGLE_SIGNS, ARMATURE, ARMATURE_BONE, POINT_SIGNS, ZERO, bone_above, point_at
from .header import Header
from .outliner import Entry
from .textures import ProjectTexture

_TO_BLENDERS_AXES = minecraft_space.swap_yz(np.diag(POINT_SIGNS)).T
_NO_RECTANGLE = (0.0, 0.0, 0.0, 0.0)
_WEIGHT_KEY_LENGTH = 6


class Box(NamedTuple):
    """What a cube has besides its polygons. Its corners are as `Shape.positions`, and include the inflate."""

    low: Floats
    high: Floats
    sides: tuple[str, ...]
    inflate: float


@dataclass(eq=False, slots=True)
class Shape:
    """One cube or mesh, in Blender's axes and units."""

    entry: Entry
    bone: str
    """The UUID of the bone that carries it."""
    matrix: Floats
    """Takes `positions` into the model's space with the rotations of all bones undone."""
    positions: Floats
    polygons: Sequence[Sequence[int]]
    uvs: Floats
    """Blender's UV of each corner of each polygon in turn."""
    textures: list[int | None]
    """The index of each polygon's texture."""
    box: Box | None = None
    weights: dict[str, Floats] = field(default_factory=dict)
    """For a mesh in an armature, the weight of each vertex by the UUID of the bone. They add up to 1."""


class ShapeReader:
    """Reads the shapes of one project. A malformed value raises `BlockrigError`."""

    def __init__(self, entries: Mapping[str, Entry], header: Header, textures: Sequence[ProjectTexture]) -> None:
        self._entries, self._header, self._textures = entries, header, textures
        self._indices = {texture.uuid: index for index, texture in enumerate(textures)}
        marked = (index for index, texture in enumerate(textures) if texture.node["use_as_default"].flag())
        self._default = next(marked, 0) if textures else None

    def shapes(self) -> list[Shape]:
        """Return the cubes, and then the meshes."""
        cubes, meshes = ([each for each in self._entries.values() if each.type == kind] for kind in ("cube", "mesh"))
        return [*(self._cubes(cubes) if cubes else ()), *map(self._mesh, meshes)]

    def _texture_of(self, face: Node, entry: Entry) -> int | None:
        texturing, named = self._header.format.texturing, face["texture"]
        if texturing is Texturing.DEFAULT:
            return self._default
        if named and named.value is not False:
            if isinstance(named.value, str) and named.value in self._indices:
                return self._indices[named.value]
            if type(named.value) is not int or not 0 <= named.value < len(self._textures):
                template = 'A face of "{name}" has the texture {found}, but the project has no such texture.'
                remedy = "In Blockbench, give that face a texture, and save the project."
                raise named.invalid(template, args={"name": entry.node["name"].value}, remedy=remedy)
            return named.value
        if texturing is Texturing.OWN:
            return None
        # In an OptiFine model, a group can have a texture for all that is in it.
        while entry.parent:
            entry = self._entries[entry.parent]
            if (uuid := entry.node["texture"].text("")) in self._indices:
                return self._indices[uuid]
        return self._default

    def _uv_size(self, texture: int | None) -> tuple[float, float]:
        return self._header.resolution if texture is None else self._textures[texture].uv_size

    def _cubes(self, entries: list[Entry]) -> list[Shape]:
        """The numbers are gathered cube by cube, and worked out for all at once."""
        names = ("from", "to", "origin", "rotation")
        vectors = floats([[entry.node[name].numbers(3, ZERO) for name in names] for entry in entries])
        start, end, origin, rotation = vectors.swapaxes(0, 1)
        inflates = floats([[entry.node["inflate"].number(0)] for entry in entries])
        stretches = floats([entry.node["stretch"].numbers(3, (1, 1, 1)) for entry in entries])
        rescales = floats([self._rescale(entry, angles) for entry, angles in zip(entries, rotation, strict=True)])

        middles = (start + end) / 2
        # The pivot of a cube without a rotation means nothing, so its object gets its origin in the middle.
        origin = np.where(rotation.any(axis=1, keepdims=True), origin, middles)
        halves = ((end - start) / 2 + inflates) * stretches * rescales
        offsets = (middles - origin) * rescales * POINT_SIGNS
        lows, highs = minecraft_space.to_blender(offsets - halves), minecraft_space.to_blender(offsets + halves)
        pivots = minecraft_space.to_blender((origin - self._header.format.centre) * POINT_SIGNS)
        matrices = affine(minecraft_space.to_matrix(rotation * ANGLE_SIGNS), pivots)
        # Padding that is stretched is no longer the same on all sides.
        inflates = inflates[:, 0] * (stretches * rescales == 1).all(axis=1)

        faces = [self._faces(entry) for entry in entries]
        uvs = self._cube_uvs(entries, end - start, faces)
        shapes = []
        for index, (entry, own) in enumerate(zip(entries, faces, strict=True)):
            box = Box(lows[index], highs[index], tuple(own), float(inflates[index]))
            corners, polygons = uv.unit_cube(box.sides)
            positions = box.low + corners * (box.high - box.low)
            textures = [face.texture for face in own.values()]
            bone = bone_above(entry, self._entries)
            shapes.append(Shape(entry, bone, matrices[index], positions, polygons, uvs[index], textures, box))
        return shapes

    def _rescale(self, entry: Entry, angles: Floats) -> Sequence[float]:
        """Return how a Java model's Rescale widens a turned cube, so that it spans as much as before."""
        if self._header.format.turns_groups or not entry.node["rescale"].flag() or not angles.any():
            return (1, 1, 1)
        axis = int(np.abs(angles).argmax())
        angle = math.radians(angles[axis])
        factor = 1 / max(abs(math.cos(angle)), abs(math.sin(angle)))
        return [1 if each == axis else factor for each in range(3)]

    def _faces(self, entry: Entry) -> dict[str, "_Face"]:
        faces, is_box = entry.node["faces"], has_box_uv(entry.node, self._header)
        found = {}
        for side in uv.FACE_CORNERS:
            face = faces[side]
            fields = face.without(())
            if fields.get("texture", False) is None or not (face or is_box):
                continue
            rectangle, quarters = _NO_RECTANGLE, 0
            if not is_box:
                left, top, right, bottom = face["uv"].numbers(4, _NO_RECTANGLE)
                if side in ("up", "down"):
                    left, top, right, bottom = right, bottom, left, top
                rectangle = left, top, right - left, bottom - top
                quarters = round(face["rotation"].number() / 90) if fields.get("rotation") else 0
            found[side] = _Face(rectangle, quarters, self._texture_of(face, entry))
        return found

    def _cube_uvs(self, entries: list[Entry], sizes: Floats, faces: list[dict[str, "_Face"]]) -> list[Floats]:
        header, nodes = self._header, [entry.node for entry in entries]
        is_box = np.array([has_box_uv(node, header) for node in nodes])
        mirrors = np.array([is_mirrored(node, header) for node in nodes])
        boxes = uv.box_rectangles(np.abs(sizes), mirrors, rounds=header.format.rounds_box_uvs)
        boxes[..., :2] += floats([node["uv_offset"].numbers(2, (0, 0)) for node in nodes])[:, None]

        counts = list(map(len, faces))
        owners = np.repeat(np.arange(len(faces)), counts)
        sides = np.array([uv.SIDE_NUMBERS[side] for own in faces for side in own], dtype=np.int64)
        every = [face for own in faces for face in own.values()]
        rectangles = floats([face.rectangle for face in every]).reshape(-1, 4)
        corners = uv.corners_of(np.where(is_box[owners, None], boxes[owners, sides], rectangles))
        # Blender's corners go the other way round.
        order = (np.arange(3, -1, -1) - np.array([face.quarters for face in every], dtype=np.int64)[:, None]) % 4
        corners = np.take_along_axis(corners, order[..., None], axis=1)
        corners /= floats([self._uv_size(face.texture) for face in every]).reshape(-1, 1, 2)
        return np.split(uv.to_blender(corners, (1, 1)).reshape(-1, 2), 4 * np.cumsum(counts))

    def _mesh(self, entry: Entry) -> Shape:
        node = entry.node
        points = {key: vertex.numbers(3) for key, vertex in node["vertices"].members()}
        index_of = {key: index for index, key in enumerate(points)}
        vertices = floats(list(points.values())).reshape(-1, 3)
        polygons, uvs, textures = [], [], []
        for _, face in node["faces"].members():
            keys = list(dict.fromkeys(key.text() for key in face["vertices"].items()))
            if missing := [key for key in keys if key not in points]:
                template = 'A face of "{name}" has the vertex "{vertex}", which that mesh lacks.'
                raise face["vertices"].invalid(template, args={"name": node["name"].value, "vertex": missing[0]})
            if len(keys) < 3 or face.value.get("texture", False) is None:
                continue
            if len(keys) == 4:
                keys = [keys[corner] for corner in quad_order(vertices[[index_of[key] for key in keys]])]
            polygons.append([index_of[key] for key in keys])
            textures.append(self._texture_of(face, entry))
            uvs += [np.divide(face["uv"][key].numbers(2, (0, 0)), self._uv_size(textures[-1])) for key in keys]
        # A mesh turns about Z first and about X last, which is the reverse of a cube.
        turn = rotations.to_matrix(rotations.from_euler(np.radians(node["rotation"].numbers(3, ZERO)), "ZYX"))
        pivot = minecraft_space.to_blender(point_at(node["origin"], self._header))
        return Shape(
            entry,
            bone_above(entry, self._entries),
            affine(_TO_BLENDERS_AXES @ turn @ _TO_BLENDERS_AXES.T, pivot),
            minecraft_space.to_blender(vertices * POINT_SIGNS),
            polygons,
            uv.to_blender(floats(uvs).reshape(-1, 2), (1, 1)),
            textures,
            weights=self._weights(entry, list(points)),
        )

    def _weights(self, mesh: Entry, keys: list[str]) -> dict[str, Floats]:
        armature = self._entries.get(mesh.parent)
        if armature is None or armature.type != ARMATURE:
            return {}
        weights, below = {}, {armature.uuid}
        for bone in self._entries.values():
            if bone.type == ARMATURE_BONE and bone.parent in below:
                below.add(bone.uuid)
                stored = bone.node["vertex_weights"]
                own = [stored[f"{mesh.uuid[:_WEIGHT_KEY_LENGTH]}:{key}"] or stored[key] for key in keys]
                weights[bone.uuid] = np.maximum(floats([weight.number(0) for weight in own]), 0)
        totals = sum(weights.values(), np.zeros(len(keys)))
        # A vertex without weights moves with the armature as a whole.
        weights[armature.uuid] = floats(totals == 0)
        return {uuid: own / np.where(totals, totals, 1) for uuid, own in weights.items() if own.any()}


class _Face(NamedTuple):
    rectangle: tuple[float, float, float, float]
    """Its left, top, width and height as a Bedrock file has them."""
    quarters: int
    texture: int | None


def has_box_uv(cube: Node, header: Header) -> bool:
    """Return whether a cube's faces are laid out as a box, whatever their own rectangles say."""
    return cube["box_uv"].flag(header.box_uv) or not header.format.has_face_uvs


def is_mirrored(cube: Node, header: Header) -> bool:
    """Return whether a cube's box UV is mirrored. Before version 4.5, that was stored as a lack of shade."""
    return cube["mirror_uv"].flag() or (header.version < (4, 5) and header.box_uv and not cube["shade"].flag(True))


def quad_order(points: Floats) -> tuple[int, ...]:
    """Return the order in which Blockbench joins the four vertices of a face, which a file may list in any order."""

    def are_on_opposite_sides(start: int, end: int, first: int, second: int) -> bool:
        edge = points[end] - points[start]
        return bool(cross(edge, points[first] - points[start]) @ cross(edge, points[second] - points[start]) < 0)

    if are_on_opposite_sides(1, 2, 0, 3):
        return 2, 0, 1, 3
    return (0, 2, 1, 3) if are_on_opposite_sides(0, 1, 2, 3) else (0, 1, 2, 3)
