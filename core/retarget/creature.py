"""Poses any rig like another, by pairs of bones that the user has chosen."""

import numpy as np

from ..clip_edit.travel import sway_of
from ..linalg import rotations
from ..linalg.arrays import Floats, floats, lengths
from .body import Body
from .posing import Posing, Turn

_WIDEST_SWAY = 0.03
"""As a share of the target's size."""


class CreatureTransfer:
    """Carries clips between two rigs that rest in like poses. `pairs` has the source's bone for bones of the target."""

    def __init__(self, source: Body, target: Body, pairs: dict[int, int]) -> None:
        self._source, self._target, self._pairs = source, target, pairs
        theirs, ours = source.heads[list(pairs.values())], target.heads[list(pairs)]
        theirs, ours = theirs - theirs.mean(axis=0), ours - ours.mean(axis=0)
        # The two may face different ways. This is the quarter turn that lays their joints over each other best.
        agreement = (ours[:, 0] + 1j * ours[:, 1]) @ (theirs[:, 0] - 1j * theirs[:, 1])
        half = round(np.angle(agreement) / (np.pi / 2)) * np.pi / 4
        self._to_target = rotations.to_matrix(floats([np.cos(half), 0, 0, np.sin(half)]))
        spreads = lengths(ours).sum(), lengths(theirs).sum()
        self._scale = spreads[0] / spreads[1] if min(spreads) > 0 else target.size / (source.size or 1)

    def posed(self, poses: Floats, times: Floats, in_place: bool) -> tuple[Floats, list[int]]:
        """Return the target's poses for those of the source, and the bones that they key."""
        target = self._target
        posing = Posing(target.model, len(poses))
        for bone, theirs in self._pairs.items():
            turns = self._to_target @ rotations.nearest_rotation(poses[:, theirs, :3, :3]) @ self._to_target.T
            posing.add(str(bone), Turn(bone, turns, target.heads[bone], None))
        tops = [bone for bone in self._pairs if self._pairs.keys().isdisjoint(target.path_to(bone)[:-1])]
        paths = [self._path_of(poses, self._pairs[bone]) for bone in tops]
        travel = np.zeros(3)
        if in_place:
            along_floor = np.mean(paths, axis=0) * (1, 1, 0)
            travel = along_floor - sway_of(along_floor, times, _WIDEST_SWAY * target.size)
        for bone, path in zip(tops, paths, strict=True):
            posing.shift(str(bone), path - travel)
        return posing.poses(), posing.bones

    def _path_of(self, poses: Floats, bone: int) -> Floats:
        moved = self._source.heads_in(poses, bone) - self._source.heads[bone]
        return np.asarray(moved @ self._to_target.T * self._scale)
