"""A state graph as plain data, and its conversion from and to an animation controller."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from ....files.json_node import Node, as_number
from ....files.json_read import NOWHERE, Json
from ..animation.events import EVENT_FIELDS
from ..animation.settings import Event, EventKind
from ..check import conditional_names
from .terms import USED_UP, Term, molang_of, terms_of

_EFFECT_KINDS = (EventKind.SOUND, EventKind.PARTICLE)
_FADE_DECIMALS = 4
_MOST_TRANSITIONS = 1000
"""Blender goes over the whole tree for each new link, so a larger graph would take minutes to build."""


@dataclass(frozen=True)
class Played:
    """A clip or another graph that a state plays."""

    short_name: str = ""
    """The name by which the entity lists it. It counts unless `clip` or `graph` names something else."""
    clip: str = ""
    """The name of the action."""
    graph: str = ""
    """The name of another of the model's graphs."""
    weight: str = ""
    """Molang. If it is empty, the weight is 1."""
    takes_over: bool = False
    """Whether the clips before it are taken off the bones that it moves."""


@dataclass(frozen=True)
class Transition:
    """A link from one state to another."""

    target: str
    terms: tuple[Term, ...] = ()


@dataclass(frozen=True)
class GraphState:
    """One node."""

    name: str
    played: tuple[Played, ...] = ()
    transitions: tuple[Transition, ...] = ()
    """They are tried in this order."""
    fade: float = 0.0
    """The seconds over which the state fades out."""
    fades_the_short_way: bool = False
    on_entry: tuple[str, ...] = ()
    on_exit: tuple[str, ...] = ()
    effects: tuple[Event, ...] = ()
    imported: Json = field(default_factory=dict)
    """The state as it was imported. It has the fields that a node lacks, and the spelling of the others."""


@dataclass(frozen=True)
class Graph:
    """One node tree of a model."""

    name: str
    states: tuple[GraphState, ...]
    initial_state: str
    identifier: str = ""
    """The identifier of the controller that it was imported from, if it was."""
    runs_by_itself: bool = True
    """Whether the entity runs it, and not only a state of another graph. An imported one runs as it did."""


def graph_of(name: str, controller: Node, identifier: str = "") -> Graph:
    """Return an animation controller as a graph. Raise `BlockrigError` for a value of the wrong type.

    With an `identifier`, the graph is an imported one, whose states remember their JSON.
    """
    states = []
    for state_name, node in controller["states"].members():
        state = _state_of(state_name, node)
        states.append(replace(state, imported=node.without(())) if identifier else state)
    return Graph(name, tuple(states), controller["initial_state"].text("default"), identifier)


def is_small_enough(graph: Graph) -> bool:
    """Return whether a graph can become a node tree."""
    return sum(1 + len(state.transitions) for state in graph.states) <= _MOST_TRANSITIONS


def controller_of(graph: Graph, short_names_of: Callable[[Played], list[str]], imported: Json) -> Json:
    """Return a graph as an animation controller. `imported` is the controller that it came from, or is empty.

    `short_names_of` returns what a state must list to play something. That is nothing if the entity lacks it.
    """
    answered = _scripts_that_answer(graph)
    states = {}
    for state in graph.states:
        on_entry = [line for line in answered.get(state.name.lower(), ()) if line not in state.on_entry]
        fields = _fields_of(replace(state, on_entry=(*on_entry, *state.on_entry)), short_names_of)
        states[state.name] = _spelled_as_imported(fields, state.imported)
    old_states = Node(imported, NOWHERE)["states"].without(())
    in_order = {name: states[name] for name in old_states if name in states} | states
    old_initial = Node(imported, NOWHERE)["initial_state"].text("default")
    if imported and old_initial.lower() == graph.initial_state.lower():
        return imported | {"states": in_order}
    return imported | {"initial_state": graph.initial_state, "states": in_order}


