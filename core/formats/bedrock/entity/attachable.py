"""Binds the root bones of a held item or of armour to the holder, and moves them to land where they were modelled.

Points and distances are in pixels, along the axes of a geometry file.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ....cubes import minecraft_space
from ....cubes.orientation import DECIMALS
from ....files.json_read import Json
from ....files.key_tables import Table
from ....linalg.arrays import Floats, floats, lengths, rounded
from ....model.model import Model
from ....molang.lint import first_fault
from ....report import codes
from ....report.findings import Finding
from ....report.templates import listed
from . import humanoid

_BONE_NAME = re.compile(r"(?!(q|query|v|variable|t|temp|c|context|math)\.)[^\W\d][\w .-]*", re.IGNORECASE)
_THIS = re.compile(r"(?<![\w.])this\b", re.IGNORECASE)
_PLAYER_BONES = {*humanoid.PIVOTS, "hat", "jacket", "cape", "leftsleeve", "rightsleeve", "leftpants", "rightpants"}
_SLOT_WORDS = {"helmet": "helm", "chestplate": "chest", "leggings": "legging|trouser|pants", "boots": "boot|shoe"}
SET = "set"
"""The Slot of a model that has all the pieces of a set."""
BOOT_HEIGHT = 8
_WAIST_HEIGHT = 12
_NECK_HEIGHT = 24
_WIDEST_LEG = 7.5
_FARTHEST_FROM_BONE = 20
_SMALLEST_VISIBLE_MOVE = 0.25


@dataclass(frozen=True)
class Attachment:
    """The changes that put a model on its holder. The default changes nothing."""

    bindings: dict[str, str] = field(default_factory=dict)
    """The Molang binding of each root bone that has one, by the bone's name."""
    shifts: dict[str, Floats] = field(default_factory=dict)
    """The vector by which a bone and its contents are moved, by the bone's name."""
    roots: frozenset[str] = frozenset()
    """The names of the root bones."""
    slot: str = ""
    """For armour, the slot that it is worn in. It is empty for a held item."""

    def applied(self, bones: list[Json]) -> list[Json]:
        """Return the bones of a geometry with their bindings, and moved by their shifts."""
        changed = []
        for bone in bones:
            name = bone["name"]
            if name in self.bindings:
                bone = bone | {"binding": self.bindings[name]}
            if name in self.shifts:
                bone = _shifted(bone, self.shifts[name])
            changed.append(bone)
        return changed

    def applied_to_clip(self, clip: Json) -> Json:
        """Return a clip that plays on the moved bones as it did before they were moved.

        Keys are offsets, and need no change. But in a root bone's position, Molang's `this` starts at the pivot.
        """
        changed = {}
        for name, bone in clip.get("bones", {}).items():
            if name in self.roots and name in self.shifts and "this" in str(bone.get("position")).lower():
                changed[name] = bone | {"position": _without_shift(bone["position"], self.shifts[name])}
        if not changed:
            return clip
        return clip | {"bones": clip["bones"] | changed}


def as_molang(binding: str) -> str:
    """Return a bone's Binding as Molang. Users also type a bare bone name, which Molang needs in single quotes."""
    name = binding.strip('"“”')
    return f"'{name}'" if _BONE_NAME.fullmatch(name) else binding


def with_bindings(model: Model, outline: list[Json]) -> list[Json]:
    """Return the bones of `outline` with the bindings that the user gave them."""
    bindings = {bone.name: {"binding": as_molang(bone.binding)} for bone in model.bones if bone.binding}
    return [bone | bindings.get(bone["name"], {}) for bone in outline]


def attach(model: Model, outline: list[Json], kind: str, slot: str = "auto") -> Attachment:
    """Return the bindings and shifts that put the model on its holder as it was modelled.

    `kind` is "item", whose origin is the grip, or "armor", which is modelled where it is worn. `outline` has the name,
    parent and pivot of each bone.
    """
    bones = with_bindings(model, outline)
    carried = _carried_points(model, bones)
    if kind == "item":
        slot = ""
    elif slot == "auto":
        slot = _guessed_slot(model.name, bones, carried)

    roots = [bone for bone in bones if "parent" not in bone]
    bindings, shifts = {}, {}
    for root in roots:
        name, binding = root["name"], root.get("binding", "")
        if kind == "item":
            binding = binding or humanoid.BY_SLOT
            shifts[name] = humanoid.BOUND_POINT
        else:
            # A bone that is named like one of the holder's follows that one without a binding.
            if not binding and name.lower() not in humanoid.PIVOTS and name in carried:
                own_slot = _guessed_slot(name, [root], {name: carried[name]}) if slot == SET else slot
                binding = f"'{_nearest_bone(humanoid.ARMOR_BONES[own_slot], carried[name])}'"
            holder_bone = humanoid.bound_bone(binding)
            if holder_bone in humanoid.PIVOTS:
                shifts[name] = humanoid.BOUND_POINT - humanoid.PIVOTS[holder_bone]
        if binding:
            bindings[name] = binding
    return Attachment(bindings, _shifts_of_all(bones, shifts), frozenset(root["name"] for root in roots), slot)


