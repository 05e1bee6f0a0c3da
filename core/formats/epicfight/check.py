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
from ...report.findings import BlockrigError, Finding, Severity
from ...report.nearest import with_nearest
from ...report.templates import by_count, listed
from ...targets import Feature
from .animation import layers, parse_constructor, properties
from .animation.constructor import COMBAT_CLASS
from .animation.ordinary_keys import ordinary_keys
from .animation.parse_constructor import Value
from .animation.property_values import late_time_findings
from .combat.check_combat import check_combat_file, phase_findings
from .dialects import EPIC_FIGHT, TIEDUP, Dialect
from .model.biped import BIPED, COORD, is_for_the_biped
from .model.check_model import check_armature, check_mesh
from .pack import tiedup_items
from .pack.check_items import check_item
from .pack.read import COMBAT_KINDS, JavaPack, PackLocation, length_of, location_of
from .pack.references import BUILT_IN_ARMATURES, check_reference, misspelt_keys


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
    # The game ignores the armature and the mesh that many tools write into a clip. A mob patch has only an id there.
    if document["armature"] and kind not in ("clip", "mob patch"):
        yield from check_armature(document["armature"])
    if document["vertices"] and kind != "clip":
        yield from check_mesh(document)
    yield from _check_by_kind(kind, document, pack)


def _check_by_kind(kind: str, document: Node, pack: JavaPack) -> Iterator[Finding]:
    """Check a file that only its place in the pack tells the kind of."""
    if kind == "mask":
        joints = set(BIPED)
        for mesh in pack.identifiers("mesh"):
            joints.update(pack.joints_of(mesh))
        yield from layers.mask_findings(document, joints)
    elif kind == "item":
        yield from check_item(document, pack)
    elif kind == "motion":
        document["description"].text()
    elif kind in COMBAT_KINDS:
        yield from check_combat_file(kind, document, pack)
    elif kind == "mesh" and document["parent"] and "animmodels" in document.file.parts:
        parent = document["parent"]
        if not parent.text().startswith(f"{EPIC_FIGHT.namespace}:"):
            yield from check_reference(parent, pack, "mesh", parent.text())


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
    length = length_of(document)
    yield from misspelt_keys(document, ("constructor", "properties", "format"))
    yield from properties.property_findings(document["properties"], wanted or dialect, joints or BIPED, length)
    if command:
        yield from phase_findings(document["constructor"]["invocation_command"], command, length)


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
        if location and armature not in BUILT_IN_ARMATURES[dialect.namespace]:
            yield from check_reference(node, pack, "mesh", armature)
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
    ordinary = ordinary_keys(track)
    if ordinary and (np.diff(ordinary[0]) >= 0).all():
        return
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
        remedy = "Put them in rising order, or import the file, change any key and export it again."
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
    yield from check_reference(document, pack, "clip", location.identifier)
    clip = pack.outline(location.identifier)
    try:
        command = _command_of(clip)
    except BlockrigError:
        # A broken constructor is reported with the clip's own file.
        command = None
    joints = _joints_of(command, pack)
    if location.kind == "layer":
        dialect = wanted or _dialect_of(command, pack, location)
        tracks = {text.value for text in clip["animation"].texts()}
        if not command and is_for_the_biped(tracks):
            joints = list(BIPED)
        yield from layers.layer_findings(document, pack.identifiers("mask"), joints, dialect)
        for start in filter(None, (trail["start_time"] for trail in document["trail_effects"].items())):
            yield from late_time_findings(start, start.number(), clip["length"].number(0))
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
