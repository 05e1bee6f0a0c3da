"""Stores and reads the project that a model came from, and the checksums that tell what was edited since."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bpy.types import Object

from ...core.files.json_node import Node
from ...core.files.json_read import Json
from ...core.formats.blockbench.read.project import Project
from ...core.formats.blockbench.read.textures import ProjectTexture
from ...core.formats.blockbench.write.items import ROOT_FIELDS, SOURCE_DIGEST, source_digest
from ...core.report.findings import Report
from .. import molang, settings
from ..read import fcurves, meshes
from ..read.actions import RigAction

_KEPT_FIELDS = ("meta", "elements", "cubes", "groups", "outliner", "animations", "animation_controllers", *ROOT_FIELDS)
_CHANNELS = {"location": "position", "scale": "scale"} | dict.fromkeys(fcurves.ROTATION_PROPERTIES, "rotation")
_DIGEST_LENGTH = 12


@dataclass(frozen=True)
class Origin:
    """The project as it was imported."""

    project: Project
    """Its textures have no files."""
    model_name: str
    """The name that the model got."""
    displays: Json
    """The Display Transforms that the model got."""


@dataclass(frozen=True)
class ClipOrigin:
    """The animation that an action was imported from."""

    uuid: str
    name: str
    """The name that the clip got in Blender."""
    digests: dict[str, str]
    """What `channel_digests` gave after the import."""
    fps: float


def store_origin(armature: Object, project: Project, displays: Json) -> None:
    """Store a project without its images and its editor's state, which an export takes from the file itself."""
    document = project.document
    content = {name: document[name].value for name in _KEPT_FIELDS if document[name]}
    content["textures"] = [
        each.node.without(("source", "layers")) | {"uuid": each.uuid, SOURCE_DIGEST: source_digest(each.node)}
        for each in project.textures
    ]
    stored = settings.of_model(armature)
    sizes = [[*each.uv_size, each.frames] for each in project.textures]
    name = stored.name or armature.name
    stored.project = settings.json_to_store({"project": content, "uv_sizes": sizes, "name": name, "displays": displays})
    stored.project_path = str(document.file)


def origin_of(armature: Object) -> Origin | None:
    """Return what a model was imported from, or None if it was not imported from a project."""
    stored = settings.of_model(armature)
    if not stored.project:
        return None
    fields = json.loads(stored.project)
    project = Project(Node(fields["project"], Path(stored.project_path)), Report())
    project.textures = [
        ProjectTexture(node["uuid"].text(), node, node["name"].text(""), None, (width, height), frames)
        for node, (width, height, frames) in zip(project.document["textures"].items(), fields["uv_sizes"], strict=True)
    ]
    return Origin(project, fields["name"], fields["displays"])


def store_clip(action: RigAction, uuid: str, bone_uuids: Mapping[str, str], fps: float) -> None:
    """Note that an action has just been made from the animation with this UUID."""
    stored = settings.of_action(action.action)
    name = stored.identifier or stored.name or action.action.name
    stored.project_clip = json.dumps(
        {"uuid": uuid, "name": name, "digests": channel_digests(action, bone_uuids), "fps": fps}
    )


def clip_origin(stored: Any) -> ClipOrigin | None:
    """Return what the clip with these settings was imported from, if it was."""
    return ClipOrigin(**json.loads(stored.project_clip)) if stored and stored.project_clip else None


def channel_digests(action: RigAction, bone_uuids: Mapping[str, str]) -> dict[str, str]:
    """Return a checksum of the keys and the Molang of each channel, by a text such as "<bone's UUID> rotation"."""
    contents: dict[str, list[bytes]] = defaultdict(list)
    for curve in action.curves:
        bone, name = fcurves.target_of(curve)
        if bone and bone in bone_uuids and name in _CHANNELS:
            keys = curve.keyframe_points
            arrays = [meshes.read_floats(keys, field, 2) for field in ("co", "handle_left", "handle_right")]
            content = b"".join(each.tobytes() for each in (*arrays, meshes.read_ints(keys, "interpolation")))
            contents[f"{bone_uuids[bone]} {_CHANNELS[name]}"].append(
                bytes([curve.array_index, len(curve.modifiers)]) + content
            )
    for expression in settings.of_action(action.action).expressions:
        if expression.bone in bone_uuids:
            contents[f"{bone_uuids[expression.bone]} {expression.channel}"].append(
                json.dumps(molang.value_of(expression)).encode()
            )
    return {name: hashlib.sha256(b"".join(sorted(own))).hexdigest()[:_DIGEST_LENGTH] for name, own in contents.items()}
