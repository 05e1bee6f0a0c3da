"""A model at rest, as read from Blender. Model space has Blender's axes, and one unit is one block."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..files.json_read import Json
from ..linalg.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Bone:
    name: str
    parent: int
    frame: Floats
    """The head and the axes: a rigid matrix in model space."""
    tail: Floats
    deform: bool = True
    binding: str = ""
    keep_rotation: bool = False
    rest_angles: tuple[float, ...] = (0, 0, 0)
    """A Bedrock rest rotation that it was imported with."""
    always_export: bool = False
    foreign: Json = field(default_factory=dict)
    material: str = ""

    @property
    def head(self) -> Floats:
        return self.frame[:3, 3]


# Meshes and parts are never changed either, but there are thousands, and frozen ones are slow to make.
@dataclass(eq=False, slots=True)
class Mesh:
    """Polygons in model space. Polygon `i` has the corners from `starts[i]` up to `starts[i + 1]`."""

    positions: Floats
    corners: Ints
    """The index into `positions` of each corner, counter-clockwise seen from the front."""
    starts: Ints
    uvs: Floats | None
    """Per corner, as in Blender: 0 to 1, with v upwards."""

    def corners_of(self, polygon: int) -> range:
        return range(self.starts[polygon], self.starts[polygon + 1])

    def vertices_of(self, polygons: Iterable[int]) -> Ints:
        return np.asarray(
            np.unique(self.corners[[corner for polygon in polygons for corner in self.corners_of(polygon)]])
        )


@dataclass(frozen=True, eq=False)
class FreeForm:
    """What a poly mesh needs beyond its polygons."""

    normals: Floats
    """Per corner."""
    faces: tuple[tuple[int, ...], ...]
    """The corners of each triangle or quad."""


@dataclass(frozen=True, eq=False)
class SkinData:
    """What a skinned mesh needs beyond its polygons."""

    normals: Floats
    """Per corner."""
    triangles: Ints
    """Their corners."""
    groups: dict[str, Floats]
    """The vertex groups. A member's weight is above zero."""


@dataclass(eq=False, slots=True)
class Part:
    """One mesh object of the model."""

    name: str
    mesh: Mesh
    matrix: Floats
    bone: int | None
    """The bone at the top of its parent chain."""
    weights: Floats | None = None
    """Vertex by bone, if the armature deforms it."""
    below_empty: str | None = None
    inflate: float = 0.0
    free_form: FreeForm | None = None
    negative_size: tuple[bool, ...] = (False, False, False)
    foreign: Json = field(default_factory=dict)
    materials: tuple[str, ...] = ()
    """By slot; empty for a slot that has none."""
    material_slots: Ints | None = None
    """By polygon, if there are several."""
    skin: SkinData | None = None

    def material_of(self, polygon: int) -> str:
        slot = 0 if self.material_slots is None else int(self.material_slots[polygon])
        return self.materials[min(slot, len(self.materials) - 1)] if self.materials else ""


@dataclass(frozen=True, eq=False)
class Locator:
    name: str
    object: str
    bone: int
    matrix: Floats
    ignore_inherited_scale: bool = False
    foreign: Json = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    armature: str
    bones: tuple[Bone, ...]
    """Parents come before their children."""
    parts: tuple[Part, ...] = ()
    locators: tuple[Locator, ...] = ()
    texture_size: tuple[int, int] = (64, 64)
    identifier: str = ""
    foreign: Json = field(default_factory=dict)

    @cached_property
    def bone_index(self) -> dict[str, int]:
        return {bone.name: index for index, bone in enumerate(self.bones)}

    @cached_property
    def carriers(self) -> frozenset[int]:
        """The bones that have an object parented to them."""
        holders = [part.bone for part in self.parts] + [locator.bone for locator in self.locators]
        return frozenset(bone for bone in holders if bone is not None)
