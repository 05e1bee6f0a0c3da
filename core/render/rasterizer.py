"""Draws textured triangles with numpy, as an icon or as a sheet."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Flags, Floats, Ints, floats, normalized
from ..model.look import Look, MaterialTraits
from . import font
from .finish import Finish
from .lens import Lens, in_front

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
_BORDER_COLOUR = floats([0.12, 0.13, 0.15, 1])
_CROSSHAIR_REACH = 4
_GLANCE_SIZE = 96
_CUT_OUT = Finish(MaterialTraits())
_BLENDED = Finish(MaterialTraits(Look.BLEND, culls=True))


@dataclass(frozen=True, eq=False)
class TexturedTriangles:
    """Triangles that share one texture. By default, both sides are drawn, and a texel with no alpha is a hole."""

    triangles: Floats
    """The corners in Blender's axes, with shape (triangles, 3, 3). They go counter-clockwise seen from the front."""
    uvs: Floats
    """The UVs of the corners, with shape (triangles, 3, 2). They run from 0 to 1, starting at the top left."""
    texture: Floats
    """The picture, with shape (height, width, 4)."""
    blends: bool = False
    """Whether a texel is as see-through as its alpha says. As in Bedrock, only fronts are then drawn."""
    finish: Finish | None = None
    """A material of the game, which takes the place of `blends`."""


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
    lens: Lens | None = None
    """The eye of a view in perspective. Without one, the view is orthographic."""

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


def shows_anything(view: View) -> bool:
    """Return whether a view has any pixel that is not clear."""
    return bool(draw_icon(view, _GLANCE_SIZE).any())


def draw_sheet(rows: Sequence[Sequence[View]], size: int) -> Floats:
    """Return one picture with a grid of views, all to one scale. Each is `size` pixels high, below its label."""
    center, scale = cell_framing([view for row in rows for view in row], size)
    return tiled([[draw_cell(view, size, center, scale) for view in row] for row in rows])


def tiled(rows: Sequence[Sequence[Floats]]) -> Floats:
    """Return one picture with a grid of cells, which all have one size."""
    height, width = rows[0][0].shape[:2]
    page = np.tile(_BACKGROUND_COLOUR, (len(rows) * height, max(map(len, rows)) * width, 1))
    for index, row in enumerate(rows):
        page[index * height : (index + 1) * height, : len(row) * width] = np.hstack(row)
    return page


def cell_framing(views: Iterable[View], size: int) -> tuple[Floats, float]:
    """Return the centre and the scale for `draw_cell` at which all these views fit."""
    return _framing(views, _CELL_FILL * size)


def draw_cell(view: View, size: int, center: Floats, scale: float) -> Floats:
    """Return an opaque picture of a view below its label. The arguments are those of `draw_view`."""
    picture = draw_view(view, size, center, scale, _BACKGROUND_COLOUR)
    if view.lens:
        row, column = size // 2, picture.shape[1] // 2
        picture[row, column - _CROSSHAIR_REACH : column + _CROSSHAIR_REACH + 1] = _LABEL_COLOUR
        picture[row - _CROSSHAIR_REACH : row + _CROSSHAIR_REACH + 1, column] = _LABEL_COLOUR
        picture[[0, -1]] = picture[:, [0, -1]] = _BORDER_COLOUR
    cell = np.vstack([np.tile(_BACKGROUND_COLOUR, (_LABEL_HEIGHT, picture.shape[1], 1)), picture])
    _draw_label(cell, view.label)
    return cell


def _draw_label(cell: Floats, label: str) -> None:
    area = cell[_LABEL_MARGIN:, _LABEL_MARGIN:-_LABEL_MARGIN]
    mask = font.text_mask(label, _LABEL_DOT_SIZE)[:, : area.shape[1]]
    height, width = mask.shape
    area[:height, :width][mask] = _LABEL_COLOUR


def _framing(views: Iterable[View], size: float) -> tuple[Floats, float]:
    """Return the centre, in the axes of a view, and the pixels per unit at which all views fit into `size` pixels."""
    point_sets: list[Floats] = [np.empty((0, 3))]
    for view in views:
        for surface in view.surfaces:
            if len(points := surface.triangles.reshape(-1, 3) @ view.axes):
                point_sets.append(np.stack([points.min(axis=0), points.max(axis=0)]))
    points = np.concatenate(point_sets)
    if not len(points):
        return np.zeros(3), 1.0
    low = points.min(axis=0)
    high = points.max(axis=0)
    longer_side = float((high - low)[:2].max())
    return (low + high) / 2, size / max(longer_side, 1e-6)


def draw_view(view: View, size: int, center: Floats, scale: float, background: Floats | None = None) -> Floats:
    """Return a picture of shape (size, size, 4) around `center`, in the view's axes, at `scale` pixels to a unit.

    A view with a lens needs no centre and no scale, and is as wide as the lens says.
    """
    lens = view.lens
    width = round(size * lens.aspect) if lens else size
    frame_buffer = _FrameBuffer(width, size, view, background)
    for surface in view.surfaces:
        if lens:
            in_view, uvs = in_front((surface.triangles - lens.eye) @ view.axes, surface.uvs)
            frame_buffer.draw(surface, uvs, in_view, lens.projected(in_view, size))
        else:
            in_view = (surface.triangles @ view.axes - center) * scale
            frame_buffer.draw(surface, surface.uvs, in_view, in_view)
    frame_buffer.blend()
    return frame_buffer.colours.reshape(size, width, 4)


