"""Turns cubes to the nearest angles that the model's Game Version accepts."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ...core.cubes.cuboids import Cuboid
from ...core.formats.java.angles import legal_angles
from ...core.formats.java.boxes import AXES, Boxes, to_matrix
from ...core.formats.java.versions import GameVersion
from ...core.linalg.arrays import PIXELS_PER_BLOCK, Floats, affine, floats, transformed
from ...core.report.findings import Finding
from .. import settings
from ..build.objects import as_matrix
from ..tools.reshaping import editable_meshes


def snap_angles(armature: Object, objects: Sequence[Object]) -> list[Finding]:
    """Turn each cube of these objects about its centre, and return the findings."""
    findings: list[Finding] = []
    version = GameVersion(settings.of_model(armature).game_version)
    for rest_mesh, (cuboids, other_polygons) in editable_meshes(objects, findings):
        part, obj = rest_mesh.part, rest_mesh.obj
        if len(cuboids) == 1 and not (other_polygons or obj.children):
            in_object = np.linalg.inv(part.matrix) @ _snapping(cuboids[0], version) @ part.matrix
            # An object that is scaled unevenly cannot take this turn, but its vertices can.
            wanted, old = floats(obj.matrix_basis) @ in_object, obj.matrix_basis.copy()
            obj.matrix_basis = as_matrix(wanted)
            if np.allclose(floats(obj.matrix_basis), wanted, atol=1e-5):
                continue
            obj.matrix_basis = old
        positions = part.mesh.positions.copy()
        for cuboid in cuboids:
            vertices = part.mesh.vertices_of(cuboid.polygons)
            positions[vertices] = transformed(_snapping(cuboid, version), part.mesh.positions[vertices])
        rest_mesh.write_positions(positions)
    return findings


def _snapping(cuboid: Cuboid, version: GameVersion) -> Floats:
    nowhere, sizes = np.zeros((1, 3)), np.abs(AXES) @ cuboid.size * PIXELS_PER_BLOCK
    axes = AXES @ cuboid.axes @ AXES
    box = Boxes(nowhere, axes[None], sizes[None], nowhere, np.zeros((1, 6, 4, 2)), np.zeros((1, 6), int)).straightened()
    turn = AXES @ to_matrix(legal_angles(box, version.turning).degrees[0]) @ box.axes[0].T @ AXES
    return affine(turn, cuboid.center - turn @ cuboid.center)
