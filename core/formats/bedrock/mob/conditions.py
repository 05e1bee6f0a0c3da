"""The Molang conditions that the roles wait for, and the scripts that some of them need."""

import json

from ....files.json_read import Json

ALIVE = "query.is_alive"
MOVING = "query.modified_move_speed > 0.01"
RUNNING = "query.is_sprinting || query.modified_move_speed > 0.7"
STILL_RUNNING = "query.is_sprinting || query.modified_move_speed > 0.6"
"""It holds a little longer than `RUNNING`, so that a mob near that speed does not keep changing its gait."""
SNEAKING = "query.is_sneaking"
IN_WATER = "query.is_in_water"
ON_GROUND = "query.is_on_ground"
RISING = "query.vertical_speed > 0"
PLUNGING = "query.vertical_speed < -10"
SITTING = "query.is_sitting"
SLEEPING = "query.is_sleeping"
FINISHED = "query.all_animations_finished"
STRIKE_DUE = "variable.strike_due"
"""It holds from the start of a swing until a state sets it to 0."""
FLINCH_DUE = "variable.flinch_due"
"""It holds from a blow until a state sets it to 0, or until the mob has stopped flashing red."""
EXTRA_DISTANCE = "variable.extra_distance"
"""What the game leaves out of `query.modified_distance_moved`, which stops growing faster at 5 blocks a second."""
DISTANCE_PER_BLOCK = 4
"""How much `query.modified_distance_moved` grows over one block."""

# The format 1.8.0 has no script "initialize", so each variable is read with a default.
_SCRIPTS = {
    STRIKE_DUE: (
        "variable.swing = math.max(variable.attack_time ?? 0, 0);",
        "variable.swing_starts = variable.swing > (variable.last_swing ?? 0) && !(variable.is_swinging ?? 0);",
        "variable.is_swinging = variable.swing_starts || "
        "((variable.is_swinging ?? 0) && variable.swing >= (variable.last_swing ?? 0));",
        "variable.last_swing = variable.swing;",
        f"{STRIKE_DUE} = variable.swing_starts || ({STRIKE_DUE} ?? 0);",
    ),
    FLINCH_DUE: (
        f"{FLINCH_DUE} = query.hurt_time > (variable.last_hurt_time ?? 0) || "
        f"(query.hurt_time > 0 && ({FLINCH_DUE} ?? 0));",
        "variable.last_hurt_time = query.hurt_time;",
    ),
    EXTRA_DISTANCE: (
        f"{EXTRA_DISTANCE} = ({EXTRA_DISTANCE} ?? 0) + (query.modified_move_speed >= 0.99) * "
        f"math.max(query.ground_speed - 5, 0) * {DISTANCE_PER_BLOCK} * query.delta_time;",
    ),
}


def has_lasted(seconds: float) -> str:
    """Return the condition that a controller has been in its state for this long."""
    return f"query.state_time >= {seconds:g}"


def scripts_for(readers: Json) -> list[str]:
    """Return the lines of "pre_animation" that set those of this module's variables which some JSON reads."""
    text = json.dumps(readers).lower()
    return [line for variable, lines in _SCRIPTS.items() if variable in text for line in lines]
