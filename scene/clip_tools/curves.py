"""Reads and changes the F-curves of a clip, and samples its poses."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object

from ...core.linalg.arrays import Floats, floats
from ...core.model.clip import Clip
from ...core.model.model import Model
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from .. import compat
from ..read import fcurves
from ..read.actions import RigAction, own_actions
from ..read.clips import action_entry
from ..rig import MeshDetail, Rig, open_rig

UNSWAYED = "unswayed_"
"""Add Sway keeps a bone's own keys in muted curves, under the name of their property with this in front."""
_POINTS = ("co", "handle_left", "handle_right")


@dataclass(frozen=True, eq=False)
class Sampled:
    """A clip with its pose on about every frame. The frames are evenly spaced, and have both of its ends."""

    action: RigAction
    clip: Clip[None]
    frames: Floats
    poses: Floats
    """As `Rig.poses_at` gives them."""


@contextmanager
def opened(armature: Object) -> Iterator[tuple[Rig, Model]]:
    """Yield a rig whose clips can be sampled, with its model."""
    with open_rig(armature) as rig:
        yield rig, rig.read_model(MeshDetail.SHAPE_ONLY, Report())


def sampled(rig: Rig, action: RigAction) -> Sampled:
    """Return the poses of one clip."""
    entry = action_entry(action)
    clip = rig.read_clip(entry, None)
    frames = np.linspace(clip.first_frame, clip.last_frame, round(clip.last_frame - clip.first_frame) + 1)
    return Sampled(action, clip, frames, rig.poses_at(entry, clip, frames))


def editable(armature: Object, action: Action | None) -> RigAction:
    """Return one of the model's clips. Raise `BlockrigError` if it is none, or is linked from another file."""
    found = next((each for each in own_actions(armature) if each.action == action), None)
    if found is None:
        remedy = "Highlight a clip in the Clips panel."
        raise BlockrigError(codes.UNKNOWN_ACTION("The model has no such clip.", remedy=remedy))
    if found.action.library:
        template = 'The clip "{clip}" is linked from another file, so its keys cannot be changed.'
        raise BlockrigError(codes.OUT_OF_REACH(template, args={"clip": found.action.name}, remedy="Make it local."))
    return found


def all_curves(action: RigAction) -> list[FCurve]:
    """Return a clip's curves, muted ones too, with those that IK targets and other partners have for it."""
    curves = compat.curves_of(action.action, action.slot)
    for partner in (each for each in action.partners if each.is_for_this_clip):
        curves += compat.curves_of(partner.action, partner.slot)
    return curves


def property_of(curve: FCurve) -> tuple[str | None, str]:
    """Return the bone and the property of a curve. A curve that Add Sway has put aside has its original property."""
    bone, name = fcurves.target_of(curve)
    return bone, name.strip('["]').removeprefix(UNSWAYED) if UNSWAYED in name else name


def path_of(bone: str, name: str) -> str:
    """Return the data path of a bone's property, or of a custom property if `name` is in brackets."""
    return f'pose.bones["{bpy.utils.escape_identifier(bone)}"]{"" if name.startswith("[") else "."}{name}'


def values_at(curves: Iterable[FCurve], bone: str, name: str, frames: Floats) -> Floats:
    """Return a transform property of a bone on some frames. What has no curve is at rest."""
    values = np.tile(floats(fcurves.REST_VALUES[name]), (len(frames), 1))
    for curve in curves:
        if property_of(curve) == (bone, name) and curve.array_index < values.shape[1]:
            values[:, curve.array_index] = [curve.evaluate(frame) for frame in frames.tolist()]
    return values


def transform_keys(curve: Any, matrix: Floats, shift: Floats) -> None:
    """Replace each (frame, value) of a curve's keys and handles with `matrix @ point + shift`."""
    if curve.sampled_points:
        curve.convert_to_keyframes(*(round(frame) for frame in curve.range()))
    for name in _POINTS:
        points = np.empty(2 * len(curve.keyframe_points), np.float32)
        curve.keyframe_points.foreach_get(name, points)
        curve.keyframe_points.foreach_set(name, (points.reshape(-1, 2) @ matrix.T + shift).astype(np.float32).ravel())
    curve.id_data.update_tag()


def cut_to(curve: Any, first: float, last: float) -> None:
    """Remove the keys that do not shape the curve between two frames."""
    frames, keys = fcurves.key_frames(curve), curve.keyframe_points
    if curve.modifiers or len(keys) < 2:
        return
    start = max(int(np.searchsorted(frames, first, side="right")) - 1, 0)
    end = min(int(np.searchsorted(frames, last)), len(keys) - 1)
    for index in {start, end}:
        # An automatic handle would turn once its neighbour is gone.
        keys[index].handle_left_type = keys[index].handle_right_type = "FREE"
    for index in reversed([*range(start), *range(end + 1, len(keys))]):
        keys.remove(keys[index], fast=True)
    curve.id_data.update_tag()
