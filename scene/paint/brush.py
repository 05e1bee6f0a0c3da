"""Makes Blender's Texture Paint work one texel at a time, and on every cube of a model."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Object
from bpy_extras import view3d_utils

from ...core.cubes import uv
from ...core.linalg.arrays import floats, lengths, transformed
from .. import compat, temporary
from ..armatures import armature_of
from ..build.objects import select_only
from ..modelling.picking import part_under
from ..read import textures
from .images import size_of
from .sheet import read_uvs

_BRUSH = "One Texel"
_SHARE_OF_A_TEXEL = 0.5
"""A brush whose radius is this share of a texel leaves no gap in a line, and reaches no second row."""


def start_painting(context: Context, cube: Object) -> None:
    """Enter Texture Paint on a cube, with a hard brush that covers one texel in the Image Editor."""
    _enter(cube)
    paint: Any = context.tool_settings.image_paint  # type: ignore[union-attr]
    paint.mode, paint.interpolation = "MATERIAL", "CLOSEST"
    # Each of these would put paint on texels beside the brush, or less than the whole colour on those under it.
    paint.seam_bleed, paint.dither, paint.use_normal_falloff = 0, 0, False
    compat.activate_brush(paint, bpy.data.brushes.get(_BRUSH) or bpy.data.brushes.new(_BRUSH, mode="TEXTURE_PAINT"))
    # While Blender is still loading its assets, the brush that was active stays so.
    if brush := paint.brush:
        brush.size, brush.strength, brush.spacing = 1, 1, 10
        brush.use_paint_antialiasing = brush.use_pressure_size = brush.use_pressure_strength = False
        compat.make_brush_hard(brush)
    compat.share_brush_settings(context)
    compat.shared_brush_settings(context).size = 1


def aim(context: Any, mouse: tuple[int, int]) -> None:
    """Before a stroke in the 3D view, go over to the cube under the mouse, and fit the brush to its texels there.

    Blender paints one object at a time, and paints the texels whose centres lie within a radius on the screen.
    """
    region, view = context.region, context.region_data
    hit = part_under(context, mouse, armature_of(context.active_object))
    if hit is None:
        return
    obj = hit.obj
    images, uvs = textures.images_of([obj]), read_uvs(obj)
    if not images or uvs is None or hit.polygon >= len(obj.data.polygons):
        return
    face = obj.data.polygons[hit.polygon]
    corners = transformed(hit.matrix, floats([obj.data.vertices[vertex].co for vertex in face.vertices]))
    texels = uv.to_texels(uvs[list(face.loop_indices)], size_of(images[0]))
    steps = np.linalg.lstsq(texels - texels[0], corners - corners[0], rcond=None)[0]
    centre = np.floor(texels[0] + (hit.place - corners[0]) @ np.linalg.pinv(steps)) + 0.5
    around = corners[0] + (centre + floats([(0, 0), (1, 0), (0, 1)]) - texels[0]) @ steps
    on_screen = floats([view3d_utils.location_3d_to_region_2d(region, view, point, default=mouse) for point in around])
    texel_size = float(lengths(on_screen[1:] - on_screen[0]).min())
    if obj != context.active_object:
        _enter(obj)
    compat.set_brush_radius(context, max(_SHARE_OF_A_TEXEL * texel_size, float(lengths(on_screen[0] - mouse)) + 1))


def _enter(cube: Object) -> None:
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    temporary.update_view_layer()
    select_only(cube)
    bpy.ops.object.mode_set(mode="TEXTURE_PAINT")
