"""Draws textured triangles with numpy, in an orthographic view: as an icon, or as a sheet."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Floats, Ints, floats, normalized
from . import font

_TOWARDS_LIGHT = normalized(floats([-0.25, 0.75, 0.6]))
"""The direction of the light, in the axes of the view."""
_AMBIENT_LIGHT = 0.55
_DIRECT_LIGHT = 0.5
_LARGEST_COSINE = 0.9
"""With this cap on the direct light, the brightest face shows its texture unchanged."""

_FRAGMENTS_AT_ONCE = 1_000_000
_SAMPLE_POINT = (0.5001, 0.4997)
"""Where a pixel is sampled. It is slightly off centre, so that it never lies on the diagonal of a square face."""
_FRONT_FACE_BIAS = 1e-3
"""The depth, in pixels, by which the side of a flat cube that faces the viewer wins over the other side."""

_BACKGROUND_COLOUR = floats([0.2, 0.22, 0.25, 1])
_CELL_FILL = 0.94
"""The fraction of a sheet's cell that the model spans."""
_LABEL_COLOUR = floats([0.9, 0.9, 0.9, 1])
_LABEL_HEIGHT = 18
_LABEL_MARGIN = 6
_LABEL_DOT_SIZE = 2


@dataclass(frozen=True, eq=False)
class TexturedTriangles:
    """Triangles that share one texture. Both sides of a triangle are drawn, and a texel with no alpha is a hole."""

    triangles: Floats
    """The corners in Blender's axes, with shape (triangles, 3, 3). They go counter-clockwise seen from the front."""
    uvs: Floats
    """The UVs of the corners, with shape (triangles, 3, 2). They run from 0 to 1, starting at the top left."""
    texture: Floats
    """The picture, with shape (height, width, 4)."""
    blends: bool = False
    """Whether a texel is as see-through as its alpha says. As in Bedrock, only fronts are then drawn."""


@dataclass(frozen=True, eq=False)
class View:
    """What one picture shows, and from where."""

    surfaces: Sequence[TexturedTriangles]
    heading: float
    """The viewer's angle about Z, in degrees. At 0, the viewer stands at -Y."""
    label: str = ""
    pitch: float = 22
    """How far the viewer looks down, in degrees."""
    is_lit: bool = True

    @property
    def axes(self) -> Floats:
        """Return the 3 by 3 matrix whose columns point right, up and towards the viewer."""
        sin = np.sin(np.radians(self.heading))
        cos = np.cos(np.radians(self.heading))
        right = floats([cos, sin, 0])
        pitch = np.radians(self.pitch)
        towards_viewer = floats([sin * np.cos(pitch), -cos * np.cos(pitch), np.sin(pitch)])
        return np.stack([right, np.cross(towards_viewer, right), towards_viewer], axis=1)


def draw_icon(view: View, size: int) -> Floats:
    """Return a picture of shape (size, size, 4) that the model fills, on a transparent background."""
    center, scale = _framing([view], size)
    return draw_view(view, size, center, scale)


def draw_sheet(rows: Sequence[Sequence[View]], size: int) -> Floats:
    """Return one picture with a grid of views, all to one scale. Each is `size` pixels a side, below its label."""
    center, scale = _framing([view for row in rows for view in row], _CELL_FILL * size)
    cell_height = _LABEL_HEIGHT + size
    column_count = max(len(row) for row in rows)
    page = np.tile(_BACKGROUND_COLOUR, (len(rows) * cell_height, column_count * size, 1))
    for row_index, row in enumerate(rows):
        for column_index, view in enumerate(row):
            top = row_index * cell_height
            left = column_index * size
            cell = page[top : top + cell_height, left : left + size]
            picture = draw_view(view, size, center, scale)
            cell[_LABEL_HEIGHT:] = _over(picture, _BACKGROUND_COLOUR)
            _draw_label(cell, view.label)
    return page


def _draw_label(cell: Floats, label: str) -> None:
    area = cell[_LABEL_MARGIN:, _LABEL_MARGIN:]
    mask = font.text_mask(label, _LABEL_DOT_SIZE)[:, : area.shape[1]]
    height, width = mask.shape
    area[:height, :width][mask] = _LABEL_COLOUR


def _framing(views: Sequence[View], size: float) -> tuple[Floats, float]:
    """Return the centre, in the axes of a view, and the pixels per unit at which all views fit into `size` pixels."""
    point_sets: list[Floats] = [np.empty((0, 3))]
    for view in views:
        point_sets += [surface.triangles.reshape(-1, 3) @ view.axes for surface in view.surfaces]
    points = np.concatenate(point_sets)
    if not len(points):
        return np.zeros(3), 1.0
    low = points.min(axis=0)
    high = points.max(axis=0)
    longer_side = float((high - low)[:2].max())
    return (low + high) / 2, size / max(longer_side, 1e-6)


def draw_view(view: View, size: int, center: Floats, scale: float) -> Floats:
    """Return a picture of shape (size, size, 4) around `center`, in the view's axes, at `scale` pixels to a unit."""
    frame_buffer = _FrameBuffer(size, view.is_lit)
    for surface in view.surfaces:
        frame_buffer.draw(surface, (surface.triangles @ view.axes - center) * scale)
    frame_buffer.blend()
    return frame_buffer.colours.reshape(size, size, 4)


def _over(front: Floats, back: Floats) -> Floats:
    """Return the RGBA colours `front` laid over `back`. None of the colours is multiplied by its alpha."""
    front_share = front[..., 3:]
    back_share = back[..., 3:] * (1 - front_share)
    alpha = front_share + back_share
    colour = (front[..., :3] * front_share + back[..., :3] * back_share) / np.maximum(alpha, 1e-9)
    return np.concatenate([colour, alpha], axis=-1)


