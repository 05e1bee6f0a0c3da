"""Writes keyframes into an action."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.motion.blender_keys import BoneKeys, Keyframes
from .. import compat
from ..read.actions import RigAction


def new_clip_action(name: str, armature: Object, first_frame: float, last_frame: float) -> RigAction:
    action, slot = compat.new_action(name, armature)
    set_range(action, first_frame, last_frame)
    return RigAction(action, slot)


def set_range(action: Action, first_frame: float, last_frame: float) -> None:
    action.use_frame_range = True
    # The setters clamp each end to the other, so the end goes first.
    action.frame_end, action.frame_start = last_frame, first_frame
    action.frame_end = last_frame


def write_keys(target: RigAction, keys_by_bone: dict[str, BoneKeys]) -> None:
    """Replaces the curves of these properties."""
    holder = compat.curve_holder(target.action, target.slot)
    existing = {(curve.data_path, curve.array_index): curve for curve in holder.fcurves}
    groups = {group.name: group for group in holder.groups}
    for bone, keys in keys_by_bone.items():
        for name, keyframes in keys.items():
            path = f'pose.bones["{bpy.utils.escape_identifier(bone)}"].{name}'
            for index in range(keyframes.values.shape[1]):
                if old := existing.get((path, index)):
                    # Blender may take the group along with its last curve.
                    holder.fcurves.remove(old)
                    groups[bone] = holder.groups.get(bone)
                curve = holder.fcurves.new(path, index=index)
                curve.group = groups[bone] = groups.get(bone) or holder.groups.new(bone)
                _fill(curve, keyframes, index)
    target.action.update_tag()


def _fill(curve: Any, keyframes: Keyframes, index: int) -> None:
    points, frames = curve.keyframe_points, keyframes.frames
    points.add(len(frames))
    points.foreach_set("co", np.column_stack([frames, keyframes.values[:, index]]).ravel().tolist())
    numbers = bpy.types.Keyframe.bl_rna.properties["interpolation"].enum_items  # type: ignore[attr-defined]
    points.foreach_set("interpolation", [numbers[name].value for name in keyframes.interpolations])
    for key, easing in keyframes.easings.items():
        points[key].easing = easing
    if keyframes.handles is not None:
        thirds = np.diff(frames, prepend=frames[0] - 1, append=frames[-1] + 1) / 3
        for key, point in enumerate(points):
            point.handle_left_type = point.handle_right_type = "FREE"
            point.handle_left = frames[key] - thirds[key], keyframes.handles[key, 0, index]
            point.handle_right = frames[key] + thirds[key + 1], keyframes.handles[key, 1, index]
    # Not `curve.update()`, which would merge keys that are close together.
    points.handles_recalc()
