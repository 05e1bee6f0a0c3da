"""Reads Bedrock geometry of every version. All numbers stay in the file's coordinates."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ....constants import LARGEST_TEXTURE
from ....cubes import uv
from ....files.json_node import Node
from ....files.json_read import Json
from ....linalg.arrays import Floats, floats
from ....report import codes
from ....report.findings import BlockrigError, Report
from ..merge import BONE_FIELDS, GEOMETRIES

ORIGIN = (0.0, 0.0, 0.0)
MOST_BONES = 10_000
MOST_CUBES = 100_000
_LONGEST_ANCESTRY = 32
_CUBE_FIELDS = frozenset({"origin", "size", "pivot", "rotation", "inflate", "mirror", "uv"})
_FACE_FIELDS = frozenset({"uv", "uv_size", "uv_rotation"})
_POLY_MESH_FIELDS = frozenset({"normalized_uvs", "positions", "normals", "uvs", "polys"})
_MODELLED_BONE_FIELDS = BONE_FIELDS | {"reset", "neverRender", "bind_pose_rotation"}


@dataclass(frozen=True, eq=False)
class FileCube:
    origin: Floats
    size: Floats
    pivot: Floats
    rotation: Floats
    inflate: float
    faces: dict[str, uv.FaceUV]
    foreign: Json


@dataclass(frozen=True, eq=False)
class FileLocator:
    name: str
    offset: Floats
    rotation: Floats
    ignore_inherited_scale: bool
    foreign: Json


@dataclass(frozen=True, eq=False)
class FilePolyMesh:
    positions: Floats
    polygons: list[list[int]]
    uvs: Floats
    """Per corner, 0 to 1 with v upwards."""
    normals: Floats


@dataclass(frozen=True, eq=False)
class FileTextureMesh:
    position: Floats
    local_pivot: Floats
    rotation: Floats
    scale: Floats


@dataclass(frozen=True, eq=False)
class FileBone:
    name: str
    parent: str | None
    pivot: Floats
    rotation: Floats
    bind_pose_rotation: Floats
    """Turns the bone's own cubes, and not its children."""
    binding: str
    never_render: bool
    cubes: list[FileCube]
    locators: list[FileLocator]
    poly_mesh: FilePolyMesh | None
    texture_meshes: list[FileTextureMesh]
    foreign: Json


@dataclass(frozen=True, eq=False)
class FileGeometry:
    identifier: str
    texture_size: tuple[int, int]
    bones: list[FileBone]
    """Parents come before their children."""
    foreign: Json
    strays: list[Node]
    """The unknown fields that `foreign` has no place for."""


@dataclass(frozen=True)
class Entry:
    """A geometry that has been found, and not yet read."""

    identifier: str
    node: Node
    is_legacy: bool
    ancestor: str
    of_file: Json

    @property
    def description(self) -> Node:
        return self.node if self.is_legacy else self.node["description"]


@dataclass
class _RawBone:
    """A bone's fields, each from the last geometry of its line that states it."""

    node: Node
    fields: dict[str, Node] = field(default_factory=dict)
    cubes: list[Node] = field(default_factory=list)

    def __getitem__(self, key: str) -> Node:
        return self.fields.get(key, self.node[key])


def entries_of(document: Node) -> Iterator[Entry]:
    of_file = {
        key: value
        for key, value in document.without(("format_version", "animations", GEOMETRIES)).items()
        if not key.startswith("geometry.")
    }
    for node in document[GEOMETRIES].items():
        identifier, _, ancestor = node["description"]["identifier"].text().partition(":geometry.")
        yield Entry(identifier, node, False, ancestor and f"geometry.{ancestor}", of_file)
    for key, node in document.members():
        if key.startswith("geometry."):
            identifier, _, ancestor = key.partition(":")
            yield Entry(identifier, node, True, ancestor, of_file)


def read_geometry(entry: Entry, find: Callable[[str], Entry | None], report: Report) -> FileGeometry:
    """`find` looks up the geometry that a legacy one inherits from."""
    line = ancestry(entry, find)
    size = [64, 64]
    for each in line:
        for axis, side in enumerate(("width", "height")):
            node = each.description[f"texture{side}" if each.is_legacy else f"texture_{side}"]
            if not 0 <= (texels := round(node.number(size[axis]))) <= LARGEST_TEXTURE:
                raise node.wrong(f"from 1 to {LARGEST_TEXTURE}")
            size[axis] = texels or size[axis]
    require_within_limits(line)
    raw = _merged_bones(line, report)
    bones = [replace(_read_bone(raw[key], floats(size)), parent=parent) for key, parent in _parents_first(raw, report)]

    own = {"identifier", "texture_width", "texture_height", "texturewidth", "textureheight", "bones", "debug", "cape"}
    foreign = {"description": {key: value for each in line for key, value in each.description.without(own).items()}}
    # Since 1.12, a cape is beside the description, and debug is at the top of the file.
    moved = {key: each.description[key].value for each in line for key in ("cape", "debug") if each.description[key]}
    if of_file := entry.of_file | ({"debug": moved.pop("debug")} if "debug" in moved else {}):
        foreign["file"] = of_file
    foreign |= moved
    if not entry.is_legacy:
        foreign |= entry.node.without({"description", "bones"})
    return FileGeometry(entry.identifier, (size[0], size[1]), bones, foreign, [*_strays(raw.values())])


