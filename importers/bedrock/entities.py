"""Imports a client entity or an attachable from a resource pack, with its textures and its clips."""

from dataclasses import dataclass, replace
from pathlib import Path

from bpy.types import Image, Material, Object

from ...core.files.file_tree import PackFile
from ...core.files.json_node import Node
from ...core.formats.bedrock.animation.read import FileClip, read_clip
from ...core.formats.bedrock.behavior.read_mob import settings_in
from ...core.formats.bedrock.entity.definition import FLAGS, ROOTS, default_first
from ...core.formats.bedrock.entity.materials import look_of
from ...core.formats.bedrock.entity.origin import read_origin
from ...core.formats.bedrock.geometry.read import FileGeometry, GeometryEntry, read_geometry
from ...core.formats.bedrock.pack.read import PackStack, script_of
from ...core.formats.bedrock.simulation.packs import Packs
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.report.templates import by_count, listed
from ...scene import settings
from ...scene.bedrock.origin import key_digest, store_origin, store_texture
from ...scene.build import materials
from ...scene.paint.images import size_of
from ...scene.read.actions import RigAction
from . import geometry
from .graphs import add_graphs
from .standing import Standing, simulate_standing

_ADD_BASE_PACK = "If another pack has what is missing, enter it as Base Pack, or name it first on the command line."

_Images = dict[str, tuple[PackFile, Image]]
"""Each texture's file and image, by the path under which the entity names it."""


@dataclass(frozen=True)
class Entity:
    """An entity or an attachable, with the geometry and the clips that it names."""

    description: Node
    variant: str | None
    """The geometry that the user asked for. Unless the game chooses, a texture of this short name is shown."""
    geometry: FileGeometry
    clips: list[FileClip]
    standing: Standing | None
    """How it stands in the game, or None if it cannot be simulated."""


def read_entity(name: str, game_packs: Packs, variant: str | None, where: Path, report: Report) -> Entity:
    """Return the entity with the geometry `variant`, which is a short name or an identifier. None is the default.

    `where` is the top pack.
    """
    packs = game_packs.resources
    description = packs.entities[name]
    if passed_over := packs.outranked_from_below(description):
        template = (
            'The game passes over this file for "{name}", because of its "min_engine_version", and runs "{file}" of a '
            "lower pack. That one was imported."
        )
        remedy = (
            'Set "min_engine_version" in this file and in its manifest to at least that of the other. To import this '
            "file as it is, leave the lower pack out."
        )
        args = {"name": name, "file": description.file.name}
        report.add(passed_over.finding(template, codes.OUTRANKED, args=args, remedy=remedy))
    entry = _choose_geometry(description, packs, variant, report)
    model = read_geometry(entry, lambda name: packs.geometries.get(name.lower()), report)
    clips = _read_clips(description, packs, report)
    report.add(*packs.read_warnings_of(description, entry.node, *(clip.node for clip in clips)))
    standing = simulate_standing(game_packs, name, model, bool(variant), where, report)
    return Entity(description, variant, model, clips, standing)


def build(entity: Entity, packs: PackStack, report: Report) -> Object:
    """Build the entity's rig with its material and its settings, and return the armature."""
    description = entity.description
    images = _load_images(entity, packs, report)
    armature = geometry.build(entity.geometry, report, _build_material(description, images, packs))
    for path, (file, image) in images.items():
        store_texture(armature, path, file, image)
    stored = settings.of_model(armature)
    stored.molang_script = script_of(description["scripts"], report)
    stored.game_id = description["identifier"].text()
    if ROOTS["attachables"] in description.path:
        stored.as_modelled = True
    else:
        for name in FLAGS:
            setattr(stored, name, description[name].flag())
    return armature


