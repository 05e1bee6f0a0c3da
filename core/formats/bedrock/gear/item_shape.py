"""Tells from a held item's name and shape what kind of thing it is, and which way it was modelled.

Points are in Blender's axes and in blocks, and the origin is the grip.
"""

import numpy as np

from ....linalg.arrays import Floats, floats
from ....model.clip_roles import words_of

_WORDS = {
    "SHIELD": ("shield", "buckler"),
    "BOW": ("bow", "longbow", "shortbow"),
    "TOOL": (
        "axe",
        "hatchet",
        "pickaxe",
        "pick",
        "hammer",
        "mallet",
        "mace",
        "club",
        "shovel",
        "spade",
        "hoe",
        "scythe",
    ),
    "SWORD": ("sword", "blade", "katana", "sabre", "saber", "rapier", "dagger", "knife", "spear", "staff", "wand"),
    "BLOCK": ("block", "crate"),
}
_ENDINGS = ("sword", "axe", "hammer", "shield")
"""These also count at the end of a longer word, such as "greatsword"."""
_LONG = 2.0
"""A thing is long if it measures this many times more one way than any other."""
_BLOCK_SIZE = 0.75
_LOPSIDED = 1 / 64
"""A thing is taken to be as long on both sides of its grip if they differ by less than this."""
_X, _Y, _Z = np.eye(3)
_USUAL_FRONTS = (-_Y, -_Z, _X)
_USUAL_TIPS = (_Z, -_Y, _X)


def guessed_preset(name: str, points: Floats) -> str:
    """Return the hold preset that the item's name suggests, or else its proportions."""
    words = [word.rstrip("0123456789") for word in reversed(words_of(name))]
    for word in words:
        for preset, known in _WORDS.items():
            if word in known or any(word.endswith(ending) and ending in known for ending in _ENDINGS):
                return preset
    if not len(points):
        return "PLAIN"
    shortest, middle, longest = np.sort(np.ptp(points, axis=0))
    if longest >= _LONG * middle:
        return "SWORD"
    return "BLOCK" if shortest >= _BLOCK_SIZE and longest <= shortest * 1.1 else "PLAIN"


def to_upright(preset: str, points: Floats) -> Floats:
    """Return the rotation of shape (3, 3) after which the item's tip points up, and its edge or face along -Y."""
    if preset in ("BLOCK", "PLAIN"):
        return np.eye(3)
    low, high = points.min(axis=0), points.max(axis=0)
    sizes, bulk = (high - low).round(4), (high + low) / 2
    if preset == "SHIELD":
        thinnest = min(_USUAL_FRONTS, key=lambda axis: sizes @ np.abs(axis))
        front = _towards(bulk, thinnest)
        tip = floats(next(axis for axis in _USUAL_TIPS if not axis @ front))
    else:
        longest = max(_USUAL_TIPS, key=lambda axis: sizes @ np.abs(axis))
        tip = floats(longest if preset == "BOW" else _towards(bulk, longest))
        wide = max((axis for axis in _USUAL_FRONTS if not axis @ tip), key=lambda axis: sizes @ np.abs(axis))
        # The head of an axe sticks out in front of the grip, while the limbs of a bow bend back behind it.
        front = _towards(-bulk if preset == "BOW" else bulk, wide)
    return floats([np.cross(-front, tip), -front, tip])


def _towards(bulk: Floats, axis: Floats) -> Floats:
    """Return the axis, or its opposite if the bulk clearly lies that way."""
    return -axis if bulk @ axis < -_LOPSIDED else axis
