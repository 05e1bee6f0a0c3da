"""Works out the matrices and the pose bones' channels of a geometry in one simulated pose.

Everything is in Blender's axes and units. A "joint" is a bone's own space in the game, with its origin at the pivot.
"""

from dataclasses import replace

import numpy as np

from ...core.cubes import minecraft_space
from ...core.formats.bedrock.animation.player import ChannelValues, local_poses
from ...core.formats.bedrock.geometry.read import FileGeometry
from ...core.formats.bedrock.simulation.pose import Pose, bone_table_of
from ...core.linalg import transform_stack
from ...core.linalg.arrays import Floats, affine, transposed
from ...core.linalg.transform_stack import NO_PARENT

_SCALES = (0.01, 100)
"""A model that is scaled beyond these factors could not be found in the viewport."""
_ROUNDING_ERROR = 1e-6


class Stance:
    """The joints of a geometry. Each array of matrices has shape (bones, 4, 4), and is relative to the parents."""

    def __init__(self, geometry: FileGeometry, pose: Pose) -> None:
        self.table = bone_table_of(geometry)
        values = pose.channels_for(self.table)
        self.rest = self._matrices(ChannelValues.at_rest(len(geometry.bones), 1))
        self.posed = self._matrices(values)
        # A matrix with a scale of zero would have lost its rotation.
        self.unscaled = self._matrices(replace(values, scale=np.ones_like(values.scale)))
        self.scales: Floats = minecraft_space.swap_yz(values.scale[..., 0].T)

    def in_model_space(self, matrices: Floats) -> Floats:
        """Return one of the arrays of matrices relative to the model."""
        result = matrices.copy()
        for bone, parent in enumerate(self.table.parents):
            if parent != NO_PARENT:
                result[bone] = result[parent] @ result[bone]
        return result

    def can_take(self, scale: Floats) -> bool:
        """Return whether the root bones can show a scale of the whole model. An uneven one shears a turned root."""
        if not (_SCALES[0] <= np.abs(scale).min() and np.abs(scale).max() <= _SCALES[1]):
            return False
        rotations = self.unscaled[np.equal(self.table.parents, NO_PARENT), :3, :3]
        along_joints = transposed(rotations) @ np.diag(scale) @ rotations
        return bool(np.abs(along_joints * (1 - np.eye(3))).max(initial=0) < _ROUNDING_ERROR)

    def _matrices(self, values: ChannelValues) -> Floats:
        if not self.table.names:
            return np.zeros((0, 4, 4))
        return np.asarray(transform_stack.as_matrices(local_poses(self.table, values))[0])


class ModelStance:
    """The stance of the geometry that became the rig, and the `scale` of the whole model that its root bones show.

    `names` has the Blender name of each bone, and `rest_matrices` its rest matrix in armature space.
    """

    def __init__(self, stance: Stance, names: list[str], rest_matrices: Floats, scale: Floats) -> None:
        self.stance = stance
        self.names = names
        self.scale = scale
        joints = stance.in_model_space(stance.rest)
        self.axes: Floats = np.rint(transposed(joints[:, :3, :3]) @ rest_matrices.reshape(-1, 4, 4)[:, :3, :3])
        """The axes of each Blender bone as columns in its joint, with shape (bones, 3, 3). Each is a joint's axis."""

    def channels(self, bone: int, scale: Floats) -> tuple[Floats, Floats, Floats]:
        """Return a pose bone's location, its 3 by 3 rotation and its scale, in a model that has this `scale`."""
        stance, axes = self.stance, self.axes[bone]
        rotation, position, factors = stance.unscaled[bone, :3, :3], stance.unscaled[bone, :3, 3], stance.scales[bone]
        if stance.table.parents[bone] == NO_PARENT:
            position = position * scale
            factors = factors * np.diag(rotation.T @ np.diag(scale) @ rotation)
        to_bone = (stance.rest[bone, :3, :3] @ axes).T
        return to_bone @ (position - stance.rest[bone, :3, 3]), to_bone @ rotation @ axes, axes.T**2 @ factors

    def basis(self, bone: int, scale: Floats) -> Floats:
        """Return the same channels as one 4 by 4 matrix."""
        location, rotation, factors = self.channels(bone, scale)
        return affine(rotation * factors, location)
