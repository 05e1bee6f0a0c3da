"""Writes and checks a clip's layer file, and checks the joint masks that such a file names."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from .... import names
from ....files.json_node import Node
from ....files.json_read import Json
from ....report import codes
from ....report.findings import Finding, Report
from ....report.nearest import with_nearest
from ....report.templates import listed
from ..choices import LAYERS, PRIORITIES
from ..dialects import Dialect
from ..model.biped import BIPED
from ..pack.references import misspelt_keys, misspelt_name, unknown_choice
from ..pack.tiedup_items import MOTIONS
from ..settings import EpicFightClip, Layer, Trail
from .markers import Section, span_of

KEEP_CHILDREN = "keep_child_locrot"
"""The mask modifier that lets the children of a joint keep the pose of the layer below."""
LIVING_MOTIONS = (*MOTIONS, "CHASE", "BLOCK", "DEATH", "MOUNT")
"""The living motions that Blockrig knows of, in either mod."""
_HALF_FIELDS = ("layer", "priority", "masks")
_TRAIL_FIELDS = (
    *("start_time", "end_time", "joint", "item_skin_hand", "fade_time", "lifetime"),
    *("interpolations", "color", "begin_pos", "end_pos", "texture_path", "particle_type"),
)
_RIGHT_ARM, _LEFT_ARM = (
    tuple(f"{joint}_{side}" for joint in ("Shoulder", "Arm", "Hand", "Elbow", "Tool")) for side in "RL"
)
_BODY = ("Torso", "Chest", "Head")
BUILT_IN_MASKS = {
    "none": tuple(BIPED),
    "arms": (*_RIGHT_ARM, *_LEFT_ARM),
    "left_arms": _LEFT_ARM,
    "right_arms": _RIGHT_ARM,
    "left_arms_body": (*_LEFT_ARM, *_BODY),
    "right_arms_body": (*_RIGHT_ARM, *_BODY),
    "upper_joints": (*_RIGHT_ARM, *_LEFT_ARM, *_BODY),
    "root_upper_joints": ("Root", *_RIGHT_ARM, *_LEFT_ARM, *_BODY),
    "wings": (),
}
"""The mods' own masks. Their joints are assumed from their names, and serve only the previews."""


def layer_json(
    clip: EpicFightClip, masks: dict[str, str], joints: Collection[str], dialect: Dialect, report: Report
) -> Json:
    """Return the content of the clip's layer file, which is empty if it needs none.

    `masks` has the ids of the model's own joint masks, by their names.
    """
    content = layer_fields(clip, masks)
    node = Node(content, Path(clip.source), "layer")
    # What an imported file had wrong is left to the check of its pack.
    if content != clip.foreign.get("import", {}).get("layer", {}).get("base"):
        for finding in layer_findings(node, masks.values(), joints, dialect):
            report.add(replace(finding, clip=clip.source))
    return content


def layer_fields(clip: EpicFightClip, masks: Mapping[str, str]) -> Json:
    """Return what `layer_json` does, unchecked."""
    layer = clip.format_settings.layer
    content = _half_json(layer, masks)
    if layer.composite:
        content = {"multilayer": {"base": content, "composite": _half_json(layer.composite, masks)}}
    if layer.trails:
        content["trail_effects"] = [_trail_json(clip, trail) for trail in layer.trails]
    return content


def _half_json(layer: Layer, masks: Mapping[str, str]) -> Json:
    entries = [{"livingmotion": motion, "type": masks.get(name, name)} for motion, name in layer.masks]
    return layer.fields | ({"masks": entries} if entries else {})


def _trail_json(clip: EpicFightClip, trail: Trail) -> Json:
    start, end = span_of(clip, trail.markers, Section.LAYER)
    return {"start_time": start, "end_time": end} | trail.fields


