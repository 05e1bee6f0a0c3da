"""Inflate grows cubes on every side without changing their UVs, as for clothes over a body."""

from collections.abc import Sequence

from bpy.types import Object

from ...core.linalg.arrays import PIXELS_PER_BLOCK
from ...core.report.findings import Finding
from .. import settings
from .reshaping import editable_meshes, resize_cuboids


def inflate(objects: Sequence[Object], pixels: float, relative: bool) -> list[Finding]:
    """Move every face outwards, add the distance to each object's Inflate setting, and return the findings.

    With `relative`, the faces move by `pixels`. Otherwise they move as far as it takes to make the setting `pixels`.
    """
    findings: list[Finding] = []
    for rest_mesh, found in editable_meshes(objects, findings):
        stored = settings.of_object(rest_mesh.obj)
        change = pixels if relative else pixels - stored.inflate
        cuboids, _ = found
        new_boxes = [(cuboid.center, cuboid.size + 2 * change / PIXELS_PER_BLOCK) for cuboid in cuboids]
        if resize_cuboids(rest_mesh, found, new_boxes, findings):
            stored.inflate += change
    return findings
