"""Reads Bedrock geometry of every version.

All numbers stay as the file has them: lengths are in pixels along the file's axes, and angles are in degrees. Points
are in model space with every rotation undone. A `foreign` field holds the JSON that Blockrig does not model, so that
an export can write it back. "Legacy" means the format of 1.8 and 1.10.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ....constants import LARGEST_TEXTURE
from ....cubes import uv
from ....files.json_node import Node
from ....files.json_read import Json
from ....linalg.arrays import Floats, Ints, floats
from ....report import codes
from ....report.findings import BlockrigError, Report
from ..merge import BONE_FIELDS, GEOMETRY_FIELD
from .bone_tree import MergedBone, merge_bones, parents_first

_MOST_BONES = 10_000
_MOST_CUBES = 100_000
_MOST_ANCESTORS = 32
_DEFAULT_TEXTURE_SIZE = (64, 64)
_CORNERS_PER_POLYGON = {"tri_list": 3, "quad_list": 4}

_DESCRIPTION_FIELDS = frozenset(
    {"identifier", "texture_width", "texture_height", "texturewidth", "textureheight", "bones", "debug", "cape"}
)
_READ_BONE_FIELDS = BONE_FIELDS | {"reset", "neverRender", "bind_pose_rotation"}
_CUBE_FIELDS = frozenset({"origin", "size", "pivot", "rotation", "inflate", "mirror", "uv"})
_FACE_FIELDS = frozenset({"uv", "uv_size", "uv_rotation"})
_LOCATOR_FIELDS = frozenset({"offset", "rotation", "ignore_inherited_scale"})
_POLY_MESH_FIELDS = frozenset({"normalized_uvs", "positions", "normals", "uvs", "polys"})


@dataclass(frozen=True, eq=False)
class FileCube:
    """One cube of a bone. What it leaves to its bone, such as `inflate` and `mirror`, is already applied."""

    origin: Floats
    size: Floats
    pivot: Floats
    rotation: Floats
    inflate: float
    faces: dict[str, uv.FaceUV]
    """The UVs of the sides that are drawn, by the side's name. A box UV is spelled out as six faces."""
    foreign: Json
    """The unknown fields. Those of the faces, such as `material_instance`, are under "uv" and the side's name."""


@dataclass(frozen=True, eq=False)
class FileLocator:
    """A named point on a bone, at which effects can start."""

    name: str
    offset: Floats
    rotation: Floats
    ignore_inherited_scale: bool
    foreign: Json


@dataclass(frozen=True, eq=False)
class FilePolyMesh:
    """A bone's mesh of any shape. Its corners are counted through all polygons in turn."""

    positions: Floats
    """The vertices, with shape (vertices, 3)."""
    polygons: list[list[int]]
    """The indices of each polygon's vertices."""
    uvs: Floats
    """Shape (corners, 2). They run from 0 to 1, with v upwards."""
    normals: Floats
    """Shape (corners, 3)."""


@dataclass(frozen=True, eq=False)
class FileTextureMesh:
    """The placement of a mesh that the game makes by extruding the pixels of a texture."""

    position: Floats
    local_pivot: Floats
    """The pivot in the space of the texture."""
    rotation: Floats
    scale: Floats


@dataclass(frozen=True, eq=False)
class FileBone:
    """One bone with all that it carries, the inherited cubes included."""

    name: str
    parent: str | None
    """The parent's name, as that bone itself spells it."""
    pivot: Floats
    rotation: Floats
    bind_pose_rotation: Floats
    """A legacy rotation that turns the bone's own cubes, but not its children."""
    binding: str
    """The Molang that names the holder's bone from which this one hangs, or an empty string."""
    never_render: bool
    """A legacy flag that hides the bone's own cubes, but not its children."""
    cubes: list[FileCube]
    locators: list[FileLocator]
    poly_mesh: FilePolyMesh | None
    texture_meshes: list[FileTextureMesh]
    foreign: Json


@dataclass(frozen=True, eq=False)
class FileGeometry:
    """One geometry of a file, merged with those that it inherits from."""

    identifier: str
    texture_size: tuple[int, int]
    """The width and height that the UVs are measured in. The image may have another resolution."""
    bones: list[FileBone]
    """Parents come before their children."""
    foreign: Json
    """The unknown fields. The description's are under "description", and those at the top of the file under "file"."""
    dropped_fields: list[Node]
    """The unknown fields that no `foreign` has a place for, and that an export therefore loses."""


