"""One cuboid as a Bedrock cube: which of its sides is north, and how its UVs are written."""

from dataclasses import dataclass, replace

import numpy as np

from ..files.json_read import Json
from ..linalg import rotations
from ..linalg.arrays import PIXELS_PER_BLOCK, Floats, floats, lengths, normalized, rounded, transformed
from ..model.model import Mesh, Part
from . import minecraft_space, uv
from .cuboids import Cuboid, Face

DECIMALS = 4
INVISIBLE = 0.0005 / PIXELS_PER_BLOCK


@dataclass(frozen=True, eq=False)
class Side:
    face: Face
    corners: list[int]
    """The mesh's corners, in the order of `uv.FACE_CORNERS`."""
    texels: Floats
    rectangle: uv.FaceUV | None

    def spread(self, mesh: Mesh, texels: Floats) -> tuple[list[int], Floats]:
        """Every mesh corner of this side, however it is cut up, and its texel if the side's corners get `texels`."""
        corners = [corner for polygon in self.face.rectangle.polygons for corner in mesh.corners_of(polygon)]
        origin, across, _, down = mesh.positions[mesh.corners[self.corners]]
        shares = (mesh.positions[mesh.corners[corners]] - origin) @ np.linalg.pinv(floats([across, down]) - origin)
        # Whole shares stay whole, so that a corner lands exactly on its texel.
        shares = np.where(np.abs(shares - shares.round()) < 1e-3, shares.round(), shares)
        return corners, texels[0] + shares @ (texels[[1, 3]] - texels[0])


@dataclass(frozen=True, eq=False)
class Cube:
    """A cuboid with its axes named. `axes` is in model space, and `size` in file units and order."""

    cuboid: Cuboid
    axes: Floats
    size: Floats
    inflate: float
    sides: dict[str, Side]
    box_uv: tuple[Floats, bool] | None

    @property
    def turned_sides(self) -> list[str]:
        return [name for name, side in self.sides.items() if side.rectangle and side.rectangle.rotation]

    @property
    def is_closed(self) -> bool:
        """Box UV draws every side that has an area, so it cannot leave one out."""
        needed = uv.sides_with_area(self.size + 2 * self.inflate)
        return all(name in self.sides or not needed[number] for name, number in uv.SIDE_NUMBERS.items())

    @property
    def invalid_sides(self) -> list[str]:
        return [name for name, side in self.sides.items() if not side.rectangle]

    def nearest_valid_uv(self, name: str, may_turn: bool) -> uv.FaceUV:
        texels = self.sides[name].texels
        if valid := self.sides[name].rectangle:
            # Straighten a turned face within the same patch of texture.
            return valid if may_turn else uv.FaceUV(valid.start, valid.size)
        options = [uv.nearest_rectangle(texels, rotation) for rotation in (0, 90)]
        best = min(options, key=lambda option: float(((option.corners - texels) ** 2).sum()))
        return best if may_turn else uv.FaceUV(best.start, best.size)


def orient(cuboid: Cuboid, part: Part, bone_axes: Floats, texture_size: tuple[int, int], may_turn: bool) -> Cube:
    """Names the sides so that the UVs are a box, else so that the fewest are turned.

    Among equals the object's own axes win, and then the straightest of the 24 ways.
    """
    object_axes = normalized(part.matrix[:3, :3].T).T
    choices = list(_axis_choices(cuboid, bone_axes))
    own = [axes for axes in choices if _are_alike(axes, object_axes)]
    first = _named(cuboid, part, (own or choices)[0], texture_size)
    if first.box_uv or part.mesh.uvs is None or (own and (any(part.negative_size) or "uv" in part.foreign)):
        return first
    cubes = [first, *(_named(cuboid, part, axes, texture_size) for axes in choices)]
    if boxed := next((cube for cube in cubes if cube.box_uv), None):
        return boxed
    # A cube that stands straight is not tipped over merely to spare a `uv_rotation`.
    if may_turn and own and _are_alike(object_axes, bone_axes):
        return first
    return min(cubes, key=lambda cube: len(cube.turned_sides))


def straightest_along(cuboid: Cuboid, part: Part, axes: Floats, texture_size: tuple[int, int]) -> Cube:
    return _named(cuboid, part, _axis_choices(cuboid, axes)[0], texture_size)


