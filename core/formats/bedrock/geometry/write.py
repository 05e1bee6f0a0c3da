"""Writes a model as one Bedrock or GeckoLib geometry.

A file gives every point in model space with the rest rotations of all bones undone. For each bone, a 4x4 matrix named
`unrotated` takes points from Blender's model space to there, still in Blender's axes and in blocks.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .... import names
from ....cubes import minecraft_space, orientation, uv
from ....cubes.classify import PlacedCuboid, PolyMeshIsland, Shapes
from ....cubes.cuboids import WholeCuboid
from ....cubes.orientation import DECIMALS
from ....files.json_read import Json
from ....files.json_write import FixedObjects
from ....linalg import rotations
from ....linalg.arrays import Floats, affine, floats, rigid_inverse, rounded, transformed
from ....linalg.transform_stack import NO_PARENT
from ....model.model import Locator, Model, Part
from ....motion.skeleton import Skeleton
from ....report import codes
from ....report.findings import Finding, Report
from ....report.templates import listed
from ....targets import Feature
from ..dialects import Dialect
from ..entity.attachable import as_molang
from .write_cubes import cube_json, whole_cubes_json

_LOCATOR_ANGLE_DECIMALS = 3
_NORMAL_DECIMALS = 4
_POLY_MESH_UV_DECIMALS = 6

IMPORTED_INSTANCES = "material_instances"
"""The key under which the foreign fields of an imported block have the names of its material instances."""


def bone_outline(model: Model, skeleton: Skeleton) -> list[Json]:
    """Return each bone's name, parent, pivot and rest rotation as they are written. Clips depend on nothing else."""
    rest_rotations = skeleton.local_rest_matrices[:, :3, :3]
    # Several sets of angles give the same rotation, but clips add to these very numbers. So imported angles stay.
    imported = floats([model.bones[index].rest_angles for index in skeleton.bones])
    still_fits = np.isclose(minecraft_space.to_matrix(imported), rest_rotations, atol=1e-7).all(axis=(1, 2))
    rest_angles = rounded(np.where(still_fits[:, None], imported, minecraft_space.to_angles(rest_rotations)), DECIMALS)
    pivots = rounded(minecraft_space.to_file(_unrotated_pivots(skeleton)), DECIMALS)

    bones = []
    for joint, pivot, angles in zip(skeleton.joints, pivots, rest_angles, strict=True):
        bone: Json = {"name": joint.name}
        if joint.parent != NO_PARENT:
            bone["parent"] = skeleton.names[joint.parent]
        bone["pivot"] = pivot
        if any(angles):
            bone["rotation"] = angles
        bones.append(bone)
    return bones


def unrotated_matrices(skeleton: Skeleton) -> Floats:
    """Return the matrix `unrotated` of each joint, with shape (joints, 4, 4)."""
    return np.asarray(affine(np.eye(3), _unrotated_pivots(skeleton)) @ rigid_inverse(skeleton.rest_matrices))


def _unrotated_pivots(skeleton: Skeleton) -> Floats:
    """Return where the joints would be with every rest rotation undone, with shape (joints, 3) in blocks."""
    pivots = skeleton.local_rest_matrices[:, :3, 3].copy()
    for index, parent in enumerate(skeleton.parents):
        if parent != NO_PARENT:
            pivots[index] += pivots[parent]
    return pivots


def material_instances(model: Model) -> dict[str, str]:
    """Return the name of a block's material instance for each Blender material. One material alone needs none.

    The materials of an imported block are named after its instances, and Blender may have added a number.
    """
    materials = sorted({material for part in model.parts for material in part.materials if material})
    imported = model.foreign.get(IMPORTED_INSTANCES, ())
    instances: dict[str, str] = {}
    for material in materials:
        name = material if material in imported else re.sub(r"\.\d{3}$", "", material)
        if name in imported and name not in instances.values():
            instances[material] = name
    if len(materials) < 2:
        return instances or dict.fromkeys(materials if imported else (), "*")
    for material in [material for material in materials if material not in instances]:
        instance = names.legal(material, "material", dots=False)
        # To the game, an instance that is named after a side stands for that side of every cube.
        while instance in uv.FACE_CORNERS or instance in (*instances.values(), *imported):
            instance += "_"
        instances[material] = instance
    return instances