@dataclass(frozen=True)
class GeometryEntry:
    """A geometry that has been found in a file, but not read yet."""

    identifier: str
    node: Node
    is_legacy: bool
    ancestor: str
    """The identifier of the geometry that it inherits from, or an empty string."""
    file_fields: Json
    """The fields at the top of its file that Blockrig does not model."""

    @property
    def description(self) -> Node:
        """The object with the texture size and the visible bounds. A legacy geometry has them beside its bones."""
        return self.node if self.is_legacy else self.node["description"]


def geometry_entries(document: Node) -> Iterator[GeometryEntry]:
    """Yield every geometry of a file without reading its bones."""
    other_fields = document.without(("format_version", "animations", GEOMETRY_FIELD))
    file_fields = {key: value for key, value in other_fields.items() if not key.startswith("geometry.")}
    for node in document[GEOMETRY_FIELD].items():
        identifier, _, ancestor_name = node["description"]["identifier"].text().partition(":geometry.")
        ancestor = f"geometry.{ancestor_name}" if ancestor_name else ""
        yield GeometryEntry(identifier, node, is_legacy=False, ancestor=ancestor, file_fields=file_fields)
    for key, node in document.members():
        if key.startswith("geometry."):
            identifier, _, ancestor = key.partition(":")
            yield GeometryEntry(identifier, node, is_legacy=True, ancestor=ancestor, file_fields=file_fields)


def read_geometry(entry: GeometryEntry, find: Callable[[str], GeometryEntry | None], report: Report) -> FileGeometry:
    """Return the geometry with all that it inherits. `find` looks up an ancestor by its identifier.

    A malformed value raises `BlockrigError`. Oddities that can be worked around go to the report.
    """
    lineage = ancestry(entry, find)
    texture_size = _read_texture_size(lineage)
    require_within_limits(lineage)
    merged = merge_bones([member.node for member in lineage], report)
    bones = [_read_bone(bone, parent, texture_size) for bone, parent in parents_first(merged, report)]
    foreign = _foreign_fields(lineage)
    return FileGeometry(entry.identifier, texture_size, bones, foreign, list(_dropped_fields(merged.values())))


def ancestry(entry: GeometryEntry, find: Callable[[str], GeometryEntry | None]) -> list[GeometryEntry]:
    """Return the geometries that `entry` inherits from, the most distant first, followed by `entry` itself.

    It raises `BlockrigError` if `find` does not know one of them, or if they do not come to an end.
    """
    lineage = [entry]
    while lineage[0].ancestor:
        heir = lineage[0]
        if len(lineage) > _MOST_ANCESTORS:
            if len({member.identifier for member in lineage}) < len(lineage):
                template = 'The geometry "{geometry}" inherits in a circle, so it cannot be read.'
            else:
                template = 'The geometry "{geometry}" inherits from over {limit} others, more than Blockrig follows.'
            args = {"geometry": entry.identifier, "limit": _MOST_ANCESTORS}
            remedy = "Check the name after the colon in the identifier of each of these geometries."
            raise BlockrigError(entry.node.finding(template, args=args, remedy=remedy))
        ancestor = find(heir.ancestor)
        if ancestor is None:
            finding = heir.node.finding(
                'The geometry "{geometry}" inherits from "{ancestor}", which is not in this pack.',
                codes.MISSING_GEOMETRY,
                args={"geometry": heir.identifier, "ancestor": heir.ancestor},
                remedy="Add the file or the pack that has that geometry, or correct the name after the colon.",
            )
            raise BlockrigError(finding)
        lineage.insert(0, ancestor)
    return lineage


def require_within_limits(lineage: list[GeometryEntry]) -> None:
    """Raise `BlockrigError` if a geometry, which is last in `lineage`, states or inherits too many bones or cubes."""
    bone_lists = [member.node["bones"] for member in lineage]
    # The bones are counted first, because counting the cubes makes an object for every bone.
    if sum(bones.count() for bones in bone_lists) <= _MOST_BONES:
        cubes = sum(bone["cubes"].count() for bones in bone_lists for bone in bones.items())
        if cubes <= _MOST_CUBES:
            return
    finding = lineage[-1].node.finding(
        "This geometry has over {bones} bones or {cubes} cubes, which is more than Blockrig reads.",
        args={"bones": _MOST_BONES, "cubes": _MOST_CUBES},
        remedy="Split it into several geometries.",
    )
    raise BlockrigError(finding)


