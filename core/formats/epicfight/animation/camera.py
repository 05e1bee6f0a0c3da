"""The first-person camera, as a skeleton of one joint."""

import numpy as np

from ....linalg import rotations, transform_stack
from ....linalg.arrays import Floats, affine, floats
from ....linalg.transform_stack import NO_PARENT
from ....motion.samples import Samples
from ....motion.skeleton import Joint, Skeleton
from ..model.biped import GAME_AXES

_EYES = affine(GAME_AXES[:3, :3], floats([0, 0, 1.62]))
"""A Blender camera here, looking along +Y, is the player's own view."""
CAMERA = Skeleton((Joint("camera", NO_PARENT, _EYES, (0,), _EYES[:3, :3], _EYES[None, :3, 3]),))


def samples_of(matrices: Floats) -> Samples:
    """From the camera's matrices in model space. Its scale does not change what it sees."""
    poses = affine(rotations.nearest_rotation(matrices[:, :3, :3]), matrices[:, :3, 3])
    moves = transform_stack.of(poses[:, None] @ np.linalg.inv(_EYES))
    return Samples(moves, moves, np.ones((3, 1, len(poses))))
