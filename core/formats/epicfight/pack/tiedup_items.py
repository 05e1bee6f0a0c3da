"""Checks and edits TiedUp's item files, which say which clips an item plays and which cloth it has.

An item has one slot for each living motion, such as IDLE, and one for each one-shot event, such as on_equip. A slot
holds at most one clip. A piece of cloth in an item file is called a strand.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .... import names
from ....files.json_node import Node
from ....files.json_read import Json
from ....model.clip import Loop
from ....report import codes
from ....report.findings import Finding, Severity
from ....report.nearest import with_nearest
from ....report.templates import listed
from ..settings import Binding, ClipClass, EpicFightClip

GAITS = ("WALK", "RUN", "SNEAK", "SWIM")
PLAYER_MOTIONS = (
    "IDLE",
    *GAITS,
    "JUMP",
    "FALL",
    "POSE_DOG",
    "POSE_FURNITURE_SEAT",
    "POSE_KNEEL_BOUND",
    "STRUGGLE",
    "POSE_SLEEP_BOUND",
)
"""The living motions that TiedUp plays on a player."""
_NPC_MOTIONS = ("SIT", "KNEEL", "SLEEP", "FLOAT", "LANDING_RECOVERY")
"""The living motions that TiedUp plays on NPCs at most."""
MOTIONS = (*PLAYER_MOTIONS, *_NPC_MOTIONS, "POSE_UNCONSCIOUS")
"""Every living motion that is built into TiedUp."""
BRIEF_MOTIONS = ("JUMP", "LANDING_RECOVERY")
"""The living motions that are over in a moment, so that their clips need not loop."""
ONE_SHOTS = ("on_equip", "on_unequip")
MOST_OVERLAYS = 4
"""How many overlays the game plays at once."""
_BINDING_FIELDS = ("animation", "mode", "joints")
"""The fields of a binding that Blockrig writes."""


@dataclass(frozen=True)
class BoundClip:
    """An exported clip together with one of its bindings."""

    binding: Binding
    """The binding, with its item and its motion spelled as in the game."""
    clip: EpicFightClip
    identifier: str
    """The clip's id."""
    moved: tuple[str, ...]
    """The joints that the clip moves or holds at rest on purpose."""

    @property
    def joints(self) -> list[str]:
        """Return the joints that the clip drives as an overlay."""
        return list(self.binding.joints or self.moved)

    @property
    def slot(self) -> str:
        """Return the living motion or the one-shot event that plays the clip."""
        return self.binding.role if self.binding.role in ONE_SHOTS else self.binding.motion

    @property
    def value(self) -> str | Json:
        """Return what the item file holds in the slot: the clip's id, or an object for an overlay."""
        if self.binding.role != "OVERLAY":
            return self.identifier
        return {"animation": self.identifier, "mode": "OVERLAY", "joints": self.joints}


def use_of(bindings: Sequence[Binding]) -> tuple[ClipClass | None, bool]:
    """Return the class that a clip's bindings call for, if any, and whether they play it for any length of time."""
    motions = {binding.motion.upper() for binding in bindings if binding.role not in ONE_SHOTS}
    is_one_shot = any(binding.role in ONE_SHOTS for binding in bindings)
    is_gait = bool(motions) and motions.issubset(GAITS)
    return ClipClass.MOVEMENT if is_gait else None, bool(motions.difference(BRIEF_MOTIONS)) and not is_one_shot


def motion_findings(node: Node, motion: str) -> Iterator[Finding]:
    """Yield a finding at `node`, a binding in an item file, unless TiedUp plays its motion on a player."""
    if motion in PLAYER_MOTIONS:
        return
    if motion in _NPC_MOTIONS:
        template = "TiedUp never plays {motion} on a player, so at most an NPC will show this clip."
        yield node.finding(template, codes.MOTION_NOT_SELECTED, args={"motion": motion})
    elif _is_motion(motion):
        template = "TiedUp itself never plays {motion}, so this clip will not show."
        yield node.finding(template, codes.MOTION_NOT_SELECTED, args={"motion": motion})
    else:
        template = 'There is no living motion "{motion}", so this clip will never play.'
        remedy = "Name a built-in motion in capitals, such as IDLE, or a custom one by its whole id."
        finding = node.finding(template, codes.UNKNOWN_MOTION, args={"motion": motion}, remedy=remedy)
        yield with_nearest(finding, motion, MOTIONS)


