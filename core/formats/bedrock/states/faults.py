"""Finds what is wrong with a model's state graphs, and says it in the words of the node editor."""

from collections.abc import Iterator, Sequence

from .... import names
from ....molang.lint import first_fault
from ....report import codes
from ....report.findings import Finding
from ....report.nearest import with_nearest
from ....report.templates import listed
from ..pack import game_names
from .graph import Graph, GraphState
from .terms import MOLANG, fault_of, unknown_query_in


def graph_findings(graph: Graph, imported: Graph | None, armature: str) -> Iterator[Finding]:
    """Yield the findings of one graph. The faults that the `imported` graph had are left to the check of a pack."""
    if not graph.states:
        template = 'The graph "{graph}" has no state, so it cannot be written.'
        remedy = "Add a state to it, or remove it in the States panel."
        yield codes.BAD_GRAPH(template, args={"graph": graph.name}, remedy=remedy, object=armature)
    for clash in names.clashes(graph.states, lambda state: state.name.lower()):
        template = 'The graph "{graph}" has several states named "{state}", and the game would keep only one.'
        args = {"graph": graph.name, "state": clash[0].name}
        yield codes.BAD_GRAPH(template, args=args, remedy="Rename one of them.", object=armature)

    old_texts = {text for state in (imported.states if imported else ()) for text, _ in _molang_in(state)}
    for state in graph.states:
        for text, fault in _molang_in(state):
            if text not in old_texts:
                yield from _molang_findings(graph, state, text, fault, armature)
        if any(not (each.clip or each.graph or each.short_name) for each in state.played):
            template = (
                'The state "{state}" of the graph "{graph}" has a row without a clip, which may have been deleted.'
            )
            remedy = "Choose a clip there, or remove the row in the editor's sidebar."
            args = {"state": state.name, "graph": graph.name}
            yield codes.ODD_GRAPH(template, args=args, remedy=remedy, object=armature)
    unreached = _unreached(graph) - (_unreached(imported) if imported else set())
    if unreached:
        template = (
            'In the graph "{graph}", no link leads from the first state to {states}, so the game never gets there.'
        )
        yield codes.ODD_GRAPH(
            template, args={"graph": graph.name, "states": listed(sorted(unreached))}, object=armature
        )


def nesting_findings(graphs: Sequence[Graph], armature: str) -> Iterator[Finding]:
    """Yield the findings for graphs that share a name, that play themselves, or that nothing runs."""
    for clash in names.clashes(
        [each for each in graphs if not each.identifier], lambda each: names.legal(each.name, "")
    ):
        template = 'Several graphs of "{armature}" are named "{graph}".'
        args = {"armature": armature, "graph": clash[0].name}
        yield codes.BAD_GRAPH(template, args=args, remedy="Rename one of them in the States panel.", object=armature)
    inner = {each.name: {played.graph for state in each.states for played in state.played} - {""} for each in graphs}
    for graph in graphs:
        if graph.name in _reached_from(inner[graph.name], inner):
            template = 'The graph "{graph}" plays itself, so the game would never finish a frame.'
            remedy = "Take it out of the state that plays it."
            yield codes.BAD_GRAPH(template, args={"graph": graph.name}, remedy=remedy, object=armature)
        elif not (graph.runs_by_itself or graph.identifier or any(graph.name in each for each in inner.values())):
            template = 'Nothing runs the graph "{graph}", so it has no effect.'
            remedy = "Tick Runs by Itself in the States panel, or have a state of another graph play it."
            yield codes.ODD_GRAPH(template, args={"graph": graph.name}, remedy=remedy, object=armature)


def _molang_in(state: GraphState) -> Iterator[tuple[str, str | None]]:
    """Yield each text that the user can type as Molang, with its fault if it has one."""
    for transition in state.transitions:
        for term in transition.terms:
            if term.kind == MOLANG:
                yield term.molang, fault_of(term.molang, len(transition.terms) == 1 and not term.is_negated)
    texts = [*(each.weight for each in state.played), *(each.script for each in state.effects)]
    # One block of a script can be spread over several lines.
    texts += [" ".join(lines) for lines in (state.on_entry, state.on_exit)]
    yield from ((text, first_fault(text)) for text in texts if text.strip())


def _molang_findings(graph: Graph, state: GraphState, text: str, fault: str | None, armature: str) -> Iterator[Finding]:
    if fault:
        template = 'In the state "{state}" of the graph "{graph}", the Molang "{text}" cannot be used. {reason}'
        args = {"state": state.name, "graph": graph.name, "text": text, "reason": fault}
        yield codes.BAD_MOLANG(template, args=args, object=armature)
    elif name := unknown_query_in(text):
        template = 'The state "{state}" of the graph "{graph}" uses {name}, which is no query of the game.'
        finding = codes.UNKNOWN_NAME(
            template, args={"state": state.name, "graph": graph.name, "name": name}, object=armature
        )
        yield with_nearest(finding, name, game_names.queries(for_mod=False))


def _unreached(graph: Graph) -> set[str]:
    targets = {state.name.lower(): {each.target.lower() for each in state.transitions} for state in graph.states}
    reached = _reached_from({graph.initial_state.lower()}, targets)
    return {state.name for state in graph.states if state.name.lower() not in reached}


def _reached_from(start: set[str], leads_to: dict[str, set[str]]) -> set[str]:
    reached, pending = set(start), list(start)
    while pending:
        new = leads_to.get(pending.pop(), set()) - reached
        reached |= new
        pending += new
    return reached
