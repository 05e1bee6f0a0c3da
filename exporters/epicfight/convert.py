"""The first step of an Epic Fight or TiedUp export: reads the armature, the meshes, the clips and the items."""

import re
from collections.abc import Iterator, Sequence

from ...core import names
from ...core.files.json_read import Json
from ...core.formats.epicfight.combat.mob_patch import MobPatch
from ...core.formats.epicfight.combat.move_set import MoveSet
from ...core.formats.epicfight.dialects import DIALECTS
from ...core.formats.epicfight.model import armature
from ...core.formats.epicfight.model.biped import BIPED
from ...core.formats.epicfight.pack.imported_files import as_edited
from ...core.model import bone_names
from ...core.model.model import Part
from ...core.report import codes
from ...core.report.findings import Finding, Report
from ...core.report.templates import listed
from ...core.steps import Steps
from ...core.targets import Feature, Target
from ...scene.bake import findings as bake_findings
from ...scene.bake.paint import Painter
from ...scene.bake.usage import Usage
from ...scene.epicfight import imported_keys, read_settings
from ...scene.rig import MeshDetail, Rig
from ...scene.settings import of_object
from ..sampling import report_no_clips, report_odd_size
from ..settings import ExportSettings
from . import imported_textures, item_models, textures
from .combat import armor_files, sets_and_mobs
from .convert_clips import RESERVED_FOLDERS, ClipConverter
from .converted import ClothMesh, Converted, EntityMesh, FittedClip, GameModel, JointMask
from .item_catalogue import ItemCatalogue


def convert(target: Target, rig: Rig, settings: ExportSettings, report: Report) -> Steps[Converted | None]:
    """Return all that the export writes, or None if the armature has no joint."""
    game_model = read_game_model(target, rig, settings, report)
    if game_model is None:
        return None
    plain_parts, cloth = _read_meshes(rig, game_model, settings, report)
    written = [*plain_parts, *(piece.part for piece in cloth)]
    untouched = {part.name: _digest_if_untouched(rig, part) for part in written}
    items, entity_mesh, armor, glb_files = None, None, [], {}
    if target.has(Feature.ITEM_BINDINGS):
        items = read_items(rig, game_model)
        glb_files = item_models.read(rig, game_model, plain_parts, items, report)
    else:
        worn = [part for part in plain_parts if armor_files.is_armor(rig, part)]
        armor = armor_files.read(rig, game_model, worn, untouched, bool(settings.pack), report)
        if body := [part for part in plain_parts if part not in worn]:
            entity_mesh = textures.entity_with_alpha(_read_entity_mesh(rig, game_model, body, settings, report), report)
    cloth = [textures.cloth_with_alpha(piece, report) for piece in cloth]
    masks = _read_masks(rig, game_model, report)

    clips: list[FittedClip] = []
    move_sets: list[MoveSet] = []
    mobs: list[MobPatch] = []
    if settings.animation:
        converter = ClipConverter(rig, game_model, settings, report)
        fitted = yield from converter.fit_chosen_clips()
        clips = [converter.with_first_person(clip) for clip in fitted]
        has_mesh, id_of = entity_mesh is not None or not settings.geometry, converter.identifier_of_action
        move_sets, mobs = sets_and_mobs.read(rig, game_model, has_mesh, clips, id_of, report)
        # Armour, and a move set or a mob with the game's own clips, are whole without any.
        if not (clips or armor or move_sets or mobs):
            has_other_files = game_model.has_own_armature or entity_mesh or cloth or glb_files or masks
            report_no_clips(rig.name, bool(has_other_files), report)
    if entity_mesh or cloth or armor or glb_files:
        _report_changes(rig, game_model, written, cloth, report)
    if items is None:
        report.add(*_unused_binding_findings(target, clips))
    return Converted(
        game_model=game_model,
        entity_mesh=entity_mesh,
        cloth=cloth,
        masks=masks,
        clips=clips,
        items=items,
        pack_kind=settings.pack,
        title=settings.title or game_model.name,
        archive=settings.archive,
        is_format_chosen=settings.is_format_chosen,
        move_sets=move_sets,
        mobs=mobs,
        armor=armor,
        item_models=glb_files,
        untouched_meshes=untouched,
        imported_textures=imported_textures.read(rig, written, report),
    )


