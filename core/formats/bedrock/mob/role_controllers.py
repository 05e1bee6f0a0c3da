"""Builds the animation controllers that play a mob's clips by their roles.

One controller shows what the mob is doing for the time being, such as walking. A second lays what happens once, such
as a strike, over that. A fade can start only from one state, so a state is not left while it is still fading in.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ....files.json_read import Json
from ....model.clip_roles import Role
from ....molang.lint import all_of, negated
from . import conditions
from .conditions import ALIVE, FINISHED, has_lasted

FADE = 0.2
"""The seconds over which one state gives way to the next."""
_FADE_INTO_ACT = 0.1
_FADE_OUT_OF_ACT = 0.15
_SHORTEST_ACT = 0.3
"""How many seconds a strike or a flinch is shown that is only a pose."""
_SECONDS_OF_A_TURN = 2
"""How long a variant plays if it has no end to wait for, because it is a pose or goes by the distance."""
_PAUSE = "variable.pause_before_extra"
_PAUSE_SECONDS = (4, 10)
_START = "start"
_READY = "default"
BY_PRIORITY = (
    *(Role.DEATH, Role.SLEEP, Role.SIT, Role.SWIM, Role.FALL, Role.JUMP),
    *(Role.FLY, Role.SNEAK, Role.RUN, Role.WALK, Role.IDLE),
)
"""The roles of the first controller. Where several apply, the earliest plays."""
ACTS = (Role.ATTACK, Role.HURT, Role.OCCASIONAL)
"""The roles of the second controller."""
_DUE = {Role.ATTACK: conditions.STRIKE_DUE, Role.HURT: conditions.FLINCH_DUE}


@dataclass(frozen=True)
class RoleClip:
    """A clip as a controller knows it."""

    short_name: str
    role: Role
    has_end: bool = True
    """Whether it takes some time, by a clock that counts seconds."""
    mask: str = ""
    """The short name of the clip that takes the other clips off its bones, if it needs one."""
    spins: bool = False
    """Whether it ends with a bone turned by half a turn or more."""
    own_condition: str = ""
    """If something else plays the clip, the Molang under which it does. The controller then only makes way for it."""


@dataclass
class _Group:
    """The states of one role, which take turns, or the one state that makes way for a clip of somebody else's."""

    name: str
    role: Role
    clips: list[RoleClip]
    enter: list[str]
    """The conditions under which the group is entered. All must hold."""
    stay: list[str] = field(default_factory=list)
    """The conditions under which it is not left for a lower one. If there are none, those of `enter` apply."""

    @property
    def states(self) -> list[str]:
        return [self.name, *(f"{self.name}_{number}" for number in range(2, len(self.clips) + 1))]

    def ways_in(self, other_conditions: list[str]) -> list[Json]:
        """Return the transitions into the state whose turn it is."""
        count = len(self.states)
        turn = f"({self._turn} ?? 0)"
        if self.role is Role.DEATH:
            # A mob dies only once, so its age decides.
            turn = f"math.mod(math.floor(query.life_time), {count})"
        needed = [*other_conditions, *self.enter]
        later = [{state: all_of([*needed, f"{turn} == {index}"])} for index, state in enumerate(self.states) if index]
        return [*later, {self.name: all_of(needed) or "1"}]

    def passing_on(self, index: int) -> list[str]:
        """Return the script with which a state gives the next turn to the one after it."""
        count = len(self.clips)
        return [f"{self._turn} = {(index + 1) % count};"] if count > 1 and self.role is not Role.DEATH else []

    @property
    def _turn(self) -> str:
        return f"variable.{self.name}_turn"


def move_controller(clips: Sequence[RoleClip]) -> Json | None:
    """Return the controller for the roles in `BY_PRIORITY`, or None if it would play no clip."""
    groups = _move_groups(clips)
    if not any(group.clips for group in groups):
        return None
    # A mob that comes into view is in its state at once, without a fade.
    states = {_START: {"transitions": [way for group in groups for way in group.ways_in([])]}}
    for group in reversed(groups):
        exits = [] if group.role is Role.DEATH and group.clips else _exits(group, groups)
        for index, name in enumerate(group.states):
            clip = group.clips[index] if group.clips else None
            transitions = exits + _next_variant(group, index)
            states[name] = _clip_state(clip, group.passing_on(index), transitions, FADE)
    return {"initial_state": _START, "states": states}


