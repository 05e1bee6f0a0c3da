"""Finds keys that look like a part of a clip, but that do not play in it."""

from collections.abc import Iterator, Sequence

import bpy
from bpy.types import ID, Object

from ...core.report import codes
from ...core.report.findings import Finding
from .. import compat
from ..read import fcurves
from ..read.actions import RigAction


def slot_findings(armature: Object, action: RigAction) -> Iterator[Finding]:
    """Yield a finding for each slot of the action that has keys, but that neither the armature nor a partner plays."""
    if not compat.HAS_SLOTS:
        return
    clip = action.action.name
    played = [action.slot, *(partner.slot for partner in action.partners if partner.action == action.action)]
    for slot in action.action.slots:
        if slot in played or not fcurves.evaluated_curves(compat.curves_of(action.action, slot)):
            continue
        user = _user_of(action, slot, armature)
        args = {"clip": clip, "slot": slot.name_display, "armature": armature.name}
        if user and user.type == "CAMERA":
            # A camera is no part of the model, and a clip that has one for its first-person view plays its slot.
            continue
        if user and user.type == "ARMATURE":
            template = 'The slot "{slot}" of the action "{clip}" is for another model, and is not a part of this clip.'
            yield codes.ACTION_SKIPPED(template, args=args, remedy="To get it, export that model.", clip=clip)
        else:
            template = (
                'The action "{clip}" has keys in the slot "{slot}", which "{armature}" does not play. A clip is one '
                "slot, so the game will not show them."
            )
            yield codes.SLOT_LEFT_OUT(template, args=args, clip=clip)


def _user_of(action: RigAction, slot: compat.Slot, armature: Object) -> Object | None:
    """Return the object other than the armature that plays this slot of the action, or that it is named after."""
    if slot not in compat.object_slots(action.action):
        return None
    others = [obj for obj in bpy.data.objects if obj != armature]
    users = [obj for obj in others if (action.action, slot) in fcurves.used_actions(obj)]
    return next(iter(users or [obj for obj in others if compat.slot_is_for(slot, obj)]), None)


def stash_findings(action: RigAction, playing_along: Sequence[ID]) -> Iterator[Finding]:
    """Yield a warning for each data-block that has several actions, none of which is known to be for a clip.

    `playing_along` has the armature, and then those of its dependencies that are no partners.
    """
    clip = action.action.name
    for block in playing_along[1:]:
        animation = fcurves.animation_of(block)
        if animation is None:
            continue
        playing = {animation.action, *(strip.action for strip in fcurves.strips_of(animation, unmuted=True))}
        stashed = {strip.action for strip in fcurves.strips_of(animation)} - playing
        if stashed:
            template = (
                '"{object}" moves the bones and has stashed actions, but none is on a track that is named after a '
                'clip. So "{clip}" is exported with whichever of them is active.'
            )
            name = block.name if isinstance(block, Object) else None
            args = {"object": block.name, "clip": clip}
            yield codes.TRACK_NOT_PAIRED(template, args=args, object=name, clip=clip)
