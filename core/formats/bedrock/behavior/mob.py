"""The behaviour of a mob from a preset, with its loot table and its spawn rules."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from ....files.json_read import Json
from ....model.clip_roles import GAITS, Role
from .definition import definition, prefixed

_STROLLING = 0.8
_HURRYING = 1.25
"""The factors on a mob's speed. At the usual speed, it then strolls in its walk, and chases or flees in its run."""
_USUAL_COOLDOWN = 1.0
_SPEED_IN_FLUID = {"SWIM": ("underwater_movement", 0.6), "FLY": ("flying_speed", 0.6)}
"""The component that has the speed of a swimming or flying mob, and the factor that makes it look like walking."""
_MOVING: dict[str, Json] = {
    "WALK": {
        "physics": {},
        "movement.basic": {},
        "jump.static": {},
        "navigation.walk": {"avoid_water": True, "avoid_damage_blocks": True},
        "breathable": {"total_supply": 15, "suffocate_time": 0},
        "behavior.float": {"priority": 0},
        "behavior.random_stroll": {"priority": 7, "speed_multiplier": _STROLLING},
    },
    "SWIM": {
        "physics": {"has_gravity": False},
        "movement.sway": {"sway_amplitude": 0},
        "navigation.generic": {"can_swim": True, "can_walk": False, "can_sink": False, "can_breach": False},
        "breathable": {"total_supply": 15, "suffocate_time": 0, "breathes_air": False, "breathes_water": True},
        "behavior.random_swim": {"priority": 7, "interval": 0, "xz_dist": 16, "y_dist": 4},
    },
    "FLY": {
        "physics": {},
        "can_fly": {},
        "movement.hover": {},
        "jump.static": {},
        "navigation.hover": {"can_path_from_air": True, "can_path_over_water": True, "avoid_water": True},
        "breathable": {"total_supply": 15, "suffocate_time": 0},
        "damage_sensor": {"triggers": [{"cause": "fall", "deals_damage": False}]},
        "behavior.float": {"priority": 0},
        "behavior.random_hover": {"priority": 7, "interval": 1, "xz_dist": 8, "y_dist": 8, "hover_height": [1, 4]},
    },
}
_PROP = {
    "physics": {},
    "knockback_resistance": {"value": 1},
    "pushable": {"is_pushable": False, "is_pushable_by_piston": True},
    "persistent": {},
}
_LIVING = {
    "nameable": {},
    "leashable": {},
    "pushable": {"is_pushable": True, "is_pushable_by_piston": True},
    "behavior.look_at_player": {"priority": 8, "look_distance": 6},
    "behavior.random_look_around": {"priority": 9},
}
_HUNTING = {
    "priority": 3,
    "must_see": True,
    "reselect_targets": True,
    "entity_types": [{"filters": {"test": "is_family", "subject": "other", "value": "player"}, "max_dist": 16}],
}


@dataclass(frozen=True)
class Drop:
    """An item that a mob leaves when it dies."""

    item: str
    fewest: int
    most: int


@dataclass(frozen=True)
class Spawning:
    """Where and how often a mob appears by itself."""

    biome: str
    """A tag of biomes. If it is empty, the preset decides."""
    weight: int
    largest_herd: int


@dataclass(frozen=True)
class MobSettings:
    """The settings of the Mob panel that make up the behaviour."""

    preset: str = "AUTO"
    moves_by: str = "AUTO"
    health: int = 20
    speed: float = 0.25
    damage: int = 3
    tamed_with: str = "minecraft:bone"
    drops: tuple[Drop, ...] = ()
    collision_size: tuple[float, float] = (0, 0)
    """The width and the height in blocks. A 0 leaves that length to the model."""
    spawning: Spawning | None = None


@dataclass(frozen=True)
class Mob:
    """One mob, whose settings have nothing on Auto."""

    identifier: str
    settings: MobSettings
    size: tuple[float, float]
    """The width and the height of its collision box."""
    strike_seconds: float | None
    """The length of its longest attack clip, or None if it has none."""


def settled(settings: MobSettings, roles: Collection[Role | None]) -> MobSettings:
    """Return the settings with a choice in place of each Auto, for a mob whose clips have these roles."""
    preset, moves_by = settings.preset, settings.moves_by
    # A choice that only a newer release has reads as "".
    if preset in ("AUTO", ""):
        preset = "HOSTILE" if Role.ATTACK in roles else "PASSIVE"
    if moves_by in ("AUTO", ""):
        ways = [role.value for role in (Role.FLY, Role.SWIM) if role in roles]
        moves_by = ways[0] if ways and not any(gait in roles for gait in GAITS) else "WALK"
    return replace(settings, preset=preset, moves_by=moves_by)


