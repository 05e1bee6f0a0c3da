"""Checks TiedUp's item files, and the clips, models and cloth that they name."""

from collections.abc import Iterator
from dataclasses import replace

from .... import names
from ....files.json_node import Node
from ....report import codes
from ....report.findings import Finding, Severity
from ....report.nearest import with_nearest
from ....report.templates import listed
from ..animation import layers
from ..choices import COLLIDERS
from ..dialects import TIEDUP
from ..model.biped import BIPED
from ..model.cloth import MOST_STRANDS
from . import tiedup_items
from .read import JavaPack
from .references import check_reference, misspelt_keys


def check_item(item: Node, pack: JavaPack) -> Iterator[Finding]:
    """Yield the findings of an item file."""
    animations = item["animations"]
    yield from misspelt_keys(item, ("type", "display_name", "model", "regions", "animations", "cloth"))
    yield from misspelt_keys(animations, ("living_motions", *tiedup_items.ONE_SHOTS))
    yield from _check_model(item["model"], pack)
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


def _check_model(model: Node, pack: JavaPack) -> Iterator[Finding]:
    identifier = model.text("")
    namespace = identifier.partition(":")[0]
    is_own = namespace in pack.namespaces and namespace != TIEDUP.namespace
    if is_own and _has_assets(pack) and not pack.file("other", identifier):
        template = 'This pack has no model "{id}", so the item may be invisible.'
        remedy = "Give the model a mesh for this item, or put the file into the pack."
        finding = model.finding(template, codes.MAY_DANGLE, args={"id": identifier}, remedy=remedy)
        yield with_nearest(finding, identifier, (each for each in pack.identifiers("other") if each.endswith(".glb")))


def _has_assets(pack: JavaPack) -> bool:
    """A data pack has no textures and no meshes: they come in a resource pack of their own."""
    return any("assets" in copies for copies in pack.files.values())


def _check_binding(motion: str, binding: Node, pack: JavaPack) -> Iterator[Finding]:
    """Check what an item plays for a living motion. That is a clip's id, or an object with the id and its joints."""
    if ":" in motion:
        yield from check_reference(binding, pack, "motion", motion)
    else:
        yield from tiedup_items.motion_findings(binding, motion)
    if isinstance(binding.value, dict):
        yield from misspelt_keys(binding, ("animation", "mode", "joints"))
        clip_id = binding["animation"].text()
        yield from check_reference(binding["animation"], pack, "clip", clip_id)
        yield from _check_overlay(binding, pack.outline(clip_id))
    else:
        clip_id = binding.text()
        yield from check_reference(binding, pack, "clip", clip_id)
    if (
        motion not in tiedup_items.BRIEF_MOTIONS
        and "false#z" in str(pack.outline(clip_id)["constructor"].value).lower()
    ):
        template = 'The clip "{clip}" plays once, but {motion} can last for any length of time.'
        remedy = "Change false#Z to true#Z in the clip's constructor, or set its Loop to Auto and export it again."
        args = {"clip": clip_id, "motion": motion}
        yield replace(binding.finding(template, codes.PLAYS_ONCE, args=args, remedy=remedy), severity=Severity.INFO)


def _check_one_shot(node: Node, pack: JavaPack) -> Iterator[Finding]:
    """Check the clip that plays when an item is put on or taken off."""
    clip_id = node.text()
    yield from check_reference(node, pack, "clip", clip_id)
    # The loop flag is a constructor's only argument of the type Z.
    if "true#z" in str(pack.outline(clip_id)["constructor"].value).lower():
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
    has_assets = _has_assets(pack)
    yield from layers.joint_findings([strand["parent_joint"]], BIPED)
    texture = strand["texture"].text()
    if not names.is_game_id(texture):
        template = 'The texture "{texture}" is not an id with a namespace.'
        yield strand["texture"].finding(template, codes.BAD_IDENTIFIER, args={"texture": texture})
    elif has_assets and not texture.startswith("minecraft:"):
        yield from check_reference(strand["texture"], pack, "other", texture)

    if strand["collider_preset"].text(COLLIDERS[0]) not in COLLIDERS:
        template = "The game knows only the presets {presets}, and uses {default} in place of this one."
        args = {"presets": listed(COLLIDERS), "default": listed(COLLIDERS[:1])}
        remedy = "Name one of those presets."
        yield strand["collider_preset"].finding(template, codes.PLAYS_DIFFERENTLY, args=args, remedy=remedy)

    mesh_id = strand["mesh"].text()
    if has_assets:
        yield from check_reference(strand["mesh"], pack, "mesh", mesh_id)
    mesh = pack.document("mesh", mesh_id)
    if mesh and not mesh["vertices"]["cloth_info"]:
        template = 'The mesh "{mesh}" has no "cloth_info", so it cannot be simulated as cloth.'
        yield strand["mesh"].finding(template, args={"mesh": mesh_id}, remedy="Name a mesh that was exported as cloth.")
