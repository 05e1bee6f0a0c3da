"""Checks the files of an Epic Fight or TiedUp pack, and the ids by which they name each other.

`wanted` is always the dialect that the user asked to check for, or None. A value of the wrong type raises
`BlockrigError` where it is read. Some values are read here only for that.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ... import names
from ...files.file_tree import PackFile
from ...files.json_node import Node
from ...report import codes
from ...report.findings import BlockrigError, Finding, Report, Severity
from ...report.nearest import with_nearest
from ...report.templates import by_count, listed
from ...targets import Feature
from . import read
from .animation import layers, parse_constructor, properties
from .animation.constructor import COMBAT_CLASS
from .animation.parse_constructor import Value
from .choices import COLLIDERS
from .dialects import EPIC_FIGHT, TIEDUP, Dialect
from .model.armature import MOST_JOINTS
from .model.biped import BIPED, COORD
from .model.cloth import MOST_STRANDS
from .pack import tiedup_items
from .pack.read import JavaPack, PackLocation, location_of

_EPIC_FIGHT_CREATURES = (
    *("biped", "skeleton", "piglin", "creeper", "enderman", "spider"),
    *("iron_golem", "ravager", "vex", "hoglin", "dragon", "wither"),
)
_BUILT_IN_ARMATURES = {
    EPIC_FIGHT.namespace: [f"epicfight:entity/{creature}" for creature in _EPIC_FIGHT_CREATURES],
    TIEDUP.namespace: [TIEDUP.biped],
}
"""The ids of the armatures that each mod brings, by the mod's namespace."""
_BUILT_IN_NAMESPACES = ("minecraft", EPIC_FIGHT.namespace, TIEDUP.namespace)
_CLOTH_CONSTRAINTS = ("stretching", "shaping", "bending", "volume")
_WEIGHT_TOLERANCE = 0.01


def is_clip(document: Node) -> bool:
    """Return whether the file has a list of tracks. An animated texture has an "animation" too, but it is no list."""
    return isinstance(document["animation"].value, list)


def dialect_of_class(class_name: str) -> Dialect:
    """Return the dialect that the full name of a constructor's Java class belongs to."""
    return TIEDUP if TIEDUP.namespace in class_name else EPIC_FIGHT


def check_file(document: Node, pack: JavaPack, wanted: Dialect | None) -> Iterator[Finding]:
    """Yield the findings of one file. Its keys and its location in `pack` tell what kind of file it is."""
    location = location_of(document.file)
    kind = location.kind if location else ""
    if location and not names.is_game_id(location.identifier):
        template = 'The path of this file gives it the id "{id}", which the game does not allow.'
        remedy = "Use only a-z, 0-9, _, - and full stops in the names of the file and of its folders."
        yield document.finding(template, codes.BAD_IDENTIFIER, args={"id": location.identifier}, remedy=remedy)

    if kind == "clip" or (is_clip(document) and kind != "first person"):
        yield from _check_clip(document, location, pack, wanted)
    elif location and kind in ("layer", "first person"):
        yield from _check_sub_file(document, location, pack, wanted)
    # The game ignores the armature and the mesh that many tools write into a clip.
    if document["armature"] and kind != "clip":
        yield from _check_armature(document["armature"])
    if document["vertices"] and kind != "clip":
        yield from _check_mesh(document)

    if kind == "mask":
        joints = set(BIPED)
        for mesh in pack.identifiers("mesh"):
            joints.update(pack.joints_of(mesh))
        yield from layers.mask_findings(document, joints)
    elif kind == "item":
        yield from _check_item(document, pack)
    elif kind == "motion":
        document["description"].text()


def check_pack(pack: JavaPack, changed: Collection[Path] | None = None) -> Iterator[Finding]:
    """Yield the findings that concern several files: ids defined twice, copies that differ, and too many overlays.

    With `changed`, only the copies of those files are compared.
    """
    yield from _check_namesakes(pack)
    yield from _check_copies(pack, changed)
    for motion, count in _count_overlays(pack).items():
        if count > tiedup_items.MOST_OVERLAYS:
            template = "{count} items have an overlay for {motion}, but only {most} overlays play at once."
            args = {"count": count, "motion": motion, "most": tiedup_items.MOST_OVERLAYS}
            yield codes.TOO_MANY_OVERLAYS(template, args=args)


