"""Finds the actions that belong to an armature, and the rest values of the properties that they key."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import bpy
from bpy.types import Action, FCurve, Object

from ...core.linalg.arrays import floats
from ...core.report import codes
from ...core.report.findings import Finding
from .. import compat
from ..armatures import data_of
from . import fcurves


@dataclass(frozen=True)
class RigAction:
    """An action, with the slot of it that animates one armature."""

    action: Action
    slot: compat.Slot
    why_skipped: Finding | None = None
    """The reason why the action is not the armature's own. Such an action is exported only when it is named."""

    @cached_property
    def curves(self) -> list[FCurve]:
        """The slot's F-curves, without those that are muted or empty."""
        return fcurves.evaluated_curves(compat.curves_of(self.action, self.slot))

    @cached_property
    def paths(self) -> frozenset[str]:
        """The data paths of `curves`."""
        return frozenset(curve.data_path for curve in self.curves)

    @property
    def frame_range(self) -> tuple[float, float]:
        """The action's manual frame range, or else the frames of the first and the last key in any of its slots."""
        action = self.action
        if action.use_frame_range:
            return action.frame_start, max(action.frame_start, action.frame_end)
        curves = compat.all_curves_of(action)
        ranges = [curve.range() for curve in curves if len(curve.keyframe_points) or len(curve.sampled_points)]
        if not ranges:
            return 1.0, 1.0
        return min(frames[0] for frames in ranges), max(frames[1] for frames in ranges)


def actions_of(armature: Object) -> list[RigAction]:
    """Return every action that could animate the armature, sorted by name.

    An action is the armature's own if the armature uses it, or if no other object uses it and it keys one of the bones
    or has a slot named after the armature. Every other action in the list has a `why_skipped`.
    """
    used_slots: dict[Action, compat.Slot] = {}
    for action, slot in fcurves.used_actions(armature):
        used_slots.setdefault(action, slot)
    used_by_others = _used_by_others(armature)

    found = []
    for action in sorted(bpy.data.actions, key=lambda action: action.name):
        slots = [RigAction(action, slot, used_by_others.get((action, slot))) for slot in compat.object_slots(action)]
        for candidate in _best_slots_first(slots, armature, used_slots):
            if candidate.curves or action.use_frame_range:
                found.append(candidate)
                break
    return found


def _used_by_others(armature: Object) -> dict[tuple[Action, compat.Slot], Finding]:
    """Return, for each action and slot that another object uses, the finding that says so."""
    findings = {}
    for obj in bpy.data.objects:
        if obj.animation_data and obj != armature:
            for action, slot in fcurves.used_actions(obj):
                findings[action, slot] = _used_by_another(action, obj)
    return findings


def _best_slots_first(
    slots: list[RigAction], armature: Object, used_slots: dict[Action, compat.Slot]
) -> list[RigAction]:
    """Return those of one action's `slots` that could be meant for the armature, the most likely first."""
    used = []
    for candidate in slots:
        if candidate.action in used_slots and candidate.slot == used_slots[candidate.action]:
            # What the armature uses is its own, even if another object uses it too.
            used.append(RigAction(candidate.action, candidate.slot) if candidate.why_skipped else candidate)
    named = [candidate for candidate in slots if compat.slot_is_for(candidate.slot, armature)]
    keying_a_bone = [candidate for candidate in slots if _keys_a_bone(candidate, armature)]
    keying_a_bone.sort(key=lambda candidate: candidate.why_skipped is not None)
    if used or named or keying_a_bone:
        return [*used, *named, *keying_a_bone]

    # An unused action that moves a whole object could be for any object, so the user has to ask for it.
    return [
        RigAction(candidate.action, candidate.slot, _unused_object_action(candidate.action))
        for candidate in slots
        if not candidate.why_skipped and not candidate.paths.isdisjoint(fcurves.REST_VALUES)
    ]


