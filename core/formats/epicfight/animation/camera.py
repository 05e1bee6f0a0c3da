"""Treats the first-person camera as a skeleton of one joint, so that its motion can be fitted like a clip."""

import numpy as np

from ....linalg import rotations, transform_stack
from ....linalg.arrays import Floats, affine, floats
from ....linalg.transform_stack import NO_PARENT
from ....motion.samples import Samples
from ....motion.skeleton import Joint, Skeleton
from ..model.biped import GAME_AXES

_EYE_HEIGHT = 1.62
"""The height of a player's eyes, in blocks."""
_PLAYER_VIEW = affine(GAME_AXES[:3, :3], floats([0, 0, _EYE_HEIGHT]))
"""The matrix of a Blender camera that adds nothing to the player's view. It looks along +Y."""

# The rest pose of the joint is the player's view, so its keys are what the camera adds to that view.
CAMERA = Skeleton((Joint("camera", NO_PARENT, _PLAYER_VIEW, (0,), _PLAYER_VIEW[:3, :3], _PLAYER_VIEW[None, :3, 3]),))


def samples_of(matrices: Floats) -> Samples:
    """Return samples for `CAMERA` from the camera's matrices in model space, of shape (samples, 4, 4).

    The scale is dropped, because it does not change what a camera sees.
    """
    poses = affine(rotations.nearest_rotation(matrices[:, :3, :3]), matrices[:, :3, 3])
    deformations = transform_stack.from_matrices(poses[:, None] @ np.linalg.inv(_PLAYER_VIEW))
    scale_signs = np.ones((3, 1, len(poses)))
    return Samples(deformations, deformations, scale_signs)
