"""Builds the node tree of a graph, and gives it to a model."""

import json
import math
from typing import Any

import bpy
from bpy.types import Object

from ....core.formats.bedrock.states.graph import Graph, GraphState
from ... import settings
from ...settings.bedrock.states import STATE, TREE

_COLUMN_WIDTH = 360
_ROW_HEIGHT = 24
_ROWS_OF_AN_EMPTY_NODE = 7
_LOOP_OFFSET = (130, 40)
"""Where the reroute of a transition from a state to itself lies, from the state's top left corner."""


def add_tree(armature: Object, name: str, tree: Any) -> Any:
    """Add a node tree to the end of the model's list, under this name or one like it, and return that entry."""
    uses = settings.of_model(armature).state_graphs
    free_name, number = name, 1
    while free_name in uses:
        number += 1
        free_name = f"{name}_{number}"
    use = uses.add()
    use.name, use.tree = free_name, tree
    return use


def add_graph(armature: Object, graph: Graph) -> Any:
    """Build the tree of a graph, and do what `add_tree` does with it."""
    tree: Any = bpy.data.node_groups.new(f"{armature.name} {graph.name}", TREE)  # type: ignore[arg-type]
    nodes = {state.name.lower(): _add_state(tree, state) for state in graph.states}
    if graph.initial_state.lower() in nodes:
        nodes[graph.initial_state.lower()].is_initial = True
    _arrange(graph, nodes)
    for state in graph.states:
        _link(tree, state, nodes)
    use = add_tree(armature, graph.name, tree)
    use.identifier, use.runs_by_itself = graph.identifier, graph.runs_by_itself
    return use


def _add_state(tree: Any, state: GraphState) -> Any:
    node = tree.nodes.new(STATE)
    node.name = node.label = state.name
    node.select = False
    node.fade, node.fades_the_short_way = state.fade, state.fades_the_short_way
    node.imported = json.dumps(state.imported) if state.imported else ""
    node.played.clear()
    for played in state.played:
        entry = node.played.add()
        entry.action = bpy.data.actions.get(played.clip) if played.clip else None
        entry.weight, entry.takes_over = played.weight, played.takes_over
        # An imported entity can list one clip under several names, and a scene clip has no action.
        if state.imported or not entry.action:
            entry.short_name = played.short_name
    for when, lines in (("ENTRY", state.on_entry), ("EXIT", state.on_exit)):
        for text in lines:
            line = node.scripts.add()
            line.when, line.molang = when, text
    for effect in state.effects:
        entry = node.effects.add()
        entry.kind, entry.effect, entry.locator = effect.kind.value, effect.effect, effect.locator
        entry.script, entry.bind_to_actor = effect.script, effect.bind_to_actor
    return node


def _link(tree: Any, state: GraphState, nodes: dict[str, Any]) -> None:
    node = nodes[state.name.lower()]
    for _ in state.transitions:
        node.add_output()
    for socket, transition in zip(list(node.outputs), state.transitions, strict=False):
        for term in transition.terms:
            stored = socket.terms.add()
            stored.kind, stored.is_negated = term.kind, term.is_negated
            stored.molang, stored.seconds = term.molang, term.seconds
        target = nodes.get(transition.target.lower())
        output = socket
        if target is None:
            socket.missing_target = transition.target
            continue
        if target == node:
            # Blender links no node straight to itself.
            reroute = tree.nodes.new("NodeReroute")
            reroute.location = node.location.x + _LOOP_OFFSET[0], node.location.y + _LOOP_OFFSET[1]
            tree.links.new(socket, reroute.inputs[0])
            output = reroute.outputs[0]
        tree.links.new(output, target.inputs[0], verify_limits=False)


def _arrange(graph: Graph, nodes: dict[str, Any]) -> None:
    """Put the first state on the left, and the others into columns that make about a square."""
    states = sorted(graph.states, key=lambda state: state.name.lower() != graph.initial_state.lower())
    in_a_column = max(round(math.sqrt(len(states))), 1)
    columns = [states[:1], *(states[start : start + in_a_column] for start in range(1, len(states), in_a_column))]
    for index, column in enumerate(columns):
        heights = [(_ROWS_OF_AN_EMPTY_NODE + len(each.played) + len(each.transitions)) * _ROW_HEIGHT for each in column]
        top = sum(heights) / 2
        for state, height in zip(column, heights, strict=True):
            nodes[state.name.lower()].location = index * _COLUMN_WIDTH, top
            top -= height