def _is_motion(motion: str) -> bool:
    """Return whether this is a built-in living motion, or an id that a pack could define as one."""
    return motion in MOTIONS or names.is_game_id(motion)


def binding_findings(bound: Sequence[BoundClip], joints: Collection[str], custom: Collection[str]) -> Iterator[Finding]:
    """Yield what is wrong with the bindings of an export, one by one and together.

    `joints` has the biped's joints, and `custom` has the ids of the model's own living motions.
    """
    clips_by_slot = defaultdict(list)
    overlays_by_motion = defaultdict(list)
    for entry in bound:
        for finding in _binding_findings(entry, joints, custom):
            yield replace(finding, clip=entry.clip.source)
        clips_by_slot[entry.binding.item, entry.slot].append(entry.clip.source)
        if entry.binding.role == "OVERLAY":
            overlays_by_motion[entry.slot].append(entry.clip.source)

    for (item, slot), clips in clips_by_slot.items():
        if len(clips) > 1:
            template = 'The clips {clips} are all bound to {slot} of the item "{item}", which can play only one.'
            args = {"clips": listed(clips), "slot": slot, "item": item}
            yield codes.BINDING_CLASH(template, args=args, clip=clips[1])
    for motion, clips in overlays_by_motion.items():
        if len(clips) > MOST_OVERLAYS:
            yield codes.TOO_MANY_OVERLAYS(
                "The clips {clips} all overlay {motion}. If their items are worn together, only {limit} will play.",
                args={"clips": listed(clips), "motion": motion, "limit": MOST_OVERLAYS},
                clip=clips[-1],
            )


def _binding_findings(bound: BoundClip, joints: Collection[str], custom: Collection[str]) -> Iterator[Finding]:
    binding = bound.binding
    clip = bound.clip
    if binding.role in ONE_SHOTS:
        if clip.loop is Loop.LOOP:
            template = 'The clip "{clip}" is set to loop, but it is bound to {event}, which is meant to play once.'
            yield codes.ONE_SHOT_LOOPS(template, args={"clip": clip.source, "event": binding.role})
        return

    if binding.motion not in PLAYER_MOTIONS:
        yield _unplayed_motion(bound, custom)
    if binding.motion in GAITS and clip.format_settings.clip_class is ClipClass.STATIC:
        template = 'The Static clip "{clip}" is bound to {motion}, so it will keep one pace at any speed of the player.'
        finding = codes.GAIT_IS_STATIC(template, args={"clip": clip.source, "motion": binding.motion})
        moves_legs = binding.role == "FULL_BODY" or any(joint.startswith(("Thigh", "Leg")) for joint in bound.joints)
        yield finding if moves_legs else replace(finding, severity=Severity.INFO)
    if binding.role == "OVERLAY":
        yield from _overlay_findings(bound, joints)


def _unplayed_motion(bound: BoundClip, custom: Collection[str]) -> Finding:
    """Return the finding for a binding to a motion that TiedUp does not play on a player."""
    motion = bound.binding.motion
    args = {"clip": bound.clip.source, "motion": motion}
    if motion in _NPC_MOTIONS:
        template = (
            'The clip "{clip}" is bound to {motion}, which TiedUp never plays on a player. At most, an NPC will '
            "show it."
        )
        return codes.MOTION_NOT_SELECTED(template, args=args)
    if motion in custom or _is_motion(motion):
        template = 'The clip "{clip}" is bound to {motion}, which TiedUp itself never plays.'
        return codes.MOTION_NOT_SELECTED(template, args=args)
    template = 'The clip "{clip}" is bound to "{motion}", but there is no such living motion.'
    return codes.UNKNOWN_MOTION(template, args=args)


def _overlay_findings(bound: BoundClip, joints: Collection[str]) -> Iterator[Finding]:
    """Yield a finding for each way in which the joints that an overlay lists differ from those that it moves."""
    clip_name = bound.clip.source
    unknown = [joint for joint in bound.binding.joints if joint not in joints]
    if unknown:
        template = 'The overlay "{clip}" lists these bones, which are not joints of the biped: {joints}.'
        remedy = "Select only joints of the biped, and click Use Selected Bones in the clip's Bindings."
        yield codes.UNKNOWN_JOINT(template, args={"clip": clip_name, "joints": listed(unknown)}, remedy=remedy)

    unmoved = [joint for joint in bound.binding.joints if joint in joints and joint not in bound.moved]
    if unmoved:
        template = 'The overlay "{clip}" lists these joints, but never moves them: {joints}.'
        yield codes.JOINT_NOT_MOVED(template, args={"clip": clip_name, "joints": listed(unmoved)}, bone=unmoved[0])

    unlisted = [joint for joint in bound.moved if joint not in bound.joints]
    if unlisted:
        yield codes.JOINT_NOT_LISTED(
            'The overlay "{clip}" moves these joints without listing them, so that motion will not show: {joints}.',
            args={"clip": clip_name, "joints": listed(unlisted)},
            remedy="Select every joint that it should drive, and click Use Selected Bones in the clip's Bindings.",
            bone=unlisted[0],
        )
    if not bound.joints:
        template = 'The overlay "{clip}" moves no joint, so it will show nothing.'
        yield codes.JOINT_NOT_MOVED(template, args={"clip": clip_name}, remedy="Key a joint, or remove the binding.")


