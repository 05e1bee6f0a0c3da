"""Finds in a pack who fights: a weapon's wielder or a mob, with its clips and their layers."""

from collections.abc import Collection
from dataclasses import dataclass

from .... import names
from ....files.json_node import Node
from ....motion.skeleton import Skeleton
from ....report import codes
from ....report.findings import BlockrigError, Report
from ....report.nearest import with_nearest
from ....report.templates import listed
from ..animation.layers import BUILT_IN_MASKS
from ..choices import PRIORITIES, SCENARIOS
from ..combat.mob_patch import read_mob_patch
from ..combat.move_set import Collider, TrailLine, Vector, Weapon, read_collider, read_move_set, read_trail_line
from ..dialects import EPIC_FIGHT
from ..model.figure import skeleton_in
from ..pack.read import JavaPack
from .played_clip import PlayedClip

_BARE_HAND = Collider((0, 0, 0), (0.4, 0.4, 0.4))
"""What a mob is taken to strike with, unless its phase has a box."""


@dataclass(frozen=True)
class Streak:
    """One trail of a clip."""

    start: float
    end: float
    joint: str
    line: TrailLine
    color: Vector


@dataclass(frozen=True)
class Move:
    """A clip with what its layer file says."""

    clip: PlayedClip
    driven: Collection[str] | None = None
    """The joints to which a composite layer limits it, or None if it replaces the whole pose."""
    priority: int = 0
    streaks: tuple[Streak, ...] = ()


@dataclass(frozen=True)
class Fighter:
    """Who fights, and with what."""

    name: str
    skeleton: Skeleton
    model: Node
    """The file with its mesh, which is empty for the game's own biped."""
    stance: Move | None
    attacks: list[Move]
    collider: Collider
    blade: TrailLine | None = None
    """Where the weapon is, if it has one."""


def fighters_in(pack: JavaPack) -> list[str]:
    """Return the ids of the pack's weapon types and mobs that name one of its own clips."""
    clips = set(pack.identifiers("clip"))
    return [
        identifier
        for kind, key in (("weapon type", "combos"), ("mob patch", "combat_behavior"))
        for identifier in pack.identifiers(kind)
        if isinstance(pack.document(kind, identifier).value, dict)
        and any(text.value in clips for text in pack.document(kind, identifier)[key].texts())
    ]


def find_fighter(pack: JavaPack, name: str, scenario: str, report: Report) -> Fighter:
    """Return the weapon type or the mob with this id, with the attacks of one of the `SCENARIOS`."""
    if scenario not in SCENARIOS:
        template = 'A fight has no scenario "{name}". There are {known}.'
        finding = codes.BAD_SIMULATION(template, args={"name": scenario, "known": listed(SCENARIOS)})
        raise BlockrigError(with_nearest(finding, scenario, SCENARIOS))
    blade, color = None, Weapon.color
    if file := pack.document("weapon type", name):
        moves = read_move_set(name, file)
        users = [each for each in pack.identifiers("weapon") if pack.document("weapon", each)["type"].value == name]
        item, skin = (pack.document(kind, next(iter(users), "")) for kind in ("weapon", "skin"))
        collider = read_collider(item["collider"], moves.collider)
        middle, half = collider.center, collider.size[2]
        blade = read_trail_line(skin["trail"], TrailLine((0, 0, middle[2] + half), (0, 0, middle[2] - half)))
        color = skin["trail"]["color"].numbers(3, color)
        attacks = {"combo": moves.combo, "dash": [moves.dash], "air": [moves.air]}[scenario]
        stance, model, armature = moves.motions["idle"], pack.document("mesh", ""), pack.document("mesh", "")
    else:
        mob = read_mob_patch(name, pack.document("mob patch", name))
        attacks = [clip for attack in mob.attacks for clip in attack.clips] if scenario == "combo" else []
        stance, collider = mob.motions["idle"], _BARE_HAND
        model, armature = pack.document("mesh", mob.model), pack.document("mesh", mob.armature)

    skeleton = skeleton_in(armature, report)
    if missing := [clip for clip in dict.fromkeys([stance, *attacks]) if clip and not pack.document("clip", clip)]:
        template = "This pack lacks the clips {clips}, so the fight goes on without them."
        report.add(codes.NOT_DRAWN(template, args={"clips": listed(missing)}, remedy="Name a pack that has them."))

    def move(identifier: str) -> Move | None:
        document = pack.document("clip", identifier)
        if not document:
            return None
        clip = PlayedClip(identifier, document, skeleton, report)
        return _with_layer(clip, pack, blade or TrailLine(), color, is_attack=identifier != stance)

    played = [each for each in map(move, attacks) if each]
    if not played:
        template = '"{name}" has no attack of this pack for the scenario "{scenario}".'
        raise BlockrigError(codes.BAD_SIMULATION(template, args={"name": name, "scenario": scenario}))
    return Fighter(name, skeleton, model, move(stance), played, collider, blade)


def _with_layer(clip: PlayedClip, pack: JavaPack, line: TrailLine, color: Vector, is_attack: bool) -> Move:
    file = pack.document("layer", clip.name)
    streaks = tuple(
        Streak(
            trail["start_time"].number(0),
            trail["end_time"].number(clip.length),
            trail["joint"].text("Tool_R"),
            read_trail_line(trail, line),
            trail["color"].numbers(3, color),
        )
        for trail in file["trail_effects"].items()
    )
    # The base of a multilayer plays while the fighter stands, and so moves the whole body.
    layer = file["multilayer"]["base"] or file
    priority = layer["priority"].text(PRIORITIES[-1] if is_attack else PRIORITIES[0])
    driven = None
    if layer["layer"].value == "COMPOSITE_LAYER":
        masks = {each["livingmotion"].text().upper(): each["type"].text() for each in layer["masks"].items()}
        driven = clip.joints & set(_joints_of_mask(masks.get("IDLE", masks.get("ALL", "")), pack) or clip.joints)
    return Move(clip, driven, PRIORITIES.index(priority) if priority in PRIORITIES else 0, streaks)


def _joints_of_mask(name: str, pack: JavaPack) -> Collection[str]:
    identifier = names.qualified(name, EPIC_FIGHT.namespace)
    own = [joint.value for joint in pack.document("mask", identifier)["joints"].texts()]
    return own or BUILT_IN_MASKS.get(identifier.removeprefix(f"{EPIC_FIGHT.namespace}:"), ())
