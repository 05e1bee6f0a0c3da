"""Checks weapon types, items, skins and mob patches, and the phases in an attack's constructor."""

from collections.abc import Iterator
from contextlib import suppress

from ....files.json_node import Node
from ....report import codes
from ....report.findings import BlockrigError, Finding
from ....report.nearest import with_nearest
from ..animation.layers import LIVING_MOTIONS
from ..animation.parse_constructor import Value
from ..animation.property_values import late_time_findings
from ..choices import FACTIONS, MOB_NUMBERS, STUNS, STYLES, WEAPON_CATEGORIES, WEAPON_NUMBERS
from ..dialects import EPIC_FIGHT
from ..pack.read import JavaPack
from ..pack.references import check_reference, misspelt_keys, misspelt_name, unknown_choice, unknown_game_id
from ..read import read_constructor
from ..settings import ClipClass
from .mob_patch import read_mob_patch
from .move_set import SOUND_FIELDS, Collider, TrailLine, read_collider, read_move_set, read_trail_line

_OWN = f"{EPIC_FIGHT.namespace}:"
_BUILT_IN_TYPES = [_OWN + name for name in (*WEAPON_CATEGORIES, "bow", "crossbow") if name != "ranged"]
_COLLIDERS = [_OWN + name for name in WEAPON_CATEGORIES]
_HANDS = ("MAIN_HAND", "OFF_HAND")
_MOTIONS = [motion.lower() for motion in LIVING_MOTIONS]
_STYLES = (*STYLES, "common", "mount")
_PREDICATES = (
    *("within_distance", "within_angle", "within_angle_horizontal"),
    *("within_eye_height", "random_chance", "health"),
)
_TYPE_FIELDS = (
    *("category", "styles", "combos", "livingmotion_modifier", "innate_skills"),
    *("collider", "usable_in_offhand", *SOUND_FIELDS),
)
_MOB_FIELDS = (
    *("preset", "disabled", "model", "armature", "renderer", "isHumanoid", "faction", "attributes"),
    *("default_livingmotions", "stun_animations", "combat_behavior", "humanoid_weapon_motions"),
)
_FEWEST_ATTACKS = 3
_HARMLESS = (ClipClass.STATIC, ClipClass.MOVEMENT, ClipClass.ACTION)


def check_combat_file(kind: str, file: Node, pack: JavaPack) -> Iterator[Finding]:
    """Yield the findings of a file of one of `COMBAT_KINDS`."""
    if kind == "weapon type":
        yield from _check_weapon_type(file, pack)
    elif kind == "weapon":
        yield from _check_weapon(file, pack)
    elif kind == "armor":
        yield from misspelt_keys(file, ["attributes"])
        yield from misspelt_keys(file["attributes"], ("stun_armor", "weight"))
    elif kind == "skin":
        yield from _check_skin(file, pack)
    elif kind == "mob patch":
        yield from _check_mob_patch(file, pack)
    else:
        yield from _check_clip(file["animation"], pack)


def phase_findings(node: Node, command: Value, length: float) -> Iterator[Finding]:
    """Yield what is wrong with the phases in the `invocation_command` of a clip that is this long."""
    for hand in command.texts_of("InteractionHand"):
        if hand not in _HANDS:
            template = 'The game has no hand "{name}", so the clip will not load.'
            yield with_nearest(node.finding(template, codes.BAD_CONSTRUCTOR, args={"name": hand}), hand, _HANDS)
    for collider in command.texts_of("Collider"):
        yield from misspelt_name(node, collider, _COLLIDERS)
    with suppress(BlockrigError):
        for phase in read_constructor(node).phases:
            starts, ends = phase.times[2:4]
            yield from late_time_findings(node, starts, length)
            if ends < starts:
                template = "A hit ends at {end} s, before it starts at {start} s, so it never lands."
                args = {"start": f"{starts:g}", "end": f"{ends:g}"}
                yield node.finding(template, codes.BAD_CONSTRUCTOR, args=args, remedy="Swap the two times.")


def _check_weapon_type(file: Node, pack: JavaPack) -> Iterator[Finding]:
    yield from misspelt_keys(file, _TYPE_FIELDS)
    yield from misspelt_keys(file["collider"], ("number", "center", "size"))
    yield from misspelt_name(file["category"], file["category"].text("sword").lower(), WEAPON_CATEGORIES)
    style = read_move_set("", file).style
    if not file["styles"]:
        yield file["styles"].finding('A weapon type must have "styles", such as {{"default": "one_hand"}}.')
    yield from misspelt_name(file["styles"]["default"], style, _STYLES)
    if file["combos"] and style not in map(str.lower, file["combos"].without(())):
        template = 'There are no attacks for the default style "{style}", so the weapon cannot strike.'
        yield file["combos"].finding(template, codes.ODD_MOVE_SET, args={"style": style})
    for name, attacks in file["combos"].members():
        yield from misspelt_name(attacks, name.lower(), _STYLES)
        if name.lower() != "mount" and attacks.count() < _FEWEST_ATTACKS:
            template = "A style needs at least three attacks: its combo, then the dash attack, and then the air slash."
            yield attacks.finding(template, codes.ODD_MOVE_SET)
        for clip in attacks.items():
            yield from _check_clip(clip, pack, must_attack=True)
    for name, motions in file["livingmotion_modifier"].members():
        yield from misspelt_name(motions, name.lower(), _STYLES)
        yield from _check_motions(motions, _MOTIONS, pack)
    for name in filter(file.__getitem__, SOUND_FIELDS):
        yield from unknown_game_id(file[name], name.partition("_")[2])