def as_modelled(model: Model, outline: list[Json], kind: str, slot: str) -> Attachment:
    """Return an attachment that has the model's slot, but adds no binding and moves nothing."""
    return replace(attach(model, outline, kind, slot), bindings={}, shifts={})


def binding_findings(model: Model, is_armor: bool) -> Iterator[Finding]:
    """Yield a finding for each Binding that the game cannot use."""
    for bone in model.bones:
        if not bone.binding:
            continue
        if fault := first_fault(as_molang(bone.binding)):
            template = 'The Binding of the bone "{bone}" is not valid Molang. {reason}'
            yield codes.BAD_MOLANG(template, args={"bone": bone.name, "reason": fault}, bone=bone.name)
        elif is_armor and "item_slot" in bone.binding.lower():
            template = (
                'The armour bone "{bone}" has a Binding that uses the item slot, but the game finds no bone '
                "that way for armour on the legs or feet."
            )
            yield codes.SLOT_ON_ARMOR(template, args={"bone": bone.name}, bone=bone.name)


def placement_findings(model: Model, outline: list[Json], attachment: Attachment) -> Iterator[Finding]:
    """Yield a warning for each bone with cubes that the game will not put where it was modelled."""
    bones = with_bindings(model, outline)
    carried = _carried_points(model, bones)
    written_bones = attachment.applied(bones)
    hooks = humanoid.hooks(written_bones, _PLAYER_BONES)
    for bone, written in zip(bones, written_bones, strict=True):
        name = bone["name"]
        if name not in hooks or name not in carried:
            continue
        holder_bone = hooks[name].holder_bone
        if holder_bone is None and "binding" in written:
            template = (
                'The Binding of "{bone}" names no bone of a humanoid, so the bone will sit at the feet of a '
                "player who holds or wears the model."
            )
            yield codes.UNUSUAL_BINDING(template, args={"bone": name}, bone=name)
        elif not attachment.slot and "parent" in bone and "binding" not in bone:
            template = (
                'The holder also has a bone named "{bone}", so this bone will follow that one and not its own parent.'
            )
            yield codes.FOLLOWS_HOLDER(template, args={"bone": name}, bone=name)
        elif attachment.slot and holder_bone in humanoid.PIVOTS:
            yield from _armor_findings(written, holder_bone, carried[name], attachment)


def _armor_findings(bone: Json, holder_bone: str, points: Floats, attachment: Attachment) -> Iterator[Finding]:
    name = bone["name"]
    slot_bones = humanoid.ARMOR_BONES.get(attachment.slot, ())
    if attachment.slot != SET and holder_bone not in map(str.lower, slot_bones):
        yield codes.OUTSIDE_SLOT(
            'The bone "{bone}" follows the wearer\'s "{holder}", but armour in the slot "{slot}" goes on {expected}.',
            args={"bone": name, "holder": holder_bone, "slot": attachment.slot, "expected": listed(slot_bones)},
            remedy="For a whole suit, set Slot to Set in the Pack panel. Otherwise, correct the Slot or the bone.",
            bone=name,
        )
    if holder_bone.endswith("leg") and np.ptp(points[:, 0]) > _WIDEST_LEG:
        yield codes.OUTSIDE_SLOT(
            'The cubes of "{bone}" span both legs, but all of them will swing with "{holder}".',
            args={"bone": name, "holder": holder_bone},
            remedy='Parent the cubes of each leg to a bone of its own, named "rightLeg" or "leftLeg".',
            bone=name,
        )

    holder_pivot = humanoid.PIVOTS[holder_bone]
    move = holder_pivot - (floats(bone["pivot"]) - attachment.shifts.get(name, 0))
    distance = lengths(points - holder_pivot).min()
    if "binding" not in bone and lengths(move) > _SMALLEST_VISIBLE_MOVE:
        template = (
            'The game moves the pivot of "{bone}" to the pivot of the wearer\'s bone, so its cubes will shift by '
            "{move} px."
        )
        yield codes.MOVED_ON_HOLDER(template, args={"bone": name, "move": rounded(move, 2)}, bone=name)
    elif distance > _FARTHEST_FROM_BONE:
        template = 'The cubes of "{bone}" will float {distance} px from the wearer\'s "{holder}", which they follow.'
        args = {"bone": name, "distance": f"{distance:.0f}", "holder": holder_bone}
        yield codes.MOVED_ON_HOLDER(template, args=args, bone=name)


