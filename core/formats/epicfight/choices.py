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