class _FrameBuffer:
    """The colour and the depth of each pixel of a square picture, row after row. A larger depth is nearer."""

    def __init__(self, size: int, is_lit: bool) -> None:
        self._size = size
        self._is_lit = is_lit
        self._see_through: list[tuple[Ints, Floats, Floats]] = []
        """The pixels, depths and colours of the fragments that wait to be blended."""
        self._depths = np.full(size * size, -np.inf)
        self.colours = np.zeros((size * size, 4))

    def draw(self, surface: TexturedTriangles, in_view: Floats) -> None:
        """Draw a surface. `in_view` is its triangles in the axes of the view, in pixels from the picture's centre."""
        normals = np.cross(in_view[:, 1] - in_view[:, 0], in_view[:, 2] - in_view[:, 0])
        # This is 1 for a triangle that is seen from the front, -1 from behind, and 0 edge-on.
        facing = np.where(np.abs(normals[:, 2]) > 1e-9, np.sign(normals[:, 2]), 0.0)
        cosines = np.clip(normalized(normals) @ _TOWARDS_LIGHT * facing, 0, _LARGEST_COSINE)
        brightness = _AMBIENT_LIGHT + _DIRECT_LIGHT * cosines if self._is_lit else np.ones(len(cosines))

        # Rows count downwards, from the top of the picture.
        corners = in_view[..., :2] * (1, -1) + self._size / 2
        low = np.clip(np.rint(corners.min(axis=1)), 0, self._size).astype(np.int64)
        high = np.clip(np.rint(corners.max(axis=1)), 0, self._size).astype(np.int64)
        pixel_counts = np.where(facing > 0 if surface.blends else facing != 0, (high - low).prod(axis=1), 0)
        # Many large triangles would fill the memory, so they are drawn in batches.
        batches = np.cumsum(pixel_counts) // _FRAGMENTS_AT_ONCE
        for batch in np.unique(batches):
            triangles, pixels, weights = _fragments(corners, low, high, np.where(batches == batch, pixel_counts, 0))
            colours = _sample(surface.texture, np.einsum("nk,nkj->nj", weights, surface.uvs[triangles]))
            depths = (weights * in_view[triangles, :, 2]).sum(axis=1) + _FRONT_FACE_BIAS * facing[triangles]

            is_solid = colours[:, 3] > 0
            if surface.blends:
                waiting = np.flatnonzero(is_solid & (colours[:, 3] < 1))
                is_solid[waiting] = False
                lit = np.column_stack(
                    [colours[waiting, :3] * brightness[triangles[waiting], None], colours[waiting, 3]]
                )
                self._see_through.append((pixels[waiting, 1] * self._size + pixels[waiting, 0], depths[waiting], lit))

            opaque = np.flatnonzero(is_solid)
            indices = pixels[opaque, 1] * self._size + pixels[opaque, 0]
            np.maximum.at(self._depths, indices, depths[opaque])
            is_nearest = depths[opaque] >= self._depths[indices]
            visible = opaque[is_nearest]
            indices = indices[is_nearest]
            self.colours[indices, :3] = colours[visible, :3] * brightness[triangles[visible], None]
            self.colours[indices, 3] = 1

    def blend(self) -> None:
        """Lay the see-through fragments over the solid ones, from the back to the front. Call this last."""
        if not self._see_through:
            return
        indices, depths, colours = map(np.concatenate, zip(*self._see_through, strict=True))
        order = np.lexsort((depths, indices))
        order = order[depths[order] > self._depths[indices[order]]]
        indices, colours = indices[order], colours[order]
        layers = np.arange(len(indices)) - np.searchsorted(indices, indices)
        for layer in range(layers.max(initial=-1) + 1):
            own = layers == layer
            self.colours[indices[own]] = _over(colours[own], self.colours[indices[own]])


def _sample(texture: Floats, uvs: Floats) -> Floats:
    """Return the colour of the texel under each UV. The texture repeats beyond its edges."""
    height, width = texture.shape[:2]
    texels = np.floor(uvs * (width, height)).astype(int)
    return np.asarray(texture[texels[:, 1] % height, texels[:, 0] % width])


def _fragments(corners: Floats, low: Ints, high: Ints, pixel_counts: Ints) -> tuple[Ints, Ints, Floats]:
    """Return the triangle, the pixel's (x, y) and the barycentric weights, for each pixel that a triangle covers.

    `corners` has shape (triangles, 3, 2), and `low` and `high` bound each triangle in whole pixels. `pixel_counts` is
    the number of pixels within those bounds, or 0 to skip the triangle.
    """
    triangles = np.repeat(np.arange(len(pixel_counts)), pixel_counts)
    first_fragments = np.cumsum(pixel_counts) - pixel_counts
    rows, columns = np.divmod(np.arange(len(triangles)) - first_fragments[triangles], (high - low)[triangles, 0])
    columns += np.repeat(low[:, 0], pixel_counts)
    rows += np.repeat(low[:, 1], pixel_counts)
    # A corner's weight is the area between the pixel and the other two corners.
    x = np.repeat(corners[..., 0].T, pixel_counts, axis=1) - (columns + _SAMPLE_POINT[0])
    y = np.repeat(corners[..., 1].T, pixel_counts, axis=1) - (rows + _SAMPLE_POINT[1])
    areas = np.stack([x[first] * y[second] - y[first] * x[second] for first, second in ((1, 2), (2, 0), (0, 1))])
    weights = areas / areas.sum(axis=0)
    inside = np.flatnonzero((weights >= 0).all(axis=0))
    return triangles[inside], np.stack([columns[inside], rows[inside]], axis=1), weights[:, inside].T
