"""Finds what to draw in a Bedrock or GeckoLib pack or file."""

import glob
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from ... import names
from ...files import file_tree, json_read
from ...files.json_node import Node
from ...linalg.arrays import Flags, Floats, floats
from ...molang.preview import PreviewEntity
from ...render.contact_sheet import PreviewModel
from ...render.finish import Finish
from ...render.rasterizer import TexturedTriangles
from ...report import codes
from ...report.findings import BlockrigError, Report
from ..pack_view import sub_folders
from ..source import Input, PreviewRequest
from . import geckolib, geckolib_clips
from .animation.read import FileClip, read_clip
from .entity import humanoid
from .entity.definition import ROOTS, default_first
from .entity.materials import traits_of
from .entity.wiring import GENERATED_CLIPS
from .geckolib_files import ModFiles
from .geometry.read import FileGeometry, GeometryEntry, geometry_entries, read_geometry, require_within_limits
from .geometry.texels import template_texture
from .geometry.triangles import TriangleModel, hooks_of, shown_length
from .merge import GEOMETRY_FIELD
from .mob import masks
from .mob.roles import LOOK_CLIP
from .pack.read import PackStack, layer_of, pack_around, script_of
from .simulation.packs import open_packs, pick_entity

HEADING = 50
"""The view in degrees, from the model's front left. An attachable is seen from the right, where its hand is."""
_MOST_TEXTURES_TRIED = 16
HOLDER_TEXTURE = floats([[[0.55, 0.56, 0.6, 1]]])


def find_model(source: Input, request: PreviewRequest, report: Report) -> PreviewModel:
    """Return the model that the request picks from a pack or a file. What a file lacks is looked for around it."""
    document = source.document
    if source.is_tree:
        # What only a subpack has is drawn too, but the pack's own files come first.
        layers = [*map(layer_of, sub_folders(source.path / "subpacks")), layer_of(source.path)]
        packs = open_packs([source.path], report, layers).resources
    else:
        # The other files were not asked for, so their faults are not reported.
        packs = PackStack([files_around(source.path)], Report())
    own_clips = dict(document["animations"].members())
    for entry in geometry_entries(document):
        require_within_limits([entry])
    with packs.explaining_errors():
        description = _choose_entity(source, request, packs)
        entry = _choose_geometry(source, request.geometry, description, packs)
        description = description or _entity_that_names(packs, "geometry", {entry.identifier.lower()}, source.path)
        geometry = read_geometry(entry, lambda name: packs.geometries.get(name.lower()), report)

    entity_clips = _clips_of_entity(description, packs)
    clips = own_clips or entity_clips or _clips_named_after(entry.identifier, packs)
    clip_named = cache(lambda name: read_clip(name, clips[name]))

    is_attachable = ROOTS["attachables"] in description.path
    triangle_model = TriangleModel(
        geometry, hooks_of(geometry, humanoid.PIVOTS) if is_attachable else None, extrudes=True
    )
    texture = _main_texture(source.path, request, packs, description, geometry, report)
    if request.texture or default_first(description["textures"]):
        instance_textures = {}
    else:
        instance_textures = _instance_textures(request, packs, geometry, triangle_model)
    textures = _textures_by_triangles(triangle_model, texture, instance_textures)
    material = str(description["materials"]["default"].value)
    finish = Finish(traits_of(material, packs.documents("materials", ".material")))
    # A block has no material of the game's. Its render method follows its paint, as in an export.
    has_glass = any(((picture[..., 3] > 0) & (picture[..., 3] < 1)).any() for _, picture in textures)
    blends = has_glass and not description and entry.node.file.parent.name == "blocks"
    holder = [_holder()] if is_attachable else []
    molang = PreviewEntity(script=script_of(description["scripts"], report))

    variants = {} if request.geometry else _variants_by_clip(description, entry.identifier, clips)
    variant_named = cache(lambda name: find_model(source, replace(request, geometry=name), Report()))

    def posed(clip: str | None, time: float) -> Sequence[TexturedTriangles]:
        if clip in variants and variants[clip].lower() in packs.geometries:
            return variant_named(variants[clip]).posed(clip, time)
        triangles = triangle_model.triangles(clip_named(clip) if clip else None, time, molang)
        surfaces = [
            TexturedTriangles(triangles[mask], triangle_model.uvs[mask], picture, blends, None if blends else finish)
            for mask, picture in textures
        ]
        return surfaces + holder

    return PreviewModel(
        name=entry.identifier,
        heading=-HEADING if is_attachable else HEADING,
        clips=clips,
        posed=posed,
        length_of=lambda clip: shown_length(clip_named(clip)),
        shows_clips=bool(own_clips),
    )


def _variants_by_clip(description: Node, drawn: str, clips: Iterable[str]) -> dict[str | None, str]:
    """Return the entity's other geometry for each clip that is named after one, as "animation.cub.walk" is."""
    identifiers = set(default_first(description["geometry"]).values()) - {drawn}
    by_prefix = {identifier.replace("geometry.", "animation.", 1): identifier for identifier in identifiers}
    return {clip: by_prefix[prefix] for clip in clips if (prefix := clip.rpartition(".")[0]) in by_prefix}


