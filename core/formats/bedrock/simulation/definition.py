"""Reads a client entity or an attachable along with every clip, controller and geometry that it names."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ....files.json_node import Node
from ....model.clip import Loop
from ....report import codes
from ....report.findings import BlockrigError, Report
from ....report.templates import listed
from ..animation.read import FileClip, read_clip
from ..animation.settings import EventKind
from ..entity import controllers
from ..entity.controllers import AnimationController, Entry, Expression, RenderController, Script, State
from ..entity.definition import ROOTS, VANILLA_CONTROLLERS
from ..entity.versions import lacks_animate
from ..geometry.read import FileGeometry, read_geometry, require_within_limits
from ..pack.vanilla_names import is_supplied
from .packs import Behavior, Packs

_DEEPEST_NESTING = 64
_PLAIN_RENDERING = {
    "geometry": "Geometry.default",
    "textures": ["Texture.default"],
    "materials": [{"*": "Material.default"}],
}
"""What stands in for a render controller of the game's that the packs lack."""


@dataclass(frozen=True, eq=False)
class Clip:
    """A clip with the Molang of its playback fields and of its timeline."""

    file_clip: FileClip
    fields: dict[str, Expression]
    """Those of "anim_time_update", "blend_weight", "start_delay" and "loop_delay" that it has."""
    timeline: dict[float, Script]
    """The scripts by their times in seconds."""

    @property
    def identifier(self) -> str:
        """The clip's identifier, as the entity spells it."""
        return self.file_clip.identifier

    @property
    def is_one_shot(self) -> bool:
        """Whether it has an end, and does not start again there."""
        return self.file_clip.loop is not Loop.LOOP and self.file_clip.length > 0

    def expressions(self) -> Iterator[Expression]:
        """Yield all the Molang of the clip."""
        yield from self.fields.values()
        yield from (expression for script in self.timeline.values() for expression in script)
        for channel in self.file_clip.channels:
            yield from (Expression(tree, channel.node) for tree in channel.expressions)


Animation = Clip | AnimationController
"""What a short name in an entity's table of animations can stand for."""


@dataclass(eq=False)
class Definition:
    """All that the game reads for one entity or attachable. Short names are in lower case."""

    identifier: str
    description: Node
    is_attachable: bool
    behavior: Behavior
    initialize: Script = ()
    pre_animation: Script = ()
    parent_setup: Script = ()
    scales: dict[str, Expression] = field(default_factory=dict)
    """Those of the scripts "scale", "scalex", "scaley" and "scalez" that it has."""
    public_variables: frozenset[str] = frozenset()
    """The full names of the variables that other entities can read."""
    animations: dict[str, Animation] = field(default_factory=dict)
    """The clips and controllers that could be found, by their short names."""
    roots: list[tuple[Animation, Entry]] = field(default_factory=list)
    """What is played in each frame, in order."""
    render_controllers: list[tuple[RenderController, Entry]] = field(default_factory=list)
    resources: dict[str, str] = field(default_factory=dict)
    """The identifier, path or name that each resource stands for, by a name such as "geometry.default"."""
    geometries: dict[str, FileGeometry] = field(default_factory=dict)
    """The geometries that could be found, by their identifiers in lower case."""
    missing: set[str] = field(default_factory=set)
    """The short names of the clips and controllers that the entity lists and plays, but that the packs lack."""

    @cached_property
    def reachable(self) -> list[Animation]:
        """The clips and controllers that a script or a state names, each once."""
        found = list(dict.fromkeys(animation for animation, _ in self.roots))
        for animation in found:
            found += [child for child in self.children_of(animation) if child not in found]
        return found

    def children_of(self, animation: Animation) -> list[Animation]:
        """Return the clips and controllers that the states of a controller play, each once. A clip has none."""
        if isinstance(animation, Clip):
            return []
        names = [entry.name.lower() for state in animation.states.values() for entry in state.animations]
        return list(dict.fromkeys(self.animations[name] for name in names if name in self.animations))

    def missing_in(self, state: State) -> set[str]:
        """Return the short names of the clips and controllers that a state plays, but that the packs lack."""
        return self.missing.intersection(entry.name.lower() for entry in state.animations)

    def expressions(self) -> Iterator[Expression]:
        """Yield all the Molang that can run for this entity."""
        yield from self.initialize
        yield from self.expressions_of_each_frame()
        for animation in self.reachable:
            yield from animation.expressions()

    def expressions_of_each_frame(self) -> Iterator[Expression]:
        """Yield the Molang of the scripts and the render controllers, which runs whichever clips and states are on."""
        yield from (*self.pre_animation, *self.parent_setup, *self.scales.values())
        yield from (entry.expression for _, entry in (*self.roots, *self.render_controllers) if entry.expression)
        for controller, _ in self.render_controllers:
            yield from controller.expressions()


