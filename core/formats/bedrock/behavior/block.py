"""The behaviour file of a block."""

from ....files.json_read import Json
from ....linalg.arrays import Floats
from .boxes import block_box_fields
from .definition import definition, prefixed

_FACING = "minecraft:cardinal_direction"
_TURNS = {"north": 0, "west": 90, "south": 180, "east": -90}
"""The degrees by which a model, whose front is to the north, is turned to face each way."""


def block(
    identifier: str, geometry: str, textures: dict[str, str], render_method: str, points: Floats, faces_player: bool
) -> Json:
    """Return a block with this geometry, whose vertices are `points`.

    `textures` has a name in the terrain atlas for each material instance.
    """
    instances = {name: {"texture": texture, "render_method": render_method} for name, texture in textures.items()}
    components = {
        "geometry": geometry,
        "material_instances": instances,
        "light_dampening": 0,
        "collision_box": block_box_fields(points),
        "selection_box": block_box_fields(points),
    }
    description: Json = {"identifier": identifier, "menu_category": {"category": "construction"}}
    if not faces_player:
        return definition("block", description, components)

    # The state is the way that the player looks. Half a turn makes it the way back to the player.
    description["traits"] = prefixed({"placement_direction": {"enabled_states": [_FACING], "y_rotation_offset": 180}})
    permutations = [
        {
            "condition": f"query.block_state('{_FACING}') == '{direction}'",
            "components": prefixed({"transformation": {"rotation": [0, degrees, 0]}}),
        }
        for direction, degrees in _TURNS.items()
    ]
    return definition("block", description, components, permutations=permutations)
