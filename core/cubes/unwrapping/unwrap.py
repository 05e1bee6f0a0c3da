"""Lays cubes out on a new texture, with one texel for each pixel of their size, and carries their paint along.

The picture may be finer than the texture that the UVs count in. Its resolution is the number of its pixels along one
texel. Sides are numbered as in `uv.SIDE_NUMBERS`.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from ...linalg.arrays import Flags, Floats, Ints, floats, lengths
from .. import face_pixels, uv
from ..orientation import SIZE_NOISE
from ..uv import FaceUV
from . import atlas_packer
from .unwrap_input import UnwrapInput

LARGEST_PICTURE = 8192
"""The most pixels along a side of the new picture."""
_FINEST_RESOLUTION = 16
_TEMPLATE_PROBE_SIZE = (4, 4)
"""The size in pixels at which a face is sampled, to tell cheaply whether it shows only a template."""

_PictureBySide = dict[int, Floats]


@dataclass(frozen=True)
class UnwrapOptions:
    """The options of Unwrap."""

    per_face: bool = False
    """Whether each side gets a rectangle of its own, even on a cube that could have a box UV."""
    share_identical: bool = False
    """Whether cubes of the same size and paint share their texels."""
    share_mirrored: bool = False
    """Whether a cube at +X shares the texels of its mirror image at -X."""
    power_of_two: bool = False
    """Whether the texture grows only by doubling."""


@dataclass(frozen=True, eq=False)
class Layout:
    """The result of unwrapping."""

    rectangles: Floats
    """The left, top, width and height of each side in texels, with shape (cubes, 6, 4). A negative size is a flip."""
    texture_size: tuple[int, int]
    picture: Floats
    """The new picture, whose size is a whole multiple of `texture_size`."""


@dataclass(frozen=True, eq=False)
class _Sharing:
    """Which cubes use the texels of another."""

    owners: Ints
    """For each cube, the cube whose texels it uses. That is the cube itself if it has its own."""
    is_mirrored: Flags
    """Whether each cube shows those texels as a mirror image."""

    @property
    def is_owner(self) -> Flags:
        """Return whether each cube has texels of its own."""
        return np.asarray(self.owners == np.arange(len(self.owners)))


def unwrap(
    cubes: UnwrapInput,
    pictures: list[_PictureBySide],
    options: UnwrapOptions,
    texture_size: tuple[int, int],
    taken: Sequence[atlas_packer.Rectangle],
    background: Floats | None,
) -> Layout | None:
    """Return new places for the cubes' sides and a picture to match, or None if the picture would be too large.

    For each cube, `pictures` has the whole picture that each side's old UVs point into, if the side has one.
    `texture_size` is the old size in texels. `taken` lists the texels that other faces keep, whose paint is in the
    picture `background`.
    """
    if not taken:
        background = None
    is_box = np.zeros(len(cubes.size), dtype=bool) if options.per_face else _can_have_box_uv(cubes)
    sizes = _sizes_in_texels(cubes.size, is_box)
    side_sizes = np.abs(uv.box_rectangles(sizes)[..., 2:]).astype(np.int64)
    old_corners = cubes.texels / texture_size
    resolution = _resolution(old_corners, pictures, side_sizes, texture_size, background)
    if _cannot_fit(np.where(cubes.has_side[..., None], side_sizes * float(resolution), 0.0), options):
        return None
    paints = _read_paints(old_corners, pictures, side_sizes * resolution)
    sharing = _find_sharing(cubes, is_box, paints, options)

    # The packer gets one shape for each box UV, and then one for each side of the other cubes.
    is_packed_box = sharing.is_owner & is_box
    is_packed_side = (sharing.is_owner & ~is_box)[:, None] & cubes.has_side
    shapes = [box_uv_shape(*size) for size in sizes[is_packed_box].astype(int).tolist()]
    box_count = len(shapes)
    shapes += [((0, 0, width, height),) for width, height in side_sizes[is_packed_side].tolist()]
    packed = atlas_packer.pack(shapes, taken, texture_size, LARGEST_PICTURE // resolution, options.power_of_two)
    if packed is None:
        return None
    positions, new_size = packed
    box_positions, side_positions = np.split(floats(positions).reshape(-1, 2), [box_count])
    offsets = np.zeros(side_sizes.shape)
    offsets[is_packed_box] = box_positions[:, None]
    offsets[is_packed_side] = side_positions
    rectangles = _side_rectangles(sizes, is_box, sharing, offsets)

    picture = _new_picture(new_size, resolution, background, texture_size)
    _paint_sides(picture, resolution, rectangles, cubes.has_side, sharing.is_owner, paints)
    return Layout(rectangles, new_size, picture)


def _can_have_box_uv(cubes: UnwrapInput) -> Flags:
    """Return whether a box UV suits each cube.

    A box UV cannot leave out a side that has an area, and gives no texels to a side that is under a pixel wide.
    """
    drawn_size = cubes.size + 2 * cubes.inflate[:, None]
    is_closed = (cubes.has_side | ~uv.sides_with_area(drawn_size)).all(axis=1)
    is_thin = ((cubes.size < 1) & (np.abs(drawn_size) > uv.THINNEST_SIDE)).any(axis=1)
    return np.asarray(is_closed & ~is_thin)


def _sizes_in_texels(sizes: Floats, is_box: Flags) -> Floats:
    """Return the cubes' sizes in whole texels: rounded down for a box UV, and else up, to at least one texel."""
    rounded_down = np.maximum(uv.box_uv_sizes(sizes), 0)
    rounded_up = np.maximum(np.ceil(np.abs(sizes) - SIZE_NOISE), 1)
    return np.where(is_box[:, None], rounded_down, rounded_up)


