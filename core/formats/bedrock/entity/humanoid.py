"""The humanoid that holds and wears things, and where the game hangs an attachable on it.

All points are in pixels, along the axes of a geometry file.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ....cubes import minecraft_space
from ....files.json_read import Json
from ....linalg.arrays import Floats, affine, floats
from ....molang.evaluator import Scope
from ....molang.parser import MolangError, parse

Vector = tuple[float, float, float]

BOUND_POINT = floats([0, 24, 0])
"""The point of an attachable that the game puts on the holder's pivot, when the attachable's root bone is bound."""
BY_SLOT = "q.item_slot_to_bone_name(c.item_slot)"
"""The binding that puts an item into whichever hand holds it."""
HANDS = {"main_hand": "rightItem", "off_hand": "leftItem"}
"""The bone that holds an item, by the item's slot."""
ARMOR_BONES = {
    "helmet": ("head",),
    "chestplate": ("body", "rightArm", "leftArm"),
    "leggings": ("belt", "rightLeg", "leftLeg"),
    "boots": ("rightLeg", "leftLeg"),
}
"""The bones that each piece of armour covers."""
OUTER_BONES = {
    "head": "hat",
    "body": "jacket",
    "rightArm": "rightSleeve",
    "leftArm": "leftSleeve",
    "rightLeg": "rightPants",
    "leftLeg": "leftPants",
}
"""The name of the outer layer of a player's skin, by the bone that it covers."""
OUTER_LAYER = {
    "head": ((32, 0), 0.5),
    "body": ((16, 32), 0.25),
    "rightArm": ((40, 32), 0.25),
    "leftArm": ((48, 48), 0.25),
    "rightLeg": ((0, 32), 0.25),
    "leftLeg": ((0, 48), 0.25),
}
"""The second cube of each bone: the texel where its box UV starts, and its inflate in pixels."""
SKIN_SIZE = (64, 64)
EYE = floats([0, 27.41, 0])
"""Where the player's eye is in first person. It looks along +Z, at the back of a player that is not scaled."""
EYE_DEGREES = 70.25
"""How much the eye sees from top to bottom."""
FIRST_PERSON_ARM = {"position": (13.5, -10, 12), "rotation": (95, -45, 115)}
"""What the game adds to the right arm in first person. The left one stays where it is."""
FIRST_PERSON_ITEM = (0, 0, -1)
"""What it adds to the position of both item bones."""


def pivots(slim: bool = False) -> dict[str, tuple[str | None, Vector]]:
    """Return the parent and the pivot of each of the humanoid's bones, by its name. Parents come first."""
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


def player_pivots(slim: bool = False) -> dict[str, tuple[str | None, Vector]]:
    """Return the same as `pivots` in the hierarchy of Mojang's player, which has a bone for each outer layer."""
    plain = pivots(slim)
    parents = {"waist": "root", "head": "body", "rightArm": "body", "leftArm": "body"}
    parents |= {"rightLeg": "root", "leftLeg": "root"}
    bones: dict[str, tuple[str | None, Vector]] = {"root": (None, (0, 0, 0))}
    bones |= {name: (parents.get(name, parent), pivot) for name, (parent, pivot) in plain.items()}
    bones |= {outer: (inner, plain[inner][1]) for inner, outer in OUTER_BONES.items()}
    return bones | {"cape": ("body", (0, 24, 3))}


def limbs(slim: bool = False) -> dict[str, tuple[Vector, Vector, tuple[int, int]]]:
    """Return the origin, the size and the corner of the box UV of each of the humanoid's cubes, by its bone."""
    arm_width = 3 if slim else 4
    wrist_height = 11.5 if slim else 12
    return {
        "head": ((-4, 24, -4), (8, 8, 8), (0, 0)),
        "body": ((-4, 12, -2), (8, 12, 4), (16, 16)),
        "rightArm": ((-4 - arm_width, wrist_height, -2), (arm_width, 12, 4), (40, 16)),
        "leftArm": ((4, wrist_height, -2), (arm_width, 12, 4), (32, 48)),
        "rightLeg": ((-3.9, 0, -2), (4, 12, 4), (0, 16)),
        "leftLeg": ((-0.1, 0, -2), (4, 12, 4), (16, 48)),
    }


PIVOTS = {name.lower(): floats(pivot) for name, (_, pivot) in pivots().items()}
"""The pivot of each bone of the humanoid with wide arms, by the bone's name in lower case."""


def hand_before_the_eye(hand: str) -> Floats:
    """Return the matrix of the item bone in first person, relative to the eye, in Blender's axes and in blocks."""
    item = HANDS[hand].lower()
    shoulder = PIVOTS[item.replace("item", "arm")]
    to_item = minecraft_space.to_blender(PIVOTS[item] - shoulder + FIRST_PERSON_ITEM)
    turn: Floats = np.eye(3)
    if hand == "main_hand":
        turn = minecraft_space.to_matrix(floats(FIRST_PERSON_ARM["rotation"]))
        shoulder = shoulder + FIRST_PERSON_ARM["position"]
    return affine(turn, minecraft_space.to_blender(shoulder - EYE) + turn @ to_item)


@dataclass(frozen=True, eq=False)
class Hook:
    """The place on the holder that a bone of an attachable hangs from, in place of its parent."""

    holder_bone: str | None
    """The name of the holder's bone in lower case, or None for the holder's origin."""
    offset: Floats
    """What the game adds to the position of the hanging bone."""


def hooks(bones: Sequence[Json], holder_bones: Collection[str], hand: str = "main_hand") -> dict[str, Hook]:
    """Return where each bone of an attachable hangs on the holder, by its name, unless it follows its parent.

    A bone hangs from the holder's bone that its binding names, or else from the one that has its own name. Any other
    root bone hangs from the holder's origin. `holder_bones` has the names of the holder's bones in lower case.
    """
    pivot_of = {bone["name"]: floats(bone["pivot"]) for bone in bones}
    found = {}
    for bone in bones:
        name, parent = bone["name"], bone.get("parent")
        bound = bound_bone(bone.get("binding", ""), hand)
        if bound in holder_bones:
            found[name] = Hook(bound, np.zeros(3) if parent else -BOUND_POINT)
        elif name.lower() in holder_bones:
            found[name] = Hook(name.lower(), pivot_of.get(parent, np.zeros(3)) - pivot_of[name])
        elif not parent:
            found[name] = Hook(None, np.zeros(3))
    return found


def bound_bone(binding: str, hand: str = "main_hand") -> str:
    """Return the lower-case name that a binding's Molang gives for an item in this hand, or "" if it gives none.

    `hand` may also be "head", which is the one slot of armour that the game finds a bone for.
    """
    if not binding:
        return ""
    scope = Scope({"context.item_slot": hand, "query.item_slot_to_bone_name": HANDS.get(hand, hand)})
    try:
        return scope.text(parse(binding)).lower()
    except MolangError:
        return ""
