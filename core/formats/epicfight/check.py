"""Checks the files of an Epic Fight or TiedUp pack, and the ids between them."""

from collections.abc import Collection, Iterator

import numpy as np

from ... import names
from ...files.json_node import Node
from ...report import codes
from ...report.findings import BlockrigError, Finding, Report
from ...report.templates import listed
from . import read
from .animation import layers, parse_constructor, properties
from .animation.constructor import INERT_IN_TIEDUP
from .choices import COLLIDERS
from .dialects import EPIC_FIGHT, TIEDUP, Dialect
from .model.armature import MOST_JOINTS
from .model.biped import BIPED, COORD
from .model.cloth import MOST_STRANDS
from .pack import tiedup_items
from .pack.read import JavaPack, Place, place_of

_CREATURES = "biped skeleton piglin creeper enderman spider iron_golem ravager vex hoglin dragon wither"
_ARMATURES = {"tiedup": [TIEDUP.biped], "epicfight": [f"epicfight:entity/{name}" for name in _CREATURES.split()]}
_CONSTRAINTS = ("stretching", "shaping", "bending", "volume")
_MODS = ("minecraft", "epicfight", "tiedup")


def is_clip(document: Node) -> bool:
    """A texture's .mcmeta and a pack's flipbooks also have an "animation", but never a list of tracks."""
    return isinstance(document["animation"].value, list)


def dialect_of_class(class_name: str) -> Dialect:
    """Return the dialect that the full name of a constructor's Java class belongs to."""
    return TIEDUP if TIEDUP.namespace in class_name else EPIC_FIGHT


def check_file(document: Node, pack: JavaPack, dialect: Dialect | None) -> Iterator[Finding]:
    place = place_of(document.file)
    kind = place.kind if place else ""
    if place and not names.is_game_id(place.identifier):
        yield document.finding(f'The path gives "{place.identifier}", which is not an id.', codes.BAD_IDENTIFIER)
    if kind == "clip" or (is_clip(document) and kind != "first person"):
        yield from _check_clip(document, place, pack, dialect)
    elif place and kind in ("layer", "first person"):
        yield from _check_sub_file(document, place, pack, dialect)
    if document["armature"]:
        yield from _check_armature(document["armature"])
    if document["vertices"] and kind != "clip":
        yield from _check_mesh(document)
    if kind == "mask":
        own = (joint for each in pack.identifiers("mesh") for joint in pack.joints_of(each))
        yield from layers.mask_findings(document, {*BIPED, *own})
    elif kind == "item":
        yield from _check_item(document, pack)
    elif kind == "motion":
        document["description"].text()


def check_pack(pack: JavaPack) -> Iterator[Finding]:
    """A player is disconnected if the server lists other clips."""
    copies = [each for (kind, _), each in pack.files.items() if kind == "clip"]
    if {top for each in copies for top in each} == {"assets", "data"}:
        for each in copies:
            if len(each) == 1 or each["assets"].read() != each["data"].read():
                message = "The copies of this clip under assets and data differ, or one is missing."
                yield codes.COPIES_DIFFER(message, file=str(next(iter(each.values())).path), path="$")
    for motion, count in _overlay_counts(pack).items():
        if count > tiedup_items.MOST_OVERLAYS:
            yield codes.TOO_MANY_OVERLAYS(
                f"{count} items overlay {motion}, and only {tiedup_items.MOST_OVERLAYS} play at once."
            )


def _overlay_counts(pack: JavaPack) -> dict[str, int]:
    counts: dict[str, int] = {}
    for item in pack.identifiers("item"):
        try:
            for motion, value in pack.document("item", item)["animations"]["living_motions"].members():
                counts[motion] = counts.get(motion, 0) + (isinstance(value.value, dict) and bool(value["joints"]))
        except BlockrigError:
            continue
    return counts


def _command_of(clip: Node) -> parse_constructor.Value | None:
    node = clip["constructor"]["invocation_command"]
    try:
        return parse_constructor.parse(node.text()) if node else None
    except ValueError as error:
        raise BlockrigError(node.finding(f"The game cannot read this: {error}.", codes.BAD_CONSTRUCTOR)) from error


def _dialect_of(command: parse_constructor.Value | None, pack: JavaPack, place: Place | None) -> Dialect:
    if command:
        return dialect_of_class(command.type)
    return pack.likely_dialect(place.identifier) if place else EPIC_FIGHT


def _joints_of(command: parse_constructor.Value | None, pack: JavaPack) -> list[str]:
    return pack.joints_of(next(iter(command.texts_of("Armature")), "")) if command else []


def _check_clip(document: Node, place: Place | None, pack: JavaPack, wanted: Dialect | None) -> Iterator[Finding]:
    command = _command_of(document)
    dialect, joints = _dialect_of(command, pack, place), _joints_of(command, pack)
    if command:
        yield from _check_command(document["constructor"]["invocation_command"], command, place, pack, wanted)
    else:
        yield document["constructor"].finding("The clip has no constructor, so it never loads.", codes.NO_CONSTRUCTOR)
    if not is_clip(document):
        raise document["animation"].wrong("a list of tracks")
    yield from _check_tracks(document, joints)
    if not any(time.number() > 0 for track in document["animation"].items() for time in track["time"].items()):
        yield document["animation"].finding("The clip has no length, and a loop divides by it.", codes.ODD_FILE)
    yield from properties.findings(document["properties"], wanted or dialect, joints or BIPED)


