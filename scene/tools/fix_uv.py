"""Fix UV gives each face whose UVs the game cannot draw the nearest rectangle that it can draw."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from bpy.types import Object

from ...core.cubes import orientation, orientation_fast, uv
from ...core.cubes.cuboids import Cuboid
from ...core.linalg.arrays import Floats
from ...core.report import codes
from ...core.report.findings import Finding
from ...core.targets import TARGETS, Feature
from .. import settings
from .selection import RestMesh, cuboids_of, read_rest_meshes, skipped_faces_finding, texture_size_of


def fix_uv(objects: Iterable[Object]) -> tuple[int, list[Finding]]:
    """Fix the UVs of the cubes in `objects`, and return the number of faces that changed and the findings.

    Rotated UVs are straightened too, if the model's target has cubes but cannot rotate their UVs.
    """
    findings: list[Finding] = []
    # Objects that share a mesh share its UVs, so one of them stands for all.
    by_data = {rest_mesh.data: rest_mesh for rest_mesh in read_rest_meshes(objects, findings)}
    cubes_by_armature: dict[Object | None, list[tuple[RestMesh, Cuboid]]] = defaultdict(list)
    for rest_mesh, (cuboids, other_polygons) in cuboids_of(list(by_data.values())).items():
        if refusal := _refusal(rest_mesh):
            findings.append(refusal)
            continue
        if other_polygons:
            findings.append(skipped_faces_finding(rest_mesh.obj, len(other_polygons)))
        cubes_by_armature[rest_mesh.armature] += [(rest_mesh, cuboid) for cuboid in cuboids]

    changed_faces = 0
    for armature, cubes in cubes_by_armature.items():
        changed_faces += _fix_cubes(armature, cubes)
    return changed_faces, findings


def _refusal(rest_mesh: RestMesh) -> Finding | None:
    """Return the warning that says why this object's UVs cannot be fixed, or None if they can."""
    if rest_mesh.part.poly_mesh:
        template = '"{object}" is left as it was, because it is a poly mesh and Fix UV changes only cubes.'
        remedy = "If it is made of cubes, untick its Poly Mesh setting and run the tool again."
    elif rest_mesh.part.mesh.uvs is None:
        template = '"{object}" is left as it was, because it has no UV map to fix.'
        remedy = "Click Unwrap to give it one."
    else:
        return None
    name = rest_mesh.obj.name
    return codes.LEFT_AS_IT_WAS(template, args={"object": name}, remedy=remedy, object=name)


def _fix_cubes(armature: Object | None, cubes: list[tuple[RestMesh, Cuboid]]) -> int:
    """Fix the UVs of some cubes of one model, and return the number of faces that changed."""
    texture_size = texture_size_of(armature, [rest_mesh.obj for rest_mesh, _ in cubes])
    may_rotate = _allows_rotated_uvs(armature)
    cuboids = [cuboid for _, cuboid in cubes]
    parts = [rest_mesh.part for rest_mesh, _ in cubes]
    already_valid = orientation_fast.indices_with_valid_uvs(cuboids, parts, texture_size)

    new_uvs: dict[RestMesh, Floats] = {}
    changed_faces = 0
    for index, (rest_mesh, cuboid) in enumerate(cubes):
        if index in already_valid:
            continue
        mesh = rest_mesh.part.mesh
        assert mesh.uvs is not None
        cube = orientation.orient(cuboid, rest_mesh.part, np.eye(3), texture_size, may_rotate)
        sides_to_fix = cube.invalid_sides
        if not may_rotate:
            sides_to_fix = sides_to_fix + cube.rotated_sides
        for side in sides_to_fix:
            corners, texels = cube.sides[side].interpolate_uvs(mesh, cube.nearest_valid_uv(side, may_rotate).corners)
            if rest_mesh not in new_uvs:
                new_uvs[rest_mesh] = mesh.uvs.copy()
            new_uvs[rest_mesh][corners] = uv.to_blender(texels, texture_size)
            changed_faces += 1
    for rest_mesh, uvs in new_uvs.items():
        rest_mesh.write_uvs(uvs)
    return changed_faces


def _allows_rotated_uvs(armature: Object | None) -> bool:
    """Return whether the model's target can draw a face whose UVs are rotated by quarter turns."""
    if armature is None:
        return True
    target = TARGETS.get(settings.of_model(armature).target)
    # A target without cubes puts no limits on UVs.
    return target is None or target.has(Feature.UV_ROTATION) or not target.has(Feature.CUBES)
