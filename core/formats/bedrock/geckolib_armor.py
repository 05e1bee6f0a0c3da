"""Hangs armour on the eight bones that GeckoLib's armour renderer draws, and moves with the wearer."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from ...files.json_read import Json
from ...linalg.arrays import rounded
from ...model.model import Model
from ...report import codes
from ...report.findings import Finding
from ...report.templates import listed
from .entity import attachable, humanoid
from .entity.attachable import Attachment

ARMOR_BONES = {
    "armorHead": "head",
    "armorBody": "body",
    "armorRightArm": "rightarm",
    "armorLeftArm": "leftarm",
    "armorRightLeg": "rightleg",
    "armorLeftLeg": "leftleg",
    "armorRightBoot": "rightleg",
    "armorLeftBoot": "leftleg",
}
"""The lower-case name of the wearer's bone that each of them follows."""
_PIVOT_DECIMALS = 4


@dataclass(frozen=True)
class ArmorBones(Attachment):
    """Gives some bones one of `ARMOR_BONES` as a new parent. Nothing is renamed or moved, so clips need no change."""

    parents: dict[str, str] = field(default_factory=dict)
    """The armour bone above each of those bones, by the bone's name."""

    def applied(self, bones: list[Json]) -> list[Json]:
        """Return the bones of a geometry with the armour bones among them."""
        parent_of = {bone["name"]: bone.get("parent") for bone in bones}
        changed: dict[str, Json] = {}
        for bone in bones:
            armor_bone = self.parents.get(bone["name"])
            if armor_bone is None:
                changed[bone["name"]] = bone
                continue
            if armor_bone not in changed:
                # Each follows the wearer by itself, so none may hang from another.
                topmost = [name for name in lineage(bone["name"], parent_of) if name in self.parents][-1]
                changed[armor_bone] = _armor_bone(armor_bone, parent_of[topmost])
            changed[bone["name"]] = {"name": bone["name"], "parent": armor_bone} | bone | {"parent": armor_bone}
        return list(changed.values())


def _armor_bone(name: str, parent: str | None) -> Json:
    pivot = rounded(humanoid.PIVOTS[ARMOR_BONES[name]], _PIVOT_DECIMALS)
    if parent is None:
        return {"name": name, "pivot": pivot}
    return {"name": name, "parent": parent, "pivot": pivot}


def lineage(name: str, parent_of: Mapping[str, str | None]) -> list[str]:
    """Return the name of a bone, followed by those of its ancestors up to the root."""
    names = [name]
    while (parent := parent_of.get(names[-1])) is not None and parent not in names:
        names.append(parent)
    return names


def attach(model: Model, outline: list[Json], slot: str) -> ArmorBones:
    """Return the armour bones that a model needs. `slot` is its Slot setting, and `outline` has its bones.

    Each bone follows the same part of the wearer as in Bedrock. A model that has armour bones already is left as it is.
    """
    if any(bone["name"].lower() in map(str.lower, ARMOR_BONES) for bone in outline):
        return ArmorBones()
    as_in_bedrock = attachable.attach(model, outline, "armor", slot)
    bones = attachable.with_bindings(model, outline)
    bindings = {bone["name"]: bone.get("binding", "") for bone in bones} | as_in_bedrock.bindings
    unused = "Leg" if as_in_bedrock.slot == "boots" else "Boot"
    by_wearers_bone = {followed: name for name, followed in ARMOR_BONES.items() if not name.endswith(unused)}
    parent_of = {bone["name"]: bone.get("parent") for bone in outline}
    turned = {bone["name"] for bone in outline if any(bone.get("rotation", ()))}

    parents = {}
    for name, binding in bindings.items():
        followed = humanoid.bound_bone(binding) or name.lower()
        # A bone would lose the rest rotations of its ancestors, and its cubes would move.
        if followed in by_wearers_bone and turned.isdisjoint(lineage(name, parent_of)[1:]):
            parents[name] = by_wearers_bone[followed]
    return ArmorBones(slot=as_in_bedrock.slot, parents=parents)


def undrawn_bones(parent_of: Mapping[str, str | None], with_cubes: Collection[str]) -> list[str]:
    """Return those of the bones `with_cubes` that are no armour bone, and hang from none."""
    return [name for name in with_cubes if ARMOR_BONES.keys().isdisjoint(lineage(name, parent_of))]


def undrawn_findings(model: Model, outline: list[Json]) -> Iterator[Finding]:
    """Yield a warning for each bone whose cubes will not be worn. `outline` has the armour bones already."""
    parent_of = {bone["name"]: bone.get("parent") for bone in outline}
    with_cubes = dict.fromkeys(model.bones[part.bone].name for part in model.parts if part.bone is not None)
    for name in undrawn_bones(parent_of, with_cubes):
        template = 'The cubes of "{bone}" will not follow the wearer, because GeckoLib wears only the bones {bones}.'
        yield codes.NOT_WORN(template, args={"bone": name, "bones": listed(ARMOR_BONES)}, bone=name)
