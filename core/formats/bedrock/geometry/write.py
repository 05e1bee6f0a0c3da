"""Writes a model as one Bedrock geometry."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from .... import names
from ....cubes import minecraft_space, orientation, orientation_fast, uv
from ....cubes.classify import PlacedCuboid, PolyFaces, Shapes
from ....cubes.cuboids import WholeCuboid
from ....cubes.orientation import DECIMALS
from ....files.json_read import Json
from ....linalg import rotations
from ....linalg.arrays import Floats, affine, floats, rigid_inverse, rounded, transformed
from ....linalg.transform_stack import NO_PARENT
from ....model.model import Locator, Model
from ....motion.skeleton import Skeleton
from ....report import codes
from ....report.findings import Report
from ....report.templates import listed
from ....targets import Feature
from ..dialects import Dialect
from ..entity.attachable import as_molang


def bone_outline(model: Model, skeleton: Skeleton) -> list[Json]:
    """Name, parent, pivot and rest rotation: all that an animation depends on."""
    # Animations add to these very numbers, so an imported spelling stays.
    imported, rests = (
        floats([model.bones[joint.bones[0]].rest_angles for joint in skeleton.joints]),
        skeleton.rest[:, :3, :3],
    )
    is_imported = np.isclose(minecraft_space.to_matrix(imported), rests, atol=1e-7).all(axis=(1, 2))
    turns = rounded(np.where(is_imported[:, None], imported, minecraft_space.to_angles(rests)), DECIMALS)
    bones = []
    for joint, pivot, angles in zip(
        skeleton.joints, rounded(minecraft_space.to_file(_pivots(skeleton)), DECIMALS), turns, strict=True
    ):
        parent = {} if joint.parent == NO_PARENT else {"parent": skeleton.names[joint.parent]}
        bones.append({"name": joint.name, **parent, "pivot": pivot} | ({"rotation": angles} if any(angles) else {}))
    return bones


def _pivots(skeleton: Skeleton) -> Floats:
    """The file's points have every rest rotation undone."""
    pivots = skeleton.rest[:, :3, 3].copy()
    for index, parent in enumerate(skeleton.parents):
        if parent != NO_PARENT:
            pivots[index] += pivots[parent]
    return pivots


def material_instances(model: Model) -> dict[str, str]:
    """By Blender's material. A block with only one needs none."""
    used = sorted({name for part in model.parts for name in part.materials if name})
    instances: dict[str, str] = {}
    for name in used if len(used) > 1 else ():
        instance = names.legal(name, "material", dots=False)
        # The name of a side would stand for that side of every cube.
        while instance in uv.FACE_CORNERS or instance in instances.values():
            instance += "_"
        instances[name] = instance
    return instances


