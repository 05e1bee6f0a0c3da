"""Draws textured triangles without Blender's renderer: one picture, or a sheet of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Floats, Ints, floats, normalized
from . import png

_BACKGROUND, _INK = floats([0.2, 0.22, 0.25, 1]), floats([0.9, 0.9, 0.9, 1])
_LIGHT = normalized(floats([-0.25, 0.75, 0.6]))
_PITCH = np.radians(22)
_FRAGMENTS_AT_ONCE = 1_000_000
_LABEL_HEIGHT = 18


@dataclass(frozen=True, eq=False)
class TexturedTriangles:
    triangles: Floats
    """In Blender's axes, counter-clockwise from the front."""
    uvs: Floats
    """By triangle and corner, 0 to 1 from the top left."""
    texture: Floats


@dataclass(frozen=True, eq=False)
class View:
    surfaces: Sequence[TexturedTriangles]
    heading: float
    """Degrees about Z. At 0, the viewer stands at -Y."""
    label: str = ""

    @property
    def axes(self) -> Floats:
        """Right, up and towards the viewer, as columns."""
        sin, cos = np.sin(np.radians(self.heading)), np.cos(np.radians(self.heading))
        right, back = floats([cos, sin, 0]), floats([sin * np.cos(_PITCH), -cos * np.cos(_PITCH), np.sin(_PITCH)])
        return np.stack([right, np.cross(back, right), back], axis=1)


def icon(view: View, size: int) -> Floats:
    """Filling the picture, on nothing."""
    return _drawn(view, size, *_framing([view], size))


def sheet(rows: Sequence[Sequence[View]], size: int) -> Floats:
    """All to one scale, each under its label."""
    centre, scale = _framing([view for row in rows for view in row], 0.94 * size)
    page = np.tile(_BACKGROUND, (len(rows) * (size + _LABEL_HEIGHT), max(map(len, rows)) * size, 1))
    for down, row in enumerate(rows):
        for across, view in enumerate(row):
            cell = page[down * (size + _LABEL_HEIGHT) :, across * size :][: size + _LABEL_HEIGHT, :size]
            drawn = _drawn(view, size, centre, scale)
            cell[_LABEL_HEIGHT:] = np.where(drawn[..., 3:] > 0, drawn, _BACKGROUND)
            dots = png.lettering(view.label, 2)[:, : size - 6]
            cell[6 : 6 + len(dots), 6 : 6 + dots.shape[1]][dots] = _INK
    return page


def _framing(views: Sequence[View], size: float) -> tuple[Floats, float]:
    clouds = [each.triangles.reshape(-1, 3) @ view.axes for view in views for each in view.surfaces]
    if not len(points := np.concatenate([np.empty((0, 3)), *clouds])):
        return np.zeros(3), 1.0
    low, high = points.min(axis=0), points.max(axis=0)
    return (low + high) / 2, size / max(float((high - low)[:2].max()), 1e-6)


def _drawn(view: View, size: int, centre: Floats, scale: float) -> Floats:
    colours, depths = np.zeros((size * size, 4)), np.full(size * size, -np.inf)
    for surface in view.surfaces:
        seen = (surface.triangles @ view.axes - centre) * scale
        normals = np.cross(seen[:, 1] - seen[:, 0], seen[:, 2] - seen[:, 0])
        facing = np.sign(normals[:, 2]) * (np.abs(normals[:, 2]) > 1e-9)
        shades = 0.55 + 0.5 * np.clip(normalized(normals) @ _LIGHT * facing, 0, 0.9)
        corners = seen[..., :2] * (1, -1) + size / 2
        low, high = (np.clip(np.rint(each), 0, size).astype(np.int64) for each in (corners.min(1), corners.max(1)))
        counts = (high - low).prod(axis=1) * (facing != 0)
        batches = np.cumsum(counts) // _FRAGMENTS_AT_ONCE
        for batch in np.unique(batches):
            triangle, pixels, weights = _fragments(corners, low, high, counts * (batches == batch))
            height, width = surface.texture.shape[:2]
            texels = np.floor(np.einsum("nk,nkj->nj", weights, surface.uvs[triangle]) * (width, height)).astype(int)
            paint = surface.texture[texels[:, 1] % height, texels[:, 0] % width]
            # Of the two sides of a flat cube, the one that faces the viewer wins.
            depth = (weights * seen[triangle, :, 2]).sum(axis=1) + 1e-3 * facing[triangle]
            shown = np.flatnonzero(paint[:, 3] > 0)
            at = pixels[shown, 1] * size + pixels[shown, 0]
            np.maximum.at(depths, at, depth[shown])
            nearest = depth[shown] >= depths[at]
            shown, at = shown[nearest], at[nearest]
            colours[at, :3], colours[at, 3] = paint[shown, :3] * shades[triangle[shown], None], 1
    return colours.reshape(size, size, 4)


def _fragments(corners: Floats, low: Ints, high: Ints, counts: Ints) -> tuple[Ints, Ints, Floats]:
    """For each pixel inside a triangle: the triangle, the pixel, and the weights of the three corners."""
    triangle = np.repeat(np.arange(len(counts)), counts)
    rows, columns = np.divmod(
        np.arange(len(triangle)) - (np.cumsum(counts) - counts)[triangle], (high - low)[triangle, 0]
    )
    pixels = low[triangle] + np.stack([columns, rows], axis=1)
    # Off-centre by a hair, so that no pixel lies on the diagonal between two triangles.
    x, y = np.moveaxis(corners[triangle] - (pixels + (0.5001, 0.4997))[:, None], -1, 0)
    areas = np.roll(x, -1, axis=1) * np.roll(y, -2, axis=1) - np.roll(y, -1, axis=1) * np.roll(x, -2, axis=1)
    weights = areas / areas.sum(axis=1, keepdims=True)
    inside = (weights >= 0).all(axis=1)
    return triangle[inside], pixels[inside], weights[inside]
