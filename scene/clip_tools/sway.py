"""Add Sway: bakes follow-through into a tail, ears or a cape, in every clip."""

from collections.abc import Collection

import numpy as np
from bpy.types import Object

from ...core.clip_edit.follow_through import Spring, lag_of
from ...core.linalg import rotations
from ...core.linalg.arrays import Floats, affine, lengths, normalized
from ...core.model.bone_names import words_of
from ...core.model.clip import Loop
from ...core.motion.blender_keys import BoneKeys
from ...core.report import codes
from ...core.report.findings import BlockrigError, Finding
from ...core.report.templates import listed
from ...core.retarget.body import Body, carried
from ...core.retarget.turning import swing
from .. import compat
from ..armatures import active_constraints, data_of, pose_bones
from ..build.keyframes import set_frame_range, write_keys
from ..build.sampled_keys import rotation_keys
from ..read import fcurves
from ..read.actions import RigAction, own_actions
from . import own_keys
from .curves import Sampled, opened, sampled

_SWAYING_WORDS = {"tail", "ear", "cape", "cloak", "hair", "ponytail", "braid", "scarf", "antenna", "tentacle"}
_DEGREES = 0.3


def bones_to_sway(armature: Object) -> list[str]:
    """Return the selected bones and those below them. If none is selected, or a top one, go by their names.

    A bone that a constraint holds would not follow its keys, so it is left out.
    """
    bones = pose_bones(armature)
    free = [bone for bone in bones if not active_constraints(bone)]
    chosen = compat.selected_bones(armature)
    # With a top bone, the whole model would sway.
    if not chosen or any(bone.children and not bone.parent for bone in chosen):
        named = [bone for bone in free if _SWAYING_WORDS.intersection(words_of(bone.name))]
        chosen = [bone for bone in named if bone.bone.use_deform] or named
    chosen = chosen or [bone for bone in bones if bone.bone == data_of(armature).bones.active and bone.parent]
    if not chosen:
        template = '"{armature}" has no selected bone, and none that is named like a tail, an ear or a cape.'
        remedy = "In Pose mode, select the first bone of each part that is to sway."
        raise BlockrigError(codes.TOOL_REFUSED(template, args={"armature": armature.name}, remedy=remedy))
    names = [bone.name for bone in free if any(each in chosen for each in (bone, *bone.parent_recursive))]
    if not names:
        template = "Constraints hold these bones, so they would not follow the keys of a sway: {bones}."
        args = {"bones": listed(bone.name for bone in chosen)}
        raise BlockrigError(codes.TOOL_REFUSED(template, args=args, remedy="Select the controls that move them."))
    return names


def add_sway(armature: Object, names: Collection[str], spring: Spring) -> tuple[int, list[Finding]]:
    """Key these bones in the model's clips, in place of any earlier sway. Return how many clips that is.

    A clip whose sway the user has edited is left alone, with a warning.
    """
    actions = _local_actions(armature)
    edited = [action for action in actions if own_keys.is_sway_edited(action)]
    actions = [action for action in actions if action not in edited]
    for action in actions:
        own_keys.put_back(action, names)
    modes: dict[str, str] = {bone.name: bone.rotation_mode for bone in pose_bones(armature)}
    with opened(armature) as (rig, model):
        body = Body(model)
        bones = [index for index, name in enumerate(body.names) if name in names]
        wanted = [action.action for action in actions]
        actions = [action for action in _local_actions(armature) if action.action in wanted]
        made = [(action, _swayed(body, sampled(rig, action), bones, modes, spring)) for action in actions]
    for action, keys in made:
        if not action.action.use_frame_range and action.loop_range != action.frame_range:
            # The new keys would make the clip another length.
            set_frame_range(action.action, *action.loop_range)
        for bone in keys:
            own_keys.put_aside(action, bone, fcurves.rotation_property(modes[bone]))
        write_keys(action, keys)
        own_keys.mark_sway_unedited(action)
    if not edited:
        return len(made), []
    template = "You have edited the keys of the sway in these clips, so they are left as they are: {clips}."
    remedy = "To start anew, click Remove Sway, key your change again, and click Add Sway."
    args = {"clips": listed(action.action.name for action in edited)}
    return len(made), [codes.LEFT_AS_IT_WAS(template, args=args, remedy=remedy)]


def remove_sway(armature: Object) -> tuple[int, list[Finding]]:
    """Give all bones their own keys back. Return how many clips had sway, and a warning if edits went with it."""
    actions = _local_actions(armature)
    edited = [action.action.name for action in actions if own_keys.is_sway_edited(action)]
    swayed = [own_keys.put_back(action, None) for action in actions]
    for bone, name in set().union(*swayed):
        # A bone without keys of its own would stay in its last pose.
        if armature.pose and bone in armature.pose.bones:
            setattr(armature.pose.bones[bone], name, fcurves.REST_VALUES[name])
    count = sum(map(bool, swayed))
    if not edited:
        return count, []
    template = "The edits that you made to the keys of the sway are gone with it in these clips: {clips}."
    return count, [codes.LEFT_AS_IT_WAS(template, args={"clips": listed(edited)}, remedy="To keep them, undo this.")]


def _local_actions(armature: Object) -> list[RigAction]:
    actions = [each for each in own_actions(armature) if not each.action.library]
    for action in actions:
        own_keys.follow_renames(armature, action)
    return actions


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
        below = body.below(index) if index in body.members else _descendants(body, index)
        poses[:, below] = change[:, None] @ poses[:, below]
        own, above = (rotations.nearest_rotation(poses[:, each, :3, :3]) for each in (index, bone.parent))
        axes = bone.rest_matrix[:3, :3]
        keys[bone.name] = rotation_keys(
            motion.frames, axes.T @ above.swapaxes(1, 2) @ own @ axes, modes[bone.name], _DEGREES
        )
    return keys


def _descendants(body: Body, bone: int) -> list[int]:
    found = [bone]
    for index, each in enumerate(body.model.bones):
        if each.parent in found:
            found.append(index)
    return found


def _tip_of(body: Body, bone: int) -> Floats:
    children = body.children.get(bone, [])
    is_chain = len(children) == 1 and lengths(body.heads[children[0]] - body.heads[bone]) > 1e-3
    return np.asarray(body.heads[children[0]] if is_chain else body.tips[bone])
