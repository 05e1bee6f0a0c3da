"""Builds a rig, with one object for each cube, from a Bedrock geometry."""

from collections import defaultdict

import numpy as np
from bpy.types import Material, Object

from ...core.cubes import minecraft_space, uv
from ...core.files.json_node import dropped
from ...core.formats.bedrock.animation.to_keyframes import rotation_order
from ...core.formats.bedrock.geometry.read import FileBone, FileCube, FileGeometry, FileTextureMesh
from ...core.formats.bedrock.identifiers import geometry_identifier
from ...core.linalg.arrays import PIXELS_PER_BLOCK, Floats, affine, crossed, floats, transformed
from ...core.report import codes
from ...core.report.findings import Report
from ...scene import settings
from ...scene.armatures import data_of, pose_bones
from ...scene.build.meshes import CubeMaker, cube_mesh, surface_mesh
from ...scene.build.objects import BonePlan, moved, new_armature, new_locator, new_part, new_parts

_SHORTEST_BONE = 2 / PIXELS_PER_BLOCK


def build(geometry: FileGeometry, report: Report, material: Material | None = None) -> Object:
    name = geometry.identifier.removeprefix("geometry.") or "model"
    report.add(*dropped(geometry.strays))
    placements = _placements(geometry.bones)
    children = defaultdict(list)
    for bone in geometry.bones:
        children[bone.parent].append(bone)
    aims = {bone.name: _aim(bone, children[bone.name]) for bone in geometry.bones}
    names = _blender_names(geometry.bones, report)
    plans = [
        BonePlan(
            names[bone.name],
            bone.parent and names[bone.parent],
            placements[bone.name] @ affine(aims[bone.name][0], minecraft_space.to_blender(bone.pivot)),
            aims[bone.name][1],
        )
        for bone in geometry.bones
    ]
    armature = new_armature(name, plans)
    stored = settings.of_model(armature)
    stored.texture_size, stored.foreign = geometry.texture_size, settings.as_stored(geometry.foreign)
    stored.as_modelled = any(bone.binding for bone in geometry.bones)
    if armature.name != name:
        stored.name = name
    if geometry_identifier(name) != geometry.identifier:
        stored.identifier = geometry.identifier

    posed = {bone.name: bone for bone in pose_bones(armature)}
    for bone in geometry.bones:
        # In this order, the bone's three rotation curves are the file's three angles.
        posed[names[bone.name]].rotation_mode = rotation_order(aims[bone.name][0])  # type: ignore[assignment]
        own = settings.of_bone(data_of(armature).bones[names[bone.name]])
        own.binding, own.rest_rotation, own.foreign = (
            bone.binding,
            bone.rotation.tolist(),
            settings.as_stored(bone.foreign),
        )
        own.always_export = not (bone.parent or children[bone.name])
        _add_locators(armature, names[bone.name], bone, placements[bone.name])
        if bone.texture_meshes:
            message = f'The texture meshes of "{bone.name}" are exported as they came; their objects are only a guide.'
            report.add(codes.KEPT_UNSEEN(message, bone=bone.name))
    placements = {
        bone.name: placements[bone.name] @ minecraft_space.turned_about(bone.pivot, bone.bind_pose_rotation)
        if bone.bind_pose_rotation.any()
        else placements[bone.name]
        for bone in geometry.bones
    }
    # Blender keeps its objects sorted, and adds to the end fastest.
    owned = [(bone, cube) for bone in sorted(geometry.bones, key=lambda bone: bone.name.lower()) for cube in bone.cubes]
    cubes = _add_cubes(armature, names, owned, placements, geometry.texture_size, material) if owned else []
    shapes = [(bone, obj) for (bone, _), obj in zip(owned, cubes, strict=True)]
    for bone in geometry.bones:
        for obj in _add_other_shapes(armature, names[bone.name], bone, placements[bone.name], geometry.texture_size):
            shapes.append((bone, obj))
            if material:
                obj.data.materials.append(material)  # type: ignore[union-attr]
    for bone, obj in shapes:
        if bone.never_render:
            obj.hide_render = obj.hide_viewport = True
    return armature


def _blender_names(bones: list[FileBone], report: Report) -> dict[str, str]:
    names = {}
    for number, bone in enumerate(bones):
        encoded = bone.name.encode(errors="replace").replace(b"\0", b"")
        names[bone.name] = name = (
            encoded.decode() if 0 < len(encoded) <= 63 else f"{encoded[:56].decode(errors='ignore')}_{number}"
        )
        if name != bone.name:
            report.add(
                codes.ODD_FILE(f'Blender cannot hold the bone name "{bone.name}", so it is "{name}".', bone=name)
            )
    return names


def _placements(bones: list[FileBone]) -> dict[str, Floats]:
    """For each bone, what takes the file's unrotated points to where they rest."""
    placements: dict[str, Floats] = {}
    for bone in bones:
        placements[bone.name] = placements.get(bone.parent or "", np.eye(4)) @ minecraft_space.turned_about(
            bone.pivot, bone.rotation
        )
    return placements


