"""Reads Epic Fight and TiedUp files. One file can hold any of an armature, a skinned mesh and a clip.

The files are in Blender's axes, with lengths in blocks and times in seconds.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...files.json_node import Node, as_number
from ...linalg import rotations
from ...linalg.arrays import Floats, Ints, floats, lengths, transposed
from ...linalg.transform_stack import NO_PARENT
from ...motion.skeleton import Skeleton
from ...report import codes
from ...report.findings import BlockrigError, Report
from ...report.templates import listed
from .animation import parse_constructor
from .animation.ordinary_keys import ordinary_keys
from .dialects import EPIC_FIGHT
from .model.armature import MOST_JOINTS
from .model.biped import COORD, GAME_AXES
from .model.mesh import UNGROUPED, flipped_uvs
from .settings import PHASE_TIMES, ClipClass, Phase

MESH_FIELDS = frozenset({"positions", "uvs", "normals", "vcounts", "weights", "vindices", "parts", "indices"})
"""The fields of `vertices` that `read_mesh` reads."""
_KEY_FIELDS = frozenset({"loc", "rot", "sca"})
_PLAIN_CLASSES = {kind.java_name: kind for kind in (ClipClass.STATIC, ClipClass.MOVEMENT, ClipClass.ACTION)}
"""The classes whose usual constructor can be made again from a clip's settings."""
_PLAIN_ARGUMENT_COUNT = 4
_MOST_SCALE_SPREAD = 0.01
"""A key's scale counts as uneven if two of its axes differ by more than this."""
_EXPORT_AGAIN = "Change any key of the imported clip and export it, so that the game plays it as Blender does."


@dataclass(frozen=True, eq=False)
class FileJoint:
    """A joint of a file's armature."""

    name: str
    parent: str | None
    rest_matrix: Floats
    """The joint's rest matrix in armature space, of shape (4, 4)."""
    is_read_by_the_game: bool
    """Whether the joint belongs to the first root. The game ignores the other roots."""


@dataclass(frozen=True, eq=False)
class FileMesh:
    """A file's skinned mesh in its rest pose. Each triangle has three corners of its own."""

    positions: Floats
    """The vertices, of shape (vertices, 3)."""
    triangles: Ints
    """The vertex of each corner, of shape (triangles, 3)."""
    uvs: Floats
    """The UVs with v pointing up, as in Blender, of shape (corners, 2)."""
    normals: Floats
    """The normals, of shape (corners, 3)."""
    parts: dict[str, Ints]
    """The vertices of each named part."""
    weights: list[tuple[int, int, float]]
    """The vertex, the joint index and the weight of each influence."""


@dataclass(frozen=True, eq=False)
class FileTrack:
    """The keys of one joint in a file's clip."""

    times: Floats
    """The sorted times of the keys, of shape (keys,)."""
    keys: Floats
    """Either matrices relative to the parent joint, of shape (keys, 4, 4), or rows of location, quaternion and scale
    relative to the rest pose, of shape (keys, 10)."""

    @property
    def has_matrices(self) -> bool:
        """Return whether the keys are matrices."""
        return self.keys.ndim == 3


@dataclass(frozen=True)
class FilePhase:
    """One hit in a constructor."""

    times: tuple[float, ...]
    """The seconds for each of `PHASE_TIMES`."""
    settings: Phase
    """All else. It names no markers."""


@dataclass(frozen=True)
class Constructor:
    """The settings that a clip's `invocation_command` holds. Times are in seconds, or None where it has none."""

    command: str
    identifier: str
    clip_class: ClipClass
    transition: float | None
    loops: bool
    input_lock: float | None
    armature: str = ""
    phases: tuple[FilePhase, ...] = ()


def read_constructor(node: Node) -> Constructor:
    """Return the settings in an `invocation_command`. Raise `BlockrigError` if it is malformed or has no id."""
    try:
        command = parse_constructor.parse(node.text())
    except ValueError as error:
        template = "The game cannot read this constructor. {reason}"
        raise BlockrigError(node.finding(template, args={"reason": error})) from error
    identifier = next(iter(command.texts_of("String")), "")
    if not identifier:
        remedy = "Add the id as an argument, such as mypack:wave#java.lang.String."
        raise BlockrigError(node.finding("The constructor has no id for the clip.", remedy=remedy))

    clip_class = ClipClass.IMPORTED
    if len(command.members) == _PLAIN_ARGUMENT_COUNT:
        clip_class = _PLAIN_CLASSES.get(command.class_name, ClipClass.IMPORTED)
    phases = [
        _read_phase(phase)
        for array in command.members
        if array.class_name.endswith("$Phase")
        for phase in array.members
    ]
    if clip_class is ClipClass.IMPORTED and all(phases):
        clip_class = parse_constructor.usual_class(command, EPIC_FIGHT)
    # The first argument is the transition. The second is the loop flag or the input lock, if the class has either.
    leading = command.members[:2]
    seconds = [Node(argument.text, node.file, node.path).number() for argument in leading if argument.type == "F"]
    return Constructor(
        command=node.text(),
        identifier=identifier,
        clip_class=clip_class,
        transition=seconds[0] if seconds else None,
        loops=any(argument.type == "Z" and argument.text.lower() == "true" for argument in leading),
        input_lock=seconds[1] if len(seconds) > 1 else None,
        armature=next(iter(command.texts_of("Armature")), ""),
        phases=tuple(filter(None, phases)),
    )


