"""Tells whether a file's tracks can stay in place of newly fitted ones, because the clip was only imported.

Fitting them again would move every key a little, and would drop the tracks of joints that the rig does not have.
"""

from typing import Any

import numpy as np

from ....files.json_node import Node
from ....files.json_read import NOWHERE, Json
from ....files.part_merge import digests_of
from ....linalg.arrays import Floats
from ....motion.skeleton import Skeleton
from ....report.findings import BlockrigError, Report
from .. import read
from ..model.armature import joint_parents
from ..model.biped import COORD
from .player import track_transforms

_LARGEST_DIFFERENCE = 0.03
"""How far an entry of a joint's matrix may differ by fitting alone. That is 1.7°, or half a pixel."""
_LARGEST_LENGTH_DIFFERENCE = 1e-3
_LARGEST_REST_DIFFERENCE = 2e-3
_REST_ROWS = np.array([[0.0, 0, 0, 1, 0, 0, 0, 1, 1, 1]])


def tracks_digest(tracks: Any) -> str:
    """Return the digest of the "animation" of a file."""
    return str(digests_of(tracks, None))


def can_stay(found: Json, ours: Json, imported_digest: str | None, skeleton: Skeleton, in_any_format: bool) -> bool:
    """Return whether the file `found` has the imported tracks, and `ours` has the same format and the same motion.

    The motion can differ although the keys in Blender do not, as it does with a new constraint or another frame rate.
    """
    if "animation" not in found or not imported_digest or imported_digest != tracks_digest(found["animation"]):
        return False
    if not in_any_format and str(found.get("format", "MATRIX")).upper() != ours["format"]:
        return False
    try:
        theirs, fitted = _keys_by_joint(found, skeleton), _keys_by_joint(ours, skeleton)
    except BlockrigError:
        return False
    their_length, our_length = (
        max((times[-1] for name, (times, _) in keys.items() if name != COORD), default=0) for keys in (theirs, fitted)
    )
    if abs(their_length - our_length) > _LARGEST_LENGTH_DIFFERENCE:
        return False
    for name in theirs.keys() | fitted.keys():
        their_times, their_rows = theirs.get(name, (np.zeros(1), _REST_ROWS))
        our_times, our_rows = fitted.get(name, (np.zeros(1), _REST_ROWS))
        times = np.minimum(np.union1d(their_times, our_times), their_length)
        difference = track_transforms(their_times, their_rows, times) - track_transforms(our_times, our_rows, times)
        if np.abs(difference).max() > _LARGEST_DIFFERENCE:
            return False
    return True


def has_same_joints(armature: Node, skeleton: Skeleton) -> bool:
    """Return whether a file's `armature` has the joints of a skeleton, with their parents and their rest poses."""
    try:
        joints = [each for each in read.read_joints(armature, Report()) if each.is_read_by_the_game]
    except BlockrigError:
        return False
    theirs = {each.name: None if each.parent == COORD else each.parent for each in joints if each.name != COORD}
    if theirs != {name: parent or None for name, parent in joint_parents(skeleton).items()}:
        return False
    rest = dict(zip(skeleton.names, skeleton.rest_matrices, strict=True))
    return all(
        np.abs(each.rest_matrix - rest[each.name]).max() < _LARGEST_REST_DIFFERENCE
        for each in joints
        if each.name in theirs
    )


def _keys_by_joint(content: Json, skeleton: Skeleton) -> dict[str, tuple[Floats, Floats]]:
    """Return the times, of shape (keys,), and the keys relative to the rest pose, of shape (keys, 10), by joint."""
    document = Node(content, NOWHERE)
    tracks = {name: track for name, track in read.read_tracks(document, Report()).items() if name in skeleton.names}
    return {
        name: (track.times, read.relative_to_rest(document, name, tracks, skeleton, Report()))
        for name, track in tracks.items()
    }
