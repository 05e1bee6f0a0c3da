"""The behaviour file of a held item or of a piece of armour."""

from dataclasses import dataclass

from ....files.json_read import Json
from .definition import definition, name_key

_ARMOR = {"helmet": ("head", 0.15), "chestplate": ("chest", 0.4), "leggings": ("legs", 0.3), "boots": ("feet", 0.15)}
"""The game's name for each slot, and the piece's share of what a whole set protects."""
_ENCHANTED_AS = {
    "SWORD": "sword",
    "TOOL": "axe",
    "BOW": "bow",
    "SHIELD": "shield",
    "helmet": "armor_head",
    "chestplate": "armor_torso",
    "leggings": "armor_legs",
    "boots": "armor_feet",
}
"""For each kind of item that wears out, the enchantments that it takes."""
_ENCHANTABILITY = 14
_BOW = {
    "shooter": {
        "ammunition": [
            {"item": "minecraft:arrow", "use_offhand": True, "search_inventory": True, "use_in_creative": True}
        ],
        "max_draw_duration": 1,
        "scale_power_by_draw_duration": True,
    },
    "use_modifiers": {"use_duration": 3600, "movement_modifier": 0.35},
    "use_animation": "bow",
}
STRIKING = ("SWORD", "TOOL")
"""The hold presets whose items do damage."""
LASTING = ("SWORD", "TOOL", "BOW", "SHIELD")
"""The hold presets whose items have a durability."""


@dataclass(frozen=True)
class ItemSettings:
    """The numbers of a weapon or of armour."""

    damage: int = 6
    durability: int = 250
    """How often it can be used. At 0, it never wears out."""
    protection: int = 15
    """The armour points of a whole set."""


def item(identifier: str, icon: str, kind: str, settings: ItemSettings) -> Json:
    """Return an item. `kind` is a slot of armour, or else a hold preset. `icon` is a name in the atlas of items."""
    components: Json = {"icon": icon, "display_name": {"value": name_key("item", identifier)}, "max_stack_size": 1}
    if kind in _ARMOR:
        slot, share = _ARMOR[kind]
        components["wearable"] = {"slot": f"slot.armor.{slot}", "protection": round(settings.protection * share)}
    else:
        components["hand_equipped"] = True
    if kind in STRIKING:
        components["damage"] = settings.damage
    if kind == "SWORD":
        components["can_destroy_in_creative"] = False
    elif kind == "BOW":
        components |= _BOW
    elif kind == "SHIELD":
        components["allow_off_hand"] = True
    if kind in _ENCHANTED_AS:
        components["enchantable"] = {"slot": _ENCHANTED_AS[kind], "value": _ENCHANTABILITY}
        if settings.durability:
            components["durability"] = {"max_durability": settings.durability}
    return definition("item", {"identifier": identifier, "menu_category": {"category": "equipment"}}, components)