def clip_named_by(value: Any) -> Any:
    """Return the id of the clip in a slot's value, which is either that id or an object that holds it."""
    return value.get("animation") if isinstance(value, dict) else value


def meaning_of(binding: object) -> tuple[object, object, object]:
    """Return the clip, the mode and the joints of a slot's value, however it is spelled."""
    if isinstance(binding, dict):
        mode = binding.get("mode", "OVERLAY" if binding.get("joints") else "FULL_BODY")
        return binding.get("animation"), mode, binding.get("joints") if mode == "OVERLAY" else None
    return binding, "FULL_BODY", None


def slots_of(item: Node) -> Json:
    """Return the value in each slot of an item file."""
    animations = item["animations"]
    one_shots = {event: animations[event].value for event in ONE_SHOTS if animations[event]}
    return one_shots | animations["living_motions"].without(())


def bound_clips(item: Node) -> Json:
    """Return the id of the clip in each slot of an item file, by slot."""
    return {slot: clip_named_by(value) for slot, value in slots_of(item).items()}


def with_bindings(item: Node, ours: Json, gone: Json) -> Json:
    """Return an item file's content with the bindings `ours` and without the bindings `gone`. Both are by slot.

    A slot of `gone` stays if someone has put another clip into it.
    """
    animations = item["animations"].without(())
    motions = item["animations"]["living_motions"].without(())
    for slot, value in gone.items():
        slots = animations if slot in ONE_SHOTS else motions
        if clip_named_by(slots.get(slot)) == clip_named_by(value):
            del slots[slot]
    for slot, value in ours.items():
        slots = animations if slot in ONE_SHOTS else motions
        if meaning_of(value) != meaning_of(slots.get(slot)):
            slots[slot] = _with_added_fields(value, slots.get(slot))

    if motions or "living_motions" in animations:
        animations["living_motions"] = motions
    content = item.without(())
    if animations or item["animations"]:
        content["animations"] = animations
    return content


def _with_added_fields(value: str | Json, old: object) -> str | Json:
    """Return a slot's new value with the fields that were added to its old one by hand, such as a pose_priority."""
    if not isinstance(old, dict):
        return value
    added = {key: field for key, field in old.items() if key not in _BINDING_FIELDS}
    if not added:
        return value
    if isinstance(value, dict):
        return value | added
    return {"animation": value, "mode": "FULL_BODY"} | added


def strands_of(item: Node) -> list[Node]:
    """Return the strands of an item file, whose `cloth` is either one strand or a list of them."""
    if isinstance(item["cloth"].value, dict):
        return [item["cloth"]]
    return item["cloth"].items()


def with_cloth(item: Node, ours: Sequence[Json], earlier: Sequence[Json]) -> Json:
    """Return an item file's content with the strands `ours` in place of those that an `earlier` export wrote.

    A strand is known by its mesh. Strands and fields that were added by hand stay.
    """
    # A strand without a mesh is kept under its JSON path, which no other strand has.
    strands = {node["mesh"].text(node.path): node.without(()) for node in strands_of(item)}
    outdated = {str(strand.get("mesh")): strand for strand in earlier}
    for strand in ours:
        mesh = strand["mesh"]
        our_fields = outdated.pop(mesh, {}) | strand
        added = {key: value for key, value in strands.get(mesh, {}).items() if key not in our_fields}
        strands[mesh] = strand | added

    kept = [strand for mesh, strand in strands.items() if mesh not in outdated]
    if not kept:
        return item.without(["cloth"])
    if len(kept) == 1 and not isinstance(item["cloth"].value, list):
        return item.without(()) | {"cloth": kept[0]}
    return item.without(()) | {"cloth": kept}
