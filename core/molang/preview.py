"""Supplies the queries and variables that Molang is previewed with, in place of a real entity in the game."""

from dataclasses import dataclass, field

from .evaluator import Scope, Value
from .functions import COMPUTED_QUERIES
from .parser import Tree, parse

_LIFE_TIME = "query.life_time"
_ANIM_TIME = "query.anim_time"
_DELTA_TIME = "query.delta_time"
_SET_BY_PLAYBACK = {_LIFE_TIME, _ANIM_TIME, _DELTA_TIME, "query.key_frame_lerp_time"}
_SECONDS_PER_TICK = 0.05

DEFAULTS = {
    # The game's walk cycles repeat every 9.43 units of this distance, so this gives one cycle a second.
    "query.modified_distance_moved": "query.life_time * 9.4315",
    "query.walk_distance": "query.life_time * 2",
    "query.modified_move_speed": "0.5",
    "query.ground_speed": "2",
    "query.time_stamp": "query.life_time * 20",
    "query.is_alive": "1",
    "query.is_on_ground": "1",
    # The game's clips take this as the size of a model's pixel in blocks.
    "query.model_scale": "0.0625",
    "variable.gliding_speed_value": "1",
}
"""Molang for the queries and variables of an entity that walks on the ground. Any other name is 0."""


@dataclass(frozen=True)
class PreviewEntity:
    """A stand-in for the entity that plays a clip."""

    inputs: dict[str, str] = field(default_factory=dict)
    """The user's Molang for queries and variables, by full name. It overrides `DEFAULTS` and `script`."""
    script: str = ""
    """The entity's `initialize` and `pre_animation` scripts, joined."""

    def scope_at(self, time: float, clock: Tree | None = None) -> Scope:
        """Return the queries and variables at `time` seconds, after the script has run once.

        `clock` is the clip's `anim_time_update`. Without it, `query.anim_time` is `time`.
        """
        values: dict[str, Value] = {_LIFE_TIME: time, _ANIM_TIME: time, _DELTA_TIME: _SECONDS_PER_TICK}
        scope = Scope(values, frozenset(self.inputs))
        for name, text in (DEFAULTS | self.inputs).items():
            tree = parse(text)
            # A literal is taken as it is, because it may be a string.
            values[name] = tree.value if tree.kind == "value" else scope.number(tree)
        if self.script:
            scope.number(parse(self.script))
        if clock:
            # A clock usually adds to its own last value. It takes one step here, from 0 to `time`.
            values[_ANIM_TIME] = 0.0
            values[_DELTA_TIME] = time
            values[_ANIM_TIME] = scope.number(clock)
            values[_DELTA_TIME] = _SECONDS_PER_TICK
        return scope


def settable_names(names: set[str]) -> list[str]:
    """Return those of the full `names` that the user can give a value for the preview, sorted."""
    inputs = names - _SET_BY_PLAYBACK - COMPUTED_QUERIES.keys()
    return sorted(name for name in inputs if name.startswith(("query.", "variable.", "context.")))
