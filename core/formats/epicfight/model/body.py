"""A blocky body for the biped, to see its poses by."""

from collections.abc import Iterator

from ....cubes.painted_boxes import AROUND, Box, Patch

TEXTURE_SIZE = (64, 32)
_SKIN, _HAIR, _COAT, _TROUSERS, _BOOTS, _GOLD = 0xD9A582, 0x5A3825, 0xA83A3A, 0x4A4E63, 0x33261E, 0xE0B84C


def boxes() -> Iterator[Box]:
    # The biped faces +Y, which is a cube's south side.
    face: list[Patch] = [
        *((side, 0, 0, 8, 2, _HAIR) for side in AROUND),
        *((side, 0, 0, 8, 8, _HAIR) for side in ("up", "north")),
        *(("south", left, 4, 2, 1, 0xFFFFFF) for left in (1, 5)),
        *(("south", left, 4, 1, 1, 0x2E6B4F) for left in (2, 5)),
        ("south", 3, 6, 2, 1, 0x9C5F4A),
    ]
    belt: list[Patch] = [*((side, 0, 4, 8, 2, _BOOTS) for side in AROUND), ("south", 3, 4, 2, 2, _GOLD)]
    yield Box("head", "Head", (0, 0, 28), (8, 8, 8), (0, 0), _SKIN, face)
    yield Box(
        "chest", "Chest", (0, 0, 21), (8, 4, 6), (32, 0), _COAT, [("south", 3, row, 2, 1, _GOLD) for row in (1, 4)]
    )
    yield Box("torso", "Torso", (0, 0, 15), (8, 4, 6), (32, 10), _COAT, belt)
    for side, sign in (("R", 1), ("L", -1)):
        cuffs: list[Patch] = [(each, 0, 0, 4, 3, _COAT) for each in AROUND]
        yield Box(f"arm_{side}", f"Arm_{side}", (6 * sign, 0, 21), (4, 4, 6), (0, 20), _COAT)
        yield Box(f"hand_{side}", f"Hand_{side}", (6 * sign, 0, 15), (4, 4, 6), (16, 20), _SKIN, cuffs)
        yield Box(f"thigh_{side}", f"Thigh_{side}", (2 * sign, 0, 9), (4, 4, 6), (32, 20), _TROUSERS)
        yield Box(f"leg_{side}", f"Leg_{side}", (2 * sign, 0, 3), (4, 4, 6), (48, 20), _BOOTS)
