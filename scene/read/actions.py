"""Finds the actions that belong to an armature, and what plays along with each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import bpy
from bpy.types import ID, Action, FCurve, Object

from ...core.report import codes
from ...core.report.findings import Finding
from .. import compat
from ..armatures import data_of
from ..playback import cycles, ownership
from ..playback.partners import Partner, partners_by_clip
from ..state.keys import KeySummary
from . import fcurves
from .evaluation_scene import is_simulated


@dataclass(frozen=True)
class RigAction:
    """An action, with the slot of it that animates one armature."""

    action: Action
    slot: compat.Slot
    why_skipped: Finding | None = None
    """The reason why the action is not the armature's own. Such an action is exported only when it is named."""
    partners: tuple[Partner, ...] = ()
    """The data-blocks that move the armature and are animated clip by clip, with what they play during this action."""
    shared_name: str = ""
    """The name that the action has in this model if the user shared it, in place of its Name and its Identifier."""

    @cached_property
    def curves(self) -> list[FCurve]:
        """The slot's F-curves, without those that are muted or empty."""
        return fcurves.evaluated_curves(compat.curves_of(self.action, self.slot))

    @cached_property
    def paths(self) -> frozenset[str]:
        """The data paths of `curves`."""
        return frozenset(curve.data_path for curve in self.curves)

    @cached_property
    def keys(self) -> KeySummary:
        """The digest and the frames of `curves`, as they are when this is first read."""
        return KeySummary(self.curves)

    @cached_property
    def has_disabled_curves(self) -> bool:
        """Whether a curve is invalid or in a muted group. Whether such a curve plays depends on Blender's version."""
        for holder in compat.curve_holders(self.action, self.slot):
            are_valid = [False] * len(holder.fcurves)
            holder.fcurves.foreach_get("is_valid", are_valid)
            if not all(are_valid) or any(group.mute for group in holder.groups):
                return True
        return False

    @property
    def keyed_bones(self) -> set[str]:
        """The names of the bones that `curves` animate, whether or not the armature has them."""
        return {bone for bone, _ in map(fcurves.target_at, self.paths) if bone}

    @property
    def clip_curves(self) -> list[FCurve]:
        """The F-curves that play on the action's own frames: `curves`, and those that its partners have for it."""
        return self.curves + self.partner_curves

    @property
    def partner_curves(self) -> list[FCurve]:
        """The F-curves that the partners have for this action."""
        own_partners = [partner for partner in self.partners if partner.is_for_this_clip]
        return [curve for partner in own_partners for curve in partner.action_curves]

    @property
    def frame_range(self) -> tuple[float, float]:
        """The action's manual frame range, or else the frames of the first and the last key of what plays in it."""
        action = self.action
        if action.use_frame_range:
            return action.frame_start, max(action.frame_start, action.frame_end)
        first, last = action.curve_frame_range[:]
        # That is much quicker, but it covers every slot, and some versions lengthen a single frame to two.
        if last - first > 1 and not self.partners and len(getattr(action, "slots", [None])) == 1:
            return first, last
        curves = compat.curves_of(action, self.slot)
        ranges = []
        for partner in self.partners:
            if partner.is_for_this_clip:
                curves += compat.curves_of(partner.action, partner.slot)
                ranges += [(strip.frame_start, strip.frame_end) for strip in partner.strips]
        for curve in curves:
            if len(curve.keyframe_points) or len(curve.sampled_points):
                first, last = curve.range()[:]
                ranges.append((first, last))
        if not ranges:
            return 1.0, 1.0
        return min(frames[0] for frames in ranges), max(frames[1] for frames in ranges)

    @property
    def loop_range(self) -> tuple[float, float]:
        """The frames that the action needs as a loop. Cycles modifiers can make them differ from `frame_range`."""
        if self.action.use_frame_range:
            return self.frame_range
        return cycles.loop_range(self.clip_curves, *self.frame_range)


def actions_of(armature: Object) -> list[RigAction]:
    """Return every action that could animate the armature, sorted by name.

    An action is the armature's own if the armature uses it or the user has shared it. It also is if it keys one of the
    bones or has a slot named after the armature, unless it is known to be another's. Every other action in the list
    has a `why_skipped`.
    """
    used_slots: dict[Action, compat.Slot] = {}
    for action, slot in fcurves.used_actions(armature):
        used_slots.setdefault(action, slot)
    owners = ownership.Owners(armature)
    shared = ownership.shared_actions(armature)

    found = []
    for action in sorted(bpy.data.actions, key=lambda action: action.name):
        for candidate in _best_slots_first(action, armature, used_slots, owners):
            if candidate.curves or action.use_frame_range:
                if action in shared:
                    candidate = replace(candidate, why_skipped=None, shared_name=shared[action])
                found.append(candidate)
                break
    return with_partners(found, fcurves.dependencies(armature))


