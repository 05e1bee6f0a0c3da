"""Add Sway: bakes follow-through into a tail, ears or a cape, in every clip."""

from collections.abc import Collection
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.clip_edit.follow_through import Spring, lag_of
from ...core.linalg import rotations
from ...core.linalg.arrays import Floats, affine, lengths, normalized
from ...core.model.bone_names import words_of
from ...core.model.clip import Loop
from ...core.motion.blender_keys import BoneKeys
from ...core.report import codes
from ...core.report.findings import BlockrigError
from ...core.retarget.body import Body, carried
from ...core.retarget.turning import swing
from .. import compat
from ..armatures import data_of, pose_bones
from ..build.keyframes import set_frame_range, write_keys
from ..build.sampled_keys import rotation_keys
from ..read import fcurves
from ..read.actions import RigAction, own_actions
from .curves import UNSWAYED, Sampled, opened, path_of, property_of, sampled

_SWAYING_WORDS = {"tail", "ear", "cape", "cloak", "hair", "ponytail", "braid", "scarf", "antenna", "tentacle"}
_DEGREES = 0.3


def bones_to_sway(armature: Object) -> list[str]:
    """Return the selected bones and those below them. If none or all are selected, go by their names."""
    bones = data_of(armature).bones
    chosen = compat.selected_deform_bones(armature)
    if len(chosen) in (0, sum(bone.use_deform for bone in bones)):
        chosen = [bone.name for bone in bones if bone.use_deform and _SWAYING_WORDS.intersection(words_of(bone.name))]
    if not chosen and bones.active and bones.active.parent:
        chosen = [bones.active.name]
    if not chosen:
        template = '"{armature}" has no selected bone, and none that is named like a tail, an ear or a cape.'
        remedy = "In Pose mode, select the first bone of each part that is to sway."
        raise BlockrigError(codes.TOOL_REFUSED(template, args={"armature": armature.name}, remedy=remedy))
    return [bone.name for bone in bones if any(each.name in chosen for each in (bone, *bone.parent_recursive))]


def add_sway(armature: Object, names: Collection[str], spring: Spring) -> int:
    """Key these bones in each of the model's clips, in place of any earlier sway. Return how many clips that is."""
    remove_sway(armature, names)
    modes: dict[str, str] = {bone.name: bone.rotation_mode for bone in pose_bones(armature)}
    with opened(armature) as (rig, model):
        body = Body(model)
        bones = [index for index, name in enumerate(body.names) if name in names]
        made = [
            (action, _swayed(body, sampled(rig, action), bones, modes, spring)) for action in _local_actions(armature)
        ]
    for action, keys in made:
        if not action.action.use_frame_range and action.loop_range != action.frame_range:
            # The new keys would make the clip another length.
            set_frame_range(action.action, *action.loop_range)
        for bone in keys:
            _put_aside(action, bone, fcurves.rotation_property(modes[bone]))
        write_keys(action, keys)
    return len(made)


def remove_sway(armature: Object, names: Collection[str] | None = None) -> int:
    """Give these bones, or all, their own keys back. Return how many clips had sway."""
    count = 0
    for action in _local_actions(armature):
        holder = compat.fcurve_container(action.action, action.slot)
        aside = []
        for curve in holder.fcurves:
            bone, name = property_of(curve)
            if bone and UNSWAYED in curve.data_path and (names is None or bone in names):
                aside.append((curve, path_of(bone, name)))
        paths = {path for _, path in aside}
        for curve in [each for each in holder.fcurves if each.data_path in paths]:
            holder.fcurves.remove(curve)
        for curve, path in aside:
            curve.data_path, curve.mute, curve.hide = path, False, False
            if not curve.keyframe_points:
                holder.fcurves.remove(curve)
        action.action.update_tag()
        count += bool(aside)
    return count


def _local_actions(armature: Object) -> list[RigAction]:
    return [each for each in own_actions(armature) if not each.action.library]


def _put_aside(action: RigAction, bone: str, name: str) -> None:
    """Mute a bone's own rotation keys under another name. An empty curve stands for no keys."""
    holder, path = compat.fcurve_container(action.action, action.slot), path_of(bone, f'["{UNSWAYED}{name}"]')
    curves: list[Any] = [each for each in holder.fcurves if each.data_path == path_of(bone, name)]
    for curve in curves or [holder.fcurves.new(path)]:
        curve.data_path, curve.mute, curve.hide = path, True, True


def _swayed(
    body: Body, motion: Sampled, bones: list[int], modes: dict[str, str], spring: Spring
) -> dict[str, BoneKeys]:
    """Return the rotation keys of the bones, of which each trails behind its swaying parent."""
    poses: Floats = motion.poses.copy()
    clip, keys = motion.clip, {}
    fps = (len(motion.frames) - 1) / (clip.length or 1)
    for index in bones:
        bone, tip = body.model.bones[index], _tip_of(body, index)
        if (length := float(lengths(tip - bone.head))) < 1e-6:
            continue
        heads, tips = body.heads_in(poses, index), carried(poses[:, index], tip)
        lag = lag_of(tips, fps, clip.loop is Loop.LOOP, length, spring)
        turns = swing(normalized(tips - heads), normalized(tips + lag - heads))
        change = affine(turns, heads - (turns @ heads[..., None])[..., 0])
        below = body.below(index)
        poses[:, below] = change[:, None] @ poses[:, below]
        own, above = (rotations.nearest_rotation(poses[:, each, :3, :3]) for each in (index, bone.parent))
        axes = bone.rest_matrix[:3, :3]
        keys[bone.name] = rotation_keys(
            motion.frames, axes.T @ above.swapaxes(1, 2) @ own @ axes, modes[bone.name], _DEGREES
        )
    return keys


def _tip_of(body: Body, bone: int) -> Floats:
    children = body.children.get(bone, [])
    is_chain = len(children) == 1 and lengths(body.heads[children[0]] - body.heads[bone]) > 1e-3
    return np.asarray(body.heads[children[0]] if is_chain else body.tips[bone])