def _read_phase(phase: parse_constructor.Value) -> FilePhase | None:
    """Return a phase that has the usual arguments, or else None."""
    types = [member.class_name for member in phase.members]
    if types[:-1] != [*"F" * len(PHASE_TIMES), "InteractionHand", "Joint"]:
        return None
    *times, hand, joint, collider = phase.members
    settings = Phase(hand=hand.text, joint=joint.text.rpartition(".")[2])
    numbers = [as_number(member.text) or 0.0 for member in collider.members]
    argument_types = "".join(member.type for member in collider.members)
    if collider.class_name == "Collider" and not collider.members:
        settings = replace(settings, collider="" if collider.text == "null" else collider.text)
    elif (collider.class_name, argument_types) == ("OBBCollider", "DDDDDD"):
        settings = replace(settings, box=tuple(numbers))
    elif (collider.class_name, argument_types) == ("MultiOBBCollider", "IDDDDDD"):
        settings = replace(settings, box=tuple(numbers[1:]), box_count=round(numbers[0]))
    else:
        return None
    return FilePhase(tuple(float(time.text) for time in times), settings)


def read_joints(armature: Node, report: Report) -> list[FileJoint]:
    """Return the joints in the hierarchy of a file's `armature`, with every parent before its children."""
    hierarchy = armature["hierarchy"]
    roots = hierarchy.items()
    if not roots:
        raise hierarchy.invalid("This must be a list of one or more joints, but it is {found}.")
    if len(roots) > 1:
        template = "The game reads only the first root joint. The bones of the others are imported with Deform off."
        remedy = "To export such a bone, parent it below the first root and switch Deform on."
        report.add(hierarchy.finding(template, codes.ODD_FILE, remedy=remedy))

    joints: dict[str, FileJoint] = {}
    pending: list[tuple[Node, FileJoint | None]] = [(root, None) for root in reversed(roots)]
    while pending:
        node, parent = pending.pop()
        if len(joints) >= MOST_JOINTS:
            template = "The armature has more than {limit} joints, which is the game's limit."
            remedy = "Remove joints from the file, or import another."
            raise BlockrigError(armature.finding(template, args={"limit": MOST_JOINTS}, remedy=remedy))
        name = node["name"].text()
        if not name or name in joints:
            raise node["name"].invalid("Each joint must have a name of its own, but this one's is {found}.")
        local = _read_matrix(node["transform"])
        if parent is None:
            joints[name] = FileJoint(name, None, local, is_read_by_the_game=node is roots[0])
        else:
            joints[name] = FileJoint(name, parent.name, parent.rest_matrix @ local, parent.is_read_by_the_game)
        pending += [(child, joints[name]) for child in reversed(node["children"].items())]
    return list(joints.values())


def unknown_armature_fields(armature: Node) -> Iterator[Node]:
    """Yield the fields of an armature and its joints that Blockrig does not know."""
    yield from armature.unknown_members(("joints", "hierarchy", "armature_format"))
    pending = armature["hierarchy"].items()
    while pending:
        joint = pending.pop()
        yield from joint.unknown_members(("name", "transform", "children"))
        yield from joint["transform"].unknown_members(_KEY_FIELDS)
        pending += joint["children"].items()


def unknown_key_fields(clip: Node) -> Iterator[Node]:
    """Yield the fields of a clip's keys that Blockrig does not know."""
    for track in clip["animation"].items():
        keys = track["transform"]
        for index, key in enumerate(keys.value if isinstance(keys.value, list) else ()):
            if isinstance(key, dict) and len(key) > len(_KEY_FIELDS):
                yield from keys.item(index).unknown_members(_KEY_FIELDS)


