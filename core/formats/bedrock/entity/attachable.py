"""Binds a held item's or armour's roots to the holder, and moves them so that they land where they were modelled."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ....cubes import minecraft_space
from ....cubes.orientation import DECIMALS
from ....files.json_read import Json
from ....linalg.arrays import Floats, floats, lengths, rounded
from ....model.model import Model
from ....molang.lint import fault_of
from ....report import codes
from ....report.findings import Finding
from ....report.templates import listed
from . import humanoid

_PLAIN_NAME = re.compile(r"(?!(q|query|v|variable|t|temp|c|context|math)\.)[^\W\d][\w .-]*", re.IGNORECASE)
_THIS = re.compile(r"(?<![\w.])this\b", re.IGNORECASE)
_OTHER_PLAYER_BONES = {"hat", "jacket", "cape", "leftsleeve", "rightsleeve", "leftpants", "rightpants"}
_SLOT_WORDS = {"helmet": "helm", "chestplate": "chest", "leggings": "legging|trouser|pants", "boots": "boot|shoe"}
_BOOT_HEIGHT = 8
_WIDEST_LEG = 7.5
_FARTHEST = 20


def as_molang(binding: str) -> str:
    """A bone's name is no Molang until it is in single quotes."""
    name = binding.strip('"“”')
    return f"'{name}'" if _PLAIN_NAME.fullmatch(name) else binding


def binding_findings(model: Model, is_armor: bool) -> Iterator[Finding]:
    for bone in (bone for bone in model.bones if bone.binding):
        if fault := fault_of(as_molang(bone.binding)):
            yield codes.BAD_MOLANG(f'The binding of bone "{bone.name}" cannot be used: {fault}.', bone=bone.name)
        elif is_armor and "item_slot" in bone.binding.lower():
            message = f'Bone "{bone.name}" of armour binds by item slot, and the game knows none for legs and feet.'
            yield codes.SLOT_ON_ARMOR(message, bone=bone.name)


@dataclass(frozen=True)
class Attachment:
    """What is added to a model, by bone name. Shifts are in the file's units."""

    bindings: dict[str, str] = field(default_factory=dict)
    shifts: dict[str, Floats] = field(default_factory=dict)
    roots: frozenset[str] = frozenset()
    slot: str = ""

    def applied(self, bones: list[Json]) -> list[Json]:
        bound = (
            bone | {"binding": self.bindings[bone["name"]]} if bone["name"] in self.bindings else bone for bone in bones
        )
        return [_shifted(bone, self.shifts[bone["name"]]) if bone["name"] in self.shifts else bone for bone in bound]

    def applied_to_clip(self, clip: Json) -> Json:
        """Keys are offsets and stay. But in a root's position, Molang's `this` starts at the pivot, which has moved."""
        bones = {
            name: bone | {"position": _without_shift(bone["position"], self.shifts[name])}
            for name, bone in clip.get("bones", {}).items()
            if name in self.roots and name in self.shifts and "this" in str(bone.get("position")).lower()
        }
        return clip | {"bones": clip["bones"] | bones} if bones else clip


def attach(model: Model, outline: list[Json], kind: str, slot: str = "auto") -> Attachment:
    """`kind` is "item", whose origin is the grip, or "armor", which is modelled where it is worn."""
    bones = with_bindings(model, outline)
    root_of: dict[str, str] = {}
    for bone in bones:
        root_of[bone["name"]] = root_of[bone["parent"]] if "parent" in bone else bone["name"]
    carried = _carried_points(model, bones)
    slot = "" if kind == "item" else slot if slot != "auto" else _guessed_slot(model.name, bones, carried)

    bindings: dict[str, str] = {}
    shifts = {}
    for bone in (bone for bone in bones if "parent" not in bone):
        name, binding = bone["name"], bone.get("binding", "")
        if kind == "item":
            binding = binding or humanoid.BY_SLOT
        elif not binding and name.lower() not in humanoid.PIVOTS and name in carried:
            binding = f"'{_nearest(humanoid.ARMOR_BONES[slot], carried[name])}'"
        bindings[name] = binding
        if kind == "item" or (target := humanoid.bound_bone(binding)) in humanoid.PIVOTS:
            shifts[name] = humanoid.BOUND_POINT - (0 if kind == "item" else humanoid.PIVOTS[target])
    return Attachment(
        {name: binding for name, binding in bindings.items() if binding},
        {name: shifts[root] for name, root in root_of.items() if root in shifts and shifts[root].any()},
        frozenset(bindings),
        slot,
    )


def as_modelled(model: Model, outline: list[Json], kind: str, slot: str) -> Attachment:
    return replace(attach(model, outline, kind, slot), bindings={}, shifts={})


def with_bindings(model: Model, outline: list[Json]) -> list[Json]:
    bindings = {bone.name: {"binding": as_molang(bone.binding)} for bone in model.bones if bone.binding}
    return [bone | bindings.get(bone["name"], {}) for bone in outline]


