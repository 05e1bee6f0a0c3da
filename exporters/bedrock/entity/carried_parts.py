"""Copies what an imported entity needs, and Blender does not hold, into a pack that lacks it."""

from collections.abc import Collection, Mapping

from ....core import names
from ....core.files.json_node import Node
from ....core.files.json_read import NOWHERE, Json
from ....core.files.pack_writer import PackWriter
from ....core.formats.bedrock.entity.definition import default_first
from ....core.formats.bedrock.entity.imported import ImportedEntity
from ....core.formats.bedrock.entity.origin import names_in
from ....core.formats.bedrock.entity.renaming import with_ids
from ....core.formats.bedrock.entity.wiring import without_entries
from ....core.formats.bedrock.geometry.read import geometry_entries
from ....core.formats.bedrock.pack.vanilla_names import is_supplied
from .destination import PackOnDisk

_MATERIALS = "materials/entity.material"
_PLACES = {
    "animation_controllers": ("animation_controllers", "controller.animation.", ".json"),
    "render_controllers": ("render_controllers", "controller.render.", ".json"),
    "models": ("models/entity", "geometry.", ".geo.json"),
}
"""For each kind of part: the folder of its copies, the start of its identifier, and the end of a copy's name."""


def write(
    imported: ImportedEntity,
    name: str,
    description: Node,
    own_ids: Collection[str],
    dropped_clips: Collection[str],
    edited: Mapping[str, Json],
    resources: PackWriter,
    on_disk: PackOnDisk,
) -> None:
    """Copy the controllers, geometries and materials that the `description` names and neither pack nor game has.

    The copies go into folders called `name`. `own_ids` are the identifiers that the export writes from Blender, and
    `dropped_clips` are the short names of the imported clips that the entity no longer has. `edited` has the
    controllers whose graphs were edited, by their identifiers in lower case.
    """
    needed = {text.lower() for text in names_in(description)} - {identifier.lower() for identifier in own_ids}
    for kind, parts in imported.origin.parts.items():
        if kind not in _PLACES:
            continue
        folder, prefix, ending = _PLACES[kind]
        for old_id, content in parts.items():
            identifier = imported.new_ids.get(old_id.lower(), old_id).lower()
            if identifier not in needed or (identifier == old_id.lower() and is_supplied(identifier)):
                continue
            stem = names.legal(identifier.removeprefix(prefix).removeprefix(f"{name}."), "part")
            path = f"{folder}/{name}/{stem}{ending}"
            holder = on_disk.identifiers(kind).get(identifier)
            copy = with_ids(content, imported.new_ids)
            if identifier in edited:
                copy[kind] = dict.fromkeys(copy[kind], with_ids(edited[identifier], {}))
            if kind == "models":
                # A geometry is stored before those that it inherits from.
                needed.update(entry.ancestor.lower() for entry in geometry_entries(Node(copy, NOWHERE)))
            if holder is None or (holder == path and resources.noted(path)):
                resources.merge(path, _without_clips(copy, dropped_clips))
    _add_materials(imported.origin.materials, description, resources, on_disk)


def _without_clips(content: Json, short_names: Collection[str]) -> Json:
    """Return a file whose animation controllers no longer play these clips. The file is changed in place."""
    for _, controller in Node(content, NOWHERE)["animation_controllers"].members():
        for _, state in controller["states"].members():
            if short_names and isinstance(state["animations"].value, list):
                state.value["animations"] = without_entries(state["animations"].value, short_names)
                if not state.value["animations"]:
                    del state.value["animations"]
    return content


def _add_materials(materials: Json, description: Node, resources: PackWriter, on_disk: PackOnDisk) -> None:
    """Add the entity's own materials to the one file from which the game reads those of entities."""
    used = {material.lower() for material in default_first(description["materials"]).values()}
    missing = {}
    # A material is stored after the one that it derives from.
    for key in reversed(materials):
        name, _, parent = key.lower().partition(":")
        if name in used and name not in on_disk.materials:
            missing[key] = materials[key]
            used.add(parent)
    if missing:
        file = Node(resources.existing(_MATERIALS), resources.root / _MATERIALS)
        table = {"version": "1.0.0"} | file["materials"].without(()) | dict(reversed(missing.items()))
        resources.replace(_MATERIALS, file.without(()) | {"materials": table})
