"""Reads a project's animation controllers as state graphs."""

from dataclasses import replace

from ....files.json_node import Node
from ....files.json_read import Json
from ....report import codes
from ....report.findings import Report
from ...bedrock.states.graph import Graph, graph_of

_LONGEST_NAME = 56
"""In bytes, which leaves room for a number in a node's label."""


def read_controller(node: Node, report: Report) -> Graph:
    """Return a controller as a graph. The short name of each clip that it plays is that clip's UUID."""
    full_name = node["name"].text("") or "states"
    states = node["states"].items()
    names: dict[str, str] = {}
    for number, state in enumerate(states):
        name = state["name"].text("").encode()[:_LONGEST_NAME].decode(errors="ignore").strip() or "default"
        is_taken = name.lower() in map(str.lower, names.values())
        names[state["uuid"].text(str(number))] = f"{name}_{number}" if is_taken else name

    def state_json(state: Node) -> Json:
        transitions = []
        for link in state["transitions"].items():
            if target := names.get(link["target"].text("")):
                transitions.append({target: _one_line(link["condition"]) or "0"})
            else:
                template = 'A transition of the controller "{name}" leads to no state, so it is left out.'
                report.add(link.finding(template, codes.ODD_FILE, args={"name": full_name}))
        played = [(each["animation"].text("") or each["key"].text(""), each) for each in state["animations"].items()]
        return {
            "animations": [
                {uuid: weight} if (weight := _one_line(each["blend_value"])) else uuid for uuid, each in played
            ],
            "transitions": transitions,
            "on_entry": _lines(state["on_entry"]),
            "on_exit": _lines(state["on_exit"]),
            "blend_transition": state["blend_transition"].number(0),
            "blend_via_shortest_path": state["blend_via_shortest_path"].flag(),
            "sound_effects": [each.without(()) for each in state["sounds"].items()],
            "particle_effects": [each.without(()) for each in state["particles"].items()],
        }

    by_name = {name: state_json(state) for name, state in zip(names.values(), states, strict=False)}
    initial = names.get(node["initial_state"].text(""), "default" if "default" in by_name else next(iter(by_name), ""))
    short_name = full_name.removeprefix("controller.").removeprefix("animation.").split(".", 1)[-1]
    return graph_of(short_name, replace(node, value={"initial_state": initial, "states": by_name}))


def _one_line(molang: Node) -> str:
    return " ".join(str(molang.value).split()) if molang else ""


def _lines(script: Node) -> list[str]:
    return [line for line in script.text("").splitlines() if line.strip()]
