"""Tells from the names of a weapon and its clips what belongs where in a move set."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ....model.clip_roles import Role, role_mentioned_in, words_of
from ..choices import WEAPON_CATEGORIES

_WORDS = {
    "dash": {"dash", "lunge", "charge"},
    "air": {"air", "aerial", "airslash", "hop", "leap"},
    "block": {"block", "blocking", "guard"},
    "idle": {"hold", "holding", "stance"},
}
_COMBO_WORDS = {"combo", "auto", "cut", "swing", "thrust", "poke"}
_REACTIONS = {"hit", "parry", "break", "crouch", "sneak"}
"""With one of these words, a clip is no plain living motion, as "guard_hit" is not."""
_SLOT_OF_ROLE = {Role.IDLE: "idle", Role.WALK: "walk", Role.RUN: "run"}
_OTHER_NAMES = {"katana": "uchigatana", "knife": "dagger", "claymore": "greatsword", "lance": "spear", "hammer": "axe"}
TWO_HANDED = ("greatsword", "uchigatana", "tachi", "longsword")


@dataclass
class Guess:
    """The names of the clips of a move set."""

    combo: list[str] = field(default_factory=list)
    slots: dict[str, str] = field(default_factory=dict)
    """The clip for "dash", "air" and each living motion that has one."""


def guessed_clips(names: Iterable[str]) -> Guess:
    """Return where each clip belongs. The combo is in the order of its numbers, and a slot gets the shortest name."""
    guess = Guess()
    for name in sorted(names, key=lambda name: (len(words_of(name)), _in_counting_order(name))):
        words = {word.rstrip("0123456789") for word in words_of(name)}
        strikes = bool(words & _COMBO_WORDS) or any(role_mentioned_in(word) is Role.ATTACK for word in words)
        slot = next((slot for slot, own in _WORDS.items() if words & own), "")
        if strikes and not slot:
            slot = "dash" if words & {"run", "sprint"} else "air" if "jump" in words else "combo"
        slot = slot or _SLOT_OF_ROLE.get(role_mentioned_in(name) or Role.LAYER, "")
        if slot == "combo":
            guess.combo.append(name)
        elif slot in ("dash", "air") or (slot and not words & _REACTIONS):
            guess.slots.setdefault(slot, name)
    guess.combo.sort(key=_in_counting_order)
    return guess


def guessed_category(names: Iterable[str]) -> str:
    """Return the category that the first telling one of these names mentions, or else "sword"."""
    words = (_OTHER_NAMES.get(word, word) for name in names for word in reversed(words_of(name)))
    return next((word for word in words if word in WEAPON_CATEGORIES), WEAPON_CATEGORIES[0])


def _in_counting_order(name: str) -> tuple[list[int], str]:
    return [int(number) for number in re.findall(r"\d{1,9}", name)], name.lower()
