"""Exports a model's pack into memory, for the previews and the tools that must know what an export would write."""

from functools import partial
from pathlib import Path

from bpy.types import Object

from ...core.files import file_tree, json_write
from ...core.files.file_set import Destination, PreparedFiles
from ...core.files.file_tree import PackFile, Tree
from ...core.files.json_read import Json
from ...core.formats.bedrock.entity.definition import ROOTS
from ...core.formats.bedrock.entity.imported import ImportedEntity
from ...core.formats.bedrock.entity.origin import users_of
from ...core.formats.bedrock.entity.versions import Version, parse_version
from ...core.formats.bedrock.entity.wiring import GENERATED_CLIPS
from ...core.formats.bedrock.gear.hold import VIEWS
from ...core.formats.bedrock.identifiers import creator_prefix, exported_name, geometry_identifier
from ...core.formats.bedrock.pack.manifests import MANIFEST
from ...core.formats.bedrock.pack.read import layer_of
from ...core.formats.bedrock.pack.vanilla_names import is_supplied
from ...core.formats.bedrock.simulation.holder import plain_player
from ...core.formats.bedrock.simulation.packs import Packs, behavior_beside
from ...core.formats.bedrock.simulation.stage import Stage
from ...core.formats.bedrock.states.graph import Graph
from ...core.linalg.arrays import Floats
from ...core.options import Options
from ...core.render.png import encode_png
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report, Severity
from ...core.targets import TARGETS
from ...scene import settings
from ...scene.bedrock.live.run import ExportedModel
from ...scene.bedrock.origin import origin_of
from ...scene.build.materials import load_pixels
from .. import pipeline
from .converted import Converted
from .entity.destination import PackOnDisk
from .entity.role_graphs import role_graphs
from .gear.holding import hold_clip_name


def export(armature: Object, report: Report) -> ExportedModel:
    """Return a main model as an export into its own folder would leave it, or else into an empty one. Write nothing.

    All findings go to `report`. If any is an error, `BlockrigError` is raised as well.
    """
    stored = settings.of_model(armature)
    folder = pipeline.stored_folder(stored.folder, TARGETS[stored.target])
    root = folder or pipeline.folder_that_never_exists()
    try:
        return _export_into(root, armature, report)
    except BlockrigError as error:
        report.merge(error.report)
        raise BlockrigError(report) from None
    finally:
        if folder is None:
            pipeline.name_files_as_in_pack(report, root)
        report.settle()


def views_with_hold_pose(armature: Object) -> list[str]:
    """Return the views in which an export as a held item would add a preset's pose. With errors, that is all."""
    options = Options(pack="item", archive=False, behavior_pack=False)
    prepared = pipeline.prepare(armature, "bedrock", Destination(folder=pipeline.folder_that_never_exists()), options)
    if not prepared.report.ok:
        return list(VIEWS)
    generated = b"".join(content for path, content in prepared.contents.items() if path.name.endswith(GENERATED_CLIPS))
    return [view for view in VIEWS if hold_clip_name(view).encode() in generated]


def graphs_of_roles(armature: Object) -> list[Graph]:
    """Return the graphs that play a mob's clips as their roles do. Raise `BlockrigError` if the model has errors."""
    results: list[Converted] = []
    root, options = pipeline.folder_that_never_exists(), Options(pack="entity", archive=False, behavior_pack=False)
    report = pipeline.prepare(armature, "bedrock", Destination(folder=root), options, keep=results.append).report
    if not report.ok:
        pipeline.name_files_as_in_pack(report, root)
        raise BlockrigError(report)
    return role_graphs(next(model for model in results[0].models if model.model.armature == armature.name))


def _export_into(root: Path, armature: Object, report: Report) -> ExportedModel:
    stored = settings.of_model(armature)
    geometry = geometry_identifier(
        exported_name(stored.name.strip() or armature.name, creator_prefix(stored.creator)), stored.identifier.strip()
    )
    kind, entity = stored.pack, None
    if kind == "none":
        # Whoever exports the model alone into a pack that draws it has written that entity by hand.
        entity = _user_of(geometry, stored.game_id.strip(), root)
        if entity is None:
            kind = "item" if origin_of(armature, geometry).root == ROOTS["attachables"] else "entity"

    results: list[Converted] = []
    options = Options(pack=kind, archive=False, behavior_pack=False, game_id="" if entity else None)
    prepared = pipeline.prepare(armature, stored.target, Destination(folder=root), options, keep=results.append)
    # The export's information is about files, and none is written.
    report.add(*(finding for finding in prepared.report.findings if finding.severity is not Severity.INFO))
    if not prepared.report.ok:
        raise BlockrigError(Report())
    (converted,) = results

    behavior = [_imported_behavior(converted.imported)]
    behavior += [file_tree.files_of(folder, ["entities"]) for folder in behavior_beside(root)]
    layers = [_supplied_by_others(converted.imported), _files_after(prepared, root)]
    packs = Packs(layers, behavior, _engine_version(prepared, root), report)
    if converted.pack:
        entity = _name_among(packs, converted.pack.game_id, converted.pack.kind != "entity")
        entity = entity or _user_of(converted.main.identifier, "", root) or converted.pack.game_id
    stage = Stage(packs, entity, root, report)
    if stage.definition.is_attachable:
        stage.holder = plain_player()
    geometries = {model.model.armature: model.identifier.lower() for model in converted.models}
    return ExportedModel(stage, geometries, _pictures(stage, report))


