"""Gives one cube a box UV on texels that no face uses and nobody has painted. The texture grows if it has none left.

Sizes of cubes are in pixels along a file's axes. `corners` is what `CubeInPixels.side_corners` returns.
"""

import numpy as np
from bpy.types import Object

from ...core.cubes import face_pixels, uv
from ...core.cubes.unwrapping import atlas_packer
from ...core.cubes.unwrapping.unwrap import LARGEST_PICTURE, box_uv_shape
from ...core.linalg.arrays import Flags, Floats, Ints, floats
from ..read import textures
from .images import read_pixels, write_pixels
from .sheet import Sheet, read_uvs, write_uvs

_SIZE_NOISE = 1e-3


def give_texels(armature: Object, cube: Object, corners: Ints, size: Floats) -> bool:
    """Lay out a new cube, and paint a template for it. Return False if the texture cannot take it."""
    return _lay_out(_sheet_of(armature, cube), cube, corners, _in_texels(size), None)


def follow_size(armature: Object, cube: Object, corners: Ints, old_size: Floats, new_size: Floats) -> None:
    """Lay out a resized cube anew, and stretch its paint. Without a box UV, it keeps its UVs, which stretch too."""
    sheet, uvs = _sheet_of(armature, cube), read_uvs(cube)
    if uvs is None or len(cube.material_slots) > 1 or (_in_texels(old_size) == _in_texels(new_size)).all():
        return
    old_texels = np.empty((6, 4, 2))
    old_texels[tuple(corners.T)] = uv.to_texels(uvs, sheet.size)
    if uv.as_box_uv(dict(zip(uv.FACE_CORNERS, old_texels, strict=True)), _in_texels(old_size)):
        _lay_out(sheet, cube, corners, _in_texels(new_size), old_texels)


def _sheet_of(armature: Object, cube: Object) -> Sheet:
    return Sheet(armature, next(iter(textures.images_of([cube])), None))


def _in_texels(size: Floats) -> Floats:
    """Return the size that the game lays out a box UV with, except that a thin side gets one texel to paint on."""
    return np.maximum(np.floor(size + _SIZE_NOISE), size > _SIZE_NOISE)


def _lay_out(sheet: Sheet, cube: Object, corners: Ints, size: Floats, old_texels: Floats | None) -> bool:
    resolution = sheet.resolution
    if not resolution:
        return False
    width, height = sheet.size
    old_picture = read_pixels(sheet.image) if sheet.image else np.zeros((height, width, 4))
    is_taken = sheet.used_texels(without=cube)
    by_texel = old_picture.reshape(height, resolution, width, resolution, 4).swapaxes(1, 2).copy()
    if old_texels is not None:
        is_own = np.zeros_like(is_taken)
        for (left, top), (right, bottom) in np.sort(old_texels[:, ::2], axis=1).round().clip(0).astype(int).tolist():
            is_own[top:bottom, left:right] = True
        by_texel[is_own & ~is_taken] = 0
    is_taken |= ((by_texel[..., 3] > 0) & ~face_pixels.template_pixels(by_texel)).any(axis=(2, 3))

    shape = box_uv_shape(*size.astype(int).tolist())
    packed = atlas_packer.pack([shape], _runs(is_taken), sheet.size, LARGEST_PICTURE // resolution, power_of_two=True)
    if packed is None:
        return False
    (start,), new_size = packed
    if new_size != sheet.size:
        sheet.grow(new_size)
    rectangles = uv.box_rectangles(size) + floats([*start, 0, 0])
    write_uvs(cube, uv.to_blender(uv.corners_of(rectangles)[tuple(corners.T)], new_size))
    if sheet.image is None:
        return True

    picture = np.zeros((new_size[1] * resolution, new_size[0] * resolution, 4), dtype=np.float32)
    picture[: height * resolution, : width * resolution] = by_texel.swapaxes(1, 2).reshape(old_picture.shape)
    face_pixels.paint_templates(picture, np.arange(6), rectangles, resolution)
    if old_texels is not None:
        for old_corners, rectangle in zip(old_texels / (width, height), rectangles, strict=True):
            paint = face_pixels.read_face(old_picture, old_corners, *np.abs(rectangle[2:]).astype(int) * resolution)
            had_area = np.ptp(old_corners, axis=0).all()
            if had_area and not face_pixels.is_template(paint):
                face_pixels.write_face(picture, uv.FaceUV(rectangle[:2], rectangle[2:]), paint, resolution)
    write_pixels(sheet.image, picture)
    return True


def _runs(is_taken: Flags) -> list[atlas_packer.Rectangle]:
    """Return a rectangle for each run of taken texels in a row."""
    rows, columns = np.nonzero(np.diff(is_taken, prepend=False, append=False))
    ends = zip(rows[::2].tolist(), columns[::2].tolist(), columns[1::2].tolist(), strict=True)
    return [(left, row, right - left, 1) for row, left, right in ends]
