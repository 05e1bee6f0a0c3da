"""Makes a move set or a mob from what a model has: the names of its clips, and the weapon in its hand."""

from typing import Any

import bpy
from bpy.types import Object

from ....core import names
from ....core.formats.epicfight.combat.guessing import TWO_HANDED, guessed_category, guessed_clips
from ....core.report.findings import Report
from ....scene import settings
from ....scene.armatures import data_of
from ....scene.epicfight import read_combat, weapon
from ....scene.read.actions import listed_actions
from . import phases

_VANILLA_TOOLS = ("axe", "hoe", "pickaxe", "shovel")


def add_move_set(armature: Object) -> Report:
    """Add a move set with the clips that no other one has, and give its attacks phases and trails."""
    model, own = settings.of_model(armature), listed_actions(armature).own
    taken = read_combat.implied_classes(armature) if model.move_sets else {}
    actions = [each for each in bpy.data.actions if each.session_uid in own and settings.of_action(each).export]
    guess = guessed_clips(each.name for each in actions if each not in taken)
    titles = [*(obj.name for obj in weapon.held_meshes(armature)), model.name, *guess.combo]
    category = guessed_category(titles)

    moves = model.move_sets.add()
    moves.name = _free_name(model.move_sets, names.legal(model.name, category, dots=False))
    moves.category, moves.style = category, "two_hand" if category in TWO_HANDED else "one_hand"
    by_role = [each.name for each in actions if each not in taken and settings.of_action(each).role == "ATTACK"]
    for name in dict.fromkeys([*guess.combo, *(name for name in by_role if name not in guess.slots.values())]):
        moves.combo.add().action = bpy.data.actions[name]
    for slot, name in guess.slots.items():
        getattr(moves, slot).action = bpy.data.actions[name]
    item = f"minecraft:iron_{category if category in _VANILLA_TOOLS else 'sword'}"
    if not any(item in each.weapons for each in model.move_sets):
        moves.weapons.add().name = item
    if weapon.HAND in data_of(armature).bones:
        weapon.fit(moves, armature)
    model.active_move_set = len(model.move_sets) - 1
    return give_phases(armature)


def add_mob(armature: Object) -> Report:
    """Add a mob that goes by the roles of the clips, and give its attacks phases."""
    model = settings.of_model(armature)
    model.mob_patches.add().name = _free_name(model.mob_patches, "minecraft:zombie")
    model.active_mob_patch = len(model.mob_patches) - 1
    return give_phases(armature)


def give_phases(armature: Object) -> Report:
    """Suggest phases for the attacks that have neither those nor markers for them."""
    attacks = [action for action, clip_class in read_combat.implied_classes(armature).items() if clip_class.is_attack]
    bare = []
    for action in attacks:
        stored = settings.of_action(action)
        if not (stored.phases or "pre_delay" in action.pose_markers or read_combat.is_from_a_mod(stored)):
            bare.append(action.name)
    return phases.suggest(armature, bare) if bare else Report()


def _free_name(entries: Any, name: str) -> str:
    return f"{name}_{len(entries)}" if name in entries else name
