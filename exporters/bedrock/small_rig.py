"""Leaves the control and mechanism bones of a production rig out of a geometry."""

from contextlib import suppress

from ...core.files import json_read
from ...core.files.file_set import Destination, FileSet
from ...core.files.json_node import Node
from ...core.formats.bedrock.geometry import spare_bones
from ...core.formats.bedrock.geometry.read import geometry_entries
from ...core.model.model import Model
from ...core.report.findings import BlockrigError, Report
from ...scene import settings
from ...scene.armatures import data_of
from ...scene.rig import Rig
from . import pack_index


def with_spare_bones_marked(model: Model, rig: Rig, identifier: str, destination: Destination) -> Model:
    """Return the model without the bones that neither it nor the geometry `identifier` in the destination needs."""
    stored = rig.stored
    if stored.is_from_mcblend:
        return model
    imported_geometry = settings.parse_stored_json(stored.imported_parts, rig.name).get("geometry")
    is_imported = bool(imported_geometry or stored.imported_entity or stored.identifier)
    needed = _named_in_settings(rig)
    spare = spare_bones.spare_bones(model, needed, is_imported)
    if spare:
        # Other people's clips, and those of earlier exports, may move the bones that the geometry has had so far.
        spare = spare_bones.spare_bones(model, needed | _bones_in(destination, identifier), is_imported)
    return spare_bones.without(model, spare)


def _named_in_settings(rig: Rig) -> set[str]:
    """Return the bones that are the head, or that have Molang or a setting in some clip."""
    names = {bone.name for bone in data_of(rig.armature).bones if settings.of_bone(bone).is_head}
    for entry in rig.clip_entries():
        if entry.settings:
            names |= {each.bone for each in entry.settings.expressions} | set(entry.settings.relative_to_entity.keys())
    return set(map(str.lower, names))


def _bones_in(destination: Destination, identifier: str) -> set[str]:
    if destination.folder:
        paths = pack_index.files_below(destination.folder, FileSet(Report()))
    elif not destination.file:
        return set()
    else:
        folder = pack_index.record_folder_of(destination.file)
        paths = [*folder.glob("*.json"), *folder.glob("models/**/*.json"), *folder.glob("assets/**/*.geo.json")]
    names = set()
    for path in paths:
        # A file that cannot be read defines nothing.
        with suppress(BlockrigError):
            content = json_read.read_bytes(path)
            if json_read.mentions(content, [identifier]):
                for entry in geometry_entries(Node(json_read.parse(content, path).content, path)):
                    if entry.identifier == identifier:
                        names |= {bone["name"].text().lower() for bone in entry.node["bones"].items()}
    return names
