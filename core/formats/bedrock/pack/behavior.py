"""The least that a behaviour pack needs to make an entity, an item or a block exist."""

from ....files.json_read import Json
from ....linalg.arrays import Floats, rounded

_FORMAT_VERSION = "1.21.0"
_SMALLEST_COLLISION_BOX = 0.25
_WEARABLE_SLOTS = {"helmet": "head", "chestplate": "chest", "leggings": "legs", "boots": "feet"}
_NAME_PREFIXES = {"entity": "entity", "item": "item", "armor": "item", "block": "tile"}


def entity(identifier: str, size: Floats) -> Json:
    """Return an entity that strolls about, so that its walk can be seen. `size` is in blocks, along Blender's axes."""
    width = max(min(size[:2]), _SMALLEST_COLLISION_BOX)
    height = max(size[2], _SMALLEST_COLLISION_BOX)
    components = {
        "collision_box": {"width": rounded(width, 2), "height": rounded(height, 2)},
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
    """Return an item that is worn in `slot`, or held if that is empty. `icon` is a name in the atlas of items."""
    components: Json = {"icon": icon, "display_name": {"value": name_key("item", identifier)}, "max_stack_size": 1}
    if slot:
        components["wearable"] = {"slot": f"slot.armor.{_WEARABLE_SLOTS[slot]}"}
    else:
        components["hand_equipped"] = True
    return _definition("item", {"identifier": identifier, "menu_category": {"category": "equipment"}}, components)


def block(identifier: str, geometry: str, textures: dict[str, str], render_method: str) -> Json:
    """Return a block with this geometry. `textures` has a name in the terrain atlas for each material instance."""
    instances = {name: {"texture": texture, "render_method": render_method} for name, texture in textures.items()}
    components = {"geometry": geometry, "material_instances": instances, "light_dampening": 0}
    return _definition("block", {"identifier": identifier, "menu_category": {"category": "construction"}}, components)


def name_key(kind: str, identifier: str) -> str:
    """Return the key under which a language file has the name of what a pack of this kind defines."""
    return f"{_NAME_PREFIXES[kind]}.{identifier}.name"


def _definition(kind: str, description: Json, components: Json) -> Json:
    prefixed = {f"minecraft:{name}": component for name, component in components.items()}
    return {
        "format_version": _FORMAT_VERSION,
        f"minecraft:{kind}": {"description": description, "components": prefixed},
    }
