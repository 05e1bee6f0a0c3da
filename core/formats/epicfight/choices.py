"""The values that the Epic Fight and TiedUp settings offer.

Enabling the add-on loads this module, so it imports nothing. A .blend file stores a choice by its position in its
list, so a new choice must go at the end of that list.
"""

FLAGS_OF_ACTIONS = (
    "stop_movements",
    "revmoe_delta_move",  # The mod misspells it.
    "move_vertically",
    "move_during_link",
    "move_speed_based_distance",
    "cancellable_movement",
    "is_death",
    "reset_combo_attack_counter",
    "sync_camera",
)
"""The true-or-false properties that Epic Fight accepts on a clip which can move the entity."""
NUMBERS_OF_ATTACKS = ("attack_speed_factor", "basis_attack_speed", "reach", "extra_colliders")
"""The numeric properties of an attack."""
SIMPLE_KEYS = ("no_physics", "fixed_head_rotation", *FLAGS_OF_ACTIONS, "fixed_movement_distance", *NUMBERS_OF_ATTACKS)
"""Every property whose value is one flag or one number. The tuples above are part of it, so they must not grow."""
EVENT_SIDES = ("BOTH", "CLIENT", "SERVER", "LOCAL_CLIENT")
EVENT_ACTIONS = ("play_sound", "spawn_particle", "apply_effect", "damage_entity")
LAYERS = ("BASE_LAYER", "COMPOSITE_LAYER")
PRIORITIES = ("LOWEST", "LOW", "MIDDLE", "HIGH", "HIGHEST")
COLLIDERS = ("BIPED", "BIPED_SLIM")
"""The body shapes that cloth can collide with. The first is the game's default."""
WEAPON_CATEGORIES = (
    *("sword", "axe", "dagger", "fist", "greatsword", "hoe", "longsword", "pickaxe"),
    *("ranged", "shield", "shovel", "spear", "tachi", "trident", "uchigatana"),
)
STYLES = ("one_hand", "two_hand")
FACTIONS = ("neutral", "undead", "illager", "villager", "piglins", "enderman", "wither")
WEAPON_MOTIONS = ("idle", "walk", "run", "block")
"""The living motions that a move set has a setting for."""
MOB_MOTIONS = ("idle", "walk", "chase", "fall", "death", "mount")
STUNS = ("short", "long", "knockdown", "fall")
WEAPON_NUMBERS = {"impact": 1.0, "max_strikes": 1, "armor_negation": 0.0, "damage_bonus": 0.0, "speed_bonus": 0.0}
"""The attributes of a weapon, each with the value that a new one gets."""
MOB_NUMBERS = {"impact": 1.0, "max_strikes": 1, "armor_negation": 0.0, "chasing_speed": 1.0, "scale": 1.0}
SCENARIOS = ("combo", "dash", "air")
"""What a preview of a fight can play."""
EVENT_FIELDS = {
    "play_sound": ("game_id", "volume", "pitch", "category"),
    "spawn_particle": ("game_id", "count", "speed", "offset", "at"),
    "apply_effect": ("game_id", "duration_ticks", "amplifier", "ambient", "show_particles", "show_icon"),
    "damage_entity": ("amount", "source"),
}
"""The settings that each of `EVENT_ACTIONS` has."""