def _shifts_of_all(bones: list[Json], root_shifts: dict[str, Floats]) -> dict[str, Floats]:
    """Return the shift of every bone that is moved, which is that of its root bone."""
    shifts: dict[str, Floats] = {}
    for bone in bones:
        shift = shifts.get(bone["parent"]) if "parent" in bone else root_shifts.get(bone["name"])
        if shift is not None and shift.any():
            shifts[bone["name"]] = shift
    return shifts


def _carried_points(model: Model, bones: list[Json]) -> dict[str, Floats]:
    """Return the vertices that move with each bone which hangs from the holder, with shape (vertices, 3)."""
    hooks = humanoid.hooks(bones, _PLAYER_BONES)
    hanging_ancestor: dict[str, str] = {}
    for bone in bones:
        name = bone["name"]
        hanging_ancestor[name] = name if name in hooks else hanging_ancestor[bone["parent"]]
    meshes: dict[str, list[Floats]] = {}
    for part in model.parts:
        if part.bone is not None:
            meshes.setdefault(hanging_ancestor[model.bones[part.bone].name], []).append(part.mesh.positions)
    return {name: minecraft_space.to_file(np.concatenate(positions)) for name, positions in meshes.items()}


def slot_named_in(name: str) -> str:
    """Return the slot that the name of a model, a bone or an object mentions, or an empty string."""
    return next((slot for slot, words in _SLOT_WORDS.items() if re.search(words, name.lower())), "")


def _guessed_slot(model_name: str, bones: list[Json], carried: dict[str, Floats]) -> str:
    """Return the slot that the armour's name suggests, or else the names of its bones, or else its height."""
    if slot := slot_named_in(model_name):
        return slot

    followed = {
        humanoid.bound_bone(bone.get("binding", "")) or bone["name"].lower()
        for bone in bones
        if bone["name"] in carried
    }
    heights = np.concatenate([points[:, 1] for points in carried.values()]) if carried else np.zeros(1)
    leg_slot = "boots" if heights.max() <= BOOT_HEIGHT else "leggings"
    if "belt" in followed:
        return "leggings"
    if followed & {"rightleg", "leftleg"}:
        return leg_slot
    if followed & {"body", "rightarm", "leftarm"}:
        return "chestplate"
    if "head" in followed or heights.mean() > _NECK_HEIGHT:
        return "helmet"
    return "chestplate" if heights.mean() > _WAIST_HEIGHT else leg_slot


def _nearest_bone(names: tuple[str, ...], points: Floats) -> str:
    """Return the humanoid's bone that is nearest to the points from left to right, as the bones of one slot differ."""
    return min(names, key=lambda name: abs(float(humanoid.PIVOTS[name.lower()][0] - points[:, 0].mean())))


def _shifted(bone: Json, shift: Floats) -> Json:
    """Return a bone with its pivot and all its contents moved."""

    def moved(points: Any) -> Any:
        return rounded(floats(points) + shift, DECIMALS)

    def with_moved(owner: Json, *keys: str) -> Json:
        return owner | {key: moved(owner[key]) for key in keys if key in owner}

    bone = with_moved(bone, "pivot")
    if "cubes" in bone:
        bone["cubes"] = [with_moved(cube, "origin", "pivot") for cube in bone["cubes"]]
    if "poly_mesh" in bone:
        bone["poly_mesh"] = with_moved(bone["poly_mesh"], "positions")
    if "locators" in bone:
        bone["locators"] = {
            name: with_moved(locator, "offset") if isinstance(locator, dict) else moved(locator)
            for name, locator in bone["locators"].items()
        }
    return bone


def _without_shift(channel: Any, shift: Floats) -> Any:
    """Return a position channel, or a part of one, with the shift taken off every `this` in its Molang."""
    if isinstance(channel, Table):
        return channel
    if isinstance(channel, dict):
        return {key: value if key == "lerp_mode" else _without_shift(value, shift) for key, value in channel.items()}
    components = channel if isinstance(channel, list) else [channel]
    if len(components) == 1:
        components = components * 3
    return [
        _THIS.sub(f"(this - {amount:g})", component) if amount and isinstance(component, str) else component
        for component, amount in zip(components, shift.tolist(), strict=True)
    ]