class GeometryWriter:
    """Writes the geometry of one model, and reports what the target cannot draw as it is modelled.

    With `fix`, a face with unusable UVs gets the nearest valid rectangle, and otherwise it is left out. With
    `is_block`, each face names the material instance of its Blender material. `face_fields` returns further fields
    for a polygon of a part that has several materials.
    """

    def __init__(
        self,
        model: Model,
        dialect: Dialect,
        fix: bool,
        report: Report,
        is_block: bool = False,
        face_fields: Callable[[Part, int], Json] | None = None,
    ) -> None:
        self._face_fields = face_fields
        self._model = model
        self._target = dialect.target
        self._can_rotate_uvs = dialect.target.has(Feature.UV_ROTATION)
        self._fix = fix
        self._report = report
        self._instances = material_instances(model) if is_block else {}

    def geometry(self, identifier: str, skeleton: Skeleton, outline: list[Json], shapes: Shapes) -> Json:
        """Return one item for a file's "minecraft:geometry". It has visible bounds only if those were imported.

        `outline` is the `bone_outline` of the skeleton.
        """
        bones = self._bones(skeleton, outline, shapes)
        width, height = self._model.texture_size
        foreign = self._model.foreign
        description = {"identifier": identifier, "texture_width": width, "texture_height": height}
        geometry = {"description": description | foreign.get("description", {}), "bones": bones}
        apart = ("description", "file", IMPORTED_INSTANCES)
        return geometry | {key: value for key, value in foreign.items() if key not in apart}

    def _bones(self, skeleton: Skeleton, outline: list[Json], shapes: Shapes) -> list[Json]:
        bones = [dict(bone) for bone in outline]
        matrices = unrotated_matrices(skeleton)
        plain_cubes = self._plain_cubes(skeleton, matrices, shapes)
        locators = defaultdict(list)
        for locator in self._model.locators:
            locators[locator.bone].append(locator)

        rows = zip(bones, skeleton.bones, skeleton.rest_matrices, matrices, strict=True)
        for bone, index, rest_matrix, unrotated in rows:
            if binding := self._binding(index):
                bone["binding"] = binding
            if cuboids := shapes.cuboids.get(index):
                bone["cubes"] = FixedObjects(
                    plain_cubes.get(placed) or self._cube(placed, rest_matrix, unrotated) for placed in cuboids
                )
            if locators[index]:
                bone["locators"] = {locator.name: locator_json(locator, unrotated) for locator in locators[index]}
            if pieces := shapes.poly_mesh_islands.get(index):
                bone["poly_mesh"] = _poly_mesh_json(pieces, unrotated)
            bone.update(self._model.bones[index].foreign)
        return bones

    def _binding(self, bone_index: int) -> str:
        """Return the bone's binding as Molang, or an empty string if it has none or the target has no bindings."""
        bone = self._model.bones[bone_index]
        if bone.binding and not self._target.has(Feature.BONE_BINDINGS):
            finding = codes.UNSUPPORTED_SETTING(
                'The Binding of the bone "{bone}" is left out, because {target} has no bindings.',
                args={"bone": bone.name, "target": self._target.label},
                remedy="Clear the bone's Binding, unless you also export this model for Bedrock.",
                bone=bone.name,
            )
            self._report.add(finding)
            return ""
        return as_molang(bone.binding)

    def _plain_cubes(self, skeleton: Skeleton, unrotated: Floats, shapes: Shapes) -> dict[PlacedCuboid, Json | None]:
        """Return the cubes that the fast path writes all at once. One that is missing or None is left to `_cube`."""
        if self._instances:
            return {}
        candidates = []
        cuboids = []
        joints = []
        for joint, bone_index in enumerate(skeleton.bones):
            for placed in shapes.cuboids.get(bone_index, ()):
                part = placed.part
                if part.mesh.uvs is None or part.foreign or any(part.negative_size) or self._has_face_fields(part):
                    continue
                if isinstance(placed.cuboid, WholeCuboid):
                    candidates.append(placed)
                    cuboids.append(placed.cuboid)
                    joints.append(joint)
        if not candidates:
            return {}
        parts = [placed.part for placed in candidates]
        matrices = skeleton.rest_matrices[joints], unrotated[joints]
        written = whole_cubes_json(cuboids, parts, *matrices, self._model.texture_size, self._can_rotate_uvs)
        return dict(zip(candidates, written, strict=True))

    def _cube(self, placed: PlacedCuboid, rest_matrix: Floats, unrotated: Floats) -> Json:
        """Return any cuboid as a cube, and report its faults. `rest_matrix` is the 4x4 matrix of its joint at rest."""
        part = placed.part
        cube = orientation.orient(
            placed.cuboid, part, rest_matrix[:3, :3], self._model.texture_size, self._can_rotate_uvs
        )
        self._report.add(*cube_findings(placed, cube))
        face_fields = self._extra_face_fields(cube, part)
        if face_fields:
            # A box UV has no faces that could hold these fields.
            cube = replace(cube, box_uv=None)
        pivot = orientation.pivot_of(placed.cuboid, part, placed.is_alone)
        written = cube_json(cube, pivot, unrotated, self._face_uvs(cube, part.name))
        for side, fields in face_fields.items():
            if side in written["uv"]:
                written["uv"][side].update(fields)
        return written | {key: value for key, value in part.foreign.items() if key != "uv"}

    def _has_face_fields(self, part: Part) -> bool:
        return self._face_fields is not None and len(part.used_shadings()) > 1

    def _extra_face_fields(self, cube: orientation.Cube, part: Part) -> dict[str, Json]:
        """Return the fields that each side has beside its UVs: the imported ones, and its material instance."""
        if self._face_fields and self._has_face_fields(part):
            return {name: self._face_fields(part, side.face.rectangle.polygons[0]) for name, side in cube.sides.items()}
        imported: dict[str, Json] = part.foreign.get("uv", {})
        if not self._instances:
            return imported
        known = self._model.foreign.get(IMPORTED_INSTANCES, ())
        fields = {}
        for name, side in cube.sides.items():
            fields[name] = dict(imported.get(name, {}))
            if material := part.material_of(side.face.rectangle.polygons[0]):
                fields[name]["material_instance"] = self._instances[material]
                # Other blocks and other states can give a side that names no instance a texture of their own.
                is_implied = known and self._instances[material] == (name if name in known else "*")
                if is_implied and "material_instance" not in imported.get(name, {}):
                    del fields[name]["material_instance"]
        return {name: each for name, each in fields.items() if each}

    def _face_uvs(self, cube: orientation.Cube, object_name: str) -> dict[str, uv.FaceUV]:
        """Return the UVs of the sides to write, and report those that the target cannot draw as they are."""
        invalid = cube.invalid_sides
        rotated = [] if self._can_rotate_uvs else cube.rotated_sides
        if invalid:
            self._report.add(self._invalid_uv_finding(cube, invalid, object_name))
        if rotated:
            self._report.add(self._rotated_uv_finding(cube, rotated, object_name))
        left_out = [] if self._fix else invalid + rotated
        return {name: cube.nearest_valid_uv(name, self._can_rotate_uvs) for name in cube.sides if name not in left_out}

    def _invalid_uv_finding(self, cube: orientation.Cube, sides: list[str], object_name: str) -> Finding:
        args = {"object": object_name, "sides": listed(sides), "faces": _face_numbers(cube, sides)}
        if self._fix:
            template = (
                'On "{object}", the UVs of {sides} (face {faces}) are not an upright rectangle, so the nearest valid '
                "rectangle is written."
            )
            return codes.FIXED(template, args=args, object=object_name)
        template = (
            'On "{object}", the UVs of {sides} (face {faces}) are not an upright rectangle. '
            "Such a face is left out, so the game will show a hole there."
        )
        return codes.INVALID_UV(template, args=args, object=object_name)

    def _rotated_uv_finding(self, cube: orientation.Cube, sides: list[str], object_name: str) -> Finding:
        args = {
            "object": object_name,
            "sides": listed(sides),
            "faces": _face_numbers(cube, sides),
            "target": self._target.label,
        }
        if self._fix:
            template = (
                'On "{object}", the UVs of {sides} (face {faces}) are rotated, which {target} cannot draw. '
                "The same part of the texture is used without the rotation."
            )
            return codes.FIXED(template, args=args, object=object_name)
        template = (
            'On "{object}", the UVs of {sides} (face {faces}) are rotated, which {target} cannot draw. '
            "Such a face is left out, so the game will show a hole there."
        )
        return codes.TURNED_UV(template, args=args, object=object_name)