def _keys_a_bone(action: RigAction, armature: Object) -> bool:
    bones = data_of(armature).bones
    for curve in action.curves:
        bone, _ = fcurves.target_of(curve)
        if bone and bone in bones:
            return True
    return False


def _used_by_another(action: Action, user: Object) -> Finding:
    template = 'The action "{action}" is not exported with this model, because the object "{object}" uses it.'
    return codes.ACTION_SKIPPED(template, args={"action": action.name, "object": user.name}, clip=action.name)


def _unused_object_action(action: Action) -> Finding:
    template = 'The action "{action}" is not exported, because it moves an object but no bone, and no object uses it.'
    return codes.ACTION_SKIPPED(template, args={"action": action.name}, clip=action.name)


def own_actions(armature: Object) -> list[RigAction]:
    """Return those of `actions_of` that are the armature's own."""
    return [action for action in actions_of(armature) if not action.why_skipped]


def own_action_uids(armature: Object) -> frozenset[int]:
    """Return the `session_uid` of each of the armature's own actions.

    This is fast enough to call on every redraw. The result is cached until the number of bones, the number of curves
    in the active action, or the number of users of any action changes.
    """
    active = armature.animation_data.action if armature.animation_data else None
    curve_count = len(compat.all_curves_of(active)) if active else 0
    user_counts = tuple((action.session_uid, action.users) for action in bpy.data.actions)
    return _cached_own_action_uids(armature.session_uid, (len(data_of(armature).bones), curve_count, user_counts))


@lru_cache(maxsize=4)
def _cached_own_action_uids(armature_uid: int, _cache_key: object) -> frozenset[int]:
    armature = next(obj for obj in bpy.data.objects if obj.session_uid == armature_uid)
    return frozenset(own.action.session_uid for own in own_actions(armature))


def object_rest_values(armature: Object, actions: list[RigAction]) -> dict[str, tuple[float, ...]]:
    """Return a rest value for each transform property of the armature object that the actions key, by its name.

    The current value would make the geometry depend on the current frame. The rest value is the one with which the
    actions start. If they disagree, it is the one nearest to Blender's default.
    """
    transform = {}
    for name, default in fcurves.REST_VALUES.items():
        candidates = []
        for action in actions:
            if name in action.paths:
                candidates += _possible_rest_values(armature, action, name)
        if candidates:
            transform[name] = min(candidates, key=lambda value: float(abs(floats(value) - default).sum()))
    return transform


def _possible_rest_values(armature: Object, action: RigAction, name: str) -> list[tuple[float, ...]]:
    """Return the values that `action` gives the armature object's property `name` and that could be its rest value."""
    curves = [curve for curve in action.curves if curve.data_path == name]

    def value_at(frame: float) -> tuple[float, ...]:
        keyed = {curve.array_index: curve.evaluate(frame) for curve in curves}
        return tuple(keyed.get(axis, current) for axis, current in enumerate(getattr(armature, name)))

    first_frame, last_frame = action.frame_range
    if name != "scale":
        return [value_at(first_frame)]
    # A model can grow from nothing, so the scale at the end counts too, and a scale of zero never does.
    return [scale for scale in (value_at(first_frame), value_at(last_frame)) if 0 not in scale]


def keyed_settings(armature: Object, actions: list[RigAction]) -> dict[str, Any]:
    """Return the default value of each setting that the actions key, by data path.

    A setting is any property but a transform or the object's visibility, such as an influence or an IK switch.
    """
    paths = {path for action in actions for path in action.paths}
    defaults = {}
    for path in filter(_is_setting, paths):
        # A curve can outlive its property, and not every custom property has a default.
        with suppress(ValueError, KeyError, TypeError):
            defaults[path] = fcurves.default_of(armature, path)
    return defaults


def _is_setting(path: str) -> bool:
    _, name = fcurves.target_at(path)
    return name not in fcurves.REST_VALUES and not path.startswith("hide_")
