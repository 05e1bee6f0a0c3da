"""Sorts a model's meshes into cubes and poly meshes, each on its bone."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from ..model import parenting
from ..model.model import Mesh, Model, Part
from ..report import codes
from ..report.findings import Report
from ..report.templates import counted, listed
from ..targets import Feature, Target
from .cuboids import Cuboid, Found, WholeCuboid, find_all_cuboids
from .rectangles import islands


@dataclass(eq=False, slots=True)
class PlacedCuboid:
    part: Part
    cuboid: Cuboid
    is_alone: bool


@dataclass(frozen=True, eq=False)
class PolyFaces:
    part: Part
    faces: list[tuple[int, ...]]


@dataclass
class Shapes:
    """By bone index."""

    cuboids: dict[int, list[PlacedCuboid]] = field(default_factory=lambda: defaultdict(list))
    poly_faces: dict[int, list[PolyFaces]] = field(default_factory=lambda: defaultdict(list))

    def bound_to(self, model: Model) -> Model:
        """The model with one bone-parented part for each shape, as the game will move it."""

        def piece(part: Part, bone: int, corners: list[int]) -> Part:
            mesh = part.mesh
            positions = mesh.positions[sorted(set(mesh.corners[corners].tolist()))]
            outline = Mesh(positions, mesh.corners[:0], mesh.starts[:1], None)
            return replace(part, mesh=outline, bone=bone, weights=None)

        parts = [
            each.part
            if each.is_alone and each.part.bone is not None and isinstance(each.cuboid, WholeCuboid)
            else piece(each.part, bone, _corners_of(each.cuboid))
            for bone, placed in self.cuboids.items()
            for each in placed
        ] + [
            piece(each.part, bone, [corner for face in each.faces for corner in face])
            for bone, placed in self.poly_faces.items()
            for each in placed
        ]
        return replace(model, parts=tuple(parts))


def _corners_of(cuboid: Cuboid) -> list[int]:
    if isinstance(cuboid, WholeCuboid):
        return list(range(4 * cuboid.polygons[0], 4 * cuboid.polygons[0] + 24))
    return [corner for face in cuboid.faces for corner in face.rectangle.corners]


def find_shapes(model: Model, target: Target, fix: bool, report: Report) -> Shapes:
    if not fix:
        report.add(*parenting.parenting_errors(model))
    shapes = Shapes()
    found = iter(find_all_cuboids([part.mesh for part in model.parts if not part.free_form]))
    for part in model.parts:
        bones = (
            _add_poly_mesh(shapes, model, part, target, report)
            if part.free_form
            else _add_cuboids(shapes, model, part, next(found), report)
        )
        if fix and bones and (part.bone is None or part.below_empty):
            names = listed(model.bones[bone].name for bone in bones)
            report.add(codes.FIXED(f'"{part.name}" is exported as parented to {names}.', object=part.name))
            report.add(*(parenting.blended_weights(model, part, bone) for bone, blends in bones.items() if blends))
        elif part.bone is not None and part.weights is not None and part.weights.any():
            message = f'"{part.name}" is both parented to a bone and deformed by weights; the game follows the bone.'
            report.add(
                replace(codes.BLENDED_WEIGHTS(message, object=part.name), remedy="Remove its Armature modifier.")
            )
    if not model.parts:
        message = f'"{model.armature}" has no visible mesh, so the game will show nothing.'
        report.add(codes.NO_CUBES(message, object=model.armature))
    return shapes


def _add_cuboids(shapes: Shapes, model: Model, part: Part, found: Found, report: Report) -> dict[int, bool]:
    """Returns the bones that got a piece, and whether weights blend on each."""
    cuboids, odd = found
    if odd:
        what = f"has {counted(len(odd), 'face')} that belong to no box" if cuboids else "is not a cuboid"
        message = f'"{part.name}" {what}: the game draws only boxes with flat sides and right angles.'
        report.add(codes.NOT_CUBOID(message, object=part.name))
    elif not cuboids:
        report.add(codes.OBJECTS_IGNORED(f'"{part.name}" is left out, as its faces have no area.', object=part.name))
    bones: dict[int, bool] = defaultdict(bool)
    for cuboid in cuboids:
        bone, blends = (
            (part.bone, False)
            if part.bone is not None
            else parenting.bone_for(model, part, part.mesh.vertices_of(cuboid.polygons))
        )
        shapes.cuboids[bone].append(PlacedCuboid(part, cuboid, len(cuboids) == 1))
        bones[bone] |= blends
    return bones


def _add_poly_mesh(shapes: Shapes, model: Model, part: Part, target: Target, report: Report) -> dict[int, bool]:
    assert part.free_form
    if target.has(Feature.POLY_MESH):
        message = f'"{part.name}" is a poly mesh, which Mojang deprecates: new content with one gets content errors.'
        report.add(codes.POLY_MESH_DEPRECATED(message, object=part.name))
    else:
        message = f'"{part.name}" is a poly mesh, which {target.label} does not draw.'
        report.add(codes.POLY_MESH_UNSUPPORTED(message, object=part.name))
    faces, mesh = part.free_form.faces, part.mesh
    bones: dict[int, bool] = defaultdict(bool)
    for island in islands(mesh, dict(enumerate(faces))):
        corners = [corner for index in island for corner in faces[index]]
        bone, blends = parenting.bone_for(model, part, mesh.corners[corners])
        shapes.poly_faces[bone].append(PolyFaces(part, [faces[index] for index in island]))
        bones[bone] |= blends
    return bones
