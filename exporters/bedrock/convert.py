"""The first step of a Bedrock or GeckoLib export: reads a model, its variants and its pack's settings."""

from collections.abc import Iterator
from dataclasses import replace

from ...core import names
from ...core.cubes import minecraft_space
from ...core.formats.bedrock.dialects import BLOCK, DIALECTS, Dialect
from ...core.formats.bedrock.entity.attachable import SET
from ...core.formats.bedrock.entity.equipment import Shows, Wearer
from ...core.formats.bedrock.geometry import block_limits
from ...core.formats.bedrock.geometry.skeleton import kept_bones
from ...core.formats.bedrock.identifiers import creator_prefix, display_name, model_name
from ...core.model.clip_selection import share_among_variants
from ...core.model.model import Model
from ...core.molang.lint import condition_fault
from ...core.report import codes
from ...core.report.findings import BlockrigError, Finding, Report
from ...core.report.templates import listed
from ...core.steps import Steps, as_part
from ...core.targets import Feature, Target
from ...scene.bedrock import read_settings
from ...scene.rig import Rig
from ..settings import ExportSettings, require_namespace
from .alpha import report_paint
from .convert_model import convert_model, is_block
from .converted import Converted, ConvertedModel, PackSettings, vertices_of
from .entity.imported import with_origin


def convert(target: Target, rig: Rig, settings: ExportSettings, report: Report) -> Steps[Converted | None]:
    """Return all that the export writes, or None if the main model is too faulty to be converted."""
    settings = replace(settings, creator=creator_prefix(settings.creator))
    dialect = _dialect_for(target, rig, settings)
    rigs = [rig]
    if target.has(Feature.VARIANTS) and not settings.single_file:
        rigs += rig.variants()
    choices = share_among_variants(settings.clips, [_own_clip_names(model_rig) for model_rig in rigs])

    models: list[ConvertedModel] = []
    for number, (model_rig, choice) in enumerate(zip(rigs, choices, strict=True)):
        converting = convert_model(dialect, model_rig, replace(settings, clips=choice), report)
        model = yield from as_part(converting, number, len(rigs))
        if model is None:
            continue
        model = with_origin(model, model_rig, settings, models[0].name if models else model.name, report)
        if target.has(Feature.ENTITY_PACK):
            report.add(*_equipment_findings(model.model, rig))
        models.append(model)
        report_paint(model, model_rig, settings.pack, report)
        if is_block(dialect, settings) and len(vertices := vertices_of(model.model)):
            report.add(*block_limits.size_findings(minecraft_space.to_file(vertices), model_rig.name))
        if model_rig is not rig and settings.pack:
            report.add(*_variant_findings(model_rig, model.show_when, settings, models[0]))
    report.add(*_name_clashes(models))
    if not models or models[0].model.armature != rig.name:
        return None
    return Converted(models, settings.namespace, _pack_settings(rig, models[0], settings, report))


def _dialect_for(target: Target, rig: Rig, settings: ExportSettings) -> Dialect:
    dialect = DIALECTS[target.id]
    if is_block(dialect, settings):
        return BLOCK
    if dialect.version_5 and rig.stored.geckolib_5:
        dialect = dialect.version_5
    if dialect.target.has(Feature.NAMESPACE) and rig.stored.default_folders:
        # The model's own kind counts even if this export leaves the rest of the pack out.
        kind = settings.pack or rig.stored.pack
        return dialect.in_default_folders("entity" if kind == "none" else kind)
    return dialect


def _own_clip_names(rig: Rig) -> set[str]:
    return {entry.name for entry in rig.clip_entries() if not entry.why_skipped}


def _pack_settings(rig: Rig, main: ConvertedModel, settings: ExportSettings, report: Report) -> PackSettings | None:
    """Return the settings of the pack around the model, or None if no pack is written."""
    if not settings.pack or settings.single_file:
        return None
    if not main.dialect.target.has(Feature.ENTITY_PACK):
        report.add(*_left_to_the_mod(rig, main, settings))
        title = settings.title or (main.name if main.model.name.isascii() else main.model.name)
        return PackSettings(settings.pack, title, settings.archive)

    game_id = settings.game_id
    if not game_id and settings.creator:
        game_id = f"{settings.creator}:{model_name(main.model.name)}"
    elif not game_id:
        require_namespace(settings.namespace)
        game_id = f"{settings.namespace}:{main.name}"
    if not names.is_game_id(game_id) or "/" in game_id:
        template = 'Minecraft does not accept the id "{id}", which is set as Id in the Pack panel or with --id.'
        raise BlockrigError(codes.BAD_IDENTIFIER(template, args={"id": game_id}))
    if settings.creator and not game_id.startswith((f"{settings.creator}:", "minecraft:")):
        template = 'The Id "{id}" does not start with the Creator Prefix "{prefix}", so Mojang\'s validator refuses it.'
        args = {"id": game_id, "prefix": settings.creator}
        remedy = "Clear the Id in the Pack panel, or correct it."
        report.add(codes.UNSUPPORTED_SETTING(template, args=args, remedy=remedy, object=rig.name))
    return PackSettings(
        kind=settings.pack,
        title=" ".join(settings.title.split()) or display_name(main.model.name),
        archive=settings.archive,
        game_id=game_id,
        behavior_pack=settings.behavior_pack,
        has_display_name=bool(settings.title),
        entity_fields=read_settings.entity_fields(rig.armature) if settings.pack == "entity" else {},
        mob=read_settings.mob_settings(rig.armature),
        item=read_settings.item_settings(rig.armature),
        faces_player=rig.stored.faces_player,
    )


