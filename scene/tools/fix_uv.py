"""Fix UV, and what it shares with Unwrap."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from bpy.types import Object

from ...core.cubes import orientation, orientation_fast, uv
from ...core.cubes.cuboids import Cuboid, Found
from ...core.linalg.arrays import Floats
from ...core.report import codes
from ...core.report.findings import Finding, Report
from ...core.report.templates import counted
from .. import settings
from ..read import textures
from ..read.members import members
from .selection import Workpiece, cuboids_of, left_as_it_was, workpieces


def fix_uv(objects: Iterable[Object]) -> tuple[int, list[Finding]]:
    """Returns how many faces changed. Turned faces count as invalid where the model's target is GeckoLib."""
    findings: list[Finding] = []
    by_model: dict[Object | None, list[tuple[Workpiece, Cuboid]]] = defaultdict(list)
    changed = 0
    for piece, found in cuboids_of(
        list({piece.data: piece for piece in workpieces(objects, findings)}.values())
    ).items():
        part, armature = piece.part, piece.armature
        if part.mesh.uvs is None or part.free_form:
            findings.append(left_as_it_was(piece.obj, "is a poly mesh" if part.free_form else "has no UV map"))
        else:
            by_model[armature] += [(piece, cuboid) for cuboid in cuboids_in(piece, found, findings)]
    for armature, placed in by_model.items():
        size = texture_size_of(armature, [piece.obj for piece, _ in placed])
        may_turn = not armature or settings.of_model(armature).target != "geckolib"
        valid = orientation_fast.upright([cuboid for _, cuboid in placed], [piece.part for piece, _ in placed], size)
        mended: dict[Workpiece, Floats] = {}
        for piece, cuboid in (each for row, each in enumerate(placed) if row not in valid):
            cube, mesh = orientation.orient(cuboid, piece.part, np.eye(3), size, may_turn), piece.part.mesh
            assert mesh.uvs is not None
            for side in cube.invalid_sides + ([] if may_turn else cube.turned_sides):
                corners, texels = cube.sides[side].spread(mesh, cube.nearest_valid_uv(side, may_turn).corners)
                if piece not in mended:
                    mended[piece] = mesh.uvs.copy()
                mended[piece][corners] = uv.to_blender(texels, size)
                changed += 1
        for piece, uvs in mended.items():
            piece.write_uvs(uvs)
    return changed, findings


def texture_size_of(armature: Object | None, loose: Sequence[Object] = ()) -> tuple[int, int]:
    return textures.texture_size(armature, textures.images_of(model_meshes(armature) if armature else loose), Report())


def model_meshes(armature: Object) -> list[Object]:
    return [member.obj for member in members(armature) if member.obj.type == "MESH"]


def cuboids_in(piece: Workpiece, found: Found, findings: list[Finding]) -> list[Cuboid]:
    cuboids, odd = found
    if odd:
        message = f'"{piece.obj.name}" has {counted(len(odd), "face")} that belong to no cuboid, and stay as they are.'
        findings.append(codes.NO_CUBOID_KEPT(message, object=piece.obj.name))
    return cuboids
