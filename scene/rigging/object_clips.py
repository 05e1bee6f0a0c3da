"""Sorts the actions of several objects into clips, and finds the transform that each object rests in."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object

from ...core.linalg.arrays import Floats, floats
from ...core.report import codes
from ...core.report.findings import Finding
from .. import compat
from ..read import fcurves

Playing = dict[Object, tuple[Action, compat.Slot]]
"""What each object plays in one clip."""
_NAMELESS_TRACK = re.compile(r"NlaTrack|\[")
_USUAL_NAME = "animation"


def clips_of(objects: Sequence[Object]) -> dict[str, Playing]:
    """Return the clips by their names. The one that plays now comes last."""
    clips: dict[str, Playing] = {}
    playing_now = ""
    for obj in objects:
        seen: dict[tuple[Action, compat.Slot], str] = {}
        for name, action, slot in _actions_of(obj, objects):
            if (action, slot) not in seen and compat.curves_of(action, slot):
                while obj in clips.get(name, ()):
                    name += "_2"
                clips.setdefault(name, {})[obj] = action, slot
                seen[action, slot] = name
        if obj.animation_data and obj.animation_data.action:
            playing_now = seen.get((obj.animation_data.action, compat.slot_of(obj.animation_data)), playing_now)
    return dict(sorted(clips.items(), key=lambda clip: clip[0] == playing_now))


def curves_in(playing: Playing, obj: Object) -> list[FCurve]:
    """Return the curves that play on an object in a clip."""
    return fcurves.evaluated_curves(compat.curves_of(*playing[obj])) if obj in playing else []


def rest_values(obj: Object, clips: Sequence[Playing]) -> dict[str, Floats]:
    """Return each keyed transform property at rest: how it mostly starts, or no turn if it swings through that."""
    values = {}
    for name in ("location", fcurves.rotation_property(obj.rotation_mode), "scale"):
        by_clip = [[curve for curve in curves_in(playing, obj) if curve.data_path == name] for playing in clips]
        if not any(by_clip):
            continue
        starts, keyed = [], []
        for curves in filter(None, by_clip):
            frames = np.unique(np.concatenate([fcurves.key_frames(curve) for curve in curves]))
            rows = np.tile(floats(getattr(obj, name)), (len(frames), 1))
            for curve in (each for each in curves if each.array_index < rows.shape[1]):
                rows[:, curve.array_index] = [curve.evaluate(frame) for frame in frames.tolist()]
            starts.append(rows[0])
            keyed.append(rows)
        every, usual = np.concatenate(keyed), floats(fcurves.REST_VALUES[name])
        value = min(starts, key=lambda start: np.abs(floats(starts) - start).sum())
        turning = slice(1, None) if name == "rotation_quaternion" else slice(None)
        passes_rest = ((every.min(axis=0) <= usual + 1e-4) & (every.max(axis=0) >= usual - 1e-4))[turning].all()
        if name.startswith("rotation") and passes_rest:
            value = usual
        elif name == "scale" and np.abs(value).min() < 1e-3:
            value = np.where(np.abs(every).max(axis=0) > 1e-3, np.abs(every).max(axis=0), 1)
        values[name] = value
    return values


def strip_findings(objects: Sequence[Object]) -> Iterator[Finding]:
    """Yield a warning for each name of NLA tracks whose strips play their keys at other times than the clip will."""
    by_track: dict[str, list[Any]] = {}
    for obj in objects:
        for track in obj.animation_data.nla_tracks if obj.animation_data else ():
            by_track.setdefault(track.name, []).extend(list(fcurves.action_strips(track.strips, unmuted=False))[:1])
    for name, strips in by_track.items():
        is_shifted = len({round(strip.frame_start - strip.action_frame_start) for strip in strips}) > 1
        if is_shifted or any(strip.scale != 1 or strip.repeat != 1 or strip.use_reverse for strip in strips):
            yield codes.LEFT_AS_IT_WAS(
                'The strips on the NLA tracks "{track}" are moved, scaled, repeated or reversed. Their clip has the '
                "keys at the times of the actions themselves.",
                args={"track": name},
                remedy="To keep the strips' timing, undo this, and use Object > Animation > Bake Action first.",
            )


def _actions_of(obj: Object, objects: Sequence[Object]) -> Iterator[tuple[str, Action, compat.Slot]]:
    """Yield an object's actions, each with the name of its clip. An importer puts a clip on tracks of one name."""
    animation = obj.animation_data
    for track in animation.nla_tracks if animation else ():
        strips = list(fcurves.action_strips(track.strips, unmuted=False))
        for strip in strips:
            assert strip.action
            is_named = len(strips) == 1 and not _NAMELESS_TRACK.match(track.name)
            yield (
                track.name if is_named else _clip_name(strip.action, obj, objects),
                strip.action,
                compat.slot_of(strip),
            )
    if animation and animation.action:
        name = _clip_name(animation.action, obj, objects)
        is_its_own = name == animation.action.name and animation.action.users - animation.action.use_fake_user == 1
        # What plays at the same time belongs together, whatever each action is called.
        yield _name_of_playing(objects) if is_its_own else name, animation.action, compat.slot_of(animation)
    for action in bpy.data.actions:
        for slot in compat.object_slots(action):
            is_unused = action.users == action.use_fake_user and _clip_name(action, obj, [obj]) != action.name
            if compat.slot_is_for(slot, obj) or (is_unused and len(compat.object_slots(action)) == 1):
                yield _clip_name(action, obj, objects), action, slot


def _clip_name(action: Action, obj: Object, objects: Sequence[Object]) -> str:
    """Return "walk" for the action "leg_walk" of the object "leg"."""
    for owner in (obj, *objects):
        own = re.escape(owner.name)
        if match := re.fullmatch(rf"{own}(?:Action([.\d]*)|[_ |.-]+(\D.*))|(.+?)[_ |.-]+{own}", action.name):
            return match[2] or match[3] or _USUAL_NAME + match[1].replace(".", "_")
    return _USUAL_NAME if re.fullmatch(r".*Action[.\d]*", action.name) else action.name


def _name_of_playing(objects: Sequence[Object]) -> str:
    names = {obj.animation_data.action.name for obj in objects if obj.animation_data and obj.animation_data.action}
    return names.pop() if len(names) == 1 else _USUAL_NAME