def _left_to_the_mod(rig: Rig, main: ConvertedModel, settings: ExportSettings) -> Iterator[Finding]:
    """Yield a warning if the model has settings for a pack that, with a mod library, only the mod's code can apply."""
    is_used = {
        "Behaviour Pack": settings.behavior_pack,
        "Variant Of": bool(rig.variant_names()),
        "Material": bool(main.material) or any(bone.material for bone in main.model.bones),
        "Play When": any(
            clip.format_settings.condition for clip in [*main.clips.exported.values(), *main.clips.switched_on.values()]
        ),
        "States": any(not graph.identifier for graph in main.graphs),
        "Display Transforms": len(rig.stored.displays) > 0,
    }
    used = [label for label in is_used if is_used[label]]
    if used:
        yield codes.UNSUPPORTED_SETTING(
            "With {target}, the mod's code takes the place of these settings, so they are not exported: {settings}.",
            args={"target": main.dialect.target.label, "settings": listed(used)},
            remedy="Do the same in the mod's code, or set the Target to Bedrock to clear the settings.",
            object=rig.name,
        )


def _equipment_findings(model: Model, main: Rig) -> Iterator[Finding]:
    """Yield a warning for each kind of equipment that the model will not show, unless the user switched it off."""
    stored = main.stored
    if not stored.uses_equipment:
        return
    bones = [model.bones[index].name for index in kept_bones(model)]
    rows = Wearer(bones, [locator.name for locator in model.locators]).table()
    if stored.hide_armor or not stored.enable_attachables:
        main_hand, off_hand, *_armor, lead = rows
        rows = [main_hand, off_hand, lead]
    for row in rows:
        if row.shows is not Shows.YES:
            template = 'On "{armature}", the equipment slot "{slot}" will not show as it does on a player. {reason}'
            args = {"armature": model.armature, "slot": row.slot, "reason": row.why}
            yield codes.EQUIPMENT_HIDDEN(template, args=args, object=model.armature)


def _variant_findings(
    variant: Rig, show_when: str, settings: ExportSettings, main: ConvertedModel
) -> Iterator[Finding]:
    name = variant.name
    if settings.pack == "block":
        yield codes.BAD_VARIANT(
            '"{variant}" is a variant, but a block has only one geometry.',
            args={"variant": name},
            remedy="Clear its Variant Of in the Pack panel, and export it as a block of its own.",
            object=name,
        )
    elif SET in (main.armor_slot, variant.stored.armor_slot) and settings.pack == "armor":
        yield codes.BAD_VARIANT(
            '"{variant}" is a variant, but a set of armour cannot have any.',
            args={"variant": name},
            remedy="Clear its Variant Of in the Pack panel, or make each piece a model of its own.",
            object=name,
        )
    elif not show_when:
        yield codes.BAD_VARIANT(
            'Show When of the variant "{variant}" is empty, so the game cannot tell when to show it.',
            args={"variant": name},
            remedy="In its Pack panel, set Show When to a condition such as q.is_baby.",
            object=name,
        )
    elif fault := condition_fault(show_when):
        yield codes.BAD_VARIANT(
            'Show When of the variant "{variant}" is not a Molang condition. {reason}',
            args={"variant": name, "reason": fault},
            remedy="Correct Show When in its Pack panel.",
            object=name,
        )
    for inner in variant.variant_names():
        yield codes.BAD_VARIANT(
            '"{inner}" is a variant of the variant "{variant}", so the game would never show it.',
            args={"inner": inner, "variant": name},
            remedy="In its Pack panel, set Variant Of to the main model.",
            object=inner,
        )


def _name_clashes(models: list[ConvertedModel]) -> Iterator[Finding]:
    # A client entity knows its geometries by short names, which cannot have a dot.
    for clash in names.clashes(models, lambda model: model.name.replace(".", "_")):
        yield codes.BAD_VARIANT(
            'The models {armatures} would all be written as "{name}".',
            args={"armatures": listed(model.model.armature for model in clash), "name": clash[0].name},
            remedy="Give each its own Name in the Model panel.",
            object=clash[1].model.armature,
        )
