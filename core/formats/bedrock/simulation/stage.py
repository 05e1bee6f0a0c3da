"""A whole simulation: an entity, or an attachable along with its holder."""

from collections.abc import Iterator
from pathlib import Path

from ....report import codes
from ....report.findings import BlockrigError, Report
from ....report.templates import listed
from . import scenarios
from .definition import Definition, read_definition
from .entity import RunningEntity
from .frames import Frame
from .inputs import UserInputs, names_in
from .packs import Packs, pick_entity
from .scenarios import Scenario
from .scope import input_name

FRAMES_PER_SECOND = 60
LONGEST_SECONDS = 600
PLAYER = "minecraft:player"


class Stage:
    """What is needed to run one entity any number of times. An attachable's holder is the packs' player, if any."""

    def __init__(self, packs: Packs, entity: str | None, where: Path, report: Report) -> None:
        """`entity` may be None if the packs have only one. `where` is the pack that findings name."""
        self.packs = packs
        with packs.resources.explaining_errors():
            document = packs.definitions[pick_entity(entity, packs.definitions, where)]
            self.definition = read_definition(document, packs, report)
        self.holder: Definition | None = None
        if self.definition.is_attachable and PLAYER in packs.definitions:
            # The player's own faults are not what was asked about.
            self.holder = read_definition(packs.definitions[PLAYER], packs, Report())
        self.inputs_read, self.variables_set = names_in(self.definition)
        """The full names of the inputs that the entity reads, and of the variables that it sets itself."""

    def scenario_named(self, name: str) -> Scenario:
        """Return a scenario for this entity. Raise `BlockrigError` if there is none of that name."""
        if name not in scenarios.NAMES:
            template = 'There is no scenario "{name}". The scenarios are {names}.'
            args = {"name": name, "names": listed(scenarios.NAMES, len(scenarios.NAMES))}
            raise BlockrigError(codes.BAD_SIMULATION(template, args=args))
        reads = self.inputs_read | (names_in(self.holder)[0] if self.holder else set())
        return Scenario.named(name, {name.partition("(")[0] for name in reads})

    def start(self, scenario: Scenario, user: UserInputs, is_first_person: bool = False) -> "Simulation":
        """Return a new run, which has not had its first frame yet."""
        return Simulation(self, scenario, user, is_first_person)


class Simulation:
    """One run. The user's inputs go to both an attachable and its holder."""

    def __init__(self, stage: Stage, scenario: Scenario, user: UserInputs, is_first_person: bool) -> None:
        self.scenario = scenario
        self.entity = RunningEntity(stage.definition, scenario, user)
        self.holder = RunningEntity(stage.holder, scenario, user) if stage.holder else None
        self.time: float | None = None
        """The time of the last frame, or None before the first."""
        self._elapsed = 0.0
        view = dict.fromkeys(("query.is_first_person", "context.is_first_person"), float(is_first_person))
        for running in filter(None, (self.entity, self.holder)):
            running.inputs.fixed |= view
            if running.definition.identifier == PLAYER:
                running.inputs.fixed["variable.is_first_person"] = float(is_first_person)
        if stage.definition.is_attachable:
            self._equip()

    def step(self, seconds: float = 1 / FRAMES_PER_SECOND) -> Frame:
        """Return the next frame, which is `seconds` after the last one. The first is at the time 0."""
        if self.time is not None:
            self._elapsed += seconds
        self.time = round(self._elapsed, 9)
        holder_frame = None
        if self.holder:
            self.holder.scope.run(self.entity.definition.parent_setup)
            holder_frame = self.holder.step(self.time, seconds)
        frame = self.entity.step(self.time, seconds)
        frame.holder = holder_frame
        return frame

    def frames(self, seconds: float | None = None) -> Iterator[Frame]:
        """Return the frames from the time 0 up to and including `seconds`, or the scenario's own length."""
        seconds = self.scenario.seconds if seconds is None else seconds
        if not 0 <= seconds <= LONGEST_SECONDS:
            template = "A simulation lasts from 0 to {most} seconds, and cannot last {seconds}."
            args = {"most": str(LONGEST_SECONDS), "seconds": f"{seconds:g}"}
            raise BlockrigError(codes.BAD_SIMULATION(template, args=args))
        return (self.step() for _ in range(int(round(seconds * FRAMES_PER_SECOND, 6)) + 1))

    def _equip(self) -> None:
        """Tell the attachable where it is, and the holder what it holds."""
        definition = self.entity.definition
        # No field says that an attachable is worn. Armour hides layers of its wearer's skin, or is drawn as armour.
        looks = [
            definition.resources.get("material.default", ""),
            *(each.name for _, each in definition.render_controllers),
        ]
        slot = "" if definition.parent_setup or any("armor" in name.lower() for name in looks) else "main_hand"
        self.entity.inputs.fixed |= {"query.owner_identifier": PLAYER, "context.item_slot": slot}
        held = {}
        if slot:
            item = next(iter(definition.description["item"].without(())), definition.identifier)
            held = {input_name("query.get_equipped_item_name", [slot]): item.rpartition(":")[2]}
        self.entity.inputs.fixed |= held
        if self.holder:
            self.entity.scope.owner = self.holder.scope
            self.holder.inputs.fixed |= held | {"variable.is_holding_right": float(bool(slot))}
