"""Finds a state that is never left, and states that swap in every frame."""

from collections.abc import Iterator

from .....molang.evaluator import Value
from .....report import codes
from .....report.findings import Finding
from .....report.templates import listed
from ...entity.controllers import Entry, State
from ..definition import Definition
from ..frames import Frame, Switch
from ..inputs import CLOCKS, is_set_by_the_game
from ..playback import ANIM_TIME, STATE_QUERIES
from ..stage import FRAMES_PER_SECOND, Simulation, Stage
from .exits import Outlook, late_script_for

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
        if not self._simulation.entity.scope.values.get("query.is_alive"):
            return
        for name, (switch, time) in self._entered.items():
            state = switch.entered
            if frame.states.get(name) != state.name or state is switch.controller.initial_state:
                continue
            if (name, state.name) in self._found or _names_read(switch.transition) & _ABOUT_DEATH:
                continue
            if finding := self._stuck_finding(switch, time, frame):
                self._found[name, state.name] = finding

    def _stuck_finding(self, switch: Switch, time: float, frame: Frame) -> Finding | None:
        """Return a warning if the state that `switch` entered at `time` is never left, and else None."""
        state = switch.entered
        args = {"controller": switch.controller.identifier, "state": state.name, "time": f"{time:.2f}"}
        # A state that only the time leads to may be meant to last, as the one after an introduction is.
        has_cause = bool(_names_read(switch.transition) - _TIMERS - set(STATE_QUERIES))
        exits = [each for each in state.transitions if each.name.lower() in switch.controller.states]
        if not exits:
            template = (
                'The controller "{controller}" enters the state "{state}" at {time} s, and that has no transition '
                "out of it. The entity will stay in it until it is loaded again."
            )
            return state.node.finding(template, codes.STATE_NEVER_LEFT, args=args) if has_cause else None
        # The clips of the state that was left can set variables for as long as they fade out.
        fade_seconds = switch.left.fade[0][-1] if switch.left.fade else 0.0
        if frame.time - time < max(_SHORTEST_STAY, fade_seconds):
            return None

        outlook = Outlook(self._simulation.entity, switch.controller, state)
        open_exits = [each for each in exits if not outlook.never_holds(each)]
        fixed = {name for each in exits for name in _names_read(each) if outlook.is_fixed(name)}
        if fixed and not open_exits:
            return _waiting_in_vain(switch, time, fixed, self._stage.definition)
        if has_cause and self._is_stuck(switch, open_exits, outlook, frame):
            template = (
                'The controller "{controller}" enters the state "{state}" at {time} s and never leaves it, '
                "although the condition that led there has ended."
            )
            return state.node.finding(template, codes.STATE_NEVER_LEFT, args=args)
        return None

    def _is_stuck(self, switch: Switch, exits: list[Entry], outlook: Outlook, frame: Frame) -> bool:
        """Return whether the cause of a state has ended, and nothing that the run has not tried could end the state."""
        if self._simulation.entity.scope.would_hold(switch.transition.expression):
            return False
        for name in set().union(*map(_names_read, exits)):
            if name in _TIMERS or (name in STATE_QUERIES and self._is_still_playing(switch.entered, frame)):
                return False
            is_untried = name not in self._varied and name not in STATE_QUERIES
            has_source = name in self._stage.variables_set or is_set_by_the_game(name, self._stage.definition)
            may_be_set_by_missing_clip = name.startswith("variable.") and self._stage.definition.missing_in(
                switch.entered
            )
            if is_untried and (has_source or may_be_set_by_missing_clip) and not outlook.is_fixed(name):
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


def _waiting_in_vain(switch: Switch, time: float, names: set[str], definition: Definition) -> Finding:
    """Return the warning for a state whose transitions wait for queries or variables that can no longer change."""
    controller, state, waited_for = switch.controller.identifier, switch.entered, listed(sorted(names))
    if late := late_script_for(names, definition):
        clip, script_time = late
        template = (
            'The controller "{controller}" enters the state "{state}" at {time} s and never leaves it. It waits for '
            '{names}, but the script of "{clip}" at {script_time} s never runs, because that clip ends at {length} s.'
        )
        args = {
            "controller": controller,
            "state": state.name,
            "time": f"{time:.2f}",
            "names": waited_for,
            "clip": clip.identifier,
            "script_time": f"{script_time:g}",
            "length": f"{clip.file_clip.length:g}",
        }
        remedy = 'Move the script to an earlier time, or raise the clip\'s "animation_length".'
        return state.node.finding(template, codes.STATE_NEVER_LEFT, args=args, remedy=remedy)
    template = (
        'The controller "{controller}" enters the state "{state}" at {time} s and never leaves it. It waits for '
        "{names}, which nothing can change during that state."
    )
    args = {"controller": controller, "state": state.name, "time": f"{time:.2f}", "names": waited_for}
    remedy = "Correct the name, or set the variable from a script or a timeline that runs during the state."
    return state.node.finding(template, codes.STATE_NEVER_LEFT, args=args, remedy=remedy)


def _swapping(row: list[Switch], time: float) -> Finding:
    template = (
        'The controller "{controller}" swaps between the states {states} in every frame at {time} s, so their clips '
        "start again and again, and the model flickers."
    )
    names = listed(dict.fromkeys(switch.left.name for switch in row))
    args = {"controller": row[0].controller.identifier, "states": names, "time": f"{time:.2f}"}
    return row[-1].transition.node.finding(template, codes.STATES_SWAP, args=args)