def _user_of(geometry: str, game_id: str, root: Path) -> str | None:
    """Return the id of an entity or attachable at `root` that names the geometry. One with `game_id` comes first."""
    pack = PackOnDisk(root)
    descriptions = [each for folder, key in ROOTS.items() for each in pack.definitions(folder, key).values()]
    users = [user["identifier"].text() for user, _ in users_of(geometry, descriptions)]
    return game_id if game_id in users else next(iter(users), None)


def _name_among(packs: Packs, game_id: str, is_attachable: bool) -> str | None:
    """Return the name by which the packs list a definition, which an entity and an attachable can share an id for."""
    names = [f"{game_id} (attachable)", game_id] if is_attachable else [game_id]
    return next((name for name in names if name in packs.definitions), None)


def _files_after(prepared: PreparedFiles, root: Path) -> Tree:
    """Return the files that the pack at `root` will have once the export is written."""
    on_disk = layer_of(root) if root.is_dir() else {}
    files = {name.lower(): file for name, file in on_disk.items() if file.path not in prepared.removed}
    for path, content in prepared.contents.items():
        if path.is_relative_to(root):
            files[path.relative_to(root).as_posix().lower()] = PackFile(path, partial(bytes, content))
    return dict(sorted(files.items()))


def _supplied_by_others(imported: ImportedEntity) -> Tree:
    """Return what an imported entity came with and an export leaves out, because the game or a base pack has it."""
    origin = imported.origin
    contents: dict[str, Json] = {}
    for folder, parts in origin.parts.items():
        for identifier, content in parts.items():
            if origin.borrowed or is_supplied(identifier):
                contents[f"{folder}/{identifier}.imported.json"] = content
    for identifier, clip in origin.clips.items():
        if identifier.lower() in origin.borrowed or is_supplied(identifier):
            contents[f"animations/{identifier}.imported.json"] = {"animations": {identifier: clip}}
    if origin.materials:
        contents["materials/imported.material"] = {"materials": origin.materials}
    files = {name: PackFile(Path(name), partial(json_write.encode, content)) for name, content in contents.items()}
    for texture in imported.textures:
        if texture.image.pixels is not None and (origin.borrowed or is_supplied(texture.path)):
            name = f"{texture.path}.png"
            files[name] = PackFile(Path(name), partial(encode_png, texture.image.pixels))
    return files


def _imported_behavior(imported: ImportedEntity) -> Tree:
    """Return the behaviour file that an entity was imported with. It says nothing about an entity of another id."""
    name = "entities/imported.json"
    return {name: PackFile(Path(name), partial(json_write.encode, imported.origin.behavior))}


def _engine_version(prepared: PreparedFiles, root: Path) -> Version:
    path = root / MANIFEST
    content = prepared.contents.get(path)
    file = file_tree.on_disk(path) if content is None else PackFile(path, partial(bytes, content))
    try:
        return parse_version(file.document()["header"]["min_engine_version"].value)
    except BlockrigError:
        return ()


def _pictures(stage: Stage, report: Report) -> dict[Path, Floats]:
    """Return the pixels of each texture of the entity and its holder, by the path of its file."""
    pictures = {}
    definitions = filter(None, (stage.definition, stage.holder))
    for name in dict.fromkeys(
        node.text() for each in definitions for _, node in each.description["textures"].members()
    ):
        file = stage.packs.resources.texture(name)
        pixels = load_pixels(file) if file else None
        if file and pixels is not None:
            pictures[file.path] = pixels
        elif file or not is_supplied(name):
            template = 'The texture "{path}" is not in the pack, or cannot be read, so the run is drawn without it.'
            remedy = "Put the image there, or choose a kind of pack in the Pack panel."
            report.add(codes.NOT_DRAWN(template, args={"path": name}, remedy=remedy))
    return pictures