def read_definition(document: Node, packs: Packs, report: Report) -> Definition:
    """Return the entity or the attachable in a file. What is missing is reported, and left out as in the game.

    Raise `BlockrigError` for a malformed value, for Molang that does not parse, and for a controller inside itself.
    """
    return _Reader(document, packs, report).read()


class _Reader:
    def __init__(self, document: Node, packs: Packs, report: Report) -> None:
        self._packs = packs
        self._report = report
        self._is_legacy = lacks_animate(document.value)
        is_attachable = not document[ROOTS["entity"]]
        self._description = document[ROOTS["attachables" if is_attachable else "entity"]]["description"]
        identifier = self._description["identifier"].text()
        behavior = Behavior() if is_attachable else packs.behavior_of(identifier)
        self._definition = Definition(identifier, self._description, is_attachable, behavior)
        self._table = {name.lower(): node for name, node in self._description["animations"].members()}
        self._legacy_table = {
            name.lower(): node
            for item in self._description["animation_controllers"].items()
            for name, node in item.members()
        }
        self._by_identifier: dict[str, Animation | None] = {}
        self._open: list[str] = []
        """The identifiers of the controllers that are being read, the outermost first."""

    def read(self) -> Definition:
        definition, scripts = self._definition, self._description["scripts"]
        definition.pre_animation = controllers.read_script(scripts["pre_animation"])
        definition.parent_setup = controllers.read_script(scripts["parent_setup"])
        for key, node in scripts.members():
            if key.lower() in ("scale", "scalex", "scaley", "scalez"):
                definition.scales[key.lower()] = controllers.read_expression(node)
        public = [
            name.lower().partition(".")[2] for name, node in scripts["variables"].members() if node.value == "public"
        ]
        definition.public_variables = frozenset(f"variable.{name}" for name in public)

        for name, node in self._legacy_table.items():
            if animation := self._animation_at(node):
                definition.roots.append((animation, Entry(name, node, None)))
        if self._is_legacy:
            self._report_ignored_scripts(scripts)
        else:
            definition.initialize = controllers.read_script(scripts["initialize"])
            listed_already = [animation for animation, _ in definition.roots]
            for entry in controllers.read_entries(scripts["animate"]):
                animation = self._animation_named(entry)
                if animation and animation not in listed_already:
                    definition.roots.append((animation, entry))
        self._read_resources()
        self._read_render_controllers()
        return definition

    def _report_ignored_scripts(self, scripts: Node) -> None:
        for key in ("initialize", "animate"):
            if scripts[key]:
                template = 'A file of format 1.8.0 has no script "{script}", so this one never runs.'
                remedy = 'Set the file\'s "format_version" to 1.10.0.'
                self._report.add(scripts[key].finding(template, codes.ODD_FILE, args={"script": key}, remedy=remedy))

    def _animation_named(self, entry: Entry) -> Animation | None:
        name = entry.name.lower()
        node = self._table.get(name) or self._legacy_table.get(name)
        if node is None:
            template = '"{entity}" has no animation with the short name "{name}", so nothing plays here.'
            args = {"entity": self._definition.identifier, "name": entry.name}
            # The game's own mobs share controllers, and leave out the clips that they do not need.
            is_meant = args["entity"].startswith("minecraft:") and bool(self._open) and is_supplied(self._open[-1])
            self._report.add(
                entry.node.finding(template, codes.NOT_APPLIED if is_meant else codes.NOT_SIMULATED, args=args)
            )
            return None
        animation = self._animation_at(node)
        if animation:
            self._definition.animations[name] = animation
        else:
            self._definition.missing.add(name)
        return animation

    def _animation_at(self, node: Node) -> Animation | None:
        identifier = node.text()
        key = identifier.lower()
        if key in self._open or len(self._open) > _DEEPEST_NESTING:
            raise self._endless_nesting(node, key)
        if key not in self._by_identifier:
            self._by_identifier[key] = self._read_clip(identifier) or self._read_controller(identifier)
            if self._by_identifier[key] is None:
                self._report_missing(node)
        return self._by_identifier[key]

    def _read_clip(self, identifier: str) -> Clip | None:
        node = self._packs.resources.clips.get(identifier.lower())
        if node is None:
            return None
        clip = read_clip(identifier, node)
        lines: dict[float, list[str]] = {}
        for time, event in clip.events:
            if event.kind is EventKind.TIMELINE:
                lines.setdefault(time, []).append(event.script)
        timeline = {time: controllers.script_of_lines(lines[time], node["timeline"]) for time in sorted(lines)}
        return Clip(clip, {key: controllers.read_expression(node[key]) for key in clip.molang}, timeline)

    def _read_controller(self, identifier: str) -> AnimationController | None:
        found = self._packs.controller("animation_controllers", identifier)
        if found is None:
            return None
        controller = controllers.read_animation_controller(identifier, *found)
        if controller.initial_state is None:
            template = 'The controller "{name}" has no state "{state}" to start in, so it plays nothing.'
            args = {"name": identifier, "state": controller.node["initial_state"].text("default")}
            self._report.add(controller.node.finding(template, codes.NOT_SIMULATED, args=args))
        self._open.append(identifier.lower())
        for state in controller.states.values():
            for entry in state.animations:
                self._animation_named(entry)
            for entry in state.transitions:
                if entry.name.lower() not in controller.states:
                    template = 'The controller "{name}" has no state "{state}", so this transition leads nowhere.'
                    args = {"name": identifier, "state": entry.name}
                    self._report.add(entry.node.finding(template, codes.NOT_SIMULATED, args=args))
        self._open.pop()
        return controller

    def _endless_nesting(self, node: Node, identifier: str) -> BlockrigError:
        if identifier in self._open:
            template = 'The controller "{name}" plays itself, by way of {chain}, so it would never finish a frame.'
            args = {"name": identifier, "chain": listed(self._open[self._open.index(identifier) :])}
            return BlockrigError(node.finding(template, codes.ENDLESS_SIMULATION, args=args))
        template = 'The controller "{name}" lies inside more than {most} others.'
        args = {"name": identifier, "most": str(_DEEPEST_NESTING)}
        return BlockrigError(node.finding(template, codes.ENDLESS_SIMULATION, args=args))

    def _read_resources(self) -> None:
        definition, stack = self._definition, self._packs.resources
        for prefix, table in (("geometry", "geometry"), ("texture", "textures"), ("material", "materials")):
            for name, node in self._description[table].members():
                definition.resources[f"{prefix}.{name.lower()}"] = node.text()
        for _, node in self._description["geometry"].members():
            entry = stack.geometries.get(node.value.lower())
            if entry is None:
                self._report_missing(node)
            elif node.value.lower() not in definition.geometries:
                require_within_limits([entry])
                # What is odd about a geometry is for the check to say.
                geometry = read_geometry(entry, lambda name: stack.geometries.get(name.lower()), Report())
                definition.geometries[node.value.lower()] = geometry

    def _read_render_controllers(self) -> None:
        definition = self._definition
        for entry in controllers.read_entries(self._description["render_controllers"]):
            found = self._packs.controller("render_controllers", entry.name)
            if found is None and entry.name.lower() not in VANILLA_CONTROLLERS.values():
                self._report_missing(Node(entry.name, entry.node.file, entry.node.path))
            if found:
                node = found[0]
            elif is_supplied(entry.name) and not definition.render_controllers:
                node = Node(_PLAIN_RENDERING, entry.node.file, entry.node.path)
            else:
                continue
            definition.render_controllers.append((controllers.read_render_controller(entry.name, node), entry))

    def _report_missing(self, node: Node) -> None:
        args = {"name": node.value}
        if is_supplied(node.value):
            template = 'The game supplies "{name}", but these packs do not have it, so the simulation goes without.'
            self._report.add(node.finding(template, codes.NEEDS_GAME_PACK, args=args))
        else:
            template = '"{name}" is in none of these packs, so the simulation goes without it.'
            self._report.add(node.finding(template, codes.NOT_SIMULATED, args=args))
