"""Makes the one mesh that Blender bakes for a whole model.

Every value that a material reads from its mesh or its object is stored on the corners of this mesh, so that joining
the parts changes no colour.
"""

from dataclasses import dataclass

import numpy as np

from ..cubes.uv import corners_of, to_blender
from ..linalg import rotations
from ..linalg.arrays import Flags, Floats, Ints, floats
from ..model.shading import Shading
from .density import SLACK
from .faces import Charts, Faces, Groups
from .layout import Layout, Size


@dataclass(frozen=True, eq=False)
class Canvas:
    """Polygons that share no vertex, so that each corner is a vertex. A later polygon is baked over an earlier one."""

    size: Size
    points: Floats
    """The position of each corner, with shape (corners, 3)."""
    uvs: Floats
    """Blender's UVs on the baked texture, with shape (corners, 2)."""
    inputs: Floats
    """The values of `Shading.inputs` of each corner's material, with shape (corners, most inputs, 3)."""
    totals: Ints
    """The number of corners of each polygon."""
    shadings: list[Shading]
    shading_of_polygon: Ints


def canvas_for(faces: Faces, charts: Charts, layout: Layout, chosen: Flags) -> Canvas:
    """Return the mesh that bakes the `chosen` charts into their cells."""
    matrices = floats([part.matrix for part in faces.parts])
    values = np.concatenate([_points(faces, matrices)[:, None], _inputs(faces)], axis=1)
    polygons = np.flatnonzero(chosen[charts.polygons.of_member])
    corners = _corners_in_blenders_order(faces, matrices)[chosen[charts.corners.of_member]]

    # Blender bakes only the texels whose centre is on a polygon, but the game shows all that a polygon touches.
    # So a chart that does not fill its cell gets a backing: a quad that continues its first polygon over the cell.
    cell_sizes = layout.cells[:, 1] - layout.cells[:, 0]
    is_filled = charts.polygons.sum(faces.areas(layout.texels)) > cell_sizes.prod(axis=1) - SLACK
    backed = np.flatnonzero(chosen & ~is_filled & (cell_sizes.min(axis=1) > 0))
    backed = backed[np.unique(layout.cells[backed, 0], axis=0, return_index=True)[1]]
    continued = charts.polygons.first_members[backed]
    backing_texels = corners_of(floats(np.hstack([layout.cells[backed, 0], cell_sizes[backed]])))
    backing_values = np.empty((0, *values.shape[1:]))
    if len(backed):
        offsets, slopes = Groups(faces.polygon_of_corner).linear_fit(layout.texels, values.reshape(len(values), -1))
        backing_values = (offsets[continued, None] + backing_texels @ slopes[continued]).reshape(-1, *values.shape[1:])

    values = np.concatenate([backing_values, values[corners]])
    used, shading_of_polygon = np.unique(faces.shading_of_polygon[np.r_[continued, polygons]], return_inverse=True)
    return Canvas(
        size=layout.size,
        points=values[:, 0],
        uvs=to_blender(np.concatenate([backing_texels.reshape(-1, 2), layout.texels[corners]]), layout.size),
        inputs=values[:, 1:],
        totals=np.r_[np.full(len(backed), 4), faces.totals[polygons]],
        shadings=[faces.shadings[number] for number in used],
        shading_of_polygon=shading_of_polygon,
    )


def _points(faces: Faces, matrices: Floats) -> Floats:
    """Return each corner's position in its own object, which box projection needs, unless a material traces rays."""
    is_box_projected = any(read.is_box for shading in faces.shadings for read in shading.images)
    if not is_box_projected or any(shading.traces_rays for shading in faces.shadings):
        return faces.points
    inverses = np.linalg.pinv(matrices[:, :3, :3])[faces.part_of_polygon[faces.polygon_of_corner]]
    return np.asarray((inverses @ faces.points[..., None])[..., 0])


def _inputs(faces: Faces) -> Floats:
    """Return `Canvas.inputs` for all the corners of `faces`."""
    inputs = np.zeros((len(faces.uvs), max(len(shading.inputs) for shading in faces.shadings), 3))
    distinct = {shader_input for shading in faces.shadings for shader_input in shading.inputs}
    values = {shader_input: faces.values_of(shader_input) for shader_input in distinct}
    shading_of_corner = faces.shading_of_polygon[faces.polygon_of_corner]
    for number, shading in enumerate(faces.shadings):
        corners = np.flatnonzero(shading_of_corner == number)
        for index, shader_input in enumerate(shading.inputs):
            inputs[corners, index] = values[shader_input][corners]
    return inputs


def _corners_in_blenders_order(faces: Faces, matrices: Floats) -> Ints:
    """Return the corners with those of mirrored parts turned back, so that Blender cuts the same triangles."""
    corners = np.arange(len(faces.uvs))
    is_mirrored = (rotations.determinants(matrices[:, :3, :3]) < 0)[faces.part_of_polygon[faces.polygon_of_corner]]
    return np.where(is_mirrored, (2 * faces.starts + faces.totals - 1)[faces.polygon_of_corner] - corners, corners)
