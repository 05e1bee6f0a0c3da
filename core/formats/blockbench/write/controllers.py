"""Writes a state graph as a project's animation controller."""

from collections.abc import Mapping

from ....files.json_node import Node
from ....files.json_read import Json
from ...bedrock.states.graph import Graph, Played, controller_of
from ..identity import uuid_for


def as_game_controller(graph: Graph, clip_uuids: Mapping[str, str]) -> Json:
    """Return a graph as a Bedrock controller that names clips by their UUIDs. `clip_uuids` has those of actions."""

    def names_of(played: Played) -> list[str]:
        name = clip_uuids.get(played.clip) or played.graph or played.short_name
        return [name] if name else []

    return controller_of(graph, names_of, {})


def controller_fields(uuid: str, controller: Json, clip_names: Mapping[str, str], old: Node) -> Json:
    """Return the initial state and the states. One keeps the UUID and the other fields of its namesake in `old`."""
    old_states = {state["name"].text(""): state.without(()) for state in old["states"].items()}
    uuids = {name: old_states.get(name, {}).get("uuid") or uuid_for(uuid, name) for name in controller["states"]}
    states = []
    for name, state in controller["states"].items():
        played = [
            next(iter(each.items())) if isinstance(each, dict) else (each, "") for each in state.get("animations", ())
        ]
        links = [next(iter(each.items())) for each in state.get("transitions", ())]
        fields = {
            "uuid": uuids[name],
            "name": name,
            "animations": [
                {
                    "uuid": uuid_for(uuid, name, "clip", number),
                    "key": clip_names.get(clip, clip).rpartition(".")[2],
                    "animation": clip if clip in clip_names else "",
                    "blend_value": weight,
                }
                for number, (clip, weight) in enumerate(played)
            ],
            "transitions": [
                {"uuid": uuid_for(uuid, name, "link", number), "target": uuids.get(target, ""), "condition": condition}
                for number, (target, condition) in enumerate(links)
            ],
            "sounds": state.get("sound_effects", []),
            "particles": state.get("particle_effects", []),
            "on_entry": "\n".join(state.get("on_entry", ())),
            "on_exit": "\n".join(state.get("on_exit", ())),
            "blend_transition": state.get("blend_transition", 0),
            "blend_via_shortest_path": state.get("blend_via_shortest_path", False),
        }
        states.append(old_states.get(name, {}) | fields)
    return {"initial_state": uuids.get(controller["initial_state"], ""), "states": states}
