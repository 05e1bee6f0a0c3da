"""Find Loop: trims a clip to the stretch that repeats best, and closes the gap that is left."""

import math
from typing import Any

import numpy as np
from bpy.types import FCurve, Object

from ...core.clip_edit.best_loop import best_loop
from ...core.linalg.arrays import floats
from ...core.report import codes
from ...core.report.findings import BlockrigError, Finding
from ...core.retarget.body import Body
from .. import settings
from ..read.actions import RigAction
from . import timing
from .curves import all_curves, cut_to, opened, property_of, sampled, transform_keys
from .root_motion import trunk_of


def make_loop(armature: Object, action: RigAction) -> tuple[tuple[float, float], list[Finding]]:
    """Make a clip its best loop, and return the frames that this had, with what else has gone."""
    with opened(armature) as (rig, model):
        body, motion = Body(model), sampled(rig, action)
    # A root that stays behind is no part of the pose.
    above = trunk_of(model, body)[:-1]
    bones = [bone for bone in body.members if bone not in above]
    places = [where(motion.poses, bone) for bone in bones for where in (body.heads_in, body.tips_in)]
    points = np.stack(places, axis=1)
    frames = best_loop(points - points.mean(axis=1, keepdims=True) * (1, 1, 0), motion.clip.fps)
    if frames is None:
        template = 'The clip "{clip}" is too short or too still to have a loop in it.'
        remedy = "To repeat it as it is, set its Loop to Loop."
        raise BlockrigError(codes.TOOL_REFUSED(template, args={"clip": action.action.name}, remedy=remedy))
    start, end = motion.frames[list(frames)].tolist()
    findings = timing.trim(armature, action, start, end)
    by_property: dict[tuple[object, str], list[FCurve]] = {}
    for curve in all_curves(action):
        by_property.setdefault((curve.id_data, curve.data_path), []).append(curve)
    for curves in by_property.values():
        _close(curves, action.action.frame_start, action.action.frame_end)
    settings.of_action(action.action).loop, action.action.use_cyclic = "LOOP", True
    return (start, end), findings


def _close(curves: list[Any], first: float, last: float) -> None:
    """Spread the difference between the ends of one property over the whole clip. That takes out any travel too."""
    starts, ends = (floats([curve.evaluate(frame) for curve in curves]) for frame in (first, last))
    name, wanted = property_of(curves[0])[1], starts
    # After a whole turn, other numbers mean the same rotation.
    if name == "rotation_quaternion" and starts @ ends < 0:
        wanted = -starts
    elif name == "rotation_euler":
        wanted = starts + np.round((ends - starts) / math.tau) * math.tau
    for curve, start, end, gap in zip(curves, starts, ends, wanted - ends, strict=True):
        if len(curve.keyframe_points) < 2:
            continue
        for key in (
            curve.keyframe_points if any(each.interpolation == "BEZIER" for each in curve.keyframe_points) else ()
        ):
            key.handle_left_type = key.handle_right_type = "FREE"
        for frame, value in ((first, start), (last, end)):
            before = [key for key in curve.keyframe_points if key.co.x <= frame + 1e-3] or curve.keyframe_points[:1]
            if abs(before[-1].co.x - frame) > 1e-3:
                interpolation = before[-1].interpolation
                curve.keyframe_points.insert(frame, value).interpolation = interpolation
        cut_to(curve, first, last)
        slope = gap / (last - first)
        transform_keys(curve, floats([[1, 0], [slope, 1]]), floats([0, -slope * first]))