def _axis_choices(cuboid: Cuboid, axes: Floats) -> Floats:
    return np.asarray(axes @ rotations.by_smallest_turn(axes.T @ cuboid.axes))


def _are_alike(first: Floats, second: Floats) -> bool:
    return bool(np.abs(first - second).max() < 1e-4)


def _named(cuboid: Cuboid, part: Part, axes: Floats, texture_size: tuple[int, int]) -> Cube:
    renaming = np.rint(cuboid.axes.T @ axes)
    drawn_size = minecraft_space.to_file(cuboid.size @ np.abs(renaming))
    flips = minecraft_space.swapped(np.where(part.negative_size, -1.0, 1.0))
    # A flat cube's sides are told apart by where they face, which turning it inside out reverses.
    flips[drawn_size == 0] = flips[drawn_size != 0].prod()
    inflate = part.inflate if (drawn_size - 2 * part.inflate)[flips > 0].min(initial=0) > -1e-3 else 0.0
    size = tidied(flips * drawn_size - 2 * inflate, noise=1e-3)

    sides = {}
    for face in cuboid.faces:
        signs = minecraft_space.swapped(face.signs @ renaming) * flips
        axis = int(np.abs(signs.sum(axis=0)).argmax())
        name = uv.FACE_SIDES[axis, int(signs[0, axis])]
        corner_at = dict(zip(map(tuple, (signs > 0).tolist()), face.rectangle.corners, strict=True))
        corners = [corner_at[place] for place in uv.FACE_CORNERS[name]]
        uvs = np.zeros((4, 2)) if part.mesh.uvs is None else part.mesh.uvs[corners]
        texels = uv.to_texels(uvs, texture_size)
        sides[name] = Side(face, corners, texels, uv.exact_rectangle(texels) if face.rectangle.uv_is_whole else None)
    sides = {name: sides[name] for name in uv.FACE_CORNERS if name in sides}

    cube = Cube(cuboid, axes, size, inflate, sides, None)
    if cube.invalid_sides or not cube.is_closed:
        return cube
    if part.mesh.uvs is None:
        return replace(cube, box_uv=(np.zeros(2), False))
    return replace(cube, box_uv=uv.as_box({name: side.texels for name, side in sides.items()}, size))


def tidied(pixels: Floats, noise: float = 1.5e-4) -> Floats:
    """Drops 32-bit noise: a size of 3.9999 would lose a whole texel of box UV."""
    coarse = np.round(pixels, 2)
    return np.where(np.abs(coarse - pixels) < noise, coarse, np.round(pixels, DECIMALS))


def cube_json(cube: Cube, pivot: Floats, unrotated: Floats, faces: dict[str, uv.FaceUV]) -> Json:
    """`unrotated` takes model space to the bone's coordinates with every rest rotation undone."""
    center = minecraft_space.to_file(transformed(unrotated, cube.cuboid.center))
    rotation = unrotated[:3, :3] @ cube.axes
    is_turned = np.abs(rotation - np.eye(3)).max() * lengths(cube.cuboid.size) > INVISIBLE
    if is_turned:
        pivot = tidied(minecraft_space.to_file(transformed(unrotated, pivot)))
        center = pivot + minecraft_space.swapped(minecraft_space.swapped(center - pivot) @ rotation)
    fields = {"origin": rounded(tidied(center - cube.size / 2), DECIMALS), "size": rounded(cube.size, DECIMALS)}
    if cube.inflate:
        fields["inflate"] = rounded(cube.inflate, DECIMALS)
    if is_turned:
        fields |= {
            "pivot": rounded(pivot, DECIMALS),
            "rotation": rounded(minecraft_space.to_angles(rotation), DECIMALS),
        }
    if not cube.box_uv:
        return fields | {"uv": {name: face.to_json() for name, face in faces.items()}}
    start, mirror = cube.box_uv
    return fields | {"uv": rounded(start, uv.DECIMALS)} | ({"mirror": True} if mirror else {})


def pivot_of(cuboid: Cuboid, part: Part, is_alone: bool) -> Floats:
    """The object's origin where the object is this cube and turns with it, else the cube's centre."""
    if is_alone and np.abs(normalized(part.matrix[:3, :3].T) @ cuboid.axes).max(axis=1).min() > 0.9999:
        return part.matrix[:3, 3]
    return cuboid.center
