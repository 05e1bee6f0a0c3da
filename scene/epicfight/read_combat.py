"""Reads the stored move sets and mob patches into core types, and tells what they make of the clips that they use."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core import names
from ...core.formats.epicfight.choices import MOB_MOTIONS, MOB_NUMBERS, STUNS, WEAPON_MOTIONS, WEAPON_NUMBERS
from ...core.formats.epicfight.combat.mob_patch import Attack, MobPatch
from ...core.formats.epicfight.combat.move_set import SOUND_FIELDS, Collider, MoveSet, TrailLine, Weapon
from ...core.formats.epicfight.pack import tiedup_items
from ...core.formats.epicfight.settings import Binding, ClipClass
from ...core.linalg.arrays import floats, rounded
from ...core.model.clip_roles import Role
from ...core.targets import Feature, Target
from .. import settings
from ..playback.roles import listed_roles
from ..read.actions import listed_actions
from . import weapon
from .read_settings import imported, words_in

IdOf = Callable[[Action], str]
"""Returns the id under which an action is exported."""
_DECIMALS = 4
_ROLES_OF_MOTION = {
    "idle": (Role.IDLE,),
    "walk": (Role.WALK, Role.RUN, Role.FLY, Role.SWIM),
    "chase": (Role.RUN, Role.WALK, Role.FLY, Role.SWIM),
    "fall": (Role.FALL,),
    "death": (Role.DEATH,),
    "mount": (Role.SIT,),
}
_CLASS_OF_STUN = {"short": ClipClass.HIT, "long": ClipClass.LONG_HIT, "knockdown": ClipClass.KNOCKDOWN}


def move_set(stored: Any, armature: Object, namespace: str, id_of: IdOf) -> MoveSet:
    """Return one of the model's move sets."""
    name = stored.name.strip()
    return MoveSet(
        name if ":" in name else f"{namespace}:{names.legal(name, 'weapon', dots=False)}",
        stored.category or MoveSet.category,
        stored.style or MoveSet.style,
        tuple(filter(None, (_clip(use, id_of) for use in stored.combo))),
        _clip(stored.dash, id_of),
        _clip(stored.air, id_of),
        {motion: _clip(getattr(stored, motion), id_of) for motion in WEAPON_MOTIONS},
        {field: getattr(stored, field).strip() for field in SOUND_FIELDS},
        *blade_of(stored, armature),
        tuple(map(_weapon, stored.weapons)),
        stored.is_elsewhere,
        imported(stored),
    )


def blade_of(stored: Any, armature: Object) -> tuple[Collider, TrailLine]:
    """Return the hit box and the trail of a move set, as its handles or else its numbers have them."""
    center, size = floats(stored.box_center), floats(stored.box_size)
    if (matrix := weapon.in_hand(stored.box_handle, armature)) is not None:
        center, size = matrix[:3, 3], np.abs(matrix[:3, :3]).sum(axis=1)
    ends = []
    for name in ("trail_start", "trail_end"):
        matrix = weapon.in_hand(getattr(stored, f"{name}_handle"), armature)
        ends.append(floats(getattr(stored, name)) if matrix is None else matrix[:3, 3])
    center_values, size_values, start, end = (tuple(rounded(each, _DECIMALS)) for each in (center, size, *ends))
    return Collider(center_values, size_values, stored.box_count), TrailLine(start, end, stored.trail_lifetime)


def mob_patch(
    stored: Any, armature: Object, own: MobPatch, id_of: IdOf, lunge_of: Callable[[Action], float]
) -> MobPatch:
    """Return one of the model's mobs. `own` has the ids and the kind that Auto stands for."""
    motions, stuns, attacks = _by_role(armature) if stored.goes_by_roles else ({}, {}, [])

    def clip(use: Any, by_role: Action | None) -> str:
        return _clip(use, id_of) or (id_of(by_role) if by_role else "")

    own_attacks = [_attack(each, id_of) for each in stored.attacks]
    return MobPatch(
        game_id(stored.name),
        stored.model.strip() or own.model,
        stored.armature.strip() or own.armature,
        {"YES": True, "NO": False}.get(stored.humanoid, own.is_humanoid),
        game_id(stored.renderer),
        stored.faction or MobPatch.faction,
        {name: rounded(getattr(stored, name), _DECIMALS) for name in MOB_NUMBERS},
        {motion: clip(getattr(stored, motion), motions.get(motion)) for motion in MOB_MOTIONS},
        {stun: clip(getattr(stored, f"stun_{stun}"), stuns.get(stun)) for stun in STUNS},
        tuple(own_attacks or (_attack_by_lunge(id_of(action), lunge_of(action)) for action in attacks)),
        imported(stored),
    )


def game_id(typed: str) -> str:
    """Return "minecraft:iron_sword" for that id, and also for "Iron Sword"."""
    return names.qualified("_".join(typed.lower().split()), "minecraft") if typed.strip() else ""