def act_controller(clips: Sequence[RoleClip]) -> Json | None:
    """Return the controller for the roles in `ACTS`, or None if there is no such clip."""
    can_die = any(clip.role is Role.DEATH for clip in clips)
    # The conditions under which the first controller shows something other than the idle.
    busy = [all_of(group.enter) for group in _move_groups(clips)[:-1] if group.role is not Role.DEATH]
    busy = list(dict.fromkeys([*busy, conditions.MOVING]))
    groups = _act_groups(clips, busy, [ALIVE] if can_die else [])
    if not groups:
        return None

    has_extras = groups[-1].role is Role.OCCASIONAL
    on_ready = [f"{_PAUSE} = math.random({_PAUSE_SECONDS[0]}, {_PAUSE_SECONDS[1]});"] if has_extras else []
    ways_in = [way for group in groups for way in group.ways_in([has_lasted(_FADE_OUT_OF_ACT)])]
    states = {_READY: _state([], on_ready, ways_in, _FADE_INTO_ACT)}
    for position, group in enumerate(groups):
        breaks: list[Json] = [{_READY: f"!({ALIVE})"}] if can_die else []
        breaks += [way for higher in groups[:position] for way in higher.ways_in([has_lasted(_FADE_INTO_ACT)])]
        if group.role is Role.OCCASIONAL:
            breaks += [{_READY: all_of([has_lasted(_FADE_INTO_ACT), condition])} for condition in busy]
        states |= _act_states(group, breaks)
    return {"initial_state": _READY, "states": states}


def switch_controller(short_names: list[str], off_when: list[str]) -> Json:
    """Return a controller that plays some clips, and fades them out while any of these conditions holds."""
    settled = has_lasted(FADE)
    on = _state(short_names, [], [{"off": all_of([settled, condition])} for condition in off_when], FADE)
    off = _state([], [], [{_READY: all_of([settled, *negated(off_when)])}], FADE)
    return {"initial_state": _READY, "states": {_READY: on, "off": off}}


def usual_condition(role: Role, roles: set[Role]) -> str:
    """Return the Molang under which one of the roles `BY_PRIORITY` applies to a mob that has clips of these `roles`."""
    return all_of(_conditions_of(role, roles)[0])


def _state(animations: list[str], on_entry: list[str], transitions: list[Json], fade: float) -> Json:
    state: Json = {"animations": animations, "on_entry": on_entry, "transitions": transitions}
    if transitions:
        state["blend_transition"] = fade
    return {key: value for key, value in state.items() if value}


def _clip_state(clip: RoleClip | None, on_entry: list[str], transitions: list[Json], fade: float) -> Json:
    if clip is None:
        return _state([], on_entry, transitions, fade)
    state = _state([clip.mask, clip.short_name] if clip.mask else [clip.short_name], on_entry, transitions, fade)
    if clip.spins and transitions:
        # A plain fade would wind the whole turn back.
        state["blend_via_shortest_path"] = True
    return state


def _move_groups(clips: Sequence[RoleClip]) -> list[_Group]:
    """Return the groups of the first controller by their priority. The last is the idle, which may have no clip."""
    roles = {clip.role for clip in clips}
    groups = []
    for role in BY_PRIORITY:
        of_role = [clip for clip in clips if clip.role is role]
        for clip in of_role:
            if clip.own_condition:
                groups.append(_Group(f"during_{clip.short_name}", role, [], [clip.own_condition]))
        own = [clip for clip in of_role if not clip.own_condition]
        if own or role is Role.IDLE:
            groups.append(_Group(role.lower(), role, own, *_conditions_of(role, roles)))
    return groups


