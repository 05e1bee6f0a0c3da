"""Finds the control and mechanism bones that a geometry can do without, because they carry nothing visible."""

from collections.abc import Collection
from dataclasses import replace

from ....model.bone_names import is_control_name
from ....model.model import Bone, Model
from ....motion.skeleton import with_ancestors
from ..entity import equipment

_MOST_IDLE_BONES = 12
"""A rig with no more bones than this that move nothing is taken to be made by hand, with each of them on purpose."""
_NAMES_THE_GAME_USES = {name.lower() for name in (*equipment.BONES, "root", "waist", "hat", "cape")}


def spare_bones(model: Model, needed: Collection[str], is_imported: bool) -> set[int]:
    """Return the indices of the bones to leave out. Those that are `needed`, in lower case, stay."""
    if not model.parts:
        # Nothing tells what these clips are to move.
        return set()
    wanted = {index for index, bone in enumerate(model.bones) if bone.name.lower() in needed or _is_set_up(bone)}
    wanted |= model.bones_with_objects
    moving = with_ancestors(model, wanted)
    mechanism = {index for index, bone in enumerate(model.bones) if not bone.deform} - wanted
    idle = set(range(len(model.bones))) - moving
    if is_imported:
        return mechanism
    if len(idle) <= _MOST_IDLE_BONES:
        idle = {index for index in idle if is_control_name(model.bones[index].name)}
    return mechanism | idle


def without(model: Model, spare: Collection[int]) -> Model:
    """Return the model with these bones marked to be left out."""
    bones = (replace(bone, is_spare=True) if index in spare else bone for index, bone in enumerate(model.bones))
    return replace(model, bones=tuple(bones)) if spare else model


def _is_set_up(bone: Bone) -> bool:
    is_for_equipment = bone.deform and bone.name.lower() in _NAMES_THE_GAME_USES
    return bool(is_for_equipment or bone.always_export or bone.binding or bone.material or bone.foreign)