def _check_namesakes(pack: JavaPack) -> Iterator[Finding]:
    """Check for two joint masks of one name in different folders, and for a mesh in both folders of meshes."""
    for first, second in pack.namesakes:
        location = location_of(second.path)
        assert location
        # A file that cannot be read is reported by itself.
        with suppress(BlockrigError):
            # The folder "models" also has Minecraft's own models, which are no meshes.
            documents = (file.document() for file in (first, second))
            if location.kind != "mesh" or all(document["vertices"] or document["armature"] for document in documents):
                yield _defined_twice(Node(None, second.path), location.identifier, first.path)


def _defined_twice(node: Node, identifier: str, other_file: Path) -> Finding:
    location = location_of(other_file)
    assert location
    template = '"{identifier}" is also defined in "{file}", and the game uses only one of the two.'
    args = {"identifier": identifier, "file": other_file.absolute().relative_to(location.root).as_posix()}
    return node.finding(template, codes.DEFINED_TWICE, args=args, remedy="Delete or rename one of them.")


def _check_copies(pack: JavaPack, changed: Collection[Path] | None) -> Iterator[Finding]:
    """Compare the client's clips, under assets, with the server's, under data, if the pack has both."""
    clips = [copies for (kind, _), copies in pack.files.items() if kind == "clip"]
    if not (any("assets" in copies for copies in clips) and any("data" in copies for copies in clips)):
        return
    for copies in clips:
        file = str(next(iter(copies.values())).path)
        if len(copies) == 1:
            yield codes.COPIES_DIFFER('This clip is in only one of "assets" and "data".', file=file, path="$")
        elif changed is not None and all(copy.path not in changed for copy in copies.values()):
            continue
        elif _differ(copies["assets"], copies["data"]):
            yield codes.COPIES_DIFFER('The copies of this clip in "assets" and "data" differ.', file=file, path="$")


def _differ(first: PackFile, second: PackFile) -> bool:
    """Return whether two files hold other values. How they are laid out does not matter to the game."""
    if first.read() == second.read():
        return False
    # A file that cannot be read is reported by itself.
    with suppress(BlockrigError):
        return bool(first.document().value != second.document().value)
    return True


def _count_overlays(pack: JavaPack) -> Counter[str]:
    """Return how many items have an overlay for each living motion."""
    counts: Counter[str] = Counter()
    for item in pack.identifiers("item"):
        # An item's own faults are reported with its file.
        with suppress(BlockrigError):
            for motion, binding in pack.document("item", item)["animations"]["living_motions"].members():
                if isinstance(binding.value, dict) and binding["joints"]:
                    counts[motion] += 1
    return counts


def _command_of(clip: Node) -> Value | None:
    """Return the clip's parsed constructor, or None if it has none."""
    node = clip["constructor"]["invocation_command"]
    if not node:
        return None
    try:
        return parse_constructor.parse(node.text())
    except ValueError as error:
        template = "The game cannot read this constructor, so the clip will not load. {reason}"
        raise BlockrigError(node.finding(template, codes.BAD_CONSTRUCTOR, args={"reason": error})) from error


def _dialect_of(command: Value | None, pack: JavaPack, location: PackLocation | None) -> Dialect:
    """Return the dialect that a clip is written in. Without a constructor, that is a guess from its pack."""
    if command:
        return dialect_of_class(command.type)
    if location:
        return pack.likely_dialect(location.identifier)
    return EPIC_FIGHT


def _joints_of(command: Value | None, pack: JavaPack) -> list[str]:
    """Return the joints of the armature that a constructor names. The list is empty if they are not known."""
    if command is None:
        return []
    return pack.joints_of(next(iter(command.texts_of("Armature")), ""))


