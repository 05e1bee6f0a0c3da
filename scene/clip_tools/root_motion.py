"""Takes the travel out of a clip, or hands it to the root bone."""

import numpy as np
from bpy.types import Object

from ...core.clip_edit.travel import sway_of
from ...core.linalg.arrays import Floats, floats, lengths
from ...core.linalg.transform_stack import NO_PARENT
from ...core.model.model import Model
from ...core.motion.skeleton import with_ancestors
from ...core.report import codes
from ...core.report.findings import BlockrigError
from ...core.retarget.body import Body
from .. import compat, temporary
from ..build.keyframes import write_keys
from ..build.sampled_keys import location_keys
from ..read import fcurves
from ..read.actions import RigAction
from .curves import Sampled, opened, sampled, transform_keys, values_at

_WIDEST_SWAY = 0.03
"""As a share of the model's size."""
_LEAST_TRAVEL = 1 / 16
_LEAST_TRAVEL_TO_TRIM = 0.5
"""In blocks. Less than this is a shift of weight, which a trimmed clip may start with."""
_ALONG_THE_FLOOR = floats([1, 1, 0])


def move_travel(armature: Object, action: RigAction, to_root: bool) -> float:
    """Take a clip's travel off the body, and with `to_root`, key it on the top bone. Return how many blocks it was."""
    with opened(armature) as (rig, model):
        body, motion = Body(model), sampled(rig, action)
    keyed = _with_location_keys(action)
    trunk = trunk_of(model, body)
    hips = next((bone for bone in reversed(trunk) if body.names[bone] in keyed), trunk[-1 if to_root else 0])
    path = _displacement(body, motion, hips)
    travel = path - sway_of(path, (motion.frames - motion.frames[0]) / motion.clip.fps, _WIDEST_SWAY * body.size)
    distance = float(lengths(travel - travel[0]).max())
    if distance < _LEAST_TRAVEL:
        template = 'The clip "{clip}" does not travel, so it has no root motion.'
        raise BlockrigError(codes.TOOL_REFUSED(template, args={"clip": action.action.name}, remedy="Choose another."))
    if to_root and len(trunk) == 1 and None not in keyed:
        template = 'The bone "{bone}" travels, and there is no bone above it to take the travel.'
        remedy = "In Edit mode, add a bone on the floor, and make it the parent of that one."
        raise BlockrigError(codes.TOOL_REFUSED(template, args={"bone": body.names[hips]}, remedy=remedy))

    # Each of these says how far a bone is to be moved back, in the model's space.
    kept = travel if to_root else np.zeros_like(travel)
    above = trunk[: max(trunk.index(hips), to_root)]
    shifts = {NO_PARENT: motion.poses[:, -1, :3, 3] * _ALONG_THE_FLOOR * (None in keyed)}
    shifts |= {bone: _displacement(body, motion, bone) - kept for bone in above}
    scale = float(np.cbrt(abs(armature.matrix_world.determinant())))
    keys = {}
    for index, bone in enumerate(model.bones):
        if index not in shifts:
            shifts[index] = travel - kept if bone.name in keyed or index == hips else shifts[bone.parent]
        change = shifts[bone.parent] - shifts[index]
        if lengths(change).max() > 1e-5:
            keys[bone.name] = location_keys(motion.frames, _moved(motion, model, index, change / scale), 1 / scale)
    _stop_object(armature, action, motion)
    write_keys(action, keys)
    return distance


def take_out_travel_before(armature: Object, action: RigAction, frame: float) -> None:
    """Move a clip along the floor, so that on `frame` the body is where it was at the start. Its keys stay."""
    keyed = _with_location_keys(action)
    if not keyed:
        return
    with opened(armature) as (rig, model):
        body, motion = Body(model), sampled(rig, action)
    index = int(np.abs(motion.frames - frame).argmin())
    trunk = trunk_of(model, body)
    paths = {bone: _displacement(body, motion, bone) for bone in trunk}
    paths[NO_PARENT] = motion.poses[:, -1, :3, 3] * _ALONG_THE_FLOOR
    shifts = {bone: path[index] - path[0] for bone, path in paths.items()}
    hips = next((bone for bone in reversed(trunk) if body.names[bone] in keyed), NO_PARENT)
    if lengths(shifts[hips]) < _LEAST_TRAVEL_TO_TRIM:
        return
    changes: dict[str | None, Floats] = {None: -shifts[NO_PARENT]}
    scale = float(np.cbrt(abs(armature.matrix_world.determinant())))
    for number, bone in enumerate(model.bones):
        if bone.name not in keyed:
            shifts[number] = shifts[bone.parent]
        elif number not in trunk:
            shifts[number] = shifts[hips]
        axes = motion.poses[index, bone.parent, :3, :3] @ bone.rest_matrix[:3, :3]
        changes[bone.name] = np.linalg.pinv(axes) @ (shifts[bone.parent] - shifts[number]) / scale
    for curve in action.curves:
        owner, name = fcurves.target_of(curve)
        if name == "location" and owner in changes:
            transform_keys(curve, np.eye(2), floats([0, changes[owner][curve.array_index]]))


def _with_location_keys(action: RigAction) -> set[str | None]:
    """Return the bones whose location a clip keys. None stands for the armature's object."""
    return {bone for bone, name in map(fcurves.target_of, action.curves) if name == "location"}


def _displacement(body: Body, motion: Sampled, bone: int) -> Floats:
    return np.asarray((body.heads_in(motion.poses, bone) - body.heads[bone]) * _ALONG_THE_FLOOR)


def trunk_of(model: Model, body: Body) -> list[int]:
    """Return the bones, from the top down, that carry most of the body."""
    counts = dict.fromkeys(range(NO_PARENT, len(model.bones)), 0)
    for index in reversed(range(len(model.bones))):
        counts[index] += index in body.members
        counts[model.bones[index].parent] += counts[index]
    deepest = max(
        range(len(model.bones)), key=lambda index: (counts[index] > 0.75 * len(body.members), -counts[index], index)
    )
    if counts[deepest] <= 0.75 * len(body.members):
        deepest = max(range(len(model.bones)), key=counts.__getitem__)
    return sorted(with_ancestors(model, [deepest]) - {NO_PARENT})


def _moved(motion: Sampled, model: Model, index: int, change: Floats) -> Floats:
    """Return a bone's locations with `change` added in the model's space."""
    bone = model.bones[index]
    axes = motion.poses[:, bone.parent, :3, :3] @ bone.rest_matrix[:3, :3]
    own = values_at(motion.action.curves, bone.name, "location", motion.frames)
    return np.asarray(own + (np.linalg.pinv(axes) @ change[..., None])[..., 0])


def _stop_object(armature: Object, action: RigAction, motion: Sampled) -> None:
    """Remove the keys that move the armature's object along the floor, and put it where it rests."""
    curves = [each for each in action.curves if each.data_path == "location" and each.array_index < 2]
    for curve in curves:
        axis = curve.array_index
        armature.location[axis] = curve.evaluate(motion.frames[0]) - motion.poses[0, -1, axis, 3]
        compat.fcurve_container(action.action, action.slot).fcurves.remove(curve)
    temporary.update_view_layer()
