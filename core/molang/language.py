"""The two dialects of Molang. GeckoLib has a parser of its own, which reads much of the same text differently."""

from enum import StrEnum


class Language(StrEnum):
    """Whose rules give Molang and keys their meaning. A clip stores the value as its Written For setting."""

    BEDROCK = "BEDROCK"
    GECKOLIB = "GECKOLIB"

    @property
    def label(self) -> str:
        """The name that users know."""
        return "Bedrock" if self is Language.BEDROCK else "GeckoLib"


_GECKOLIB_QUERY_NAMES = """
    actor_count anim_time block_state blocking body_x_rotation body_y_rotation can_climb can_fly can_swim can_walk
    cardinal_facing cardinal_facing_2d cardinal_player_facing controller_speed day death_ticks distance_from_camera
    equipment_count frame_alpha get_actor_info_id ground_speed has_cape has_collision has_gravity has_head_gear
    has_owner has_player_rider has_rider head_x_rotation head_y_rotation health hurt_time invulnerable_ticks is_alive
    is_angry is_baby is_breathing is_enchanted is_fire_immune is_first_person is_in_contact_with_water is_in_lava
    is_in_water is_in_water_or_rain is_invisible is_leashed is_moving is_on_fire is_on_ground is_powered is_riding
    is_saddled is_silent is_sleeping is_sneaking is_sprinting is_stackable is_swimming is_using_item is_wall_climbing
    item_max_use_duration life_time limb_swing limb_swing_amount main_hand_item_max_duration
    main_hand_item_use_duration max_durability max_health moon_brightness moon_phase movement_direction player_level
    remaining_durability rider_body_x_rotation rider_body_y_rotation rider_head_x_rotation rider_head_y_rotation scale
    sleep_rotation time_of_day time_stamp vertical_speed yaw_speed
"""
GECKOLIB_QUERIES = frozenset(f"query.{name}" for name in _GECKOLIB_QUERY_NAMES.split())
"""The queries of every GeckoLib up to 5.5. Any other is 0 there, unless the mod's code sets it."""
GECKOLIB_ONLY_QUERIES = frozenset(
    {"query.controller_speed", "query.limb_swing", "query.limb_swing_amount", "query.scale"}
)
"""Those of them that Bedrock lacks."""
