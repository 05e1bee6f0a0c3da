"""One run of an exported model, whose scenario and inputs the user changes while it plays."""

import difflib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ....core.formats.bedrock.entity.controllers import AnimationController
from ....core.formats.bedrock.simulation.frames import Frame
from ....core.formats.bedrock.simulation.inputs import UserInputs, parse_inputs
from ....core.formats.bedrock.simulation.scenarios import SWING_SECONDS, Scenario
from ....core.formats.bedrock.simulation.stage import FRAMES_PER_SECOND, Stage
from ....core.linalg.arrays import Floats
from ....core.molang.evaluator import Value

ATTACK_TIME = "variable.attack_time"
_SWING_STEPS = round(SWING_SECONDS * FRAMES_PER_SECOND)


@dataclass(frozen=True, eq=False)
class ExportedModel:
    """A model as the game would load it. None of it refers to Blender."""

    stage: Stage
    geometries: dict[str, str]
    """The lower-case identifier of each armature's geometry, by the armature's name. The main model comes first."""
    pictures: dict[Path, Floats]
    """The pixels of each texture that could be read, with shape (height, width, 4), by the path of its file."""


@dataclass(frozen=True)
class Choices:
    """What the user has set. Times are counted in steps of a sixtieth of a second."""

    scenario: str
    inputs: UserInputs = field(default_factory=dict)
    scenario_start: int = 0
    swing_start: int | None = None


Recording = Mapping[int, Choices]
"""The user's choices by the step from which they hold. The step 0 is always there."""


class Run:
    """A simulation that takes steps of one length, so that its `recording` plays the same again."""

    def __init__(self, model: ExportedModel, choices: Choices) -> None:
        """Take the first step. This and every later step raise `BlockrigError` if the entity's Molang fails."""
        self.model = model
        self.choices = choices
        self.recording = {0: choices}
        self.steps = 0
        """How many steps were taken, which is also the number of the next one."""
        self._simulation = model.stage.start(self._scenario(), choices.inputs)
        self._entities = list(filter(None, (self._simulation.entity, self._simulation.holder)))
        self.frame = self.step()
        """The latest frame."""

    @property
    def situation(self) -> str:
        """The name of the scenario, or in a tour that of its current part."""
        return self._simulation.scenario.part_at(self.frame.time)[1]

    @property
    def can_attack(self) -> bool:
        """Whether the entity reads the progress of a swing, or has a holder, who swings its arm."""
        return ATTACK_TIME in self.model.stage.inputs_read or self.model.stage.holder is not None

    def step(self) -> Frame:
        """Return the next frame."""
        choices = self.choices
        if choices.swing_start is not None:
            steps_of_swing = self.steps - choices.swing_start + 1
            if steps_of_swing <= _SWING_STEPS + 1:
                swing = {ATTACK_TIME: steps_of_swing / _SWING_STEPS} if steps_of_swing <= _SWING_STEPS else {}
                self._give({**choices.inputs, **parse_inputs(swing)})
        self.frame = self._simulation.step()
        self.steps += 1
        return self.frame

    def value_of(self, name: str) -> Value:
        """Return the value of an input by its full name. One that the user has just set counts already."""
        scope = self._simulation.entity.scope
        if (expression := self.choices.inputs.get(name)) and expression.tree.kind == "value":
            return expression.tree.value
        return scope.values.get(name, 0.0)

    def state_of(self, graph: str, state_names: Collection[str]) -> str | None:
        """Return the state of the controller that a graph has become, or None if that is not running.

        `graph` is its name or its imported identifier, and `state_names` are in lower case. An export may have given
        the controller another identifier, so it is known by its states, and only among equals by its name.
        """
        reachable = self.model.stage.definition.reachable
        alike = [
            each.identifier
            for each in reachable
            if isinstance(each, AnimationController) and each.states.keys() == set(state_names)
        ]
        best = difflib.get_close_matches(graph, alike, n=1, cutoff=0)
        return self.frame.states.get(best[0]) if best else None

    def set_inputs(self, inputs: UserInputs) -> None:
        """Replace all the inputs that override the scenario's."""
        self.choose(replace(self.choices, inputs=inputs))

    def set_scenario(self, name: str) -> None:
        """Go on in another scenario, so that the entity's transitions into it show."""
        self.choose(replace(self.choices, scenario=name, scenario_start=self.steps))

    def attack(self) -> None:
        """Start a swing."""
        self.choose(replace(self.choices, swing_start=self.steps))

    def choose(self, choices: Choices) -> None:
        """Let these choices hold from the next step on."""
        self.choices = self.recording[self.steps] = choices
        self._simulation.scenario = self._scenario()
        for entity in self._entities:
            entity.inputs.scenario = self._simulation.scenario
        self._give(choices.inputs)

    def _give(self, inputs: UserInputs) -> None:
        for entity in self._entities:
            entity.inputs.user = dict(inputs)

    def _scenario(self) -> Scenario:
        scenario = self.model.stage.scenario_named(self.choices.scenario)
        start = round(self.choices.scenario_start / FRAMES_PER_SECOND, 9)
        parts = [(start + time, name) for time, name in scenario.parts]
        # The frame on show is still from before the start, and must lie in some part too.
        return replace(scenario, parts=((0.0, parts[0][1]), *parts))


def replayed(model: ExportedModel, recording: Recording) -> Iterator[Frame]:
    """Yield the frames of a recorded run. After the last change, the run goes on for good."""
    run = Run(model, recording[0])
    yield run.frame
    while True:
        if choices := recording.get(run.steps):
            run.choose(choices)
        yield run.step()