def clip_file_beside(source: Input) -> Node | None:
    """Return the animation file that is named like a geometry file, or None if there is none."""
    entry = next(geometry_entries(source.document), None)
    return ModFiles(files_around(source.path), Report()).clips_for(entry) if entry else None


def find_mod_model(source: Input, request: PreviewRequest, report: Report) -> PreviewModel:
    """Return the model that the request picks from a mod or from one of its files, as GeckoLib shows it."""
    document = source.document
    # The other files were not asked for, so their faults are not reported.
    files = ModFiles(layer_of(source.path), report) if source.is_tree else ModFiles(files_around(source.path), Report())
    entries = {entry.identifier: entry for entry in reversed(list(geometry_entries(document)))}
    if entries and request.geometry:
        entry = entries[names.pick("geometry", request.geometry, entries, source.path)]
    elif entries:
        entry = next(geometry_entries(document))
    elif source.is_tree or request.geometry:
        entry = files.pick_model(request.geometry or request.entity, source.path)
    else:
        entry = files.model_for(document)
    geometry = read_geometry(geckolib.as_drawn(entry, report), entries.get, report)
    triangle_model = TriangleModel(geometry)
    texture = _mod_texture(source.path, request, files.textures_for(entry), geometry, report)

    has_own_clips = bool(document["animations"].value)
    clip_file = document if has_own_clips else files.clips_for(entry)
    clips: dict[str, FileClip] = {}
    if clip_file and (has_own_clips or request.clip or request.is_animated):
        clips = {clip.identifier: clip for clip in geckolib_clips.loaded_clips(clip_file, report)}

    def posed(clip: str | None, time: float) -> list[TexturedTriangles]:
        triangles = triangle_model.triangles(clips[clip] if clip else None, time)
        return [TexturedTriangles(triangles, triangle_model.uvs, texture)]

    return PreviewModel(
        name=geckolib.name_from_file(entry) or entry.identifier,
        heading=HEADING,
        clips=clips,
        posed=posed,
        length_of=lambda clip: shown_length(clips[clip]),
        shows_clips=has_own_clips,
    )


def _mod_texture(
    path: Path, request: PreviewRequest, namesakes: list[file_tree.PackFile], geometry: FileGeometry, report: Report
) -> Floats:
    """Return the user's texture, or else the first of `namesakes` whose size suits the geometry's texture size."""
    files = [file_tree.on_disk(request.texture)] if request.texture else namesakes[:_MOST_TEXTURES_TRIED]
    width, height = geometry.texture_size
    misfits = []
    for file in files:
        picture = request.load_picture(file)
        if picture is None:
            continue
        if picture.shape[1] % width == 0 and picture.shape[0] * width == picture.shape[1] * height:
            return picture
        misfits.append(picture)
    return misfits[0] if misfits else _stand_in_texture(path, request, geometry, report)


def _base_name(file: Path) -> str:
    """Return a file's name up to the first dot, such as "fox" for "fox.geo.json"."""
    return file.name.partition(".")[0]


def files_around(file: Path) -> file_tree.Tree:
    """Return the pack that a file is in. Outside a pack, return the files of its base name, arranged as a pack."""
    if pack_folder := pack_around(file):
        return layer_of(pack_folder)
    files = {}
    for sibling in sorted(file.absolute().parent.glob(f"{glob.escape(_base_name(file))}.*")):
        # What the file holds is not known yet, so it goes into every folder.
        for folder in ("models", "animations", "textures"):
            files[f"{folder}/{sibling.name}"] = file_tree.on_disk(sibling)
    return files


def _choose_entity(source: Input, request: PreviewRequest, packs: PackStack) -> Node:
    """Return the description of the entity that decides the geometry, or an empty node if none does."""
    document = source.document
    if request.entity or (source.is_tree and not request.geometry and packs.entities):
        return packs.entities[pick_entity(request.entity, packs.entities, source.path)]
    clip_names = {name.lower() for name, _ in document["animations"].members()}
    if clip_names and not request.geometry and not list(geometry_entries(document)):
        return _entity_that_names(packs, "animations", clip_names, source.path)
    for root in ROOTS.values():
        if document[root]:
            return document[root]["description"]
    return Node(None, source.path)


def _entity_that_names(packs: PackStack, table: str, lower_case_names: set[str], path: Path) -> Node:
    """Return the description of the first entity whose `table` has one of the names, or an empty node at `path`."""
    for description in packs.entities.values():
        with suppress(BlockrigError):
            if any(name.text().lower() in lower_case_names for _, name in description[table].members()):
                return description
    return Node(None, path)