def require_within_limits(line: list[Entry]) -> None:
    """Counts what the last of them states or inherits."""
    lists = [each.node["bones"] for each in line]
    if (
        sum(bones.count() for bones in lists) > MOST_BONES
        or sum(bone["cubes"].count() for bones in lists for bone in bones.items()) > MOST_CUBES
    ):
        raise BlockrigError(line[-1].node.finding(f"It has over {MOST_BONES} bones or {MOST_CUBES} cubes."))


def _strays(bones: Iterable[_RawBone]) -> Iterator[Node]:
    for bone in bones:
        yield from bone["poly_mesh"].strays(_POLY_MESH_FIELDS)
        for cube in bone.cubes:
            yield from cube["uv"].strays(uv.FACE_CORNERS)


def ancestry(entry: Entry, find: Callable[[str], Entry | None]) -> list[Entry]:
    """The eldest first."""
    line = [entry]
    while wanted := line[0].ancestor:
        if len(line) > _LONGEST_ANCESTRY:
            is_circle = len({each.identifier for each in line}) < len(line)
            how = "in a circle" if is_circle else f"from over {_LONGEST_ANCESTRY} geometries"
            raise BlockrigError(entry.node.finding(f'"{entry.identifier}" inherits {how}.'))
        if (ancestor := find(wanted)) is None:
            message = f'"{line[0].identifier}" inherits from "{wanted}", which is nowhere in this pack.'
            raise BlockrigError(line[0].node.finding(message, codes.MISSING_GEOMETRY))
        line.insert(0, ancestor)
    return line


def _merged_bones(line: list[Entry], report: Report) -> dict[str, _RawBone]:
    """By lower-case name. An heir's bone replaces the fields that it states, and adds its cubes."""
    bones: dict[str, _RawBone] = {}
    for entry in line:
        stated: set[str] = set()
        repeats: Counter[str] = Counter()
        for node in entry.node["bones"].items():
            name = original = node["name"].text()
            if not name:
                raise node["name"].wrong("a name")
            while name.lower() in stated:
                repeats[original.lower()] += 1
                count = repeats[original.lower()]
                name = f"{original}_{count if count > 1 else ''}"
            stated.add(name.lower())
            bone = bones.setdefault(name.lower(), _RawBone(node))
            bone.fields |= {key: value for key, value in node.members() if value}
            bone.cubes = ([] if node["reset"].flag() else bone.cubes) + node["cubes"].items()
            if name != original:
                bone.fields["name"] = replace(node["name"], value=name)
                message = f'A second bone is named "{original}"; it is imported as "{name}".'
                report.add(node["name"].finding(message, codes.ODD_FILE))
    return bones


def _parents_first(bones: dict[str, _RawBone], report: Report) -> list[tuple[str, str | None]]:
    """Each bone's key, and its parent's name as that bone spells it."""
    parents = {key: bone["parent"].text("").lower() for key, bone in bones.items()}
    for key, parent in parents.items():
        if parent and (parent == key or parent not in bones):
            why = "is its own parent" if parent == key else f'has a parent that is no bone, "{parent}"'
            message = f'Bone "{bones[key]["name"].text()}" {why}, and is imported as a root.'
            report.add(bones[key]["parent"].finding(message, codes.ODD_FILE))
            parents[key] = ""
    placed: dict[str, str | None] = {}
    for key in bones:
        chain: dict[str, None] = {}
        while key and key not in placed:
            if key in chain:
                raise BlockrigError(bones[key]["parent"].finding(f'The parents of "{key}" run in a circle.'))
            chain[key] = None
            key = parents[key]
        placed |= {link: bones[parents[link]]["name"].text() if parents[link] else None for link in reversed(chain)}
    return list(placed.items())


def _vector(node: Node) -> Floats:
    return floats(node.numbers(3, ORIGIN))