def _check_command(
    node: Node, command: parse_constructor.Value, place: Place | None, pack: JavaPack, wanted: Dialect | None
) -> Iterator[Finding]:
    dialect, identifier = _dialect_of(command, pack, place), next(iter(command.texts_of("String")), "")
    if not names.is_game_id(identifier):
        yield node.finding(f'"{identifier}" is not an id.', codes.BAD_CONSTRUCTOR)
    elif place and identifier != place.identifier:
        yield node.finding(f'The id is "{identifier}", but the file\'s path makes it "{place.identifier}".')
    for is_certain, fault in parse_constructor.faults(command, dialect):
        yield node.finding(fault, codes.BAD_CONSTRUCTOR if is_certain else codes.ODD_FILE)
    if (wanted or dialect) is not dialect or (dialect is TIEDUP and INERT_IN_TIEDUP.search(command.type)):
        yield node.finding(
            f"{command.type} does nothing in {(wanted or dialect).target.label}.", codes.FOREIGN_CONSTRUCTOR
        )
    for armature in command.texts_of("Armature"):
        if place:
            yield from _require(node, pack, "mesh", armature, quiet=armature in _ARMATURES[dialect.namespace])
    for armature, _, joint in (each.rpartition(".") for each in command.texts_of("Joint")):
        yield from layers.joint_findings([Node(joint, node.file, node.path)], pack.joints_of(armature))


def _check_tracks(document: Node, joints: Collection[str]) -> Iterator[Finding]:
    if (form := document["format"].text("MATRIX").upper()) not in ("MATRIX", "ATTRIBUTES"):
        yield document["format"].finding("The format is MATRIX or ATTRIBUTES.")
    tracks = document["animation"].items()
    for track in tracks:
        yield from _check_track(track, f'"{track["name"].text()}"')
    shapes = {isinstance(key.value, dict) for track in tracks for key in track["transform"].items()[:1]}
    if shapes - {form == "ATTRIBUTES"}:
        message = f"The keys are not of the format {form}, and Epic Fight 20.11 fails on that."
        yield document["format"].finding(message, codes.PLAYS_DIFFERENTLY)
    known = [track["name"] for track in tracks if track["name"].text() in (*joints, COORD)]
    if joints and (unknown := [track["name"] for track in tracks if track["name"] not in known]):
        message = f"The game skips {listed(each.text() for each in unknown)}: there is no such joint, and case matters."
        yield unknown[0].finding(message, codes.UNUSED_TRACK)
    if False in shapes and "Root" in joints and known and known[0].text() not in ("Root", COORD):
        yield known[0].finding(
            "The first matrix track is tipped over unless it is the root's.", codes.PLAYS_DIFFERENTLY
        )


def _check_track(track: Node, name: str) -> Iterator[Finding]:
    keys, times = track["transform"].items(), [time.number() for time in track["time"].items()]
    if len(times) != len(keys):
        yield track.finding(f"{name} has {len(times)} times and {len(keys)} transforms.")
    if times != sorted(times):
        yield track["time"].finding(f"The times of {name} do not rise, and the game does not sort them.")
    for key in keys:
        if isinstance(key.value, dict):
            for field, count in (("loc", 3), ("rot", 4), ("sca", 3)):
                key[field].numbers(count)
        else:
            key.numbers(16)


def _check_sub_file(document: Node, place: Place, pack: JavaPack, wanted: Dialect | None) -> Iterator[Finding]:
    yield from _require(document, pack, "clip", place.identifier)
    try:
        command = _command_of(pack.document("clip", place.identifier))
    except BlockrigError:
        command = None
    joints = _joints_of(command, pack)
    if place.kind == "layer":
        dialect = wanted or _dialect_of(command, pack, place)
        yield from layers.layer_findings(document, pack.identifiers("mask"), joints, dialect)
        return
    yield from _check_tracks(document, joints)
    yield from _check_track(document["camera"], "the camera")
    if document["root"].text("camera").lower() not in ("camera", "world"):
        raise document["root"].wrong('"camera" or "world"')
    for axis in ("xRot", "yRot") if document["limited_view_degrees"] else ():
        document["limited_view_degrees"][axis].numbers(2)
    if document["visibilities"] and not document["visibilities"]["others"]:
        yield document["visibilities"].finding('This must include "others".')


def _check_armature(armature: Node) -> Iterator[Finding]:
    read.read_joints(armature, Report())
    joints = {joint.text() for joint in armature["joints"].items()}
    pending = armature["hierarchy"].items()
    if len(pending) > 1:
        yield armature["hierarchy"].finding("The game reads only the first of these roots.")
    while pending:
        node = pending.pop()
        if node["name"].text() not in joints:
            yield node["name"].finding(f'"{node["name"].text()}" is not among the armature\'s "joints".')
        pending += node["children"].items()


