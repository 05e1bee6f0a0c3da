"""Preview on Holder: copies of an attachable's meshes, hung on a humanoid as the game will hang them."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.cubes import minecraft_space
from ...core.formats.bedrock.entity import attachable, humanoid
from ...core.formats.bedrock.geometry.skeleton import bedrock_skeleton
from ...core.formats.bedrock.geometry.write import bone_outline
from ...core.linalg.arrays import Floats, floats
from ...core.linalg.transform_stack import NO_PARENT
from ...core.motion.skeleton import Skeleton
from ...core.report.findings import Report
from .. import settings, temporary
from ..armatures import choose
from ..build.objects import as_matrix, hang_from, link_beside, moved, select_only
from ..read import clips, poses
from ..read.actions import own_actions
from ..read.members import SHAPE_TYPES, members
from ..read.model import RestPose, read_rest
from ..tools import previews
from . import read_settings, starters

_BESIDE = (-1.75, 0, 0)


def show(armature: Object, hand: str, holder_name: str) -> None:
    """The copies follow both rigs as they play. Nothing of the attachable changes."""
    own_holder = choose(holder_name) if holder_name else None
    previews.remove(armature)
    rest, skeleton = _as_exported(armature)
    outline = bone_outline(rest.model, skeleton)
    kind = "armor" if settings.of_model(armature).pack == "armor" else "item"
    attachment = read_settings.attachment(armature, rest.model, outline, kind)
    bones = attachment.applied(attachable.with_bindings(rest.model, outline))

    wearer = own_holder if own_holder and own_holder != armature else _new_holder(armature)
    wearer_rest, wearer_skeleton = _as_exported(wearer)
    joints = {joint.name.lower(): joint for joint in wearer_skeleton.joints}
    hooks = humanoid.hooks(bones, joints, hand)
    anchors: dict[str, tuple[Object, str]] = {}
    for joint in skeleton.joints:
        above = None if joint.parent == NO_PARENT else skeleton.joints[joint.parent]
        if (hook := hooks.get(joint.name)) is None:
            assert above
            anchors[joint.name] = anchors[above.name]
            continue
        # From the space that the copies' constraint measures in, to the frame that the game hangs the bone in.
        to_frame: Floats = rest.to_model
        offset = hook.offset + (0 if above else attachment.shifts.get(joint.name, 0))
        if above:
            to_frame = np.linalg.inv(above.frame) @ rest.to_model @ rest.bone_matrices[above.name]
        target = joints.get(hook.holder or "")
        place = (target.frame if target else np.eye(4)) @ moved(*minecraft_space.to_blender(offset)) @ to_frame
        anchor = _new_anchor(
            armature, wearer, target.name if target else "", np.linalg.inv(wearer_rest.to_model) @ place
        )
        anchors[joint.name] = anchor, above.name if above else ""
    for member in members(armature):
        if member.obj.type in SHAPE_TYPES and member.bone in anchors:
            _add_copy(member.obj, armature, *anchors[member.bone or ""])
    select_only(armature)


def _as_exported(armature: Object) -> tuple[RestPose, Skeleton]:
    with temporary.scene_preserved(armature):
        actions = own_actions(armature)
        rest = read_rest(armature, actions, Report())
        sources = [*map(clips.action_entry, actions), *clips.scene_entries(armature)]
        return rest, bedrock_skeleton(rest.model, lambda: poses.scaling_poses(armature, rest, sources))


def _new_holder(armature: Object) -> Object:
    wearer = starters.humanoid(slim=False, outer_layer=False)
    wearer.name, wearer.location = "Holder", (floats(armature.matrix_world.translation) + _BESIDE).tolist()
    for obj in (wearer, *wearer.children):
        previews.mark(obj, armature)
    return wearer


def _new_anchor(armature: Object, wearer: Object, bone: str, matrix: Floats) -> Object:
    """The matrix goes into the parent inverse, which unlike a transform can hold any."""
    anchor = bpy.data.objects.new("Holder Anchor", None)
    link_beside(anchor, armature)
    anchor.empty_display_size, anchor.parent, anchor.matrix_parent_inverse = 0.01, wearer, as_matrix(matrix)
    if bone:
        hang_from(anchor, wearer, bone, matrix)
    previews.mark(anchor, armature)
    return anchor


def _add_copy(original: Object, armature: Object, anchor: Object, measured_from: str) -> None:
    copy: Any = previews.copy_of(original, armature, f"{original.name} on Holder")
    copy.parent, copy.parent_type = anchor, "OBJECT"
    copy.matrix_parent_inverse.identity()
    follow = copy.constraints.new("COPY_TRANSFORMS")
    follow.target, follow.target_space, follow.owner_space = original, "CUSTOM", "LOCAL"
    follow.space_object, follow.space_subtarget = armature, measured_from
