"""Finds the variables and the inputs that had no value, and the clips and the states that a run did not reach."""

from collections.abc import Iterator

from .....files.json_node import Node
from .....report import codes
from .....report.findings import Finding
from .....report.nearest import with_nearest
from .....report.templates import listed
from ...entity.controllers import AnimationController
from ...pack import game_names
from ..frames import Frame
from ..inputs import is_set_by_the_game, is_unknown_query
from ..scenarios import TOUR
from ..stage import Simulation, Stage

_MOST_LISTED = 40
_PROPERTY = "query.property("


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
        yield from unset_property_findings(stage, self._simulation)
        yield from unset_input_findings(stage, self._simulation)

        remedy = "Pass --set for the inputs that lead there." if scenario == TOUR else None
        played = {identifier.lower() for identifier in self._clips}
        named = [node.text() for _, node in stage.definition.description["animations"].members()]
        clips = [name for name in named if name.lower() in stage.packs.resources.clips and name.lower() not in played]
        if clips:
            template = 'These clips did not play in the scenario "{scenario}": {clips}.'
            args = {"scenario": scenario, "clips": listed(dict.fromkeys(clips))}
            yield codes.NOT_REACHED(template, args=args, remedy=remedy)
        for controller in stage.definition.reachable:
            if isinstance(controller, AnimationController):
                names = [state.name for state in controller.states.values()]
                if states := [name for name in names if (controller.identifier, name) not in self._states]:
                    template = 'In the scenario "{scenario}", "{controller}" did not reach these states: {states}.'
                    args = {"scenario": scenario, "controller": controller.identifier, "states": listed(states)}
                    yield codes.NOT_REACHED(template, args=args, remedy=remedy)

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
    """Yield findings for the inputs other than properties that the entity reads, and that have had no value."""
    unset = [name for name in _unset_inputs(stage, simulation) if not name.startswith(_PROPERTY)]
    if unknown := set(filter(is_unknown_query, unset)):
        yield from _unknown_query_findings(stage, {name.partition("(")[0] for name in unknown})
    if known := [name for name in unset if name not in unknown]:
        template = '"{entity}" reads these inputs, which nothing has set, so they were 0: {inputs}.'
        args = {"entity": stage.definition.identifier, "inputs": listed(known, _MOST_LISTED)}
        yield codes.UNSET_INPUTS(template, args=args)
    if hidden := _hidden_variables_of_holder(stage):
        template = (
            '"{entity}" reads these variables of its holder, who has not made them public, so they were 0: {names}.'
        )
        remedy = 'Add a player that sets them, and that lists them as "public" under "variables" in its scripts.'
        args = {"entity": stage.definition.identifier, "names": listed(hidden, _MOST_LISTED)}
        yield codes.UNSET_INPUTS(template, args=args, remedy=remedy)


def unset_property_findings(stage: Stage, simulation: Simulation) -> Iterator[Finding]:
    """Yield a note if the entity reads properties that neither a behaviour pack nor the user has given a value."""
    unset = [name for name in _unset_inputs(stage, simulation) if name.startswith(_PROPERTY)]
    if not unset:
        return
    template = '"{entity}" reads these properties, which nothing has set, so they were 0: {inputs}.'
    if stage.definition.behavior.properties:
        remedy = "Correct the names, or add the properties to the entity in the behaviour pack."
    else:
        remedy = (
            'Put the behaviour pack beside this pack, and list either under the "dependencies" of the other\'s '
            "manifest. Or pass --set NAME=MOLANG."
        )
    args = {"entity": stage.definition.identifier, "inputs": listed(unset, _MOST_LISTED)}
    yield codes.UNSET_INPUTS(template, args=args, remedy=remedy)


def _unset_inputs(stage: Stage, simulation: Simulation) -> list[str]:
    return sorted(name for name in stage.inputs_read if not simulation.entity.inputs.is_supplied(name))


def _unknown_query_findings(stage: Stage, unknown: set[str]) -> Iterator[Finding]:
    """Yield a warning at the first place that reads each of these queries."""
    places: dict[str, Node] = {}
    for expression in stage.definition.expressions():
        for name in sorted(unknown & expression.tree.names()):
            places.setdefault(name, expression.node)
    for name, node in places.items():
        template = "The game has no {name}, so this Molang will not work."
        finding = node.finding(template, codes.UNKNOWN_NAME, args={"name": name})
        yield with_nearest(finding, name, game_names.queries(for_mod=False))


def _hidden_variables_of_holder(stage: Stage) -> list[str]:
    """Return the variables that an attachable asks its holder for, and that the holder does not let others read."""
    if stage.holder is None:
        return []
    asked = set()
    for expression in stage.definition.expressions():
        for part in expression.tree.parts():
            if part.kind == "->" and str(part.children[1].value).startswith("variable."):
                asked.add(".".join(str(part.children[1].value).split(".")[:2]))
    return sorted(asked - stage.holder.public_variables)
