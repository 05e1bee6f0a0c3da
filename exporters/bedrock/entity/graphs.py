"""Turns a model's state graphs into animation controllers. An imported one that is unedited stays as it is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from ....core import names
from ....core.files.json_node import Node
from ....core.files.json_read import Json
from ....core.files.pack_writer import PackWriter
from ....core.formats.bedrock.animation.settings import BedrockClip
from ....core.formats.bedrock.entity.definition import ROOTS
from ....core.formats.bedrock.entity.imported import ImportedEntity
from ....core.formats.bedrock.entity.wiring import Wiring
from ....core.formats.bedrock.mob.masks import Masks
from ....core.formats.bedrock.pack.vanilla_names import is_supplied
from ....core.formats.bedrock.states.faults import graph_findings, nesting_findings
from ....core.formats.bedrock.states.graph import Graph, Played, controller_of, graph_of
from ....core.report import codes
from ....core.report.findings import Report
from ..converted import ConvertedModel
from .destination import PackOnDisk

_KIND = "animation_controllers"


@dataclass
class ImportedControllers:
    """Puts the imported controllers of one definition, whose graphs may have been edited, where they belong.

    `adopted` is the writer of the files that the entity had in the pack before it was imported.
    """

    imported: ImportedEntity
    game_id: str
    on_disk: PackOnDisk
    adopted: PackWriter
    report: Report
    edited: dict[str, Json] = field(default_factory=dict)
    """The edited controllers that keep their identifiers, by those in lower case."""

    def identifier_of(self, old: str) -> str:
        """Return the identifier that an imported controller has in this export."""
        return self.imported.new_ids.get(old.lower(), old)

    def put(self, graph: Graph, controller: Json, model: str, wiring: Wiring) -> None:
        """Have the game run `controller` in place of the one that the graph was imported from."""
        identifier, original = self.identifier_of(graph.identifier), self.imported.origin.controller(graph.identifier)
        holder = self.on_disk.identifiers(_KIND).get(identifier.lower())
        field_name = f"{_KIND}.{identifier}"
        was_edited_before = holder and self.adopted.noted(f"{holder} {field_name}") is not None
        if controller == original.value and not was_edited_before:
            return
        if controller != original.value and self._is_shared(identifier, holder):
            new = wiring.replace_controller(identifier, model, controller)
            template = 'Other entities may use "{old}" too, so the edited graph "{graph}" is written as "{new}".'
            self.report.add(
                codes.SHARED_CONTROLLER(template, args={"old": identifier, "graph": graph.name, "new": new})
            )
            return
        self.edited[identifier.lower()] = controller
        # A copy that an earlier export has made is updated as a whole file.
        if holder and not holder.startswith(f"{_KIND}/{model}/"):
            file = self.adopted.existing(holder)
            key = next(key for key in file[_KIND] if key.lower() == identifier.lower())
            if not was_edited_before:
                self.adopted.note(f"{holder} {field_name}", original.value)
            merged = self.adopted.merged_field(holder, field_name, file[_KIND][key], controller)
            self.adopted.replace(holder, file | {_KIND: file[_KIND] | {key: merged}})

    def _is_shared(self, identifier: str, holder: str | None) -> bool:
        if holder is None:
            return is_supplied(identifier)
        descriptions = [
            each for folder, root in ROOTS.items() for each in self.on_disk.definitions(folder, root).values()
        ]
        others = [each for each in descriptions if each["identifier"].value != self.game_id]
        return any(text.value.lower() == identifier.lower() for each in others for text in each.texts())


class GraphWiring:
    """Adds the graphs of one model to a wiring, in which its `clips` are listed already."""

    def __init__(
        self, wiring: Wiring, model: ConvertedModel, clips: Mapping[str, BedrockClip], masks: Masks, report: Report
    ) -> None:
        self._wiring = wiring
        self._model = model
        self._masks = masks
        self._report = report
        self._identifiers = {clip.source: identifier for identifier, clip in clips.items()}
        self._short_names: dict[str, str] = {}
        """The short name of each graph that is listed, by the graph's name."""

    @property
    def played(self) -> set[str]:
        """The short names of the clips that any state plays."""
        entries = [played for graph in self._model.graphs for state in graph.states for played in state.played]
        return {self._short_name_of(played) for played in entries if not played.graph}

    def add(self, imported: ImportedControllers, shown_when: str) -> None:
        """Write each graph as a controller, and have the model's own ones run while `shown_when` holds."""
        wiring, model, origin = self._wiring, self._model, imported.imported.origin
        # A graph whose controller this definition does not list, as after a change of the kind of pack, is a new one.
        listed = {
            graph.name
            for graph in model.graphs
            if imported.identifier_of(graph.identifier).lower() in wiring.identifiers
        }
        listed &= {graph.name for graph in model.graphs if origin.controller(graph.identifier)}
        self._report.add(*nesting_findings(model.graphs, model.model.armature))
        own: dict[str, Json] = {}
        for graph in model.graphs:
            if graph.name in listed:
                self._short_names[graph.name] = wiring.short_name_of(imported.identifier_of(graph.identifier))
            else:
                own[graph.name] = {}
                name = names.legal(graph.name, "states", dots=False)
                self._short_names[graph.name] = wiring.add_controller(name, model.name, own[graph.name])

        for graph in model.graphs:
            original = (
                origin.controller(graph.identifier) if graph.name in listed else Node(None, origin.description.file)
            )
            self._report.add(*graph_findings(graph, graph_of("", original) if original else None, model.model.armature))
            controller = controller_of(graph, partial(self._entries_for, graph), original.without(()))
            for state in graph.states:
                wiring.add_effects([each for each in state.effects if each.effect_id or not original], state.name)
            if graph.name in listed:
                imported.put(graph, controller, model.name, wiring)
                continue
            own[graph.name].update(controller)
            if graph.runs_by_itself:
                wiring.run(self._short_names[graph.name], model.name, shown_when)

    def _short_name_of(self, played: Played) -> str:
        if played.graph:
            return self._short_names.get(played.graph, "")
        if played.clip in self._identifiers:
            return self._wiring.short_name_of(self._identifiers[played.clip], played.short_name)
        return played.short_name

    def _entries_for(self, graph: Graph, played: Played) -> list[str]:
        short_name = self._short_name_of(played)
        if not short_name:
            if played.clip or played.graph:
                template = 'A state of the graph "{graph}" plays "{name}", which is not exported with this model.'
                remedy = "Switch that clip on in the Clips panel, or take it out of the state."
                args = {"graph": graph.name, "name": played.clip or played.graph}
                self._report.add(codes.ODD_GRAPH(template, args=args, remedy=remedy, object=self._model.model.armature))
            return []
        is_clip = played.clip in self._identifiers and short_name in self._wiring.animations
        mask = self._masks.short_name_for(short_name) if played.takes_over and is_clip else ""
        return [mask, short_name] if mask else [short_name]
