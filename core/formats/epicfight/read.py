"""Reads Epic Fight and TiedUp files: armature, skinned mesh and clip, any of which a file may hold."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...files.json_node import Node
from ...linalg import rotations
from ...linalg.arrays import Floats, Ints, floats, lengths, transposed
from ...linalg.transform_stack import NO_PARENT
from ...motion.skeleton import Skeleton
from ...report import codes
from ...report.findings import BlockrigError, Report
from ...report.templates import listed
from .animation import parse_constructor
from .dialects import TIEDUP
from .model.armature import MOST_JOINTS
from .model.biped import COORD, GAME_AXES
from .settings import ClipClass

MESH_FIELDS = frozenset({"positions", "uvs", "normals", "vcounts", "weights", "vindices", "parts", "indices"})
_KEY_FIELDS = frozenset({"loc", "rot", "sca"})


@dataclass(frozen=True, eq=False)
class FileJoint:
    name: str
    parent: str | None
    frame: Floats
    """In the armature's space."""
    is_read_by_the_game: bool


@dataclass(frozen=True, eq=False)
class FileMesh:
    positions: Floats
    triangles: Ints
    uvs: Floats
    """Per corner, with v upwards."""
    normals: Floats
    parts: dict[str, Ints]
    """The vertices of each."""
    weights: list[tuple[int, int, float]]
    """Vertex, joint index and weight."""


@dataclass(frozen=True, eq=False)
class FileTrack:
    times: Floats
    keys: Floats
    """Matrices relative to the parent joint, or rows of location, quaternion and scale relative to rest."""

    @property
    def has_matrices(self) -> bool:
        return self.keys.ndim == 3


@dataclass(frozen=True)
class Constructor:
    command: str
    identifier: str
    is_tiedup: bool
    clip_class: ClipClass
    transition: float | None
    loops: bool
    input_lock: float | None


def read_constructor(node: Node) -> Constructor:
    try:
        command = parse_constructor.parse(node.text())
    except ValueError as error:
        raise BlockrigError(node.finding(f"The game cannot read this: {error}.")) from error
    if not (identifier := next(iter(command.texts_of("String")), "")):
        raise BlockrigError(node.finding("The constructor has no id."))
    arguments = command.members
    numbers = [Node(each.text, node.file, node.path).number() for each in arguments[:2] if each.type == "F"]
    known = {kind.java_name: kind for kind in TIEDUP.classes}.get(command.type.rpartition(".")[2])
    return Constructor(
        command=node.text(),
        identifier=identifier,
        is_tiedup=command.type.startswith(TIEDUP.class_package),
        clip_class=known if known and len(arguments) == 4 else ClipClass.IMPORTED,
        transition=numbers[0] if numbers else None,
        loops=any(each.text.lower() == "true" and each.type == "Z" for each in arguments[:2]),
        input_lock=numbers[1] if len(numbers) > 1 else None,
    )


def read_joints(armature: Node, report: Report) -> list[FileJoint]:
    roots = armature["hierarchy"].items()
    if len(roots) > 1:
        message = "The game reads only the first root; the bones of the others are imported with Deform off."
        report.add(armature["hierarchy"].finding(message, codes.ODD_FILE))
    joints: dict[str, FileJoint] = {}
    pending: list[tuple[Node, FileJoint | None, bool]] = [(root, None, root is roots[0]) for root in reversed(roots)]
    while pending:
        node, parent, is_read = pending.pop()
        if len(joints) >= MOST_JOINTS:
            raise BlockrigError(armature.finding(f"It has over {MOST_JOINTS} joints."))
        if (name := node["name"].text()) in joints or not name:
            raise node["name"].wrong("a name that no other joint has")
        local = _read_key(node["transform"])
        local = local if local.ndim == 2 else rotations.compose(local[:3], local[3:7], local[7:])
        frame = parent.frame @ local if parent else local
        joints[name] = FileJoint(name, parent.name if parent else None, frame, is_read)
        pending += [(child, joints[name], is_read) for child in reversed(node["children"].items())]
    if not joints:
        raise armature["hierarchy"].wrong("a list of joints")
    return list(joints.values())


def strays_of_armature(armature: Node) -> Iterator[Node]:
    yield from armature.strays(("joints", "hierarchy", "armature_format"))
    pending = armature["hierarchy"].items()
    while pending:
        joint = pending.pop()
        yield from (*joint.strays(("name", "transform", "children")), *joint["transform"].strays(_KEY_FIELDS))
        pending += joint["children"].items()


def strays_of_keys(clip: Node) -> Iterator[Node]:
    for track in clip["animation"].items():
        yield from (field for key in track["transform"].items() for field in key.strays(_KEY_FIELDS))


def joint_order(armature: Node) -> list[str]:
    """What a mesh's joint indices count."""
    return [name for node in armature["joints"].items() if (name := node.text()) != COORD]


def _read_key(node: Node) -> Floats:
    if not isinstance(node.value, dict):
        return floats(node.numbers(16)).reshape(4, 4)
    if not lengths(rotation := floats(node["rot"].numbers(4))):
        raise node["rot"].wrong("a rotation, [1, 0, 0, 0] for none")
    return floats([*node["loc"].numbers(3), *rotation / lengths(rotation), *node["sca"].numbers(3)])


