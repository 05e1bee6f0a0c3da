"""Works out from an entity's bones and settings whether the things that it holds and wears will show."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from ....report.templates import listed
from .humanoid import ARMOR_BONES

BONES = ("head", "body", "belt", "rightArm", "rightItem", "leftArm", "leftItem", "rightLeg", "leftLeg")
"""The bones that an entity needs to show all equipment."""
LOCATORS = ("lead", "lead_hold")
"""The locators that say where a lead is tied to the entity, and where the entity holds one."""


class Shows(StrEnum):
    """How much of the equipment in one slot the game draws."""

    YES = "yes"
    PARTLY = "partly"
    NO = "no"


@dataclass(frozen=True)
class Row:
    """One row of the table in the Equipment panel."""

    slot: str
    shows: Shows
    why: str = ""
    """Whole sentences that say what keeps the equipment from showing."""


@dataclass(frozen=True)
class Wearer:
    """The names of an entity's bones and locators, and its settings for equipment."""

    bones: Collection[str]
    locators: Collection[str]
    enable_attachables: bool = True
    hide_armor: bool = False

    def missing_bones(self, names: Collection[str] = BONES) -> list[str]:
        """Return those of the `names` that no bone has. As in the game, letter case does not count."""
        return [name for name in names if name.lower() not in map(str.lower, self.bones)]

    def missing_locators(self) -> list[str]:
        """Return the names of the locators for a lead that the entity lacks."""
        return [name for name in LOCATORS if name not in map(str.lower, self.locators)]

    def table(self) -> list[Row]:
        """Return a row for the main hand, the off hand, each piece of armour and the lead, in that order."""
        return [
            self._hand("Main hand", "rightItem", ("rightArm", "rightItem")),
            self._hand("Off hand", "leftItem", ("leftArm", "leftItem", "rightItem")),
            *map(self._armor, ARMOR_BONES),
            self._lead(),
        ]

    def _hand(self, slot: str, item_bone: str, needed: tuple[str, ...]) -> Row:
        """Return the row of a hand. Ordinary items need all the bones `needed`, and attachables only `item_bone`."""
        missing = self.missing_bones(needed)
        reasons = []
        if missing:
            reasons.append(f"There is no bone {listed(missing)}.")
            if "rightItem" in missing and item_bone != "rightItem":
                reasons.append('The off hand needs "rightItem" too.')
            if not self.enable_attachables or item_bone in missing:
                return Row(slot, Shows.NO, " ".join(reasons))
            reasons.append("Only items with their own model show.")
        else:
            if self.missing_bones(["head"]):
                reasons.append('With no bone "head", ordinary items vanish while anything is worn on the head.')
            if not self.enable_attachables:
                reasons.append("Attachables are off, so items with their own model do not show.")
        return Row(slot, Shows.PARTLY if reasons else Shows.YES, " ".join(reasons))

    def _armor(self, slot: str) -> Row:
        label = slot.title()
        missing = self.missing_bones(ARMOR_BONES[slot])
        reasons = []
        if not self.enable_attachables:
            reasons.append("Attachables are off.")
        elif self.hide_armor:
            reasons.append("Hide Armour is on.")
        is_switched_off = bool(reasons)
        if missing:
            reasons.append(f"There is no bone {listed(missing)}.")

        if not reasons:
            return Row(label, Shows.YES)
        if slot == "helmet" and not missing:
            # A pumpkin is drawn as a block on the head, and not as an attachable.
            return Row(label, Shows.PARTLY, " ".join([*reasons, "Only pumpkins show."]))
        shows_nothing = is_switched_off or len(missing) == len(ARMOR_BONES[slot])
        return Row(label, Shows.NO if shows_nothing else Shows.PARTLY, " ".join(reasons))

    def _lead(self) -> Row:
        if missing := self.missing_locators():
            return Row("Lead", Shows.PARTLY, f"With no locator {listed(missing)}, the game picks the place.")
        return Row("Lead", Shows.YES)
