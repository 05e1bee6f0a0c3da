"""Finds what to draw in a Bedrock or GeckoLib pack or file."""

import glob
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from ... import names
from ...files import file_tree, json_read
from ...files.json_node import Node
from ...linalg.arrays import Flags, Floats, floats
from ...molang.preview import Preview
from ...render.contact_sheet import PreviewModel, PreviewRequest
from ...render.rasterizer import TexturedTriangles
from ...report import codes
from ...report.findings import BlockrigError, Report
from .animation.read import read_clip
from .entity import humanoid
from .entity.definition import ROOTS, default_first
from .geometry.read import Entry, FileGeometry, entries_of, read_geometry, require_within_limits
from .geometry.texels import template_for
from .geometry.triangles import Figure, shown_length
from .merge import GEOMETRIES
from .pack.read import PackStack, layer_of, pack_around, script_of

_HEADING = 50
_GREY = floats([[[0.55, 0.56, 0.6, 1]]])


def subject_of(request: PreviewRequest) -> PreviewModel:
    path, document = request.path, request.document
    packs = PackStack([_surroundings(path)], Report()) if document else PackStack([layer_of(path)], request.report)
    own_clips = dict(document["animations"].members())
    for each in entries_of(document):
        require_within_limits([each])
    with packs.explaining():
        entry, description = _chosen(request, document, packs, own_clips)
        geometry = read_geometry(entry, lambda name: packs.geometries.get(name.lower()), request.report)

    listed = [name.text() for _, name in description["animations"].members()]
    short = entry.identifier.removeprefix("geometry.").lower()
    clips = own_clips or {name: packs.clips[name.lower()] for name in listed if name.lower() in packs.clips}
    clips = clips or {
        name: clip for name, clip in packs.clips.items() if short in (*name.split("."), *clip.file.name.split("."))
    }
    read = cache(lambda name: read_clip(name, clips[name]))

    is_attachable = ROOTS["attachables"] in description.path
    outline = [
        {"name": each.name, "parent": each.parent, "pivot": each.pivot, "binding": each.binding}
        for each in geometry.bones
    ]
    figure = Figure(geometry, humanoid.hooks(outline, humanoid.PIVOTS) if is_attachable else None)
    skins = list(_skins(request, packs, description, geometry, figure))
    stand = [_holder()] * is_attachable
    preview = Preview(script=script_of(description["scripts"], request.report))

    def posed(clip: str | None, time: float) -> list[TexturedTriangles]:
        triangles = figure.triangles(read(clip) if clip else None, time, preview)
        return [*(TexturedTriangles(triangles[shown], figure.uvs[shown], picture) for shown, picture in skins), *stand]

    heading = -_HEADING if is_attachable else _HEADING
    return PreviewModel(entry.identifier, heading, clips, posed, lambda name: shown_length(read(name)), bool(own_clips))


def _surroundings(file: Path) -> file_tree.Tree:
    """The pack that a file is in, else the files beside it."""
    if root := pack_around(file):
        return layer_of(root)
    beside = sorted(file.absolute().parent.glob(f"{glob.escape(file.name.partition('.')[0])}.*"))
    return {
        f"{top}/{each.name}": file_tree.on_disk(each) for each in beside for top in ("models", "animations", "textures")
    }


def _chosen(
    request: PreviewRequest, document: Node, packs: PackStack, own_clips: dict[str, Node]
) -> tuple[Entry, Node]:
    """The geometry, and the description of the entity that uses it, which may be empty."""
    path, wanted = request.path, request.geometry
    description = next((document[root]["description"] for root in ROOTS.values() if document[root]), None)
    own = {entry.identifier: entry for entry in entries_of(document)}
    if request.entity or not (document or wanted or not packs.entities):
        description = packs.entities[names.pick("entity", request.entity, packs.entities, path)]
    elif own_clips and not (own or wanted):
        description = next(_users(packs, "animations", set(map(str.lower, own_clips))), None)
    if description:
        table = default_first(description["geometry"])
        wanted = table.get(wanted, wanted) if wanted else next(iter(table.values()), None)
    entries = own or {entry.identifier: entry for entry in packs.geometries.values()}
    if document and not wanted:
        stem = path.name.partition(".")[0]
        entries = {
            name: each for name, each in entries.items() if each.node.file.name.partition(".")[0] == stem
        } or entries
    if description and wanted and wanted.lower() not in packs.geometries:
        raise BlockrigError(description["geometry"].finding(f'"{wanted}" is not in this pack.', codes.MISSING_GEOMETRY))
    entry = entries[names.pick("geometry", wanted, entries, path)]
    return entry, description or next(_users(packs, "geometry", {entry.identifier.lower()}), Node(None, path))


def _users(packs: PackStack, table: str, wanted: set[str]) -> Iterator[Node]:
    for description in packs.entities.values():
        with suppress(BlockrigError):
            if any(name.text().lower() in wanted for _, name in description[table].members()):
                yield description


def _skins(
    request: PreviewRequest, packs: PackStack, description: Node, geometry: FileGeometry, figure: Figure
) -> Iterator[tuple[Flags, Floats]]:
    """Which triangles each picture is for. A block's material instance has its own beside the model's."""
    short, paths = geometry.identifier.removeprefix("geometry."), default_first(description["textures"])
    variant = next((key for key, name in description["geometry"].members() if name.value == geometry.identifier), "")
    file: file_tree.PackFile | None
    if request.texture:
        file = file_tree.on_disk(request.texture)
    elif paths:
        file = packs.texture(paths.get(variant) or next(iter(paths.values())))
    else:
        file = packs.texture_named(short) or packs.texture_named(request.path.name.partition(".")[0])
    if (picture := request.load_picture(file) if file else None) is None:
        message = f'No readable texture was found for "{geometry.identifier}", so it is drawn with a template.'
        request.report.add(codes.NOT_DRAWN(message, file=str(request.texture or request.path)))
        picture = template_for(geometry)
    remaining = np.ones(len(figure.materials), dtype=bool)
    for instance in np.unique(figure.materials) if not (paths or request.texture) else ():
        if (own := packs.texture_named(f"{short}_{instance}")) and (
            own_picture := request.load_picture(own)
        ) is not None:
            remaining &= figure.materials != instance
            yield figure.materials == instance, own_picture
    yield remaining, picture
    if meshed := [bone.name for bone in geometry.bones if bone.texture_meshes]:
        request.report.add(codes.NOT_DRAWN(f'The texture meshes of "{meshed[0]}" are not drawn.', bone=meshed[0]))


def _holder() -> TexturedTriangles:
    cubes = [{"origin": list(origin), "size": list(size)} for origin, size, _ in humanoid.limbs().values()]
    geometry = {"description": {"identifier": "geometry.holder"}, "bones": [{"name": "holder", "cubes": cubes}]}
    (entry,) = entries_of(Node({GEOMETRIES: [geometry]}, json_read.NOWHERE))
    figure = Figure(read_geometry(entry, lambda _: None, Report()))
    return TexturedTriangles(figure.triangles(), figure.uvs, _GREY)
