"""A clip's layer sub-file, and the joint masks that it names."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from .... import names
from ....files.json_node import Node
from ....files.json_read import Json
from ....report import codes
from ....report.findings import Finding, Report
from ....report.templates import listed
from ..choices import LAYERS, PRIORITIES
from ..dialects import Dialect
from ..settings import EpicFightClip
from .markers import span_of

BUILT_IN_MASKS = (
    *("none", "arms", "left_arms", "right_arms", "left_arms_body", "right_arms_body"),
    *("upper_joints", "root_upper_joints", "wings"),
)
KEEP_CHILDREN = "keep_child_locrot"


def layer_json(
    clip: EpicFightClip, masks: dict[str, str], joints: Collection[str], dialect: Dialect, report: Report
) -> Json:
    """`masks` has the id of each of the model's own, by name."""
    layer = clip.format_settings.layer
    trails = [
        dict(zip(("start_time", "end_time"), span_of(clip, trail.markers, "a trail"), strict=True)) | trail.fields
        for trail in layer.trails
    ]
    listed_masks = [{"livingmotion": motion, "type": masks.get(name, name)} for motion, name in layer.masks]
    written = layer.fields | {key: each for key, each in (("masks", listed_masks), ("trail_effects", trails)) if each}
    found = layer_findings(Node(written, Path(clip.source), "layer"), masks.values(), joints, dialect)
    report.add(*(replace(finding, clip=clip.source) for finding in found))
    return written


def layer_findings(layer: Node, masks: Collection[str], joints: Collection[str], dialect: Dialect) -> Iterator[Finding]:
    for part in ("base", "composite") if layer["multilayer"] else ():
        if not layer["multilayer"][part]:
            yield layer["multilayer"].finding(f'It needs a "{part}".')
        yield from layer_findings(layer["multilayer"][part], masks, joints, dialect)
    for key, allowed in (("layer", LAYERS), ("priority", PRIORITIES)):
        if layer[key].text(allowed[0]) not in allowed:
            yield layer[key].finding(f"This is one of {listed(allowed)}, in capitals.")
    for entry in layer["masks"].items():
        entry["livingmotion"].text()
        mask = names.qualified(entry["type"].text(), dialect.namespace)
        if mask not in masks and mask.removeprefix(f"{dialect.namespace}:") not in BUILT_IN_MASKS:
            yield entry["type"].finding(
                f'There is no mask "{mask}" here, and an unknown one drives every joint.', codes.MAY_DANGLE
            )
    for trail in layer["trail_effects"].items():
        if bool(trail["start_time"]) != bool(trail["end_time"]):
            yield trail.finding("A trail has both a start_time and an end_time, or neither.")
        yield from joint_findings([trail["joint"]] * bool(trail["joint"]), joints)


def mask_findings(mask: Node, joints: Collection[str]) -> Iterator[Finding]:
    if not (covered := mask["joints"].items()):
        yield mask["joints"].finding("The mask has no joint.")
    yield from joint_findings(covered, joints)
    for joint, modifier in mask["bind_modifiers"].members():
        if modifier.text() != KEEP_CHILDREN or joint not in [each.value for each in covered]:
            yield modifier.finding(f'Only "{KEEP_CHILDREN}" is known, and only for a joint of the mask.')


def joint_findings(named: list[Node], joints: Collection[str]) -> Iterator[Finding]:
    for node in named:
        if joints and node.text() not in joints:
            yield node.finding(f'There is no joint "{node.text()}"; case matters.', codes.UNKNOWN_JOINT)