def _aim(bone: FileBone, children: list[FileBone]) -> tuple[Floats, float]:
    """Axes and a length that point the bone at what it moves, along one of the file's axes."""
    corners = [corner for cube in bone.cubes for corner in (cube.origin, cube.origin + cube.size)]
    offsets = minecraft_space.to_blender(
        floats(corners or [child.pivot for child in children] or [bone.pivot]) - bone.pivot
    )
    middle = (offsets.min(axis=0) + offsets.max(axis=0)) / 2 + (0, 0, 1e-3)
    axis = int(np.abs(middle).argmax())
    along = np.eye(3)[axis] * np.sign(middle[axis])
    across = np.eye(3)[0] if axis else crossed(along, floats([0, 0, 1]))
    return np.stack([across, along, crossed(across, along)], axis=1), max(
        float((offsets @ along).max()), _SHORTEST_BONE
    )


def _add_locators(armature: Object, bone_name: str, bone: FileBone, placement: Floats) -> None:
    for locator in bone.locators:
        matrix = placement @ affine(
            minecraft_space.to_matrix(locator.rotation), minecraft_space.to_blender(locator.offset)
        )
        empty = new_locator(locator.name, armature, bone_name, matrix)
        stored = settings.of_object(empty)
        stored.ignore_inherited_scale, stored.foreign = (
            locator.ignore_inherited_scale,
            settings.as_stored(locator.foreign),
        )
        if empty.name != locator.name:
            stored.locator_name = locator.name


def _add_other_shapes(
    armature: Object, bone_name: str, bone: FileBone, placement: Floats, texture_size: tuple[int, int]
) -> list[Object]:
    objects = []
    if (poly := bone.poly_mesh) and poly.polygons:
        pivot = moved(*minecraft_space.to_blender(bone.pivot))
        positions = transformed(np.linalg.inv(pivot), minecraft_space.to_blender(poly.positions))
        mesh = surface_mesh(bone_name, positions, poly.polygons, poly.uvs, minecraft_space.swapped(poly.normals))
        objects.append(new_part(bone_name, mesh, armature, bone_name, placement @ pivot))
        settings.of_object(objects[-1]).poly_mesh = True
    for texture_mesh in bone.texture_meshes:
        objects.append(_add_slab(armature, bone_name, bone, texture_mesh, placement, texture_size))
    return objects


def _add_slab(
    armature: Object,
    bone_name: str,
    bone: FileBone,
    source: FileTextureMesh,
    placement: Floats,
    texture_size: tuple[int, int],
) -> Object:
    """Both faces of an extruded texture, placed as Blockbench does. Hidden from render, so never exported."""
    low = floats([0, -1, 0]) * source.scale - source.local_pivot * (1, -1, 1)
    high = low + floats([texture_size[0], 1, texture_size[1]]) * source.scale
    uvs = {side: floats([(x, 1 - z) for x, _, z in uv.FACE_CORNERS[side]]) for side in ("up", "down")}
    mesh = cube_mesh(f"{bone_name}_texture", minecraft_space.to_blender(low), minecraft_space.to_blender(high), uvs)
    position = source.position * (1, -1, 1) + (0, bone.pivot[1], 0)
    matrix = placement @ affine(minecraft_space.to_matrix(source.rotation), minecraft_space.to_blender(position))
    slab = new_part(mesh.name, mesh, armature, bone_name, matrix)
    slab.hide_render = True
    return slab


def _add_cubes(
    armature: Object,
    names: dict[str, str],
    owned: list[tuple[FileBone, FileCube]],
    placements: dict[str, Floats],
    texture_size: tuple[int, int],
    material: Material | None,
) -> list[Object]:
    cubes, bones = [cube for _, cube in owned], [names[bone.name] for bone, _ in owned]
    origin, size, pivot, rotation = floats(
        [(each.origin, each.size, each.pivot, each.rotation) for each in cubes]
    ).swapaxes(0, 1)
    inflate = floats([[cube.inflate] for cube in cubes])
    pivot = np.where(rotation.any(axis=1, keepdims=True), pivot, origin + size / 2)
    low, high = (
        minecraft_space.to_blender(origin - inflate - pivot),
        minecraft_space.to_blender(origin + size + inflate - pivot),
    )
    matrices = floats([placements[bone.name] for bone, _ in owned]) @ affine(
        minecraft_space.to_matrix(rotation), minecraft_space.to_blender(pivot)
    )
    texels = uv.corners_of_faces([face for cube in cubes for face in cube.faces.values()])
    uvs = np.split(uv.to_blender(texels, texture_size), np.cumsum([len(cube.faces) for cube in cubes]))

    maker = CubeMaker(material)
    meshes = list(map(maker.mesh, bones, low, high, (tuple(cube.faces) for cube in cubes), uvs))
    objects = new_parts(armature, zip(bones, meshes, bones, matrices, strict=True))
    for obj, cube, negative in zip(objects, cubes, (high - low < -1e-10).tolist(), strict=True):
        if cube.foreign:
            settings.of_object(obj).foreign = settings.as_stored(cube.foreign)
        # Lone or opposite faces are exported as planes, which have no thickness to take the padding from.
        if cube.inflate and len({uv.SIDE_AXES[uv.SIDE_NUMBERS[side]] for side in cube.faces}) > 1:
            settings.of_object(obj).inflate = cube.inflate
        if any(negative):
            settings.of_object(obj).negative_size = negative
    return objects