def _over(front: Floats, back: Floats) -> Floats:
    """Return the RGBA colours `front` laid over `back`. None of the colours is multiplied by its alpha."""
    front_share = front[..., 3:]
    back_share = back[..., 3:] * (1 - front_share)
    alpha = front_share + back_share
    colour = (front[..., :3] * front_share + back[..., :3] * back_share) / np.maximum(alpha, 1e-9)
    return np.concatenate([colour, alpha], axis=-1)


def _normals(triangles: Floats) -> Floats:
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


class _FrameBuffer:
    """The colour and the depth of each pixel of a picture, row after row. A larger depth is nearer."""

    def __init__(self, width: int, height: int, view: View, background: Floats | None) -> None:
        self._size = np.array([width, height])
        self._view = view
        self._see_through: list[tuple[Ints, Floats, Floats, Flags]] = []
        """The pixels, depths and colours of the fragments that wait to be blended, and whether each is added."""
        self._depths = np.full(width * height, -np.inf)
        self.colours = np.tile(np.zeros(4) if background is None else background, (width * height, 1))

    def draw(self, surface: TexturedTriangles, uvs: Floats, in_view: Floats, on_screen: Floats) -> None:
        """Draw a surface. `in_view` is its triangles in the axes of the view, and `on_screen` their pixels and depths.

        Pixels count from the picture's centre. Of two surfaces in one place, the later one is seen.
        """
        finish = surface.finish or (_BLENDED if surface.blends else _CUT_OUT)
        adds = finish.traits.adds and finish.traits.look is Look.BLEND
        areas = _normals(on_screen)[:, 2]
        # This is 1 for a triangle that is seen from the front, -1 from behind, and 0 edge-on.
        facing = np.where(np.abs(areas) > 1e-9, np.sign(areas), 0.0)
        cosines = np.clip(normalized(_normals(in_view)) @ _TOWARDS_LIGHT * facing, 0, _LARGEST_COSINE)
        brightness = _AMBIENT_LIGHT + _DIRECT_LIGHT * cosines if self._view.is_lit else np.ones(len(cosines))

        # Rows count downwards, from the top of the picture.
        corners = on_screen[..., :2] * (1, -1) + self._size / 2
        low = np.clip(np.rint(corners.min(axis=1)), 0, self._size).astype(np.int64)
        high = np.clip(np.rint(corners.max(axis=1)), 0, self._size).astype(np.int64)
        pixel_counts = np.where(facing > 0 if finish.traits.culls else facing != 0, (high - low).prod(axis=1), 0)
        # Many large triangles would fill the memory, so they are drawn in batches.
        batches = np.cumsum(pixel_counts) // _FRAGMENTS_AT_ONCE
        for batch in np.unique(batches):
            triangles, pixels, weights = _fragments(corners, low, high, np.where(batches == batch, pixel_counts, 0))
            shares = weights * on_screen[triangles, :, 2]
            depths = shares.sum(axis=1)
            if self._view.lens:
                # In perspective, the nearer part of a triangle takes up more of the picture.
                weights = shares / depths[:, None]
            depths += _FRONT_FACE_BIAS * facing[triangles]
            texels = _sample(surface.texture, np.einsum("nk,nkj->nj", weights, uvs[triangles]))
            colours = finish.colours(texels, brightness[triangles])
            self._put(pixels[:, 1] * self._size[0] + pixels[:, 0], depths, colours, adds)

    def _put(self, indices: Ints, depths: Floats, colours: Floats, adds: bool) -> None:
        is_solid = (colours[:, 3] >= 1) & (not adds)
        waiting = np.flatnonzero(~is_solid & (colours[:, 3] > 0))
        if len(waiting):
            self._see_through.append((indices[waiting], depths[waiting], colours[waiting], np.full(len(waiting), adds)))
        solid = np.flatnonzero(is_solid)
        np.maximum.at(self._depths, indices[solid], depths[solid])
        visible = solid[depths[solid] >= self._depths[indices[solid]]]
        self.colours[indices[visible]] = colours[visible]

    def blend(self) -> None:
        """Lay the see-through fragments over the solid ones, from the back to the front. Call this last."""
        if not self._see_through:
            return
        indices, depths, colours, adds = map(np.concatenate, zip(*self._see_through, strict=True))
        order = np.lexsort((depths, indices))
        order = order[depths[order] >= self._depths[indices[order]]]
        indices, colours, adds = indices[order], colours[order], adds[order]
        layers = np.arange(len(indices)) - np.searchsorted(indices, indices)
        for layer in range(layers.max(initial=-1) + 1):
            laid, added = (layers == layer) & ~adds, (layers == layer) & adds
            self.colours[indices[laid]] = _over(colours[laid], self.colours[indices[laid]])
            light = colours[added, :3] * colours[added, 3:]
            self.colours[indices[added], :3] = np.minimum(self.colours[indices[added], :3] + light, 1)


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
