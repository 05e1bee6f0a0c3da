"""Which actions belong to an armature."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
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
    action: Action
    slot: compat.Slot
    why_skipped: Finding | None = None
    """The reason why the action is not the armature's own. Such an action is exported only when it is named."""

    @cached_property
    def curves(self) -> list[FCurve]:
        return fcurves.playing(compat.curves_of(self.action, self.slot))

    @cached_property
    def paths(self) -> frozenset[str]:
        return frozenset(curve.data_path for curve in self.curves)

    @property
    def frame_range(self) -> tuple[float, float]:
        action = self.action
        if action.use_frame_range:
            return action.frame_start, max(action.frame_start, action.frame_end)
        keyed = [
            curve for curve in compat.all_curves_of(action) if len(curve.keyframe_points) or len(curve.sampled_points)
        ]
        ranges = [curve.range() for curve in keyed]
        return min((each[0] for each in ranges), default=1.0), max((each[1] for each in ranges), default=1.0)


def actions_of(armature: Object) -> list[RigAction]:
    """By name: the actions that the armature uses, and those that key its bones."""
    own = dict(reversed(fcurves.used_actions(armature)))
    others = {
        used: _used_by_another(used[0], obj)
        for obj in bpy.data.objects
        if obj.animation_data and obj != armature
        for used in fcurves.used_actions(obj)
    }
    found: list[RigAction] = []
    for action in sorted(bpy.data.actions, key=lambda action: action.name):
        candidates = [RigAction(action, slot, others.get((action, slot))) for slot in compat.object_slots(action)]
        used = [
            RigAction(action, each.slot) if each.why_skipped else each
            for each in candidates
            if action in own and each.slot == own[action]
        ]
        named = [each for each in candidates if compat.slot_is_for(each.slot, armature)]
        fitting = sorted(
            (each for each in candidates if _keys_a_bone(each, armature)), key=lambda each: bool(each.why_skipped)
        )
        unowned = [
            RigAction(action, each.slot, _unused_object_action(action))
            for each in candidates
            if not (used or named or fitting or each.why_skipped) and not each.paths.isdisjoint(fcurves.REST_VALUES)
        ]
        found += islice(
            (each for each in (*used, *named, *fitting, *unowned) if each.curves or action.use_frame_range), 1
        )
    return found


def _used_by_another(action: Action, user: Object) -> Finding:
    template = 'The action "{action}" is not exported with this model, because the object "{object}" uses it.'
    return codes.ACTION_SKIPPED(template, args={"action": action.name, "object": user.name}, clip=action.name)


def _unused_object_action(action: Action) -> Finding:
    template = 'The action "{action}" is not exported, because it moves an object but no bone, and no object uses it.'
    return codes.ACTION_SKIPPED(template, args={"action": action.name}, clip=action.name)


def own_actions(armature: Object) -> list[RigAction]:
    return [each for each in actions_of(armature) if not each.why_skipped]


def listed_actions(armature: Object) -> frozenset[int]:
    """The `session_uid` of each action that is the armature's own. Remembered, so that panels can ask."""
    active = armature.animation_data.action if armature.animation_data else None
    keyed = len(compat.all_curves_of(active)) if active else 0
    uses = tuple((action.session_uid, action.users) for action in bpy.data.actions)
    return _listed_actions(armature.session_uid, (len(data_of(armature).bones), keyed, uses))


@lru_cache(maxsize=4)
def _listed_actions(armature_uid: int, _signs_of_change: object) -> frozenset[int]:
    armature = next(obj for obj in bpy.data.objects if obj.session_uid == armature_uid)
    return frozenset(each.action.session_uid for each in own_actions(armature))


def _keys_a_bone(rig_action: RigAction, armature: Object) -> bool:
    bones = data_of(armature).bones
    return any((bone := fcurves.target_of(curve)[0]) and bone in bones for curve in rig_action.curves)


def resting_transform(armature: Object, actions: list[RigAction]) -> dict[str, tuple[float, ...]]:
    """The object's keyed channels at rest, so that the current frame has no say in the geometry.

    That is where its actions start; if they disagree, the nearest to Blender's default. A clip can grow from
    nothing, so for scale their ends count too.
    """
    transform = {}
    for name, default in fcurves.REST_VALUES.items():
        candidates = []
        for action in actions:
            if name in action.paths and (
                keyed := {curve.array_index: curve for curve in action.curves if curve.data_path == name}
            ):
                now = list(enumerate(getattr(armature, name)))
                for frame in action.frame_range[: 2 if name == "scale" else 1]:
                    candidates.append(tuple(keyed[axis].evaluate(frame) if axis in keyed else at for axis, at in now))
        if candidates := [value for value in candidates if name != "scale" or all(value)]:
            transform[name] = min(candidates, key=lambda value: float(abs(floats(value) - default).sum()))
    return transform


def keyed_settings(armature: Object, actions: list[RigAction]) -> dict[str, Any]:
    """The default of everything else that the actions key, such as an influence or an IK switch, by path."""
    defaults = {}
    for path in {path for action in actions for path in action.paths if _is_setting(path)}:
        with suppress(ValueError, KeyError, TypeError):
            defaults[path] = fcurves.default_of(armature, path)
    return defaults


def _is_setting(path: str) -> bool:
    return fcurves.target_at(path)[1] not in fcurves.REST_VALUES and not path.startswith("hide_")
