"""Writes a mob's files into the behaviour pack: the entity, its loot table and its spawn rules."""

import json
from dataclasses import replace
from pathlib import Path

from ....core import names
from ....core.files.json_read import Json
from ....core.files.pack_writer import PackWriter, digest
from ....core.formats.bedrock.behavior import boxes, mob
from ....core.formats.bedrock.behavior.mob import Mob, MobSettings
from ....core.formats.bedrock.behavior.read_mob import settings_in
from ....core.formats.bedrock.identifiers import model_name, own_folder
from ....core.formats.bedrock.pack import game_names
from ....core.model.clip_roles import Role
from ....core.report import codes
from ....core.report.findings import Finding, Report
from ....core.report.nearest import with_nearest
from ..converted import Converted, PackSettings, vertices_of

_WAYS = {"WALK": "Walking", "SWIM": "Swimming", "FLY": "Flying"}


def write(converted: Converted, pack: PackSettings, stem: str, folder: PackWriter, report: Report) -> None:
    """Put the files into the behaviour pack `folder`, where they are named `stem`."""
    main, armature = converted.main, converted.main.model.armature
    clips = [clip for model in converted.models for clip in (model.clips.switched_on | model.clips.exported).values()]
    strikes = [clip.length for clip in clips if clip.format_settings.role is Role.ATTACK]
    roles = {clip.format_settings.role for clip in clips}
    settings = mob.settled(pack.mob, roles)
    settings = _with_legal_names(settings, armature, report)
    if pack.mob.preset == "AUTO":
        template = 'By the roles of its clips, "{armature}" gets the preset "{preset}", and moves by "{way}".'
        args = {"armature": armature, "preset": settings.preset.title(), "way": _WAYS[settings.moves_by]}
        report.add(codes.PRESET_GUESSED(template, args=args, object=armature))

    size = boxes.mob_size(vertices_of(main.model), settings.collision_size)
    own = Mob(pack.game_id, settings, size, max(strikes, default=None))
    # Mojang's validator wants two folders here, which no other pack has.
    owner = main.creator or f"{pack.game_id.partition(':')[0].replace('_', '')}_entities"
    loot_path = f"{own_folder('loot_tables', owner)}/{model_name(main.model.name)}.json"
    path = f"entities/{stem}.json"
    folder.adopt(path)
    origin = main.imported.origin
    if origin.game_id == pack.game_id and folder.existing(path):
        as_imported = mob.settled(settings_in(origin.behavior), roles)
        as_imported = _with_legal_names(as_imported, armature, Report())
        size = boxes.mob_size(vertices_of(main.model), as_imported.collision_size)
        _start_from(mob.entity(replace(own, settings=as_imported, size=size), loot_path), origin.behavior, path, folder)
    elif origin.game_id == pack.game_id and origin.behavior and main.imported.is_home:
        report.add(second_definition(pack.game_id, folder.root / path))
    folder.merge(path, mob.entity(own, loot_path))
    if settings.drops:
        folder.merge(loot_path, mob.loot_table(settings.drops))
    if settings.spawning:
        folder.merge(f"spawn_rules/{stem}.json", mob.spawn_rules(own, settings.spawning))


def second_definition(game_id: str, file: Path) -> Finding:
    """Return the warning for a new behaviour file of something that was imported with one."""
    template = (
        '"{id}" came with a behaviour file of its own. This is a second, plainer one, and a world can use only one.'
    )
    remedy = "To keep the original, untick Behaviour Pack, and delete this file."
    return codes.DEFINED_TWICE(template, args={"id": game_id}, remedy=remedy, file=str(file))


def _start_from(as_imported: Json, imported_file: Json, path: str, folder: PackWriter) -> None:
    """Have only the settings that were changed since the import written into the file that the mob came home to.

    The first export after an import notes `as_imported` as Blockrig's last version. All else then counts as hand edits.
    """
    mark = digest(json.dumps(imported_file).encode())
    if folder.noted(f"{path} imported") != mark:
        folder.note(path, as_imported)
    folder.note(f"{path} imported", mark)


def _with_legal_names(settings: MobSettings, armature: str, report: Report) -> MobSettings:
    """Return the settings with each item and the biome as the game spells them, and report those that it lacks."""
    drops = [replace(drop, item=_item_id(drop.item, "Drops", armature, report)) for drop in settings.drops]
    settings = replace(settings, drops=tuple(drops))
    if settings.preset == "PET":
        settings = replace(settings, tamed_with=_item_id(settings.tamed_with, "Tamed With", armature, report))
    if settings.spawning and settings.spawning.biome:
        tag = "_".join(settings.spawning.biome.lower().split()).removeprefix("minecraft:")
        settings = replace(settings, spawning=replace(settings.spawning, biome=tag))
        if tag not in game_names.behavior_names("biome"):
            template = 'No biome of the game has the tag "{name}", so "{armature}" will not spawn.'
            finding = codes.UNKNOWN_NAME(template, args={"name": tag, "armature": armature}, object=armature)
            report.add(with_nearest(finding, tag, game_names.behavior_names("biome")))
    return settings


def _item_id(typed: str, setting: str, armature: str, report: Report) -> str:
    """Return "minecraft:rotten_flesh" for that id, and also for "Rotten Flesh"."""
    item = names.qualified("_".join(typed.lower().split()), "minecraft")
    if not names.is_game_id(item):
        template = 'In {setting} of "{armature}", "{typed}" is not the id of an item.'
        remedy = "In the Mob panel, type an id such as minecraft:leather, or remove the row."
        report.add(
            codes.BAD_IDENTIFIER(
                template,
                args={"setting": setting, "armature": armature, "typed": typed},
                remedy=remedy,
                object=armature,
            )
        )
    elif item.startswith("minecraft:") and item not in game_names.behavior_names("item"):
        template = 'In {setting} of "{armature}", the item "{name}" is one that the game does not have.'
        finding = codes.UNKNOWN_NAME(
            template, args={"setting": setting, "armature": armature, "name": item}, object=armature
        )
        report.add(with_nearest(finding, item, game_names.behavior_names("item")))
    return item
