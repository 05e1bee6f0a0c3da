"""Cubify: replaces meshes of any shape with painted cubes on the same bones. The meshes stay in the file, hidden."""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils.bvhtree import BVHTree

from ...core.constants import LARGEST_TEXTURE
from ...core.cubes import minecraft_space, uv
from ...core.cubes.unwrapping import atlas_packer
from ...core.cubify.fitting import Cuboid, fit_cuboids
from ...core.linalg.arrays import PIXELS_PER_BLOCK, Floats, Ints, affine, cross, dots, floats, lengths
from ...core.model.model import Model, Part
from ...core.report import codes
from ...core.report.findings import BlockrigError, Finding, Report
from .. import settings, temporary
from ..bake.paint import Painter
from ..build import materials
from ..build.meshes import CubeMaker
from ..build.objects import new_parts
from ..read.members import members
from ..read.textures import images_of
from ..rig import MeshDetail, open_rig

_TEXELS_ACROSS = 72
"""About how many texels the longest side of the model gets."""
_UNPAINTED = floats([[[0.7, 0.7, 0.7, 1]]])
_SIDES = tuple(uv.FACE_CORNERS)
_UNIT_CORNERS = minecraft_space.swap_yz(floats(list(uv.FACE_CORNERS.values()))) - 0.5
"""The corners of each side of a cube of size 1, from the top left of its picture."""


@dataclass(frozen=True, eq=False)
class _Surface:
    """The triangles of the meshes. Each array starts with the axes (triangles, 3)."""

    corners: Floats
    bones: Ints
    uvs: Floats
    pixels: Floats


def cubify(armature: Object, chosen: Sequence[Object], most: int) -> tuple[list[Object], list[Finding]]:
    """Return new cubes for the `chosen` meshes of a model. Without any, that is all, or else those of the last time."""
    own = [member.obj for member in members(armature) if member.obj.type == "MESH"]
    own += [obj for obj in armature.children_recursive if settings.of_object(obj).is_cubified and obj not in own]
    old_cubes = [obj for obj in own if settings.of_object(obj).is_from_cubify]
    meshes = [obj for obj in chosen if obj in own and obj not in old_cubes]
    hidden = [obj for obj in own if settings.of_object(obj).is_cubified]
    if not meshes and old_cubes:
        added = [obj for obj in own if obj not in (*hidden, *old_cubes) and not obj.hide_render]
        meshes = hidden + [obj for obj in added if len(obj.data.polygons) > len(_SIDES)]  # type: ignore[union-attr]
    elif set(meshes) & set(hidden):
        meshes = list(dict.fromkeys(hidden + meshes))
    else:
        meshes, old_cubes = meshes or [obj for obj in own if not obj.hide_render], []

    report = Report()
    model, surface, to_model = _read(armature, meshes, report)
    cuboids = fit_cuboids(surface.corners, surface.bones, [bone.parent for bone in model.bones], most)
    uvs, pixels = _painted(cuboids, surface)
    name = f"{armature.name}_cubes"
    maker, plans = CubeMaker(materials.pixel_material(name, materials.new_image(name, pixels))), []
    for number, (cuboid, own_uvs) in enumerate(zip(cuboids, uvs, strict=True), 1):
        bone = model.bones[cuboid.bone].name
        mesh = maker.mesh(f"{bone}_{number}", -cuboid.size / 2, cuboid.size / 2, _SIDES, own_uvs)
        plans.append((f"{bone}_{number}", mesh, bone, affine(cuboid.axes, cuboid.centre)))

    _remove(old_cubes)
    cubes = new_parts(armature, plans, np.linalg.inv(to_model))
    for cube in cubes:
        settings.of_object(cube).is_from_cubify = True
    for obj in meshes:
        settings.of_object(obj).is_cubified = obj.hide_render = True
        if bpy.context.view_layer and obj.name in bpy.context.view_layer.objects:
            obj.hide_set(True)
    return cubes, report.warnings


def _remove(cubes: list[Object]) -> None:
    """Remove cubes with their meshes, and the materials and images that nothing else uses."""
    images = images_of(cubes)
    used = {slot.material for obj in cubes for slot in obj.material_slots if slot.material}
    bpy.data.batch_remove([block for obj in cubes for block in (obj, obj.data) if block])
    bpy.data.batch_remove([material for material in used if not material.users])
    bpy.data.batch_remove([image for image in images if not (image.users or image.is_dirty)])


def _read(armature: Object, meshes: list[Object], report: Report) -> tuple[Model, _Surface, Floats]:
    """Return the model, the surface of these meshes, and the matrix from the armature's space to the model's."""
    with open_rig(armature) as rig, ExitStack() as undo:
        for obj in meshes:
            temporary.override(undo, obj, "hide_render", False)
        model = rig.read_model(MeshDetail.SKINNED, Report())
        parts = [
            each
            for each in model.parts
            if each.skin and len(each.skin.triangles) and rig.object_of(each.name) in meshes
        ]
        if not parts or not np.ptp(np.concatenate([part.mesh.positions for part in parts]), axis=0).any():
            template = '"{armature}" has no mesh with faces to turn into cubes.'
            remedy = (
                "Select a mesh that is parented or skinned to it, and is neither hidden from render nor Preview Only."
            )
            raise BlockrigError(codes.TOOL_REFUSED(template, args={"armature": armature.name}, remedy=remedy))
        painted = Painter(rig, parts, report, with_cubes=False).one_texture()
        image = painted.textures[0].image
        corners, bones, uvs = (
            np.concatenate(each) for each in zip(*(_triangles(part, model) for part in painted.parts), strict=True)
        )
        pixels = _UNPAINTED if image is None or image.pixels is None else image.pixels
        return model, _Surface(corners, bones, uvs, pixels), rig.to_model