def _conditions_of(role: Role, roles: set[Role]) -> tuple[list[str], list[str]]:
    """Return `enter` and `stay` of a role's group, for a mob that has clips of these `roles`."""
    off_ground = f"!({conditions.ON_GROUND})"
    in_air = [off_ground, f"!({conditions.IN_WATER})"]
    can_fly = Role.FLY in roles
    if role is Role.FALL:
        return ([*in_air, conditions.PLUNGING], []) if can_fly else ([*in_air, f"!({conditions.RISING})"], in_air)
    if role is Role.JUMP and can_fly:
        return [*in_air, conditions.RISING], [*in_air, f"!({FINISHED})"]
    if role is Role.JUMP:
        return in_air, []
    if role is Role.RUN and Role.WALK in roles:
        return [conditions.RUNNING], [conditions.STILL_RUNNING]
    enter = {
        Role.DEATH: [f"!({ALIVE})"],
        Role.SLEEP: [conditions.SLEEPING],
        Role.SIT: [conditions.SITTING],
        Role.SWIM: [conditions.IN_WATER],
        Role.FLY: [off_ground],
        Role.SNEAK: [conditions.SNEAKING],
        Role.RUN: [conditions.MOVING],
        Role.WALK: [conditions.MOVING],
        Role.IDLE: [],
    }
    return enter[role], []


def _exits(group: _Group, groups: list[_Group]) -> list[Json]:
    """Return the transitions from any state of a group into the other groups."""
    position = groups.index(group)
    transitions = []
    for higher in groups[:position]:
        # A mob that flies upwards does not jump.
        if not (group.role is Role.FLY and higher.role is Role.JUMP):
            transitions += higher.ways_in([] if higher.role is Role.DEATH else [has_lasted(FADE)])
    has_ended = f"!({all_of(group.stay or group.enter) or '1'})"
    for lower in groups[position + 1 :]:
        transitions += lower.ways_in([has_lasted(FADE), has_ended])
    return transitions


def _next_variant(group: _Group, index: int) -> list[Json]:
    """Return the transition by which a lasting role goes on with its next clip, if it has several."""
    if len(group.clips) < 2 or group.role in (Role.DEATH, Role.JUMP, Role.FALL):
        return []
    is_over = [has_lasted(FADE), FINISHED] if group.clips[index].has_end else [has_lasted(_SECONDS_OF_A_TURN)]
    return [{group.states[(index + 1) % len(group.clips)]: all_of(is_over)}]


def _act_groups(clips: Sequence[RoleClip], busy: list[str], needed: list[str]) -> list[_Group]:
    groups = []
    for role in ACTS:
        own = [clip for clip in clips if clip.role is role and not clip.own_condition]
        if own and role is Role.OCCASIONAL:
            is_time = f"query.state_time >= ({_PAUSE} ?? {_PAUSE_SECONDS[0]})"
            groups.append(_Group("extra", role, own, [*needed, is_time, *negated(busy)]))
        elif own:
            groups.append(_Group(role.lower(), role, own, [*needed, _DUE[role]]))
    return groups


def _act_states(group: _Group, breaks: list[Json]) -> Json:
    """Return the states of an act. Each plays its clip to the end, unless one of the transitions `breaks` is taken."""
    due = _DUE.get(group.role)
    names, clips = group.states, group.clips
    if due and len(clips) == 1:
        # A clip starts anew only in another state.
        names, clips = [group.name, f"{group.name}_again"], clips * 2
    states = {}
    for index, (name, clip) in enumerate(zip(names, clips, strict=True)):
        is_over = [has_lasted(_FADE_OUT_OF_ACT), FINISHED] if clip.has_end else [has_lasted(_SHORTEST_ACT)]
        again = [{names[(index + 1) % len(names)]: all_of([*is_over, due])}] if due else []
        on_entry = [f"{due} = 0;"] if due else []
        transitions = [*breaks, *again, {_READY: all_of(is_over)}]
        states[name] = _clip_state(clip, on_entry + group.passing_on(index), transitions, _FADE_OUT_OF_ACT)
    return states
