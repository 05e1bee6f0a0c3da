"""Makes a cube of one cuboid: it decides which side is north, reads the UVs, and places the cube in its bone.

There are 24 ways to name the sides of a box. All draw the same shape, but only some allow a box UV, or UVs without
rotation.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..linalg import rotations
from ..linalg.arrays import PIXELS_PER_BLOCK, Floats, floats, lengths, normalized, transformed
from ..model.model import Mesh, Part
from . import minecraft_space, uv
from .cuboids import Cuboid, Face

DECIMALS = 4
"""How many decimals a file keeps of pixels and degrees."""
SIZE_NOISE = 1e-3
"""How many pixels a size may be off, because Blender stores vertices in 32 bits."""
_POSITION_NOISE = 1.5e-4
NEGLIGIBLE_SHIFT = 0.0005 / PIXELS_PER_BLOCK
"""A rotation is left out if it moves a cube's corners by less than about this many blocks."""
AXES_TOLERANCE = 1e-4
"""Two rotation matrices count as equal if their entries differ by less than this."""
PARALLEL = 0.9999
"""Two axes count as parallel if the cosine between them is above this."""


@dataclass(frozen=True, eq=False)
class Side:
    """One named side of a cube, with its UVs."""

    face: Face
    corners: list[int]
    """The mesh's corners at the side's four corners, in the order of `uv.FACE_CORNERS`."""
    texels: Floats
    """The texel coordinates at those corners, with shape (4, 2)."""
    rectangle: uv.FaceUV | None
    """The rectangle of the texture that the side shows. It is None if the UVs are not such a rectangle."""

    def interpolate_uvs(self, mesh: Mesh, texels: Floats) -> tuple[list[int], Floats]:
        """Return all the mesh's corners on this side, however it is cut up, and texture coordinates for them.

        They are interpolated from `texels`, a rectangle with shape (4, 2) for the side's four corners, in any unit.
        """
        corners = [corner for polygon in self.face.rectangle.polygons for corner in mesh.corners_of(polygon)]
        top_left, top_right, _, bottom_left = mesh.positions[mesh.corners[self.corners]]
        edges = floats([top_right, bottom_left]) - top_left
        fractions = (mesh.positions[mesh.corners[corners]] - top_left) @ np.linalg.pinv(edges)
        # Snap to 0 and 1, so that a point on the rim lands exactly on the rim of the rectangle.
        fractions = np.where(np.abs(fractions - fractions.round()) < 1e-3, fractions.round(), fractions)
        return corners, texels[0] + fractions @ (texels[[1, 3]] - texels[0])


@dataclass(frozen=True, eq=False)
class Cube:
    """A cuboid whose sides have names."""

    cuboid: Cuboid
    axes: Floats
    """The cube's rotation matrix in model space."""
    size: Floats
    """The size without the inflation, in a file's axes and pixels. It is negative where the part has Negative Size."""
    inflate: float
    """The part's Inflate in pixels, or 0 if the cuboid is too thin for it."""
    sides: dict[str, Side]
    """The sides that the mesh has, by name, in the order of `uv.FACE_CORNERS`."""
    box_uv: tuple[Floats, bool] | None
    """The start of the box UV in texels, and whether it is mirrored. It is None if the UVs are not a box UV."""

    @property
    def rotated_sides(self) -> list[str]:
        """Return the names of the sides whose rectangle of the texture is rotated."""
        return [name for name, side in self.sides.items() if side.rectangle and side.rectangle.rotation]

    @property
    def invalid_sides(self) -> list[str]:
        """Return the names of the sides whose UVs are not a rectangle along the axes of the texture."""
        return [name for name, side in self.sides.items() if not side.rectangle]

    @property
    def is_closed(self) -> bool:
        """Return whether the mesh has every side that has an area. A box UV cannot leave a side out."""
        has_area = uv.sides_with_area(self.size + 2 * self.inflate)
        return all(name in self.sides or not has_area[number] for name, number in uv.SIDE_NUMBERS.items())

    def nearest_valid_uv(self, name: str, may_turn: bool) -> uv.FaceUV:
        """Return the rectangle that comes nearest to the UVs of a side.

        Unless `may_turn` is set, a rotated rectangle loses its rotation, and still covers the same texels.
        """
        side = self.sides[name]
        rectangle = side.rectangle
        if rectangle is None:
            options = [uv.nearest_rectangle(side.texels, rotation) for rotation in (0, 90)]
            rectangle = min(options, key=lambda option: float(((option.corners - side.texels) ** 2).sum()))
        if may_turn:
            return rectangle
        return uv.FaceUV(rectangle.start, rectangle.size)


