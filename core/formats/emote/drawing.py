"""Draws the player in a pose."""

from functools import cache

import numpy as np

from ...cubes import face_pixels, uv
from ...linalg.arrays import Floats, floats, transformed
from ...render import png, rasterizer
from ...render.rasterizer import TexturedTriangles, View
from ..bedrock.entity import humanoid
from .rig import BONES, pieces

_ICON_SIZE = 256
_ICON_HEADING, _ICON_PITCH = 20, 8


@cache
def plain_skin() -> Floats:
    """Return a skin with a colour for each side."""
    picture = np.zeros((*humanoid.SKIN_SIZE, 4))
    for _, size, start in humanoid.limbs().values():
        face_pixels.paint_templates(picture, np.arange(6), uv.box_rectangles(floats(size)) + floats([*start, 0, 0]))
    return picture


def surface_of(deformations: Floats, skin: Floats | None) -> TexturedTriangles:
    """Return the player in one pose, which has a matrix for each of `BONES`."""
    by_bone, boxes = dict(zip(BONES, deformations, strict=True)), list(pieces())
    corners = floats([transformed(by_bone[piece.bone], piece.corners) for piece in boxes])
    uvs = uv.to_texels(floats([list(piece.uvs.values()) for piece in boxes]), (1, 1))
    triangles = (each[:, :, uv.FACE_TRIANGLES].reshape(-1, 3, each.shape[-1]) for each in (corners, uvs))
    return TexturedTriangles(next(triangles), next(triangles), plain_skin() if skin is None else skin)


def most_turned_pose(poses: Floats) -> Floats:
    """Return a copy of the one of some poses in which the parts are turned furthest."""
    return np.array(poses[np.trace(poses[..., :3, :3], axis1=-2, axis2=-1).sum(axis=1).argmin()])


def icon_of(pose: Floats, skin: Floats | None) -> bytes:
    """Return the PNG file that shows the player in a pose."""
    view = View([surface_of(pose, skin)], _ICON_HEADING, pitch=_ICON_PITCH)
    return png.encode_png(rasterizer.draw_icon(view, _ICON_SIZE))
