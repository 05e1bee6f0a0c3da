"""Gives an imported entity a state graph for each of its animation controllers."""

from collections.abc import Mapping
from dataclasses import replace

from bpy.types import Object

from ...core.formats.bedrock.entity.definition import default_first
from ...core.formats.bedrock.entity.origin import Origin
from ...core.formats.bedrock.states.graph import Graph, graph_of, is_small_enough
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...scene.bedrock.states.build import add_graph

_LONGEST_NAME = 63
"""The bytes that Blender keeps of a node's label."""


def add_graphs(armature: Object, origin: Origin, actions: Mapping[str, str], report: Report) -> tuple[str, ...]:
    """Add the graphs, and return the identifiers of their controllers. `actions` has each clip's action."""
    by_identifier = {identifier.lower(): name for identifier, name in actions.items()}
    table = default_first(origin.description["animations"])
    clips = {short_name.lower(): by_identifier.get(name.lower(), "") for short_name, name in table.items()}
    added = []
    for identifier in origin.parts.get("animation_controllers", {}):
        graph = _readable_graph(origin, identifier)
        if graph is None:
            template = 'The controller "{name}" is malformed or too large for a graph. It is exported as it came.'
            report.add(codes.KEPT_UNSEEN(template, args={"name": identifier}))
            continue
        states = [
            replace(
                state, played=tuple(replace(each, clip=clips.get(each.short_name.lower(), "")) for each in state.played)
            )
            for state in graph.states
        ]
        add_graph(armature, replace(graph, states=tuple(states)))
        added.append(identifier)
    return tuple(added)


def _readable_graph(origin: Origin, identifier: str) -> Graph | None:
    """Return a controller as a graph, or None if a node tree could not give it back as it is."""
    name = identifier.removeprefix("controller.").removeprefix("animation.").split(".", 1)[-1]
    try:
        graph = graph_of(name, origin.controller(identifier), identifier)
    except BlockrigError:
        return None
    names = [state.name for state in graph.states]
    lower_names = set(map(str.lower, names))
    is_sound = len(lower_names) == len(names) and graph.initial_state.lower() in lower_names
    fits = all(0 < len(name.encode()) <= _LONGEST_NAME and name == name.strip() for name in names)
    return graph if is_sound and fits and is_small_enough(graph) else None