def _check_weapon(file: Node, pack: JavaPack) -> Iterator[Finding]:
    yield from misspelt_keys(file, ("type", "attributes", "collider"))
    yield from misspelt_keys(file["attributes"], ("common", *STYLES))
    for _, numbers in file["attributes"].members():
        yield from misspelt_keys(numbers, WEAPON_NUMBERS)
    read_collider(file["collider"], Collider())
    name = file["type"].text("")
    identifier = name if ":" in name else _OWN + name.lower()
    if identifier.startswith(_OWN) and not pack.file("weapon type", identifier):
        yield from misspelt_name(file["type"], identifier, _BUILT_IN_TYPES) if name else ()
    else:
        yield from check_reference(file["type"], pack, "weapon type", identifier)


def _check_skin(file: Node, pack: JavaPack) -> Iterator[Finding]:
    trail = file["trail"]
    yield from misspelt_keys(file, ["trail"])
    fields = ("color", "begin_pos", "end_pos", "lifetime", "interpolations", "texture_path", "particle_type")
    yield from misspelt_keys(trail, fields)
    read_trail_line(trail, TrailLine())
    texture = trail["texture_path"].text("")
    if texture and not texture.startswith((_OWN, "minecraft:")):
        yield from check_reference(trail["texture_path"], pack, "other", texture)


def _check_mob_patch(file: Node, pack: JavaPack) -> Iterator[Finding]:
    yield from misspelt_keys(file, _MOB_FIELDS)
    if file["preset"] or file["disabled"].flag():
        return
    for entry in file["combat_behavior"].items():
        if bool(entry["behavior_series"]) != file["isHumanoid"].flag():
            template = 'Only a mob with "isHumanoid" has "behavior_series" here, and every such mob must have it.'
            raise BlockrigError(entry.finding(template, remedy='Correct "isHumanoid", or export the mob again.'))
    mob = read_mob_patch("", file)
    yield from unknown_choice(file["faction"], mob.faction, FACTIONS)
    yield from misspelt_keys(file["attributes"], MOB_NUMBERS)
    for key in ("model", "armature"):
        if not file[key].text().startswith(_OWN):
            yield from check_reference(file[key], pack, "mesh", file[key].text())
    yield from _check_motions(file["default_livingmotions"], _MOTIONS, pack)
    yield from _check_motions(file["stun_animations"], STUNS, pack)
    for entry in (*file["combat_behavior"].items(), *file["humanoid_weapon_motions"].items()):
        for category in entry["weapon_categories"].texts():
            yield from misspelt_name(category, category.text().lower(), WEAPON_CATEGORIES)
        yield from _check_motions(entry["livingmotions"], _MOTIONS, pack)
        for series in entry["behavior_series"].items() or [entry]:
            for step in series["behaviors"].items():
                yield from _check_clip(step["animation"], pack, must_attack=True) if step["animation"] else ()
                for predicate in (condition["predicate"] for condition in step["conditions"].items()):
                    yield from misspelt_name(predicate, predicate.text().removeprefix(_OWN), _PREDICATES)


def _check_motions(table: Node, known: list[str] | tuple[str, ...], pack: JavaPack) -> Iterator[Finding]:
    for name, clip in table.members():
        yield from misspelt_name(clip, name.lower(), known)
        yield from _check_clip(clip, pack)


def _check_clip(node: Node, pack: JavaPack, must_attack: bool = False) -> Iterator[Finding]:
    """Check the id of a clip. Blockrig has no list of Epic Fight's own clips, so it takes those on trust."""
    identifier = node.text()
    if not identifier.startswith(_OWN):
        yield from check_reference(node, pack, "clip", identifier)
    with suppress(BlockrigError):
        command = pack.outline(identifier)["constructor"]["invocation_command"]
        if must_attack and command and read_constructor(command).clip_class in _HARMLESS:
            template = 'The clip "{id}" is no attack, so it will hit nothing.'
            remedy = "Give that clip the Class of an attack, and a phase."
            yield node.finding(template, codes.ODD_MOVE_SET, args={"id": identifier}, remedy=remedy)