def _resolution(
    old_corners: Floats,
    pictures: list[_PictureBySide],
    side_sizes: Ints,
    texture_size: tuple[int, int],
    background: Floats | None,
) -> int:
    """Return the resolution of the new picture, which is high enough that no paint gets coarser, up to a limit."""
    finest = 1.0
    if background is not None:
        finest = max(background.shape[1] / texture_size[0], background.shape[0] / texture_size[1])
    # These are the steps in the old picture for one new texel across and one down, as fractions of its size.
    texel_steps = (old_corners[:, :, [1, 3]] - old_corners[:, :, :1]) / np.maximum(side_sizes, 1)[..., None]
    for cube, picture_by_side in enumerate(pictures):
        for side, picture in picture_by_side.items():
            height, width = picture.shape[:2]
            pixels_per_texel = float(lengths(texel_steps[cube, side] * (width, height)).max())
            if pixels_per_texel > finest:
                probe = face_pixels.read_face(picture, old_corners[cube, side], *_TEMPLATE_PROBE_SIZE)
                if not face_pixels.is_template(probe):
                    finest = pixels_per_texel
    # Noise in the UVs must not raise the resolution by a whole step.
    return min(math.ceil(finest - 0.01), _FINEST_RESOLUTION)


def _cannot_fit(side_pixels: Floats, options: UnwrapOptions) -> bool:
    """Return whether sides of these sizes, with shape (cubes, 6, 2), are sure to need too large a picture.

    This is asked before any paint is read, because the paint of a model at the wrong scale would fill the memory.
    """
    areas = side_pixels.prod(axis=2).sum(axis=1)
    if options.share_identical or options.share_mirrored:
        # Cubes with the same area might share their texels.
        areas = np.unique(areas)
    return bool(side_pixels.max() > LARGEST_PICTURE or areas.sum() > LARGEST_PICTURE**2)


def _read_paints(old_corners: Floats, pictures: list[_PictureBySide], side_pixels: Ints) -> list[_PictureBySide]:
    """Return what each side shows, at its new size in pixels. Sides that show only a template are left out."""
    paints = []
    for cube, picture_by_side in enumerate(pictures):
        paint_by_side = {}
        for side, picture in picture_by_side.items():
            paint = face_pixels.read_face(picture, old_corners[cube, side], *side_pixels[cube, side])
            if not face_pixels.is_template(paint):
                paint_by_side[side] = paint
        paints.append(paint_by_side)
    return paints


