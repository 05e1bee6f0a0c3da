"""Checks a Bedrock geometry, animation, controller or manifest on its own."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

from ... import names
from ...files.json_node import Node
from ...molang.channels import Channel
from ...molang.lint import fault_of
from ...molang.parser import parse
from ...report import codes
from ...report.findings import BlockrigError, Finding, Report
from ...report.templates import listed
from .animation.read import FileClip, read_clip
from .geometry.read import Entry, ancestry, entries_of, read_geometry, require_within_limits
from .merge import MOLANG_FIELDS

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def check_molang(node: Node) -> Iterator[Finding]:
    """Every text at or below `node`."""
    for text in node.texts():
        if fault := fault_of(text.value):
            yield text.finding(f"This Molang cannot be used: {fault}.", codes.BAD_MOLANG)


def check_script(lines: Node) -> Iterator[Finding]:
    """One block can be spread over several lines. Commands and entity events are no Molang."""
    texts = [each.value for each in lines.texts() if not each.value.startswith(("/", "@"))]
    if any(map(fault_of, texts)):
        yield from check_molang(replace(lines, value=" ".join(texts)))


def check_geometries(document: Node) -> Iterator[Finding]:
    entries = list(entries_of(document))
    by_name = {entry.identifier.lower(): entry for entry in entries}
    for entry in entries:
        require_within_limits([entry])
        yield from check_ancestry(entry, by_name)
        if not entry.identifier.startswith("geometry."):
            yield entry.description["identifier"].finding('An identifier starts with "geometry.".')
        yield from _check_bones(entry)
        try:
            read_geometry(replace(entry, ancestor=""), lambda _: None, Report())
        except BlockrigError as error:
            yield from error.report.findings


def check_ancestry(entry: Entry, known: Mapping[str, Entry]) -> Iterator[Finding]:
    """A geometry that is not `known` may be the game's."""
    try:
        ancestry(entry, lambda name: known.get(name.lower()))
    except BlockrigError as error:
        yield from (each for each in error.report.findings if each.code != codes.MISSING_GEOMETRY.name)


def _check_bones(entry: Entry) -> Iterator[Finding]:
    """The game's own legacy models have a doubled bone and a bone that is its own parent, and load."""
    bones = entry.node["bones"].items()
    for clash in names.clashes(bones, lambda bone: bone["name"].text().lower()):
        message = f"The bones {listed(bone['name'].text() for bone in clash[:8])} are one name to the game."
        yield clash[1]["name"].finding(message, codes.ODD_FILE if entry.is_legacy else codes.BONE_NAME_CLASH)
    known = {"", *(bone["name"].text().lower() for bone in bones)}
    for bone in bones:
        name, parent = bone["name"].text(), bone["parent"].text("")
        if parent.lower() not in known and not entry.ancestor:
            yield bone["parent"].finding(f'The parent "{parent}" of "{name}" is no bone of this geometry.')
        elif parent.lower() == name.lower():
            code = codes.ODD_FILE if entry.is_legacy else codes.INVALID_FILE
            yield bone["parent"].finding(f'"{name}" is its own parent.', code)
        yield from check_molang(bone["binding"])
        if bone["poly_mesh"]:
            yield bone["poly_mesh"].finding("New content with a poly mesh gets errors.", codes.POLY_MESH_DEPRECATED)


def check_animations(document: Node, is_geckolib: bool = False) -> Iterator[Finding]:
    for identifier, node in document["animations"].members():
        try:
            clip = read_clip(identifier, node)
        except BlockrigError as error:
            yield from error.report.findings
            continue
        if not is_geckolib:
            yield from _check_clip(clip)


def _check_clip(clip: FileClip) -> Iterator[Finding]:
    node = clip.node
    if not clip.identifier.startswith("animation."):
        yield node.finding('An identifier starts with "animation.".')
    if node["bones"].value == {}:
        yield node["bones"].finding('An empty "bones" makes the game reject the whole file.')
    for key in MOLANG_FIELDS:
        yield from check_molang(node[key])
    for _, lines in node["timeline"].members():
        yield from check_script(lines)
    for channel in clip.channels:
        yield from _check_channel(channel)


