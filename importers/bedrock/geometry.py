"""Builds a rig from a Bedrock geometry, with one object for each cube.

A file gives every point with all rest rotations undone. A bone's "placement" is the 4 by 4 matrix, in Blender's axes
and units, that takes such points to where they are in the rest pose.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Material, Mesh, Object

from ...core.cubes import minecraft_space, uv
from ...core.files.json_node import dropped_field_findings
from ...core.formats.bedrock.animation.to_keyframes import rotation_order
from ...core.formats.bedrock.entity.origin import Origin
from ...core.formats.bedrock.geometry.read import FileBone, FileCube, FileGeometry, FileLocator, FileTextureMesh
from ...core.formats.bedrock.geometry.write import IMPORTED_INSTANCES
from ...core.formats.bedrock.identifiers import geometry_identifier
from ...core.linalg.arrays import PIXELS_PER_BLOCK, Floats, affine, cross, floats, transformed
from ...core.report import codes
from ...core.report.findings import Report
from ...scene import settings
from ...scene.armatures import data_of, pose_bones
from ...scene.bedrock.origin import store_origin
from ...scene.build.meshes import CubeMaker, cube_mesh, polygon_mesh
from ...scene.build.objects import BonePlan, new_armature, new_locator, new_part, new_parts, translation_matrix

_SHORTEST_BONE = 2 / PIXELS_PER_BLOCK
_UPWARD_BIAS = (0, 0, 1e-3)
"""Makes a bone point up if nothing else decides its direction."""
_LONGEST_BONE_NAME = 63
"""Blender's limit, in bytes of UTF-8."""
_SHORTENED_BONE_NAME = 56
"""The bytes that are kept of a longer name, which leaves room for a number."""
_ROUNDING_ERROR = 1e-10


def build(
    geometry: FileGeometry,
    report: Report,
    material: Material | None = None,
    name: str = "",
    by_instance: dict[str, Material] | None = None,
) -> Object:
    """Build the geometry's armature with its cubes, meshes and locators, and return the armature.

    A block has a material for each of its instances in `by_instance`. The first is for the faces that have none.
    """
    if by_instance:
        geometry = replace(geometry, foreign=geometry.foreign | {IMPORTED_INSTANCES: list(by_instance)})
    report.add(*dropped_field_findings(geometry.dropped_fields))
    bone_names = blender_names(geometry.bones, report)
    placements = placements_of(geometry.bones)
    armature = build_armature(geometry, name, bone_names, placements)
    store_origin(armature, Origin(geometry=geometry.identifier))
    for bone in geometry.bones:
        for locator in bone.locators:
            add_locator(armature, bone_names[bone.name], locator, placements[bone.name])
        if bone.texture_meshes:
            template = (
                'The texture meshes of "{bone}" are exported unchanged. The objects in Blender only mark their places.'
            )
            report.add(codes.KEPT_UNSEEN(template, args={"bone": bone.name}, bone=bone.name))

    # A bind pose rotation turns a bone's own shapes, and neither its locators nor its children.
    shape_placements = dict(placements)
    for bone in geometry.bones:
        if bone.bind_pose_rotation.any():
            bind_pose = minecraft_space.rotation_about(bone.pivot, bone.bind_pose_rotation)
            shape_placements[bone.name] = placements[bone.name] @ bind_pose
    _add_cubes(armature, geometry, bone_names, shape_placements, material, by_instance or {})
    for bone in geometry.bones:
        placement = shape_placements[bone.name]
        for obj in _add_meshes(armature, bone_names[bone.name], bone, placement, geometry.texture_size):
            if material:
                obj.data.materials.append(material)  # type: ignore[union-attr]
            if bone.never_render:
                _hide(obj)
    return armature


def blender_names(bones: list[FileBone], report: Report) -> dict[str, str]:
    """Return the name that each bone gets in Blender, by its name in the file."""
    names = {}
    for number, bone in enumerate(bones):
        encoded = bone.name.encode(errors="replace").replace(b"\0", b"")
        if 0 < len(encoded) <= _LONGEST_BONE_NAME:
            name = encoded.decode()
        else:
            start = encoded[:_SHORTENED_BONE_NAME].decode(errors="ignore")
            name = f"{start}_{number}"
        if name != bone.name:
            template = 'A bone in Blender cannot have the name "{original}", so it is named "{name}".'
            remedy = "An export uses the new name, so change it in any other file that names this bone."
            report.add(codes.ODD_FILE(template, args={"original": bone.name, "name": name}, remedy=remedy, bone=name))
        names[bone.name] = name
    return names


def placements_of(bones: list[FileBone]) -> dict[str, Floats]:
    """Return each bone's placement by its name. Parents must come before their children."""
    placements: dict[str, Floats] = {}
    for bone in bones:
        parent_placement = placements.get(bone.parent or "", np.eye(4))
        placements[bone.name] = parent_placement @ minecraft_space.rotation_about(bone.pivot, bone.rotation)
    return placements


