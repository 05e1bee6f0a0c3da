"""The MATRIX form of a clip, which every version of Epic Fight reads."""

import numpy as np

from ....files.json_read import Json
from ....linalg import rotations
from ....linalg.arrays import floats, rounded
from ....motion.skeleton import Skeleton
from ....report import codes
from ....report.findings import BlockrigError
from ....report.templates import frame_text
from ..model.armature import joint_parents
from ..model.biped import COORD, GAME_AXES
from ..settings import EpicFightClip
from .write import AT_REST

_UNEVEN = 2e-4
"""The game's rotation is then off by well under a tenth of the tolerance."""


def as_matrices(written: Json, clip: EpicFightClip, skeleton: Skeleton) -> Json:
    """The game turns the first track into its own axes, so that must be Coord or else the root."""
    root = next(name for name, parent in joint_parents(skeleton).items() if parent is None)
    tracks = {track["name"]: track for track in written["animation"]}
    length = max(track["time"][-1] for track in tracks.values())
    tracks.setdefault(root, {"name": root, "time": [0.0, length], "transform": [AT_REST] * 2})
    rests = dict(zip(skeleton.names, skeleton.rest, strict=True)) | {COORD: GAME_AXES}
    rests[root] = skeleton.frames[skeleton.names.index(root)]
    if COORD in tracks:
        rests[root] = np.linalg.inv(GAME_AXES) @ rests[root]

    converted = []
    for name in sorted(tracks, key=lambda name: (name != COORD, name != root)):
        track = tracks[name]
        location, rotation, scale = (floats([key[field] for key in track["transform"]]) for field in AT_REST)
        if (bent := (np.ptp(scale, axis=1) > _UNEVEN * scale.max(axis=1)) | (scale.min(axis=1) < 1e-3)).any():
            frame = clip.frame_at(track["time"][bent.argmax()])
            message = (
                f'In "{clip.source}" at frame {frame_text(frame)}, the scale of "{name}" is uneven, negative or zero, '
                "and from a matrix the game would bend that pose."
            )
            raise BlockrigError(codes.MATRIX_BENDS_POSE(message, bone=name, clip=clip.source, frame=frame))
        matrices = rests[name] @ rotations.compose(location, rotation, scale)
        converted.append(track | {"transform": rounded(matrices.reshape(-1, 16), 7)})
    return written | {"format": "MATRIX", "animation": converted}