def _find_sharing(cubes: UnwrapInput, is_box: Flags, paints: list[_PictureBySide], options: UnwrapOptions) -> _Sharing:
    """Decide which cubes share texels. Cubes with different paint never do."""
    owners = np.arange(len(paints))
    is_mirrored = np.zeros(len(paints), dtype=bool)
    if not (options.share_identical or options.share_mirrored):
        return _Sharing(owners, is_mirrored)

    first_by_look: dict[Hashable, int] = {}
    first_by_look_and_center: dict[Hashable, int] = {}
    # As in the game's own models, the left half, at +X, mirrors the right half. So the right half goes first.
    is_left = cubes.center[:, 0] > 1e-3
    for cube in np.argsort(is_left, kind="stable").tolist():
        form = (tuple(cubes.size[cube].round(2)), is_box[cube])
        look = (form, _paint_key(cubes.has_side[cube], paints[cube], mirror=False))
        x, y, z = cubes.center[cube].round(3).tolist()
        twin = None
        if options.share_mirrored and is_left[cube]:
            mirrored_look = (form, _paint_key(cubes.has_side[cube], paints[cube], mirror=True))
            twin = first_by_look_and_center.get((mirrored_look, (-x, y, z)))
        if twin is not None:
            owners[cube] = owners[twin]
            is_mirrored[cube] = not is_mirrored[twin]
        elif options.share_identical and look in first_by_look:
            owners[cube] = owners[first_by_look[look]]
            is_mirrored[cube] = is_mirrored[first_by_look[look]]
        first_by_look.setdefault(look, cube)
        first_by_look_and_center.setdefault((look, (x, y, z)), cube)
    return _Sharing(owners, is_mirrored)


def _paint_key(has_side: Flags, paint_by_side: _PictureBySide, mirror: bool) -> Hashable:
    """Return a key that is equal for cubes with the same sides and paint. With `mirror`, it is the mirror image's."""
    entries = []
    for side in np.flatnonzero(has_side).tolist():
        pixels = b""
        if side in paint_by_side:
            paint = paint_by_side[side]
            pixels = (paint[:, ::-1] if mirror else paint).tobytes()
        entries.append((uv.MIRRORED_SIDES[side] if mirror else side, pixels))
    return frozenset(entries)


def box_uv_shape(width: int, height: int, depth: int) -> atlas_packer.Shape:
    """Return the texels that a box UV covers: the row of the four vertical sides, and above it the top and bottom."""
    rows = ((0, depth, 2 * (width + depth), height), (depth, 0, 2 * width, depth))
    return tuple(row for row in rows if min(row[2:]) > 0)


def _side_rectangles(sizes: Floats, is_box: Flags, sharing: _Sharing, offsets: Floats) -> Floats:
    """Return `Layout.rectangles`. `offsets` has shape (cubes, 6, 2), with where each side's shape was packed."""
    rectangles = uv.box_rectangles(sizes, sharing.is_mirrored)
    # A side that is packed alone is never upside down. It starts at its shape's left edge, or if mirrored at the right.
    is_per_face = ~is_box
    rectangles[is_per_face, :, 3] = np.abs(rectangles[is_per_face, :, 3])
    rectangles[is_per_face, :, :2] = np.maximum(-rectangles[is_per_face, :, 2:], 0)
    owner_sides = np.where(sharing.is_mirrored[:, None], uv.MIRRORED_SIDES, np.arange(6))
    rectangles[..., :2] += offsets[sharing.owners[:, None], owner_sides]
    return rectangles


def _new_picture(
    new_size: tuple[int, int], resolution: int, background: Floats | None, old_size: tuple[int, int]
) -> Floats:
    """Return a transparent picture for the new texture, with `background` at the texels that it had."""
    width, height = new_size
    picture = np.zeros((height * resolution, width * resolution, 4), dtype=np.float32)
    if background is not None:
        old_width, old_height = old_size
        old_texture = FaceUV(np.zeros(2), floats(old_size))
        corners = old_texture.corners / old_size
        resized = face_pixels.read_face(background, corners, old_width * resolution, old_height * resolution)
        face_pixels.write_face(picture, old_texture, resized, resolution)
    return picture


def _paint_sides(
    picture: Floats, resolution: int, rectangles: Floats, has_side: Flags, is_owner: Flags, paints: list[_PictureBySide]
) -> None:
    """Give each side that has texels of its own a template, and cover that with the side's paint if it has any."""
    is_drawn = is_owner[:, None] & has_side
    _, sides = np.nonzero(is_drawn)
    face_pixels.paint_templates(picture, sides, rectangles[is_drawn], resolution)
    for cube in np.flatnonzero(is_owner).tolist():
        for side, paint in paints[cube].items():
            start, size = rectangles[cube, side].reshape(2, 2)
            face_pixels.write_face(picture, FaceUV(start, size), paint, resolution)