@dataclass(frozen=True, eq=False)
class Placement:
    """Where a cube is, in a file's axes, pixels and degrees."""

    origin: Floats
    """The corner that the cube's size counts from, before the cube is rotated or inflated."""
    pivot: Floats | None = None
    angles: Floats | None = None
    """The rotation about `pivot`. Both are None if the cube is not rotated."""


def orient(cuboid: Cuboid, part: Part, bone_axes: Floats, texture_size: tuple[int, int], may_turn: bool) -> Cube:
    """Return the cube whose sides are named so that its UVs are a box UV, or else so that the fewest are rotated.

    Among equally good ways, the object's own axes win, and then those nearest to the rotation matrix `bone_axes`.
    `may_turn` says whether the target can rotate the UVs of a side.
    """
    object_axes = normalized(part.matrix[:3, :3].T).T
    choices = list(_axis_choices(cuboid, bone_axes))
    own_axes = next((axes for axes in choices if _are_equal(axes, object_axes)), None)
    preferred = _cube_with_axes(cuboid, part, choices[0] if own_axes is None else own_axes, texture_size)
    if preferred.box_uv or part.mesh.uvs is None:
        return preferred
    # Negative Size, and the fields that an import has kept for each side, refer to the object's own axes.
    if own_axes is not None and (any(part.negative_size) or "uv" in part.foreign):
        return preferred

    cubes = [preferred, *(_cube_with_axes(cuboid, part, axes, texture_size) for axes in choices)]
    for cube in cubes:
        if cube.box_uv:
            return cube
    # A cube that is not rotated in its bone does not get a rotation merely to spare one of its UVs.
    if may_turn and own_axes is not None and _are_equal(object_axes, bone_axes):
        return preferred
    return min(cubes, key=lambda cube: len(cube.rotated_sides))


def orient_towards(cuboid: Cuboid, part: Part, axes: Floats, texture_size: tuple[int, int]) -> Cube:
    """Return the cube whose axes are nearest to the rotation matrix `axes`, whatever its UVs are."""
    return _cube_with_axes(cuboid, part, _axis_choices(cuboid, axes)[0], texture_size)


def _axis_choices(cuboid: Cuboid, towards: Floats) -> Floats:
    """Return the 24 rotation matrices that the cuboid could have, starting with the one nearest to `towards`."""
    return np.asarray(towards @ rotations.box_orientations(towards.T @ cuboid.axes))


def _are_equal(first_axes: Floats, second_axes: Floats) -> bool:
    return bool(np.abs(first_axes - second_axes).max() < AXES_TOLERANCE)