def joint_order(armature: Node) -> list[str]:
    """Return the names of an armature's joints in the order of a mesh's joint indices, which skip Coord."""
    names = [node.text() for node in armature["joints"].items()]
    return [name for name in names if name != COORD]


def _read_key(node: Node) -> Floats:
    """Return a matrix of shape (4, 4), or location, unit quaternion and scale in a row of shape (10,)."""
    if not isinstance(node.value, dict):
        return floats(node.numbers(16)).reshape(4, 4)
    quaternion = floats(node["rot"].numbers(4))
    length = lengths(quaternion)
    if not length:
        raise node["rot"].invalid(
            "This must be a quaternion that is not all zeros, but it is {found}.",
            remedy="Write [1, 0, 0, 0] for no rotation.",
        )
    return floats([*node["loc"].numbers(3), *quaternion / length, *node["sca"].numbers(3)])


def _read_matrix(node: Node) -> Floats:
    """Return a transform as a matrix of shape (4, 4), whichever form the file has it in."""
    key = _read_key(node)
    if key.ndim == 2:
        return key
    return rotations.compose(key[:3], key[3:7], key[7:])


def read_tracks(document: Node, report: Report) -> dict[str, FileTrack]:
    """Return a clip's tracks by joint, in the file's order. Of two tracks for one joint, the later one counts."""
    animation = document["animation"]
    tracks = {}
    unsorted = []
    negative = []
    for track in animation.items():
        name = track["name"].text()
        times, keys = _read_times_and_keys(track, name)
        if (np.diff(times) < 0).any():
            unsorted.append(name)
        if (times < 0).any():
            negative.append(name)
        # Epic Fight's own add-on can write the times out of order while the keys are in order, so the keys stay.
        times = np.sort(times)
        is_kept = times >= 0
        if is_kept.any():
            tracks[name] = FileTrack(times[is_kept], keys[is_kept])

    if unsorted:
        template = "The times of these tracks are out of order: {tracks}. Blockrig sorts them, but the game does not."
        report.add(animation.finding(template, codes.ODD_FILE, args={"tracks": listed(unsorted)}, remedy=_EXPORT_AGAIN))
    if negative:
        template = "These tracks have keys before the time 0, which are dropped here as in the game: {tracks}."
        remedy = "If you need those keys, shift the times in the file so that they start at 0."
        report.add(animation.finding(template, codes.ODD_FILE, args={"tracks": listed(negative)}, remedy=remedy))
    return tracks


def read_track(track: Node, name: str) -> FileTrack:
    """Return one track that has no joint, such as that of a camera."""
    times, keys = _read_times_and_keys(track, name)
    return FileTrack(np.sort(times), keys)


def _read_times_and_keys(track: Node, name: str) -> tuple[Floats, Floats]:
    if ordinary := ordinary_keys(track):
        return ordinary
    times = floats([time.number() for time in track["time"].items()])
    keys = [_read_key(key) for key in track["transform"].items()]
    if len(times) != len(keys):
        template = 'The track "{track}" must have one transform for each time. Times: {times}. Transforms: {keys}.'
        raise BlockrigError(track.finding(template, args={"track": name, "times": len(times), "keys": len(keys)}))
    if len({key.shape for key in keys}) > 1:
        template = 'The track "{track}" mixes matrices with keys of "loc", "rot" and "sca", but it must use one form.'
        raise BlockrigError(track["transform"].finding(template, args={"track": name}))
    return times, floats(keys)


def relative_to_rest(
    document: Node, name: str, tracks: dict[str, FileTrack], skeleton: Skeleton, report: Report
) -> Floats:
    """Return the keys of the joint `name` as location, quaternion and scale relative to its rest pose.

    The result has the shape (keys, 10). `tracks` must be in the file's order, without the tracks that the game skips.
    """
    track = tracks[name]
    if not track.has_matrices:
        return track.keys
    rest = _rest_matrix_for_keys(document, name, next(iter(tracks)), skeleton, report)
    relative = np.linalg.inv(rest) @ track.keys
    rotation = rotations.nearest_rotation(relative[:, :3, :3])
    scale = np.einsum("kii->ki", transposed(rotation) @ relative[:, :3, :3])
    if np.ptp(scale, axis=1).max() > _MOST_SCALE_SPREAD:
        report.add(
            document["animation"].finding(
                'The matrices of "{joint}" have uneven scale, so the game distorts its rotation. Blockrig does not.',
                codes.ODD_FILE,
                args={"joint": name},
                remedy="Import the file, and export it with the Format set to Attributes.",
            )
        )
    return np.column_stack([relative[:, :3, 3], rotations.from_matrix(rotation), scale])