def _check_clip(
    document: Node, location: PackLocation | None, pack: JavaPack, wanted: Dialect | None
) -> Iterator[Finding]:
    command = _command_of(document)
    dialect = _dialect_of(command, pack, location)
    joints = _joints_of(command, pack)
    if command:
        yield from _check_command(document["constructor"]["invocation_command"], command, location, pack, wanted)
    elif location and pack.is_in_mod(location):
        template = "This clip has no constructor, so the mod's Java code has to register it."
        finding = document["constructor"].finding(template, codes.NO_CONSTRUCTOR)
        yield replace(finding, severity=Severity.INFO)
    else:
        template = "This clip has no constructor, so the game does not load it from a pack."
        yield document["constructor"].finding(template, codes.NO_CONSTRUCTOR)
    if not is_clip(document):
        raise document["animation"].invalid("This must be a list of tracks, but it is {found}.")

    yield from _check_tracks(document, joints)
    if not any(time.number() > 0 for track in document["animation"].items() for time in track["time"].items()):
        template = "This clip has no key after the time 0, so it has no length, and the game cannot loop it."
        yield document["animation"].finding(template, codes.ODD_FILE, remedy="Repeat the pose in a later key.")
    yield from properties.property_findings(document["properties"], wanted or dialect, joints or BIPED)


def _check_command(
    node: Node, command: Value, location: PackLocation | None, pack: JavaPack, wanted: Dialect | None
) -> Iterator[Finding]:
    identifier = next(iter(command.texts_of("String")), "")
    if not names.is_game_id(identifier):
        template = (
            'The constructor gives the clip the id "{id}", which is not of the form namespace:path in lower case.'
        )
        yield node.finding(template, codes.BAD_CONSTRUCTOR, args={"id": identifier})
    elif location and identifier != location.identifier:
        template = 'The constructor has the id "{id}", but the path of the file gives it the id "{expected}".'
        remedy = "Make them the same, because the game plays the keys of the file that the constructor names."
        yield node.finding(template, args={"id": identifier, "expected": location.identifier}, remedy=remedy)
        if owner := pack.file("clip", identifier):
            yield _defined_twice(node, identifier, owner.path)

    dialect = dialect_of_class(command.type)
    yield from parse_constructor.command_findings(node, command, dialect)
    reader = wanted or dialect
    is_inert_attack = not dialect.target.has(Feature.ATTACKS) and COMBAT_CLASS.search(command.type)
    if reader.class_package != dialect.class_package or is_inert_attack:
        template = "The class {java_class} does nothing in {target}."
        args = {"java_class": command.type, "target": reader.target.label}
        remedy = "Name another class, or delete the constructor and run blockrig check with --fix."
        yield node.finding(template, codes.FOREIGN_CONSTRUCTOR, args=args, remedy=remedy)

    for armature in command.texts_of("Armature"):
        if location and armature not in _BUILT_IN_ARMATURES[dialect.namespace]:
            yield from _check_reference(node, pack, "mesh", armature)
    for joint_id in command.texts_of("Joint"):
        armature, _, joint = joint_id.rpartition(".")
        yield from layers.joint_findings([Node(joint, node.file, node.path)], pack.joints_of(armature))


def _check_tracks(document: Node, joints: Collection[str]) -> Iterator[Finding]:
    """Check the keys of each track, and its name too unless `joints` is empty."""
    stated_format = document["format"].text("MATRIX").upper()
    if stated_format not in ("MATRIX", "ATTRIBUTES"):
        yield document["format"].finding('The format must be "MATRIX" or "ATTRIBUTES", or the clip will not load.')
    tracks = document["animation"].items()
    for track in tracks:
        yield from _check_keys(track, track["name"].text())

    first_keys = [track["transform"].item(0) for track in tracks if track["transform"].count()]
    has_attributes = any(isinstance(key.value, dict) for key in first_keys)
    has_matrices = any(not isinstance(key.value, dict) for key in first_keys)
    has_other_format = has_matrices if stated_format == "ATTRIBUTES" else has_attributes
    if has_other_format:
        template = "The format is {format}, but some keys are of the other kind. Epic Fight 20.11 cannot load that."
        yield document["format"].finding(template, codes.PLAYS_DIFFERENTLY, args={"format": stated_format})
    if joints:
        yield from _check_track_names([track["name"] for track in tracks], joints, has_matrices)


