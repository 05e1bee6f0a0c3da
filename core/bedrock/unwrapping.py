"""Lays cubes out on a texture, and carries their paint along."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from .. import packing
from ..arrays import Floats, floats, lengths
from . import painting, uv
from .cubes import Cube
from .uv import FaceUV

LARGEST_PICTURE = 8192
_FINEST_RESOLUTION = 16


@dataclass(frozen=True, eq=False)
class Canvas:
    """A cube, and the picture that each of its painted sides shows now."""

    cube: Cube
    pictures: dict[str, Floats]


@dataclass(frozen=True)
class Style:
    per_face: bool = False
    share_identical: bool = False
    share_mirrored: bool = False


@dataclass(frozen=True, eq=False)
class Layout:
    faces: list[dict[str, FaceUV]]
    """For each canvas."""
    texture_size: tuple[int, int]
    picture: Floats


@dataclass(frozen=True, eq=False)
class _Island:
    """Faces that move together: a whole box net, or one face."""

    faces: dict[str, FaceUV]
    shape: packing.Shape


def unwrap(
    canvases: Sequence[Canvas],
    style: Style,
    texture_size: tuple[int, int],
    taken: Sequence[packing.Rectangle],
    background: Floats | None,
) -> Layout | None:
    """`taken` is in use by other cubes, whose paint is in `background`. None if the texture would be too large."""
    resolution = _resolution(canvases, texture_size, background if taken else None)
    paints = [_paint_of(canvas, style, texture_size, resolution) for canvas in canvases]
    leaders, mirrored = _sharing(canvases, paints, style)
    nets = [_islands(canvas.cube, style, mirror) for canvas, mirror in zip(canvases, mirrored, strict=True)]
    slots = [(index, number) for index in sorted(set(leaders)) for number in range(len(nets[index]))]
    shapes = [nets[index][number].shape for index, number in slots]
    if not (packed := packing.pack(shapes, taken, texture_size, LARGEST_PICTURE // resolution)):
        return None
    place_of, size = dict(zip(slots, packed[0], strict=True)), packed[1]

    picture = np.zeros((size[1] * resolution, size[0] * resolution, 4), dtype=np.float32)
    if background is not None and taken:
        whole = FaceUV(np.zeros(2), floats(texture_size))
        painting.lay(
            picture,
            whole,
            painting.lifted(background, whole.corners / texture_size, *whole.size.astype(int) * resolution),
            resolution,
        )
    layouts = []
    for index, leader in enumerate(leaders):
        layouts.append(
            {
                side: FaceUV(face.start + place_of[leader, number], face.size)
                for number, island in enumerate(nets[index])
                for side, face in island.faces.items()
            }
        )
        for side, face in layouts[-1].items() if index == leader else ():
            width, height = np.abs(face.size).astype(int)
            paint = paints[index].get(side)
            painting.lay(
                picture,
                face,
                painting.template(side, width, height, resolution) if paint is None else paint,
                resolution,
            )
    return Layout(layouts, size, picture)


def _fits_a_box(cube: Cube, style: Style) -> bool:
    """A side under one pixel would get no texels in a box."""
    return not style.per_face and cube.is_closed and not ((cube.size < 1) & (cube.size + 2 * cube.inflate > 0)).any()


def _islands(cube: Cube, style: Style, mirror: bool) -> list[_Island]:
    if _fits_a_box(cube, style):
        w, h, d = np.floor(cube.size + 1e-7).astype(int).tolist()
        faces = {side: face for side, face in uv.box_layout(cube.size, mirror).items() if side in cube.sides}
        return [_Island(faces, tuple(part for part in ((0, d, 2 * (w + d), h), (d, 0, 2 * w, d)) if min(part[2:]) > 0))]
    islands = []
    for side, face in uv.box_layout(np.maximum(np.ceil(cube.size - 1e-3), 1)).items():
        width, height = np.abs(face.size).astype(int).tolist()
        own = FaceUV(floats([width * mirror, 0]), floats([-width if mirror else width, height]))
        if (name := _mirror_side(side) if mirror else side) in cube.sides:
            islands.append(_Island({name: own}, ((0, 0, width, height),)))
    return islands


def _mirror_side(side: str) -> str:
    return {"east": "west", "west": "east"}.get(side, side)


def _resolution(canvases: Sequence[Canvas], texture_size: tuple[int, int], kept: Floats | None) -> int:
    """Pixels of the picture to a texel: enough that no paint gets coarser."""
    densities = [1.0 if kept is None else max(kept.shape[1] / texture_size[0], kept.shape[0] / texture_size[1])]
    for canvas in canvases:
        sizes = uv.box_layout(np.maximum(canvas.cube.size, 1))
        for side, picture in canvas.pictures.items():
            corners = canvas.cube.sides[side].texels / texture_size
            spans = lengths((corners[[1, 3]] - corners[0]) * picture.shape[1::-1])
            density = float((spans / np.abs(sizes[side].size)).max())
            if density > max(densities) and not painting.is_template(painting.lifted(picture, corners, 4, 4)):
                densities.append(density)
    return min(math.ceil(max(densities) - 0.01), _FINEST_RESOLUTION)


def _paint_of(canvas: Canvas, style: Style, texture_size: tuple[int, int], resolution: int) -> dict[str, Floats]:
    paints = {}
    for island in _islands(canvas.cube, style, mirror=False):
        for side in island.faces.keys() & canvas.pictures.keys():
            width, height = np.abs(island.faces[side].size).astype(int) * resolution
            corners = canvas.cube.sides[side].texels / texture_size
            if not painting.is_template(paint := painting.lifted(canvas.pictures[side], corners, width, height)):
                paints[side] = paint
    return paints


def _sharing(canvases: Sequence[Canvas], paints: list[dict[str, Floats]], style: Style) -> tuple[list[int], list[bool]]:
    """For each cube, the one whose texels it uses, and whether as a mirror image. Different paint is never merged."""

    def looks(index: int, mirror: bool) -> Hashable:
        cube, paint = canvases[index].cube, paints[index]
        shown = {
            side: paint[side][:, :: -1 if mirror else 1].tobytes() if side in paint else b"" for side in cube.sides
        }
        sides = frozenset((_mirror_side(side) if mirror else side, pixels) for side, pixels in shown.items())
        return tuple(cube.size.round(2)), _fits_a_box(cube, style), sides

    def place(index: int, mirror: bool) -> Hashable:
        return tuple((canvases[index].cube.cuboid.center * (-1 if mirror else 1, 1, 1)).round(3))

    leaders, mirrored = list(range(len(canvases))), [False] * len(canvases)
    seen: dict[Hashable, int] = {}
    # As in the game's own models, the right side is drawn and the left side mirrors it.
    for index in sorted(leaders, key=lambda index: canvases[index].cube.cuboid.center[0] > 1e-3):
        is_left = canvases[index].cube.cuboid.center[0] > 1e-3
        twin = seen.get((looks(index, True), place(index, True))) if style.share_mirrored and is_left else None
        if twin is not None:
            leaders[index], mirrored[index] = leaders[twin], not mirrored[twin]
        elif style.share_identical and (like := seen.get(looks(index, False))) is not None:
            leaders[index], mirrored[index] = leaders[like], mirrored[like]
        for key in (looks(index, False), (looks(index, False), place(index, False))):
            seen.setdefault(key, index)
    return leaders, mirrored
