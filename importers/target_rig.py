"""An armature that clips are imported onto."""

from functools import cached_property

import numpy as np
from bpy.types import Object

from ..core.formats.bedrock.animation.to_keyframes import GameRig
from ..core.formats.bedrock.geometry.skeleton import bedrock_skeleton, kept_bones
from ..core.linalg.arrays import Floats
from ..core.motion.blender_keys import BoneKeys
from ..core.motion.skeleton import Skeleton
from ..core.report import codes
from ..core.report.findings import BlockrigError, Report
from ..core.report.templates import listed
from ..scene import temporary
from ..scene.armatures import data_of, pose_bones
from ..scene.build.keyframes import write_keys
from ..scene.read import clips, poses
from ..scene.read.actions import RigAction, own_actions
from ..scene.read.model import read_rest


class TargetRig:
    def __init__(self, armature: Object, report: Report) -> None:
        self.armature, self.report, self.fps = armature, report, clips.frame_rate(armature)
        with temporary.scene_preserved(armature):
            self._actions = own_actions(armature)
            self.rest = read_rest(armature, self._actions, Report())

    def modes(self, skeleton: Skeleton) -> list[str]:
        modes = {bone.name: bone.rotation_mode for bone in pose_bones(self.armature)}
        return ["QUATERNION" if modes[name] == "AXIS_ANGLE" else modes[name] for name in skeleton.names]

    @cached_property
    def bedrock(self) -> GameRig:
        armature, model = self.armature, self.rest.model
        if not kept_bones(model):
            raise BlockrigError(codes.NO_BONES(f'No bone of "{armature.name}" carries anything.', object=armature.name))
        sources = [*map(clips.action_entry, self._actions), *clips.scene_entries(armature)]
        with temporary.scene_preserved(armature):
            skeleton = bedrock_skeleton(model, lambda: poses.scaling_poses(armature, self.rest, sources))
        return GameRig(model, skeleton, self.modes(skeleton))

    def write(self, action: RigAction, keys_by_bone: dict[str, BoneKeys]) -> None:
        """Locations come in model units, which differ from a scaled armature's."""
        scale = float(np.cbrt(abs(np.linalg.det(self.rest.to_model))))
        unscaled: Floats = np.eye(3) / scale
        for keys in keys_by_bone.values():
            if "location" in keys:
                keys["location"] = keys["location"].mapped(unscaled)
        write_keys(action, keys_by_bone)
        if hindered := [name for name, keys in keys_by_bone.items() if self._is_hindered(name, keys)]:
            message = (
                f'On this rig, {listed(hindered)} may not follow "{action.action.name}" as in the game, being '
                "constrained, connected, in Axis Angle mode or not inheriting in full."
            )
            self.report.add(codes.ODD_FILE(message, bone=hindered[0], clip=action.action.name))

    def _is_hindered(self, name: str, keys: BoneKeys) -> bool:
        assert self.armature.pose
        bone, posed = data_of(self.armature).bones[name], self.armature.pose.bones[name]
        moves = "location" in keys and np.abs(keys["location"].values).max() > 1e-4
        inherits = bone.use_inherit_rotation and bone.inherit_scale == "FULL" and bone.use_local_location
        return bool(
            posed.constraints or (moves and bone.use_connect) or posed.rotation_mode == "AXIS_ANGLE" or not inherits
        )