def _check_track_names(track_names: list[Node], joints: Collection[str], has_matrices: bool) -> Iterator[Finding]:
    known_names = {*joints, COORD}
    unknown = [name for name in track_names if name.text() not in known_names]
    if unknown:
        template = by_count(
            len(unknown),
            "The game skips the track {names}, because no joint has that name. Letter case matters.",
            "The game skips the tracks {names}, because no joint has those names. Letter case matters.",
        )
        args = {"names": listed(name.text() for name in unknown)}
        yield with_nearest(unknown[0].finding(template, codes.UNUSED_TRACK, args=args), unknown[0].text(), joints)

    first = next((name for name in track_names if name.text() in known_names), None)
    if first and has_matrices and "Root" in joints and first.text() not in ("Root", COORD):
        template = (
            'The game treats the first track of matrices as the root\'s track, so it will tip "{joint}" over by 90°.'
        )
        yield first.finding(template, codes.PLAYS_DIFFERENTLY, args={"joint": first.text()})


def _check_keys(track: Node, name: str) -> Iterator[Finding]:
    keys = track["transform"].items()
    times = [time.number() for time in track["time"].items()]
    if len(times) != len(keys):
        template = (
            'The track "{name}" must have one transform for each time, or the clip will not load. '
            "Times: {times}. Transforms: {transforms}."
        )
        yield track.finding(template, args={"name": name, "times": len(times), "transforms": len(keys)})
    if times != sorted(times):
        template = 'The times of the track "{name}" are out of order, and the game does not sort them.'
        remedy = "Put them in rising order, or import the file and export it again."
        yield track["time"].finding(template, args={"name": name}, remedy=remedy)
    for key in keys:
        if isinstance(key.value, dict):
            key["loc"].numbers(3)
            key["rot"].numbers(4)
            key["sca"].numbers(3)
        else:
            key.numbers(16)


def _check_sub_file(
    document: Node, location: PackLocation, pack: JavaPack, wanted: Dialect | None
) -> Iterator[Finding]:
    """Check a clip's layer file or its first-person file."""
    yield from _check_reference(document, pack, "clip", location.identifier)
    try:
        command = _command_of(pack.document("clip", location.identifier))
    except BlockrigError:
        # A broken constructor is reported with the clip's own file.
        command = None
    joints = _joints_of(command, pack)
    if location.kind == "layer":
        dialect = wanted or _dialect_of(command, pack, location)
        yield from layers.layer_findings(document, pack.identifiers("mask"), joints, dialect)
    else:
        yield from _check_first_person(document, joints)


def _check_first_person(document: Node, joints: Collection[str]) -> Iterator[Finding]:
    yield from _check_tracks(document, joints)
    yield from _check_keys(document["camera"], "camera")
    if document["root"].text("camera").lower() not in ("camera", "world"):
        raise document["root"].invalid('This must be "camera" or "world", but it is {found}.')
    if view_limits := document["limited_view_degrees"]:
        view_limits["xRot"].numbers(2)
        view_limits["yRot"].numbers(2)
    if document["visibilities"] and not document["visibilities"]["others"]:
        template = 'This must include "others", which says whether the parts that are not listed are shown.'
        yield document["visibilities"].finding(template)


def _check_armature(armature: Node) -> Iterator[Finding]:
    read.read_joints(armature, Report())
    listed_joints = {joint.text() for joint in armature["joints"].items()}
    pending = armature["hierarchy"].items()
    if len(pending) > 1:
        template = "The armature has several roots, and the game reads only the first."
        yield armature["hierarchy"].finding(template, remedy="Put all joints under one root.")
    while pending:
        joint = pending.pop()
        name = joint["name"].text()
        if name not in listed_joints:
            template = 'The joint "{name}" is in the hierarchy, but it is missing from the list of "joints".'
            yield joint["name"].finding(template, args={"name": name})
        pending += joint["children"].items()