def _state_of(name: str, node: Node) -> GraphState:
    fade = node["blend_transition"]
    # A fade may be a curve, whose last point is at its end.
    seconds = (
        max((as_number(key) or 0.0 for key in fade.value), default=0)
        if isinstance(fade.value, dict)
        else fade.number(0)
    )
    return GraphState(
        name,
        tuple(
            Played(short, weight=_text_of(weight))
            for short, _, weight in conditional_names(_as_list(node["animations"]))
        ),
        tuple(
            Transition(target, tuple(terms_of(_text_of(condition) or "1")))
            for target, _, condition in conditional_names(_as_list(node["transitions"]))
        ),
        round(max(seconds, 0), _FADE_DECIMALS),
        node["blend_via_shortest_path"].flag(),
        tuple(line.value.strip() for line in node["on_entry"].texts()),
        tuple(line.value.strip() for line in node["on_exit"].texts()),
        tuple(
            _effect_of(kind, entry) for kind in _EFFECT_KINDS for entry in _as_list(node[EVENT_FIELDS[kind]]).items()
        ),
    )


def _effect_of(kind: EventKind, entry: Node) -> Event:
    effect, locator, script = (entry[key].text("").strip() for key in ("effect", "locator", "pre_effect_script"))
    return Event(kind, "", (), effect, locator, script, not entry["bind_to_actor"] or entry["bind_to_actor"].flag())


def _as_list(node: Node) -> Node:
    return node if isinstance(node.value, list) or not node else replace(node, value=[node.value])


def _text_of(molang: Node) -> str:
    """Return Molang that a file may also give as a number or a flag. It is empty if the node is missing."""
    if isinstance(molang.value, bool | int | float):
        return f"{float(molang.value):g}"
    return molang.text("").strip()


def _fields_of(state: GraphState, short_names_of: Callable[[Played], list[str]]) -> Json:
    """Return all the fields that a node stands for, with the empty ones."""
    animations: list[Any] = []
    for played in state.played:
        animations += [{name: played.weight} if played.weight else name for name in short_names_of(played)]
    fields: Json = {
        "animations": animations,
        "on_entry": [line for line in state.on_entry if line],
        "on_exit": [line for line in state.on_exit if line],
    }
    for kind in _EFFECT_KINDS:
        fields[EVENT_FIELDS[kind]] = [_effect_json(each) for each in state.effects if each.kind is kind and each.effect]
    return fields | {
        "transitions": [{each.target: molang_of(each.terms)} for each in state.transitions],
        "blend_transition": round(state.fade, _FADE_DECIMALS),
        "blend_via_shortest_path": state.fades_the_short_way,
    }


def _effect_json(effect: Event) -> Json:
    fields = {"effect": effect.effect, "locator": effect.locator}
    if effect.kind is EventKind.PARTICLE:
        fields["pre_effect_script"] = effect.script
    written: Json = {key: value for key, value in fields.items() if value}
    if effect.kind is EventKind.PARTICLE and not effect.bind_to_actor:
        written["bind_to_actor"] = False
    return written


def _spelled_as_imported(fields: Json, imported: Json) -> Json:
    """Return the JSON of a state. A field that has not been edited is as it was imported."""
    unedited = _fields_of(_state_of("", Node(imported, NOWHERE)), lambda played: [played.short_name])
    # The game ignores the letter case of a state's name, so a link may spell its target otherwise than the file did.
    if _with_lower_case_targets(fields["transitions"]) == _with_lower_case_targets(unedited["transitions"]):
        fields = fields | {"transitions": unedited["transitions"]}
    edited = {key: value for key, value in fields.items() if value != unedited[key]}
    return {key: value for key, value in (imported | edited).items() if value or key not in edited}


def _with_lower_case_targets(transitions: list[Json]) -> list[tuple[str, str]]:
    return [(target.lower(), condition) for each in transitions for target, condition in each.items()]


def _scripts_that_answer(graph: Graph) -> dict[str, list[str]]:
    """Return the lines that each state must run because a swing or a blow leads into it, by its lower-case name."""
    lines: dict[str, dict[str, None]] = {}
    for transition in (each for state in graph.states for each in state.transitions):
        for term in transition.terms:
            if term.kind in USED_UP and not term.is_negated:
                lines.setdefault(transition.target.lower(), {})[USED_UP[term.kind]] = None
    return {name: list(own) for name, own in lines.items()}