def _check_mesh(document: Node) -> Iterator[Finding]:
    vertices = document["vertices"]
    mesh = read.read_mesh(vertices, len(read.joint_order(document["armature"])) or MOST_JOINTS)
    if mesh.weights:
        owners, _, weights = np.array(mesh.weights).T
        totals = np.bincount(owners.astype(int), weights, len(mesh.positions))
        if np.abs(totals - 1).max() > 0.01:
            message = f"The weights of position {np.abs(totals - 1).argmax()} do not add up to 1."
            yield vertices["weights"].finding(message, codes.PLAYS_DIFFERENTLY)
    for _, piece in vertices["cloth_info"].members():
        pool = piece["weights"]["array"].items()
        particles = read.indices(piece["particles"], 2, [len(mesh.positions), len(pool)])
        if all(pool[index].number() for index in set(particles[:, 1].tolist())):
            yield piece["weights"].finding("No particle has the weight 0.", codes.CLOTH_NOT_PINNED)
        for constraint in piece["constraints"].items():
            read.indices(constraint, 1, [len(mesh.positions)])
            if constraint["type"].text().lower() not in _CONSTRAINTS:
                raise constraint["type"].wrong(f"one of {listed(_CONSTRAINTS)}")


def _check_item(item: Node, pack: JavaPack) -> Iterator[Finding]:
    animations = item["animations"]
    for motion, value in animations["living_motions"].members():
        if ":" in motion:
            yield from _require(value, pack, "motion", motion)
        elif fault := tiedup_items.motion_fault(motion, ()):
            yield value.finding(fault[1], fault[0])
        clip = value["animation"] if isinstance(value.value, dict) else value
        yield from _require(clip, pack, "clip", clip.text())
        if isinstance(value.value, dict):
            yield from _check_overlay(value, pack.document("clip", clip.text()))
    for clip in filter(None, (animations[key] for key in tiedup_items.ONE_SHOTS)):
        yield from _require(clip, pack, "clip", clip.text())
        if "true#z" in str(pack.document("clip", clip.text())["constructor"].value).lower():
            yield clip.finding(f'"{clip.text()}" loops.', codes.ONE_SHOT_LOOPS)
    if len(strands := tiedup_items.strands_of(item)) > MOST_STRANDS:
        yield item["cloth"].finding(
            f"Only {MOST_STRANDS} of these {len(strands)} are simulated.", codes.TOO_MANY_STRANDS
        )
    for strand in strands:
        yield from _check_strand(strand, pack)


def _check_overlay(binding: Node, clip: Node) -> Iterator[Finding]:
    if (mode := binding["mode"].text("OVERLAY")) not in ("OVERLAY", "FULL_BODY"):
        raise binding["mode"].wrong('"OVERLAY" or "FULL_BODY"')
    joints, tracked = binding["joints"].items(), {track["name"].text() for track in clip["animation"].items()}
    yield from layers.joint_findings(joints, BIPED)
    if mode == "OVERLAY" and not joints:
        yield binding["joints"].finding("An overlay that lists no joint shows nothing.", codes.JOINT_NOT_LISTED)
    for joint in (each for each in joints if clip and each.text() in BIPED.keys() - tracked):
        yield joint.finding(f'The clip has no track for "{joint.text()}".', codes.JOINT_NOT_MOVED)


def _check_strand(strand: Node, pack: JavaPack) -> Iterator[Finding]:
    has_assets = any("assets" in each for each in pack.files.values())
    yield from layers.joint_findings([strand["parent_joint"]], BIPED)
    if not names.is_game_id(texture := strand["texture"].text()):
        yield strand["texture"].finding(f'"{texture}" is not a whole id.', codes.BAD_IDENTIFIER)
    elif has_assets:
        yield from _require(strand["texture"], pack, "other", texture, quiet=texture.startswith("minecraft:"))
    if strand["collider_preset"].text(COLLIDERS[0]) not in COLLIDERS:
        yield strand["collider_preset"].finding(f"The game takes this for {COLLIDERS[0]}.", codes.PLAYS_DIFFERENTLY)
    if has_assets:
        yield from _require(strand["mesh"], pack, "mesh", strand["mesh"].text())
    if (mesh := pack.document("mesh", strand["mesh"].text())) and not mesh["vertices"]["cloth_info"]:
        yield strand["mesh"].finding('This mesh has no "cloth_info".')


def _require(place: Node, pack: JavaPack, kind: str, identifier: str, quiet: bool = False) -> Iterator[Finding]:
    """An id of another namespace may be a mod's or another pack's."""
    if not (quiet or pack.file(kind, identifier)):
        namespace = identifier.partition(":")[0]
        is_own = (namespace in pack.namespaces and namespace not in _MODS) or not names.is_game_id(identifier)
        message = f'This pack has no {"file" if kind == "other" else kind} "{identifier}".'
        yield place.finding(message, codes.DANGLING_REFERENCE if is_own else codes.MAY_DANGLE)
