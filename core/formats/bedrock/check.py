"""Checks a Bedrock geometry, animation, controller or manifest on its own, without the pack around it.

A value of the wrong type raises `BlockrigError` where it is read. Some values are read here only for that.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

from ... import names
from ...files.json_node import Node
from ...molang.channels import Channel
from ...molang.lint import first_fault
from ...molang.parser import parse
from ...report import codes
from ...report.findings import BlockrigError, Finding, Report
from ...report.nearest import with_nearest
from ...report.templates import listed
from .animation.read import FileClip, read_clip
from .geometry.read import GeometryEntry, ancestry, geometry_entries, read_geometry, require_within_limits
from .merge import MOLANG_FIELDS
from .outline import outline_of
from .pack import game_names

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_BARE_WORD = re.compile(r"\s*\w+\s*;?\s*")
_MOST_LISTED = 8
_NEW_UUID = "Replace it with a new random UUID."


def check_molang(node: Node) -> Iterator[Finding]:
    """Yield a finding for each string at or below `node` that is not valid Molang, or has an unknown query."""
    for text in node.texts():
        if fault := first_fault(text.value):
            yield text.finding("This Molang cannot be used. {reason}", codes.BAD_MOLANG, args={"reason": fault})
        else:
            yield from check_queries(text)


def check_queries(node: Node, for_mod: bool = False) -> Iterator[Finding]:
    """Yield a finding for each query in the strings at or below `node` that Bedrock lacks, or GeckoLib if `for_mod`."""
    for text in node.texts():
        for name in game_names.unknown_queries(text.value, for_mod):
            if for_mod:
                template = "GeckoLib has no {name}, so it counts as 0."
            else:
                template = "The game has no {name}, so this Molang will not work."
            finding = text.finding(template, codes.UNKNOWN_NAME, args={"name": name})
            yield with_nearest(finding, name, game_names.queries(for_mod))


def check_script(lines: Node) -> Iterator[Finding]:
    """Yield a finding if the lines of a script are not valid Molang. Commands and entity events are skipped."""
    molang_lines = [line.value for line in lines.texts() if not line.value.startswith(("/", "@"))]
    # A block can be spread over several lines, so a line that is wrong on its own may be right among the others.
    if any(first_fault(line) for line in molang_lines):
        yield from check_molang(replace(lines, value=" ".join(molang_lines)))
    else:
        yield from check_queries(replace(lines, value=" ".join(molang_lines)))


def conditional_names(items: Node) -> Iterator[tuple[str, Node, Node]]:
    """Yield `(name, place, condition)` for each item of a list such as `["idle", {"walk": "q.is_moving"}]`.

    `place` is the node for a finding to point at. `condition` is an empty node if the item is a plain name.
    """
    for item in items.items():
        if isinstance(item.value, dict):
            for name, condition in item.members():
                yield name, condition, condition
        else:
            yield item.text(), item, replace(item, value=None)


def check_geometries(document: Node, trusts_numbers: bool = False) -> Iterator[Finding]:
    """Yield the findings of each geometry in a file. With `trusts_numbers`, only its names and Molang are read."""
    entries = list(geometry_entries(document))
    by_name = {entry.identifier.lower(): entry for entry in entries}
    for entry in entries:
        require_within_limits([entry])
        yield from check_ancestry(entry, lambda name: by_name.get(name.lower()))
        if not entry.identifier.startswith("geometry."):
            yield entry.description["identifier"].finding('The identifier of a geometry must start with "geometry.".')
        yield from _check_bones(entry)
        if trusts_numbers:
            continue
        try:
            # Its ancestor may be in another file, so only its own values are read.
            read_geometry(replace(entry, ancestor=""), lambda _: None, Report())
        except BlockrigError as error:
            yield from error.report.findings


def check_ancestry(entry: GeometryEntry, find: Callable[[str], GeometryEntry | None]) -> Iterator[Finding]:
    """Yield a finding if the geometry inherits in a circle, or through too many others.

    `find` looks up a geometry by its identifier. An ancestor that it lacks may be one of the game's own.
    """
    try:
        ancestry(entry, find)
    except BlockrigError as error:
        yield from (finding for finding in error.report.findings if finding.code != codes.MISSING_GEOMETRY.name)


def _check_bones(entry: GeometryEntry) -> Iterator[Finding]:
    # Some of the game's own legacy models have a doubled bone or a bone that is its own parent, and they load.
    clash_code = codes.ODD_FILE if entry.is_legacy else codes.BONE_NAME_CLASH
    own_parent_code = codes.ODD_FILE if entry.is_legacy else codes.INVALID_FILE

    bones = entry.node["bones"].items()
    named = [(bone["name"].text(), bone) for bone in bones]
    for clash in names.clashes(named, lambda pair: pair[0].lower()):
        template = (
            "The bones {names} have the same name to the game, which ignores letter case, so it cannot tell them apart."
        )
        args = {"names": listed((name for name, _ in clash), _MOST_LISTED)}
        _, second = clash[1]
        yield second["name"].finding(template, clash_code, args=args, remedy="Give each bone a name of its own.")

    bone_names = {name.lower() for name, _ in named}
    for name, bone in named:
        parent = bone["parent"].text("")
        if parent and parent.lower() not in bone_names and not entry.ancestor:
            template = 'The bone "{bone}" has the parent "{parent}", but this geometry has no bone of that name.'
            finding = bone["parent"].finding(template, args={"bone": name, "parent": parent})
            yield with_nearest(finding, parent, bone_names - {name.lower()})
        elif parent.lower() == name.lower():
            template = 'The bone "{bone}" is its own parent.'
            remedy = 'Name another bone as its "parent", or remove that field.'
            yield bone["parent"].finding(template, own_parent_code, args={"bone": name}, remedy=remedy)
        if binding := bone["binding"]:
            yield from check_molang(binding)
        if bone["poly_mesh"]:
            template = "Poly meshes are deprecated, and the game logs a content error for new content that has one."
            yield bone["poly_mesh"].finding(template, codes.POLY_MESH_DEPRECATED)


def check_mod_queries(document: Node) -> Iterator[Finding]:
    """Yield a finding for each query in the channels of an animation file that GeckoLib lacks."""
    for _, clip in outline_of(document)["animations"].members():
        yield from check_queries(clip["bones"], for_mod=True)


def check_animations(document: Node) -> Iterator[Finding]:
    """Yield the findings of each clip that cannot be read, or that Bedrock would refuse or play wrongly."""
    for identifier, node in document["animations"].members():
        try:
            clip = read_clip(identifier, node)
        except BlockrigError as error:
            yield from error.report.findings
        else:
            yield from _check_clip(clip)


def _check_clip(clip: FileClip) -> Iterator[Finding]:
    node = clip.node
    if not clip.identifier.startswith("animation."):
        yield node.finding('In Bedrock, the identifier of a clip must start with "animation.".')
    if node["bones"].value == {}:
        template = 'This clip has an empty "bones", which makes the game reject the whole file.'
        yield node["bones"].finding(template, remedy='Remove the "bones" field from the clip.')
    for key in MOLANG_FIELDS:
        yield from check_molang(node[key])
    for _, lines in node["timeline"].members():
        yield from _check_timeline_entry(lines)
    for text in node["particle_effects"].texts():
        if text.path.endswith(".pre_effect_script"):
            yield from check_queries(text)
    for channel in clip.channels:
        yield from _check_channel(channel)


def _check_timeline_entry(lines: Node) -> Iterator[Finding]:
    words = [line for line in lines.texts() if _BARE_WORD.fullmatch(line.value) and first_fault(line.value)]
    for word in words:
        template = 'The script "{word}" is a signal for a GeckoLib mod. It is no Molang, so Bedrock cannot run it.'
        remedy = "Replace it with Molang, or remove the event."
        yield word.finding(template, codes.UNSUPPORTED_SETTING, args={"word": word.value}, remedy=remedy)
    yield from check_script(replace(lines, value=[line.value for line in lines.texts() if line not in words]))


def _check_channel(channel: Channel) -> Iterator[Finding]:
    node = channel.node
    if channel.expressions:
        for text in node.texts():
            if not text.path.endswith((".lerp_mode", ".easing")):
                yield from check_molang(text)
    if not isinstance(node.value, dict):
        return

    if any(isinstance(value, dict) and "vector" in value for value in (node.value, *node.value.values())):
        template = 'This channel has keys in GeckoLib\'s "vector" form, which Bedrock cannot read.'
        remedy = "Import the file and export it for Bedrock. If it is meant for GeckoLib, check it with --to geckolib."
        yield node.finding(template, remedy=remedy)
    elif "pre" not in node.value and "post" not in node.value:
        yield from _check_pre_values(channel)
    if channel.expressions and any(key.smooth for key in channel.keys[:-1]):
        template = "This channel has both Molang and catmullrom keys, but the game needs numbers around such keys."
        remedy = 'Set the "lerp_mode" of its keys to "linear", or replace the Molang with numbers.'
        yield node.finding(template, codes.PLAYS_DIFFERENTLY, remedy=remedy)


def _check_pre_values(channel: Channel) -> Iterator[Finding]:
    """Yield a finding for each key that is written as an object without "pre", and follows a linear key."""
    nodes_by_time = {float(stamp): node for stamp, node in channel.node.members() if stamp[:1].isdigit()}
    for previous_key, key in pairwise(channel.keys):
        node = nodes_by_time.get(key.time)
        if node and isinstance(node.value, dict) and not node["pre"] and not previous_key.smooth:
            template = (
                'This key follows a linear key but has no "pre", so the game moves towards the rest pose instead.'
            )
            yield node.finding(template, codes.PLAYS_DIFFERENTLY)


def check_animation_controllers(document: Node) -> Iterator[Finding]:
    """Yield the findings of each animation controller in a file: unknown states, and wrong Molang."""
    for _, controller in document["animation_controllers"].members():
        states = dict(controller["states"].members())
        state_names = {name.lower() for name in states}
        initial_state = controller["initial_state"]
        if initial_state and initial_state.text().lower() not in state_names:
            yield _unknown_state(initial_state, initial_state.text(), state_names)
        for state in states.values():
            yield from _check_state(state, state_names)


def _check_state(state: Node, state_names: set[str]) -> Iterator[Finding]:
    for transition in state["transitions"].items():
        for next_state, condition in transition.members():
            if next_state.lower() not in state_names:
                yield _unknown_state(condition, next_state, state_names)
            yield from check_molang(condition)
    for _, _, blend_weight in conditional_names(state["animations"]):
        yield from check_molang(blend_weight)
    for key in ("on_entry", "on_exit"):
        yield from check_script(state[key])


def _unknown_state(place: Node, name: str, state_names: set[str]) -> Finding:
    template = 'This controller has no state "{name}", so it cannot enter it.'
    remedy = 'Correct the name, or add that state to "states".'
    finding = place.finding(template, codes.DANGLING_REFERENCE, args={"name": name}, remedy=remedy)
    return with_nearest(finding, name, state_names)


def check_render_controllers(document: Node) -> Iterator[Finding]:
    """Yield the findings of each render controller in a file: wrong Molang, no geometry, and unknown arrays."""
    for _, controller in document["render_controllers"].members():
        yield from check_molang(controller)
        if not controller["geometry"]:
            template = 'This render controller has no "geometry", so it draws nothing.'
            yield controller.finding(template, codes.ODD_FILE, remedy='Add a "geometry", such as "Geometry.default".')
        yield from _check_arrays(controller)


def _check_arrays(controller: Node) -> Iterator[Finding]:
    defined: set[str] = set()
    for _, arrays_of_one_kind in controller["arrays"].members():
        defined.update(name.lower() for name, _ in arrays_of_one_kind.members())
    for text in controller.texts():
        if first_fault(text.value):
            continue
        for name in sorted(parse(text.value).names() - defined):
            if name.startswith("array."):
                template = 'This uses "{name}", but the render controller has no array of that name.'
                remedy = 'Correct the name, or add that array to "arrays".'
                finding = text.finding(template, codes.DANGLING_REFERENCE, args={"name": name}, remedy=remedy)
                yield with_nearest(finding, name, defined)


def check_manifest(document: Node) -> Iterator[Finding]:
    """Yield the findings of a pack's manifest: missing fields, and wrong or repeated UUIDs."""
    header = document["header"]
    uuids = [header["uuid"], *(module["uuid"] for module in document["modules"].items())]
    header["name"].text()
    for version in (document["format_version"], header["version"]):
        if not version:
            yield version.finding("This version is missing, and the game needs it.", remedy="Add it to the manifest.")
    if not document["modules"].items():
        template = "The manifest has no module, and a pack needs at least one."
        yield document["modules"].finding(template, remedy='Add a module to "modules".')
    for uuid in uuids:
        if not _UUID.fullmatch(uuid.text()):
            yield uuid.finding('"{text}" is not a UUID.', args={"text": uuid.text()}, remedy=_NEW_UUID)
    for clash in names.clashes(uuids, lambda uuid: uuid.text().lower()):
        yield clash[1].finding("This UUID is used twice in the manifest, but each must be unique.", remedy=_NEW_UUID)
