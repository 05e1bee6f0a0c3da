"""Reads a model's node trees into plain graphs."""

import re
from typing import Any

from bpy.types import Object

from ....core import names
from ....core.formats.bedrock.animation.settings import Event, EventKind
from ....core.formats.bedrock.states.graph import Graph, GraphState, Played, Transition
from ....core.formats.bedrock.states.terms import Term
from ....core.report import codes
from ....core.report.findings import Report
from ... import settings
from ...settings.bedrock.states import STATE, is_spare, words_for

_PLAIN_NAME = re.compile(r"[\w.]+", re.ASCII)
_SECONDS_DECIMALS = 3


def read_graphs(armature: Object, report: Report) -> tuple[Graph, ...]:
    """Return the model's graphs in the order in which they add up, and report the transitions that lead nowhere."""
    uses = [use for use in settings.of_model(armature).state_graphs if use.tree]
    graph_names = {use.tree: use.name for use in uses}
    graphs = []
    for use in uses:
        nodes = state_nodes(use.tree)
        states = tuple(_read_state(node, graph_names) for node in nodes)
        initial_state = states[0].name if states else ""
        graphs.append(Graph(use.name, states, initial_state, use.identifier, use.runs_by_itself))
        for node in nodes:
            for socket in node.outputs:
                if not is_spare(socket) and not target_of(socket):
                    template = 'In the graph "{graph}", the transition "{words}" of "{state}" leads to no state.'
                    args = {"graph": use.name, "words": words_for(socket), "state": state_name(node)}
                    report.add(codes.ODD_GRAPH(template, args=args, object=armature.name))
    return tuple(graphs)


def state_nodes(tree: Any) -> list[Any]:
    """Return a tree's states, with the first state first. Without one that is marked so, that is the oldest."""
    return sorted((node for node in tree.nodes if node.bl_idname == STATE), key=lambda node: not node.is_initial)


def state_name(node: Any) -> str:
    """Return the name that a node's state has in the file."""
    name: str = node.label.strip() or node.name
    # Only an import gives a node both its name and its label, and the game has accepted that name.
    return name if name == node.label == node.name or _PLAIN_NAME.fullmatch(name) else names.legal(name, "state")


def target_of(socket: Any) -> str:
    """Return the name of the state that an output leads to, through any reroutes. It is empty if there is none."""
    seen = set()
    output = socket
    while links := [link for link in output.links if not link.is_muted]:
        node = links[0].to_node
        if node.bl_idname == STATE:
            return state_name(node)
        if node.type != "REROUTE" or node in seen:
            return ""
        seen.add(node)
        output = node.outputs[0]
    return "" if socket.is_linked else str(socket.missing_target)


def term_of(stored: Any) -> Term:
    """Return one of a transition's stored terms."""
    molang = stored.molang.strip() if stored.kind == "MOLANG" else ""
    seconds = round(stored.seconds, _SECONDS_DECIMALS) if stored.kind == "LASTED" else 0.0
    # A choice that only a newer release has reads as "". As empty Molang, it is an error and not a guess.
    return Term(stored.kind or "MOLANG", stored.is_negated, molang, seconds)


def _read_state(node: Any, graph_names: dict[Any, str]) -> GraphState:
    played = [
        Played(
            each.short_name.strip(),
            each.action.name if each.action and not each.graph else "",
            graph_names.get(each.graph, each.graph.name) if each.graph else "",
            each.weight.strip(),
            each.takes_over,
        )
        for each in node.played
    ]
    transitions = [Transition(target_of(socket), tuple(map(term_of, socket.terms))) for socket in node.outputs]
    effects = [
        Event(
            EventKind(each.kind),
            "",
            (),
            each.effect.strip(),
            each.locator.strip(),
            each.script.strip(),
            each.bind_to_actor,
            effect_id=each.effect_id.strip(),
        )
        for each in node.effects
    ]
    return GraphState(
        name=state_name(node),
        played=tuple(played),
        transitions=tuple(each for each in transitions if each.target),
        fade=node.fade,
        fades_the_short_way=node.fades_the_short_way,
        on_entry=tuple(line.molang.strip() for line in node.scripts if line.when == "ENTRY"),
        on_exit=tuple(line.molang.strip() for line in node.scripts if line.when == "EXIT"),
        effects=tuple(effects),
        imported=settings.parse_stored_json(node.imported, node.name),
    )
