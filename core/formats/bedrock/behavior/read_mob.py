"""Reads from anybody's behaviour file what the Mob panel has settings for."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from ....files.json_node import Node
from ....files.json_read import NOWHERE, Json
from ....report.findings import BlockrigError
from .check_entity import component_tables
from .mob import MobSettings

_DECIMALS = 4
_HUNTING = "behavior.nearest_attackable_target"
_IN_THE_AIR = ("navigation.hover", "navigation.fly", "navigation.float")


def settings_in(file: Json) -> MobSettings:
    """Return the settings that come closest to an entity's file. What it does not state has its default."""
    components: Json = {}
    with suppress(BlockrigError):
        for table in reversed(component_tables(Node(file, NOWHERE)["minecraft:entity"])):
            components |= {name.removeprefix("minecraft:"): each.value for name, each in table.members()}
    usual = MobSettings()
    if not components:
        return usual

    def stated(component: str, field: str) -> Any:
        return components[component].get(field) if isinstance(components.get(component), dict) else None

    def number(component: str, field: str, default: float, most: float) -> float:
        value = stated(component, field)
        return round(value, _DECIMALS) if isinstance(value, int | float) and 0 <= value <= most else default

    tame_items = [text.value for text in Node(stated("tameable", "tame_items"), NOWHERE).texts()]
    swims = "underwater_movement" in components and "navigation.walk" not in components
    return replace(
        usual,
        preset=_preset_of(components),
        moves_by="FLY" if components.keys() & _IN_THE_AIR else "SWIM" if swims else "WALK",
        health=max(round(number("health", "value", usual.health, 1e6)), 1),
        speed=number("movement", "value", usual.speed, 10),
        damage=round(number("attack", "damage", usual.damage, 1e6)),
        tamed_with=next(iter(tame_items), usual.tamed_with),
        collision_size=(number("collision_box", "width", 0, 64), number("collision_box", "height", 0, 64)),
    )


def _preset_of(components: Json) -> str:
    if "tameable" in components:
        return "PET"
    if not any(name.startswith("behavior.") for name in components):
        return "PROP"
    if _HUNTING in components:
        return "HOSTILE"
    return "NEUTRAL" if "attack" in components else "PASSIVE"