def class_by_use(
    armature: Object, stored: Any, target: Target, implied: Mapping[Action, ClipClass] | None = None
) -> tuple[ClipClass | None, bool]:
    """Return the class that a clip's use calls for, if any, and whether it is played for any length of time.

    `implied` is the result of `implied_classes`, if the caller has it already.
    """
    if target.has(Feature.ITEM_BINDINGS):
        return tiedup_items.use_of([Binding(each.role, each.motion.strip(), each.item) for each in stored.bindings])
    if is_from_a_mod(stored):
        return None, False
    clip_class = (implied_classes(armature) if implied is None else implied).get(stored.id_data)
    return clip_class, clip_class is ClipClass.STATIC


def is_from_a_mod(stored: Any) -> bool:
    """Return whether a clip came without a constructor and has no phases. A mod's Java code then gives it its class."""
    return '"last_frame"' in stored.foreign and not (stored.phases or stored.imported_command)


def implied_classes(armature: Object) -> dict[Action, ClipClass]:
    """Return the class that each clip needs for its place in a move set or a mob. Those of Static are to loop."""
    return {action: clip_class for action, clip_class in reversed(list(_uses(armature))) if action}


def _uses(armature: Object) -> Iterator[tuple[Action | None, ClipClass]]:
    model = settings.of_model(armature)
    for moves in model.move_sets:
        yield from ((use.action, ClipClass.BASIC_ATTACK) for use in moves.combo)
        yield from ((moves.dash.action, ClipClass.DASH_ATTACK), (moves.air.action, ClipClass.AIR_SLASH))
        yield from ((getattr(moves, motion).action, ClipClass.STATIC) for motion in WEAPON_MOTIONS)
    for mob in model.mob_patches:
        motions, stuns, attacks = _by_role(armature) if mob.goes_by_roles else ({}, {}, [])
        attacks = [use.action for attack in mob.attacks for use in attack.clips] or attacks
        yield from ((action, ClipClass.ATTACK) for action in attacks)
        for stun in STUNS:
            yield getattr(mob, f"stun_{stun}").action or stuns.get(stun), _CLASS_OF_STUN.get(stun, ClipClass.LONG_HIT)
        for motion in MOB_MOTIONS:
            clip_class = ClipClass.LONG_HIT if motion == "death" else ClipClass.STATIC
            yield getattr(mob, motion).action or motions.get(motion), clip_class


def _by_role(armature: Object) -> tuple[dict[str, Action], dict[str, Action], list[Action]]:
    """Return a mob's living motions, its stuns and its attacks, by the roles and the classes of the clips."""
    roles, own = listed_roles(armature), listed_actions(armature).own
    actions = [each for each in bpy.data.actions if each.session_uid in own and settings.of_action(each).export]
    classes = {action: ClipClass(settings.of_action(action).clip_class) for action in actions}
    motions = {}
    for motion, wanted in _ROLES_OF_MOTION.items():
        if found := [action for role in wanted for action in actions if roles.get(action.name) is role]:
            motions[motion] = found[0]
    stuns = {}
    for action in reversed([each for each in actions if each != motions.get("death")]):
        name = action.name.lower()
        by_name = "knockdown" if "knock" in name else "long" if "stagger" in name or "stun" in name else ""
        by_class = next((stun for stun, clip_class in _CLASS_OF_STUN.items() if classes[action] is clip_class), "")
        if stun := by_class or by_name or ("short" if roles.get(action.name) is Role.HURT else ""):
            stuns[stun] = action
    attacks = [action for action in actions if roles.get(action.name) is Role.ATTACK or classes[action].is_attack]
    return motions, stuns, attacks


def _attack_by_lunge(clip: str, lunge: float) -> Attack:
    """Return an attack that reaches further by its lunge. One of over a block is not made from close by."""
    return Attack((clip,), round(lunge, 1) if lunge > 1 else 0, round(Attack.farthest + lunge, 1))


def _attack(stored: Any, id_of: IdOf) -> Attack:
    clips = tuple(_clip(use, id_of) for use in stored.clips)
    nearest, farthest, weight = rounded((stored.nearest, stored.farthest, stored.weight), _DECIMALS)
    weapons, style = tuple(words_in(stored.weapons.lower())), stored.style.strip() or Attack.style
    return Attack(clips, nearest, farthest, weight, stored.cooldown, weapons, style, imported(stored))


def _weapon(stored: Any) -> Weapon:
    numbers = {name: rounded(getattr(stored, name), _DECIMALS) for name in WEAPON_NUMBERS}
    return Weapon(game_id(stored.name), numbers, tuple(rounded(floats(stored.color) * 255, 0)), imported(stored))


def _clip(use: Any, id_of: IdOf) -> str:
    return id_of(use.action) if use.action else str(use.identifier.strip())
