"""The first step of an export for a model that was imported: reads its origin, and renames it if it is a new entity."""

from collections.abc import Iterator
from dataclasses import replace

from ....core.files.json_read import Json
from ....core.formats.bedrock.dialects import Dialect, as_pattern
from ....core.formats.bedrock.entity import renaming, sameness
from ....core.formats.bedrock.entity.definition import default_first
from ....core.formats.bedrock.entity.imported import ImportedEntity
from ....core.formats.bedrock.entity.origin import Origin, namespace_of
from ....core.formats.bedrock.entity.renaming import NewIds
from ....core.formats.bedrock.geometry.write import IMPORTED_INSTANCES
from ....core.formats.bedrock.identifiers import clip_identifier, geometry_identifier, model_name
from ....core.model.model import Model
from ....core.report import codes
from ....core.report.findings import Finding, Report
from ....core.report.templates import listed
from ....core.targets import Feature
from ....scene.bedrock import origin as stored_origin
from ....scene.read.clips import name_and_identifier
from ....scene.rig import Rig
from ... import paint
from ...settings import ExportSettings
from ..converted import ConvertedModel

_MOST_LISTED = 5


def keeps_uvs(model: Model, rig: Rig, dialect: Dialect, as_block: bool) -> bool:
    """Return whether a model's paint must stay where it is, because it goes back into textures that were imported."""
    if rig.stored.imported_entity:
        return dialect.target.has(Feature.ENTITY_PACK) and not as_block
    imported = {entry.image.session_uid for entry in rig.stored.imported_textures if entry.image}
    if not imported or as_block != (IMPORTED_INSTANCES in model.foreign):
        return False
    shadings = {shading for part in model.parts for shading in part.used_shadings()}
    reads_imported = [any(read.image_id in imported for read in shading.images) for shading in shadings]
    # A block has room for a new material in a texture of its own.
    return all(reads_imported) if as_block else any(reads_imported)


def with_origin(
    model: ConvertedModel, rig: Rig, settings: ExportSettings, main_name: str, report: Report
) -> ConvertedModel:
    """Return the model with what it was imported from, under the identifiers and paths that it is exported with.

    `main_name` is the name of the model that this one is a variant of, or else its own.
    """
    origin = stored_origin.origin_of(rig.armature, model.identifier)
    if not (origin.geometry or origin.definition or origin.clips):
        return model
    for_mod = not model.dialect.target.has(Feature.ENTITY_PACK)
    game_id = settings.game_id or (f"{settings.namespace}:{main_name}" if origin.game_id else "")
    is_new = not for_mod and renaming.is_new_entity(origin, model.name, game_id)
    new_ids = _new_ids(model, rig, origin) if is_new else {}
    if is_new:
        model = _renamed(model, new_ids, report)
    elif for_mod and model.model.identifier == origin.geometry != "":
        # A mod pays no heed to the identifier, which can therefore be any text.
        model = _renamed(model, {model.identifier.lower(): origin.geometry}, report)
    if origin.geometry and origin.geometry.lower() != model.identifier.lower():
        new_ids[origin.geometry.lower()] = model.identifier

    painted = [texture for texture in model.textures if texture.image and texture.materials]
    shown = [(texture.materials[0], texture.image) for texture in painted if texture.image]
    textures, paths = stored_origin.imported_textures(rig.armature, origin, shown) if model.textures else ([], [])
    by_material = {
        name: path
        for texture, path in zip(painted, paths, strict=True)
        if path is not None
        for name in texture.materials
    }
    untouched = _untouched_clips(model, rig, origin)
    imported = ImportedEntity(origin, is_new, new_ids, textures, next(iter(paths), None), untouched, by_material)
    model = replace(model, imported=imported, is_imported=bool(origin.geometry or origin.definition) and not is_new)
    if textures:
        # An atlas takes the place of the imported paint, so the UVs must not go back to that.
        model = replace(model, with_own_uvs=None)
    if for_mod:
        model = _in_its_mod(model, settings.namespace)
        if not model.imported.mod_files:
            return model
    shipped = [texture.image for texture in model.textures]
    paint.report_sources([texture.image for texture in textures if texture.image not in shipped], report)
    if origin.definition or for_mod or (origin.instances and settings.pack == "block"):
        report.add(*_outdated_texture_findings(model, imported))
    if not settings.pack and not settings.single_file and (repainted := stored_origin.repainted_images(rig.armature)):
        finding = codes.UNSUPPORTED_SETTING(
            "Only the model and its clips are exported, so the game will not show the new paint on {images}.",
            args={"images": listed(repainted)},
            remedy="In the Pack panel, choose the kind of pack, or pass --pack.",
            object=rig.name,
        )
        report.add(finding)
    return model


