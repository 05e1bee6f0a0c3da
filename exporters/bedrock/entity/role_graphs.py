"""Gives the controllers of a mob's roles as state graphs, for the user to edit."""

from dataclasses import replace

from ....core.files.json_node import Node
from ....core.files.json_read import NOWHERE
from ....core.formats.bedrock.animation.player import BoneTable
from ....core.formats.bedrock.entity.wiring import Wiring
from ....core.formats.bedrock.mob.clip_fields import with_role_fields
from ....core.formats.bedrock.mob.look import Look
from ....core.formats.bedrock.mob.masks import Masks
from ....core.formats.bedrock.mob.role_controllers import FADE
from ....core.formats.bedrock.mob.roles import MobModel, RoleWiring
from ....core.formats.bedrock.states.graph import Graph, GraphState, Played, graph_of
from ....core.formats.bedrock.states.terms import USED_UP
from ....core.model.clip_roles import Role
from ....core.names import last_part
from ..converted import ConvertedModel


def role_graphs(model: ConvertedModel) -> list[Graph]:
    """Return the graphs that play a model's clips just as their roles do, in the order in which they add up."""
    clips, imported = model.clips.exported, model.imported
    contents = {
        identifier: with_role_fields(model.clips.content[identifier], clip, model.clips.strides.get(clip.source))
        for identifier, clip in clips.items()
    }
    wiring = Wiring(lambda _identifier: False, is_imported=bool(imported.origin.description))
    # The clips that an imported entity came with are played by its own controllers.
    wiring.animations = {
        name: imported.new_ids.get(node.text().lower(), node.text())
        for name, node in imported.origin.description["animations"].members()
        if not node.text().startswith("controller.")
    }
    bones, listed = BoneTable.from_json(model.outline), wiring.list_clips(model.name, clips)
    sources = {played.clip for graph in model.graphs for state in graph.states for played in state.played}
    in_graphs = [short_name for short_name, clip in listed.items() if clip.source in sources]
    mob = MobModel(model.name, model.model.armature, bones, clips, contents, "", Look(), {})
    RoleWiring(wiring, mob, listed, in_graphs, Masks(wiring, model.name, bones, clips, contents)).play_roles()

    def editable(state: GraphState, takes_over: bool) -> GraphState:
        """Return a state that names its clips by their actions, without the masks and scripts that an export adds."""
        own = [each.short_name for each in state.played if each.short_name in listed]
        has_mask = len(own) < len(state.played)
        played = tuple(Played(name, listed[name].source, takes_over=takes_over or has_mask) for name in own)
        return replace(
            state, played=played, on_entry=tuple(line for line in state.on_entry if line not in USED_UP.values())
        )

    graphs = []
    for entry in map(str, wiring.animate):
        if controller := wiring.controllers.get(wiring.animations[entry]):
            graph = graph_of(last_part(wiring.animations[entry]), Node(controller, NOWHERE))
        else:
            # A lone idle or a layer needs no controller, so it becomes a graph with one state.
            name = "move" if listed[entry].format_settings.role is Role.IDLE else entry
            graph = Graph(name, (GraphState(entry, (Played(entry),), fade=FADE),), entry)
        graphs.append(replace(graph, states=tuple(editable(state, graph.name == "act") for state in graph.states)))
    return graphs