def _choose_geometry(source: Input, wanted: str | None, description: Node, packs: PackStack) -> GeometryEntry:
    """Return the geometry to draw. `wanted` may also be one of the entity's short names for a geometry."""
    if description:
        identifiers = default_first(description["geometry"])
        wanted = identifiers.get(wanted, wanted) if wanted else next(iter(identifiers.values()), None)
        if wanted and wanted.lower() not in packs.geometries:
            template = 'The geometry "{name}" is not in this pack, so it cannot be drawn.'
            raise BlockrigError(
                description["geometry"].finding(template, codes.MISSING_GEOMETRY, args={"name": wanted})
            )

    entries = {entry.identifier: entry for entry in geometry_entries(source.document)}
    if not entries:
        entries = {entry.identifier: entry for entry in packs.geometries.values()}
    if not (source.is_tree or wanted):
        base_name = _base_name(source.path)
        namesakes = {name: entry for name, entry in entries.items() if _base_name(entry.node.file) == base_name}
        entries = namesakes or entries
    return entries[names.pick("geometry", wanted, entries, source.path)]


def _clips_of_entity(description: Node, packs: PackStack) -> dict[str, Node]:
    clip_names = [name.text() for _, name in description["animations"].members()]
    clips = {name: packs.clips[name.lower()] for name in clip_names if name.lower() in packs.clips}
    return {name: clip for name, clip in clips.items() if not _shows_nothing_alone(name, clip)}


def _shows_nothing_alone(name: str, clip: Node) -> bool:
    """Return whether a clip is one of the masks or the look that Blockrig gives a mob."""
    return clip.file.name.endswith(GENERATED_CLIPS) and name.endswith((masks.SUFFIX, LOOK_CLIP))


def _clips_named_after(geometry_identifier: str, packs: PackStack) -> dict[str, Node]:
    """Return the clips that have the geometry's name between dots, in their identifier or in their file's name."""
    model_name = geometry_identifier.removeprefix("geometry.").lower()
    clips = {}
    for name, clip in packs.clips.items():
        if model_name in name.split(".") or model_name in clip.file.name.split("."):
            clips[name] = clip
    return clips


def _main_texture(
    path: Path, request: PreviewRequest, packs: PackStack, description: Node, geometry: FileGeometry, report: Report
) -> Floats:
    """Return the user's texture, or else the entity's, or else one that is named after the model or its file."""
    texture_paths = default_first(description["textures"])
    short_names = [key for key, name in description["geometry"].members() if name.value == geometry.identifier]
    file: file_tree.PackFile | None
    if request.texture:
        file = file_tree.on_disk(request.texture)
    elif texture_paths:
        # The variants of an entity give their geometry and their texture the same short name.
        variant = short_names[0] if short_names else ""
        file = packs.texture(texture_paths.get(variant) or next(iter(texture_paths.values())))
    else:
        model_name = geometry.identifier.removeprefix("geometry.")
        file = packs.texture_named(model_name) or packs.texture_named(_base_name(path))

    picture = request.load_picture(file) if file else None
    if picture is not None:
        return picture
    return _stand_in_texture(path, request, geometry, report)


def _stand_in_texture(path: Path, request: PreviewRequest, geometry: FileGeometry, report: Report) -> Floats:
    """Return a template texture, and warn that the real one was not found."""
    template = 'No readable texture was found for "{geometry}", so it is drawn with a template texture.'
    args = {"geometry": geometry.identifier}
    remedy = "Name an image with --texture."
    report.add(codes.NOT_DRAWN(template, args=args, remedy=remedy, file=str(request.texture or path)))
    return template_texture(geometry)


def _instance_textures(
    request: PreviewRequest, packs: PackStack, geometry: FileGeometry, triangle_model: TriangleModel
) -> dict[str, Floats]:
    """Return the pictures of a block's material instances, from the files that are named <model>_<instance>."""
    model_name = geometry.identifier.removeprefix("geometry.")
    pictures = {}
    for instance in np.unique(triangle_model.materials):
        file = packs.texture_named(f"{model_name}_{instance}")
        picture = request.load_picture(file) if file else None
        if picture is not None:
            pictures[instance] = picture
    return pictures


def _textures_by_triangles(
    triangle_model: TriangleModel, main_texture: Floats, instance_textures: dict[str, Floats]
) -> list[tuple[Flags, Floats]]:
    """Return each picture after a mask, of shape (triangles,), of the triangles that it covers."""
    textures = []
    remaining = np.ones(len(triangle_model.materials), dtype=bool)
    for instance, picture in instance_textures.items():
        mask = triangle_model.materials == instance
        textures.append((mask, picture))
        remaining &= ~mask
    return [*textures, (remaining, main_texture)]


def _holder() -> TexturedTriangles:
    """Return the grey humanoid that holds or wears an attachable."""
    cubes = [{"origin": list(origin), "size": list(size)} for origin, size, _ in humanoid.limbs().values()]
    geometry = {"description": {"identifier": "geometry.holder"}, "bones": [{"name": "holder", "cubes": cubes}]}
    (entry,) = geometry_entries(Node({GEOMETRY_FIELD: [geometry]}, json_read.NOWHERE))
    triangle_model = TriangleModel(read_geometry(entry, lambda _: None, Report()))
    return TexturedTriangles(triangle_model.triangles(), triangle_model.uvs, HOLDER_TEXTURE)
