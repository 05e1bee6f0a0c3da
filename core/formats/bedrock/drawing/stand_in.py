"""Stands in for the game's armour geometries, which most packs use but do not have."""

import json

from ....files.json_node import Node
from ....files.json_read import NOWHERE, Json
from ..entity import humanoid
from ..geometry.read import GeometryEntry, geometry_entries
from ..merge import GEOMETRY_FIELD
from ..simulation.packs import Packs

_ARMOR_INFLATES: dict[str, dict[str, float]] = {
    "helmet": {"head": 1},
    "chestplate": {"body": 1.01, "rightArm": 1, "leftArm": 1},
    "leggings": {"body": 0.5, "rightLeg": 0.49, "leftLeg": 0.49},
    "boots": {"rightLeg": 1, "leftLeg": 1},
}
"""The pixels by which each piece of armour is larger than the limbs that it covers."""
_HAT = {"inflate": 1.5, "uv": (32, 0)}


def _plain_armor() -> dict[str, GeometryEntry]:
    """Return geometries with the shape and the UVs of the game's armour, by the game's identifiers for those."""
    limbs, pivots = humanoid.limbs(), humanoid.pivots()
    geometries = []
    for piece, inflates in _ARMOR_INFLATES.items():
        bones = []
        for name, inflate in inflates.items():
            origin, size, _ = limbs[name]
            # An armour texture has only the right limbs, which the left ones mirror.
            corner = limbs[name.replace("left", "right")][2]
            cube: Json = {"origin": origin, "size": size, "uv": corner, "inflate": inflate, "mirror": "left" in name}
            cubes = [cube, cube | _HAT] if name == "head" else [cube]
            bones.append({"name": name, "pivot": pivots[name][1], "cubes": cubes})
        for wearer in ("humanoid", "player"):
            description = {"identifier": f"geometry.{wearer}.armor.{piece}", "texture_width": 64, "texture_height": 32}
            geometries.append({"description": description, "bones": bones})
    # JSON has lists where this has tuples.
    document = Node(json.loads(json.dumps({GEOMETRY_FIELD: geometries})), NOWHERE)
    return {entry.identifier: entry for entry in geometry_entries(document)}


def supply_armor(packs: Packs) -> None:
    """Add those of the game's armour geometries to the packs that they lack."""
    for identifier, entry in _plain_armor().items():
        packs.resources.geometries.setdefault(identifier, entry)
