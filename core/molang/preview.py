"""The imagined entity whose queries and variables a preview uses."""

from dataclasses import dataclass, field

from .evaluator import Scope, Value
from .parser import Tree, parse

TIME = "query.life_time"
_FRAME = 0.05

DEFAULTS = {
    # The game's walk cycles repeat every 9.43 units of this distance.
    "query.modified_distance_moved": "query.life_time * 9.4315",
    "query.walk_distance": "query.life_time * 2",
    "query.modified_move_speed": "0.5",
    "query.ground_speed": "2",
    "query.time_stamp": "query.life_time * 20",
    "query.is_alive": "1",
    "query.is_on_ground": "1",
    "query.model_scale": "1",
    "variable.gliding_speed_value": "1",
}
_BUILT_IN = {TIME, "query.anim_time", "query.delta_time", "query.key_frame_lerp_time"}


@dataclass(frozen=True)
class Preview:
    inputs: dict[str, str] = field(default_factory=dict)
    """Molang by full name. These win over the defaults and over the script."""
    script: str = ""
    """The entity's own `initialize` and `pre_animation`."""

    def scope_at(self, time: float, clock: Tree | None = None) -> Scope:
        """`clock` is an `anim_time_update` to apply."""
        values: dict[str, Value] = {TIME: time, "query.anim_time": time, "query.delta_time": _FRAME}
        scope = Scope(values, frozenset(self.inputs))
        for name, text in (DEFAULTS | self.inputs).items():
            tree = parse(text)
            values[name] = tree.value if tree.kind == "value" else scope.number(tree)
        if self.script:
            scope.number(parse(self.script))
        if clock:
            # A clock that adds to itself is stepped once, from 0 to now.
            values.update({"query.anim_time": 0.0, "query.delta_time": time})
            values.update({"query.anim_time": scope.number(clock), "query.delta_time": _FRAME})
        return scope


def settable(names: set[str]) -> list[str]:
    return sorted(name for name in names - _BUILT_IN if name.startswith(("query.", "variable.", "context.")))
