"""The parts of a humanoid, which a bone map gives a bone of each rig."""

SIDES = ("left", "right")
TRUNK = ("hips", "spine", "chest", "head")
ARM: tuple[str, ...] = ("upper_arm", "forearm", "hand")
LEG: tuple[str, ...] = ("thigh", "shin", "foot")
PARTS = (*TRUNK, *(f"{side}_{part}" for side in SIDES for part in ("shoulder", *ARM, *LEG)))
NEEDED = tuple(f"{side}_{limb[0]}" for limb in (ARM, LEG) for side in SIDES)
"""Every humanoid has these. A limb without a second part is in one piece."""

Parts = dict[str, int]
"""The index of the bone of each part that a rig has."""


def attached_to(part: str) -> str:
    """Return the part that carries this one, or an empty text for the hips."""
    side, _, name = part.partition("_")
    if side not in SIDES:
        return TRUNK[TRUNK.index(part) - 1] if part != TRUNK[0] else ""
    chain = ("shoulder", *ARM) if name not in LEG else LEG
    if name != chain[0]:
        return f"{side}_{chain[chain.index(name) - 1]}"
    return "hips" if name in LEG else "chest"


def label_of(part: str) -> str:
    """Return "left upper arm" for "left_upper_arm"."""
    return part.replace("_", " ")
