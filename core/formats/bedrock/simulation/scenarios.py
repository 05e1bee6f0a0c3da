"""The situations that an entity can be put into. Each gives the values of some queries and variables by the time."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

Values = dict[str, float]

TICKS_PER_SECOND = 20
SWING_SECONDS = 0.3
"""How long the game takes to raise `variable.attack_time` from 0 to 1."""
_FIRST_EVENT = 0.5
_BETWEEN_EVENTS = 2.0
"""A mob strikes, or is hurt, first after `_FIRST_EVENT` seconds and then at this interval."""
_HURT_TICKS = 10
_HEALTH = 20.0
_DAMAGE = 2.0
_USUAL_SECONDS = 4.0
_PAUSE_IN_A_TOUR = 1.5

STANDING: Values = {
    "query.is_on_ground": 1.0,
    "query.is_alive": 1.0,
    "query.health": _HEALTH,
    "query.max_health": _HEALTH,
    # This is the size of a model's pixel in blocks.
    "query.model_scale": 0.0625,
    "query.modified_move_speed": 0.0,
    "query.ground_speed": 0.0,
    # The evoker's fang hides itself once this many ticks have run out.
    "query.life_span": 22.0,
    "variable.attack_time": 0.0,
    # The game's clips divide by the first of these, and lower the arm unless the others are 1.
    "variable.gliding_speed_value": 1.0,
    "variable.player_arm_height": 1.0,
    "context.player_offhand_arm_height": 1.0,
}
"""The values of every scenario, unless it has others. Any other input is 0."""


def _moving(speed: float, blocks_per_second: float, **flags: float) -> Callable[[float], Values]:
    values = {"query.modified_move_speed": speed, "query.ground_speed": blocks_per_second, "query.is_moving": 1.0}
    values |= {f"query.{name}": value for name, value in flags.items()}
    return lambda _time: values


def _since_event(time: float) -> float | None:
    """Return the seconds since the last strike or blow, or None before the first."""
    since_first = round(time - _FIRST_EVENT, 9)
    return round(since_first % _BETWEEN_EVENTS, 9) if since_first >= 0 else None


def _attacking(time: float) -> Values:
    since = _since_event(time)
    progress = since / SWING_SECONDS if since is not None and since <= SWING_SECONDS else 0.0
    return {"variable.attack_time": progress, "query.has_target": 1.0, "variable.has_target": 1.0}


def _hurt(time: float) -> Values:
    since = _since_event(time)
    if since is None:
        return {"query.hurt_time": 0.0}
    blows = 1 + (time - _FIRST_EVENT) // _BETWEEN_EVENTS
    ticks_left = max(_HURT_TICKS - int(since * TICKS_PER_SECOND), 0)
    return {"query.hurt_time": float(ticks_left), "query.health": max(_HEALTH - _DAMAGE * blows, 1.0)}


def _dying(time: float) -> Values:
    since = round(time - _FIRST_EVENT, 9)
    if since < 0:
        return {"query.death_ticks": 0.0}
    return {"query.is_alive": 0.0, "query.health": 0.0, "query.death_ticks": float(int(since * TICKS_PER_SECOND))}


_VALUES_AT: dict[str, Callable[[float], Values]] = {
    "stand": lambda _time: {},
    "walk": _moving(0.4, 2.0),
    "run": _moving(1.0, 5.6, is_sprinting=1.0),
    "attack": _attacking,
    "hurt": _hurt,
    "swim": _moving(0.4, 2.0, is_on_ground=0.0, is_in_water=1.0, is_in_water_or_rain=1.0, is_swimming=1.0),
    "fly": _moving(0.6, 3.0, is_on_ground=0.0),
    "baby": lambda _time: {"query.is_baby": 1.0, "query.model_scale": 0.03125},
    "die": _dying,
}
"""In the order of a tour, which ends in death."""
_DISTANCES = ("query.modified_distance_moved", "query.walk_distance")
_SPEEDS = ("query.modified_move_speed", "query.ground_speed", "query.is_moving")
_REACTS_TO = {
    "walk": (*_SPEEDS, *_DISTANCES),
    "run": ("query.is_sprinting", *_SPEEDS[:2]),
    "attack": ("variable.attack_time", "query.has_target", "variable.has_target"),
    "hurt": ("query.hurt_time", "query.health"),
    "swim": ("query.is_in_water", "query.is_in_water_or_rain", "query.is_swimming"),
    "fly": ("query.is_on_ground",),
    "baby": ("query.is_baby",),
    "die": ("query.is_alive", "query.death_ticks", "query.health"),
}
"""A tour has a scenario if the entity reads one of these inputs."""
TOUR = "tour"
NAMES = (*_VALUES_AT, TOUR)


@dataclass(frozen=True)
class Scenario:
    """One situation, or several in a row. The last goes on for good."""

    name: str
    parts: tuple[tuple[float, str], ...]
    """The second at which each part starts, and the name of its scenario."""
    seconds: float
    """How long it is run, unless the user asks for another length."""

    @classmethod
    def named(cls, name: str, reads: Collection[str]) -> "Scenario":
        """Return one of `NAMES`, for an entity that reads these queries and variables."""
        if name != TOUR:
            return cls(name, ((0.0, name),), _USUAL_SECONDS)
        parts, time = [(0.0, "stand")], _PAUSE_IN_A_TOUR
        for part, inputs in _REACTS_TO.items():
            if any(each in reads for each in inputs):
                parts.append((time, part))
                time += _USUAL_SECONDS
                if part != "die":
                    parts.append((time, "stand"))
                    time += _PAUSE_IN_A_TOUR
        return cls(name, tuple(parts), max(time, _USUAL_SECONDS))

    def part_at(self, time: float) -> tuple[float, str]:
        """Return the start and the name of the part that is on at `time` seconds."""
        return next(part for part in reversed(self.parts) if part[0] <= max(time, 0))

    def values_at(self, time: float) -> Values:
        """Return the inputs at `time` seconds."""
        start, name = self.part_at(time)
        return STANDING | _VALUES_AT[name](time - start)
