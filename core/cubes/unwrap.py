"""Lays cubes out on a texture, and carries their paint along."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Flags, Floats, Ints, floats, lengths
from . import atlas_packer, face_pixels, uv
from .unwrap_input import Canvases
from .uv import FaceUV

LARGEST_PICTURE = 8192
_FINEST_RESOLUTION = 16

_BySide = dict[int, Floats]


@dataclass(frozen=True)
class Style:
    per_face: bool = False
    share_identical: bool = False
    share_mirrored: bool = False
    power_of_two: bool = False


@dataclass(frozen=True, eq=False)
class Layout:
    rectangles: Floats
    """By cube and side: left, top, width and height."""
    texture_size: tuple[int, int]
    picture: Floats


def unwrap(
    cubes: Canvases,
    pictures: list[_BySide],
    style: Style,
    texture_size: tuple[int, int],
    taken: Sequence[atlas_packer.Rectangle],
    background: Floats | None,
) -> Layout | None:
    """`pictures` has what each painted side shows now. None if the texture would be too large.

    `taken` is in use by other cubes, whose paint is in `background`.
    """
    is_box = _fit_a_box(cubes) & (not style.per_face)
    sizes = np.where(is_box[:, None], np.floor(cubes.size + 1e-7), np.maximum(np.ceil(np.abs(cubes.size) - 1e-3), 1))
    sizes = np.maximum(sizes, 0)
    extents = np.abs(uv.box_rectangles(sizes)[..., 2:]).astype(np.int64)
    corners = cubes.texels / texture_size
    resolution = _resolution(corners, pictures, extents, texture_size, background if taken else None)
    if _cannot_fit(extents * cubes.has_side[..., None] * float(resolution), style):
        return None
    paints = _paints(corners, pictures, extents * resolution)
    leaders, mirrored = _sharing(cubes, is_box, paints, style)
    leads = leaders == np.arange(len(leaders))

    nets, loose = leads & is_box, (leads & ~is_box)[:, None] & cubes.has_side
    shapes = [_net(*size) for size in sizes[nets].astype(int).tolist()]
    shapes += [((0, 0, width, height),) for width, height in extents[loose].tolist()]
    if not (
        packed := atlas_packer.pack(shapes, taken, texture_size, LARGEST_PICTURE // resolution, style.power_of_two)
    ):
        return None
    places, size = np.zeros(extents.shape), packed[1]
    of_nets, places[loose] = np.split(floats(packed[0]).reshape(-1, 2), [int(nets.sum())])
    places[nets] = of_nets[:, None]

    rectangles = uv.box_rectangles(sizes, mirrored)
    rectangles[~is_box, :, 3] = extents[~is_box, :, 1]
    rectangles[~is_box, :, :2] = np.maximum(-rectangles[~is_box, :, 2:], 0)
    rectangles[..., :2] += places[leaders[:, None], np.where(mirrored[:, None], uv.MIRRORED_SIDES, np.arange(6))]

    picture = np.zeros((size[1] * resolution, size[0] * resolution, 4), dtype=np.float32)
    if background is not None and taken:
        whole = FaceUV(np.zeros(2), floats(texture_size))
        kept = face_pixels.lifted(background, whole.corners / texture_size, *whole.size.astype(int) * resolution)
        face_pixels.lay(picture, whole, kept, resolution)
    drawn = leads[:, None] & cubes.has_side
    face_pixels.lay_templates(picture, np.nonzero(drawn)[1], rectangles[drawn], resolution)
    for index in np.flatnonzero(leads).tolist():
        for side, paint in paints[index].items():
            face_pixels.lay(picture, FaceUV(*rectangles[index, side].reshape(2, 2)), paint, resolution)
    return Layout(rectangles, size, picture)


def _fit_a_box(cubes: Canvases) -> Flags:
    """A box UV cannot leave out a side that has an area, and gives no texels to one that is under a pixel."""
    drawn = cubes.size + 2 * cubes.inflate[:, None]
    is_thin = (cubes.size < 1) & (np.abs(drawn) > 1e-6)
    return np.asarray((cubes.has_side | ~uv.sides_with_area(drawn)).all(axis=1) & ~is_thin.any(axis=1))


def _cannot_fit(pixels: Floats, style: Style) -> bool:
    """Known before any paint is lifted, which for a model at the wrong scale would fill the memory."""
    areas = pixels.prod(axis=2).sum(axis=1)
    least = np.unique(areas).sum() if style.share_identical or style.share_mirrored else areas.sum()
    return bool(pixels.max() > LARGEST_PICTURE or least > LARGEST_PICTURE**2)


def _net(w: int, h: int, d: int) -> atlas_packer.Shape:
    return tuple(part for part in ((0, d, 2 * (w + d), h), (d, 0, 2 * w, d)) if min(part[2:]) > 0)


def _resolution(
    corners: Floats, pictures: list[_BySide], extents: Ints, texture_size: tuple[int, int], kept: Floats | None
) -> int:
    """Pixels of the picture to a texel: enough that no paint gets coarser."""
    finest = 1.0 if kept is None else max(kept.shape[1] / texture_size[0], kept.shape[0] / texture_size[1])
    spans = (corners[:, :, [1, 3]] - corners[:, :, :1]) / np.maximum(extents, 1)[..., None]
    for index, own in enumerate(pictures):
        for side, picture in own.items():
            density = float(lengths(spans[index, side] * picture.shape[1::-1]).max())
            if density > finest and not face_pixels.is_template(
                face_pixels.lifted(picture, corners[index, side], 4, 4)
            ):
                finest = density
    return min(math.ceil(finest - 0.01), _FINEST_RESOLUTION)


def _paints(corners: Floats, pictures: list[_BySide], pixels: Ints) -> list[_BySide]:
    """Of the sides that show more than a template."""
    shown = (
        {side: face_pixels.lifted(picture, corners[index, side], *pixels[index, side]) for side, picture in own.items()}
        for index, own in enumerate(pictures)
    )
    return [{side: paint for side, paint in own.items() if not face_pixels.is_template(paint)} for own in shown]


def _sharing(cubes: Canvases, is_box: Flags, paints: list[_BySide], style: Style) -> tuple[Ints, Flags]:
    """For each cube, the one whose texels it uses, and whether as a mirror image. Different paint is never merged."""

    def looks(index: int, mirror: bool) -> Hashable:
        paint = paints[index]
        sides = frozenset(
            (
                uv.MIRRORED_SIDES[side] if mirror else side,
                paint[side][:, :: -1 if mirror else 1].tobytes() if side in paint else b"",
            )
            for side in np.flatnonzero(cubes.has_side[index]).tolist()
        )
        return tuple(cubes.size[index].round(2)), is_box[index], sides

    def place(index: int, mirror: bool) -> Hashable:
        return tuple((cubes.center[index] * (-1 if mirror else 1, 1, 1)).round(3))

    leaders, mirrored = np.arange(len(paints)), np.zeros(len(paints), dtype=bool)
    if not (style.share_identical or style.share_mirrored):
        return leaders, mirrored
    seen: dict[Hashable, int] = {}
    is_left = cubes.center[:, 0] > 1e-3
    # As in the game's own models, the right side is drawn and the left side mirrors it.
    for index in np.argsort(is_left, kind="stable").tolist():
        twin = seen.get((looks(index, True), place(index, True))) if style.share_mirrored and is_left[index] else None
        own = looks(index, False)
        if twin is not None:
            leaders[index], mirrored[index] = leaders[twin], not mirrored[twin]
        elif style.share_identical and (like := seen.get(own)) is not None:
            leaders[index], mirrored[index] = leaders[like], mirrored[like]
        for key in (own, (own, place(index, False))):
            seen.setdefault(key, index)
    return leaders, mirrored
