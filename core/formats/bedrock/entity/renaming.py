"""Gives an imported entity that the user has renamed, such as a cow that becomes a yak, identifiers of its own."""

from collections.abc import Collection, Iterable
from typing import Any

from .... import names
from ....files.json_node import Node
from ....files.json_read import NOWHERE, Json
from ..identifiers import model_name
from .definition import VANILLA_CONTROLLERS, default_first, default_material, looks_of_the_game
from .origin import Origin

_PREFIXES = ("animation.", "geometry.", "controller.animation.", "controller.render.")

NewIds = dict[str, str]
"""New identifiers or texture paths, by the old ones in lower case."""


def is_new_entity(origin: Origin, name: str, game_id: str) -> bool:
    """Return whether a model has been given both another name and another id than it was imported with.

    Only a new name, or only a new id, leaves the model the one that it was, with the same clips and controllers.
    """
    if not origin.geometry or name == model_name(origin.geometry):
        return False
    if origin.game_id:
        return game_id != origin.game_id
    return bool(game_id) and not game_id.startswith("minecraft:")


def new_ids(origin: Origin, name: str, clips: Iterable[str], taken: Collection[str]) -> NewIds:
    """Return an identifier under the model's `name` for each of the `clips`, and for the origin's other parts.

    None of them is one of the `taken` identifiers.
    """
    old_names = [model_name(origin.geometry), origin.game_id.partition(":")[2]]
    unchanged = (origin.geometry, *VANILLA_CONTROLLERS.values())
    parts = [part for files in origin.parts.values() for part in files if part not in unchanged]
    renamed: NewIds = {}
    used = {identifier.lower() for identifier in taken}
    # The entity's own parts come first, so that a shared clip such as animation.quadruped.walk gives way in a clash.
    olds = sorted({old.lower() for old in (*clips, *parts)}, key=lambda old: (old_names[1] not in old.split("."), old))
    for old in olds:
        prefix = next((prefix for prefix in _PREFIXES if old.startswith(prefix)), "animation.")
        rest = old.removeprefix(prefix)
        ending = names.legal(_without_owner(rest, old_names), "")
        new = f"{prefix}{name}.{ending}" if ending else f"{prefix}{name}"
        if new in used or (prefix == "animation." and not ending):
            new = f"{prefix}{name}.{names.legal(rest, 'part', dots=False)}"
        while new in used:
            new += "_"
        used.add(new)
        renamed[old] = new
    return renamed


def with_ids(value: Any, renamed: NewIds) -> Any:
    """Return JSON in which each text or key that is one of the old identifiers is the new one."""
    if isinstance(value, dict):
        return {with_ids(key, renamed): with_ids(member, renamed) for key, member in value.items()}
    if isinstance(value, list):
        return [with_ids(item, renamed) for item in value]
    if not isinstance(value, str):
        return value
    # A geometry is followed by the one that it inherits from.
    parts = value.split(":") if value.startswith("geometry.") else [value]
    return ":".join(renamed.get(part.lower(), part) for part in parts)


def keeps_render_controllers(origin: Origin) -> bool:
    """Return whether the imported render controllers would show the model on an entity of another id.

    They would not if they choose by properties, which a new entity lacks, or if the model is not their default.
    """
    geometries = list(default_first(origin.description["geometry"]).values())
    if not geometries or geometries[0].lower() != origin.geometry.lower():
        return False
    has_choice = len(geometries) > 1 or len(default_first(origin.description["textures"])) > 1
    return not (has_choice and origin.properties())


def drawn_plainly(description: Json, origin: Origin, kind: str, geometry: str, texture: str) -> Json:
    """Return a description that always draws this geometry with this texture, as Blender does."""
    node = Node(description, NOWHERE)
    materials = default_first(node["materials"])
    material = next(iter(materials.values()), default_material(kind))
    for content in origin.parts.get("render_controllers", {}).values():
        for _, controller in Node(content, NOWHERE)["render_controllers"].members():
            # The material of a controller that lays textures over one another cannot draw a single one.
            if kind == "entity" and controller["textures"].count() > 1:
                material = default_material(kind)
    glint_material, glint_texture = looks_of_the_game(kind)
    return description | {
        "materials": {"default": material} | glint_material,
        "textures": glint_texture | node["textures"].without(()) | {"default": texture},
        "geometry": {"default": geometry},
        "render_controllers": [VANILLA_CONTROLLERS[kind]],
    }


def _without_owner(rest: str, old_names: list[str]) -> str:
    """Return what follows the name of the model in an identifier, such as "walk" for "cow.walk"."""
    for old_name in old_names:
        if old_name and f"{rest}.".startswith(f"{old_name}."):
            return rest[len(old_name) + 1 :]
    return rest.partition(".")[2] or rest
