"""Reads what Blender draws for an object on one frame, and measures how far that is from the exported model."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph, Material, Object
from mathutils.kdtree import KDTree

from ...core.linalg.arrays import PIXELS_PER_BLOCK, Floats, floats, lengths, transformed
from ...core.model.model import Locator, Part
from ..read import meshes, model_fast
from ..read.members import SHAPE_TYPES
from ..read.model import RestPose
from . import materials

_LEAST_TOTAL_WEIGHT = 1e-4
"""Blender does not move a vertex whose weights add up to no more than this."""
_LEAST_PAINT_CHANGE = 2e-3
"""Half a step of an 8-bit colour, or an eighth of a texel on a texture that is 64 wide."""
_LOCATOR_POINTS = np.vstack([np.zeros(3), np.eye(3) / 4])
"""A locator is measured at its origin and 4 px along each of its axes, so that a turn counts too."""
_ATTRIBUTE_FIELDS = {
    "FLOAT": ("value", 1),
    "INT": ("value", 1),
    "BOOLEAN": ("value", 1),
    "FLOAT2": ("vector", 2),
    "FLOAT_VECTOR": ("vector", 3),
    "FLOAT_COLOR": ("color", 4),
    "BYTE_COLOR": ("color", 4),
}
"""For each type of attribute that a material can read, the property that holds its values and their width."""


class Kind(Enum):
    """How an object differs from the exported model."""

    MOVED = auto()
    FACES = auto()
    """It has another number of faces, or none because it is hidden."""
    UVS = auto()
    PAINT = auto()
    """Its faces have other materials, or an attribute that they read has other values."""


class Difference(NamedTuple):
    """How an object differs from the exported model on one frame."""

    kind: Kind
    pixels: float
    """How far a vertex is off. For any other kind than `MOVED`, it is the size of the object."""
    exported: float = 0
    """For `FACES`, the number of faces that are exported."""
    shown: float = 0
    """For `FACES`, the number of faces that Blender shows. For `UVS`, how far they have moved."""


@dataclass(eq=False)
class Drawn:
    """All that one object draws on one frame. Each list has an entry for its own mesh and for each instance."""

    positions: list[Floats] = field(default_factory=list)
    """The vertices in world space, with shape (vertices, 3)."""
    faces: int = 0
    uvs: list[Floats] = field(default_factory=list)
    """The UVs of the map that is rendered, with shape (corners, 2)."""
    face_materials: list[Floats] = field(default_factory=list)
    """The `session_uid` of each face's material, or 0."""
    attributes: list[Floats] = field(default_factory=list)
    """The values of each attribute that the materials read."""
    materials: set[Material] = field(default_factory=set)
    """The materials that a face has."""


class DrawingReader:
    """Reads objects as a dependency graph has evaluated them."""

    def __init__(self) -> None:
        self._attribute_names: dict[Material, set[str]] = {}

    def read(self, objects: Collection[Object], depsgraph: Depsgraph) -> dict[Object, Drawn]:
        """Return what each object draws, with its meshes in the order in which `ObjectReader` makes parts of them."""
        drawn = {obj: Drawn() for obj in objects}
        for obj in objects:
            evaluated = obj.evaluated_get(depsgraph)
            if obj.type in SHAPE_TYPES:
                self._add(drawn[obj], evaluated, floats(evaluated.matrix_world))
        for owner, instanced, world in _instances(drawn, depsgraph):
            self._add(drawn[owner], instanced, world)
        return drawn

    def _add(self, drawn: Drawn, evaluated: Object, world: Floats) -> None:
        mesh: Any = evaluated.data if isinstance(evaluated.data, bpy.types.Mesh) else evaluated.to_mesh()
        if not mesh or not mesh.polygons:
            return
        drawn.positions.append(transformed(world, meshes.read_floats(mesh.vertices, "co", 3)))
        drawn.faces += len(mesh.polygons)
        if uv_layer := meshes.render_uv_layer(mesh):
            drawn.uvs.append(meshes.read_floats(uv_layer.uv, "vector", 2))

        slots: list[Any] = [slot.material and slot.material.original for slot in evaluated.material_slots] or [None]
        face_slots = meshes.read_ints(mesh.polygons, "material_index").clip(0, len(slots) - 1)
        drawn.face_materials.append(floats([slot.session_uid if slot else 0 for slot in slots])[face_slots])
        names: set[str] = set()
        for material in filter(None, (slots[slot] for slot in np.unique(face_slots))):
            drawn.materials.add(material)
            if material not in self._attribute_names:
                self._attribute_names[material] = materials.attribute_names(material)
            names |= self._attribute_names[material]
        for name in sorted(names):
            attribute = mesh.attributes.get(name or mesh.attributes.default_color_name)
            if attribute and attribute.data_type in _ATTRIBUTE_FIELDS:
                drawn.attributes.append(meshes.read_floats(attribute.data, *_ATTRIBUTE_FIELDS[attribute.data_type]))


def _instances(owners: Collection[Object], depsgraph: Depsgraph) -> Iterator[tuple[Object, Object, Floats]]:
    """Yield the owner, the evaluated object and the world matrix of each mesh that one of `owners` instances."""
    for instance in depsgraph.object_instances:
        instanced, instancer = instance.object, instance.parent
        if not (instance.is_instance and instanced and instancer) or instanced.type != "MESH" or instanced.hide_render:
            continue
        owner: Any = instancer.original
        # The mesh that Blender makes of a curve or a text shows up here too.
        if owner in owners and (instancer.type == "MESH" or instanced.original != owner):
            yield owner, instanced, floats(instance.matrix_world)


