"""Reads and changes a cube's size, position, pivot and rotation, as the model has them at rest.

The numbers are in pixels and degrees along Blender's axes. Nothing is evaluated here, so a panel can read them.
"""

from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Euler, Matrix

from ...core.cubes import minecraft_space, uv
from ...core.linalg.arrays import PIXELS_PER_BLOCK, Floats, Ints, affine, floats, lengths, transformed
from .. import settings
from ..armatures import armature_of
from ..build.objects import as_matrix, bone_parent_matrix
from ..read import meshes
from ..read.model import armature_to_model

_NOISE = 1e-3
"""Lengths that differ by less than this many pixels count as equal."""
_THINNEST = 0.01
"""A cube can be flat along one axis. Along the others, it keeps this many pixels, or its faces would be lost."""
_SMALLEST_DETERMINANT = 1e-12


def parent_space_at_rest(obj: Object) -> Floats:
    """Return the matrix in model space that `obj` would have at rest if its own transform were the identity."""
    parent = obj.parent
    if parent is None:
        return np.eye(4)
    if parent.type == "ARMATURE":
        space = armature_to_model(parent, floats(parent.matrix_world))
        if obj.parent_type == "BONE":
            space = space @ bone_parent_matrix(parent, obj.parent_bone, posed=False)
    else:
        space = matrix_at_rest(parent)
    return np.asarray(space @ floats(obj.matrix_parent_inverse))


def matrix_at_rest(obj: Object) -> Floats:
    """Return the matrix of a model's object in model space, at rest."""
    return np.asarray(parent_space_at_rest(obj) @ floats(obj.matrix_basis))


def in_pixels(obj: Object | None) -> "CubeInPixels | None":
    """Return the numbers of a mesh object, or None if it is no mesh, has no vertices or is scaled to zero."""
    data: Any = obj.data if obj and obj.type == "MESH" else None
    if obj is None or data is None or not data.vertices:
        return None
    matrix = matrix_at_rest(obj)
    return CubeInPixels(obj, matrix) if abs(np.linalg.det(matrix)) > _SMALLEST_DETERMINANT else None


