"""An armature that clips are imported onto."""

import numpy as np
from bpy.types import Object

from ..core.linalg.arrays import Floats
from ..core.motion.blender_keys import BoneKeys
from ..core.motion.skeleton import Skeleton
from ..core.report import codes
from ..core.report.findings import Report
from ..core.report.templates import by_count, listed
from ..scene import temporary
from ..scene.armatures import active_constraints, data_of, pose_bones
from ..scene.build.keyframes import write_keys
from ..scene.read import clips
from ..scene.read.actions import RigAction, own_actions
from ..scene.read.model import read_rest

_LEAST_MOVEMENT = 1e-4
"""A location key under this many Blender units does not count as moving its bone."""


class TargetRig:
    """An armature with its rest pose, its frame rate and the actions that it had when this object was made."""

    def __init__(self, armature: Object, report: Report) -> None:
        self.armature = armature
        self.report = report
        self.fps = clips.frame_rate(armature)
        with temporary.scene_preserved(armature):
            self.actions = own_actions(armature)
            # What an export would say about the model is of no concern to an import.
            self.rest = read_rest(armature, self.actions, Report())

    def rotation_modes(self, skeleton: Skeleton) -> list[str]:
        """Return the rotation mode to key for each joint. A bone in Axis Angle mode gets quaternion keys."""
        modes = {bone.name: bone.rotation_mode for bone in pose_bones(self.armature)}
        return ["QUATERNION" if modes[name] == "AXIS_ANGLE" else modes[name] for name in skeleton.names]

    def write_keys(self, action: RigAction, keys_by_bone: dict[str, BoneKeys], moves_controls: bool = False) -> None:
        """Write the keys into the action, and warn of the bones that will not follow them.

        Locations are given in the model's units. They are converted in place to those of a scaled armature. With
        `moves_controls`, the keys take the bones' constraints into account.
        """
        scale = float(np.cbrt(abs(np.linalg.det(self.rest.to_model))))
        to_armature_units: Floats = np.eye(3) / scale
        for keys in keys_by_bone.values():
            if "location" in keys:
                keys["location"] = keys["location"].mapped(to_armature_units)
        write_keys(action, keys_by_bone)

        hindered = [name for name, keys in keys_by_bone.items() if not self._follows_keys(name, keys, moves_controls)]
        if hindered:
            template = by_count(
                len(hindered),
                'In "{clip}", the bone {bones} may move differently in Blender than in the game. It has a constraint, '
                "is connected, is in Axis Angle mode, or does not inherit its parent's whole transform.",
                'In "{clip}", the bones {bones} may move differently in Blender than in the game. Each has a '
                "constraint, is connected, is in Axis Angle mode, or does not inherit its parent's whole transform.",
            )
            remedy = "Look at the bone's constraints, its rotation mode and its Relations in the Bone properties."
            name = action.action.name
            args = {"clip": name, "bones": listed(hindered)}
            self.report.add(codes.ODD_FILE(template, args=args, remedy=remedy, bone=hindered[0], clip=name))

    def _follows_keys(self, name: str, keys: BoneKeys, moves_controls: bool) -> bool:
        """Return whether these keys alone decide the bone's pose, as they do in the game."""
        assert self.armature.pose
        bone = data_of(self.armature).bones[name]
        pose_bone = self.armature.pose.bones[name]
        is_constrained = not moves_controls and active_constraints(pose_bone)
        if is_constrained or pose_bone.rotation_mode == "AXIS_ANGLE":
            return False
        if bone.use_connect and "location" in keys and np.abs(keys["location"].values).max() > _LEAST_MOVEMENT:
            return False
        return bone.use_inherit_rotation and bone.inherit_scale == "FULL" and bone.use_local_location