class Replay:
    """The exported model on one frame: its rest geometry, carried by the bones as Blender has posed them."""

    def __init__(self, armature: Object, rest: RestPose, depsgraph: Depsgraph) -> None:
        evaluated: Any = armature.evaluated_get(depsgraph)
        posed = model_fast.bone_matrices(evaluated.pose.bones, "matrix")
        names = [bone.name for bone in rest.model.bones]
        at_rest = floats([rest.bone_matrices[name] for name in names])
        deformations = floats([posed[name] for name in names]) @ np.linalg.inv(at_rest)
        # The last matrix is for what follows no bone, but only the armature object.
        deformations = np.concatenate([deformations, np.eye(4)[None]])
        self._to_world = floats(evaluated.matrix_world) @ deformations @ np.linalg.inv(rest.to_model)
        self._world_to_pixels = rest.from_world[:3, :3] * PIXELS_PER_BLOCK

    def positions_of(self, part: Part) -> Floats:
        """Return the part's vertices in world space, with shape (vertices, 3).

        All of a vertex's weights count. Where a format has to drop some, its exporter reports that.
        """
        positions = part.mesh.positions
        if part.bone is not None or part.weights is None:
            return transformed(self._to_world[-1 if part.bone is None else part.bone], positions)
        totals = part.weights.sum(axis=1, keepdims=True)
        is_weighted = totals > _LEAST_TOTAL_WEIGHT
        shares = np.hstack([part.weights * is_weighted / np.maximum(totals, _LEAST_TOTAL_WEIGHT), ~is_weighted])
        blended = (shares @ self._to_world[:, :3].reshape(-1, 12)).reshape(-1, 3, 4)
        return np.asarray(np.einsum("vij,vj->vi", blended[..., :3], positions) + blended[..., 3])

    def locator_difference(self, locator: Locator, world: Floats, tolerance: float) -> Difference | None:
        """Return how far a locator is from its Empty's `world` matrix, or None within `tolerance` pixels."""
        expected = self._to_world[locator.bone] @ locator.matrix
        pixels = _farthest(self._in_pixels([transformed(world - expected, _LOCATOR_POINTS)]))
        return Difference(Kind.MOVED, pixels) if pixels > tolerance else None

    def difference(self, parts: Sequence[Part], at_rest: Drawn, now: Drawn, tolerance: float) -> Difference | None:
        """Return how what an object draws `now` differs from its exported `parts`, or None if it does not.

        Vertices may be off by `tolerance` pixels. `at_rest` is what the object drew when it was exported.
        """
        expected = self._in_pixels([self.positions_of(part) for part in parts])
        shown = self._in_pixels(now.positions)
        size = max(_size(expected), _size(shown))
        faces = sum(len(part.mesh.starts) - 1 for part in parts)
        if faces != now.faces or len(expected) != len(shown):
            # Nothing is seen of an object whose bone is scaled to zero.
            return Difference(Kind.FACES, size, faces, now.faces) if size > tolerance else None
        pixels = _farthest(shown - expected)
        if pixels > tolerance:
            # A Boolean modifier can number the same vertices differently from one frame to the next.
            return None if _are_same_points(expected, shown, tolerance) else Difference(Kind.MOVED, pixels)
        if size <= tolerance:
            return None
        if (shift := _largest_change(at_rest.uvs, now.uvs)) > _LEAST_PAINT_CHANGE:
            return Difference(Kind.UVS, size, shown=shift)
        before, after = [*at_rest.face_materials, *at_rest.attributes], [*now.face_materials, *now.attributes]
        if _largest_change(before, after) > _LEAST_PAINT_CHANGE:
            return Difference(Kind.PAINT, size)
        return None

    def _in_pixels(self, positions: Sequence[Floats]) -> Floats:
        """Return lists of world positions as one, along the model's axes and in pixels."""
        return np.asarray(np.nan_to_num(np.concatenate([np.empty((0, 3)), *positions])) @ self._world_to_pixels.T)


def _farthest(offsets: Floats) -> float:
    return float(lengths(offsets).max(initial=0))


def _size(points: Floats) -> float:
    return float(np.ptp(points, axis=0).max()) if len(points) else 0.0


def _largest_change(before: Sequence[Floats], after: Sequence[Floats]) -> float:
    """Return the largest difference between two lists of arrays. It is 1 if their shapes differ."""
    if [array.shape for array in before] != [array.shape for array in after]:
        return 1.0
    changes = (np.nan_to_num(np.abs(new - old)).max(initial=0) for old, new in zip(before, after, strict=True))
    return float(max(changes, default=0))


def _are_same_points(first: Floats, second: Floats, tolerance: float) -> bool:
    """Return whether each point of either array, of shape (points, 3), has one of the other within `tolerance`."""
    bounds = [np.stack([points.min(axis=0), points.max(axis=0)]) for points in (first, second)]
    if np.abs(bounds[0] - bounds[1]).max() > tolerance:
        return False
    for points, others in ((first, second), (second, first)):
        tree: Any = KDTree(len(others))
        for index, point in enumerate(others.tolist()):
            tree.insert(point, index)
        tree.balance()
        if any(tree.find(point)[2] > tolerance for point in points.tolist()):
            return False
    return True