def build_armature(
    geometry: FileGeometry, name: str, bone_names: dict[str, str], placements: dict[str, Floats]
) -> Object:
    """Build the geometry's bones alone, and return the armature. An empty `name` is made from the identifier."""
    children = defaultdict(list)
    for bone in geometry.bones:
        children[bone.parent].append(bone)
    plans = []
    rotation_modes = {}
    for bone in geometry.bones:
        axes, length = _axes_and_length(bone, children[bone.name])
        rest_matrix = placements[bone.name] @ affine(axes, minecraft_space.to_blender(bone.pivot))
        parent = bone_names[bone.parent] if bone.parent else None
        plans.append(BonePlan(bone_names[bone.name], parent, rest_matrix, length))
        # In this order, the bone's three rotation curves are the file's three angles.
        rotation_modes[bone.name] = rotation_order(axes)

    name = name or geometry.identifier.removeprefix("geometry.") or "model"
    armature = new_armature(name, plans)
    _store_model_settings(armature, name, geometry)
    pose_bones_by_name = {pose_bone.name: pose_bone for pose_bone in pose_bones(armature)}
    for bone in geometry.bones:
        pose_bones_by_name[bone_names[bone.name]].rotation_mode = rotation_modes[bone.name]  # type: ignore[assignment]
        stored = settings.of_bone(data_of(armature).bones[bone_names[bone.name]])
        stored.binding = bone.binding
        stored.rest_rotation = bone.rotation.tolist()
        stored.foreign = settings.json_to_store(bone.foreign)
        stored.always_export = not (bone.parent or children[bone.name])
    return armature


def _store_model_settings(armature: Object, name: str, geometry: FileGeometry) -> None:
    stored = settings.of_model(armature)
    stored.texture_size = geometry.texture_size
    stored.foreign = settings.json_to_store(geometry.foreign)
    stored.as_modelled = any(bone.binding for bone in geometry.bones)
    # Blender adds a number to a name that is taken, and cuts a long one short.
    if armature.name != name:
        stored.name = name
    if geometry_identifier(name) != geometry.identifier:
        stored.identifier = geometry.identifier


def _axes_and_length(bone: FileBone, children: list[FileBone]) -> tuple[Floats, float]:
    """Return axes, as the columns of a 3 by 3 matrix, and a length that point the bone at its cubes or its children.

    The bone lies along one of the file's axes, so that each of its rotation curves can be one of the file's angles.
    """
    points = []
    for cube in bone.cubes:
        points += [cube.origin, cube.origin + cube.size]
    if not points:
        points = [child.pivot for child in children] or [bone.pivot]
    offsets = minecraft_space.to_blender(floats(points) - bone.pivot)
    middle = (offsets.min(axis=0) + offsets.max(axis=0)) / 2 + _UPWARD_BIAS

    longest_axis = int(np.abs(middle).argmax())
    y_axis = np.eye(3)[longest_axis] * np.sign(middle[longest_axis])
    x_axis = cross(y_axis, floats([0, 0, 1])) if longest_axis == 0 else np.eye(3)[0]
    axes = np.stack([x_axis, y_axis, cross(x_axis, y_axis)], axis=1)
    return axes, max(float((offsets @ y_axis).max()), _SHORTEST_BONE)


def add_locator(armature: Object, bone_name: str, locator: FileLocator, placement: Floats) -> Object:
    """Add a locator to the bone that has this placement, and return its Empty."""
    matrix = affine(minecraft_space.to_matrix(locator.rotation), minecraft_space.to_blender(locator.offset))
    empty = new_locator(locator.name, armature, bone_name, placement @ matrix)
    stored = settings.of_object(empty)
    stored.ignore_inherited_scale = locator.ignore_inherited_scale
    stored.foreign = settings.json_to_store(locator.foreign)
    if empty.name != locator.name:
        stored.locator_name = locator.name
    return empty


def _add_cubes(
    armature: Object,
    geometry: FileGeometry,
    bone_names: dict[str, str],
    placements: dict[str, Floats],
    material: Material | None,
    by_instance: dict[str, Material],
) -> None:
    """Add one object for each cube, named after its bone. The matrices and UVs are computed for all cubes at once."""
    cubes: list[FileCube] = []
    owners: list[FileBone] = []
    # Blender keeps its objects sorted by name, and adds to the end fastest.
    for bone in sorted(geometry.bones, key=lambda bone: bone.name.lower()):
        for cube in bone.cubes:
            cubes.append(cube)
            owners.append(bone)
    if not cubes:
        return

    low, high, own_matrices = _boxes_of(cubes)
    matrices = floats([placements[bone.name] for bone in owners]) @ own_matrices
    texels = uv.corners_of_faces([face for cube in cubes for face in cube.faces.values()])
    face_counts = [len(cube.faces) for cube in cubes]
    uvs = np.split(uv.to_blender(texels, geometry.texture_size), np.cumsum(face_counts))

    names = [bone_names[bone.name] for bone in owners]
    maker = CubeMaker(material)
    meshes = [maker.mesh(names[i], low[i], high[i], tuple(cube.faces), uvs[i]) for i, cube in enumerate(cubes)]
    for mesh, cube in zip(meshes, cubes, strict=True) if by_instance else ():
        _assign_instances(mesh, cube, by_instance)
    objects = new_parts(armature, zip(names, meshes, names, matrices, strict=True))
    for obj, cube, bone, size in zip(objects, cubes, owners, (high - low).tolist(), strict=True):
        if cube.foreign:
            settings.of_object(obj).foreign = settings.json_to_store(cube.foreign)
        store_cube_settings(obj, cube.faces, cube.inflate, size)
        if bone.never_render:
            _hide(obj)