def _digest_if_untouched(rig: Rig, part: Part) -> str | None:
    # Paint on a mesh that came without a texture is new, and may need other UVs.
    if part.materials and not imported_textures.has_imported_texture(part):
        return None
    return imported_keys.digest_if_untouched(rig.object_of(part.name))


def _report_changes(rig: Rig, game_model: GameModel, parts: list[Part], cloth: list[ClothMesh], report: Report) -> None:
    """Report what changes over time in the meshes that are written. The mods have no locators."""
    model = game_model.model
    cloth_names = {piece.part.name for piece in cloth}
    written = {part.name for part in parts}
    objects = {*(part.name for part in model.parts), *(locator.object for locator in model.locators)}
    rig.changes.report(report, objects - written, cloth_names)


def read_game_model(target: Target, rig: Rig, settings: ExportSettings, report: Report) -> GameModel | None:
    """Return the rig as the mod knows it, or None if it has no joint."""
    dialect = DIALECTS[target.id]
    model = rig.read_model(MeshDetail.SKINNED if settings.geometry else MeshDetail.SHAPE_ONLY, report, settings.fix)
    kept = armature.kept_bones(model)
    report.add(*bone_names.name_clashes(model, kept))
    if left_out := bone_names.names_left_out(model, kept):
        template = "These bones have Deform off and no object, so they count as controls and are not exported: {bones}."
        remedy = "To export such a bone, switch its Deform on, or parent an object to it."
        report.add(codes.BONES_LEFT_OUT(template, args={"bones": listed(left_out)}, remedy=remedy, bone=left_out[0]))

    skeleton = armature.joint_skeleton(model, settings.fix, report)
    own_joints = armature.joint_parents(skeleton)
    if not own_joints:
        return None
    report_odd_size(rig, model, kept, report)
    report.add(*armature.biped_findings(model, skeleton, dialect))
    has_own_armature = target.has(Feature.OWN_ARMATURE) and not armature.is_biped(skeleton)
    name = names.legal(model.name, "model", dots=False)
    if name in RESERVED_FOLDERS:
        name += "_model"
    joints = set(own_joints if has_own_armature else BIPED)
    imported_id = rig.stored.mesh_id
    is_imported = imported_id.startswith(f"{settings.namespace}:") and re.split("[:/]", imported_id)[-1] == name
    mesh_id = imported_id if is_imported else f"{settings.namespace}:entity/{name}"
    return GameModel(dialect, model, skeleton, settings.namespace, name, has_own_armature, joints, mesh_id, is_imported)


def read_items(rig: Rig, game_model: GameModel) -> ItemCatalogue:
    """Return the items and the custom living motions that are stored on the rig."""
    items, motions = read_settings.items(rig.armature), read_settings.living_motions(rig.armature)
    return ItemCatalogue(game_model.namespace, game_model.name, items, motions)


def _read_meshes(
    rig: Rig, game_model: GameModel, settings: ExportSettings, report: Report
) -> tuple[list[Part], list[ClothMesh]]:
    """Return the meshes that are written: the plain ones, and those that are cloth."""
    if not settings.geometry:
        return [], []
    for obj in rig.deformed_objects():
        report.add(*read_settings.skinning_findings(obj, rig.armature))

    plain_parts, cloth = [], []
    for part in game_model.model.parts:
        # A mesh that is marked Preview Only, such as the starter's body, is read without its skin.
        if part.skin is None:
            continue
        cloth_settings = read_settings.cloth(rig.object_of(part.name))
        if cloth_settings is None:
            plain_parts.append(part)
            continue
        look = _read_look(rig, part.name, report)
        if "texture_path" in look:
            report.add(*bake_findings.mapping_findings(Usage([part])))
            cloth.append(ClothMesh(part, cloth_settings, look, None))
        else:
            painted = Painter(rig, [part], report, with_cubes=False).one_texture()
            cloth.append(ClothMesh(painted.parts[0], cloth_settings, look, painted.textures[0].image))
    return plain_parts, cloth