def _rest_matrix_for_keys(document: Node, name: str, first_track: str, skeleton: Skeleton, report: Report) -> Floats:
    """Return the matrix key, of shape (4, 4), that would hold the joint `name` in its rest pose."""
    joint = skeleton.names.index(name)
    parent = skeleton.parents[joint]
    if parent != NO_PARENT and skeleton.names[parent] != COORD:
        return np.asarray(skeleton.local_rest_matrices[joint])

    # The game converts only the first track into its own axes. A root that follows Coord is in those axes already.
    frame: Floats = skeleton.rest_matrices[joint]
    if name in (COORD, first_track):
        return frame
    if first_track == COORD:
        return np.linalg.inv(GAME_AXES) @ frame
    report.add(
        document["animation"].finding(
            'The track "{first}" comes before that of the root "{root}", so the game will tip the model over. '
            "Blockrig keeps it upright.",
            codes.ODD_FILE,
            args={"first": first_track, "root": name},
            remedy=_EXPORT_AGAIN,
        )
    )
    return frame


def read_mesh(vertices: Node, joint_count: int) -> FileMesh:
    """Return the mesh in a file's `vertices`. Its joint indices must be below `joint_count`."""
    positions = _table(vertices["positions"], 3)
    uvs = _table(vertices["uvs"], 2)
    normals = _table(vertices["normals"], 3)

    # A corner is an index into each of those three tables, and a triangle is three corners.
    limits = [len(positions), len(uvs), len(normals)] * 3
    blocks = dict(vertices["parts"].members()) or {UNGROUPED: vertices["indices"]}
    corners_by_part = {name: read_indices(block, len(limits), limits).reshape(-1, 3) for name, block in blocks.items()}
    corners = np.concatenate(list(corners_by_part.values()))
    return FileMesh(
        positions=positions,
        triangles=corners[:, 0].reshape(-1, 3),
        uvs=flipped_uvs(uvs[corners[:, 1]]),
        normals=normals[corners[:, 2]],
        parts={name: np.unique(rows[:, 0]) for name, rows in corners_by_part.items() if name != UNGROUPED},
        weights=_read_influences(vertices, len(positions), joint_count),
    )


def _read_influences(vertices: Node, vertex_count: int, joint_count: int) -> list[tuple[int, int, float]]:
    """Return the vertex, the joint index and the weight of each influence."""
    weight_pool = _table(vertices["weights"], 1)[:, 0]
    influences = read_indices(vertices["vindices"], 2, [joint_count, len(weight_pool)])
    counts = read_indices(vertices["vcounts"], 1, [len(influences) + 1])[:, 0]
    if len(counts) not in (0, vertex_count) or counts.sum() != len(influences):
        template = 'There must be one count for each position, and they must add up to the pairs in "vindices".'
        raise BlockrigError(vertices["vcounts"].finding(template))
    vertex_indices = np.repeat(np.arange(len(counts)), counts)
    weights = weight_pool[influences[:, 1]]
    return list(zip(vertex_indices.tolist(), influences[:, 0].tolist(), weights.tolist(), strict=True))


def read_pins(vertices: Node, count: int) -> Floats | None:
    """Return the pin weight of each of the `count` vertices, or None unless all of them are cloth.

    As in Blender, 1 holds a vertex and 0 frees it. The file has it the other way round.
    """
    pins = np.full(count, np.nan)
    for _, piece in vertices["cloth_info"].members():
        weight_pool = _table(piece["weights"], 1)[:, 0]
        particles = read_indices(piece["particles"], 2, [count, len(weight_pool)])
        pins[particles[:, 0]] = 1 - weight_pool[particles[:, 1]]
    if not count or np.isnan(pins).any():
        return None
    return pins


def _table(block: Node, width: int) -> Floats:
    """Return the numbers in a block's `array`, of shape (rows, width)."""
    array = block["array"]
    numbers = array.numbers(array.count(), ())
    if len(numbers) % width:
        template = "The length of this list must be a multiple of {width}, but it is {length}."
        raise array.invalid(template, args={"width": width, "length": len(numbers)})
    return floats(numbers).reshape(-1, width)


def read_indices(block: Node, width: int, limits: list[int]) -> Ints:
    """Return the indices in a block's `array`, of shape (rows, width). Each column must stay below its limit."""
    table = _table(block, width)
    wrong = np.flatnonzero((table < 0) | (table >= limits) | (table != table.round()))
    if wrong.size:
        template = "This index must be a whole number, at least 0 and below {limit}, but it is {found}."
        raise block["array"].item(wrong[0]).invalid(template, args={"limit": limits[wrong[0] % width]})
    return table.astype(np.int64)
