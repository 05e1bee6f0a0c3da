"""Tells whether an action is known to be another model's, and stores which model an action is for.

An import gives the model and its actions the same mark. Unlike a name, the mark survives renaming. Unlike a pointer,
it keeps nothing alive that the user deletes, and drags nothing along when it is appended.
"""

import uuid
from collections.abc import Collection

import bpy
from bpy.types import Action, Object

from ...core.report import codes
from ...core.report.findings import Finding
from .. import compat, settings
from ..armatures import data_of, main_of
from ..read import fcurves

_NAMELESS_SLOTS = ("Legacy Slot", "Slot")
"""Blender gives these names to the slots of every action from before 4.4, whichever object it is for."""


class Owners:
    """The other users and makers of the file's actions, as one armature sees them."""

    def __init__(self, armature: Object) -> None:
        self._armature = armature
        self._mark = settings.of_model(armature).clip_mark
        self._users: dict[tuple[Action, compat.Slot], Object] = {}
        self._other_models: list[Object] = []
        for obj in bpy.data.objects:
            if obj.animation_data and obj != armature:
                self._users |= dict.fromkeys(fcurves.used_actions(obj), obj)
            is_other_armature = obj.type == "ARMATURE" and obj.data != armature.data
            if is_other_armature and obj.users_scene and not settings.of_object(obj).previewed:
                self._other_models.append(obj)

    def why_not_own(self, action: Action, slot: compat.Slot, keyed_bones: Collection[str]) -> Finding | None:
        """Return the finding that says whose this slot of an action is, or None if it may be the armature's.

        The evidence is, from the strongest: an import's mark, another object's use, the slot's name, the action's
        name, and the bones that it keys.
        """
        mark = settings.of_action(action).clip_mark
        user = self._users.get((action, slot))
        if len(compat.object_slots(action)) > 1:
            # The mark is for the imported slot, and the user has added others since.
            mark = ""
        # A duplicated model has the same mark, and so has the copy of the action that it plays.
        if mark and mark == self._mark and not (user and _mark_of(user) == mark):
            return None
        if user and not (self._plays_clips_of(user) and not self._is_kept_from_variant(action, user)):
            template = 'The action "{action}" is not exported with this model, because the object "{object}" uses it.'
            return codes.ACTION_SKIPPED(template, args={"action": action.name, "object": user.name}, clip=action.name)

        if mark:
            maker = next((model for model in self._other_models if _mark_of(model) == mark), None)
        else:
            maker = self._likely_maker(action, slot, keyed_bones)
        # The clips of a deleted model go to a rig that was built in its place, but not to one that has its own.
        if mark and not maker and settings.of_model(self._armature).came_with_clips:
            template = 'The action "{action}" is not exported, because it was imported for a model that is gone.'
            return codes.ACTION_SKIPPED(template, args={"action": action.name}, clip=action.name)
        if maker is None or self._plays_clips_of(maker):
            return None
        template = 'The action "{action}" is not exported with this model, because it was made for "{model}".'
        return codes.ACTION_SKIPPED(template, args={"action": action.name, "model": maker.name}, clip=action.name)

    def _plays_clips_of(self, model: Object) -> bool:
        """Return whether the armature is a variant of `model` that did not come with clips of its own."""
        return main_of(self._armature) == model and not settings.of_model(self._armature).came_with_clips

    def _is_kept_from_variant(self, action: Action, main: Object) -> bool:
        """Return whether `main` keeps an action that it uses to itself. The armature is its variant.

        An action that is only active is not kept if others lie unused. The variant gets those, and it is chance which
        of them was played last.
        """
        if any(strip.action == action for strip in fcurves.strips_of(main.animation_data)):
            return True
        of_variant = {used for used, _ in fcurves.used_actions(self._armature)} - shared_actions(main).keys()
        unused = set(bpy.data.actions) - of_variant - {used for used, _ in self._users}
        keyed = {fcurves.target_of(curve)[0] for other in unused for curve in compat.all_curves_of(other)}
        return keyed.isdisjoint(data_of(main).bones.keys())

    def _likely_maker(self, action: Action, slot: compat.Slot, keyed_bones: Collection[str]) -> Object | None:
        """Return the other model that an action without a mark is for, if its names or its bones show that."""
        if not self._other_models:
            return None
        if _is_named_after(action, self._armature) or _slot_is_named_after(slot, self._armature):
            return None
        own_count = _count_bones(self._armature, keyed_bones)
        rivals = [model for model in self._other_models if _count_bones(model, keyed_bones) >= own_count]
        for model in rivals:
            if _slot_is_named_after(slot, model) or _is_named_after(action, model):
                return model
        if own_count < len(keyed_bones):
            return next((model for model in rivals if _count_bones(model, keyed_bones) == len(keyed_bones)), None)
        return None


def _mark_of(obj: Object) -> str:
    return str(settings.of_model(obj).clip_mark) if obj.type == "ARMATURE" else ""


def _count_bones(armature: Object, names: Collection[str]) -> int:
    bones = data_of(armature).bones
    return sum(name in bones for name in names)


def _slot_is_named_after(slot: compat.Slot, armature: Object) -> bool:
    return compat.slot_is_for(slot, armature) and slot.name_display not in _NAMELESS_SLOTS


def _is_named_after(action: Action, armature: Object) -> bool:
    """Return whether the action's name is an identifier of this model, as "animation.fox.walk" is of "fox"."""
    names = (armature.name, settings.of_model(armature).name.strip())
    return any(action.name.lower().startswith(f"animation.{name.lower()}.") for name in names if name)


def mark_as_own(armature: Object, action: Action) -> None:
    """Store that the action was made for this model."""
    model = settings.of_model(armature)
    if not model.clip_mark:
        model.clip_mark = uuid.uuid4().hex
    settings.of_action(action).clip_mark = model.clip_mark


def shared_actions(armature: Object) -> dict[Action, str]:
    """Return the actions that the user has shared with this model, each with its Name here, which may be empty."""
    return {shared.action: shared.name.strip() for shared in settings.of_model(armature).shared_clips if shared.action}


def share(armature: Object, action: Action, name: str) -> None:
    """Make the action a clip of this model too. With an empty `name`, it keeps its own Name and Identifier."""
    if action not in shared_actions(armature):
        shared = settings.of_model(armature).shared_clips.add()
        shared.action = action
        shared.name = name
