"""Reads a model's move sets and mob patches, and writes their files."""

from collections.abc import Iterator, Sequence

from bpy.types import Action

from ....core import names
from ....core.files.definitions import Kind
from ....core.files.json_read import Json
from ....core.formats.epicfight.combat.mob_patch import MobPatch, mob_patch_json
from ....core.formats.epicfight.combat.move_set import MoveSet, item_json, skin_json, weapon_type_json
from ....core.formats.epicfight.pack import definition_kinds
from ....core.formats.epicfight.pack.imported_files import as_edited
from ....core.report import codes
from ....core.report.findings import Finding, Report
from ....core.report.templates import listed
from ....core.targets import Feature
from ....scene.epicfight import read_combat
from ....scene.epicfight.weapon import outdated_items
from ....scene.rig import Rig
from ..converted import Converted, FittedClip, GameModel
from ..pack import PackFolder

_GAME_MESH = "epicfight:entity/biped_old_texture"


def read(
    rig: Rig,
    game_model: GameModel,
    has_mesh: bool,
    clips: Sequence[FittedClip],
    id_of: read_combat.IdOf,
    report: Report,
) -> tuple[list[MoveSet], list[MobPatch]]:
    """Return the model's move sets and mobs, and report what is wrong with them."""
    stored, target = rig.stored, game_model.dialect.target
    if not target.has(Feature.ATTACKS):
        if stored.move_sets or stored.mob_patches:
            template = "{target} has no move sets and no mob patches, so those of this model are not exported."
            remedy = "Set the Target to Epic Fight, either to export or to remove them."
            report.add(codes.UNSUPPORTED_SETTING(template, args={"target": target.label}, remedy=remedy))
        return [], []
    lunges = {fitted.clip.source: fitted.lunge for fitted in clips}

    def lunge_of(action: Action) -> float:
        return lunges.get(action.name, 0.0)

    mesh = game_model.mesh_id if has_mesh or game_model.has_own_armature else _GAME_MESH
    own = MobPatch("", mesh, game_model.armature_id, not game_model.has_own_armature)
    sets = [read_combat.move_set(each, rig.armature, game_model.namespace, id_of) for each in stored.move_sets]
    mobs = [read_combat.mob_patch(each, rig.armature, own, id_of, lunge_of) for each in stored.mob_patches]
    report.add(*_id_findings([each.identifier for each in sets]), *_id_findings([each.identifier for each in mobs]))
    report.add(*_id_findings([weapon.identifier for each in sets for weapon in each.items]))
    for moves in sets:
        report.add(*_move_set_findings(moves, game_model))
    for item in outdated_items(rig.armature) if sets else ():
        template = 'The weapon in the hand is a copy of "{item}" and now differs from it, so the hit box may not fit.'
        remedy = "Click Fit to Weapon in the Move Set panel."
        report.add(codes.ODD_MOVE_SET(template, args={"item": item.name}, remedy=remedy))
    for mob in mobs:
        report.add(*_mob_findings(mob, is_invisible=mob.model == game_model.mesh_id and not has_mesh))
    return sets, mobs


def put(converted: Converted, pack: PackFolder) -> None:
    """Put the files into the pack. An export of some of the clips leaves them as they are."""

    def put_file(pattern: str, kind: Kind, identifier: str, ours: Json, imported: Json | None) -> None:
        if not names.is_game_id(identifier):
            # `read` has reported it.
            return
        name = pattern.format(*identifier.split(":", 1))
        if pack.origin.has_all_clips:
            pack.put_fields(name, kind, identifier, as_edited(ours, imported), imported=(imported or {}).get("file"))
        else:
            pack.keep(name, identifier)

    for moves in converted.move_sets:
        if not moves.is_elsewhere:
            pattern, kind = "data/{}/capabilities/weapons/types/{}.json", definition_kinds.WEAPON_TYPE
            put_file(pattern, kind, moves.identifier, weapon_type_json(moves), moves.imported)
        for weapon in moves.items:
            pattern, kind = "data/{}/capabilities/weapons/{}.json", definition_kinds.WEAPON
            put_file(pattern, kind, weapon.identifier, item_json(moves, weapon), weapon.imported.get("item"))
            pattern, kind = "assets/{}/item_skins/{}.json", definition_kinds.SKIN
            put_file(pattern, kind, weapon.identifier, skin_json(moves, weapon), weapon.imported.get("skin"))
    for mob in converted.mobs:
        pattern, kind = "data/{}/epicfight_mobpatch/{}.json", definition_kinds.MOB_PATCH
        put_file(pattern, kind, mob.identifier, mob_patch_json(mob), mob.imported)


def _id_findings(identifiers: list[str]) -> Iterator[Finding]:
    """Yield an error for each of the ids of one kind of file that cannot name a file of its own."""
    for identifier in identifiers:
        remedy = "In the Move Set or the Mob panel, type an id such as minecraft:iron_sword, or remove the row."
        if not identifier:
            yield codes.BAD_IDENTIFIER("An item of a move set, or a mob, has no id yet.", remedy=remedy)
        elif not names.is_game_id(identifier):
            template = 'A move set, an item or a mob has the id "{id}", which Minecraft does not accept.'
            yield codes.BAD_IDENTIFIER(template, args={"id": identifier}, remedy=remedy)
    for clash in names.clashes(filter(None, identifiers), str):
        yield codes.BAD_MOVE_SET('"{id}" is listed twice, but it can have only one file.', args={"id": clash[0]})


def _move_set_findings(moves: MoveSet, game_model: GameModel) -> Iterator[Finding]:
    args = {"name": moves.identifier}
    if moves.is_elsewhere or weapon_type_json(moves) == moves.imported.get("base"):
        return
    if game_model.has_own_armature:
        template = 'The move set "{name}" is for players, but this armature does not have the joints of the biped.'
        remedy = "Animate the rig from Add > Blockrig > Epic Fight Biped, or make this model a mob."
        yield codes.BAD_MOVE_SET(template, args=args, remedy=remedy)
    if not moves.combo:
        yield codes.BAD_MOVE_SET('The move set "{name}" has no clip in its combo.', args=args)
    elif not (moves.dash and moves.air):
        template = 'The move set "{name}" lacks a dash or an air attack, so the last of its combo plays in that place.'
        yield codes.ODD_MOVE_SET(template, args=args, remedy="Choose a Dash and an Air clip in the Move Set panel.")
    if not moves.items and not moves.imported:
        template = 'No item uses the move set "{name}", so nobody in the game will have it.'
        yield codes.ODD_MOVE_SET(template, args=args, remedy="Click Add Item in the Move Set panel.")


def _mob_findings(mob: MobPatch, is_invisible: bool) -> Iterator[Finding]:
    if mob.imported:
        return
    missing = [motion for motion in ("idle", "walk", "death") if not mob.motions[motion]]
    if missing := missing + ([] if mob.attacks else ["attack"]):
        template = 'The mob "{name}" has no clip for {motions}, so it will stay in its rest pose then.'
        remedy = "Give a clip that Role, or choose one in the Mob panel."
        yield codes.ODD_MOVE_SET(template, args={"name": mob.identifier, "motions": listed(missing)}, remedy=remedy)
    if is_invisible:
        template = 'The mob "{name}" has no mesh, so it will be invisible.'
        remedy = "Give the model a mesh that is not Preview Only, or name a Mesh in the Mob panel."
        yield codes.ODD_MOVE_SET(template, args={"name": mob.identifier}, remedy=remedy)