def _read_texture_size(lineage: list[GeometryEntry]) -> tuple[int, int]:
    width, height = _DEFAULT_TEXTURE_SIZE
    for member in lineage:
        prefix = "texture" if member.is_legacy else "texture_"
        width = _read_texture_side(member.description[f"{prefix}width"], width)
        height = _read_texture_side(member.description[f"{prefix}height"], height)
    return width, height


def _read_texture_side(node: Node, inherited: int) -> int:
    """Return a texture's width or height, or `inherited` if that is missing or zero."""
    pixels = round(node.number(inherited))
    if not 0 <= pixels <= LARGEST_TEXTURE:
        template = "The size of a texture must be from 1 to {limit} pixels, but it is {found}."
        raise node.invalid(template, args={"limit": LARGEST_TEXTURE})
    return pixels or inherited


def _foreign_fields(lineage: list[GeometryEntry]) -> Json:
    """Return the geometry's fields that Blockrig does not model, each in the place that it has from 1.12 on."""
    entry = lineage[-1]
    description: Json = {}
    file_fields = dict(entry.file_fields)
    beside_description: Json = {}
    for member in lineage:
        description |= member.description.without(_DESCRIPTION_FIELDS)
        if member.description["debug"]:
            file_fields["debug"] = member.description["debug"].value
        if member.description["cape"]:
            beside_description["cape"] = member.description["cape"].value
    if not entry.is_legacy:
        beside_description |= entry.node.without({"description", "bones"})

    foreign = {"description": description}
    if file_fields:
        foreign["file"] = file_fields
    return foreign | beside_description


def _dropped_fields(bones: Iterable[MergedBone]) -> Iterator[Node]:
    """Yield the unknown fields of poly meshes, and the members of a cube's "uv" that name no side."""
    for bone in bones:
        yield from bone["poly_mesh"].unknown_members(_POLY_MESH_FIELDS)
        for cube in bone.cubes:
            yield from cube["uv"].unknown_members(uv.FACE_CORNERS)


def _read_vector(node: Node) -> Floats:
    return floats(node.numbers(3, (0.0, 0.0, 0.0)))


def _read_bone(bone: MergedBone, parent: str | None, texture_size: tuple[int, int]) -> FileBone:
    mirror = bone["mirror"].flag()
    inflate = bone["inflate"].number(0)
    return FileBone(
        name=bone.name,
        parent=parent,
        pivot=_read_vector(bone["pivot"]),
        rotation=_read_vector(bone["rotation"]),
        bind_pose_rotation=_read_vector(bone["bind_pose_rotation"]),
        binding=bone["binding"].text(""),
        never_render=bone["neverRender"].flag(),
        cubes=[_read_cube(cube, mirror, inflate) for cube in bone.cubes],
        locators=[_read_locator(name, locator) for name, locator in bone["locators"].members()],
        poly_mesh=_read_poly_mesh(bone["poly_mesh"], texture_size) if bone["poly_mesh"] else None,
        texture_meshes=[_read_texture_mesh(mesh) for mesh in bone["texture_meshes"].items()],
        foreign={key: node.value for key, node in bone.fields.items() if key not in _READ_BONE_FIELDS},
    )


def _read_cube(cube: Node, bone_mirror: bool, bone_inflate: float) -> FileCube:
    origin = _read_vector(cube["origin"])
    size = _read_vector(cube["size"])
    foreign = cube.without(_CUBE_FIELDS)
    layout = cube["uv"]
    if isinstance(layout.value, dict):
        faces = {}
        for side in uv.FACE_CORNERS:
            face = layout[side]
            if not face:
                continue
            faces[side] = _read_face(face, side, size)
            if face_fields := face.without(_FACE_FIELDS):
                foreign.setdefault("uv", {})[side] = face_fields
    else:
        faces = uv.box_layout(size, cube["mirror"].flag(bone_mirror), layout.numbers(2, (0, 0)))
    # A cube without a pivot rotates about its centre.
    pivot = _read_vector(cube["pivot"]) if cube["pivot"] else origin + size / 2
    rotation = _read_vector(cube["rotation"])
    return FileCube(origin, size, pivot, rotation, cube["inflate"].number(bone_inflate), faces, foreign)


