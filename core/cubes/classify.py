"""Sorts a model's meshes into cuboids and poly meshes, and assigns each of those to a bone."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from ..model import parenting
from ..model.model import Mesh, Model, Part
from ..report import codes
from ..report.findings import Finding, Report
from ..report.templates import by_count, listed
from ..targets import Feature, Target
from .cuboids import Cuboid, FoundCuboids, WholeCuboid, find_all_cuboids
from .rectangles import islands

_BlendedByBone = dict[int, bool]
"""The indices of the bones that got a piece of a part, each with whether such a piece has blended weights."""


@dataclass(eq=False, slots=True)
class PlacedCuboid:
    """A cuboid, with the part in whose mesh it was found."""

    part: Part
    cuboid: Cuboid
    is_alone: bool
    """Whether it is the part's only cuboid."""


@dataclass(frozen=True, eq=False)
class PolyMeshIsland:
    """One island of a part that is marked as a poly mesh."""

    part: Part
    faces: list[tuple[int, ...]]
    """The mesh's corners for each triangle or quad."""


@dataclass
class Shapes:
    """Everything that a model draws, by the index of the bone that moves it."""

    cuboids: dict[int, list[PlacedCuboid]] = field(default_factory=lambda: defaultdict(list))
    poly_mesh_islands: dict[int, list[PolyMeshIsland]] = field(default_factory=lambda: defaultdict(list))

    def with_one_part_per_shape(self, model: Model) -> Model:
        """Return the model as the game will move it: with one part for each shape, parented to the shape's bone.

        The parts are for measuring how far vertices move, so they need not have polygons.
        """
        parts = []
        for bone, placed_cuboids in self.cuboids.items():
            for placed in placed_cuboids:
                if placed.is_alone and placed.part.bone is not None and isinstance(placed.cuboid, WholeCuboid):
                    parts.append(placed.part)
                else:
                    parts.append(_vertices_on_bone(placed.part, placed.cuboid.corners, bone))
        for bone, poly_islands in self.poly_mesh_islands.items():
            for island in poly_islands:
                corners = [corner for face in island.faces for corner in face]
                parts.append(_vertices_on_bone(island.part, corners, bone))
        return replace(model, parts=tuple(parts))


def _vertices_on_bone(part: Part, corners: list[int], bone: int) -> Part:
    """Return a copy of the part that has only the vertices at `corners`, and is parented to `bone`."""
    mesh = part.mesh
    vertices = sorted(set(mesh.corners[corners].tolist()))
    without_polygons = Mesh(mesh.positions[vertices], mesh.corners[:0], mesh.starts[:1], None)
    return replace(part, mesh=without_polygons, bone=bone, weights=None)


def find_shapes(model: Model, target: Target, fix: bool, report: Report) -> Shapes:
    """Return the model's cuboids and poly meshes, and report whatever the target cannot draw.

    A part that is not parented to a bone is an error, unless `fix` is set. Either way, each of its pieces goes to the
    bone that suits it best.
    """
    if not fix:
        report.add(*parenting.parenting_errors(model))
    shapes = Shapes()
    found_by_mesh = iter(find_all_cuboids([part.mesh for part in model.parts if not part.poly_mesh]))
    for part in model.parts:
        if part.poly_mesh:
            report.add(_poly_mesh_finding(part, target))
            bones = _add_poly_mesh(shapes, model, part)
        else:
            found = next(found_by_mesh)
            _report_other_faces(part, found, report)
            bones = _add_cuboids(shapes, model, part, found)
        if fix and bones and (part.bone is None or part.parent_empty):
            _report_fixed_parenting(model, part, bones, report)
        elif part.bone is not None and part.weights is not None and part.weights.any():
            report.add(
                codes.BLENDED_WEIGHTS(
                    '"{part}" has both a parent bone and weights. In the game, it will follow only that bone.',
                    args={"part": part.name},
                    remedy="Remove its Armature modifier.",
                    object=part.name,
                )
            )
    if not model.parts:
        template = '"{armature}" has no visible mesh, so the game will show nothing.'
        report.add(codes.NO_CUBES(template, args={"armature": model.armature}, object=model.armature))
    return shapes


