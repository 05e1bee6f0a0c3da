"""Whether what an entity holds and wears will show, going by its bones and settings."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from ....report.templates import listed
from .humanoid import ARMOR_BONES

BONES = ("head", "body", "belt", "rightArm", "rightItem", "leftArm", "leftItem", "rightLeg", "leftLeg")
LOCATORS = ("lead", "lead_hold")
_HANDS = {"Main hand": ("rightArm", "rightItem"), "Off hand": ("leftArm", "leftItem", "rightItem")}


class Shows(StrEnum):
    YES = "yes"
    PARTLY = "partly"
    NO = "no"


@dataclass(frozen=True)
class Row:
    slot: str
    shows: Shows
    why: str = ""


@dataclass(frozen=True)
class Wearer:
    bones: Collection[str]
    locators: Collection[str]
    enable_attachables: bool = True
    hide_armor: bool = False

    def missing_bones(self, names: Collection[str] = BONES) -> list[str]:
        return [name for name in names if name.lower() not in map(str.lower, self.bones)]

    def missing_locators(self) -> list[str]:
        return [name for name in LOCATORS if name not in map(str.lower, self.locators)]

    def table(self) -> list[Row]:
        return [*map(self._hand, _HANDS), *map(self._armor, ARMOR_BONES), self._lead()]

    def _hand(self, slot: str) -> Row:
        """Ordinary items go by the bones alone. An item with its own model needs only the bone that it binds to."""
        if missing := self.missing_bones(_HANDS[slot]):
            why = f"There is no bone {listed(missing)}"
            if slot == "Off hand" and "rightItem" in missing:
                why += '; the off hand needs "rightItem" too'
            if self.enable_attachables and _HANDS[slot][1] not in missing:
                return Row(slot, Shows.PARTLY, f"{why}, so only items with their own model show.")
            return Row(slot, Shows.NO, f"{why}.")
        faults = ['With no "head", ordinary items vanish while anything is worn on the head.'] * len(
            self.missing_bones(["head"])
        ) + ["Attachables are off, so items with their own model do not show."] * (not self.enable_attachables)
        return Row(slot, Shows.PARTLY if faults else Shows.YES, " ".join(faults))

    def _armor(self, slot: str) -> Row:
        missing, label = self.missing_bones(ARMOR_BONES[slot]), slot.title()
        lack = f"There is no bone {listed(missing)}." if missing else ""
        if self.enable_attachables and not self.hide_armor:
            shows = Shows.NO if len(missing) == len(ARMOR_BONES[slot]) else Shows.PARTLY if missing else Shows.YES
            return Row(label, shows, lack)
        why = "Hide Armour is on" if self.enable_attachables else "Attachables are off"
        if slot == "helmet" and not missing:
            return Row(label, Shows.PARTLY, f"{why}, so only pumpkins show.")
        return Row(label, Shows.NO, f"{why}. {lack}".rstrip())

    def _lead(self) -> Row:
        if missing := self.missing_locators():
            return Row("Lead", Shows.PARTLY, f"With no locator {listed(missing)}, the game picks the place.")
        return Row("Lead", Shows.YES)