def _read_face(face: Node, side: str, cube_size: Floats) -> uv.FaceUV:
    rotation = face["uv_rotation"].number(0)
    if rotation % 90:
        raise face["uv_rotation"].invalid("A UV rotation must be 0, 90, 180 or 270, but it is {found}.")
    width, height, depth = cube_size.tolist()
    if side in ("east", "west"):
        face_size = (depth, height)
    elif side in ("up", "down"):
        face_size = (width, depth)
    else:
        face_size = (width, height)
    uv_size = face["uv_size"].numbers(2, face_size)
    start = face["uv"].numbers(2, (0, 0))
    return uv.FaceUV(floats(start), floats(uv_size), int(rotation) % 360)


def _read_texture_mesh(node: Node) -> FileTextureMesh:
    return FileTextureMesh(
        position=_read_vector(node["position"]),
        local_pivot=_read_vector(node["local_pivot"]),
        rotation=_read_vector(node["rotation"]),
        scale=floats(node["scale"].numbers(3, (1, 1, 1))),
    )


def _read_locator(name: str, node: Node) -> FileLocator:
    """Return a locator, which a file gives either as an object or as only its offset."""
    if not isinstance(node.value, dict):
        return FileLocator(name, _read_vector(node), rotation=np.zeros(3), ignore_inherited_scale=False, foreign={})
    return FileLocator(
        name,
        offset=_read_vector(node["offset"]),
        rotation=_read_vector(node["rotation"]),
        ignore_inherited_scale=node["ignore_inherited_scale"].flag(),
        foreign=node.without(_LOCATOR_FIELDS),
    )


def _read_poly_mesh(node: Node, texture_size: tuple[int, int]) -> FilePolyMesh:
    positions = _read_table(node["positions"], 3)
    normals = _read_table(node["normals"], 3)
    uvs = _read_table(node["uvs"], 2)
    polygons = _read_polygons(node["polys"], [len(positions), len(normals), len(uvs)])
    if polygons and not len(positions):
        raise node["positions"].invalid("A poly mesh with polygons needs a list of points here, but it is {found}.")

    corners = np.array([corner for polygon in polygons for corner in polygon], dtype=np.int64).reshape(-1, 3)
    corner_normals = _rows_or_zeros(normals, corners[:, 1])
    corner_uvs = _rows_or_zeros(uvs, corners[:, 2])
    if not node["normalized_uvs"].flag():
        corner_uvs = corner_uvs / texture_size
    vertex_indices = [[corner[0] for corner in polygon] for polygon in polygons]
    return FilePolyMesh(positions, vertex_indices, corner_uvs, corner_normals)


def _read_table(node: Node, columns: int) -> Floats:
    return floats([row.numbers(columns) for row in node.items()]).reshape(-1, columns)


def _read_polygons(polys: Node, table_lengths: list[int]) -> list[list[list[int]]]:
    """Return the corners of each polygon that has three or more, as indices of a position, a normal and a UV."""
    corner_count = _CORNERS_PER_POLYGON.get(str(polys.value))
    if corner_count:
        # "tri_list" and "quad_list" stand for polygons that take the rows of all three tables in turn.
        spelled_out = []
        for first in range(0, table_lengths[0], corner_count):
            spelled_out.append([[row, row, row] for row in range(first, first + corner_count)])
        polys = replace(polys, value=spelled_out)

    # A mesh may lack normals or UVs, and then any index into them passes.
    limits = [length or None for length in table_lengths]
    polygons = []
    for polygon in polys.items():
        # A triangle can be written as a quad with one position twice.
        corners_by_position = {}
        for corner in polygon.items():
            indices = [node.index(limit) for node, limit in zip(corner.exactly(3), limits, strict=True)]
            corners_by_position[indices[0]] = indices
        if len(corners_by_position) >= 3:
            polygons.append(list(corners_by_position.values()))
    return polygons


def _rows_or_zeros(table: Floats, indices: Ints) -> Floats:
    if not len(table):
        return np.zeros((len(indices), table.shape[1]))
    return table[indices]
