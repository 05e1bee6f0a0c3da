"""Finds the variables and the inputs that had no value, and the clips and the states that a run did not reach."""

from collections.abc import Iterator

from .....report import codes
from .....report.findings import Finding
from .....report.templates import listed
from ...entity.controllers import AnimationController
from ..frames import Frame
from ..inputs import is_set_by_the_game
from ..stage import Simulation, Stage

_MOST_LISTED = 40


class UseWatcher:
    """Notes what has played."""

    def __init__(self, stage: Stage, simulation: Simulation) -> None:
        self._stage = stage
        self._simulation = simulation
        self._clips: set[str] = set()
        self._states: set[tuple[str, str]] = set()

    def watch(self, frame: Frame) -> None:
        """Note the clips and the states of a frame."""
        self._clips.update([turn.clip.identifier for turn in frame.turns])
        self._states.update(frame.states.items())
        self._states.update([(switch.controller.identifier, switch.left.name) for switch in frame.switches])

    def findings(self) -> Iterator[Finding]:
        """Yield a warning for each variable that was read too early, and a note for each of the lists."""
        yield from self._variable_findings()
        stage, scenario = self._stage, self._simulation.scenario.name
        yield from unset_input_findings(stage, self._simulation)

        played = {identifier.lower() for identifier in self._clips}
        named = [node.text() for _, node in stage.definition.description["animations"].members()]
        clips = [name for name in named if name.lower() in stage.packs.resources.clips and name.lower() not in played]
        if clips:
            template = 'These clips did not play in the scenario "{scenario}": {clips}.'
            yield codes.NOT_REACHED(template, args={"scenario": scenario, "clips": listed(dict.fromkeys(clips))})
        for controller in stage.definition.reachable:
            if isinstance(controller, AnimationController):
                names = [state.name for state in controller.states.values()]
                if states := [name for name in names if (controller.identifier, name) not in self._states]:
                    template = 'In the scenario "{scenario}", "{controller}" did not reach these states: {states}.'
                    args = {"scenario": scenario, "controller": controller.identifier, "states": listed(states)}
                    yield codes.NOT_REACHED(template, args=args)

    def _variable_findings(self) -> Iterator[Finding]:
        stage = self._stage
        for name, node in self._simulation.entity.scope.unset_reads.items():
            is_input = name in stage.inputs_read
            if is_input and is_set_by_the_game(name, stage.definition):
                continue
            if is_input:
                template = '"{variable}" is read here, but nothing sets it. The game takes it as 0, and logs an error.'
            else:
                template = '"{variable}" is read here before it is set. The game takes it as 0, and logs an error.'
            yield (node or stage.definition.description).finding(
                template, codes.UNSET_VARIABLE, args={"variable": name}
            )


def unset_input_findings(stage: Stage, simulation: Simulation) -> Iterator[Finding]:
    """Yield a note if the entity reads inputs that have had no value in this run."""
    if unset := sorted(name for name in stage.inputs_read if not simulation.entity.inputs.is_supplied(name)):
        template = '"{entity}" reads these inputs, which nothing has set, so they were 0: {inputs}.'
        args = {"entity": stage.definition.identifier, "inputs": listed(unset, _MOST_LISTED)}
        yield codes.UNSET_INPUTS(template, args=args)
