"""Gives the matrices of `TriangleModel.bone_matrices` in far fewer calls of numpy, for one frame on show."""

import numpy as np

from ....core.cubes import minecraft_space
from ....core.formats.bedrock.animation.player import BoneTable
from ....core.formats.bedrock.simulation.pose import Pose
from ....core.linalg.arrays import Floats
from ....core.linalg.transform_stack import NO_PARENT

_LARGEST_VALUE = 1e5
"""The limit of `ChannelValues.clamped`."""
_TO_BLENDER = minecraft_space.to_blender(np.eye(3))
_SWAP_YZ = minecraft_space.swap_yz(np.eye(3))


def _parts_of_turns() -> Floats:
    """Return the flat matrices, of shape (3 axes, 3, 9), that give a turn when multiplied by its cosine, sine and 1."""
    none, quarter, half = (minecraft_space.to_matrix(np.eye(3) * degrees).round() for degrees in (0, 90, 180))
    constant = (none + half) / 2
    return np.stack([none - constant, quarter - constant, constant], axis=1).reshape(3, 3, 9)


_PARTS_OF_TURNS = _parts_of_turns()


class Poser:
    """Poses a geometry that hangs on no holder. `rows` is that of the entity's poses."""

    def __init__(self, bones: BoneTable, rows: dict[str, int]) -> None:
        count = len(bones.names)
        self._bones = bones
        self._rows = np.array([rows[name.lower()] for name in bones.names], dtype=np.intp)
        self._factors = np.ones((3, count, 3))
        """The cosine, the sine and 1 for each axis of each bone."""
        # An identity follows the bones. `NO_PARENT` is -1, and so indexes that.
        self._identities = np.tile(np.eye(4), (count + 1, 1, 1))
        self._ancestors = []
        """The index of each bone's parent, then of its grandparent, then of the bone four levels up, and so on."""
        ancestors = np.array([*bones.parents, NO_PARENT])
        while (ancestors != NO_PARENT).any():
            self._ancestors.append(ancestors)
            ancestors = ancestors[ancestors]

    def matrices(self, pose: Pose) -> Floats | None:
        """Return each bone's matrix in model space, with shape (bones, 4, 4), or None if a bone has `relative_to`."""
        if np.count_nonzero(pose.relative_to_entity):
            return None
        own = np.minimum(np.maximum(pose.values.take(self._rows, axis=0), -_LARGEST_VALUE), _LARGEST_VALUE)
        radians = np.radians(own[:, 1] + self._bones.rest_angles).T
        np.cos(radians, out=self._factors[..., 0])
        np.sin(radians, out=self._factors[..., 1])
        turns = (self._factors @ _PARTS_OF_TURNS).reshape(3, -1, 3, 3)
        matrices = self._identities.copy()
        matrices[:-1, :3, :3] = turns[2] @ turns[1] @ turns[0] * (own[:, 2] @ _SWAP_YZ)[:, None]
        matrices[:-1, :3, 3] = (own[:, 0] + self._bones.offsets) @ _TO_BLENDER
        # Each round doubles the number of levels that a matrix has in it.
        for ancestors in self._ancestors:
            matrices = matrices.take(ancestors, axis=0) @ matrices
        return matrices[:-1]