def read_tracks(document: Node, report: Report) -> dict[str, FileTrack]:
    """In the file's order. Of two tracks for one joint, the later wins."""
    tracks, unsorted, early = {}, [], []
    for track in document["animation"].items():
        name, times = track["name"].text(), floats([time.number() for time in track["time"].items()])
        keys = [_read_key(key) for key in track["transform"].items()]
        if len(times) != len(keys):
            raise BlockrigError(track.finding(f'"{name}" has {len(times)} times and {len(keys)} transforms.'))
        if len({key.shape for key in keys}) > 1:
            raise BlockrigError(track["transform"].finding(f'"{name}" mixes matrices with loc, rot and sca.'))
        unsorted += [name] * bool((np.diff(times) < 0).any())
        early += [name] * bool((times < 0).any())
        # The add-on that writes unsorted times still lists the transforms in order, so the times alone are sorted.
        if (kept := (times := np.sort(times)) >= 0).any():
            tracks[name] = FileTrack(times[kept], floats(keys)[kept])
    for names, fault in (
        (unsorted, "do not rise, and are sorted"),
        (early, "start before 0, and those keys are dropped"),
    ):
        if names:
            report.add(document["animation"].finding(f"The times of {listed(names)} {fault}.", codes.ODD_FILE))
    return tracks


def relative_to_rest(
    document: Node, name: str, tracks: dict[str, FileTrack], skeleton: Skeleton, report: Report
) -> Floats:
    """Rows of location, quaternion and scale."""
    track, joint = tracks[name], skeleton.names.index(name)
    if not track.has_matrices:
        return track.keys
    parent = skeleton.parents[joint]
    is_root = parent == NO_PARENT or skeleton.names[parent] == COORD
    rest = skeleton.rest[joint]
    if is_root:
        # The game turns the first track into its own axes. After Coord, the root is in those already.
        first = next(iter(tracks))
        rest = np.linalg.inv(GAME_AXES) @ skeleton.frames[joint] if first == COORD != name else skeleton.frames[joint]
        if first not in (name, COORD) and name != COORD:
            message = f'"{first}" comes before "{name}", so the game will tip it over; the clip is imported as meant.'
            report.add(document["animation"].finding(message, codes.ODD_FILE))
    own = np.linalg.inv(rest) @ track.keys
    turns = rotations.nearest_rotation(own[:, :3, :3])
    scales = np.einsum("kii->ki", transposed(turns) @ own[:, :3, :3])
    if np.ptp(scales, axis=1).max() > 0.01:
        message = f'The game bends the rotation of "{name}", a matrix with uneven scale; it is imported as meant.'
        report.add(document["animation"].finding(message, codes.ODD_FILE))
    return np.column_stack([own[:, :3, 3], rotations.from_matrix(turns), scales])


def read_mesh(vertices: Node, joint_count: int) -> FileMesh:
    positions, uvs, normals = (
        _table(vertices[key], width) for key, width in (("positions", 3), ("uvs", 2), ("normals", 3))
    )
    blocks = dict(vertices["parts"].members()) or {"noGroups": vertices["indices"]}
    corners = {
        name: indices(block, 9, [len(positions), len(uvs), len(normals)] * 3).reshape(-1, 3)
        for name, block in blocks.items()
    }
    everything = np.concatenate(list(corners.values()))

    pool = _table(vertices["weights"], 1)[:, 0]
    influences = indices(vertices["vindices"], 2, [joint_count, len(pool)])
    counts = indices(vertices["vcounts"], 1, [len(influences) + 1])[:, 0]
    if len(counts) not in (0, len(positions)) or counts.sum() != len(influences):
        raise BlockrigError(vertices["vcounts"].finding('These counts do not match "positions" and "vindices".'))
    owners = np.repeat(np.arange(len(counts)), counts)
    return FileMesh(
        positions=positions,
        triangles=everything[:, 0].reshape(-1, 3),
        uvs=uvs[everything[:, 1]] * (1, -1) + (0, 1),
        normals=normals[everything[:, 2]],
        parts={name: np.unique(own[:, 0]) for name, own in corners.items() if name != "noGroups"},
        weights=list(zip(owners.tolist(), influences[:, 0].tolist(), pool[influences[:, 1]].tolist(), strict=True)),
    )


def read_pins(vertices: Node, count: int) -> Floats | None:
    """How firmly each position is held, if the whole mesh is cloth."""
    pins = np.full(count, np.nan)
    for _, piece in vertices["cloth_info"].members():
        pool = _table(piece["weights"], 1)[:, 0]
        particles = indices(piece["particles"], 2, [count, len(pool)])
        pins[particles[:, 0]] = 1 - pool[particles[:, 1]]
    return None if not count or np.isnan(pins).any() else pins


def _table(block: Node, width: int) -> Floats:
    numbers = block["array"].numbers(block["array"].count(), ())
    if len(numbers) % width:
        raise block["array"].wrong(f"a list of a multiple of {width} numbers")
    return floats(numbers).reshape(-1, width)


def indices(block: Node, width: int, limits: list[int]) -> Ints:
    table = _table(block, width)
    if (wrong := np.flatnonzero((table < 0) | (table >= limits) | (table != table.round()))).size:
        raise block["array"].item(wrong[0]).wrong(f"an index under {limits[wrong[0] % width]}")
    return table.astype(np.int64)