def _check_channel(channel: Channel) -> Iterator[Finding]:
    node = channel.node
    for text in node.texts() if channel.expressions else ():
        if not text.path.endswith((".lerp_mode", ".easing")):
            yield from check_molang(text)
    if not isinstance(node.value, dict):
        return
    if any(isinstance(each, dict) and "vector" in each for each in (node.value, *node.value.values())):
        yield node.finding('"vector" keys are GeckoLib\'s, and Bedrock cannot read them.')
    elif "pre" not in node.value and "post" not in node.value:
        by_time = {float(stamp): key for stamp, key in node.members() if stamp[:1].isdigit()}
        for earlier, key in pairwise(channel.keys):
            written = by_time.get(key.time)
            if written and isinstance(written.value, dict) and not written["pre"] and not earlier.smooth:
                message = 'After a linear key, this one has no "pre", so the game heads for zero instead.'
                yield written.finding(message, codes.PLAYS_DIFFERENTLY)
    if channel.expressions and any(key.smooth for key in channel.keys[:-1]):
        yield node.finding("The game cannot run a catmullrom curve through Molang.", codes.PLAYS_DIFFERENTLY)


def check_animation_controllers(document: Node) -> Iterator[Finding]:
    for _, controller in document["animation_controllers"].members():
        states = dict(controller["states"].members())
        known = set(map(str.lower, states))
        if (first := controller["initial_state"]) and first.text().lower() not in known:
            yield first.finding(f'There is no state "{first.text()}".', codes.DANGLING_REFERENCE)
        for state in states.values():
            for name, condition in (each for item in state["transitions"].items() for each in item.members()):
                if name.lower() not in known:
                    yield condition.finding(f'There is no state "{name}".', codes.DANGLING_REFERENCE)
                yield from check_molang(condition)
            for _, _, weight in conditional_names(state["animations"]):
                yield from check_molang(weight)
            for key in ("on_entry", "on_exit"):
                yield from check_script(state[key])


def check_render_controllers(document: Node) -> Iterator[Finding]:
    for _, controller in document["render_controllers"].members():
        yield from check_molang(controller)
        if not controller["geometry"]:
            yield controller.finding('With no "geometry", it draws nothing.', codes.ODD_FILE)
        arrays = {name.lower() for _, table in controller["arrays"].members() for name, _ in table.members()}
        for text in (each for each in controller.texts() if not fault_of(each.value)):
            for name in sorted(name for name in parse(text.value).names() - arrays if name.startswith("array.")):
                yield text.finding(f'"arrays" has no "{name}".', codes.DANGLING_REFERENCE)


def check_manifest(document: Node) -> Iterator[Finding]:
    identifiers = [document["header"]["uuid"], *(module["uuid"] for module in document["modules"].items())]
    document["header"]["name"].text()
    for node in (document["format_version"], document["header"]["version"]):
        if not node:
            yield node.finding("The game needs this version.")
    if not document["modules"].items():
        yield document["modules"].finding("A pack needs a module.")
    for node in identifiers:
        if not _UUID.fullmatch(node.text()):
            yield node.finding(f'"{node.text()}" is not a UUID.')
    for clash in names.clashes(identifiers, lambda node: node.text().lower()):
        yield clash[1].finding("Each UUID of a manifest must differ from the others.")


def conditional_names(items: Node) -> Iterator[tuple[str, Node, Node]]:
    """In a list of names and {name: Molang}: each name, its place, and its Molang if it has any."""
    for item in items.items():
        if isinstance(item.value, dict):
            yield from ((name, weight, weight) for name, weight in item.members())
        else:
            yield item.text(), item, replace(item, value=None)
