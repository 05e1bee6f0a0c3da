"""Finds a state that is never left, and states that swap in every frame."""

from collections.abc import Iterator

from .....molang.evaluator import Value
from .....report import codes
from .....report.findings import Finding
from .....report.templates import listed
from ...entity.controllers import Entry, State
from ..frames import Frame, Switch
from ..inputs import CLOCKS, is_set_by_the_game
from ..playback import ANIM_TIME, STATE_QUERIES
from ..stage import FRAMES_PER_SECOND, Simulation, Stage

_SWAPS_IN_A_ROW = 12
_SHORTEST_STAY = 1.0
"""A state that could still be left counts as stuck only after this many seconds."""
_TIMERS = {*CLOCKS, ANIM_TIME, "query.state_time"}
_ABOUT_DEATH = {"query.is_alive", "query.death_ticks", "query.health"}


class StateWatcher:
    """Follows each controller's changes of state."""

    def __init__(self, stage: Stage, simulation: Simulation) -> None:
        self._stage = stage
        self._simulation = simulation
        self._entered: dict[str, tuple[Switch, float]] = {}
        """The last switch of each controller and its time, by the controller's identifier."""
        self._in_a_row: dict[str, list[Switch]] = {}
        self._bare_inputs = {name.partition("(")[0] for name in stage.inputs_read}
        self._first_values: dict[str, Value] | None = None
        self._varied: set[str] = set()
        """The inputs that have had more than one value."""
        self._last: Frame | None = None
        self._found: dict[tuple[str, str], Finding] = {}

    def watch(self, frame: Frame) -> None:
        """Note the frame's switches. Before each part of a tour that follows a pause, look for stuck states."""
        values = self._simulation.entity.scope.values
        if self._first_values is None:
            self._first_values = {name: values.get(name, 0.0) for name in self._bare_inputs}
        self._varied.update(name for name, first in self._first_values.items() if values.get(name, 0.0) != first)

        rows, self._in_a_row = self._in_a_row, {}
        for switch in frame.switches:
            name = switch.controller.identifier
            self._entered[name] = switch, frame.time
            row = self._in_a_row[name] = [*rows.get(name, ())[-_SWAPS_IN_A_ROW:], switch]
            if len(row) == _SWAPS_IN_A_ROW and len({each.entered for each in row}) > 1:
                self._found.setdefault((name, ""), _swapping(row, frame.time))
        self._last = frame
        scenario = self._simulation.scenario
        if scenario.part_at(frame.time)[1] == "stand" != scenario.part_at(frame.time + 1.5 / FRAMES_PER_SECOND)[1]:
            self._look_for_stuck_states(frame)

    def findings(self) -> Iterator[Finding]:
        """Yield a warning for each controller that swaps, and for each state that it is stuck in."""
        if self._last:
            self._look_for_stuck_states(self._last)
        yield from self._found.values()

    def _look_for_stuck_states(self, frame: Frame) -> None:
        for name, (switch, time) in self._entered.items():
            state = switch.entered
            if frame.states.get(name) != state.name or state is switch.controller.initial_state:
                continue
            causes = _names_read(switch.transition) - _TIMERS - set(STATE_QUERIES)
            if not causes or causes & _ABOUT_DEATH or not self._simulation.entity.scope.values.get("query.is_alive"):
                continue
            exits = [each for each in state.transitions if each.name.lower() in switch.controller.states]
            if not exits:
                template = (
                    'The controller "{controller}" enters the state "{state}" at {time} s, and that has no transition '
                    "out of it. The entity will stay in it until it is loaded again."
                )
            elif frame.time - time >= _SHORTEST_STAY and self._is_stuck(switch, exits, frame):
                template = (
                    'The controller "{controller}" enters the state "{state}" at {time} s and never leaves it, '
                    "although the condition that led there has ended."
                )
            else:
                continue
            args = {"controller": name, "state": state.name, "time": f"{time:.2f}"}
            finding = state.node.finding(template, codes.STATE_NEVER_LEFT, args=args)
            self._found.setdefault((name, state.name), finding)

    def _is_stuck(self, switch: Switch, exits: list[Entry], frame: Frame) -> bool:
        """Return whether the cause of a state has ended, and nothing that the run has not tried could end the state."""
        if self._simulation.entity.scope.would_hold(switch.transition.expression):
            return False
        for name in set().union(*map(_names_read, exits)):
            if name in _TIMERS or (name in STATE_QUERIES and self._is_still_playing(switch.entered, frame)):
                return False
            is_untried = name not in self._varied and name not in STATE_QUERIES
            could_change = name in self._stage.variables_set or is_set_by_the_game(name, self._stage.definition)
            if is_untried and could_change:
                return False
        return True

    def _is_still_playing(self, state: State, frame: Frame) -> bool:
        """Return whether a state has a controller, or a clip that is not playing or is on its way to its end."""
        animations = self._stage.definition.animations
        own = {animations[entry.name.lower()] for entry in state.animations if entry.name.lower() in animations}
        ended = {turn.clip for turn in frame.turns if turn.clock >= turn.clip.file_clip.length}
        never_moved = {turn.clip for turn in frame.turns if turn.contributes and not turn.clock}
        return bool(own - ended - never_moved)


def _names_read(entry: Entry) -> set[str]:
    names = entry.expression.tree.names() if entry.expression else set()
    return {name for name in names if not name.startswith(("math.", "temp."))}


def _swapping(row: list[Switch], time: float) -> Finding:
    template = (
        'The controller "{controller}" swaps between the states {states} in every frame at {time} s, so their clips '
        "start again and again, and the model flickers."
    )
    names = listed(dict.fromkeys(switch.left.name for switch in row))
    args = {"controller": row[0].controller.identifier, "states": names, "time": f"{time:.2f}"}
    return row[-1].transition.node.finding(template, codes.STATES_SWAP, args=args)
