"""TiedUp's item files: which clip plays for which motion, and the item's cloth."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .... import names
from ....files.json_node import Node
from ....files.json_read import Json
from ....model.clip import Loop
from ....report import codes
from ....report.findings import Code, Finding, Severity
from ....report.templates import listed
from ..settings import Binding, ClipClass, EpicFightClip

GAITS = ("WALK", "RUN", "SNEAK", "SWIM")
SELECTED_MOTIONS = (
    *("IDLE", *GAITS, "JUMP", "FALL"),
    *("POSE_DOG", "POSE_FURNITURE_SEAT", "POSE_KNEEL_BOUND", "STRUGGLE", "POSE_SLEEP_BOUND"),
)
_RARE_MOTIONS = ("SIT", "KNEEL", "SLEEP", "FLOAT", "LANDING_RECOVERY")
MOTIONS = (*SELECTED_MOTIONS, *_RARE_MOTIONS, "POSE_UNCONSCIOUS")
ONE_SHOTS = ("on_equip", "on_unequip")
MOST_OVERLAYS = 4
_OWN_FIELDS = ("animation", "mode", "joints")


@dataclass(frozen=True)
class Bound:
    """A binding of a written clip, with its item and motion as the game names them."""

    binding: Binding
    clip: EpicFightClip
    identifier: str
    moved: tuple[str, ...]

    @property
    def joints(self) -> list[str]:
        return list(self.binding.joints or self.moved)

    @property
    def slot(self) -> str:
        return self.binding.role if self.binding.role in ONE_SHOTS else self.binding.motion

    @property
    def value(self) -> Any:
        if self.binding.role != "OVERLAY":
            return self.identifier
        return {"animation": self.identifier, "mode": "OVERLAY", "joints": self.joints}


def motion_fault(motion: str, custom: Collection[str]) -> tuple[Code, str] | None:
    if motion in SELECTED_MOTIONS:
        return None
    if motion in _RARE_MOTIONS:
        return codes.MOTION_NOT_SELECTED, f"TiedUp selects {motion} for NPCs at most, so a player never shows it."
    if motion in MOTIONS or motion in custom or names.is_game_id(motion):
        return codes.MOTION_NOT_SELECTED, f"Nothing in TiedUp itself selects {motion}."
    return codes.UNKNOWN_MOTION, f'There is no living motion "{motion}".'


def findings(bound: Sequence[Bound], joints: Collection[str], custom: Collection[str]) -> Iterator[Finding]:
    by_slot, overlays = defaultdict(list), defaultdict(list)
    for each in bound:
        by_slot[each.binding.item, each.slot].append(each)
        yield from (replace(found, clip=each.clip.source) for found in _findings_of(each, joints, custom))
        if each.binding.role == "OVERLAY":
            overlays[each.slot].append(each.clip.source)
    for (item, slot), rivals in by_slot.items():
        if len(rivals) > 1:
            message = (
                f'{listed(each.clip.source for each in rivals)} are all bound to {slot} of "{item}", which has one.'
            )
            yield codes.BINDING_CLASH(message, clip=rivals[1].clip.source)
    for motion, clips in overlays.items():
        if len(clips) > MOST_OVERLAYS:
            message = f"{listed(clips)} all overlay {motion}, and worn together only {MOST_OVERLAYS} play."
            yield codes.TOO_MANY_OVERLAYS(message, clip=clips[-1])


def _findings_of(bound: Bound, joints: Collection[str], custom: Collection[str]) -> Iterator[Finding]:
    binding, clip, name = bound.binding, bound.clip, bound.clip.source
    if binding.role in ONE_SHOTS:
        if clip.loop is Loop.LOOP:
            yield codes.ONE_SHOT_LOOPS(f'"{name}" plays {binding.role}, and is set to loop.')
        return
    if fault := motion_fault(binding.motion, custom):
        yield fault[0](f'"{name}" will not play. {fault[1]}')
    if binding.motion in GAITS and clip.format_settings.clip_class is ClipClass.STATIC:
        finding = codes.GAIT_IS_STATIC(f'"{name}" is bound to {binding.motion}, and keeps its pace at any speed.')
        moves_legs = binding.role == "FULL_BODY" or any(each.startswith(("Thigh", "Leg")) for each in bound.joints)
        yield finding if moves_legs else replace(finding, severity=Severity.INFO)
    if binding.role != "OVERLAY":
        return
    if unknown := [joint for joint in binding.joints if joint not in joints]:
        yield codes.UNKNOWN_JOINT(f'The overlay "{name}" lists {listed(unknown)}, which the biped lacks.')
    if still := [joint for joint in binding.joints if joint not in (*bound.moved, *unknown)]:
        yield codes.JOINT_NOT_MOVED(f'The overlay "{name}" lists {listed(still)}, and never moves that.', bone=still[0])
    if unlisted := [joint for joint in bound.moved if joint not in bound.joints]:
        message = f'The overlay "{name}" moves {listed(unlisted)}, and does not list that.'
        yield codes.JOINT_NOT_LISTED(message, bone=unlisted[0])
    if not bound.joints:
        yield codes.JOINT_NOT_MOVED(f'The overlay "{name}" moves no joint.')


def clip_named_by(value: Any) -> Any:
    return value.get("animation") if isinstance(value, dict) else value


def bound_clips(item: Node) -> Json:
    """By motion or one-shot."""
    one_shots = {key: item["animations"][key].value for key in ONE_SHOTS if item["animations"][key]}
    return one_shots | {
        motion: clip_named_by(each.value) for motion, each in item["animations"]["living_motions"].members()
    }


def with_bindings(item: Node, ours: Json, gone: Json) -> Json:
    """`ours` and `gone` are by motion or one-shot. A binding that is gone is removed if it still names its clip."""
    animations = item["animations"].without(())
    motions = item["animations"]["living_motions"].without(())
    for slot, value in gone.items():
        table = animations if slot in ONE_SHOTS else motions
        if clip_named_by(table.get(slot)) == clip_named_by(value):
            del table[slot]
    for slot, value in ours.items():
        table = animations if slot in ONE_SHOTS else motions
        old = table.get(slot)
        # Such as a pose_priority, whose place the guide does not give.
        others = {key: each for key, each in old.items() if key not in _OWN_FIELDS} if isinstance(old, dict) else {}
        as_object = value if isinstance(value, dict) else {"animation": value, "mode": "FULL_BODY"}
        table[slot] = as_object | others if others else value
    animations |= {"living_motions": motions} if motions or "living_motions" in animations else {}
    return item.without(()) | ({"animations": animations} if animations or item["animations"] else {})


def strands_of(item: Node) -> list[Node]:
    return [item["cloth"]] if isinstance(item["cloth"].value, dict) else item["cloth"].items()


def with_cloth(item: Node, ours: Sequence[Json], earlier: Sequence[Json]) -> Json:
    """Strands are told apart by their mesh. What was written `earlier` is taken back."""
    strands = {each["mesh"].text(each.path): each.without(()) for each in strands_of(item)}
    last = {str(strand.get("mesh")): strand for strand in earlier}
    for strand in ours:
        own = last.pop(strand["mesh"], {})
        strands[strand["mesh"]] = strand | {
            key: each for key, each in strands.get(strand["mesh"], {}).items() if key not in own | strand
        }
    kept = [strand for mesh, strand in strands.items() if mesh not in last]
    is_single = len(kept) == 1 and not isinstance(item["cloth"].value, list)
    return item.without(()) | {"cloth": kept[0] if is_single else kept} if kept else item.without(["cloth"])
