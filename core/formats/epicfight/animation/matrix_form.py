"""Converts a written clip into the MATRIX format, which every version of Epic Fight reads."""

import numpy as np

from ....files.json_read import Json
from ....files.key_tables import Transforms
from ....linalg import rotations
from ....linalg.arrays import Floats, floats, rounded
from ....motion.skeleton import Skeleton
from ....report import codes
from ....report.findings import BlockrigError
from ....report.templates import frame_text
from ..model.armature import root_joints
from ..model.biped import COORD, GAME_AXES
from ..settings import EpicFightClip
from .write import FIELD_COLUMNS, REST_KEY

_MOST_SCALE_SPREAD = 2e-4
"""How much the axes of a scale may differ, relative to the largest. The game's rotation is then off by well under a
tenth of the usual tolerance."""
_SMALLEST_SCALE = 1e-3
_DECIMALS = 7


def as_matrices(written: Json, clip: EpicFightClip, skeleton: Skeleton) -> Json:
    """Return the ATTRIBUTES clip `written` with a matrix, relative to the parent joint, for each key.

    Raise `BlockrigError` if a key has a scale that the game cannot get back out of a matrix.
    """
    root = root_joints(skeleton)[0]
    tracks = {track["name"]: track for track in written["animation"]}
    if root not in tracks:
        length = max(track["time"][-1] for track in tracks.values())
        at_rest = Transforms.of(floats([np.concatenate([*REST_KEY.values()])] * 2), _DECIMALS)
        tracks[root] = {"name": root, "time": [0.0, length], "transform": at_rest}

    # The game converts the first track into its own axes, so that must be Coord, or else the root.
    # A root that follows Coord is not converted, and has to be written in the game's axes.
    rest_matrices = dict(zip(skeleton.names, skeleton.local_rest_matrices, strict=True))
    rest_matrices[root] = skeleton.rest_matrices[skeleton.names.index(root)]
    leading = [root]
    if COORD in tracks:
        rest_matrices[COORD] = GAME_AXES
        rest_matrices[root] = np.linalg.inv(GAME_AXES) @ rest_matrices[root]
        leading = [COORD, root]

    order = leading + [name for name in tracks if name not in leading]
    animation = [_matrix_track(tracks[name], rest_matrices[name], clip) for name in order]
    return written | {"format": "MATRIX", "animation": animation}


def _matrix_track(track: Json, rest: Floats, clip: EpicFightClip) -> Json:
    rows = track["transform"].numbers
    location, rotation, scale = (rows[:, columns] for columns in FIELD_COLUMNS.values())

    is_uneven = np.ptp(scale, axis=1) > _MOST_SCALE_SPREAD * scale.max(axis=1)
    is_distorted = is_uneven | (scale.min(axis=1) < _SMALLEST_SCALE)
    if is_distorted.any():
        frame = clip.frame_at(track["time"][is_distorted.argmax()])
        template = (
            'In the clip "{clip}", the scale of "{bone}" is uneven, negative or zero at frame {frame}. '
            "In the Matrix format, the game would distort that pose."
        )
        args = {"clip": clip.source, "bone": track["name"], "frame": frame_text(frame)}
        finding = codes.MATRIX_BENDS_POSE(template, args=args, bone=track["name"], clip=clip.source, frame=frame)
        raise BlockrigError(finding)
    matrices = rest @ rotations.compose(location, rotation, scale)
    return track | {"transform": rounded(matrices.reshape(-1, 16), _DECIMALS)}
