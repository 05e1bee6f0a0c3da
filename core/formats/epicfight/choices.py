"""The values that the Epic Fight and TiedUp settings offer.

Enabling the add-on loads this module, so it imports nothing.
Blender stores a choice by its position in the list, so a new one goes at the end.
"""

FLAGS_OF_ACTIONS = (
    *("stop_movements", "revmoe_delta_move", "move_vertically", "move_during_link", "move_speed_based_distance"),
    *("cancellable_movement", "is_death", "reset_combo_attack_counter", "sync_camera"),
)
"""The misspelling is the game's."""
NUMBERS_OF_ATTACKS = ("attack_speed_factor", "basis_attack_speed", "reach", "extra_colliders")
SIMPLE_KEYS = ("no_physics", "fixed_head_rotation", *FLAGS_OF_ACTIONS, "fixed_movement_distance", *NUMBERS_OF_ATTACKS)
EVENT_SIDES = ("BOTH", "CLIENT", "SERVER", "LOCAL_CLIENT")
EVENT_ACTIONS = ("play_sound", "spawn_particle", "apply_effect", "damage_entity")
LAYERS = ("BASE_LAYER", "COMPOSITE_LAYER")
PRIORITIES = ("LOWEST", "LOW", "MIDDLE", "HIGH", "HIGHEST")
COLLIDERS = ("BIPED", "BIPED_SLIM")
