"""The least that a behaviour pack needs to make an entity, an item or a block exist."""

from ....files.json_read import Json
from ....linalg.arrays import Floats, rounded

_VERSION = "1.21.0"
_WEARABLE_SLOTS = {"helmet": "head", "chestplate": "chest", "leggings": "legs", "boots": "feet"}


def entity(identifier: str, size: Floats) -> Json:
    """It strolls about, so that its walk can be seen. `size` is in blocks along Blender's axes."""
    width, height = rounded([max(min(size[:2]), 0.25), max(size[2], 0.25)], 2)
    components = {
        "collision_box": {"width": width, "height": height},
        "health": {"value": 20, "max": 20},
        "physics": {},
        "leashable": {},
        "movement": {"value": 0.2},
        "movement.basic": {},
        "jump.static": {},
        "navigation.walk": {"avoid_water": True},
        "behavior.random_stroll": {"priority": 1},
    }
    return _definition("entity", {"identifier": identifier, "is_spawnable": True, "is_summonable": True}, components)


def item(identifier: str, icon: str, slot: str) -> Json:
    use = {"wearable": {"slot": f"slot.armor.{_WEARABLE_SLOTS[slot]}"}} if slot else {"hand_equipped": True}
    components = {"icon": icon, "display_name": {"value": name_key("item", identifier)}, "max_stack_size": 1, **use}
    return _definition("item", {"identifier": identifier, "menu_category": {"category": "equipment"}}, components)


def block(identifier: str, geometry: str, textures: dict[str, str], render_method: str) -> Json:
    """`textures` has the atlas's names by material instance."""
    instances = {name: {"texture": texture, "render_method": render_method} for name, texture in textures.items()}
    components = {"geometry": geometry, "material_instances": instances, "light_dampening": 0}
    return _definition("block", {"identifier": identifier, "menu_category": {"category": "construction"}}, components)


def name_key(kind: str, identifier: str) -> str:
    return f"{ {'entity': 'entity', 'block': 'tile'}.get(kind, 'item') }.{identifier}.name"


def _definition(kind: str, description: Json, components: Json) -> Json:
    body = {"description": description, "components": {f"minecraft:{key}": each for key, each in components.items()}}
    return {"format_version": _VERSION, f"minecraft:{kind}": body}