def _face_numbers(cube: orientation.Cube, sides: list[str]) -> str:
    """Return the index of a face of the mesh on each of these sides, as a list for a message."""
    return ", ".join(str(cube.sides[name].face.rectangle.polygons[0]) for name in sides)


def cube_findings(placed: PlacedCuboid, cube: orientation.Cube) -> list[Finding]:
    """Return a finding for each way in which the cube differs from its object, apart from faulty UVs."""
    part = placed.part
    findings = []
    if part.mesh.uvs is None:
        template = '"{object}" has no UV map, so the game will show the top left of the texture on it.'
        findings.append(codes.NO_UV_MAP(template, args={"object": part.name}, object=part.name))
    if cube.inflate != part.inflate:
        template = '"{object}" is thinner than twice its Inflate of {inflate} px, so it is written without Inflate.'
        args = {"object": part.name, "inflate": f"{part.inflate:g}"}
        findings.append(codes.INFLATE_TOO_LARGE(template, args=args, object=part.name))
    if not any(part.negative_size) and any(face.is_inward for face in placed.cuboid.faces):
        template = 'Some faces of "{object}" point inwards in Blender, but in the game they will point outwards.'
        findings.append(codes.INWARD_FACES(template, args={"object": part.name}, object=part.name))
    return findings


