"""The values that settings and operators offer. Enabling the add-on loads this, so it imports nothing.

Blender stores a choice by its place in the list, so a new one goes at the end.
"""

DEFAULT_TOLERANCE = 0.5
TOLERANCE_RANGE = (0.001, 90.0)
LARGEST_TEXTURE = 16384
"""A side, in texels or pixels."""

TARGETS_WITH_CUBES = ("bedrock", "geckolib")
DISPLAY_CONTEXTS = (
    *("gui", "firstperson_righthand", "firstperson_lefthand", "thirdperson_righthand", "thirdperson_lefthand"),
    *("ground", "fixed", "head", "embedded", "shelf"),
)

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
