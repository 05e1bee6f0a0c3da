"""Keeps the UVs of a baked model in step with what a pack has from outside Blender: paint, other skins and cubes."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ...core.files.file_set import FileSet
from ...core.files.json_node import Node
from ...core.files.json_read import Json
from ...core.files.pack_writer import PackWriter
from ...core.formats.bedrock import merge
from ...core.formats.bedrock.entity.definition import ROOTS, default_first, root_of
from ...core.formats.bedrock.identifiers import model_name
from ...core.report import codes
from ...core.report.findings import Finding, Report
from ...core.report.templates import listed
from ...core.targets import Feature
from .. import pictures
from . import pack_index
from .converted import Converted, ConvertedModel, PackTexture
from .entity.destination import PackOnDisk

_MOST_LISTED = 5


def with_uvs_that_fit(converted: Converted, files: FileSet, report: Report) -> Converted:
    """Return the export with the UVs as modelled for each baked model that the pack shows with other paint.

    That paint stays, as every hand edit of a picture does, and the UVs of an atlas would scramble it.
    """
    models = []
    for model in converted.models:
        if model.with_own_uvs and _shows_paint_for_own_uvs(model, converted, files):
            geometry = model.geometry and model.with_own_uvs(model.geometry, report)
            model = replace(model, geometry=geometry, textures=list(map(_without_layout, model.textures)))
        models.append(model)
    return replace(converted, models=models)


def findings(converted: Converted, files: FileSet) -> Iterator[Finding]:
    """Yield a warning for each part of the pack that no longer fits a model's UVs. All files must have been put."""
    root = files.folder or pack_index.record_folder_of(files.path_for(converted.main.name))
    folder = PackWriter(root, converted.main.name, files, Report())
    for model in converted.models:
        if not converted.pack:
            yield from _stranded_atlas_findings(model, folder, files)
        elif any(pictures.has_new_layout(folder, f"{path}.png") for path in _own_paths(model, converted)):
            yield from _hand_made_cube_findings(model, files)
            yield from _other_skin_findings(model, converted, folder)


def _without_layout(texture: PackTexture) -> PackTexture:
    return replace(texture, image=texture.image and replace(texture.image, layout=""))


def _own_paths(model: ConvertedModel, converted: Converted) -> list[str]:
    """Return the usual path of each of the model's textures, without a suffix."""
    assert converted.pack
    pattern = model.dialect.texture_path
    if model.dialect.target.has(Feature.ENTITY_PACK):
        pattern = model.texture_folder + (
            "/blocks/{texture}" if converted.pack.kind == "block" else "/entity/{texture}"
        )
    return [
        pattern.format(namespace=converted.namespace, kind=converted.pack.kind, texture=texture.name)
        for texture in model.textures
    ]


def _textures_named_in_pack(converted: Converted, on_disk: PackOnDisk) -> dict[str, str]:
    """Return the path of each texture by its short name, from the entity or attachable that the pack has already."""
    pack = converted.pack
    if not pack or not pack.game_id or pack.kind == "block":
        return {}
    root = root_of(pack.kind)
    folder = next(folder for folder in ROOTS if ROOTS[folder] == root)
    for description in on_disk.definitions(folder, root).values():
        if description["identifier"].value == pack.game_id:
            return default_first(description["textures"])
    return {}


def _shows_paint_for_own_uvs(model: ConvertedModel, converted: Converted, files: FileSet) -> bool:
    folder, on_disk = PackWriter(files.root, converted.main.name, files, Report()), PackOnDisk(files.root)
    paths = _own_paths(model, converted)
    baked = [
        path for path, texture in zip(paths, model.textures, strict=True) if texture.image and texture.image.layout
    ]
    if any(f"{path}.png" in pictures.noted_atlases(folder) for path in baked):
        return False
    if model is converted.main:
        baked = [_textures_named_in_pack(converted, on_disk).get("default", path) for path in baked]
    for path in baked:
        found = on_disk.texture(path)
        name = found[0] if found else f"{path}.png"
        # A texture that the entity names and the pack lacks comes from the game, or from another pack.
        is_borrowed = not found and path not in paths and folder.noted(name) is None
        if not (is_borrowed or pictures.has_paint_for_own_uvs(folder, name)):
            return False
    return True


def _stranded_atlas_findings(model: ConvertedModel, folder: PackWriter, files: FileSet) -> Iterator[Finding]:
    """Yield a warning if an export of the model alone moves its UVs off the atlas that the pack has for it."""
    atlases = [name for name in pictures.noted_atlases(folder) if _is_named_after(name, model)]
    if not atlases or model.is_imported or not model.geometry:
        return
    for path, _ in _written_geometries(model, files):
        yield codes.TEXTURE_MAPPING(
            'The pack has the baked texture "{texture}", but this export writes the UVs as they are in Blender. The '
            "game will show the paint out of place.",
            args={"texture": atlases[0]},
            remedy="In the Pack panel, choose the kind of pack, or pass --pack. Then export again.",
            file=str(path),
        )


def _is_named_after(picture: str, model: ConvertedModel) -> bool:
    stem, name = PurePosixPath(picture).stem, model_name(model.model.name)
    return stem == name or ("/blocks/" in picture and stem.startswith(f"{name}_"))


def _hand_made_cube_findings(model: ConvertedModel, files: FileSet) -> Iterator[Finding]:
    if not model.geometry:
        return
    our_bones = {bone["name"].lower(): bone for bone in model.geometry["bones"]}
    for path, geometry in _written_geometries(model, files):
        names = []
        for bone in Node(geometry, path)["bones"].items():
            ours = our_bones.get(bone["name"].text().lower(), {})
            if any(bone[key] and bone[key].value != ours.get(key) for key in ("cubes", "poly_mesh")):
                names.append(bone["name"].text())
        if names:
            yield codes.TEXTURE_MAPPING(
                "The baked texture is laid out anew, so the cubes that were made by hand on {bones} will show other "
                "paint than before.",
                args={"bones": listed(names, _MOST_LISTED)},
                remedy="Model those cubes in Blender, or set their UVs in this file again.",
                file=str(path),
            )


def _other_skin_findings(model: ConvertedModel, converted: Converted, folder: PackWriter) -> Iterator[Finding]:
    if model is not converted.main:
        return
    on_disk = PackOnDisk(folder.root)
    found = filter(None, map(on_disk.texture, _textures_named_in_pack(converted, on_disk).values()))
    if others := [name for name, _ in found if folder.noted(name) is None]:
        yield codes.SEVERAL_TEXTURES(
            'The baked texture of "{armature}" is laid out anew, but these other textures of the entity are not: '
            "{images}. Wherever the game draws the model with one of them, its paint will be out of place.",
            args={"armature": model.model.armature, "images": listed(others, _MOST_LISTED)},
            remedy="Paint them again from the new texture. With Unwrap and one image, the layout stays as it is.",
            object=model.model.armature,
        )


def _written_geometries(model: ConvertedModel, files: FileSet) -> Iterator[tuple[Path, Json]]:
    """Yield the model's geometry as it is going to be written, with its hand edits, along with its file."""
    for path in files.contents:
        if geometry := merge.find_geometry(files.parsed(path) or {}, model.identifier):
            yield path, geometry
