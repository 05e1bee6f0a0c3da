"""Turns a model's state graphs into a project's animation controllers."""

from pathlib import Path

from ...core import names
from ...core.files.json_node import Node
from ...core.formats.bedrock.identifiers import model_name
from ...core.formats.bedrock.states.graph import is_small_enough
from ...core.formats.blockbench.identity import uuid_for
from ...core.formats.blockbench.read.clips import clip_uuid
from ...core.formats.blockbench.read.controllers import read_controller
from ...core.formats.blockbench.write.controllers import as_game_controller, controller_fields
from ...core.formats.blockbench.write.items import Item, Kind
from ...core.report import codes
from ...core.report.findings import Report
from ...core.report.templates import listed
from ...scene.bedrock.states.read import read_graphs
from ...scene.rig import Rig
from .converted import Converted


def add_controllers(result: Converted, rig: Rig, report: Report) -> None:
    """Add a controller for each graph. One that was imported is found again by the graph's name."""
    imported = {}
    for node in result.original.document["animation_controllers"].items() if result.original else ():
        graph = read_controller(node, Report())
        if is_small_enough(graph) and graph.name not in imported:
            imported[graph.name] = node, graph
        else:
            result.passed_over.add(clip_uuid(node))
    clip_names = {
        uuid: result.items[uuid].name if uuid in result.items else name for name, uuid in result.clip_uuids.items()
    }
    left_out = []
    for graph in read_graphs(rig.armature, report):
        node, original = imported.get(graph.name, (Node(None, Path()), None))
        uuid = clip_uuid(node) if original else uuid_for(result.name, "controller", graph.name)
        controller = as_game_controller(graph, result.clip_uuids)
        fields = controller_fields(uuid, controller, clip_names, node)
        if original:
            is_unedited = controller == as_game_controller(original, {})
            result.changes[uuid] = Item(Kind.CONTROLLER, {} if is_unedited else fields)
        if result.header.format.has_controllers:
            own_name = f"controller.animation.{model_name(result.name)}.{names.legal(graph.name, 'states')}"
            start = {"type": "animation_controller", "name": node["name"].text(own_name)}
            result.items[uuid] = Item(Kind.CONTROLLER, start | fields)
        else:
            left_out.append((uuid, graph.name))
    if left_out:
        template = "Only a Bedrock project has controllers, so these graphs are left out: {names}."
        args = {"names": listed(name for _, name in left_out)}
        finding = codes.UNSUPPORTED_SETTING(template, args=args, remedy="To have them, set Format to Bedrock.")
        result.if_written(next((uuid for uuid, _ in left_out if uuid not in result.changes), left_out[0][0]), [finding])