def _assign_instances(mesh: Mesh, cube: FileCube, by_instance: dict[str, Material]) -> None:
    """Give each face of a cube's mesh the material of the instance that it names, or else that of its side."""
    names = [str(cube.foreign.get("uv", {}).get(side, {}).get("material_instance", side)) for side in cube.faces]
    shown = [by_instance.get(name) or next(iter(by_instance.values())) for name in names]
    slots = list(dict.fromkeys(shown))
    for material in slots:
        mesh.materials.append(material)
    mesh.polygons.foreach_set("material_index", [slots.index(material) for material in shown])


def _boxes_of(cubes: list[FileCube]) -> tuple[Floats, Floats, Floats]:
    """Return two opposite corners of each inflated cube around its object's origin, and that object's matrix.

    The shapes are (cubes, 3), (cubes, 3) and (cubes, 4, 4), in Blender's axes and units.
    """
    vectors = floats([(cube.origin, cube.size, cube.pivot, cube.rotation) for cube in cubes])
    origin, size, pivot, rotation = vectors.swapaxes(0, 1)
    inflate = floats([[cube.inflate] for cube in cubes])
    # The pivot of a cube without a rotation means nothing, so its object gets its origin in the middle.
    pivot = np.where(rotation.any(axis=1, keepdims=True), pivot, origin + size / 2)
    low = minecraft_space.to_blender(origin - inflate - pivot)
    high = minecraft_space.to_blender(origin + size + inflate - pivot)
    return low, high, affine(minecraft_space.to_matrix(rotation), minecraft_space.to_blender(pivot))


def store_cube_settings(obj: Object, sides: Iterable[str], inflate: float, size: Sequence[float]) -> None:
    """Store what a cube's mesh cannot show. Its `size` is along Blender's axes."""
    # One face, or two opposite ones, are exported as planes, which have no thickness to take an inflate from.
    if inflate and len({uv.SIDE_AXES[uv.SIDE_NUMBERS[side]] for side in sides}) > 1:
        settings.of_object(obj).inflate = inflate
    if min(size) < -_ROUNDING_ERROR:
        settings.of_object(obj).negative_size = [length < -_ROUNDING_ERROR for length in size]


def _add_meshes(
    armature: Object, bone_name: str, bone: FileBone, placement: Floats, texture_size: tuple[int, int]
) -> list[Object]:
    """Add the bone's poly mesh and its texture meshes, and return their objects."""
    objects = []
    poly_mesh = bone.poly_mesh
    if poly_mesh and poly_mesh.polygons:
        pivot = translation_matrix(*minecraft_space.to_blender(bone.pivot))
        positions = transformed(np.linalg.inv(pivot), minecraft_space.to_blender(poly_mesh.positions))
        normals = minecraft_space.swap_yz(poly_mesh.normals)
        mesh = polygon_mesh(bone_name, positions, poly_mesh.polygons, poly_mesh.uvs, normals)
        obj = new_part(bone_name, mesh, armature, bone_name, placement @ pivot)
        settings.of_object(obj).poly_mesh = True
        objects.append(obj)
    for texture_mesh in bone.texture_meshes:
        objects.append(_add_texture_mesh(armature, bone_name, bone, texture_mesh, placement, texture_size))
    return objects


def _add_texture_mesh(
    armature: Object,
    bone_name: str,
    bone: FileBone,
    source: FileTextureMesh,
    placement: Floats,
    texture_size: tuple[int, int],
) -> Object:
    """Add the top and bottom faces of an extruded texture, placed as Blockbench does, and return their object."""
    flip_y = (1, -1, 1)
    low = floats([0, -1, 0]) * source.scale - source.local_pivot * flip_y
    high = low + floats([texture_size[0], 1, texture_size[1]]) * source.scale
    uvs = {side: floats([(x, 1 - z) for x, _, z in uv.FACE_CORNERS[side]]) for side in ("up", "down")}
    mesh = cube_mesh(f"{bone_name}_texture", minecraft_space.to_blender(low), minecraft_space.to_blender(high), uvs)
    position = source.position * flip_y + (0, bone.pivot[1], 0)
    matrix = placement @ affine(minecraft_space.to_matrix(source.rotation), minecraft_space.to_blender(position))
    obj = new_part(mesh.name, mesh, armature, bone_name, matrix)
    # This keeps it from being exported as a cube. The bone's settings hold the texture mesh itself.
    obj.hide_render = True
    return obj


def _hide(obj: Object) -> None:
    obj.hide_render = True
    obj.hide_viewport = True