class CubeInPixels:
    """The box around a mesh along its object's axes. After a change, ask `in_pixels` for a new one."""

    def __init__(self, obj: Object, matrix: Floats) -> None:
        self._obj: Any = obj
        data: Any = obj.data
        self._matrix = matrix
        self._scale = lengths(matrix[:3, :3].T) * (np.sign(np.linalg.det(matrix)), 1, 1)
        self._points = meshes.read_floats(data.vertices, "co", 3) * self._scale * PIXELS_PER_BLOCK
        """The vertices in pixels from the pivot, along the cube's own axes."""
        self._low, self._high = self._points.min(axis=0), self._points.max(axis=0)
        inflate = settings.of_object(obj).inflate
        self.size: Floats = np.maximum(self._high - self._low - 2 * inflate, 0)
        self.pivot: Floats = matrix[:3, 3] * PIXELS_PER_BLOCK
        self.position: Floats = self.pivot + (self._low + self._high - self.size) / 2

    @property
    def rotation(self) -> Floats:
        """The XYZ Euler angles."""
        return np.degrees(floats(Matrix((self._matrix[:3, :3] / self._scale).tolist()).to_euler()))

    @property
    def side_centres(self) -> Floats:
        """The middle of each side in model space, with shape (6, 3). The upper side is the last."""
        points = (self._low + self._high) / 2 + np.vstack([-np.eye(3), np.eye(3)]) * self.size / 2
        return np.asarray(self.pivot + points @ (self._matrix[:3, :3] / self._scale).T)

    def overlaps(self, other: "CubeInPixels") -> Floats:
        """Return how far the two reach into each other along each of the model's axes. A gap is negative."""
        ours, theirs = self.side_centres, other.side_centres
        return floats(
            np.minimum(ours.max(axis=0), theirs.max(axis=0)) - np.maximum(ours.min(axis=0), theirs.min(axis=0))
        )

    @cached_property
    def is_box(self) -> bool:
        """Whether the mesh is one box, with its edges along the object's axes."""
        gaps = np.minimum(self._points - self._low, self._high - self._points)
        return bool(gaps.max() < _NOISE)

    @property
    def why_locked(self) -> str:
        """A sentence that says why the numbers cannot be changed now, or "" if they can."""
        obj = self._obj
        if obj.library or obj.data.library:
            return "It is linked from another file"
        if (item := settings.of_object(obj).held_copy_of) and item.users_scene:
            return "It is a copy. Change the item itself"
        if obj.data.shape_keys:
            return "It has shape keys"
        # In Edit mode, the mesh is out of date. In a paint mode, Undo would not take the change back.
        if obj.mode != "OBJECT":
            return "Click Model to change it"
        return ""

    def set_position(self, position: Floats) -> None:
        """Move the cube along with its pivot."""
        self._place(affine(self._matrix[:3, :3], (self.pivot + position - self.position) / PIXELS_PER_BLOCK))

    def set_rotation(self, degrees: Floats) -> None:
        """Rotate the cube about its pivot."""
        turn = floats(Euler(np.radians(degrees).tolist()).to_matrix())
        self._place(affine(turn * self._scale, self._matrix[:3, 3]))

    def set_pivot(self, pivot: Floats) -> None:
        """Move the object's origin, and leave its mesh and its children where they are."""
        matrix = affine(self._matrix[:3, :3], pivot / PIXELS_PER_BLOCK)
        back = np.linalg.inv(matrix) @ self._matrix
        self._write_vertices(transformed(back, self._points / self._scale / PIXELS_PER_BLOCK))
        for child in self._obj.children:
            child.matrix_parent_inverse = as_matrix(back @ floats(child.matrix_parent_inverse))
        self._place(matrix)

    def set_size(self, size: Floats) -> None:
        """Reshape the mesh from its lowest corner on. A cube with a box UV gets texels for its new size.

        A pivot that is in the middle stays there, unless the cube is rotated about it.
        """
        from ..paint import free_texels

        fractions = self._fractions()
        corners = self.side_corners()
        drawn_size = np.maximum(self._high - self._low + size - self.size, 0)
        thicker = np.argsort(drawn_size)[1:]
        drawn_size[thicker] = np.maximum(drawn_size[thicker], _THINNEST)
        self._write_vertices((self._low + fractions * drawn_size) / self._scale / PIXELS_PER_BLOCK)
        is_plain = np.abs(self._low + self._high).max() < _NOISE and np.abs(self.rotation).max() < _NOISE
        if is_plain and (resized := in_pixels(self._obj)):
            resized.set_pivot(resized.position + resized.size / 2)
        armature = armature_of(self._obj)
        if armature and corners is not None:
            free_texels.follow_size(armature, self._obj, corners, *minecraft_space.swap_yz(floats([self.size, size])))

    def side_corners(self) -> Ints | None:
        """Return which side and which of its corners each corner of the mesh is, with shape (corners, 2).

        They are numbered as in `uv.FACE_CORNERS`. The result is None unless the mesh is a box with all six sides.
        """
        data = self._obj.data
        if not self.is_box:
            return None
        fractions = minecraft_space.swap_yz(self._fractions()).round().astype(int)
        numbers = []
        for polygon in data.polygons:
            corners = [tuple(fractions[vertex].tolist()) for vertex in polygon.vertices]
            side = next((name for name, own in uv.FACE_CORNERS.items() if set(corners) <= set(own)), None)
            if side is None:
                return None
            numbers += [(uv.SIDE_NUMBERS[side], uv.FACE_CORNERS[side].index(corner)) for corner in corners]
        return np.array(numbers) if len(set(numbers)) == 6 * 4 else None

    def _fractions(self) -> Floats:
        """Return where each vertex is in the box, from 0 to 1 along each axis."""
        extent = self._high - self._low
        fractions = np.divide(self._points - self._low, extent, out=np.zeros_like(self._points), where=extent > _NOISE)
        # The two sides of a flat cube coincide, so only its face tells which side a vertex is on.
        for axis in np.flatnonzero(extent <= _NOISE):
            for polygon in self._obj.data.polygons:
                if polygon.area and polygon.normal[axis] * self._scale[axis] > 0:
                    fractions[list(polygon.vertices), axis] = 1
        return np.asarray(fractions)

    def _place(self, matrix: Floats) -> None:
        self._obj.matrix_basis = as_matrix(np.linalg.inv(parent_space_at_rest(self._obj)) @ matrix)

    def _write_vertices(self, positions: Floats) -> None:
        obj = self._obj
        if obj.data.users - obj.data.use_fake_user > 1:
            obj.data = obj.data.copy()
        obj.data.vertices.foreach_set("co", positions.astype(np.float32).ravel())
        obj.data.update()