def _check_mesh(document: Node) -> Iterator[Finding]:
    vertices = document["vertices"]
    # Without an armature in the file, any joint that the game allows may be meant.
    mesh = read.read_mesh(vertices, len(read.joint_order(document["armature"])) or MOST_JOINTS)
    if mesh.weights:
        weighted_vertices, _, weights = np.array(mesh.weights).T
        errors = np.abs(np.bincount(weighted_vertices.astype(int), weights, len(mesh.positions)) - 1)
        if errors.max() > _WEIGHT_TOLERANCE:
            template = "The weights of the vertex {index} do not add up to 1, and the game does not normalise them."
            yield vertices["weights"].finding(template, codes.PLAYS_DIFFERENTLY, args={"index": errors.argmax()})
    for _, piece in vertices["cloth_info"].members():
        yield from _check_cloth(piece, len(mesh.positions))


def _check_cloth(piece: Node, vertex_count: int) -> Iterator[Finding]:
    weights = piece["weights"]["array"].items()
    particles = read.read_indices(piece["particles"], 2, [vertex_count, len(weights)])
    if all(weights[index].number() != 0 for index in set(particles[:, 1].tolist())):
        template = "No particle of this cloth has the weight 0, so nothing pins it to the body."
        remedy = "Give at least one particle the weight 0, or export the cloth again."
        yield piece["weights"].finding(template, codes.CLOTH_NOT_PINNED, remedy=remedy)
    for constraint in piece["constraints"].items():
        read.read_indices(constraint, 1, [vertex_count])
        if constraint["type"].text().lower() not in _CLOTH_CONSTRAINTS:
            template = "This must be one of {types}, but it is {found}."
            raise constraint["type"].invalid(template, args={"types": listed(_CLOTH_CONSTRAINTS)})


def _check_item(item: Node, pack: JavaPack) -> Iterator[Finding]:
    animations = item["animations"]
    for motion, binding in animations["living_motions"].members():
        yield from _check_binding(motion, binding, pack)
    for key in tiedup_items.ONE_SHOTS:
        if animations[key]:
            yield from _check_one_shot(animations[key], pack)

    strands = tiedup_items.strands_of(item)
    if len(strands) > MOST_STRANDS:
        template = "This item has {count} strands of cloth, but TiedUp simulates only {most}."
        args = {"count": len(strands), "most": MOST_STRANDS}
        yield item["cloth"].finding(template, codes.TOO_MANY_STRANDS, args=args)
    for strand in strands:
        yield from _check_strand(strand, pack)


def _check_binding(motion: str, binding: Node, pack: JavaPack) -> Iterator[Finding]:
    """Check what an item plays for a living motion. That is a clip's id, or an object with the id and its joints."""
    if ":" in motion:
        yield from _check_reference(binding, pack, "motion", motion)
    else:
        yield from tiedup_items.motion_findings(binding, motion)
    if isinstance(binding.value, dict):
        clip_id = binding["animation"].text()
        yield from _check_reference(binding["animation"], pack, "clip", clip_id)
        yield from _check_overlay(binding, pack.document("clip", clip_id))
    else:
        yield from _check_reference(binding, pack, "clip", binding.text())


def _check_one_shot(node: Node, pack: JavaPack) -> Iterator[Finding]:
    """Check the clip that plays when an item is put on or taken off."""
    clip_id = node.text()
    yield from _check_reference(node, pack, "clip", clip_id)
    # The loop flag is a constructor's only argument of the type Z.
    if "true#z" in str(pack.document("clip", clip_id)["constructor"].value).lower():
        template = 'The clip "{clip}" loops, but it should play only once when the item is put on or taken off.'
        remedy = "Change true#Z to false#Z in the clip's constructor, or set its Loop to Once and export it again."
        yield node.finding(template, codes.ONE_SHOT_LOOPS, args={"clip": clip_id}, remedy=remedy)