def _in_its_mod(model: ConvertedModel, namespace: str) -> ConvertedModel:
    """Return the model with the paths that it has in the mod that it came from, which the mod's code names.

    A model with a new name keeps only its folder, and one with other folders set keeps only its textures.
    """
    imported, dialect = model.imported, model.dialect
    origin = imported.origin
    old_namespace = namespace_of(origin.home) or namespace

    def moved(name: str) -> str:
        is_own = namespace_of(name) == old_namespace
        return name.replace(f"assets/{old_namespace}/", f"assets/{namespace}/", 1) if is_own else ""

    files = {identifier: moved(name) for identifier, name in origin.files.items() if moved(name)}
    home = files.get(origin.geometry, "")
    top = dialect.geometry_path.partition("{model}")[0].format(namespace=namespace)
    is_renamed = bool(home) and model.name != model_name(origin.name)
    if home and not home.startswith(top):
        files = {origin.geometry: home}
    else:
        if folder := home.removeprefix(top).rpartition("/")[0]:
            dialect = dialect.in_sub_folder(folder)
        if home and not is_renamed:
            geometry_path = as_pattern(home)
            animation_path = as_pattern(moved(origin.clip_file)) or dialect.animation_path
            dialect = replace(dialect, geometry_path=geometry_path, animation_path=animation_path)
    if is_renamed or not files:
        return replace(model, dialect=dialect, imported=replace(imported, textures=[], shown_texture=None))
    textures = [replace(each, path=moved(each.path)) for each in imported.textures if moved(each.path)]
    shown = moved(imported.shown_texture or "") or None
    return replace(
        model, dialect=dialect, imported=replace(imported, textures=textures, shown_texture=shown, mod_files=files)
    )


def _outdated_texture_findings(model: ConvertedModel, imported: ImportedEntity) -> Iterator[Finding]:
    """Yield a warning if the model's UVs have changed, and the entity has other textures that were made for the old."""
    origin = imported.origin
    shown = imported.material_paths.values() if origin.instances else [imported.shown_texture]
    others = [each for each in imported.textures if each.path not in shown and not each.is_repainted]
    if not others or (imported.is_new_entity and not renaming.keeps_render_controllers(origin)):
        return
    geometry = origin.read_geometry(for_mod=not model.dialect.target.has(Feature.ENTITY_PACK))
    if geometry is None:
        return
    width, height = geometry.texture_size
    # A texture of other proportions is for another geometry.
    names = [
        each.image.name
        for each in others
        if each.image.pixels is not None and each.image.pixels.shape[0] * width == each.image.pixels.shape[1] * height
    ]
    if names and sameness.has_new_texels(model.read_back, geometry):
        yield codes.SEVERAL_TEXTURES(
            'The UVs of "{armature}" have changed since the import, but these other textures of the model have not: '
            "{images}. Wherever the game draws the model with one of them, its paint will be out of place.",
            args={"armature": model.model.armature, "images": listed(names, _MOST_LISTED)},
            remedy="Paint those images for the new UVs too. They are in the Image Editor's list.",
            object=model.model.armature,
        )


def _untouched_clips(model: ConvertedModel, rig: Rig, origin: Origin) -> frozenset[str]:
    """Return the identifiers of the exported clips whose keys are still those that the import made."""
    digests = {identifier.lower(): digest for identifier, digest in origin.key_digests.items()}
    actions = {entry.name: entry.action for entry in rig.clip_entries()} if digests else {}
    untouched = set()
    for identifier, clip in model.clips.exported.items():
        action = actions.get(clip.source)
        if action and identifier.lower() in digests and stored_origin.key_digest(action) == digests[identifier.lower()]:
            untouched.add(identifier)
    return frozenset(untouched)


def _new_ids(model: ConvertedModel, rig: Rig, origin: Origin) -> NewIds:
    """Return the new identifiers. They depend on all the model's clips, and not on which of them are exported now."""
    imported = {name.lower() for name in default_first(origin.description["animations"]).values()}
    foreign, own = set(origin.clips), set()
    for entry in rig.clip_entries():
        if entry.why_skipped:
            continue
        name, exact = name_and_identifier(entry)
        identifier = exact if exact.startswith("animation.") else clip_identifier(model.name, name)
        # An Identifier that the entity never had was typed by the user.
        is_typed = identifier == exact and bool(origin.definition) and exact.lower() not in imported
        if is_typed or identifier.startswith(f"animation.{model.name}."):
            own.add(identifier)
        else:
            foreign.add(identifier)
    geometry = model.identifier
    if geometry.lower() == origin.geometry.lower():
        geometry = geometry_identifier(model.name)
    new_ids = renaming.new_ids(origin, model.name, foreign - own, {*own, geometry})
    return new_ids | {origin.geometry.lower(): geometry}


def _renamed(model: ConvertedModel, new_ids: NewIds, report: Report) -> ConvertedModel:
    """Return the model with the new identifiers for its geometry and its clips, and give them to the report too."""

    def new(identifier: str) -> str:
        return new_ids.get(identifier.lower(), identifier)

    def renamed_geometry(geometry: Json | None) -> Json | None:
        if geometry is None:
            return None
        return geometry | {"description": geometry["description"] | {"identifier": new(model.identifier)}}

    clips = model.clips
    for index, result in enumerate(report.clips):
        if result.identifier in clips.exported:
            report.clips[index] = replace(result, identifier=new(result.identifier))
    return replace(
        model,
        identifier=new(model.identifier),
        geometry=renamed_geometry(model.geometry),
        geometry_as_modelled=renamed_geometry(model.geometry_as_modelled),
        clips=replace(
            clips,
            exported={new(identifier): clip for identifier, clip in clips.exported.items()},
            content={new(identifier): content for identifier, content in clips.content.items()},
            switched_on={new(identifier): clip for identifier, clip in clips.switched_on.items()},
        ),
    )
