"""The humanoid that holds and wears things, and where the game hangs an attachable on it. In a file's terms."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ....files.json_read import Json
from ....linalg.arrays import Floats, floats
from ....molang.evaluator import Scope
from ....molang.parser import MolangError, parse

Vector = tuple[float, float, float]

BOUND_POINT = floats([0, 24, 0])
"""The point of an attachable that a bound root puts on the holder's pivot."""
BY_SLOT = "q.item_slot_to_bone_name(c.item_slot)"
HANDS = {"main_hand": "rightItem", "off_hand": "leftItem"}
ARMOR_BONES = {
    "helmet": ("head",),
    "chestplate": ("body", "rightArm", "leftArm"),
    "leggings": ("belt", "rightLeg", "leftLeg"),
    "boots": ("rightLeg", "leftLeg"),
}
SKIN_SIZE = (64, 64)


def pivots(slim: bool = False) -> dict[str, tuple[str | None, Vector]]:
    """Each bone's parent and pivot."""
    shoulder = 21.5 if slim else 22
    bones: dict[str, tuple[str | None, Vector]] = {
        "waist": (None, (0, 12, 0)),
        "body": ("waist", (0, 24, 0)),
        "belt": ("body", (0, 12, 0)),
        "head": ("waist", (0, 24, 0)),
    }
    for side, sign in (("right", -1), ("left", 1)):
        bones[f"{side}Arm"] = ("waist", (5 * sign, shoulder, 0))
        bones[f"{side}Item"] = (f"{side}Arm", (6 * sign, shoulder - 7, 1))
        bones[f"{side}Leg"] = ("waist", (1.9 * sign, 12, 0))
    return bones


def limbs(slim: bool = False) -> dict[str, tuple[Vector, Vector, tuple[int, int]]]:
    """Each bone's cube: its origin, its size, and where its skin starts."""
    arm, wrist = (3, 11.5) if slim else (4, 12)
    return {
        "head": ((-4, 24, -4), (8, 8, 8), (0, 0)),
        "body": ((-4, 12, -2), (8, 12, 4), (16, 16)),
        "rightArm": ((-4 - arm, wrist, -2), (arm, 12, 4), (40, 16)),
        "leftArm": ((4, wrist, -2), (arm, 12, 4), (32, 48)),
        "rightLeg": ((-3.9, 0, -2), (4, 12, 4), (0, 16)),
        "leftLeg": ((-0.1, 0, -2), (4, 12, 4), (16, 48)),
    }


PIVOTS = {name.lower(): floats(pivot) for name, (_, pivot) in pivots().items()}


@dataclass(frozen=True, eq=False)
class Hook:
    """A bone hangs from `holder` in place of its parent, moved by `offset`. None is the holder's origin."""

    holder: str | None
    """In lower case."""
    offset: Floats


def hooks(bones: Sequence[Json], holder_bones: Collection[str], hand: str = "main_hand") -> dict[str, Hook]:
    """For the bones that do not follow their parent: by binding, else by name, else a root on the holder's origin."""
    pivot_of = {bone["name"]: floats(bone["pivot"]) for bone in bones}
    found = {}
    for bone in bones:
        name, parent = bone["name"], bone.get("parent")
        if (bound := bound_bone(bone.get("binding", ""), hand)) in holder_bones:
            found[name] = Hook(bound, np.zeros(3) if parent else -BOUND_POINT)
        elif name.lower() in holder_bones:
            found[name] = Hook(name.lower(), pivot_of.get(parent, np.zeros(3)) - pivot_of[name])
        elif not parent:
            found[name] = Hook(None, np.zeros(3))
    return found


def bound_bone(binding: str, hand: str = "main_hand") -> str:
    """What a binding gives for an item in that hand, in lower case. Empty if it gives no name."""
    scope = Scope({"context.item_slot": hand, "query.item_slot_to_bone_name": HANDS[hand]})
    try:
        return scope.text(parse(binding)).lower() if binding else ""
    except MolangError:
        return ""