def _add_cuboids(shapes: Shapes, model: Model, part: Part, found: FoundCuboids) -> _BlendedByBone:
    cuboids, _ = found
    bones: _BlendedByBone = defaultdict(bool)
    for cuboid in cuboids:
        # `choose_bone` would give the same for a parented part, but gathering the vertices takes time.
        bone = part.bone
        is_blended = False
        if bone is None:
            bone, is_blended = parenting.choose_bone(model, part, part.mesh.vertices_of(cuboid.polygons))
        shapes.cuboids[bone].append(PlacedCuboid(part, cuboid, is_alone=len(cuboids) == 1))
        bones[bone] |= is_blended
    return bones


def _add_poly_mesh(shapes: Shapes, model: Model, part: Part) -> _BlendedByBone:
    assert part.poly_mesh
    faces = part.poly_mesh.faces
    bones: _BlendedByBone = defaultdict(bool)
    for island in islands(part.mesh, dict(enumerate(faces))):
        island_faces = [faces[index] for index in island]
        corners = [corner for face in island_faces for corner in face]
        bone, is_blended = parenting.choose_bone(model, part, part.mesh.corners[corners])
        shapes.poly_mesh_islands[bone].append(PolyMeshIsland(part, island_faces))
        bones[bone] |= is_blended
    return bones


def _report_other_faces(part: Part, found: FoundCuboids, report: Report) -> None:
    """Report a part that has faces which belong to no cuboid, or that has nothing to draw."""
    cuboids, other_polygons = found
    if cuboids and other_polygons:
        template = by_count(
            len(other_polygons),
            '"{part}" has a face that belongs to no cuboid. '
            "Only a box with flat sides and right angles can be exported as a cube.",
            '"{part}" has {count} faces that belong to no cuboid. '
            "Only a box with flat sides and right angles can be exported as a cube.",
        )
        report.add(codes.NOT_CUBOID(template, args={"part": part.name, "count": len(other_polygons)}, object=part.name))
    elif other_polygons:
        template = '"{part}" is not a cuboid. Only a box with flat sides and right angles can be exported as a cube.'
        report.add(codes.NOT_CUBOID(template, args={"part": part.name}, object=part.name))
    elif not cuboids:
        template = '"{part}" is left out, because it has no face with an area.'
        report.add(codes.OBJECTS_IGNORED(template, args={"part": part.name}, object=part.name))


def _poly_mesh_finding(part: Part, target: Target) -> Finding:
    if target.has(Feature.POLY_MESH):
        return codes.POLY_MESH_DEPRECATED(
            '"{part}" is exported as a poly mesh. Mojang has deprecated poly meshes, and says that new content with '
            "one gets content errors.",
            args={"part": part.name},
            remedy="If you can, rebuild it from boxes and untick Poly Mesh.",
            object=part.name,
        )
    return codes.POLY_MESH_UNSUPPORTED(
        '"{part}" is marked as a poly mesh, but {target} does not draw poly meshes.',
        args={"part": part.name, "target": target.label},
        remedy="Rebuild it from boxes and untick Poly Mesh, or disable it in renders to leave it out.",
        object=part.name,
    )


def _report_fixed_parenting(model: Model, part: Part, bones: _BlendedByBone, report: Report) -> None:
    template = by_count(
        len(bones),
        '"{part}" is exported as if it were parented to the bone {bones}.',
        'The pieces of "{part}" are exported as if they were parented to the bones {bones}.',
    )
    bone_names = listed(model.bones[bone].name for bone in bones)
    report.add(codes.FIXED(template, args={"part": part.name, "bones": bone_names}, object=part.name))
    for bone, is_blended in bones.items():
        if is_blended:
            report.add(parenting.blended_weights_warning(model, part, bone))