def _triangles(part: Part, model: Model) -> tuple[Floats, Ints, Floats]:
    assert part.skin
    mesh, corners = part.mesh, part.skin.triangles
    bones = np.full(len(mesh.positions), -1 if part.bone is None else part.bone)
    if part.weights is not None:
        bones = np.where(part.weights.any(axis=1), part.weights.argmax(axis=1), bones)
    if (bones < 0).any():
        # What no bone moves stays with the top one.
        bones[bones < 0] = next((index for index, bone in enumerate(model.bones) if bone.deform), 0)
    uvs = np.zeros((*corners.shape, 2)) if mesh.uvs is None else mesh.uvs[corners]
    return mesh.positions[mesh.corners[corners]], bones[mesh.corners[corners]], uvs


def _painted(cuboids: list[Cuboid], surface: _Surface) -> tuple[Floats, Floats]:
    """Return Blender's UVs, with shape (cubes, 6, 4, 2), and a texture with the colours that lie under each side."""
    longest = float(np.ptp(surface.corners.reshape(-1, 3), axis=0).max())
    # A power of two keeps the texels in step with those of Minecraft's own models.
    density = PIXELS_PER_BLOCK * 2.0 ** round(math.log2(_TEXELS_ACROSS / PIXELS_PER_BLOCK / longest))
    sides = floats([(_UNIT_CORNERS * each.size) @ each.axes.T + each.centre for each in cuboids])
    sizes = np.maximum(np.round(lengths(sides[:, :, [1, 3]] - sides[:, :, :1]) * density), 1).astype(int)
    packed = atlas_packer.pack(
        [((0, 0, across, down),) for across, down in sizes.reshape(-1, 2).tolist()], [], (16, 16), LARGEST_TEXTURE, True
    )
    assert packed
    starts, (width, height) = np.reshape(packed[0], sizes.shape), packed[1]
    pixels = np.zeros((height, width, 4))
    trees: dict[int, tuple[BVHTree, Ints]] = {}
    for cuboid, own_sides, own_starts, own_sizes in zip(cuboids, sides, starts, sizes, strict=True):
        if cuboid.bone not in trees:
            trees[cuboid.bone] = _tree_of(surface, cuboid, cuboids)
        # A thin cube can lie under the surface, such as that of a helmet, whose colour it must show.
        depth = max(float(cuboid.size.max()), 0.2 * longest)
        for side, (left, top), (across, down) in zip(own_sides, own_starts, own_sizes, strict=True):
            colours = _colours_under(side, across, down, depth, surface, *trees[cuboid.bone])
            pixels[top : top + down, left : left + across] = colours
    texels = starts[:, :, None] + sizes[:, :, None] * floats([(0, 0), (1, 0), (1, 1), (0, 1)])
    return uv.to_blender(texels, (width, height)), pixels


def _tree_of(surface: _Surface, cuboid: Cuboid, cuboids: list[Cuboid]) -> tuple[BVHTree, Ints]:
    """Return the triangles that a bone's cubes take colours from: its own, and those of bones without cubes."""
    has_cubes = np.isin(surface.bones, [each.bone for each in cuboids])
    chosen = np.flatnonzero(((surface.bones == cuboid.bone) | ~has_cubes).any(axis=1))
    faces = np.arange(3 * len(chosen)).reshape(-1, 3).tolist()
    return BVHTree.FromPolygons(surface.corners[chosen].reshape(-1, 3).tolist(), faces, all_triangles=True), chosen


def _colours_under(
    side: Floats, across: int, down: int, depth: float, surface: _Surface, tree: BVHTree, triangles: Ints
) -> Floats:
    """Return a side's picture. A texel shows what is straight under it, or else what is nearest."""
    right, below = side[1] - side[0], side[3] - side[0]
    inwards = cross(right, below) / lengths(cross(right, below))
    shares = [(np.arange(count) + 0.5) / count for count in (across, down)]
    points = (side[0] + shares[0][None, :, None] * right + shares[1][:, None, None] * below).reshape(-1, 3)
    hits: list[Any] = []
    for point, start in zip(points.tolist(), (points - 0.15 * depth * inwards).tolist(), strict=True):
        hit = tree.ray_cast(start, inwards.tolist(), 0.5 * depth)
        hits.append(hit if hit[0] is not None else tree.find_nearest(point))
    found = triangles[[hit[2] for hit in hits]]
    spokes = surface.corners[found] - floats([hit[0][:] for hit in hits])[:, None]
    weights = lengths(cross(np.roll(spokes, -1, axis=1), np.roll(spokes, 1, axis=1))) + 1e-15
    uvs = dots(surface.uvs[found].swapaxes(1, 2), weights[:, None]) / weights.sum(axis=1, keepdims=True)
    height, width = surface.pixels.shape[:2]
    colours = surface.pixels[
        np.floor((1 - uvs[:, 1]) * height).astype(int) % height, np.floor(uvs[:, 0] * width).astype(int) % width
    ]
    # A hole in a cube would show its inside.
    return np.column_stack([colours[:, :3], np.ones(len(colours))]).reshape(down, across, 4)
