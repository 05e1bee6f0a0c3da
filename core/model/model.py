"""A model at rest, as read from Blender.

Everything is in model space, which has Blender's axes and in which one unit is one block. A field called `foreign`
holds the fields of an imported file that Blockrig has no setting for, so that an export can write them back.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..files.json_read import Json
from ..linalg.arrays import Floats, Ints
from .shading import UNPAINTED, ShaderInput, Shading


@dataclass(frozen=True, eq=False)
class Bone:
    """One bone of the armature, with its settings."""

    name: str
    parent: int
    """The index of the parent in `Model.bones`, or `NO_PARENT`."""
    rest_matrix: Floats
    """The rest matrix, of shape (4, 4) and without scale. Its columns are the bone's axes and its head."""
    tail: Floats
    deform: bool = True
    """Blender's Deform setting."""
    binding: str = ""
    """The bone that this one follows on the entity that holds or wears the model, as a name or as Molang."""
    keep_rotation: bool = False
    """Whether the bone's direction and roll are written as its rest rotation."""
    rest_angles: tuple[float, ...] = (0, 0, 0)
    """The rest rotation of the Bedrock bone that this one was imported from, in that file's degrees."""
    always_export: bool = False
    """Whether the bone is exported even if it has no parent, child or object."""
    foreign: Json = field(default_factory=dict)
    material: str = ""
    """The name of the game's material for the bone's cubes, or empty if the bone has none of its own."""
    is_spare: bool = False
    """Whether an exporter has decided to leave it out, and to bake its effect into the bones below it."""

    @property
    def head(self) -> Floats:
        """The position of the bone's head."""
        return self.rest_matrix[:3, 3]


# Meshes and parts are never changed either, but there are thousands, and frozen dataclasses are slow to make.
@dataclass(eq=False, slots=True)
class Mesh:
    """Polygons in model space. A corner is one vertex of one polygon, which Blender also calls a loop."""

    positions: Floats
    """The vertices, with shape (vertices, 3)."""
    corners: Ints
    """The vertex index of each corner. A polygon's corners run counter-clockwise, seen from the front."""
    starts: Ints
    """The first corner of each polygon, and then the number of corners, with shape (polygons + 1,)."""
    uvs: Floats | None
    """The UVs, with shape (corners, 2), or None without a UV map. As in Blender, they run from 0 to 1 and v is up."""

    def corners_of(self, polygon: int) -> range:
        """Return the indices of a polygon's corners."""
        return range(self.starts[polygon], self.starts[polygon + 1])

    def vertices_of(self, polygons: Iterable[int]) -> Ints:
        """Return the indices of the vertices that these polygons use, sorted and without repeats."""
        corners = [corner for polygon in polygons for corner in self.corners_of(polygon)]
        return np.asarray(np.unique(self.corners[corners]))


@dataclass(frozen=True, eq=False)
class PolyMeshData:
    """What a poly mesh needs beyond its polygons."""

    normals: Floats
    """The normals, with shape (corners, 3)."""
    faces: tuple[tuple[int, ...], ...]
    """The corner indices of each triangle or quad to write."""


@dataclass(frozen=True, eq=False)
class SkinData:
    """What a skinned mesh needs beyond its polygons."""

    normals: Floats
    """The normals, with shape (corners, 3)."""
    triangles: Ints
    """The corner indices of each triangle, with shape (triangles, 3)."""
    groups: dict[str, Floats]
    """The weight of every vertex, by the name of the vertex group. It is above zero for the group's members."""


@dataclass(eq=False, slots=True)
class Part:
    """One mesh object of the model."""

    name: str
    """The name of the object."""
    mesh: Mesh
    matrix: Floats
    """The object's matrix, of shape (4, 4). It is already applied to `mesh`."""
    bone: int | None
    """The index of the bone that the object is parented to, directly or through other objects, or else None."""
    weights: Floats | None = None
    """The weights, with shape (vertices, bones), or None if the armature does not deform the mesh."""
    parent_empty: str | None = None
    """The name of an Empty among the object's parents, if there is one."""
    inflate: float = 0.0
    """The Inflate setting of the object's cubes, in pixels."""
    poly_mesh: PolyMeshData | None = None
    """The data of a poly mesh, or None if the object is not marked as one."""
    negative_size: tuple[bool, ...] = (False, False, False)
    """The axes along which the object's cubes are written inside out."""
    foreign: Json = field(default_factory=dict)
    materials: tuple[str, ...] = ()
    """The name of the material in each slot. It is empty for a slot that has none."""
    material_ids: tuple[int, ...] = ()
    """The id of the material in each slot."""
    shadings: tuple[Shading, ...] = ()
    """The summary of the material in each slot."""
    shader_inputs: dict[ShaderInput, Floats] | None = None
    """What the materials in use read beside `mesh.uvs`. Each array has shape (corners, 3)."""
    missing_inputs: tuple[ShaderInput, ...] = ()
    """Those of them that the mesh or its object does not have. They are zero."""
    material_slots: Ints | None = None
    """The slot of each polygon, or None unless there are several slots."""
    skin: SkinData | None = None
    """The data of a skinned mesh, or None if the exporter did not ask for it."""

    def material_of(self, polygon: int) -> str:
        """Return the name of a polygon's material, or an empty string if it has none."""
        if not self.materials:
            return ""
        slot = 0 if self.material_slots is None else int(self.material_slots[polygon])
        return self.materials[min(slot, len(self.materials) - 1)]

    def used_shadings(self) -> tuple[Shading, ...]:
        """Return the shadings that some polygon has, in the order of their slots."""
        if self.material_slots is None:
            return self.shadings or (UNPAINTED,)
        last = len(self.shadings) - 1
        slots = sorted({min(max(slot, 0), last) for slot in set(self.material_slots.tolist())})
        return tuple(dict.fromkeys(self.shadings[slot] for slot in slots))


@dataclass(frozen=True, eq=False)
class Locator:
    """A named point on a bone, where the game can attach something such as a particle effect or a lead."""

    name: str
    object: str
    """The name of the Empty that stands for the locator in Blender."""
    bone: int
    """The index of its bone in `Model.bones`."""
    matrix: Floats
    """The Empty's matrix, of shape (4, 4)."""
    ignore_inherited_scale: bool = False
    foreign: Json = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Model:
    """An armature at rest, with the meshes and locators that belong to it."""

    name: str
    """The model's Name setting, or else the name of the armature."""
    armature: str
    """The name of the armature object."""
    bones: tuple[Bone, ...]
    """All bones of the armature. Parents come before their children."""
    parts: tuple[Part, ...] = ()
    locators: tuple[Locator, ...] = ()
    texture_size: tuple[int, int] = (64, 64)
    """The width and height in texels."""
    identifier: str = ""
    """The model's Identifier setting, which is empty if the identifier is to be made from `name`."""
    foreign: Json = field(default_factory=dict)

    @cached_property
    def bone_index(self) -> dict[str, int]:
        """The index of each bone, by its name."""
        return {bone.name: index for index, bone in enumerate(self.bones)}

    @cached_property
    def bones_with_objects(self) -> frozenset[int]:
        """The indices of the bones that have a part or a locator parented to them."""
        with_parts = [part.bone for part in self.parts if part.bone is not None]
        with_locators = [locator.bone for locator in self.locators]
        return frozenset(with_parts + with_locators)
