"""The groups and cubes of a skin project, which names a built-in model and holds none."""

from dataclasses import replace

from ....files.json_node import Node
from ....files.json_read import Json
from ....report import codes
from ....report.findings import BlockrigError
from ...bedrock.entity import humanoid
from ..identity import uuid_for

_IS_SLIM = {"steve": False, "alex": True}


def with_skin_model(document: Node) -> Node:
    """Return a project with the elements and the outliner of the player that it names, if it names one."""
    name = document["skin_model"].text("").partition(".")[0]
    if not name or document["elements"].count():
        return document
    if name not in _IS_SLIM:
        template = 'This skin is for the model "{name}", which is built into Blockbench and not into Blockrig.'
        remedy = "In Blockbench, use File > Convert Project to make it a Bedrock Entity, and save that."
        raise BlockrigError(
            document["skin_model"].finding(template, codes.MISSING_GEOMETRY, args={"name": name}, remedy=remedy)
        )
    outliner: list[Json] = []
    groups: dict[str, Json] = {}
    for bone, (parent, (x, y, z)) in humanoid.player_pivots(_IS_SLIM[name]).items():
        groups[bone] = {"name": bone, "uuid": uuid_for(bone), "origin": [-x, y, z], "children": []}
        (groups[parent]["children"] if parent else outliner).append(groups[bone])
    elements = []
    for bone, ((x, y, z), (width, height, depth), start) in humanoid.limbs(_IS_SLIM[name]).items():
        box = {"from": [-x - width, y, z], "to": [-x, y + height, z + depth]}
        for group, offset, inflate in ((bone, start, 0.0), (humanoid.OUTER_BONES[bone], *humanoid.OUTER_LAYER[bone])):
            uuid = uuid_for(group, "cube")
            elements.append(box | {"name": group, "uuid": uuid, "uv_offset": list(offset), "inflate": inflate})
            groups[group]["children"].append(uuid)
    return replace(document, value=document.value | {"elements": elements, "outliner": outliner})