def remember(entity: Entity, armature: Object, actions: list[RigAction], packs: Packs, report: Report) -> None:
    """Store on the model what it was imported from, and add its graphs. `actions` has one for each of its clips."""
    clips = {clip.identifier: clip.node.value for clip in entity.clips}
    origin = read_origin(entity.description, entity.geometry.identifier, clips, packs.resources)
    behavior = next((file.without(()) for file in packs.behavior_files(origin.game_id)), {})
    if behavior:
        mob = settings_in(behavior)
        for name in ("preset", "moves_by", "health", "speed", "damage", "tamed_with", "collision_size"):
            setattr(settings.of_model(armature), name, getattr(mob, name))
    digests = {clip.identifier: key_digest(action) for clip, action in zip(entity.clips, actions, strict=True)}
    action_names = {clip.identifier: action.action.name for clip, action in zip(entity.clips, actions, strict=True)}
    graphs = add_graphs(armature, origin, action_names, report)
    store_origin(armature, replace(origin, key_digests=digests, behavior=behavior, graphs=graphs))


def _choose_geometry(description: Node, packs: PackStack, variant: str | None, report: Report) -> GeometryEntry:
    table = description["geometry"]
    identifiers = default_first(table)
    wanted = identifiers.get(variant, variant) if variant else next(iter(identifiers.values()), "")
    entry = packs.geometries.get(wanted.lower())
    if entry is None and not wanted:
        template = "The entity names no geometry, so there is no model to import."
        raise BlockrigError(table.finding(template, codes.MISSING_GEOMETRY, remedy="Choose another entity."))
    if entry is None:
        template = 'The geometry "{name}" is in none of the chosen packs.'
        raise BlockrigError(table.finding(template, codes.MISSING_GEOMETRY, args={"name": wanted}))

    if others := sorted(set(identifiers.values()) - {wanted}):
        template = by_count(
            len(others),
            "The entity also has the geometry {names}, which was not imported.",
            "The entity also has the geometries {names}, which were not imported.",
        )
        remedy = "To import another geometry, name it under Geometry in the import dialog, or with --geometry."
        report.add(codes.KEPT_UNSEEN(template, args={"names": listed(others)}, remedy=remedy))
    return entry


def _read_clips(description: Node, packs: PackStack, report: Report) -> list[FileClip]:
    table = description["animations"]
    clips = []
    missing = []
    for name in dict.fromkeys(default_first(table).values()):
        # A controller only chooses among clips, so there is nothing of it to show.
        if name.startswith("controller."):
            continue
        if name.lower() in packs.clips:
            clips.append(read_clip(name, packs.clips[name.lower()]))
        else:
            missing.append(name)
    if missing:
        template = by_count(
            len(missing),
            "The clip {names} is in none of the chosen packs, so it was not imported.",
            "The clips {names} are in none of the chosen packs, so they were not imported.",
        )
        report.add(table.finding(template, codes.NOT_IMPORTED, args={"names": listed(missing)}, remedy=_ADD_BASE_PACK))
    return clips


def _load_images(entity: Entity, packs: PackStack, report: Report) -> _Images:
    """Load every texture that can be read. The one to show comes first, and the others are for the user to pick."""
    table = entity.description["textures"]
    paths_by_name = default_first(table)
    paths = list(paths_by_name.values())
    if entity.variant in paths_by_name:
        paths.insert(0, paths_by_name[entity.variant])
    if entity.standing and entity.standing.texture:
        paths.insert(0, entity.standing.texture)

    images: _Images = {}
    missing = []
    for path in {path.lower(): path for path in paths}.values():
        file = packs.texture(path)
        image = materials.load_packed_image(file) if file else None
        if file and image and all(size_of(image)):
            images[path] = file, image
        elif "enchanted" not in path:  # The game supplies the glint of enchanted items.
            missing.append(path)
    if missing:
        template = by_count(
            len(missing),
            "The texture {names} is missing or cannot be read, so it was not imported.",
            "The textures {names} are missing or cannot be read, so they were not imported.",
        )
        report.add(table.finding(template, codes.NOT_IMPORTED, args={"names": listed(missing)}, remedy=_ADD_BASE_PACK))
    return images


def _build_material(description: Node, images: _Images, packs: PackStack) -> Material | None:
    """Return a material that shows the first of the images as the entity's first material does."""
    name = next(iter(default_first(description["materials"]).values()), "entity_alphatest")
    if not images:
        return None
    _, image = next(iter(images.values()))
    return materials.game_material(name, image, look_of(name, packs.documents("materials", ".material")))