class GeometryWriter:
    def __init__(self, model: Model, dialect: Dialect, fix: bool, report: Report, is_block: bool = False) -> None:
        self._instances = material_instances(model) if is_block else {}
        self._model, self._dialect, self._fix, self._report = model, dialect, fix, report

    def geometry(self, identifier: str, skeleton: Skeleton, shapes: Shapes) -> Json:
        bones = bone_outline(self._model, skeleton)
        matrices = affine(np.eye(3), _pivots(skeleton)) @ rigid_inverse(skeleton.frames)
        whole, locators = self._whole_cubes(skeleton, matrices, shapes), defaultdict(list)
        for locator in self._model.locators:
            locators[locator.bone].append(locator)
        for bone, joint, unrotated in zip(bones, skeleton.joints, matrices, strict=True):
            index = joint.bones[0]
            contents = {
                "binding": self._binding(index),
                "cubes": [
                    whole.get(each) or self._cube(each, joint.frame, unrotated)
                    for each in shapes.cuboids.get(index, ())
                ],
                "locators": {locator.name: _locator(locator, unrotated) for locator in locators[index]},
                "poly_mesh": _poly_mesh(shapes.poly_faces.get(index, []), unrotated),
            }
            bone |= {key: value for key, value in contents.items() if value} | self._model.bones[index].foreign
        width, height = self._model.texture_size
        description = {"identifier": identifier, "texture_width": width, "texture_height": height}
        foreign = self._model.foreign
        description |= foreign.get("description", {})
        return {"description": description, "bones": bones} | {
            key: foreign[key] for key in foreign if key not in ("description", "file")
        }

    def _whole_cubes(self, skeleton: Skeleton, unrotated: Floats, shapes: Shapes) -> dict[PlacedCuboid, Json | None]:
        chosen = [
            (each, each.cuboid, joint)
            for joint, own in enumerate(skeleton.joints)
            for each in shapes.cuboids.get(own.bones[0], ())
            if isinstance(each.cuboid, WholeCuboid) and each.part.mesh.uvs is not None
            if not (self._instances or each.part.foreign or any(each.part.negative_size))
        ]
        if not chosen:
            return {}
        placed, cuboids, joints = map(list, zip(*chosen, strict=True))
        parts, size = [each.part for each in placed], self._model.texture_size
        return dict(
            zip(
                placed,
                orientation_fast.written(cuboids, parts, skeleton.frames[joints], unrotated[joints], size),
                strict=True,
            )
        )

    def _binding(self, index: int) -> str:
        bone = self._model.bones[index]
        if bone.binding and not self._dialect.target.has(Feature.BONE_BINDINGS):
            message = f'{self._dialect.target.label} has no bindings, so that of bone "{bone.name}" is left out.'
            self._report.add(codes.UNSUPPORTED_SETTING(message, bone=bone.name))
            return ""
        return as_molang(bone.binding)

    def _cube(self, placed: PlacedCuboid, frame: Floats, unrotated: Floats) -> Json:
        part, may_turn = placed.part, self._dialect.target.has(Feature.UV_ROTATION)
        cube = orientation.orient(placed.cuboid, part, frame[:3, :3], self._model.texture_size, may_turn)
        if part.mesh.uvs is None:
            message = f'"{part.name}" has no UV map, and shows the top left of the texture.'
            self._report.add(codes.NO_UV_MAP(message, object=part.name))
        if cube.inflate != part.inflate:
            message = f'"{part.name}" is thinner than twice its Inflate of {part.inflate:g} px, which is left out.'
            self._report.add(codes.INFLATE_TOO_LARGE(message, object=part.name))
        if not any(part.negative_size) and any(face.is_inward for face in placed.cuboid.faces):
            message = f'Faces of "{part.name}" point inwards; in the game they point outwards.'
            self._report.add(codes.INWARD_FACES(message, object=part.name))
        pivot = orientation.pivot_of(placed.cuboid, part, placed.is_alone)
        of_faces = part.foreign.get("uv", {})
        if self._instances:
            used = {name: part.material_of(side.face.rectangle.polygons[0]) for name, side in cube.sides.items()}
            of_faces = {
                side: of_faces.get(side, {}) | ({"material_instance": self._instances[name]} if name else {})
                for side, name in used.items()
            }
        if of_faces:
            cube = replace(cube, box_uv=None)
        written = orientation.cube_json(cube, pivot, unrotated, self._faces(cube, part.name))
        for side, fields in of_faces.items():
            written["uv"].get(side, {}).update(fields)
        return written | {key: value for key, value in part.foreign.items() if key != "uv"}

    def _faces(self, cube: orientation.Cube, object_name: str) -> dict[str, uv.FaceUV]:
        may_turn = self._dialect.target.has(Feature.UV_ROTATION)
        faults = [
            (codes.INVALID_UV, cube.invalid_sides, "not an upright rectangle"),
            (
                codes.TURNED_UV,
                [] if may_turn else cube.turned_sides,
                f"turned, which {self._dialect.target.label} cannot draw",
            ),
        ]
        left_out = []
        for code, sides, fault in faults:
            if not sides:
                continue
            polygons = ", ".join(str(cube.sides[name].face.rectangle.polygons[0]) for name in sides)
            message = f'On "{object_name}", the UVs of {listed(sides)} (face {polygons}) are {fault}'
            if self._fix:
                self._report.add(codes.FIXED(f"{message}; the nearest valid rectangle is used.", object=object_name))
            else:
                self._report.add(code(f"{message}, so that is left out.", object=object_name))
                left_out += sides
        return {name: cube.nearest_valid_uv(name, may_turn) for name in cube.sides if name not in left_out}


def _locator(locator: Locator, unrotated: Floats) -> Json | list[float]:
    matrix = unrotated @ locator.matrix
    offset: list[float] = rounded(minecraft_space.to_file(matrix[:3, 3]), DECIMALS)
    rotation = rounded(minecraft_space.to_angles(rotations.nearest_rotation(matrix[:3, :3])), 3)
    more = locator.foreign | ({"ignore_inherited_scale": True} if locator.ignore_inherited_scale else {})
    return {"offset": offset, "rotation": rotation, **more} if more or any(rotation) else offset


def _poly_mesh(pieces: list[PolyFaces], unrotated: Floats) -> Json:
    if not pieces:
        return {}
    positions, normals, uvs = [], [], []
    for piece in pieces:
        mesh, free_form = piece.part.mesh, piece.part.free_form
        assert free_form
        # A triangle is a quad with its last corner repeated.
        corners = [corner for face in piece.faces for corner in (*face, face[-1])[:4]]
        positions.append(minecraft_space.to_file(transformed(unrotated, mesh.positions[mesh.corners[corners]])))
        normals.append(minecraft_space.swapped(free_form.normals[corners] @ unrotated[:3, :3].T))
        uvs.append(np.zeros((len(corners), 2)) if mesh.uvs is None else mesh.uvs[corners])

    poly_mesh: Json = {"normalized_uvs": True}
    indices = []
    for key, values, decimals in (("positions", positions, DECIMALS), ("normals", normals, 4), ("uvs", uvs, 6)):
        distinct, index = np.unique(np.concatenate(values).round(decimals) + 0.0, axis=0, return_inverse=True)
        poly_mesh[key] = rounded(distinct, decimals)
        indices.append(index.ravel())
    return poly_mesh | {"polys": np.stack(indices, axis=-1).reshape(-1, 4, 3).tolist()}