def layer_findings(layer: Node, masks: Collection[str], joints: Collection[str], dialect: Dialect) -> Iterator[Finding]:
    """Yield what is wrong with the content of a layer file. `masks` has the ids of the pack's joint masks."""
    yield from misspelt_keys(layer, (*_HALF_FIELDS, "multilayer", "trail_effects"))
    multilayer = layer["multilayer"]
    yield from overridden_findings(layer)
    if multilayer:
        for key in ("base", "composite"):
            if not multilayer[key]:
                template = 'A multilayer must have a "base" and a "composite", but "{key}" is missing.'
                yield multilayer.finding(template, args={"key": key})
            yield from layer_findings(multilayer[key], masks, joints, dialect)

    for key, choices in (("layer", LAYERS), ("priority", PRIORITIES)):
        value = layer[key].text(choices[0])
        if value not in choices:
            template = 'This must be one of {choices}, in capitals, but it is "{value}".'
            yield layer[key].finding(template, args={"choices": listed(choices), "value": value})
    for entry in layer["masks"].items():
        yield from _mask_entry_findings(entry, masks, dialect)
    for trail in layer["trail_effects"].items():
        if bool(trail["start_time"]) != bool(trail["end_time"]):
            yield trail.finding('A trail must have both "start_time" and "end_time", or neither.')
        yield from misspelt_keys(trail, _TRAIL_FIELDS)
        if trail["item_skin_hand"]:
            yield from unknown_choice(
                trail["item_skin_hand"], trail["item_skin_hand"].text(), ("main_hand", "off_hand")
            )
        if trail["joint"]:
            yield from joint_findings([trail["joint"]], joints)


def overridden_findings(layer: Node) -> Iterator[Finding]:
    """Yield a warning for each value of a layer file that stands beside a multilayer."""
    for key in _HALF_FIELDS:
        if layer["multilayer"] and layer[key]:
            template = 'The "multilayer" of this file takes the place of "{key}", so that has no effect.'
            remedy = "Tick Multilayer in the clip's Layer and set it there, or move it into a half in the file."
            yield layer[key].finding(template, codes.ODD_FILE, args={"key": key}, remedy=remedy)


def _mask_entry_findings(entry: Node, masks: Collection[str], dialect: Dialect) -> Iterator[Finding]:
    # A mod can add motions, so only a near miss is reported.
    yield from misspelt_name(entry["livingmotion"], entry["livingmotion"].text().upper(), ("ALL", *LIVING_MOTIONS))
    mask = names.qualified(entry["type"].text(), dialect.namespace)
    if mask not in masks and mask.removeprefix(f"{dialect.namespace}:") not in BUILT_IN_MASKS:
        template = 'The joint mask "{mask}" is neither in this pack nor built in, so the clip may drive every joint.'
        known = [*masks, *(f"{dialect.namespace}:{name}" for name in BUILT_IN_MASKS)]
        yield with_nearest(entry["type"].finding(template, codes.MAY_DANGLE, args={"mask": mask}), mask, known)


def mask_findings(mask: Node, joints: Collection[str]) -> Iterator[Finding]:
    """Yield what is wrong with the content of a joint mask's file."""
    listed_joints = mask["joints"].items()
    if not listed_joints:
        template = "The joint mask lists no joint, so a clip that uses it would move nothing."
        remedy = "Under Joint Masks in the Pack panel, click Use Selected Bones, or list joints in the file."
        yield mask["joints"].finding(template, remedy=remedy)
    yield from joint_findings(listed_joints, joints)

    listed_names = [node.value for node in listed_joints]
    for joint, modifier in mask["bind_modifiers"].members():
        if modifier.text() != KEEP_CHILDREN:
            template = 'The only modifier is "{known}", but this is "{modifier}".'
            yield modifier.finding(template, args={"known": KEEP_CHILDREN, "modifier": modifier.text()})
        elif joint not in listed_names:
            template = 'This modifier is for "{joint}", but the mask does not list that joint.'
            yield modifier.finding(template, args={"joint": joint})


def joint_findings(named: list[Node], joints: Collection[str]) -> Iterator[Finding]:
    """Yield an error for each node that names none of `joints`. If the joints are unknown, pass none."""
    if not joints:
        return
    for node in named:
        if node.text() not in joints:
            template = 'The armature has no joint "{joint}". Letter case matters.'
            finding = node.finding(template, codes.UNKNOWN_JOINT, args={"joint": node.text()})
            yield with_nearest(finding, node.text(), joints)