def _read_bone(bone: _RawBone, texture_size: Floats) -> FileBone:
    mirror, inflate = bone["mirror"].flag(), bone["inflate"].number(0)
    return FileBone(
        name=bone["name"].text(),
        parent=None,
        pivot=_vector(bone["pivot"]),
        rotation=_vector(bone["rotation"]),
        bind_pose_rotation=_vector(bone["bind_pose_rotation"]),
        binding=bone["binding"].text(""),
        never_render=bone["neverRender"].flag(),
        cubes=[_read_cube(cube, mirror, inflate) for cube in bone.cubes],
        locators=[_read_locator(name, locator) for name, locator in bone["locators"].members()],
        poly_mesh=_read_poly_mesh(bone["poly_mesh"], texture_size) if bone["poly_mesh"] else None,
        texture_meshes=[_read_texture_mesh(each) for each in bone["texture_meshes"].items()],
        foreign={key: node.value for key, node in bone.fields.items() if key not in _MODELLED_BONE_FIELDS},
    )


def _read_cube(cube: Node, mirror: bool, inflate: float) -> FileCube:
    origin, size, foreign = _vector(cube["origin"]), _vector(cube["size"]), cube.without(_CUBE_FIELDS)
    if isinstance(cube["uv"].value, dict):
        stated = {side: cube["uv"][side] for side in uv.FACE_CORNERS if cube["uv"][side]}
        faces = {side: _read_face(face, side, size) for side, face in stated.items()}
        if of_faces := {side: fields for side, face in stated.items() if (fields := face.without(_FACE_FIELDS))}:
            foreign["uv"] = of_faces
    else:
        faces = uv.box_layout(size, cube["mirror"].flag(mirror), cube["uv"].numbers(2, (0, 0)))
    pivot = _vector(cube["pivot"]) if cube["pivot"] else origin + size / 2
    return FileCube(origin, size, pivot, _vector(cube["rotation"]), cube["inflate"].number(inflate), faces, foreign)


def _read_face(face: Node, side: str, size: Floats) -> uv.FaceUV:
    if (rotation := face["uv_rotation"].number(0)) % 90:
        raise face["uv_rotation"].wrong("0, 90, 180 or 270")
    width, height, depth = size.tolist()
    own = {"east": (depth, height), "west": (depth, height), "up": (width, depth), "down": (width, depth)}
    extent = face["uv_size"].numbers(2, own.get(side, (width, height)))
    return uv.FaceUV(floats(face["uv"].numbers(2, (0, 0))), floats(extent), int(rotation) % 360)


def _read_texture_mesh(node: Node) -> FileTextureMesh:
    position, local_pivot, rotation = (_vector(node[key]) for key in ("position", "local_pivot", "rotation"))
    return FileTextureMesh(position, local_pivot, rotation, floats(node["scale"].numbers(3, (1, 1, 1))))


def _read_locator(name: str, node: Node) -> FileLocator:
    if not isinstance(node.value, dict):
        return FileLocator(name, _vector(node), np.zeros(3), False, {})
    return FileLocator(
        name,
        _vector(node["offset"]),
        _vector(node["rotation"]),
        node["ignore_inherited_scale"].flag(),
        node.without(("offset", "rotation", "ignore_inherited_scale")),
    )


def _read_poly_mesh(node: Node, texture_size: Floats) -> FilePolyMesh:
    tables = [
        floats([item.numbers(width) for item in node[key].items()]).reshape(-1, width)
        for key, width in (("positions", 3), ("normals", 3), ("uvs", 2))
    ]
    if count := {"tri_list": 3, "quad_list": 4}.get(str(node["polys"].value)):
        listed = [[[index] * 3 for index in range(at, at + count)] for at in range(0, len(tables[0]), count)]
        node = replace(node, value={**node.value, "polys": listed})
    polygons = []
    for polygon in node["polys"].items():
        corners = [
            [index.index(len(table) or None) for index, table in zip(corner.exactly(3), tables, strict=True)]
            for corner in polygon.items()
        ]
        # A triangle may be a quad with a corner repeated.
        if len(distinct := list({corner[0]: corner for corner in corners}.values())) >= 3:
            polygons.append(distinct)
    if polygons and not len(tables[0]):
        raise node["positions"].wrong("a list of points")
    indices = np.array([corner for polygon in polygons for corner in polygon], dtype=np.int64).reshape(-1, 3)
    normals, uvs = (
        table[indices[:, at]] if len(table) else np.zeros((len(indices), table.shape[1]))
        for at, table in enumerate(tables[1:], 1)
    )
    uvs = uvs if node["normalized_uvs"].flag() else uvs / texture_size
    return FilePolyMesh(tables[0], [[corner[0] for corner in polygon] for polygon in polygons], uvs, normals)