def _check_overlay(binding: Node, clip: Node) -> Iterator[Finding]:
    """Check a binding's mode and joints against its clip, which is an empty node if the pack lacks it."""
    mode = binding["mode"].text("OVERLAY")
    if mode not in ("OVERLAY", "FULL_BODY"):
        raise binding["mode"].invalid('This must be "OVERLAY" or "FULL_BODY", but it is {found}.')
    joints = binding["joints"].items()
    track_names = {track["name"].text() for track in clip["animation"].items()}
    yield from layers.joint_findings(joints, BIPED)
    if mode == "OVERLAY" and not joints:
        template = "This overlay lists no joint, so it shows nothing."
        remedy = 'List the joints that it is to move in "joints".'
        yield binding["joints"].finding(template, codes.JOINT_NOT_LISTED, remedy=remedy)
    for joint in joints:
        if clip and joint.text() in BIPED and joint.text() not in track_names:
            template = 'The joint "{joint}" is listed here, but the clip has no track for it.'
            remedy = 'Key that joint in the clip, or remove it from "joints".'
            yield joint.finding(template, codes.JOINT_NOT_MOVED, args={"joint": joint.text()}, remedy=remedy)


def _check_strand(strand: Node, pack: JavaPack) -> Iterator[Finding]:
    # A data pack has no textures and no meshes: they come in a resource pack of their own.
    has_assets = any("assets" in copies for copies in pack.files.values())
    yield from layers.joint_findings([strand["parent_joint"]], BIPED)
    texture = strand["texture"].text()
    if not names.is_game_id(texture):
        template = 'The texture "{texture}" is not an id with a namespace.'
        yield strand["texture"].finding(template, codes.BAD_IDENTIFIER, args={"texture": texture})
    elif has_assets and not texture.startswith("minecraft:"):
        yield from _check_reference(strand["texture"], pack, "other", texture)

    if strand["collider_preset"].text(COLLIDERS[0]) not in COLLIDERS:
        template = "The game knows only the presets {presets}, and uses {default} in place of this one."
        args = {"presets": listed(COLLIDERS), "default": listed(COLLIDERS[:1])}
        remedy = "Name one of those presets."
        yield strand["collider_preset"].finding(template, codes.PLAYS_DIFFERENTLY, args=args, remedy=remedy)

    mesh_id = strand["mesh"].text()
    if has_assets:
        yield from _check_reference(strand["mesh"], pack, "mesh", mesh_id)
    mesh = pack.document("mesh", mesh_id)
    if mesh and not mesh["vertices"]["cloth_info"]:
        template = 'The mesh "{mesh}" has no "cloth_info", so it cannot be simulated as cloth.'
        yield strand["mesh"].finding(template, args={"mesh": mesh_id}, remedy="Name a mesh that was exported as cloth.")


def _check_reference(node: Node, pack: JavaPack, kind: str, identifier: str) -> Iterator[Finding]:
    """Yield a finding at `node` if the pack has no file of this kind and id.

    It is only a warning if the id is in a namespace that a mod or another pack may fill.
    """
    if pack.file(kind, identifier):
        return
    namespace = identifier.partition(":")[0]
    is_own_namespace = namespace in pack.namespaces and namespace not in _BUILT_IN_NAMESPACES
    code = codes.DANGLING_REFERENCE if is_own_namespace or not names.is_game_id(identifier) else codes.MAY_DANGLE
    if kind == "clip":
        template = 'This pack has no clip "{id}".'
    elif kind == "mesh":
        template = 'This pack has no mesh or armature "{id}".'
    elif kind == "motion":
        template = 'This pack has no living motion "{id}".'
    else:
        template = 'This pack has no file "{id}".'
    known = pack.identifiers(kind)
    if kind == "mesh":
        known += [armature for armatures in _BUILT_IN_ARMATURES.values() for armature in armatures]
    yield with_nearest(node.finding(template, code, args={"id": identifier}), identifier, known)