def locator_json(locator: Locator, unrotated: Floats) -> Json | list[float]:
    """Return the locator as only its offset if that says all, and otherwise as an object."""
    matrix = unrotated @ locator.matrix
    offset: list[float] = rounded(minecraft_space.to_file(matrix[:3, 3]), DECIMALS)
    angles = rounded(minecraft_space.to_angles(rotations.nearest_rotation(matrix[:3, :3])), _LOCATOR_ANGLE_DECIMALS)
    other_fields = dict(locator.foreign)
    if locator.ignore_inherited_scale:
        other_fields["ignore_inherited_scale"] = True
    if other_fields or any(angles):
        return {"offset": offset, "rotation": angles, **other_fields}
    return offset


def _poly_mesh_json(pieces: list[PolyMeshIsland], unrotated: Floats) -> Json:
    """Return the triangles and quads of several objects as the one poly mesh that a bone can have."""
    positions = []
    normals = []
    uvs = []
    for piece in pieces:
        mesh = piece.part.mesh
        poly_mesh_data = piece.part.poly_mesh
        assert poly_mesh_data
        # A triangle is written as a quad with its last corner repeated.
        corners = [corner for face in piece.faces for corner in (*face, face[-1])[:4]]
        positions.append(minecraft_space.to_file(transformed(unrotated, mesh.positions[mesh.corners[corners]])))
        normals.append(minecraft_space.swap_yz(poly_mesh_data.normals[corners] @ unrotated[:3, :3].T))
        uvs.append(np.zeros((len(corners), 2)) if mesh.uvs is None else mesh.uvs[corners])

    poly_mesh: Json = {"normalized_uvs": True}
    indices = []
    for key, values, decimals in (
        ("positions", positions, DECIMALS),
        ("normals", normals, _NORMAL_DECIMALS),
        ("uvs", uvs, _POLY_MESH_UV_DECIMALS),
    ):
        # Adding zero turns -0.0 into 0.0.
        rows = np.concatenate(values).round(decimals) + 0.0
        distinct_rows, row_of_corner = np.unique(rows, axis=0, return_inverse=True)
        poly_mesh[key] = rounded(distinct_rows, decimals)
        indices.append(row_of_corner.ravel())
    poly_mesh["polys"] = np.stack(indices, axis=-1).reshape(-1, 4, 3).tolist()
    return poly_mesh