def findings(model: Model, outline: list[Json], attachment: Attachment) -> Iterator[Finding]:
    bones = with_bindings(model, outline)
    carried, written = _carried_points(model, bones), attachment.applied(bones)
    hooks = humanoid.hooks(written, {*humanoid.PIVOTS, *_OTHER_PLAYER_BONES})
    for bone, as_written in zip(bones, written, strict=True):
        name, hook = bone["name"], hooks.get(bone["name"])
        if hook is None or name not in carried:
            continue
        if hook.holder is None and "binding" in as_written:
            message = f'The binding of "{name}" gives no bone of a humanoid, so it sits at the feet of such a holder.'
            yield codes.UNUSUAL_BINDING(message, bone=name)
        elif not attachment.slot and "parent" in bone and "binding" not in bone:
            message = (
                f'The holder also has a bone named "{name}", so the game hangs this one there, not from its parent.'
            )
            yield codes.FOLLOWS_HOLDER(message, bone=name)
        elif attachment.slot and hook.holder in humanoid.PIVOTS:
            yield from _armor_findings(as_written, hook.holder, carried[name], attachment)


def _armor_findings(bone: Json, target: str, points: Floats, attachment: Attachment) -> Iterator[Finding]:
    name, wanted = bone["name"], humanoid.ARMOR_BONES[attachment.slot]
    if target not in map(str.lower, wanted):
        message = f'"{name}" follows the holder\'s "{target}", and a {attachment.slot} goes on {listed(wanted)}.'
        yield codes.OUTSIDE_SLOT(message, bone=name)
    if target.endswith("leg") and np.ptp(points[:, 0]) > _WIDEST_LEG:
        yield codes.OUTSIDE_SLOT(f'The cubes of "{name}" span both legs, and all follow "{target}".', bone=name)
    pivot = floats(bone["pivot"]) - attachment.shifts.get(name, 0)
    if "binding" not in bone and lengths(offset := humanoid.PIVOTS[target] - pivot) > 0.25:
        message = f'The game puts the pivot of "{name}" on the holder\'s, which moves it by {rounded(offset, 2)} px.'
        yield codes.MOVED_ON_HOLDER(message, bone=name)
    elif (distance := lengths(points - humanoid.PIVOTS[target]).min()) > _FARTHEST:
        message = f'The cubes of "{name}" are {distance:.0f} px from the holder\'s "{target}", which they follow.'
        yield codes.MOVED_ON_HOLDER(message, bone=name)


def _carried_points(model: Model, bones: list[Json]) -> dict[str, Floats]:
    """By each bone that hangs from the holder, the vertices that move with it."""
    hooked, top_of = humanoid.hooks(bones, {*humanoid.PIVOTS, *_OTHER_PLAYER_BONES}), dict[str, str]()
    for bone in bones:
        top_of[bone["name"]] = bone["name"] if bone["name"] in hooked else top_of[bone["parent"]]
    clouds: dict[str, list[Floats]] = {}
    for part in model.parts:
        if part.bone is not None:
            clouds.setdefault(top_of[model.bones[part.bone].name], []).append(part.mesh.positions)
    return {name: minecraft_space.to_file(np.concatenate(each)) for name, each in clouds.items()}


def _guessed_slot(name: str, bones: list[Json], carried: dict[str, Floats]) -> str:
    if by_name := next((slot for slot, words in _SLOT_WORDS.items() if re.search(words, name.lower())), None):
        return by_name
    named = {
        humanoid.bound_bone(bone.get("binding", "")) or bone["name"].lower()
        for bone in bones
        if bone["name"] in carried
    }
    heights = np.concatenate([[0.0] * (not carried), *(points[:, 1] for points in carried.values())])
    by_height = "boots" if heights.max() <= _BOOT_HEIGHT else "leggings"
    if named & {"rightleg", "leftleg", "belt"}:
        return "leggings" if "belt" in named else by_height
    if named & {"body", "rightarm", "leftarm"}:
        return "chestplate"
    return "helmet" if "head" in named or heights.mean() > 24 else "chestplate" if heights.mean() > 12 else by_height


def _nearest(names: tuple[str, ...], points: Floats) -> str:
    """From left to right, which is how the bones of one slot differ."""
    return min(names, key=lambda name: abs(float(humanoid.PIVOTS[name.lower()][0] - points[:, 0].mean())))


def _shifted(bone: Json, shift: Floats) -> Json:
    def moved(owner: Json, *keys: str) -> Json:
        return owner | {key: rounded(floats(owner[key]) + shift, DECIMALS) for key in keys if key in owner}

    bone = moved(bone, "pivot")
    if "cubes" in bone:
        bone["cubes"] = [moved(cube, "origin", "pivot") for cube in bone["cubes"]]
    if "poly_mesh" in bone:
        bone["poly_mesh"] = moved(bone["poly_mesh"], "positions")
    if "locators" in bone:
        bone["locators"] = {
            name: moved(each, "offset") if isinstance(each, dict) else rounded(floats(each) + shift, DECIMALS)
            for name, each in bone["locators"].items()
        }
    return bone


def _without_shift(channel: Any, shift: Floats) -> Any:
    if isinstance(channel, dict):
        return {key: each if key == "lerp_mode" else _without_shift(each, shift) for key, each in channel.items()}
    parts = channel if isinstance(channel, list) else [channel]
    return [
        _THIS.sub(f"(this - {amount:g})", part) if amount and isinstance(part, str) else part
        for part, amount in zip(parts * (3 // len(parts)), shift.tolist(), strict=True)
    ]
