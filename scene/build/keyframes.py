"""Makes the action of a clip, and writes keyframes into it."""

from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.motion.blender_keys import BoneKeys, Keyframes
from .. import compat
from ..read.actions import RigAction
from ..read.fcurves import IMPORTED_TRACK


def new_clip_action(name: str, armature: Object, first_frame: float, last_frame: float) -> RigAction:
    """Return a new action for `armature`, with a manual frame range and no keys."""
    action, slot = compat.new_action(name, armature)
    set_frame_range(action, first_frame, last_frame)
    return RigAction(action, slot)


def stash(armature: Object, action: RigAction) -> None:
    """Put an action on a muted NLA track. Blender renames a bone only in the actions that its armature holds."""
    animation: Any = armature.animation_data_create()
    track = animation.nla_tracks.new()
    track.name = IMPORTED_TRACK
    track.mute = True
    strip = track.strips.new(action.action.name, 0, action.action)
    if compat.HAS_SLOTS:
        strip.action_slot = action.slot


def set_frame_range(action: Action, first_frame: float, last_frame: float) -> None:
    """Switch on the action's Manual Frame Range, and set it to these frames."""
    action.use_frame_range = True
    # Blender clamps each end of the range against the other, so the end is set both before and after the start.
    action.frame_end = last_frame
    action.frame_start = first_frame
    action.frame_end = last_frame


def write_keys(target: RigAction, keys_by_bone: Mapping[str, BoneKeys]) -> None:
    """Write F-curves for these properties of pose bones into the action, replacing any that they already have."""
    holder = compat.fcurve_container(target.action, target.slot)
    old_curves = {(curve.data_path, curve.array_index): curve for curve in holder.fcurves}
    groups = {group.name: group for group in holder.groups}
    for bone, keys in keys_by_bone.items():
        for property_name, keyframes in keys.items():
            path = f'pose.bones["{bpy.utils.escape_identifier(bone)}"].{property_name}'
            for component in range(keyframes.values.shape[1]):
                if old_curve := old_curves.get((path, component)):
                    holder.fcurves.remove(old_curve)
                    # Blender may have removed the group along with its last curve.
                    groups[bone] = holder.groups.get(bone)
                curve = holder.fcurves.new(path, index=component)
                if not groups.get(bone):
                    groups[bone] = holder.groups.new(bone)
                curve.group = groups[bone]
                _fill_curve(curve, keyframes, component)
    target.action.update_tag()


def _fill_curve(curve: Any, keyframes: Keyframes, component: int) -> None:
    """Write one component of `keyframes` into an empty F-curve."""
    points = curve.keyframe_points
    frames = keyframes.frames
    points.add(len(frames))
    points.foreach_set("co", np.column_stack([frames, keyframes.values[:, component]]).ravel().tolist())
    # `foreach_set` takes the values of an enum as numbers.
    enum_items = bpy.types.Keyframe.bl_rna.properties["interpolation"].enum_items  # type: ignore[attr-defined]
    points.foreach_set("interpolation", [enum_items[name].value for name in keyframes.interpolations])
    for key, easing in keyframes.easings.items():
        points[key].easing = easing
    if keyframes.handles is not None:
        gaps = np.diff(frames, prepend=frames[0] - 1, append=frames[-1] + 1)
        shares = 1 / 3 if keyframes.reaches is None else keyframes.reaches[..., component]
        reaches = np.column_stack([gaps[:-1], gaps[1:]]) * shares
        for key, point in enumerate(points):
            point.handle_left_type = point.handle_right_type = "FREE"
            point.handle_left = frames[key] - reaches[key, 0], keyframes.handles[key, 0, component]
            point.handle_right = frames[key] + reaches[key, 1], keyframes.handles[key, 1, component]
    # `curve.update()` would also merge keys that are close together, such as the two keys of a step.
    points.handles_recalc()