def entity(mob: Mob, loot_path: str) -> Json:
    """Return the mob's file. `loot_path` names its loot table, which it has only if it drops something."""
    settings = mob.settings
    kinds = {"PROP": ["inanimate"], "HOSTILE": ["monster", "mob"]}.get(settings.preset, ["mob"])
    components: Json = {
        "type_family": {"family": [mob.identifier.partition(":")[2], *kinds]},
        "collision_box": dict(zip(("width", "height"), mob.size, strict=True)),
        "health": {"value": settings.health, "max": settings.health},
    }
    if settings.drops:
        components["loot"] = {"table": loot_path}
    description = {"identifier": mob.identifier, "is_spawnable": True, "is_summonable": True}
    if settings.preset == "PROP":
        # A prop that swims or flies stays at the height where it is put.
        floating = {"physics": {"has_gravity": False}} if settings.moves_by != "WALK" else {}
        return definition("entity", description, components | _PROP | floating)

    components |= {"movement": {"value": settings.speed}} | _MOVING[settings.moves_by] | _LIVING | _temper(mob)
    if settings.moves_by in _SPEED_IN_FLUID:
        name, factor = _SPEED_IN_FLUID[settings.moves_by]
        components[name] = {"value": round(settings.speed * factor, 4)}
    if settings.preset == "PET":
        return definition("entity", description, components, **_taming(mob))
    if settings.spawning:
        components["despawn"] = {"despawn_from_distance": {}}
    return definition("entity", description, components)


def loot_table(drops: Collection[Drop]) -> Json:
    """Return the table that gives each of these drops."""
    pools = []
    for drop in drops:
        count = {"min": min(drop.fewest, drop.most), "max": max(drop.fewest, drop.most)}
        entry = {"type": "item", "name": drop.item, "functions": [{"function": "set_count", "count": count}]}
        pools.append({"rolls": 1, "entries": [entry]})
    return {"pools": pools}


def spawn_rules(mob: Mob, spawning: Spawning) -> Json:
    """Return the rules by which a hostile mob appears in the dark, and any other in the light."""
    is_hostile, swims = mob.settings.preset == "HOSTILE", mob.settings.moves_by == "SWIM"
    population = "monster" if is_hostile else "water_animal" if swims else "animal"
    usual_biome = "ocean" if swims else "monster" if is_hostile else "animal"
    condition: Json = {"spawns_on_surface": {}}
    if swims:
        condition["spawns_underwater"] = {}
    if is_hostile:
        condition["spawns_underground"] = {}
        condition["brightness_filter"] = {"min": 0, "max": 7, "adjust_for_weather": True}
        condition["difficulty_filter"] = {"min": "easy", "max": "hard"}
    elif not swims:
        condition["brightness_filter"] = {"min": 7, "max": 15, "adjust_for_weather": False}
    condition["weight"] = {"default": spawning.weight}
    condition["herd"] = {"min_size": 1, "max_size": spawning.largest_herd}
    condition["biome_filter"] = {"test": "has_biome_tag", "operator": "==", "value": spawning.biome or usual_biome}
    description = {"identifier": mob.identifier, "population_control": population}
    rules = {"description": description, "conditions": [prefixed(condition)]}
    return {"format_version": "1.8.0", "minecraft:spawn_rules": rules}


def fights(preset: str, has_attack: bool) -> bool:
    """Return whether a mob of this preset ever strikes."""
    return preset in ("NEUTRAL", "HOSTILE") or (preset == "PET" and has_attack)


def _temper(mob: Mob) -> Json:
    """Return the components with which a mob flees, strikes back or hunts."""
    settings = mob.settings
    if not fights(settings.preset, mob.strike_seconds is not None):
        return {"behavior.panic": {"priority": 2, "speed_multiplier": _HURRYING}}
    # The next swing waits until the longest strike has played.
    cooldown = round(max(mob.strike_seconds or 0, _USUAL_COOLDOWN), 2)
    components: Json = {
        "attack": {"damage": settings.damage},
        "behavior.hurt_by_target": {"priority": 2},
        "behavior.melee_box_attack": {"priority": 4, "speed_multiplier": _HURRYING, "cooldown_time": cooldown},
    }
    if settings.preset == "HOSTILE":
        components["behavior.nearest_attackable_target"] = _HUNTING
    return components


def _taming(mob: Mob) -> Json:
    """Return the component groups and the events of a pet."""
    wild, tame, on_tame = (f"{mob.identifier.partition(':')[0]}:{name}" for name in ("wild", "tame", "on_tame"))
    tame_event = {"event": on_tame, "target": "self"}
    when_wild: Json = {
        "tameable": {"probability": 0.33, "tame_items": [mob.settings.tamed_with], "tame_event": tame_event}
    }
    if mob.settings.spawning:
        when_wild["despawn"] = {"despawn_from_distance": {}}
    when_tame: Json = {
        "is_tamed": {},
        "persistent": {},
        "sittable": {},
        "behavior.stay_while_sitting": {"priority": 1},
        "behavior.follow_owner": {
            "priority": 5,
            "speed_multiplier": _HURRYING,
            "start_distance": 8,
            "stop_distance": 2,
        },
    }
    if mob.strike_seconds is not None:
        when_tame |= {"behavior.owner_hurt_by_target": {"priority": 2}, "behavior.owner_hurt_target": {"priority": 3}}
    events = {
        "minecraft:entity_spawned": {"add": {"component_groups": [wild]}},
        on_tame: {"remove": {"component_groups": [wild]}, "add": {"component_groups": [tame]}},
    }
    return {"component_groups": {wild: prefixed(when_wild), tame: prefixed(when_tame)}, "events": events}
