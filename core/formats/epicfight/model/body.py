"""A body of painted boxes for the biped. It shows the poses in the starter and in previews, and is not exported."""

from collections.abc import Iterator

from ....cubes.painted_boxes import VERTICAL_SIDES, Box, Patch

TEXTURE_SIZE = (64, 32)

_SKIN = 0xD9A582
_HAIR = 0x5A3825
_EYE_WHITE = 0xFFFFFF
_IRIS = 0x2E6B4F
_LIPS = 0x9C5F4A
_COAT = 0xA83A3A
_TROUSERS = 0x4A4E63
_LEATHER = 0x33261E
_GOLD = 0xE0B84C

# The biped faces +Y, which is a cube's south side.
_FRONT = "south"
_BACK = "north"
_HAIR_AND_FACE: list[Patch] = [
    *((side, 0, 0, 8, 2, _HAIR) for side in VERTICAL_SIDES),
    ("up", 0, 0, 8, 8, _HAIR),
    (_BACK, 0, 0, 8, 8, _HAIR),
    (_FRONT, 1, 4, 2, 1, _EYE_WHITE),
    (_FRONT, 5, 4, 2, 1, _EYE_WHITE),
    (_FRONT, 2, 4, 1, 1, _IRIS),
    (_FRONT, 5, 4, 1, 1, _IRIS),
    (_FRONT, 3, 6, 2, 1, _LIPS),
]
_BUTTONS: list[Patch] = [(_FRONT, 3, 1, 2, 1, _GOLD), (_FRONT, 3, 4, 2, 1, _GOLD)]
_BELT: list[Patch] = [*((side, 0, 4, 8, 2, _LEATHER) for side in VERTICAL_SIDES), (_FRONT, 3, 4, 2, 2, _GOLD)]
_CUFF: list[Patch] = [(side, 0, 0, 4, 3, _COAT) for side in VERTICAL_SIDES]


def boxes() -> Iterator[Box]:
    """Yield the boxes of the body, each with the joint that carries it."""
    yield Box("head", "Head", (0, 0, 28), (8, 8, 8), (0, 0), _SKIN, _HAIR_AND_FACE)
    yield Box("chest", "Chest", (0, 0, 21), (8, 4, 6), (32, 0), _COAT, _BUTTONS)
    yield Box("torso", "Torso", (0, 0, 15), (8, 4, 6), (32, 10), _COAT, _BELT)
    for side, sign in (("R", 1), ("L", -1)):
        yield Box(f"arm_{side}", f"Arm_{side}", (6 * sign, 0, 21), (4, 4, 6), (0, 20), _COAT)
        yield Box(f"hand_{side}", f"Hand_{side}", (6 * sign, 0, 15), (4, 4, 6), (16, 20), _SKIN, _CUFF)
        yield Box(f"thigh_{side}", f"Thigh_{side}", (2 * sign, 0, 9), (4, 4, 6), (32, 20), _TROUSERS)
        yield Box(f"leg_{side}", f"Leg_{side}", (2 * sign, 0, 3), (4, 4, 6), (48, 20), _LEATHER)