def _read_entity_mesh(
    rig: Rig, game_model: GameModel, parts: list[Part], settings: ExportSettings, report: Report
) -> EntityMesh:
    look = read_settings.render_properties(rig.stored.look)
    report.add(*_texture_path_findings(look, rig.name))
    part_looks = {part.name: _read_look(rig, part.name, report) for part in parts}
    imported_look: Json = {}
    for part in parts:
        imported_look = _as_object(part.foreign.get("epicfight", {}).get("render_properties")) or imported_look
    own_texture = game_model.texture_id
    has_own_texture = (imported_look | look).get("texture_path", own_texture) == own_texture
    has_own_texture &= not any(map(imported_textures.has_imported_texture, parts))
    # The other parts show a texture that the user supplies, so their UVs must stay.
    sharing = [part for part in parts if has_own_texture and "texture_path" not in part_looks[part.name]]
    sharing_names = {part.name for part in sharing}
    report.add(*bake_findings.mapping_findings(Usage([part for part in parts if part.name not in sharing_names])))
    if not settings.pack or settings.single_file:
        report.add(*bake_findings.without_texture(rig.name, sharing))
        return EntityMesh(parts, look, part_looks, None, parts)

    painted = Painter(rig, sharing, report, with_cubes=False).one_texture()
    repainted = dict(zip(sharing, painted.parts, strict=True))
    return EntityMesh([repainted.get(part, part) for part in parts], look, part_looks, painted.textures[0].image, parts)


def _as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _read_look(rig: Rig, part: str, report: Report) -> Json:
    """Return the render properties of one mesh object."""
    look = read_settings.render_properties(of_object(rig.object_of(part)).look)
    report.add(*_texture_path_findings(look, part))
    return look


def _texture_path_findings(look: Json, owner: str) -> Iterator[Finding]:
    if "texture_path" in look and not names.is_game_id(look["texture_path"]):
        yield codes.BAD_IDENTIFIER(
            'The Texture "{texture}" of "{object}" is not an id that Minecraft accepts.',
            args={"texture": look["texture_path"], "object": owner},
            remedy="Write it in lower case as namespace:path, such as mypack:textures/entity/knight.png.",
            object=owner,
        )


def _read_masks(rig: Rig, game_model: GameModel, report: Report) -> list[JointMask]:
    masks = []
    for name, content, imported in read_settings.joint_masks(rig.armature):
        file_name = names.legal(name, "mask", dots=False)
        path = game_model.dialect.clip_path.format(model=game_model.name, clip=file_name)
        namespace, file = game_model.namespace, f"assets/{game_model.namespace}/animmodels/joint_mask/{path}.json"
        if imported.get("path", "").endswith(f"/{name}.json"):
            namespace, file, file_name = imported["path"].split("/")[1], imported["path"], name
        masks.append(
            JointMask(name, f"{namespace}:{file_name}", file, as_edited(content, imported), imported.get("file"))
        )
    for clash in names.clashes(masks, lambda mask: mask.identifier):
        template = 'The joint masks {masks} would all be written as "{file}".'
        args = {"masks": listed(mask.name for mask in clash), "file": clash[0].identifier.partition(":")[2]}
        remedy = "Rename one of them under Joint Masks in the Pack panel."
        report.add(codes.OUTPUT_CLASH(template, args=args, remedy=remedy))
    return masks


def _unused_binding_findings(target: Target, clips: Sequence[FittedClip]) -> Iterator[Finding]:
    with_bindings = [fitted.clip.source for fitted in clips if fitted.clip.format_settings.bindings]
    if with_bindings:
        yield codes.UNSUPPORTED_SETTING(
            "{target} has no item files, so the bindings of these clips are not exported: {clips}.",
            args={"target": target.label, "clips": listed(with_bindings)},
            remedy="Set the Target to TiedUp, either to export the bindings or to remove them.",
            clip=with_bindings[0],
        )
