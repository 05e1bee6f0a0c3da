"""The bones that an export to Bedrock would write, for the tools that must agree with it."""

from collections.abc import Iterator, Sequence

from bpy.types import Object

from ...core.formats.bedrock.geometry.skeleton import UnevenScales, bedrock_skeleton, kept_bones, uneven_scales
from ...core.motion.skeleton import Skeleton, skeleton_of
from ..read import clips, fcurves, poses
from ..read.actions import RigAction
from ..read.model import RestPose


def game_skeleton(armature: Object, rest: RestPose, actions: Sequence[RigAction]) -> Skeleton:
    """Return the skeleton of a model that has these actions. Call this inside `scene_preserved`."""

    def scales_of_clips() -> Iterator[UnevenScales]:
        own_axes, dependencies = skeleton_of(rest.model, kept_bones(rest.model)), fcurves.dependencies(armature)
        entries = [*map(clips.action_entry, actions), *clips.scene_entries(armature)]
        for entry in poses.that_can_scale(armature, entries):
            yield uneven_scales(own_axes, poses.key_poses(armature, rest, entry, dependencies))

    return bedrock_skeleton(rest.model, scales_of_clips)
