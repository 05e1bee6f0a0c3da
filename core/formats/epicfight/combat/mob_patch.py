"""A mob patch as plain data, and its file, which gives a mob its model, its clips and its attacks."""

from dataclasses import dataclass, field, replace

from ....files.json_node import Node
from ....files.json_read import NOWHERE, Json
from ....linalg.arrays import rounded
from ..choices import FACTIONS, MOB_MOTIONS, MOB_NUMBERS, STUNS, WEAPON_CATEGORIES

_DISTANCE = "within_distance"
_NO_LIMIT = 1000.0
_DECIMALS = 4


@dataclass(frozen=True)
class Attack:
    """A series of strikes that a mob may start while its target is within some distance."""

    clips: tuple[str, ...]
    nearest: float = 0.0
    farthest: float = 2.2
    weight: float = 100.0
    cooldown: int = 0
    """In ticks."""
    weapons: tuple[str, ...] = ()
    """The categories of weapon with which a humanoid makes it. If there are none, that is all."""
    style: str = "common"
    imported: Json = field(default_factory=dict)
    """The series as it was imported, which has its other conditions."""


@dataclass(frozen=True)
class MobPatch:
    """One mob. Each clip is given by its id, which is empty for none."""

    identifier: str
    model: str
    armature: str
    is_humanoid: bool
    renderer: str = "minecraft:zombie"
    faction: str = FACTIONS[0]
    numbers: dict[str, float] = field(default_factory=dict)
    motions: dict[str, str] = field(default_factory=dict)
    stuns: dict[str, str] = field(default_factory=dict)
    attacks: tuple[Attack, ...] = ()
    imported: Json = field(default_factory=dict)


def mob_patch_json(mob: MobPatch) -> Json:
    """Return the patch's file."""
    behavior = [_series_json(attack) for attack in mob.attacks]
    if mob.is_humanoid:
        groups: dict[tuple[tuple[str, ...], str], list[Json]] = {}
        for attack, series in zip(mob.attacks, behavior, strict=True):
            groups.setdefault((attack.weapons or WEAPON_CATEGORIES, attack.style), []).append(series)
        behavior = [
            {"weapon_categories": list(weapons), "style": style, "behavior_series": series}
            for (weapons, style), series in groups.items()
        ]
    return {
        "model": mob.model,
        "armature": mob.armature,
        "renderer": mob.renderer,
        "isHumanoid": mob.is_humanoid,
        "faction": mob.faction,
        "attributes": mob.numbers,
        "default_livingmotions": {motion: clip for motion, clip in mob.motions.items() if clip},
        "stun_animations": {stun: clip for stun, clip in mob.stuns.items() if clip},
        "combat_behavior": behavior,
    }


def read_mob_patch(identifier: str, file: Node) -> MobPatch:
    """Return a whole patch. Raise `BlockrigError` for a value of the wrong type."""
    is_humanoid = file["isHumanoid"].flag()
    attacks = []
    for entry in file["combat_behavior"].items():
        if not is_humanoid:
            attacks.append(_read_series(entry))
            continue
        weapons, style = tuple(each.value for each in entry["weapon_categories"].texts()), entry["style"].text("common")
        attacks += [
            replace(_read_series(each), weapons=weapons, style=style) for each in entry["behavior_series"].items()
        ]
    return MobPatch(
        identifier,
        file["model"].text(""),
        file["armature"].text(""),
        is_humanoid,
        file["renderer"].text(""),
        file["faction"].text(FACTIONS[0]).lower(),
        {name: rounded(file["attributes"][name].number(usual), _DECIMALS) for name, usual in MOB_NUMBERS.items()},
        {motion: file["default_livingmotions"][motion].text("") for motion in MOB_MOTIONS},
        {stun: file["stun_animations"][stun].text("") for stun in STUNS},
        tuple(attacks),
    )


def _read_series(series: Node) -> Attack:
    conditions = series["behaviors"].item(0)["conditions"].items() if series["behaviors"].count() else []
    distance = next((each for each in conditions if _is_distance(each.value)), Node(None, NOWHERE))
    nearest, farthest = rounded((distance["min"].number(0), distance["max"].number(_NO_LIMIT)), _DECIMALS)
    clips = tuple(step["animation"].text("") for step in series["behaviors"].items())
    weight, cooldown = rounded(series["weight"].number(0), _DECIMALS), round(series["cooldown"].number(0))
    return Attack(clips, nearest, farthest, weight, cooldown, imported=series.without(()))


def _series_json(attack: Attack) -> Json:
    """Return a series. An imported one keeps all that has no setting."""
    old_steps = Node(attack.imported, NOWHERE)["behaviors"].items()
    distance = {"min": attack.nearest, "max": attack.farthest}
    steps = []
    for index, clip in enumerate(attack.clips):
        step = old_steps[index].without(()) if index < len(old_steps) else {}
        conditions = step.get("conditions", [{"predicate": "within_eye_height"}])
        if index == 0 or not step:
            if not any(map(_is_distance, conditions)) and (attack.nearest or attack.farthest < _NO_LIMIT):
                conditions = [*conditions, {"predicate": _DISTANCE}]
            conditions = [each | distance if _is_distance(each) else each for each in conditions]
        steps.append(step | {"conditions": conditions} | ({"animation": clip} if clip else {}))
    series = (attack.imported or {"canBeInterrupted": False, "looping": False}) | {"weight": attack.weight}
    if attack.cooldown or "cooldown" in series:
        series["cooldown"] = attack.cooldown
    return series | {"behaviors": steps}


def _is_distance(condition: object) -> bool:
    return isinstance(condition, dict) and str(condition.get("predicate")).endswith(_DISTANCE)