def with_partners(actions: Sequence[RigAction], dependencies: Sequence[ID]) -> list[RigAction]:
    """Return the actions with their partners among `dependencies`, which starts with the armature itself."""
    blocks = [*dependencies, *_colliders(dependencies)]
    own = [(action.action, action.slot) for action in actions if not action.why_skipped]
    own_partners = iter(partners_by_clip(own, blocks))
    found = []
    for action in actions:
        if action.why_skipped:
            # It may be what a rig that this one follows plays, which must go on playing in the armature's own clips.
            partners = partners_by_clip([(action.action, action.slot)], blocks)[0]
        else:
            partners = next(own_partners)
        found.append(replace(action, partners=partners) if partners or action.partners else action)
    return found


def _colliders(dependencies: Sequence[ID]) -> list[ID]:
    """Return the further data-blocks that can push a simulation among `dependencies`, with all that moves them."""
    if not is_simulated(dependencies):
        return []
    found: dict[ID, None] = {}
    for obj in bpy.data.objects:
        is_force = obj.field is not None and obj.field.type != "NONE"
        if obj.rigid_body or is_force or any(modifier.type == "COLLISION" for modifier in obj.modifiers):
            found |= dict.fromkeys(fcurves.dependencies(obj))
    return [block for block in found if block not in dependencies]


def _best_slots_first(
    action: Action, armature: Object, used_slots: dict[Action, compat.Slot], owners: ownership.Owners
) -> Iterator[RigAction]:
    """Yield those of the action's slots that could be meant for the armature, the most likely first."""
    slots = [RigAction(action, slot) for slot in compat.object_slots(action)]
    # What the armature uses is its own, even if another object uses it too.
    used = [candidate for candidate in slots if action in used_slots and candidate.slot == used_slots[action]]
    yield from used

    def judged(candidate: RigAction) -> RigAction:
        why_skipped = owners.why_not_own(action, candidate.slot, candidate.keyed_bones)
        return replace(candidate, why_skipped=why_skipped) if why_skipped else candidate

    bones = data_of(armature).bones
    named = [candidate for candidate in slots if compat.slot_is_for(candidate.slot, armature)]
    keying_a_bone = [candidate for candidate in slots if any(name in bones for name in candidate.keyed_bones)]
    if used or named or keying_a_bone:
        likely = [*named, *(candidate for candidate in keying_a_bone if candidate not in named)]
        yield from sorted(map(judged, likely), key=lambda candidate: candidate.why_skipped is not None)
        return

    # An unused action that moves a whole object could be for any object, so the user has to ask for it.
    for candidate in slots:
        if not candidate.paths.isdisjoint(fcurves.REST_VALUES) and not judged(candidate).why_skipped:
            yield replace(candidate, why_skipped=_unused_object_action(action))


def _unused_object_action(action: Action) -> Finding:
    template = 'The action "{action}" is not exported, because it moves an object but no bone, and no object uses it.'
    return codes.ACTION_SKIPPED(template, args={"action": action.name}, clip=action.name)


def own_actions(armature: Object) -> list[RigAction]:
    """Return those of `actions_of` that are the armature's own."""
    return [action for action in actions_of(armature) if not action.why_skipped]


class ListedActions(NamedTuple):
    """The `session_uid` of each action that the Clips panel lists."""

    own: frozenset[int]
    """The armature's own actions, which include the shared ones."""
    others: frozenset[int]
    """The actions that the user has shared with the armature, or could share."""


def listed_actions(armature: Object) -> ListedActions:
    """Return what `actions_of` finds, fast enough to call on every redraw.

    The result is cached until an action's name or number of users changes, or an armature's name, bones or active
    action, or the number of curves in this armature's active action.
    """
    active = armature.animation_data.action if armature.animation_data else None
    curve_count = len(compat.all_curves_of(active)) if active else 0
    actions = tuple((action.session_uid, action.name, action.users) for action in bpy.data.actions)
    rigs = [armature]
    if len(bpy.data.armatures) > 1 or data_of(armature).users > 1:
        rigs = [obj for obj in bpy.data.objects if obj.type == "ARMATURE"]
    shared = frozenset(action.session_uid for action in ownership.shared_actions(armature))
    return _cached_listed_actions(armature.session_uid, shared, (curve_count, actions, tuple(map(_outline, rigs))))


def _outline(armature: Object) -> object:
    active = armature.animation_data.action if armature.animation_data else None
    return armature.name, armature.users, tuple(data_of(armature).bones.keys()), active and active.session_uid


@lru_cache(maxsize=4)
def _cached_listed_actions(armature_uid: int, shared: frozenset[int], _cache_key: object) -> ListedActions:
    armature = next(obj for obj in bpy.data.objects if obj.session_uid == armature_uid)
    actions = actions_of(armature)
    return ListedActions(
        own=frozenset(found.action.session_uid for found in actions if not found.why_skipped),
        others=shared.union(found.action.session_uid for found in actions if found.why_skipped),
    )