def _cube_with_axes(cuboid: Cuboid, part: Part, axes: Floats, texture_size: tuple[int, int]) -> Cube:
    """Return the cube for `axes`, which is one of the cuboid's 24 rotation matrices."""
    # This matrix of 0, 1 and -1 takes a row vector from the cuboid's axes to the cube's.
    permutation = np.rint(cuboid.axes.T @ axes)
    drawn_size = minecraft_space.to_file(cuboid.size @ np.abs(permutation))
    size_signs = minecraft_space.swap_yz(np.where(part.negative_size, -1.0, 1.0))
    # The two sides of a flat cube differ only in where they face, and each negative size reverses that.
    size_signs[drawn_size == 0] = size_signs[drawn_size != 0].prod()
    thinnest = (drawn_size - 2 * part.inflate)[size_signs > 0].min(initial=0)
    inflate = part.inflate if thinnest > -SIZE_NOISE else 0.0
    size = without_noise(size_signs * drawn_size - 2 * inflate, SIZE_NOISE)

    sides = {}
    for face in cuboid.faces:
        corner_signs = minecraft_space.swap_yz(face.signs @ permutation) * size_signs
        name, side = _named_side(face, corner_signs, part.mesh, texture_size)
        sides[name] = side
    sides = {name: sides[name] for name in uv.FACE_CORNERS if name in sides}

    cube = Cube(cuboid, axes, size, inflate, sides, box_uv=None)
    if cube.invalid_sides or not cube.is_closed:
        return cube
    if part.mesh.uvs is None:
        return replace(cube, box_uv=(np.zeros(2), False))
    return replace(cube, box_uv=uv.as_box_uv({name: side.texels for name, side in sides.items()}, size))


def _named_side(face: Face, corner_signs: Floats, mesh: Mesh, texture_size: tuple[int, int]) -> tuple[str, Side]:
    """Return the name and the side for a face. `corner_signs` is `Face.signs` along the cube's axes in the file."""
    axis = int(np.abs(corner_signs.sum(axis=0)).argmax())
    name = uv.FACE_SIDES[axis, int(corner_signs[0, axis])]
    cube_corners = map(tuple, (corner_signs > 0).tolist())
    mesh_corner_at = dict(zip(cube_corners, face.rectangle.corners, strict=True))
    corners = [mesh_corner_at[cube_corner] for cube_corner in uv.FACE_CORNERS[name]]
    uvs = np.zeros((4, 2)) if mesh.uvs is None else mesh.uvs[corners]
    texels = uv.to_texels(uvs, texture_size)
    rectangle = uv.exact_rectangle(texels) if face.rectangle.has_continuous_uvs else None
    return name, Side(face, corners, texels, rectangle)


def without_noise(pixels: Floats, noise: float = _POSITION_NOISE) -> Floats:
    """Return the values rounded to two decimals where that moves them by less than `noise`, and else to `DECIMALS`.

    The game rounds sizes down for a box UV, so a size of 3.9999 would lose a whole texel.
    """
    coarse = np.round(pixels, 2)
    return np.where(np.abs(coarse - pixels) < noise, coarse, np.round(pixels, DECIMALS))


def pivot_of(cuboid: Cuboid, part: Part, is_alone: bool) -> Floats:
    """Return the point in model space that a cuboid rotates about.

    It is the object's origin if the cuboid is alone in its object and lies along its axes, and else the centre.
    """
    if is_alone:
        cosines = np.abs(normalized(part.matrix[:3, :3].T) @ cuboid.axes)
        if cosines.max(axis=1).min() > PARALLEL:
            return part.matrix[:3, 3]
    return cuboid.center


def place(cube: Cube, pivot: Floats, unrotated: Floats) -> Placement:
    """Return where a cube is in its bone, if it rotates about `pivot`, a point in model space.

    `unrotated` is the 4 by 4 matrix that undoes the rest rotations of the bone and its ancestors, in model space.
    """
    center = minecraft_space.to_file(transformed(unrotated, cube.cuboid.center))
    rotation = unrotated[:3, :3] @ cube.axes
    if np.abs(rotation - np.eye(3)).max() * lengths(cube.cuboid.size) <= NEGLIGIBLE_SHIFT:
        return Placement(without_noise(center - cube.size / 2))
    pivot = without_noise(minecraft_space.to_file(transformed(unrotated, pivot)))
    # The origin is given before the rotation, so rotate the centre back about the pivot.
    center = pivot + minecraft_space.swap_yz(minecraft_space.swap_yz(center - pivot) @ rotation)
    return Placement(without_noise(center - cube.size / 2), pivot, minecraft_space.to_angles(rotation))
